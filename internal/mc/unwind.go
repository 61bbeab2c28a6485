package mc

// DwarfReg is a register, in the DWARF numbering of its CPU.
type DwarfReg uint16

// StepKind says what an [UnwindStep] does.
type StepKind uint8

// The steps that a target's passes take. The CFA is the caller's stack pointer.
const (
	SetCFA            StepKind = iota + 1 // it is now Reg + Offset
	SavedAt                               // the caller's Reg is now at the CFA + Offset
	Restored                              // Reg holds the caller's value again
	ToggleSignedState                     // the return address has just been signed, or authenticated
	SignsWithKeyB                         // it is signed with AArch64's second key, throughout the function
	EndPrologue                           // the frame is complete; every prologue ends with this step

	// The rest are shorter forms, and what only assembly asks for.
	SetCFAOffset
	SetCFARegister
	AdjustCFA       // by Offset
	SavedAtFromBase // Reg is at Offset from the register that the CFA counts from
	SavedInRegister // Reg is in the register whose number is Offset
	Undefined       // Reg is lost
	SameValue       // Reg is unchanged
	RememberState   // pushes all the rules
	RestoreState    // pops them
	Escape          // Offset is one byte of DWARF's own instructions
	SignalFrame     // the function is a signal's trampoline
	ReturnColumn    // Reg holds the return address
	NoInitialRules  // the frame does not start as a call leaves it

	// Windows is told instead what each instruction of the prologue does. Offsets count from the stack
	// pointer as the prologue leaves it.
	Pushed             // Reg
	Allocated          // Offset bytes
	SetFrameBase       // Reg is now the stack pointer + Offset
	SavedInFrame       // Reg, at Offset
	SavedVectorInFrame // likewise
	PushedMachineFrame // by an interrupt; Offset is 1 if it has an error code

	NumStepKinds
)

// Takes reports whether a format's unwind tables are made from a kind of step.
func (f Format) Takes(kind StepKind) bool {
	return kind == EndPrologue || (kind >= Pushed) == (f == COFF)
}

// FramePrefix returns what the directives that describe frames start with.
func (f Format) FramePrefix() string {
	if f == COFF {
		return ".seh_"
	}
	return ".cfi_"
}

// StepOperands says which fields of a step its kind uses.
type StepOperands uint8

// The operands of steps.
const (
	TakesReg StepOperands = 1 << iota
	TakesOffset
	TakesSecondReg // in Offset
)

// StepForms gives the directive for each kind of step, after [Format.FramePrefix], or "" if there is none.
var StepForms = [NumStepKinds]struct {
	Name     string
	Operands StepOperands
}{
	SetCFA: {"def_cfa", TakesReg | TakesOffset}, SavedAt: {"offset", TakesReg | TakesOffset}, Restored: {"restore", TakesReg},
	ToggleSignedState: {"negate_ra_state", 0}, SignsWithKeyB: {"b_key_frame", 0},
	SetCFAOffset: {"def_cfa_offset", TakesOffset}, SetCFARegister: {"def_cfa_register", TakesReg},
	AdjustCFA: {"adjust_cfa_offset", TakesOffset}, SavedAtFromBase: {"rel_offset", TakesReg | TakesOffset},
	SavedInRegister: {"register", TakesReg | TakesSecondReg}, Undefined: {"undefined", TakesReg}, SameValue: {"same_value", TakesReg},
	RememberState: {"remember_state", 0}, RestoreState: {"restore_state", 0}, Escape: {"escape", TakesOffset},
	SignalFrame: {"signal_frame", 0}, ReturnColumn: {"return_column", TakesReg},

	Pushed: {"pushreg", TakesReg}, Allocated: {"stackalloc", TakesOffset}, SetFrameBase: {"setframe", TakesReg | TakesOffset},
	SavedInFrame: {"savereg", TakesReg | TakesOffset}, SavedVectorInFrame: {"savexmm", TakesReg | TakesOffset},
	PushedMachineFrame: {"pushframe", 0}, EndPrologue: {"endprologue", 0},
}

// UnwindStep says how the instruction before it changed the way to the caller's frame. Each format
// of unwind tables is made from the same steps.
type UnwindStep struct {
	Kind   StepKind
	Reg    DwarfReg
	Offset int64
}

// Encoding says how unwind and exception tables hold a pointer.
type Encoding uint8

// An encoding is a size, and perhaps a base and Indirect.
const (
	Pointer Encoding = 0x00
	ULEB    Encoding = 0x01
	UData4  Encoding = 0x03
	SData4  Encoding = 0x0b
	SData8  Encoding = 0x0c

	FromHere Encoding = 0x10
	Indirect Encoding = 0x80 // it leads to a word that holds the pointer
	Omitted  Encoding = 0xff
)

// On COFF a routine is always at an offset from the image, and its encoding says when it is called.
const (
	OnException Encoding = 1 << iota // in the search for a handler
	OnUnwind
)
