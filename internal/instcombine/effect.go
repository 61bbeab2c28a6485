package instcombine

import (
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/libcall"
	"github.com/gollc/gollc/internal/rewrite/algebra"
)

// visitEffect covers the instructions that are not pure.
func (c *Combiner) visitEffect(v ir.Value) ir.Value {
	switch args := c.Args(v); c.Op(v) {
	case ir.OpCondBr:
		if c.Succ(c.At, 0) == c.Succ(c.At, 1) && !c.IsConstant(args[0]) && c.Op(c.Block(c.Succ(c.At, 0)).First) != ir.OpPhi && c.Fire("branch-decided") {
			c.SetOperand(v, 0, c.Bool(false))
			return v
		}
		c.reach.changed = c.reach.changed || c.IsConstant(args[0])
		return c.first(v, (*Combiner).decideBranch, func(c *Combiner, v ir.Value) ir.Value { return algebra.Simplify(&c.Engine, v) })
	case ir.OpSwitch:
		c.reach.changed = c.reach.changed || c.IsConstant(args[0])
		return c.simplifySwitch(v)
	case ir.OpUnreachable:
		// Whatever is bound to arrive here is undefined too.
		if before := c.Prev(v); before != ir.NoValue && c.isErasable(before) && !c.MayNotContinue(before) && c.Fire("erase-unreachable") {
			c.erase(before)
			return v
		}
	case ir.OpCall:
		if result := libcall.Simplify(&c.Engine, v); result != ir.NoValue {
			return result
		}
	case ir.OpIntrinsic:
		if result := c.simplifyIntrinsic(v); result != ir.NoValue {
			return result
		}
	case ir.OpStore:
		if c.Thorough && !c.isUndefinedBehavior(v) {
			return c.simplifyStore(v)
		}
	}
	c.reach.changed = c.reach.changed || c.isUndefinedBehavior(v)
	return ir.NoValue
}

// decideBranch applies the conditions that lead here, to which the branch's own adds nothing.
func (c *Combiner) decideBranch(branch ir.Value) ir.Value {
	condition := c.Arg(branch, 0)
	if !c.IsConstant(condition) && c.Node(condition).Block != c.At && c.Facts().HasConditions() {
		if truth, ok := c.Facts().Truth(condition); ok && c.Fire("branch-decided") {
			c.SetOperand(branch, 0, c.Bool(truth))
			return branch
		}
	}
	return ir.NoValue
}

// simplifySwitch moves an operation that can be undone from the value to the cases.
func (c *Combiner) simplifySwitch(v ir.Value) ir.Value {
	x, cases := c.Arg(v, 0), c.Args(v)[1:]
	n := *c.Node(x)
	if !isNarrow(n.Type) || !c.HasOneUse(x) || n.Block == ir.NoBlock || len(c.Args(x)) == 0 {
		return ir.NoValue
	}
	operand := c.Arg(x, 0)
	k, isNumber := c.number(c.Arg(x, len(c.Args(x))-1))
	var undo func(y uint64) (x uint64, ok bool)
	switch from := c.Type(operand); {
	case n.Op == ir.OpAdd && isNumber:
		undo = func(y uint64) (uint64, bool) { return y - k, true }
	case n.Op == ir.OpSub && c.Op(operand) == ir.OpConst:
		k, operand = c.Node(operand).Aux, c.Arg(x, 1)
		undo = func(y uint64) (uint64, bool) { return k - y, true }
	case n.Op == ir.OpXor && isNumber:
		undo = func(y uint64) (uint64, bool) { return y ^ k, true }
	case n.Op == ir.OpZExt && from.Bits() >= 8:
		undo = func(y uint64) (uint64, bool) { return y, y <= from.Mask() }
	case n.Op == ir.OpSExt && from.Bits() >= 8:
		undo = func(y uint64) (uint64, bool) {
			return y, ir.SignExtend(y, from.Bits()) == ir.SignExtend(y, n.Type.Bits())
		}
	default:
		return ir.NoValue
	}
	for _, value := range cases {
		if _, ok := undo(c.Node(value).Aux); !ok {
			return ir.NoValue
		}
	}
	if !c.Fire("switch-before") {
		return ir.NoValue
	}
	for i, value := range cases {
		undone, _ := undo(c.Node(value).Aux)
		c.SetArg(v, i+1, c.Const(c.Type(operand), undone))
	}
	c.SetOperand(v, 0, operand)
	return v
}
