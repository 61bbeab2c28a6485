package analysis

import (
	"fmt"
	"math/bits"

	"github.com/gollc/gollc/internal/ir"
)

// Range is a set of integers of one width, at most 64 bits: an interval that may wrap round from
// all ones to zero. It has no signedness. Equal sets of one width compare equal with ==.
//
// As a fact about a value it holds in every lane, unless the value is poison; so the empty range
// describes a value that is always poison or never computed. The zero Range is empty, and may be
// joined with a range of any width.
type Range struct {
	first     uint64
	span      uint64 // the last member minus the first
	width     uint8
	inhabited bool
}

// EmptyRange returns the range without members.
func EmptyRange(width int) Range { return Range{width: uint8(width)} }

// FullRange returns the range of every integer.
func FullRange(width int) Range { return Range{0, ir.LowBits(width), uint8(width), true} }

// Point returns the range of x alone.
func Point(width int, x uint64) Range { return Interval(width, x, x) }

// Interval returns the integers from first up to last, both included. Both are cut to the width,
// so signed numbers may be passed as they are.
func Interval(width int, first, last uint64) Range {
	mask := ir.LowBits(width)
	span := (last - first) & mask
	if span == mask {
		first = 0
	}
	return Range{first & mask, span, uint8(width), true}
}

// Region returns the x for which `icmp p x, c` holds.
func Region(p ir.Pred, width int, c uint64) Range { return Point(width, c).Allowed(p) }

// Range returns the smallest range that holds every integer that k allows.
func (k Known) Range(width int) Range {
	least, greatest := k.SignedRange(width)
	return Interval(width, k.One, k.Max(width)).smaller(Interval(width, uint64(least), uint64(greatest)))
}

// Known returns the high bits that all members share.
func (r Range) Known() Known {
	if r.IsEmpty() {
		return Known{}
	}
	least, greatest := r.Unsigned()
	shared := r.mask() &^ ir.LowBits(bits.Len64(least^greatest))
	return Known{Zero: shared &^ least, One: shared & least}
}

// Width returns the number of bits of the members.
func (r Range) Width() int { return int(r.width) }

// IsEmpty reports whether r has no members.
func (r Range) IsEmpty() bool { return !r.inhabited }

// IsFull reports whether r says nothing.
func (r Range) IsFull() bool { return r.inhabited && r.span == r.mask() }

// Single returns r's member if it has just one.
func (r Range) Single() (uint64, bool) { return r.first, r.inhabited && r.span == 0 }

// Ends returns the first and last member of a range that is not empty. If it wraps, last < first.
func (r Range) Ends() (first, last uint64) { return r.first, (r.first + r.span) & r.mask() }

// Span returns one less than the number of members of a range that is not empty.
func (r Range) Span() uint64 { return r.span }

// Unsigned returns the least and the greatest member of a range that is not empty.
func (r Range) Unsigned() (least, greatest uint64) {
	if first, last := r.Ends(); first <= last {
		return first, last
	}
	return 0, r.mask()
}

// Signed is like Unsigned for the signed order.
func (r Range) Signed() (least, greatest int64) {
	low, high := r.Offset(r.signBit()).Unsigned()
	return int64(low - r.signBit()), int64(high - r.signBit())
}

// IsNonNegative reports whether no member has its sign bit set.
func (r Range) IsNonNegative() bool {
	_, greatest := r.Unsigned()
	return greatest < r.signBit()
}

// Contains reports whether x is a member.
func (r Range) Contains(x uint64) bool { return r.inhabited && (x-r.first)&r.mask() <= r.span }

// Includes reports whether every member of other is one of r.
func (r Range) Includes(other Range) bool {
	if other.IsEmpty() || r.IsFull() {
		return true
	}
	return r.inhabited && other.span <= r.span && (other.first-r.first)&r.mask() <= r.span-other.span
}

// Overlaps reports whether the two share a member.
func (r Range) Overlaps(other Range) bool {
	return r.inhabited && other.inhabited && (r.Contains(other.first) || other.Contains(r.first))
}

// Complement returns the integers that are not members.
func (r Range) Complement() Range {
	switch {
	case r.IsEmpty():
		return FullRange(r.Width())
	case r.IsFull():
		return EmptyRange(r.Width())
	}
	return Interval(r.Width(), r.first+r.span+1, r.first-1)
}

