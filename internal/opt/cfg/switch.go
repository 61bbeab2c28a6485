package cfg

import (
	"slices"

	"github.com/gollc/gollc/internal/analysis"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/opt/edit"
)

// Limits on making switches.
const (
	minChain    = 3 // comparisons
	maxAbsorbed = 256
	maxTested   = 5 // cases that may become comparisons again
)

// removeCase deletes the i-th edge of b's switch. The last takes its place.
func (p *Pass) removeCase(b ir.Block, i int) {
	last := p.Terminator(b)
	p.RemoveEdge(b, i)
	p.RemoveArg(last, i)
}

// simplifySwitch drops the cases that do what the default does or cannot happen, and turns what one
// comparison can decide into a branch.
func (p *Pass) simplifySwitch(b ir.Block, last ir.Value) (changed bool) {
	block := p.Block(b)
	for i := len(block.Succs) - 1; i > 0; i-- {
		if e := block.Succs[i]; (e.Block == block.Succs[0].Block || p.isDoomed(e.Block)) && p.Control.Allow(foldBranch, p.Func, last) {
			if block.Succs[0].Weight != 0 && e.Block == block.Succs[0].Block {
				block.Succs[0].Weight = uint32(min(uint64(block.Succs[0].Weight)+uint64(e.Weight), 1<<31))
			}
			p.removeCase(b, i)
			changed = true
		}
	}
	if len(block.Succs) == 1 {
		return changed
	}
	if len(block.Succs) == 3 && p.isDoomed(block.Succs[0].Block) && p.Control.Allow(foldBranch, p.Func, last) {
		p.SwapSuccs(b, 0, 2)
		p.removeCase(b, 2)
		return true
	}
	return p.switchOnSelect(b, last) || p.switchOnOrder(b, last) || p.switchToComparison(b, last) || changed
}

// switchOnSelect turns `switch (select c, 1, 2)` into a branch on c.
func (p *Pass) switchOnSelect(b ir.Block, last ir.Value) bool {
	x := p.Arg(last, 0)
	if p.Op(x) != ir.OpSelect {
		return false
	}
	then, ok := edit.TakenEdge(p.Func, ir.OpSwitch, p.Args(last)[1:], p.Arg(x, 1))
	otherwise, bothOK := edit.TakenEdge(p.Func, ir.OpSwitch, p.Args(last)[1:], p.Arg(x, 2))
	if !ok || !bothOK || !p.Control.Allow(foldBranch, p.Func, last) {
		return false
	}
	p.branchInstead(b, p.Arg(x, 0), then, otherwise)
	p.eraseIfDead(x)
	return true
}

// switchOnOrder turns a switch on a three-way comparison into two branches on its operands.
func (p *Pass) switchOnOrder(b ir.Block, last ir.Value) bool {
	x := p.Arg(last, 0)
	order, t := x, p.Type(x)
	if p.Op(x) == ir.OpZExt || p.Op(x) == ir.OpSExt {
		order = p.Arg(x, 0)
	}
	if p.Op(order) != ir.OpSCmp && p.Op(order) != ir.OpUCmp || t.Bits() > 64 || !p.Control.Allow(foldBranch, p.Func, last) {
		return false
	}
	edgeFor := func(result uint64) int {
		if p.Op(x) == ir.OpZExt {
			result &= p.Type(order).Mask()
		}
		edge, _ := edit.TakenEdge(p.Func, ir.OpSwitch, p.Args(last)[1:], p.Const(t, result))
		return edge
	}
	less, equal, greater, isLess := edgeFor(^uint64(0)), edgeFor(0), edgeFor(1), ir.ULT
	if p.Op(order) == ir.OpSCmp {
		isLess = ir.SLT
	}
	first := p.BuilderBefore(last)
	second := ir.Builder{Func: p.Func, At: p.AppendBlock(), Origin: first.Origin}
	second.Emit(ir.OpCondBr, ir.Void, 0, second.Compare(ir.EQ, p.Arg(order, 0), p.Arg(order, 1)))
	p.addEdgeLike(second.At, p.Block(b).Succs[equal])
	p.addEdgeLike(second.At, p.Block(b).Succs[greater])
	p.AddEdge(b, second.At)
	p.branchInstead(b, first.Compare(isLess, p.Arg(order, 0), p.Arg(order, 1)), less, len(p.Block(b).Succs)-1)
	p.Block(b).Succs[0].Weight = 0
	p.eraseIfDead(x)
	return true
}

