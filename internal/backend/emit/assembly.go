package emit

import (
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

type assemblyState struct{ expanded []byte }

// expand returns a statement's text, which is good until the next call.
func (p *Printer) expand(s *Statement) []byte {
	context := inlineasm.Context{
		NumOperands: s.NumOperands, Operand: s.Operand, Comment: p.Scope.Comment, PrivatePrefix: p.Scope.PrivatePrefix,
		UID: uint64(p.Scope.Piece)<<32 | uint64(p.newTemp().Index()),
	}
	if s.IntelDialect {
		context.Dialect = 1
	}
	text, err := inlineasm.Expand(p.assembly.expanded[:0], s.Template, &context)
	if err != nil {
		panic(p.Func.DAG.Errorf(s.Origin, "%v", err))
	}
	p.assembly.expanded = text
	return text
}

// Assembly writes inline assembly.
func (p *Printer) Assembly(s *Statement) {
	text := p.expand(s)
	if p.Scope.Format == mc.ELF && namesMachOSection(s.Template) {
		panic(p.Func.DAG.Errorf(s.Origin, "this inline assembly names a Mach-O section, but the target is ELF; try -mtriple=%s-apple-macos", p.Triple.Arch))
	}
	p.text.Byte('\t').Str(p.Scope.Comment).Str("APP").End()
	p.text.Speak(s.IntelDialect && p.cpu.Intel != nil)
	p.text.Line(string(text))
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

// AssemblySize returns a bound on the bytes that inline assembly adds to f, whose blocks are in their
// final order, for the pass that makes branches reach. It reports false if it knows of none.
func (p *Printer) AssemblySize(f *mir.Func, s *Statement) (int64, bool) {
	if p.Func != f || p.Scope.Piece != p.globals[f.DAG.Global.ID].number || len(p.position) != len(f.Blocks) {
		p.turnTo(f)
	}
	text := string(p.expand(s))
	for _, directive := range [...]string{".space", ".skip", ".zero", ".fill", ".rept", ".irp", ".org", ".incbin", "align"} {
		if strings.Contains(text, directive) {
			return 0, false
		}
	}
	return int64(len(text)) + 4, len(p.IR.Asm) == 0 // no statement is much shorter than what it assembles to
}

func (p *Printer) endAssembly() {}

func (e *emitter) copyModuleAssembly() {
	for _, line := range e.IR.Asm {
		e.text.Str(line).End()
	}
}
