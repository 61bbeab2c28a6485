package nvptx

import (
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/opt/cost"
)

// Costs returns a worker's reader of cost models. Threads are the lanes, so nothing is vectorised, and
// ptxas unrolls short loops further by itself.
func (*target) Costs() cost.Reader {
	return func(*ir.FuncAttrs) cost.Model {
		return cost.Model{Registers: 64, Unroll: 300, PartialUnroll: 75, Divergent: true}
	}
}
