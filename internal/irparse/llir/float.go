package llir

import (
	"math"
	"math/big"

	"github.com/llir/llvm/ir/constant"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/ir/build"
)

// float returns the number of type t that is nearest to x, or the even one of two.
func (c *converter) float(x *constant.Float, t ir.Type) ir.Value {
	switch {
	case t == ir.Double && !x.NaN:
		n, _ := x.X.Float64()
		return c.f.Const(t, math.Float64bits(n))
	case t == ir.Float && !x.NaN:
		n, _ := x.X.Float32()
		return c.f.Const(t, uint64(math.Float32bits(n)))
	case t == ir.PPCFP128:
		c.fail("a constant of type ppc_fp128 is not supported")
	}
	fraction := [...]uint{ir.KindHalf: 10, ir.KindBFloat: 7, ir.KindFloat: 23, ir.KindDouble: 52, ir.KindFP80: 63, ir.KindFP128: 112}[t.Kind()]
	exponent := min(uint(t.Bits())-1-fraction, 15)
	bits := magnitudeBits(x, exponent, fraction)
	if t == ir.FP80 { // its leading bit is written out
		biased := new(big.Int).Rsh(bits, fraction)
		bits.Add(bits, new(big.Int).Lsh(biased, fraction)).SetBit(bits, int(fraction), uint(biased.Sign()))
	}
	if x.X != nil && x.X.Signbit() {
		bits.SetBit(bits, t.Bits()-1, 1)
	}
	return build.BigConst(c.f, t, bits)
}

// magnitudeBits encodes |x| in the IEEE format with the given widths of exponent and fraction.
func magnitudeBits(x *constant.Float, exponent, fraction uint) *big.Int {
	bias, infinity := 1<<(exponent-1)-1, new(big.Int).Lsh(big.NewInt(1<<exponent-1), fraction)
	switch {
	case x.NaN:
		return infinity.SetBit(infinity, int(fraction)-1, 1)
	case x.X.IsInf() || x.X.MantExp(nil)-1 > bias:
		return infinity
	case x.X.Sign() == 0 || x.X.MantExp(nil) < -bias-int(fraction):
		return new(big.Int)
	}
	power := max(x.X.MantExp(nil)-1, 1-bias)
	scaled := new(big.Float).Abs(x.X)
	halves, accuracy := scaled.SetMantExp(scaled, int(fraction)+1-power).Int(nil)
	units := new(big.Int).Rsh(halves, 1)
	if halves.Bit(0) == 1 && (accuracy != big.Exact || units.Bit(0) == 1) {
		units.Add(units, big.NewInt(1))
	}
	// The leading bit of a normal number adds the last 1 to the exponent, and a carry adds another.
	return units.Add(units, new(big.Int).Lsh(big.NewInt(int64(power+bias-1)), fraction))
}
