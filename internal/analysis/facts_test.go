package analysis_test

import (
	"testing"

	"github.com/gollc/gollc/internal/analysis"
	"github.com/gollc/gollc/internal/check/rewritetest"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/rewrite"
)

// claimFacts takes a function that returns `select c, x ^ y, 0`. It makes the first arm poison wherever
// something fails that is said of x and y, given c.
func claimFacts(f *ir.Func, control *rewrite.Control) *rewrite.Engine {
	choice := f.Arg(f.Terminator(f.Entry()), 0)
	b, arm := f.BuilderBefore(choice), f.Arg(choice, 1)
	t, x, y := f.Type(arm), f.Arg(arm, 0), f.Arg(arm, 1)
	q := analysis.Facts{Func: f}
	q.Assume(f.Arg(choice, 0), true)
	claim := func(name rewrite.Name, isSaid bool, p ir.Pred, left, right ir.Value) {
		if isSaid && control.Allow(name, f, x) {
			arm = b.Select(b.Compare(p, left, right), arm, f.Poison(t))
		}
	}
	fact := q.Of(x)
	first, _ := fact.Range.Ends()
	claim("range", !fact.Range.IsFull(), ir.ULE, b.Apply(ir.OpSub, x, f.Const(t, first)), f.Const(t, fact.Range.Span()))
	claim("bits", fact.Known.Bits() != 0, ir.EQ, b.Apply(ir.OpAnd, x, f.Const(t, fact.Known.Bits())), f.Const(t, fact.Known.One))
	claim("non-zero", q.IsNonZero(x), ir.NE, x, f.Zero(t))
	claim("one-bit", q.HasOneBitAtMost(x), ir.ULE, b.Apply(ir.OpCtpop, x), f.Const(t, 1))
	for _, p := range [...]ir.Pred{ir.EQ, ir.ULT, ir.UGT, ir.SLT, ir.SGT} {
		result, isDecided := q.Decide(p, x, y)
		if !result {
			p = p.Inverse()
		}
		claim("order", isDecided, p, x, y)
	}
	if n := *f.Node(x); n.Op.IsBinary() {
		flagged := b.Emit(n.Op, t, 0, f.Arg(x, 0), f.Arg(x, 1))
		f.Node(flagged).Flags = q.Provable(n.Op.Promises(), &n, f.Args(x))
		claim("flags", f.Node(flagged).Flags != 0, ir.EQ, flagged, x)
	}
	f.SetArg(choice, 1, arm)
	var e rewrite.Engine
	e.Start(f, control, nil)
	return &e
}

func TestFactsGivenACondition(t *testing.T) {
	rewritetest.Pass{Run: claimFacts}.Sample(t, 4000, func(d *rewritetest.Draft) {
		typ := ir.Int(4)
		values := rewritetest.Expressions{Draft: d, Widths: []ir.Type{typ, typ, ir.Int(3)}}
		y := values.Value(typ, 2)
		x := values.Value(typ, 2)
		if d.Maybe() {
			x = d.Apply(rewritetest.OneOf(d, ir.OpUAddSat, ir.OpUSubSat, ir.OpSAddSat, ir.OpSSubSat), x, y)
		} else if d.Pick(4) == 0 {
			x = d.AnyFlags(d.Apply(rewritetest.OneOf(d, ir.OpAbs, ir.OpCtpop, ir.OpCtlz, ir.OpCttz), x))
		}
		d.Return(d.Select(values.Value(ir.I1, 2), d.Apply(ir.OpXor, x, y), d.Zero(typ)))
	}, "range", "bits", "non-zero", "one-bit", "order", "flags")
}
