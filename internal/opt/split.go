package opt

import (
	"math/bits"
	"slices"

	"github.com/gollc/gollc/internal/ir"
)

// Limits on the allocas that are split.
const (
	maxSplitBytes  = 1024
	maxPieces      = 64
	maxCopiedWords = 8 // pieces that are only copied in and out, which memcpy does better
)

// splitter cuts an alloca into pieces that are whole variables. Every store covers whole pieces,
// so a piece is never partly overwritten; a load gathers its bytes from the pieces that it overlaps.
type splitter struct {
	ir.Builder
	accesses []access
	derived  []ir.Value // addresses and lifetime markers that go with the alloca
	pending  []address
	bytes    []byteUse
	pieces   []piece
}

type address struct {
	value  ir.Value
	offset int
}

type accessKind uint8

const (
	loads accessKind = iota
	stores
	fills     // memset
	copiesIn  // memcpy or memmove to the alloca
	copiesOut // likewise from it
)

// access is an instruction's use of the bytes from start to end. A load or store of an aggregate
// is described by one access for each scalar in it, but only until the alloca is known to split.
type access struct {
	instr      ir.Value
	kind       accessKind
	start, end int
	t          ir.Type // of a load or store
}

// byteUse says what happens to one byte of the alloca.
type byteUse struct {
	t                            ir.Type // of a load or store that starts here; a load is preferred
	cut, loadEdge, insideStore   bool    // of the boundary before it
	loaded, stored, read, filled bool    // by a load, by a store, by any reader, and by any writer
}

type piece struct {
	slot       ir.Value
	start, end int
	t          ir.Type
}

// split replaces an alloca with whole variables, and reports whether it could.
func (s *Simplifier) split(f *ir.Func, alloca ir.Value) bool {
	p := &s.splitter
	p.Builder = f.BuilderBefore(alloca)
	size, ok := objectSize(f, alloca)
	if !ok || size > maxSplitBytes || f.Module.Layout.BigEndian || !p.findAccesses(alloca, int(size)) ||
		!p.choosePieces(int(size)) || !s.Control.Allow(splitAlloca, f, alloca) {
		return false
	}
	for i := range p.pieces {
		piece := &p.pieces[i]
		piece.slot = p.Emit(ir.OpAlloca, f.Type(alloca), ir.AllocaAux(piece.t, 0), f.Const(ir.I32, 1))
		f.SetName(piece.slot, f.Name(alloca))
		s.slots = append(s.slots, piece.slot)
	}
	for _, a := range p.accesses {
		if f.Op(a.instr) != ir.OpInvalid { // the first access of an aggregate rewrites them all
			p.Builder = f.BuilderBefore(a.instr)
			p.rewrite(a)
			f.Erase(a.instr)
		}
	}
	for _, v := range p.derived {
		if intrinsicOf(f, v) == "lifetime.start" {
			p.Builder = f.BuilderBefore(v)
			for _, piece := range p.pieces {
				p.Store(f.Undef(piece.t), piece.slot, 0)
			}
		}
	}
	for _, v := range slices.Backward(p.derived) {
		f.Erase(v)
	}
	return true
}

// findAccesses reports whether every use of the alloca is an access at a known place inside it.
func (p *splitter) findAccesses(alloca ir.Value, size int) bool {
	p.accesses, p.derived = p.accesses[:0], append(p.derived[:0], alloca)
	for p.pending = append(p.pending[:0], address{alloca, 0}); len(p.pending) > 0; {
		at := pop(&p.pending)
		for user, i := range p.Uses(at.value) {
			if step, ok := constantStep(p.Func, user); ok {
				p.pending, p.derived = append(p.pending, address{user, at.offset + int(step)}), append(p.derived, user)
			} else if isLifetimeMarker(p.Func, user) && at.offset == 0 {
				p.derived = append(p.derived, user)
			} else if !p.addAccess(user, i, at.offset, alloca) {
				return false
			}
		}
	}
	return !slices.ContainsFunc(p.accesses, func(a access) bool { return a.start < 0 || a.end > size })
}