// branchInstead replaces b's switch with a branch along two of its edges.
func (p *Pass) branchInstead(b ir.Block, condition ir.Value, then, otherwise int) {
	p.addEdgeLike(b, p.Block(b).Succs[then])
	p.addEdgeLike(b, p.Block(b).Succs[otherwise])
	count := len(p.Block(b).Succs)
	p.SwapSuccs(b, 0, count-2)
	p.SwapSuccs(b, 1, count-1)
	for i := count - 1; i > 1; i-- {
		p.RemoveEdge(b, i)
	}
	p.Define(p.Terminator(b), ir.OpCondBr, 0, condition)
}

// caseRange returns the smallest range that holds all the cases of a switch, which is on at most 64 bits.
func (p *Pass) caseRange(last ir.Value) analysis.Range {
	width := p.Type(p.Arg(last, 0)).Bits()
	least, greatest := p.Node(p.Arg(last, 1)).Aux, p.Node(p.Arg(last, 1)).Aux
	lowest, highest := ir.SignExtend(least, width), ir.SignExtend(least, width)
	for _, c := range p.Args(last)[2:] {
		x := p.Node(c).Aux
		least, greatest, lowest, highest = min(least, x), max(greatest, x), min(lowest, ir.SignExtend(x, width)), max(highest, ir.SignExtend(x, width))
	}
	if uint64(highest-lowest) < greatest-least {
		return analysis.Interval(width, uint64(lowest), uint64(highest))
	}
	return analysis.Interval(width, least, greatest)
}

// switchToComparison handles a switch whose cases are adjacent and have one target.
func (p *Pass) switchToComparison(b ir.Block, last ir.Value) bool {
	succs, x := p.Block(b).Succs, p.Arg(last, 0)
	if slices.ContainsFunc(succs[2:], func(e ir.Edge) bool { return e.Block != succs[1].Block }) ||
		len(succs) > 2 && (p.Type(x).Bits() > 64 || p.caseRange(last).Span() != uint64(len(succs)-2)) || !p.Control.Allow(foldBranch, p.Func, last) {
		return false
	}
	builder := p.BuilderBefore(last)
	if len(succs) == 2 {
		p.branchInstead(b, builder.Compare(ir.EQ, x, p.Arg(last, 1)), 1, 0)
	} else {
		_, inRange := p.indexOf(&builder, x, p.caseRange(last))
		p.branchInstead(b, inRange, 1, 0)
	}
	return true
}

// switchToTests turns a few cases with one target into one branch, if that may then become a select.
func (p *Pass) switchToTests(b ir.Block) bool {
	last, succs := p.Terminator(b), p.Block(b).Succs
	if len(succs) < 3 || len(succs) > 1+maxTested || succs[0].Weight != 0 || slices.ContainsFunc(succs[2:], func(e ir.Edge) bool { return e.Block != succs[1].Block }) ||
		p.pastCheap(succs[0].Block) != p.pastCheap(succs[1].Block) || !p.Control.Allow(branchToSelect, p.Func, last) {
		return false
	}
	builder, x := p.BuilderBefore(last), p.Arg(last, 0)
	isCase := builder.Compare(ir.EQ, x, p.Arg(last, 1))
	for _, c := range p.Args(last)[2:] {
		isCase = builder.Apply(ir.OpOr, isCase, builder.Compare(ir.EQ, x, c))
	}
	p.branchInstead(b, isCase, 1, 0)
	return true
}

// indexOf emits x's distance from the start of a range, and whether x lies within it.
func (p *Pass) indexOf(b *ir.Builder, x ir.Value, cases analysis.Range) (index, inRange ir.Value) {
	t := p.Type(x)
	if first, _ := cases.Ends(); first != 0 {
		x = b.Apply(ir.OpAdd, x, p.Const(t, -first))
	}
	return x, b.Compare(ir.ULE, x, p.Const(t, cases.Span()))
}

