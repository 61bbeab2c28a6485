package ruleproof

import (
	"fmt"
	"math"

	"github.com/gollc/gollc/internal/check/prove"
	"github.com/gollc/gollc/internal/check/smt"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/rewrite/rules"
)

// reals encodes floating-point terms as real numbers.
type reals struct {
	smt.Builder
	given   *smt.Term
	defined *smt.Term // no quotient so far is by zero, and no root is of a negative number
	foreign ir.Op     // an operation that has no meaning here
}

// proveOverReals shows that the result is defined and equal wherever the pattern is defined.
func proveOverReals(solver *smt.Solver, effort int, rule *rules.Rule) (prove.Verdict, error) {
	r := &reals{}
	r.given, r.defined = r.Bool(true), r.Bool(true)
	before, patternIsDefined := r.value(rule.Pattern), r.defined
	after := r.value(rule.Result)
	if r.foreign != ir.OpInvalid {
		return prove.Verdict{Reason: fmt.Sprintf("%v has no meaning for real numbers", r.foreign)}, nil
	}
	answer, err := solver.Check(r.given.And(patternIsDefined, r.defined.And(before.Equals(after)).Not()), effort)
	return map[smt.Answer]prove.Verdict{
		smt.Impossible: {Status: prove.Proved},
		smt.Possible:   {Status: prove.Refuted, Reason: "; the two differ even for real numbers"},
		smt.Undecided:  {Reason: "the solver gave up"},
	}[answer], err
}

func (r *reals) value(t *rules.Term) *smt.Term {
	zero := r.Apply(smt.Real, "0.0")
	switch {
	case t.Bound != nil:
		return r.value(t.Bound)
	case t.Form == rules.FloatLiteral && t.Value < 0:
		return zero.With("-", r.Apply(smt.Real, fmt.Sprintf("%f", -t.Value)))
	case t.Form == rules.FloatLiteral:
		return r.Apply(smt.Real, fmt.Sprintf("%f", math.Abs(t.Value)))
	case t.Form != rules.Operation:
		return r.Unknown(smt.Real, t.Name)
	}
	x, y := r.value(t.Args[0]), r.value(t.Args[min(1, len(t.Args)-1)])
	negative := func(x *smt.Term) *smt.Term { return r.Apply(smt.Bool, "<", x, zero) }
	switch t.Op {
	case ir.OpFAdd, ir.OpFSub, ir.OpFMul:
		return x.With([...]string{"+", "-", "*"}[t.Op-ir.OpFAdd], y)
	case ir.OpFNeg:
		return zero.With("-", x)
	case ir.OpFAbs:
		return negative(x).Choose(zero.With("-", x), x)
	case ir.OpFDiv:
		quotient := r.Unknown(smt.Real, fmt.Sprint("quotient ", x.ID(), y.ID()))
		r.given, r.defined = r.given.And(y.Equals(zero).Or(quotient.With("*", y).Equals(x))), r.defined.And(y.Equals(zero).Not())
		return quotient
	case ir.OpSqrt:
		root := r.Unknown(smt.Real, fmt.Sprint("root ", x.ID()))
		r.given, r.defined = r.given.And(negative(root).Not(), negative(x).Or(root.With("*", root).Equals(x))), r.defined.And(negative(x).Not())
		return root
	}
	r.foreign = t.Op
	return x
}
