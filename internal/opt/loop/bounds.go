package loop

import (
	"github.com/gollc/gollc/internal/analysis"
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
	left, right, isAnd, ok := analysis.Connective(f, v)
	if !ok {
		return
	}
	first, isBound := o.boundOf(l, left)
	second, isAlike := o.boundOf(l, right)
	if !isBound || !isAlike || first.pred != second.pred || first.x != second.x || !o.fire(mergeBounds, v) {
		return
	}
	choose := ir.OpUMin
	if first.pred.IsSigned() {
		choose = ir.OpSMin
	}
	if isLess := first.pred&ir.PredLess != 0; isLess != isAnd {
		choose = choose.Dual()
	}
	before, here := o.Recurrences.Before(l), f.BuilderBefore(v)
	if f.Op(v) == ir.OpSelect && !analysis.IsDefined(f, second.limit) { // which hid its poison
		second.limit = before.Apply(ir.OpFreeze, second.limit)
	}
	o.replace(v, here.Compare(first.pred, first.x, before.Apply(choose, first.limit, second.limit)))
}
