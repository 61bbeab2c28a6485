package driver

import (
	"fmt"
	"slices"
	"time"

	"github.com/gollc/gollc/internal/backend"
	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/ir/printer"
	"github.com/gollc/gollc/internal/opt"
	"github.com/gollc/gollc/internal/rewrite"
	"github.com/gollc/gollc/internal/suggest"
	"github.com/gollc/gollc/internal/view"
)

// Stage names a step of the pipeline.
type Stage = backend.Stage

// The stages before the back end's.
const (
	StageModule   Stage = "module" // all that is not done for one function
	StageRead     Stage = "read"
	StageSimplify Stage = "simplify"
)

// Stages lists what a function goes through, in order.
var Stages = [...]Stage{
	StageRead, StageSimplify, backend.StageLegalize, backend.StageCombine,
	backend.StageSelect, backend.StageRegalloc, backend.StageLayout,
	backend.StageFrame, backend.StageExpand, backend.StagePeephole, backend.StageRelax, backend.StagePrint,
}

// Inspection says what to record about the compiler's own work.
type Inspection struct {
	Show       []Stage  // take a snapshot after each of these
	StopAfter  Stage    // if set, the output is each function as this stage leaves it
	Functions  []string // if not empty, the only ones to show
	Follow     string   // the function whose story to tell
	TimePasses bool
}

// Findings answers an [Inspection].
type Findings struct {
	Snapshots []Snapshot
	Story     *view.Story             // as far as it went
	Times     map[Stage]time.Duration // summed over the workers
}

// Snapshot is a function as a stage left it.
type Snapshot struct {
	Function string
	Stage    Stage
	Text     string
}

func (in *Inspection) showsCode() bool {
	return len(in.Show) > 0 || in.StopAfter != "" || in.Follow != ""
}

func (in *Inspection) selects(g *ir.Global) bool {
	return len(in.Functions) == 0 || slices.Contains(in.Functions, g.Name)
}

func (in *Inspection) checkFunctions(m *ir.Module) error {
	for _, name := range slices.Concat(in.Functions, []string{in.Follow}) {
		if name == "" {
			continue
		}
		var defined []string
		for _, g := range m.Globals {
			if g.Kind == ir.GlobalFunction && g.Defined {
				defined = append(defined, g.Name)
			}
		}
		if !slices.Contains(defined, name) {
			return fmt.Errorf("the module defines no function named %q%s", name, suggest.Hint(name, defined))
		}
	}
	return nil
}

// finish ends a stage, and reports whether to go on to the next. code is nil before selection.
func (w *worker) finish(stage Stage, f *ir.Func, code *mir.Func) bool {
	w.heedCancellation()
	w.watch.lap(stage)
	if w.config.Verify || w.config.showsCode() {
		w.inspect(stage, f, code)
	}
	if stage == w.config.StopAfter {
		return false
	}
	if Stages[w.step] != stage {
		w.step = slices.Index(Stages[:], stage)
	}
	w.step = min(w.step+1, len(Stages)-1)
	w.stage = Stages[w.step]
	return true
}

func (w *worker) inspect(stage Stage, f *ir.Func, code *mir.Func) {
	if w.config.Verify && stage == StageSimplify {
		mustHold(w.verifier.Func(f))
	} else if w.config.Verify && (stage == backend.StageLegalize || stage == backend.StageCombine) {
		mustHold(w.verifier.DAG(f))
	}
	shown, last := slices.Contains(w.config.Show, stage), stage == w.config.StopAfter
	if (shown || last) && w.config.selects(f.Global) {
		snapshot := Snapshot{f.Global.Name, stage, w.render(stage, f, code, nil)}
		if shown {
			w.current.snapshots = append(w.current.snapshots, snapshot)
		}
		if last {
			w.current.text = []byte(snapshot.Text)
		}
	}
	if w.following {
		w.follow(stage, f, code)
	}
}

// finishPass ends one of the optimiser's passes, which are the parts of StageSimplify.
func (w *worker) finishPass(pass opt.Pass, f *ir.Func) {
	w.heedCancellation()
	stage := Stage(pass.String())
	w.watch.lap(stage)
	if w.config.Verify {
		w.stage = stage
		mustHold(w.verifier.Func(f))
		w.stage = StageSimplify
	}
	if slices.Contains(w.config.Show, stage) && w.config.selects(f.Global) {
		w.current.snapshots = append(w.current.snapshots, Snapshot{f.Global.Name, stage, printer.Dump(f)})
	}
}

// Passes lists the optimiser's passes, which [Inspection.Show] and [Findings.Times] may name too.
func Passes() (passes []Stage) {
	for pass := range opt.NumPasses {
		passes = append(passes, Stage(pass.String()))
	}
	return passes
}

// mustHold reports invalid code that gollc made itself as a bug, and not as the input's fault.
func mustHold(err error) {
	if err != nil {
		panic("the stage left invalid code: " + err.Error())
	}
}

// render prints the function as a stage left it.
func (w *worker) render(stage Stage, f *ir.Func, code *mir.Func, trace *ir.Trace) string {
	switch {
	case stage == backend.StagePrint:
		return string(w.out)
	case code == nil:
		return printer.DumpTraced(f, trace)
	}
	code.Trace = trace
	return string(code.Dump(nil, w.backEnd.Generator.Machine(), stage != backend.StageSelect))
}

// gatherCounts adds up the rewrites, and warns of one that was disabled in vain, as a misspelt one is.
func (s *session) gatherCounts() {
	s.result.Counts = map[rewrite.Name]int{}
	var fired []string
	for _, w := range s.workers {
		for name, count := range w.control.Counts {
			s.result.Counts[name] += count
			fired = append(fired, string(name))
		}
	}
	for _, name := range s.config.Rewrites.Disabled {
		if s.result.Output != nil && !slices.ContainsFunc(s.workers, func(w *worker) bool { return slices.Contains(w.control.Stopped, name) }) {
			s.warn(fmt.Sprintf("no rewrite named %q applies to this module%s", name, suggest.Hint(string(name), fired)))
		}
	}
}

func (s *session) gatherFindings() {
	for i := range s.functions {
		s.result.Snapshots = append(s.result.Snapshots, s.functions[i].snapshots...)
	}
	s.result.Times = s.clock.totals
	for _, w := range s.workers {
		for stage, spent := range w.watch.totals {
			s.result.Times[stage] += spent
		}
	}
}
