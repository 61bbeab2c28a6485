package llir

import (
	"math"
	"math/big"

	llvm "github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/value"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/ir/build"
)

func (c *Converter) operand(x value.Value) ir.Value {
	switch x := x.(type) {
	case constant.Constant:
		return c.constant(x)
	case local:
		if _, ok := c.values[x]; !ok {
			c.values[x] = c.b.Reserve(c.typ(x.Type()))
		}
		return c.values[x]
	}
	panic(declined{})
}

func operands[T value.Value](c *Converter, list ...T) []ir.Value {
	values := make([]ir.Value, len(list))
	for i, x := range list {
		values[i] = c.operand(x)
	}
	return values
}

func (c *Converter) constant(x constant.Constant) ir.Value {
	f := c.b.Func
	switch x := x.(type) {
	case *constant.Int:
		if x.X.IsInt64() {
			return f.SignedConst(c.typ(x.Typ), x.X.Int64())
		}
		return build.BigConst(f, c.typ(x.Typ), x.X)
	case *constant.Float:
		return c.float(x)
	case *constant.Null, *constant.ZeroInitializer, *constant.NoneToken:
		return f.Zero(c.typ(x.Type()))
	case *constant.Undef:
		return f.Undef(c.typ(x.Typ))
	case *constant.Poison:
		return f.Poison(c.typ(x.Typ))
	case *constant.CharArray:
		return build.Bytes(f, c.typ(x.Typ), string(x.X))
	case *constant.Array:
		return build.Aggregate(f, c.typ(x.Typ), operands(c, x.Elems...))
	case *constant.Vector:
		return build.Aggregate(f, c.typ(x.Typ), operands(c, x.Elems...))
	case *constant.Struct:
		return build.Aggregate(f, c.typ(x.Typ), operands(c, x.Fields...))
	case *constant.Index:
		return c.constant(x.Constant)
	case *llvm.Global, *llvm.Func, *llvm.Alias, *llvm.IFunc, *constant.BlockAddress:
		return c.source.Constant(c.typ(x.Type()), x.Ident())
	}
	return c.constantExpression(x)
}

// float declines what llir does not keep bit for bit: NaNs, and types other than float and double.
func (c *Converter) float(x *constant.Float) ir.Value {
	switch t := c.typ(x.Typ); {
	case x.NaN:
	case t == ir.Float:
		if n, accuracy := x.X.Float32(); accuracy == big.Exact {
			return c.b.Const(t, uint64(math.Float32bits(n)))
		}
	case t == ir.Double:
		if n, accuracy := x.X.Float64(); accuracy == big.Exact {
			return c.b.Const(t, math.Float64bits(n))
		}
	}
	panic(declined{})
}

// constantExpression converts the expressions that can be made of addresses.
func (c *Converter) constantExpression(x constant.Constant) ir.Value {
	switch x := x.(type) {
	case *constant.ExprGetElementPtr:
		args := append([]constant.Constant{x.Src}, x.Indices...)
		return c.expression(x, ir.OpGEP, uint64(c.typ(x.ElemType)), flagIf(x.InBounds, ir.InBounds|ir.NSW), args...)
	case *constant.ExprICmp:
		return c.expression(x, ir.OpICmp, predicate(x.Pred.String(), ir.EQ), 0, x.X, x.Y)
	case *constant.ExprSelect:
		return c.expression(x, ir.OpSelect, 0, 0, x.Cond, x.X, x.Y)
	case *constant.ExprAdd:
		return c.expression(x, ir.OpAdd, 0, overflowFlags(x.OverflowFlags), x.X, x.Y)
	case *constant.ExprSub:
		return c.expression(x, ir.OpSub, 0, overflowFlags(x.OverflowFlags), x.X, x.Y)
	case *constant.ExprMul:
		return c.expression(x, ir.OpMul, 0, overflowFlags(x.OverflowFlags), x.X, x.Y)
	case *constant.ExprShl:
		return c.expression(x, ir.OpShl, 0, overflowFlags(x.OverflowFlags), x.X, x.Y)
	case *constant.ExprLShr:
		return c.expression(x, ir.OpLShr, 0, flagIf(x.Exact, ir.Exact), x.X, x.Y)
	case *constant.ExprAShr:
		return c.expression(x, ir.OpAShr, 0, flagIf(x.Exact, ir.Exact), x.X, x.Y)
	case *constant.ExprAnd:
		return c.expression(x, ir.OpAnd, 0, 0, x.X, x.Y)
	case *constant.ExprOr:
		return c.expression(x, ir.OpOr, 0, 0, x.X, x.Y)
	case *constant.ExprXor:
		return c.expression(x, ir.OpXor, 0, 0, x.X, x.Y)
	case *constant.ExprTrunc:
		return c.expression(x, ir.OpTrunc, 0, 0, x.From)
	case *constant.ExprZExt:
		return c.expression(x, ir.OpZExt, 0, 0, x.From)
	case *constant.ExprSExt:
		return c.expression(x, ir.OpSExt, 0, 0, x.From)
	case *constant.ExprPtrToInt:
		return c.expression(x, ir.OpPtrToInt, 0, 0, x.From)
	case *constant.ExprIntToPtr:
		return c.expression(x, ir.OpIntToPtr, 0, 0, x.From)
	case *constant.ExprAddrSpaceCast:
		return c.expression(x, ir.OpAddrSpaceCast, 0, 0, x.From)
	case *constant.ExprBitCast:
		return c.expression(x, ir.OpBitcast, 0, 0, x.From)
	}
	panic(declined{})
}

func (c *Converter) expression(x constant.Constant, op ir.Op, aux uint64, flags ir.Flags, args ...constant.Constant) ir.Value {
	return build.Expression(c.b.Func, op, c.typ(x.Type()), aux, flags, operands(c, args...)...)
}
