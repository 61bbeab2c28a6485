package layout

import (
	"math"
	"slices"

	"github.com/gollc/gollc/internal/backend/mir"
)

// A joint is an edge that could become a fall-through.
type joint struct{ from, to mir.BlockID }

const (
	// jumpWorth favours the edge of a plain jump, where falling through saves an instruction too.
	// It keeps a conditional block in line unless it runs less than a third of the time, and
	// rotates a loop that is tested at the top.
	jumpWorth = 2
	// latchWorth discounts a conditional back edge: a loop must take one branch, and that is the natural one.
	latchWorth = 0.45
	// maxRotation bounds the blocks of a loop that is rotated.
	maxRotation = 64
	// coldFrequency, relative to the entry's, sends a chain to the end of the function.
	coldFrequency = 1.0 / 200
)

// buildChains links blocks along the edges that gain most by falling through, hottest first.
func (p *Placer) buildChains() {
	p.keys, p.joints = p.keys[:0], p.joints[:0]
	for id := range p.blocks {
		b, state := mir.BlockID(id), &p.blocks[id]
		state.next, state.otherEnd = noBlock, b
		if state.preds == 0 {
			continue
		}
		block := &p.f.Blocks[b]
		for _, e := range p.exits(b) {
			worth := block.Frequency * e.Probability
			switch {
			case len(block.Succs) == 1 || p.isInvoke(b):
				worth *= jumpWorth
			case p.blocks[e.Block].rank < state.rank:
				worth *= latchWorth
			}
			if p.f.Blocks[e.Block].LoopDepth > block.LoopDepth {
				p.blocks[e.Block].entering = max(p.blocks[e.Block].entering, worth)
			}
			p.keys = append(p.keys, mir.HeaviestFirst(worth, uint32(len(p.joints))))
			p.joints = append(p.joints, joint{b, e.Block})
		}
	}
	slices.Sort(p.keys)
	for _, key := range p.keys {
		j := p.joints[key.Index()]
		from, to := &p.blocks[j.from], &p.blocks[j.to]
		if from.next != noBlock || to.followed {
			continue
		}
		if from.otherEnd == j.to {
			p.rotate(j.to, j.from)
			continue
		}
		head, tail := from.otherEnd, to.otherEnd
		from.next, to.followed = j.to, true
		p.blocks[head].otherEnd, p.blocks[tail].otherEnd = tail, head
	}
}

// rotate opens a chain whose tail leads back to its head at the place where that costs least:
// ideally after the test that leaves the loop.
func (p *Placer) rotate(head, tail mir.BlockID) {
	best, least := tail, p.costOfBreak(tail, head)
	for b, length := head, 0; b != tail; b, length = p.blocks[b].next, length+1 {
		if length == maxRotation {
			return
		}
		if cost := p.costOfBreak(b, p.blocks[b].next); cost < least {
			best, least = b, cost
		}
	}
	if best == tail {
		return
	}
	p.blocks[tail].next, p.blocks[head].followed = head, true
	head = p.blocks[best].next
	p.blocks[best].next, p.blocks[head].followed = noBlock, false
	p.blocks[head].otherEnd, p.blocks[best].otherEnd = best, head
}

// costOfBreak returns what is lost if to does not follow from, less what their new neighbours could gain.
func (p *Placer) costOfBreak(from, to mir.BlockID) float32 {
	cost := p.flow(from, to)
	leaves := false
	for _, e := range p.exits(from) {
		if e.Block != to && !p.blocks[e.Block].followed {
			cost, leaves = cost-p.flow(from, e.Block), true
		}
	}
	if !leaves {
		cost *= jumpWorth
	}
	if p.f.Blocks[to].LoopDepth <= p.f.Blocks[from].LoopDepth { // else it heads an inner loop, entered from here
		cost -= p.blocks[to].entering
	}
	return cost
}

// orderChains keeps the chains in the order of the source, which keeps branches short, but for the cold.
func (p *Placer) orderChains() {
	p.keys = p.keys[:0]
	for head := range p.blocks {
		if p.blocks[head].preds == 0 || p.blocks[head].followed {
			continue
		}
		rank, hottest := uint32(math.MaxUint32), float32(0)
		for b := mir.BlockID(head); b != noBlock; b = p.blocks[b].next {
			rank, hottest = min(rank, p.blocks[b].rank), max(hottest, p.f.Blocks[b].Frequency)
		}
		if hottest < coldFrequency*p.f.Blocks[0].Frequency {
			rank += uint32(len(p.blocks))
		}
		p.keys = append(p.keys, mir.Ranked(rank, mir.BlockID(head)))
	}
	slices.Sort(p.keys)
	for _, key := range p.keys {
		for b := key.Block(); b != noBlock; b = p.blocks[b].next {
			p.f.Order = append(p.f.Order, b)
		}
	}
}
