package ir

// Value names a node of a [Func].
type Value uint32

// NoValue is the absence of a node.
const NoValue Value = 0

// Origin is an index into [Func.Sites]. Whatever is made from an instruction, down to machine
// code, keeps its origin. Origin 0 is the function's header; the readers number the
// instructions from 1 in source order.
type Origin uint32

// Site is the place of an input instruction.
type Site struct {
	Pos  Pos
	Loc  MD // its !dbg location
	Loop MD // the !llvm.loop of a branch
	// InlinedAt is the call that gollc inlined to bring the instruction here, or 0. It continues
	// the chain of inlinedAt in Loc, and tells the copies of one callee apart.
	InlinedAt Origin
	// NoLine says that the instruction was merged or moved: it is in Loc's scope, but on line 0.
	NoLine bool
	// StaysRolled says that the loop which this branch closes is left over from unrolling, and is not to be unrolled again.
	StaysRolled bool
}

// Node is an instruction, a parameter or a constant. Op, Flags, Type and Aux of an instruction
// may be changed in place; use the methods of [Func] for the rest.
type Node struct {
	Op     Op
	Flags  Flags
	Type   Type
	Aux    uint64
	Block  Block // NoBlock for a constant; the entry block for a parameter, which is in no list
	Origin Origin

	args, numArgs uint32 // a window of Func.args
	firstUse      useIndex
	numUses       uint32
	prev, next    Value
}

// Flags are the optional promises and permissions of an instruction.
type Flags uint16

// The flags.
const (
	NUW Flags = 1 << iota
	NSW       // nusw on a getelementptr
	Exact
	Disjoint
	NNeg
	SameSign
	InBounds // always together with NSW
	ZeroPoison
	NNaN
	NInf
	NSZ
	ARcp
	Contract
	AFn
	Reassoc

	FastMath    = NNaN | NInf | NSZ | ARcp | Contract | AFn | Reassoc
	PoisonFlags = NUW | NSW | Exact | Disjoint | NNeg | SameSign | InBounds | ZeroPoison | NNaN | NInf
)

// Has reports whether every flag in want is set.
func (f Flags) Has(want Flags) bool { return f&want == want }

// FMAForm says which inputs a fused multiply-add negates.
type FMAForm uint8

// The bits of an FMAForm.
const (
	NegateAddend FMAForm = 1 << iota
	NegateProduct
)

// Pred returns the predicate of a comparison.
func (n *Node) Pred() Pred { return Pred(n.Aux) }

// Mem returns the details of a memory access.
func (n *Node) Mem() Mem { return Mem(n.Aux) }

// SourceType returns the source element type of a getelementptr.
func (n *Node) SourceType() Type { return Type(n.Aux) }

// AllocaAux returns the Aux of an alloca.
func AllocaAux(t Type, align Align) uint64 { return uint64(t) | uint64(align)<<32 }

// Allocated returns the element type and alignment of an alloca.
func (n *Node) Allocated() (Type, Align) { return Type(n.Aux), Align(n.Aux >> 32) }

// CastSpacesAux returns the Aux of an addrspacecast in the DAG, where pointers are integers.
func CastSpacesAux(from, to AddrSpace) uint64 { return uint64(from) | uint64(to)<<32 }

// CastSpaces returns the address spaces of an addrspacecast in the DAG.
func (n *Node) CastSpaces() (from, to AddrSpace) { return AddrSpace(n.Aux), AddrSpace(n.Aux >> 32) }
