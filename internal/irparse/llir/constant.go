package llir

import (
	"math"
	"math/big"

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
	if block, ok := x.Block.(*llvm.Block); !ok || g.Kind != ir.GlobalFunction || !g.Defined && c.loading || !known && !c.loading {
		c.fail("blockaddress needs a block of a function that is defined, and cannot be only in a bundle")
	} else if !known {
		index, c.taken[x.Block] = len(g.TakenBlocks), len(g.TakenBlocks)
		g.TakenBlocks, c.owners[block] = append(g.TakenBlocks, block.LocalName), g
	} else if c.owners[block] != g {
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

// float returns the number of type t that is nearest to x, or the even one of two.
func (c *converter) float(x *constant.Float, t ir.Type) ir.Value {
	switch {
	case t == ir.Double && !x.NaN:
		n, _ := x.X.Float64()
		return c.f.Const(t, math.Float64bits(n))
	case t == ir.Float && !x.NaN:
		n, _ := x.X.Float32()
		return c.f.Const(t, uint64(math.Float32bits(n)))
	case t == ir.PPCFP128:
		c.fail("a constant of type ppc_fp128 is not supported")
	}
	fraction := [...]uint{ir.KindHalf: 10, ir.KindBFloat: 7, ir.KindFloat: 23, ir.KindDouble: 52, ir.KindFP80: 63, ir.KindFP128: 112}[t.Kind()]
	exponent := min(uint(t.Bits())-1-fraction, 15)
	bits := magnitudeBits(x, exponent, fraction)
	if t == ir.FP80 { // its leading bit is written out
		biased := new(big.Int).Rsh(bits, fraction)
		bits.Add(bits, new(big.Int).Lsh(biased, fraction)).SetBit(bits, int(fraction), uint(biased.Sign()))
	}
	if x.X != nil && x.X.Signbit() {
		bits.SetBit(bits, t.Bits()-1, 1)
	}
	return build.BigConst(c.f, t, bits)
}

// magnitudeBits encodes |x| in the IEEE format with the given widths of exponent and fraction.
func magnitudeBits(x *constant.Float, exponent, fraction uint) *big.Int {
	bias, infinity := 1<<(exponent-1)-1, new(big.Int).Lsh(big.NewInt(1<<exponent-1), fraction)
	switch {
	case x.NaN:
		return infinity.SetBit(infinity, int(fraction)-1, 1)
	case x.X.IsInf() || x.X.MantExp(nil)-1 > bias:
		return infinity
	case x.X.Sign() == 0 || x.X.MantExp(nil) < -bias-int(fraction):
		return new(big.Int)
	}
	power := max(x.X.MantExp(nil)-1, 1-bias)
	scaled := new(big.Float).Abs(x.X)
	halves, accuracy := scaled.SetMantExp(scaled, int(fraction)+1-power).Int(nil)
	units := new(big.Int).Rsh(halves, 1)
	if halves.Bit(0) == 1 && (accuracy != big.Exact || units.Bit(0) == 1) {
		units.Add(units, big.NewInt(1))
	}
	// The leading bit of a normal number adds the last 1 to the exponent, and a carry adds another.
	return units.Add(units, new(big.Int).Lsh(big.NewInt(int64(power+bias-1)), fraction))
}
