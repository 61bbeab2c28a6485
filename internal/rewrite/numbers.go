package rewrite

import (
	"cmp"

	"github.com/gollc/gollc/internal/apint"
	"github.com/gollc/gollc/internal/ir"
)

// The arithmetic of rules, whose constants are lanes of at most 64 bits, zero-extended.

// SignBit returns the top bit of a lane of t.
func SignBit(t ir.Type) uint64 { return 1 << (t.Bits() - 1) }

// Signed reads x as a signed lane of t.
func Signed(t ir.Type, x uint64) int64 { return ir.SignExtend(x, t.Bits()) }

// Overflows evaluates OpSAddO or OpSSubO.
func Overflows(op ir.Op, t ir.Type, x, y uint64) bool {
	a, b := apint.New(t.Bits(), x), apint.New(t.Bits(), y)
	if op == ir.OpSAddO {
		return a.SAddOverflows(b)
	}
	return a.SSubOverflows(b)
}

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

// FloatBits converts the bits of a double to a lane of t, which must hold it exactly as zero or as
// a normal number.
func FloatBits(t ir.Type, double uint64) uint64 {
	sign := double >> 63 * SignBit(t)
	if double<<1 == 0 {
		return sign
	}
	fraction := FractionBits(t)
	bias := ir.LowBits(t.Bits() - fraction - 2)
	return sign | (double<<1>>53-1023+bias)<<fraction | double&ir.LowBits(52)>>(52-fraction)
}

// ExtendsInRegister reports whether every target selects an OpSExtInReg of so many bits of t.
func ExtendsInRegister(t ir.Type, bits uint64) bool {
	return !t.IsVector() && bits < uint64(t.Bits()) && (bits == 8 || bits == 16 || bits == 32)
}
