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
			p.keys = append(p.keys, uint64(^math.Float32bits(worth))<<32|uint64(len(p.joints)))
			p.joints = append(p.joints, joint{b, e.Block})
		}
	}
	slices.Sort(p.keys)
	for _, key := range p.keys {
		j := p.joints[uint32(key)]
		from, to := &p.blocks[j.from], &p.blocks[j.to]
		if from.next != noBlock || to.followed || from.otherEnd == j.to {
			continue
		}
		head, tail := from.otherEnd, to.otherEnd
		from.next, to.followed = j.to, true
		p.blocks[head].otherEnd, p.blocks[tail].otherEnd = tail, head
	}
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
		p.keys = append(p.keys, uint64(rank)<<32|uint64(head))
	}
	slices.Sort(p.keys)
	for _, key := range p.keys {
		for b := mir.BlockID(key); b != noBlock; b = p.blocks[b].next {
			p.f.Order = append(p.f.Order, b)
		}
	}
}
