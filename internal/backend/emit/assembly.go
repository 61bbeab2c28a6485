package emit

import (
	"errors"
	"strings"

	"github.com/gollc/gollc/internal/backend/inlineasm"
	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/mc"
	"github.com/gollc/gollc/internal/mc/assemble"
)

// Statement is inline assembly whose operands have their places.
type Statement struct {
	*ir.InlineAsm
	Origin      ir.Origin
	NumOperands int
	// Operand appends an operand in the statement's own syntax; see [inlineasm.Context]. It spells a
	// symbol with Printer.Scope.AppendExpr.
	Operand func(out []byte, index int, modifier string) ([]byte, error)
	// CPU reads the statement, in its syntax and with its function's features. It may be used after the
	// worker has gone on to another function, so it must be a new value that refers to no workspace.
	CPU assemble.CPU
}

// expand returns a statement's text.
func (p *Printer) expand(s *Statement) string {
	context := inlineasm.Context{
		NumOperands: s.NumOperands, Operand: s.Operand, Comment: p.Scope.Comment, PrivatePrefix: p.Scope.PrivatePrefix,
		UID: uint64(p.Scope.Piece)<<32 | uint64(p.newTemp().Index()),
	}
	if s.IntelDialect {
		context.Dialect = 1
	}
	text, err := inlineasm.Expand(p.expanded[:0], s.Template, &context)
	if err != nil {
		panic(p.Func.DAG.Errorf(s.Origin, "%v", err))
	}
	p.expanded = text
	return string(text)
}

// Assembly writes inline assembly.
func (p *Printer) Assembly(s *Statement) {
	text, pos := p.expand(s), p.Func.DAG.Sites[s.Origin].Pos
	if p.text == nil {
		if strings.TrimSpace(text) != "" {
			section, cpu := p.section, s.CPU
			p.inOrder(func(e *emitter) { e.check(pos, "inline", e.assemble(text, cpu, section)) })
		}
		return
	}
	if p.Scope.Format == mc.ELF && namesMachOSection(s.Template) {
		panic(ir.Errorf(pos, "this inline assembly names a Mach-O section, but the target is ELF; try -mtriple=%s-apple-macos", p.Triple.Arch))
	}
	p.text.Byte('\t').Str(p.Scope.Comment).Str("APP").End()
	p.text.Speak(s.IntelDialect && p.cpu.Intel != nil)
	p.text.Line(assemble.Portable(&p.Scope, text, s.CPU, p.cpu.Set))
	p.text.Speak(p.IntelSyntax)
	p.text.Byte('\t').Str(p.Scope.Comment).Str("NO_APP").End()
}

// namesMachOSection reports whether a line of a template switches to a segment and section, as in
// ".section __DATA,__data".
func namesMachOSection(template string) bool {
	for line := range strings.Lines(template) {
		rest, switches := strings.CutPrefix(strings.TrimSpace(line), ".section")
		if _, section, _ := strings.Cut(rest, ","); switches && strings.HasPrefix(strings.TrimSpace(section), "__") {
			return true
		}
	}
	return false
}

// inOrder does some work on the current piece now, or records it along with the rest of the piece.
func (e *emitter) inOrder(work func(*emitter)) {
	if r, recorded := e.Out.(*recording); recorded {
		*r = append(*r, work)
	} else {
		work(e)
	}
}

// assemble adds assembly to a piece of the object. The first in a piece starts in the given section.
func (e *emitter) assemble(text string, cpu assemble.CPU, section mc.Section) error {
	if !e.assembling {
		e.hasAssembly.Store(true)
		e.assembling, e.parser.Out, e.parser.Scope = true, e.Out, &e.Scope
		e.parser.Begin(section)
		if !e.inTurn {
			e.parser.Forget()
			e.parser.Outer = e.moduleDefinitions()
		}
	}
	return e.parser.Assemble(text, cpu)
}

// check stops at a fault in assembly. A worker stops too at what must wait for its turn.
func (e *emitter) check(pos ir.Pos, kind string, err error) {
	if !e.inTurn && (err != nil || e.parser.Ordered) {
		panic(mc.Errorf("the assembly must be read in its turn"))
	}
	if fault, ok := errors.AsType[*assemble.Error](err); ok {
		panic(ir.Errorf(pos, "in line %d of the %s assembly: %v", fault.Line, kind, fault))
	}
}

// endAssembly finishes whatever assembly a piece of the object has.
func (e *emitter) endAssembly() {
	if e.assembling {
		if err := e.parser.End(); err != nil {
			panic(mc.Errorf("%v", err))
		}
	}
}

// moduleAssembly writes the module's own assembly, or some that is read like it, in the section for code.
func (e *emitter) moduleAssembly(lines []string) {
	section, text := e.plainSection(kindText), strings.Join(lines, "\n")
	e.Out.Enter(section)
	if e.text != nil {
		e.text.Str(assemble.Portable(&e.Scope, text, e.cpu.Assembler(), e.cpu.Set)).End()
		return
	}
	err := e.assemble(text, e.cpu.Assembler(), section)
	if fault, ok := errors.AsType[*assemble.Error](err); ok {
		e.check(e.moduleAssemblyPos(fault.Line), "module", err)
	}
	e.endAssembly()
}

// moduleAssemblyPos returns the place of a line of the module's assembly, which counts from 1.
func (m *Module) moduleAssemblyPos(line int) ir.Pos {
	for i, pos := range m.IR.AsmPos {
		if line -= 1 + strings.Count(m.IR.Asm[i], "\n"); line <= 0 {
			return pos
		}
	}
	return 0
}

// readDefinitions returns a parser that knows the macros and constants of the module's assembly.
func (m *Module) readDefinitions() *assemble.Parser {
	e := m.headerEmitter()
	e.inTurn = true
	e.beginObject()
	if len(m.IR.Asm) > 0 {
		e.Out.Enter(e.plainSection(kindText))
		_ = e.assemble(strings.Join(m.IR.Asm, "\n"), m.cpu.Assembler(), e.plainSection(kindText)) // the header reports it
	}
	return &e.parser
}

// AssemblySize returns a bound on the bytes that inline assembly adds to f, whose blocks are in their
// final order, for the pass that makes branches reach. It reports false if it knows of none.
func (p *Printer) AssemblySize(f *mir.Func, s *Statement) (int64, bool) {
	if p.Func != f || p.Scope.Piece != p.globals[f.DAG.Global.ID].number {
		p.turnTo(f)
	}
	text, section := p.expand(s), p.plainSection(kindText)
	if strings.TrimSpace(text) == "" {
		return 0, true
	}
	p.beginObject()
	p.Out.Enter(section)
	p.Out.BeginFrame(mc.NoSymbol)
	if p.assemble(text, s.CPU, section) == nil {
		return p.object.Bound(), true
	}
	// Another assembler may know these instructions, none of which is much shorter than its encoding.
	for rest := text; rest != ""; {
		var statement string
		if statement, _, rest = assemble.Cut(&p.Scope.Dialect, rest); strings.Contains(" "+strings.Join(strings.Fields(statement), " "), " .") {
			return 0, false
		}
	}
	return int64(len(text)) + 4, len(p.IR.Asm) == 0
}
