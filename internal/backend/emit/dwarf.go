package emit

import (
	"cmp"
	"strings"

	"github.com/gollc/gollc/internal/ir/di"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/mc"
)

// The stream builds the line table from its rows. A debugger also needs a compile
// unit that leads to it, and an entry for each function. One unit of DWARF 4 serves the module.

// abbreviations describes the two kinds of entry. Each pair is an attribute and its form.
const abbreviations = "" +
	"\x01\x11\x01" + // 1: a compile unit, with children
	"\x25\x08\x13\x05\x03\x08\x1b\x08" + // producer, language, name, comp_dir
	"\x10\x17\x11\x01\x55\x17\x00\x00" + // stmt_list, low_pc, ranges
	"\x02\x2e\x00" + // 2: a subprogram
	"\x11\x01\x12\x06\x03\x08\x6e\x08" + // low_pc, high_pc, name, linkage_name
	"\x3a\x0f\x3b\x0f\x3f\x0c\x00\x00" + // decl_file, decl_line, external
	"\x00"

// debugSection is one of the sections, and also the number of the label at its start.
type debugSection uint32

const (
	debugAbbrev debugSection = iota
	debugInfo
	debugRanges
	debugLine

	// The labels that enclose the compile unit come next.
	unitBegin
	unitEnd
)

func (s debugSection) label() mc.Symbol { return mc.DebugLabel.Label(uint32(s)) }

func (e *emitter) enterDebug(s debugSection) {
	e.Out.Enter(e.Scope.Format.Debug([...]string{"abbrev", "info", "ranges", "line"}[s]))
	e.Out.Define(s.label())
}

// debugOffset refers to the start of this module's part of a section. Mach-O's linker does not join them.
func (e *emitter) debugOffset(s debugSection) {
	switch e.Scope.Format {
	case mc.MachO:
		e.integer(0, 4)
	case mc.COFF:
		e.Out.Data(mc.At(s.label()).As(mc.SectionOffset), mc.Data32)
	default:
		e.Out.Data(mc.At(s.label()), mc.Data32)
	}
}

func (e *emitter) debugString(text string) {
	text, _, _ = strings.Cut(text, "\x00")
	e.Out.Bytes(text, true)
}

// debugLanguage returns the code for a language in which a debugger should read names, or else C99's.
func debugLanguage(unit ir.MDNode) uint64 {
	const c99, cPlusPlus, rust = 0x0c, 0x04, 0x1c
	names := di.Languages.Append(nil, unit.Field(di.Language).Int)
	switch names := string(di.LanguageNames.Append(names, unit.Field(di.SourceLanguageName).Int)); {
	case strings.Contains(names, "C_plus_plus"):
		return cPlusPlus
	case strings.Contains(names, "_Rust"):
		return rust
	}
	return c99
}

func (e *emitter) debugInfo(live []bool) {
	var functions []*ir.Global
	for _, g := range e.IR.Globals {
		if live[g.ID] && g.Kind == ir.GlobalFunction && isEmitted(g) && g.Attached("dbg") != 0 {
			functions = append(functions, g)
		}
	}
	if len(functions) == 0 {
		return
	}
	e.enterDebug(debugAbbrev)
	e.Out.Bytes(abbreviations, false)

	e.enterDebug(debugInfo)
	e.compileUnit(functions)

	e.enterDebug(debugRanges)
	for _, g := range functions {
		e.Out.Data(mc.At(mc.BeginLabel.Label(e.globals[g.ID].number)), mc.Data64)
		e.Out.Data(mc.At(mc.EndLabel.Label(e.globals[g.ID].number)), mc.Data64)
	}
	e.zeros(16)
	e.enterDebug(debugLine)
}

func (e *emitter) compileUnit(functions []*ir.Global) {
	const version, addressSize = 4, 8
	unit := e.sources.unit
	file := e.IR.Meta.Node(unit.Field(di.File).Node, nil)
	e.Out.Data(mc.Distance(unitBegin.label(), unitEnd.label()), mc.Data32)
	e.Out.Define(unitBegin.label())
	e.integer(version, 2)
	e.debugOffset(debugAbbrev)
	e.integer(addressSize, 1)

	e.integer(1, 1)
	e.debugString(unit.Field(di.Producer).Text)
	e.integer(debugLanguage(unit), 2)
	e.debugString(file.Field(di.Filename).Text)
	e.debugString(file.Field(di.Directory).Text)
	e.debugOffset(debugLine)
	e.integer(0, 8)
	e.debugOffset(debugRanges)
	var node ir.MDNode
	for _, g := range functions {
		node = e.IR.Meta.Node(g.Attached("dbg"), node.Fields[:0])
		e.subprogram(g, node)
	}
	e.integer(0, 1)
	e.Out.Define(unitEnd.label())
}

func (e *emitter) subprogram(g *ir.Global, node ir.MDNode) {
	begin, end := mc.BeginLabel.Label(e.globals[g.ID].number), mc.EndLabel.Label(e.globals[g.ID].number)
	name, external := cmp.Or(node.Field(di.Name).Text, g.Name), uint64(1)
	if g.Linkage.IsLocal() {
		external = 0
	}
	e.integer(2, 1)
	e.Out.Data(mc.At(begin), mc.Data64)
	e.Out.Data(mc.Distance(begin, end), mc.Data32)
	e.debugString(name)
	e.debugString(cmp.Or(node.Field(di.LinkageName).Text, name))
	e.uleb(uint64(e.sources.numbers[node.Field(di.File).Node]))
	e.uleb(uint64(uint32(node.Field(di.Line).Int)))
	e.integer(external, 1)
}
