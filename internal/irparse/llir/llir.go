// Package llir converts function bodies from the data structures of github.com/llir/llvm.
//
// llir keeps no positions, and holds attributes and metadata in forms of its own. Those, and the
// module's globals, come from the module's text through a [Source]. llir also forgets a few things,
// such as the payload of a NaN; a function that may depend on one is declined, never guessed at.
package llir

import (
	"fmt"

	"github.com/llir/llvm/asm"
	llvm "github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/types"
	"github.com/llir/llvm/ir/value"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/ir/build"
)

// Parse reads a module with llir. The text must not nest deeply.
func Parse(text string) (m *llvm.Module, err error) {
	defer recoverInto(&err)
	return asm.ParseString("", text)
}

// Text returns the text of a module. llir numbers its unnamed values on the way.
func Text(m *llvm.Module) (text string, err error) {
	defer recoverInto(&err)
	return m.String(), nil
}

// recoverInto catches the panics with which llir reports some faults.
func recoverInto(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("%v", cause)
	}
}

// Source gives meaning to pieces of IR text, in the module and function being converted.
type Source interface {
	Type(text string) ir.Type
	Constant(t ir.Type, text string) ir.Value
	// Callee returns the address of the named global, or fills in c for an intrinsic.
	Callee(c *build.Call, t ir.Type, name string) ir.Value
	// CallType returns the function type that the text gives the current call.
	CallType() ir.Type
	Conv(text string) ir.CallConv
	ParamAttrs(text string) ir.ParamAttrs
	FuncAttrs(text string) *ir.FuncAttrs
	// StartInstr begins the next instruction, and EndInstr attaches its metadata to v.
	StartInstr()
	EndInstr(v ir.Value)
}

// Converter is one worker's workspace. Its zero value is ready.
type Converter struct {
	b      *build.Builder
	source Source
	values map[value.Value]ir.Value
	blocks map[value.Value]ir.Block
	types  map[types.Type]ir.Type
}

// declined is the panic that gives a function up.
type declined struct{}

// Body adds the blocks of function to the empty function that b is building, and reports whether it
// could. The labels are those of the blocks whose address is taken.
func (c *Converter) Body(b *build.Builder, source Source, function *llvm.Func, taken []string) (ok bool) {
	defer func() { ok = recover() == nil }() // llir's methods panic too, on what they cannot type
	c.b, c.source = b, source
	c.values, c.blocks, c.types = map[value.Value]ir.Value{}, map[value.Value]ir.Block{}, map[types.Type]ir.Type{}
	takenIndex := map[string]int{}
	for i, label := range taken {
		takenIndex[label] = i + 1
	}
	for i, block := range function.Blocks {
		b.StartBlock(c.block(block))
		b.Block(b.At).Taken = takenIndex[labelOf(block)]
		b.Block(b.At).Name = block.LocalName
		if i == 0 {
			for _, param := range function.Params {
				c.define(param, b.NewParam(c.typ(param.Typ)))
			}
		}
		for _, inst := range block.Insts {
			c.statement(inst)
		}
		c.statement(block.Term)
	}
	b.Finish()
	return true
}

func labelOf(block *llvm.Block) string {
	if block.IsUnnamed() {
		return block.Name()
	}
	return block.LocalName
}

func (c *Converter) statement(inst value.User) {
	c.source.StartInstr()
	v := c.instruction(inst)
	c.source.EndInstr(v)
	if result, ok := inst.(local); ok && c.b.Type(v) != ir.Void {
		c.define(result, v)
	}
}

// local is a parameter or an instruction with a result.
type local interface {
	value.Named
	IsUnnamed() bool
}

func (c *Converter) define(x local, v ir.Value) {
	if placeholder, ok := c.values[x]; ok {
		c.b.ReplaceUses(placeholder, v)
	}
	if c.values[x] = v; c.b.KeepText && !x.IsUnnamed() {
		c.b.SetName(v, x.Name())
	}
}

func (c *Converter) block(label value.Value) ir.Block {
	if _, ok := c.blocks[label]; !ok {
		c.blocks[label] = c.b.NewBlock()
	}
	return c.blocks[label]
}

func (c *Converter) successors(labels ...value.Value) {
	for _, label := range labels {
		c.b.AddEdge(c.b.At, c.block(label))
	}
}

func (c *Converter) typ(t types.Type) ir.Type {
	switch t := t.(type) {
	case *types.IntType:
		return ir.Int(int(t.BitSize))
	case *types.PointerType:
		return ir.Pointer(ir.AddrSpace(t.AddrSpace))
	case *types.VoidType:
		return ir.Void
	}
	if _, ok := c.types[t]; !ok {
		c.types[t] = c.source.Type(t.String())
	}
	return c.types[t]
}
