// Package value finds what a function already knows, in one walk of the dominator tree. It replaces an
// instruction with an equal one above it (number.go), applies what branches and assumptions have shown
// (condition.go), and gives a load the value that is in memory (load.go). A branch that becomes constant is
// folded on the spot, so that the code and the phi arguments behind its dead edges never get in the way.
// Only the constants that go round loops need a pass of their own (constant.go).
package value

import (
	"slices"

	"github.com/gollc/gollc/internal/analysis"
	"github.com/gollc/gollc/internal/analysis/alias"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/opt/edit"
	"github.com/gollc/gollc/internal/rewrite"
)

// The names of the package's rewrites.
const (
	shareCommon   rewrite.Name = "share-common"
	useCondition  rewrite.Name = "use-condition"
	forwardLoad   rewrite.Name = "forward-load"
	loadEarlier   rewrite.Name = "load-earlier"
	dropIdleStore rewrite.Name = "drop-idle-store"
	foldBranch    rewrite.Name = "fold-branch"
	keepConstant  rewrite.Name = "constant-in-loop"
)

// Rewrites lists the names of the package's rewrites.
var Rewrites = []rewrite.Name{shareCommon, useCondition, forwardLoad, loadEarlier, dropIdleStore, foldBranch, keepConstant}

// Pass is a worker's reusable workspace. Its zero value is ready.
type Pass struct {
	*ir.Func
	control *rewrite.Control
	aliases *alias.Analysis

	dom     analysis.Dominators // as the walk began; removing edges only leaves it too modest
	block   ir.Block            // being visited
	changed bool
	headers []ir.Block

	numbers
	cycles
	conditions
	memory
}

// Run reports whether it changed anything. It may leave dead code and empty blocks.
func (p *Pass) Run(f *ir.Func, control *rewrite.Control, aliases *alias.Analysis) bool {
	p.Func, p.control, p.aliases, p.changed = f, control, aliases, false
	edit.Prune(f, &p.dom)
	aliases.Reset(f)
	p.conditions.reset(f)
	p.numbers.reset(p.listWrites())
	emptied := false
	for _, b := range p.dom.Preorder() {
		p.block = b
		if p.enter() {
			p.visitBlock()
		} else {
			edit.EmptyBlock(f, b)
			emptied = true
		}
	}
	p.shareLoopPhis()
	p.placeEarlyLoads()
	if emptied {
		edit.Prune(f, &p.dom)
	}
	return p.changed
}

func (p *Pass) allow(name rewrite.Name, v ir.Value) bool {
	allowed := p.control.Allow(name, p.Func, v)
	p.changed = p.changed || allowed
	return allowed
}

// enter learns from the way into the block, and reports whether there still is one.
func (p *Pass) enter() bool {
	var only ir.Edge
	ways := 0
	for _, e := range p.Block(p.block).Preds {
		if !p.dom.Dominates(p.block, e.Block) {
			only, ways = e, ways+1
		}
	}
	if ways < len(p.Block(p.block).Preds) {
		p.headers = append(p.headers, p.block)
	}
	if ways == 1 {
		p.learnFromEdge(only)
	}
	p.enterMemory()
	return ways > 0 || p.block == p.Entry()
}

func (p *Pass) visitBlock() {
	for v := range p.Instrs(p.block) {
		op := p.Op(v)
		if op == ir.OpPhi {
			p.visitPhi(v)
			continue
		}
		p.useConstants(v)
		switch {
		case op == ir.OpAlloca:
		case op.IsPure():
			p.visitPure(v)
		case op.IsTerminator():
			p.visitTerminator(v)
		default:
			p.visitEffect(v)
		}
	}
}

func (p *Pass) visitPhi(phi ir.Value) {
	if edit.RemoveIfTrivial(p.Func, phi) {
		p.changed = true
	} else if p.mergesTwins(phi) && p.allow(shareCommon, phi) {
		first, b := p.Arg(phi, 0), p.BuilderBefore(p.firstPlace())
		v := b.Emit(p.Op(first), p.Type(first), p.Node(first).Aux, p.Args(first)...)
		p.Node(v).Flags = p.Node(first).Flags
		for _, arg := range p.Args(phi) {
			p.Merge(v, arg)
		}
		edit.Replace(p.Func, phi, v)
		p.visitPure(v)
	} else {
		p.share(phi)
	}
}

// mergesTwins reports whether every argument of a phi is the same cheap operation on values from above its block.
func (p *Pass) mergesTwins(phi ir.Value) bool {
	first := p.Arg(phi, 0)
	if op := p.Op(first); op != ir.OpGEP && !op.IsCast() && op != ir.OpAdd && op != ir.OpICmp || p.IsConstant(first) {
		return false
	}
	differs := func(arg ir.Value) bool { return !p.CanMerge(arg, first) || !slices.Equal(p.Args(arg), p.Args(first)) }
	isLater := func(x ir.Value) bool {
		home := p.Node(x).Block
		return home != ir.NoBlock && (home == p.block || !p.dom.Dominates(home, p.block))
	}
	return !slices.ContainsFunc(p.Args(phi), differs) && !slices.ContainsFunc(p.Args(first), isLater) && !p.isFunclet()
}

func (p *Pass) isFunclet() bool { return p.Op(p.FirstNonPhi(p.block)).IsFuncletPad() }

// firstPlace returns the first instruction of the block that another may stand before.
func (p *Pass) firstPlace() ir.Value {
	v := p.FirstNonPhi(p.block)
	if p.Op(v) == ir.OpLandingPad {
		return p.Next(v)
	}
	return v
}

// shareLoopPhis looks again at the phis whose arguments were numbered after they were.
func (p *Pass) shareLoopPhis() {
	for _, p.block = range p.headers {
		for phi := range p.Phis(p.block) {
			if !edit.RemoveIfTrivial(p.Func, phi) {
				p.share(phi)
			}
		}
		p.shareCycles()
	}
	p.headers = p.headers[:0]
}

func (p *Pass) visitPure(v ir.Value) {
	result := edit.Fold(p.Func, p.Node(v), p.Args(v))
	switch {
	case result != ir.NoValue:
	case p.Op(v) == ir.OpGEP:
		result = p.flattenOffset(v)
	default:
		result = p.refine(v)
	}
	if result == ir.NoValue {
		p.share(v)
		return
	}
	edit.Replace(p.Func, v, result)
}

func (p *Pass) visitTerminator(v ir.Value) {
	op := p.Op(v)
	if op == ir.OpSwitch {
		p.pruneCases(v)
	}
	if !edit.IsConditional(op) {
		p.visitEffect(v)
		return
	}
	p.decideArg(v)
	if taken, ok := edit.TakenEdge(p.Func, op, p.Args(v)[1:], p.Arg(v, 0)); ok && p.allow(foldBranch, v) {
		edit.KeepOnlyEdge(p.Func, p.block, taken)
	} else if op == ir.OpCondBr {
		p.chooseOnEdges(p.Arg(v, 0))
	}
}

func (p *Pass) visitEffect(v ir.Value) {
	switch op := p.Op(v); {
	case p.IsSimpleAccess(v) && op == ir.OpLoad:
		p.visitLoad(v)
		return
	case p.IntrinsicOf(v) == ir.Assume:
		p.visitAssume(v)
		return
	case op == ir.OpCall || op == ir.OpIntrinsic:
		if !p.MayWrite(v) && p.Type(v) != ir.Void && p.share(v) {
			return
		}
	}
	p.visitWrite(v)
	p.mayStop = p.mayStop || p.MayNotContinue(v)
}
