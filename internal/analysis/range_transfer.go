package analysis

import (
	"math"
	"math/bits"

	"github.com/gollc/gollc/internal/ir"
)

// What operations do to ranges. A result holds every value that is neither poison nor the outcome
// of undefined behaviour, and may hold more.

// Binary returns the range of `op flags x, y` for x in r and y in other, which have one width. It is
// full for an opcode that it does not know.
func (r Range) Binary(op ir.Op, flags ir.Flags, other Range) Range {
	width := r.Width()
	if op.IsShift() {
		other = other.Intersect(Interval(width, 0, uint64(width-1)))
	} else if op.IsDivision() {
		other = other.Intersect(Region(ir.NE, width, 0))
	}
	if r.IsEmpty() || other.IsEmpty() {
		return EmptyRange(int(max(r.width, other.width)))
	}
	x, y := r.bounds(), other.bounds()
	switch op {
	case ir.OpAdd, ir.OpSub, ir.OpMul, ir.OpShl:
		return r.wrapping(op, flags, other)
	case ir.OpUAddSat:
		return r.withinUnsigned(unsignedResults(ir.OpAdd, x, y))
	case ir.OpUSubSat:
		return r.withinUnsigned(unsignedResults(ir.OpSub, x, y))
	case ir.OpSAddSat:
		return r.withinSigned(signedResults(ir.OpAdd, x, y))
	case ir.OpSSubSat:
		return r.withinSigned(signedResults(ir.OpSub, x, y))
	case ir.OpUDiv:
		return Interval(width, x.umin/y.umax, x.umax/max(y.umin, 1))
	case ir.OpURem:
		if x.umax < y.umin {
			return r
		}
		return Interval(width, 0, min(x.umax, y.umax-1))
	case ir.OpSDiv:
		if y.smin > 0 {
			return signedInterval(width, min(x.smin/y.smin, x.smin/y.smax), max(x.smax/y.smin, x.smax/y.smax))
		}
	case ir.OpSRem:
		_, divisor := other.Unary(ir.OpAbs, 0).Unsigned()
		limit := int64(divisor - 1)
		return signedInterval(width, max(min(x.smin, 0), -limit), min(max(x.smax, 0), limit))
	case ir.OpLShr:
		return Interval(width, x.umin>>y.umax, x.umax>>y.umin)
	case ir.OpAShr:
		return signedInterval(width, min(x.smin>>y.umin, x.smin>>y.umax), max(x.smax>>y.umin, x.smax>>y.umax))
	case ir.OpAnd:
		return r.bitwise(op, other).Intersect(Interval(width, 0, min(x.umax, y.umax)))
	case ir.OpOr:
		return r.bitwise(op, other).Intersect(Interval(width, max(x.umin, y.umin), r.mask()))
	case ir.OpXor:
		if other == Point(width, r.mask()) {
			return r.negated().Offset(r.mask())
		}
		return r.bitwise(op, other)
	case ir.OpUMin:
		return Interval(width, min(x.umin, y.umin), min(x.umax, y.umax)).Intersect(r.Union(other))
	case ir.OpUMax:
		return Interval(width, max(x.umin, y.umin), max(x.umax, y.umax)).Intersect(r.Union(other))
	case ir.OpSMin:
		return signedInterval(width, min(x.smin, y.smin), min(x.smax, y.smax)).Intersect(r.Union(other))
	case ir.OpSMax:
		return signedInterval(width, max(x.smin, y.smin), max(x.smax, y.smax)).Intersect(r.Union(other))
	}
	return FullRange(width)
}

// Unary returns the range of abs, ctpop, ctlz or cttz of a member. It is full for another opcode.
func (r Range) Unary(op ir.Op, flags ir.Flags) Range {
	width := r.Width()
	switch {
	case op == ir.OpAbs && flags.Has(ir.NSW):
		r = r.Intersect(Region(ir.NE, width, r.signBit()))
	case flags.Has(ir.ZeroPoison):
		r = r.Intersect(Region(ir.NE, width, 0))
	}
	if r.IsEmpty() {
		return r
	}
	least, greatest := r.Unsigned()
	switch op {
	case ir.OpAbs:
		positive := Interval(width, 0, r.signBit()-1)
		return r.Intersect(positive).Union(r.Intersect(positive.Complement()).negated()).Intersect(Interval(width, 0, r.signBit()))
	case ir.OpCtpop:
		return Interval(width, min(least, 1), uint64(bits.Len64(greatest)))
	case ir.OpCtlz:
		return Interval(width, uint64(width-bits.Len64(greatest)), uint64(width-bits.Len64(least)))
	case ir.OpCttz:
		if least == 0 {
			return Interval(width, 0, uint64(width))
		}
		return Interval(width, 0, uint64(bits.Len64(greatest)-1))
	}
	return FullRange(width)
}

// Cast returns the range of a member after trunc, zext or sext to a width of at most 64 bits. It is
// full for another opcode.
func (r Range) Cast(op ir.Op, flags ir.Flags, width int) Range {
	half := ir.LowBits(width - 1)
	if op == ir.OpTrunc && flags.Has(ir.NUW) {
		r = r.Intersect(Interval(r.Width(), 0, ir.LowBits(width)))
	}
	if op == ir.OpTrunc && flags.Has(ir.NSW) {
		r = r.Intersect(Interval(r.Width(), ^half, half))
	}
	if op == ir.OpZExt && flags.Has(ir.NNeg) {
		r = r.Intersect(Interval(r.Width(), 0, r.signBit()-1))
	}
	switch x := r.bounds(); {
	case r.IsEmpty():
		return EmptyRange(width)
	case op == ir.OpZExt:
		return Interval(width, x.umin, x.umax)
	case op == ir.OpSExt:
		return signedInterval(width, x.smin, x.smax)
	case op == ir.OpTrunc && r.span < ir.LowBits(width):
		return Interval(width, r.first, r.first+r.span)
	}
	return FullRange(width)
}

