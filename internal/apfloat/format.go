// Package apfloat is IEEE 754 arithmetic on the bits of half, bfloat, float, double, x86_fp80 and
// fp128, correctly rounded to nearest even. An operation that yields a NaN yields [Format.NaN].
package apfloat

import (
	"math"
	"math/big"

	"github.com/gollc/gollc/internal/apint"
)

// Format is a binary floating-point format.
type Format struct {
	exponentBits int
	fractionBits int  // below the binary point
	explicitOne  bool // the bit above the point is stored too
}

// The formats.
var (
	Half   = Format{5, 10, false}
	BFloat = Format{8, 7, false}
	Single = Format{8, 23, false}
	Double = Format{11, 52, false}
	X87    = Format{15, 63, true}
	Quad   = Format{15, 112, false}
)

// Class is what sort of number some bits are, whatever their sign.
type Class uint8

// The classes.
const (
	Zero Class = iota
	Subnormal
	Normal
	Infinite
	QuietNaN
	SignalingNaN
)

// Width returns the number of bits.
func (f Format) Width() int { return 1 + f.exponentBits + f.exponentShift() }

func (f Format) exponentShift() int {
	if f.explicitOne {
		return f.fractionBits + 1
	}
	return f.fractionBits
}

func (f Format) maxExponent() int { return 1<<f.exponentBits - 1 }

func (f Format) bias() int { return f.maxExponent() / 2 }

func (f Format) unpack(x apint.Int) (exponent int, fraction apint.Int) {
	return int(x.LShr(f.exponentShift()).Uint64()) & f.maxExponent(), x.ZExt(f.fractionBits)
}

func (f Format) pack(negative bool, exponent int, fraction apint.Int) apint.Int {
	x := apint.New(f.Width(), uint64(exponent)).Shl(f.exponentShift()).Or(fraction.ZExt(f.Width()))
	if f.explicitOne && exponent != 0 {
		x = x.Or(apint.New(f.Width(), 1<<f.fractionBits))
	}
	return WithSign(x, negative)
}

// WithSign returns the float x with its sign bit set or cleared.
func WithSign(x apint.Int, negative bool) apint.Int {
	if x.IsNegative() != negative {
		return Neg(x)
	}
	return x
}

// Neg returns the float x with its sign bit flipped.
func Neg(x apint.Int) apint.Int { return x.Xor(apint.MinSigned(x.Width())) }

// NaN returns the positive quiet NaN with no payload.
func (f Format) NaN() apint.Int {
	return f.pack(false, f.maxExponent(), apint.MinSigned(f.fractionBits))
}

// Inf returns an infinity.
func (f Format) Inf(negative bool) apint.Int {
	return f.pack(negative, f.maxExponent(), apint.New(f.fractionBits, 0))
}

// Classify returns the class of x.
func (f Format) Classify(x apint.Int) Class {
	switch exponent, fraction := f.unpack(x); {
	case exponent == 0 && fraction.IsZero():
		return Zero
	case exponent == 0:
		return Subnormal
	case exponent != f.maxExponent():
		return Normal
	case fraction.IsZero():
		return Infinite
	case fraction.IsNegative():
		return QuietNaN
	}
	return SignalingNaN
}

// IsNaN reports whether x is a NaN.
func (f Format) IsNaN(x apint.Int) bool { return f.Classify(x) >= QuietNaN }

// exact returns the value of x, which is not a NaN.
func (f Format) exact(x apint.Int) *big.Float {
	exponent, fraction := f.unpack(x)
	if exponent == f.maxExponent() {
		return new(big.Float).SetInf(x.IsNegative())
	}
	significand := new(big.Int).SetBit(fraction.Big(), f.fractionBits, uint(min(exponent, 1)))
	value := new(big.Float).SetInt(significand)
	value.SetMantExp(value, max(exponent, 1)-f.bias()-f.fractionBits)
	if x.IsNegative() {
		value.Neg(value)
	}
	return value
}

// round returns the bits nearest to value.
func (f Format) round(value *big.Float) apint.Int {
	exponent := max(value.MantExp(nil)-1+f.bias(), 1)
	if value.IsInf() || exponent >= f.maxExponent() {
		return f.Inf(value.Signbit())
	}
	scaled := new(big.Float).SetMantExp(value, f.fractionBits+f.bias()-exponent)
	significand := toInteger(scaled.Abs(scaled), NearestEven)
	switch significand.BitLen() - f.fractionBits {
	case 1:
	case 2:
		exponent++
	default:
		exponent = 0
	}
	return f.pack(value.Signbit(), exponent, apint.FromBig(f.fractionBits, significand))
}

// Float64 returns the nearest float64 to x.
func (f Format) Float64(x apint.Int) float64 {
	switch f {
	case Double:
		return math.Float64frombits(x.Uint64())
	case Single:
		return float64(math.Float32frombits(uint32(x.Uint64())))
	}
	if f.IsNaN(x) {
		return math.NaN()
	}
	value, _ := f.exact(x).Float64()
	return value
}

// FromFloat64 returns the bits nearest to x.
func (f Format) FromFloat64(x float64) apint.Int {
	switch {
	case math.IsNaN(x):
		return f.NaN()
	case f == Double:
		return apint.New(64, math.Float64bits(x))
	case f == Single:
		return apint.New(32, uint64(math.Float32bits(float32(x))))
	}
	return f.round(big.NewFloat(x))
}

// Convert returns the nearest bits to x, which is in another format.
func (f Format) Convert(x apint.Int, from Format) apint.Int {
	if from.Width() <= 64 || from.IsNaN(x) {
		return f.FromFloat64(from.Float64(x))
	}
	return f.round(from.exact(x))
}

// FromInteger returns the bits nearest to n.
func (f Format) FromInteger(n *big.Int) apint.Int { return f.round(new(big.Float).SetInt(n)) }

// Integer returns the finite x rounded towards zero.
func (f Format) Integer(x apint.Int) *big.Int { return toInteger(f.exact(x), TowardZero) }

// MaxExponent returns the greatest n for which 2^n is finite.
func (f Format) MaxExponent() int { return f.bias() }

// Precision returns the number of significant bits of a normal number.
func (f Format) Precision() int { return f.fractionBits + 1 }

// Saturated rounds x towards zero, to the nearest integer of a width. A NaN gives 0.
func (f Format) Saturated(x apint.Int, width int, signed bool) (result apint.Int, fits bool) {
	class := f.Classify(x)
	if class < Infinite {
		exact := f.Integer(x)
		result = apint.FromBig(width, exact)
		if signed && result.SignedBig().Cmp(exact) == 0 || !signed && result.Big().Cmp(exact) == 0 {
			return result, true
		}
	}
	switch {
	case class > Infinite, !signed && x.IsNegative():
		return apint.New(width, 0), false
	case !signed:
		return apint.AllOnes(width), false
	case x.IsNegative():
		return apint.MinSigned(width), false
	}
	return apint.MaxSigned(width), false
}

// Propagated returns the quiet NaN with the sign and the leading payload of x, a NaN of another format or this.
func (f Format) Propagated(x apint.Int, from Format) apint.Int {
	const room = 128
	payload := x.ZExt(from.fractionBits).ZExt(room).Shl(room - from.fractionBits).LShr(room - f.fractionBits)
	return WithSign(f.NaN().Or(payload.ZExt(f.Width())), x.IsNegative())
}
