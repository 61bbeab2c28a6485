package opt

import (
	"slices"
	"sync"

	"github.com/gollc/gollc/internal/analysis/callgraph"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/libcall"
	"github.com/gollc/gollc/internal/opt/cfg"
	"github.com/gollc/gollc/internal/opt/inline"
	"github.com/gollc/gollc/internal/opt/summary"
)

// Level says how hard to optimise, and for what.
type Level uint8

// The levels.
const (
	O0 Level = iota
	O1
	O2
	O3
	Os
	Oz
)

// Options are the choices for one module.
type Options struct {
	Level Level
	// PrintsIR says that the result is IR, whose attributes the passes cannot change.
	PrintsIR bool
	// OnlyInlines leaves out every other pass.
	OnlyInlines bool
}

// Program is what the workers know of a module. Ask it for one batch of functions after another, and between
// two questions take each function of the batch through the phase in question.
type Program struct {
	Options
	module    *ir.Module
	functions []function // by GlobalID
	uses      []useKind  // by GlobalID: all that is done with it

	numWritten   int // globals; those after them are tables
	stage        stage
	isWhole      bool // the module is optimised as a whole
	isFromSource bool // its functions kept their variables in memory
	isInterposed bool // by the module's flag, any symbol that is not dso_local may be replaced
	reach        *callgraph.Reach
	tables       map[cfg.Table]*ir.Global
	waiting      []*ir.Global // the last batch that the search asked for
}

type stage uint8

const (
	starting stage = iota
	sampling
	judging
	surveying
	simplifying
)

// function is what the phases leave for one definition.
type function struct {
	// What the survey finds.
	isSurveyed, looksOptimised, hasForcedCall bool

	hadVariables bool // see [sroa.HasVariables]
	wasInMemory  bool // anything at all has left memory
	isAcyclic    bool
	mentions     []mention
	passed       []summary.Leaf // see mention
	tables       []cfg.Table
	written      inline.Callee // as the survey left it

	// What the plan decides.
	height              int32 // it sees the outcome of those that are lower; 0 if it is not needed
	isRecursive, isOnce bool
	isDeferred          bool           // it is inlined as written, and simplified only if that leaves a call
	isCallback          bool           // it is small and its address is taken: one who could not plan to wait for it inlines it as written
	arguments           []summary.Leaf // that every call passes
	done                *sync.WaitGroup

	// What simplifying leaves.
	simplified inline.Callee
	summary    summary.Summary
	needs      []mention
}

// NewProgram prepares a module, before any of its bodies is read.
func NewProgram(m *ir.Module, options Options) *Program {
	p := &Program{Options: options, module: m, numWritten: len(m.Globals)}
	if options.Level == O0 {
		return p
	}
	p.functions, p.isInterposed = make([]function, len(m.Globals)), m.Flag("SemanticInterposition").Int != 0
	if !options.OnlyInlines {
		libcall.Annotate(m)
	}
	if options.Level == Os || options.Level == Oz {
		weighSize(m, options.Level)
	}
	return p
}

// weighSize gives every function the attributes that ask for small code, which the back end reads too.
func weighSize(m *ir.Module, level Level) {
	changed := map[*ir.FuncAttrs]*ir.FuncAttrs{}
	for _, g := range m.Globals {
		if !hasBody(g) || g.Attrs.Has(ir.AttrOptNone) {
			continue
		}
		if changed[g.Attrs] == nil {
			attrs := *g.Attrs
			attrs.Attr |= ir.AttrOptSize
			if level == Oz {
				attrs.Attr |= ir.AttrMinSize
			}
			changed[g.Attrs] = &attrs
		}
		g.Attrs = changed[g.Attrs]
	}
}

func hasBody(g *ir.Global) bool { return g.Kind == ir.GlobalFunction && g.Defined }

// ToSurvey returns the next functions for [Optimizer.Survey], and in the end none.
func (p *Program) ToSurvey() (batch []*ir.Global) {
	if p.Level == O0 {
		return nil
	}
	if p.stage == starting {
		p.stage = sampling
		if batch = p.sample(); len(batch) > 0 {
			return batch
		}
	}
	if p.stage == sampling {
		needsWork, isFromSource := p.judge(p.sample())
		if !needsWork && !p.mayForceCalls() {
			return nil
		}
		p.stage = judging
		isKnown := func(g *ir.Global) bool { return p.HasRead(g) || bearsMarks(g) && !isFromSource }
		if batch = slices.DeleteFunc(p.candidates(), isKnown); len(batch) > 0 {
			return batch
		}
	}
	if p.stage == judging {
		p.isWhole, p.isFromSource = p.judge(p.candidates())
		p.isWhole = p.isWhole || slices.ContainsFunc(p.module.Globals, isLibraryBody)
		p.stage, p.reach = surveying, p.Roots()
	}
	if !p.isWhole {
		return nil
	}
	return p.unreached(func(fn *function) ([]mention, bool) { return fn.mentions, fn.isSurveyed })
}

