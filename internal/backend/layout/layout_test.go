package layout

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
)

const (
	opWork = mir.FirstTargetOpcode + iota
	opCall
	opBranch
	opDispatch
	opReturn
)

// A sketch is a block: an instruction for each letter of code, of which c calls, and then the
// terminator that suits the successors.
type sketch struct {
	code      string
	succs     []mir.BlockID
	frequency float32
	chance    float32 // of the first of two successors; a half if unset
	inLoop    bool
	indirect  bool
}

func build(blocks ...sketch) *mir.Func {
	f, dag := &mir.Func{}, &ir.Func{}
	dag.Global = &ir.Global{Function: &ir.Function{Attrs: &ir.FuncAttrs{}}}
	f.Reset(dag, ir.FrameNeeds{})
	for range blocks {
		f.NewBlock()
	}
	for b, s := range blocks {
		block := &f.Blocks[b]
		block.Start, block.Frequency = uint32(len(f.Instrs)), s.frequency
		if s.inLoop {
			block.LoopDepth = 1
		}
		for _, letter := range s.code {
			in := mir.Instr{Op: opWork, Aux: uint64(letter)}
			if letter == 'c' {
				in.Op, in.Flags, f.HasCalls = opCall, mir.Calls, true
			}
			f.Instrs = append(f.Instrs, in)
		}
		last := []mir.Instr{{Op: opReturn, Flags: mir.Returns}, {Op: mir.Jump}, {Op: opBranch}}[min(len(s.succs), 2)]
		if s.indirect {
			last = mir.Instr{Op: opDispatch, Flags: mir.Indirect}
		}
		f.Instrs = append(f.Instrs, last)
		block.End = uint32(len(f.Instrs))
		for i, to := range s.succs {
			chance := 1 / float32(len(s.succs))
			if s.chance != 0 {
				chance = []float32{s.chance, 1 - s.chance}[i]
			}
			f.AddEdge(mir.BlockID(b), to, chance)
			if s.indirect {
				f.Blocks[to].Taken = int(to)
			}
		}
	}
	return f
}

func to(blocks ...mir.BlockID) []mir.BlockID { return blocks }

func place(f *mir.Func) *mir.Func {
	new(Placer).Run(f, &mir.Machine{}, true)
	return f
}

func TestOrder(t *testing.T) {
	for name, test := range map[string]struct {
		blocks []sketch
		want   []mir.BlockID
	}{
		"a loop tested at the top is rotated": {[]sketch{
			{code: "c", succs: to(1), frequency: 1},
			{code: "xyz", succs: to(2, 3), frequency: 32, chance: 31.0 / 32, inLoop: true},
			{code: "b", succs: to(1), frequency: 31, inLoop: true},
			{code: "e", frequency: 1},
		}, to(0, 2, 1, 3)},
		"a loop that leaves from its middle ends there": {[]sketch{
			{code: "c", succs: to(1), frequency: 1},
			{code: "xyz", succs: to(2), frequency: 32, inLoop: true},
			{code: "t", succs: to(3, 4), frequency: 32, chance: 31.0 / 32, inLoop: true},
			{code: "b", succs: to(1), frequency: 31, inLoop: true},
			{code: "e", frequency: 1},
		}, to(0, 3, 1, 2, 4)},
		"a rare block goes last": {[]sketch{
			{code: "c", succs: to(1, 2), frequency: 1, chance: 0.001},
			{code: "r", succs: to(2), frequency: 0.001},
			{code: "e", frequency: 1},
		}, to(0, 2, 1)},
		"an even chance stays in line": {[]sketch{
			{code: "c", succs: to(2, 1), frequency: 1},
			{code: "r", succs: to(2), frequency: 0.5},
			{code: "e", frequency: 1},
		}, to(0, 1, 2)},
		"empty blocks go": {[]sketch{
			{code: "c", succs: to(1, 3), frequency: 1},
			{succs: to(2), frequency: 0.5},
			{succs: to(4), frequency: 0.5},
			{code: "x", succs: to(4), frequency: 0.5},
			{code: "e", frequency: 1},
		}, to(0, 3, 4)},
	} {
		if got := place(build(test.blocks...)).Order; !slices.Equal(got, test.want) {
			t.Errorf("%s: got %v, want %v", name, got, test.want)
		}
	}
}

func count(f *mir.Func, op mir.Opcode) (n int) {
	for _, b := range f.Order {
		for _, in := range f.Code(b) {
			if in.Op == op {
				n++
			}
		}
	}
	return n
}

