package driver

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/gollc/gollc/internal/backend"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/ir/printer"
	"github.com/gollc/gollc/internal/irparse"
	"github.com/gollc/gollc/internal/opt/loop"
	"github.com/gollc/gollc/internal/suggest"
)

// Pass is a part of the middle end that `gollc opt` can run by itself.
type Pass struct {
	names string // LLVM's names for the passes that it stands in for
	run   func(*worker, *ir.Func)
}

var passes = []Pass{
	{"default", func(w *worker, f *ir.Func) { w.simplifier.Optimize(f) }},
	{"instcombine", func(w *worker, f *ir.Func) { w.combiner.Run(f, &w.control) }},
	{"mem2reg sroa", func(w *worker, f *ir.Func) { w.simplifier.Promote(f) }},
	{"simplifycfg", func(w *worker, f *ir.Func) { w.simplifier.FormSelects(f) }},
	{"dce adce", func(w *worker, f *ir.Func) { w.simplifier.RemoveDead(f) }},
	{"early-cse gvn", func(w *worker, f *ir.Func) { w.simplifier.ShareCommon(f) }},
	{"inline always-inline", func(w *worker, f *ir.Func) { w.simplifier.Inline(f) }},
	{"jump-threading", func(w *worker, f *ir.Func) { w.simplifier.ThreadJumps(f) }},
	{"loop-simplify", loopPass(0)},
	{"loop-rotate", loopPass(loop.Rotation)},
	{"licm", loopPass(loop.Motion)},
	{"indvars", loopPass(loop.Counters)},
	{"loop-deletion", loopPass(loop.Deletion)},
	{"loop-idiom", loopPass(loop.Idioms)},
	{"simple-loop-unswitch", loopPass(loop.Unswitching)},
	{"loop-unroll-full", loopPass(loop.Unrolling)},
	{"loop-unroll", func(w *worker, f *ir.Func) { w.simplifier.UnrollLoops(f) }},
	{"loop-vectorize", func(w *worker, f *ir.Func) { w.simplifier.VectorizeLoops(f) }},
	{"slp-vectorizer", func(w *worker, f *ir.Func) { w.simplifier.VectorizeLines(f) }},
	{"lower-expect lower-constant-intrinsics", func(w *worker, f *ir.Func) { w.simplifier.LowerHints(f) }},
	{"verify", func(w *worker, f *ir.Func) { mustHold(w.verifier.Func(f)) }},
}

func loopPass(passes loop.Passes) func(*worker, *ir.Func) {
	return func(w *worker, f *ir.Func) { w.simplifier.SimplifyLoops(f, passes) }
}

// PassNames lists the names that [ParsePasses] takes.
func PassNames() (names []string) {
	for _, pass := range passes {
		names = append(names, strings.Fields(pass.names)...)
	}
	return names
}

// ParsePasses reads a pipeline in opt's notation, such as "function(sroa,instcombine<max-iterations=1>)".
// Every pass works on one function, so the nesting means nothing; nor do the parameters.
func ParsePasses(text string) (pipeline []Pass, err error) {
	for _, item := range strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(",() ", r) }) {
		name, _, _ := strings.Cut(item, "<")
		i := slices.IndexFunc(passes, func(p Pass) bool { return slices.Contains(strings.Fields(p.names), name) })
		switch {
		case item == "default<O0>", slices.Contains([]string{"module", "cgscc", "function", "loop", "loop-mssa"}, name):
		case i >= 0:
			pipeline = append(pipeline, passes[i])
		default:
			hint := cmp.Or(suggest.Hint(name, PassNames()), "; the passes are "+strings.Join(PassNames(), ", "))
			return nil, fmt.Errorf("unknown pass %q%s", name, hint)
		}
	}
	return pipeline, nil
}

// Optimize runs passes over a module, for any triple and data layout, and gives the result as IR.
// Its errors are those of [Compile].
func Optimize(ctx context.Context, in Input, config Config, pipeline []Pass, layout string) (*Result, error) {
	s := newSession(in, config)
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
		if err := s.runWorkers(ctx, s.ownFunctions(), func(w *worker, g *ir.Global) error { return w.optimize(g, pipeline) }); err != nil {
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

func (w *worker) optimize(g *ir.Global, pipeline []Pass) error {
	f := &w.body
	if err := w.read(g, f); err != nil {
		return err
	}
	w.finish(StageRead, f, nil)
	if !g.Attrs.Has(ir.AttrOptNone) {
		for _, pass := range pipeline {
			pass.run(w, f)
		}
	}
	w.finish(StageSimplify, f, nil)
	w.stage = backend.StagePrint
	w.current.body = w.printer.Body(f)
	w.watch.lap(backend.StagePrint)
	return nil
}
