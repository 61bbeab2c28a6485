package analysis

import "github.com/gollc/gollc/internal/ir"

// Flow is all that is known about a function's control flow.
type Flow struct {
	Dominators  Dominators
	Loops       Loops
	Frequencies Frequencies
}

// Order finds only Dominators.RPO, for code that is not to be optimised. It leaves no loops and no frequencies.
func (w *Flow) Order(f *ir.Func) {
	w.Dominators.graph, w.Dominators.tree = ir.Graph{}, ir.Cleared(w.Dominators.tree, f.NumBlocks()) // the tree describes nothing
	w.Dominators.searchDepthFirst(f)
	w.Loops.reset(f)
}

// Compute analyses f.
func (w *Flow) Compute(f *ir.Func) {
	w.Dominators.Compute(f)
	w.Loops.Compute(f, &w.Dominators)
	w.Frequencies.Compute(f, &w.Dominators, &w.Loops)
}
