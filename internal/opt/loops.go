package opt

import (
	"math/bits"
	"slices"

	"github.com/gollc/gollc/internal/opt/loop"
)

// scalarLoopPasses are the sets of package loop's passes that have a name.
var scalarLoopPasses = [NumPasses]loop.Passes{
	Loops: loop.All, LoopRotate: loop.Rotation, LICM: loop.Motion, IndVars: loop.Counters, LoopDeletion: loop.Deletion,
	LoopIdiom: loop.Idioms, LoopUnswitch: loop.Unswitching, LoopUnrollFull: loop.Unrolling,
}

// simplifyLoops runs some of the passes over scalar loops, and leaves the outcome in o.loopOutcome.
func (o *Optimizer) simplifyLoops(passes loop.Passes) bool {
	if passes == loop.All && o.Program.Level == O1 {
		passes = loop.Quick
	}
	o.loopOutcome, o.loops.Observe = loop.Unchanged, nil
	if !o.cfg.HasLoops(o.f) {
		return false
	}
	if o.Observe != nil && bits.OnesCount8(uint8(passes)) > 1 { // a lone pass is observed like any other
		o.loops.Observe = o.observeLoops
	}
	o.loopOutcome = o.loops.Run(o.f, passes)
	return o.loopOutcome != loop.Unchanged
}

func (o *Optimizer) observeLoops(pass loop.Passes) {
	o.observe(Pass(slices.Index(scalarLoopPasses[:], pass)))
}

func (o *Optimizer) vectorizeLoops() bool { return o.loops.Begin(o.f) && o.vectorizeBegun() }

func (o *Optimizer) vectorizeBegun() bool {
	changed := o.vectorizer.Run(&o.loops.Context)
	if changed {
		o.cfg.Clean(o.f)
		o.cfg.RemoveDead(o.f)
		o.cfg.Reorder(o.f)
	}
	return changed
}

func (o *Optimizer) unrollLoops() bool {
	if !o.loops.Begin(o.f) {
		return false
	}
	o.loops.Unroll()
	o.loops.Finish()
	return true
}

func (o *Optimizer) vectorizeLines() bool {
	o.loops.Enter(o.f)
	changed := o.vectorizer.Pack(&o.loops.Context)
	if changed {
		o.cfg.RemoveDead(o.f)
	}
	return changed
}

// specialize vectorises and unrolls. Unlike those passes run one by one, it analyses the loops as seldom as it can.
func (o *Optimizer) specialize() {
	hasLoops := o.loops.Begin(o.f)
	hasVectors := hasLoops && o.vectorizeBegun()
	o.observe(LoopVectorize)
	if hasVectors {
		hasLoops = o.loops.Analyze()
	}
	isUnrolled := hasLoops && o.loops.Unroll() == loop.Unrolled
	if isUnrolled {
		o.observe(LoopUnroll)
		o.run(Fold)
		o.simplifyValues()
		o.run(DCE)
		o.run(FlattenCFG)
		hasLoops = o.loops.Analyze()
	}
	needsFolding := hasLoops && o.loops.Finish() != loop.Unchanged || hasVectors && !isUnrolled
	o.observe(LoopUnroll)
	if needsFolding && o.run(Fold) {
		o.run(SimplifyCFG) // a test of the number of trips may have been decided
	}
	if o.run(SLPVectorize) {
		o.run(Fold)
	}
}
