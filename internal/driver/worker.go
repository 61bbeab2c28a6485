package driver

import (
	"bytes"
	"slices"

	"github.com/gollc/gollc/internal/analysis/callgraph"
	"github.com/gollc/gollc/internal/backend"
	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/ir/printer"
	"github.com/gollc/gollc/internal/ir/verify"
	"github.com/gollc/gollc/internal/irparse"
	"github.com/gollc/gollc/internal/opt"
	"github.com/gollc/gollc/internal/rewrite"
	"github.com/gollc/gollc/internal/sdag"
)

// function is what a worker leaves behind for one definition.
type function struct {
	compiled  bool
	err       error
	text      []byte        // its assembly
	body      *printer.Body // in `gollc opt`, its IR
	needs     []ir.GlobalID // the globals that its code names
	remarks   []rewrite.Remark
	snapshots []Snapshot
}

// worker holds one workspace for each stage, which it reuses from function to function.
type worker struct {
	*session
	current   *function
	stage     Stage
	step      int // where in Stages the stage is likely to be
	watch     stopwatch
	control   rewrite.Control
	following bool // this is the function of the story
	trace     ir.Trace

	body      ir.Func
	reader    *irparse.BodyReader
	verifier  verify.Verifier
	optimizer opt.Optimizer
	printer   printer.Printer
	backEnd   backend.Compiler
	out       []byte
	ids       []ir.GlobalID // backs the lists in each function
}

// check reads a function only to find its faults.
func (w *worker) check(g *ir.Global) error { return w.read(g, &w.body) }

// survey reads a function for the optimiser's first phase.
func (w *worker) survey(g *ir.Global) error {
	if err := w.read(g, &w.body); err != nil {
		return err
	}
	w.finish(StageRead, &w.body, nil)
	w.optimizer.Run(&w.body, w.pipeline.Before)
	w.optimizer.Survey(&w.body)
	w.watch.lap(StageSimplify)
	return nil
}

// simplify takes a function through the optimiser's second phase.
func (w *worker) simplify(g *ir.Global) error {
	w.stage = StageSimplify
	w.optimizer.Simplify(g, &w.body)
	w.watch.lap(StageSimplify)
	return nil
}

func (w *worker) compileIfNeeded(g *ir.Global) error {
	if w.program.IsNeeded(g) {
		return w.compile(g)
	}
	defer w.watch.lap(StageRead)
	return w.check(g)
}

// compile takes one function through what is left of the pipeline.
func (w *worker) compile(g *ir.Global) error {
	f := &w.body
	w.current.compiled = true
	if w.program.HasRead(g) {
		w.stage = StageSimplify
	} else if err := w.read(g, f); err != nil || !w.finish(StageRead, f, nil) {
		return err
	}

	w.optimizer.Finish(g, f)
	if !w.finish(StageSimplify, f, nil) {
		return nil
	}

	if w.hasHooks {
		backend.LateHooks.Insert(f, w.result.Triple)
	}
	w.out = w.backEnd.Compile(w.out[:0], f) // legalize, combine, select, regalloc, layout, the late passes, print
	if w.stage == backend.StagePrint {
		w.current.text = bytes.Clone(w.out)
		w.finish(backend.StagePrint, f, nil)
	}
	return nil
}

// read fills f with a body that is valid, and in the form that the target wants.
func (w *worker) read(g *ir.Global, f *ir.Func) error {
	if err := w.reader.Read(g, f); err != nil {
		return err
	}
	if err := w.verifier.Func(f); err != nil {
		return err
	}
	if generator := w.backEnd.Generator; generator != nil {
		w.shadowStack.Lower(f)
		if w.hasHooks {
			backend.EarlyHooks.Insert(f, w.result.Triple)
		}
		generator.Canonicalize(f)
	}
	return nil
}

// heedCancellation abandons the function in hand if the run has been cancelled. It is called after each stage and pass.
func (w *worker) heedCancellation() {
	select {
	case <-w.cancelled:
		panic(ir.Errorf(0, "cancelled")) // the context's own error is reported in its place
	default:
	}
}

// observe follows a function through the back end.
func (w *worker) observe(stage Stage, dag *sdag.DAG, code *mir.Func) bool {
	if stage == backend.StageSelect {
		w.current.needs = w.globalsIn(&dag.Func)
		for _, g := range dag.TypeInfos {
			if g != nil {
				w.current.needs = append(w.current.needs, g.ID)
			}
		}
	}
	return w.finish(stage, &dag.Func, code)
}

// globalsIn lists the globals that f has constants for, or names in assembly.
func (w *worker) globalsIn(f *ir.Func) []ir.GlobalID {
	start := len(w.ids)
	found := func(id ir.GlobalID) { w.ids = append(w.ids, id) }
	for v := range ir.Value(f.NumValues()) {
		if op := f.Op(v); op == ir.OpGlobal || op == ir.OpBlockAddress || op == ir.OpInlineAsm {
			callgraph.InConstant(f, v, found)
		}
	}
	return slices.Clip(w.ids[start:])
}

// reset gives the worker fresh workspaces: at first, and after a function that failed or was followed.
func (w *worker) reset() {
	*w = worker{session: w.session, watch: w.watch, control: w.control, reader: w.file.NewBodyReader()}
	w.optimizer = opt.Optimizer{Program: w.program, Control: &w.control}
	if w.target != nil {
		w.optimizer.Costs = w.target.Costs()
	}
	w.optimizer.Observe = func(opt.Pass, *ir.Func) { w.heedCancellation() }
	if w.config.TimePasses || w.config.Verify || len(w.config.Show) > 0 {
		w.optimizer.Observe = w.finishPass
	}
	if w.unit != nil {
		w.backEnd = backend.Compiler{Options: &w.config.Options, Generator: w.unit.NewGenerator(), Control: &w.control, Observe: w.observe}
	}
}
