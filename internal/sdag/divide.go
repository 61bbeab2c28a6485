package sdag

import (
	"math/bits"

	"github.com/gollc/gollc/internal/ir"
)

// divideByConstant replaces a division or remainder with shifts, or with a multiplication by the
// divisor's reciprocal (Granlund and Montgomery, "Division by invariant integers", 1994).
func (b *Builder) divideByConstant(o *operation) (val, bool) {
	x, y := o.args[0], o.args[1]
	width := x.typ.Bits()
	d, ok := b.smallConstant(y)
	if !ok || d == 0 || width == 1 {
		return val{}, false
	}
	signed := o.op == ir.OpSDiv || o.op == ir.OpSRem
	negative := signed && width <= limbBits && ir.SignExtend(d, width) < 0
	if negative {
		d = -d & x.typ.Mask()
	}
	powerOfTwo := d&(d-1) == 0
	if !powerOfTwo && (width > limbBits || !b.optimize || b.Global.Attrs.Has(ir.AttrMinSize)) {
		return val{}, false
	}

	var quotient val
	switch {
	case powerOfTwo && o.op == ir.OpURem:
		return b.op(ir.OpAnd, x, b.number(x.typ, d-1)), true
	case o.flags.Has(ir.Exact) || powerOfTwo && !signed:
		quotient = b.divideExactly(signed, x, d)
	case d == 1:
		quotient = x
	case powerOfTwo:
		// Adding d-1 to a negative dividend makes the shift round towards zero.
		bias := b.shift(ir.OpLShr, b.signs(x), width-bits.TrailingZeros64(d))
		quotient = b.shift(ir.OpAShr, b.op(ir.OpAdd, x, bias), bits.TrailingZeros64(d))
	case signed:
		quotient = b.signedQuotient(x, d)
	default:
		quotient = b.unsignedQuotient(x, d)
	}
	switch {
	case o.op == ir.OpURem || o.op == ir.OpSRem:
		return b.op(ir.OpSub, x, b.scale(quotient, d)), true
	case negative:
		return b.negate(quotient), true
	}
	return quotient, true
}

// scale multiplies by a constant that fits x's type.
func (b *Builder) scale(x val, factor uint64) val {
	if factor != 0 && factor&(factor-1) == 0 {
		return b.shift(ir.OpShl, x, bits.TrailingZeros64(factor))
	}
	return b.op(ir.OpMul, x, b.number(x.typ, factor))
}

// divideExactly shifts out the divisor's factors of two and multiplies by the rest's inverse.
func (b *Builder) divideExactly(signed bool, x val, d uint64) val {
	shift, zeros := ir.OpLShr, bits.TrailingZeros64(d)
	if signed {
		shift = ir.OpAShr
	}
	odd := d >> zeros
	inverse := odd // right in its low three bits; each of Newton's steps doubles that
	for range 5 {
		inverse *= 2 - odd*inverse
	}
	return b.scale(b.shift(shift, x, zeros), inverse)
}

// reciprocal returns the quotient and remainder of 2^power by d. The quotient must fit 64 bits.
func reciprocal(power int, d uint64) (quotient, remainder uint64) {
	if power < 64 {
		return bits.Div64(0, 1<<power, d)
	}
	return bits.Div64(1<<(power-64), 0, d)
}

// oneMoreBit refines the result of reciprocal to the next power, modulo 2^64.
func oneMoreBit(quotient, remainder, d uint64) uint64 {
	if remainder >= d-remainder {
		return 2*quotient + 1
	}
	return 2 * quotient
}

func (b *Builder) unsignedQuotient(x val, d uint64) val {
	log := bits.Len64(d) - 1
	m, remainder := reciprocal(x.typ.Bits()+log, d)
	if d-remainder < 1<<log {
		return b.shiftedHighProduct(ir.OpMulHiU, x, m+1, log)
	}
	// The multiplier needs one bit more than the type has: add x for it, without overflowing.
	high := b.shiftedHighProduct(ir.OpMulHiU, x, oneMoreBit(m, remainder, d)+1, 0)
	return b.shift(ir.OpLShr, b.op(ir.OpAdd, b.shift(ir.OpLShr, b.op(ir.OpSub, x, high), 1), high), log)
}

func (b *Builder) signedQuotient(x val, d uint64) val {
	log := bits.Len64(d) - 1
	m, remainder := reciprocal(x.typ.Bits()-1+log, d)
	var floor val
	if d-remainder < 1<<log {
		floor = b.shiftedHighProduct(ir.OpMulHiS, x, m+1, log-1)
	} else {
		// The multiplier reads as negative: adding x makes up for that.
		high := b.shiftedHighProduct(ir.OpMulHiS, x, oneMoreBit(m, remainder, d)+1, 0)
		floor = b.shift(ir.OpAShr, b.op(ir.OpAdd, high, x), log)
	}
	return b.op(ir.OpAdd, floor, b.shift(ir.OpLShr, x, x.typ.Bits()-1))
}

func (b *Builder) shiftedHighProduct(op ir.Op, x val, multiplier uint64, amount int) val {
	m := b.number(x.typ, multiplier)
	if t := x.typ; !t.IsVector() && t.Bits() <= 32 && (t != b.container(t) || !b.target.Legal(op, t)) {
		return b.highProduct(op, x, m, amount)
	}
	if op == ir.OpMulHiS {
		return b.shift(ir.OpAShr, b.op(op, x, m), amount)
	}
	return b.shift(ir.OpLShr, b.op(op, x, m), amount)
}
