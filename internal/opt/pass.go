package opt

import (
	"slices"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/opt/sroa"
)

// Pass names a pass.
type Pass uint8

// The passes.
const (
	SROA Pass = iota
	FinalSROA
	LowerExpect
	LowerConstantIntrinsics
	SimplifyCFG
	FlattenCFG
	Inline
	GVN
	SCCP
	Fold
	InstCombine
	JumpThreading
	TailCallElim
	MarkTailCalls
	MemCpyOpt
	DSE
	DCE
	DropMarkers
	Loops
	LoopSimplify
	LoopRotate
	LICM
	IndVars
	LoopDeletion
	LoopIdiom
	LoopUnswitch
	LoopUnrollFull
	LoopVectorize
	LoopUnroll
	SLPVectorize
	NumPasses
)

var passNames = [NumPasses]string{
	SROA: "sroa", FinalSROA: "sroa-copies", LowerExpect: "lower-expect", LowerConstantIntrinsics: "lower-constant-intrinsics",
	SimplifyCFG: "clean-cfg", FlattenCFG: "simplifycfg", Inline: "inline", GVN: "gvn", InstCombine: "instcombine",
	SCCP: "sccp", Fold: "fold", JumpThreading: "jump-threading", TailCallElim: "tailcallelim", MarkTailCalls: "mark-tail-calls", MemCpyOpt: "memcpyopt", DSE: "dse",
	DCE: "dce", DropMarkers: "drop-assumes", Loops: "loops", LoopSimplify: "loop-simplify", LoopRotate: "loop-rotate", LICM: "licm",
	IndVars: "indvars", LoopDeletion: "loop-deletion", LoopIdiom: "loop-idiom", LoopUnswitch: "simple-loop-unswitch",
	LoopUnrollFull: "loop-unroll-full", LoopVectorize: "loop-vectorize", LoopUnroll: "loop-unroll", SLPVectorize: "slp-vectorizer",
}

func (p Pass) String() string { return passNames[p] }

// run runs a pass on the function in hand, and reports whether it has changed anything that others could use.
func (o *Optimizer) run(pass Pass) (changed bool) {
	switch f := o.f; pass {
	case SROA:
		changed = o.sroa.Run(f, o.Control, sroa.Early)
	case FinalSROA:
		changed = o.sroa.Run(f, o.Control, sroa.Final)
		changed = o.memory.LowerSmallCopies(f) || changed
	case LowerExpect:
		lowerExpectations(f)
	case LowerConstantIntrinsics:
		changed = o.answerQuestions()
	case SimplifyCFG:
		changed = o.cfg.Clean(f)
	case FlattenCFG:
		changed = o.cfg.Flatten(f)
	case Inline:
		changed = o.inlineCalls()
	case SCCP:
		changed = o.cfg.HasLoops(f) && o.constants.Run(f, o.Control, o.cfg.IsHeader)
	case GVN:
		changed = o.values.Run(f, o.Control, &o.aliases)
	case Fold:
		changed = o.combiner.RunQuick(f, o.Control)
	case InstCombine:
		changed = o.combiner.Run(f, o.Control)
	case JumpThreading:
		changed = o.cfg.Thread(f)
	case TailCallElim:
		changed = o.cfg.LoopRecursion(f, &o.aliases)
	case MarkTailCalls:
		o.cfg.MarkTailCalls(f, &o.aliases)
	case MemCpyOpt:
		changed = o.memory.ForwardCopies(f)
	case DSE:
		changed = o.memory.RemoveStores(f)
	case DCE:
		o.cfg.RemoveDead(f)
	case DropMarkers:
		dropMarkers(f, ir.Assume, ir.ScopeDecl)
	case LoopVectorize:
		changed = o.vectorizeLoops()
	case LoopUnroll:
		changed = o.unrollLoops()
	case SLPVectorize:
		changed = o.vectorizeLines()
	default:
		changed = o.simplifyLoops(scalarLoopPasses[pass])
	}
	o.observe(pass)
	return changed
}

func (o *Optimizer) observe(pass Pass) {
	if o.Observe != nil {
		o.Observe(pass, o.f)
	}
}

// start makes f the function in hand.
func (o *Optimizer) start(f *ir.Func) {
	o.f, o.settled = f, 0
	o.combiner.Forget()
	o.cfg.Tables = o.Program.tables
	if o.loops.Tidy == nil {
		o.cfg.Control, o.memory.Control, o.memory.Aliases = o.Control, o.Control, &o.aliases
		o.inliner.Costs = o.Costs
		o.loops.Control, o.loops.Costs, o.loops.Tidy, o.loops.Sweep = o.Control, o.Costs, o.cfg.Clean, o.cfg.RemoveDead
	}
}

func dropMarkers(f *ir.Func, ids ...ir.IntrinsicID) {
	if !f.HasCallOf(ids...) {
		return
	}
	for v := range ir.Value(f.NumValues()) {
		if f.Op(v) == ir.OpIntrinsic && slices.Contains(ids, f.Call(v).Intrinsic) {
			f.Erase(v)
		}
	}
}
