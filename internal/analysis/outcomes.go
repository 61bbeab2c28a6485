package analysis

import (
	"math/bits"

	"github.com/gollc/gollc/internal/ir"
)

// Outcomes is a set of the five ways in which two integers can compare.
type Outcomes uint8

// The outcomes. The first word is the signed order and the second the unsigned one.
const (
	Equal Outcomes = 1 << iota
	LessBelow
	LessAbove
	GreaterBelow
	GreaterAbove

	AnyOutcome Outcomes = 1<<iota - 1
	SameSigns           = Equal | LessBelow | GreaterAbove
)

// OutcomesOf returns the outcomes for which an integer predicate holds.
func OutcomesOf(p ir.Pred) Outcomes {
	less, greater := LessBelow|GreaterBelow, LessAbove|GreaterAbove
	if p.IsSigned() {
		less, greater = LessBelow|LessAbove, GreaterBelow|GreaterAbove
	}
	var s Outcomes
	if p&ir.PredEqual != 0 {
		s = Equal
	}
	if p&ir.PredLess != 0 {
		s |= less
	}
	if p&ir.PredGreater != 0 {
		s |= greater
	}
	return s
}

// Pred returns a predicate that holds for the outcomes in s and no other of those that are possible.
func (s Outcomes) Pred(possible Outcomes) (ir.Pred, bool) {
	for _, p := range [...]ir.Pred{ir.EQ, ir.NE, ir.ULT, ir.UGT, ir.ULE, ir.UGE, ir.SLT, ir.SGT, ir.SLE, ir.SGE} {
		if (OutcomesOf(p)^s)&possible == 0 {
			return p, true
		}
	}
	return 0, false
}

// Swapped returns the outcomes with the two integers exchanged, which reverses the order of the four unequal ones.
func (s Outcomes) Swapped() Outcomes {
	return s&Equal | Outcomes(bits.Reverse8(uint8(s))>>2)&^Equal&AnyOutcome
}

// then returns how a and c may compare, if s is how a and b may and next is how b and c may.
func (s Outcomes) then(next Outcomes) Outcomes {
	possible := AnyOutcome
	for _, p := range [...]ir.Pred{ir.ULE, ir.UGE, ir.SLE, ir.SGE} {
		if (s|next)&^OutcomesOf(p) == 0 {
			possible &= OutcomesOf(p) &^ (Equal &^ (s & next))
		}
	}
	return possible
}
