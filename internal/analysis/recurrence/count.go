package recurrence

import (
	"math/bits"

	"github.com/gollc/gollc/internal/analysis/nest"
	"github.com/gollc/gollc/internal/ir"
)

// This file counts the trips that pass a comparison of two affine values.

// side is an operand of a test.
type side struct {
	value ir.Value
	Affine
}

func (a *Analysis) sideOf(l *nest.Loop, v ir.Value) (side, bool) {
	form, ok := a.Affine(l, v, Modular)
	return side{v, form}, ok && form.Step.IsConstant()
}

// count fills in a test. If isAlone, nothing else can end the loop.
func (a *Analysis) count(l *nest.Loop, t *Test, isAlone bool) bool {
	x, ok := a.sideOf(l, a.f.Arg(t.Compare, 0))
	if !ok {
		return false
	}
	y, ok := a.sideOf(l, a.f.Arg(t.Compare, 1))
	if !ok {
		return false
	}
	// The gap from x up to y closes on each trip.
	width, pred := WidthOf(a.f, a.f.Type(x.value)), t.pred
	closing := ir.SignExtend(uint64(x.Step.Constant-y.Step.Constant), width)
	if pred != ir.NE && (closing != x.Step.Constant-y.Step.Constant || max(x.Step.Constant, y.Step.Constant) > maxCoefficient) {
		return false
	}
	if pred == ir.NE && closing < 0 || pred != ir.NE && pred&ir.PredGreater != 0 {
		x, y, closing, pred = y, x, -closing, pred.Swapped()
	}
	t.Type, t.Divisor, t.Distance = ir.Int(width), uint64(closing), y.Start
	if closing <= 0 || pred == ir.EQ || !t.Distance.Add(&x.Start, -1) {
		return false
	}
	a.prover.at(a, l.Preheader, false)
	if pred == ir.NE {
		ok = a.countUnequal(l, t, &x, &y, isAlone)
	} else {
		ok = a.countOrdered(l, t, pred, &x, &y, isAlone)
	}
	t.Distance.wrap(width)
	return ok
}

// firstGap returns y - x on the first trip, exactly.
func (a *Analysis) firstGap(l *nest.Loop, x, y *side, r Reading) (Sum, bool) {
	from, ok := a.first(l, x, r)
	if !ok {
		return from, false
	}
	gap, ok := a.first(l, y, r)
	return gap, ok && gap.Add(&from, -1)
}

// first returns a side's value on the first trip, exactly.
func (a *Analysis) first(l *nest.Loop, s *side, r Reading) (Sum, bool) {
	if form, ok := a.Affine(l, s.value, r); ok {
		return form.Start.readAs(r)
	}
	start, ok := s.Start.readAs(r)
	width := WidthOf(a.f, a.f.Type(s.value))
	if ok && start.IsConstant() && r == Unsigned && width < 64 {
		start.Constant &= int64(ir.LowBits(width))
	}
	return start, ok && a.prover.fits(&start, r, width)
}

// neverWraps reports whether flags say that a side moves by its step, exactly.
func (a *Analysis) neverWraps(l *nest.Loop, s *side, r Reading) bool {
	form, ok := a.Affine(l, s.value, r)
	return ok && form.Step.Is(s.Step.Constant)
}

// countUnequal counts x != y, if the two are sure to meet.
func (a *Analysis) countUnequal(l *nest.Loop, t *Test, x, y *side, isAlone bool) bool {
	isPowerOfTwo := t.Divisor&(t.Divisor-1) == 0
	meets := isPowerOfTwo && a.trailingZeros(&t.Distance) >= bits.TrailingZeros64(t.Divisor)
	t.IsWhole, t.Max = true, t.Type.Mask()/t.Divisor
	for _, r := range [...]Reading{Unsigned, Signed} {
		// A counter that stepped over the limit would go on until it wrapped.
		meets = meets || isAlone && (x.Step.Is(0) || y.Step.Is(0)) && a.neverWraps(l, x, r) && a.neverWraps(l, y, r)
		if gap, ok := a.firstGap(l, x, y, r); ok && a.prover.fits(&gap, Unsigned, t.Type.Bits()) {
			a.setBound(t, gap)
			meets = meets || gap.IsMultipleOf(int64(t.Divisor))
			break
		}
	}
	return meets || isAlone && isPowerOfTwo && a.forest.MustEnd(l)
}

