// Package ruleproof proves rules: for every input, constant, predicate and set of flags, and for
// whatever an analysis may truly say, the result refines the pattern.
//
// A rule works lane by lane, so a proof for scalars covers vectors. A rule that needs reassoc or arcp
// is allowed to round differently, and is proved over the real numbers.
package ruleproof

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gollc/gollc/internal/check/prove"
	"github.com/gollc/gollc/internal/check/smt"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/ir/printer"
	"github.com/gollc/gollc/internal/rewrite/rules"
)

// The types at which rules are proved.
var (
	integers = []ir.Type{ir.I1, ir.Int(7), ir.I8, ir.I16, ir.I32, ir.I64}
	floats   = []ir.Type{ir.Half, ir.Float, ir.Double}
)

// Instance is a rule at one choice of types.
type Instance struct {
	Rule  *rules.Rule
	Types []ir.Type // one for each of Rule.Meant.Types
}

// String names the types.
func (in Instance) String() string {
	if in.Rule.RoundsFreely() {
		return "real"
	}
	var names []string
	for i, t := range in.Types {
		if in.Rule.Meant.Types[i].Kind != rules.Bool || len(in.Types) == 1 {
			names = append(names, string(printer.AppendType(nil, nil, t)))
		}
	}
	return strings.Join(names, "/")
}

// Instances lists enough choices of types that each of a rule's types has each width that it can have,
// and each two of them are narrower, equal and wider.
func Instances(rule *rules.Rule) (chosen []Instance) {
	types := rule.Meant.Types
	all := [][]ir.Type{nil}
	for _, t := range types {
		options := map[rules.Kind][]ir.Type{rules.Bool: {ir.I1}, rules.Float: floats, rules.Any: slices.Concat(integers, floats)}[t.Kind]
		if options == nil {
			options = integers
		}
		var longer [][]ir.Type
		for _, start := range all {
			for _, option := range options {
				longer = append(longer, append(slices.Clone(start), option))
			}
		}
		all = longer
	}
	covered := map[string]bool{}
	for _, choice := range all {
		in := Instance{rule, choice}
		var traits []string
		for i, t := range choice {
			traits = append(traits, fmt.Sprint(i, " is ", t))
			for j, u := range choice[:i] {
				traits = append(traits, fmt.Sprint(i, j, t.Bits() < u.Bits(), t.Bits() > u.Bits()))
			}
		}
		if slices.ContainsFunc(traits, func(trait string) bool { return !covered[trait] }) && in.isPossible() {
			chosen = append(chosen, in)
			if in.Rule.RoundsFreely() {
				break
			}
			for _, trait := range traits {
				covered[trait] = true
			}
		}
	}
	return chosen
}

func (in Instance) typeOf(t *rules.Type) ir.Type {
	if i := slices.Index(in.Rule.Meant.Types, t); i >= 0 {
		return in.Types[i]
	}
	if t == nil {
		return ir.I64
	}
	return ir.I1
}

// isPossible reports whether the pattern is well typed, and the guard is not plainly false.
func (in Instance) isPossible() bool {
	rule := in.Rule.Meant
	for _, cast := range rule.Casts {
		if in.typeOf(cast.Narrow).Bits() >= in.typeOf(cast.Wide).Bits() {
			return false
		}
	}
	for _, t := range rule.Terms {
		switch bits := in.typeOf(t.Type).Bits(); t.Op {
		case ir.OpBSwap:
			if bits%16 != 0 {
				return false
			}
		case ir.OpSExtInReg, ir.OpSCmp, ir.OpUCmp:
			if bits <= max(1, int(t.Aux)) {
				return false
			}
		}
	}
	side := prove.NewSide(&smt.Builder{})
	return !newEncoder(in, side, side).conditions().IsFalse()
}

// Prove decides an instance. The reason for a refutation is an example, as IR.
func (in Instance) Prove(solver *smt.Solver, effort int) (prove.Verdict, error) {
	if in.Rule.RoundsFreely() {
		return proveOverReals(solver, effort, in.Rule.Meant)
	}
	var e *encoder
	verdict, err := prove.Decide(solver, effort, func(before, after *prove.Side) prove.Claim {
		e = newEncoder(in, before, after)
		return e.claim()
	})
	if err == nil && verdict.Status == prove.Refuted {
		verdict.Reason, err = e.example(solver)
	}
	return verdict, err
}
