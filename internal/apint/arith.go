package apint

import (
	"cmp"
	"math/big"
	"math/bits"
)

// cut returns a word at x's width, which is at most 64.
func (x Int) cut(word uint64) Int { return Int{width: x.width, word: word & (1<<uint(x.width) - 1)} }

func (x Int) apply(op func(z, x, y *big.Int) *big.Int, a, b *big.Int) Int {
	return FromBig(x.width, op(new(big.Int), a, b))
}

// Equal reports whether x and y have the same bits.
func (x Int) Equal(y Int) bool { return x.word == y.word && (x.wide == nil || x.wide.Cmp(y.wide) == 0) }

// Compare orders unsigned integers, as [cmp.Compare] does.
func (x Int) Compare(y Int) int {
	if x.wide != nil {
		return x.wide.Cmp(y.wide)
	}
	return cmp.Compare(x.word, y.word)
}

// CompareSigned orders signed integers.
func (x Int) CompareSigned(y Int) int {
	if x.IsNegative() != y.IsNegative() {
		return y.Compare(x)
	}
	return x.Compare(y)
}

// Add returns x + y.
func (x Int) Add(y Int) Int {
	if x.wide != nil {
		return x.apply((*big.Int).Add, x.wide, y.wide)
	}
	return x.cut(x.word + y.word)
}

// Sub returns x - y.
func (x Int) Sub(y Int) Int {
	if x.wide != nil {
		return x.apply((*big.Int).Sub, x.wide, y.wide)
	}
	return x.cut(x.word - y.word)
}

// Mul returns x * y.
func (x Int) Mul(y Int) Int {
	if x.wide != nil {
		return x.apply((*big.Int).Mul, x.wide, y.wide)
	}
	return x.cut(x.word * y.word)
}

// UDiv returns the unsigned quotient. Like the other divisions, it panics if y is zero.
func (x Int) UDiv(y Int) Int {
	if x.wide != nil {
		return x.apply((*big.Int).Quo, x.wide, y.wide)
	}
	return x.cut(x.word / y.word)
}

// URem returns the unsigned remainder.
func (x Int) URem(y Int) Int { return x.Sub(x.UDiv(y).Mul(y)) }

// SDiv returns the signed quotient, rounded towards zero.
func (x Int) SDiv(y Int) Int {
	if x.wide != nil {
		return x.apply((*big.Int).Quo, x.SignedBig(), y.SignedBig())
	}
	return x.cut(uint64(x.Int64() / y.Int64()))
}

// SRem returns the signed remainder, which has the sign of x.
func (x Int) SRem(y Int) Int { return x.Sub(x.SDiv(y).Mul(y)) }

// And returns x & y.
func (x Int) And(y Int) Int {
	if x.wide != nil {
		return x.apply((*big.Int).And, x.wide, y.wide)
	}
	return x.cut(x.word & y.word)
}

// Or returns x | y.
func (x Int) Or(y Int) Int {
	if x.wide != nil {
		return x.apply((*big.Int).Or, x.wide, y.wide)
	}
	return x.cut(x.word | y.word)
}

// Xor returns x ^ y.
func (x Int) Xor(y Int) Int {
	if x.wide != nil {
		return x.apply((*big.Int).Xor, x.wide, y.wide)
	}
	return x.cut(x.word ^ y.word)
}

// Not returns x with every bit flipped.
func (x Int) Not() Int { return x.Xor(AllOnes(x.width)) }

// Neg returns -x.
func (x Int) Neg() Int { return New(x.width, 0).Sub(x) }

// Abs returns the magnitude of the signed x.
func (x Int) Abs() Int {
	if x.IsNegative() {
		return x.Neg()
	}
	return x
}

// Shl returns x << n. Like the other shifts, it accepts counts beyond the width.
func (x Int) Shl(n int) Int {
	if x.wide != nil {
		return FromBig(x.width, new(big.Int).Lsh(x.wide, uint(min(n, x.width))))
	}
	return x.cut(x.word << uint(n))
}

