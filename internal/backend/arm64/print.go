package arm64

import (
	"github.com/gollc/gollc/internal/backend/arm64/isa"
	"github.com/gollc/gollc/internal/backend/emit"
	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/mc"
)

// lower fills in g.lowered from a real instruction, with every symbol as symbolOf says.
func (g *generator) lower(in *mir.Instr, symbolOf func(mir.Operand) mc.Expr) *mc.Inst {
	out, n := &g.lowered, 0
	operands := g.Code.Operands(in)
	for i := 0; i < len(operands); i++ {
		o, to := &operands[i], &out.Operands[min(n, len(out.Operands)-1)]
		switch shape := isa.Shape(o.Imm); {
		case o.Kind == mir.KindImm:
			*to = mc.Operand{Kind: mc.Immediate, Expr: mc.Expr{Offset: o.Imm}, Detail: uint32(detailOf(*o))}
		case o.Kind > mir.KindImm:
			*to = mc.Operand{Kind: mc.Immediate, Expr: symbolOf(*o), Detail: uint32(isa.Number)}
			to.Variant = mc.Variant(o.Phys)
		case shape == isa.Hidden:
			continue
		case !shape.IsAddress():
			*to = mc.Operand{Kind: mc.Register, Reg: mc.Reg(o.Phys), Detail: uint32(o.Imm)}
		default:
			*to = mc.Operand{Kind: mc.Memory, Reg: mc.Reg(o.Phys), Detail: uint32(shape)}
			if i++; i == len(operands) {
				break
			}
			switch offset := &operands[i]; offset.Kind {
			case mir.KindImm:
				to.Offset = offset.Imm
			case mir.KindReg, mir.KindPhys: // perhaps hidden, which leaves no trace
				to.Index, to.Detail = mc.Reg(offset.Phys), to.Detail|uint32(offset.Imm)&^0xff
			default:
				to.Expr = symbolOf(*offset)
				to.Variant = mc.Variant(offset.Phys)
			}
		}
		n++
	}
	out.Op, out.Count = rowOf(in), uint8(n)
	return out
}

// printer gives real instructions and inline assembly to package emit.
type printer struct {
	*emit.Printer
	gen  *generator
	expr func(mir.Operand) mc.Expr // Printer.Expr
}

// Print appends the assembly for f.
func (g *generator) Print(out []byte, f *mir.Func) []byte {
	needed := either(len(g.assembly.Statements) > 0, g.features, g.used)
	// Darwin's assembler knows its processor, and has a name for all but these.
	const unnamed = isa.RCPC2 | isa.JSCVT | isa.FCMA | isa.FRINTTS | isa.FlagM2
	return g.printer.Print(isa.AppendDirectives(out, needed, !g.darwin || g.used&unnamed != 0), f)
}

// Instr writes one instruction.
func (p *printer) Instr(in *mir.Instr) {
	if in.Op == opInlineAsm {
		p.Assembly(p.statement(in))
	} else {
		p.Out.Inst(p.gen.lower(in, p.expr))
	}
}
