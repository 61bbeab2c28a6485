package asm

import (
	"cmp"
	"strings"

	"github.com/gollc/gollc/internal/ir/di"

	"github.com/gollc/gollc/internal/ir"
)

// The assembler builds the line table from the .loc directives. A debugger also needs a compile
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
)

func (e *emitter) enterDebug(s debugSection) {
	name := [...]string{"debug_abbrev", "debug_info", "debug_ranges", "debug_line"}[s]
	if e.machO {
		e.enter(section{name: "__DWARF,__" + name + ",regular,debug"})
	} else {
		e.enter(section{name: "." + name, kind: "@progbits"})
	}
	e.label(stemDebug, uint32(s)).Byte(':').End()
}

// debugOffset refers to the start of this module's part of a section. Mach-O's linker does not join them.
func (e *emitter) debugOffset(s debugSection) {
	if e.Op(e.sized[4]); e.machO {
		e.Byte('0').End()
	} else {
		e.label(stemDebug, uint32(s)).End()
	}
}

func (e *emitter) debugString(text string) {
	text, _, _ = strings.Cut(text, "\x00")
	e.Op(".asciz").Quoted(text).End()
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
	e.Op(".ascii").Quoted(abbreviations).End()

	e.enterDebug(debugInfo)
	e.compileUnit(functions)

	e.enterDebug(debugRanges)
	for _, g := range functions {
		e.Op(e.sized[8])
		e.label(stemBegin, e.globals[g.ID].number).Comma()
		e.label(stemEnd, e.globals[g.ID].number).End()
	}
	e.Op(e.sized[8]).Str("0, 0").End()
	e.enterDebug(debugLine)
}

func (e *emitter) compileUnit(functions []*ir.Global) {
	const version, addressSize, begin, end = 4, 8, 0, 1
	unit := e.sources.unit
	file := e.IR.Meta.Node(unit.Field(di.File).Node, nil)
	e.Op(e.sized[4])
	e.indexedLabel(stemDebug, uint32(debugInfo), end).Byte('-')
	e.indexedLabel(stemDebug, uint32(debugInfo), begin).End()
	e.indexedLabel(stemDebug, uint32(debugInfo), begin).Byte(':').End()
	e.Op(e.sized[2]).Uint(version).End()
	e.debugOffset(debugAbbrev)
	e.Op(".byte").Uint(addressSize).End()

	e.Op(".byte").Byte('1').End()
	e.debugString(unit.Field(di.Producer).Text)
	e.Op(e.sized[2]).Uint(debugLanguage(unit)).End()
	e.debugString(file.Field(di.Filename).Text)
	e.debugString(file.Field(di.Directory).Text)
	e.debugOffset(debugLine)
	e.Op(e.sized[8]).Byte('0').End()
	e.debugOffset(debugRanges)
	var node ir.MDNode
	for _, g := range functions {
		node = e.IR.Meta.Node(g.Attached("dbg"), node.Fields[:0])
		e.subprogram(g, node)
	}
	e.Op(".byte").Byte('0').End()
	e.indexedLabel(stemDebug, uint32(debugInfo), end).Byte(':').End()
}

func (e *emitter) subprogram(g *ir.Global, node ir.MDNode) {
	number, external := e.globals[g.ID].number, byte('1')
	if g.Linkage.IsLocal() {
		external = '0'
	}
	name := cmp.Or(node.Field(di.Name).Text, g.Name)
	e.Op(".byte").Byte('2').End()
	e.Op(e.sized[8])
	e.label(stemBegin, number).End()
	e.Op(e.sized[4])
	e.label(stemEnd, number).Byte('-')
	e.label(stemBegin, number).End()
	e.debugString(name)
	e.debugString(cmp.Or(node.Field(di.LinkageName).Text, name))
	e.Op(".uleb128").Uint(uint64(e.sources.numbers[node.Field(di.File).Node])).Comma().Uint(uint64(uint32(node.Field(di.Line).Int))).End()
	e.Op(".byte").Byte(external).End()
}
