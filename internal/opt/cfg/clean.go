package cfg

import (
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/opt/edit"
)

// Limits that keep the clean-up linear.
const (
	maxCleaningRounds = 8
	maxForwardedEdges = 16
)

// Clean folds branches that are decided, merges straight lines of blocks, and removes empty and
// unreachable blocks, idle exception handlers and trivial phis. It reports whether it changed anything.
func (p *Pass) Clean(f *ir.Func) bool { return p.clean(f, false) }

// Flatten is like [Pass.Clean], and also trades branches for selects, switches and tables, and shares what
// their arms have in common. That hides them from [Pass.Thread], so it comes later.
func (p *Pass) Flatten(f *ir.Func) bool { return p.clean(f, true) }

func (p *Pass) clean(f *ir.Func, flatten bool) (changed bool) {
	p.Func = f
	if len(f.Order) == 1 && len(f.Block(f.Entry()).Succs) == 0 {
		return false
	}
	p.prune()
	for range maxCleaningRounds {
		again := false
		for _, b := range p.rpo {
			if f.Block(b).First != ir.NoValue && p.cleanBlock(b, flatten) {
				again = true
			}
		}
		if !again {
			break
		}
		changed = true
		p.prune()
	}
	return changed
}

func (p *Pass) cleanBlock(b ir.Block, flatten bool) (changed bool) {
	if b != p.Entry() && len(p.Block(b).Preds) == 0 {
		edit.EmptyBlock(p.Func, b)
		return true
	}
	for phi := range p.Phis(b) {
		changed = edit.RemoveIfTrivial(p.Func, phi) || changed
	}
	for p.simplifyTerminator(b) || flatten && p.flatten(b) {
		changed = true
	}
	return p.dropIdleCleanup(b) || p.bypass(b) || changed
}

func (p *Pass) flatten(b ir.Block) bool {
	changed := false
	switch p.Op(p.Terminator(b)) {
	case ir.OpCondBr:
		changed = p.hoistTwins(b) || p.hoistComputations(b) || p.formSwitch(b) || p.formSelect(b) || p.mergeConditions(b, true)
	case ir.OpSwitch:
		changed = p.switchToTable(b) || p.extendSwitch(b) || p.switchToTests(b)
	}
	return changed || p.sinkTwins(b) || p.sinkOverwritten(b)
}

func (p *Pass) simplifyTerminator(b ir.Block) bool {
	switch last := p.Terminator(b); p.Op(last) {
	case ir.OpBr:
		return p.mergeSuccessor(b)
	case ir.OpCondBr:
		return p.foldBranch(b, last)
	case ir.OpSwitch:
		return p.foldBranch(b, last) || p.simplifySwitch(b, last)
	case ir.OpInvoke:
		if (p.Call(last).Has(ir.AttrNoUnwind) || p.isDoomedPad(p.Succ(b, 1))) && p.Control.Allow(dropCleanup, p.Func, last) {
			edit.InvokeToCall(p.Func, last)
			return true
		}
	case ir.OpUnreachable:
		return p.trimBefore(last)
	}
	return false
}

// trimBefore erases what is sure to run on into unreachable.
func (p *Pass) trimBefore(unreachable ir.Value) (changed bool) {
	for {
		v := p.Prev(unreachable)
		if op := p.Op(v); v == ir.NoValue || p.MayNotContinue(v) || op.IsPad() || op == ir.OpAlloca ||
			op == ir.OpCall && p.Op(p.Arg(v, 0)) == ir.OpInlineAsm {
			return changed
		}
		edit.Replace(p.Func, v, p.Zero(p.Type(v)))
		changed = true
	}
}

// maxFoldingDepth bounds the chain of instructions between a branch and the constants that decide it.
const maxFoldingDepth = 6

// constantOf returns the constant that v folds to, or NoValue. leaf gives that of a value that is not
// computed from others in block b.
func (p *Pass) constantOf(v ir.Value, b ir.Block, leaf func(ir.Value) ir.Value, depth int) ir.Value {
	n := p.Node(v)
	switch {
	case n.Op == ir.OpConst:
		return v
	case n.Block != b || n.Op == ir.OpPhi || n.Op == ir.OpParam:
		return leaf(v)
	case !n.Op.IsPure() || len(p.Args(v)) > 3 || depth == maxFoldingDepth:
		return ir.NoValue
	case n.Op == ir.OpSelect && !p.Type(p.Arg(v, 0)).IsVector():
		if condition := p.constantOf(p.Arg(v, 0), b, leaf, depth+1); condition != ir.NoValue {
			return p.constantOf(p.Arg(v, 2-int(p.Node(condition).Aux)), b, leaf, depth+1)
		}
		return ir.NoValue
	}
	var args [3]ir.Value
	for i, arg := range p.Args(v) {
		if args[i] = p.constantOf(arg, b, leaf, depth+1); args[i] == ir.NoValue {
			return ir.NoValue
		}
	}
	if folded := edit.Fold(p.Func, p.Node(v), args[:len(p.Args(v))]); p.Op(folded) == ir.OpConst {
		return folded
	}
	return ir.NoValue
}

func unknown(ir.Value) ir.Value { return ir.NoValue }

