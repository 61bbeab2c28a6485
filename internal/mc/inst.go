package mc

import "math/bits"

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

// The fixups of data, and of x86-64's instructions. A relative one counts from its own first byte,
// so the encoder takes the rest of the instruction off its offset: -4 for a call.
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

// DataOfSize returns the fixup for an absolute value of 1, 2, 4 or 8 bytes.
func DataOfSize(size int) FixupKind { return Data8 + FixupKind(bits.TrailingZeros(uint(size))) }

// Size returns the number of bytes that hold a fixup's bits.
func (k FixupKind) Size() int {
	switch {
	case k <= Relative64:
		return 1 << ((k - Data8) % 4)
	case k == Marker:
		return 0
	}
	return 4
}

// IsRelative reports whether a fixup counts from its own address, or for Page21 its own page.
func (k FixupKind) IsRelative() bool { return Relative8 <= k && k <= Page21 && k != Signed32 }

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

// AppendFixup adds a datum that waits for a value.
func (c *Code) AppendFixup(value Expr, kind FixupKind) {
	if value != (Expr{}) || kind.IsRelative() {
		c.Fixups = append(c.Fixups, Fixup{value, uint32(len(c.Bytes)), kind})
	}
	c.Bytes = append(c.Bytes, make([]byte, kind.Size())...)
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
	// Encode appends an instruction in its shortest form, with zeros where its fixups go. A branch that has forms of two lengths
	// gets the long one; see ShortBranch.
	Encode(code *Code, in *Inst)
	// ShortBranch returns the first byte of in's form with a one-byte displacement, if it has one.
	// It is asked only of an instruction for which Encode made one fixup, a Call32 or Relative32.
	ShortBranch(in *Inst) (opcode byte, ok bool)
	// AppendNops appends size bytes of the fewest instructions that do nothing.
	AppendNops(out []byte, size int) []byte
}
