// Package instcombine simplifies the instructions of a function without changing its control flow.
package instcombine

import (
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/rewrite"
)

// Combiner is a worker's reusable workspace. Its zero value is ready.
type Combiner struct {
	rewrite.Engine
}

// Run simplifies f.
func (c *Combiner) Run(f *ir.Func, control *rewrite.Control) {
	c.Start(f, control, nil)
	c.Drain(c.visit)
}

func (c *Combiner) visit(ir.Value) ir.Value { return ir.NoValue }
