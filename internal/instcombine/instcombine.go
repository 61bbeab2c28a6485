// Package instcombine simplifies the instructions of a function without changing its control
// flow. Most folds are package algebra's, which the DAG shares; those here concern what only the IR
// has (pointers, aggregates, any integer width) or must happen before legalisation.
//
// Optimised input is close to a fixed point, so it pays for one look at each instruction. Nothing
// here moves an instruction into a loop, or reshapes shl (ext? (op x, C)), S, which the DAG shares.
package instcombine

import (
	"github.com/gollc/gollc/internal/analysis"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/rewrite"
	"github.com/gollc/gollc/internal/rewrite/algebra"
)

//go:generate go run ../../tools/rulegen

// Combiner is a worker's reusable workspace. Its zero value is ready.
type Combiner struct {
	rewrite.Engine

	values     []ir.Value // scratch: the arguments of a new phi, or lanes
	lastPhi    ir.Value   // of the block that afterPhis searched last
	dominators analysis.Dominators
	dominated  bool // dominators describes this function
}

// Run simplifies f.
func (c *Combiner) Run(f *ir.Func, control *rewrite.Control) {
	c.dominated, c.lastPhi = false, ir.NoValue
	c.Start(f, control, nil)
	c.Drain(c.visit)
}

func (c *Combiner) visit(v ir.Value) ir.Value {
	switch c.Op(v) {
	case ir.OpGEP:
		return c.simplifyGEP(v)
	case ir.OpLoad:
		return c.loadConstant(v)
	case ir.OpStore, ir.OpCall, ir.OpBr:
		return ir.NoValue
	}
	result := algebra.Simplify(&c.Engine, v)
	if result == ir.NoValue {
		result = applyRules(&c.Engine, v)
	}
	if result == ir.NoValue {
		result = c.combine(v)
	}
	return result
}

// combine runs the rewrites that are written in Go.
func (c *Combiner) combine(v ir.Value) ir.Value {
	switch op := c.Op(v); op {
	case ir.OpPhi:
		return c.shrinkPhi(v)
	case ir.OpICmp:
		return c.compareWithNull(v)
	case ir.OpFDiv:
		return c.divideByPowerOfTwo(v)
	case ir.OpFreeze:
		return c.simplifyFreeze(v)
	case ir.OpExtractElement:
		return c.simplifyExtractElement(v)
	case ir.OpInsertElement:
		return c.simplifyInsertElement(v)
	case ir.OpShuffle:
		return c.simplifyShuffle(v)
	case ir.OpExtractValue:
		return c.simplifyExtractValue(v)
	default:
		if op.IsCast() {
			return c.combineCast(v)
		}
	}
	return ir.NoValue
}
