package induction

import (
	"slices"

	"github.com/gollc/gollc/internal/ir"
)

// retireCounter looks for a counter whose only use is the test for equality that ends the loop. It
// tests another counter with the same step instead, or else counts towards zero, which needs
// neither a comparison nor a register for the limit.
func (r *Reducer) retireCounter() {
	f := r.f
	for phi := range f.Phis(r.header) {
		if t := f.Type(phi); t != ir.I64 && t != ir.I32 || r.stepOf(phi) == ir.NoValue || !f.HasOneUse(phi) {
			continue
		}
		next := r.next(phi)
		if test := r.exitTest(); f.NumUses(next) == 2 && test != ir.NoValue && slices.Contains(f.Args(test), next) {
			r.retest(test, phi)
		}
		if f.HasOneUse(next) {
			f.Erase(phi)
			f.Erase(next)
		}
	}
}

// exitTest returns the comparison for equality that only the latch's branch uses, or NoValue.
func (r *Reducer) exitTest() ir.Value {
	f, branch := r.f, r.f.Terminator(r.latch)
	if f.Op(branch) != ir.OpCondBr {
		return ir.NoValue
	}
	if test := f.Arg(branch, 0); f.Op(test) == ir.OpICmp && f.Node(test).Pred().IsEquality() && f.HasOneUse(test) {
		return test
	}
	return ir.NoValue
}

// retest makes the exit test independent of a counter.
func (r *Reducer) retest(test, counter ir.Value) {
	f, step := r.f, r.stepOf(counter)
	limit := f.Arg(test, 1-slices.Index(f.Args(test), r.next(counter)))
	if r.varies(limit) {
		return
	}
	twin := r.twinOf(counter)
	if twin == ir.NoValue && (f.IsZero(limit) || f.Op(step) != ir.OpConst) || !r.control.Allow("retire-counter", f, test) {
		return
	}
	if before, entry := r.beforeLoop(), 1-r.backEdge; twin != ir.NoValue {
		limit = before.addScaled(before.add(limit, f.Arg(twin, entry)), -1, f.Arg(counter, entry))
	} else {
		end := limit
		twin = r.newCounter(counter, before.addScaled(f.Zero(f.Type(step)), -1, step), func(b builder, start ir.Value) ir.Value {
			return b.addScaled(end, -1, start)
		})
		limit = f.Zero(f.Type(limit))
	}
	// The twin's step may now decide the branch on a round where it wraps.
	f.Node(r.next(twin)).Flags = 0
	f.Unlink(test)
	f.Insert(test, r.latch, f.Terminator(r.latch))
	f.SetArgs(test, r.next(twin), limit)
}

// twinOf returns another counter that stays a fixed distance from this one, or NoValue.
func (r *Reducer) twinOf(counter ir.Value) ir.Value {
	if len(r.f.Args(counter)) != 2 {
		return ir.NoValue
	}
	for phi := range r.f.Phis(r.header) {
		if phi != counter && r.stepOf(phi) == r.stepOf(counter) {
			return phi
		}
	}
	return ir.NoValue
}
