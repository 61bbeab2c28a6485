// Package combine improves a legal SelectionDAG with one bounded worklist. It makes only nodes
// that the target calls legal, and a new node takes the place and the origin of the one that it
// replaces. Targets steer it through [Hooks].
package combine

import (
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/rewrite"
)

// Contraction says which products and sums may be fused, as -fp-contract does.
type Contraction uint8

// The modes of contraction.
const (
	ContractFlagged Contraction = iota // those that carry the contract flag
	ContractAll
)

// Combiner is a worker's reusable workspace. Its zero value is ready.
type Combiner struct {
	rewrite.Engine
	Contraction   Contraction
	NoSignedZeros bool // treat every node as if it carried nsz

	hooks Hooks
}

// Run combines dag.
func (c *Combiner) Run(dag *ir.Func, hooks Hooks, control *rewrite.Control) {
	c.hooks = hooks
	c.Start(dag, control, hooks)
	c.Drain(c.visit)
}

func (c *Combiner) visit(v ir.Value) ir.Value { return c.hooks.Combine(c, v) }
