package driver

import (
	"cmp"
	"context"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/rewrite"
)

// task is what a worker does with one function.
type task func(*worker, *ir.Global) error

// optimizeModule takes the module through the phases of the optimiser that come before any function is finished.
func (s *session) optimizeModule(ctx context.Context, survey task) error {
	for batch := s.program.ToSurvey(); len(batch) > 0; batch = s.program.ToSurvey() {
		if err := s.runLargestFirst(ctx, batch, survey); err != nil {
			// The batches are not in source order, so an earlier function may be at fault too.
			return cmp.Or(s.runLargestFirst(ctx, s.ownFunctions(), (*worker).check), err)
		}
	}
	for batch := s.program.ToSimplify(); len(batch) > 0; batch = s.program.ToSimplify() {
		if err := s.admitNewGlobals(); err != nil {
			return err
		}
		s.runInOrder(ctx, batch, (*worker).simplify)
		if err := s.firstError(ctx, batch); err != nil {
			return err
		}
	}
	return nil
}

// admitNewGlobals shows the module to its target again if the optimiser has added to it. Nothing has been compiled yet.
func (s *session) admitNewGlobals() (err error) {
	m := s.file.Module
	if len(s.functions) == len(m.Globals) {
		return nil
	}
	s.functions = ir.Extended(s.functions, len(m.Globals))
	if s.unit != nil {
		if s.unit, err = s.target.Open(m); err != nil {
			return err
		}
		for _, w := range s.workers {
			w.backEnd.Generator = s.unit.NewGenerator()
		}
	}
	return nil
}

// compileFunctions compiles the functions that are needed, and then those that the back end turns out to
// call. It returns the globals that are emitted or referred to.
func (s *session) compileFunctions(ctx context.Context) (live []bool, err error) {
	if err := s.optimizeModule(ctx, (*worker).survey); err != nil {
		return nil, err
	}
	if err := s.runLargestFirst(ctx, s.functionsToFinish(), (*worker).compileIfNeeded); err != nil {
		return nil, err
	}
	for {
		live, missing := s.findLive()
		if len(missing) == 0 {
			return live, nil
		}
		if err := s.runLargestFirst(ctx, missing, (*worker).compile); err != nil {
			return nil, err
		}
	}
}

// ownFunctions lists the functions that the module defines, in source order.
func (s *session) ownFunctions() []*ir.Global {
	return s.definitions(func(g *ir.Global) bool { return !g.Library })
}

// functionsToFinish lists the functions that are needed, and those that have yet to be checked.
func (s *session) functionsToFinish() []*ir.Global {
	return s.definitions(func(g *ir.Global) bool { return s.program.IsNeeded(g) || !g.Library && !s.program.HasRead(g) })
}

func (s *session) definitions(wanted func(*ir.Global) bool) (functions []*ir.Global) {
	for _, g := range s.file.Module.Globals {
		if g.Kind == ir.GlobalFunction && g.Defined && wanted(g) {
			functions = append(functions, g)
		}
	}
	return functions
}

// runLargestFirst does a task for each of the functions, which are in source order, and returns the error
// of the first that fails. The large ones start first, so that the workers end together. The rest keep their
// order, since neighbours share much of what they read.
func (s *session) runLargestFirst(ctx context.Context, functions []*ir.Global, work task) error {
	queue := functions
	if !s.config.Rewrites.Limited {
		queue = largeFirst(functions, s.config.numWorkers())
	}
	s.runInOrder(ctx, queue, work)
	return s.firstError(ctx, functions)
}

func (c *Config) numWorkers() int { return cmp.Or(c.Jobs, runtime.GOMAXPROCS(0)) }

func largeFirst(functions []*ir.Global, workers int) []*ir.Global {
	const partsOfShare = 128 // a function is large if it is more than one of these
	total := 0
	for _, g := range functions {
		total += g.BodySize
	}
	queue, small := make([]*ir.Global, 0, len(functions)), total/workers/partsOfShare
	for _, g := range functions {
		if g.BodySize > small {
			queue = append(queue, g)
		}
	}
	slices.SortFunc(queue, func(a, b *ir.Global) int { return cmp.Compare(b.BodySize, a.BodySize) })
	for _, g := range functions {
		if g.BodySize <= small {
			queue = append(queue, g)
		}
	}
	return queue
}

// runInOrder has the workers start a task for each function in turn.
func (s *session) runInOrder(ctx context.Context, queue []*ir.Global, work task) {
	count := min(s.config.numWorkers(), len(queue))
	if s.config.Rewrites.Limited {
		count = min(count, 1) // the limit counts rewrites in one order
	}
	for len(s.workers) < count {
		s.workers = append(s.workers, &worker{session: s, control: rewrite.Control{Options: s.config.Rewrites}})
	}
	s.clock.lap(StageModule)
	s.cancelled = ctx.Done()
	var taken atomic.Int64
	var group sync.WaitGroup
	for _, w := range s.workers[:count] {
		group.Go(func() {
			for ctx.Err() == nil { // what is taken must be done, since others may wait for it
				i := taken.Add(1)
				if i > int64(len(queue)) {
					return
				}
				w.process(queue[i-1], work)
			}
		})
	}
	group.Wait()
	s.clock.start(s.config.TimePasses)
}

func (s *session) firstError(ctx context.Context, functions []*ir.Global) error {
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

// process does a task, and records its error and remarks.
func (w *worker) process(g *ir.Global, work task) {
	result := &w.functions[g.ID]
	result.err = protect(func() error {
		if w.reader == nil {
			w.reset()
		}
		w.current, w.stage = result, StageRead
		if w.following = g.Name == w.config.Follow && g.Name != ""; w.following {
			w.beginStory(g)
		}
		w.watch.start(w.config.TimePasses)
		return work(w, g)
	}, g, &w.stage)
	if w.following {
		w.listRewrites(&w.body)
	} else if w.control.Remarks != nil {
		result.remarks = append(result.remarks, w.control.TakeRemarks()...)
	}
	if result.err != nil || w.following {
		w.reader, w.control.Options = nil, w.config.Rewrites
	}
}
