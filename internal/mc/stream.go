package mc

import (
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/triple"
)

// Stream takes the contents of one piece of a file. Each method is one line of assembly, and has that
// line's meaning. A piece starts in no section, and nothing but its symbols is visible to another.
type Stream interface {
	// Enter makes s the current section.
	Enter(s Section)
	// Align pads the current section.
	Align(a Alignment)

	// Define gives a symbol or label the current place.
	Define(s Symbol)
	// Assign makes a symbol stand for a value.
	Assign(s Symbol, value Expr)
	// Declare gives a symbol one more attribute.
	Declare(s Symbol, a Attribute)
	// Size gives the size of what an ELF symbol names.
	Size(s Symbol, size Expr)
	// Common asks the linker for zeros, which all that ask by the same name will share.
	Common(s Symbol, size uint64, align ir.Align)
	// Reserve defines a symbol with zeros in a blank section, which does not become the current one.
	Reserve(in Section, s Symbol, size uint64, align ir.Align)

	// Inst adds an instruction, which the caller may change afterwards.
	Inst(in *Inst)
	// Data adds a value. Its kind is one from Data8 to Relative64.
	Data(value Expr, kind FixupKind)
	// Bits adds the 1, 2, 4 or 8 low bytes of a number that reads best in hexadecimal.
	Bits(bits uint64, size int)
	// Bytes adds a string, and a zero after it if it is terminated.
	Bytes(text string, terminated bool)
	// Fill adds many copies of a byte, at no cost for each if it is 0.
	Fill(count uint64, value byte)
	// LEB adds a number, or the distance between two places in one section of this piece, in as few
	// bytes as DWARF's encoding needs.
	LEB(value Expr, signed bool)

	// BeginFrame and EndFrame enclose code that the unwinder is told about. Only COFF needs its name.
	BeginFrame(function Symbol)
	EndFrame()
	// Unwind adds a step to the current frame.
	Unwind(step UnwindStep)
	// Personality names the routine that the unwinder calls for the current frame, and LSDA its table.
	Personality(routine Symbol, encoding Encoding)
	LSDA(table Symbol, encoding Encoding)
	// HandlerData stands for LSDA on COFF. It enters the place where the routine looks for its table.
	HandlerData()

	// SourceFile numbers a file for the line table, from 1.
	SourceFile(number uint32, path string)
	// Row says where in the source the code that follows comes from.
	Row(row Row)

	// Note says something that adds no bytes to the current section.
	Note(n Note)
}

// Alignment asks for padding.
type Alignment struct {
	To      ir.Align
	Filled  bool // with Fill; otherwise with nops in code, and zeros elsewhere
	Fill    byte
	MaxSkip uint32 // if not 0, there is no padding where more would be needed
}

// Attribute is a set of facts about a symbol.
type Attribute uint32

// The attributes.
const (
	Global Attribute = 1 << iota
	// Significant says that the program may compare the symbol's address, so that the linker must not
	// fold what it names with an equal. Only an object records it, since GNU as has no such directive.
	Significant

	// ELF's. COFF has Weak and FunctionType, with which Local may come in one call.
	Weak
	Local
	Hidden
	Protected
	Internal
	FunctionType
	ObjectType
	IFuncType
	TLSType
	UniqueType

	// Mach-O's.
	PrivateExtern
	WeakReference
	WeakDefinition
	WeakCanBeHidden
	NoDeadStrip
	AltEntry
	Cold

	lastAttribute = Cold
)

// AttributeNames spells each attribute, by the number of its bit: as a directive, or as an operand of .type.
var AttributeNames = [...]string{
	".globl", ".addrsig_sym", ".weak", ".local", ".hidden", ".protected", ".internal",
	"function", "object", "gnu_indirect_function", "tls_object", "gnu_unique_object",
	".private_extern", ".weak_reference", ".weak_definition", ".weak_def_can_be_hidden", ".no_dead_strip", ".alt_entry", ".cold",
}

// Every attribute has a name.
var _ = [1]struct{}{}[lastAttribute>>(len(AttributeNames)-1)-1]

// Row is a row of the line table.
type Row struct {
	File, Line, Column uint32
	Discriminator      uint32
	Flags              RowFlags
}

// RowFlags tell a debugger where to stop.
type RowFlags uint8

// The flags of a row. The last row of a piece must be a statement, as assembly carries that flag on.
const (
	PrologueEnd RowFlags = 1 << iota
	EpilogueBegin
	BasicBlock
	NotStatement
)

// Note is a remark to the linker, or to people, about a file or a place in it.
type Note struct {
	Kind         NoteKind
	Text         string
	Symbol       Symbol
	Version, SDK triple.Version
}

// NoteKind says what a [Note] is about.
type NoteKind uint8

// The kinds of note.
const (
	FileName              NoteKind = iota + 1 // Text names the source
	Ident                                     // Text names the compiler
	Versioned                                 // Text, as in "name@@VERSION", is another name for Symbol
	ListsSignificant                          // every symbol that is not declared Significant may be folded
	BuildVersion                              // Text is the platform, Version its oldest release, and SDK, if not 0, the one built with
	SubsectionsViaSymbols                     // the linker may split sections at their symbols
	LinkerOption                              // Text holds arguments for Mach-O's linker, with a NUL after each
	BeginData                                 // data within code starts; Text is "", "jt8", "jt16" or "jt32"
	EndData
)
