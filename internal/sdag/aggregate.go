package sdag

import "github.com/gollc/gollc/internal/ir"

// aggregateShape is a struct or array, flattened.
type aggregateShape struct {
	parts  []Part
	starts []int // by member: its first part; one more entry ends the last
}

// aggregateShapes remembers the shapes met in one function, whose features they depend on.
type aggregateShapes struct {
	byType map[ir.Type]aggregateShape
	parts  []Part
	starts []int

	largestArrays map[ir.Type]int64 // by struct; good for the whole module
}

func (s *aggregateShapes) reset() {
	clear(s.byType)
	s.parts, s.starts = s.parts[:0], s.starts[:0]
}

func (b *Builder) aggregate(t ir.Type) aggregateShape {
	s := &b.aggregates
	if shape, ok := s.byType[t]; ok {
		return shape
	}
	c := b.Module.Types.Get(t)
	if c.Form != ir.FormStruct && c.Form != ir.FormArray || c.Opaque {
		b.refuse("this target has no values of opaque or target extension types")
	}
	b.checkParts(c.Count())
	for i := range c.Count() { // members first, so that this shape's entries are contiguous
		if member := c.Member(i); member.IsComposite() {
			b.aggregate(member)
		}
	}
	firstPart, firstStart := len(s.parts), len(s.starts)
	for i := range c.Count() {
		s.starts = append(s.starts, len(s.parts)-firstPart)
		s.parts = b.appendParts(s.parts, c.Member(i), b.Module.OffsetOf(c, i))
		b.checkParts(uint64(len(s.parts) - firstPart))
	}
	s.starts = append(s.starts, len(s.parts)-firstPart)
	if s.byType == nil {
		s.byType = map[ir.Type]aggregateShape{}
	}
	s.byType[t] = aggregateShape{s.parts[firstPart:], s.starts[firstStart:]}
	return s.byType[t]
}

// appendParts describes the parts of a value of source type t that lies at offset.
func (b *Builder) appendParts(parts []Part, t ir.Type, offset uint64) []Part {
	if t.IsComposite() {
		for _, part := range b.aggregate(t).parts {
			part.Offset += offset
			parts = append(parts, part)
		}
		return parts
	}
	plain := b.plain(t)
	if plain == ir.I64 || plain == ir.I32 {
		return append(parts, Part{Type: plain, Member: t, Count: 1, Offset: offset, Size: plain.Bits() / 8})
	}
	partType, count := b.shape(plain)
	size := int(b.Module.StoreSize(t))
	if count == 1 {
		return append(parts, Part{Type: partType, Member: t, Count: 1, Offset: offset, Size: size})
	}
	// The parts come in groups, each of which covers one lane or else the whole value.
	perGroup, step := count, (partType.TotalBits()+7)/8
	if t.IsVector() && !partType.IsVector() {
		perGroup, size = count/t.Lanes(), int(b.Module.StoreSize(t.Elem()))
	}
	for i := range count {
		within := i % perGroup * step
		parts = append(parts, Part{
			Type: partType, Member: t, Index: i, Count: count,
			Offset: offset + uint64(i/perGroup*size+within), Size: max(min(step, size-within), 0),
		})
	}
	return parts
}

// member returns a window of an aggregate's parts.
func (b *Builder) member(v val, path ...int32) val {
	for _, i := range path {
		starts := b.aggregate(v.typ).starts
		v = v.window(b.plain(b.Module.Types.Get(v.typ).Member(uint64(i))), starts[i], starts[i+1]-starts[i])
	}
	return v
}

// fromMembers returns the aggregate whose i-th member is member(i).
func (b *Builder) fromMembers(t ir.Type, member func(i int) val) val {
	shape := b.aggregate(t)
	v := b.reserve(t, len(shape.parts))
	for i, start := range shape.starts[:len(shape.starts)-1] {
		b.putAll(v, start, b.usual(member(i)))
	}
	return v
}

// pair returns a struct of two members.
func (b *Builder) pair(t ir.Type, first, second val) val {
	return b.fromMembers(t, func(i int) val { return [...]val{first, second}[i] })
}

// editable returns the parts of the first argument of an insertvalue or insertelement, to be
// changed in place. A chain of insertions shares one copy, and so takes linear time.
func (b *Builder) editable(insert ir.Value) val {
	into := b.src.Arg(insert, 0)
	v := b.value(into)
	if b.src.Op(into) == b.src.Op(insert) && b.src.HasOneUse(into) && !b.src.IsConstant(into) {
		return v
	}
	return b.build(v.typ, v.len(), func(i int) ir.Value { return b.part(v, i) })
}
