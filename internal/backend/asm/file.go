package asm

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/triple"
)

// Header appends what comes before the functions.
func (m *Module) Header(out []byte, _ []bool) []byte {
	e := &emitter{Writer: Writer{out}, Module: m}
	if m.machO {
		e.buildVersion()
	} else if name := m.IR.SourceFilename; name != "" && !strings.Contains(name, "\x00") {
		e.Op(".file").Quoted(name[strings.LastIndexByte(name, '/')+1:]).End()
	}
	if len(m.IR.Asm) > 0 {
		e.enter(m.plainSection(kindText))
	}
	for _, line := range m.IR.Asm {
		e.Str(line).End()
	}
	if m.sources != nil {
		m.sources.Declare(&e.Writer)
	}
	if m.IntelSyntax {
		e.Line(".intel_syntax noprefix")
	}
	return e.Buf
}

func (e *emitter) buildVersion() {
	version, platform := e.Triple.Version, string(e.Triple.OS)
	if version[0] == 0 {
		return
	}
	if e.Triple.Arch == triple.AArch64 && e.Triple.OS == triple.MacOS && version[0] < 11 {
		version = triple.Version{11} // the first release for ARM64
	}
	if e.Triple.Simulator {
		platform += "simulator"
	}
	e.Str("\t.build_version ").Str(platform).Comma().Int(int64(version[0])).Comma().Int(int64(version[1]))
	if version[2] != 0 {
		e.Comma().Int(int64(version[2]))
	}
	e.End()
}

// Footer appends the variables and all else that comes after the functions. live, indexed by
// GlobalID, tells which globals are emitted or referred to.
func (m *Module) Footer(out []byte, live []bool) []byte {
	e := &emitter{Writer: Writer{out}, Module: m}
	if m.IntelSyntax {
		e.Line(".att_syntax") // in which no symbol can be taken for a register
	}
	for _, g := range m.IR.Globals {
		if live[g.ID] {
			e.global(g)
		}
	}
	e.structors("llvm.global_ctors", ".init_array", "__DATA,__mod_init_func,mod_init_funcs")
	e.structors("llvm.global_dtors", ".fini_array", "__DATA,__mod_term_func,mod_term_funcs")
	if m.sources != nil {
		e.debugInfo(live)
	}
	if m.machO {
		e.Line(".subsections_via_symbols")
		return e.Buf
	}
	e.identify()
	e.securityNote()
	e.Op(".section").Str(`".note.GNU-stack","",@progbits`).End()
	return e.Buf
}

// isSpecial reports whether a global speaks to the compiler and has no place in the output.
func isSpecial(g *ir.Global) bool {
	return g.Section == "llvm.metadata" || strings.HasPrefix(g.Name, "llvm.") && (g.Linkage == ir.Appending || !g.Defined)
}

func (e *emitter) global(g *ir.Global) {
	e.at = g.Pos
	switch {
	case isSpecial(g):
		return
	case !isEmitted(g):
		e.declare(g)
	case g.Kind == ir.GlobalVariable:
		e.variable(g)
	case g.Kind != ir.GlobalFunction:
		e.alias(g)
	}
	if e.machO && e.globals[g.ID].retained {
		e.Op(".no_dead_strip").Str(e.globals[g.ID].symbol).End()
	}
	if e.stubbed[g.ID].Load() {
		e.defineStub(g)
	}
}

// alias writes an alias or an ifunc.
func (e *emitter) alias(g *ir.Global) {
	info, value, base := &e.globals[g.ID], e.evaluate(g.Init), e.globalOf(g.Init)
	if g.Kind == ir.GlobalIFunc && e.machO {
		e.refuse("Mach-O has no ifuncs; call through a function pointer")
	}
	e.declare(g)
	switch {
	case g.Kind == ir.GlobalIFunc:
		e.symbolType(g, "@gnu_indirect_function")
	case e.machO && value.offset != 0:
		e.Op(".alt_entry").Str(info.symbol).End()
	}
	for _, name := range slices.Compact([]string{info.symbol, info.direct}) {
		e.Op(".set").Str(name).Comma()
		e.expression(value).End()
	}
	if !e.machO && e.IR.Sized(g.Type) && (base == nil || base.Kind != ir.GlobalFunction) {
		e.Op(".size").Str(info.symbol).Comma().Uint(e.IR.SizeOf(g.Type)).End()
	}
}

// structors writes the list of constructors or of destructors.
func (e *emitter) structors(list, elfSection, machOSection string) {
	const defaultPriority = 65535
	consts := &e.IR.Consts
	entries := slices.DeleteFunc(slices.Clone(e.listed(list)), func(v ir.Value) bool {
		return consts.Op(v) != ir.OpAggregate || len(consts.Args(v)) < 2 || consts.IsZero(consts.Arg(v, 1))
	})
	priority := func(entry ir.Value) uint64 { return min(consts.Word(consts.Arg(entry, 0), 0), defaultPriority) }
	slices.SortStableFunc(entries, func(a, b ir.Value) int { return cmp.Compare(priority(a), priority(b)) })
	for _, entry := range entries {
		e.at = e.IR.ByName[list].Pos
		s := section{name: elfSection, flags: flagAlloc | flagWrite, kind: sectionType(elfSection)}
		if priority(entry) != defaultPriority {
			s.name = fmt.Sprintf("%s.%d", elfSection, priority(entry))
		}
		if fields := consts.Args(entry); len(fields) > 2 {
			// The entry belongs with the object that it sets up, and goes if that does.
			if key := e.globalOf(fields[2]); key != nil && !isEmitted(key) {
				continue
			} else if key != nil {
				s.group = key.Comdat
			}
		}
		if e.machO {
			s = section{name: machOSection}
		}
		e.enter(s)
		e.align(3)
		e.constant(consts.Arg(entry, 1))
	}
}

func (e *emitter) identify() {
	if e.IR.Meta == nil {
		return
	}
	for _, id := range slices.Compact(slices.Clone(e.IR.Meta.Named("llvm.ident"))) {
		if fields := e.IR.Meta.Node(id, nil).Fields; len(fields) == 1 && !strings.Contains(fields[0].Text, "\x00") {
			e.Op(".ident").Quoted(fields[0].Text).End()
		}
	}
}

// securityNote tells the linker which kinds of control-flow protection the code has.
func (e *emitter) securityNote() {
	property, flags := uint64(0xc0000002), []string{"cf-protection-branch", "cf-protection-return"}
	if e.Triple.Arch == triple.AArch64 {
		property, flags = 0xc0000000, []string{"branch-target-enforcement", "sign-return-address", "guarded-control-stack"}
	}
	var features uint64
	for bit, flag := range flags {
		if e.IR.Flag(flag).Int != 0 {
			features |= 1 << bit
		}
	}
	if features == 0 {
		return
	}
	e.enter(section{name: ".note.gnu.property", flags: flagAlloc, kind: "@note"})
	e.align(3)
	e.Op(e.sized[4]).Str("4, 16, 5").End() // the sizes of the name and contents; NT_GNU_PROPERTY_TYPE_0
	e.Op(".asciz").Quoted("GNU").End()
	e.Op(e.sized[4]).Hex(property).Str(", 4, ").Uint(features).Str(", 0").End()
}
