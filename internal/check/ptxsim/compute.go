package ptxsim

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
)

type valueType struct {
	bits, lanes int
	signed      bool
	format      *format // nil for an integer
}

func typeNamed(name string) (valueType, bool) {
	name, packed := strings.CutSuffix(name, "x2")
	if name == "pred" {
		return valueType{bits: 1, lanes: 1}, true
	}
	digits := strings.TrimLeft(name, "bfsu")
	bits, err := strconv.Atoi(digits)
	if err != nil || digits == name {
		return valueType{}, false
	}
	return valueType{bits, 1 + int(boolean(packed)), name[0] == 's', formats[name]}, true
}

func (t valueType) width() int { return t.bits * t.lanes }

// value extends an integer of the type to 64 bits.
func (t valueType) value(x uint64) uint64 { return extend(x, t.bits, t.signed) }

func (t valueType) compare(x, y uint64) int {
	if t.signed {
		return cmp.Compare(int64(t.value(x)), int64(t.value(y)))
	}
	return cmp.Compare(t.value(x), t.value(y))
}

func lowBits(n int) uint64 { return 1<<n - 1 }

func extend(x uint64, width int, signed bool) uint64 {
	x <<= 64 - width
	if signed {
		return uint64(int64(x) >> (64 - width))
	}
	return x >> (64 - width)
}

func boolean(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}

// operation computes a result from up to three sources. Bits above the result's type mean nothing.
type operation func(x, y, z uint64) uint64

// compute decodes an instruction that reads and writes only registers.
func compute(s *statement) action {
	o := s.operands
	source := func(i int) register { return o[min(i, len(o)-1)].register }
	result, x, y, z := source(0), source(1), source(2), source(3)
	switch {
	case s.name == "mov":
		return move(s)
	case s.name == "setp":
		holds := comparison(s)
		return func(t *thread) {
			first, second := t.get(x), t.get(y)
			for lane, r := range o[0].list {
				if s.types[0].lanes == 2 {
					t.set(r, boolean(holds(first>>(16*lane), second>>(16*lane))))
				} else {
					t.set(r, boolean(holds(first, second))^uint64(lane))
				}
			}
		}
	case s.name == "bfi":
		length := source(4)
		return func(t *thread) {
			start := uint8(t.get(z))
			mask := lowBits(int(uint8(t.get(length)))) << start
			t.set(result, t.get(y)&^mask|t.get(x)<<start&mask)
		}
	case s.has("cc") || s.name == "addc" || s.name == "subc" || s.name == "madc":
		apply := carrying(s)
		return func(t *thread) { t.set(result, apply(t.get(x), t.get(y), t.get(z), &t.carry)) }
	}
	apply := operationOf(s)
	return func(t *thread) { t.set(result, apply(t.get(x), t.get(y), t.get(z))) }
}

func operationOf(s *statement) operation {
	var apply operation
	t := s.lastType()
	switch {
	case s.name == "selp":
		return func(x, y, z uint64) uint64 { return [...]uint64{y, x}[z&1] }
	case s.name == "cvt":
		return conversion(s)
	case t.format != nil:
		apply = floatOperation(s, t.format)
	default:
		apply = integerOperation(s, t)
	}
	if t.lanes == 1 {
		return apply
	}
	return func(x, y, z uint64) uint64 {
		return apply(x, y, z)&lowBits(t.bits) | apply(x>>t.bits, y>>t.bits, z>>t.bits)<<t.bits
	}
}

// move also packs and unpacks.
func move(s *statement) action {
	to, from, bits := s.operands[0].list, s.operands[1].list, s.lastType().width()
	if bits == 128 {
		halves := func(list []register) []register {
			return append(slices.Clone(list), register{list[0].index + 1, list[0].mask})[:2]
		}
		to, from := halves(to), halves(from)
		return func(t *thread) {
			t.set(to[0], t.get(from[0]))
			t.set(to[1], t.get(from[1]))
		}
	}
	return func(t *thread) {
		var value uint64
		for i, r := range from {
			value |= t.get(r) & lowBits(bits/len(from)) << (i * bits / len(from))
		}
		for i, r := range to {
			t.set(r, value>>(i*bits/len(to)))
		}
	}
}

func comparison(s *statement) func(x, y uint64) bool {
	t, name := s.lastType(), s.modifiers[0]
	ordered, acceptsNaN := strings.CutSuffix(name, "u")
	outcomes, known := map[string]string{
		"eq": "=", "ne": "<>", "lt": "<", "le": "<=", "gt": ">", "ge": ">=", "lo": "<", "ls": "<=", "hi": ">", "hs": ">=", "num": "<=>", "nan": "",
	}[ordered]
	if !known || len(s.operands) != 3 {
		panic(fault("unknown instruction"))
	}
	accepts := func(order int) bool { return strings.IndexByte(outcomes, "<=>"[order+1]) >= 0 }
	if t.format == nil {
		return func(x, y uint64) bool { return accepts(t.compare(x, y)) }
	}
	read := t.format.reader(s)
	return func(x, y uint64) bool {
		if a, b := read(x), read(y); !math.IsNaN(a) && !math.IsNaN(b) {
			return accepts(cmp.Compare(a, b))
		}
		return acceptsNaN || name == "nan"
	}
}
