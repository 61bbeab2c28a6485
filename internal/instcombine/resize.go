package instcombine

import (
	"math/bits"

	"github.com/gollc/gollc/internal/analysis"
	"github.com/gollc/gollc/internal/ir"
)

// C computes in int and long, whatever its variables are. Computing a whole expression at the width at
// which it is wanted lets the casts at its top and at its leaves cancel.

const maxResizeDepth = 6

// planAtWidth drafts the low bits of v at the width of t. If that is wider than v, the bits above are anything.
func (c *Combiner) planAtWidth(v ir.Value, t ir.Type, depth int) ir.Value {
	n, args := *c.Node(v), c.Args(v)
	from := n.Type.Bits()
	switch {
	case n.Op == ir.OpZExt || n.Op == ir.OpSExt:
		return c.planResize(n.Op, args[0], t)
	case n.Op == ir.OpTrunc:
		return c.planResize(ir.OpZExt, args[0], t)
	case depth == 0 || n.Block == ir.NoBlock || !c.HasOneUse(v):
		return c.planResize(ir.OpZExt, v, t)
	}
	operand := func(i int) ir.Value { return c.planAtWidth(args[i], t, depth-1) }
	amountFits := func() bool { return c.greatest(args[1]) < uint64(min(from, t.Bits())) }
	fits := func(v ir.Value) bool { return t.Bits() < from && c.activeBits(v) <= t.Bits() }
	fitsSigned := func(v ir.Value) bool { return t.Bits() < from && c.signedBits(v) <= t.Bits() }
	isSame := false
	switch n.Op {
	case ir.OpAdd, ir.OpSub, ir.OpMul, ir.OpAnd, ir.OpOr, ir.OpXor:
		isSame = true
	case ir.OpShl:
		isSame = amountFits() && (t.Bits() <= from || c.isNumbers(args[1]))
	case ir.OpLShr, ir.OpAShr:
		if amountFits() && fits(args[0]) {
			return c.planBinary(ir.OpLShr, operand(0), operand(1))
		} else if amountFits() && fitsSigned(args[0]) && (n.Op == ir.OpAShr || c.greatest(args[1]) <= uint64(from-t.Bits())) {
			return c.planBinary(ir.OpAShr, operand(0), operand(1))
		}
	case ir.OpUDiv, ir.OpURem, ir.OpUMin, ir.OpUMax:
		isSame = fits(args[0]) && fits(args[1])
	case ir.OpSMin, ir.OpSMax:
		isSame = fitsSigned(args[0]) && fitsSigned(args[1])
	case ir.OpAbs:
		if fitsSigned(args[0]) {
			return c.plan(n.Op, 0, t, 0, operand(0))
		}
	case ir.OpSelect:
		return c.planSelect(args[0], operand(1), operand(2))
	}
	if isSame {
		return c.planBinary(n.Op, operand(0), operand(1))
	}
	return c.planResize(ir.OpZExt, v, t)
}

// greatest bounds an integer of any width, giving all ones if it may not fit 64 bits.
func (c *Combiner) greatest(v ir.Value) uint64 {
	switch n := c.Node(v); {
	case isNarrow(n.Type):
		_, greatest := c.Facts().Of(v).Range.Unsigned()
		return greatest
	case n.Op == ir.OpConst:
		return n.Aux
	case n.Op == ir.OpZExt:
		return c.greatest(c.Arg(v, 0))
	case n.Op == ir.OpAnd && c.Op(c.Arg(v, 1)) == ir.OpConst:
		return c.Node(c.Arg(v, 1)).Aux
	case n.Op == ir.OpAggregate:
		greatest := uint64(0)
		for _, lane := range c.Args(v) {
			greatest = max(greatest, c.greatest(lane))
		}
		return greatest
	}
	return ^uint64(0)
}

// activeBits bounds the bits of an integer of any width below its leading zeros.
func (c *Combiner) activeBits(v ir.Value) int {
	if greatest := c.greatest(v); greatest != ^uint64(0) {
		return bits.Len64(greatest)
	} else if c.Op(v) == ir.OpZExt {
		return c.Type(c.Arg(v, 0)).Bits()
	}
	return c.Type(v).Bits()
}

// signedBits bounds the bits that an integer of any width needs as a signed number.
func (c *Combiner) signedBits(v ir.Value) int {
	if c.Op(v) == ir.OpSExt {
		return c.signedBits(c.Arg(v, 0))
	}
	return min(c.Type(v).Bits()+1-analysis.SignBits(c.Func, v), c.activeBits(v)+1)
}

// changeWidth computes the operand of a trunc, zext or sext at the width of the result.
func (c *Combiner) changeWidth(cast ir.Value) ir.Value {
	n, x := *c.Node(cast), c.Arg(cast, 0)
	from, op := c.Type(x).Bits(), c.Op(x)
	if !c.HasOneUse(x) || !op.IsBinary() && !op.IsIntrinsic() && op != ir.OpSelect ||
		!n.Type.IsVector() && !c.isBetterWidth(from, n.Type.Bits()) && c.Module.Layout.IsNativeInt(from) {
		return ir.NoValue
	}
	result := c.planAtWidth(x, n.Type, maxResizeDepth)
	switch spare := uint64(n.Type.Bits() - from); {
	case n.Op == ir.OpZExt && from <= 64:
		result = c.planWith(ir.OpAnd, result, ir.LowBits(from))
	case n.Op != ir.OpTrunc:
		result = c.planWith(withSignOf(ir.OpLShr, n.Op), c.planWith(ir.OpShl, result, spare), spare)
	}
	return c.fireIfShorter("change-width", result)
}
