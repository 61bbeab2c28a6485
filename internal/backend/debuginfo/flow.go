package debuginfo

import (
	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
)

// key is what a fact is about: a register, then a slot, then a piece of a variable.
type key uint32

// fact gives the number that a register or slot holds, or the value of a piece.
type fact struct {
	key   key
	value uint32
}

// maxFacts bounds those that one block hands to the next. To forget a fact is always safe.
const maxFacts = 768

// flow finds the facts that hold on every path to a block.
type flow struct {
	now    []uint32 // by key; 0 if nothing is known
	held   []key    // those that may be other than 0
	listed []bool   // by key: it is in held
	agreed []uint32 // by key: the last round in which a predecessor agreed
	round  uint32

	facts []fact
	exits []exit // by block
}

// exit is what holds at the end of a block.
type exit struct {
	start, end     uint32 // a window of flow.facts, which only shrinks
	reached, stale bool
}

func (f *flow) reset(keys, blocks int) {
	f.now, f.listed, f.agreed = ir.Cleared(f.now, keys), ir.Cleared(f.listed, keys), ir.Cleared(f.agreed, keys)
	f.held, f.facts, f.exits, f.round = f.held[:0], f.facts[:0], ir.Cleared(f.exits, blocks), 0
}

func (f *flow) set(k key, value uint32) {
	f.now[k] = value
	if value != 0 && !f.listed[k] {
		f.held, f.listed[k] = append(f.held, k), true
	}
}

// enter makes now what all the predecessors that have been reached agree on.
func (f *flow) enter(preds []mir.Edge) {
	for _, k := range f.held {
		f.now[k], f.listed[k] = 0, false
	}
	f.held = f.held[:0]
	first := true
	for _, pred := range preds {
		e := f.exits[pred.Block]
		switch facts := f.facts[e.start:e.end]; {
		case !e.reached:
		case first:
			first = false
			for _, known := range facts {
				f.set(known.key, known.value)
			}
		default:
			f.keepOnly(facts)
		}
	}
}

func (f *flow) keepOnly(facts []fact) {
	f.round++
	for _, known := range facts {
		if f.now[known.key] == known.value {
			f.agreed[known.key] = f.round
		}
	}
	kept := f.held[:0]
	for _, k := range f.held {
		if f.agreed[k] == f.round {
			kept = append(kept, k)
		} else {
			f.now[k], f.listed[k] = 0, false
		}
	}
	f.held = kept
}

// leave keeps what holds at the end of a block and is wanted, and reports whether that has changed.
func (f *flow) leave(b mir.BlockID, wanted func(key) bool) bool {
	e := &f.exits[b]
	if e.reached {
		kept := f.facts[:e.start]
		for _, known := range f.facts[e.start:e.end] {
			if f.now[known.key] == known.value {
				kept = append(kept, known)
			}
		}
		changed := len(kept) < int(e.end)
		e.end = uint32(len(kept))
		return changed
	}
	e.start, e.reached, f.facts = uint32(len(f.facts)), true, ir.WithRoom(f.facts, len(f.held))
	for _, k := range f.held {
		if f.now[k] != 0 && len(f.facts)-int(e.start) < maxFacts && wanted(k) {
			f.facts = append(f.facts, fact{k, f.now[k]})
		}
	}
	e.end = uint32(len(f.facts))
	return true
}