// NoWrap returns those of NUW and NSW that add, sub, mul or shl keeps for every x in r and y in other.
func (r Range) NoWrap(op ir.Op, other Range) ir.Flags {
	if r.IsEmpty() || other.IsEmpty() {
		return ir.NUW | ir.NSW
	}
	x, y := r.bounds(), other.bounds()
	var flags ir.Flags
	if u := unsignedResults(op, x, y); !u.saturated && u.greatest <= r.mask() {
		flags |= ir.NUW
	}
	if s, limit := signedResults(op, x, y), int64(r.mask()>>1); !s.saturated && s.least >= ^limit && s.greatest <= limit {
		flags |= ir.NSW
	}
	return flags
}

func (r Range) wrapping(op ir.Op, flags ir.Flags, other Range) Range {
	result := FullRange(r.Width())
	if op == ir.OpAdd || op == ir.OpSub {
		addend := other
		if op == ir.OpSub {
			addend = other.negated()
		}
		if addend.span <= r.mask()-r.span {
			result = Interval(r.Width(), r.first+addend.first, r.first+addend.first+r.span+addend.span)
		}
	} else {
		flags |= r.NoWrap(op, other)
	}
	if flags.Has(ir.NUW) {
		result = result.Intersect(r.withinUnsigned(unsignedResults(op, r.bounds(), other.bounds())))
	}
	if flags.Has(ir.NSW) {
		result = result.Intersect(r.withinSigned(signedResults(op, r.bounds(), other.bounds())))
	}
	return result
}

func (r Range) negated() Range {
	if r.IsEmpty() {
		return r
	}
	return Interval(r.Width(), -(r.first + r.span), -r.first)
}

func (r Range) bitwise(op ir.Op, other Range) Range {
	return knownArithmetic(op, r.Known(), other.Known(), r.Width()).Range(r.Width())
}

func signedInterval(width int, least, greatest int64) Range {
	return Interval(width, uint64(least), uint64(greatest))
}

// bounds are the extremes of a range in both orders.
type bounds struct {
	umin, umax uint64
	smin, smax int64
}

func (r Range) bounds() (b bounds) {
	b.umin, b.umax = r.Unsigned()
	b.smin, b.smax = r.Signed()
	return b
}

// results bounds what an operation would give if it did not wrap.
type results[T int64 | uint64] struct {
	least, greatest T
	saturated       bool // a bound did not fit in T
}

func (r Range) withinUnsigned(u results[uint64]) Range {
	return Interval(r.Width(), min(u.least, r.mask()), min(u.greatest, r.mask()))
}

func (r Range) withinSigned(s results[int64]) Range {
	limit := int64(r.mask() >> 1)
	return signedInterval(r.Width(), min(max(s.least, ^limit), limit), min(max(s.greatest, ^limit), limit))
}

func unsignedResults(op ir.Op, x, y bounds) results[uint64] {
	if op == ir.OpSub {
		return results[uint64]{x.umin - min(x.umin, y.umax), x.umax - min(x.umax, y.umin), x.umin < y.umax}
	}
	least, _ := saturatingUnsigned(op, x.umin, y.umin)
	greatest, saturated := saturatingUnsigned(op, x.umax, y.umax)
	return results[uint64]{least, greatest, saturated}
}

func saturatingUnsigned(op ir.Op, x, y uint64) (result uint64, saturated bool) {
	var lost uint64
	switch op {
	case ir.OpAdd:
		result, lost = bits.Add64(x, y, 0)
	case ir.OpMul:
		lost, result = bits.Mul64(x, y)
	default:
		result = x << y
		lost = x ^ result>>y
	}
	if lost != 0 {
		return math.MaxUint64, true
	}
	return result, false
}

// signedResults tries the four corners, since each operation is monotonic in each operand.
func signedResults(op ir.Op, x, y bounds) results[int64] {
	if op == ir.OpShl {
		y.smin, y.smax = int64(min(y.umin, 64)), int64(min(y.umax, 64))
	}
	all := results[int64]{least: math.MaxInt64, greatest: math.MinInt64}
	for _, corner := range [...][2]int64{{x.smin, y.smin}, {x.smin, y.smax}, {x.smax, y.smin}, {x.smax, y.smax}} {
		result, saturated := saturatingSigned(op, corner[0], corner[1])
		all = results[int64]{min(all.least, result), max(all.greatest, result), all.saturated || saturated}
	}
	return all
}

func saturatingSigned(op ir.Op, x, y int64) (result int64, saturated bool) {
	negative := x < 0 // of the true result, if it does not fit
	switch op {
	case ir.OpAdd:
		result = x + y
		saturated = (x^result)&(y^result) < 0
	case ir.OpSub:
		result = x - y
		saturated = (x^y)&(x^result) < 0
	case ir.OpMul:
		high, low := bits.Mul64(uint64(x), uint64(y))
		result, negative = int64(low), x^y < 0
		saturated = int64(high)-x>>63&y-y>>63&x != result>>63
	default:
		result = x << y
		saturated = result>>y != x
	}
	switch {
	case !saturated:
		return result, false
	case negative:
		return math.MinInt64, true
	}
	return math.MaxInt64, true
}
