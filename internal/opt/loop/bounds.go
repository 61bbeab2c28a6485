package loop

import (
	"github.com/gollc/gollc/internal/analysis/nest"
	"github.com/gollc/gollc/internal/ir"
)

// bound is a comparison of a value that varies in a loop with a limit that does not.
type bound struct {
	pred     ir.Pred
	x, limit ir.Value
}

func (o *Optimizer) boundOf(l *nest.Loop, v ir.Value) (b bound, ok bool) {
	f := o.F
	if f.Op(v) != ir.OpICmp || !f.HasOneUse(v) || f.Node(v).Pred().IsEquality() || !f.Type(f.Arg(v, 0)).IsInt() {
		return b, false
	}
	if b = (bound{f.Node(v).Pred(), f.Arg(v, 0), f.Arg(v, 1)}); o.Defines(l, b.limit) {
		b = bound{b.pred.Swapped(), b.limit, b.x}
	}
	return b, o.Defines(l, b.x) && !o.Defines(l, b.limit)
}

// mergeBounds chooses before the loop which of two limits counts:
//
//	x < a & x < b  =>  x < min(a, b)
//	x < a | x < b  =>  x < max(a, b)
func (o *Optimizer) mergeBounds(l *nest.Loop, v ir.Value) {
	f := o.F
	first, isBound := o.boundOf(l, f.Arg(v, 0))
	second, isAlike := o.boundOf(l, f.Arg(v, 1))
	if !isBound || !isAlike || first.pred != second.pred || first.x != second.x || !o.fire(mergeBounds, v) {
		return
	}
	choose := ir.OpUMin
	if first.pred.IsSigned() {
		choose = ir.OpSMin
	}
	if isLess := first.pred&ir.PredLess != 0; isLess != (f.Op(v) == ir.OpAnd) {
		choose++
	}
	before, here := o.Recurrences.Before(l), f.BuilderBefore(v)
	o.replace(v, here.Compare(first.pred, first.x, before.Apply(choose, first.limit, second.limit)))
}
