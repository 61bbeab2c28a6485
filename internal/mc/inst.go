package mc

// Opcode is a row of a CPU's instruction table.
type Opcode uint16

// Reg is a register, in its CPU's numbering.
type Reg uint8

// OperandKind says what an [Operand] is.
type OperandKind uint8

// The kinds of operand.
const (
	Register  OperandKind = iota + 1 // Reg
	Immediate                        // Expr, which may also be the target of a branch
	Memory                           // Reg + Index + Expr
)

// Operand is an operand of an [Inst].
type Operand struct {
	Expr
	Kind       OperandKind
	Reg, Index Reg
	// Detail belongs to the CPU: a scale, segment, shift, extension, arrangement or lane.
	Detail uint32
}

// Inst is one machine instruction.
type Inst struct {
	Op    Opcode
	Count uint8 // of Operands
	// Mode belongs to the CPU: what a row leaves open, such as a width, a condition or a prefix.
	Mode     uint32
	Operands [5]Operand
}

// FixupKind says which bits of an instruction or datum a [Fixup] fills in, and whether they count
// from their own address. With the variant, it decides the relocation in each format.
type FixupKind uint8

// The fixups of data, and of x86-64's instructions. A relative one counts from its own first byte.
const (
	Data8 FixupKind = iota + 1
	Data16
	Data32
	Data64
	Relative8
	Relative16
	Relative32
	Relative64
	Signed32       // an absolute address that the processor sign-extends
	Call32         // the target of a call or jump
	Relaxable32    // a use of the GOT that the linker may rewrite
	RelaxableRex32 // likewise, after a REX prefix
	LoadRex32      // likewise, in a movq that loads the entry
)

// The fixups of AArch64's instructions.
const (
	Call26 FixupKind = 64 + iota
	Jump26
	Branch19
	Branch14
	Literal19
	Address21
	Page21
	Add12
	Access8 // an offset of 12 bits, scaled by an access of this many bits
	Access16
	Access32
	Access64
	Access128
	MoveWide16
	Marker // fills nothing in, and only tells the linker of the instruction
)

// Fixup is a place in code or data that waits for the value of an expression.
type Fixup struct {
	Expr
	At   uint32
	Kind FixupKind
}

// Code is a run of encoded instructions and data.
type Code struct {
	Bytes  []byte
	Fixups []Fixup
}

// Names spells symbols for one file format.
type Names interface {
	// AppendExpr appends an expression, with its variant as the format writes it.
	AppendExpr(out []byte, e Expr) []byte
}

// InstructionSet is what the writers need of a CPU. Its methods only read its table.
type InstructionSet interface {
	// AppendText appends an instruction as assembly, from its indentation to before the line's end.
	AppendText(out []byte, in *Inst, names Names) []byte
	// Encode appends an instruction in its shortest form. A branch that has forms of two lengths
	// gets the long one; see ShortBranch.
	Encode(code *Code, in *Inst)
	// ShortBranch returns the first byte of in's form with a one-byte displacement, if it has one.
	ShortBranch(in *Inst) (opcode byte, ok bool)
	// AppendNops appends size bytes of the fewest instructions that do nothing.
	AppendNops(out []byte, size int) []byte
}
