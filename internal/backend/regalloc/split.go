package regalloc

import (
	"slices"

	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
)

// stage says which ways of splitting a bundle are still open. It only ever advances.
type stage uint8

const (
	stageUnseen  stage = iota // not yet offered a register
	stageGlobal               // any
	stageLoop                 // by region or into runs: it has been split by loop
	stageRun                  // into shorter runs: it is a run of mentions within a block
	stageMinimal              // none: it serves one instruction
)

type splitter struct {
	stretches []stretch
	loops     []loop // by header; made when first needed
	loopStamp uint32
	byLoop    []mir.Key // stretches
}

// A stretch is a span of the bundle being split that lies within one block.
type stretch struct {
	span
	uses            window
	block           mir.BlockID
	liveIn, liveOut bool
}

type loop struct {
	parent  mir.BlockID // 0 if none
	entries float32     // the weight of the edges into it
	stamp   uint32      // the rest is for the bundle with this stamp
	cost    float32
	owner   mir.BlockID // the innermost loop, from this one out, that gets a bundle
	settled bool
}

// split replaces a bundle that has no register with smaller ones. Bundles that may get a register
// meet only where moves can go; see [point].
func (a *Allocator) split(id bundleID) {
	b := a.bundles[id]
	a.webs[b.web].split = true
	if b.stage == stageMinimal {
		a.refuse(a.spans[b.spans.start].from, "the instruction needs more registers than there are")
	}
	spans := a.spansOf(b.spans)
	isLocal := a.blockAt(spans[0].from) == a.blockAt(spans[len(spans)-1].to-1)
	if a.optimize && !isLocal && b.stage < stageRun && !a.values[b.web].coarse && b.uses.len() > 0 {
		a.stretches = a.stretches[:0]
		if !b.cut && a.splitByRegion(&b) || b.stage < stageLoop && a.splitByLoop(&b) {
			return
		}
	}
	a.splitIntoRuns(&b)
}

func (a *Allocator) findStretches(b *bundle) {
	a.stretches = a.stretches[:0]
	next := b.uses.start
	for _, s := range a.spansOf(b.spans) {
		for id := a.blockAt(s.from); s.from < s.to; id++ {
			block := &a.blocks[id]
			part, first := span{s.from, min(s.to, block.to)}, next
			for next < b.uses.end && a.mentions[a.uses[next]].at < part.to {
				next++
			}
			a.stretches = append(a.stretches, stretch{part, window{first, next}, id, part.from == block.from, part.to == block.to})
			s.from = part.to
		}
	}
}

// newBundle adds a child of parent with the given spans and uses.
func (a *Allocator) newBundle(parent *bundle, spans, uses window, stage stage) bundleID {
	a.bundles = append(a.bundles, bundle{spans: spans, uses: uses, web: parent.web, class: parent.class, reg: noReg, stage: stage, cut: parent.cut})
	id := bundleID(len(a.bundles) - 1)
	a.weigh(&a.bundles[id])
	return id
}

// usesWithin returns those of the given uses that lie in the given spans.
func (a *Allocator) usesWithin(uses, within window) window {
	start, spans := len(a.uses), a.spansOf(within)
	for _, id := range a.uses[uses.start:uses.end] {
		at := a.mentions[id].at
		for len(spans) > 0 && spans[0].to <= at {
			spans = spans[1:]
		}
		if len(spans) > 0 && spans[0].from <= at {
			a.uses = append(a.uses, id)
		}
	}
	return tail(a.uses, start)
}

// splitByLoop gives each loop that uses b enough a bundle of its own. Being denser than b, that may
// evict a value that only passes through the loop.
func (a *Allocator) splitByLoop(b *bundle) bool {
	a.findLoops()
	a.loopStamp++
	repays := false
	for _, id := range a.usesOf(b) {
		m := &a.mentions[id]
		if header := a.loopOf(a.blockAt(m.at)); header != 0 {
			l := a.loopState(header)
			l.cost += m.weight
			repays = repays || l.cost > l.entries
		}
	}
	if !repays {
		return false
	}
	if len(a.stretches) == 0 {
		a.findStretches(b)
	}
	a.byLoop = a.byLoop[:0]
	for i, s := range a.stretches {
		a.byLoop = append(a.byLoop, mir.Ranked(a.ownerOf(a.loopOf(s.block)), uint32(i)))
	}
	owner := func(i int) uint32 { return a.byLoop[i].Rank() }
	if !slices.ContainsFunc(a.byLoop, func(key mir.Key) bool { return key.Rank() != owner(0) }) {
		return false
	}
	slices.Sort(a.byLoop)
	b.cut = false
	for i := 0; i < len(a.byLoop); {
		spans, uses := len(a.spans), len(a.uses)
		for l := owner(i); i < len(a.byLoop) && owner(i) == l; i++ {
			s := &a.stretches[a.byLoop[i].Index()]
			a.spans = appendSpan(a.spans, spans, s.span)
			a.uses = append(a.uses, a.uses[s.uses.start:s.uses.end]...)
		}
		if len(a.uses) > uses {
			a.enqueue(a.newBundle(b, tail(a.spans, spans), tail(a.uses, uses), stageLoop))
		}
	}
	return true
}

