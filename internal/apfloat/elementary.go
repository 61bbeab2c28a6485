package apfloat

import (
	"math/big"
	"slices"

	"github.com/gollc/gollc/internal/apint"
)

// seriesPrecision leaves more than the bits of any format, after the worst cancellation in an argument's domain.
const seriesPrecision = 320

// Function names an elementary function, as C does for doubles.
type Function string

// Evaluate returns the value of a function, if every good library gives the same: that is so if it is a normal
// number, and the exact value lies within 0.4 units of its last place. It knows exp, exp2, log, log2, log10, pow,
// and the circular functions and their inverses, for moderate arguments.
func (f Format) Evaluate(function Function, args ...apint.Int) (result apint.Int, ok bool) {
	if len(args) == 0 || slices.ContainsFunc(args, func(x apint.Int) bool { c := f.Classify(x); return c != Normal && c != Zero }) {
		return result, false
	}
	value := evaluate(function, f.exact(args[0]), f.exact(args[len(args)-1]))
	if value == nil {
		return result, false
	}
	if result = f.round(value); f.Classify(result) != Normal {
		return result, false
	}
	miss := sub(f.exact(result), value)
	return result, isWithin(scale(miss, f.Precision()-value.MantExp(nil)), 0.4)
}

// evaluate returns nil for a function that it does not know, or an argument outside its domain.
func evaluate(function Function, x, y *big.Float) *big.Float {
	const maxAngle = 32
	switch {
	case function == "exp":
		return exp(x)
	case function == "exp2":
		return exp(mul(x, log(number(2))))
	case function == "log" && x.Sign() > 0:
		return log(x)
	case function == "log2" && x.Sign() > 0:
		return div(log(x), log(number(2)))
	case function == "log10" && x.Sign() > 0:
		return div(log(x), log(number(10)))
	case function == "pow" && x.Sign() > 0:
		return exp(mul(y, log(x)))
	case function == "sin" && isWithin(x, maxAngle):
		return wave(x, x, 1)
	case function == "cos" && isWithin(x, maxAngle):
		return wave(x, number(1), 0)
	case function == "tan" && isWithin(x, maxAngle):
		return div(wave(x, x, 1), wave(x, number(1), 0))
	case function == "atan":
		return atan(x)
	case function == "asin" && isWithin(x, 1):
		return asin(x)
	case function == "acos" && isWithin(x, 1):
		return sub(asin(number(1)), asin(x))
	}
	return nil
}

// sum adds up a series from its first term, and the ratio of the n-th to the one before. The terms must shrink in the end.
func sum(term *big.Float, ratio func(n float64) *big.Float) *big.Float {
	total := term
	for n := 1.0; term.Sign() != 0 && term.MantExp(nil) > total.MantExp(nil)-seriesPrecision; n++ {
		term = mul(term, ratio(n))
		total = add(total, term)
	}
	return total
}

// exp squares the exponential of a small fraction of x.
func exp(x *big.Float) *big.Float {
	const halvings = 16
	if !isWithin(x, 1<<10) {
		return nil
	}
	small := scale(x, -halvings)
	result := sum(number(1), func(n float64) *big.Float { return div(small, number(n)) })
	for range halvings {
		result = mul(result, result)
	}
	return result
}

// wave sums the series of the sine or the cosine, whose first term has a degree.
func wave(x, first *big.Float, degree float64) *big.Float {
	square := mul(x, x)
	return sum(first, func(n float64) *big.Float { return div(square, number(-(2*n+degree)*(2*n+degree-1))) })
}

// oddSeries returns x + xr/3 + xr²/5 + …, which is atanh x if r is x², and atan x if it is -x².
func oddSeries(x, r *big.Float) *big.Float {
	return sum(x, func(n float64) *big.Float { return div(mul(r, number(2*n-1)), number(2*n+1)) })
}

func log(x *big.Float) *big.Float {
	nearOne := func(x *big.Float) *big.Float {
		z := div(sub(x, number(1)), add(x, number(1)))
		return scale(oddSeries(z, mul(z, z)), 1)
	}
	power := mul(x, number(1.5)).MantExp(nil) - 1 // which leaves from 2/3 to 4/3
	return add(nearOne(scale(x, -power)), mul(number(float64(power)), nearOne(number(2))))
}

func atan(x *big.Float) *big.Float {
	const halvings = 3 // of the angle
	for range halvings {
		x = div(x, add(number(1), root(add(number(1), mul(x, x)))))
	}
	return scale(oddSeries(x, sub(number(0), mul(x, x))), halvings)
}

func asin(x *big.Float) *big.Float {
	return scale(atan(div(x, add(number(1), root(sub(number(1), mul(x, x)))))), 1)
}

func number(x float64) *big.Float { return new(big.Float).SetPrec(seriesPrecision).SetFloat64(x) }

func add(x, y *big.Float) *big.Float { return number(0).Add(x, y) }
func sub(x, y *big.Float) *big.Float { return number(0).Sub(x, y) }
func mul(x, y *big.Float) *big.Float { return number(0).Mul(x, y) }
func div(x, y *big.Float) *big.Float { return number(0).Quo(x, y) }
func root(x *big.Float) *big.Float   { return number(0).Sqrt(x) }

func scale(x *big.Float, power int) *big.Float { return number(0).SetMantExp(x, power) }

func isWithin(x *big.Float, limit float64) bool { return number(0).Abs(x).Cmp(number(limit)) <= 0 }
