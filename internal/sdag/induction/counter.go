package induction

import (
	"slices"

	"github.com/gollc/gollc/internal/analysis/recurrence"
	"github.com/gollc/gollc/internal/ir"
)

// newCounter returns a phi whose step comes at the end of the loop.
func (r *Reducer) newCounter(start, step ir.Value) ir.Value {
	f, l := r.f, r.loop
	b := f.BuilderBefore(f.Block(l.Header).First)
	phi := b.Emit(ir.OpPhi, f.Type(start), 0, start, start)
	b = f.BuilderBefore(f.Terminator(l.Latch))
	f.SetArg(phi, l.Back, b.Apply(ir.OpAdd, phi, step))
	return phi
}

// counterOf returns the counter that v is, or is the next value of; or nil.
func (r *Reducer) counterOf(v ir.Value) *counter {
	for i := range r.counters {
		if c := &r.counters[i]; c.phi != ir.NoValue && (c.phi == v || r.f.Arg(c.phi, r.loop.Back) == v) {
			return c
		}
	}
	return nil
}

// exitTest returns the comparison of a counter with a limit, for equality, that only the latch's branch uses.
func (r *Reducer) exitTest() ir.Value {
	f, branch := r.f, r.f.Terminator(r.loop.Latch)
	if f.Op(branch) != ir.OpCondBr {
		return ir.NoValue
	}
	test := f.Arg(branch, 0)
	if f.Op(test) != ir.OpICmp || !f.Node(test).Pred().IsEquality() || !f.HasOneUse(test) {
		return ir.NoValue
	}
	if x, y := f.Arg(test, 0), f.Arg(test, 1); r.counterOf(y) != nil {
		f.SetArgs(test, y, x)
	}
	if r.counterOf(f.Arg(test, 0)) == nil || r.forest.Defines(r.loop, f.Arg(test, 1)) {
		return ir.NoValue
	}
	return test
}

func (r *Reducer) testedCounter() *counter {
	if r.test == ir.NoValue {
		return nil
	}
	return r.counterOf(r.f.Arg(r.test, 0))
}

// endAtZero shifts the tested counter by its constant limit, if it only serves addresses that have room for
// the difference. Its step then sets the flags, and no comparison is needed.
func (r *Reducer) endAtZero() {
	const maxUses, maxLimit = 6, 1 << 20
	f, c := r.f, r.testedCounter()
	if c == nil || !c.isUsed || r.states[c.phi]&isRetained != 0 || !r.modes.OffsetsIndex() || len(r.uses) > maxUses || f.Op(f.Arg(r.test, 0)) == ir.OpPhi {
		return
	}
	limit, ok := f.ConstInt(f.Arg(r.test, 1))
	if !ok || !c.Start.IsConstant() || limit > maxLimit || limit < -maxLimit || c.Start.Constant > maxLimit || c.Start.Constant < -maxLimit {
		return
	}
	// The old counter is retired like any other, so that debug records keep their meaning.
	old, t, next := *c, f.Type(c.phi), f.Arg(c.phi, r.loop.Back)
	c.Start.Constant -= limit
	b, start := f.BuilderBefore(c.phi), f.SignedConst(t, c.Start.Constant)
	c.phi = b.Emit(ir.OpPhi, t, 0, start, start)
	b = f.BuilderBefore(next)
	f.SetArg(c.phi, r.loop.Back, b.Apply(ir.OpAdd, c.phi, r.stepOf(r.loop, old.phi, r.loop.Back)))
	f.SetArgs(r.test, f.Arg(c.phi, r.loop.Back), f.Zero(t))
	r.counters = append(r.counters, old)
}

// retireCounters erases the counters that nothing needs. One that only ends the loop is needed no more if
// another with the same step can be tested instead, or else a count towards zero.
func (r *Reducer) retireCounters() {
	f := r.f
	isIdle := func(c *counter, tests int) bool {
		return c.phi != ir.NoValue && f.NumUses(c.phi)+f.NumUses(f.Arg(c.phi, r.loop.Back)) == 2+tests
	}
	if c := r.testedCounter(); c != nil && isIdle(c, 1) {
		r.retest(c, slices.IndexFunc(r.counters, func(twin counter) bool {
			return twin.phi != c.phi && twin.phi != ir.NoValue && f.Type(twin.phi) == f.Type(c.phi) && twin.Step.Equal(&c.Step) && !isIdle(&twin, 0)
		}))
	}
	for i := range r.counters {
		if c := &r.counters[i]; isIdle(c, 0) {
			next, start := f.Arg(c.phi, r.loop.Back), f.Arg(c.phi, r.loop.Entry)
			f.Erase(c.phi)
			f.Erase(next)
			r.describeRetired(c, start)
			r.eraseIfDead(start)
		}
	}
}

// retest makes the exit test independent of a counter. twin is the index of one with the same step, or -1.
func (r *Reducer) retest(c *counter, twin int) {
	f, l := r.f, r.loop
	tested, t := f.Arg(r.test, 0), f.Type(c.phi)
	if twin < 0 && (f.IsZero(f.Arg(r.test, 1)) || !c.Step.IsConstant()) {
		return
	}
	// left is how far the counter's next value is from the limit on the first trip, plus a step.
	end, _ := r.forms.Affine(l, f.Arg(r.test, 1), recurrence.Modular)
	left := end.Start
	if !left.Add(&c.Start, -1) || tested == c.phi && !left.Add(&c.Step, 1) || twin >= 0 && !left.Add(&r.counters[twin].Start, 1) ||
		!r.control.Allow("retire-counter", f, r.test) {
		return
	}
	before := r.forms.Before(l)
	limit := before.Sum(&left, t)
	var phi ir.Value
	if twin >= 0 {
		phi = r.counters[twin].phi
	} else {
		phi, limit = r.newCounter(limit, f.SignedConst(t, -c.Step.Constant)), f.Zero(t)
		countdown := counter{phi: phi}
		countdown.Step.Constant = -c.Step.Constant
		r.counters = append(r.counters, countdown)
	}
	next := f.Arg(phi, l.Back)
	f.Node(next).Flags = 0 // it may now decide the branch on a trip where it wraps
	f.Unlink(r.test)
	f.Insert(r.test, l.Latch, f.Terminator(l.Latch))
	f.SetArg(r.test, 0, next)
	r.setArg(r.test, 1, limit)
}
