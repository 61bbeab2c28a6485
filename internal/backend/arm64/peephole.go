package arm64

import (
	"slices"

	"github.com/gollc/gollc/internal/backend/mir"
)

// polish turns spills and reloads into stores and loads, and merges neighbours that allocation has
// made fit together.
func (p *printer) polish(f *mir.Func, optimize bool) {
	for _, p.Block = range f.Order {
		var previous *mir.Instr
		code := f.Code(p.Block)
		for i := range code {
			in := &code[i]
			if in.Op == mir.Copy {
				lowerSpill(f, in)
			}
			if in.Op == mir.Nop {
				continue
			}
			if optimize && previous != nil {
				p.merge(previous, in)
			}
			previous = in
		}
	}
}

func lowerSpill(f *mir.Func, in *mir.Instr) {
	o := f.Operands(in)
	op, register, slot := opLoad, o[0], o[1]
	if register.Kind == mir.KindSlot {
		op, register, slot = opStore, o[1], o[0]
	}
	if slot.Kind != mir.KindSlot {
		return
	}
	a, v := access(3), either(mir.Class(in.Aux) == classGeneral, viewX, viewD)
	if mir.Class(in.Aux) >= classVector {
		a, v = 4, viewQ
	}
	replace(in, f.NewInstr(op, uint64(a), as(register, v), mir.InSlot(slot.Slot(), 0), mir.Imm(0)))
}

func replace(in *mir.Instr, with mir.Instr) {
	with.Origin = in.Origin
	*in = with
}

func (p *printer) merge(first, second *mir.Instr) {
	switch second.Op {
	case opLoad, opStore:
		if first.Op == second.Op && first.Aux == second.Aux {
			p.pair(first, second)
		}
	case opConditional, opBranch:
		if first.Op == opPlain {
			p.shareFlags(first, second)
		}
	}
}

// pair makes an ldp or stp of two accesses of the same kind.
func (p *printer) pair(first, second *mir.Instr) {
	a, x, y := access(first.Aux), p.Func.Operands(first), p.Func.Operands(second)
	if a&(isVolatile|preIndexed|postIndexed) != 0 || a.size() < 4 || x[2].Kind != mir.KindImm || y[2].Kind != mir.KindImm ||
		x[0].Kind == mir.KindImm || y[0].Kind == mir.KindImm || viewOfOperand(x[0]) != viewOfOperand(y[0]) {
		return
	}
	base, low := p.locate(x[1])
	otherBase, high := p.locate(y[1])
	if base != otherBase || first.Op == opLoad && (x[0].Phys == base || x[0].Phys == y[0].Phys) {
		return
	}
	if low, high = low+x[2].Imm, high+y[2].Imm; high < low {
		x, y, low, high = y, x, high, low
	}
	if high-low == int64(a.size()) && a.pairReaches(low) {
		replace(second, p.Func.NewInstr(either(first.Op == opLoad, opLoadPair, opStorePair), first.Aux, x[0], y[0], x[1], x[2]))
		*first = mir.Instr{Op: mir.Nop}
	}
}

// shareFlags has an add, sub or and set the flags for the next instruction, if that would repeat
// the operation, compare its result with zero, or compare a sum with an addend to find its carry.
func (p *printer) shareFlags(first, second *mir.Instr) {
	x, y := p.Func.Operands(first), p.Func.Operands(second)
	start := slices.IndexFunc(y, isTest)
	if len(x) != 3 || len(y) != start+3 || x[0].Kind != mir.KindReg || viewOfOperand(x[0]) > viewX {
		return
	}
	stems := [...]string{testCmp: "sub", testCmn: "add", testTst: "and"}
	own := test(slices.IndexFunc(stems[:], func(stem string) bool { return first.Aux == pack(stem) }))
	kind, left, right, reader := test(y[start].Imm), y[start+1], y[start+2], &y[start-1]
	isInput := func(o mir.Operand, i int) bool {
		return sameOperand(x[i], o) && (o.Kind != mir.KindReg || o.Phys != x[0].Phys)
	}
	c := cond(reader.Imm)
	switch {
	case own < 0:
		return
	case kind == own && isInput(left, 1) && isInput(right, 2):
	case kind != testCmp || reader.Kind != mir.KindImm || !sameOperand(x[0], left):
		return
	case sameOperand(right, number(0)) && (c <= condNE || c == condMI || c == condPL):
	case own == testCmn && (c == condLO || c == condHS) && right.Kind == mir.KindReg && (isInput(right, 1) || isInput(right, 2)):
		*reader = c.inverse().operand()
	default:
		return
	}
	first.Op, first.Aux = opSetsFlags, join(stems[own], "s")
}
