package algebra

import (
	"cmp"
	"math"

	"github.com/gollc/gollc/internal/apint"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/rewrite"
)

// evaluateFloat folds float and double. NaNs and subnormal numbers are left to the target, which
// may flush the one and choose the payload of the other.
func (l *lane) evaluateFloat() (apint.Int, bool) {
	bits := l.args[0]
	if l.from != ir.PPCFP128 {
		switch l.op {
		case ir.OpFNeg:
			return bits.Xor(apint.MinSigned(bits.Width())), true
		case ir.OpFAbs:
			return bits.And(apint.MaxSigned(bits.Width())), true
		}
	}
	if l.from.IsInt() {
		return l.intToFloat()
	}
	x, ok := decodeFloat(l.from, bits.Uint64())
	y, okY := decodeFloat(l.from, l.args[1].Uint64())
	if !ok || !okY {
		return bits, false
	}
	// A double has enough digits that rounding twice gives the right float for these operations.
	switch l.op {
	case ir.OpFAdd:
		x += y
	case ir.OpFSub:
		x -= y
	case ir.OpFMul:
		x *= y
	case ir.OpFDiv:
		x /= y
	case ir.OpSqrt:
		x = math.Sqrt(x)
	case ir.OpCopySign:
		x = math.Copysign(x, y)
	case ir.OpFloor:
		x = math.Floor(x)
	case ir.OpCeil:
		x = math.Ceil(x)
	case ir.OpFTrunc:
		x = math.Trunc(x)
	case ir.OpRound:
		x = math.Round(x)
	case ir.OpFPExt, ir.OpFPTrunc:
	case ir.OpFCmp:
		return truth(rewrite.Accepts(ir.Pred(l.aux), cmp.Compare(x, y))), true
	case ir.OpFPToSI, ir.OpFPToUI:
		if math.Abs(x) < 1<<63 {
			return apint.NewSigned(l.to.Bits(), int64(x)), true
		}
		return bits, false
	default:
		return bits, false
	}
	return encodeFloat(l.to, x)
}

func (l *lane) intToFloat() (apint.Int, bool) {
	n := l.args[0]
	negative := l.op == ir.OpSIToFP && n.IsNegative()
	if negative {
		n = n.Neg()
	}
	// Up to 53 bits convert exactly, so that only one rounding follows.
	if n.Width()-n.LeadingZeros() > 53 {
		return n, false
	}
	if negative {
		return encodeFloat(l.to, -float64(n.Uint64()))
	}
	return encodeFloat(l.to, float64(n.Uint64()))
}

// decodeFloat reads a float or double that is neither NaN nor subnormal.
func decodeFloat(t ir.Type, bits uint64) (float64, bool) {
	x, leastNormal := math.Float64frombits(bits), 0x1p-1022
	if t == ir.Float {
		x, leastNormal = float64(math.Float32frombits(uint32(bits))), 0x1p-126
	}
	return x, (t == ir.Float || t == ir.Double) && (x == 0 || math.Abs(x) >= leastNormal)
}

func encodeFloat(t ir.Type, x float64) (apint.Int, bool) {
	bits := math.Float64bits(x)
	if t == ir.Float {
		bits = uint64(math.Float32bits(float32(x)))
	}
	_, ok := decodeFloat(t, bits)
	return apint.New(min(t.Bits(), 64), bits), ok
}
