package instcombine

import (
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/rewrite"
)

// Many values can be complemented or negated for nothing, or at a profit, by changing how they are made.

const maxFlipDepth = 4

// flipped is a draft of the complement or the negation of a value.
type flipped struct {
	v     ir.Value
	extra int // the instructions that it takes beyond those that it frees; at most 1
}

func cheaper(a, b flipped) flipped {
	if b.extra < a.extra {
		return b
	}
	return a
}

// undone is the operand of an operation that flipping cancels.
func (c *Combiner) undone(v, operand ir.Value) flipped {
	if c.HasOneUse(v) {
		return flipped{operand, -1}
	}
	return flipped{operand, 0}
}

func (c *Combiner) complemented(v ir.Value, depth int) flipped {
	n, args := *c.Node(v), c.Args(v)
	if n.Op == ir.OpXor && c.is(args[1], -1) {
		return c.undone(v, args[0])
	}
	plain := flipped{c.planNot(v), 1}
	if c.isNumbers(plain.v) {
		plain.extra = 0
	}
	if depth == 0 || n.Block == ir.NoBlock || !c.HasOneUse(v) && v != c.root {
		return plain
	}
	operand := func(i int) flipped { return c.complemented(args[i], depth-1) }
	first := func(op ir.Op, i int) flipped {
		x := operand(i)
		return flipped{c.planBinary(op, x.v, args[1-i]), x.extra}
	}
	switch n.Op {
	case ir.OpICmp, ir.OpFCmp:
		return flipped{c.plan(n.Op, n.Flags, n.Type, uint64(n.Pred().Inverse()), args...), 0}
	case ir.OpAdd: // ^(x + y) is ^x - y
		return cheaper(plain, cheaper(first(ir.OpSub, 0), first(ir.OpSub, 1)))
	case ir.OpSub:
		return cheaper(plain, first(ir.OpAdd, 0))
	case ir.OpXor:
		return cheaper(plain, cheaper(first(n.Op, 0), first(n.Op, 1)))
	case ir.OpAShr:
		return cheaper(plain, first(n.Op, 0))
	case ir.OpLShr:
		if c.isNumbers(args[0]) && c.Known(args[0]).Zero&rewrite.SignBit(n.Type) != 0 {
			return first(ir.OpAShr, 0)
		}
	case ir.OpSExt, ir.OpTrunc, ir.OpBSwap, ir.OpBitReverse:
		x := operand(0)
		return cheaper(plain, flipped{c.plan(n.Op, 0, n.Type, 0, x.v), x.extra})
	case ir.OpAnd, ir.OpOr, ir.OpSMin, ir.OpSMax, ir.OpUMin, ir.OpUMax:
		x, y := operand(0), operand(1)
		if dual := (flipped{c.planBinary(n.Op.Dual(), x.v, y.v), x.extra + y.extra}); v == c.root || dual.extra < 1 {
			return dual
		}
	case ir.OpSelect:
		x, y := operand(1), operand(2)
		if both := (flipped{c.planSelect(args[0], x.v, y.v), x.extra + y.extra}); v == c.root || both.extra < 1 {
			return both
		}
	}
	return plain
}

func (c *Combiner) negated(v ir.Value, depth int) flipped {
	n, args := *c.Node(v), c.Args(v)
	if n.Op == ir.OpSub && c.IsZero(args[0]) {
		return c.undone(v, args[1])
	}
	plain := flipped{c.planNeg(v), 1}
	if c.isNumbers(plain.v) {
		plain.extra = 0
	}
	if depth == 0 || n.Block == ir.NoBlock || !c.HasOneUse(v) {
		return plain
	}
	operand := func(i int) flipped { return c.negated(args[i], depth-1) }
	first := func(op ir.Op, i int) flipped {
		x := operand(i)
		return flipped{c.planBinary(op, x.v, args[1-i]), x.extra}
	}
	switch n.Op {
	case ir.OpSub:
		return flipped{c.planBinary(ir.OpSub, args[1], args[0]), 0}
	case ir.OpAdd:
		return cheaper(plain, cheaper(first(ir.OpSub, 0), first(ir.OpSub, 1)))
	case ir.OpMul:
		return cheaper(plain, cheaper(first(n.Op, 1), first(n.Op, 0)))
	case ir.OpShl:
		return cheaper(plain, first(n.Op, 0))
	case ir.OpXor:
		if c.is(args[1], -1) {
			return flipped{c.planWith(ir.OpAdd, args[0], 1), 0}
		}
	case ir.OpSDiv:
		if k, ok := c.number(args[1]); ok && k != 1 && k != rewrite.SignBit(n.Type) {
			return flipped{c.plan(n.Op, n.Flags, n.Type, 0, args[0], c.Const(n.Type, -k)), 0}
		}
	case ir.OpLShr, ir.OpAShr:
		if c.is(args[1], int64(n.Type.Bits()-1)) {
			return flipped{c.planBinary(n.Op.OtherSign(), args[0], args[1]), 0}
		}
	case ir.OpZExt, ir.OpSExt:
		if c.Type(args[0]).Bits() == 1 {
			return flipped{c.planResize(n.Op.OtherSign(), args[0], n.Type), 0}
		}
	case ir.OpSCmp, ir.OpUCmp:
		return flipped{c.plan(n.Op, 0, n.Type, 0, args[1], args[0]), 0}
	case ir.OpTrunc, ir.OpFreeze:
		x := operand(0)
		return cheaper(plain, flipped{c.plan(n.Op, 0, n.Type, 0, x.v), x.extra})
	case ir.OpExtractElement:
		x := operand(0)
		return cheaper(plain, flipped{c.plan(n.Op, 0, n.Type, 0, x.v, args[1]), x.extra})
	case ir.OpShuffle:
		x, y := operand(0), operand(1)
		return cheaper(plain, flipped{c.plan(n.Op, 0, n.Type, n.Aux, x.v, y.v), x.extra + y.extra})
	case ir.OpInsertElement:
		x, y := operand(0), operand(1)
		return cheaper(plain, flipped{c.plan(n.Op, 0, n.Type, 0, x.v, y.v, args[2]), x.extra + y.extra})
	case ir.OpSelect:
		x, y := operand(1), operand(2)
		return cheaper(plain, flipped{c.planSelect(args[0], x.v, y.v), x.extra + y.extra})
	}
	return plain
}

