package layout

import (
	"slices"

	"github.com/gollc/gollc/internal/backend/mir"
)

// The most instructions that are copied to save a jump.
const (
	maxDispatch = 12 // ending in an indirect jump, which is predicted better from many places
	maxTest     = 2  // ending in a conditional branch
	maxReturn   = 3  // ending in a return with no epilogue
)

// duplicateTails replaces jumps to small blocks with copies of them.
func (p *Placer) duplicateTails() {
	if p.favoursSize() {
		return
	}
	// Even a block that falls into a dispatch takes a copy, so that it can be copied whole in turn.
	if p.interprets {
		p.copyTails(func(_, b, _ mir.BlockID) bool { return p.dispatches(b) })
	}
	p.copyTails(func(from, b, next mir.BlockID) bool { return b != next && p.worthCopying(from, b, next) })
}

// copyTails gives each block that jumps to another a copy of it, if that is wanted.
func (p *Placer) copyTails(wanted func(from, b, next mir.BlockID) bool) {
	f := p.f
	for i, from := range f.Order {
		if !p.endsInJump(from) {
			continue
		}
		if b := f.Blocks[from].Succs[0].Block; b != f.Prologue && wanted(from, b, p.following(i)) && f.MayCopy(b) {
			p.appendCopy(from, b)
		}
	}
	f.Order = slices.DeleteFunc(f.Order, func(b mir.BlockID) bool { return p.blocks[b].preds == 0 })
}

// dispatches reports whether b is short and ends in an indirect jump.
func (p *Placer) dispatches(b mir.BlockID) bool {
	return p.f.Terminator(b).Flags&mir.Indirect != 0 && p.length(b) <= maxDispatch
}

// worthCopying reports whether from, which next follows, does better with a copy of b than a jump to it.
func (p *Placer) worthCopying(from, b, next mir.BlockID) bool {
	f := p.f
	size, flags, exits := len(f.Code(b)), f.Terminator(b).Flags, p.exits(b)
	switch {
	case p.blocks[b].tabled:
		return false
	case p.dispatches(b):
		return true
	case f.Terminator(b).Op == mir.Unreachable:
		return size == 1
	case flags&mir.Returns != 0:
		return size <= maxReturn && (!f.Blocks[b].Framed || !p.hasFrame())
	case len(exits) == 2 && size <= maxTest && f.Blocks[from].Frequency > f.Blocks[0].Frequency/2:
		return exits[0].Block == next || exits[1].Block == next
	}
	return false
}

func (p *Placer) hasFrame() bool {
	return p.f.HasCalls || len(p.f.Slots) > 0 || p.f.Written&p.f.CalleeSaved != 0
}

// appendCopy replaces from's jump to b with b's code.
func (p *Placer) appendCopy(from, b mir.BlockID) {
	f := p.f
	code, start := f.Code(from), uint32(len(f.Instrs))
	f.Instrs = append(f.Instrs, code[:len(code)-1]...)
	f.AppendClones(f.Code(b))
	block := &f.Blocks[from]
	block.Start, block.End = start, uint32(len(f.Instrs))
	block.Succs = append(block.Succs[:0], p.exits(b)...)
	for _, e := range block.Succs {
		p.blocks[e.Block].preds++
	}
	p.blocks[b].preds--
}
