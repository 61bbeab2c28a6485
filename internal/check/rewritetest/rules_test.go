package rewritetest_test

import (
	"strings"
	"testing"

	"github.com/gollc/gollc/internal/check/interp"
	"github.com/gollc/gollc/internal/check/rewritetest"
	"github.com/gollc/gollc/internal/check/rewritetest/testdata/planted"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/rewrite/rules"
)

func andNot(_ *ir.Func, _ ir.Value, args []interp.Value) interp.Value {
	return interp.Scalar(args[0].Bits.And(args[1].Bits.Not()))
}

func TestPlantedRulesAreCaught(t *testing.T) {
	wrong, err := rules.Load("testdata/planted")
	if err != nil || len(wrong) != len(planted.Rewrites) {
		t.Fatalf("%d rules for %d matchers: %v", len(wrong), len(planted.Rewrites), err)
	}
	for _, rule := range wrong {
		set := rewritetest.RuleSet{Apply: planted.Apply, Names: planted.Rewrites, Target: andNot}
		want := "before:" // a counterexample
		switch rule.Name {
		case "repeats-undef":
			want = "wrong for undef"
		case "swapped-operands":
			want, set.DAG = "on [", true
		case "never-fires":
			want = "never fired"
		}
		if _, err := set.Check(rule); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want an error with %q", rule.Name, err, want)
		}
	}
}