// equality is a branch that takes its edge-th edge if x equals a constant.
type equality struct {
	x, constant ir.Value
	edge        int
}

func (p *Pass) equalityIn(b ir.Block) (equality, bool) {
	last := p.Terminator(b)
	if p.Op(last) != ir.OpCondBr {
		return equality{}, false
	}
	test := p.Arg(last, 0)
	if n := p.Node(test); n.Op != ir.OpICmp || !n.Pred().IsEquality() || !p.HasOneUse(test) || p.Op(p.Arg(test, 1)) != ir.OpConst ||
		!p.Type(p.Arg(test, 0)).IsInt() || p.Block(b).Succs[0].Weight != 0 {
		return equality{}, false
	}
	found := equality{x: p.Arg(test, 0), constant: p.Arg(test, 1)}
	if p.Node(test).Pred() == ir.NE {
		found.edge = 1
	}
	return found, true
}

// nextEquality recognises a block that has one way in, and does nothing but compare x with a constant.
func (p *Pass) nextEquality(b ir.Block, x ir.Value) (equality, bool) {
	block := p.Block(b)
	found, ok := p.equalityIn(b)
	return found, ok && found.x == x && len(block.Preds) == 1 && block.Taken == 0 && block.First == p.Arg(block.Last, 0) && p.Next(block.First) == block.Last
}

// formSwitch starts a switch at the head of a chain of comparisons of one value.
func (p *Pass) formSwitch(b ir.Block) bool {
	first, ok := p.equalityIn(b)
	for at, link, count := b, first, 1; ok && count < minChain; count++ {
		at = p.Succ(at, 1-link.edge)
		link, ok = p.nextEquality(at, first.x)
	}
	if !ok || !p.canAbsorb(b, p.Block(b).Succs[first.edge:][:1], p.Succ(b, 1-first.edge), first.x, []ir.Value{first.constant}) ||
		!p.Control.Allow(formSwitch, p.Func, p.Terminator(b)) {
		return false
	}
	test := p.Arg(p.Terminator(b), 0)
	p.SwapSuccs(b, 1, first.edge)
	p.Define(p.Terminator(b), ir.OpSwitch, 0, first.x, first.constant)
	p.Erase(test)
	p.absorb(b)
	p.extendSwitch(b)
	return true
}

// extendSwitch adds to b's switch the comparisons that its default goes on to make.
func (p *Pass) extendSwitch(b ir.Block) (changed bool) {
	last := p.Terminator(b)
	for len(p.Args(last)) < maxAbsorbed && p.Block(b).Succs[0].Weight == 0 &&
		p.canAbsorb(b, p.Block(b).Succs[1:], p.Succ(b, 0), p.Arg(last, 0), p.Args(last)[1:]) && p.Control.Allow(formSwitch, p.Func, last) {
		p.absorb(b)
		changed = true
	}
	return changed
}

// canAbsorb reports whether next tests x for a new value, and its edges agree with the cases' where they meet.
func (p *Pass) canAbsorb(b ir.Block, edges []ir.Edge, next ir.Block, x ir.Value, cases []ir.Value) bool {
	link, ok := p.nextEquality(next, x)
	if !ok || next == b || slices.Contains(cases, link.constant) {
		return false
	}
	for _, out := range p.Block(next).Succs {
		if slices.ContainsFunc(edges, func(e ir.Edge) bool { return e.Block == out.Block && !p.agree(e, out) }) {
			return false
		}
	}
	return true
}

func (p *Pass) absorb(b ir.Block) {
	next := p.Succ(b, 0)
	link, _ := p.equalityIn(next)
	p.addEdgeLike(b, p.Block(next).Succs[link.edge])
	p.AppendArg(p.Terminator(b), link.constant)
	p.addEdgeLike(b, p.Block(next).Succs[1-link.edge])
	spare := len(p.Block(b).Succs) - 1
	p.SwapSuccs(b, 0, spare)
	p.RemoveEdge(b, spare)
	edit.InheritLoop(p.Func, p.Terminator(b), p.Terminator(next))
	edit.EmptyBlock(p.Func, next)
}
