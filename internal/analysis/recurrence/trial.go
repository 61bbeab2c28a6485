package recurrence

import (
	"github.com/gollc/gollc/internal/analysis"
	"github.com/gollc/gollc/internal/analysis/nest"
	"github.com/gollc/gollc/internal/ir"
)

// A short loop whose variable starts from a constant can be counted by running it, whatever its step:
//
//	for (lane = 16; lane > 0; lane /= 2)

// Limits on a trial.
const (
	maxTrialTrips = 64
	maxTrialDepth = 4 // operations between the variable and its test, or its next value
)

// trial runs one variable of a loop.
type trial struct {
	*Analysis
	loop  *nest.Loop
	phi   ir.Value // the first that is met
	value analysis.Range
}

// evaluate returns the one value that v has on this trip, if it follows from the variable alone.
func (t *trial) evaluate(v ir.Value, depth int) (result analysis.Range, ok bool) {
	f := t.f
	n := f.Node(v)
	switch {
	case !n.Type.IsInt() || n.Type.IsVector() || n.Type.Bits() > 64:
	case n.Op == ir.OpConst:
		return analysis.Point(n.Type.Bits(), n.Aux), true
	case v == t.phi:
		return t.value, true
	case t.phi == ir.NoValue && t.forest.IsHeaderPhi(t.loop, v) && f.Op(f.Arg(v, t.loop.Entry)) == ir.OpConst:
		t.phi, t.value = v, analysis.Point(n.Type.Bits(), f.Node(f.Arg(v, t.loop.Entry)).Aux)
		return t.value, true
	case depth == 0:
	case n.Op == ir.OpTrunc || n.Op == ir.OpZExt || n.Op == ir.OpSExt:
		if x, ok := t.evaluate(f.Arg(v, 0), depth-1); ok {
			result = x.Cast(n.Op, 0, n.Type.Bits())
		}
	case n.Op.IsBinary():
		if x, y, ok := t.evaluateBoth(v, depth-1); ok {
			result = x.Binary(n.Op, 0, y)
		}
	}
	_, ok = result.Single()
	return result, ok
}

func (t *trial) evaluateBoth(v ir.Value, depth int) (x, y analysis.Range, ok bool) {
	if y, ok = t.evaluate(t.f.Arg(v, 1), depth); ok {
		x, ok = t.evaluate(t.f.Arg(v, 0), depth)
	}
	return x, y, ok
}

// countByTrial fills in a test.
func (a *Analysis) countByTrial(l *nest.Loop, test *Test) bool {
	t := trial{Analysis: a, loop: l}
	for count := range int64(maxTrialTrips) {
		x, y, ok := t.evaluateBoth(test.Compare, maxTrialDepth)
		if !ok || t.phi == ir.NoValue {
			break
		}
		if !x.Always(test.pred, y) {
			*test = Test{Exit: test.Exit, Compare: test.Compare, pred: test.pred, Type: ir.I32, Distance: Sum{Constant: count}, Divisor: 1, IsWhole: true}
			return true
		}
		if t.value, ok = t.evaluate(a.f.Arg(t.phi, l.Back), maxTrialDepth); !ok {
			break
		}
	}
	return false
}
