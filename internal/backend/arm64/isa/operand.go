package isa

import (
	"math/bits"

	"github.com/gollc/gollc/internal/mc"
)

// Registers. xN is number N, and vN is V0 + N.
const (
	SP mc.Reg = 31
	V0 mc.Reg = 32
	ZR mc.Reg = 64
)

// Shape says what an operand is: which part of a register, what kind of immediate or what kind of address.
type Shape uint8

// The shapes of registers.
const (
	Hidden Shape = iota // no operand
	RegW
	RegX
	RegB
	RegH
	RegS
	RegD
	RegQ
	Vec8B
	Vec16B
	Vec4H
	Vec8H
	Vec2S
	Vec4S
	Vec1D
	Vec2D
	Vec1Q
	Vec2H
	LaneB
	LaneH
	LaneS
	LaneD
	Lane4B
	Lane2H
)

// The shapes of addresses.
const (
	Offset      Shape = Lane2H + 1 + iota // [base, #offset]
	PreIndexed                            // [base, #offset]!
	PostIndexed                           // [base], #offset
	Indexed                               // [base, index], with the operand's modifier
	Strided                               // [base], index
)

// The shapes of immediates. From Condition on, each is a vocabulary of words.txt.
const (
	Number Shape = Strided + 1 + iota
	Float        // the bits of a float64
	Condition
	Barrier
	FullBarrier
	Prefetch
	Landing
	Synchronization
	Control
	ProcessorState
	SystemRegister
	CodeCache
	DataCache
	Translation
	Invalidation

	// listStep, times the length of a list of consecutive registers, is added to the shape of its first.
	listStep
)

// List returns the shape of n consecutive registers in braces.
func (s Shape) List(n int) Shape { return s + Shape(n)*listStep }

// Member returns the shape of a list's registers, and their number, which is 0 if s is no list.
func (s Shape) Member() (Shape, int) { return s % listStep, int(s / listStep) }

// IsAddress reports whether s is the shape of an address.
func (s Shape) IsAddress() bool { return s >= Offset && s <= Strided }

// IsLane reports whether s names one lane of a register.
func (s Shape) IsLane() bool { return s >= LaneB && s <= Lane2H }

// IsVector reports whether s names all the lanes of 64 or 128 bits.
func (s Shape) IsVector() bool { return s >= Vec8B && s <= Vec2D }

// Whole returns the vector of 128 bits that has the lanes of s.
func (s Shape) Whole() Shape { return Vec16B + (s-Vec8B)&^1 }

// LaneBits returns the width of each lane of a vector register's shape, or of a scalar in it.
func (s Shape) LaneBits() int {
	if s < RegB || s > Lane2H {
		return 0
	}
	return 8 << s.laneShift()
}

func log2Bytes(width int) Shape { return Shape(bits.TrailingZeros(uint(width)) - 3) }

// Scalar names the low bits of a vector register.
func Scalar(width int) Shape { return RegB + log2Bytes(width) }

// Vector names the low 64 or all 128 bits of a vector register, as lanes of the given width.
func Vector(width, total int) Shape { return Vec8B + 2*log2Bytes(width) + Shape(total/128) }

// Lane names one lane of the given width.
func Lane(width int) Shape { return LaneB + log2Bytes(width) }

// laneShift returns the logarithm of the bytes in each lane of a vector register's shape.
func (s Shape) laneShift() int {
	switch {
	case s >= Lane4B:
		return 2
	case s == Vec2H:
		return 1
	case s >= LaneB:
		return int(s - LaneB)
	case s >= Vec8B:
		return int(s-Vec8B) / 2
	}
	return int(s - RegB)
}

// Modifier is a shift or an extension that an instruction applies to an operand.
type Modifier uint8

// The modifiers. Shifts and extensions are each in the order of their encodings.
const (
	Unmodified Modifier = iota
	ByLSL
	ByLSR
	ByASR
	ByROR
	ByUXTB
	ByUXTH
	ByUXTW
	ByUXTX
	BySXTB
	BySXTH
	BySXTW
	BySXTX
	ByMSL // shifts ones in
)

// Detail is an [mc.Operand]'s Detail: a shape, a modifier, and a number that is the modifier's amount
// or else which lane.
type Detail uint32

// Ways of writing that change no value.
const (
	InHex Detail = 1 << (24 + iota)
	// ShowsZero writes an amount of 0, which the index of a byte encodes apart from no amount.
	ShowsZero
)

// Detailed returns the detail that has the given parts.
func Detailed(s Shape, m Modifier, number int) Detail {
	return Detail(s) | Detail(m)<<8 | Detail(uint8(number))<<16
}

// Shape returns the shape.
func (d Detail) Shape() Shape { return Shape(d) }

// Modifier returns the modifier.
func (d Detail) Modifier() Modifier { return Modifier(d >> 8) }

// Number returns the amount or the lane.
func (d Detail) Number() int { return int(uint8(d >> 16)) }

// Cond is a condition on the flags, numbered as it is encoded.
type Cond uint8

// The conditions.
const (
	EQ Cond = iota
	NE
	HS
	LO
	MI
	PL
	VS
	VC
	HI
	LS
	GE
	LT
	GT
	LE
	AL
)

// Inverse returns the condition that holds where c does not.
func (c Cond) Inverse() Cond { return c ^ 1 }

// Satisfying returns NZCV flags for which c holds.
func (c Cond) Satisfying() int64 {
	return [...]int64{EQ: 4, HS: 2, MI: 8, VS: 1, HI: 2, LT: 8, LE: 4}[c]
}
