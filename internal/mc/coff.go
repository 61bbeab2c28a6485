package mc

import (
	"fmt"
	"strings"
)

// A COFF section has ELF's types and flags, of which its own are only another spelling. One without Alloc
// is discardable, and one with Exclude speaks to the linker.

// Shared is COFF's flag for a section that all processes share.
const Shared SectionFlags = 0x100000

// Selection says which of the sections that share a comdat the linker keeps. The numbers are COFF's.
type Selection uint8

// The selections. ELF has only KeepAll and KeepAny.
const (
	KeepAll Selection = iota
	KeepOnly
	KeepAny
	KeepSameSize
	KeepSameContents
	KeepWithGroup // it goes where the section of its group's symbol does
	KeepLargest
)

// SelectionNames spells the selections.
var SelectionNames = [...]string{"", "one_only", "discard", "same_size", "same_contents", "associative", "largest"}

// COFFSection returns a section with the type and flags that go with its name.
func COFFSection(name string) Section {
	s := Section{SectionID: SectionID{Name: name}, Type: ProgBits, Flags: Alloc | Write}
	switch family, _, _ := strings.Cut(name, "$"); {
	case family == ".text":
		s.Flags = Alloc | Exec
	case family == ".bss":
		s.Type = NoBits
	case family == ".rdata" || family == ".xdata" || family == ".pdata":
		s.Flags = Alloc
	case family == ".drectve":
		s.Flags = Exclude
	case strings.HasPrefix(family, ".debug"):
		s.Flags = 0
	}
	return s
}

// Associate has the linker keep and drop s with the section of a symbol, which may have the same name.
func (s *Section) Associate(symbol string) { s.Group, s.Comdat, s.Unique = symbol, KeepWithGroup, 1 }

// COFFLetters spells the type and flags of a section that the compiler makes.
func (s *Section) COFFLetters() string {
	switch writable := s.Flags&Write != 0; {
	case s.Flags&Exec != 0 && writable:
		return "xw"
	case s.Flags&Exec != 0:
		return "xr"
	case s.Type == NoBits:
		return "bw"
	case writable:
		return "dw"
	}
	return "dr"
}

// ParseCOFFSection returns a section that has a name and the letters of its flags.
func ParseCOFFSection(name, letters string) (Section, error) {
	s := Section{SectionID: SectionID{Name: name}, Type: ProgBits, Flags: COFFSection(name).Flags&(Alloc|Exclude) | Write}
	for i, letter := range letters {
		switch letter {
		case 'b':
			s.Type = NoBits
		case 'x':
			s.Flags |= Exec
			if !strings.Contains(letters[:i], "w") {
				s.Flags &^= Write
			}
		case 'r', 'y':
			s.Flags &^= Write
		case 'w', 'd':
			s.Flags |= Write
		case 's':
			s.Flags |= Shared | Write
		case 'D':
			s.Flags &^= Alloc
		case 'n', 'i':
			s.Flags |= Exclude
		case 'a':
		default:
			return s, fmt.Errorf("unknown section flag '%c'", letter)
		}
	}
	return s, nil
}

// UnwindSection returns the .pdata or .xdata section that the linker keeps and drops with one of code.
// MinGW's linkers match the two by what follows the $ in their names.
func (d *Dialect) UnwindSection(name string, code *Section) Section {
	s := COFFSection(name)
	switch _, suffix, _ := strings.Cut(code.Name, "$"); {
	case d.MSVC && code.Group != "":
		s.Associate(code.Group)
	case code.Comdat != KeepAll:
		s.Name, s.Comdat = name+"$"+suffix, KeepAny
	}
	return s
}