// loopOf returns the header of the innermost loop that holds b, or 0: the entry heads none.
func (a *Allocator) loopOf(b mir.BlockID) mir.BlockID {
	if block := &a.f.Blocks[b]; block.LoopDepth > 0 {
		return block.LoopHeader
	}
	return 0
}

func (a *Allocator) findLoops() {
	if len(a.loops) > 0 {
		return
	}
	a.loops, a.loopStamp = ir.Cleared(a.loops, len(a.blocks)), 0
	for id := 1; id < len(a.blocks); id++ {
		header, l := mir.BlockID(id), &a.loops[id]
		if a.loopOf(header) != header {
			continue
		}
		for _, e := range a.f.Blocks[header].Preds {
			if e.Block < header {
				l.entries += a.edgeWeight(e.Block, e.Index)
				l.parent = a.loopOf(e.Block)
			}
		}
		for l.parent != 0 && a.f.Blocks[l.parent].LoopDepth >= a.f.Blocks[header].LoopDepth {
			l.parent = a.loops[l.parent].parent
		}
	}
}

func (a *Allocator) loopState(header mir.BlockID) *loop {
	l := &a.loops[header]
	if l.stamp != a.loopStamp {
		l.stamp, l.cost, l.settled = a.loopStamp, 0, false
	}
	return l
}

// ownerOf returns the innermost loop, from header's outwards, whose uses repay a load on entry.
func (a *Allocator) ownerOf(header mir.BlockID) mir.BlockID {
	top := header
	for top != 0 {
		if l := a.loopState(top); l.settled || l.cost > l.entries {
			break
		}
		top = a.loops[top].parent
	}
	owner := top
	if top != 0 && a.loops[top].settled {
		owner = a.loops[top].owner
	}
	for ; header != top; header = a.loops[header].parent {
		a.loops[header].owner, a.loops[header].settled = owner, true
	}
	return owner
}

// splitIntoRuns leaves b in memory but for runs of mentions. At first a run ends at a call or with
// its block; a run that fails is cut again at its widest gaps.
func (a *Allocator) splitIntoRuns(b *bundle) {
	start := len(a.uses)
	for _, id := range a.usesOf(b) {
		if a.mentions[id].kind.accesses() {
			a.uses = append(a.uses, id)
		}
	}
	uses := a.uses[start:]
	gap := func(i int) uint32 { return a.mentions[uses[i]].at.instr() - a.mentions[uses[i-1]].at.instr() }
	var widest uint32
	for i := 1; i < len(uses); i++ {
		widest = max(widest, gap(i))
	}
	if b.stage == stageRun && widest == 0 {
		a.splitMinimally(b, uses)
		return
	}
	first := 0
	for i := 1; i <= len(uses); i++ {
		if i == len(uses) || b.stage == stageRun && 2*gap(i) > widest || a.separated(&a.mentions[uses[i-1]], &a.mentions[uses[i]]) {
			a.addRun(b, window{uint32(start + first), uint32(start + i)})
			first = i
		}
	}
}

// separated reports whether a call or the end of a block lies between two mentions.
func (a *Allocator) separated(m, next *mention) bool {
	from, to := &a.instrs[m.at.instr()], &a.instrs[next.at.instr()]
	return from.block != to.block || from.calls != to.calls && m.at.phase() != defPoint
}

func (a *Allocator) addRun(parent *bundle, run window) {
	uses := a.uses[run.start:run.end]
	if len(uses) == 1 {
		a.splitMinimally(parent, uses)
		return
	}
	hull := span{from: a.mentions[uses[0]].at}
	for _, id := range uses {
		hull.to = max(hull.to, a.mentions[id].end())
	}
	start, spans := len(a.spans), a.spansOf(parent.spans)
	for _, s := range spans[firstAfter(spans, hull.from):] {
		if s.from >= hull.to {
			break
		}
		a.spans = append(a.spans, span{max(s.from, hull.from), min(s.to, hull.to)})
	}
	a.enqueue(a.newBundle(parent, tail(a.spans, start), run, stageRun))
}

// splitMinimally makes a bundle for each of one instruction's mentions that cannot do without a register.
func (a *Allocator) splitMinimally(parent *bundle, uses []mentionID) {
	for i := 0; i < len(uses); {
		at, start := a.mentions[uses[i]].at, len(a.uses)
		end := at
		for ; i < len(uses) && a.mentions[uses[i]].at == at; i++ {
			if m := &a.mentions[uses[i]]; m.kind.needsReg() {
				end = max(end, m.end())
				a.uses = append(a.uses, uses[i])
			}
		}
		if end == at {
			continue
		}
		a.spans = append(a.spans, span{at, end})
		id := a.newBundle(parent, tail(a.spans, len(a.spans)-1), tail(a.uses, start), stageMinimal)
		// Among an instruction's own operands, the hardest to place may displace the others.
		b := &a.bundles[id]
		b.cost, b.weight = minimalWeight, minimalWeight*float32(b.size)/float32(1+len(a.classes[b.class].order))
		a.enqueue(id)
	}
}
