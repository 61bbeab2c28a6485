package instcombine

import (
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/rewrite"
)

// divideByPowerOfTwo turns x / 2^k into x * 2^-k, which is exact if both constants are normal.
func (c *Combiner) divideByPowerOfTwo(v ir.Value) ir.Value {
	n := *c.Node(v)
	divisor, ok := c.ConstBits(c.Arg(v, 1))
	if !ok || n.Type.Bits() > 64 {
		return ir.NoValue
	}
	fraction, sign := rewrite.FractionBits(n.Type), rewrite.SignBit(n.Type)
	exponent, twiceBias := divisor&^sign>>fraction, sign>>fraction-2
	if divisor&ir.LowBits(fraction) != 0 || exponent == 0 || exponent >= twiceBias || !c.Fire("fdiv-to-fmul") {
		return ir.NoValue
	}
	return c.Make(ir.OpFMul, n.Flags, n.Type, 0, c.Arg(v, 0), c.Const(n.Type, divisor&sign|(twiceBias-exponent)<<fraction))
}