// Offset returns exactly the sums of a member and c.
func (r Range) Offset(c uint64) Range {
	if r.inhabited && !r.IsFull() {
		r.first = (r.first + c) & r.mask()
	}
	return r
}

// Intersect returns the smallest range that holds the common members.
func (r Range) Intersect(other Range) Range {
	result, _ := r.IntersectExactly(other)
	return result
}

// IntersectExactly is like Intersect, and reports whether the result holds nothing else.
func (r Range) IntersectExactly(other Range) (Range, bool) {
	switch {
	case r.Includes(other):
		return other, true
	case other.Includes(r):
		return r, true
	}
	switch otherStarts, starts := r.Contains(other.first), other.Contains(r.first); {
	case otherStarts && starts: // each covers the other's gap, which leaves two pieces
		return r.smaller(other), false
	case otherStarts:
		return Interval(r.Width(), other.first, r.first+r.span), true
	case starts:
		return Interval(r.Width(), r.first, other.first+other.span), true
	}
	return EmptyRange(r.Width()), true
}

// Union returns the smallest range that holds the members of both.
func (r Range) Union(other Range) Range {
	result, _ := r.UnionExactly(other)
	return result
}

// UnionExactly is like Union, and reports whether the result holds nothing else.
func (r Range) UnionExactly(other Range) (Range, bool) {
	switch {
	case r.IsEmpty():
		return other, true
	case other.IsEmpty():
		return r, true
	}
	if gap, exact := r.Complement().IntersectExactly(other.Complement()); exact {
		return gap.Complement(), true
	}
	return Interval(r.Width(), r.first, other.first+other.span).smaller(Interval(r.Width(), other.first, r.first+r.span)), false
}

// Allowed returns the x for which `icmp p x, y` holds for some member y. It is what a branch on
// that comparison tells of x.
func (r Range) Allowed(p ir.Pred) Range {
	switch {
	case r.IsEmpty() || p == ir.EQ:
		return r
	case p == ir.NE && r.span == 0:
		return r.Complement()
	case p == ir.NE:
		return FullRange(r.Width())
	case p.IsSigned():
		return r.Offset(r.signBit()).Allowed(p.Unsigned()).Offset(r.signBit())
	}
	least, greatest := r.Unsigned()
	switch p {
	case ir.ULE:
		return Interval(r.Width(), 0, greatest)
	case ir.UGE:
		return Interval(r.Width(), least, r.mask())
	case ir.ULT:
		return Interval(r.Width(), greatest, r.mask()).Complement()
	}
	return Interval(r.Width(), 0, least).Complement()
}

// Always reports whether `icmp p x, y` holds for every x in r and y in other.
func (r Range) Always(p ir.Pred, other Range) bool { return !r.Overlaps(other.Allowed(p.Inverse())) }

// Decide returns the result of `icmp p x, y` if it is the same for every x in r and y in other.
func (r Range) Decide(p ir.Pred, other Range) (result, decided bool) {
	if r.Always(p, other) {
		return true, true
	}
	return false, r.Always(p.Inverse(), other)
}

// Comparison returns a test for membership of a range that is neither empty nor full:
// `icmp p (x + offset), c`. The offset is 0 if it can be, and p is strict.
func (r Range) Comparison() (p ir.Pred, c, offset uint64) {
	first, last := r.Ends()
	before, after := (first-1)&r.mask(), (last+1)&r.mask()
	switch {
	case r.span == 0:
		return ir.EQ, first, 0
	case before == after:
		return ir.NE, before, 0
	case first == r.signBit():
		return ir.SLT, after, 0
	case after == r.signBit():
		return ir.SGT, before, 0
	case first == 0:
		return ir.ULT, after, 0
	case after == 0:
		return ir.UGT, before, 0
	}
	return ir.ULT, r.span + 1, -first & r.mask()
}

func (r Range) String() string {
	if r.IsEmpty() {
		return fmt.Sprintf("i%d []", r.width)
	}
	first, last := r.Ends()
	return fmt.Sprintf("i%d [%d, %d]", r.width, first, last)
}

func (r Range) mask() uint64 { return ir.LowBits(r.Width()) }

func (r Range) signBit() uint64 { return r.mask() &^ (r.mask() >> 1) }

// smaller chooses between two ranges that are not empty. Of equals it takes one that does not wrap.
func (r Range) smaller(other Range) Range {
	if other.span < r.span || other.span == r.span && other.first < r.first {
		return other
	}
	return r
}
