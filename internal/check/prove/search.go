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

// quickEffort is enough for most formulas if the means suit them, and costs a few milliseconds if not.
const quickEffort = 20_000

// search decides a formula by the means that suit it. Only a search of its bits can find it possible.
func search(solver *smt.Solver, effort int, formula *smt.Term, cases []Cases) (smt.Answer, error) {
	isImpossible := func(t *smt.Term, effort int) bool {
		if t == nil {
			return false
		}
		answer, _ := solver.Check(t, effort) // a broken solver shows in the last check
		return answer == smt.Impossible
	}
	hasProduct := has(formula, isProduct)
	if !hasProduct {
		if answer, err := solver.Check(formula, quickEffort); answer != smt.Undecided || err != nil {
			return answer, err
		}
	}
	isSettled := func(t *smt.Term) bool {
		return hasProduct && isImpossible(t.Rewritten(shiftToProduct), quickEffort/20) || isImpossible(overIntegers(t), 10*quickEffort)
	}
	if isSettled(formula) {
		return smt.Impossible, nil
	}
	if len(cases) > 0 && (hasProduct || len(cases[0].Values) > 32 || cases[0].Variable.Width == 8 && has(formula, isWideSum)) {
		c, rest := cases[0], formula
		for _, value := range c.Values {
			if one := formula.Substitute(c.Variable, value); (hasProduct || !isImpossible(one, 2*quickEffort)) && !isSettled(one) && !isImpossible(one, 10*quickEffort) {
				break
			}
			rest = c.Variable.Equals(value).Not().And(rest)
		}
		if formula = rest; hasProduct && isImpossible(formula.Rewritten(productToUnknown), 10*quickEffort) {
			return smt.Impossible, nil
		}
	}
	return solver.Check(formula, effort)
}

// overIntegers returns nil unless t is more about arithmetic than about bits.
func overIntegers(t *smt.Term) *smt.Term {
	const maxFields = 12
	fields := slices.DeleteFunc(t.Terms(), func(u *smt.Term) bool { return !strings.HasPrefix(u.Op, "(_ extract") })
	if len(fields) > maxFields || !has(t, isProduct) && !has(t, isWideSum) {
		return nil
	}
	return t.OverIntegers()
}

func has(formula *smt.Term, test func(*smt.Term) bool) bool {
	return slices.ContainsFunc(formula.Terms(), test)
}

func isWideSum(t *smt.Term) bool { return t.Width > 6 && (t.Op == "bvadd" || t.Op == "bvsub") }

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
