// Package layout orders blocks, and cleans up the jumps between them.
//
// It runs after allocation, so it may copy, share and move code freely. It never reorders a block's
// successors and never inverts a condition: the printers work out each branch from the final order.
// Afterwards Succs are exact, but for those of a copied indirect jump, which has none, and Preds are stale.
package layout

import (
	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
)

// Placer is a worker's memory for layout.
type Placer struct {
	f      *mir.Func
	blocks []blockState // by mir.BlockID
	stack  []mir.BlockID
	keys   []mir.Key
	joints []joint

	wrapper    mir.Wrapper
	interprets bool // it has an indirect jump
}

const noBlock = ^mir.BlockID(0)

type blockState struct {
	forward  mir.BlockID // where a jump to it may go instead; noBlock until known
	preds    int         // edges from live blocks; the entry counts as having one
	rank     uint32      // its place in reverse postorder; a block made for an edge follows its source
	position int         // in Func.Order
	tabled   bool        // ends in a jump through a table

	next     mir.BlockID // in its chain
	otherEnd mir.BlockID // of its chain, if it is at an end
	entering float32     // the most that falling into it from outside its loop is worth
	followed bool        // it is some block's next
}

// Run sets f.Order and each block's layout fields. Without a machine the order stays as it is.
func (p *Placer) Run(f *mir.Func, machine *mir.Machine, optimize bool) {
	p.f, p.interprets = f, false
	p.blocks = ir.Cleared(p.blocks, len(f.Blocks))
	for b := range p.blocks {
		block := &f.Blocks[b]
		block.Framed, p.blocks[b].rank = true, uint32(b)
		p.interprets = p.interprets || f.Terminator(mir.BlockID(b)).Flags&mir.Indirect != 0
		if len(block.Preds) == 1 && len(block.Succs) == 1 && int(block.Succs[0].Block) < b {
			p.blocks[b].rank = p.blocks[block.Preds[0].Block].rank
		}
	}
	for _, table := range f.Tables {
		p.blocks[table.Block].tabled = true
	}
	f.Order, f.Prologue = f.Order[:0], 0
	if machine == nil || !optimize || len(f.Blocks) == 1 {
		p.forwardJumps()
		p.keepOrder()
	} else {
		// Shrink-wrapping comes first, as it relies on the loops being as they were.
		p.shrinkWrap()
		p.forwardJumps()
		if !f.ReturnsTwice {
			p.mergeTails()
		}
		p.buildChains()
		p.orderChains()
		p.duplicateTails()
		p.alignLoops()
	}
	p.label()
}

// forwardJumps sends edges past blocks that only jump, and finds the blocks that remain live.
func (p *Placer) forwardJumps() {
	for b := range p.blocks {
		p.blocks[b].forward, p.blocks[b].preds = noBlock, 0
	}
	p.blocks[0].preds = 1
	p.stack = append(p.stack[:0], 0)
	for len(p.stack) > 0 {
		b := p.stack[len(p.stack)-1]
		p.stack = p.stack[:len(p.stack)-1]
		succs := p.f.Blocks[b].Succs
		for i := range succs {
			if i == 0 || !p.isInvoke(b) {
				succs[i].Block = p.destination(succs[i].Block)
			}
			to := &p.blocks[succs[i].Block]
			if to.preds++; to.preds == 1 {
				p.stack = append(p.stack, succs[i].Block)
			}
		}
	}
}

// destination returns the first block from b on that does something, or closes a cycle of jumps.
func (p *Placer) destination(b mir.BlockID) mir.BlockID {
	end := b
	for p.blocks[end].forward == noBlock {
		p.blocks[end].forward = end
		if p.length(end) > 1 || !p.endsInJump(end) || p.f.Blocks[end].Taken != 0 || end == p.f.Prologue {
			break
		}
		end = p.f.Blocks[end].Succs[0].Block
	}
	final := p.blocks[end].forward
	for ; b != end; b = p.f.Blocks[b].Succs[0].Block {
		p.blocks[b].forward = final
	}
	return final
}

func (p *Placer) favoursSize() bool { return p.f.DAG.Global.Attrs.Has(ir.AttrOptSize | ir.AttrMinSize) }

func (p *Placer) endsInJump(b mir.BlockID) bool { return p.f.Terminator(b).Op == mir.Jump }

func (p *Placer) isInvoke(b mir.BlockID) bool {
	return len(p.f.Blocks[b].Succs) == 2 && p.f.Terminator(b).Flags&mir.Calls != 0
}

// exits returns those of b's edges that it could fall through.
func (p *Placer) exits(b mir.BlockID) []mir.Edge {
	succs := p.f.Blocks[b].Succs
	switch {
	case p.blocks[b].tabled || p.f.Terminator(b).Flags&mir.Indirect != 0:
		return nil
	case len(succs) > 2 || p.isInvoke(b):
		return succs[:1]
	}
	return succs
}

func (p *Placer) keepOrder() {
	for b := range p.blocks {
		if p.blocks[b].preds > 0 {
			p.f.Order = append(p.f.Order, mir.BlockID(b))
		}
	}
}

// following returns the block after the i-th of the order.
func (p *Placer) following(i int) mir.BlockID {
	if i+1 < len(p.f.Order) {
		return p.f.Order[i+1]
	}
	return noBlock
}

// label marks the blocks that are reached other than by falling through.
func (p *Placer) label() {
	for i, b := range p.f.Order {
		succs, exits := p.f.Blocks[b].Succs, p.exits(b)
		mayFall := p.f.Terminator(b).Flags&mir.NoDuplicate == 0 // inline assembly may name any successor
		for j, e := range succs {
			falls := j < len(exits) && e.Block == p.following(i) && (j == 0 || mayFall && succs[0].Block != e.Block)
			if !falls {
				p.f.Blocks[e.Block].Labeled = true
			}
		}
	}
}

// alignLoops marks the hot blocks that are reached by jumping back far more than by falling in.
func (p *Placer) alignLoops() {
	f := p.f
	if p.favoursSize() {
		return
	}
	for i, b := range f.Order {
		p.blocks[b].position = i
	}
	for i, b := range f.Order {
		for _, e := range p.exits(b) {
			top, at := &f.Blocks[e.Block], p.blocks[e.Block].position
			repeats := f.Blocks[b].Frequency * e.Probability
			if at <= i && at > 0 && top.LoopDepth > 0 && repeats > f.Blocks[0].Frequency && repeats > 3*p.flow(f.Order[at-1], e.Block) {
				top.Aligned = true
			}
		}
	}
}

// flow returns how often control could fall from one block into another.
func (p *Placer) flow(from, to mir.BlockID) (flow float32) {
	for _, e := range p.exits(from) {
		if e.Block == to {
			flow += p.f.Blocks[from].Frequency * e.Probability
		}
	}
	return flow
}
