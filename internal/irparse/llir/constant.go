package llir

import (
	llvm "github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/types"
	"github.com/llir/llvm/ir/value"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/ir/build"
	"github.com/gollc/gollc/internal/ir/printer"
)

// maxConstantParts bounds one constant, written out in full. Its parts may be shared, so that a few
// objects can stand for any number.
const maxConstantParts = 1 << 24

// constant converts a constant, whose type must be want unless that is Void.
func (c *converter) constant(x constant.Constant, want ir.Type) ir.Value {
	if c.depth == 0 {
		c.parts = 0
	}
	if c.parts++; c.parts > maxConstantParts {
		c.fail("a constant has more than %d parts", maxConstantParts)
	}
	c.enter("a constant")
	v := c.anyConstant(x, want)
	c.depth--
	c.checkType(v, want)
	return v
}

func (c *converter) checkType(v ir.Value, want ir.Type) {
	if got := c.f.Type(v); want != ir.Void && got != want {
		c.fail("a value has type %s, but %s is needed here", printer.BriefType(c.Module, got), printer.BriefType(c.Module, want))
	}
}

// either returns the type that is wanted, or else the one that a constant states.
func (c *converter) either(want ir.Type, stated types.Type) ir.Type {
	if want != ir.Void {
		return want
	}
	return c.valueType(stated)
}

func (c *converter) valueType(t types.Type) ir.Type {
	converted := c.typ(t)
	if !build.HasValues(c.Module, converted) {
		c.fail("no value can have the type %s", printer.BriefType(c.Module, converted))
	}
	return converted
}

func (c *converter) anyConstant(x constant.Constant, want ir.Type) ir.Value {
	f := c.f
	switch x := x.(type) {
	case *constant.Int:
		t := c.either(want, x.Typ)
		if !t.IsInt() || t.IsVector() {
			t = c.typ(x.Typ)
		}
		if x.X.IsInt64() {
			return f.SignedConst(t, x.X.Int64())
		}
		return build.BigConst(f, t, x.X)
	case *constant.Float:
		if want.IsFloat() && !want.IsVector() {
			return c.float(x, want)
		}
		return c.float(x, c.typ(x.Typ))
	case *constant.Null:
		if want.IsPtr() && !want.IsVector() {
			return f.Zero(want)
		}
		return f.Zero(c.typ(x.Typ))
	case *constant.NoneToken:
		return f.Zero(ir.Token)
	case *constant.ZeroInitializer:
		return f.Zero(c.either(want, x.Typ))
	case *constant.Undef:
		return f.Undef(c.either(want, x.Typ))
	case *constant.Poison:
		return f.Poison(c.either(want, x.Typ))
	case *constant.CharArray:
		c.parts += len(x.X) / 256
		return build.Bytes(f, c.Module.Types.Array(uint64(len(x.X)), ir.I8), string(x.X))
	case *constant.Array:
		return c.aggregate(x, x.Elems, want)
	case *constant.Vector:
		return c.aggregate(x, x.Elems, want)
	case *constant.Struct:
		return c.aggregate(x, x.Fields, want)
	case *constant.Index:
		return c.constant(x.Constant, want)
	case *llvm.Global, *llvm.Func, *llvm.Alias, *llvm.IFunc:
		return f.GlobalAddr(c.global(x).Global)
	case *constant.BlockAddress:
		return c.blockAddress(x)
	}
	return c.expression(x)
}

// symbol returns the global that x is, or else the one that has its name. It may be none.
func (c *converter) symbol(x value.Value) (symbol build.Symbol, name string) {
	if symbol, ok := c.symbols[x]; ok {
		return symbol, symbol.Name
	}
	if global, ok := x.(local); ok && !global.IsUnnamed() {
		name = global.Name()
	}
	return c.byName[name], name
}

func (c *converter) global(x value.Value) build.Symbol {
	symbol, name := c.symbol(x)
	if symbol.Global == nil {
		c.fail("the global @%s is not in the module", name)
	}
	return symbol
}

func (c *converter) blockAddress(x *constant.BlockAddress) ir.Value {
	g := c.global(x.Func).Global
	index, known := c.taken[x.Block]
	block, isBlock := x.Block.(*llvm.Block)
	switch {
	case !isBlock, g.Kind != ir.GlobalFunction, c.loading && !g.Defined, !c.loading && !known:
		c.fail("blockaddress needs a block of a function that is defined, and cannot be only in a bundle")
	case !known:
		index, c.taken[x.Block] = len(g.TakenBlocks), len(g.TakenBlocks)
		g.TakenBlocks, c.owners[block] = append(g.TakenBlocks, block.LocalName), g
	case c.owners[block] != g:
		c.fail("blockaddress names one block in two functions")
	}
	return build.BlockAddress(c.f, g, index)
}

func (c *converter) pop(base int) []ir.Value {
	list := c.stack[base:]
	c.stack = c.stack[:base]
	return list
}

func (c *converter) push(x constant.Constant, want ir.Type) {
	v := c.constant(x, want)
	c.stack = append(ir.WithRoom(c.stack, 1), v)
}

func (c *converter) aggregate(x constant.Constant, members []constant.Constant, t ir.Type) ir.Value {
	base := len(c.stack)
	for _, member := range members {
		c.push(member, ir.Void)
	}
	values := c.pop(base)
	if t == ir.Void {
		t = c.aggregateType(x, values)
	}
	return build.CheckedAggregate(c.f, t, values, c.pos)
}

func (c *converter) aggregateType(x constant.Constant, members []ir.Value) ir.Type {
	if stated := statedType(x); stated != nil {
		return c.typ(stated)
	}
	made := ir.Composite{Form: ir.FormStruct}
	switch x.(type) {
	case *constant.Vector:
		return build.VectorType(c.Module, uint64(len(members)), c.f.Type(members[0]), false, c.pos)
	case *constant.Array:
		made = ir.Composite{Form: ir.FormArray, Len: uint64(len(members)), Elem: c.f.Type(members[0])}
	default:
		for _, member := range members {
			made.Fields = append(made.Fields, c.f.Type(member))
		}
	}
	return c.typeMaker.Make(made, false, c.pos)
}

func (c *converter) expression(x constant.Constant) ir.Value {
	base, o := len(c.stack), c.constantOperation(x)
	if gep, ok := x.(*constant.ExprGetElementPtr); ok {
		o = operation{op: ir.OpGEP, flags: flagIf(gep.InBounds, ir.InBounds|ir.NSW), aux: uint64(c.valueType(gep.ElemType))}
		c.push(gep.Src, ir.Void)
		for _, index := range gep.Indices {
			c.push(index, ir.Void)
		}
	} else if o.op == ir.OpInvalid {
		c.fail("a constant is nil, or is a %T, which is not one of llir's", x)
	}
	for _, operand := range o.operands[:o.count] {
		member, _ := operand.(constant.Constant)
		c.push(member, ir.Void)
	}
	switch args := c.pop(base); {
	case o.op == ir.OpShuffle:
		return build.ShuffleExpression(c.f, args[0], args[1], args[2], c.pos)
	case o.op.IsCast():
		return build.Expression(c.f, o.op, c.valueType(o.to), 0, 0, args...)
	default:
		return build.Expression(c.f, o.op, build.ResultType(c.f, o.op, o.aux, args, c.pos), o.aux, o.flags, args...)
	}
}
