package emit

import (
	"fmt"
	"strings"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/mc"
	"github.com/gollc/gollc/internal/mc/coff"
)

// This file holds what only Windows has: its comdats, its pointers to what another image may define,
// and its directives for the linker.

var coffSelections = map[string]mc.Selection{
	"any": mc.KeepAny, "exactmatch": mc.KeepSameContents, "largest": mc.KeepLargest, "nodeduplicate": mc.KeepOnly, "samesize": mc.KeepSameSize,
}

// readWindowsFlags refuses the checks that a module may ask for, and drops debug information that is
// wanted only as CodeView.
func (m *Module) readWindowsFlags() error {
	const withChecks = 2
	if m.IR.Flag("CodeView").Int != 0 && m.IR.Flag("Dwarf Version").Int == 0 && m.debug != nil {
		m.debug = nil
		if m.Warn != nil {
			m.Warn("CodeView is not supported, so the output has no debug information; for DWARF, use -gdwarf or the triple x86_64-pc-windows-gnu")
		}
	}
	if len(m.IR.Globals) > 0 && (m.IR.Flag("cfguard").Int == withChecks || m.IR.Flag("ehcontguard").Int != 0) {
		return ir.Errorf(m.IR.Globals[0].Pos, `the module flags "cfguard" and "ehcontguard" ask for Control Flow Guard, which is not supported; build without it`)
	}
	return nil
}

// checkCOFF refuses a definition that COFF cannot hold.
func (m *Module) checkCOFF(g *ir.Global) error {
	const mostCommon = 32 // bytes; Microsoft's linker aligns a common variable by its size, up to this
	switch {
	case g.Kind == ir.GlobalIFunc:
		return ir.Errorf(g.Pos, "COFF has no ifuncs; call through a function pointer")
	case g.Align > coff.MaxAlign:
		return ir.Errorf(g.Pos, "COFF aligns to at most %d bytes", coff.MaxAlign.Bytes())
	case g.Linkage == ir.Common && m.table.MSVC && g.Align.Bytes() > mostCommon:
		return ir.Errorf(g.Pos, "Microsoft's linker aligns a common variable to at most %d bytes; use -fno-common", mostCommon)
	}
	return nil
}

// coffSection makes s the section for the definition of g, which may need one of its own.
//
// A COFF comdat is one section, known by a symbol in it. For Microsoft's linker the other members of a
// group are associated with that. GNU ld would keep every copy of those, so there each member stands by
// itself, and the local ones always stay.
func (m *Module) coffSection(s mc.Section, g *ir.Global) mc.Section {
	key, selection := m.comdatKey(g), mc.KeepOnly
	if g.Comdat != nil {
		selection = coffSelections[g.Comdat.Selection]
	}
	switch {
	case key != nil && key != g && m.table.MSVC:
		s.Associate(m.nameOf(key))
	case g.Comdat == nil && (!m.standsAlone(g) || m.globals[g.ID].retained || m.sectionNamedBy(g) != "" || isWeak(g)):
	case m.table.MSVC && g.Linkage != ir.Private:
		s.Group, s.Comdat = m.nameOf(g), selection
	case g.Linkage.IsLocal():
		if g.Comdat == nil {
			s.Name += "$" + m.nameOf(g)
		}
	default:
		s.Name, s.Comdat = s.Name+"$"+m.nameOf(g), selection
	}
	return s
}

// comdatKey returns the definition that g's comdat is named after, if that can lead a COFF comdat.
func (m *Module) comdatKey(g *ir.Global) *ir.Global {
	if g.Comdat == nil {
		return nil
	}
	key := m.IR.ByName[g.Comdat.Name]
	if key == nil || key.Comdat != g.Comdat || key.Kind == ir.GlobalAlias || key.Linkage == ir.Private || !key.IsEmitted() {
		return nil
	}
	return key
}

// coffStructorSection returns the section for a constructor or destructor. The linker sorts these by name.
func (m *Module) coffStructorSection(list *structorList, priority uint64, key *ir.Global) mc.Section {
	const compilers, libraries = 200, 400 // the priorities of #pragma init_seg
	s := mc.COFFSection(list.minGW)
	if m.table.MSVC {
		s.Name, s.Flags = list.msvc, mc.Alloc
	}
	switch stem := s.Name[:len(s.Name)-1]; {
	case priority == defaultPriority:
	case !m.table.MSVC:
		s.Name += fmt.Sprintf(".%05d", defaultPriority-priority)
	case priority == compilers:
		s.Name = stem + "C"
	case priority == libraries:
		s.Name = stem + "L"
	case priority < compilers:
		s.Name = fmt.Sprintf("%sA%05d", stem, priority)
	case priority < libraries:
		s.Name = fmt.Sprintf("%sC%05d", stem, priority)
	default:
		s.Name = fmt.Sprintf("%sT%05d", stem, priority)
	}
	if key != nil && key.Comdat != nil && key.Linkage != ir.Private {
		if leader := m.comdatKey(key); leader != nil && m.table.MSVC {
			key = leader
		}
		s.Associate(m.nameOf(key))
	}
	return s
}

