package asm

import (
	"math/bits"
	"strings"

	"github.com/gollc/gollc/internal/ir"
)

// sectionKind says what a global needs of its section.
type sectionKind uint8

const (
	kindText sectionKind = iota
	kindReadOnly
	kindString  // may be merged with equal strings
	kindLiteral // may be merged with equal constants of its size
	kindRelRO   // read-only once the dynamic linker has filled in addresses
	kindData
	kindZero
	kindThreadData
	kindThreadZero
)

// sectionFlags are ELF's, in the order of flagLetters.
type sectionFlags uint8

const (
	flagAlloc sectionFlags = 1 << iota
	flagExec
	flagWrite
	flagMerge
	flagStrings
	flagTLS

	flagLetters = "axwMST"
)

// section is where output goes. A Mach-O section has only a name, which holds all of its operands.
type section struct {
	name      string
	flags     sectionFlags
	kind      string // "@progbits", for example
	entrySize uint64
	group     *ir.Comdat
	retained  *ir.Global // the one global in a section that the linker must keep
}

var kindSections = [...]struct {
	elf, machO string
	flags      sectionFlags
}{
	kindText:       {".text", "__TEXT,__text,regular,pure_instructions", flagAlloc | flagExec},
	kindReadOnly:   {".rodata", "__TEXT,__const", flagAlloc},
	kindString:     {".rodata.str1.1", "__TEXT,__cstring,cstring_literals", flagAlloc | flagMerge | flagStrings},
	kindLiteral:    {".rodata", "__TEXT,__const", flagAlloc},
	kindRelRO:      {".data.rel.ro", "__DATA,__const", flagAlloc | flagWrite},
	kindData:       {".data", "__DATA,__data", flagAlloc | flagWrite},
	kindZero:       {".bss", "__DATA,__data", flagAlloc | flagWrite},
	kindThreadData: {".tdata", "__DATA,__thread_data,thread_local_regular", flagAlloc | flagWrite | flagTLS},
	kindThreadZero: {".tbss", "__DATA,__thread_data,thread_local_regular", flagAlloc | flagWrite | flagTLS},
}

// plainSection returns the section that things of a kind share.
func (m *Module) plainSection(kind sectionKind) section {
	row := &kindSections[kind]
	if m.machO {
		return section{name: row.machO}
	}
	s := section{name: row.elf, flags: row.flags, kind: sectionType(row.elf)}
	if kind == kindString {
		s.entrySize = 1
	}
	return s
}

// literalSection returns the section for constants of a size from 2 to 32 that is a power of two.
func (m *Module) literalSection(size uint64) section {
	i := bits.TrailingZeros64(size)
	if m.machO {
		return section{name: [...]string{1: "__TEXT,__const", "__TEXT,__literal4,4byte_literals",
			"__TEXT,__literal8,8byte_literals", "__TEXT,__literal16,16byte_literals", "__TEXT,__const"}[i]}
	}
	name := [...]string{1: ".rodata.cst2", ".rodata.cst4", ".rodata.cst8", ".rodata.cst16", ".rodata.cst32"}[i]
	return section{name: name, flags: flagAlloc | flagMerge, kind: "@progbits", entrySize: size}
}

// sectionOf returns the section for the definition of g.
func (m *Module) sectionOf(g *ir.Global, kind sectionKind) section {
	info := &m.globals[g.ID]
	s := m.plainSection(kind)
	switch {
	case g.Section != "" && m.machO:
		return section{name: g.Section}
	case g.Section != "":
		s = section{name: g.Section, flags: m.named[g.Section], kind: sectionType(g.Section)}
	case kind == kindLiteral:
		return m.literalSection(m.IR.SizeOf(g.Type))
	case m.machO || kind == kindString:
		return s
	case m.standsAlone(g):
		s.name += "." + info.raw
	}
	s.group = g.Comdat
	if info.retained {
		s.retained = g
	}
	return s
}

// standsAlone reports whether the linker must be able to keep or drop g by itself.
func (m *Module) standsAlone(g *ir.Global) bool {
	if g.Comdat != nil || m.globals[g.ID].retained {
		return true
	}
	if g.Kind == ir.GlobalFunction {
		return m.FunctionSections
	}
	return m.DataSections
}

