package prove

import (
	"slices"
	"strings"

	"github.com/gollc/gollc/internal/check/smt"
)

// Cases lists the values of a variable that are worth taking one by one. Any other is a last case.
type Cases struct {
	Variable *smt.Term
	Values   []*smt.Term
}

// search decides a formula by the means that suit it. Only a search of its bits can find it possible.
func search(solver *smt.Solver, effort int, formula *smt.Term, cases []Cases) (smt.Answer, error) {
	isImpossible := func(t *smt.Term, effort int) bool {
		if t == nil {
			return false
		}
		answer, _ := solver.Check(t, effort) // a broken solver shows in the last check
		return answer == smt.Impossible
	}
	small := effort / 20
	hasProduct := has(formula, isProduct)
	if (hasProduct || has(formula, isWideSum)) && isImpossible(formula.OverIntegers(), small) ||
		hasProduct && isImpossible(formula.Rewritten(shiftToProduct), small/50) {
		return smt.Impossible, nil
	}
	if len(cases) > 0 {
		// Taking cases pays if that leaves nothing hard, which the last of them shows.
		c, rest := cases[0], formula
		if hasProduct || len(c.Values) > 16 && formula.Substitute(c.Variable, c.Values[len(c.Values)-1]).OverIntegers() != nil && has(formula, isWideSum) {
			for _, value := range c.Values {
				if one := formula.Substitute(c.Variable, value); !isImpossible(one.OverIntegers(), small) && !isImpossible(one, small) {
					break
				}
				rest = c.Variable.Equals(value).Not().And(rest)
			}
			if formula = rest; isImpossible(formula.Rewritten(productToUnknown), small) {
				return smt.Impossible, nil
			}
		}
	}
	return solver.Check(formula, effort)
}

func has(formula *smt.Term, test func(*smt.Term) bool) bool {
	return slices.ContainsFunc(formula.Terms(), test)
}

func isWideSum(t *smt.Term) bool { return t.Width > 8 && (t.Op == "bvadd" || t.Op == "bvsub") }

func isProduct(t *smt.Term) bool {
	return t.Op == "bvmul" || strings.HasSuffix(t.Op, "div") || strings.HasSuffix(t.Op, "rem") || strings.HasSuffix(t.Op, "fits")
}

func productToUnknown(t *smt.Term) *smt.Term {
	if isProduct(t) {
		return t.Unknown(t.Op, t.Args...)
	}
	return t
}

// shiftToProduct lets the solver treat x << y as a factor of a polynomial.
func shiftToProduct(t *smt.Term) *smt.Term {
	if t.Op != "bvshl" || t.Args[0] == t.Number(1) {
		return t
	}
	return t.Args[0].With("bvmul", t.Number(1).With("bvshl", t.Args[1]))
}