func TestEachHandlerDispatches(t *testing.T) {
	f := place(build(
		sketch{code: "c", succs: to(1), frequency: 1},
		sketch{code: "fg", succs: to(2, 3, 4), frequency: 30, inLoop: true, indirect: true},
		sketch{code: "x", succs: to(1), frequency: 15, inLoop: true},
		sketch{code: "y", succs: to(1), frequency: 14, inLoop: true},
		sketch{frequency: 1},
	))
	if got := count(f, opDispatch); got != 3 {
		t.Errorf("%d indirect jumps, want 3", got)
	}
}

func TestTailsAreShared(t *testing.T) {
	f := place(build(
		sketch{code: "c", succs: to(1, 2), frequency: 1},
		sketch{code: "xcpq", succs: to(3), frequency: 0.5},
		sketch{code: "ycpq", succs: to(3), frequency: 0.5},
		sketch{frequency: 1},
	))
	if got := count(f, opCall); got != 2 {
		t.Errorf("%d calls, want 2", got)
	}
}

func TestEarlyReturnHasNoFrame(t *testing.T) {
	f := place(build(
		sketch{code: "x", succs: to(1, 2), frequency: 1},
		sketch{code: "c", succs: to(2), frequency: 0.5},
		sketch{code: "r", frequency: 1},
	))
	if quick := f.Blocks[0].Succs[1].Block; f.Prologue != 1 || f.Blocks[quick].Framed {
		t.Errorf("the prologue is in block %d of\n%s", f.Prologue, f.Dump(nil, nil, true))
	}
}

func randomFunc(seed uint64) *mir.Func {
	r := rand.New(rand.NewPCG(seed, 2))
	blocks := make([]sketch, 2+r.IntN(12))
	for b := range blocks {
		s := &blocks[b]
		s.frequency, s.inLoop = r.Float32()*2, r.IntN(4) == 0
		s.code = []string{"", "", "x", "y", "xy", "yxy", "cxy", "ycxy", "c", "xxxxy"}[r.IntN(10)]
		for range min(r.IntN(4), 2) {
			if next := b + 1 + r.IntN(3); r.IntN(5) == 0 || next >= len(blocks) {
				s.succs = append(s.succs, mir.BlockID(1+r.IntN(len(blocks)-1)))
			} else {
				s.succs = append(s.succs, mir.BlockID(next))
			}
		}
	}
	blocks[0].frequency = 2
	return build(blocks...)
}

// trace runs f, with branches decided by choices, and returns the instructions that did something.
func trace(t *testing.T, f *mir.Func, choices uint64) (done []mir.Instr) {
	framed := false
	for b, idle := mir.BlockID(0), 0; len(done) < 40 && idle < 40; idle++ {
		if b == f.Prologue && framed {
			t.Fatal("the prologue runs twice")
		}
		framed = framed || b == f.Prologue
		at := slices.Index(f.Order, b)
		if len(f.Order) > 0 && (at < 0 || f.Blocks[b].Framed != framed) {
			t.Fatalf("block %d is missing or wrongly framed in\n%s", b, f.Dump(nil, nil, true))
		}
		way := 0
		for _, in := range f.Code(b) {
			if in.Op != mir.Jump {
				done, idle = append(done, in), 0
			}
			switch {
			case in.Op == opCall && !framed:
				t.Fatal("a call has no frame")
			case in.Op == opReturn:
				return done[:min(len(done), 40)]
			case in.Op == opBranch:
				way, choices = int(choices&1), choices>>1
			}
		}
		b = f.Blocks[b].Succs[way].Block
		if at >= 0 && !f.Blocks[b].Labeled && slices.Index(f.Order, b) != at+1 {
			t.Fatalf("block %d needs a label", b)
		}
	}
	return done[:min(len(done), 40)]
}

func TestRandomFunctionsKeepTheirPaths(t *testing.T) {
	var p Placer
	for seed := range uint64(5000) {
		before, after := randomFunc(seed), randomFunc(seed)
		p.Run(after, &mir.Machine{}, seed%8 != 0)
		for path := range uint64(8) {
			choices := mix(seed, path) >> 16
			if !slices.Equal(trace(t, before, choices), trace(t, after, choices)) {
				t.Fatalf("seed %d:\n%s\nbecame\n%s", seed, before.Dump(nil, nil, true), after.Dump(nil, nil, true))
			}
		}
	}
}
