// Package prove shows with z3 that one computation refines another: it has undefined behaviour only
// where the first has, yields poison only where the first does, and otherwise yields what the first may.
//
// [Side] gives the meaning of each operation on one lane. [Functions] builds whole functions from
// it, and package ruleproof builds rules. What the model leaves out:
//   - An input is a number or poison, never undef. Each use of the constant undef chooses a value once.
//   - A NaN has a sign, but its payload is not compared. Subnormal numbers are never flushed.
//   - A pointer is only an address. An inbounds offset must not wrap, or lead to or from null.
package prove

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/gollc/gollc/internal/apint"
	"github.com/gollc/gollc/internal/check/smt"
	"github.com/gollc/gollc/internal/ir"
)

// Effort is the usual limit on the steps of z3 for one question: a few seconds.
const Effort = 20_000_000

// Status is the outcome of an attempt at a proof.
type Status uint8

// The outcomes.
const (
	Unproved Status = iota
	Proved
	Refuted
)

// Verdict is a Status with its reason: why there is no proof, or a counterexample.
type Verdict struct {
	Status Status
	Reason string
}

// Lane is a scalar, or one lane of a vector.
type Lane struct{ Bits, Poison *smt.Term }

// Side encodes the computation before or after a change.
type Side struct {
	*smt.Builder
	Reach     *smt.Term // when the operations now being encoded run
	Undefined *smt.Term // when behaviour has been undefined so far

	attempt
	prefix     string // of the names of its choices
	choices    []*smt.Term
	taken      map[string]int
	doubt      string // something that is modelled only roughly, so that an example may be one that cannot happen
	abstracted bool   // some operation stands for an unknown function
}

// NewSide returns a side at which nothing has run yet.
func NewSide(b *smt.Builder) *Side {
	return &Side{Builder: b, Reach: b.Bool(true), Undefined: b.Bool(false), prefix: "choice ", taken: map[string]int{}}
}

// attempt is one way to pose the problem. Each is harder for z3 than the one before, and only the
// last can always refute.
type attempt struct {
	// quantified lets the side before make any choice that suits. Otherwise it must do with the choice
	// that the side after made for the same operation.
	quantified bool
	// exact spells out rounding. Otherwise only zeros, infinities, NaNs, signs and ones mean anything.
	exact bool
}

// Choose returns bits that the operation, which the terms identify, may pick as it likes.
func (s *Side) Choose(width int, operation ...*smt.Term) *smt.Term {
	key := fmt.Sprint(width, ".", s.Apply(smt.Bool, "key", operation...).ID())
	s.taken[key]++
	choice := s.Unknown(smt.BitVector(width), fmt.Sprint(s.prefix, key, ".", s.taken[key]))
	s.choices = append(s.choices, choice)
	return choice
}

// UndefinedIf adds a case of undefined behaviour.
func (s *Side) UndefinedIf(condition *smt.Term) { s.Undefined = s.Undefined.Or(s.Reach.And(condition)) }

// Allows returns the formula that after, a lane of type t, refines before.
func Allows(t ir.Type, before, after Lane) *smt.Term {
	same := before.Bits.Equals(after.Bits)
	if t.IsFloat() {
		x, y := floatOf(t, before.Bits), floatOf(t, after.Bits)
		same = same.Or(x.isNaN().And(y.isNaN(), x.sign.Equals(y.sign)))
	}
	return before.Poison.Or(after.Poison.Not().And(same))
}

// Claim is what must be shown of two sides.
type Claim struct {
	Given *smt.Term // what is known of the inputs
	Holds *smt.Term // that the results refine; undefined behaviour is added to it
	Cases []Cases   // variables that are worth taking value by value if a product or quotient is hard
}

// unsupported is what the encoder panics with when it meets something that it does not model.
type unsupported string

// Decide tries to prove the claim that encode makes. It may call encode several times. After a
// refutation, the solver holds a counterexample in the terms of the last call.
func Decide(solver *smt.Solver, effort int, encode func(before, after *Side) Claim) (verdict Verdict, err error) {
	defer func() {
		switch fault := recover().(type) {
		case nil:
		case unsupported:
			verdict = Verdict{Unproved, "the prover does not model " + string(fault)}
		default:
			panic(fault)
		}
	}()
	var example func(*smt.Builder) *smt.Term
	for next := (attempt{}); ; {
		b := &smt.Builder{}
		before, after := NewSide(b), NewSide(b)
		before.attempt, after.attempt = next, next
		if next.quantified {
			before.prefix = "any "
		}
		claim := encode(before, after)
		fails := before.Undefined.Not().And(after.Undefined.Or(claim.Holds.Not()))
		if next.quantified {
			fails = fails.ForAll(before.choices)
		}
		formula, answer := claim.Given.And(fails), smt.Undecided
		if next.exact { // the example of the last attempt is likely to be a real one, and is quick to try
			answer, err = solver.Check(formula.And(example(b)), effort)
		}
		if answer != smt.Possible && err == nil {
			answer, err = search(solver, effort, formula, claim.Cases)
		}
		switch {
		case err != nil:
			return Verdict{}, err
		case answer == smt.Impossible:
			return Verdict{Status: Proved}, nil
		case answer == smt.Undecided:
			return Verdict{Unproved, "the solver gave up"}, nil
		case !next.quantified && len(before.choices) > 0:
			next.quantified = true
		case before.abstracted || after.abstracted:
			next.exact = true
			if example, err = inputsOf(solver, claim.Given.And(claim.Holds)); err != nil {
				return Verdict{}, err
			}
		case before.doubt+after.doubt != "":
			panic(unsupported(cmp.Or(before.doubt, after.doubt)))
		default:
			return Verdict{Status: Refuted}, nil
		}
	}
}

// inputsOf returns a way to say, in another problem, that the inputs of t have the values of the solver's example.
func inputsOf(solver *smt.Solver, t *smt.Term) (example func(*smt.Builder) *smt.Term, err error) {
	var inputs []*smt.Term
	var values []apint.Int
	for _, u := range t.Terms() {
		if u.IsVariable() && u.Width > 1 && !strings.HasPrefix(u.Op, "|any ") {
			x, errValue := solver.Value(u)
			inputs, values, err = append(inputs, u), append(values, x), errors.Join(err, errValue)
		}
	}
	return func(b *smt.Builder) *smt.Term {
		all := b.Bool(true)
		for i, u := range inputs {
			all = all.And(b.Declared(u.Sort, u.Op).Equals(b.Bits(values[i])))
		}
		return all
	}, err
}
