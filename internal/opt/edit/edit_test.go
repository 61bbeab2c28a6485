package edit_test

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"github.com/gollc/gollc/internal/analysis"
	"github.com/gollc/gollc/internal/check/irgen"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/ir/verify"
	"github.com/gollc/gollc/internal/irparse"
	"github.com/gollc/gollc/internal/opt/edit"
)

// Any region of a generated program may be copied, and so may the copies, before one repair.
func TestCopiesKeepTheResult(t *testing.T) {
	var copier edit.Copier
	copies := 0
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
		bodies := map[*ir.Global]*ir.Func{}
		body := func(g *ir.Global) *ir.Func {
			if bodies[g] == nil {
				bodies[g] = &ir.Func{}
				if err := file.NewBodyReader().Read(g, bodies[g]); err != nil {
					t.Fatal(err)
				}
			}
			return bodies[g]
		}
		f, random := body(file.Module.ByName[c.Name]), rand.New(rand.NewPCG(seed, 0))
		for range 8 {
			if copyRegion(f, &copier, random) {
				copies++
			}
		}
		copier.Repair(f)
		edit.Reorder(f, &analysis.Dominators{})
		if err := new(verify.Verifier).Func(f); err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		if got, err := c.Run(f, body); err != nil || !bytes.Equal(got, want) {
			t.Fatalf("seed %d: the result changed (%v)", seed, err)
		}
	}
	if copies < 200 {
		t.Errorf("only %d regions were copied", copies)
	}
}

// copyRegion copies a block and some that only the region leads to, for one of the edges into it.
func copyRegion(f *ir.Func, copier *edit.Copier, random *rand.Rand) bool {
	first := f.Order[random.IntN(len(f.Order))]
	region, isInside := []ir.Block{first}, map[ir.Block]bool{first: true}
	for i := 0; i < len(region); i++ {
		for v := range f.Instrs(region[i]) {
			if !edit.CanCopy(f, v) {
				return false
			}
		}
		for _, e := range f.Block(region[i]).Succs {
			joins := !isInside[e.Block] && random.IntN(3) > 0
			for _, pred := range f.Block(e.Block).Preds {
				joins = joins && isInside[pred.Block]
			}
			if joins {
				region, isInside[e.Block] = append(region, e.Block), true
			}
		}
	}
	preds := f.Block(first).Preds
	if len(preds) == 0 {
		return false
	}
	pred := random.IntN(len(preds))
	in := preds[pred]
	switch {
	case len(f.Block(in.Block).Succs) > 2 || !edit.CanRedirect(f, in.Block):
		return false
	case random.IntN(2) == 0 || isInside[in.Block]:
		copier.ForEdge(f, region, pred)
	default:
		copier.Start(f)
		copied := copier.Region(region, edit.ToCopy)
		copier.Enter(first, pred)
		f.RedirectEdge(in.Block, int(in.Index), copied)
	}
	return true
}
