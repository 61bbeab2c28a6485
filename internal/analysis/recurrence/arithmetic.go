package recurrence

import (
	"math/bits"

	"github.com/gollc/gollc/internal/ir"
)

// Arithmetic inserts integer operations, and folds those that constants decide.
type Arithmetic struct{ ir.Builder }

// Add returns x + y.
func (b *Arithmetic) Add(x, y ir.Value) ir.Value {
	if b.Op(x) == ir.OpConst {
		x, y = y, x
	}
	switch c, isConstant := b.ConstBits(y); {
	case isConstant && b.Op(x) == ir.OpConst:
		return b.Const(b.Type(x), b.Node(x).Aux+c)
	case isConstant && c == 0:
		return x
	}
	return b.Apply(ir.OpAdd, x, y)
}

// Scale returns c * x.
func (b *Arithmetic) Scale(x ir.Value, c int64) ir.Value {
	t := b.Type(x)
	switch factor := uint64(c) & t.Mask(); {
	case b.Op(x) == ir.OpConst || factor == 0:
		return b.Const(t, b.Node(x).Aux*factor)
	case factor == 1:
		return x
	case factor&(factor-1) == 0:
		return b.Apply(ir.OpShl, x, b.Const(t, uint64(bits.TrailingZeros64(factor))))
	default:
		return b.Apply(ir.OpMul, x, b.Const(t, factor))
	}
}

// Multiply returns x * y.
func (b *Arithmetic) Multiply(x, y ir.Value) ir.Value {
	if c, ok := b.ConstInt(y); ok {
		return b.Scale(x, c)
	}
	if c, ok := b.ConstInt(x); ok {
		return b.Scale(y, c)
	}
	return b.Apply(ir.OpMul, x, y)
}

// AddScaled returns x + c*y. If x is a pointer, so is the result.
func (b *Arithmetic) AddScaled(x ir.Value, c int64, y ir.Value) ir.Value {
	switch {
	case b.Type(x).IsPtr():
		if y = b.Scale(y, c); b.IsZero(y) {
			return x
		}
		return b.PtrAdd(x, y)
	case c < 0 && b.Op(y) != ir.OpConst:
		return b.Apply(ir.OpSub, x, b.Scale(y, -c))
	}
	return b.Add(x, b.Scale(y, c))
}

// Convert returns an integer or pointer as an integer of type t.
func (b *Arithmetic) Convert(x ir.Value, r Reading, t ir.Type) ir.Value {
	switch n := b.Node(x); {
	case n.Op == ir.OpConst && r == Signed && n.Type.IsInt():
		return b.SignedConst(t, ir.SignExtend(n.Aux, n.Type.Bits()))
	case n.Op == ir.OpConst:
		return b.Const(t, n.Aux)
	case n.Type.IsPtr():
		x = b.Cast(ir.OpPtrToInt, x, ir.Int(b.Module.BitsOf(n.Type)))
	}
	return b.Resize(r.Extension(), x, t)
}
