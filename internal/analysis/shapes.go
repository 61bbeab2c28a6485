package analysis

import (
	"math/bits"

	"github.com/gollc/gollc/internal/apfloat"
	"github.com/gollc/gollc/internal/apint"
	"github.com/gollc/gollc/internal/ir"
)

// This file recognises constants and operations by their form alone.

// FloatFormat returns the format of a floating-point type other than ppc_fp128.
func FloatFormat(t ir.Type) (apfloat.Format, bool) {
	switch t.Elem() {
	case ir.Half:
		return apfloat.Half, true
	case ir.BFloat:
		return apfloat.BFloat, true
	case ir.Float:
		return apfloat.Single, true
	case ir.Double:
		return apfloat.Double, true
	case ir.FP80:
		return apfloat.X87, true
	}
	return apfloat.Quad, t.Elem() == ir.FP128
}

// ConstantBits returns the bits of an integer or floating-point constant or splat, at any width.
func ConstantBits(f *ir.Func, v ir.Value) (apint.Int, bool) {
	switch n := f.Node(v); {
	case n.Type.Bits() == 0:
	case n.Op == ir.OpConst:
		return apint.New(n.Type.Bits(), n.Aux), true
	case n.Op == ir.OpWideConst:
		return apint.FromWords(n.Type.Bits(), f.Words(v)), true
	}
	return apint.Int{}, false
}

// IsAllOnes reports whether v is the integer -1 or a splat of it, at any width.
func IsAllOnes(f *ir.Func, v ir.Value) bool {
	n := f.Node(v)
	if n.Op != ir.OpWideConst || !n.Type.IsInt() {
		return n.Op == ir.OpConst && n.Aux == n.Type.Mask() && isNarrowInt(n.Type)
	}
	ones := 0
	for _, word := range f.Words(v) {
		ones += bits.OnesCount64(word)
	}
	return ones == n.Type.Bits()
}

// Complemented recognises `xor x, -1`.
func Complemented(f *ir.Func, v ir.Value) (x ir.Value, ok bool) {
	if f.Op(v) == ir.OpXor && IsAllOnes(f, f.Arg(v, 1)) {
		return f.Arg(v, 0), true
	}
	return ir.NoValue, false
}

// Connective recognises the and or the or of two booleans, also as `select x, y, false` or
// `select x, true, y`, which hide the poison of y where x decides.
func Connective(f *ir.Func, v ir.Value) (x, y ir.Value, isAnd, ok bool) {
	switch n, args := f.Node(v), f.Args(v); {
	case n.Type.Elem() != ir.I1:
	case n.Op == ir.OpAnd || n.Op == ir.OpOr:
		return args[0], args[1], n.Op == ir.OpAnd, true
	case n.Op != ir.OpSelect || f.Type(args[0]) != n.Type:
	case f.IsZero(args[2]):
		return args[0], args[1], true, true
	case IsAllOnes(f, args[1]):
		return args[0], args[2], false, true
	}
	return ir.NoValue, ir.NoValue, false, false
}

// CheckedOp returns the add, sub or mul of an operation that also reports overflow, or else OpInvalid.
func CheckedOp(op ir.Op) (ir.Op, bool) {
	switch op {
	case ir.OpSAddWithOverflow, ir.OpUAddWithOverflow:
		return ir.OpAdd, true
	case ir.OpSSubWithOverflow, ir.OpUSubWithOverflow:
		return ir.OpSub, true
	case ir.OpSMulWithOverflow, ir.OpUMulWithOverflow:
		return ir.OpMul, true
	}
	return ir.OpInvalid, false
}

// ChecksSigned reports whether op tests for signed overflow.
func ChecksSigned(op ir.Op) bool {
	return op == ir.OpSAddWithOverflow || op == ir.OpSSubWithOverflow || op == ir.OpSMulWithOverflow
}

// FunnelAmount returns how far a funnel shift by a constant moves its first operand to the left:
// from 0, which leaves that operand, to the width, which leaves the second.
func FunnelAmount(f *ir.Func, v ir.Value) (int, bool) {
	amount, ok := f.ConstBits(f.Arg(v, 2))
	width := f.Type(v).Bits()
	left := int(amount % uint64(width))
	if f.Op(v) == ir.OpFShr {
		left = width - left
	}
	return left, ok
}
