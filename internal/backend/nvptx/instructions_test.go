package nvptx_test

import (
	"cmp"
	"math/big"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"github.com/gollc/gollc/internal/apfloat"
	"github.com/gollc/gollc/internal/apint"
)

type valueType struct {
	bits, lanes     int
	signed, isFloat bool
	format          apfloat.Format
}

func typeNamed(name string) valueType {
	name, packed := strings.CutSuffix(name, "x2")
	t := valueType{bits: 1, lanes: 1, signed: name[0] == 's'}
	if packed {
		t.lanes = 2
	}
	if name != "pred" {
		t.bits, _ = strconv.Atoi(strings.TrimLeft(name, "bfsu"))
	}
	t.format, t.isFloat = map[string]apfloat.Format{"f16": apfloat.Half, "bf16": apfloat.BFloat, "f32": apfloat.Single, "f64": apfloat.Double}[name]
	return t
}

func extend(x uint64, width int, signed bool) uint64 {
	if x <<= 64 - width; signed {
		return uint64(int64(x) >> (64 - width))
	}
	return x >> (64 - width)
}

func (t valueType) integer(x uint64) *big.Int {
	if x = extend(x, t.bits, t.signed); t.signed {
		return big.NewInt(int64(x))
	}
	return new(big.Int).SetUint64(x)
}

func lowWord(x *big.Int) uint64 { return apint.FromBig(64, x).Uint64() }

func boolean(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}

// compute runs an instruction that reads and writes only registers.
func (f *frame) compute(s *statement) {
	var args [4]uint64
	for i, o := range s.operands[1:] {
		args[i] = f.read(o)
	}
	switch t := typeNamed(s.words[len(s.words)-1]); s.words[0] {
	case "cvt":
		to := typeNamed(s.words[len(s.words)-2])
		result := convert(s, to, t, args[0])
		if to.lanes == 2 {
			result = result<<16 | convert(s, to, t, args[1])
		}
		f.write(s.operands[0], result)
	case "setp":
		for lane, register := range strings.Split(s.operands[0], "|") {
			f.write(register, boolean(holds(s.words[1], t, args[0]>>(16*lane), args[1]>>(16*lane))))
		}
	default:
		f.write(s.operands[0], f.evaluate(s, t, args))
	}
}

func (f *frame) evaluate(s *statement, t valueType, args [4]uint64) uint64 {
	switch {
	case t.lanes == 2:
		t.lanes = 1
		return extend(f.evaluate(s, t, args), t.bits, false) | f.evaluate(s, t, [4]uint64{args[0] >> t.bits, args[1] >> t.bits, args[2] >> t.bits})<<t.bits
	case s.words[0] == "selp":
		return args[1-args[2]&1]
	case t.isFloat:
		return evaluateFloat(s, t, apint.New(t.bits, args[0]), apint.New(t.bits, args[1]), apint.New(t.bits, args[2])).Uint64()
	}
	if result, ok := f.evaluateArithmetic(s, t, args); ok {
		return result
	}
	return evaluateBits(s, t, args)
}

func (f *frame) evaluateArithmetic(s *statement, t valueType, args [4]uint64) (uint64, bool) {
	if s.has("cc") && !s.has("hi") {
		t.signed = false
	}
	x, y, result := t.integer(args[0]), t.integer(args[1]), new(big.Int)
	name, withCarry := strings.CutSuffix(s.words[0], "c")
	carry := new(big.Int).SetUint64(f.carry * boolean(withCarry))
	switch name {
	case "add":
		result.Add(x, y).Add(result, carry)
	case "sub":
		result.Sub(x, y).Sub(result, carry)
	case "neg":
		result.Neg(x)
	case "abs":
		result.Abs(x)
	case "min", "max":
		if result = x; (x.Cmp(y) > 0) == (name == "min") {
			result = y
		}
	case "div":
		result.Quo(x, y)
	case "rem":
		result.Rem(x, y)
	case "mul", "mad":
		if result.Mul(x, y); s.has("hi") {
			result.Rsh(result, uint(t.bits))
		}
		return lowWord(result) + args[2], true
	default:
		return 0, false
	}
	if s.has("cc") {
		f.carry = uint64(result.Bit(t.bits))
	}
	return lowWord(result), true
}

