package mc

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Section says where output goes. Its type and flags are the numbers of its own format.
type Section struct {
	SectionID
	Type      SectionType
	Flags     SectionFlags
	EntrySize uint32 // of what the linker may merge; on Mach-O, of a stub
	Comdat    Selection
}

// SectionID is what tells one section from another. The first mention of a section settles the rest.
type SectionID struct {
	Name   string // on Mach-O with its segment, as in "__TEXT,__text"
	Group  string // on COFF, the symbol of its comdat; without one, the first symbol in it serves
	Unique uint32 // if not 0, 1 + the number that sets it apart from others of its name
	Linked Symbol // it is kept and ordered with the section of this symbol
}

// SectionType says what a section holds.
type SectionType uint32

// SectionFlags say how a section is linked and loaded.
type SectionFlags uint32

// ELF's types of section.
const (
	ProgBits           SectionType = 1
	NoteType           SectionType = 7
	NoBits             SectionType = 8
	InitArray          SectionType = 14
	FiniArray          SectionType = 15
	PreinitArray       SectionType = 16
	LinkerOptions      SectionType = 0x6fff4c01
	DependentLibraries SectionType = 0x6fff4c04
	UnwindType         SectionType = 0x70000001 // x86-64's for .eh_frame
)

// ELFTypeNames spells the types, without the @. GNU as has no names for LLVM's own.
var ELFTypeNames = [...]struct {
	Type SectionType
	Name string
}{
	{ProgBits, "progbits"}, {NoteType, "note"}, {NoBits, "nobits"}, {InitArray, "init_array"},
	{FiniArray, "fini_array"}, {PreinitArray, "preinit_array"}, {UnwindType, "unwind"},
}

// ELF's flags.
const (
	Write     SectionFlags = 0x1
	Alloc     SectionFlags = 0x2
	Exec      SectionFlags = 0x4
	Merge     SectionFlags = 0x10
	Strings   SectionFlags = 0x20
	LinkOrder SectionFlags = 0x80
	InGroup   SectionFlags = 0x200
	TLS       SectionFlags = 0x400
	Retain    SectionFlags = 0x200000
	Large     SectionFlags = 0x10000000 // on x86-64, it may lie more than 2 GiB from the code
	Exclude   SectionFlags = 0x80000000
)

// ELFFlagLetters spells the flags.
var ELFFlagLetters = [...]struct {
	Flag   SectionFlags
	Letter byte
}{
	{Alloc, 'a'}, {Exclude, 'e'}, {Exec, 'x'}, {Write, 'w'}, {Merge, 'M'}, {Strings, 'S'}, {TLS, 'T'},
	{LinkOrder, 'o'}, {InGroup, 'G'}, {Retain, 'R'}, {Large, 'l'},
}

// elfFamilies gives what ELF tools expect of a section with one of these names, or with one and a suffix.
var elfFamilies = [...]struct {
	name  string
	kind  SectionType
	flags SectionFlags
}{
	{".text", ProgBits, Alloc | Exec}, {".rodata", ProgBits, Alloc}, {".data", ProgBits, Alloc | Write},
	{".bss", NoBits, Alloc | Write}, {".tdata", ProgBits, Alloc | Write | TLS}, {".tbss", NoBits, Alloc | Write | TLS},
	{".init_array", InitArray, Alloc | Write}, {".fini_array", FiniArray, Alloc | Write},
	{".preinit_array", PreinitArray, Alloc | Write}, {".init", ProgBits, Alloc | Exec}, {".fini", ProgBits, Alloc | Exec},
	{".ltext", ProgBits, Alloc | Exec}, {".lrodata", ProgBits, Alloc}, {".ldata", ProgBits, Alloc | Write},
	{".lbss", NoBits, Alloc | Write},
}

// ELFSection returns a section with the type and flags that go with its name.
func ELFSection(name string) Section {
	s := Section{SectionID: SectionID{Name: name}, Type: ProgBits}
	for i := range elfFamilies {
		if rest, ok := strings.CutPrefix(name, elfFamilies[i].name); ok && (rest == "" || rest[0] == '.') {
			s.Type, s.Flags = elfFamilies[i].kind, elfFamilies[i].flags
			return s
		}
	}
	if strings.HasPrefix(name, ".note") {
		s.Type = NoteType
	}
	return s
}

// The types of Mach-O section that gollc makes or treats apart.
const (
	Regular         SectionType = 0x00
	ZeroFill        SectionType = 0x01
	CStrings        SectionType = 0x02
	Literals4       SectionType = 0x03
	Literals8       SectionType = 0x04
	LiteralPointers SectionType = 0x05
	InitFunctions   SectionType = 0x09
	TermFunctions   SectionType = 0x0a
	Coalesced       SectionType = 0x0b
	Literals16      SectionType = 0x0e
	ThreadRegular   SectionType = 0x11
	ThreadZeroFill  SectionType = 0x12
	ThreadVariables SectionType = 0x13
)

