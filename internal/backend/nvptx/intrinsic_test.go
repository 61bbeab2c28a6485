package nvptx_test

import (
	"testing"

	"github.com/gollc/gollc"
	"github.com/gollc/gollc/internal/backend/nvptx"
)

// TestEveryIntrinsicAssembles tries each on the first processor that the tables allow it.
func TestEveryIntrinsicAssembles(t *testing.T) {
	above := ""
	for _, cpu := range []string{"sm_75", "sm_80", "sm_86", "sm_89", "sm_90a"} {
		ptx, err := compile(t, nvptx.CallsOfEveryIntrinsic(above, cpu, nvptx.MatrixIntrinsics()), gollc.Options{CPU: cpu})
		if err == nil {
			err = assemble(t, ptx, cpu)
		}
		if err != nil {
			t.Errorf("%s: %v", cpu, err)
		}
		above = cpu
	}
}