func (a *Analysis) trailingZeros(s *Sum) int {
	zeros := bits.TrailingZeros64(uint64(s.Constant))
	for _, t := range s.Terms() {
		zeros = min(zeros, bits.TrailingZeros64(uint64(t.Coefficient))+knownZeros(a.f, t.Atom))
	}
	return zeros
}

func (a *Analysis) setBound(t *Test, distance Sum) {
	t.bound, t.isExact = distance, true
	if _, greatest := a.prover.bounds(&distance); greatest.high == 0 {
		t.Max = min(t.Max, greatest.low/t.Divisor)
	}
}

// countOrdered counts x < y or x <= y.
func (a *Analysis) countOrdered(l *nest.Loop, t *Test, pred ir.Pred, x, y *side, isAlone bool) bool {
	width, r, orEqual := t.Type.Bits(), ReadingOf(pred), int64(pred&ir.PredEqual)
	overshoot := int64(t.Divisor) - 1 + orEqual // how far past its limit the counter may get
	isSafe := func(r Reading) bool { return a.neverWraps(l, x, r) && a.neverWraps(l, y, r) }
	if !isSafe(r) && a.f.Node(t.Compare).Flags.Has(ir.SameSign) && isSafe(r.other()) {
		r = r.other()
	} else if !isSafe(r) && !a.stopsInTime(l, x, y, r, overshoot, isAlone) {
		return false
	}
	t.Max = t.Type.Mask()
	gap, isKnown := a.firstGap(l, x, y, r)
	isKnown = isKnown && gap.AddConstant(overshoot, 1)
	if isKnown && a.prover.fits(&gap, Unsigned, width) {
		a.setBound(t, gap)
		t.IsWhole = t.Divisor == 1
		return t.Distance.AddConstant(overshoot, 1)
	}
	if isKnown {
		if _, greatest := a.prover.bounds(&gap); greatest.high < 0 {
			t.Distance = Sum{}
			return true
		} else if greatest.high == 0 {
			t.Max = min(t.Max, greatest.low/t.Divisor)
		}
	}
	t.IsClamped = true
	// From the least number up to the greatest, inclusive, is one more than the count can hold.
	mayOverflow := t.Divisor == 1 && orEqual == 1 && !isAlone && t.Max == t.Type.Mask() && (!isKnown || !a.prover.atMost(&gap, wide{0, t.Max}))
	return !mayOverflow && t.Distance.AddConstant(orEqual-1, 1)
}

// stopsInTime reports whether the one side that moves fails the test before it wraps.
func (a *Analysis) stopsInTime(l *nest.Loop, x, y *side, r Reading, overshoot int64, isAlone bool) bool {
	least, greatest := limits(r, WidthOf(a.f, a.f.Type(x.value)))
	step := x.Step.Constant - y.Step.Constant
	switch {
	case !x.Step.Is(0) && !y.Step.Is(0):
		return false
	case overshoot == 0:
		return true
	case y.Step.Is(0):
		if limit, ok := a.first(l, y, r); ok && a.prover.atMost(&limit, greatest.plus(wideOf(-overshoot))) {
			return true
		}
	default:
		if limit, ok := a.first(l, x, r); ok && a.prover.atLeast(&limit, least.plus(wideOf(overshoot))) {
			return true
		}
	}
	// After wrapping, it would only meet the same values again.
	return isAlone && step&(step-1) == 0 && a.forest.MustEnd(l)
}
