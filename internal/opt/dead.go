package opt

import "github.com/gollc/gollc/internal/ir"

// RemoveDead erases the instructions on which no effect depends, cycles of phis included.
func (s *Simplifier) RemoveDead(f *ir.Func) {
	s.live = ir.Cleared(s.live, f.NumValues())
	for _, b := range f.Order {
		for v := range f.Instrs(b) {
			if f.HasEffect(v) {
				s.markLive(f, v)
			}
		}
	}
	for _, b := range f.Order {
		for v := range f.Instrs(b) {
			if !s.live[v] {
				f.Erase(v)
			}
		}
	}
}

func (s *Simplifier) markLive(f *ir.Func, v ir.Value) {
	s.live[v] = true
	for s.work = append(s.work[:0], v); len(s.work) > 0; {
		for _, arg := range f.Args(pop(&s.work)) {
			if !s.live[arg] {
				s.live[arg] = true
				s.work = append(s.work, arg)
			}
		}
	}
}

// prune removes the unreachable blocks, and finds the dominators and loop headers.
func (s *Simplifier) prune(f *ir.Func) {
	s.dom.Compute(f)
	if len(s.dom.RPO) < len(f.Order) {
		kept := f.Order[:0]
		for _, b := range f.Order {
			if !s.dom.Reachable(b) {
				emptyBlock(f, b)
			}
			if f.Block(b).First != ir.NoValue {
				kept = append(kept, b)
			}
		}
		f.Order = kept
	}
	s.isHeader = ir.Cleared(s.isHeader, f.NumBlocks())
	for i, b := range s.dom.RPO {
		for _, e := range f.Block(b).Succs {
			if s.dom.RPOIndex(e.Block) <= i {
				s.isHeader[e.Block] = true
			}
		}
	}
}

// emptyBlock erases a block that never runs. One whose address is taken keeps its label.
func emptyBlock(f *ir.Func, b ir.Block) {
	for i := len(f.Block(b).Succs) - 1; i >= 0; i-- {
		f.RemoveEdge(b, i)
	}
	for v := range f.Instrs(b) {
		if f.NumUses(v) > 0 {
			f.ReplaceUses(v, f.Poison(f.Type(v)))
		}
		f.Erase(v)
	}
	if f.Block(b).Taken != 0 {
		builder := ir.Builder{Func: f, At: b}
		builder.Emit(ir.OpUnreachable, ir.Void, 0)
	}
}

// reorder prunes f and lists its blocks in reverse postorder, which gives new ones a natural place.
func (s *Simplifier) reorder(f *ir.Func) {
	s.prune(f)
	unreachable := 0
	for _, b := range f.Order {
		if !s.dom.Reachable(b) {
			f.Order[unreachable] = b
			unreachable++
		}
	}
	copy(f.Order[len(s.dom.RPO):], f.Order[:unreachable])
	copy(f.Order, s.dom.RPO)
}
