package arm64

import (
	"github.com/gollc/gollc/internal/backend"
	"github.com/gollc/gollc/internal/backend/arm64/isa"
	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/mc"
)

func (g *generator) newLatePasses() []backend.LatePass {
	code := lateCode{gen: g}
	passes := []backend.LatePass{
		{Stage: backend.StageFrame, Run: (&framer{lateCode: code}).run},
		{Stage: backend.StageExpand, Run: (&expander{lateCode: code}).run},
		{Stage: backend.StagePeephole, Run: (&peephole{gen: g}).run},
		{Stage: backend.StagePeephole, Run: code.separateMultiplies},
		{Stage: backend.StageRelax, Run: (&relaxer{lateCode: code}).run},
	}
	if g.options.Verify {
		passes = append(passes, backend.LatePass{Stage: backend.StageRelax, Run: g.verify})
	}
	return passes
}

// verify checks that the table has every instruction, and the processor what that needs.
func (g *generator) verify(f *mir.Func) {
	for _, b := range f.Order {
		for _, in := range f.Code(b) {
			if in.Op == mir.Label || in.Op == mir.Unwind || in.Op == opInlineAsm {
				continue
			}
			if needs, ok := g.needs(&in); !ok || !g.has(needs) || needs&^isa.Base&^g.used != 0 {
				panic("no form of " + describe(&in) + " suits its operands and the features in use")
			}
		}
	}
}

// needs returns the features that an instruction needs, if the table has it.
func (g *generator) needs(in *mir.Instr) (isa.Features, bool) {
	return isa.Needs(g.lower(in, func(mir.Operand) mc.Expr { return mc.Expr{Symbol: mc.NoSymbol + 1} }))
}

// LatePasses lists what runs between layout and printing.
func (g *generator) LatePasses() []backend.LatePass { return g.latePasses }

// lateCode adds instructions, on physical registers, to the block that a late pass is rewriting.
type lateCode struct {
	*mir.Func
	gen    *generator
	origin ir.Origin
}

func (c *lateCode) pseudo(op mir.Opcode, aux uint64, operands ...mir.Operand) *mir.Instr {
	in := c.NewInstr(op, aux, operands...)
	in.Origin = c.origin
	c.Append(in)
	return &c.Instrs[len(c.Instrs)-1]
}

func (c *lateCode) emit(row mc.Opcode, operands ...mir.Operand) *mir.Instr {
	return c.pseudo(opcodeOf(row), 0, operands...)
}

// reg reads a general register, into writes one, and through is the memory that one points to.
func reg(r mir.PReg) mir.Operand     { return physical(r, isa.RegX) }
func into(r mir.PReg) mir.Operand    { return reg(r).With(mir.Defined) }
func through(r mir.PReg) mir.Operand { return physical(r, isa.Offset) }

// here places a new label.
func (c *lateCode) here() mir.Operand {
	t := c.NewTemp()
	c.AppendLabel(t)
	return mir.ToTemp(t)
}

// skipIf branches past whatever is added before the label that it returns is placed.
func (c *lateCode) skipIf(cond isa.Cond) mir.Temp {
	t := c.NewTemp()
	c.emit(isa.BCOND, when(cond), mir.ToTemp(t))
	return t
}

func (c *lateCode) integer(r mir.PReg, x uint64) {
	plan := planConstant(x)
	result := as(into(r), either(plan.width == 32, isa.RegW, isa.RegX))
	c.emit(isa.MOV, result, mir.Imm(ir.SignExtend(plan.start, plan.width)))
	for i := range 4 {
		if halfword(plan.start^x, i) != 0 {
			c.emit(isa.MOVK, result, shiftedNumber(int64(halfword(x, i)), isa.ByLSL, 16*i))
		}
	}
}

// add computes to = from + offset for any offset, where either register may be sp. For the largest
// offsets it needs x16, or x17 if x16 is from.
func (c *lateCode) add(to, from mir.PReg, offset int64) {
	row, size := either(offset < 0, isa.SUB, isa.ADD), max(offset, -offset)
	switch {
	case offset == 0 && to != from:
		c.emit(isa.MOV, into(to), reg(from))
	case uint64(size)>>24 != 0:
		spare := either(from == scratch, scratch2, scratch)
		c.integer(spare, uint64(size))
		c.emit(row, into(to), reg(from), reg(spare))
	default:
		for _, piece := range [...]int64{size &^ 0xfff, size & 0xfff} {
			if piece != 0 {
				c.emit(row, into(to), reg(from), addend(piece))
				from = to
			}
		}
	}
}

func (c *lateCode) loadFromGOT(r mir.PReg, symbol mir.Operand) {
	c.emit(isa.ADRP, into(r), part(symbol, mc.GOTPage))
	c.emit(isa.LDR, into(r), through(r), part(symbol, mc.GOTPageOffset))
}

func (c *lateCode) hint(n int) { c.emit(isa.HINT, number(n)) }

// runtime returns a function or variable of the runtime library.
func (g *generator) runtime(name string) mir.Operand {
	return mir.Leaf(g.TextConst(ir.OpSymbol, ir.I64, name), 0)
}
