// Package alias says which accesses to memory may touch the same bytes.
//
// It reasons from the objects that addresses are based on and whether those escape, from the offsets
// within them, from noalias parameters and scopes, and from TBAA. Each answer takes bounded time.
//
// TBAA says only that a read cannot see an earlier write of another type. Allocated memory may change its
// type, so it neither keeps two writes apart nor lets a write move above a read. [Analysis.Sees],
// [Analysis.MayWrite] and [Analysis.MayRead] use it; [Analysis.Alias] and [Analysis.MayOverwrite] do not.
//
// An answer takes each value to be the same in both accesses. To compare two trips round a loop, widen
// one location with [Analysis.Throughout].
package alias

import (
	"github.com/gollc/gollc/internal/analysis"
	"github.com/gollc/gollc/internal/ir"
)

// Size is the number of bytes in a location.
type Size int64

// The sizes that are not known.
const (
	Onward   Size = 1 << 61    // any bytes from the pointer on
	Anywhere Size = Onward + 1 // any bytes of its object
)

// IsKnown reports whether s is a number of bytes.
func (s Size) IsKnown() bool { return s < Onward }

// Location is some bytes of memory, with what is promised of the access to them. It is good until an
// instruction that its pointer is computed from is replaced.
type Location struct {
	Pointer ir.Value
	Size    Size
	ir.Aliasing
	Invariant bool // it holds the same whenever it can be read

	base, object ir.Value // without the constant offsets, and without any; NoValue until needed
	offset       int64    // from base
	extra        int64    // from Pointer
}

// Result compares two locations.
type Result uint8

// The results.
const (
	NoAlias Result = iota
	MayAlias
	MustAlias // the same start and size
)

// Analysis is a reusable workspace. Passes may change the function while they use it, provided that
// they let no more addresses escape.
type Analysis struct {
	f       *ir.Func
	escapes []escape // by Value; empty until needed
	// returnsTwice: the function has edges that its blocks do not show, so all that it does may come before any read.
	returnsTwice bool
	work         []ir.Value
	metadata     metadata
}

// Reset starts on a function.
func (a *Analysis) Reset(f *ir.Func) {
	a.f, a.escapes, a.returnsTwice = f, a.escapes[:0], f.HasCallWith(ir.AttrReturnsTwice)
	a.metadata.use(f.Module)
}

// At returns the location of size bytes from a pointer.
func (a *Analysis) At(pointer ir.Value, size Size) Location {
	l := Location{Pointer: pointer, Size: size}
	a.resolve(&l)
	return l
}

func (a *Analysis) resolve(l *Location) {
	if l.base == ir.NoValue {
		l.base, l.offset = Split(a.f, l.Pointer)
		l.object = ObjectOf(a.f, l.base)
	}
}

// Split is like the function of that name, for the location's pointer.
func (l *Location) Split() (base ir.Value, offset int64) { return l.base, l.offset }

// Shifted returns the location that lies some bytes further on. Its Pointer is only a base.
func (l Location) Shifted(bytes int64) Location {
	l.offset, l.extra = l.offset+bytes, l.extra+bytes
	return l
}

// Within returns how far into another location l starts, if it is plain that that holds all of it.
func (l *Location) Within(outer *Location) (offset int64, ok bool) {
	offset = l.offset - outer.offset
	return offset, l.base == outer.base && outer.Size.IsKnown() && offset >= 0 && offset <= int64(outer.Size-l.Size)
}

// Object is like [ObjectOf] for the location's pointer.
func (l *Location) Object() ir.Value { return l.object }

// SizeOf returns the size of an access of type t.
func SizeOf(m *ir.Module, t ir.Type) Size {
	if t.IsScalable() || !m.Sized(t) {
		return Onward
	}
	return Size(m.StoreSize(t))
}

// LocationOf returns what a load, store, atomicrmw or cmpxchg touches.
func (a *Analysis) LocationOf(access ir.Value) Location {
	address, t := a.f.Accessed(access)
	l := a.At(address, SizeOf(a.f.Module, t))
	l.Aliasing, l.Invariant = a.f.Facts(access).Aliasing, a.f.Node(access).Mem().Has(ir.MemInvariant)
	return l
}

// Throughout returns all that a location in a loop may be on any trip. Answers about it hold between trips.
func (a *Analysis) Throughout(l Location, loops *analysis.Loops, loop analysis.Loop) Location {
	isInside := func(v ir.Value) bool { return !a.f.IsConstant(v) && loops.Contains(loop, a.f.Node(v).Block) }
	if isInside(l.Pointer) {
		a.resolve(&l)
		if isInside(l.base) {
			l.Size = Anywhere
		}
	}
	if l.Instance != 0 {
		if start := a.f.InstanceStart(l.Instance); start == ir.NoValue || isInside(start) {
			l.Aliasing = ir.Aliasing{TBAA: l.TBAA}
		}
	}
	return l
}

// Alias compares two locations, without TBAA.
func (a *Analysis) Alias(x, y Location) Result { return a.compare(&x, &y, false) }

// Sees reports whether a read of one location may get bytes from an earlier write to another.
func (a *Analysis) Sees(read, written *Location) bool {
	return a.compare(read, written, true) != NoAlias
}

func (a *Analysis) compare(x, y *Location, typed bool) Result {
	a.resolve(x)
	a.resolve(y)
	bounded := x.Size != Anywhere && y.Size != Anywhere
	if x.base == y.base && bounded { // plain to see, so it outweighs a mistaken promise
		return compareAt(x.offset-y.offset, x.Size, y.Size)
	}
	if x.object != y.object && a.areApart(x, y) {
		return NoAlias
	}
	if x.object == y.object && bounded {
		if result := compareIndexed(a.f, x, y); result != MayAlias {
			return result
		}
	}
	if a.metadata.separates(&x.Aliasing, &y.Aliasing, typed) {
		return NoAlias
	}
	return MayAlias
}

// IsConstant reports whether nothing writes a location while the function runs.
func (a *Analysis) IsConstant(l *Location) bool {
	a.resolve(l)
	switch f := a.f; f.Op(l.object) {
	case ir.OpGlobal:
		if g, _ := f.GlobalRef(l.object); g.Kind == ir.GlobalVariable && g.Constant {
			return true
		}
	case ir.OpParam:
		if attrs := paramAttrs(f, l.object); attrs.Has(ir.AttrNoAlias) && attrs.Has(ir.AttrReadOnly) {
			return true
		}
	}
	return l.Invariant
}
