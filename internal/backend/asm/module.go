// Package asm writes all of a CPU target's assembly but its instructions: sections, symbols, data,
// labels, call-frame information, and exception and line tables, for ELF and Mach-O.
//
// A [Module] is shared by the workers and writes what comes before and after the functions. Each
// worker has a [Printer], which walks a function and calls a [Target] for its instructions.
//
// Invariants:
//   - A function's text depends on no other function's: it names its own section, and its labels
//     hold its own number. So functions can be printed in any order.
//   - Text from the input is quoted or refused, and never becomes a directive. Only module and
//     inline assembly is copied as it is.
//   - GNU as 2.40 and clang both take the ELF output.
package asm

import (
	"cmp"
	"sync/atomic"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/triple"
)

// Options are the user's choices that bear on the text.
type Options struct {
	Static           bool // the code need not be position-independent
	Shared           bool // position independence was asked for by name, as for a shared library
	FunctionSections bool
	DataSections     bool
	IntelSyntax      bool
	Terse            bool // no comments
}

// Module is an IR module being written. Its methods are safe for concurrent use.
type Module struct {
	IR     *ir.Module
	Triple triple.Triple
	Options
	Syntax

	executable bool         // the code will not be part of a shared library
	runtimeGOT bool         // the runtime library is called without a PLT
	sources    *SourceFiles // nil without debug information
	globals    []globalInfo
	stubbed    []atomic.Bool           // by GlobalID: exception tables need a word that holds its address
	named      map[string]sectionFlags // the sections that globals ask for by name
}

// Syntax is what differs between the assemblers' dialects.
type Syntax struct {
	Comment       string // starts a comment
	PrivatePrefix string // starts a label that stays out of the object file
	GlobalPrefix  string

	machO         bool
	sized         [9]string // the directive for a number of so many bytes
	zero          string
	functionAlign ir.Align
	entryCFA      frameAddress
}

func syntaxOf(t triple.Triple, intel bool) Syntax {
	s := Syntax{Comment: "#", PrivatePrefix: ".L", zero: ".zero", functionAlign: 4, entryCFA: frameAddress{"%rsp", 8}}
	s.sized = [...]string{1: ".byte", 2: ".short", 4: ".long", 8: ".quad"}
	if intel {
		s.entryCFA.register = "rsp"
	}
	if t.Arch == triple.AArch64 {
		s.Comment, s.functionAlign, s.entryCFA = "//", 2, frameAddress{"wsp", 0}
	}
	switch {
	case t.IsDarwin():
		s.machO, s.Comment, s.PrivatePrefix, s.GlobalPrefix, s.zero = true, "##", "L", "_", ".space"
		if t.Arch == triple.AArch64 {
			s.Comment = ";"
		}
	case t.Arch == triple.AArch64:
		s.sized = [...]string{1: ".byte", 2: ".hword", 4: ".word", 8: ".xword"}
	}
	return s
}

// checkFlags refuses the module flags that ask for code which no target makes.
// A flag has no position, so the error is at the first global that it affects.
func checkFlags(module *ir.Module) error {
	const smallCodeModel, stackAlign = 1, 16
	switch align := module.Flag("override-stack-alignment").Int; {
	case len(module.Globals) == 0:
	case module.Flag("Code Model").Int > smallCodeModel:
		return ir.Errorf(module.Globals[0].Pos, `the module flag "Code Model" asks for more than the small model, which is the only one`)
	case align != 0 && align != stackAlign:
		return ir.Errorf(module.Globals[0].Pos, `the module flag "override-stack-alignment" is not supported; the stack is aligned to 16 bytes`)
	}
	return nil
}

// checkAttachments refuses the metadata on g that asks for output which no target makes.
func checkAttachments(g *ir.Global) error {
	for _, attachment := range g.Attachments {
		if kind := attachment.Kind; g.Defined && (kind == "kcfi_type" || kind == "pcsections" || kind == "exclude") {
			return ir.Errorf(g.Pos, "!%s is not supported", kind)
		}
	}
	return nil
}

