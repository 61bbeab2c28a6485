package induction_test

import (
	"math/rand/v2"
	"testing"

	"github.com/gollc/gollc/internal/analysis"
	"github.com/gollc/gollc/internal/check/interp"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/ir/verify"
	"github.com/gollc/gollc/internal/rewrite"
	"github.com/gollc/gollc/internal/sdag/induction"
)

// modes are like x86's if set, and otherwise like AArch64's.
type modes bool

func (m modes) OffsetsIndex() bool { return bool(m) }

func (m modes) AdvancesBase(step int64) bool { return !bool(m) && step < 256 }

func (m modes) ScalesIndex(access ir.Mem, shift int) bool {
	return bool(m) && shift <= 3 || access.Size() == 1<<shift
}

const bufferSize = 1 << 14

// randomLoop returns f(array, array, width, start): a loop that adds up and updates elements at
// affine addresses, with one counter or two, and one way in or two.
func randomLoop(seed uint64) *ir.Func {
	random, m := rand.New(rand.NewPCG(seed, 0)), new(ir.Module)
	layout, _ := ir.ParseLayout("")
	m.Freeze(layout)
	b := ir.Builder{Func: new(ir.Func)}
	b.Reset(m, nil)
	entry, other, body, exit := b.AppendBlock(), b.AppendBlock(), b.AppendBlock(), b.AppendBlock()
	number := func(x int64) ir.Value { return b.SignedConst(ir.I64, x) }
	arrays, width, start := [...]ir.Value{b.NewParam(ir.I64), b.NewParam(ir.I64)}, b.NewParam(ir.I64), b.NewParam(ir.I64)
	step := [...]int64{1, 1, 2, -1}[random.IntN(4)]

	b.MoveToEnd(entry)
	end, starts := b.Apply(ir.OpAdd, start, number(6*step)), []ir.Value{start}
	later := b.Apply(ir.OpAdd, start, number(step))
	if random.IntN(3) == 0 {
		b.Branch(b.Compare(ir.SLT, width, number(4)), body, other)
		starts = append(starts, later)
	} else {
		b.Jump(other)
	}
	b.MoveToEnd(other)
	b.Jump(body)

	b.MoveToEnd(body)
	counter, tested, total := b.Emit(ir.OpPhi, ir.I64, 0, starts...), b.Emit(ir.OpPhi, ir.I64, 0, starts...), b.Emit(ir.OpPhi, ir.I64, 0, starts...)
	sum := total
	for range 1 + random.IntN(4) {
		index := counter
		for range random.IntN(4) {
			operand := [...]ir.Value{width, number(1), number(3)}[random.IntN(3)]
			index = b.Apply([...]ir.Op{ir.OpAdd, ir.OpSub, ir.OpMul}[random.IntN(3)], index, operand)
		}
		address := b.Apply(ir.OpAdd, arrays[random.IntN(2)], b.Apply(ir.OpShl, index, number(random.Int64N(5))))
		for range 1 + random.IntN(2) {
			address = b.Apply(ir.OpAdd, address, number(8*random.Int64N(3)))
			mem := uint64(ir.Mem(0).WithSize(8))
			sum = b.Apply(ir.OpXor, b.Apply(ir.OpMul, sum, number(5)), b.Emit(ir.OpLoad, ir.I64, mem, address))
			b.Emit(ir.OpStore, ir.Void, mem, sum, address)
		}
	}
	next := [...]ir.Value{b.Apply(ir.OpAdd, counter, number(step)), b.Apply(ir.OpAdd, tested, number(step))}
	b.Branch(b.Compare(ir.EQ, next[random.IntN(2)], end), exit, body)
	b.AppendArg(counter, next[0])
	b.AppendArg(tested, next[1])
	b.AppendArg(total, sum)
	b.MoveToEnd(exit)
	b.Emit(ir.OpRet, ir.Void, 0, sum)
	return b.Func
}

func TestLoopsKeepTheirMeaning(t *testing.T) {
	control := rewrite.Control{Options: rewrite.Options{Stats: true}}
	var checker interp.Checker
	contents := make([]byte, bufferSize)
	_, _ = rand.NewChaCha8([32]byte{}).Read(contents)
	checker.Before.Buffers, checker.After.Buffers = [][]byte{contents, contents}, [][]byte{contents, contents}
	middle := func(i int) interp.Value {
		return interp.Const(ir.I64, interp.BufferAddress(i).Bits.Uint64()+bufferSize/2)
	}
	for seed := range uint64(1000) {
		before, after := randomLoop(seed), randomLoop(seed)
		var flow analysis.Flow
		flow.Compute(after)
		new(induction.Reducer).Run(after, &flow, modes(seed%2 == 0), &control)
		if err := new(verify.Verifier).DAG(after); err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		for _, width := range []uint64{0, 3, 5} {
			if err := checker.Refines(before, after, middle(0), middle(1), interp.Const(ir.I64, width), interp.Const(ir.I64, seed%4)); err != nil {
				t.Fatalf("seed %d: %v", seed, err)
			}
		}
	}
	for _, name := range []rewrite.Name{"reduce-address-strength", "retire-counter"} {
		if control.Counts[name] < 300 {
			t.Errorf("%s fired only %d times", name, control.Counts[name])
		}
	}
}
