// Package assemble reads inline and module assembly, and describes it to an [mc.Stream].
//
// It does all that is the same on every CPU: comments, expressions, labels, sections, data, symbols,
// call-frame and line directives, macros, repetition and conditionals. A [CPU] reads its own
// instructions and directives, with the methods of [Parser].
//
// The language is that of LLVM's assembler, read in one pass: a value that decides how many bytes
// there are, as in .if or .skip, must be known where it stands.
package assemble

import (
	"fmt"
	"strings"

	"github.com/gollc/gollc/internal/mc"
)

// CPU reads the statements that belong to one instruction set. A value serves one run of assembly, so
// it holds that run's features and syntax, and directives may change them.
//
// Its methods start with Parser.Token at the first operand, and leave it at the end of the statement.
// They emit through Parser.Out, and report a fault with [Parser.Errorf].
type CPU interface {
	// Instruction reads a statement that is no label, directive or macro. The mnemonic is its first
	// word in lower case, or "" if it starts with punctuation, as {vex} does.
	Instruction(p *Parser, mnemonic string)
	// Directive reads a directive, such as ".arch", that the parser does not know, if the CPU does.
	Directive(p *Parser, name string) bool
}

// Ruler is a stream that can measure what it has been given.
type Ruler interface {
	// Distance returns to - from, if both are defined and nothing between them can change its size.
	Distance(from, to mc.Symbol) (int64, bool)
}

// Error is a fault in assembly, or a use of something that this assembler lacks.
type Error struct {
	Line      int // from 1; within a macro, the line that uses it
	Statement string
	Message   string
}

func (e *Error) Error() string { return fmt.Sprintf("%s, in `%s`", e.Message, e.Statement) }

// Parser assembles one run of text after another. What one run defines, the next sees.
type Parser struct {
	Mark
	Out   mc.Stream
	Scope *mc.Scope

	// Outer, if set, is a parser that has finished, whose definitions this one sees too.
	Outer *Parser
	// Ordered is set by assembly that defines or uses a name of its own. Its meaning then depends on
	// the other assembly of the module, and theirs on it.
	Ordered bool

	cpu       CPU
	statement string
	nesting   int // of the expression being read
	reader
	definitions
	piece
}

// piece is what lasts from one run to the next only within a piece.
type piece struct {
	labels       uint32                    // how many have been made
	locals       map[uint32]*numberedLabel // as in 1:
	literals     []literal
	described    mc.Symbol     // by the .def that is open
	notStatement bool          // as the last .loc to say left it
	sections     []sectionPair // a stack, with the current section on top
}

// Begin starts a piece, in a section that Out has entered already.
func (p *Parser) Begin(current mc.Section) {
	p.piece = piece{sections: append(p.sections[:0], sectionPair{current, current})}
}

// Assemble reads a run of statements. After an error, which is an [*Error], the piece is unusable.
func (p *Parser) Assemble(text string, cpu CPU) error {
	p.cpu, p.nesting = cpu, 0
	p.open(text)
	return p.catch(func() {
		for p.nextStatement() {
			p.parseStatement()
		}
	})
}

// End finishes a piece.
func (p *Parser) End() error {
	return p.catch(func() {
		p.FlushLiterals()
		p.checkNumbered()
	})
}

func (p *Parser) catch(work func()) (err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case *mc.Error:
			err = &Error{Line: p.line, Statement: strings.TrimSpace(p.statement), Message: cause.Message}
		default:
			panic(cause)
		}
	}()
	work()
	return nil
}

// Errorf stops at the current statement.
func (p *Parser) Errorf(format string, args ...any) { panic(mc.Errorf(format, args...)) }

func (p *Parser) parseStatement() {
	if p.skipping() {
		p.skipLabels()
		p.conditional(strings.ToLower(p.Next().Text))
		return
	}
	for p.atLabel() {
		p.label()
	}
	switch first := p.Token; {
	case first.Kind == End:
	case (first.Kind == Word || first.Kind == String) && p.Peek().Text == "=":
		p.assignment("=")
	case first.Kind != Word:
		p.cpu.Instruction(p, "")
	default:
		p.Next()
		p.dispatch(first.Text)
	}
	if !p.AtEnd() {
		p.Expected("the end of the statement")
	}
}

func (p *Parser) dispatch(word string) {
	switch name := strings.ToLower(word); {
	case p.useMacro(word):
	case name[0] != '.':
		p.cpu.Instruction(p, name)
	case !p.directive(name) && !p.cpu.Directive(p, name):
		p.Errorf("unknown directive '%s'", word)
	}
}

func (p *Parser) directive(name string) bool {
	return p.dataDirective(name) || p.paddingDirective(name) || p.symbolDirective(name) || p.sectionDirective(name) ||
		p.frameDirective(name) || p.fileDirective(name) || p.conditional(name) || p.macroDirective(name)
}

// each reads a list, which may be empty, with commas between its items.
func (p *Parser) each(item func()) {
	for more := !p.AtEnd(); more; more = p.Accept(",") {
		item()
	}
}

// within reads a number that must lie in a range.
func (p *Parser) within(least, most int64) int64 {
	x := p.Number()
	if x < least || x > most {
		p.Errorf("%d is not from %d to %d", x, least, most)
	}
	return x
}
