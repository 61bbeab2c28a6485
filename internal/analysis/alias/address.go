package alias

import (
	"iter"

	"github.com/gollc/gollc/internal/analysis"
	"github.com/gollc/gollc/internal/ir"
)

// maxSteps bounds the search for the base of an address.
const maxSteps = 12

// maxOffset bounds a constant step, so that sums of them cannot overflow.
const maxOffset = 1 << 48

// IsLinear reports whether v is a getelementptr of one address that [Terms] can take apart.
func IsLinear(f *ir.Func, v ir.Value) bool {
	n := f.Node(v)
	return n.Op == ir.OpGEP && !n.Type.IsVector() && !n.SourceType().IsScalable() && f.Module.Sized(n.SourceType())
}

// Terms yields what a getelementptr that [IsLinear] adds to its base: an index, which counts as signed,
// and the bytes for each unit of it. A constant comes as NoValue and its bytes, which may have wrapped round.
func Terms(f *ir.Func, gep ir.Value) iter.Seq2[ir.Value, int64] {
	return func(yield func(ir.Value, int64) bool) {
		m, t := f.Module, f.Node(gep).SourceType()
		for i, index := range f.Args(gep)[1:] {
			constant, isConstant := f.ConstInt(index)
			var bytes int64
			switch {
			case i == 0:
				bytes = int64(m.SizeOf(t))
			case !t.IsComposite():
				t = t.Elem()
				bytes = int64(m.SizeOf(t))
			case m.Types.Get(t).Form == ir.FormArray:
				t = m.Types.Get(t).Elem
				bytes = int64(m.SizeOf(t))
			default:
				fields := m.Types.Get(t)
				t, bytes, constant = fields.Fields[constant], int64(fields.Offsets[constant]), 1
			}
			if isConstant {
				index, bytes = ir.NoValue, bytes*constant
			}
			if !yield(index, bytes) {
				return
			}
		}
	}
}

// Step returns the distance from v's first argument to v, if v only adds a constant to a pointer.
func Step(f *ir.Func, v ir.Value) (offset int64, ok bool) {
	n := f.Node(v)
	if n.Op != ir.OpGEP {
		return 0, n.Op == ir.OpBitcast && n.Type.IsPtr() && n.Type == f.Type(f.Arg(v, 0))
	}
	args := f.Args(v)
	switch last := f.Node(args[len(args)-1]); {
	case last.Op != ir.OpConst && len(args) > 1:
		return 0, false
	case n.SourceType() == ir.I8 && len(args) == 2 && n.Type == ir.Ptr && last.Type == ir.I64:
		offset, ok = int64(last.Aux), true
	case n.SourceType() == ir.I8 && len(args) == 2 && !n.Type.IsVector():
		offset, ok = f.ConstInt(args[1])
	case IsLinear(f, v):
		for index, bytes := range Terms(f, v) {
			if index != ir.NoValue {
				return 0, false
			}
			offset += bytes
		}
		ok = true
	}
	if t := n.Type; t != ir.Ptr {
		offset = ir.SignExtend(uint64(offset), f.Module.Layout.Pointer(t.AddrSpace()).IndexBits)
	}
	return offset, ok && offset > -maxOffset && offset < maxOffset
}

// Split strips the constant offsets from an address.
func Split(f *ir.Func, address ir.Value) (base ir.Value, offset int64) {
	for range maxSteps {
		if op := f.Op(address); op != ir.OpGEP && op != ir.OpBitcast {
			break
		}
		step, ok := Step(f, address)
		if !ok {
			break
		}
		address, offset = f.Arg(address, 0), offset+step
	}
	return address, offset
}

// maxTerms bounds the variables in a difference of addresses.
const maxTerms = 6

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
	if !isConstant || !exact && (n.Type.Bits() < 64 || n.Op == ir.OpOr) || c > 1<<24 || c < -1<<24 {
		return t, false
	}
	s.wraps = s.wraps || !exact
	switch t.index = f.Arg(t.index, 0); n.Op {
	case ir.OpMul:
		t.scale *= c
	case ir.OpShl:
		t.scale <<= uint64(c)
	default:
		s.constant += c * t.scale
	}
	s.wraps = s.wraps || t.scale > 1<<32 || t.scale < -1<<32 || n.Op == ir.OpShl && uint64(c) > 24
	return t, true
}

// compareIndexed compares two locations by the difference of their addresses.
func compareIndexed(f *ir.Func, a, b *Location) Result {
	difference := sum{constant: a.extra - b.extra}
	if f.Type(a.Pointer) != f.Type(b.Pointer) || f.Module.Layout.Pointer(f.Type(a.Pointer).AddrSpace()).IndexBits != 64 ||
		difference.addAddress(f, a.Pointer, 1) != difference.addAddress(f, b.Pointer, -1) || difference.overflow ||
		difference.constant > maxOffset || difference.constant < -maxOffset {
		return MayAlias
	}
	if difference.count == 0 {
		return compareAt(difference.constant, a.Size, b.Size)
	}
	if t := difference.terms[0]; difference.count == 1 && staysClear(f, t, difference.constant, a.Size, b.Size) {
		return NoAlias
	}
	// Elements of arrays: the difference is known modulo their size, and perhaps its sign too.
	period, grows, shrinks := uint64(0), !difference.wraps, !difference.wraps
	for _, t := range difference.terms[:difference.count] {
		period = gcd(period, uint64(max(t.scale, -t.scale)))
		isNatural := t.extension == ir.OpZExt && f.Type(t.index).Bits() < 64
		grows, shrinks = grows && isNatural && t.scale > 0, shrinks && isNatural && t.scale < 0
	}
	if grows && difference.constant >= int64(b.Size) || shrinks && -difference.constant >= int64(a.Size) {
		return NoAlias
	}
	if difference.wraps {
		period &= -period
	}
	if p := int64(period); p > 0 && p < maxOffset {
		if ahead := (difference.constant%p + p) % p; ahead >= int64(b.Size) && p-ahead >= int64(a.Size) {
			return NoAlias
		}
	}
	return MayAlias
}

// staysClear reports whether an index is too small to bring two locations together, as in an array beside other fields.
func staysClear(f *ir.Func, t term, distance int64, first, second Size) bool {
	const maxFactor = 1 << 24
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
