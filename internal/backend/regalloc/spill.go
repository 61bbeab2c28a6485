package regalloc

import (
	"cmp"
	"slices"

	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
)

type spiller struct {
	segments  []segment
	byStart   []uint64
	byEnd     []uint64
	freeSlots [][]location // by class
	passages  []passage    // by block
	crossed   []mir.BlockID
	stores    []store
}

// A segment is a span in which a split web is in a register.
type segment struct {
	span
	web mir.VReg
	reg mir.PReg
}

// A passage describes how one value goes through a block in which it has a register somewhere.
type passage struct {
	value       mir.VReg
	entry, exit location
	drop        store // where it first leaves registers for memory, if dropped
	dropped     bool
	liveOut     bool
	dirty       bool // it can get here without having been stored
}

type store struct {
	site site
	from location
}

// spill finds the location of every value at every point, and adds the moves between them.
func (a *Allocator) spill() {
	a.resetMoves()
	a.findSegments()
	if len(a.byStart) > 0 {
		a.shareSlots()
		a.passages = ir.Cleared(a.passages, len(a.blocks))
	}
	for v := range a.values {
		switch value := &a.values[v]; {
		case value.spans.len() == 0:
		case a.webs[value.web].split:
			a.connect(mir.VReg(v))
		case value.arrives:
			a.collect(mir.VReg(v))
		}
	}
}

// collect moves a terminator's fixed definition to its web's register, wherever it is needed.
func (a *Allocator) collect(v mir.VReg) {
	value := &a.values[v]
	for i, e := range a.f.Blocks[value.block].Succs {
		if at := a.blocks[e.Block].from; a.isLive(v, at) {
			a.addMove(a.edgeSite(value.block, uint32(i)), move{a.locate(v, at), location(value.arrivesIn), value.class})
		}
	}
}

func (a *Allocator) findSegments() {
	a.segments, a.byStart = a.segments[:0], a.byStart[:0]
	for id := range a.bundles {
		b := &a.bundles[id]
		if b.reg != noReg {
			a.f.Written |= 1 << b.reg
		}
		switch {
		case id < len(a.webs):
			if a.webs[id].split {
				a.byStart = append(a.byStart, uint64(a.spans[b.spans.start].from)<<32|uint64(id))
			}
		case b.reg != noReg:
			a.bundles[b.web].size -= b.size // leaving what is in memory
			for _, s := range a.spansOf(b.spans) {
				a.segments = append(a.segments, segment{s, b.web, b.reg})
			}
		}
	}
	slices.SortFunc(a.segments, func(s, t segment) int {
		return cmp.Compare(uint64(s.web)<<32|uint64(s.from), uint64(t.web)<<32|uint64(t.from))
	})
	for i, s := range a.segments {
		w := &a.webs[s.web].segments
		if w.len() == 0 {
			w.start = uint32(i)
		}
		w.end = uint32(i + 1)
	}
}

// shareSlots gives each web that needs one a slot, which it keeps from its first point to its last.
func (a *Allocator) shareSlots() {
	a.byStart = slices.DeleteFunc(a.byStart, func(key uint64) bool {
		return a.values[uint32(key)].constant || a.bundles[uint32(key)].size == 0
	})
	a.byEnd = a.byEnd[:0]
	for _, key := range a.byStart {
		a.byEnd = append(a.byEnd, uint64(a.spans[a.bundles[uint32(key)].spans.end-1].to)<<32|uint64(uint32(key)))
	}
	slices.Sort(a.byStart)
	slices.Sort(a.byEnd)
	a.freeSlots = ir.Extended(a.freeSlots, len(a.classes))
	for c := range a.freeSlots {
		a.freeSlots[c] = a.freeSlots[c][:0]
	}
	ended := a.byEnd
	for _, key := range a.byStart {
		for ; !a.f.ReturnsTwice && ended[0]>>32 <= key>>32; ended = ended[1:] {
			old := uint32(ended[0])
			free := &a.freeSlots[a.bundles[old].class]
			*free = append(*free, a.webs[old].slot)
		}
		w, class := &a.webs[uint32(key)], a.bundles[uint32(key)].class
		if free := a.freeSlots[class]; len(free) > 0 {
			w.slot, a.freeSlots[class] = free[len(free)-1], free[:len(free)-1]
		} else {
			w.slot = a.newSlot(class)
		}
	}
}

func (a *Allocator) newSlot(c mir.Class) location {
	info := &a.machine.Classes[c]
	return firstSlot + location(a.f.NewSlot(uint64(info.Size), info.Align))
}

// home returns where v is when it is in no register.
func (a *Allocator) home(v mir.VReg) location {
	if a.values[v].constant {
		return firstConstant + location(v)
	}
	return a.webs[a.values[v].web].slot
}

// segmentsFrom returns the segments of a web that end after p.
func (a *Allocator) segmentsFrom(w *web, p point) []segment {
	low, high := w.segments.start, w.segments.end
	for low < high {
		if middle := (low + high) / 2; a.segments[middle].to <= p {
			low = middle + 1
		} else {
			high = middle
		}
	}
	return a.segments[low:w.segments.end]
}

// locate returns where the root value v is at a point at which it is live.
func (a *Allocator) locate(v mir.VReg, at point) location {
	leader := a.values[v].web
	if r := a.bundles[leader].reg; r != noReg {
		return location(r)
	}
	if rest := a.segmentsFrom(&a.webs[leader], at); len(rest) > 0 && rest[0].from <= at {
		return location(rest[0].reg)
	}
	return a.home(v)
}

