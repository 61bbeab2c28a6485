package mir

import "github.com/gollc/gollc/internal/ir"

// Opcode says what an instruction does. Targets number theirs from FirstTargetOpcode.
type Opcode uint16

// The instructions that every target prints.
const (
	// Nop prints nothing. With a definition, it leaves that register undefined.
	Nop Opcode = iota
	// Copy (to, from) moves a value within one bank. After allocation either operand, but not both, may
	// be a KindSlot, and Aux is the Class to move.
	Copy
	// Receive defines the fixed registers in which values arrive, and prints nothing. It is the first
	// instruction of the entry block or of a landing pad, and nothing may be put before it.
	Receive
	// Jump goes to the block's only successor.
	Jump
	// Unreachable ends a block that control never leaves.
	Unreachable
	// Label places the [Temp] in Aux. It appears only after layout, as does Unwind.
	Label
	// Unwind stands where the step Func.Steps[Aux] takes effect.
	Unwind

	FirstTargetOpcode
)

// IsPrinted reports whether an instruction is the target's to write, once the late passes are done.
func (op Opcode) IsPrinted() bool { return op != Nop && op != Receive && op != Label && op != Unwind }

// Flags are what shared passes need to know about an instruction.
type Flags uint16

// The flags.
const (
	// Commutes lets allocation exchange operands 1 and 2, to suit a tie or a reload.
	Commutes Flags = 1 << iota
	// Calls marks a call that returns here. If it is a terminator with two successors, the second is
	// where it unwinds to; its definitions reach only the first.
	Calls
	// Returns marks a terminator that leaves the function, by a return or a tail call. The epilogue
	// runs just before it, so its operands must be fixed to registers that are not callee-saved.
	Returns
	// Indirect marks the terminator of an indirectbr. It goes to the label of a block's Taken, so a
	// block can be put on its edge only by taking that label over.
	Indirect
	// UsesFrame marks an instruction that needs the prologue though it names no slot and calls nothing.
	UsesFrame
	// NoDuplicate forbids copying the instruction.
	NoDuplicate
)

// Instr is a machine instruction. A terminator may define registers only if each of its
// successors has no other predecessor.
type Instr struct {
	Op       Opcode
	Flags    Flags
	Origin   ir.Origin
	Aux      uint64
	Clobbers RegSet

	first, count uint32 // a window of Func.operands
}

// NewInstr returns an instruction whose operands are stored in f. The caller places it.
func (f *Func) NewInstr(op Opcode, aux uint64, operands ...Operand) Instr {
	in := Instr{Op: op, Aux: aux}
	f.SetOperands(&in, operands...)
	return in
}

// SetOperands gives in new operands. An instruction is quicker to fill in where it lies than to copy there,
// since the processor cannot pass several narrow stores on to one wide load.
func (f *Func) SetOperands(in *Instr, operands ...Operand) {
	in.first, in.count = uint32(len(f.operands)), uint32(len(operands))
	f.operands = append(ir.WithRoom(f.operands, len(operands)), operands...)
}

// Clone returns a copy of in with operands of its own.
func (f *Func) Clone(in Instr) Instr {
	f.SetOperands(&in, f.Operands(&in)...)
	return in
}

// Narrow leaves in with count of its operands, from the given one on.
func (in *Instr) Narrow(from, count int) { in.first, in.count = in.first+uint32(from), uint32(count) }

// AppendClones adds copies of instructions to f.Instrs. No two instructions in use may share their
// operands, since a target's peepholes change them in place.
func (f *Func) AppendClones(code []Instr) {
	for _, in := range code {
		f.Instrs = append(f.Instrs, f.Clone(in))
	}
}

// Operands returns the operands of in, which may be changed until an instruction is added.
func (f *Func) Operands(in *Instr) []Operand {
	start := int(in.first)
	end := start + int(in.count)
	return f.operands[start:end:end]
}