// isImported reports whether g may lie in another image, or nowhere. The linker gives a function a
// thunk, and MinGW's runtime patches the pointers to a variable that turns out to be a DLL's.
func (m *Module) isImported(g *ir.Global) bool {
	automatic := !m.table.MSVC && g.Kind == ir.GlobalVariable && !g.IsEmitted() && !g.DSOLocal && g.TLS == ir.NotThreadLocal
	return automatic || g.DLLStorage == "dllimport" || g.Linkage == ir.ExternWeak
}

// MinGWGuard is the stack protector's secret, the one symbol of the runtime library that may be imported.
const MinGWGuard = "__stack_chk_guard"

const referencePrefix = ".refptr."

// ImportPointer returns the word that holds the address of an OpGlobal or OpSymbol of f that is not
// local. COFF has these in place of a GOT.
func (m *Module) ImportPointer(f *ir.Func, v ir.Value) mc.Symbol {
	if f.Op(v) != ir.OpGlobal {
		m.guardStubbed.Store(true)
		return m.table.Intern(referencePrefix + MinGWGuard)
	}
	g, _ := f.GlobalRef(v)
	if g.DLLStorage == "dllimport" {
		return m.table.Intern("__imp_" + m.nameOf(g))
	}
	m.stubbed[g.ID].Store(true)
	return m.table.Intern(referencePrefix + m.nameOf(g))
}

// defineReferences writes the words that [Module.ImportPointer] names, which all objects share.
func (e *emitter) defineReferences() {
	guard := e.guardStubbed.Load()
	for _, g := range e.IR.Globals {
		if e.live[g.ID] && e.stubbed[g.ID].Load() {
			e.defineReference(e.nameOf(g))
			guard = guard && e.nameOf(g) != MinGWGuard
		}
	}
	if guard {
		e.defineReference(MinGWGuard)
	}
}

func (e *emitter) defineReference(target string) {
	name := referencePrefix + target
	s, symbol := mc.COFFSection(".rdata$"+name), e.table.Intern(name)
	s.Comdat = mc.KeepAny
	if e.table.MSVC {
		s.Group = name
	}
	e.Out.Enter(s)
	e.align(align8)
	e.Out.Declare(symbol, mc.Global)
	e.Out.Define(symbol)
	e.Out.Data(mc.At(e.table.Intern(target)), mc.Data64)
}

// linkerDirectives writes the options that the object adds to the linker's command line.
func (e *emitter) linkerDirectives() {
	add := func(option string) {
		e.Out.Enter(mc.COFFSection(".drectve"))
		e.Out.Bytes(" "+option, false)
	}
	for _, options := range e.stringLists("llvm.linker.options") {
		add(strings.ReplaceAll(strings.TrimSuffix(options, "\x00"), "\x00", " "))
	}
	export, data := "-export:", ",data"
	if e.table.MSVC {
		export, data = "/EXPORT:", ",DATA"
	}
	for _, g := range e.IR.Globals {
		switch {
		case !e.live[g.ID] || g.Linkage.IsLocal() || isSpecial(g):
			continue
		case !g.IsEmitted():
		case g.DLLStorage == "dllexport" && e.isCode(g):
			add(export + e.inDirective(g))
		case g.DLLStorage == "dllexport":
			add(export + e.inDirective(g) + data)
		case g.Visibility == ir.Hidden && !e.table.MSVC:
			add("-exclude-symbols:" + e.inDirective(g)) // MinGW exports everything from a DLL that names no exports
		}
		if e.globals[g.ID].retained && e.table.MSVC {
			add("/INCLUDE:" + e.inDirective(g))
		}
	}
}

// isCode reports whether g is a function, or an alias of one.
func (m *Module) isCode(g *ir.Global) bool {
	return g.Type.IsComposite() && m.IR.Types.Get(g.Type).Form == ir.FormFunc
}

// inDirective returns g's symbol as an argument for the linker.
func (e *emitter) inDirective(g *ir.Global) string {
	name := e.nameOf(g)
	e.at = g.Pos
	switch {
	case strings.ContainsAny(name, `",=`):
		e.refuse("the linker's directives have no way to spell the symbol %q; rename it", g.Name)
	case strings.ContainsFunc(name, func(r rune) bool { return mc.Quote("_" + string(r))[0] == '"' || r == '.' || r == '$' }):
		return `"` + name + `"`
	}
	return name
}

// isImageBase reports whether a constant is the linker's name for the start of the image.
func (m *Module) isImageBase(v ir.Value) bool {
	g := m.globalOf(v)
	return g != nil && g.Name == "__ImageBase" && !g.Defined
}
