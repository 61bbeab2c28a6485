package analysis

import "github.com/gollc/gollc/internal/ir"

// Flow is all that is known about a function's control flow.
type Flow struct {
	Dominators  Dominators
	Loops       Loops
	Frequencies Frequencies
}

// Compute analyses f.
func (w *Flow) Compute(f *ir.Func) {
	w.Dominators.Compute(f)
	w.Loops.Compute(f, &w.Dominators)
	w.Frequencies.Compute(f, &w.Dominators, &w.Loops)
}
