package arm64

import (
	"slices"

	"github.com/gollc/gollc/internal/backend/arm64/isa"
	"github.com/gollc/gollc/internal/backend/mir"
)

// peephole merges neighbours that allocation has made fit together, and drops the tests whose answers
// the flags hold already. It only ever shortens a block, so it works in place.
type peephole struct {
	*mir.Func
	gen      *generator
	tests    []mir.Instr // that the flags still reflect
	compared mir.RegSet  // their registers
}

func (p *peephole) run(f *mir.Func) {
	if !p.gen.Optimize {
		return
	}
	p.Func = f
	for _, b := range f.Order {
		block := &f.Blocks[b]
		if b == 0 || block.Labeled || block.Taken != 0 {
			p.tests = p.tests[:0]
		}
		block.End = block.Start + uint32(p.improve(f.Code(b)))
	}
}

// improve returns how many instructions are left at the start of code.
func (p *peephole) improve(code []mir.Instr) (kept int) {
	for i := 0; i < len(code); i++ {
		switch in := &code[i]; {
		case in.Aux == 0 || in.Op < firstRow || rowOf(in) == isa.FMOV:
			p.note(in)
		case access(in.Aux)&pairable != 0:
			p.note(in)
			if kept > 0 && p.pair(&code[kept-1], in) {
				continue
			}
		case isa.TraitsOf(rowOf(in))&isa.SetsFlags == 0:
			p.note(in)
		default:
			tests := code[i : i+int(in.Aux)]
			i += len(tests) - 1
			if !slices.EqualFunc(tests, p.tests, p.sameInstr) {
				p.remember(tests)
				kept += copy(code[kept:], tests)
			}
			continue
		}
		if kept++; kept <= i {
			code[kept-1] = code[i]
		}
	}
	return kept
}

// note forgets the tests if the flags may no longer reflect them after an instruction.
func (p *peephole) note(in *mir.Instr) {
	if len(p.tests) > 0 && p.disturbs(in) {
		p.tests = p.tests[:0]
	}
}

func (p *peephole) remember(tests []mir.Instr) {
	p.tests, p.compared = append(p.tests[:0], tests...), 0
	for i := range tests {
		for _, o := range p.Operands(&tests[i]) {
			if o.Kind == mir.KindReg {
				p.compared |= mir.SetOf(o.Phys)
			}
		}
	}
}

func (p *peephole) disturbs(in *mir.Instr) bool {
	row := rowOf(in)
	if in.Op == mir.Label || in.Op == opInlineAsm || in.Flags&mir.Calls != 0 || row == isa.HINT || isa.TraitsOf(row)&isa.SetsFlags != 0 {
		return true
	}
	return slices.ContainsFunc(p.Operands(in), func(o mir.Operand) bool { return o.IsDef() && p.compared.Has(o.Phys) })
}

// sameOperand reports whether two allocated registers, or immediates, are written alike.
func sameOperand(x, y mir.Operand) bool {
	return x.Phys == y.Phys && x.Imm == y.Imm && detailOf(x) == detailOf(y)
}

func (p *peephole) sameInstr(x, y mir.Instr) bool {
	return x.Op == y.Op && slices.EqualFunc(p.Operands(&x), p.Operands(&y), sameOperand)
}

// pair makes first an ldp or stp, if second is an access of the same kind beside it in memory.
func (p *peephole) pair(first, second *mir.Instr) bool {
	if first.Op < firstRow || first.Aux != second.Aux {
		return false
	}
	a, x, y := access(first.Aux), p.Operands(first), p.Operands(second)
	base, loads := x[1].Phys, x[0].IsDef()
	if y[1].Phys != base || y[0].IsDef() != loads || shapeOf(x[0]) != shapeOf(y[0]) || loads && (x[0].Phys == base || x[0].Phys == y[0].Phys) {
		return false
	}
	if y[2].Imm < x[2].Imm {
		x, y = y, x
	}
	if y[2].Imm-x[2].Imm != int64(a.size()) || !a.pairReaches(x[2].Imm) {
		return false
	}
	*first = p.NewInstr(opcodeOf(a.pairRow(!loads, shapeOf(x[0]))), 0, x[0], y[0], x[1], x[2])
	first.Origin = second.Origin
	return true
}

// separateMultiplies keeps a Cortex-A53 from getting a 64-bit multiply-add wrong right after an access.
func (c *lateCode) separateMultiplies(f *mir.Func) {
	if !c.gen.has(erratum835769) {
		return
	}
	c.Func = f
	afterAccess := false // a branch to a block comes between it and any access, so only falling in matters
	f.Rewrite(func(_ mir.BlockID, old []mir.Instr) {
		for _, in := range old {
			switch row := rowOf(&in); row {
			case isa.MADD, isa.MSUB, isa.SMADDL, isa.SMSUBL, isa.UMADDL, isa.UMSUBL:
				c.origin = in.Origin
				if afterAccess && shapeOf(f.Operands(&in)[0]) == isa.RegX {
					c.emit(isa.NOP)
				}
			}
			if row := rowOf(&in); in.Op >= mir.FirstTargetOpcode {
				afterAccess = isa.TraitsOf(row)&(isa.Loads|isa.Stores) != 0 || row == isa.PRFM || row == isa.PRFUM || in.Op == opInlineAsm
			}
			f.Append(in)
		}
	})
}
