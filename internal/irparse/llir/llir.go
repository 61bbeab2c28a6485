// Package llir reads a module from the data structures of github.com/llir/llvm.
//
// It calls none of llir's methods that work out a type or print, since those change the module,
// follow cycles, and write to standard error. So it leaves the module as it is, and a module that
// is ill-formed in any way gives an error. Where llir's printer leaves out a constant's type, as
// in an initialiser, the type that is needed there wins here too.
//
// Each global has one position, and a function's instructions have those after its own. The metadata
// nodes have the positions after all those. Faults are reported by panicking with an *ir.Error.
package llir

import (
	"fmt"
	"reflect"
	"runtime"
	"sort"
	"strings"

	llvm "github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/value"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/ir/build"
)

// Reader reads one module. Once it is loaded, it is safe for concurrent use.
type Reader struct {
	*build.Unit
	module *llvm.Module

	sources []value.Value // parallel to Globals
	symbols map[value.Value]build.Symbol
	byName  map[string]build.Symbol // for a global that stands in for the module's own
	structs map[string]ir.Type
	groups  map[*llvm.AttrGroupDef]*ir.FuncAttrs
	taken   map[value.Value]int        // by block: an index into its function's TakenBlocks
	owners  map[*llvm.Block]*ir.Global // of those blocks
	nodes   nodeTable
}

// NewReader returns a reader of a module.
func NewReader(module *llvm.Module, u *build.Unit) *Reader {
	return &Reader{
		Unit: u, module: module, symbols: map[value.Value]build.Symbol{}, byName: map[string]build.Symbol{},
		structs: map[string]ir.Type{}, groups: map[*llvm.AttrGroupDef]*ir.FuncAttrs{}, taken: map[value.Value]int{},
		owners: map[*llvm.Block]*ir.Global{},
	}
}

// converter holds what converting types, constants, attributes and metadata needs.
type converter struct {
	*Reader
	f       *ir.Func
	pos     ir.Pos
	loading bool // this is the module's pass, which may add to the reader's tables

	typeMaker build.TypeMaker
	types     typeCache
	attrs     []build.Attribute
	stack     []ir.Value
	depth     int
	parts     int // of the constant in hand
}

func (r *Reader) newConverter(f *ir.Func) converter {
	return converter{Reader: r, f: f, pos: r.Base, typeMaker: build.TypeMaker{Unit: r.Unit}, types: typeCache{}}
}

func (c *converter) fail(format string, args ...any) { panic(ir.Errorf(c.pos, format, args...)) }

// guard turns the panic of a nil pointer or the like into a fault at the current position. Call it with defer.
func (c *converter) guard() {
	switch cause := recover().(type) {
	case nil:
	case runtime.Error, *reflect.ValueError:
		c.fail("a part of this is nil, or out of range (%v)", cause)
	default:
		panic(cause)
	}
}

// enter counts a level of nesting, which the caller ends by lowering depth.
func (c *converter) enter(what string) {
	if c.depth++; c.depth > build.MaxNesting {
		c.fail("%s holds itself, or is nested more than %d levels deep", what, build.MaxNesting)
	}
}

// indexAt returns the index in Globals of the global that a position belongs to, or -1.
func (r *Reader) indexAt(pos ir.Pos) int {
	return sort.Search(len(r.Globals), func(i int) bool { return r.Globals[i].Pos > pos }) - 1
}

// Locate names the global, block and instruction at a position.
func (r *Reader) Locate(pos ir.Pos) build.Place {
	i := r.indexAt(pos)
	if i < 0 || r.nodes.first != 0 && pos >= r.nodes.first.Pos() {
		return build.Place{}
	}
	within, ordinal := "@"+r.Globals[i].Name, int(pos-r.Globals[i].Pos)
	if function, ok := r.sources[i].(*llvm.Func); ok && ordinal > 0 {
		for number, block := range function.Blocks {
			if size := sizeOf(block); ordinal > size {
				ordinal -= size
				continue
			}
			return build.Place{Within: within + ", " + describe(block, number+1, ordinal)}
		}
	}
	return build.Place{Within: within}
}

// sizeOf counts the instructions of a block, with its terminator.
func sizeOf(block *llvm.Block) int {
	if block == nil {
		return 1
	}
	return len(block.Insts) + 1
}

// describe names an instruction by its place in its block, both of which count from 1.
func describe(block *llvm.Block, number, ordinal int) string {
	if block == nil {
		return fmt.Sprintf("block %d", number)
	}
	text := fmt.Sprintf("block %d, instruction %d", number, ordinal)
	if block.LocalName != "" {
		text = fmt.Sprintf("block %%%s, instruction %d", block.LocalName, ordinal)
	}
	var inst value.User = block.Term
	if ordinal <= len(block.Insts) {
		inst = block.Insts[ordinal-1]
	}
	if inst == nil || reflect.ValueOf(inst).Kind() != reflect.Pointer || reflect.ValueOf(inst).IsNil() {
		return text
	}
	kind := strings.ToLower(strings.TrimPrefix(strings.TrimPrefix(reflect.TypeOf(inst).Elem().Name(), "Inst"), "Term"))
	if result, ok := inst.(local); ok && !result.IsUnnamed() {
		kind = "%" + result.Name() + " = " + kind
	}
	return text + " (" + kind + ")"
}

// named returns the value from first to last that the IR spells as llir's enumerator does.
func named[T interface {
	~uint8
	String() string
}](c *converter, enumerator fmt.Stringer, first, last T) T {
	name := enumerator.String()
	for candidate := first; candidate <= last; candidate++ {
		if candidate.String() == name {
			return candidate
		}
	}
	c.fail("%s is not allowed here", name)
	return first
}
