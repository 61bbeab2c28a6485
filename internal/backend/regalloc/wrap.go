package regalloc

import (
	"slices"

	"github.com/gollc/gollc/internal/backend/mir"
)

// splitAtPrologue lets layout move the prologue past a function's quick ways out. A web that outlives
// a call wants a callee-saved register, but must not have one until that register is saved.
func (a *Allocator) splitAtPrologue() {
	prologue := a.wrapper.Find(a.f, 0)
	if prologue == 0 {
		return
	}
	a.savePrice = saveCost * a.blocks[prologue].weight
	unframed := func(s stretch) bool { return a.wrapper.Sides[s.block]&mir.Before != 0 }
	for id := range a.webs {
		if !a.bundles[id].outlivesCall || a.values[id].coarse || !a.crossesBlocks(mir.VReg(id)) {
			continue
		}
		b := a.bundles[id]
		a.findStretches(&b)
		if !slices.ContainsFunc(a.stretches, unframed) {
			continue
		}
		start := len(a.spans)
		a.outside = a.outside[:0]
		for _, s := range a.stretches {
			cut := s.from
			if unframed(s) {
				cut = s.to
			} else if s.block == prologue && s.liveIn {
				cut++
			}
			a.spans = appendSpan(a.spans, start, span{s.from, cut})
			a.outside = appendSpan(a.outside, 0, span{cut, s.to})
		}
		before := tail(a.spans, start)
		a.spans = append(a.spans, a.outside...)
		after := tail(a.spans, int(before.end))
		a.webs[id].split = true
		a.bundles[id].stage = stageGlobal
		a.bundles[a.newBundle(&b, before, a.usesWithin(b.uses, before), stageUnseen)].unframed = true
		a.newBundle(&b, after, a.usesWithin(b.uses, after), stageUnseen)
	}
}
