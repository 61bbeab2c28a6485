package sdag

import (
	"math/bits"

	"github.com/gollc/gollc/internal/ir"
)

// reduce combines all lanes of x with an operation that may be regrouped.
func (b *Builder) reduce(op ir.Op, flags ir.Flags, x val) val {
	combine := func(p, q val) val {
		return b.legalize(&operation{op: op, flags: flags, typ: p.typ, args: [3]val{p, q}})
	}
	lanes, register := x.typ.Lanes(), b.Type(b.only(x))
	if lanes == 1 {
		return b.lane(x, 0)
	}
	if b.isMask(x) {
		return b.reduceMask(op, x)
	}
	if result, ok := b.offerReduction(op, x); ok {
		return result
	}
	switch size := x.typ.TotalBits(); {
	case lanes == 2 && register.IsVector() && x.typ.IsInt() && b.traits.CheapShuffles && b.target.Legal(op, register):
		return b.lane(combine(x, b.shuffle(x.typ, x, x, func(i int) int { return 1 - 2*i })), 0)
	case lanes == 2:
		return combine(b.lane(x, 0), b.lane(x, 1))
	case register.IsVector() && lanes > register.Lanes() && lanes%register.Lanes() != 0:
		whole := lanes - lanes%register.Lanes()
		return combine(b.reduce(op, flags, b.slice(x, 0, whole)), b.reduce(op, flags, b.slice(x, whole, lanes-whole)))
	case register.IsVector() && x.len() > 1:
		return b.reduce(op, flags, b.foldRegisters(op, flags, x))
	case register.IsVector() && lanes > 4 && lanes&(lanes-1) != 0 && x.typ.IsInt() && op != ir.OpMul && b.masks:
		filler := either(op == ir.OpAdd || op == ir.OpXor, lanes, 0) // a zero, or a lane that may as well count twice
		padded := ir.Vector(1<<bits.Len(uint(lanes)), x.typ.Elem())
		return b.reduce(op, flags, b.shuffle(padded, x, b.integer(x.typ, 0), func(i int) int { return either(i < lanes, i, filler) }))
	case register.IsVector() && op.IsLogic() && (size == 32 || size == 64) && b.masks && !b.traits.CheapShuffles:
		// In a general register, a shift costs no more than a shuffle, and often nothing.
		word := b.toBits(x)
		for size /= 2; size >= x.typ.Bits(); size /= 2 {
			word = b.op(op, word, b.shift(ir.OpLShr, word, size))
		}
		return b.cast(ir.OpTrunc, word, x.typ.Elem())
	}
	result := b.reduce(op, flags, combine(b.slice(x, 0, lanes/2), b.slice(x, lanes/2, lanes/2)))
	if lanes%2 != 0 {
		result = combine(result, b.lane(x, lanes-1))
	}
	return result
}

// foldRegisters combines the whole registers of a vector into one, lane by lane.
func (b *Builder) foldRegisters(op ir.Op, flags ir.Flags, x val) val {
	register, half := b.Type(b.only(x)), x.len()/2
	if half == 0 {
		return x.as(register)
	}
	low, high := b.foldRegisters(op, flags, x.window(register, 0, half)), b.foldRegisters(op, flags, x.window(register, half, x.len()-half))
	return b.legalize(&operation{op: op, flags: flags, typ: register, args: [3]val{low, high}})
}

// offerReduction lets the target combine the lanes of a vector that fits one register.
func (b *Builder) offerReduction(op ir.Op, x val) (val, bool) {
	if !b.masks || !b.inRegisters(x) || x.len() > 1 {
		return val{}, false
	}
	t := x.typ.Elem()
	if op.IsCast() {
		t = ir.Int(2 * t.Bits())
	}
	scalar, _ := b.shape(t)
	v := b.target.Expand(b, Operation{Op: ir.OpReduce, Type: scalar, Aux: uint64(op) | uint64(x.typ.Lanes())<<32, Args: [3]ir.Value{b.only(x)}})
	return b.single(t, v), v != ir.NoValue
}

