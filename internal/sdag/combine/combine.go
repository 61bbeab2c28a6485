// Package combine improves a legal SelectionDAG with one bounded worklist. It makes only nodes
// that the target calls legal, and a new node takes the place and the origin of the one that it
// replaces. Targets steer it through [Hooks]. Memory is little-endian.
package combine

import (
	"github.com/gollc/gollc/internal/analysis"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/rewrite"
	"github.com/gollc/gollc/internal/rewrite/algebra"
)

//go:generate go run ../../../tools/rulegen

// Combiner is a worker's reusable workspace. Its zero value is ready.
type Combiner struct {
	rewrite.Engine
	// Granted holds the fast-math flags that the options give to all floating-point arithmetic.
	Granted ir.Flags

	hooks      Hooks
	legality   legality
	shifts     []shiftOfLogic
	dominators analysis.Dominators
	dominated  bool // dominators describes this function
}

// Run combines dag.
func (c *Combiner) Run(dag *ir.Func, hooks Hooks, control *rewrite.Control) {
	c.hooks, c.legality.hooks, c.dominated = hooks, hooks, false
	c.Start(dag, control, &c.legality)
	c.grantFlags()
	c.shareShifts() // first, while siblings still look alike
	c.Drain(c.visit)
}

func (c *Combiner) grantFlags() {
	if c.Granted == 0 {
		return
	}
	for v := range ir.Value(c.NumValues()) {
		if n := c.Node(v); n.Op >= ir.OpFAdd && n.Op <= ir.OpFDiv || n.Op == ir.OpFMA {
			n.Flags |= c.Granted
		}
	}
}

func (c *Combiner) visit(v ir.Value) ir.Value {
	switch c.Op(v) {
	case ir.OpLoad, ir.OpCall, ir.OpResult: // only a target may know better
		return c.hooks.Combine(c, v)
	}
	result := algebra.Simplify(&c.Engine, v)
	if result == ir.NoValue {
		result = c.combine(v)
	}
	if result == ir.NoValue && (c.Op(v) != ir.OpSelect || !c.hooks.SelectsConstants() || c.Type(v) == ir.I1) {
		result = applyRules(&c.Engine, v)
	}
	if result == ir.NoValue {
		result = c.hooks.Combine(c, v)
	}
	return result
}

// combine runs the rewrites that are written in Go.
func (c *Combiner) combine(v ir.Value) ir.Value {
	switch c.Op(v) {
	case ir.OpAdd:
		return c.combineAdd(v)
	case ir.OpOr:
		return c.joinLoads(v)
	case ir.OpShl:
		return c.narrowShift(v)
	case ir.OpAnd, ir.OpLShr, ir.OpAShr, ir.OpTrunc, ir.OpSExtInReg:
		return c.narrowLoad(v)
	case ir.OpZExt, ir.OpSExt:
		return c.extendLoad(v)
	case ir.OpBitcast:
		return c.combineBitcast(v)
	case ir.OpStore:
		return c.combineStore(v)
	case ir.OpFNeg, ir.OpFMul, ir.OpFDiv:
		return c.absorbNegations(v)
	case ir.OpFAdd, ir.OpFSub:
		if result := c.absorbNegations(v); result != ir.NoValue {
			return result
		}
		return c.contract(v)
	case ir.OpFMA, ir.OpFMAddSub:
		if result := c.absorbNegations(v); result != ir.NoValue {
			return result
		}
		return c.chooseForm(v)
	}
	return ir.NoValue
}

// legality adds to a target's answers what package sdag lays down for every target.
type legality struct{ hooks Hooks }

func (l *legality) Legal(op ir.Op, t ir.Type) bool {
	switch {
	case op.IsLogic() || op == ir.OpSelect:
		return true
	case t == ir.I1:
		return op == ir.OpTrunc
	case t.IsVector() && (op.IsCast() || op == ir.OpICmp || op == ir.OpFCmp):
		return false
	case t.IsVector():
		return l.hooks.Legal(op, t)
	case op.IsCast():
		return op <= ir.OpSExt // whether the others are legal depends on both types
	case op <= ir.OpMul, op.IsShift(), op == ir.OpICmp, op == ir.OpSExtInReg:
		return true
	}
	return l.hooks.Legal(op, t)
}
