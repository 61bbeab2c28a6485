package regalloc

import (
	"fmt"
	"math/bits"

	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
)

// liveness is scratch memory for one value. Its tables are all zero between values.
type liveness struct {
	reach   []point  // by block: where the value stops being needed
	reached []uint64 // a bit for each block with a reach
	pending []mir.BlockID
}

func (a *Allocator) findSpans() {
	a.reach = ir.Cleared(a.reach, len(a.blocks))
	a.reached = ir.Cleared(a.reached, len(a.blocks)/64+1)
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
	reach, pending := a.reach, a.pending[:0]
	reach[home] = value.def + 1
	if value.arrives {
		reach[home] = value.def
	}
	a.reached[home/64] |= 1 << (home % 64)
	for id := value.mentions; id != 0; id = a.mentions[id].prev {
		m := &a.mentions[id]
		b := a.blockAt(m.at)
		if reach[b] == 0 {
			pending = append(pending, b)
		}
		reach[b] = max(reach[b], m.end())
	}
	for len(pending) > 0 {
		b := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if b < home {
			panic(fmt.Sprintf("regalloc: the definition of v%d does not dominate its uses", value.root))
		}
		last = max(last, b)
		a.reached[b/64] |= 1 << (b % 64)
		for _, e := range a.f.Blocks[b].Preds {
			if reach[e.Block] == 0 {
				pending = append(pending, e.Block)
			}
			reach[e.Block] = a.blocks[e.Block].to
		}
	}
	a.pending = pending

	start := len(a.spans)
	for word := home / 64; word <= last/64; word++ {
		for set := a.reached[word]; set != 0; set &= set - 1 {
			b := word*64 + mir.BlockID(bits.TrailingZeros64(set))
			a.spans = appendSpan(a.spans, start, span{max(a.blocks[b].from, value.def), reach[b]})
			reach[b] = 0
		}
		a.reached[word] = 0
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
