package ir

// Notes hold what only the printer needs. The readers fill them in on request, and no pass has to
// keep them up to date.

// ModuleNotes are the parts of a module's text that the compiler does not act on.
type ModuleNotes struct {
	NamedTypes    []Type
	NamedMetadata []string // the names
}

// GlobalNotes are the parts of a global's text that the compiler does not act on.
type GlobalNotes struct {
	Sanitizers []string
	// Superseded marks the declaration of an intrinsic whose calls were given a newer form.
	Superseded bool
	// Dropped marks a function that the optimiser has done away with, though metadata may name it.
	Dropped bool
}

// FuncNotes are the parts of a body's text that the compiler does not act on.
type FuncNotes struct {
	Instrs map[Value]*InstrNotes
}

// InstrNotes are the hints on one instruction. They lapse if its opcode or type changes.
type InstrNotes struct {
	Op          Op
	Type        Type
	Attachments []Attachment // all but !dbg
	Keywords    string       // inalloca and swifterror
	Call        *Call        // the call that an intrinsic's opcode was made from
}

// NotesOn returns the notes on v, adding them if it has none.
func (f *Func) NotesOn(v Value) *InstrNotes {
	if f.Notes.Instrs == nil {
		f.Notes.Instrs = map[Value]*InstrNotes{}
	}
	if f.Notes.Instrs[v] == nil {
		f.Notes.Instrs[v] = &InstrNotes{Op: f.Op(v), Type: f.Type(v)}
	}
	return f.Notes.Instrs[v]
}
