package opt

import (
	"slices"

	"github.com/gollc/gollc/internal/analysis"
	"github.com/gollc/gollc/internal/ir"
)

// Limits on hoisting. Each hoisted value holds a register throughout the loop.
const (
	maxHoistedPerLoop = 8
	maxLoopStores     = 16 // that a load is compared with
	maxHoistedDepth   = 4  // of the operands that move with an instruction
	maxHoistedLevels  = 3  // of loops that one instruction leaves
	minHoistedShare   = 0.2
)

type hoister struct {
	loops []loopSummary // by Loop
}

// loopSummary describes a loop together with those inside it.
type loopSummary struct {
	stores    [maxLoopStores]ir.Value
	numStores int
	clobbers  bool // it may write anywhere
	calls     bool
	hoisted   int
	preheader ir.Block // NoBlock unless it has one way in
}

// HoistInvariants moves arithmetic and loads that are the same on every trip out of loops that
// make no calls. Across a call, the value would cost more to keep than to compute again.
func (s *Simplifier) HoistInvariants(f *ir.Func) {
	s.prune(f)
	if s.loops.Compute(f, &s.dom); s.loops.Count() == 0 {
		return
	}
	if s.addPreheaders(f) {
		s.reorder(f)
		s.loops.Compute(f, &s.dom)
	}
	s.freq.Compute(f, &s.dom, &s.loops)
	s.summarizeLoops(f)
	for _, b := range s.dom.RPO {
		loop := s.loops.Of(b)
		if loop == analysis.NoLoop || !s.isHot(b) {
			continue
		}
		isCertain := b == s.loops.Header(loop)
		for v := range f.Instrs(b) {
			isCertain = isCertain && (!f.HasEffect(v) || isSimpleAccess(f, v))
			if isWorthHoisting(f, v) {
				s.hoistOutwards(f, v, isCertain)
			}
		}
	}
}

// isHot reports whether b runs on a fair share of the trips round its loop.
func (s *Simplifier) isHot(b ir.Block) bool {
	return s.freq.Of(b) >= minHoistedShare*s.freq.Of(s.loops.Header(s.loops.Of(b)))
}

// entryOf returns the only edge into a loop, or one with NoBlock.
func (s *Simplifier) entryOf(f *ir.Func, loop analysis.Loop) (entry ir.Edge) {
	for _, e := range f.Block(s.loops.Header(loop)).Preds {
		if s.loops.Contains(loop, e.Block) {
			continue
		}
		if entry.Block != ir.NoBlock || !s.loops.IsReducible(loop) {
			return ir.Edge{}
		}
		entry = e
	}
	return entry
}

func (s *Simplifier) addPreheaders(f *ir.Func) (added bool) {
	for loop := analysis.Loop(1); int(loop) <= s.loops.Count(); loop++ {
		if e := s.entryOf(f, loop); e.Block != ir.NoBlock && isConditional(f.Op(f.Terminator(e.Block))) {
			f.SplitEdge(e.Block, int(e.Index))
			added = true
		}
	}
	return added
}

func (summary *loopSummary) addStore(store ir.Value) {
	if summary.numStores == maxLoopStores {
		summary.clobbers = true
		return
	}
	summary.stores[summary.numStores] = store
	summary.numStores++
}

func (s *Simplifier) summarizeLoops(f *ir.Func) {
	h := &s.hoister
	h.loops = ir.Cleared(h.loops, s.loops.Count()+1)
	for _, b := range s.dom.RPO {
		if s.loops.Of(b) == analysis.NoLoop {
			continue
		}
		summary := &h.loops[s.loops.Of(b)]
		for v := range f.Instrs(b) {
			if op := f.Op(v); op == ir.OpStore && isSimpleAccess(f, v) {
				summary.addStore(v)
			} else {
				summary.clobbers = summary.clobbers || f.MayWrite(v)
				summary.calls = summary.calls || (op == ir.OpCall || op == ir.OpInvoke) && s.isHot(b)
			}
		}
	}
	for loop := analysis.Loop(1); int(loop) <= s.loops.Count(); loop++ {
		summary, parent := &h.loops[loop], &h.loops[s.loops.Parent(loop)]
		if e := s.entryOf(f, loop); f.Op(f.Terminator(e.Block)) == ir.OpBr {
			summary.preheader = e.Block
		}
		parent.clobbers, parent.calls = parent.clobbers || summary.clobbers, parent.calls || summary.calls
		for _, store := range summary.stores[:summary.numStores] {
			parent.addStore(store)
		}
	}
}

