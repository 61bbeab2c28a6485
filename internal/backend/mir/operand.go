package mir

import "github.com/gollc/gollc/internal/ir"

// Kind says what an [Operand] is.
type Kind uint8

// The kinds of operand.
const (
	KindNone  Kind = iota // a placeholder, such as the index that an address lacks
	KindReg               // ID is a VReg; Phys is its register once allocated
	KindPhys              // Phys is a register that is never allocated, such as the stack pointer
	KindImm               // Imm
	KindSlot              // ID is a SlotID, and Imm an offset into it
	KindLeaf              // ID is a constant of the DAG, such as a global, and Imm a further offset
	KindPool              // ID is an index into Func.Pool
	KindTable             // ID is an index into Func.Tables
	KindBlock             // ID is a BlockID; only after layout
	KindTemp              // ID is a Temp; likewise
)

// Role says how an instruction treats a register operand. An instruction reads its uses, then
// destroys its Clobbers, then writes its definitions.
type Role uint8

// The parts of a role. Without Defined, the operand is a use.
const (
	Defined Role = 1 << iota
	// Early marks a definition that is written before the uses are read, so that it shares a register
	// with none of them, other than one it is tied to, nor with a clobber. Scratch registers are early
	// definitions that nothing uses.
	Early
	// Fixed demands the register Phys. One value may be used in several fixed registers at once.
	Fixed
	// Tied marks a definition that must have the register of the use at index Tie.
	Tied
	// Hinted marks a definition that is cheaper in the register of the use at index Tie, or a use
	// that would serve it as well.
	Hinted
	// MayBeSlot marks a use that allocation may turn into a KindSlot instead of reloading it. It does
	// so for at most one operand of an instruction, and never for a tied one.
	MayBeSlot
	// Late marks a use that must survive the clobbers and share a register with no definition.
	Late
)

// Operand is an argument or result of an instruction.
type Operand struct {
	Kind Kind
	Role Role
	Phys PReg
	Tie  uint8
	ID   uint32
	Imm  int64
}

// Use reads r.
func Use(r VReg) Operand { return Operand{Kind: KindReg, ID: uint32(r)} }

// Def writes r.
func Def(r VReg) Operand { return Operand{Kind: KindReg, Role: Defined, ID: uint32(r)} }

// Phys names a register that is never allocated.
func Phys(r PReg) Operand { return Operand{Kind: KindPhys, Phys: r} }

// Imm is an immediate.
func Imm(x int64) Operand { return Operand{Kind: KindImm, Imm: x} }

// InSlot names a place in a stack slot.
func InSlot(slot SlotID, offset int64) Operand {
	return Operand{Kind: KindSlot, ID: uint32(slot), Imm: offset}
}

// Leaf names a constant of the DAG, plus an offset.
func Leaf(v ir.Value, offset int64) Operand {
	return Operand{Kind: KindLeaf, ID: uint32(v), Imm: offset}
}

// With returns o with more parts to its role.
func (o Operand) With(role Role) Operand {
	o.Role |= role
	return o
}

// In returns o fixed to a register.
func (o Operand) In(r PReg) Operand {
	o.Phys = r
	return o.With(Fixed)
}

// AppendFixed appends an operand that has v in r.
func AppendFixed(operands []Operand, v VReg, role Role, r PReg) []Operand {
	operands = append(operands, Operand{})
	o := &operands[len(operands)-1]
	o.Kind, o.Role, o.Phys, o.ID = KindReg, role|Fixed, r, uint32(v)
	return operands
}

// TiedTo returns the definition o tied to the use at index i.
func (o Operand) TiedTo(i int) Operand {
	o.Tie = uint8(i)
	return o.With(Tied)
}

// HintedBy returns the definition o with a preference for the register of the use at index i.
func (o Operand) HintedBy(i int) Operand {
	o.Tie = uint8(i)
	return o.With(Hinted)
}

// VReg returns the register of a KindReg.
func (o Operand) VReg() VReg { return VReg(o.ID) }

// Slot returns the slot of a KindSlot.
func (o Operand) Slot() SlotID { return SlotID(o.ID) }

// Value returns the constant of a KindLeaf.
func (o Operand) Value() ir.Value { return ir.Value(o.ID) }

// IsDef reports whether o is a register that the instruction writes.
func (o Operand) IsDef() bool { return o.Role&Defined != 0 }

// IsUse reports whether o is an allocatable register that the instruction reads.
func (o Operand) IsUse() bool { return o.Kind == KindReg && !o.IsDef() }
