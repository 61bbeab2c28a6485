package regalloc

import (
	"math/bits"
	"slices"

	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
)

// regions finds the part of a bundle that is best kept in a register which is free for only some of it.
//
// That is a minimum cut. Each stretch has a node for its start and one for its end, which gain or
// lose by being in the register; control-flow edges link them, and cost a move if their ends differ.
// The cut is approximated in one pass over the links, hottest first, so that a loop is decided as a
// whole before it is weighed against what surrounds it.
type regions struct {
	edgeRanks []uint32 // by edge: its place in ranked; made when first needed
	edgeKeys  []mir.Key
	ranked    []rankedEdge
	linked    []uint64 // a bit for each rank; zero between bundles
	borders   []borders

	links     []link
	slopes    []float32 // by node: the gain that comes of stores being cheaper than loads
	nodes     []node
	best      []node
	storeCost float32 // of leaving the register, where entering it costs 1
	outside   []span
}

type rankedEdge struct {
	from, to mir.BlockID
	weight   float32
}

// borders holds 1 + the node at either end of a block, or 0. It is zero between bundles.
type borders struct{ entry, exit uint32 }

type link struct {
	from, to uint32
	weight   float32
}

type node struct {
	parent uint32
	gain   float32
	excess float32 // of a cluster: its nodes' gains, less what its cut links have used up
	// cut is, for a start, where the value leaves the register, and for an end, where it returns.
	cut    point
	barred bool // it cannot be in the register
	inside bool
}

const (
	// maxCandidates bounds the registers for which a cut is worked out.
	maxCandidates = 2
	// goodEnough is the share of a bundle's cost that, once saved, ends the search.
	goodEnough = 0.4
	// regionEffort is the least that a bundle must stand to gain, as a share of the average
	// cost of an instruction for each that it spans.
	regionEffort = 0.006
)

func (a *Allocator) splitByRegion(b *bundle) bool {
	if b.cost < regionEffort*float32(b.size)*a.density {
		return false
	}
	a.storeCost = a.estimateStoreCost(b)
	candidates := a.rankCandidates(b)
	if len(candidates) == 0 {
		return false
	}
	a.findStretches(b)
	a.findLinks()
	best, bestGain := noReg, float32(sizeWeight)
	for _, key := range candidates {
		if bestGain > goodEnough*b.cost {
			break
		}
		r := mir.PReg(key)
		gain := a.cutFor(b, r)
		if !a.paid.Has(r) {
			gain -= a.savePrice
		}
		if gain > bestGain {
			best, bestGain = r, gain
			a.nodes, a.best = a.best, a.nodes
		}
	}
	if best == noReg {
		return false
	}
	a.applyCut(b, best)
	return true
}

// estimateStoreCost allows for a slot that, written at a cold definition, need never be written again.
func (a *Allocator) estimateStoreCost(b *bundle) float32 {
	if a.values[b.web].constant {
		return 0
	}
	var writes float32
	for _, id := range a.usesOf(b) {
		if m := &a.mentions[id]; m.kind.writes() || m.kind == phiDef {
			writes += m.weight
		}
	}
	return min(1, 0.1+3*writes/b.cost)
}

// rankCandidates returns the registers that are free at some use of b, most promising first, in the
// low bytes of keys. The next byte is the place in the order of the class, which breaks ties.
func (a *Allocator) rankCandidates(b *bundle) []mir.Key {
	a.keys = a.keys[:0]
	offeredUnpaid := false
	for i, r := range a.classes[b.class].order {
		if !a.paid.Has(r) {
			if offeredUnpaid {
				continue
			}
			offeredUnpaid = true
		}
		var served float32
		for _, id := range a.usesOf(b) {
			if m := &a.mentions[id]; a.cell(int(m.at/wordPoints), r).used>>(m.at%wordPoints)&1 == 0 {
				served += m.weight
			}
		}
		if served > 0 {
			a.keys = append(a.keys, mir.HeaviestFirst(served, uint32(i)<<8|uint32(r)))
		}
	}
	slices.Sort(a.keys)
	// Obstacles only lower a register's promise, so those that serve little need not be looked at.
	best := a.keys[:0]
	for _, key := range a.keys {
		served := key.Weight()
		if len(best) == maxCandidates && key > best[maxCandidates-1] {
			break
		}
		promise := served * served / (served + a.obstacles(b, mir.PReg(key)))
		best = append(best, mir.HeaviestFirst(promise, key.Index()))
		slices.Sort(best)
		best = best[:min(len(best), maxCandidates)]
	}
	return best
}

