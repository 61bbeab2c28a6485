package driver

import (
	"bytes"
	"cmp"
	"context"
	"regexp"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/gollc/gollc/internal/backend"
	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/instcombine"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/ir/printer"
	"github.com/gollc/gollc/internal/ir/verify"
	"github.com/gollc/gollc/internal/irparse"
	"github.com/gollc/gollc/internal/opt"
	"github.com/gollc/gollc/internal/rewrite"
	"github.com/gollc/gollc/internal/sdag"
	"github.com/gollc/gollc/internal/view"
)

// function is what a worker leaves behind for one definition.
type function struct {
	done      bool
	err       error
	text      []byte        // its assembly
	body      *printer.Body // in `gollc opt`, its IR
	mentions  []ir.GlobalID // the globals that it names in the source
	needs     []ir.GlobalID // those that its code still names
	remarks   []rewrite.Remark
	snapshots []Snapshot
}

// worker holds one workspace for each stage, which it reuses from function to function.
type worker struct {
	*session
	current   *function
	stage     Stage
	watch     stopwatch
	control   rewrite.Control
	following bool // this is the function of the story
	trace     ir.Trace

	body       ir.Func
	reader     *irparse.BodyReader
	verifier   verify.Verifier
	simplifier opt.Simplifier
	combiner   instcombine.Combiner
	printer    printer.Printer
	backEnd    backend.Compiler
	out        []byte
	ids        []ir.GlobalID // backs the lists in each function
}

// compile takes one function through the whole pipeline.
func (w *worker) compile(g *ir.Global) error {
	f := &w.body
	if err := w.read(g, f); err != nil || g.Linkage == ir.AvailableExternally {
		return err
	}
	w.current.mentions = w.globalsIn(f)
	if !w.finish(StageRead, f, nil) {
		return nil
	}

	if w.config.OptLevel > 0 && !g.Attrs.Has(ir.AttrOptNone) {
		w.simplifier.Optimize(f) // promotion, inlining, clean-up and instcombine
	} else {
		w.simplifier.LowerHints(f)
	}
	if !w.finish(StageSimplify, f, nil) {
		return nil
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
		generator.Canonicalize(f)
	}
	return nil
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

// globalsIn lists the globals that f has constants for.
func (w *worker) globalsIn(f *ir.Func) []ir.GlobalID {
	start := len(w.ids)
	for v := range ir.Value(f.NumValues()) {
		if op := f.Op(v); op == ir.OpGlobal || op == ir.OpBlockAddress {
			if g, _ := f.GlobalRef(v); g != f.Global {
				w.ids = append(w.ids, g.ID)
			}
		}
	}
	return slices.Clip(w.ids[start:])
}

// reset gives the worker fresh workspaces: at first, and after a function that failed or was followed.
func (w *worker) reset() {
	*w = worker{session: w.session, watch: w.watch, control: w.control, reader: w.file.NewBodyReader()}
	w.simplifier = opt.Simplifier{Control: &w.control, Read: w.read, Callees: w.callees, Combine: w.combiner.Run}
	if w.target != nil {
		w.simplifier.Costs = w.target.Costs()
	}
	if w.unit != nil {
		w.backEnd = backend.Compiler{Options: &w.config.Options, Generator: w.unit.NewGenerator(), Control: &w.control, Observe: w.observe}
	}
}

// runWorkers calls work for each of the functions, which are in source order, and returns the error
// of the first that fails. The largest start first, so that the workers end together.
func (s *session) runWorkers(ctx context.Context, functions []*ir.Global, work func(*worker, *ir.Global) error) error {
	queue, count := slices.Clone(functions), cmp.Or(s.config.Jobs, runtime.GOMAXPROCS(0))
	if s.config.Rewrites.Limited {
		count = 1 // the limit counts rewrites in source order
	} else {
		slices.SortFunc(queue, func(a, b *ir.Global) int { return cmp.Compare(b.BodySize, a.BodySize) })
	}
	for len(s.workers) < min(count, len(queue)) {
		s.workers = append(s.workers, &worker{session: s, control: rewrite.Control{Options: s.config.Rewrites}})
	}
	s.clock.lap(StageModule)
	var taken atomic.Int64
	var group sync.WaitGroup
	for _, w := range s.workers {
		group.Go(func() {
			for i := taken.Add(1); i <= int64(len(queue)) && ctx.Err() == nil; i = taken.Add(1) {
				w.process(queue[i-1], work)
			}
		})
	}
	group.Wait()
	s.clock.start(s.config.TimePasses)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	for _, g := range functions {
		if err := s.functions[g.ID].err; err != nil {
			return err
		}
	}
	return nil
}

func (w *worker) process(g *ir.Global, work func(*worker, *ir.Global) error) {
	result := &w.functions[g.ID]
	result.err = protect(func() error {
		if w.reader == nil {
			w.reset()
		}
		w.current, w.stage = result, StageRead
		if w.following = g.Name == w.config.Follow && g.Name != ""; w.following {
			w.result.Story, w.control.Remarks = &view.Story{Function: g.Name}, regexp.MustCompile("")
		}
		w.watch.start(w.config.TimePasses)
		return work(w, g)
	}, g, &w.stage)
	result.done = true
	if w.following {
		w.listRewrites(&w.body)
	} else if w.control.Remarks != nil {
		result.remarks = w.control.TakeRemarks()
	}
	if result.err != nil || w.following {
		w.reader, w.control.Options = nil, w.config.Rewrites
	}
}
