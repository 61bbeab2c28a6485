package analysis

import "github.com/gollc/gollc/internal/ir"

// Facts answers questions about the values of the IR, given a few conditions that hold. It draws on
// flags, so every answer is true only unless the value is poison. A query looks at a bounded number
// of nodes and remembers nothing. With Func set, the zero value is ready.
type Facts struct {
	Func       *ir.Func
	count      int
	conditions [maxConditions]condition
}

// condition says that a boolean has a value. If it is a vector, the answers are about the lanes in
// which it has.
type condition struct {
	v     ir.Value
	holds bool
}

// pred returns the predicate that holds of the operands of a condition which is a comparison.
func (c condition) pred(f *ir.Func) ir.Pred {
	p := f.Node(c.v).Pred()
	if !c.holds {
		return p.Inverse()
	}
	return p
}

// Limits that keep a query's cost constant.
const (
	maxConditions = 6
	maxFactDepth  = 4
	maxConjuncts  = 3 // levels of `and` in one condition
)

// Assume adds that the boolean v has the given value.
func (q *Facts) Assume(v ir.Value, holds bool) { q.assume(v, holds, maxConjuncts) }

// Given returns q with one more assumption, which may displace the last two.
func (q *Facts) Given(v ir.Value, holds bool) Facts {
	more := *q
	more.count = min(more.count, maxConditions-2)
	more.Assume(v, holds)
	return more
}

// AssumeEdge adds what the branch at the start of an edge, taken from a block's Preds, says.
func (q *Facts) AssumeEdge(e ir.Edge) {
	if branch := q.Func.Terminator(e.Block); q.Func.Op(branch) == ir.OpCondBr {
		q.Assume(q.Func.Arg(branch, 0), e.Index == 0)
	}
}

// HasConditions reports whether anything is assumed.
func (q *Facts) HasConditions() bool { return q.count > 0 }

func (q *Facts) assume(v ir.Value, holds bool, depth int) {
	f := q.Func
	if x, ok := Complemented(f, v); ok {
		v, holds = x, !holds
	}
	if x, y, isAnd, ok := Connective(f, v); ok && isAnd == holds && depth > 0 {
		q.assume(x, holds, depth-1)
		q.assume(y, holds, depth-1)
	} else if q.count < maxConditions && !f.IsConstant(v) {
		q.conditions[q.count] = condition{v, holds}
		q.count++
	}
}