// beside returns a read-only ELF section for a function's tables, which is dropped along with it.
func (m *Module) beside(g *ir.Global, name string) section {
	if m.standsAlone(g) {
		name += "." + m.globals[g.ID].raw
	}
	return section{name: name, flags: flagAlloc, kind: "@progbits", group: g.Comdat}
}

// inFamily reports whether a section is the given one, or one that the linker puts in it.
func inFamily(name, family string) bool {
	return strings.HasPrefix(name, family) && (len(name) == len(family) || name[len(family)] == '.')
}

// sectionType returns the type that ELF tools expect of a section's name.
func sectionType(name string) string {
	switch {
	case inFamily(name, ".bss"), inFamily(name, ".tbss"):
		return "@nobits"
	case inFamily(name, ".init_array"):
		return "@init_array"
	case inFamily(name, ".fini_array"):
		return "@fini_array"
	case inFamily(name, ".preinit_array"):
		return "@preinit_array"
	case strings.HasPrefix(name, ".note"):
		return "@note"
	}
	return "@progbits"
}

// checkSection refuses what the object format cannot express, and notes what g needs of a section
// that it names: every mention of one section must give the same flags.
func (m *Module) checkSection(g *ir.Global) error {
	if c := g.Comdat; c != nil && !m.machO && isEmitted(g) {
		if c.Selection != "any" && c.Selection != "nodeduplicate" {
			return ir.Errorf(g.Pos, "ELF has no comdats of kind %s; use any or nodeduplicate", c.Selection)
		}
		if strings.ContainsFunc(c.Name, isControl) {
			return ir.Errorf(g.Pos, "assembly has no way to spell the comdat %q; rename it", c.Name)
		}
	}
	switch {
	case g.Section == "" || !isEmitted(g) || isSpecial(g):
	case m.machO:
		const allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.$+, "
		if strings.Trim(g.Section, allowed) != "" || !strings.Contains(g.Section, ",") {
			return ir.Errorf(g.Pos, "%q is not a Mach-O section, which is written like \"__DATA,__data\"", g.Section)
		}
	case strings.ContainsAny(g.Section, `"\`) || strings.ContainsFunc(g.Section, isControl):
		// Assemblers take a quoted section name as it is, with no escapes.
		return ir.Errorf(g.Pos, "assembly has no way to spell the section %q; rename it", g.Section)
	default:
		m.named[g.Section] |= m.neededFlags(g)
	}
	return nil
}

func (m *Module) neededFlags(g *ir.Global) sectionFlags {
	flags := flagAlloc
	switch {
	case g.Kind == ir.GlobalFunction:
		flags |= flagExec
	case g.TLS != ir.NotThreadLocal:
		flags |= flagWrite | flagTLS
	case !g.Constant || m.needsRelocation(g.Init) || strings.HasSuffix(sectionType(g.Section), "_array"):
		flags |= flagWrite
	}
	for _, kind := range [...]sectionKind{kindText, kindData, kindZero, kindThreadData, kindThreadZero} {
		if inFamily(g.Section, kindSections[kind].elf) {
			flags |= kindSections[kind].flags
		}
	}
	return flags
}

// enter makes s the current section.
func (e *emitter) enter(s section) {
	if s == e.section {
		return
	}
	e.section = s
	switch {
	case e.machO:
		e.Op(".section").Str(s.name).End()
	case s.group == nil && s.retained == nil && (s.name == ".text" || s.name == ".data" || s.name == ".bss"):
		e.Line(s.name)
	default:
		e.enterELF(s)
	}
}

func (e *emitter) enterELF(s section) {
	e.Op(".section").Str(quote(s.name)).Str(`,"`)
	for i := range len(flagLetters) {
		if s.flags>>i&1 != 0 {
			e.Byte(flagLetters[i])
		}
	}
	if s.group != nil {
		e.Byte('G')
	}
	if s.retained != nil {
		e.Byte('R')
	}
	e.Str(`",`).Str(s.kind)
	if s.entrySize != 0 {
		e.Byte(',').Uint(s.entrySize)
	}
	if s.group != nil {
		e.Byte(',').Str(quote(s.group.Name))
		if s.group.Selection == "any" {
			e.Str(",comdat")
		}
	}
	if s.retained != nil {
		e.Str(",unique,").Uint(uint64(s.retained.ID) + 1)
	}
	e.End()
}
