package mc

// DwarfReg is a register, in the DWARF numbering of its CPU.
type DwarfReg uint16

// StepKind says what an [UnwindStep] does.
type StepKind uint8

// The kinds of step. The CFA is the caller's stack pointer.
const (
	SetCFA            StepKind = iota + 1 // it is now Reg + Offset
	SavedAt                               // the caller's Reg is now at the CFA + Offset
	Restored                              // Reg holds the caller's value again
	ToggleSignedState                     // the return address has just been signed, or authenticated
)

// UnwindStep says how the instruction before it changed the way to the caller's frame. Each format
// of unwind tables is made from the same steps.
type UnwindStep struct {
	Kind   StepKind
	Reg    DwarfReg
	Offset int64
}
