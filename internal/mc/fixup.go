package mc

import "encoding/binary"

// field is where the bits of a value go in an AArch64 instruction.
type field struct {
	scale, width, at uint8
	signed           bool
}

var armFields = [...]field{
	Call26: {2, 26, 0, true}, Jump26: {2, 26, 0, true}, Branch19: {2, 19, 5, true},
	Branch14: {2, 14, 5, true}, Literal19: {2, 19, 5, true},
	Address21: {0, 21, 0, true}, Page21: {12, 21, 0, true},
	Add12: {0, 12, 10, false}, Access8: {0, 12, 10, false}, Access16: {1, 12, 10, false},
	Access32: {2, 12, 10, false}, Access64: {3, 12, 10, false}, Access128: {4, 12, 10, false},
	MoveWide16: {0, 16, 5, false},
}

// Fill puts a value in the place of a fixup, which holds zeros, and reports whether it fits. The value
// of a relative fixup is the distance from that place; for Page21, between the two pages.
func (f *Fixup) Fill(bytes []byte, value int64) bool {
	bytes = bytes[f.At:]
	if f.Kind == Marker {
		return true
	}
	if f.Kind < Call26 {
		size := f.Kind.Size()
		for i := range size {
			bytes[i] = byte(value >> (8 * i))
		}
		top := value >> (8*size - 1)
		return top == 0 || top == -1 || top == 1 && f.Kind <= Data64
	}
	value, place := f.Variant.part(value), armFields[f.Kind]
	scaled := value >> place.scale
	bits := uint32(scaled) & (1<<place.width - 1) << place.at
	if f.Kind == Address21 || f.Kind == Page21 {
		bits = bits&3<<29 | bits>>2<<5
	}
	binary.LittleEndian.PutUint32(bytes, binary.LittleEndian.Uint32(bytes)|bits)
	if place.signed {
		scaled += 1 << (place.width - 1)
	}
	return value&(1<<place.scale-1) == 0 && uint64(scaled)>>place.width == 0
}

// part returns the bits of a value that a variant picks.
func (v Variant) part(value int64) int64 {
	switch v {
	case PageOffset, GOTPageOffset:
		return value & 0xfff
	case Bits0, Bits16, Bits32:
		return value >> (16 * (v - Bits0)) & 0xffff
	case TopBits0, TopBits16, TopBits32, TopBits48:
		return int64(uint64(value) >> (16 * (v - TopBits0)))
	}
	return value
}
