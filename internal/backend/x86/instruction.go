package x86

import (
	"github.com/gollc/gollc/internal/backend"
	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
)

// width is the size of an operand or operation in bytes.
type width uint8

const (
	w8   width = 1
	w16  width = 2
	w32  width = 4
	w64  width = 8
	w80  width = 10
	w128 width = 16
	w256 width = 32
	w512 width = 64
)

// In a row, these widths are shares of the instruction's own.
const (
	whole width = 128 + iota
	half
	quarter
	eighth
	unsized width = whole + 8
)

// widthOf returns the width at which instructions work on a legal type.
func widthOf(t ir.Type) width {
	if t == ir.I1 {
		return w32
	}
	return width(t.TotalBits() / 8)
}

func (w width) bits() int { return 8 * int(w) }

// within resolves a row's width for an instruction of width own.
func (w width) within(own width) width {
	if w >= whole {
		return own >> (w - whole)
	}
	return w
}

// instruction is a row of isa/instructions.txt, which explains the traits.
type instruction struct {
	needs     backend.Features
	evexNeeds backend.Features // for its EVEX form; 0 if it has none
	traits    trait
	latency   uint8
	lane      width // that its EVEX form can broadcast, or 0
	numPlaces uint8
	places    [4]place // as the two-address form has them
}

// place gives an operand's width as a register and in memory, or 0 where it cannot be.
type place struct{ register, memory width }

type trait uint32

const (
	defines    trait = 1 << iota // "=" or "+"
	overwrites                   // "+"
	stores                       // its result is in memory
	sse                          // it has both an SSE and a VEX form
	legacy                       // it has only the first
	masks                        // that takes its last input in xmm0
	branches                     // its immediate is where it goes
	commutes
	keeps
	compares
	signs
	tests
	reads
	hidden
	merges
	unaligned
	latecomer
	onlyEVEX
	lanewise // its width is that of a vector
	maskable
	rounds
	quiets // it can suppress exceptions, but does not round
	yieldsMask
	reshapes  // the lanes that it masks are not of the size that it broadcasts
	halfIndex // the indices of its gather or scatter fill half of its width
)

// rowOf returns the row for an opcode, or an empty one for a pseudo-instruction.
func rowOf(op mir.Opcode) *instruction { return &instructions[either(op < firstPseudo, op, mir.Nop)] }

func (row *instruction) has(t trait) bool { return row.traits&t != 0 }

// firstInput returns the place of the first input of an instruction that has a result register.
func (row *instruction) firstInput() int {
	if row.traits&(defines|overwrites) == defines {
		return 1
	}
	return 0
}

// cond is a condition code. Flipping the low bit inverts it.
type cond uint8

const (
	condO cond = iota
	condNO
	condB
	condAE
	condE
	condNE
	condBE
	condA
	condS
	condNS
	condP
	condNP
	condL
	condGE
	condLE
	condG
	condOrderedE    // E and NP, which takes two instructions to read
	condUnorderedNE // NE or P
)

func (c cond) inverse() cond { return c ^ 1 }

// swapped returns the condition for a comparison whose operands are exchanged, if there is one.
func (c cond) swapped() (cond, bool) {
	switch c &^ 1 {
	case condB, condBE:
		return c ^ condB ^ condA, true
	case condL, condLE:
		return c ^ condL ^ condG, true
	}
	return c, c&^1 == condE
}

// segment is a segment override.
type segment uint8

const (
	noSegment segment = iota
	segmentGS
	segmentFS
	segmentSS
)

// reloc says what a symbol stands for in an operand.
type reloc uint8

const (
	relocDirect reloc = iota
	relocGOT
	relocPLT
	relocTPOff
	relocGOTTPOff
	relocDTPOff
	relocTLSGD
	relocTLSLD
	relocTLVP
	relocSection // the offset within its section, on Windows
)

// prefix changes what an instruction does.
type prefix uint8

const (
	noPrefix prefix = iota
	prefixLock
	prefixRep
	prefixNoTrack
	prefixAddress32
)

func either[T any](first bool, a, b T) T {
	if first {
		return a
	}
	return b
}

func bit(b bool) uint64 { return either[uint64](b, 1, 0) }
