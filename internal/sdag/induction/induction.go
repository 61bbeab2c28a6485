// Package induction reduces the strength of the arithmetic that a DAG's loops do on their counters.
//
// All counters of a loop run in step, so whatever is affine in one can be had from any other. The pass finds
// the addresses and the products that are, and groups them by all but their constant offset (uses.go). It then
// chooses the cheapest set of counters to serve them (plan.go): a group may scale a counter in an addressing
// mode, stand at a fixed distance from another group's pointer, or have a pointer of its own. A counter that
// is left with nothing to do but end the loop gives way to one that counts down to zero (counter.go).
package induction

import (
	"github.com/gollc/gollc/internal/analysis"
	"github.com/gollc/gollc/internal/analysis/nest"
	"github.com/gollc/gollc/internal/analysis/recurrence"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/rewrite"
)

// Addressing describes a target's addressing modes.
type Addressing interface {
	// ScalesIndex reports whether an access can take the address base + (index << shift).
	ScalesIndex(access ir.Mem, shift int) bool
	// OffsetsIndex reports whether such an address can also have a constant offset.
	OffsetsIndex() bool
	// AdvancesBase reports whether an access can also add a step to the register that it takes its address from.
	AdvancesBase(step int64) bool
}

// Reducer is a worker's memory for the pass. Its zero value is ready.
type Reducer struct {
	f       *ir.Func
	modes   Addressing
	control *rewrite.Control
	forest  nest.Forest
	forms   recurrence.Analysis

	// The loop in hand.
	loop     *nest.Loop
	states   []state // by Value
	derived  []ir.Value
	counters []counter
	existing int // of those, the ones that are in the DAG before any plan
	groups   []group
	uses     []use
	test     ir.Value // the comparison for equality that ends it, or NoValue
	dead     []ir.Value
}

// Run rewrites the loops of f. It may add blocks, and keeps flow up to date.
func (r *Reducer) Run(f *ir.Func, flow *analysis.Flow, modes Addressing, control *rewrite.Control) {
	r.f, r.modes, r.control = f, modes, control
	if !r.forest.Outline(f, flow) {
		return
	}
	if r.forest.Regularize(r.isPromising) {
		flow.Compute(f)
		r.forest.Outline(f, flow)
	}
	r.forms.IsShallow = true
	r.forms.Reset(&r.forest)
	for r.loop = range r.forest.Regular() {
		if r.findUses() {
			r.reduce()
		}
		for _, v := range r.derived {
			r.states[v] = unrelated
		}
	}
}

// isPromising reports whether a loop that is not regular has a counter, and one back edge to step it on.
func (r *Reducer) isPromising(l *nest.Loop) bool {
	back := -1
	for i, e := range r.f.Block(l.Header).Preds {
		if r.forest.Contains(l, e.Block) {
			if back >= 0 {
				return false
			}
			back = i
		}
	}
	for phi := range r.f.Phis(l.Header) {
		if r.stepOf(l, phi, back) != ir.NoValue {
			return !r.makesCalls(l)
		}
	}
	return false
}

// stepOf returns what a phi grows by along a back edge, or NoValue if it is no counter.
func (r *Reducer) stepOf(l *nest.Loop, phi ir.Value, back int) ir.Value {
	f, next := r.f, r.f.Arg(phi, back)
	if t := f.Type(phi); f.Op(next) != ir.OpAdd || t != ir.I64 && t != ir.I32 {
		return ir.NoValue
	}
	for i, arg := range f.Args(next) {
		if step := f.Arg(next, 1-i); arg == phi && !r.forest.Defines(l, step) {
			return step
		}
	}
	return ir.NoValue
}

// minShare is how often a block must run, against the header, for its work to pay for a counter's step.
const minShare = 0.4

func (r *Reducer) isHot(l *nest.Loop, b ir.Block) bool {
	return r.forest.Frequencies.Of(b) >= minShare*r.forest.Frequencies.Of(l.Header)
}

// makesCalls reports whether most trips make a call, across which registers are scarce.
func (r *Reducer) makesCalls(l *nest.Loop) bool {
	for _, b := range l.Blocks {
		for v := r.f.Block(b).First; v != ir.NoValue && r.isHot(l, b); v = r.f.Next(v) {
			if op := r.f.Op(v); op.IsCall() && op != ir.OpIntrinsic {
				return true
			}
		}
	}
	return false
}

// setArg changes an argument, and erases the arithmetic that only the old one needed.
func (r *Reducer) setArg(v ir.Value, i int, arg ir.Value) {
	old := r.f.Arg(v, i)
	r.f.SetArg(v, i, arg)
	r.eraseIfDead(old)
}

func (r *Reducer) eraseIfDead(v ir.Value) {
	for r.dead = append(r.dead[:0], v); len(r.dead) > 0; {
		v, r.dead = r.dead[len(r.dead)-1], r.dead[:len(r.dead)-1]
		if op := r.f.Op(v); (op.IsBinary() || op.IsCast()) && r.f.NumUses(v) == 0 {
			r.dead = append(r.dead, r.f.Args(v)...)
			r.f.Erase(v)
		}
	}
}
