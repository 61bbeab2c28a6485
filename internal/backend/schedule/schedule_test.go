package schedule

import (
	"slices"
	"testing"

	"github.com/gollc/gollc/internal/check/rewritetest"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/rewrite"
)

// Regions that load much before they use any of it, with a store here and there, must compute the same afterwards.
func TestOrderKeepsMeaning(t *testing.T) {
	var s Scheduler
	pass := rewritetest.Pass{DAG: true, Run: func(f *ir.Func, control *rewrite.Control) *rewrite.Engine {
		s.Run(f, Registers{General: 5, Vector: 5}, control)
		var e rewrite.Engine
		e.Start(f, control, nil)
		return &e
	}}
	pass.Sample(t, 300, func(d *rewritetest.Draft) {
		buffer, access := d.Buffer(ir.I64), uint64(ir.Mem(0).WithSize(4))
		address := func() ir.Value { return d.Apply(ir.OpAdd, buffer, d.Const(ir.I64, uint64(4*d.Pick(6)))) }
		var values []ir.Value
		sometimesStore := func() {
			if d.Pick(12) == 0 {
				d.Emit(ir.OpStore, ir.Void, access, values[d.Pick(len(values))], address())
			}
		}
		for range 16 {
			values = append(values, d.Emit(ir.OpLoad, ir.I32, access, address()))
			sometimesStore()
		}
		for len(values) > 2 {
			i := d.Pick(len(values) - 1)
			joined := d.Apply(rewritetest.OneOf(d, ir.OpSub, ir.OpXor, ir.OpMul), values[i], values[i+1])
			values = slices.Replace(values, i, i+2, joined)
			sometimesStore()
		}
		d.Return(values...)
	}, "schedule")
}
