package instcombine

import (
	"math"
	"slices"

	"github.com/gollc/gollc/internal/analysis"
	"github.com/gollc/gollc/internal/apfloat"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/libcall"
	"github.com/gollc/gollc/internal/rewrite"
	"github.com/gollc/gollc/internal/rewrite/algebra"
)

// simplifyIntrinsic covers the intrinsics that have no opcode of their own.
func (c *Combiner) simplifyIntrinsic(v ir.Value) ir.Value {
	id, args := c.IntrinsicOf(v), c.Args(v)
	if len(c.Call(v).Bundles) > 0 || c.Call(v).Has(ir.AttrStrictFP) {
		return ir.NoValue
	}
	if result := libcall.Evaluate(c.Func, apfloat.Function(id), c.Type(v), args); result != ir.NoValue {
		return c.fireIf("constant-function", true, result)
	}
	switch id {
	case ir.Assume:
		return c.dropIf(c.is(args[0], 1) || c.IntrinsicOf(c.Prev(v)) == id && c.Arg(c.Prev(v), 0) == args[0])
	case ir.Memcpy, ir.Memmove, ir.Memset:
		return c.dropIf(c.IsZero(args[2]) || c.IsZero(args[3]) && (args[0] == args[1] || c.Op(args[1]) == ir.OpPoison && id == ir.Memset))
	case "masked.store", "masked.scatter":
		return c.dropIf(c.IsZero(args[2]))
	case "masked.load", "masked.gather":
		return c.fireIf("idle-intrinsic", c.IsZero(args[1]), args[2])
	case "ptrmask":
		if k, ok := c.number(args[1]); ok && c.Facts().Covers(c.Type(v)) {
			return c.fireIf("idle-intrinsic", k|c.Facts().Of(args[0]).Known.Zero == c.Type(args[1]).Mask(), args[0])
		}
	case "canonicalize", "launder.invariant.group", "strip.invariant.group":
		return c.fireIf("idle-intrinsic", c.IntrinsicOf(args[0]) == id, args[0])
	case "ldexp":
		return c.fireIf("idle-intrinsic", c.IsZero(args[1]), args[0])
	case "vector.reverse":
		return c.fireIf("reverse-twice", c.IntrinsicOf(args[0]) == id, c.firstArg(args[0]))
	case "exp", "exp2", "exp10", "log", "log2", "log10":
		isInverse := c.IntrinsicOf(args[0]) != "" && c.IntrinsicOf(args[0]) == inverseOf(id)
		return c.fireIf("inverse-functions", isInverse && c.Node(v).Flags.Has(ir.Reassoc), c.firstArg(args[0]))
	case "pow", "powi":
		return c.simplifyPower(v)
	case isClass:
		return c.decideClass(v)
	default:
		if op := reducedBy(id); op != ir.OpInvalid {
			return c.simplifyReduction(v, op)
		}
	}
	return ir.NoValue
}

// dropIf erases the call being visited, which has no result, if it does nothing.
func (c *Combiner) dropIf(isIdle bool) ir.Value {
	if !isIdle || !c.Fire("idle-intrinsic") {
		return ir.NoValue
	}
	c.Delete(c.root)
	return c.root
}

func inverseOf(id ir.IntrinsicID) ir.IntrinsicID {
	functions := [...]ir.IntrinsicID{"exp", "log", "exp2", "log2", "exp10", "log10"}
	return functions[slices.Index(functions[:], id)^1]
}

// simplifyPower folds the powers that one operation gives exactly.
func (c *Combiner) simplifyPower(v ir.Value) ir.Value {
	n, x, y := *c.Node(v), c.Arg(v, 0), c.Arg(v, 1)
	if _, ok := analysis.FloatFormat(n.Type); !ok {
		return ir.NoValue
	}
	exponent, one := math.NaN(), rewrite.FloatConst(c.Func, n.Type, 1)
	if bits, ok := analysis.ConstantBits(c.Func, y); ok && c.Type(y).IsInt() && bits.Width() <= 32 {
		exponent = float64(bits.Int64())
	} else if format, _ := analysis.FloatFormat(n.Type); ok && c.Type(y).IsFloat() && format.FromFloat64(format.Float64(bits)).Equal(bits) {
		exponent = format.Float64(bits)
	}
	result := ir.NoValue
	switch op := c.Op(x); {
	case exponent == 0 || rewrite.IsFloatConst(c.Func, x, 1):
		result = one
	case exponent == 1:
		result = x
	case exponent == 2:
		result = c.plan(ir.OpFMul, n.Flags, n.Type, 0, x, x)
	case exponent == -1:
		result = c.plan(ir.OpFDiv, n.Flags, n.Type, 0, one, x)
	case math.Mod(exponent, 2) == 0 && (op == ir.OpFNeg || op == ir.OpFAbs || op == ir.OpCopySign) && c.Fire("sign-ignored"):
		c.SetOperand(v, 0, c.Arg(x, 0))
		return v
	}
	return c.fireIfGains("simple-power", result, 0)
}

func reducedBy(id ir.IntrinsicID) ir.Op {
	switch id {
	case "vector.reduce.add":
		return ir.OpAdd
	case "vector.reduce.mul":
		return ir.OpMul
	case "vector.reduce.and":
		return ir.OpAnd
	case "vector.reduce.or":
		return ir.OpOr
	case "vector.reduce.xor":
		return ir.OpXor
	case "vector.reduce.smin":
		return ir.OpSMin
	case "vector.reduce.smax":
		return ir.OpSMax
	case "vector.reduce.umin":
		return ir.OpUMin
	case "vector.reduce.umax":
		return ir.OpUMax
	}
	return ir.OpInvalid
}

// simplifyReduction follows the lanes that are reduced, whose order does not matter.
func (c *Combiner) simplifyReduction(v ir.Value, op ir.Op) ir.Value {
	t, vector := c.Type(v), c.Arg(v, 0)
	lanes := c.Type(vector).Lanes()
	if c.Type(vector).IsScalable() || lanes > maxLanes || !isNarrow(t) {
		return ir.NoValue
	}
	first := c.sourceOf(vector, 0, true)
	total, isSplat, taken := first.v, first.lane < 0, uint64(0)
	for i := range lanes {
		s := c.sourceOf(vector, i, true)
		isSplat = isSplat && s == first
		if s.v == first.v && s.lane >= 0 {
			taken |= 1 << s.lane
		}
		if total == ir.NoValue || s.lane >= 0 || !c.isNumbers(s.v) {
			total = ir.NoValue
		} else if i > 0 {
			total = algebra.Fold(&c.Engine, ir.Node{Op: op, Type: t}, total, s.v)
		}
	}
	switch {
	case total != ir.NoValue:
		return c.fireIf("fold-constants", true, total)
	case isSplat && (op == ir.OpAdd || op == ir.OpXor):
		if op == ir.OpXor {
			lanes %= 2
		}
		return c.fireIfGains("reduce-splat", c.planWith(ir.OpMul, first.v, uint64(lanes)), 0)
	case isSplat && op != ir.OpMul:
		return c.fireIf("reduce-splat", true, first.v)
	case taken == ir.LowBits(lanes) && first.v != vector && c.Type(first.v) == c.Type(vector) && c.Fire("reduce-unshuffled"):
		c.SetOperand(v, 0, first.v)
		return v
	}
	return ir.NoValue
}
