package mir

import (
	"slices"

	"github.com/gollc/gollc/internal/ir"
)

// Wrapper finds a place for the prologue that the function's quick ways out do not pass.
type Wrapper struct {
	// Sides tells, by block, where each lies relative to the block that Find returned.
	Sides []Side

	tree  []wrapNode
	order []BlockID // postorder
	stack []BlockID
}

// Side says whether a block can be reached without the prologue, through it, or both.
type Side uint8

// The sides. A block on both needs no frame, and is in a tail that is short enough to copy.
const (
	Before Side = 1 << iota
	After
)

type wrapNode struct {
	idom   BlockID
	number uint32 // 1 + its place in order
	tried  uint32 // successors
	needs  bool
}

const (
	maxWrappedBlocks = 1024
	maxSharedTail    = 6 // instructions
	maxWrapTries     = 4
	// maxWrapFrequency is the share of calls that may still run a prologue that is worth moving.
	maxWrapFrequency = 0.9
)

// Find returns a block, in no loop, that dominates all that need the frame; or else the entry.
// An instruction needs the frame if it calls, names a slot, or touches one of the given registers.
func (w *Wrapper) Find(f *Func, saved RegSet) BlockID {
	if f.DynamicStack || f.ReturnsTwice || f.Protected || len(f.Blocks) > maxWrappedBlocks || len(f.Blocks) == 1 || f.needsFrame(0, saved) {
		return 0
	}
	w.findDominators(f)
	at := w.aboveAllNeeds(f, saved)
	for tries := 0; at != 0 && tries < maxWrapTries; at = w.tree[at].idom {
		block := &f.Blocks[at]
		if block.LoopDepth > 0 || block.Taken != 0 || block.Frequency >= maxWrapFrequency*f.Blocks[0].Frequency {
			continue
		}
		if w.suits(f, at) {
			return at
		}
		tries++
	}
	return 0
}

// aboveAllNeeds marks the blocks that need the frame, and returns the nearest that dominates them.
func (w *Wrapper) aboveAllNeeds(f *Func, saved RegSet) BlockID {
	at, found := BlockID(0), false
	for _, b := range w.order {
		if w.tree[b].needs = f.needsFrame(b, saved); !w.tree[b].needs {
			continue
		}
		if !found {
			at, found = b, true
		}
		at = w.meet(at, b)
	}
	return at
}

func (f *Func) needsFrame(b BlockID, saved RegSet) bool {
	code := f.Code(b)
	for i := range code {
		in := &code[i]
		if in.Flags&(Calls|UsesFrame) != 0 || in.Clobbers&saved != 0 {
			return true
		}
		for _, o := range f.Operands(in) {
			if o.Kind == KindSlot || (o.Kind == KindReg || o.Kind == KindPhys) && saved.Has(o.Phys) {
				return true
			}
		}
	}
	return false
}

// findDominators ignores back edges. That errs only in irreducible loops, which suits then notices.
func (w *Wrapper) findDominators(f *Func) {
	w.tree, w.order, w.stack = ir.Cleared(w.tree, len(f.Blocks)), w.order[:0], append(w.stack[:0], 0)
	for len(w.stack) > 0 {
		b := w.stack[len(w.stack)-1]
		node, succs := &w.tree[b], f.Blocks[b].Succs
		if int(node.tried) == len(succs) {
			w.order, w.stack = append(w.order, b), w.stack[:len(w.stack)-1]
			node.number = uint32(len(w.order))
			continue
		}
		to := succs[node.tried].Block
		node.tried++
		if w.tree[to].tried == 0 && w.tree[to].number == 0 {
			w.tree[to].idom, w.stack = b, append(w.stack, to)
		}
	}
	for _, b := range slices.Backward(w.order) {
		for _, e := range f.Blocks[b].Succs {
			if to := &w.tree[e.Block]; to.number < w.tree[b].number {
				to.idom = w.meet(to.idom, b)
			}
		}
	}
}

func (w *Wrapper) meet(a, b BlockID) BlockID {
	for a != b {
		if w.tree[a].number < w.tree[b].number {
			a = w.tree[a].idom
		} else {
			b = w.tree[b].idom
		}
	}
	return a
}

// suits sets w.Sides, and reports whether the prologue can be at a block.
func (w *Wrapper) suits(f *Func, at BlockID) bool {
	w.Sides = ir.Cleared(w.Sides, len(f.Blocks))
	w.spread(f, 0, at, Before)
	if w.spread(f, at, at, After) {
		return false
	}
	shared := 0
	for _, b := range w.order {
		switch side := w.Sides[b]; {
		case side&Before != 0 && w.tree[b].needs:
			return false
		case side == Before|After:
			shared += len(f.Code(b))
			if shared > maxSharedTail || len(f.Blocks[b].Succs) > 2 || f.Blocks[b].Taken != 0 || !f.MayCopy(b) {
				return false
			}
		}
	}
	return true
}

// spread marks what start reaches short of stop, and reports whether it came to stop.
func (w *Wrapper) spread(f *Func, start, stop BlockID, side Side) (stopped bool) {
	w.Sides[start] |= side
	for w.stack = append(w.stack[:0], start); len(w.stack) > 0; {
		b := w.stack[len(w.stack)-1]
		w.stack = w.stack[:len(w.stack)-1]
		for _, e := range f.Blocks[b].Succs {
			if e.Block == stop {
				stopped = true
			} else if w.Sides[e.Block]&side == 0 {
				w.Sides[e.Block] |= side
				w.stack = append(w.stack, e.Block)
			}
		}
	}
	return stopped
}

// MayCopy reports whether b's code would do the same in a second place.
func (f *Func) MayCopy(b BlockID) bool {
	isTable := func(o Operand) bool { return o.Kind == KindTable }
	return !slices.ContainsFunc(f.Code(b), func(in Instr) bool {
		return in.Flags&(NoDuplicate|Calls) != 0 || in.Op == Receive || slices.ContainsFunc(f.Operands(&in), isTable)
	})
}