// addAccess records that user's i-th argument points offset bytes into the alloca.
func (p *splitter) addAccess(user ir.Value, i, offset int, alloca ir.Value) bool {
	if isSimpleAccess(p.Func, user) {
		_, t := accessed(p.Func, user)
		return i == len(p.Args(user))-1 && p.addScalars(access{instr: user, kind: accessKind(i), start: offset, t: t})
	}
	kind := copiesIn + accessKind(i)
	switch intrinsicOf(p.Func, user) {
	case "memset", "memset.inline":
		kind = fills
	case "memcpy", "memcpy.inline", "memmove":
		if i > 1 || p.isDerivedFrom(p.Arg(user, 1-i), alloca) {
			return false
		}
	default:
		return false
	}
	length, ok := p.ConstInt(p.Arg(user, 2))
	p.accesses = append(p.accesses, access{instr: user, kind: kind, start: offset, end: offset + int(length)})
	return ok && length >= 0 && length <= maxSplitBytes && p.IsZero(p.Arg(user, 3))
}

// isDerivedFrom errs towards true on a long chain of offsets.
func (p *splitter) isDerivedFrom(address, alloca ir.Value) bool {
	base, _ := baseOf(p.Func, address)
	_, goesOn := constantStep(p.Func, base)
	return base == alloca || goesOn
}

// addScalars records a load or store. Empty aggregates, which would leave no record, are refused.
func (p *splitter) addScalars(a access) bool {
	m := p.Module
	if !a.t.IsComposite() {
		a.end = a.start + int(m.StoreSize(a.t))
		p.accesses = append(p.accesses, a)
		return !a.t.IsScalable() && (!a.t.IsPtr() || !a.t.IsVector())
	}
	c := m.Types.Get(a.t)
	if c.Count() == 0 || c.Count() > maxPieces || c.Size > maxSplitBytes {
		return false
	}
	for i := range c.Count() {
		if !p.addScalars(access{instr: a.instr, kind: a.kind, start: a.start + int(m.OffsetOf(c, i)), t: c.Member(i)}) {
			return false
		}
	}
	return true
}

func (p *splitter) markBytes(size int) {
	p.bytes = ir.Cleared(p.bytes, size+1)
	for _, a := range p.accesses {
		first, after := &p.bytes[a.start], &p.bytes[a.end]
		if a.kind == loads {
			first.t, first.loadEdge, after.loadEdge = a.t, true, true
		} else {
			first.cut, after.cut = true, true
			if first.t == ir.Void {
				first.t = a.t
			}
		}
		for i := a.start; i < a.end; i++ {
			switch b := &p.bytes[i]; a.kind {
			case loads:
				b.loaded, b.read = true, true
			case stores:
				b.stored, b.filled, b.insideStore = true, true, b.insideStore || i > a.start
			case copiesOut:
				b.read = true
			default:
				b.filled = true
			}
		}
	}
}

// choosePieces cuts the bytes that are both written and read, and reports whether the pieces are few.
func (p *splitter) choosePieces(size int) bool {
	p.markBytes(size)
	p.pieces = p.pieces[:0]
	copiedWords := 0
	for start, end := 0, 0; start < size; start = end {
		first, isRead := p.bytes[start], p.bytes[start].read
		for end = start + 1; end < size && !p.bytes[end].cut && (!p.bytes[end].loadEdge || p.bytes[end].insideStore); end++ {
			isRead = isRead || p.bytes[end].read
		}
		if !isRead || !first.filled {
			continue
		}
		if !first.loaded && !first.stored {
			end = start + 1<<min(bits.TrailingZeros(uint(start|8)), bits.Len(uint(end-start))-1)
			copiedWords++
		}
		t := first.t
		if t == ir.Void || int(p.Module.StoreSize(t)) != end-start || !p.fillsItsBytes(t) && !p.isOnlyType(t, start, end) {
			t = ir.Int(8 * (end - start))
		}
		p.pieces = append(p.pieces, piece{start: start, end: end, t: t})
	}
	return len(p.pieces) <= maxPieces && copiedWords <= maxCopiedWords
}

// fillsItsBytes reports whether a value of type t can carry any bytes, as i1 and x86_fp80 cannot.
func (p *splitter) fillsItsBytes(t ir.Type) bool {
	return t != ir.FP80 && p.Module.BitsOf(t)*t.Lanes()%8 == 0
}

func (p *splitter) isOnlyType(t ir.Type, start, end int) bool {
	return !slices.ContainsFunc(p.accesses, func(a access) bool {
		return a.start < end && start < a.end && (a.t != t || a.start != start)
	})
}

// overlapping returns the pieces that hold any of the bytes from start to end.
func (p *splitter) overlapping(start, end int) []piece {
	pieces := p.pieces
	for len(pieces) > 0 && pieces[0].end <= start {
		pieces = pieces[1:]
	}
	for len(pieces) > 0 && pieces[len(pieces)-1].start >= end {
		pieces = pieces[:len(pieces)-1]
	}
	return pieces
}
