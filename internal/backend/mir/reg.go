package mir

import (
	"iter"
	"math/bits"

	"github.com/gollc/gollc/internal/ir"
)

// VReg names a virtual register.
type VReg uint32

// NoVReg is the absence of a register.
const NoVReg VReg = 0

// PReg is a physical register, numbered by the target from 0 to 63.
type PReg uint8

// RegSet is a set of physical registers.
type RegSet uint64

// SetOf returns the set of the given registers.
func SetOf(regs ...PReg) RegSet {
	var set RegSet
	for _, r := range regs {
		set |= 1 << r
	}
	return set
}

// Has reports whether r is in the set.
func (s RegSet) Has(r PReg) bool { return s>>(r%64)&1 != 0 }

// Len returns the number of registers in the set.
func (s RegSet) Len() int { return bits.OnesCount64(uint64(s)) }

// First returns the lowest register of a set that is not empty.
func (s RegSet) First() PReg { return PReg(bits.TrailingZeros64(uint64(s))) }

// All yields the registers in ascending order.
func (s RegSet) All() iter.Seq[PReg] {
	return func(yield func(PReg) bool) {
		for ; s != 0 && yield(s.First()); s &= s - 1 {
		}
	}
}

// Class is an index into [Machine.Classes].
type Class uint8

// ClassInfo describes the registers that hold values of one size. Classes with the same Bank are
// views of the same registers: a Copy between them moves the low bytes.
type ClassInfo struct {
	Bank  uint8
	Order []PReg // the allocatable registers, best first
	Size  int    // bytes that a copy or spill moves
	Align ir.Align
	// CallsClobber holds callee-saved registers of which a call preserves too little for this class.
	CallsClobber RegSet
}

// Machine describes a target's registers to the allocator.
type Machine struct {
	Classes []ClassInfo
	Names   []string // by PReg, for all of them
	// Describe, if set, stands for the opcode and Aux of the target's instructions in dumps.
	Describe func(*Instr) string
	// Format, if set, gives the whole of one instead, from the text of each operand.
	Format func(in *Instr, operands []Operand, texts []string) string
}

// VRegInfo describes a virtual register.
type VRegInfo struct {
	Class Class
	// Remat, if not 0, is 1 + the index in Func.Constants of an instruction that computes the value
	// from nothing into its first operand. It may be repeated anywhere in place of a reload. Such a
	// register may lack a definition if only phis use it: it is then computed on their edges.
	Remat uint32
}
