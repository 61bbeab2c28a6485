package x86

// pattern says where each byte of a 128-bit result comes from: 0 to 15 is a byte of the first
// input, and 16 to 31 one of the second.
type pattern [16]int8

// What a byte, or a lane, may be instead.
const (
	anyByte  = -1
	zeroByte = -2
)

const secondInput = 16

var (
	unchanged = patternOf(lanes8, identity)
	anything  = patternOf(lanes8, func(int) int { return anyByte })
)

// patternOf returns the pattern whose i-th lane is lane(i).
func patternOf(size laneSize, lane func(i int) int) pattern {
	var p pattern
	for i := range p {
		if p[i] = int8(lane(i >> size)); p[i] >= 0 {
			p[i] = p[i]<<size + int8(i%size.bytes())
		}
	}
	return p
}

// lanes returns p in terms of wider lanes, if it keeps those whole.
func (p pattern) lanes(size laneSize) (lanes pattern, whole bool) {
	for i := range lanes {
		lanes[i] = anyByte
	}
	for i, from := range p {
		lane := from
		switch {
		case from == anyByte:
			continue
		case from >= 0 && int(from)%size.bytes() != i%size.bytes():
			return lanes, false
		case from >= 0:
			lane = from >> size
		}
		if known := lanes[i>>size]; known != anyByte && known != lane {
			return lanes, false
		}
		lanes[i>>size] = lane
	}
	return lanes, true
}

// allows reports whether a result that follows q is right for p.
func (p pattern) allows(q pattern) bool {
	for i, from := range p {
		if from != anyByte && from != q[i] {
			return false
		}
	}
	return true
}

// mapped returns p with each byte that comes from an input changed.
func (p pattern) mapped(change func(i, from int) int) pattern {
	for i, from := range p {
		if from >= 0 {
			p[i] = int8(change(i, int(from)))
		}
	}
	return p
}

// swapped returns p for the inputs in the other order.
func (p pattern) swapped() pattern {
	return p.mapped(func(_, from int) int { return from ^ secondInput })
}

// inPlace returns the pattern that takes each byte from the same input as p, but from its own place.
func (p pattern) inPlace() pattern {
	return p.mapped(func(i, from int) int { return from&secondInput + i })
}

// from returns the bytes that one input supplies, as a pattern for it alone, with other for the rest.
func (p pattern) from(input, other int) pattern {
	return p.mapped(func(_, from int) int {
		if from/secondInput != input {
			return other
		}
		return from % secondInput
	})
}

func (p pattern) has(test func(from int8) bool) bool {
	for _, from := range p {
		if test(from) {
			return true
		}
	}
	return false
}

func (p pattern) uses(input int8) bool {
	return p.has(func(from int8) bool { return from >= 0 && from/secondInput == input })
}

func (p pattern) hasZeros() bool { return p.has(func(from int8) bool { return from == zeroByte }) }

// zerosFromSecond returns p, which has one input, for a second that is all zeros.
func (p pattern) zerosFromSecond() pattern {
	for i, from := range p {
		if from == zeroByte {
			p[i] = int8(secondInput + i)
		}
	}
	return p
}

// selector packs four lanes, each counted modulo 4, into the immediate of pshufd and its kin.
func selector(lanes []int8) input {
	var packed int64
	for i, lane := range lanes[:4] {
		if lane < 0 {
			lane = int8(i)
		}
		packed |= int64(lane&3) << (2 * i)
	}
	return imm(packed)
}

func identity(i int) int { return i }

// interleaving returns what an unpack does to one half, 0 or 1, of its inputs.
func interleaving(size laneSize, half int) pattern {
	lanes := 16 >> size
	return patternOf(size, func(i int) int { return i%2*lanes + half*lanes/2 + i/2 })
}

// offset returns how far the first byte that comes from an input has moved down.
func (p pattern) offset() int {
	for i, from := range p {
		if from >= 0 {
			return int(from) - i
		}
	}
	return 0
}
