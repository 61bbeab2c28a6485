package rewrite

import (
	"github.com/gollc/gollc/internal/analysis"
	"github.com/gollc/gollc/internal/ir"
)

// context is what holds where the node being visited runs. The optimiser follows conditions through
// the whole dominator tree; the folds only look at the nearest few.
type context struct {
	facts       analysis.Facts
	hasFacts    bool
	assumptions []ir.Value // the calls of llvm.assume, block by block
	firstOf     []uint32   // by Block: 1 + the position of its first, or 0; empty if there are none
}

// Limits on the search for conditions.
const (
	maxBranches    = 3
	maxAssumptions = 4 // of each block
)

func (e *Engine) findAssumptions() {
	e.assumptions, e.firstOf, e.hasFacts = e.assumptions[:0], e.firstOf[:0], false
	if !e.Thorough || !e.HasCallOf(ir.Assume) {
		return
	}
	for i := len(e.stack) - 1; i >= 0; i-- {
		if v := e.stack[i]; e.IntrinsicOf(v) == ir.Assume {
			e.assumptions, e.firstOf = append(e.assumptions, v), ir.Extended(e.firstOf, e.NumBlocks())
			if first := &e.firstOf[e.Node(v).Block]; *first == 0 {
				*first = uint32(len(e.assumptions))
			}
		}
	}
}

// Facts answers questions about values as the node being visited sees them.
func (e *Engine) Facts() *analysis.Facts {
	if e.hasFacts {
		return &e.facts
	}
	e.facts, e.hasFacts = analysis.Facts{Func: e.Func}, true
	block := e.Node(e.root).Block
	if !e.Thorough || block == ir.NoBlock {
		return &e.facts
	}
	e.assumeIn(block)
	for range maxBranches {
		preds := e.Block(block).Preds
		if len(preds) != 1 {
			break
		}
		e.facts.AssumeEdge(preds[0])
		block = preds[0].Block
		e.assumeIn(block)
	}
	if block != e.Entry() {
		e.assumeIn(e.Entry())
	}
	return &e.facts
}

func (e *Engine) assumeIn(b ir.Block) {
	if int(b) >= len(e.firstOf) || e.firstOf[b] == 0 {
		return
	}
	calls := e.assumptions[e.firstOf[b]-1:]
	for _, call := range calls[:min(len(calls), maxAssumptions)] {
		if e.Node(call).Block == b && (e.Node(e.root).Block != b || e.Precedes(call, e.root)) {
			e.facts.Assume(e.Arg(call, 0), true)
		}
	}
}

// Known returns the known bits of v, by the means that the engine is set to use.
func (e *Engine) Known(v ir.Value) analysis.Known {
	if t := e.Type(v); e.Thorough && t.IsInt() && t.Bits() <= 64 {
		return e.Facts().Of(v).Known
	}
	return analysis.KnownBits(e.Func, v)
}