func (p *Pass) foldBranch(b ir.Block, last ir.Value) bool {
	condition, succs := p.Arg(last, 0), p.Block(b).Succs
	only, ok := edit.TakenEdge(p.Func, p.Op(last), p.Args(last)[1:], p.constantOf(condition, b, unknown, 0))
	switch {
	case ok:
	case p.IsUndefined(condition):
		only = min(len(succs)-1, 1)
	case len(succs) > 2:
		return false
	case len(succs) == 1 || succs[0].Block == succs[1].Block || p.isDoomed(succs[1].Block):
		only = 0
	case p.isDoomed(succs[0].Block):
		only = 1
	case !p.leadAlike(succs[0], succs[1]):
		return false
	}
	if !p.Control.Allow(foldBranch, p.Func, last) {
		return false
	}
	if !ok {
		p.blurEmptyArms(b)
	}
	edit.KeepOnlyEdge(p.Func, b, only)
	p.eraseIfDead(condition)
	return true
}

// leadAlike reports whether two edges come to the same, since one or both pass through an empty block.
func (p *Pass) leadAlike(x, y ir.Edge) bool {
	x, y = p.pastEmpty(x), p.pastEmpty(y)
	return x.Block == y.Block && p.agree(x, y)
}

func (p *Pass) pastEmpty(e ir.Edge) ir.Edge {
	if block := p.Block(e.Block); p.Op(block.First) == ir.OpBr && !p.IsHeader(e.Block) {
		return block.Succs[0]
	}
	return e
}

func (p *Pass) isDoomed(b ir.Block) bool { return p.Op(p.Block(b).First) == ir.OpUnreachable }

func (p *Pass) isDoomedPad(b ir.Block) bool {
	pad := p.FirstNonPhi(b)
	return p.Op(pad) == ir.OpLandingPad && p.Op(p.Next(pad)) == ir.OpUnreachable
}

// mergeSuccessor appends to b the block that it jumps to, if nothing else leads there.
func (p *Pass) mergeSuccessor(b ir.Block) bool {
	next, jump := p.Succ(b, 0), p.Terminator(b)
	if next == b || len(p.Block(next).Preds) != 1 || p.Block(next).Taken != 0 {
		return false
	}
	for phi := range p.Phis(next) {
		edit.RemoveIfTrivial(p.Func, phi)
	}
	p.RemoveEdge(b, 0)
	p.Erase(jump)
	p.MoveInstrs(p.Block(next).First, b)
	p.MoveSuccs(next, b)
	return true
}

// bypass leads the edges into a block that only jumps straight to its target.
func (p *Pass) bypass(b ir.Block) (changed bool) {
	block := p.Block(b)
	if p.Op(block.Last) != ir.OpBr || p.FirstNonPhi(b) != block.Last || p.IsHeader(b) {
		return false
	}
	target := block.Succs[0].Block
	hasPhis := p.Op(p.Block(target).First) == ir.OpPhi
	// A loop is easier to improve with one way in and one way round.
	if target == b || p.IsHeader(target) && len(block.Preds) > 1 || len(block.Preds) > maxForwardedEdges && (hasPhis || p.Op(p.Block(target).First) == ir.OpBr) ||
		!p.onlyFeedsSuccessor(b) {
		return false
	}
	for i := len(block.Preds) - 1; i >= 0; i-- {
		e := block.Preds[i]
		last := p.Terminator(e.Block)
		if !edit.CanRedirect(p.Func, e.Block) || hasPhis && !p.mayJoin(e.Block, b, i) {
			continue
		}
		for phi := range p.Phis(target) {
			p.AppendArg(phi, p.passedThrough(phi, b, i))
		}
		edit.InheritLoop(p.Func, last, block.Last)
		if p.HasRecords() {
			p.bypassRecords(b, i)
		}
		p.RedirectEdge(e.Block, int(e.Index), target)
		changed = true
	}
	if changed && len(block.Preds) == 0 {
		p.RemoveEdge(b, 0) // its records have been seen to
		edit.EmptyBlock(p.Func, b)
	}
	return changed
}

// passedThrough returns what a phi in b's successor gets when b is entered by its i-th edge.
func (p *Pass) passedThrough(phi ir.Value, b ir.Block, i int) ir.Value {
	x := p.Arg(phi, int(p.Block(b).Succs[0].Index))
	if p.Node(x).Block == b {
		return p.Arg(x, i)
	}
	return x
}

// mayJoin reports whether the i-th edge into b may go straight to b's successor. All the edges
// there from one block must agree in every phi.
func (p *Pass) mayJoin(from, b ir.Block, i int) bool {
	const maxCompared = 8
	succs, target := p.Block(from).Succs, p.Succ(b, 0)
	if len(succs) > maxCompared || p.Op(p.Terminator(from)) == ir.OpInvoke {
		return false
	}
	for _, e := range succs {
		if e.Block != target {
			continue
		}
		for phi := range p.Phis(target) {
			if p.Arg(phi, int(e.Index)) != p.passedThrough(phi, b, i) {
				return false
			}
		}
	}
	return true
}

// onlyFeedsSuccessor reports whether b's phis are used only on its one outgoing edge.
func (p *Pass) onlyFeedsSuccessor(b ir.Block) bool {
	out := p.Block(b).Succs[0]
	for phi := range p.Phis(b) {
		for user, i := range p.Uses(phi) {
			if n := p.Node(user); n.Op != ir.OpPhi || n.Block != out.Block || i != int(out.Index) {
				return false
			}
		}
	}
	return true
}
