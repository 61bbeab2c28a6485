package irparse

import (
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/ir/intrinsic"
	"github.com/gollc/gollc/internal/ir/printer"
)

// MaxNesting bounds how deeply types, constants and metadata may nest.
const MaxNesting = 1000

// unit holds the names that one source defines: the main file or the library. Only the
// module-level pass changes it.
type unit struct {
	src      string // ends where the unit does; positions count from the start of the main file
	module   *ir.Module
	keepText bool

	types    symbols[ir.Type]
	globals  symbols[globalSymbol]
	groups   symbols[*ir.FuncAttrs]
	metadata symbols[ir.MD]
	taken    map[blockName]int // an index into the function's TakenBlocks

	noAttrs ir.FuncAttrs
}

type globalSymbol struct {
	*ir.Global
	intrinsic *intrinsic.Info // if the name starts with "llvm."
}

// blockName is what a blockaddress names.
type blockName struct{ function, label name }

// parser reads what may appear both inside and outside functions: types, constants, attributes
// and metadata. It reports faults by panicking with an *ir.Error.
type parser struct {
	lexer
	unit *unit
	f    *ir.Func // receives the constants

	top  *moduleParser // set while names may still be defined later in the file
	body *BodyReader   // set inside a function

	depth     int
	typeCache *typeCache // may be nil

	// Stacks of the items of unfinished lists.
	types  []ir.Type
	values []ir.Value
	path   []int32
}

func (u *unit) parserAt(pos int) parser {
	p := parser{lexer: lexer{src: u.src}, unit: u}
	p.seek(pos)
	return p
}

// enter counts a level of nesting, which the caller ends with leave.
func (p *parser) enter() {
	if p.depth++; p.depth > MaxNesting {
		p.fail("this is nested more than %d levels deep", MaxNesting)
	}
}

func (p *parser) leave() { p.depth-- }

// show spells a type for a message.
func (p *parser) show(t ir.Type) string { return printer.BriefType(p.unit.module, t) }
