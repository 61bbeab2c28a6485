// Package sroa takes variables out of memory, and aggregates apart.
//
// An alloca that is only read, written and copied at constant offsets is cut into pieces (split.go), each of
// which is then loaded and stored whole (rewrite.go), and those become values (promote.go). Bytes that are only
// copied stay in memory, in case a neighbour's pieces show how to cut them or the copy can be forwarded.
package sroa

import (
	"github.com/gollc/gollc/internal/analysis"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/opt/edit"
	"github.com/gollc/gollc/internal/rewrite"
)

// The names of the package's rewrites.
const (
	promoteAlloca  rewrite.Name = "promote-alloca"
	splitAlloca    rewrite.Name = "split-alloca"
	splitAggregate rewrite.Name = "split-aggregate"
	loadEachChoice rewrite.Name = "load-each-choice"
)

// Rewrites lists the names of the package's rewrites.
var Rewrites = []rewrite.Name{promoteAlloca, splitAlloca, splitAggregate, loadEachChoice}

// A variable's address may be held in another variable, so promotion can enable more.
const maxRounds = 8

// Stage says whether more is to be learnt about the function's memory.
type Stage uint8

// The stages.
const (
	Early Stage = iota
	Final       // short runs of bytes that are only copied go into registers too
)

// Pass is a worker's reusable workspace. Its zero value is ready.
type Pass struct {
	ir.Builder
	control *rewrite.Control
	stage   Stage

	dom     analysis.Dominators
	hasDom  bool
	pending []ir.Value    // allocas to look at
	left    []ir.Value    // those that must stay in memory, for now
	whole   []ir.Value    // those that are ready for promotion
	state   []allocaState // by Value
	work    []ir.Value

	splitter
	promoter
	declarations
}

type allocaState uint8

const (
	unseen allocaState = iota
	isPending
	isLeft
	isWhole
)

// Run reports whether it took any variable out of memory.
func (p *Pass) Run(f *ir.Func, control *rewrite.Control, stage Stage) (promoted bool) {
	p.Builder, p.control, p.stage, p.hasDom = ir.Builder{Func: f}, control, stage, false
	if f.MayContain(ir.OpAlloca) {
		promoted = p.promoteAll()
	}
	if f.MayContain(ir.OpExtractValue, ir.OpInsertValue, ir.OpExtractElement, ir.OpInsertElement) {
		p.splitAggregates()
	}
	return promoted
}

func (p *Pass) promoteAll() (promoted bool) {
	p.state, p.left, p.whole = ir.Cleared(p.state, p.NumValues()), p.left[:0], p.whole[:0]
	p.budget = spareBudget
	for v := range ir.Value(p.NumValues()) {
		switch p.Op(v) {
		case ir.OpAlloca:
			p.left = append(p.left, v)
		case ir.OpPhi: // which an earlier run may have spent the budget on
			p.budget = max(p.budget-len(p.Args(v)), 0)
		}
	}
	if len(p.left) == 0 {
		return false
	}
	p.findDeclarations()
	for range maxRounds {
		for len(p.left) > 0 {
			p.enqueue(edit.Pop(&p.left))
		}
		for len(p.pending) > 0 {
			p.visit(edit.Pop(&p.pending))
		}
		if len(p.whole) == 0 {
			break
		}
		promoted = true
		if heldAddress := p.promote(); !heldAddress {
			break
		}
	}
	p.dropDeclarations()
	return promoted
}

func (p *Pass) setState(alloca ir.Value, state allocaState) {
	p.state = ir.Extended(p.state, int(alloca)+1)
	p.state[alloca] = state
}

func (p *Pass) stateOf(v ir.Value) allocaState {
	if int(v) < len(p.state) {
		return p.state[v]
	}
	return unseen
}

func (p *Pass) enqueue(alloca ir.Value) {
	if state := p.stateOf(alloca); p.Op(alloca) == ir.OpAlloca && state != isPending && state != isWhole {
		p.setState(alloca, isPending)
		p.pending = append(p.pending, alloca)
	}
}

func (p *Pass) visit(alloca ir.Value) {
	t, _ := p.Node(alloca).Allocated()
	whole := isWholeVariable(p.Func, alloca, t)
	switch {
	case (!whole || t.IsComposite()) && p.split(alloca):
	case whole && p.control.Allow(promoteAlloca, p.Func, alloca):
		p.addWhole(alloca)
	default:
		p.setState(alloca, isLeft)
		p.left = append(p.left, alloca)
	}
}

func (p *Pass) addWhole(alloca ir.Value) {
	p.setState(alloca, isWhole)
	p.whole = append(p.whole, alloca)
}

// HasVariables reports whether f starts with an alloca that can become a value as it is. LLVM leaves none.
func HasVariables(f *ir.Func) bool {
	for v := f.Block(f.Entry()).First; f.MayContain(ir.OpAlloca) && v != ir.NoValue; v = f.Next(v) {
		if t, _ := f.Node(v).Allocated(); f.Op(v) == ir.OpAlloca && f.NumUses(v) > 0 && isWholeVariable(f, v, t) {
			return true
		}
	}
	return false
}

// isWholeVariable reports whether an alloca is only loaded and stored directly, with its own type.
func isWholeVariable(f *ir.Func, alloca ir.Value, allocated ir.Type) bool {
	for user, i := range f.Uses(alloca) {
		if f.IsSimpleAccess(user) {
			if _, t := f.Accessed(user); t != allocated || i != len(f.Args(user))-1 {
				return false
			}
		} else if !f.IsLifetimeMarker(user) {
			return false
		}
	}
	return true
}
