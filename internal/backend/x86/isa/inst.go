package isa

import (
	"math/bits"

	"github.com/gollc/gollc/internal/mc"
)

// Mode is the Mode of an [mc.Inst]. Its low byte is the width: the size of the operands that vary.
type Mode uint32

// What a Mode may have.
const (
	Lock Mode = 1 << (12 + iota)
	Rep
	RepNE
	NoTrack
	Twin // the VEX or EVEX form of an SSE instruction, whose mnemonic adds a v
	WantVEX
	WantVEX3
	WantEVEX
	Zeroing // the lanes that the mask leaves out are cleared

	condAt, maskAt, roundingAt = 8, 21, 24

	evexModes = WantEVEX | Zeroing | 7<<maskAt | 7<<roundingAt
)

// Rounding is what an EVEX form puts in place of the rules in MXCSR.
type Rounding uint8

// The roundings. Each but the first also suppresses exceptions.
const (
	AsUsual Rounding = iota
	ToNearest
	Down
	Up
	ToZero
	Quietly
)

// CondMode returns the part of a Mode for a condition code, from 0 to 15.
func CondMode(code uint8) Mode { return Mode(code) << condAt }

// MaskMode returns the part of a Mode for a mask register.
func MaskMode(k mc.Reg) Mode { return Mode(number(k)) << maskAt }

// Mode returns the part of a Mode for a rounding.
func (r Rounding) Mode() Mode { return Mode(r) << roundingAt }

// Width returns the size of the operands that vary.
func (m Mode) Width() Size { return Size(m) }

func (m Mode) cond() byte         { return byte(m >> condAt & 15) }
func (m Mode) mask() byte         { return byte(m >> maskAt & 7) }
func (m Mode) rounding() Rounding { return Rounding(m >> roundingAt & 7) }

var condNames = [...]string{"o", "no", "b", "ae", "e", "ne", "be", "a", "s", "ns", "p", "np", "l", "ge", "le", "g"}

// CondName returns the end of the mnemonics for a condition code.
func CondName(code uint8) string { return condNames[code] }

// Register returns an operand that is a register.
func Register(r mc.Reg) mc.Operand { return mc.Operand{Kind: mc.Register, Reg: r} }

// Immediate returns an operand that is a number, or an address as one.
func Immediate(e mc.Expr) mc.Operand { return mc.Operand{Kind: mc.Immediate, Expr: e} }

// Target returns an operand that is where a branch goes.
func Target(e mc.Expr) mc.Operand { return mc.Operand{Kind: mc.Immediate, Expr: e, Detail: isTarget} }

const isTarget = 1

// Address is a place in memory. Each of its registers may be absent.
type Address struct {
	Displacement         mc.Expr
	Segment, Base, Index mc.Reg
	Scale                uint8 // of the index: 1, 2, 4 or 8
}

// The Detail of memory has a byte for each of these.
const scaleAt, segmentAt, sizeAt, broadcastAt = 0, 8, 16, 24

// Memory returns an operand that is so many bytes at an address. The size may be 0, as for lea.
func Memory(a *Address, size Size) mc.Operand {
	detail := uint32(bits.TrailingZeros8(a.Scale)&3)<<scaleAt | uint32(a.Segment)<<segmentAt | uint32(size)<<sizeAt
	return mc.Operand{Kind: mc.Memory, Expr: a.Displacement, Reg: a.Base, Index: a.Index, Detail: detail}
}

// Broadcast returns an operand that is one lane in memory, repeated to fill so many bytes.
func Broadcast(a *Address, lane, size Size) mc.Operand {
	o := Memory(a, lane)
	o.Detail |= uint32(size/lane) << broadcastAt
	return o
}

func shiftOf(o *mc.Operand) byte     { return byte(o.Detail >> scaleAt) }
func segmentOf(o *mc.Operand) mc.Reg { return mc.Reg(o.Detail >> segmentAt) }
func sizeOf(o *mc.Operand) Size      { return Size(o.Detail >> sizeAt) }
func broadcastOf(o *mc.Operand) Size { return Size(o.Detail >> broadcastAt) }
