package backend

import (
	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
)

// AsmTarget is what a CPU knows about the operands of inline assembly. The codes r, m, i, n, s, g
// and X mean the same everywhere, but the target still says which registers r stands for.
type AsmTarget interface {
	Machine() *mir.Machine

	// AsmRegister says which register a code, such as "r" or "{ax}" in lower case, gives to a
	// value of type t, which is legal unless the value has several parts, as an i128 does.
	AsmRegister(code string, t ir.Type) (AsmRegister, bool)
	// AsmImmediate reports whether one of the target's own codes accepts the constant v.
	AsmImmediate(code string, v ir.Value) bool
	// AsmMemory reports whether one of the target's own codes stands for memory.
	AsmMemory(code string) bool
	// AsmCondition reports whether a flag output may name the condition.
	AsmCondition(name string) bool
	// AsmClobber returns the registers that a clobber other than "memory" and "cc" names.
	AsmClobber(name string) (mir.RegSet, bool)

	// MoveAcross emits a move of a value of type t between registers of different banks.
	MoveAcross(to, from mir.VReg, t ir.Type)
	// AsmAddress returns the memory that v points to, as one operand: a register, slot, symbol or
	// nothing, with a displacement in Imm. It may always be just v's register.
	AsmAddress(v ir.Value) mir.Operand
	// LoadFrom and StoreTo emit an access to a slot, or to what AsmAddress gave, for a register that
	// holds a value of type t. A load extends with zeros.
	LoadFrom(value mir.VReg, t ir.Type, place mir.Operand, mem ir.Mem)
	StoreTo(place mir.Operand, value mir.VReg, t ir.Type, mem ir.Mem)
}

// AsmRegister is the register that a constraint asks for.
type AsmRegister struct {
	Class        mir.Class
	Fixed        bool // it must be Phys
	Stack        bool // it is Phys, the stack pointer, which is never allocated
	Pair         bool // a value of two parts is in Phys and Second
	Phys, Second mir.PReg
	Offset       int // of the value within a fixed register, in bytes: 1 for ah
}

// AsmPlace says how an operand of inline assembly is given.
type AsmPlace uint8

// The places of an operand. The comments describe its machine operand.
const (
	AsmInRegister AsmPlace = iota // KindReg or KindPhys
	AsmInMemory                   // what AsmAddress gave
	AsmConstant                   // KindImm for an integer, otherwise KindLeaf
	AsmFlag                       // a general register, which the printer sets to 0 or 1 afterwards
	AsmLabel                      // KindImm: which successor of the block
)

// AsmOperand describes an operand that a template may refer to.
type AsmOperand struct {
	Place     AsmPlace
	Type      ir.Type      // as in the source, but an integer for a pointer
	Code      string       // the constraint that was chosen
	Condition string       // of an AsmFlag
	Space     ir.AddrSpace // of an AsmInMemory
	Offset    int          // as in its AsmRegister

	second int // which machine operand has its second part, or 0
}

// AsmStatement is inline assembly after selection. Operands[i] describes the template's $i, which
// is also the i-th operand of the machine instruction.
type AsmStatement struct {
	*ir.InlineAsm
	Operands []AsmOperand
	// Memory is set if it may read or write memory that it does not name.
	Memory bool
}
