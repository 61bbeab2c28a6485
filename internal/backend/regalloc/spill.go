package regalloc

import (
	"cmp"
	"slices"

	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
)

type spiller struct {
	segments  []segment
	byStart   []mir.Key // the webs that were split
	byEnd     []mir.Key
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
				a.byStart = append(a.byStart, mir.Ranked(a.spans[b.spans.start].from, mir.VReg(id)))
			}
		case b.reg != noReg:
			a.bundles[b.web].size -= b.size // leaving what is in memory
			for _, s := range a.spansOf(b.spans) {
				a.segments = append(a.segments, segment{s, b.web, b.reg})
			}
		}
	}
	slices.SortFunc(a.segments, func(s, t segment) int {
		return cmp.Compare(mir.Ranked(s.web, s.from), mir.Ranked(t.web, t.from))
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
	a.byStart = slices.DeleteFunc(a.byStart, func(key mir.Key) bool {
		return a.values[key.Index()].constant || a.bundles[key.Index()].size == 0
	})
	a.byEnd = a.byEnd[:0]
	for _, key := range a.byStart {
		a.byEnd = append(a.byEnd, mir.Ranked(a.spans[a.bundles[key.Index()].spans.end-1].to, key.Index()))
	}
	slices.Sort(a.byStart)
	slices.Sort(a.byEnd)
	a.freeSlots = ir.Extended(a.freeSlots, len(a.classes))
	for c := range a.freeSlots {
		a.freeSlots[c] = a.freeSlots[c][:0]
	}
	ended := a.byEnd
	for _, key := range a.byStart {
		for ; !a.f.ReturnsTwice && ended[0].Rank() <= key.Rank(); ended = ended[1:] {
			old := ended[0].Index()
			free := &a.freeSlots[a.bundles[old].class]
			*free = append(*free, a.webs[old].slot)
		}
		w, class := &a.webs[key.Index()], a.bundles[key.Index()].class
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
