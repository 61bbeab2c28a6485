package opt

import "github.com/gollc/gollc/internal/ir"

// Limits that keep the clean-up linear.
const (
	maxCleaningRounds = 6
	maxForwardedEdges = 16
)

// CleanControlFlow folds constant branches, merges straight lines of blocks, and removes empty
// and unreachable blocks and trivial phis.
func (s *Simplifier) CleanControlFlow(f *ir.Func) { s.clean(f, false) }

// FormSelects is like [Simplifier.CleanControlFlow], and also turns branches round a little
// arithmetic into selects. That hides them from [Simplifier.ThreadJumps], so it comes later.
func (s *Simplifier) FormSelects(f *ir.Func) { s.clean(f, true) }

func (s *Simplifier) clean(f *ir.Func, withSelects bool) {
	s.prune(f)
	for range maxCleaningRounds {
		changed := false
		for _, b := range s.dom.RPO {
			if f.Block(b).First != ir.NoValue && s.cleanBlock(f, b, withSelects) {
				changed = true
			}
		}
		if !changed {
			return
		}
		s.prune(f)
	}
}

func (s *Simplifier) cleanBlock(f *ir.Func, b ir.Block, withSelects bool) (changed bool) {
	if b != f.Entry() && len(f.Block(b).Preds) == 0 {
		emptyBlock(f, b)
		return true
	}
	for phi := range f.Phis(b) {
		changed = removeIfTrivial(f, phi) || changed
	}
	for s.foldTerminator(f, b) || mergeSuccessor(f, b) || withSelects && s.formSelect(f, b) {
		changed = true
	}
	return s.bypass(f, b) || changed
}

// keepOnlyEdge ends b with a jump along one of its edges.
func keepOnlyEdge(f *ir.Func, b ir.Block, kept int) {
	f.SwapSuccs(b, 0, kept)
	for i := len(f.Block(b).Succs) - 1; i > 0; i-- {
		f.RemoveEdge(b, i)
	}
	f.Block(b).Succs[0].Weight = 0
	f.Define(f.Terminator(b), ir.OpBr, 0)
}

func (s *Simplifier) foldTerminator(f *ir.Func, b ir.Block) bool {
	last := f.Terminator(b)
	op := f.Op(last)
	if !isConditional(op) {
		return false
	}
	succs := f.Block(b).Succs
	only := takenEdge(f, op, f.Args(last)[1:], evaluate(f, f.Arg(last, 0), b, anyEdge, 0))
	switch {
	case only != anyEdge || len(succs) > 2:
	case len(succs) == 1 || succs[0].Block == succs[1].Block || isOnlyUnreachable(f, succs[1].Block):
		only = 0
	case isOnlyUnreachable(f, succs[0].Block):
		only = 1
	}
	hasOneCase := op == ir.OpSwitch && len(succs) == 2
	if only == anyEdge && !hasOneCase || !s.Control.Allow(foldBranch, f, last) {
		return false
	}
	if only != anyEdge {
		keepOnlyEdge(f, b, only)
		return true
	}
	builder := f.BuilderBefore(last)
	f.Define(last, ir.OpCondBr, 0, builder.Compare(ir.EQ, f.Arg(last, 0), f.Arg(last, 1)))
	f.SwapSuccs(b, 0, 1)
	return true
}

func isOnlyUnreachable(f *ir.Func, b ir.Block) bool {
	return f.Op(f.Block(b).First) == ir.OpUnreachable
}

// mergeSuccessor appends to b the block that it jumps to, if nothing else leads there.
func mergeSuccessor(f *ir.Func, b ir.Block) bool {
	if f.Op(f.Terminator(b)) != ir.OpBr {
		return false
	}
	next := f.Succ(b, 0)
	if next == b || len(f.Block(next).Preds) != 1 || f.Block(next).Taken != 0 {
		return false
	}
	for phi := range f.Phis(next) {
		removeIfTrivial(f, phi)
	}
	f.RemoveEdge(b, 0)
	f.Erase(f.Terminator(b))
	for v := range f.Instrs(next) {
		f.Unlink(v)
		f.Insert(v, b, ir.NoValue)
	}
	f.MoveSuccs(next, b)
	return true
}

// bypass leads the edges into a block that only jumps straight to its target.
func (s *Simplifier) bypass(f *ir.Func, b ir.Block) (changed bool) {
	block := f.Block(b)
	if f.Op(f.FirstNonPhi(b)) != ir.OpBr || s.isHeader[b] || len(block.Preds) > maxForwardedEdges {
		return false
	}
	target := block.Succs[0].Block
	// A loop is easier to improve with one way in and one way round.
	if target == b || s.isHeader[target] && len(block.Preds) > 1 || !onlyFeedsSuccessor(f, b) {
		return false
	}
	hasPhis := f.Op(f.Block(target).First) == ir.OpPhi
	for i := len(block.Preds) - 1; i >= 0; i-- {
		e := block.Preds[i]
		if op := f.Op(f.Terminator(e.Block)); op != ir.OpBr && !isConditional(op) || hasPhis && mayLeadTo(f, e.Block, target) {
			continue
		}
		for phi := range f.Phis(target) {
			x := f.Arg(phi, int(block.Succs[0].Index))
			if f.Node(x).Block == b {
				x = f.Arg(x, i)
			}
			f.AppendArg(phi, x)
		}
		f.RedirectEdge(e.Block, int(e.Index), target)
		changed = true
	}
	if changed && len(block.Preds) == 0 {
		emptyBlock(f, b)
	}
	return changed
}

// mayLeadTo reports whether from may have an edge to a block. Two such edges must agree in every phi.
func mayLeadTo(f *ir.Func, from, to ir.Block) bool {
	succs := f.Block(from).Succs
	return len(succs) > 2 || succs[0].Block == to || succs[len(succs)-1].Block == to
}

// onlyFeedsSuccessor reports whether b's phis are used only on its one outgoing edge.
func onlyFeedsSuccessor(f *ir.Func, b ir.Block) bool {
	out := f.Block(b).Succs[0]
	for phi := range f.Phis(b) {
		for user, i := range f.Uses(phi) {
			if n := f.Node(user); n.Op != ir.OpPhi || n.Block != out.Block || i != int(out.Index) {
				return false
			}
		}
	}
	return true
}
