package regalloc

import "github.com/gollc/gollc/internal/backend/mir"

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
		before, now = now, here
		if until.phase() == clobberPoint && at+1 < until {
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
	after := value.def.nextSite()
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
