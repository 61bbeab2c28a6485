package x86

//go:generate go run ../../../tools/x86table instructions.txt instructions.gen.go

import (
	"github.com/gollc/gollc/internal/backend"
	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
)

// The pseudo-instructions, which the printer expands. The rows of instructions.txt follow them.
const (
	opCall          = mir.FirstTargetOpcode + iota // (callee, fixed registers...); detail: see callX87Results
	opTailCall                                     // (callee, fixed registers...); detail: how far the arguments moved
	opReturn                                       // (fixed registers...)
	opJumpIndirect                                 // (address); detail: 1 if no landing instruction awaits it
	opAddress                                      // (result, symbol): an address that one lea may not reach
	opFill                                         // (result, 0 or -1) in every bit of a vector register
	opBranch                                       // goes to the first successor if its test holds
	opMoveIf                                       // (result, otherwise, then) of vector registers, by a branch
	opCarryMask                                    // (result): all ones if the carry flag is set
	opCompareX87                                   // compares the top of the x87 stack with what is below, and pops both
	opTLSCall                                      // (result, symbol)
	opAlloca                                       // (result, bytes); detail: an ir.Align
	opSaveVectors                                  // (save area, count, registers...) of a variadic function
	opCheckGuard                                   // (guard, its copy in the frame)
	opCarryChain                                   // (result, x, y, carry out, carry in); detail: opAdc or opSbb
	opSanitizerTrap                                // detail: the kind of fault
	opSetJump                                      // (result, buffer)
	opLongJump                                     // (buffer)
	opInlineAsm                                    // Aux is the statement's index, not a shape
	lastPseudo      = opInlineAsm
)

var pseudoNames = [...]string{
	"call", "tailcall", "return", "jumpindirect", "address", "fill", "branch", "moveif", "carrymask", "comparex87",
	"tlscall", "alloca", "savevectors", "checkguard", "carrychain", "sanitizertrap", "setjump", "longjump", "asm",
}

func opcodeName(op mir.Opcode) string {
	if op <= lastPseudo {
		return pseudoNames[op-mir.FirstTargetOpcode]
	}
	return instructions[op].name
}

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
)

// In a row, these widths are shares of the instruction's own.
const (
	whole width = 64 + iota
	half
	quarter
	eighth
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

// instruction is a row of instructions.txt, which explains the traits.
type instruction struct {
	name, intelName string
	needs           backend.Features
	traits          trait
	numPlaces       int
	places          [4]place // as the two-address form prints them
}

// place gives an operand's width as a register and in memory, or 0 where it cannot be.
type place struct{ register, memory width }

type trait uint16

const (
	defines    trait = 1 << iota // "=" or "+"
	overwrites                   // "+"
	sse                          // it has both an SSE and a VEX form
	sized
	commutes
	keeps
	compares
	signs
	tests
	merges
	masks
	unaligned
	legacy
)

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

var condNames = [...]string{"o", "no", "b", "ae", "e", "ne", "be", "a", "s", "ns", "p", "np", "l", "ge", "le", "g"}

func (c cond) inverse() cond { return c ^ 1 }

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
)

var relocNames = [...]string{"", "@GOTPCREL", "@PLT", "@TPOFF", "@GOTTPOFF", "@DTPOFF", "@TLSGD", "@TLSLD", "@TLVP"}

// shape is the Aux of an instruction: what its operands alone do not tell the printer.
//
// An instruction that reads the flags carries the one that sets them, its test, whose operands
// follow its own. At most one operand is an address. That operand is the base, with the
// displacement in its Imm; the index, if any, is the very last operand, with the scale in its Imm.
type shape struct {
	width   width
	address uint8 // 1 + which operand is the address, or 0
	indexed bool
	locked  bool
	segment segment
	reloc   reloc

	cond      cond
	test      mir.Opcode // or mir.Nop
	testWidth width
	testAt    uint8 // its first operand

	detail int32 // 21 bits, for a pseudo-instruction or a fused multiply-add
}

const maxDetail = 1<<20 - 1

func either[T any](first bool, a, b T) T {
	if first {
		return a
	}
	return b
}

func bit(b bool) uint64 { return either[uint64](b, 1, 0) }

func (s *shape) pack() uint64 {
	return uint64(s.width) | uint64(s.address)<<6 | bit(s.indexed)<<9 | bit(s.locked)<<10 | uint64(s.segment)<<11 |
		uint64(s.reloc)<<13 | uint64(s.cond)<<17 | uint64(s.test)<<22 | uint64(s.testWidth)<<34 | uint64(s.testAt)<<40 |
		uint64(s.detail)<<43
}

func (s *shape) unpack(aux uint64) {
	s.width, s.address, s.indexed, s.locked = width(aux&63), uint8(aux>>6&7), aux>>9&1 != 0, aux>>10&1 != 0
	s.segment, s.reloc, s.cond = segment(aux>>11&3), reloc(aux>>13&15), cond(aux>>17&31)
	s.test, s.testWidth, s.testAt = mir.Opcode(aux>>22&4095), width(aux>>34&63), uint8(aux>>40&7)
	s.detail = int32(int64(aux) >> 43)
}
