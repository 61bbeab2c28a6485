package recurrence

import (
	"math"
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
	a.nesting++
	if a.nesting <= maxNesting && l.Parent != nil && l.Parent.IsRegular() {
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
	isAlone := len(l.Exits) == 1 && depth == maxConjuncts && a.forest.FinishesTrips(l)
	if tried := t; a.count(l, &tried, isAlone) {
		t = tried
	} else if !a.countByTrial(l, &t) && !a.countBits(l, &t) {
		return false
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