func evaluateBits(s *statement, t valueType, args [4]uint64) uint64 {
	x, y, width := extend(args[0], t.bits, t.signed), args[1], uint64(t.bits)
	switch s.words[0] {
	case "and":
		return x & y
	case "or":
		return x | y
	case "xor":
		return x ^ y
	case "not":
		return ^x
	case "shl":
		return x << uint32(y)
	case "shr":
		if t.signed {
			return uint64(int64(x) >> uint32(y))
		}
		return x >> uint32(y)
	case "shf":
		amount := min(uint32(args[2]), 32)
		if s.has("wrap") {
			amount = uint32(args[2]) % 32
		}
		if s.has("l") {
			return (y<<32 | x) << amount >> 32
		}
		return (y<<32 | x) >> amount
	case "popc":
		return uint64(bits.OnesCount64(x))
	case "clz":
		return width - uint64(bits.Len64(x))
	case "brev":
		return bits.Reverse64(x) >> (64 - width)
	case "bfe":
		start := min(y&0xff, width-boolean(t.signed))
		return extend(x>>start, int(min(args[2]&0xff, width-start)), t.signed)
	case "bfi":
		mask := (uint64(1)<<(args[3]&0xff) - 1) << (args[2] & 0xff)
		return y&^mask | x<<(args[2]&0xff)&mask
	case "szext":
		return extend(x, int(min(uint32(y), 32)), t.signed)
	case "prmt":
		var result uint64
		for i := range 4 {
			selector := args[2] >> (4 * i)
			picked := int8((y<<32 | x) >> (selector & 7 * 8))
			result |= uint64(uint8(picked>>(selector>>3&1*7))) << (8 * i)
		}
		return result
	}
	panic("unknown instruction")
}

func evaluateFloat(s *statement, t valueType, x, y, z apint.Int) apint.Int {
	format := t.format
	isNegative := func(x apint.Int) bool { return x.Uint64()>>(t.bits-1) != 0 }
	switch name := s.words[0]; name {
	case "add":
		return format.Add(x, y)
	case "sub":
		return format.Sub(x, y)
	case "mul":
		return format.Mul(x, y)
	case "div":
		return format.Div(x, y)
	case "rcp":
		return format.Div(format.FromFloat64(1), x)
	case "fma":
		return format.FMA(x, y, z)
	case "sqrt":
		return format.Sqrt(x)
	case "neg":
		return apfloat.Neg(x)
	case "abs":
		return apfloat.WithSign(x, false)
	case "copysign":
		return apfloat.WithSign(y, isNegative(x))
	case "min", "max":
		switch {
		case s.has("NaN") && (format.IsNaN(x) || format.IsNaN(y)):
			return format.NaN()
		case format.IsNaN(x):
			return y
		case format.IsNaN(y):
			return x
		case (cmp.Or(format.Compare(x, y), cmp.Compare(boolean(isNegative(y)), boolean(isNegative(x)))) > 0) == (name == "min"):
			return y
		}
		return x
	}
	panic("unknown instruction")
}

func holds(comparison string, t valueType, x, y uint64) bool {
	order := t.integer(x).Cmp(t.integer(y))
	if t.isFloat {
		a, b := apint.New(t.bits, x), apint.New(t.bits, y)
		if t.format.IsNaN(a) || t.format.IsNaN(b) {
			return comparison == "nan" || strings.HasSuffix(comparison, "u")
		}
		order = t.format.Compare(a, b)
	}
	names := [...][]string{{"lt", "le", "ne", "num"}, {"eq", "le", "ge", "num"}, {"gt", "ge", "ne", "num"}}[order+1]
	return slices.Contains(names, strings.TrimSuffix(comparison, "u"))
}

func convert(s *statement, to, from valueType, x uint64) uint64 {
	switch {
	case !from.isFloat && to.isFloat:
		return to.format.FromInteger(from.integer(x)).Uint64()
	case !from.isFloat:
		return extend(extend(x, from.bits, from.signed), to.bits, to.signed)
	}
	number := apint.New(from.bits, x)
	modes := map[string]apfloat.Rounding{"rni": apfloat.NearestEven, "rzi": apfloat.TowardZero, "rmi": apfloat.Down, "rpi": apfloat.Up}
	if mode, toInteger := modes[s.words[1]]; toInteger {
		number = from.format.Round(number, mode)
	}
	if to.isFloat {
		return to.format.Convert(number, from.format).Uint64()
	}
	if from.format.IsNaN(number) {
		return boolean(from.bits == 64 || to.bits == 64) << (to.bits - 1)
	}
	lowest, highest := to.integer(boolean(to.signed)<<(to.bits-1)), to.integer(^(boolean(to.signed) << (to.bits - 1)))
	value, _ := big.NewFloat(min(max(from.format.Float64(number), -1e30), 1e30)).Int(nil)
	return lowWord(slices.MinFunc([]*big.Int{slices.MaxFunc([]*big.Int{value, lowest}, (*big.Int).Cmp), highest}, (*big.Int).Cmp))
}
