package sdag

import (
	"math/bits"
	"slices"

	"github.com/gollc/gollc/internal/ir"
)

// divideByConstant replaces a division or remainder with shifts, or with a multiplication by the
// divisor's reciprocal (Granlund and Montgomery, "Division by invariant integers", 1994).
func (b *Builder) divideByConstant(o *operation) (val, bool) {
	x, y := o.args[0], o.args[1]
	width := x.typ.Bits()
	d, ok := b.smallConstant(y)
	if !ok && x.typ.IsVector() {
		return b.divideByLanes(o)
	}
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
		if o.op == ir.OpSRem {
			return b.op(ir.OpSub, x, b.op(ir.OpAnd, b.op(ir.OpAdd, x, bias), b.not(b.number(x.typ, d-1)))), true
		}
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
	return b.scale(b.shift(shift, x, zeros), inverse(d>>zeros))
}

// inverse returns what an odd number must be multiplied by to give 1.
func inverse(odd uint64) uint64 {
	result := odd // right in its low three bits; each of Newton's steps doubles that
	for range 5 {
		result *= 2 - odd*result
	}
	return result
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
	if zeros := bits.TrailingZeros64(d); zeros > 0 { // a shorter dividend tolerates a coarser multiplier
		m, _ = reciprocal(x.typ.Bits()+log-zeros, d>>zeros)
		return b.shiftedHighProduct(ir.OpMulHiU, b.shift(ir.OpLShr, x, zeros), m+1, log-zeros)
	}
	// The multiplier needs one bit more than the type has. A wider product has room for that.
	switch width := x.typ.Bits(); {
	case x.typ.IsVector() || b.target.Legal(ir.OpMulHiU, ir.I32) || !b.target.Legal(ir.OpMulHiU, ir.I64):
	case width < 32:
		wide := b.container(ir.Int(2*width + 1))
		product := b.op(ir.OpMul, b.cast(ir.OpZExt, x, wide), b.number(wide, oneMoreBit(m, remainder, d)+1))
		return b.cast(ir.OpTrunc, b.shift(ir.OpLShr, product, width+log+1), x.typ)
	case width == 32:
		return b.cast(ir.OpTrunc, b.op(ir.OpMulHiU, b.cast(ir.OpZExt, x, ir.I64), b.number(ir.I64, ^uint64(0)/d+1)), x.typ)
	}
	// Otherwise add x for it, without overflowing.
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

// divisors is a constant that is nowhere zero, as the magnitudes of its lanes.
type divisors struct {
	*Builder
	constant val
	signed   bool
}

func (b *Builder) divisorsOf(y val, signed bool) (divisors, bool) {
	ds := divisors{b, y, signed}
	ok := b.optimize && !b.Global.Attrs.Has(ir.AttrMinSize) && b.isConstant(y) && y.typ.Bits() > 1 && y.typ.Bits() <= limbBits
	return ds, ok && !ds.any(func(d uint64) bool { return d == 0 })
}

// lane returns the i-th lane, which is 0 unless it is a number.
func (ds divisors) lane(i int) (magnitude uint64, negative bool) {
	d, _ := ds.smallConstant(ds.laneOrScalar(ds.constant, i))
	if t := ds.constant.typ; ds.signed && ir.SignExtend(d, t.Bits()) < 0 {
		return -d & t.Mask(), true
	}
	return d, false
}

func (ds divisors) any(holds func(d uint64) bool) bool {
	for i := range ds.constant.typ.Lanes() {
		if d, _ := ds.lane(i); holds(d) {
			return true
		}
	}
	return false
}

// each returns the constant whose lanes are computed from those of ds.
func (ds divisors) each(compute func(d uint64) uint64) val {
	t := ds.constant.typ
	lane := func(i int) val {
		d, _ := ds.lane(i)
		return ds.number(t.Elem(), compute(d))
	}
	if !t.IsVector() {
		return lane(0)
	}
	return ds.fromLanes(t, lane)
}

// divideByLanes divides by a vector of different constants, with formulas that hold for any divisor.
func (b *Builder) divideByLanes(o *operation) (val, bool) {
	x, width := o.args[0], o.typ.Bits()
	ds, ok := b.divisorsOf(o.args[1], o.op == ir.OpSDiv || o.op == ir.OpSRem)
	if !ok || width == limbBits {
		return val{}, false
	}
	log := func(d uint64) int { return bits.Len64(d - 1) } // rounded up
	multiplier := func(power int, d uint64) uint64 {
		m, _ := reciprocal(power, d)
		return m + 1
	}
	isCoarse := func(d uint64) bool {
		_, remainder := reciprocal(width+max(log(d), 1)-1, d)
		return d == 1 || remainder != 0 && d-remainder >= 1<<(log(d)-1)
	}
	var quotient val
	switch rest := ds.each(func(d uint64) uint64 { return uint64(max(log(d), 1) - 1) }); {
	case ds.signed:
		high := b.op(ir.OpMulHiS, x, ds.each(func(d uint64) uint64 { return multiplier(width+max(log(d), 1)-1, d) }))
		quotient = b.op(ir.OpAdd, b.op(ir.OpAShr, b.op(ir.OpAdd, high, x), rest), b.shift(ir.OpLShr, x, width-1))
	case !ds.any(func(d uint64) bool { return d&(d-1) != 0 }):
		quotient = b.op(ir.OpLShr, x, ds.each(func(d uint64) uint64 { return uint64(log(d)) }))
	case !ds.any(isCoarse):
		m := ds.each(func(d uint64) uint64 { return multiplier(width+log(d)-1, d) - either[uint64](d&(d-1) == 0, 1, 0) })
		quotient = b.op(ir.OpLShr, b.op(ir.OpMulHiU, x, m), rest)
	default:
		high := b.op(ir.OpMulHiU, x, ds.each(func(d uint64) uint64 { return (1<<log(d)-d)<<width/d + 1 }))
		half := b.op(ir.OpLShr, b.op(ir.OpSub, x, high), ds.each(func(d uint64) uint64 { return min(d-1, 1) }))
		quotient = b.op(ir.OpLShr, b.op(ir.OpAdd, half, high), rest)
	}
	switch o.op {
	case ir.OpURem, ir.OpSRem:
		return b.op(ir.OpSub, x, b.op(ir.OpMul, quotient, ds.each(func(d uint64) uint64 { return d }))), true
	case ir.OpSDiv:
		return b.op(ir.OpMul, quotient, b.fromLanes(o.typ, func(i int) val {
			_, negative := ds.lane(i)
			return b.integer(o.typ.Elem(), either[int64](negative, -1, 1))
		})), true
	}
	return quotient, true
}

// divisibility translates x % d == r, which is whether d divides x - r. The odd part's inverse takes the multiples of d, and only those, to
// the small multiples of d's power of two (Warren, "Hacker's Delight", 10-17).
func (b *Builder) divisibility(v ir.Value) (val, bool) {
	f, rem, p := b.src, b.src.Arg(v, 0), b.src.Node(v).Pred()
	if f.Op(rem) != ir.OpURem && f.Op(rem) != ir.OpSRem || !p.IsEquality() || !f.HasOneUse(rem) {
		return val{}, false
	}
	r, isNumber := f.ConstBits(f.Arg(v, 1))
	x := b.arg(rem, 0)
	t := x.typ
	ds, ok := b.divisorsOf(b.arg(rem, 1), f.Op(rem) == ir.OpSRem)
	if !ok || !isNumber || r != 0 && (ds.signed || ds.any(func(d uint64) bool { return d <= r })) || b.src.IsConstant(f.Arg(rem, 0)) || b.dividesToo(rem) {
		return val{}, false
	}
	if !ds.any(func(d uint64) bool { return d&(d-1) != 0 }) {
		return b.compareTo(p, b.op(ir.OpAnd, x, ds.each(func(d uint64) uint64 { return d - 1 })), int64(r)), true
	}
	// The number of multiples below zero, which an offset moves above it. Powers of two do without.
	below := func(d uint64) uint64 { return either(ds.signed && d&(d-1) != 0, t.Mask()>>1/d, 0) }
	x = b.op(ir.OpMul, x, ds.each(func(d uint64) uint64 { return inverse(d >> bits.TrailingZeros64(d)) }))
	x = b.op(ir.OpAdd, x, ds.each(func(d uint64) uint64 {
		return below(d)<<bits.TrailingZeros64(d) - r*inverse(d>>bits.TrailingZeros64(d))
	}))
	zeros := ds.each(func(d uint64) uint64 { return uint64(bits.TrailingZeros64(d)) })
	if _, uniform := b.smallConstant(zeros); uniform {
		x = b.op(ir.OpFShr, x, x, zeros)
	} else {
		rest := ds.each(func(d uint64) uint64 { return uint64((t.Bits() - bits.TrailingZeros64(d)) % t.Bits()) })
		x = b.op(ir.OpOr, b.op(ir.OpLShr, x, zeros), b.op(ir.OpShl, x, rest))
	}
	most := ds.each(func(d uint64) uint64 { return either(below(d) > 0, 2*below(d), (t.Mask()-r)/d) })
	return b.compare(either(p == ir.EQ, ir.ULE, ir.UGT), x, most), true
}

// dividesToo reports whether the quotient that belongs to a remainder is also wanted.
func (b *Builder) dividesToo(rem ir.Value) bool {
	const maxUsers = 16
	f, seen := b.src, 0
	for user := range f.Uses(f.Arg(rem, 0)) {
		if seen++; seen > maxUsers {
			break
		}
		if f.Op(user) == f.Op(rem)-ir.OpURem+ir.OpUDiv && slices.Equal(f.Args(user), f.Args(rem)) {
			return true
		}
	}
	return false
}
