package opt

import (
	"github.com/gollc/gollc/internal/ir"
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
	o.loopOutcome = o.loops.Run(o.f, passes)
	return o.loopOutcome != loop.Unchanged
}

// tidy is what the loop passes ask for after they have changed edges.
func (o *Optimizer) tidy(f *ir.Func) {
	o.cfg.Clean(f)
	o.cfg.RemoveDead(f)
}

func (o *Optimizer) vectorizeLoops() (changed bool) {
	if o.loops.Begin(o.f) {
		changed = o.vectorizer.Run(&o.loops.Context)
		o.loops.End()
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
	if hasLoops && o.vectorizer.Run(&o.loops.Context) {
		o.tidy(o.f)
		hasLoops = o.loops.Analyze()
	}
	if o.observe(LoopVectorize); hasLoops {
		if outcome := o.loops.Unroll(); outcome == loop.Unrolled {
			o.observe(LoopUnroll)
			o.run(InstCombine)
			o.simplifyValues()
			o.run(DCE)
			o.run(FlattenCFG)
			o.loops.Analyze()
		}
		o.loops.Finish()
		o.observe(LoopUnroll)
		o.run(InstCombine)
	}
	if o.run(SLPVectorize) {
		o.run(InstCombine)
	}
}
