package emit

import (
	"math/bits"
	"strings"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/mc"
	"github.com/gollc/gollc/internal/triple"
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

var kindSections = [...]struct {
	elf, large string
	elfType    mc.SectionType
	elfFlags   mc.SectionFlags
	machO      string
	machOType  mc.SectionType
	coff       string
	attribute  string // that #pragma clang section gives
}{
	kindText:       {".text", "", mc.ProgBits, mc.Exec, "__TEXT,__text", mc.Regular, ".text", "implicit-section-name"},
	kindReadOnly:   {".rodata", ".lrodata", mc.ProgBits, 0, "__TEXT,__const", mc.Regular, ".rdata", "rodata-section"},
	kindString:     {".rodata.str1.1", ".lrodata", mc.ProgBits, mc.Merge | mc.Strings, "__TEXT,__cstring", mc.CStrings, ".rdata", "rodata-section"},
	kindLiteral:    {".rodata", ".lrodata", mc.ProgBits, 0, "__TEXT,__const", mc.Regular, ".rdata", "rodata-section"},
	kindRelRO:      {".data.rel.ro", ".ldata.rel.ro", mc.ProgBits, mc.Write, "__DATA,__const", mc.Regular, ".rdata", "relro-section"},
	kindData:       {".data", ".ldata", mc.ProgBits, mc.Write, "__DATA,__data", mc.Regular, ".data", "data-section"},
	kindZero:       {".bss", ".lbss", mc.NoBits, mc.Write, "__DATA,__data", mc.Regular, ".bss", "bss-section"},
	kindThreadData: {".tdata", "", mc.ProgBits, mc.Write | mc.TLS, "__DATA,__thread_data", mc.ThreadRegular, ".tls$", ""},
	kindThreadZero: {".tbss", "", mc.NoBits, mc.Write | mc.TLS, "__DATA,__thread_data", mc.ThreadRegular, ".tls$", ""},
}

func elfSection(name string, kind mc.SectionType, flags mc.SectionFlags) mc.Section {
	return mc.Section{SectionID: mc.SectionID{Name: name}, Type: kind, Flags: flags}
}

// plainSection returns the section that things of a kind share.
func (m *Module) plainSection(kind sectionKind) mc.Section {
	switch row := &kindSections[kind]; {
	case m.machO && kind == kindText:
		return mc.MachO.Text()
	case m.machO:
		return mc.MachOSection(row.machO, row.machOType, 0)
	case m.coff:
		return mc.COFFSection(row.coff)
	default:
		s := elfSection(row.elf, row.elfType, mc.Alloc|row.elfFlags)
		if kind == kindString {
			s.EntrySize = 1
		}
		return s
	}
}

// literalSection returns the section for constants of a size from 2 to 64 that is a power of two.
func (m *Module) literalSection(size uint64) mc.Section {
	switch {
	case m.coff:
	case m.elf:
		names := [...]string{1: ".rodata.cst2", ".rodata.cst4", ".rodata.cst8", ".rodata.cst16", ".rodata.cst32", ".rodata.cst64"}
		s := elfSection(names[bits.TrailingZeros64(size)], mc.ProgBits, mc.Alloc|mc.Merge)
		s.EntrySize = uint32(size)
		return s
	case size == 4:
		return mc.MachOSection("__TEXT,__literal4", mc.Literals4, 0)
	case size == 8:
		return mc.MachOSection("__TEXT,__literal8", mc.Literals8, 0)
	case size == 16:
		return mc.MachOSection("__TEXT,__literal16", mc.Literals16, 0)
	}
	return m.plainSection(kindReadOnly)
}

// sectionNamedBy returns the section that the definition of g asks for, or "".
func (m *Module) sectionNamedBy(g *ir.Global) string {
	switch {
	case g.Section != "":
		return g.Section
	case g.Kind == ir.GlobalFunction:
		return g.Attrs.Strings[kindSections[kindText].attribute]
	case g.Kind == ir.GlobalVariable && g.VariableAttrs != nil && g.TLS == ir.NotThreadLocal && g.Linkage != ir.Common:
		return g.VariableAttrs.Strings[kindSections[m.classify(g)].attribute]
	}
	return ""
}

func (m *Module) inLargeSection(g *ir.Global) bool {
	return m.elf && m.Triple.Arch == triple.X86_64 && g.Kind == ir.GlobalVariable && m.IsFar(g)
}

// sectionOf returns the section for the definition of g.
func (m *Module) sectionOf(g *ir.Global, kind sectionKind) mc.Section {
	name := m.sectionNamedBy(g)
	s := m.plainSection(kind)
	switch {
	case name != "" && m.machO:
		s, _ = mc.ParseMachOSection(name) // checkSection has tried it
		return s
	case name != "" && m.coff:
		return m.coffSection(m.named[name], g)
	case m.coff:
		return m.coffSection(s, g)
	case name != "":
		s = m.named[name]
	case m.inLargeSection(g):
		s = elfSection(kindSections[kind].large, s.Type, s.Flags&^(mc.Merge|mc.Strings)|mc.Large)
	case kind == kindLiteral:
		return m.literalSection(m.IR.SizeOf(g.Type))
	case m.machO || kind == kindString:
		return s
	}
	if name == "" && m.standsAlone(g) {
		s.Name += "." + m.nameOf(g)
	}
	join(&s, g.Comdat)
	retained, associated := m.globals[g.ID].retained, g.Attached("associated")
	if retained || associated != 0 {
		s.Unique = uint32(g.ID) + 2
	}
	if retained {
		s.Flags |= mc.Retain
	}
	if associated != 0 {
		s.Flags, s.Linked = s.Flags|mc.LinkOrder, m.associate(associated)
	}
	return s
}

// associate returns the symbol with which the linker is to keep and drop a section, or NoSymbol if the
// output lacks it.
func (m *Module) associate(node ir.MD) mc.Symbol {
	for _, field := range m.IR.Meta.Node(node, nil).Fields {
		if g := field.Global; g != nil && g.IsEmitted() && m.isKept(g) {
			return m.globals[g.ID].symbol
		}
	}
	return mc.NoSymbol
}

// join puts an ELF section in a group, if there is one.
func join(s *mc.Section, group *ir.Comdat) {
	if group != nil {
		s.Group, s.Flags = group.Name, s.Flags|mc.InGroup
		if group.Selection == "any" {
			s.Comdat = mc.KeepAny
		}
	}
}

// hasOwnFate reports whether the IR says when the linker is to keep g.
func (m *Module) hasOwnFate(g *ir.Global) bool {
	return g.Comdat != nil || m.globals[g.ID].retained || g.Attached("associated") != 0
}

// standsAlone reports whether the linker must be able to keep or drop g by itself.
func (m *Module) standsAlone(g *ir.Global) bool {
	if m.hasOwnFate(g) {
		return true
	}
	if g.Kind == ir.GlobalFunction {
		return m.FunctionSections
	}
	return m.DataSections
}

// beside returns a read-only ELF section for a function's tables, which is dropped along with it.
func (m *Module) beside(g *ir.Global, name string) mc.Section {
	if m.standsAlone(g) {
		name += "." + m.nameOf(g)
	}
	s := elfSection(name, mc.ProgBits, mc.Alloc)
	join(&s, g.Comdat)
	return s
}

// checkSection refuses what the object format cannot express, and notes what g needs of a section
// that it names: every mention of one section must give the same flags.
func (m *Module) checkSection(g *ir.Global) error {
	if !g.IsEmitted() || isSpecial(g) {
		return nil
	}
	if m.coff {
		if err := m.checkCOFF(g); err != nil {
			return err
		}
	} else if c := g.Comdat; c != nil && m.elf {
		if c.Selection != "any" && c.Selection != "nodeduplicate" {
			return ir.Errorf(g.Pos, "ELF has no comdats of kind %s; use any or nodeduplicate", c.Selection)
		}
		if hasControl(c.Name) {
			return ir.Errorf(g.Pos, "assembly has no way to spell the comdat %q; rename it", c.Name)
		}
	}
	switch name := m.sectionNamedBy(g); {
	case name == "":
	case m.machO:
		if _, err := mc.ParseMachOSection(name); err != nil {
			return ir.Errorf(g.Pos, "%v", err)
		}
	case strings.ContainsAny(name, `"\`) || hasControl(name):
		// Assemblers take a quoted section name as it is, with no escapes.
		return ir.Errorf(g.Pos, "assembly has no way to spell the section %q; rename it", name)
	default:
		m.nameSection(name, g)
	}
	return nil
}

func (m *Module) nameSection(name string, g *ir.Global) {
	s := mc.ELFSection(name)
	if m.coff {
		s = mc.COFFSection(name)
		s.Flags &^= mc.Write
	}
	old, known := m.named[name]
	if byPragma := g.Section == ""; byPragma && g.Kind == ir.GlobalVariable && m.classify(g) == kindZero && (!known || old.Type == mc.NoBits) {
		s.Type = mc.NoBits
	}
	if m.elf && (strings.HasPrefix(name, ".rodata.cst") || strings.HasPrefix(name, ".rodata.str")) {
		s.Unique = 1 // apart from the constants that the linker may merge
	}
	s.Flags |= old.Flags | m.neededFlags(g)
	m.named[name] = s
}

func (m *Module) neededFlags(g *ir.Global) mc.SectionFlags {
	flags := mc.Alloc
	switch {
	case g.Kind == ir.GlobalFunction:
		flags |= mc.Exec
	case g.TLS != ir.NotThreadLocal:
		flags |= mc.Write | mc.TLS
	case !g.Constant || m.needsRelocation(g.Init):
		flags |= mc.Write
	}
	if m.inLargeSection(g) {
		flags |= mc.Large
	}
	return flags
}

// isKept reports whether a definition is sure to be in the output. Before the footer, only its linkage can tell.
func (m *Module) isKept(g *ir.Global) bool {
	if m.live != nil {
		return m.live[g.ID]
	}
	return g.Linkage == ir.External
}