// locateAtExit returns where v is as control leaves b.
func (a *Allocator) locateAtExit(v mir.VReg, b mir.BlockID) location {
	switch value := &a.values[v]; {
	case value.constant:
		return a.home(v)
	case value.arrives && value.block == b:
		return location(value.arrivesIn)
	}
	return a.locate(v, a.blocks[b].to-1)
}

// connect adds the moves that carry a value of a split web from each location to the next.
func (a *Allocator) connect(v mir.VReg) {
	value := &a.values[v]
	a.crossed = a.crossed[:0]
	if value.arrives {
		r := location(value.arrivesIn)
		a.passages[value.block] = passage{value: v, entry: r, exit: r, liveOut: true}
	}
	spans := a.spansOf(value.spans)
	segments := a.segmentsFrom(&a.webs[value.web], spans[0].from)
	for _, s := range spans {
		for s.from < s.to {
			for len(segments) > 0 && segments[0].to <= s.from {
				segments = segments[1:]
			}
			if len(segments) == 0 || segments[0].from >= s.to {
				break
			}
			b := a.blockAt(max(s.from, segments[0].from))
			part := span{max(s.from, a.blocks[b].from), min(s.to, a.blocks[b].to)}
			segments = a.connectWithin(v, b, part, segments)
			if b != value.block && a.passages[b].entry.isReg() {
				a.crossed = append(a.crossed, b)
			}
			s.from = part.to
		}
	}
	for _, b := range a.crossed {
		to := a.passages[b].entry
		for _, e := range a.f.Blocks[b].Preds {
			a.addMove(a.edgeSite(e.Block, e.Index), move{to, a.exitOf(v, e.Block), value.class})
		}
	}
	if !value.constant && a.webs[value.web].slot != 0 {
		a.placeStores(v)
	}
}

// exitOf returns where the value being connected is at the end of a block that it outlives.
func (a *Allocator) exitOf(v mir.VReg, b mir.BlockID) location {
	if p := &a.passages[b]; p.value == v {
		return p.exit
	}
	return a.home(v)
}

// connectWithin adds the loads and copies in one block, and returns the segments that remain.
func (a *Allocator) connectWithin(v mir.VReg, b mir.BlockID, part span, segments []segment) []segment {
	p, home := &a.passages[b], a.home(v)
	*p = passage{value: v, liveOut: part.to == a.blocks[b].to}
	var before, now location
	for at := part.from; at < part.to; {
		for len(segments) > 0 && segments[0].to <= at {
			segments = segments[1:]
		}
		here, until := home, part.to
		if len(segments) > 0 {
			if s := &segments[0]; s.from <= at {
				here, until = location(s.reg), s.to
			} else {
				until = s.from
			}
		}
		switch {
		case at == part.from:
			p.entry, now = here, here
		case here.isReg():
			a.addMove(siteAt(at), move{here, now, a.values[v].class})
		case !p.dropped && at.phase() == clobberPoint:
			p.drop, p.dropped = store{siteAt(at - 1), before}, true // ahead of the instruction
		case !p.dropped:
			p.drop, p.dropped = store{siteAt(at), now}, true
		}
		if before, now = now, here; until.phase() == clobberPoint && at+1 < until {
			before = here
		}
		at = until
	}
	p.exit = now
	return segments
}

// placeStores stores v either once, after its definition, or wherever it first leaves registers,
// whichever runs less often. Being defined once, it never needs storing twice on one path.
func (a *Allocator) placeStores(v mir.VReg) {
	value := &a.values[v]
	if p := &a.passages[value.block]; p.value != v || !p.entry.isReg() {
		value.stored = true
		return
	}
	cost := a.findDrops(v)
	for id := value.mentions; id != 0; id = a.mentions[id].prev {
		// A phi in the same slot finds the value already there.
		if m, phi := &a.mentions[id], &a.values[a.mentions[id].partner]; m.kind == phiArg && phi.web == value.web {
			if a.exitOf(v, a.blockAt(m.at)).isReg() && !a.locate(m.partner, phi.def).isReg() {
				cost += m.weight / optionalWeight
			}
		}
	}
	after := value.def.nextGap()
	if value.def.phase() == gapPoint {
		after = value.def + 1
	}
	if cost >= a.blocks[value.block].weight && after < a.blocks[value.block].to {
		value.stored = true
		a.stores = append(a.stores[:0], store{siteAt(after), a.passages[value.block].entry})
	}
	for _, s := range a.stores {
		a.addMove(s.site, move{a.home(v), s.from, value.class})
	}
}

// findDrops lists the places where v can go to memory for the first time, and returns their weight.
func (a *Allocator) findDrops(v mir.VReg) (cost float32) {
	first := a.values[v].block
	a.stores, a.pending = a.stores[:0], append(a.pending[:0], first)
	for len(a.pending) > 0 {
		b := a.pending[len(a.pending)-1]
		a.pending = a.pending[:len(a.pending)-1]
		p := &a.passages[b]
		if p.dropped {
			a.stores, cost = append(a.stores, p.drop), cost+a.blocks[b].weight
		}
		if p.dropped || !p.liveOut {
			continue
		}
		for i, e := range a.f.Blocks[b].Succs {
			switch next := &a.passages[e.Block]; {
			case e.Block == first:
			case next.value == v && next.entry.isReg():
				if !next.dirty {
					next.dirty, a.pending = true, append(a.pending, e.Block)
				}
			case a.isLive(v, a.blocks[e.Block].from):
				a.stores = append(a.stores, store{a.edgeSite(b, uint32(i)), p.exit})
				cost += a.edgeWeight(b, uint32(i))
				if a.isCritical(b, uint32(i)) {
					cost += a.edgeWeight(b, uint32(i))
				}
			}
		}
	}
	return cost
}
