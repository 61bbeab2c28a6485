package ptxsim

import (
	"math"
	"math/big"

	"github.com/gollc/gollc/internal/apfloat"
	"github.com/gollc/gollc/internal/apint"
)

// format is a floating-point format. Arithmetic is done in float64, which has so many more digits than the
// narrower ones that rounding twice does no harm, except in fma.
type format struct {
	bits        int
	leastNormal float64
	decode      func(uint64) float64
	nearest     func(float64) uint64
}

var formats = map[string]*format{
	"f16":  halfFormat(apfloat.Half, 0x1p-14),
	"bf16": halfFormat(apfloat.BFloat, 0x1p-126),
	"f32": {
		32, 0x1p-126,
		func(x uint64) float64 { return float64(math.Float32frombits(uint32(x))) },
		func(x float64) uint64 { return uint64(math.Float32bits(float32(x))) },
	},
	"f64": {64, 0x1p-1022, math.Float64frombits, math.Float64bits},
}

func halfFormat(f apfloat.Format, leastNormal float64) *format {
	return &format{
		16, leastNormal,
		func(x uint64) float64 { return f.Float64(apint.New(16, x&0xffff)) },
		func(x float64) uint64 { return f.FromFloat64(x).Uint64() },
	}
}

func (f *format) sign() uint64 { return 1 << (f.bits - 1) }

// reader returns how a statement reads its sources.
func (f *format) reader(s *statement) func(uint64) float64 {
	if !s.has("ftz") || s.name == "cvt" && f.bits != 32 {
		return f.decode
	}
	return func(bits uint64) float64 {
		x := f.decode(bits)
		if math.Abs(x) < f.leastNormal {
			return math.Copysign(0, x)
		}
		return x
	}
}

// writer returns how a statement turns a result into bits, given one that is near it. excess, which is asked
// only for a directed rounding, compares a number with the exact result, or says 0 if there is none.
func (f *format) writer(s *statement) func(near float64, excess func(float64) int) uint64 {
	mode, saturates, rectifies, flush := s.oneOf("rz", "rm", "rp"), s.has("sat"), s.has("relu"), f.reader(s)
	return func(near float64, excess func(float64) int) uint64 {
		switch {
		case saturates && !(near > 0), rectifies && near < 0:
			return 0
		case saturates && near >= 1:
			return f.nearest(1)
		case math.IsNaN(near):
			return lowBits(f.bits - 1)
		}
		bits := f.nearest(near)
		if mode != "" {
			outwards := excess(f.decode(bits)) // positive if it is too far from zero
			grows := mode == "rp"
			if bits&f.sign() != 0 {
				outwards, grows = -outwards, mode == "rm"
			}
			bits += boolean(grows && outwards < 0) - boolean(!grows && outwards > 0)
		}
		if flush(bits) == 0 {
			return bits & f.sign()
		}
		return bits
	}
}

func isFinite(x float64) bool { return x-x == 0 }

func rational(x float64) *big.Rat { return new(big.Rat).SetFloat64(x) }

// excessOver compares a number with x*y + z, or with x/y if divides.
func excessOver(r, x, y, z float64, divides bool) int {
	switch {
	case !isFinite(x) || !isFinite(y) || !isFinite(z) || divides && y == 0:
		return 0
	case math.IsInf(r, 0):
		return int(math.Copysign(1, r))
	}
	exact := rational(y)
	if divides {
		exact.Inv(exact)
	}
	return rational(r).Cmp(exact.Add(exact.Mul(exact, rational(x)), rational(z)))
}

// fused returns x*y + z. For a narrow format it rounds to odd, so that the second rounding is as if the first.
func (f *format) fused(x, y, z float64) float64 {
	sum := math.FMA(x, y, z)
	if f.bits == 64 || !isFinite(sum) {
		return sum
	}
	product := float64(x * y) // exact
	added := sum - product
	if lost := (product - (sum - added)) + (z - added); lost != 0 && math.Float64bits(sum)&1 == 0 {
		return math.Nextafter(sum, math.Copysign(math.Inf(1), lost))
	}
	return sum
}

var approximations = map[string]func(float64) float64{
	"sin": math.Sin, "cos": math.Cos, "tanh": math.Tanh, "ex2": math.Exp2, "lg2": math.Log2,
	"rsqrt": func(x float64) float64 { return 1 / math.Sqrt(x) },
}