// isWorthHoisting reports whether v costs anything where it is. What folds into its user does not.
func isWorthHoisting(f *ir.Func, v ir.Value) bool {
	switch f.Op(v) {
	case ir.OpLoad:
		return true
	case ir.OpGEP:
		_, isOffset := constantStep(f, v)
		return !isOffset
	case ir.OpICmp, ir.OpFCmp, ir.OpTrunc, ir.OpPtrToInt, ir.OpIntToPtr, ir.OpBitcast, ir.OpFreeze, ir.OpExtractValue:
		return false
	}
	return isSpeculatable(f, v)
}

// hoistOutwards moves v out of as many loops as it can. If isCertain, v runs whenever its loop is entered.
func (s *Simplifier) hoistOutwards(f *ir.Func, v ir.Value, isCertain bool) {
	for range maxHoistedLevels {
		loop := s.loops.Of(f.Node(v).Block)
		summary := &s.hoister.loops[loop]
		if summary.preheader == ir.NoBlock || summary.calls || summary.hoisted >= maxHoistedPerLoop ||
			f.Op(v) == ir.OpLoad && !canHoistLoad(f, v, summary, isCertain) ||
			!s.hasInvariantArgs(f, v, loop, 0) || !s.Control.Allow(hoistInvariant, f, v) {
			return
		}
		if s.hoist(f, v, loop, summary.preheader) == 0 {
			summary.hoisted++
		}
		isCertain = false
	}
}

func canHoistLoad(f *ir.Func, load ir.Value, summary *loopSummary, isCertain bool) bool {
	if summary.clobbers || !isSimpleAccess(f, load) {
		return false
	}
	at := locate(f, load)
	size, isKnown := objectSize(f, at.base)
	isSafe := isKnown && at.start >= 0 && at.end <= size && !f.Type(load).IsVector() // a vector may trap if misaligned
	return (isCertain || isSafe) &&
		!slices.ContainsFunc(summary.stores[:summary.numStores], func(store ir.Value) bool { return mayOverlap(f, at, locate(f, store)) })
}

func (s *Simplifier) isInLoop(f *ir.Func, v ir.Value, loop analysis.Loop) bool {
	return !f.IsConstant(v) && s.loops.Contains(loop, f.Node(v).Block)
}

func (s *Simplifier) hasInvariantArgs(f *ir.Func, v ir.Value, loop analysis.Loop, depth int) bool {
	return !slices.ContainsFunc(f.Args(v), func(arg ir.Value) bool {
		return s.isInLoop(f, arg, loop) && (depth == maxHoistedDepth || !isSpeculatable(f, arg) || !s.hasInvariantArgs(f, arg, loop, depth+1))
	})
}

// hoist moves v and the operands that it needs to the preheader. It returns how many values that
// were hoisted before, and had v as their one user, no longer live in the loop.
func (s *Simplifier) hoist(f *ir.Func, v ir.Value, loop analysis.Loop, preheader ir.Block) (freed int) {
	for _, arg := range f.Args(v) {
		if s.isInLoop(f, arg, loop) {
			freed += s.hoist(f, arg, loop, preheader)
		} else if f.Node(arg).Block == preheader && f.HasOneUse(arg) {
			freed++
		}
	}
	f.Unlink(v)
	f.Insert(v, preheader, f.Terminator(preheader))
	return freed
}
