package ruleproof_test

import (
	"strings"
	"testing"

	"github.com/gollc/gollc/internal/check/prove"
	"github.com/gollc/gollc/internal/check/prove/ruleproof"
	"github.com/gollc/gollc/internal/check/rewritetest"
	"github.com/gollc/gollc/internal/check/smt"
	"github.com/gollc/gollc/internal/check/testenv"
	"github.com/gollc/gollc/internal/irparse"
	"github.com/gollc/gollc/internal/rewrite/rules"
)

// decide returns the first verdict on a rule that is not a proof.
func decide(t *testing.T, rule *rules.Rule) prove.Verdict {
	t.Helper()
	testenv.Need(t, "z3")
	solver, err := smt.Start()
	if err != nil {
		t.Fatal(err)
	}
	defer solver.Close()
	for _, instance := range ruleproof.Instances(rule) {
		if verdict, err := instance.Prove(solver, prove.Effort); err != nil {
			t.Fatal(err)
		} else if verdict.Status != prove.Proved {
			return verdict
		}
	}
	return prove.Verdict{Status: prove.Proved}
}

func TestPlantedRulesAreRejected(t *testing.T) {
	wrong, err := rules.Load("testdata/planted")
	if err != nil || len(wrong) < 20 {
		t.Fatalf("%d rules: %v", len(wrong), err)
	}
	for _, rule := range wrong {
		if want, ok := map[string]string{"repeats-undef": "wrong for undef", "never-fires": "never fired"}[rule.Name]; ok {
			if err := rewritetest.CheckRule(rule); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%s: got %v, want an error with %q", rule.Name, err, want)
			}
			continue
		}
		verdict := decide(t, rule)
		if _, err := irparse.Parse(verdict.Reason, irparse.Options{}); verdict.Status != prove.Refuted || err != nil {
			t.Errorf("%s: got %v, %v; want a counterexample as IR", rule.Name, verdict, err)
		}
	}
}

func TestEachMeansOfProof(t *testing.T) {
	right, err := rules.Parse("right.rules", `
		bits: xor(or(x, y), and(x, y)) => xor(x, y)
		sums: slt(add.nsw(x, C), D) => slt(x, D - C) if subfits(D, C)
		products: sdiv(mul.nsw(x, y), y) => x
		polynomials: mul(shl(x, y), z) => shl(mul(x, z), y)
		cases: urem(x, C) => and(x, C - 1) if pow2(C)
		choices: fneg.nsz(fsub(x, y)) => fsub(y, x) if never(x, nan|inf) && never(y, nan|inf)
		reals: fdiv.reassoc(fdiv(x, y), z) => fdiv(x, fmul(y, z))`)
	if err != nil {
		t.Fatal(err)
	}
	for _, rule := range right {
		if verdict := decide(t, rule); verdict.Status != prove.Proved {
			t.Errorf("%s: %v", rule.Name, verdict)
		}
	}
}
