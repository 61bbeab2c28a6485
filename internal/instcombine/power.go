package instcombine

import (
	"math/bits"

	"github.com/gollc/gollc/internal/ir"
)

const maxPowerDepth = 4

// planLog drafts the logarithm of a value that is made so as to be a power of two, or returns NoValue.
// If isNonZero, its bit cannot have been shifted out.
func (c *Combiner) planLog(v ir.Value, isNonZero bool, depth int) ir.Value {
	n, args := *c.Node(v), c.Args(v)
	if k, ok := c.number(v); ok && bits.OnesCount64(k) == 1 {
		return c.Const(n.Type, uint64(bits.TrailingZeros64(k)))
	}
	if depth == 0 {
		return ir.NoValue
	}
	switch n.Op {
	case ir.OpZExt:
		if x := c.planLog(args[0], isNonZero, depth-1); x != ir.NoValue {
			return c.planResize(n.Op, x, n.Type)
		}
	case ir.OpShl, ir.OpLShr:
		if !isNonZero && n.Flags == 0 && (n.Op != ir.OpShl || !c.is(args[0], 1)) {
			break
		}
		switch x := c.planLog(args[0], isNonZero, depth-1); {
		case x != ir.NoValue && n.Op == ir.OpShl:
			return c.planBinary(ir.OpAdd, x, args[1])
		case x != ir.NoValue:
			return c.planBinary(ir.OpSub, x, args[1])
		}
	case ir.OpSelect:
		if x, y := c.planLog(args[1], isNonZero, depth-1), c.planLog(args[2], isNonZero, depth-1); x != ir.NoValue && y != ir.NoValue {
			return c.planSelect(args[0], x, y)
		}
	case ir.OpUMin, ir.OpUMax:
		if x, y := c.planLog(args[0], false, depth-1), c.planLog(args[1], false, depth-1); x != ir.NoValue && y != ir.NoValue {
			return c.planBinary(n.Op, x, y)
		}
	}
	return ir.NoValue
}

// shiftByLog turns a product with a power of two, or a quotient by one, into a shift.
func (c *Combiner) shiftByLog(v ir.Value) ir.Value {
	n, args := *c.Node(v), c.Args(v)
	if n.Op == ir.OpUDiv {
		if log := c.planLog(args[1], true, maxPowerDepth); log != ir.NoValue {
			return c.fireIfGains("div-to-shift", c.plan(ir.OpLShr, n.Flags, n.Type, 0, args[0], log), -1)
		}
		return ir.NoValue
	}
	for i, factor := range args {
		if log := c.planLog(factor, false, maxPowerDepth); log != ir.NoValue {
			return c.fireIfShorter("mul-to-shift", c.planBinary(ir.OpShl, args[1-i], log))
		}
	}
	return ir.NoValue
}
