package isa

import (
	"math"
	"math/bits"
)

// IsAddend reports whether add, sub and cmp can encode x.
func IsAddend(x int64) bool { return x&^0xfff == 0 || x&^0xfff000 == 0 }

// IsLogical reports whether and, orr and eor of the given width can encode x.
func IsLogical(x uint64, width int) bool {
	_, ok := logicalBits(x, width)
	return ok
}

// logicalBits returns N:immr:imms for a mask, which must repeat an element that is a rotated run of ones.
func logicalBits(x uint64, width int) (uint32, bool) {
	if width <= 32 {
		x = x&math.MaxUint32 | x<<32
	}
	if x == 0 || x == math.MaxUint64 {
		return 0, false
	}
	start := bits.TrailingZeros64(x&(x+1)) & 63 // of a run that does not wrap round
	turned := bits.RotateLeft64(x, -start)
	ones := bits.TrailingZeros64(^turned)
	size := ones + bits.LeadingZeros64(turned)
	return uint32(size>>6<<12 | -start&(size-1)<<6 | -2*size&63 | (ones - 1)), bits.RotateLeft64(x, size) == x
}

// smallFloatBits encodes a double for fmov, which takes four bits of fraction and an exponent from -3 to 4.
func smallFloatBits(x uint64) (uint32, bool) {
	exponent := int(x>>52&0x7ff) - 1023
	return uint32(x>>63<<7 | x>>48&0x7f), x<<16 == 0 && exponent >= -3 && exponent <= 4
}

// IsByteMask reports whether each byte of x is all ones or zero.
func IsByteMask(x uint64) bool { return x&0x0101_0101_0101_0101*0xff == x }
