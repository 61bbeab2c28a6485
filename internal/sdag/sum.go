package sdag

import (
	"slices"

	"github.com/gollc/gollc/internal/ir"
)

// A vectorised sum widens its terms, adds them lane by lane, and adds up the lanes at the end. If
// nothing else looks at the lanes, it does not matter which of them a term goes into, and one
// instruction can widen neighbouring terms and add them together.

// partialSum returns a vector whose lanes have the same sum as those of the source value v.
func (b *Builder) partialSum(v ir.Value, t ir.Type) (val, bool) {
	op, x, y := b.summedTerms(v, t)
	if op == ir.OpInvalid {
		return val{}, false
	}
	from := b.Type(b.only(x))
	if ext := b.src.Op(v); t == b.vectorRegister(t) && ext.IsCast() && b.target.LegalCast(ext, from, t) && b.isConstant(y) {
		return val{}, false // it is one instruction as it stands
	}
	sums := func(lane ir.Type) ir.Type { return ir.Vector(from.TotalBits()/lane.Bits(), lane) }
	fitting, computed := sums(t.Elem()), sums(t.Elem())
	if op == ir.OpSumDistances && from.Bits() == 8 && !b.target.LegalCast(op, from, computed) {
		computed = sums(ir.I64) // eight bytes add up to less than any wider lane holds
	}
	if x.len()*fitting.Lanes() > t.Lanes() || !b.target.LegalCast(op, from, computed) || !b.isOnlySummed(v) {
		return val{}, false
	}
	x, y = b.zeroPadded(x), b.zeroPadded(y)
	pieces := b.build(t, x.len(), func(i int) ir.Value {
		return b.node(ir.OpBitcast, fitting, 0, b.node(op, computed, 0, b.part(x, i), b.part(y, i)))
	})
	zero := b.Zero(b.vectorRegister(t))
	return b.gather(t, func(i int) (ir.Value, int) {
		if piece := i / fitting.Lanes(); piece < pieces.len() {
			return b.part(pieces, piece), i % fitting.Lanes()
		}
		return zero, i % b.Type(zero).Lanes()
	}), true
}

// summedTerms describes the lanes of v as distances between narrower lanes, or as their products.
func (b *Builder) summedTerms(v ir.Value, t ir.Type) (op ir.Op, x, y val) {
	f, inner := b.src, b.src.Arg(v, 0)
	if x, y, ext, ok := b.distance(either(f.Op(v) == ir.OpZExt, inner, v)); ok && ext == ir.OpZExt {
		return ir.OpSumDistances, x, y
	}
	switch words := t.WithElem(ir.I16); f.Op(v) {
	case ir.OpZExt:
		if x := b.value(inner); x.typ.Bits() > 1 && b.inRegisters(x) {
			return ir.OpSumDistances, x, b.integer(x.typ, 0)
		}
	case ir.OpSExt:
		if f.Type(inner) == words {
			return ir.OpSumProducts, b.value(inner), b.integer(words, 1)
		}
	case ir.OpMul:
		if t.Bits() == 32 && b.extendsWord(inner) && b.extendsWord(f.Arg(v, 1)) {
			return ir.OpSumProducts, b.truncated(inner, words), b.truncated(f.Arg(v, 1), words)
		}
	}
	return ir.OpInvalid, x, y
}

// isOnlySummed reports whether v leads, through phis and additions that may wrap, to nothing but
// llvm.vector.reduce.add.
func (b *Builder) isOnlySummed(v ir.Value) bool {
	const maxValues = 48
	f := b.src
	found := append(make([]ir.Value, 0, maxValues), v)
	for i := 0; i < len(found); i++ {
		for user := range f.Uses(found[i]) {
			switch n := f.Node(user); {
			case n.Op == ir.OpIntrinsic && f.Call(user).Intrinsic == "vector.reduce.add":
			case n.Op != ir.OpPhi && n.Op != ir.OpAdd || n.Flags != 0 || len(found) == maxValues:
				return false
			case !slices.Contains(found, user):
				found = append(found, user)
			}
		}
	}
	return true
}

// zeroPadded returns x with zeros in the lanes of its last register that it does not use.
func (b *Builder) zeroPadded(x val) val {
	last := b.part(x, x.len()-1)
	register := b.Type(last)
	used := x.typ.Lanes() % register.Lanes()
	if used == 0 || b.IsZero(last) || b.Op(last) == ir.OpLoad && 8*b.Node(last).Mem().Size() == used*register.Bits() {
		return x
	}
	mask := b.fromLanes(register, func(i int) val { return b.integer(register.Elem(), int64(either(i < used, -1, 0))) })
	return b.build(x.typ, x.len(), func(i int) ir.Value {
		if i < x.len()-1 {
			return b.part(x, i)
		}
		return b.node(ir.OpAnd, register, 0, last, b.only(mask))
	})
}

// extendsWord reports whether a source value is the extension of something that fits a signed i16.
func (b *Builder) extendsWord(v ir.Value) bool {
	op := b.src.Op(v)
	return (op == ir.OpZExt || op == ir.OpSExt) && b.src.Type(b.src.Arg(v, 0)).Bits() <= either(op == ir.OpSExt, 16, 15)
}
