package regalloc

import (
	"slices"

	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
)

// coalesce makes a bundle of each web, with the number of the value that leads it.
func (a *Allocator) coalesce() {
	a.bundles = ir.Cleared(a.bundles, len(a.values))
	a.webs = slices.Grow(a.webs[:0], len(a.values))[:len(a.values)]
	for v := range a.values {
		value, b := &a.values[v], &a.bundles[v]
		b.web, b.spans, b.class, b.reg = mir.VReg(v), value.spans, value.class, noReg
		a.webs[v] = web{hasPhi: value.isPhi, recent: noReg, comesIn: noReg, leavesIn: noReg}
	}
	// After a second return, a value must be in its slot even if it had seemed dead.
	if !a.f.ReturnsTwice {
		a.joinAffinities()
	}
	for v := range a.values {
		value := &a.values[v]
		value.web = a.leader(value.root)
		if value.arrives {
			a.webs[value.web].recent = value.arrivesIn
		}
	}
	a.gatherUses()
}

// widePhi is the number of arguments beyond which a phi takes them in the order of the code, so that
// its spans grow at the end.
const widePhi = 256

// joinAffinities takes ties first, which seldom compete; then phis, the hottest first; and last the
// ties that have a choice, backwards, so as to work from a phi's argument to the phi.
func (a *Allocator) joinAffinities() {
	a.affinities, a.choices = a.affinities[:0], a.choices[:0]
	for id := range a.mentions {
		switch m := &a.mentions[id]; {
		case m.kind == fixedDef:
			a.webs[a.leader(m.value)].comesIn = m.reg
		case m.kind == fixedUse:
			a.webs[a.leader(m.value)].leavesIn = m.reg
		case m.kind == tiedUse:
			a.join(m.partner, m.value)
		case m.kind == phiArg:
			weight := m.weight
			if b := &a.blocks[a.values[m.partner].block]; b.preds.len() > widePhi {
				weight = b.weight / float32(b.preds.len())
			}
			a.affinities = append(a.affinities, mir.HeaviestFirst(weight, mentionID(id)))
		case m.commutes && m.operand == 1:
			a.choices, a.webs[m.partner].choice = append(a.choices, mentionID(id)), mentionID(id)
		}
	}
	if a.optimize {
		slices.Sort(a.affinities)
	}
	for _, key := range a.affinities {
		m := &a.mentions[key.Index()]
		a.join(m.partner, m.value)
	}
	for _, id := range slices.Backward(a.choices) {
		a.joinEither(a.mentions[id].partner, a.mentions[id].value, a.mentions[id+1].value)
	}
}

// joinEither joins the result of a commutative instruction to one source: first, one that may already be in the
// register that the result must end up in, and never one that is in another. Otherwise, the older is the likelier
// to carry a loop's recurrence, or else to be spilled, and better left to fold.
func (a *Allocator) joinEither(result, x, y mir.VReg) {
	if a.leader(result) == a.leader(y) {
		return
	}
	w := &a.webs[a.leader(result)]
	if xOlder := a.values[x].def < a.values[y].def; xOlder != w.hasPhi {
		x, y = y, x
	}
	if w.leavesIn != noReg && !w.hasPhi {
		fitX, fitY := a.fit(x, w.leavesIn, maxFitDepth), a.fit(y, w.leavesIn, maxFitDepth)
		if fitY > fitX {
			x, y, fitX, fitY = y, x, fitY, fitX
		}
		if fitY < 0 && fitX >= 0 && a.values[x].constant {
			return // the hints make the constant in the result's register
		}
	}
	if !a.join(result, x) {
		a.join(result, y)
	}
}

const maxFitDepth = 4

// fit is positive if v can arrive in r without a move, the more so the surer that is; it is negative if v arrives
// in another register, and 0 if any will do.
func (a *Allocator) fit(v mir.VReg, r mir.PReg, depth int) int {
	w := &a.webs[a.leader(v)]
	switch {
	case w.comesIn == r:
		return 1 + depth
	case w.comesIn != noReg:
		return -1
	case w.choice == 0 || depth == 0:
		return 0
	}
	return max(a.fit(a.mentions[w.choice].value, r, depth-1), a.fit(a.mentions[w.choice+1].value, r, depth-1))
}

