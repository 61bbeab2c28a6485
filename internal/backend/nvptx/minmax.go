package nvptx

import (
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/opt/edit"
	"github.com/gollc/gollc/internal/rewrite"
)

// formMinMax differs from the shared rule in that the comparison may have other users, as in a sort's exchange:
//
//	c = x < y; select(c, x, y), select(c, y, x)  =>  min(x, y), max(x, y)
func formMinMax(f *ir.Func, control *rewrite.Control) {
	for v := range ir.Value(f.NumValues()) {
		if f.Op(v) != ir.OpSelect || f.IsConstant(v) || f.Op(f.Arg(v, 0)) != ir.OpICmp || !f.Type(v).IsInt() || f.Type(v).Bits() > 32 {
			continue
		}
		test, x, y := f.Arg(v, 0), f.Arg(v, 1), f.Arg(v, 2)
		pred := f.Node(test).Pred()
		if f.Arg(test, 0) == y && f.Arg(test, 1) == x {
			pred = pred.Swapped()
		} else if f.Arg(test, 0) != x || f.Arg(test, 1) != y {
			continue
		}
		if op, ok := chosenBy[pred]; ok && control.Allow(selectToMinMax, f, v) {
			b := f.BuilderBefore(v)
			edit.Replace(f, v, b.Apply(op, x, y))
		}
	}
}

var chosenBy = map[ir.Pred]ir.Op{
	ir.SLT: ir.OpSMin, ir.SLE: ir.OpSMin, ir.SGT: ir.OpSMax, ir.SGE: ir.OpSMax,
	ir.ULT: ir.OpUMin, ir.ULE: ir.OpUMin, ir.UGT: ir.OpUMax, ir.UGE: ir.OpUMax,
}
