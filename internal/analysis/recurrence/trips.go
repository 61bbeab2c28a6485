package recurrence

import (
	"math"
	"math/bits"
	"slices"

	"github.com/gollc/gollc/internal/analysis"
	"github.com/gollc/gollc/internal/analysis/nest"
	"github.com/gollc/gollc/internal/ir"
)

// Limits on counting.
const (
	maxConjuncts = 3 // levels of `and` in one exit's condition
	maxNesting   = 4 // outer loops that are counted for the sake of an inner one
)

// Unbounded is the bound of a count that is not known to be finite.
const Unbounded = math.MaxUint64

// Test is a comparison that must hold for a loop to go on, with the number of times that it does.
type Test struct {
	Exit    ir.Edge
	Compare ir.Value
	Type    ir.Type // an integer type that holds the count

	// The count is Distance / Divisor. If IsClamped, it is one more, or 0 if the first test fails.
	Distance  Sum
	Divisor   uint64
	IsClamped bool
	IsWhole   bool   // the division leaves nothing over
	Max       uint64 // bounds the count
	BitCount  ir.Op  // if set, the count is instead that of some bits of a word

	pred    ir.Pred // that must hold of Compare's operands
	bound   Sum     // Distance, exactly
	isExact bool    // bound is set
}

// Constant returns the count if it is a constant.
func (t *Test) Constant() (uint64, bool) {
	return uint64(t.Distance.Constant) & t.Type.Mask() / t.Divisor, t.Distance.IsConstant() && !t.IsClamped
}

// Result returns the value that Compare has when the loop goes on, or else when it ends.
func (t *Test) Result(f *ir.Func, goesOn bool) bool {
	return goesOn == (t.pred == f.Node(t.Compare).Pred())
}

// Trips says how often a loop's back edge is taken, which is one less than its header runs.
type Trips struct {
	Tests []Test // in the order in which they are made
	// IsComplete says that Tests are the only ways out, so that their least count is the loop's.
	IsComplete bool
	Max        uint64
}

// Constant returns the count if it is a constant.
func (t *Trips) Constant() (uint64, bool) {
	for i := range t.Tests {
		if _, ok := t.Tests[i].Constant(); !ok {
			return 0, false
		}
	}
	return t.Max, t.IsComplete
}

type tripsEntry struct {
	Trips
	epoch uint32
}

// Trips counts the trips round a regular loop. The result is good until [Analysis.Forget].
func (a *Analysis) Trips(l *nest.Loop) *Trips {
	entry := &a.trips[l.ID]
	if entry.epoch == a.epoch {
		return &entry.Trips
	}
	if a.nesting++; a.nesting <= maxNesting && l.Parent != nil && l.Parent.IsRegular() {
		a.Trips(l.Parent)
	}
	a.nesting--
	start := len(a.tests)
	trips := Trips{IsComplete: len(l.Tests) == len(l.Exits), Max: Unbounded}
	for _, exit := range l.Tests {
		branch := a.f.Terminator(exit.Block)
		if a.f.Op(branch) != ir.OpCondBr || !a.countCondition(l, exit, a.f.Arg(branch, 0), exit.Index == 1, maxConjuncts) {
			trips.IsComplete = false
		}
	}
	trips.Tests = slices.Clip(a.tests[start:])
	trips.IsComplete = trips.IsComplete && len(trips.Tests) > 0
	for i := range trips.Tests {
		trips.Max = min(trips.Max, trips.Tests[i].Max)
	}
	*entry = tripsEntry{trips, a.epoch}
	a.prover.block = ir.NoBlock // there are new facts
	return &entry.Trips
}

// counted returns a loop's trips if they have been counted.
func (a *Analysis) counted(l *nest.Loop) *Trips {
	if entry := &a.trips[l.ID]; entry.epoch == a.epoch {
		return &entry.Trips
	}
	return nil
}

// countCondition adds the tests in a condition, and reports whether they are all of it.
func (a *Analysis) countCondition(l *nest.Loop, exit ir.Edge, condition ir.Value, stays bool, depth int) bool {
	f := a.f
	if x, y, isAnd, ok := analysis.Connective(f, condition); ok && isAnd == stays && depth > 0 {
		first := a.countCondition(l, exit, x, stays, depth-1)
		return a.countCondition(l, exit, y, stays, depth-1) && first
	}
	if f.Op(condition) == ir.OpConst {
		return f.IsZero(condition) != stays
	}
	if f.Op(condition) != ir.OpICmp {
		return false
	}
	t := Test{Exit: exit, Compare: condition, pred: f.Node(condition).Pred()}
	if !stays {
		t.pred = t.pred.Inverse()
	}
	isAlone := len(l.Exits) == 1 && depth == maxConjuncts && !l.Has(nest.Stops)
	if bare := t; !a.count(l, &t, isAlone) {
		if t = bare; !a.countByTrial(l, &t) && !a.countBits(l, &t) {
			return false
		}
	}
	if c, ok := t.Constant(); ok {
		t.Max = c
	}
	a.tests = append(a.tests, t)
	return true
}

// HasFixedGap is a quick test for whether a loop may have a test with a constant count.
func (a *Analysis) HasFixedGap(l *nest.Loop) bool {
	return slices.ContainsFunc(l.Tests, func(exit ir.Edge) bool {
		condition := a.f.Arg(a.f.Terminator(exit.Block), 0)
		if a.f.Op(condition) != ir.OpICmp {
			_, _, _, isSeveral := analysis.Connective(a.f, condition)
			return isSeveral
		}
		x, ok := a.sideOf(l, a.f.Arg(condition, 0))
		if !ok {
			_, _, canTry := (&trial{Analysis: a, loop: l}).evaluateBoth(condition, maxTrialDepth)
			return canTry
		}
		y, ok := a.sideOf(l, a.f.Arg(condition, 1))
		_, isFixed := x.Start.Distance(&y.Start)
		return ok && isFixed
	})
}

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

func (a *Analysis) countUnequal(l *nest.Loop, t *Test, x, y *side, isAlone bool) bool {
	isPowerOfTwo := t.Divisor&(t.Divisor-1) == 0
	meets := isPowerOfTwo && a.trailingZeros(&t.Distance) >= bits.TrailingZeros64(t.Divisor)
	t.IsWhole, t.Max = true, t.Type.Mask()/t.Divisor
	for r := Unsigned; r >= Signed && !t.isExact; r-- {
		// A counter that stepped over the limit would go on until it wrapped.
		meets = meets || isAlone && (x.Step.Is(0) || y.Step.Is(0)) && a.neverWraps(l, x, r) && a.neverWraps(l, y, r)
		if gap, ok := a.firstGap(l, x, y, r); ok && a.prover.fits(&gap, Unsigned, t.Type.Bits()) {
			a.setBound(t, gap)
			meets = meets || gap.IsMultipleOf(int64(t.Divisor))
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
	if isKnown = isKnown && gap.AddConstant(overshoot, 1); isKnown && a.prover.fits(&gap, Unsigned, width) {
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
