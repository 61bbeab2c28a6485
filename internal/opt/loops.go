package opt

import (
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/opt/loop"
)

// loopPasses returns the workspace of the loop passes.
func (s *Simplifier) loopPasses() *loop.Optimizer {
	o := &s.loopOptimizer
	if o.Tidy == nil {
		o.Control, o.Costs = s.Control, s.Costs
		o.Tidy = func(f *ir.Func) {
			s.CleanControlFlow(f)
			s.RemoveDead(f)
		}
	}
	return o
}

// SimplifyLoops runs some of the passes over scalar loops.
func (s *Simplifier) SimplifyLoops(f *ir.Func, passes loop.Passes) loop.Outcome {
	return s.loopPasses().Run(f, passes)
}

// VectorizeLoops vectorises innermost loops.
func (s *Simplifier) VectorizeLoops(f *ir.Func) {
	if o := s.loopPasses(); o.Begin(f) {
		s.vectorizer.Run(&o.Context)
		o.End()
	}
}

// VectorizeLines vectorises straight-line code.
func (s *Simplifier) VectorizeLines(f *ir.Func) {
	o := s.loopPasses()
	if o.Enter(f); s.vectorizer.Pack(&o.Context) {
		s.RemoveDead(f)
	}
}

// UnrollLoops unrolls loops in full or in part, and gives them their last shape.
func (s *Simplifier) UnrollLoops(f *ir.Func) {
	if o := s.loopPasses(); o.Begin(f) {
		o.Unroll()
		o.Finish()
	}
}

// specialize shapes a function for its target. Nothing is inlined after it.
func (s *Simplifier) specialize(f *ir.Func) {
	o := s.loopPasses()
	hasLoops := o.Begin(f)
	if hasLoops && s.vectorizer.Run(&o.Context) {
		o.Tidy(f)
		hasLoops = o.Analyze()
	}
	if hasLoops {
		if o.Unroll() == loop.Unrolled {
			s.afterUnrolling(f)
			o.Analyze()
		}
		o.Finish()
		s.combine(f)
	}
	if s.vectorizer.Pack(&o.Context) {
		s.combine(f)
	}
}

func (s *Simplifier) afterUnrolling(f *ir.Func) {
	s.combine(f)
	s.Promote(f)
	s.cleanUp(f)
}
