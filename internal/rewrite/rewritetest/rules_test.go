package rewritetest_test

import (
	"strings"
	"testing"

	"github.com/gollc/gollc/internal/rewrite/rewritetest"
	"github.com/gollc/gollc/internal/rewrite/rewritetest/testdata/planted"
	"github.com/gollc/gollc/internal/rules"
)

func TestPlantedRulesAreCaught(t *testing.T) {
	wrong, err := rules.Load("testdata/planted")
	if err != nil || len(wrong) != len(planted.Rewrites) {
		t.Fatalf("%d rules for %d matchers: %v", len(wrong), len(planted.Rewrites), err)
	}
	set := rewritetest.RuleSet{Apply: planted.Apply, Names: planted.Rewrites}
	for _, rule := range wrong {
		want := "before:" // a counterexample
		switch rule.Name {
		case "repeats-undef":
			want = "wrong for undef"
		case "never-fires":
			want = "never fired"
		}
		if _, err := set.Check(rule); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want an error with %q", rule.Name, err, want)
		}
	}
}
