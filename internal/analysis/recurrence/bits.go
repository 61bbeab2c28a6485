package recurrence

import (
	"github.com/gollc/gollc/internal/analysis/nest"
	"github.com/gollc/gollc/internal/ir"
)

// A loop may run until a word is 0, and take a bit out of it on each trip. Counting bits counts its trips.

// bitStep returns how to count the bits that a step takes out of x one by one, or OpInvalid.
func bitStep(f *ir.Func, step, x ir.Value) ir.Op {
	isBy := func(v ir.Value, c int64) bool {
		by, ok := f.ConstInt(f.Arg(v, 1))
		return ok && by == c && f.Arg(v, 0) == x
	}
	switch op := f.Op(step); {
	case op == ir.OpLShr && isBy(step, 1):
		return ir.OpCtlz
	case op == ir.OpShl && isBy(step, 1):
		return ir.OpCttz
	case op == ir.OpAnd:
		for i, arg := range f.Args(step) { // x & (x - 1)
			if f.Op(arg) == ir.OpAdd && isBy(arg, -1) && f.Arg(step, 1-i) == x {
				return ir.OpCtpop
			}
		}
	}
	return ir.OpInvalid
}

// wordOf returns the phi that a tested value is, or is the step of, and how to count its bits.
func (a *Analysis) wordOf(l *nest.Loop, tested ir.Value) (ir.Value, ir.Op) {
	f := a.f
	if a.forest.IsHeaderPhi(l, tested) {
		return tested, bitStep(f, f.Arg(tested, l.Back), tested)
	}
	for _, phi := range f.Args(tested) {
		if a.forest.IsHeaderPhi(l, phi) && f.Arg(phi, l.Back) == tested {
			return phi, bitStep(f, tested, phi)
		}
	}
	return ir.NoValue, ir.OpInvalid
}

func (a *Analysis) countBits(l *nest.Loop, t *Test) bool {
	x := a.f.Arg(t.Compare, 0)
	if t.Type = a.f.Type(x); t.pred != ir.NE || !a.f.IsZero(a.f.Arg(t.Compare, 1)) || !t.Type.IsInt() || WidthOf(a.f, t.Type) < 8 {
		return false
	}
	_, t.BitCount = a.wordOf(l, x)
	t.Distance, t.Divisor, t.Max = sumOf(Atom{Value: x}), 1, uint64(t.Type.Bits())
	return t.BitCount != ir.OpInvalid
}

func (e *Expander) bitCount(t *Test) ir.Value {
	tested := e.Arg(t.Compare, 0)
	phi, _ := e.analysis.wordOf(e.loop, tested)
	x := e.Arg(phi, e.loop.Entry)
	switch {
	case phi == tested:
	case t.BitCount == ir.OpCtpop:
		x = e.Apply(ir.OpAnd, x, e.Add(x, e.SignedConst(t.Type, -1)))
	default:
		x = e.Apply(e.Op(tested), x, e.Const(t.Type, 1))
	}
	x = e.Apply(t.BitCount, x)
	if t.BitCount == ir.OpCtpop {
		return x
	}
	return e.Apply(ir.OpSub, e.Const(t.Type, uint64(t.Type.Bits())), x)
}
