package regalloc

import (
	"cmp"
	"slices"

	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
)

type edges struct {
	rewritten []window // by block: its new code
	handovers []uint32 // by block: a list, in planned, of stores to make just before its indirect jump
	arrivals  []arrival
}

// An arrival is a move on one of the indirect edges into a block.
type arrival struct {
	move
	pred mir.BlockID
}

// resolvePhis plans the moves that give phis their values.
func (a *Allocator) resolvePhis() {
	for b := range a.blocks {
		block := &a.f.Blocks[b]
		for _, phi := range block.Phis {
			def := &a.values[phi.Def]
			if def.spans.len() == 0 {
				continue
			}
			to := a.locate(phi.Def, def.def)
			if a.f.Debug.Follows {
				a.f.Debug.PlacePhi(mir.BlockID(b), phi.Def, to.operand(0))
			}
			for i, arg := range phi.Args {
				value := &a.values[a.values[arg].root]
				if arg == mir.NoVReg || value.stored && to == a.home(value.root) {
					continue
				}
				e := block.Preds[i]
				a.addMove(a.edgeSite(e.Block, e.Index), move{to, a.locateAtExit(value.root, e.Block), a.f.VRegs[phi.Def].Class})
			}
		}
	}
}

// enterBlock makes the moves of the only edge into b.
func (a *Allocator) enterBlock(b mir.BlockID) {
	if preds := a.f.Blocks[b].Preds; len(preds) == 1 {
		a.flushSite(a.edgeSite(preds[0].Block, preds[0].Index), a.blocks[b].from)
	}
}

// leaveBlock makes the moves that belong just before b's terminator.
func (a *Allocator) leaveBlock(b mir.BlockID) {
	switch in, at := a.f.Terminator(b), a.blocks[b].to-pointsPerInstr; {
	case in.Op == mir.Jump:
		a.flushSite(a.edgeSite(b, 0), a.blocks[a.f.Blocks[b].Succs[0].Block].from)
	case in.Flags&mir.Indirect != 0:
		for i := a.handovers[b]; i != 0; i = a.planned[i].next {
			a.emitMove(a.planned[i].move, at+usePoint, 0)
		}
	case a.optimize && in.Flags&mir.Calls == 0 && len(a.f.Blocks[b].Succs) == 2:
		if !a.hoistEdge(b, 0) {
			a.hoistEdge(b, 1)
		}
	}
}

// hoistEdge makes a critical edge's moves before the branch, saving a block and a jump, if they are
// few and harm nothing on the other path.
func (a *Allocator) hoistEdge(b mir.BlockID, i uint32) bool {
	site, edge := a.edgeSite(b, i), a.f.Blocks[b].Succs[i]
	if a.sites[site] == 0 || !a.isCritical(b, i) {
		return false
	}
	at := a.blocks[b].to - pointsPerInstr
	if in := a.f.Terminator(b); in.Clobbers != 0 || slices.ContainsFunc(a.f.Operands(in), mir.Operand.IsDef) {
		return false
	}
	var count float32
	for j := a.sites[site]; j != 0; j = a.planned[j].next {
		m := a.planned[j].move
		if !m.to.isReg() || a.isTaken(mir.PReg(m.to), at+usePoint) {
			return false
		}
		count++
	}
	// The other path runs the moves for nothing; this one is spared a taken jump.
	if frequency := a.f.Blocks[b].Frequency; count*(1-edge.Probability)*frequency > 3*(edge.Probability*frequency+sizeWeight) {
		return false
	}
	a.flushSite(site, at+usePoint)
	return true
}

// splitEdges puts a block on each edge that still has moves.
func (a *Allocator) splitEdges() {
	for id := range a.blocks {
		b := mir.BlockID(id)
		for i := range uint32(len(a.f.Blocks[b].Succs)) {
			if a.sites[a.edgeSite(b, i)] != 0 {
				a.splitEdge(b, i)
			}
		}
	}
}

