package alias

import (
	"github.com/gollc/gollc/internal/analysis"
	"github.com/gollc/gollc/internal/ir"
)

// This file compares two addresses by subtracting their indices.

// maxTerms bounds the variables in a difference of addresses.
const maxTerms = 6

// Bounds that keep the products of indices and scales from overflowing.
const (
	maxShift  = 24
	maxFactor = 1 << maxShift
	maxScale  = 1 << 32
)

// term is a variable, extended to 64 bits by an opcode, times a number.
type term struct {
	index     ir.Value
	extension ir.Op
	scale     int64
}

// sum is a constant plus some terms, modulo 2^64.
type sum struct {
	terms    [maxTerms]term
	count    int
	constant int64
	wraps    bool // it need not hold of true integers
	overflow bool // there were too many terms
}

// addAddress adds sign times the offsets in an address, and returns what they are added to.
func (s *sum) addAddress(f *ir.Func, address ir.Value, sign int64) (base ir.Value) {
	for steps := 0; steps < maxSteps && IsLinear(f, address); steps++ {
		s.wraps = s.wraps || !f.Node(address).Flags.Has(ir.NSW)
		for index, bytes := range Terms(f, address) {
			if index == ir.NoValue {
				s.constant += sign * bytes
			} else {
				s.addIndex(f, term{index, ir.OpSExt, sign * bytes})
			}
		}
		address = f.Arg(address, 0)
	}
	return address
}

// addIndex adds a term, after moving what constants it can out of its variable.
func (s *sum) addIndex(f *ir.Func, t term) {
	for range maxSteps {
		inner, ok := s.simplify(f, t)
		if !ok {
			break
		}
		t = inner
	}
	for i := range s.terms[:s.count] {
		if known := &s.terms[i]; known.index == t.index && known.extension == t.extension {
			if known.scale += t.scale; known.scale == 0 {
				s.count--
				*known = s.terms[s.count]
			}
			return
		}
	}
	if s.overflow = s.overflow || s.count == maxTerms; !s.overflow && t.scale != 0 {
		s.terms[s.count] = t
		s.count++
	}
}

// simplify looks through one extension or operation with a constant.
func (s *sum) simplify(f *ir.Func, t term) (inner term, ok bool) {
	n := f.Node(t.index)
	switch n.Op {
	case ir.OpZExt:
		return term{f.Arg(t.index, 0), ir.OpZExt, t.scale}, n.Type.Bits() <= 64
	case ir.OpSExt:
		return term{f.Arg(t.index, 0), ir.OpSExt, t.scale}, t.extension == ir.OpSExt
	case ir.OpAdd, ir.OpOr, ir.OpMul, ir.OpShl:
	default:
		return t, false
	}
	c, isConstant := f.ConstInt(f.Arg(t.index, 1))
	needed := ir.NSW
	if t.extension == ir.OpZExt {
		c, needed = c&int64(n.Type.Mask()), ir.NUW
	}
	exact := n.Flags.Has(needed) || n.Flags.Has(ir.Disjoint)
	if !isConstant || !exact && (n.Type.Bits() < 64 || n.Op == ir.OpOr) || c > maxFactor || c < -maxFactor {
		return t, false
	}
	s.wraps = s.wraps || !exact
	t.index = f.Arg(t.index, 0)
	switch n.Op {
	case ir.OpMul:
		t.scale *= c
	case ir.OpShl:
		t.scale <<= uint64(c)
	default:
		s.constant += c * t.scale
	}
	s.wraps = s.wraps || t.scale > maxScale || t.scale < -maxScale || n.Op == ir.OpShl && uint64(c) > maxShift
	return t, true
}

// compareIndexed compares two locations by the difference of their addresses.
func compareIndexed(f *ir.Func, a, b *Location) Result {
	if t := f.Type(a.Pointer); t != f.Type(b.Pointer) || f.Module.Layout.Pointer(t.AddrSpace()).IndexBits != 64 {
		return MayAlias
	}
	difference := sum{constant: a.extra - b.extra}
	sameBase := difference.addAddress(f, a.Pointer, 1) == difference.addAddress(f, b.Pointer, -1)
	switch {
	case !sameBase || difference.overflow || difference.constant > maxOffset || difference.constant < -maxOffset:
		return MayAlias
	case difference.count == 0:
		return compareAt(difference.constant, a.Size, b.Size)
	case difference.count == 1 && staysClear(f, difference.terms[0], difference.constant, a.Size, b.Size),
		difference.movesApart(f, a.Size, b.Size), difference.interleaves(a.Size, b.Size):
		return NoAlias
	}
	return MayAlias
}

// movesApart reports whether a difference keeps two locations apart when its variables are 0, and they can only widen it.
func (s *sum) movesApart(f *ir.Func, first, second Size) bool {
	grows, shrinks := !s.wraps, !s.wraps
	for _, t := range s.terms[:s.count] {
		isNatural := t.extension == ir.OpZExt && f.Type(t.index).Bits() < 64
		grows, shrinks = grows && isNatural && t.scale > 0, shrinks && isNatural && t.scale < 0
	}
	return grows && s.constant >= int64(second) || shrinks && -s.constant >= int64(first)
}

// interleaves reports whether a difference, taken modulo the size of an array's elements, puts two locations in different fields.
func (s *sum) interleaves(first, second Size) bool {
	var common uint64
	for _, t := range s.terms[:s.count] {
		common = gcd(common, uint64(max(t.scale, -t.scale)))
	}
	if s.wraps {
		common &= -common // only a power of two divides 2^64
	}
	period := int64(common)
	if period <= 0 || period >= maxOffset {
		return false
	}
	ahead := (s.constant%period + period) % period
	return ahead >= int64(second) && period-ahead >= int64(first)
}

// staysClear reports whether an index is too small to bring two locations together, as in an array beside other fields.
func staysClear(f *ir.Func, t term, distance int64, first, second Size) bool {
	width := f.Type(t.index).Bits()
	if width > 64 || t.scale > maxFactor || t.scale < -maxFactor {
		return false
	}
	_, greatest := analysis.RangeOf(f, t.index).Unsigned()
	if greatest > maxFactor || t.extension == ir.OpSExt && greatest>>(width-1) != 0 {
		return false
	}
	reach := t.scale * int64(greatest)
	return distance+min(reach, 0) >= int64(second) || -distance-max(reach, 0) >= int64(first)
}

func gcd(a, b uint64) uint64 {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}

// compareAt compares two locations, of which the first starts distance bytes after the second.
func compareAt(distance int64, first, second Size) Result {
	switch {
	case distance >= int64(second) || -distance >= int64(first):
		return NoAlias
	case distance == 0 && first == second && first.IsKnown():
		return MustAlias
	}
	return MayAlias
}
