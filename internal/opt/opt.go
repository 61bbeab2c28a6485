// Package opt is the optimiser: it turns what a simple front end writes into code as good as LLVM's -O2
// makes, with few passes that each run about once.
//
// A [Program] takes a module through three phases, and workers take each function through each of them:
//
//  1. Survey: variables leave memory, and the function's uses of globals are noted (survey.go). That shows
//     whether LLVM has optimised the module already, in which case only phase 3 follows.
//  2. Simplify, bottom-up over the call graph (plan.go): calls are inlined, the passes below run, and the
//     function leaves a summary and a compact body for its callers.
//  3. Finish, for the functions that are still needed: what suits the machine, but would hinder other passes.
//
// Each pass takes and leaves a valid function, in time close to proportional to its size. What it does depends
// only on the module: never on timing, on debug information, or on what the worker saw before.
package opt

import (
	"slices"

	"github.com/gollc/gollc/internal/analysis/alias"
	"github.com/gollc/gollc/internal/instcombine"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/opt/cfg"
	"github.com/gollc/gollc/internal/opt/cost"
	"github.com/gollc/gollc/internal/opt/inline"
	"github.com/gollc/gollc/internal/opt/loop"
	"github.com/gollc/gollc/internal/opt/memory"
	"github.com/gollc/gollc/internal/opt/sroa"
	"github.com/gollc/gollc/internal/opt/summary"
	"github.com/gollc/gollc/internal/opt/value"
	"github.com/gollc/gollc/internal/opt/vectorize"
	"github.com/gollc/gollc/internal/rewrite"
)

// Rewrites lists the names of the optimiser's rewrites, but for instcombine's.
var Rewrites = slices.Concat(
	[]rewrite.Name{inline.Name, useConstantArgument, dropUnreadStore},
	sroa.Rewrites, cfg.Rewrites, value.Rewrites, memory.Rewrites, summary.Rewrites, loop.Rewrites, vectorize.Rewrites,
)

// Optimizer is a worker's reusable workspace for one module.
type Optimizer struct {
	// Program is what the workers share.
	Program *Program
	// Control counts, explains and disables rewrites. It may be nil.
	Control *rewrite.Control
	// Costs describes the target. It may be nil.
	Costs cost.Reader
	// Observe, if set, is told of each pass as it ends.
	Observe func(Pass, *ir.Func)

	f           *ir.Func
	loopOutcome loop.Outcome
	calls       []ir.Value
	settled     int // calls whose nodes are older than this have been offered to the inliner

	aliases    alias.Analysis
	combiner   instcombine.Combiner
	sroa       sroa.Pass
	cfg        cfg.Pass
	values     value.Pass
	constants  value.Propagator
	memory     memory.Pass
	loops      loop.Optimizer
	vectorizer vectorize.Vectorizer
	inliner    inline.Inliner
	inferrer   summary.Inferrer
	packer     ir.Packer
	unpacker   ir.Unpacker
	surveyor
}

// maxRounds bounds how often the scalar passes run while they keep uncovering work for each other.
const maxRounds = 3

// clean is the first phase: it makes a function small, and shows what it really calls.
func (o *Optimizer) clean() (wasInMemory bool) {
	if wasInMemory = o.run(SROA); wasInMemory {
		o.run(LowerExpect)
		o.run(SimplifyCFG)
		o.cfg.Reorder(o.f)
	}
	return wasInMemory
}

// simplify is the second phase.
func (o *Optimizer) simplify() {
	o.run(LowerExpect)
	o.run(Inline)
	o.simplifyValues()
	if o.run(SCCP) {
		o.simplifyValues()
	}
	if o.run(Inline) { // of calls that have become direct
		o.simplifyValues()
	}
	if o.run(TailCallElim) || o.run(MemCpyOpt) {
		o.simplifyValues()
	}
	o.run(DSE)
	o.run(DCE)
	if o.run(FlattenCFG) {
		o.run(Fold)
	}
	if o.cfg.HasLoops(o.f) && o.run(FinalSROA) {
		o.run(GVN)
	}
	o.run(Loops)
	if o.loopOutcome == loop.Unrolled {
		o.run(Fold)
		o.simplifyValues()
		o.run(MemCpyOpt)
		o.run(DSE)
		o.run(DCE)
		o.run(FlattenCFG)
		o.run(Loops)
	}
	if o.loopOutcome != loop.Unchanged {
		o.run(GVN)
		o.run(Fold)
		o.run(SimplifyCFG)
	}
}

// simplifyValues runs the passes that feed one another, until little is left for them.
func (o *Optimizer) simplifyValues() {
	o.run(SimplifyCFG)
	o.run(SROA)
	o.run(JumpThreading) // what is plain already, which spares most functions a second round
	for round := 1; ; round++ {
		o.run(GVN)
		o.run(Fold)
		o.run(SimplifyCFG)
		threaded := o.run(JumpThreading) && o.cfg.HasThreadedMuch()
		if promoted := o.run(SROA); !threaded && !promoted || round == maxRounds {
			return
		}
	}
}

// finish is the third phase.
func (o *Optimizer) finish() {
	answered := o.run(LowerConstantIntrinsics)
	isRenamed := o.run(FinalSROA) || answered
	if isRenamed {
		o.run(GVN)
	}
	if o.run(InstCombine) || isRenamed { // here alone, so that code is not searched again wherever it is inlined
		o.run(SimplifyCFG)
	}
	if o.Program.Level != O1 {
		o.specialize()
	}
	o.run(DropMarkers)
	o.run(DCE)
	o.run(MarkTailCalls)
}
