package regalloc

import (
	"testing"

	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
)

// interpreter fills f with a loop of handlers. Each reads more values than there are callee-saved
// registers, and on a rare path makes a call.
func interpreter(f *mir.Func, handlers int) {
	const hot, rare = 100, 0.001
	f.Reset(f.DAG, ir.FrameNeeds{})
	f.CalleeSaved, f.HasCalls = calleeSaved, true
	for range 2 + 3*handlers {
		f.NewBlock()
	}
	emit := func(op mir.Opcode, operands ...mir.Operand) *mir.Instr {
		f.Instrs = append(f.Instrs, f.NewInstr(op, 0, operands...))
		return &f.Instrs[len(f.Instrs)-1]
	}
	var done uint32
	finish := func(b mir.BlockID, frequency float32) {
		block := &f.Blocks[b]
		block.Start, block.End, block.Frequency = done, uint32(len(f.Instrs)), frequency
		if done = block.End; b > 0 {
			block.LoopDepth, block.LoopHeader = 1, 1
		}
	}

	var state [6]mir.VReg
	for i := range state {
		state[i] = f.NewVReg(word)
		emit(opCompute, mir.Def(state[i]))
	}
	emit(mir.Jump)
	finish(0, 1)
	f.AddEdge(0, 1, 1)
	emit(opBranch, mir.Use(state[0]))
	finish(1, hot*float32(handlers))
	for h := range handlers {
		test := mir.BlockID(2 + 3*h)
		slow, rest := test+1, test+2
		f.AddEdge(1, test, 1/float32(handlers))
		f.AddEdge(test, slow, rare)
		f.AddEdge(test, rest, 1-rare)
		f.AddEdge(slow, rest, 1)
		f.AddEdge(rest, 1, 1)
		emit(opBranch, mir.Use(state[1]), mir.Use(state[2]))
		finish(test, hot)
		call := emit(opCall)
		call.Flags, call.Clobbers = mir.Calls, callerSaved
		emit(mir.Jump)
		finish(slow, hot*rare)
		emit(opCompute, mir.Use(state[3]), mir.Use(state[4]), mir.Use(state[5]))
		emit(mir.Jump)
		finish(rest, hot)
	}
}

func TestRareCallsLeaveHotValuesInRegisters(t *testing.T) {
	f := newFunc()
	interpreter(f, 100)
	new(Allocator).Run(f, &testMachine, true, true)
	for b, block := range f.Blocks {
		for _, in := range f.Code(mir.BlockID(b)) {
			if in.Op == mir.Copy && block.Frequency > 1 {
				t.Fatalf("bb%d is hot and has a copy:\n%s", b, f.Dump(nil, &testMachine, true))
			}
		}
	}
}

func TestWarmAllocatorDoesNotAllocate(t *testing.T) {
	var a Allocator
	f := newFunc()
	run := func() {
		interpreter(f, 20)
		a.Run(f, &testMachine, true, false)
	}
	run()
	if n := testing.AllocsPerRun(5, run); n != 0 {
		t.Errorf("%v allocations for each function", n)
	}
}

func BenchmarkInterpreter(b *testing.B) {
	var a Allocator
	f := newFunc()
	for b.Loop() {
		interpreter(f, 300)
		a.Run(f, &testMachine, true, false)
	}
}