// unreached follows what the needed functions name, and returns those for which that is not known yet.
func (p *Program) unreached(namedBy func(*function) ([]mention, bool)) (batch []*ir.Global) {
	follow := func(g *ir.Global) {
		mentions, isKnown := namedBy(&p.functions[g.ID])
		for _, m := range mentions {
			p.reach.Mark(m.id)
		}
		if !isKnown {
			batch = append(batch, g)
		}
	}
	for _, g := range p.waiting {
		follow(g)
	}
	batch = batch[:0]
	for g := range p.reach.Functions(p.stage == surveying || p.PrintsIR) {
		follow(g)
	}
	slices.SortFunc(batch, func(a, b *ir.Global) int { return int(a.ID) - int(b.ID) })
	p.waiting = batch
	return batch
}

// ToSimplify returns the next functions for [Optimizer.Simplify], and in the end none. Workers must start
// them in order, since each may wait for earlier ones. The first call may add variables to the module.
func (p *Program) ToSimplify() []*ir.Global {
	if !p.isWhole {
		return nil
	}
	if p.stage == surveying {
		p.stage = simplifying
		batch := p.plan()
		p.reach = p.Roots()
		if len(batch) > 0 {
			return batch
		}
	}
	batch := p.unreached(func(fn *function) ([]mention, bool) { return fn.needs, fn.simplified.Body != nil })
	if len(batch) == 0 {
		p.publish()
	}
	return batch
}

// publish tells the back end which parameters are only read, so that a GPU may load through its constant cache.
func (p *Program) publish() {
	for _, g := range p.module.Globals {
		s := &p.functions[g.ID].summary
		for i, param := range s.Params {
			if attrs := &g.Params[i]; i+1 != s.Returned && !attrs.Has(ir.AttrReadNone) && !attrs.Hints.Has(ir.HintWriteOnly|ir.HintWritable) {
				attrs.Attr |= param.Attr & ir.AttrReadOnly
			}
		}
	}
}

// IsNeeded reports whether a function may have to be emitted, once there is nothing more to simplify.
func (p *Program) IsNeeded(g *ir.Global) bool {
	if g.Linkage == ir.AvailableExternally && !p.PrintsIR {
		return false
	}
	return p.isWhole && p.reach.Live[g.ID] || !p.isWhole && !g.Library
}

// HasRead reports whether a function has been through the survey.
func (p *Program) HasRead(g *ir.Global) bool { return p.Level != O0 && p.functions[g.ID].isSurveyed }

// Roots returns a search that starts from the globals that must be emitted whatever refers to them.
//
// Like llc, gollc emits a definition that nothing uses. It drops those that optimising has left without
// a use, and in a front end's output all that no other module can need.
func (p *Program) Roots() *callgraph.Reach {
	m, reach := p.module, callgraph.NewReach(p.module)
	for _, g := range m.Globals {
		if g.Defined && !g.Library && (g.Linkage != ir.AvailableExternally || p.PrintsIR) && !p.isDispensable(g) {
			reach.Mark(g.ID)
		}
	}
	for _, line := range m.Asm {
		callgraph.InAssembly(m, line, reach.Mark)
	}
	return reach
}

func (p *Program) isDispensable(g *ir.Global) bool {
	switch {
	case !p.isWhole || p.OnlyInlines || p.PrintsIR && g.Kind != ir.GlobalFunction:
		return false
	case int(g.ID) >= p.numWritten:
		return true
	case !g.Linkage.IsLocal() && g.Linkage != ir.LinkOnceODR && g.Linkage != ir.LinkOnce, isPinned(g):
		return false
	}
	return p.isFromSource || p.stage == simplifying && g.Kind == ir.GlobalFunction && p.uses[g.ID]&called != 0
}

// isPinned reports whether a global may be used in ways that the IR does not show.
func isPinned(g *ir.Global) bool {
	return g.Section != "" && g.Kind != ir.GlobalFunction || g.Function != nil && g.Conv == ir.ConvPTXKernel || libcall.MayBeCalledLater(g.Name)
}
