package instcombine

import (
	"math"
	"slices"

	"github.com/gollc/gollc/internal/analysis"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/rewrite"
	"github.com/gollc/gollc/internal/rewrite/algebra"
)

// settleUndefined gives undefined operands the values that fold best. The undefined lanes of a
// constant become like the others, so that nothing else need think of them.
func (c *Combiner) settleUndefined(v ir.Value) ir.Value {
	op, args := c.Op(v), c.Args(v)
	if !algebra.WorksByLane(op) && op != ir.OpSelect || op == ir.OpBitcast {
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
		case (op == ir.OpICmp || op == ir.OpSub || op >= ir.OpSMin && op <= ir.OpUCmp) && !c.IsUndefined(args[1-i]):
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

// mergeTwin finds an equal instruction that plainly dominates v.
func (c *Combiner) mergeTwin(v ir.Value) ir.Value {
	n, args := c.Node(v), c.Args(v)
	if n.Op == ir.OpPhi || n.Op == ir.OpAlloca || !c.Thorough && !c.Touched(v) || c.HasOneUse(args[0]) {
		return ir.NoValue
	}
	if twin := c.earlier(n, args); twin != ir.NoValue && c.Fire("merge-duplicate") {
		c.Merge(twin, v)
		return twin
	}
	return ir.NoValue
}

func (c *Combiner) knownConstant(v ir.Value) ir.Value {
	t, x := c.Type(v), c.Node(c.Arg(v, 0))
	if !isNarrow(t) || x.Op == ir.OpParam && !c.Facts().HasConditions() && c.Op(v).IsShift() {
		return ir.NoValue
	}
	if k, ok := c.Facts().Of(v).Constant(); ok && c.Fire("all-bits-known") {
		return c.Const(t, k)
	}
	return ir.NoValue
}

// chooseByOrder settles a minimum or maximum whose operands are known to be in order.
func (c *Combiner) chooseByOrder(v ir.Value) ir.Value {
	x, y := c.Arg(v, 0), c.Arg(v, 1)
	possible, first := c.Facts().Order(x, y), analysis.OutcomesOf([...]ir.Pred{ir.SLE, ir.SGE, ir.ULE, ir.UGE}[c.Op(v)-ir.OpSMin])
	switch {
	case possible&^first == 0 && c.Fire("min-max-decided"):
		return x
	case possible&^first.Swapped() == 0 && c.Fire("min-max-decided"):
		return y
	}
	return ir.NoValue
}

func (c *Combiner) combineCompare(v ir.Value) ir.Value {
	n, x, y := c.Node(v), c.Arg(v, 0), c.Arg(v, 1)
	if truth, ok := c.decide(n, x, y); ok && c.Fire("compare-decided") {
		return c.boolean(n.Type, truth)
	}
	switch t := c.Type(x); {
	case t.IsPtr():
		return c.comparePointers(v)
	case t.IsFloat():
		return c.compareFloats(v)
	case c.Op(x) == ir.OpParam && c.IsConstant(y):
		return ir.NoValue
	}
	return c.first(v, (*Combiner).compareBefore, (*Combiner).reshape, (*Combiner).absorbComplements, (*Combiner).compareChecked, (*Combiner).compareAddresses)
}

// compareBefore compares a value in place of what is computed from it.
func (c *Combiner) compareBefore(v ir.Value) ir.Value {
	if result := c.fireIfShorter("compare-before", c.planPreimage(v)); result != ir.NoValue {
		return result
	}
	if result := c.compareTable(v); result != ir.NoValue || !c.Node(v).Pred().IsEquality() {
		return result
	}
	return c.combineSum(v)
}

func (c *Combiner) combineNot(v ir.Value) ir.Value {
	if c.Op(v) != ir.OpXor {
		return ir.NoValue
	}
	return c.first(v, (*Combiner).invertUsers, (*Combiner).combineSum)
}
