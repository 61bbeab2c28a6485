package rewrite

import (
	"cmp"
	"math"
	"slices"

	"github.com/gollc/gollc/internal/analysis"
	"github.com/gollc/gollc/internal/apint"
	"github.com/gollc/gollc/internal/ir"
)

// The arithmetic of rules, whose constants are lanes of at most 64 bits, zero-extended.

// SignBit returns the top bit of a lane of t.
func SignBit(t ir.Type) uint64 { return 1 << (t.Bits() - 1) }

// Signed reads x as a signed lane of t.
func Signed(t ir.Type, x uint64) int64 { return ir.SignExtend(x, t.Bits()) }

// Holds evaluates an icmp.
func Holds(p ir.Pred, t ir.Type, x, y uint64) bool {
	if p.IsSigned() {
		return Accepts(p, cmp.Compare(Signed(t, x), Signed(t, y)))
	}
	return Accepts(p, cmp.Compare(x, y))
}

// Accepts reports whether p holds for ordered operands that compare as cmp.Compare says.
func Accepts(p ir.Pred, order int) bool {
	return p&[...]ir.Pred{ir.PredLess, ir.PredEqual, ir.PredGreater}[order+1] != 0
}

// FractionBits returns the width of the stored fraction of a float of at most 64 bits.
func FractionBits(t ir.Type) int {
	switch t.Kind() {
	case ir.KindHalf:
		return 10
	case ir.KindBFloat:
		return 7
	case ir.KindFloat:
		return 23
	}
	return 52
}

// FloatBits converts the bits of a double to a lane of t, which must hold it exactly as zero, infinity,
// a quiet NaN or a normal number.
func FloatBits(t ir.Type, double uint64) uint64 {
	sign := double >> 63 * SignBit(t)
	if double<<1 == 0 {
		return sign
	}
	fraction := FractionBits(t)
	if double<<1>>53 == 0x7ff {
		return sign | (SignBit(t) - 1<<fraction) | double>>51&1<<(fraction-1)
	}
	bias := ir.LowBits(t.Bits() - fraction - 2)
	return sign | (double<<1>>53-1023+bias)<<fraction | double&ir.LowBits(52)>>(52-fraction)
}

// ExtendsInRegister reports whether every target selects an OpSExtInReg of so many bits of t.
func ExtendsInRegister(t ir.Type, bits uint64) bool {
	return !t.IsVector() && bits < uint64(t.Bits()) && (bits == 8 || bits == 16 || bits == 32)
}

// FloatConst returns a constant or splat of any floating-point type that holds x exactly.
func FloatConst(f *ir.Func, t ir.Type, x float64) ir.Value {
	if t.Bits() <= 64 {
		return f.Const(t, FloatBits(t, math.Float64bits(x)))
	}
	if format, ok := analysis.FloatFormat(t); ok {
		return Constant(f, t, format.FromFloat64(x))
	}
	return f.Const(t, math.Float64bits(x)) // the first of the two doubles of a ppc_fp128
}

// IsFloatConst reports whether v is what [FloatConst] gives for x.
func IsFloatConst(f *ir.Func, v ir.Value, x float64) bool {
	n := f.Node(v)
	if n.Type.Bits() <= 64 {
		return n.Op == ir.OpConst && n.Type.IsFloat() && n.Aux == FloatBits(n.Type, math.Float64bits(x))
	}
	return n.Type.IsFloat() && f.IsConstant(v) && SameValue(f, v, FloatConst(f, n.Type, x))
}

// Constant returns the integer or float with the given bits, or a splat of it.
func Constant(f *ir.Func, t ir.Type, x apint.Int) ir.Value {
	if x.Width() <= 64 {
		return f.Const(t, x.Uint64())
	}
	return f.WideConst(t, x.Words())
}

// SameValue reports whether x and y are one value, or equal numbers that are not interned.
func SameValue(f *ir.Func, x, y ir.Value) bool {
	switch a, b := f.Node(x), f.Node(y); {
	case x == y:
		return true
	case a.Op != b.Op || a.Type != b.Type:
		return false
	case a.Op == ir.OpWideConst:
		return slices.Equal(f.Words(x), f.Words(y))
	default:
		return a.Op == ir.OpAggregate && slices.Equal(f.Args(x), f.Args(y))
	}
}

// FlagsOf returns the flags that an operation with a result of type t can carry.
func FlagsOf(op ir.Op, t ir.Type) ir.Flags {
	if promises := op.Promises(); promises != 0 {
		return promises
	}
	switch op {
	case ir.OpFCmp:
		return ir.FastMath
	case ir.OpSIToFP, ir.OpBitcast, ir.OpLoad, ir.OpExtractElement, ir.OpInsertElement, ir.OpShuffle, ir.OpExtractValue, ir.OpFreeze:
		return 0
	}
	if t.IsFloat() {
		return ir.FastMath
	}
	return 0
}