func (a *Allocator) leader(v mir.VReg) mir.VReg {
	for a.values[v].web != v {
		parent := a.values[v].web
		a.values[v].web = a.values[parent].web
		v = parent
	}
	return v
}

// join makes one web of those of x and y if it can, and reports whether they are one.
func (a *Allocator) join(x, y mir.VReg) bool {
	if a.values[x].constant || a.values[y].constant || a.values[x].coarse || a.values[y].coarse {
		return false
	}
	if x, y = a.leader(x), a.leader(y); x == y {
		return true
	}
	if a.bundles[x].spans.len() < a.bundles[y].spans.len() {
		x, y = y, x
	}
	large, small := &a.bundles[x], &a.bundles[y]
	if a.classes[large.class].allowed != a.classes[small.class].allowed || overlap(a.spansOf(large.spans), a.spansOf(small.spans)) {
		return false
	}
	a.absorb(&a.webs[x], large, small.spans)
	large.class, small.spans = a.wider(large.class, small.class), window{}
	w, other := &a.webs[x], &a.webs[y]
	w.hasPhi, w.choice = w.hasPhi || other.hasPhi, max(w.choice, other.choice)
	w.comesIn, w.leavesIn = min(w.comesIn, other.comesIn), min(w.leavesIn, other.leavesIn)
	a.values[y].web = x
	return true
}

func overlap(large, small []span) bool {
	for _, s := range small {
		large = large[firstAfter(large, s.from):]
		if len(large) == 0 {
			break
		}
		if large[0].from < s.to {
			return true
		}
	}
	return false
}

// absorb merges spans into b's, in place. A web's room doubles, like a slice's.
func (a *Allocator) absorb(w *web, b *bundle, spans window) {
	have, need := b.spans.len(), b.spans.len()+spans.len()
	if need > int(w.room) {
		start := len(a.spans)
		w.room = uint32(2 * need)
		a.spans = slices.Grow(a.spans, 2*need)[:start+2*need]
		copy(a.spans[start:], a.spansOf(b.spans))
		b.spans.start = uint32(start)
	}
	b.spans.end = b.spans.start + uint32(need)
	merged := a.spansOf(b.spans)
	for i, s := range slices.Backward(a.spansOf(spans)) {
		at := firstAfter(merged[:have], s.from)
		copy(merged[at+i+1:], merged[at:have])
		merged[at+i], have = s, at
	}
}

// gatherUses gives each bundle its mentions in order, and fuses its adjacent spans.
func (a *Allocator) gatherUses() {
	for id := 1; id < len(a.mentions); id++ {
		if m := &a.mentions[id]; a.concernsBundle(m) {
			a.bundles[a.values[m.value].web].uses.end++
		}
	}
	var total uint32
	for i := range a.bundles {
		b := &a.bundles[i]
		b.uses, total = window{total, total}, total+b.uses.end
		if a.webs[i].room > 0 {
			fused := a.spans[:b.spans.start]
			for _, s := range a.spansOf(b.spans) {
				fused = appendSpan(fused, int(b.spans.start), s)
			}
			b.spans.end = uint32(len(fused))
		}
	}
	a.uses = slices.Grow(a.uses, int(total))[:total]
	for id := 1; id < len(a.mentions); id++ {
		m := &a.mentions[id]
		if !a.concernsBundle(m) {
			continue
		}
		uses := &a.bundles[a.values[m.value].web].uses
		i := uses.end
		for ; i > uses.start && a.mentions[a.uses[i-1]].at > m.at; i-- {
			a.uses[i] = a.uses[i-1]
		}
		a.uses[i] = mentionID(id)
		uses.end++
	}
}

// concernsBundle reports whether m lies within its value's spans and bears on the choice of register.
func (a *Allocator) concernsBundle(m *mention) bool {
	if m.kind.needsReg() || m.kind == foldableUse {
		return true
	}
	value := &a.values[m.value]
	if value.constant || value.spans.len() == 0 || value.arrives && m.at <= value.def && (m.kind == fixedDef || m.kind == phiArg) {
		return false
	}
	return m.kind.accesses() || value.web != a.values[m.partner].web
}