// obstacles returns the weight of the blocks in which something begins to keep b out of r.
func (a *Allocator) obstacles(b *bundle, r mir.PReg) (weight float32) {
	c := &a.classes[b.class]
	for _, s := range a.spansOf(b.spans) {
		var carry uint64
		for word, points := range s.words() {
			taken := a.taken(word, r, c) & points
			for starts := taken &^ (taken<<1 | carry); starts != 0; {
				block := &a.blocks[a.blockAt(point(word*wordPoints+bits.TrailingZeros64(starts)))]
				weight += block.weight
				starts &= ^uint64(0) << (block.to - point(word*wordPoints))
			}
			carry = taken >> (wordPoints - 1)
		}
	}
	return weight
}

func (a *Allocator) rankEdges() {
	if len(a.edgeRanks) > 0 {
		return
	}
	a.edgeKeys, a.ranked = a.edgeKeys[:0], ir.Cleared(a.ranked, a.numEdges)
	weight := func(b mir.BlockID, i uint32) float32 {
		if a.isCritical(b, i) {
			return a.edgeWeight(b, i) * criticalWeight
		}
		return a.edgeWeight(b, i)
	}
	for b := range a.blocks {
		for i := range uint32(len(a.f.Blocks[b].Succs)) {
			a.edgeKeys = append(a.edgeKeys, mir.HeaviestFirst(weight(mir.BlockID(b), i), a.blocks[b].firstEdge+i))
		}
	}
	slices.Sort(a.edgeKeys)
	a.edgeRanks = ir.Cleared(a.edgeRanks, a.numEdges)
	for rank, key := range a.edgeKeys {
		a.edgeRanks[key.Index()] = uint32(rank)
		a.ranked[rank].weight = key.Weight()
	}
	for b := range a.blocks {
		for i, e := range a.f.Blocks[b].Succs {
			edge := &a.ranked[a.edgeRanks[int(a.blocks[b].firstEdge)+i]]
			edge.from, edge.to = mir.BlockID(b), e.Block
		}
	}
	a.linked = ir.Cleared(a.linked, a.numEdges/64+1)
	a.borders = ir.Cleared(a.borders, len(a.blocks))
}

// findLinks lists the edges between stretches, hottest first. A link's two directions differ in cost,
// which is the same as an even cost and a gain at one end that the other loses.
func (a *Allocator) findLinks() {
	a.rankEdges()
	for i, s := range a.stretches {
		if s.liveIn {
			a.borders[s.block].entry = uint32(2*i) + 1
		}
	}
	low, high := len(a.linked), 0
	for i, s := range a.stretches {
		if !s.liveOut {
			continue
		}
		a.borders[s.block].exit = uint32(2*i+1) + 1
		for j, e := range a.f.Blocks[s.block].Succs {
			if a.borders[e.Block].entry != 0 {
				rank := int(a.edgeRanks[int(a.blocks[s.block].firstEdge)+j])
				a.linked[rank/64] |= 1 << (rank % 64)
				low, high = min(low, rank/64), max(high, rank/64)
			}
		}
	}
	a.links, a.slopes = a.links[:0], ir.Cleared(a.slopes, 2*len(a.stretches))
	even, slope := (1+a.storeCost)/2, (1-a.storeCost)/2
	for word := low; word <= high; word++ {
		for set := a.linked[word]; set != 0; set &= set - 1 {
			e := &a.ranked[word*64+bits.TrailingZeros64(set)]
			from, to := a.borders[e.from].exit-1, a.borders[e.to].entry-1
			a.links = append(a.links, link{from, to, e.weight * even})
			a.slopes[from] += e.weight * slope
			a.slopes[to] -= e.weight * slope
		}
		a.linked[word] = 0
	}
	for _, s := range a.stretches {
		a.borders[s.block] = borders{}
	}
}

// cutFor decides which nodes are inside r, and returns what that gains over leaving b in memory.
func (a *Allocator) cutFor(b *bundle, r mir.PReg) float32 {
	a.nodes = slices.Grow(a.nodes[:0], 2*len(a.stretches))[:2*len(a.stretches)]
	nodes := a.nodes
	for i := range a.stretches {
		a.priceStretch(uint32(i), r, &a.classes[b.class])
	}
	for _, l := range a.links {
		if from, to := &nodes[l.from], &nodes[l.to]; from.barred {
			nodes[to.parent].excess -= l.weight
		} else if to.barred {
			nodes[from.parent].excess -= l.weight
		}
	}
	a.formClusters()
	return a.decideClusters()
}

// formClusters joins the ends of each link, unless both have enough to pay for being apart.
func (a *Allocator) formClusters() {
	nodes := a.nodes
	for _, l := range a.links {
		if nodes[l.from].barred || nodes[l.to].barred {
			continue
		}
		i, j := clusterOf(nodes, l.from), clusterOf(nodes, l.to)
		if i == j {
			continue
		}
		high, low := &nodes[i], &nodes[j]
		if high.excess < low.excess {
			high, low = low, high
		}
		if high.excess > l.weight && low.excess < -l.weight {
			high.excess -= l.weight
			low.excess += l.weight
		} else {
			nodes[min(i, j)].excess, nodes[max(i, j)].parent = high.excess+low.excess, min(i, j)
		}
	}
}