// NewModule settles the symbol and section of every global. Its error is an *ir.Error.
// A target's Unit can embed the result, which has its Header and Footer.
func NewModule(module *ir.Module, t triple.Triple, options Options) (*Module, error) {
	options.IntelSyntax = options.IntelSyntax && t.Arch == triple.X86_64
	options.Static = options.Static && !t.IsDarwin()
	options.Shared = options.Shared || module.Flag("PIC Level").Int != 0
	m := &Module{
		IR: module, Triple: t, Options: options, Syntax: syntaxOf(t, options.IntelSyntax),
		executable: options.Static || module.Flag("PIE Level").Int != 0,
		runtimeGOT: module.Flag("RtLibUseGOT").Int != 0,
		sources:    NewSourceFiles(module),
		globals:    make([]globalInfo, len(module.Globals)),
		stubbed:    make([]atomic.Bool, len(module.Globals)),
		named:      map[string]sectionFlags{},
	}
	if err := checkFlags(module); err != nil {
		return nil, err
	}
	var functions uint32
	for _, g := range module.Globals {
		if err := m.nameGlobal(g); err != nil {
			return nil, err
		}
		if err := cmp.Or(m.checkSection(g), checkAttachments(g)); err != nil {
			return nil, err
		}
		if g.Kind == ir.GlobalFunction && g.Defined {
			m.globals[g.ID].number = functions
			functions++
		}
	}
	for _, entry := range m.listed("llvm.used") {
		if g := m.globalOf(entry); g != nil {
			m.globals[g.ID].retained = true
		}
	}
	return m, nil
}

// listed returns the members of one of the arrays that have a meaning to the compiler.
func (m *Module) listed(name string) []ir.Value {
	if g := m.IR.ByName[name]; g != nil && g.Kind == ir.GlobalVariable && m.IR.Consts.Op(g.Init) == ir.OpAggregate {
		return m.IR.Consts.Args(g.Init)
	}
	return nil
}

// globalOf returns the global that a constant names, under any casts, or nil.
func (m *Module) globalOf(v ir.Value) *ir.Global {
	for consts := &m.IR.Consts; ; v = consts.Arg(v, 0) {
		switch consts.Op(v) {
		case ir.OpGlobal:
			g, _ := consts.GlobalRef(v)
			return g
		case ir.OpBitcast, ir.OpAddrSpaceCast, ir.OpGEP, ir.OpNoCFI, ir.OpDSOLocalEquivalent:
		default:
			return nil
		}
	}
}

// emitter writes directives on behalf of a module.
type emitter struct {
	Writer
	*Module
	section section // the current one
	at      ir.Pos  // of the global being written
}

// refuse stops with an error at the global being written.
func (e *emitter) refuse(format string, args ...any) { panic(ir.Errorf(e.at, format, args...)) }

func (e *emitter) align(a ir.Align) {
	if a > 0 {
		e.Op(".p2align").Uint(uint64(a)).End()
	}
}

func (e *emitter) define(symbol string) { e.Str(symbol).Byte(':').End() }

// remark pads the line that began at start to the comment column, and starts a comment.
func (e *emitter) remark(start int) *Writer {
	const column = "                                        "
	return e.Str(column[min(len(e.Buf)-start, len(column)-1):]).Str(e.Comment).Byte(' ')
}

// defineGlobal writes the label that starts a function or variable.
func (e *emitter) defineGlobal(g *ir.Global) {
	info, start := &e.globals[g.ID], len(e.Buf)
	e.Str(info.symbol).Byte(':')
	if !e.Terse && g.Kind == ir.GlobalFunction {
		e.remark(start).Byte('@').Str(forComment(g.Name))
	}
	e.End()
	if info.direct != info.symbol {
		e.define(info.direct)
	}
}
