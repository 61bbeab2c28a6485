package recurrence

import (
	"slices"

	"github.com/gollc/gollc/internal/ir"
)

// This file has the bounds that the prover draws from the instruction that computes an atom.

// tryDefinition bounds an atom by the instruction that computes it.
func (p *prover) tryDefinition(goal *Sum, target wide, t Term, isNew bool) bool {
	f, v, r := p.f, t.Value, t.Reading
	if p.isOwnPhi(v) && p.tryCounter(goal, target, t) || p.tryOperands(goal, target, t) {
		return true
	}
	if operation, ok := arithmeticOf(f, v, Modular); ok {
		d := decomposer{f: f, budget: maxVisits}
		if c, isConstant := f.ConstInt(operation[1].value); isConstant {
			d.Constant, operation[1].value = c*operation[1].times, ir.NoValue
		}
		if d.addArithmetic(operation, r, 1) && p.tryCongruent(goal, target, t, &d.Sum) {
			return true
		}
	}
	if !isNew || f.Type(v).IsPtr() {
		return false
	}
	form, other := Linear(f, v, r.other()), Atom{Value: v, Reading: r.other()}
	isOfUse := form.CoefficientOf(other) == 0 || goal.CoefficientOf(other) != 0 || f.Op(v) == ir.OpPhi ||
		slices.ContainsFunc(p.facts, func(known fact) bool { return known.CoefficientOf(other) != 0 })
	return isOfUse && p.tryCongruent(goal, target, t, &form)
}

// tryCounter replaces a counter of a loop around the block with its start and steps.
func (p *prover) tryCounter(goal *Sum, target wide, t Term) bool {
	l := p.forest.Of(p.f.Node(t.Value).Block)
	step, isExact := p.StepOf(l, t.Value, t.Reading)
	form := Linear(p.f, p.f.Arg(t.Value, l.Entry), t.Reading)
	if isExact && !step.IsConstant() { // it is on one side of its start
		return p.substitute(goal, target, t, &form) && (t.Coefficient > 0 && p.prove(&step, wide{}) || t.Coefficient < 0 && p.proveAtMost(&step, wide{}))
	}
	if !isExact {
		var ok bool
		if step, ok = p.StepOf(l, t.Value, Modular); !ok || !step.IsConstant() {
			return false
		}
	}
	if !form.AddTerm(Term{step.Constant, p.tripsOf(l)}, 1) {
		return false
	}
	if isExact {
		return p.substitute(goal, target, t, &form)
	}
	return p.tryCongruent(goal, target, t, &form)
}

// tryOperands bounds the result of an operation that is not linear by its operands.
func (p *prover) tryOperands(goal *Sum, target wide, t Term) bool {
	f, r, isUpper := p.f, t.Reading, t.Coefficient < 0
	n, args := f.Node(t.Value), f.Args(t.Value)
	operand := func(i int, offset int64) bool {
		bound := Linear(f, args[i], r)
		return bound.AddConstant(offset, 1) && p.substitute(goal, target, t, &bound)
	}
	switch n.Op {
	case ir.OpUMin, ir.OpAnd:
		return r == Unsigned && isUpper && (operand(0, 0) || operand(1, 0))
	case ir.OpSMin:
		return r == Signed && isUpper && (operand(0, 0) || operand(1, 0))
	case ir.OpUMax, ir.OpOr:
		return r == Unsigned && !isUpper && (operand(0, 0) || operand(1, 0))
	case ir.OpSMax:
		return r == Signed && !isUpper && (operand(0, 0) || operand(1, 0))
	case ir.OpUSubSat:
		return r == Unsigned && isUpper && operand(0, 0)
	case ir.OpURem:
		return r == Unsigned && isUpper && operand(1, -1)
	case ir.OpTrunc:
		if f.Type(args[0]).Bits() > 64 {
			return false
		}
		form := Linear(f, args[0], r)
		return p.tryCongruent(goal, target, t, &form)
	case ir.OpLShr, ir.OpUDiv, ir.OpAShr:
		return p.tryQuotient(goal, target, t)
	}
	return false
}

// tryQuotient bounds a quotient by a small constant through its remainder.
func (p *prover) tryQuotient(goal *Sum, target wide, t Term) bool {
	f, r := p.f, t.Reading
	n, args := f.Node(t.Value), f.Args(t.Value)
	divisor, ok := f.ConstBits(args[1])
	if n.Op != ir.OpUDiv {
		divisor = 1 << min(divisor, 63)
	}
	if !ok || divisor > maxScale || divisor == 0 || (n.Op == ir.OpAShr) != (r == Signed) {
		return false
	}
	// The remainder, x - divisor*quotient, is between 0 and divisor - 1.
	remainder, slack := Linear(f, args[0], r), Sum{Constant: int64(divisor) - 1}
	if n.Flags.Has(ir.Exact) {
		slack.Constant = 0
	}
	return remainder.AddTerm(Term{-int64(divisor), t.Atom}, 1) &&
		(p.subtract(goal, target, t, &remainder) || slack.Add(&remainder, -1) && p.subtract(goal, target, t, &slack))
}

// tryCongruent is like substitute for a form that equals the atom modulo its width. Such a form is a lower
// bound unless it is too great for that width, and an upper bound unless it is too small.
func (p *prover) tryCongruent(goal *Sum, target wide, t Term, form *Sum) bool {
	least, greatest := limits(t.Reading, WidthOf(p.f, p.f.Type(t.Value)))
	if !p.substitute(goal, target, t, form) {
		return false
	}
	used := p.used
	p.used = 0
	fits := t.Coefficient > 0 && p.proveAtMost(form, greatest) || t.Coefficient < 0 && p.prove(form, least)
	p.used = used
	return fits
}

// substitute proves the goal with t's atom replaced by a bound for it.
func (p *prover) substitute(goal *Sum, target wide, t Term, bound *Sum) bool {
	rest := *goal
	return rest.AddTerm(t, -1) && rest.Add(bound, t.Coefficient) && p.prove(&rest, target)
}
