// Package apint is two's-complement arithmetic at any fixed width.
//
// An [Int] is an immutable value with no sign of its own: operations say how they read it. Both
// operands of an operation have the same width. Up to 64 bits, nothing allocates.
package apint

import (
	"math/big"
	"slices"
)

// Int is a string of bits.
type Int struct {
	width int
	word  uint64   // the low 64 bits
	wide  *big.Int // all the bits, if there are more than 64; never negative
}

// New returns x, cut or zero-extended to the width.
func New(width int, x uint64) Int {
	if width > 64 {
		return Int{width, x, new(big.Int).SetUint64(x)}
	}
	return Int{width: width, word: x & (1<<uint(width) - 1)}
}

// NewSigned returns x, cut or sign-extended to the width.
func NewSigned(width int, x int64) Int {
	if width > 64 {
		return FromBig(width, big.NewInt(x))
	}
	return New(width, uint64(x))
}

// FromBig returns x modulo 2 to the width.
func FromBig(width int, x *big.Int) Int {
	one := big.NewInt(1)
	cut := new(big.Int).Lsh(one, uint(width))
	cut.And(x, cut.Sub(cut, one))
	if width <= 64 {
		return Int{width: width, word: cut.Uint64()}
	}
	return Int{width, new(big.Int).And(cut, new(big.Int).SetUint64(1<<64-1)).Uint64(), cut}
}

// FromWords returns the integer with the given words, least significant first.
func FromWords(width int, words []uint64) Int {
	x := new(big.Int)
	for _, word := range slices.Backward(words) {
		x.Lsh(x, 64).Or(x, new(big.Int).SetUint64(word))
	}
	return FromBig(width, x)
}

// FromBytes returns the integer with the given bytes, least significant first.
func FromBytes(width int, bytes []byte) Int {
	if width <= 64 {
		var word uint64
		for _, b := range slices.Backward(bytes) {
			word = word<<8 | uint64(b)
		}
		return New(width, word)
	}
	reversed := slices.Clone(bytes)
	slices.Reverse(reversed)
	return FromBig(width, new(big.Int).SetBytes(reversed))
}

// AllOnes returns -1, the greatest unsigned integer.
func AllOnes(width int) Int { return NewSigned(width, -1) }

// MinSigned returns the integer with only the sign bit set.
func MinSigned(width int) Int { return New(width, 1).Shl(width - 1) }

// MaxSigned returns the greatest signed integer.
func MaxSigned(width int) Int { return MinSigned(width).Not() }

// Width returns the number of bits.
func (x Int) Width() int { return x.width }

// Uint64 returns the low 64 bits.
func (x Int) Uint64() uint64 { return x.word }

// Int64 returns x sign-extended or cut to 64 bits.
func (x Int) Int64() int64 {
	unused := uint(max(64-x.width, 0))
	return int64(x.word<<unused) >> unused
}

// Clamp returns the unsigned value of x, or limit if that is less.
func (x Int) Clamp(limit int) int {
	if x.word > uint64(limit) || x.wide != nil && !x.wide.IsUint64() {
		return limit
	}
	return int(x.word)
}

// Big returns the unsigned value, which the caller must not change.
func (x Int) Big() *big.Int {
	if x.wide != nil {
		return x.wide
	}
	return new(big.Int).SetUint64(x.word)
}

// SignedBig returns the signed value, which the caller must not change.
func (x Int) SignedBig() *big.Int {
	if x.IsNegative() {
		return new(big.Int).Neg(x.Neg().Big())
	}
	return x.Big()
}

// Words returns the bits as words, least significant first.
func (x Int) Words() []uint64 {
	words := make([]uint64, (x.width+63)/64)
	for i := range words {
		words[i] = x.LShr(64 * i).word
	}
	return words
}

// PutBytes fills bytes, which must be long enough, with x, least significant first.
func (x Int) PutBytes(bytes []byte) {
	if x.wide != nil {
		slices.Reverse(x.wide.FillBytes(bytes))
		return
	}
	for i := range bytes {
		bytes[i] = byte(x.word >> (8 * uint(i)))
	}
}

// String returns the signed value in decimal.
func (x Int) String() string { return x.SignedBig().String() }

// Bit reports whether bit i is set.
func (x Int) Bit(i int) bool {
	if x.wide != nil {
		return x.wide.Bit(i) != 0
	}
	return x.word>>uint(i)&1 != 0
}

// IsZero reports whether no bit is set.
func (x Int) IsZero() bool { return x.word == 0 && (x.wide == nil || x.wide.Sign() == 0) }

// IsNegative reports whether the sign bit is set.
func (x Int) IsNegative() bool { return x.Bit(x.width - 1) }

// IsAllOnes reports whether every bit is set.
func (x Int) IsAllOnes() bool { return x.Not().IsZero() }

// IsMinSigned reports whether only the sign bit is set.
func (x Int) IsMinSigned() bool { return x.TrailingZeros() == x.width-1 }

// ZExt returns x cut or zero-extended to the width.
func (x Int) ZExt(width int) Int {
	if x.wide != nil && width > 64 {
		return FromBig(width, x.wide)
	}
	return New(width, x.word)
}

// SExt returns x cut or sign-extended to the width.
func (x Int) SExt(width int) Int {
	if x.wide != nil && width > 64 {
		return FromBig(width, x.SignedBig())
	}
	return NewSigned(width, x.Int64())
}