// LShr returns x >> n, filled with zeros.
func (x Int) LShr(n int) Int {
	if x.wide != nil {
		return FromBig(x.width, new(big.Int).Rsh(x.wide, uint(n)))
	}
	return x.cut(x.word >> uint(n))
}

// AShr returns x >> n, filled with the sign.
func (x Int) AShr(n int) Int {
	if x.IsNegative() {
		return x.Not().LShr(n).Not()
	}
	return x.LShr(n)
}

// MulHigh returns the high half of the unsigned product.
func (x Int) MulHigh(y Int) Int {
	if x.wide != nil {
		return x.ZExt(2 * x.width).Mul(y.ZExt(2 * x.width)).LShr(x.width).ZExt(x.width)
	}
	high, _ := bits.Mul64(x.word<<uint(64-x.width), y.word)
	return x.cut(high)
}

// MulHighSigned returns the high half of the signed product.
func (x Int) MulHighSigned(y Int) Int {
	high := x.MulHigh(y)
	if x.IsNegative() {
		high = high.Sub(y)
	}
	if y.IsNegative() {
		high = high.Sub(x)
	}
	return high
}

// UAddOverflows reports whether the unsigned sum does not fit.
func (x Int) UAddOverflows(y Int) bool { return x.Add(y).Compare(x) < 0 }

// SAddOverflows reports whether the signed sum does not fit.
func (x Int) SAddOverflows(y Int) bool {
	return x.IsNegative() == y.IsNegative() && x.Add(y).IsNegative() != x.IsNegative()
}

// USubOverflows reports whether the unsigned difference does not fit.
func (x Int) USubOverflows(y Int) bool { return x.Compare(y) < 0 }

// SSubOverflows reports whether the signed difference does not fit.
func (x Int) SSubOverflows(y Int) bool {
	return x.IsNegative() != y.IsNegative() && x.Sub(y).IsNegative() != x.IsNegative()
}

// UMulOverflows reports whether the unsigned product does not fit.
func (x Int) UMulOverflows(y Int) bool { return !x.MulHigh(y).IsZero() }

// SMulOverflows reports whether the signed product does not fit.
func (x Int) SMulOverflows(y Int) bool { return !x.MulHighSigned(y).Equal(x.Mul(y).AShr(x.width)) }

// LeadingZeros counts the zeros above the highest set bit.
func (x Int) LeadingZeros() int {
	if x.wide != nil {
		return x.width - x.wide.BitLen()
	}
	return x.width - bits.Len64(x.word)
}

// TrailingZeros counts the zeros below the lowest set bit.
func (x Int) TrailingZeros() int {
	switch {
	case x.IsZero():
		return x.width
	case x.wide != nil:
		return int(x.wide.TrailingZeroBits())
	}
	return bits.TrailingZeros64(x.word)
}

// OnesCount counts the set bits.
func (x Int) OnesCount() int {
	if x.wide == nil {
		return bits.OnesCount64(x.word)
	}
	count := 0
	for _, word := range x.wide.Bits() {
		count += bits.OnesCount(uint(word))
	}
	return count
}

// ReverseBits returns x with its bits in the opposite order.
func (x Int) ReverseBits() Int { return x.reverse(bits.Reverse64) }

// ReverseBytes returns x, whose width is a multiple of 8, with its bytes in the opposite order.
func (x Int) ReverseBytes() Int { return x.reverse(bits.ReverseBytes64) }

func (x Int) reverse(reverseWord func(uint64) uint64) Int {
	if x.wide == nil {
		return x.cut(reverseWord(x.word) >> uint(64-x.width))
	}
	words := x.Words()
	reversed := make([]uint64, len(words))
	for i, word := range words {
		reversed[len(words)-1-i] = reverseWord(word)
	}
	padded := 64 * len(words)
	return FromWords(padded, reversed).LShr(padded - x.width).ZExt(x.width)
}
