package analysis

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/gollc/gollc/internal/ir"
)

// graph builds a function whose block i+1 has the successors succs[i].
func graph(succs ...[]ir.Block) *ir.Func {
	f := &ir.Func{}
	f.Reset(&ir.Module{}, nil)
	for range succs {
		f.AppendBlock()
	}
	for i, targets := range succs {
		b := ir.Builder{Func: f, At: ir.Block(i + 1)}
		if len(targets) == 0 {
			b.Emit(ir.OpRet, ir.Void, 0)
		} else {
			b.Emit(ir.OpIndirectBr, ir.Void, 0, f.Zero(ir.Ptr))
		}
		for _, to := range targets {
			f.AddEdge(b.At, to)
		}
	}
	return f
}

type flowAnalyses struct {
	dom   Dominators
	loops Loops
	freq  Frequencies
}

func (a *flowAnalyses) compute(f *ir.Func) {
	a.dom.Compute(f)
	a.loops.Compute(f, &a.dom)
	a.freq.Compute(f, &a.dom, &a.loops)
}

// reachedFrom returns the blocks at the end of a path of one edge or more that stays in allowed.
func reachedFrom(f *ir.Func, start ir.Block, allowed func(ir.Block) bool) map[ir.Block]bool {
	seen := map[ir.Block]bool{}
	for work := []ir.Block{start}; len(work) > 0; work = work[1:] {
		for _, e := range f.Block(work[0]).Succs {
			if !seen[e.Block] && allowed(e.Block) {
				seen[e.Block] = true
				work = append(work, e.Block)
			}
		}
	}
	return seen
}

func TestRandomGraphsMatchTheDefinitions(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var a flowAnalyses
	for round := range 2000 {
		succs := make([][]ir.Block, 2+random.IntN(12))
		for i := range succs {
			for range random.IntN(4) {
				succs[i] = append(succs[i], ir.Block(2+random.IntN(len(succs)-1)))
			}
		}
		f := graph(succs...)
		a.compute(f)
		for _, x := range a.dom.RPO[1:] {
			avoiding := reachedFrom(f, f.Entry(), func(b ir.Block) bool { return b != x })
			for _, y := range f.Order[1:] {
				if a.dom.Dominates(x, y) == avoiding[y] {
					t.Fatalf("round %d, %v: Dominates(%d, %d) is wrong", round, succs, x, y)
				}
			}
			if cyclic := reachedFrom(f, x, a.dom.Reachable)[x]; cyclic != (a.loops.Of(x) != NoLoop) {
				t.Fatalf("round %d, %v: Of(%d) is wrong", round, succs, x)
			}
			for loop := a.loops.Of(x); loop != NoLoop; loop = a.loops.Parent(loop) {
				header := a.loops.Header(loop)
				inside := func(b ir.Block) bool { return a.loops.Contains(loop, b) }
				if !reachedFrom(f, x, inside)[header] || !reachedFrom(f, header, inside)[x] ||
					!a.dom.Dominates(a.dom.Idom(header), x) || a.loops.IsReducible(loop) && !a.dom.Dominates(header, x) {
					t.Fatalf("round %d, %v: block %d does not belong in the loop of %d", round, succs, x, header)
				}
			}
			if q := a.freq.Of(x); !(q > 0 && q <= maxFrequency) {
				t.Fatalf("round %d, %v: block %d has frequency %v", round, succs, x, q)
			}
		}
	}
}

func TestFrequenciesOfNestedLoops(t *testing.T) {
	type to = []ir.Block
	f := graph(to{2}, to{3, 4}, to{3, 4}, to{2, 5}, to{6, 7}, nil, nil)
	f.Block(5).Succs[0].Weight, f.Block(5).Succs[1].Weight = 1+3, 1+1
	var a flowAnalyses
	a.compute(f)
	for i, want := range []float64{1, 32, 512, 32, 1, 0.75, 0.25} {
		if got := float64(a.freq.Of(ir.Block(i + 1))); math.Abs(got/want-1) > 1e-3 {
			t.Errorf("block %d has frequency %v, want %v", i+1, got, want)
		}
	}
}

func TestPathsToUnreachableAreRare(t *testing.T) {
	f := graph([]ir.Block{2, 3}, []ir.Block{4}, nil, nil)
	f.Node(f.Terminator(4)).Op = ir.OpUnreachable
	var a flowAnalyses
	a.compute(f)
	if p := a.freq.Probability(1, 0); p > 1e-5 {
		t.Errorf("the probability is %v", p)
	}
}

func TestDeepNestIsFiniteAndReusesMemory(t *testing.T) {
	const depth = 500
	succs := make([][]ir.Block, 2*depth+2)
	for i := range 2*depth + 1 {
		succs[i] = []ir.Block{ir.Block(i + 2)}
		if i > depth {
			succs[i] = append(succs[i], ir.Block(2*depth+2-i))
		}
	}
	f := graph(succs...)
	var a flowAnalyses
	if allocs := testing.AllocsPerRun(2, func() { a.compute(f) }); allocs != 0 {
		t.Errorf("%v allocations after warm-up", allocs)
	}
	if got, q := a.loops.Depth(depth+1), a.freq.Of(depth+1); got != depth || q != maxFrequency {
		t.Errorf("the innermost block has depth %d and frequency %v", got, q)
	}
}
