package loop

import (
	"github.com/gollc/gollc/internal/analysis/nest"
	"github.com/gollc/gollc/internal/analysis/recurrence"
	"github.com/gollc/gollc/internal/ir"
)

// Finish gives the loops the shape that suits the machine, and that other passes would do worse with. It
// follows [Context.Begin], and needs the analysis to be up to date.
func (o *Optimizer) Finish() Outcome {
	o.setBudget()
	o.hasFrequencies = false
	for l := range o.Regular() {
		if o.isMarked(l.Header, setsUp) {
			o.hoist(l, l.Blocks)
			o.Recurrences.Forget()
		}
		if !o.isMarked(l.Header, finished) {
			o.carryStores(l)
			o.carryChoices(l)
		}
		if o.TestForEquality(l) || o.isMarked(l.Header, finished|setsUp) {
			o.markParent(l)
		}
	}
	o.outcome = Unchanged // so far there is nothing to fold
	for l := range o.Regular() {
		o.unrollPartly(l)
	}
	if o.outcome != Unchanged {
		o.copier.Repair(o.F)
		o.Tidy(o.F)
		o.Dominators.Compute(o.F)
	}
	return o.end()
}

// markParent says that what was computed for l may be invariant further out.
func (o *Optimizer) markParent(l *nest.Loop) {
	if l.Parent != nil {
		o.mark(l.Parent.Header, setsUp)
	}
}

// TestForEquality makes the latch test its counter for the one value at which it stops. The back end can then
// test any other counter instead, or count down to zero.
func (c *Context) TestForEquality(l *nest.Loop) bool {
	f, branch := c.F, c.F.Terminator(l.Latch)
	if l.Height > 0 || f.Op(branch) != ir.OpCondBr || c.Model.Divergent {
		return false
	}
	compare := f.Arg(branch, 0)
	if f.Op(compare) != ir.OpICmp || !f.HasOneUse(compare) || !c.Defines(l, compare) {
		return false
	}
	counter := f.Arg(compare, 0)
	if f.Op(counter) == ir.OpTrunc {
		counter = f.Arg(counter, 0)
	} else if f.Node(compare).Pred().IsEquality() {
		return false
	}
	form, ok := c.Recurrences.Affine(l, counter, recurrence.Modular)
	t, step := f.Type(counter), uint64(max(form.Step.Constant, -form.Step.Constant))
	if !ok || !form.Step.IsConstant() || t != ir.I64 && t != ir.I32 {
		return false
	}
	test := c.latchTest(l)
	if test == nil || test.IsClamped || step != test.Divisor {
		return false
	}
	mayComeRound := step > 1 && (step > 1<<7 || test.Max > 1<<24) // and meet its last value early
	if mayComeRound || !c.Control.Allow(testForEquality, f, compare) {
		return false
	}
	before := c.Recurrences.Before(l)
	pred, limit := ir.EQ, before.Last(&form, t, test)
	if test.Exit.Index == 1 {
		pred = ir.NE
	}
	b := f.BuilderBefore(compare)
	c.replace(compare, b.Compare(pred, counter, limit))
	return true
}
