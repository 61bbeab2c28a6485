package regalloc

import (
	"cmp"
	"fmt"
	"math/bits"
	"slices"

	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
)

// liveness is scratch memory for one value. Its tables are all zero between values.
type liveness struct {
	reach   []point  // by block: where the value stops being needed, if before the end
	reached []uint64 // a bit for each block in which it is live
	liveOut []uint64 // and for each that it outlives
	pending []mir.BlockID
	limits  walkLimits    // usualLimits, except in tests
	budget  int           // how many more steps the walks may take, beyond their own allowances
	horizon []mir.BlockID // by block: the last that may lead back to it or to an earlier one; made when first needed
}

// Thousands of values that are each live in thousands of blocks would take quadratic time. So the walk for a value
// may follow only so many edges, and draws any more from a budget for the function. A value that gets none is coarse.
type walkLimits struct{ perValue, perInstr, spare int }

var usualLimits = walkLimits{perValue: 64, perInstr: 16, spare: 1 << 19}

func (a *Allocator) findSpans() {
	a.reach = ir.Cleared(a.reach, len(a.blocks))
	a.reached = ir.Cleared(a.reached, len(a.blocks)/64+1)
	a.liveOut = ir.Cleared(a.liveOut, len(a.reached))
	a.limits = cmp.Or(a.limits, usualLimits)
	a.budget, a.horizon = a.limits.spare+a.limits.perInstr*len(a.instrs), a.horizon[:0]
	for v := range a.values {
		value := &a.values[v]
		if value.mentions == 0 {
			continue
		}
		if !value.defined {
			panic(fmt.Sprintf("regalloc: v%d is used but never defined", v))
		}
		start := len(a.spans)
		if value.global {
			a.findGlobalSpans(value)
		} else if value.def < value.end {
			a.spans = append(a.spans, span{value.def, value.end})
		}
		value.spans = tail(a.spans, start)
	}
}

// findGlobalSpans walks back from each use to the definition, which dominates it and so comes
// first in the order of blocks.
func (a *Allocator) findGlobalSpans(value *value) {
	home, last := value.block, value.block
	reached, liveOut, pending := a.reached, a.liveOut, a.pending[:0]
	visit := func(b mir.BlockID) {
		if bit := uint64(1) << (b % 64); reached[b/64]&bit == 0 {
			reached[b/64] |= bit
			pending = append(pending, b)
		}
	}
	reached[home/64] |= 1 << (home % 64)
	for id := value.mentions; id != 0; id = a.mentions[id].prev {
		m := &a.mentions[id]
		b := a.blockAt(m.at)
		a.reach[b] = max(a.reach[b], m.end())
		visit(b)
	}
	steps := -a.limits.perValue
	for i := 0; i < len(pending) && steps <= a.budget; i++ {
		b := pending[i]
		if b < home {
			panic(fmt.Sprintf("regalloc: the definition of v%d does not dominate its uses", value.root))
		}
		last = max(last, b)
		preds := a.predsOf(&a.blocks[b])
		if steps += len(preds); steps > a.budget {
			break
		}
		for _, pred := range preds {
			liveOut[pred/64] |= 1 << (pred % 64)
			visit(pred)
		}
	}
	a.pending, value.coarse = pending, steps > a.budget
	a.budget = max(a.budget-max(steps, 0), 0)
	if value.coarse {
		a.spans = append(a.spans, span{value.def, a.blocks[a.horizonOf(a.blockAt(value.end-1))].to})
		for _, b := range append(pending, home) {
			reached[b/64], liveOut[b/64] = 0, 0
		}
	} else {
		a.gatherSpans(value, home, last)
	}
	for id := value.mentions; id != 0; id = a.mentions[id].prev {
		a.reach[a.blockAt(a.mentions[id].at)] = 0
	}
}

// horizonOf returns a block after which none leads to b.
func (a *Allocator) horizonOf(b mir.BlockID) mir.BlockID {
	if len(a.horizon) == 0 {
		var last mir.BlockID
		for id, block := range a.blocks {
			last = max(last, mir.BlockID(id))
			for _, pred := range a.predsOf(&block) {
				last = max(last, pred)
			}
			a.horizon = append(a.horizon, last)
		}
		for id, last := range slices.Backward(a.horizon) {
			a.horizon[id] = a.horizon[last]
		}
	}
	return a.horizon[b]
}

// gatherSpans makes one span of each run of blocks that a value outlives.
func (a *Allocator) gatherSpans(value *value, home, last mir.BlockID) {
	reached, liveOut := a.reached, a.liveOut
	start := len(a.spans)
	for word := home / 64; word <= last/64; word++ {
		for set := reached[word]; set != 0; {
			first := bits.TrailingZeros64(set)
			run := bits.TrailingZeros64(^(liveOut[word] >> first))
			b := word*64 + mir.BlockID(first)
			end := a.reach[b]
			if run > 0 {
				end = a.blocks[int(b)+run-1].to
			}
			a.spans = appendSpan(a.spans, start, span{max(a.blocks[b].from, value.def), end})
			set &= ^uint64(0) << (first + max(run, 1))
		}
		reached[word], liveOut[word] = 0, 0
	}
}

// appendSpan adds s to the ascending list that begins at spans[start].
func appendSpan(spans []span, start int, s span) []span {
	switch last := len(spans) - 1; {
	case s.from >= s.to:
	case last >= start && spans[last].to == s.from:
		spans[last].to = s.to
	default:
		spans = append(spans, s)
	}
	return spans
}

// firstAfter returns the index of the first span that ends after p.
func firstAfter(spans []span, p point) int {
	low, high := 0, len(spans)
	for low < high {
		if middle := int(uint(low+high) / 2); spans[middle].to <= p {
			low = middle + 1
		} else {
			high = middle
		}
	}
	return low
}
