package sdag

import (
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/triple"
)

// Traits are the facts about a target that do not depend on the operation at hand.
type Traits struct {
	// MinIntBits is the width of the narrowest integer register other than i1: 16 or 32.
	MinIntBits int
	// Runtime says that libc, libm and libgcc can be called. Without them, division, conversion
	// and copying are expanded in line, and the rest is refused.
	Runtime bool
	// System says which libraries those are, and whether they emulate thread-local storage.
	System triple.Triple
	// Misaligned says that an access need not be aligned to its size.
	Misaligned bool
	// ReadsPadding says that a load of a vector may read as far as it is aligned, which stays within its page.
	ReadsPadding bool
	// CopyUnit is the widest type to copy and fill memory with.
	CopyUnit ir.Type
	// MaxCopyUnits bounds the number of stores that replace a memcpy or memset.
	MaxCopyUnits int
	// MinCmpXchgBits is the width of the narrowest cmpxchg. Narrower atomics work on the whole word.
	MinCmpXchgBits int
	// AtomicVectors says that the selector takes an atomic load of <2 x i64>, which unlike cmpxchg does not write.
	AtomicVectors bool
	// Conventions is nil if calls carry every value in the parts that hold it.
	Conventions Conventions
	// Predicates says that i1 has registers of its own, so inline asm and intrinsics take it as it is.
	Predicates bool
	// IntegerQuads says that fp128 is held as i128. The target must have refused all but its moves.
	IntegerQuads bool
	// SaturatingPacks says that vectors are narrowed by instructions that saturate, so lanes that are known
	// to fit are cheaper to truncate than others.
	SaturatingPacks bool
	// CheapShuffles says that a reduction should stay in vector registers to its last step.
	CheapShuffles bool
	// MaskRegisters says that [Target.Expand] may make a register of a mask from an i32 or i64 with a bit for
	// each lane, when it is offered that as an OpBitcast.
	MaskRegisters bool
	// CheapBranches says that a branch on `a && b` is better as two branches.
	CheapBranches bool
}

// Target is what the builder asks of a target. The answers hold for one function at a time, since
// each may have its own features.
type Target interface {
	Traits() Traits

	// Legal reports whether the selector takes op. t is the operands' type for a comparison, an
	// overflow test, OpMoveMask and the narrowings, and otherwise the result's. It is also asked
	// whether a float type has a register at all (OpPhi), and about OpAddrSpaceCast, OpJumpTable (of I64) and a
	// 16-byte OpCmpXchg or exchanging OpAtomicRMW (of I128).
	Legal(op ir.Op, t ir.Type) bool

	// LegalCast is Legal for the casts that involve floats or vectors, other than bitcast, and for
	// OpSumDistances and OpSumProducts.
	LegalCast(op ir.Op, from, to ir.Type) bool

	// Expand may lower an operation that is not legal better than the builder would, perhaps only
	// for certain arguments. It alone is offered OpReduce and OpHalfSum. It returns NoValue to decline.
	Expand(b *Builder, o Operation) ir.Value

	// VectorRegister returns the vector type, with t's lane type, of the registers that hold t, or
	// Void if t is held lane by lane. It is asked only about floats and lanes of 8, 16, 32 or 64 bits,
	// and a register type must give itself.
	VectorRegister(t ir.Type) ir.Type

	// NativeRMW reports whether the selector takes an atomicrmw of source type t. If not, it becomes
	// a loop around cmpxchg.
	NativeRMW(op ir.RMW, t ir.Type, resultUsed bool) bool

	// ReturnsInRegisters reports whether sig.Results fit the convention. If not, they are returned
	// through a hidden first argument that is marked sret. It may change a float's Type to x86_fp80.
	ReturnsInRegisters(sig *Signature) bool

	// CanTailCall reports whether a call in tail position may reuse the caller's frame.
	CanTailCall(caller, callee *Signature) bool
}

// Operation is a node to be, whose types are legal.
type Operation struct {
	Op    ir.Op
	Flags ir.Flags
	Type  ir.Type
	Aux   uint64
	Args  [3]ir.Value // padded with NoValue
}
