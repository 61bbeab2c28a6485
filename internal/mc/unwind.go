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

	NumStepKinds
)

// StepOperands says which fields of a step its kind uses.
type StepOperands uint8

// The operands of steps.
const (
	TakesReg StepOperands = 1 << iota
	TakesOffset
	TakesSecondReg // in Offset
)

// StepForms gives the directive for each kind of step, after ".cfi_", or "" if there is none.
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
