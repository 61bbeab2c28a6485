package instcombine

import (
	"math"
	"slices"

	"github.com/gollc/gollc/internal/analysis"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/rewrite"
)

// settleUndefined gives undefined operands the values that fold best. The undefined lanes of a
// constant become like the others, so that nothing else need think of them.
func (c *Combiner) settleUndefined(v ir.Value) ir.Value {
	op, args := c.Op(v), c.Args(v)
	if !isLaneWise(op) || op == ir.OpBitcast {
		return ir.NoValue
	}
	for i, arg := range args {
		var settled ir.Value
		switch t := c.Type(arg); {
		case c.Op(arg) == ir.OpAggregate && t.IsVector():
			if op.IsDivision() && i == 1 && slices.ContainsFunc(c.Args(arg), func(lane ir.Value) bool { return c.IsUndefined(lane) || c.IsZero(lane) }) {
				settled = c.Poison(t)
			} else {
				settled = c.withoutUndefinedLanes(arg)
			}
		case op.IsDivision() && i == 1 && (c.Op(arg) == ir.OpUndef || c.IsZero(arg)):
			settled = c.Poison(t)
		case c.Op(arg) != ir.OpUndef || len(args) == 1 || op == ir.OpSelect:
		case t.IsFloat() && op != ir.OpCopySign:
			settled = rewrite.FloatConst(c.Func, t, math.NaN())
		case (ordersTwo(op) || op == ir.OpSub) && !c.IsUndefined(args[1-i]):
			settled = args[1-i]
		}
		if settled != ir.NoValue && c.Fire("choose-undef") {
			c.SetOperand(v, i, settled)
			return v
		}
	}
	return ir.NoValue
}

// withoutUndefinedLanes returns NoValue unless a constant has lanes that are undefined and others that are not.
func (c *Combiner) withoutUndefinedLanes(vector ir.Value) ir.Value {
	lanes := c.Args(vector)
	model := slices.IndexFunc(lanes, func(lane ir.Value) bool { return c.Op(lane) == ir.OpConst })
	if model < 0 || !slices.ContainsFunc(lanes, c.IsUndefined) {
		return ir.NoValue
	}
	c.values = append(c.values[:0], lanes...)
	for i, lane := range lanes {
		if c.IsUndefined(lane) {
			c.values[i] = lanes[model]
		}
	}
	return c.Aggregate(c.Type(vector), c.values)
}

// selectOfUndef lets an undefined arm be the other, if that is no worse than undef.
func (c *Combiner) selectOfUndef(v ir.Value) ir.Value {
	for i := 1; i <= 2; i++ {
		if other := c.Arg(v, 3-i); c.Op(c.Arg(v, i)) == ir.OpUndef && analysis.IsDefined(c.Func, other) && c.Fire("select-of-undef") {
			return other
		}
	}
	return ir.NoValue
}

// simplifyFreeze drops a freeze of a value that is never undefined, or would not be without its flags.
func (c *Combiner) simplifyFreeze(freeze ir.Value) ir.Value {
	x := c.Arg(freeze, 0)
	switch n := c.Node(x); {
	case analysis.IsDefined(c.Func, x) && c.Fire("freeze-defined"):
		return x
	case c.IsUndefined(x) && c.Module.BitsOf(n.Type) != 0 && c.Fire("freeze-undefined"):
		return c.Zero(n.Type)
	case n.Op == ir.OpAggregate && n.Type.IsVector():
		if settled := c.withoutUndefinedLanes(x); settled != ir.NoValue && c.Fire("freeze-undefined") {
			c.SetOperand(freeze, 0, settled)
			return freeze
		}
	case c.Thorough && c.isPoisonOnlyByFlags(x, freeze, maxFlipDepth) && c.Fire("freeze-defined"):
		c.dropAllFlags(x, maxFlipDepth)
		return x
	}
	return ir.NoValue
}

// isPoisonOnlyByFlags reports whether v is made of defined values, and of frozen, by operations that need flags to give poison.
func (c *Combiner) isPoisonOnlyByFlags(v, frozen ir.Value, depth int) bool {
	if v == frozen || analysis.IsDefined(c.Func, v) {
		return true
	}
	return depth > 0 && !c.IsConstant(v) && len(c.Args(v)) <= maxPhiSearch && !analysis.MakesPoison(c.Func, v) &&
		!slices.ContainsFunc(c.Args(v), func(arg ir.Value) bool { return !c.isPoisonOnlyByFlags(arg, frozen, depth-1) })
}

func (c *Combiner) dropAllFlags(v ir.Value, depth int) {
	if n := c.Node(v); depth > 0 && n.Block != ir.NoBlock && !analysis.IsDefined(c.Func, v) {
		n.Flags &^= ir.PoisonFlags
		for _, arg := range c.Args(v) {
			c.dropAllFlags(arg, depth-1)
		}
	}
}
