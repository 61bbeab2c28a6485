package opt

import (
	"slices"

	"github.com/gollc/gollc/internal/ir"
)

// This file tells a front end's output from a module that LLVM has optimised. A sample of the functions
// is enough to recognise the second, whose other functions then go straight to the back end.

// sampleSize bounds the functions that are surveyed in a module that needs no optimising.
const sampleSize = 32

// candidates lists the module's own functions that may be optimised.
func (p *Program) candidates() (functions []*ir.Global) {
	for _, g := range p.module.Globals {
		if hasBody(g) && !g.Library && !g.Attrs.Has(ir.AttrOptNone) {
			functions = append(functions, g)
		}
	}
	return functions
}

// sample returns some of the candidates, evenly spread.
func (p *Program) sample() []*ir.Global {
	all := p.candidates()
	some := all[:min(len(all), sampleSize)]
	for i := range some {
		some[i] = all[i*len(all)/len(some)]
	}
	return some
}

// mayForceCalls reports whether some function may have to be inlined, however the module came to be.
func (p *Program) mayForceCalls() bool {
	return slices.ContainsFunc(p.module.Globals, func(g *ir.Global) bool {
		return isLibraryBody(g) || hasBody(g) && g.Attrs.Has(ir.AttrAlwaysInline)
	})
}

func isLibraryBody(g *ir.Global) bool { return hasBody(g) && g.Library && !g.Attrs.Has(ir.AttrOptNone) }

// bearsMarks reports whether a function's header shows the work of LLVM's optimiser.
func bearsMarks(g *ir.Global) bool {
	const inferred = ir.HintNoFree | ir.HintNoSync | ir.HintNoRecurse
	return g.UnnamedAddr == ir.LocalUnnamedAddr || g.Conv == ir.ConvFast && g.Linkage.IsLocal() || g.Attrs.Hints&inferred == inferred
}

// judge decides from some functions, each of which bears marks or has been surveyed, whether the module
// needs optimising, and whether that is because it keeps its variables in memory.
func (p *Program) judge(functions []*ir.Global) (needsWork, isFromSource bool) {
	optimised, inMemory, hasForcedCall := 0, 0, false
	for _, g := range functions {
		switch fn := &p.functions[g.ID]; {
		case fn.hadVariables && !fn.looksOptimised: // a front end may write the marks itself
			inMemory++
		case bearsMarks(g) || fn.looksOptimised:
			optimised++
		case fn.wasInMemory:
			inMemory++
		}
		hasForcedCall = hasForcedCall || p.functions[g.ID].hasForcedCall
	}
	isFromSource = inMemory > optimised/16 // LLVM too leaves a variable in memory now and then
	return isFromSource || hasForcedCall || p.Level == O3 || p.PrintsIR || 2*optimised < len(functions), isFromSource
}
