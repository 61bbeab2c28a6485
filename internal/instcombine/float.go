package instcombine

import (
	"github.com/gollc/gollc/internal/analysis"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/rewrite"
	"github.com/gollc/gollc/internal/rewrite/algebra"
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

func precisionOf(t ir.Type) int {
	if format, ok := analysis.FloatFormat(t); ok {
		return format.Precision()
	}
	return 0
}

// holdsAll reports whether every value of the floating-point type narrow is one of wide.
func holdsAll(wide, narrow ir.Type) bool {
	return wide == narrow || wide.Bits() > narrow.Bits() && precisionOf(wide) > 0 && precisionOf(narrow) > 0
}

// isExactIn reports whether the integer that a conversion reads is sure to fit the significand of t.
func (c *Combiner) isExactIn(conversion ir.Value, t ir.Type) bool {
	x := c.Arg(conversion, 0)
	if c.Op(conversion) == ir.OpUIToFP {
		return c.activeBits(x) <= precisionOf(t)
	}
	return c.Op(conversion) == ir.OpSIToFP && c.signedBits(x)-1 <= precisionOf(t) && precisionOf(t) > 0
}

// planExactly drafts a float at a narrower type that holds it exactly, or returns NoValue.
func (c *Combiner) planExactly(v ir.Value, t ir.Type) ir.Value {
	switch n, x := c.Node(v), c.firstArg(v); {
	case n.Op == ir.OpFPExt && c.Type(x) == t:
		return x
	case n.Op == ir.OpFPExt && holdsAll(t, c.Type(x)):
		return c.plan(n.Op, 0, t, 0, x)
	case c.isNumbers(v):
		narrow := algebra.Fold(&c.Engine, ir.Node{Op: ir.OpFPTrunc, Type: t}, v)
		if narrow != ir.NoValue && rewrite.SameValue(c.Func, algebra.Fold(&c.Engine, ir.Node{Op: ir.OpFPExt, Type: n.Type}, narrow), v) {
			return narrow
		}
	case n.Op.IsCast() && c.isExactIn(v, t):
		return c.plan(n.Op, n.Flags, t, 0, x)
	}
	return ir.NoValue
}

// narrowFloats computes in the type to which the result is rounded, where the operands are of that
// type too. Rounding twice is the same as once if the first precision is more than twice the second.
func (c *Combiner) narrowFloats(trunc ir.Value) ir.Value {
	t, v := c.Type(trunc), c.Arg(trunc, 0)
	n, args := *c.Node(v), c.Args(v)
	switch {
	case n.Op.IsCast() && c.isExactIn(v, n.Type):
		return c.fireIfShorter("narrow-floats", c.plan(n.Op, n.Flags, t, 0, args[0]))
	case n.Op >= ir.OpFAdd && n.Op <= ir.OpFDiv || n.Op == ir.OpSqrt:
		if precisionOf(n.Type) < 2*precisionOf(t)+2 || t.Elem() == ir.BFloat {
			return ir.NoValue
		}
	case n.Op == ir.OpSelect:
		args = args[1:]
	case n.Op == ir.OpFRem, n.Op == ir.OpFNeg, n.Op == ir.OpFAbs, n.Op == ir.OpCopySign, n.Op >= ir.OpMinNum && n.Op <= ir.OpRoundEven:
	default:
		return ir.NoValue
	}
	var narrow [2]ir.Value
	for i, arg := range args {
		if narrow[i] = c.planExactly(arg, t); narrow[i] == ir.NoValue && n.Op == ir.OpSelect {
			narrow[i] = c.plan(ir.OpFPTrunc, 0, t, 0, arg)
		} else if narrow[i] == ir.NoValue {
			return ir.NoValue
		}
	}
	if n.Op == ir.OpSelect {
		return c.fireIfShorter("narrow-floats", c.planSelect(c.Arg(v, 0), narrow[0], narrow[1]))
	}
	return c.fireIfShorter("narrow-floats", c.plan(n.Op, n.Flags&^ir.NInf, t, 0, narrow[:len(args)]...))
}

// compareFloats compares narrower floats, or integers, where that gives the same answer.
func (c *Combiner) compareFloats(compare ir.Value) ir.Value {
	n, x, y := *c.Node(compare), c.Arg(compare, 0), c.Arg(compare, 1)
	if c.Op(x) == ir.OpFPExt && c.isNumbers(y) && c.Type(c.Arg(x, 0)).Bits() >= 32 {
		if narrow := c.planExactly(y, c.Type(c.Arg(x, 0))); narrow != ir.NoValue {
			return c.fireIfGains("compare-narrow-floats", c.plan(n.Op, n.Flags, n.Type, n.Aux, c.Arg(x, 0), narrow), 0)
		}
	}
	return c.fireIfGains("compare-before-conversion", c.planConvertedPreimage(compare), 0)
}

// throughIntegers simplifies an operation on a float that is known to be a whole number.
func (c *Combiner) throughIntegers(v ir.Value) ir.Value {
	n, x := *c.Node(v), c.Arg(v, 0)
	op := c.Op(x)
	switch {
	case roundsToWhole(n.Op) && (roundsToWhole(op) || op == ir.OpSIToFP || op == ir.OpUIToFP):
		return c.fireIfShorter("already-whole", x)
	case n.Op == ir.OpFPExt && op.IsCast() && c.isExactIn(x, c.Type(x)):
		return c.fireIfShorter("convert-once", c.plan(op, c.Node(x).Flags, n.Type, 0, c.Arg(x, 0)))
	case n.Op != ir.OpFPToSI && n.Op != ir.OpFPToUI:
	case op == ir.OpFPExt && c.Type(c.Arg(x, 0)).Bits() >= 32 || op == ir.OpFTrunc:
		return c.fireIfShorter("convert-once", c.plan(n.Op, 0, n.Type, 0, c.Arg(x, 0)))
	case (op == ir.OpSIToFP || op == ir.OpUIToFP) && (c.isExactIn(x, c.Type(x)) || n.Type.Bits() < precisionOf(c.Type(x))):
		ext := ir.OpZExt
		if op == ir.OpSIToFP && n.Op == ir.OpFPToSI {
			ext = ir.OpSExt
		}
		return c.fireIfGains("convert-once", c.planResize(ext, c.Arg(x, 0), n.Type), 0)
	}
	return ir.NoValue
}
