package emit

import (
	"slices"
	"strconv"
	"strings"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/mc"
	"github.com/gollc/gollc/internal/triple"
)

// Header appends the assembly that comes before the functions.
func (m *Module) Header(out []byte, _ []bool) []byte {
	e := m.headerEmitter()
	e.beginText(out, false)
	e.header()
	e.text.Speak(m.IntelSyntax)
	return e.text.Buf
}

func (e *emitter) header() {
	if e.machO {
		e.buildVersion()
	} else if name := e.IR.SourceFilename; name != "" && !strings.Contains(name, "\x00") {
		e.Out.Note(mc.Note{Kind: mc.FileName, Text: name[strings.LastIndexByte(name, '/')+1:]})
	}
	if len(e.IR.Asm) > 0 {
		e.at = e.moduleAssemblyPos(1)
		e.moduleAssembly(e.IR.Asm)
	}
	if e.debug != nil {
		for i, path := range e.debug.Paths() {
			e.Out.SourceFile(uint32(i+1), path)
		}
	}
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
	note := mc.Note{Kind: mc.BuildVersion, Text: platform, Version: version}
	// The flag is an array, spelt like "[2 x i32] [i32 14, i32 2]".
	for i, number := range strings.Split(e.IR.Flag("SDK Version").Text, "i32 ")[1:] {
		if i < len(note.SDK) {
			note.SDK[i], _ = strconv.Atoi(strings.TrimRight(number, ",] "))
		}
	}
	e.Out.Note(note)
}

// Footer appends the assembly for the variables and all else that comes after the functions. live,
// indexed by GlobalID, tells which globals are emitted or referred to.
func (m *Module) Footer(out []byte, live []bool) []byte {
	e := m.footerEmitter()
	e.beginText(out, m.IntelSyntax)
	e.text.Speak(false) // in AT&T's syntax no symbol can be taken for a register
	e.footer(live)
	if e.debug != nil {
		e.debugText()
	}
	return e.text.Buf
}

func (e *emitter) footer(live []bool) {
	e.live = live
	for _, g := range e.IR.Globals {
		if live[g.ID] {
			e.global(g)
		}
	}
	for i := range structorLists {
		e.structors(&structorLists[i])
	}
	if e.coff {
		e.defineReferences()
	}
	for _, g := range e.IR.Globals {
		if e.veneered[g.ID].Load() {
			e.defineVeneer(g)
		}
	}
	if e.AddressSignificance && e.elf {
		e.listSignificant(live)
	}
	e.linkerNotes()
	if e.machO {
		e.Out.Note(mc.Note{Kind: mc.SubsectionsViaSymbols})
	} else if e.elf {
		e.Out.Enter(elfSection(".note.GNU-stack", mc.ProgBits, 0))
	}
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
	case !g.IsEmitted():
		e.declare(g)
	case g.Kind == ir.GlobalVariable:
		e.variable(g)
	case g.Kind != ir.GlobalFunction:
		e.alias(g)
	}
	if e.machO && e.globals[g.ID].retained && !e.table.IsPrivate(e.nameOf(g)) {
		e.Out.Declare(e.globals[g.ID].symbol, mc.NoDeadStrip)
	}
	if e.elf && e.stubbed[g.ID].Load() {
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
		e.symbolType(g, mc.IFuncType)
	case e.coff && e.isCode(g):
		e.symbolType(g, mc.FunctionType)
	case e.machO && value.offset != 0:
		e.Out.Declare(info.symbol, mc.AltEntry)
	}
	for _, symbol := range slices.Compact([]mc.Symbol{info.symbol, info.direct}) {
		e.Out.Assign(symbol, e.expression(value))
	}
	if e.elf && !e.isEmulated(g) && e.IR.Sized(g.Type) && (base == nil || base.Kind != ir.GlobalFunction) {
		e.Out.Size(info.symbol, mc.Number(int64(e.IR.SizeOf(g.Type))))
	}
}