var machOTypeNames = [...]string{
	"regular", "zerofill", "cstring_literals", "4byte_literals", "8byte_literals", "literal_pointers",
	"non_lazy_symbol_pointers", "lazy_symbol_pointers", "symbol_stubs", "mod_init_funcs", "mod_term_funcs",
	"coalesced", 0x0d: "interposing", "16byte_literals", 0x11: "thread_local_regular", "thread_local_zerofill",
	"thread_local_variables", "thread_local_variable_pointers", "thread_local_init_function_pointers",
}

// Mach-O's attributes of a section.
const (
	PureInstructions SectionFlags = 1 << (31 - iota)
	NoTOC
	StripStaticSymbols
	NoDeadStripping
	LiveSupport
	SelfModifyingCode
	DebugOnly
)

// machOFlagNames spells the attributes, from the top bit down.
var machOFlagNames = [...]string{
	"pure_instructions", "no_toc", "strip_static_syms", "no_dead_strip", "live_support", "self_modifying_code", "debug",
}

// MachOSection returns the section with a name such as "__TEXT,__text".
func MachOSection(name string, kind SectionType, flags SectionFlags) Section {
	return Section{SectionID: SectionID{Name: name}, Type: kind, Flags: flags}
}

// ParseMachOSection reads segment,section[,type[,attribute+attribute[,size of a stub]]].
func ParseMachOSection(text string) (Section, error) {
	const longestName = 16
	parts := strings.Split(text, ",")
	for i := range parts {
		parts[i] = strings.TrimSpace(parts[i])
	}
	unusable := func(name string) bool {
		const allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.$"
		return name == "" || len(name) > longestName || strings.Trim(name, allowed) != ""
	}
	if len(parts) < 2 || len(parts) > 5 || slices.ContainsFunc(parts[:2], unusable) {
		return Section{}, fmt.Errorf("%q is not a Mach-O section, which is written like \"__DATA,__data\", with at most 16 letters in each name", text)
	}
	s := MachOSection(parts[0]+","+parts[1], Regular, 0)
	if s.Name == "__TEXT,__text" {
		s.Flags = PureInstructions
	}
	parts = append(parts, "", "", "")
	kind := slices.Index(machOTypeNames[:], parts[2])
	if parts[2] != "" && kind < 0 {
		return s, fmt.Errorf("Mach-O has no sections of type %q", parts[2]) //nolint:staticcheck // a proper name
	} else if parts[2] != "" {
		s.Type = SectionType(kind)
	}
	for word := range strings.SplitSeq(parts[3], "+") {
		word = strings.TrimSpace(word)
		if i := slices.Index(machOFlagNames[:], word); i >= 0 {
			s.Flags |= PureInstructions >> i
		} else if word != "" && word != "none" {
			return s, fmt.Errorf("a Mach-O section has no attribute %q", word)
		}
	}
	if parts[4] == "" {
		return s, nil
	}
	size, err := strconv.ParseUint(parts[4], 0, 32)
	s.EntrySize = uint32(size)
	return s, err
}

// AppendMachO appends the text that [ParseMachOSection] reads as s.
func (s *Section) AppendMachO(out []byte) []byte {
	out = append(out, s.Name...)
	if s.Type == Regular && s.Flags == 0 {
		return out
	}
	out = append(append(out, ','), machOTypeNames[s.Type]...)
	separator := byte(',')
	for i, name := range machOFlagNames {
		if s.Flags&(PureInstructions>>i) != 0 {
			out, separator = append(append(out, separator), name...), '+'
		}
	}
	if s.EntrySize == 0 {
		return out
	}
	if s.Flags == 0 {
		out = append(out, ",none"...)
	}
	return AppendUint(append(out, ','), uint64(s.EntrySize))
}

// HoldsCode reports whether a section is padded with instructions.
func (f Format) HoldsCode(s *Section) bool {
	if f == MachO {
		return s.Flags&PureInstructions != 0
	}
	return s.Flags&Exec != 0
}

// IsBlank reports whether a section holds only zeros, and so takes no room in the file.
func (f Format) IsBlank(s *Section) bool {
	if f == MachO {
		return s.Type == ZeroFill || s.Type == ThreadZeroFill
	}
	return s.Type == NoBits
}

// Text returns the usual section for code.
func (f Format) Text() Section {
	if f == MachO {
		return MachOSection("__TEXT,__text", Regular, PureInstructions)
	}
	return ELFSection(".text")
}

// Debug returns the section for a part of DWARF, such as "line".
func (f Format) Debug(part string) Section {
	if f == MachO {
		return MachOSection("__DWARF,__debug_"+part, Regular, DebugOnly)
	}
	return ELFSection(".debug_" + part)
}
