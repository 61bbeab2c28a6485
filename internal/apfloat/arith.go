package apfloat

import (
	"cmp"
	"math"
	"math/big"

	"github.com/gollc/gollc/internal/apint"
)

// A format of at most 64 bits is computed in float64. Rounding twice is harmless there, and with
// guardPrecision, because the first precision is more than twice the second.
const guardPrecision = 256

// exactPrecision holds any sum of a product of two floats and a third without rounding.
const exactPrecision = 1 << 16

// compute rounds the result of op. Package big panics with ErrNaN for an invalid operation.
func (f Format) compute(op func(z *big.Float) *big.Float, inputs ...apint.Int) (result apint.Int) {
	for _, x := range inputs {
		if f.IsNaN(x) {
			return f.NaN()
		}
	}
	defer func() {
		switch err := recover().(type) {
		case nil:
		case big.ErrNaN:
			result = f.NaN()
		default:
			panic(err)
		}
	}()
	return f.round(op(new(big.Float).SetPrec(guardPrecision)))
}

// Add returns x + y.
func (f Format) Add(x, y apint.Int) apint.Int {
	if f.Width() <= 64 {
		return f.FromFloat64(f.Float64(x) + f.Float64(y))
	}
	return f.compute(func(z *big.Float) *big.Float { return z.Add(f.exact(x), f.exact(y)) }, x, y)
}

// Sub returns x - y.
func (f Format) Sub(x, y apint.Int) apint.Int { return f.Add(x, Neg(y)) }

// Mul returns x * y.
func (f Format) Mul(x, y apint.Int) apint.Int {
	if f.Width() <= 64 {
		return f.FromFloat64(f.Float64(x) * f.Float64(y))
	}
	return f.compute(func(z *big.Float) *big.Float { return z.Mul(f.exact(x), f.exact(y)) }, x, y)
}

// Div returns x / y.
func (f Format) Div(x, y apint.Int) apint.Int {
	if f.Width() <= 64 {
		return f.FromFloat64(f.Float64(x) / f.Float64(y))
	}
	return f.compute(func(z *big.Float) *big.Float { return z.Quo(f.exact(x), f.exact(y)) }, x, y)
}

// Sqrt returns the square root of x.
func (f Format) Sqrt(x apint.Int) apint.Int {
	if f.Width() <= 64 {
		return f.FromFloat64(math.Sqrt(f.Float64(x)))
	}
	return f.compute(func(z *big.Float) *big.Float { return z.Sqrt(f.exact(x)) }, x)
}

// Rem returns the remainder of x / y with the sign of x, as C's fmod does.
func (f Format) Rem(x, y apint.Int) apint.Int {
	switch dividend, divisor := f.Classify(x), f.Classify(y); {
	case dividend >= Infinite || divisor == Zero || divisor > Infinite:
		return f.NaN()
	case divisor == Infinite:
		return x
	}
	scale := f.bias() + f.fractionBits
	units := func(x apint.Int) *big.Int { return toInteger(new(big.Float).SetMantExp(f.exact(x), scale), TowardZero) }
	rest := new(big.Float).SetInt(new(big.Int).Rem(units(x), units(y)))
	return WithSign(f.round(rest.SetMantExp(rest, -scale)), x.IsNegative())
}

// FMA returns x*y + addend, rounded once.
func (f Format) FMA(x, y, addend apint.Int) apint.Int {
	if f == Double {
		return f.FromFloat64(math.FMA(f.Float64(x), f.Float64(y), f.Float64(addend)))
	}
	if f.Width() < 64 {
		// The product is exact. If the sum is too, only the last step rounds.
		product, c := f.Float64(x)*f.Float64(y), f.Float64(addend)
		if sum := product + c; sum-product == c && sum-c == product {
			return f.FromFloat64(sum)
		}
	}
	return f.compute(func(z *big.Float) *big.Float {
		return z.SetPrec(exactPrecision).Mul(f.exact(x), f.exact(y)).Add(z, f.exact(addend))
	}, x, y, addend)
}

// Compare orders two numbers, as [cmp.Compare] does. Neither may be a NaN; zeros are equal.
func (f Format) Compare(x, y apint.Int) int {
	if f.Width() <= 64 {
		return cmp.Compare(f.Float64(x), f.Float64(y))
	}
	return f.exact(x).Cmp(f.exact(y))
}

// Rounding is a way to round to an integer.
type Rounding uint8

// The ways to round.
const (
	NearestEven Rounding = iota
	NearestAway
	TowardZero
	Up
	Down
)

// Round returns x rounded to a whole number.
func (f Format) Round(x apint.Int, mode Rounding) apint.Int {
	switch class := f.Classify(x); {
	case class > Infinite:
		return f.NaN()
	case class == Infinite:
		return x
	}
	return WithSign(f.FromInteger(toInteger(f.exact(x), mode)), x.IsNegative())
}

func toInteger(x *big.Float, mode Rounding) *big.Int {
	n, accuracy := x.Int(nil)
	if accuracy == big.Exact {
		return n
	}
	rest := new(big.Float).Sub(x, new(big.Float).SetInt(n))
	half := rest.Abs(rest).Cmp(big.NewFloat(0.5))
	var away bool
	switch mode {
	case NearestEven:
		away = half > 0 || half == 0 && n.Bit(0) == 1
	case NearestAway:
		away = half >= 0
	case Up:
		away = x.Sign() > 0
	case Down:
		away = x.Sign() < 0
	}
	if away {
		n.Add(n, big.NewInt(int64(x.Sign())))
	}
	return n
}
