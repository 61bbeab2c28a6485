package build

import (
	"encoding/binary"
	"math/big"
	"slices"
	"strings"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/ir/printer"
)

// BigConst returns n, cut to the width of t.
func BigConst(f *ir.Func, t ir.Type, n *big.Int) ir.Value {
	words := make([]uint64, (t.Bits()+63)/64)
	modulus := new(big.Int).Lsh(big.NewInt(1), uint(64*len(words)))
	bytes := new(big.Int).Mod(n, modulus).FillBytes(make([]byte, 8*len(words)))
	for i := range words {
		words[i] = binary.BigEndian.Uint64(bytes[len(bytes)-8*(i+1):])
	}
	return f.WideConst(t, words)
}

// Truncated returns the low bits of n, as a signed or an unsigned number.
func Truncated(n *big.Int, bits int, signed bool) *big.Int {
	if n.BitLen() < bits && (signed || n.Sign() >= 0) {
		return n
	}
	modulus := new(big.Int).Lsh(big.NewInt(1), uint(bits))
	if n = new(big.Int).Mod(n, modulus); signed && n.BitLen() == bits {
		n.Sub(n, modulus)
	}
	return n
}

// CheckedBytes is [Bytes] for a reader whose input may give the wrong type.
func CheckedBytes(f *ir.Func, t ir.Type, text string, pos ir.Pos) ir.Value {
	if array := Composite(f.Module, t, ir.FormArray); array == nil || array.Elem != ir.I8 || array.Len != uint64(len(text)) {
		panic(ir.Errorf(pos, "a string of %d bytes cannot have the type %s", len(text), printer.BriefType(f.Module, t)))
	}
	return Bytes(f, t, text)
}

// CheckedAggregate is [Aggregate] for a reader whose input may give the wrong members.
func CheckedAggregate(f *ir.Func, t ir.Type, members []ir.Value, pos ir.Pos) ir.Value {
	shape := &ir.Composite{Form: ir.FormArray, Len: uint64(t.Lanes()), Elem: t.Elem()}
	if t.IsComposite() {
		shape = f.Module.Types.Get(t)
	}
	fits := (t.IsComposite() || t.IsVector() && !t.IsScalable()) && shape.Form <= ir.FormArray && !shape.Opaque && shape.Count() == uint64(len(members))
	for i := 0; fits && i < len(members); i++ {
		fits = f.Type(members[i]) == shape.Member(uint64(i))
	}
	if !fits {
		panic(ir.Errorf(pos, "the members of a constant do not fit its type, %s", printer.BriefType(f.Module, t)))
	}
	return Aggregate(f, t, members)
}

// Bytes returns an array of i8 of type t.
func Bytes(f *ir.Func, t ir.Type, text string) ir.Value {
	if strings.TrimLeft(text, "\x00") == "" {
		return f.Zero(t)
	}
	return f.TextConst(ir.OpBytes, t, text)
}

// Aggregate returns a struct, array or vector. As in LLVM, one of all zeros, all undef or all
// poison is that constant, and an array of bytes is a string.
func Aggregate(f *ir.Func, t ir.Type, members []ir.Value) ir.Value {
	if len(members) == 0 {
		return f.Zero(t)
	}
	op := f.Op(members[0])
	if op == ir.OpConst || f.IsUndefined(members[0]) {
		if !slices.ContainsFunc(members, func(v ir.Value) bool { return f.Op(v) != op || f.Node(v).Aux != 0 }) {
			return f.Leaf(op, t, 0)
		}
	}
	if f.Type(members[0]) == ir.I8 && Composite(f.Module, t, ir.FormArray) != nil &&
		!slices.ContainsFunc(members, func(v ir.Value) bool { return f.Op(v) != ir.OpConst }) {
		bytes := make([]byte, len(members))
		for i, member := range members {
			bytes[i] = byte(f.Node(member).Aux)
		}
		return Bytes(f, t, string(bytes))
	}
	return f.Aggregate(t, members)
}

// Splat returns the vector of type t that has the same constant in every lane.
func Splat(f *ir.Func, t ir.Type, lane ir.Value) ir.Value {
	if n := *f.Node(lane); n.Op >= ir.OpConst && n.Op <= ir.OpPoison {
		return f.Leaf(n.Op, t, n.Aux)
	}
	if t.IsScalable() {
		first := Expression(f, ir.OpInsertElement, t, 0, 0, f.Poison(t), lane, f.Zero(ir.I64))
		return Expression(f, ir.OpShuffle, t, f.AddIndices(make([]int32, t.Lanes())), 0, first, f.Poison(t))
	}
	return f.Aggregate(t, slices.Repeat([]ir.Value{lane}, t.Lanes()))
}

// Expression returns a constant expression, whose origin is f's latest site. It folds away the
// casts and zero offsets that typed pointers need.
func Expression(f *ir.Func, op ir.Op, t ir.Type, aux uint64, flags ir.Flags, args ...ir.Value) ir.Value {
	if len(args) > 0 && f.Type(args[0]) == t && t.IsPtr() {
		movesPointer := func(index ir.Value) bool { return !f.IsZero(index) || !f.Type(index).IsInt() }
		if op == ir.OpBitcast || op == ir.OpGEP && !slices.ContainsFunc(args[1:], movesPointer) {
			return args[0]
		}
	}
	v := f.NewNode(op, t, aux, args...)
	n := f.Node(v)
	n.Flags, n.Origin = flags, ir.Origin(len(f.Sites)-1)
	return v
}

// ShuffleExpression returns a constant shufflevector.
func ShuffleExpression(f *ir.Func, x, y, mask ir.Value, pos ir.Pos) ir.Value {
	t, aux := shuffleMask(f, x, mask, pos)
	return Expression(f, ir.OpShuffle, t, aux, 0, x, y)
}
