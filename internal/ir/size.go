package ir

import (
	"math/bits"
	"slices"
)

// Align is an alignment, held as the base-2 logarithm of its bytes.
type Align uint8

// AlignOfBytes returns the smallest alignment of at least n bytes.
func AlignOfBytes(n uint64) Align { return Align(bits.Len64(max(n, 1) - 1)) }

// Bytes returns the alignment in bytes.
func (a Align) Bytes() uint64 { return 1 << a }

// Up rounds n up to the alignment.
func (a Align) Up(n uint64) uint64 { return (n + a.Bytes() - 1) &^ (a.Bytes() - 1) }

// At returns what is left of the alignment at an offset from an aligned address.
func (a Align) At(offset uint64) Align { return min(a, Align(bits.TrailingZeros64(offset))) }

// Freeze fixes the data layout and lays out every type. The reader calls it once all named
// structs have their bodies, having checked that none contains itself or nests too deeply.
func (m *Module) Freeze(layout *Layout) {
	m.Layout = layout
	for _, c := range m.Types.all() {
		m.layOut(c)
	}
	m.Types.module = m
}

func (m *Module) layOut(c *Composite) {
	if c.laidOut {
		return
	}
	c.laidOut = true
	sized := func(t Type) bool {
		if t.IsComposite() {
			m.layOut(m.Types.Get(t))
		}
		return m.Sized(t)
	}
	switch {
	case c.Form == FormArray && sized(c.Elem):
		overflow, size := bits.Mul64(c.Len, m.SizeOf(c.Elem))
		c.Size, c.Align = size, m.AlignOf(c.Elem)
		c.Sized = overflow == 0 && size <= MaxObjectSize
	case c.Form == FormStruct && !c.Opaque:
		c.Offsets = make([]uint64, len(c.Fields))
		for i, field := range c.Fields {
			if !sized(field) || c.Size > MaxObjectSize {
				return
			}
			if !c.Packed {
				align := m.AlignOf(field)
				c.Size, c.Align = align.Up(c.Size), max(c.Align, align)
			}
			c.Offsets[i] = c.Size
			c.Size += m.SizeOf(field)
		}
		c.Size = c.Align.Up(c.Size)
		c.Sized = c.Size <= MaxObjectSize
	}
}

// Sized reports whether values of type t can be stored in memory.
func (m *Module) Sized(t Type) bool {
	if t.IsComposite() {
		return m.Types.Get(t).Sized
	}
	return t.IsInt() || t.IsFloat() || t.IsPtr()
}

// BitsOf is like [Type.Bits], but knows the width of pointers.
func (m *Module) BitsOf(t Type) int {
	if t.IsPtr() {
		return m.Layout.Pointer(t.AddrSpace()).Bits
	}
	return t.Bits()
}

// IndexType returns the type of the offsets from a pointer.
func (m *Module) IndexType(pointer Type) Type {
	return Int(m.Layout.Pointer(pointer.AddrSpace()).IndexBits)
}

// StoreSize returns the number of bytes that a store of type t may write.
func (m *Module) StoreSize(t Type) uint64 {
	if t.IsComposite() {
		return m.Types.Get(t).Size
	}
	return (uint64(m.BitsOf(t))*uint64(t.Lanes()) + 7) / 8
}

// SizeOf returns the distance in bytes between the elements of an array of t.
func (m *Module) SizeOf(t Type) uint64 {
	switch {
	case t == I8:
		return 1
	case t.IsComposite():
		return m.Types.Get(t).Size
	}
	return m.AlignOf(t).Up(m.StoreSize(t))
}

// AlignOf returns the alignment that the ABI requires of t.
func (m *Module) AlignOf(t Type) Align { return m.alignments(t).ABI }

// PreferredAlign returns the alignment of a variable of type t that states none.
func (m *Module) PreferredAlign(t Type) Align { return m.alignments(t).Preferred }

func (m *Module) alignments(t Type) Alignments {
	l := m.Layout
	switch {
	case t.IsComposite():
		c := m.Types.Get(t)
		if c.Form == FormArray {
			return m.alignments(c.Elem)
		}
		return Alignments{c.Align, max(c.Align, l.aggregate.Preferred)}
	case t.IsVector():
		return exactAlignments(l.vectors, m.BitsOf(t)*t.Lanes())
	case t.IsPtr():
		return l.Pointer(t.AddrSpace()).Alignments
	case t.IsInt():
		return l.intAlignments(t.Bits())
	}
	return exactAlignments(l.floats, t.Bits())
}

// OffsetOf returns the offset in bytes of the i-th member of a struct or array.
func (m *Module) OffsetOf(c *Composite, i uint64) uint64 {
	if c.Form == FormArray {
		return i * m.SizeOf(c.Elem)
	}
	return c.Offsets[i]
}

// MemberAt returns the last member of a struct or array that starts at or before an offset within it.
func (m *Module) MemberAt(c *Composite, offset uint64) uint64 {
	if c.Form == FormArray {
		return offset / m.SizeOf(c.Elem)
	}
	after, _ := slices.BinarySearch(c.Offsets, offset+1)
	return uint64(after - 1)
}
