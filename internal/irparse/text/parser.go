package text

import (
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/ir/build"
	"github.com/gollc/gollc/internal/ir/printer"
)

// blockName is what a blockaddress names.
type blockName struct{ function, label name }

// parser reads what may appear both inside and outside functions: types, constants, attributes
// and metadata. It reports faults by panicking with an *ir.Error.
type parser struct {
	lexer
	unit *Reader
	f    *ir.Func // receives the constants

	top  *moduleParser // set while names may still be defined later in the file
	body *bodyReader   // set inside a function

	depth     int
	typeCache *typeCache // may be nil

	// Stacks of the items of unfinished lists.
	types    []ir.Type
	values   []ir.Value
	path     []int32
	attrList []build.Attribute
}

func (r *Reader) parserAt(pos int) parser {
	p := parser{lexer: lexer{src: r.src, base: r.Base}, unit: r}
	p.seek(pos)
	return p
}

// enter counts a level of nesting, which the caller ends with leave.
func (p *parser) enter() {
	if p.depth++; p.depth > build.MaxNesting {
		p.fail("this is nested more than %d levels deep", build.MaxNesting)
	}
}

func (p *parser) leave() { p.depth-- }

// show spells a type for a message.
func (p *parser) show(t ir.Type) string { return printer.BriefType(p.unit.Module, t) }