func floatOperation(s *statement, f *format) operation {
	read, write, down := f.reader(s), f.writer(s), s.has("rm")
	multiplyAdd := func(x, y, z float64) uint64 {
		near := f.fused(x, y, z)
		if down && near == 0 { // terms that cancel give -0
			near = -f.fused(-x, y, -z)
		}
		return write(near, func(r float64) int { return excessOver(r, x, y, z, false) })
	}
	divide := func(x, y float64) uint64 {
		return write(x/y, func(r float64) int { return excessOver(r, x, y, 0, true) })
	}
	switch name := s.name; name {
	case "add":
		return func(x, y, _ uint64) uint64 { return multiplyAdd(read(x), 1, read(y)) }
	case "sub":
		return func(x, y, _ uint64) uint64 { return multiplyAdd(read(x), 1, -read(y)) }
	case "mul":
		return func(x, y, _ uint64) uint64 { return multiplyAdd(read(x), read(y), math.Copysign(0, read(x)*read(y))) }
	case "fma", "mad":
		return func(x, y, z uint64) uint64 { return multiplyAdd(read(x), read(y), read(z)) }
	case "div":
		return func(x, y, _ uint64) uint64 { return divide(read(x), read(y)) }
	case "rcp":
		return func(x, _, _ uint64) uint64 { return divide(1, read(x)) }
	case "sqrt":
		return func(x, _, _ uint64) uint64 {
			return write(math.Sqrt(read(x)), func(r float64) int { return -excessOver(read(x), r, r, 0, false) })
		}
	case "neg", "abs":
		return func(x, _, _ uint64) uint64 {
			if read(x) == 0 {
				x &= f.sign()
			}
			return (x | f.sign()*boolean(name == "abs")) ^ f.sign()
		}
	case "copysign":
		return func(x, y, _ uint64) uint64 { return x&f.sign() | y&^f.sign() }
	case "min", "max":
		keepsNaN := s.has("NaN")
		return func(x, y, _ uint64) uint64 { return write(extreme(read(x), read(y), name == "min", keepsNaN), nil) }
	}
	approximate := approximations[s.name]
	if approximate == nil {
		panic(fault("unknown instruction"))
	}
	return func(x, _, _ uint64) uint64 { return write(approximate(read(x)), nil) }
}

func extreme(x, y float64, least, keepsNaN bool) float64 {
	switch {
	case math.IsNaN(x) && !keepsNaN:
		return y
	case math.IsNaN(y) && !keepsNaN:
		return x
	case least:
		return min(x, y)
	}
	return max(x, y)
}

func conversion(s *statement) operation {
	if len(s.types) != 2 || s.has("satfinite") {
		panic(fault("unknown instruction"))
	}
	to, convert := s.types[0], converter(s, s.types[0], s.types[1])
	if to.lanes == 2 {
		return func(x, y, _ uint64) uint64 { return convert(x)<<to.bits | convert(y) }
	}
	return func(x, _, _ uint64) uint64 { return convert(x) }
}

func converter(s *statement, to, from valueType) func(uint64) uint64 {
	switch {
	case from.format == nil && to.format == nil && s.has("sat"):
		panic(fault("unknown instruction"))
	case from.format == nil && to.format == nil:
		return func(x uint64) uint64 { return to.value(from.value(x)) }
	case from.format == nil:
		return integerToFloat(s, to.format, from)
	}
	read := from.format.reader(s)
	if round := map[string]func(float64) float64{
		"rni": math.RoundToEven, "rzi": math.Trunc, "rmi": math.Floor, "rpi": math.Ceil,
	}[s.oneOf("rni", "rzi", "rmi", "rpi")]; round != nil {
		exact := read
		read = func(x uint64) float64 { return round(exact(x)) }
	}
	if to.format != nil {
		write := to.format.writer(s)
		return func(x uint64) uint64 {
			return write(read(x), func(r float64) int { return excessOver(r, read(x), 1, 0, false) })
		}
	}
	limit := math.Ldexp(1, to.bits-int(boolean(to.signed)))
	return func(bits uint64) uint64 {
		switch x := read(bits); {
		case math.IsNaN(x):
			return to.value(boolean(from.bits == 64 || to.bits == 64) << (to.bits - 1))
		case x >= limit:
			return lowBits(to.bits - int(boolean(to.signed)))
		case to.signed:
			return uint64(int64(max(x, -limit)))
		default:
			return uint64(max(x, 0))
		}
	}
}

func integerToFloat(s *statement, to *format, from valueType) func(uint64) uint64 {
	write := to.writer(s)
	return func(x uint64) uint64 {
		magnitude, sign := from.value(x), 1.0
		if from.signed && int64(magnitude) < 0 {
			magnitude, sign = -magnitude, -1
		}
		high, low := sign*float64(magnitude>>32), sign*float64(uint32(magnitude))
		return write(to.fused(high, 0x1p32, low), func(r float64) int { return excessOver(r, high, 0x1p32, low, false) })
	}
}
