package backend

import (
	"bytes"
	"testing"

	"github.com/gollc/gollc/internal/analysis"
	"github.com/gollc/gollc/internal/check/irgen"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/ir/verify"
	"github.com/gollc/gollc/internal/irparse"
	"github.com/gollc/gollc/internal/rewrite"
	"github.com/gollc/gollc/internal/sdag"
)

// Sinking looks only at uses, blocks and effects, so it can be run on IR, which the interpreter runs whole.
func TestSinkingKeepsTheResultsOfGeneratedPrograms(t *testing.T) {
	control := &rewrite.Control{Options: rewrite.Options{Stats: true}}
	for seed := range uint64(100) {
		c := irgen.Generate(seed, irgen.Options{Features: irgen.Allocas | irgen.Calls})
		want, err := c.Expected()
		if err != nil {
			t.Fatal(err)
		}
		file, err := irparse.Parse(c.Text(), irparse.Options{})
		if err != nil {
			t.Fatal(err)
		}
		sunk := map[*ir.Global]*ir.Func{}
		for _, g := range file.Module.Globals {
			if g.Kind != ir.GlobalFunction || !g.Defined {
				continue
			}
			dag, flow := &sdag.DAG{}, &analysis.Flow{}
			if err := file.NewBodyReader().Read(g, &dag.Func); err != nil {
				t.Fatal(err)
			}
			flow.Compute(&dag.Func)
			(&Selector{DAG: dag, Optimize: true, Control: control, dom: &flow.Dominators, loops: &flow.Loops, freq: &flow.Frequencies}).Sink()
			if err := new(verify.Verifier).Func(&dag.Func); err != nil {
				t.Fatalf("seed %d: %v", seed, err)
			}
			sunk[g] = &dag.Func
		}
		got, err := c.Run(sunk[file.Module.ByName[c.Name]], func(g *ir.Global) *ir.Func { return sunk[g] })
		if err != nil || !bytes.Equal(got, want) {
			t.Fatalf("seed %d: sinking changed the result (%v)", seed, err)
		}
	}
	if control.Counts[sinkToUses] == 0 {
		t.Errorf("%s never fired", sinkToUses)
	}
}