// sumOfExtended adds up the lanes of a source value without extending them first, if the target can.
func (b *Builder) sumOfExtended(v ir.Value) (sum val, ok bool) {
	ext, t := b.src.Op(v), b.src.Type(v).Elem()
	if ext != ir.OpZExt && ext != ir.OpSExt || !b.optimize {
		return sum, false
	}
	x := b.arg(v, 0)
	register := b.Type(b.only(x))
	if x.typ.Bits() == 1 || !register.IsVector() || x.len() > 2 || x.len() == 2 && x.typ.Lanes() != 2*register.Lanes() {
		return sum, false
	}
	for i := range x.len() {
		part, ok := b.offerReduction(ext, x.window(either(x.len() == 1, x.typ, register), i, 1))
		if !ok {
			return sum, false
		}
		part = b.resize(ext, part, t)
		if i > 0 {
			part = b.op(ir.OpAdd, sum, part)
		}
		sum = part
	}
	return sum, true
}

// reduceMask asks whether any lane is set, or all are, or an odd number.
func (b *Builder) reduceMask(op ir.Op, mask val) val {
	x := b.maskIntegers(mask)
	switch op {
	case ir.OpOr, ir.OpUMax, ir.OpSMin:
		op = ir.OpUMax
	case ir.OpXor, ir.OpAdd:
		return b.cast(ir.OpTrunc, b.reduce(ir.OpAdd, 0, x), ir.I1)
	default:
		op = ir.OpUMin
	}
	if result, ok := b.offerMaskReduction(op, x); ok {
		return result
	}
	switch {
	case !b.target.Legal(ir.OpMoveMask, b.Type(b.only(x))):
		return b.cast(ir.OpTrunc, b.reduce(op, 0, x), ir.I1)
	case op == ir.OpUMax:
		return b.compareTo(ir.NE, b.toBits(mask), 0)
	}
	return b.compareTo(ir.EQ, b.toBits(mask), -1)
}

// offerMaskReduction lets the target find the least or the greatest lane of a mask, as words where it can.
func (b *Builder) offerMaskReduction(op ir.Op, x val) (val, bool) {
	if x.typ.Lanes()%b.Type(b.only(x)).Lanes() == 0 {
		x = b.foldRegisters(either(op == ir.OpUMax, ir.OpOr, ir.OpAnd), 0, x)
	}
	if size := x.typ.TotalBits(); size%32 == 0 && (op == ir.OpUMax || x.typ.Bits() > 32) && size > 32 {
		result, ok := b.offerReduction(op, b.bitcast(x, ir.Vector(size/32, ir.I32)))
		if ok && x.typ.Bits() < 32 {
			return b.compareTo(ir.NE, result, 0), true
		} else if ok {
			return b.cast(ir.OpTrunc, result, ir.I1), true
		}
	}
	if result, ok := b.offerReduction(op, x); ok {
		return b.cast(ir.OpTrunc, result, ir.I1), true
	}
	return val{}, false
}

// maskTest translates a comparison of all the bits of a mask with none or all, if the target need not gather them.
func (b *Builder) maskTest(v ir.Value) (val, bool) {
	f, bits := b.src, b.src.Arg(v, 0)
	if f.Op(bits) != ir.OpBitcast || !f.HasOneUse(bits) || !f.Node(v).Pred().IsEquality() || !f.Type(f.Arg(bits, 0)).IsVector() {
		return val{}, false
	}
	mask := b.arg(bits, 0)
	c, ok := f.ConstInt(f.Arg(v, 1))
	if !ok || c != 0 && c != -1 || !b.isMask(mask) {
		return val{}, false
	}
	result, ok := b.offerMaskReduction(either(c == 0, ir.OpUMax, ir.OpUMin), b.maskIntegers(mask))
	if ok && (c == 0) == (f.Node(v).Pred() == ir.EQ) {
		result = b.not(result)
	}
	return result, ok
}
