package layout

import "github.com/gollc/gollc/internal/backend/mir"

// shrinkWrap moves the prologue past the ways out that need no frame. They get copies of any tail
// that they shared with the rest.
func (p *Placer) shrinkWrap() {
	f := p.f
	if f.Prologue = p.wrapper.Find(f, f.CalleeSaved); f.Prologue == 0 {
		return
	}
	const both = mir.Before | mir.After
	sides := p.wrapper.Sides
	for id, side := range sides {
		b := mir.BlockID(id)
		f.Blocks[b].Framed, p.blocks[b].next = side&mir.After != 0, b
		if side == both {
			twin := p.newBlock(b, f.Blocks[b].Start, f.Blocks[b].End)
			f.Blocks[twin].Framed, p.blocks[b].next = false, twin
			f.Blocks[twin].Frequency = min(f.Blocks[b].Frequency, f.Blocks[0].Frequency-f.Blocks[f.Prologue].Frequency)
			f.Blocks[b].Frequency = min(f.Blocks[b].Frequency, f.Blocks[f.Prologue].Frequency)
		}
	}
	for b := range f.Blocks {
		if block := &f.Blocks[b]; !block.Framed {
			for i, e := range block.Succs {
				block.Succs[i].Block = p.blocks[e.Block].next
			}
		}
	}
}

// newBlock adds a block like another, with a copy of a window of the instructions.
func (p *Placer) newBlock(like mir.BlockID, start, end uint32) mir.BlockID {
	f := p.f
	b := f.NewBlock()
	block, model := &f.Blocks[b], &f.Blocks[like]
	block.Frequency, block.LoopDepth, block.LoopHeader, block.Framed = model.Frequency, model.LoopDepth, model.LoopHeader, model.Framed
	block.Succs = append(block.Succs, model.Succs...)
	block.Start = uint32(len(f.Instrs))
	f.AppendClones(f.Instrs[start:end])
	block.End = uint32(len(f.Instrs))
	p.blocks = append(p.blocks, blockState{rank: p.blocks[like].rank})
	return b
}
