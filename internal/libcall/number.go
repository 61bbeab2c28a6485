package libcall

import (
	"slices"
	"strconv"
	"strings"

	"github.com/gollc/gollc/internal/analysis"
	"github.com/gollc/gollc/internal/apfloat"
	"github.com/gollc/gollc/internal/apint"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/rewrite"
)

// foldNumber folds arithmetic, and the reading of numbers.
func (c *call) foldNumber() ir.Value {
	t := c.Type(c.v)
	if t.IsFloat() {
		return c.foldMath()
	}
	switch c.name {
	case "abs", "labs", "llabs":
		if c.Type(c.args[0]) == t && c.fire() {
			return c.Make(ir.OpAbs, ir.NSW, t, 0, c.args[0])
		}
	case "ffs", "ffsl", "ffsll":
		if x := c.args[0]; c.fire() {
			position := c.Apply(ir.OpAdd, c.Resize(ir.OpZExt, c.Make(ir.OpCttz, ir.ZeroPoison, c.Type(x), 0, x), t), c.Const(t, 1))
			return c.Select(c.Compare(ir.EQ, x, c.Zero(c.Type(x))), c.Zero(t), position)
		}
	case "isdigit":
		return c.isAmong('0', 10)
	case "isascii":
		return c.isAmong(0, 128)
	case "toascii":
		if c.Type(c.args[0]) == t && c.fire() {
			return c.Apply(ir.OpAnd, c.args[0], c.Const(t, 127))
		}
	case "atoi", "atol", "atoll":
		return c.parse()
	case "strtol", "strtoll", "strtoul", "strtoull":
		if base, _ := c.count(2); base == 10 && c.IsZero(c.args[1]) {
			return c.parse()
		}
	}
	return ir.NoValue
}

func (c *call) isAmong(first, count uint64) ir.Value {
	x := c.args[0]
	if !c.fire() {
		return ir.NoValue
	}
	return c.Cast(ir.OpZExt, c.Compare(ir.ULT, c.Apply(ir.OpSub, x, c.Const(c.Type(x), first)), c.Const(c.Type(x), count)), c.Type(c.v))
}

// parse reads a constant string that is nothing but a decimal number, and fits the result.
func (c *call) parse() ir.Value {
	text, ok := c.text(0)
	n, err := strconv.ParseInt(text, 10, c.Type(c.v).Bits())
	if !ok || err != nil {
		return ir.NoValue
	}
	return c.givesNumber(int(n))
}

// exactOp returns the opcode that computes a function of doubles which never sets errno.
func exactOp(name string) ir.Op {
	switch name {
	case "fabs":
		return ir.OpFAbs
	case "floor":
		return ir.OpFloor
	case "ceil":
		return ir.OpCeil
	case "trunc":
		return ir.OpFTrunc
	case "round":
		return ir.OpRound
	case "rint":
		return ir.OpRint
	case "nearbyint":
		return ir.OpNearbyInt
	case "copysign":
		return ir.OpCopySign
	case "fmin":
		return ir.OpMinNum
	case "fmax":
		return ir.OpMaxNum
	}
	return ir.OpInvalid
}

// Evaluate returns the value, of type t, that a function of libm has for constant arguments, or NoValue.
func Evaluate(f *ir.Func, function apfloat.Function, t ir.Type, args []ir.Value) ir.Value {
	format, ok := analysis.FloatFormat(t)
	if !ok || slices.ContainsFunc(args, func(x ir.Value) bool { return f.Type(x) != t || !f.IsConstant(x) }) {
		return ir.NoValue
	}
	numbers := make([]apint.Int, len(args))
	for i, arg := range args {
		if numbers[i], ok = analysis.ConstantBits(f, arg); !ok {
			return ir.NoValue
		}
	}
	if result, ok := format.Evaluate(function, numbers...); ok {
		return rewrite.Constant(f, t, result)
	}
	return ir.NoValue
}

func (c *call) foldMath() ir.Value {
	t, name, flags := c.Type(c.v), c.name, c.Node(c.v).Flags
	if t == ir.Float {
		name = strings.TrimSuffix(name, "f")
	} else if t != ir.Double {
		name = strings.TrimSuffix(name, "l")
	}
	if result := Evaluate(c.Func, apfloat.Function(name), t, c.args); result != ir.NoValue {
		return c.gives(result)
	}
	for _, arg := range c.args {
		if c.Type(arg) != t || t != ir.Float && t != ir.Double {
			return ir.NoValue
		}
	}
	ignoresErrno := !c.MayWrite(c.v)
	switch op := exactOp(name); {
	case op != ir.OpInvalid && c.fire():
		return c.Make(op, flags, t, 0, c.args...)
	case name == "sqrt" && (ignoresErrno || c.isNeverNegative(c.args[0])) && c.fire():
		return c.Make(ir.OpSqrt, flags, t, 0, c.args...)
	case name == "pow":
		return c.foldPower(ignoresErrno)
	}
	return ir.NoValue
}

// isNeverNegative recognises the usual arguments of sqrt: constants, and sums of squares. A NaN does not set errno.
func (c *call) isNeverNegative(v ir.Value) bool {
	const maxTerms = 8
	for steps, work := 0, []ir.Value{v}; steps < maxTerms; steps++ {
		v, work = work[0], work[1:]
		switch n, args := c.Node(v), c.Args(v); {
		case n.Op == ir.OpFAdd || n.Op == ir.OpFPExt:
			work = append(work, args...)
		case (n.Op == ir.OpFMulAdd || n.Op == ir.OpFMA) && args[0] == args[1]:
			work = append(work, args[2])
		case n.Op == ir.OpFMul && args[0] == args[1], n.Op == ir.OpFAbs, n.Op == ir.OpUIToFP, n.Op == ir.OpConst && n.Aux&rewrite.SignBit(n.Type) == 0:
		default:
			return false
		}
		if len(work) == 0 {
			return true
		}
	}
	return false
}

func (c *call) is(v ir.Value, x float64) bool { return rewrite.IsFloatConst(c.Func, v, x) }

// foldPower folds the powers that one operation gives exactly. As in other compilers, a square no longer sets errno.
func (c *call) foldPower(ignoresErrno bool) ir.Value {
	x, y, t, flags := c.args[0], c.args[1], c.Type(c.v), c.Node(c.v).Flags
	one := rewrite.FloatConst(c.Func, t, 1)
	switch {
	case x == one || c.IsZero(y):
		return c.gives(one)
	case y == one:
		return c.gives(x)
	case c.is(y, 2) && c.fire():
		return c.Make(ir.OpFMul, flags, t, 0, x, x)
	case c.is(y, -1) && ignoresErrno && c.fire():
		return c.Make(ir.OpFDiv, flags, t, 0, one, x)
	case c.is(y, 0.5) && ignoresErrno && flags.Has(ir.NSZ|ir.NInf) && c.fire():
		return c.Make(ir.OpSqrt, flags, t, 0, x)
	}
	return ir.NoValue
}
