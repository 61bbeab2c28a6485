package driver

import (
	"cmp"
	"context"

	"github.com/gollc/gollc/internal/backend"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/ir/printer"
	"github.com/gollc/gollc/internal/irparse"
	"github.com/gollc/gollc/internal/opt"
)

// Optimize runs passes over a module, for any triple and data layout, and gives the result as IR.
// Its errors are those of [Compile].
func Optimize(ctx context.Context, in Input, config Config, pipeline opt.Pipeline, layout string) (*Result, error) {
	s := newSession(in, config)
	s.pipeline = pipeline
	return s.run(func() error {
		err := s.read(irparse.Options{KeepText: true, Layout: func(moduleTriple, stated string) (string, error) {
			if s.target = s.namedTarget(moduleTriple); s.target == nil {
				return cmp.Or(layout, stated), nil
			}
			return cmp.Or(layout, stated, s.target.DataLayout("")), nil
		}})
		if err != nil {
			return err
		}
		if err := s.optimizeModule(ctx, (*worker).survey); err != nil {
			return err
		}
		for _, g := range s.ownFunctions() {
			g.Notes.Dropped = !s.program.IsNeeded(g)
		}
		if err := s.runLargestFirst(ctx, s.definitions(func(*ir.Global) bool { return true }), (*worker).print); err != nil {
			return err
		}
		bodies := make([]*printer.Body, len(s.functions))
		for id := range bodies {
			bodies[id] = s.functions[id].body
		}
		m := s.file.Module
		m.Triple = cmp.Or(config.Triple, m.Triple)
		s.result.Output = Text{printer.Module(nil, m, bodies)}
		return nil
	})
}

// namedTarget returns the target that the module or the flags name, or nil if they name none that gollc knows.
func (s *session) namedTarget(moduleTriple string) backend.Target {
	if t, err := s.config.ChooseTriple(moduleTriple); err == nil && cmp.Or(s.config.Triple, moduleTriple) != "" {
		if target, err := newTarget(t, &s.config.Options); err == nil {
			return target
		}
	}
	return nil
}

// print finishes a function, and prints it if it is still needed.
func (w *worker) print(g *ir.Global) error {
	f := &w.body
	if !w.program.HasRead(g) {
		if err := w.read(g, f); err != nil {
			return err
		}
		w.finish(StageRead, f, nil)
		w.optimizer.Run(f, w.pipeline.Before)
	}
	if w.pipeline.Level != opt.O0 {
		if g.Notes.Dropped {
			return nil
		}
		w.optimizer.Finish(g, f)
		w.optimizer.Run(f, w.pipeline.After)
	}
	w.finish(StageSimplify, f, nil)
	w.stage = backend.StagePrint
	w.current.body = w.printer.Body(f)
	w.watch.lap(backend.StagePrint)
	return nil
}
