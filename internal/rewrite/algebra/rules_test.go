package algebra

import (
	"testing"

	"github.com/gollc/gollc/internal/check/rewritetest"
)

func TestRules(t *testing.T) { rewritetest.RuleSet{Apply: applyRules, Names: Rewrites}.Test(t) }