// hides reports whether a not, or with op OpSub a negation, might be cancelled somewhere near the top of v.
func (c *Combiner) hides(op ir.Op, v ir.Value, depth int) bool {
	n, args := c.Node(v), c.Args(v)
	switch {
	case !c.HasOneUse(v) || !n.Op.IsPure() || n.Op == ir.OpPhi:
		return false
	case n.Op == op && (op == ir.OpXor && c.is(args[1], -1) || op == ir.OpSub && c.IsZero(args[0])):
		return true
	}
	for _, arg := range args {
		if depth > 0 && c.hides(op, arg, depth-1) {
			return true
		}
	}
	return false
}

// absorbComplements moves nots to where they vanish.
func (c *Combiner) absorbComplements(v ir.Value) ir.Value {
	n, args := *c.Node(v), c.Args(v)
	x, y := args[len(args)-2], args[len(args)-1]
	if n.Op == ir.OpXor && c.is(y, -1) {
		return c.fireIfShorter("absorb-not", c.complemented(x, maxFlipDepth).v)
	}
	if !c.Type(x).IsInt() || !c.hides(ir.OpXor, x, 2) && !c.hides(ir.OpXor, y, 2) {
		return ir.NoValue
	}
	var result ir.Value
	switch notX, notY := c.complemented(x, maxFlipDepth).v, c.complemented(y, maxFlipDepth).v; n.Op {
	case ir.OpICmp:
		result = c.planCompare(n.Pred().Swapped(), notX, notY)
	case ir.OpXor:
		result = c.planBinary(n.Op, notX, notY)
	case ir.OpSub:
		result = c.planBinary(n.Op, notY, notX)
	default:
		result = c.planNot(c.complemented(v, maxFlipDepth).v)
	}
	return c.fireIfShorter("absorb-not", result)
}

// absorbNegations moves negations to where they vanish.
func (c *Combiner) absorbNegations(v ir.Value) ir.Value {
	n, args := *c.Node(v), c.Args(v)
	x, y := args[0], args[len(args)-1]
	negated := func(v ir.Value) ir.Value { return c.negated(v, maxFlipDepth).v }
	var result ir.Value
	switch {
	case n.Op == ir.OpSub && c.IsZero(x):
		result = negated(y)
	case !c.hides(ir.OpSub, y, 2) && (n.Op == ir.OpSub || !c.hides(ir.OpSub, x, 2)):
	case n.Op == ir.OpSub:
		result = c.planBinary(ir.OpAdd, x, negated(y))
	case n.Op == ir.OpAbs:
		result = c.plan(n.Op, 0, n.Type, 0, negated(x))
	case n.Op == ir.OpMul:
		result = c.planBinary(n.Op, negated(x), negated(y))
	case c.hides(ir.OpSub, y, 2):
		result = c.planBinary(ir.OpSub, x, negated(y))
	default:
		result = c.planBinary(ir.OpSub, y, negated(x))
	}
	return c.fireIfShorter("absorb-negation", result)
}

// invertUsers removes the not of a comparison whose other users can all do with its opposite.
func (c *Combiner) invertUsers(not ir.Value) ir.Value {
	compare := c.Arg(not, 0)
	if op := c.Op(compare); op != ir.OpICmp && op != ir.OpFCmp || c.IsConstant(compare) || !c.is(c.Arg(not, 1), -1) || c.NumUses(compare) > maxSiblings {
		return ir.NoValue
	}
	for user, i := range c.Uses(compare) {
		if op := c.Op(user); user != not && op != ir.OpCondBr && (op != ir.OpSelect || i != 0 || c.Type(user).Elem() == ir.I1) {
			return ir.NoValue
		}
	}
	if !c.Fire("invert-users") {
		return ir.NoValue
	}
	b, n := c.BuilderBefore(compare), *c.Node(compare)
	opposite := b.Emit(n.Op, n.Type, uint64(n.Pred().Inverse()), c.Args(compare)...)
	c.Node(opposite).Flags = n.Flags
	for user := range c.Uses(compare) {
		if c.Op(user) == ir.OpCondBr {
			c.SwapSuccs(c.Node(user).Block, 0, 1)
		} else if user != not {
			then, otherwise := c.Arg(user, 1), c.Arg(user, 2)
			c.SetArg(user, 1, otherwise)
			c.SetArg(user, 2, then)
		}
		if user != not {
			c.SetOperand(user, 0, opposite)
		}
	}
	return opposite
}
