// Package opt holds the passes that make the output of a simple front end look optimised:
// they move variables out of memory, inline small calls, tidy the control flow, and remove dead,
// repeated and loop-invariant work. [Simplifier.Optimize] runs them in order.
//
// Each pass takes and leaves a valid function, in time close to proportional to its size. What a
// pass does depends only on the module, never on which functions a worker saw before.
package opt

import (
	"slices"

	"github.com/gollc/gollc/internal/analysis"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/opt/cost"
	"github.com/gollc/gollc/internal/opt/loop"
	"github.com/gollc/gollc/internal/opt/vectorize"
	"github.com/gollc/gollc/internal/rewrite"
)

// The names of the package's rewrites.
const (
	promoteAlloca  rewrite.Name = "promote-alloca"
	splitAlloca    rewrite.Name = "split-alloca"
	inlineCall     rewrite.Name = "inline"
	foldBranch     rewrite.Name = "fold-branch"
	branchToSelect rewrite.Name = "branch-to-select"
	threadJump     rewrite.Name = "thread-jump"
	shareCommon    rewrite.Name = "share-common"
	forwardLoad    rewrite.Name = "forward-load"
)

// Rewrites lists the names of the package's rewrites.
var Rewrites = slices.Concat([]rewrite.Name{
	promoteAlloca, splitAlloca, inlineCall, foldBranch, branchToSelect, threadJump, shareCommon, forwardLoad,
}, loop.Rewrites, vectorize.Rewrites)

// Simplifier is a worker's reusable workspace for one module. Its zero value is ready.
type Simplifier struct {
	// Control counts, explains and disables rewrites. It may be nil.
	Control *rewrite.Control
	// Read fills a function with the body of a callee. Without it, nothing is inlined.
	Read func(*ir.Global, *ir.Func) error
	// Callees goes with Read, and may be shared between workers.
	Callees Callees
	// Combine simplifies instructions between the passes. It may be nil.
	Combine func(*ir.Func, *rewrite.Control)
	// Costs describes the target. It may be nil.
	Costs cost.Reader

	dom      analysis.Dominators
	loops    analysis.Loops
	freq     analysis.Frequencies
	isHeader []bool // by Block: the target of a back edge, as of the last prune

	live   []bool     // by Value
	copies []ir.Value // by Value of the code being copied
	work   []ir.Value
	args   []ir.Value
	slots  []ir.Value // allocas waiting for promotion

	splitter splitter
	promoter promoter
	sharer   sharer
	inliner  inliner

	loopOptimizer loop.Optimizer
	vectorizer    vectorize.Vectorizer
}

// Optimize runs the whole middle end. A function that is already optimised is only combined.
func (s *Simplifier) Optimize(f *ir.Func) {
	isRaw := s.Promote(f)
	if isRaw {
		lowerExpectations(f)
		s.CleanControlFlow(f)
	}
	if s.inline(f, isRaw) {
		s.CleanControlFlow(f)
		s.Promote(f)
		isRaw = true
	}
	s.LowerHints(f)
	if isRaw {
		s.cleanUp(f)
		if s.SimplifyLoops(f, loop.All) == loop.Unrolled {
			s.afterUnrolling(f)
			s.SimplifyLoops(f, loop.All)
		}
		s.ShareCommon(f)
		s.CleanControlFlow(f)
		s.RemoveDead(f)
	}
	if s.combine(f); isRaw {
		s.specialize(f)
	}
}

// cleanUp is the part of the middle end that only shrinks a function, or nearly so.
func (s *Simplifier) cleanUp(f *ir.Func) {
	s.ThreadJumps(f)
	s.ShareCommon(f)
	s.combine(f)
	s.RemoveDead(f)
	s.CleanControlFlow(f)
	s.ThreadJumps(f)
	s.FormSelects(f)
}

func (s *Simplifier) combine(f *ir.Func) {
	if s.Combine != nil {
		s.Combine(f, s.Control)
	}
}

// replace makes the users of v use another value, and erases v.
func replace(f *ir.Func, v, with ir.Value) {
	f.ReplaceUses(v, with)
	f.Erase(v)
}

func pop[T any](stack *[]T) T {
	last := len(*stack) - 1
	top := (*stack)[last]
	*stack = (*stack)[:last]
	return top
}

// intrinsicOf returns the name of the intrinsic that v calls, or "".
func intrinsicOf(f *ir.Func, v ir.Value) ir.IntrinsicID {
	if f.Op(v) != ir.OpIntrinsic {
		return ""
	}
	return f.Call(v).Intrinsic
}
