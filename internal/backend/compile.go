package backend

import (
	"github.com/gollc/gollc/internal/analysis"
	"github.com/gollc/gollc/internal/backend/layout"
	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/backend/regalloc"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/ir/attr"
	"github.com/gollc/gollc/internal/rewrite"
	"github.com/gollc/gollc/internal/sdag"
	"github.com/gollc/gollc/internal/sdag/combine"
	"github.com/gollc/gollc/internal/sdag/induction"
)

// Stage names a step of the pipeline.
type Stage string

// The stages of the back end, in order.
const (
	StageLegalize Stage = "legalize"
	StageCombine  Stage = "combine"
	StageSelect   Stage = "select"
	StageRegalloc Stage = "regalloc"
	StageLayout   Stage = "layout"
	StageFrame    Stage = "frame"
	StageExpand   Stage = "expand"
	StagePeephole Stage = "peephole"
	StageRelax    Stage = "relax"
	StagePrint    Stage = "print"
)

// passStages are the stages that change the function, which is all of them but printing.
var passStages = [...]Stage{
	StageLegalize, StageCombine, StageSelect, StageRegalloc, StageLayout,
	StageFrame, StageExpand, StagePeephole, StageRelax,
}

// Compiler is one worker's back end.
type Compiler struct {
	Options   *Options
	Generator Generator
	Control   *rewrite.Control
	// Observe, if set, is called after each stage but the last, and stops the function by returning
	// false. code is nil until selection.
	Observe func(stage Stage, dag *sdag.DAG, code *mir.Func) bool
	// Stage is the stage that is running, or ran last.
	Stage Stage

	checked   attr.Checked
	calls     callChecker
	builder   sdag.Builder
	combiner  combine.Combiner
	flow      analysis.Flow
	reducer   induction.Reducer
	selector  Selector
	code      mir.Func
	allocator regalloc.Allocator
	placer    layout.Placer
}

// Compile appends the assembly for f, which it may change.
func (c *Compiler) Compile(out []byte, f *ir.Func) []byte {
	gen := c.Generator
	optimize := c.Options.Optimizes(f.Global)
	improver, improves := gen.(Improver)
	improves = improves && optimize
	var dag *sdag.DAG
	var code *mir.Func
	c.builder.Control, c.selector.Control = c.Control, c.Control
	for _, c.Stage = range passStages {
		switch c.Stage {
		case StageLegalize:
			c.Options.Checker.Func(f, &c.checked)
			gen.Begin(f)
			if improves {
				improver.ImproveSource(f, c.Control)
			}
			if f.HasRecords() && optimize && c.describer() != nil {
				c.describer().RecordPhis(f)
			}
			dag = c.builder.Build(f, gen, optimize)
		case StageCombine:
			if optimize {
				c.combiner.Granted = c.Options.grantedFlags(f.Global)
				c.combiner.Run(&dag.Func, gen, c.Control)
			}
			c.calls.check(dag, c.Options)
			if optimize {
				c.flow.Compute(&dag.Func)
				c.reducer.Run(&dag.Func, &c.flow, gen, c.Control)
			} else {
				c.flow.Order(&dag.Func)
			}
		case StageSelect:
			code, c.selector.Optimize = &c.code, optimize
			c.beginDescribing(f, optimize)
			c.selector.run(dag, &c.flow, gen, code)
			if improves {
				improver.ImproveSelection(code)
			}
		case StageRegalloc:
			if machine := gen.Machine(); machine != nil {
				c.allocator.Run(code, machine, optimize, c.Options.Verify)
			} else {
				c.allocator.EliminatePhis(code)
			}
			if code.Debug.Follows {
				c.selector.debug.Track(gen.Machine())
			}
		case StageLayout:
			c.placer.Run(code, gen.Machine(), optimize)
		default:
			for _, pass := range gen.LatePasses() {
				if pass.Stage == c.Stage {
					pass.Run(code)
				}
			}
		}
		if c.Observe != nil && !c.Observe(c.Stage, dag, code) {
			return out
		}
	}
	c.Stage = StagePrint
	return gen.Print(out, code)
}
