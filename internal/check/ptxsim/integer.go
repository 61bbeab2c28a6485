package ptxsim

import (
	"math/bits"
	"strings"
)

// product returns the half of a product, or the whole, that a statement asks for.
func product(s *statement, t valueType) func(x, y uint64) uint64 {
	if !s.has("hi") {
		return func(x, y uint64) uint64 { return t.value(x) * t.value(y) }
	}
	return func(x, y uint64) uint64 {
		high, low := bits.Mul64(t.value(x), t.value(y))
		if t.bits < 64 {
			return low >> t.bits
		}
		return high - boolean(t.signed)*(x>>63*y+y>>63*x)
	}
}

// carrying decodes an addition or a subtraction that reads or writes the carry.
func carrying(s *statement) func(x, y, z uint64, carry *uint64) uint64 {
	t, writes := s.lastType(), s.has("cc")
	name, reads := strings.CutSuffix(s.name, "c")
	multiply, step := product(s, t), bits.Add64
	if name == "sub" {
		step = bits.Sub64
	}
	return func(x, y, z uint64, carry *uint64) uint64 {
		if name == "mad" {
			x, y = multiply(x, y), z
		}
		result, out := step(x&lowBits(t.bits), y&lowBits(t.bits), *carry*boolean(reads))
		if writes {
			*carry = (out | result>>t.bits) & 1
		}
		return result
	}
}

func integerOperation(s *statement, t valueType) operation {
	switch name := s.name; name {
	case "add":
		return func(x, y, _ uint64) uint64 { return x + y }
	case "sub":
		return func(x, y, _ uint64) uint64 { return x - y }
	case "neg":
		return func(x, _, _ uint64) uint64 { return -x }
	case "abs":
		return func(x, _, _ uint64) uint64 { return uint64(max(int64(t.value(x)), -int64(t.value(x)))) }
	case "sad":
		return func(x, y, z uint64) uint64 { return z + (x-y)*uint64(t.compare(x, y)) }
	case "min", "max":
		return func(x, y, _ uint64) uint64 {
			if (t.compare(x, y) < 0) == (name == "min") {
				return x
			}
			return y
		}
	case "mul", "mad":
		multiply, adds := product(s, t), boolean(name == "mad")
		return func(x, y, z uint64) uint64 { return multiply(x, y) + z*adds }
	case "mul24":
		return func(x, y, _ uint64) uint64 { return extend(x, 24, t.signed) * extend(y, 24, t.signed) }
	case "div", "rem":
		return func(x, y, _ uint64) uint64 {
			x, y = t.value(x), t.value(y)
			if y == 0 {
				return garbageWord
			}
			quotient := x / y
			if t.signed {
				quotient = uint64(int64(x) / int64(y))
			}
			if name == "rem" {
				return x - quotient*y
			}
			return quotient
		}
	}
	return bitOperation(s, t)
}

func bitOperation(s *statement, t valueType) operation {
	switch width := uint64(t.bits); s.name {
	case "and":
		return func(x, y, _ uint64) uint64 { return x & y }
	case "or":
		return func(x, y, _ uint64) uint64 { return x | y }
	case "xor":
		return func(x, y, _ uint64) uint64 { return x ^ y }
	case "not":
		return func(x, _, _ uint64) uint64 { return ^x }
	case "shl":
		return func(x, y, _ uint64) uint64 { return x << uint32(y) }
	case "shr":
		return func(x, y, _ uint64) uint64 {
			if t.signed {
				return uint64(int64(t.value(x)) >> uint32(y))
			}
			return t.value(x) >> uint32(y)
		}
	case "shf":
		limit, left := limiter(s), s.has("l")
		return func(x, y, z uint64) uint64 {
			if left {
				return (y<<32 | t.value(x)) << limit(z) >> 32
			}
			return (y<<32 | t.value(x)) >> limit(z)
		}
	case "szext":
		limit := limiter(s)
		return func(x, y, _ uint64) uint64 { return extend(x, limit(y), t.signed) }
	case "popc":
		return func(x, _, _ uint64) uint64 { return uint64(bits.OnesCount64(t.value(x))) }
	case "clz":
		return func(x, _, _ uint64) uint64 { return width - uint64(bits.Len64(t.value(x))) }
	case "brev":
		return func(x, _, _ uint64) uint64 { return bits.Reverse64(x) >> (64 - width) }
	case "bfind":
		asAmount := s.has("shiftamt")
		return func(x, _, _ uint64) uint64 {
			if x = t.value(x); t.signed && int64(x) < 0 {
				x = ^x
			}
			if asAmount && x != 0 {
				return width - uint64(bits.Len64(x))
			}
			return uint64(bits.Len64(x)) - 1
		}
	case "bfe":
		return func(x, y, z uint64) uint64 {
			start := min(y&0xff, width-boolean(t.signed))
			return extend(t.value(x)>>start, int(min(z&0xff, width-start)), t.signed)
		}
	case "prmt":
		if len(s.modifiers) == 1 {
			return permute
		}
	}
	panic(fault("unknown instruction"))
}

// limiter returns what .wrap or .clamp does to an amount of bits.
func limiter(s *statement) func(uint64) int {
	if s.has("wrap") {
		return func(amount uint64) int { return int(amount % 32) }
	}
	return func(amount uint64) int { return int(min(uint32(amount), 32)) }
}

func permute(x, y, selectors uint64) (result uint64) {
	for i := range 4 {
		selector := selectors >> (4 * i)
		picked := int8((y<<32 | x&lowBits(32)) >> (selector & 7 * 8))
		result |= uint64(uint8(picked>>(selector>>3&1*7))) << (8 * i)
	}
	return result
}