func (a *Allocator) splitEdge(from mir.BlockID, i uint32) {
	f := a.f
	b, start := f.NewBlock(), len(a.out)
	edge := &f.Blocks[from].Succs[i]
	to := edge.Block
	block, source, target := &f.Blocks[b], &f.Blocks[from], &f.Blocks[to]
	block.Frequency = source.Frequency * edge.Probability
	block.LoopDepth, block.LoopHeader = source.LoopDepth, source.LoopHeader
	if target.LoopDepth < source.LoopDepth {
		block.LoopDepth, block.LoopHeader = target.LoopDepth, target.LoopHeader
	}
	block.Succs = append(block.Succs, mir.Edge{Block: to, Probability: 1})
	edge.Block = b
	if a.isIndirect(from) {
		block.Taken, target.Taken = target.Taken, 0
		for _, e := range target.Preds {
			if a.isIndirect(e.Block) {
				f.Blocks[e.Block].Succs[e.Index].Block = b
			}
		}
	}

	a.origin = f.Terminator(from).Origin
	if first := f.Instrs[target.Start]; first.Op == mir.Receive {
		a.out = append(a.out, f.Clone(first))
	}
	a.flushSite(a.edgeSite(from, i), a.blocks[to].from)
	a.out = append(a.out, mir.Instr{Op: mir.Jump, Origin: a.origin})
	a.rewritten = append(a.rewritten, tail(a.out, start))
}

func (a *Allocator) isIndirect(b mir.BlockID) bool { return a.f.Terminator(b).Flags&mir.Indirect != 0 }

// planSharedTargets deals with the blocks that several indirect edges reach. They have one address,
// so the edges must have the same moves.
func (a *Allocator) planSharedTargets() {
	a.rewritten, a.handovers = a.rewritten[:0], ir.Cleared(a.handovers, len(a.blocks))
	for b := range a.blocks {
		if preds := a.f.Blocks[b].Preds; len(preds) > 1 && slices.ContainsFunc(preds, func(e mir.Edge) bool { return a.isIndirect(e.Block) }) {
			a.unifyArrivals(mir.BlockID(b))
		}
	}
}

// unifyArrivals leaves moves on just one of the indirect edges into b, to serve for all. Where the
// edges disagree on a source, each jump first puts the value in a slot kept for the purpose.
func (a *Allocator) unifyArrivals(b mir.BlockID) {
	var shared site
	a.arrivals, a.pending = a.arrivals[:0], a.pending[:0]
	for _, e := range a.f.Blocks[b].Preds {
		if !a.isIndirect(e.Block) {
			continue
		}
		at := a.edgeSite(e.Block, e.Index)
		if len(a.pending) == 0 || a.pending[len(a.pending)-1] != e.Block {
			a.pending, shared = append(a.pending, e.Block), at
			for i := a.sites[at]; i != 0; i = a.planned[i].next {
				a.arrivals = append(a.arrivals, arrival{a.planned[i].move, e.Block})
			}
		}
		a.sites[at] = 0
	}
	slices.SortStableFunc(a.arrivals, func(x, y arrival) int { return cmp.Compare(x.to, y.to) })
	for rest := a.arrivals; len(rest) > 0; {
		m, n, agreed := rest[0].move, 0, true
		for ; n < len(rest) && rest[n].to == m.to; n++ {
			agreed = agreed && rest[n].from == m.from
		}
		if !agreed || n < len(a.pending) {
			m.from = a.newSlot(m.class)
			a.handOver(m, rest[:n])
		}
		a.addMove(shared, m)
		rest = rest[n:]
	}
}

// handOver has each jump in a.pending fill m's source. One with no arrival has the value in place.
func (a *Allocator) handOver(m move, arrivals []arrival) {
	for _, pred := range a.pending {
		from := m.to
		if len(arrivals) > 0 && arrivals[0].pred == pred {
			from, arrivals = arrivals[0].from, arrivals[1:]
		}
		a.planned = append(a.planned, plannedMove{move{m.from, from, m.class}, a.handovers[pred]})
		a.handovers[pred] = uint32(len(a.planned) - 1)
	}
}
