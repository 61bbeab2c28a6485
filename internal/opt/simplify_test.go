package opt

import (
	"bytes"
	"slices"
	"testing"

	"github.com/gollc/gollc/internal/check/irgen"
	"github.com/gollc/gollc/internal/instcombine"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/ir/verify"
	"github.com/gollc/gollc/internal/irparse"
	"github.com/gollc/gollc/internal/opt/loop"
	"github.com/gollc/gollc/internal/opt/vectorize"
	"github.com/gollc/gollc/internal/rewrite"
)

// The passes, in an order in which each finds work.
var passes = []struct {
	name string
	run  func(*Simplifier, *ir.Func)
}{
	{"share in memory", (*Simplifier).ShareCommon},
	{"hoist in memory", func(s *Simplifier, f *ir.Func) { s.SimplifyLoops(f, loop.Motion) }},
	{"inline", func(s *Simplifier, f *ir.Func) { s.Inline(f) }},
	{"promote", func(s *Simplifier, f *ir.Func) { s.Promote(f) }},
	{"clean", (*Simplifier).CleanControlFlow},
	{"thread", (*Simplifier).ThreadJumps},
	{"select", (*Simplifier).FormSelects},
	{"loops", func(s *Simplifier, f *ir.Func) { s.SimplifyLoops(f, loop.All) }},
	{"share", (*Simplifier).ShareCommon},
	{"dead", (*Simplifier).RemoveDead},
	{"all", (*Simplifier).Optimize},
}

func TestPassesKeepTheResultsOfGeneratedPrograms(t *testing.T) {
	control := &rewrite.Control{Options: rewrite.Options{Stats: true}}
	for seed := range uint64(200) {
		features := irgen.Portable
		if seed%2 == 0 {
			features = irgen.Allocas | irgen.Calls | irgen.Aggregates // quicker to interpret
		}
		checkPasses(t, irgen.Generate(seed, irgen.Options{Features: features}), control)
	}
	for _, name := range Rewrites {
		if control.Counts[name] == 0 && !slices.Contains(loop.Rewrites, name) && !slices.Contains(vectorize.Rewrites, name) { // package loopgen checks those
			t.Errorf("%s never fired", name)
		}
	}
}

func checkPasses(t *testing.T, c *irgen.Case, control *rewrite.Control) {
	want, err := c.Expected()
	if err != nil {
		t.Fatal(err)
	}
	file, err := irparse.Parse(c.Text(), irparse.Options{})
	if err != nil {
		t.Fatal(err)
	}
	s := &Simplifier{Control: control, Read: file.NewBodyReader().Read, Callees: NewCallees(file.Module), Combine: new(instcombine.Combiner).Run}
	bodies := map[*ir.Global]*ir.Func{}
	body := func(g *ir.Global) *ir.Func {
		if bodies[g] == nil {
			bodies[g] = &ir.Func{}
			if err := s.Read(g, bodies[g]); err != nil {
				t.Fatal(err)
			}
		}
		return bodies[g]
	}
	var verifier verify.Verifier
	f := body(file.Module.ByName[c.Name])
	for _, pass := range passes {
		pass.run(s, f)
		if err := verifier.Func(f); err != nil {
			t.Fatalf("seed %d, after %s: %v", c.Seed, pass.name, err)
		}
		if got, err := c.Run(f, body); err != nil || !bytes.Equal(got, want) {
			t.Fatalf("seed %d: %s changed the result (%v)", c.Seed, pass.name, err)
		}
	}
}
