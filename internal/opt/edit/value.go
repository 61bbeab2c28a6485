package edit

import (
	"slices"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/rewrite"
	"github.com/gollc/gollc/internal/rewrite/algebra"
)

// Fold returns the value of a node like n with the given arguments, if constants decide it, or NoValue.
func Fold(f *ir.Func, n *ir.Node, args []ir.Value) ir.Value {
	if len(args) == 0 || !f.IsConstant(args[0]) {
		return ir.NoValue
	}
	switch op := n.Op; {
	case op == ir.OpSelect && f.Op(args[0]) == ir.OpConst:
		return args[2-f.Node(args[0]).Aux]
	case op == ir.OpFreeze && f.Op(args[0]) == ir.OpConst:
		return args[0]
	case (op < ir.OpAdd || op > ir.OpAddrSpaceCast) && !op.IsIntrinsic():
		return ir.NoValue
	}
	for _, arg := range args {
		if !f.IsConstant(arg) || f.IsUndefined(arg) {
			return ir.NoValue
		}
	}
	return algebra.Fold(&rewrite.Engine{Builder: ir.Builder{Func: f}}, *n, args...)
}

// Extract returns the value of type t that lies offset bytes into x, as a little-endian machine stores it.
// Neither is an aggregate or a vector of pointers.
func Extract(b *ir.Builder, x ir.Value, offset int64, t ir.Type) ir.Value {
	from := b.Type(x)
	switch width := int64(t.TotalBits()); {
	case from == t:
		return x
	case b.Op(x) == ir.OpUndef || b.IsZero(x):
		return b.Leaf(b.Op(x), t, 0)
	case width != 0 && width == int64(from.TotalBits()):
		return Convert(b, ir.OpBitcast, x, t)
	case from.IsVector() && !t.IsVector() && width >= 8 && width <= 64 && int64(from.TotalBits())%width == 0 && 8*offset%width == 0:
		lanes := b.Cast(ir.OpBitcast, x, ir.Vector(from.TotalBits()/int(width), t))
		return b.Emit(ir.OpExtractElement, t, 0, lanes, b.Const(ir.I64, uint64(8*offset/width)))
	case from.IsPtr():
		x = b.Cast(ir.OpPtrToInt, x, ir.Int(b.Module.BitsOf(from)))
	default:
		x = Convert(b, ir.OpBitcast, x, ir.Int(from.TotalBits()))
	}
	if offset != 0 {
		x = Apply(b, ir.OpLShr, x, b.Const(b.Type(x), uint64(8*offset)))
	}
	return FromBits(b, x, t)
}

// FromBits returns the value of type t in the low bits of an integer.
func FromBits(b *ir.Builder, x ir.Value, t ir.Type) ir.Value {
	resize, bits := ir.OpZExt, b.Module.BitsOf(t)*t.Lanes()
	if b.Type(x).Bits() > bits {
		resize = ir.OpTrunc
	}
	x = Convert(b, resize, x, ir.Int(bits))
	if t.IsPtr() {
		return Convert(b, ir.OpIntToPtr, x, t)
	}
	return Convert(b, ir.OpBitcast, x, t)
}

// Repeat returns the value of type t whose bytes are all the same.
func Repeat(b *ir.Builder, filler ir.Value, t ir.Type) ir.Value {
	if b.IsZero(filler) {
		return b.Zero(t)
	}
	size := int(b.Module.StoreSize(t))
	whole := ir.Int(8 * size)
	ones := b.WideConst(whole, slices.Repeat([]uint64{0x0101010101010101}, (size+7)/8))
	return FromBits(b, Apply(b, ir.OpMul, Convert(b, ir.OpZExt, filler, whole), ones), t)
}

// Convert is like [ir.Builder.Cast], but folds constants.
func Convert(b *ir.Builder, op ir.Op, x ir.Value, t ir.Type) ir.Value {
	if b.Type(x) != t {
		if folded := Fold(b.Func, &ir.Node{Op: op, Type: t}, []ir.Value{x}); folded != ir.NoValue {
			return folded
		}
	}
	return b.Cast(op, x, t)
}

// Apply is like [ir.Builder.Apply], but folds constants.
func Apply(b *ir.Builder, op ir.Op, x, y ir.Value) ir.Value {
	if folded := Fold(b.Func, &ir.Node{Op: op, Type: b.Type(x)}, []ir.Value{x, y}); folded != ir.NoValue {
		return folded
	}
	return b.Apply(op, x, y)
}
