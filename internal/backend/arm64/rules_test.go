package arm64

import (
	"testing"

	"github.com/gollc/gollc/internal/check/rewritetest"
)

func TestRules(t *testing.T) {
	rewritetest.TestRules(t)
}