// decideClusters puts inside the clusters that gain by it, and returns the whole gain.
func (a *Allocator) decideClusters() (gain float32) {
	nodes := a.nodes
	for i := range nodes {
		// A parent precedes its children.
		n := &nodes[i]
		if n.parent == uint32(i) {
			n.inside = !n.barred && n.excess > sizeWeight/16
		} else {
			n.inside = nodes[n.parent].inside
		}
		if n.inside {
			gain += n.gain
		}
	}
	for _, l := range a.links {
		if nodes[l.from].inside != nodes[l.to].inside {
			gain -= l.weight
		}
	}
	return gain
}

func clusterOf(nodes []node, i uint32) uint32 {
	for nodes[i].parent != i {
		parent := nodes[i].parent
		nodes[i].parent = nodes[parent].parent
		i = parent
	}
	return i
}

// priceStretch sets up the two nodes of a stretch. If r is free throughout, they are one.
func (a *Allocator) priceStretch(i uint32, r mir.PReg, c *class) {
	s := &a.stretches[i]
	start, end := &a.nodes[2*i], &a.nodes[2*i+1]
	*start = node{parent: 2 * i, gain: a.slopes[2*i], cut: s.to}
	*end = node{parent: 2*i + 1, gain: a.slopes[2*i+1], cut: s.to}
	uses, weight := a.uses[s.uses.start:s.uses.end], a.blocks[s.block].weight
	first, last, found := a.interference(s.span, r, c)
	if !found {
		reads, writes := a.savings(uses, weight)
		if s.liveIn {
			start.gain += reads
		}
		if s.liveOut {
			start.gain += writes
		}
		start.gain += end.gain
		start.excess, end.gain, end.parent = start.gain, 0, 2*i
		if !s.liveIn && !s.liveOut {
			start.excess = weight
		}
		return
	}

	if start.barred = !s.liveIn || first == s.from; !start.barred {
		start.cut = s.from + 1
		a.priceLeaving(start, uses, first, weight)
	}
	end.cut = s.to - pointsPerInstr + usePoint
	if end.barred = !s.liveOut || last >= end.cut; !end.barred {
		a.priceReturning(end, uses, last, weight)
	}
	start.excess, end.excess = start.gain, end.gain
}

// priceLeaving keeps the value in the register for the uses that come before the first obstacle.
func (a *Allocator) priceLeaving(start *node, uses []mentionID, obstacle point, weight float32) {
	n := 0
	for ; n < len(uses) && a.mentions[uses[n]].at.nextSite() <= obstacle; n++ {
		start.cut = a.mentions[uses[n]].at.nextSite()
	}
	reads, _ := a.savings(uses[:n], weight)
	start.gain += reads - a.storeCost*weight
}

// priceReturning brings the value back for the uses that come after the last obstacle.
func (a *Allocator) priceReturning(end *node, uses []mentionID, obstacle point, weight float32) {
	n := len(uses)
	for ; n > 0 && a.mentions[uses[n-1]].at > obstacle; n-- {
		end.cut = min(end.cut, a.mentions[uses[n-1]].at)
	}
	if reads, writes := a.savings(uses[n:], weight); writes > 0 {
		end.gain += writes
	} else {
		end.gain += reads - weight
	}
}

// savings returns what a run of mentions in one block saves by finding the value in a register,
// and by leaving it there.
func (a *Allocator) savings(uses []mentionID, weight float32) (reads, writes float32) {
	for _, id := range uses {
		switch m := &a.mentions[id]; {
		case m.kind.writes():
			writes = weight * max(a.storeCost, 0.1)
		case m.kind != phiDef:
			reads += m.weight
		}
	}
	return min(reads, weight), writes
}

// applyCut gives r to the part of b that the best cut put inside, and queues the rest.
func (a *Allocator) applyCut(b *bundle, r mir.PReg) {
	start := len(a.spans)
	a.outside = a.outside[:0]
	for i, s := range a.stretches {
		rest := s.span
		if n := &a.best[2*i]; n.inside {
			rest.from = n.cut
		}
		if n := &a.best[2*i+1]; n.inside {
			rest.to = n.cut
		}
		a.spans = appendSpan(a.spans, start, span{s.from, rest.from})
		a.spans = appendSpan(a.spans, start, span{rest.to, s.to})
		a.outside = appendSpan(a.outside, 0, rest)
	}
	b.cut = true
	inside := tail(a.spans, start)
	a.occupy(a.newBundle(b, inside, a.usesWithin(b.uses, inside), b.stage), r)

	a.spans = append(a.spans, a.outside...)
	outside := tail(a.spans, int(inside.end))
	if uses := a.usesWithin(b.uses, outside); uses.len() > 0 {
		a.enqueue(a.newBundle(b, outside, uses, b.stage))
	}
}
