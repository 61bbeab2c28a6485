package x86

import (
	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
)

// The buffer of __builtin_setjmp, as gcc lays it out. The front end stores the two pointers into
// the stack itself. A jump restores no other register.
const jumpFrameAt, jumpTargetAt, jumpStackAt = 0, 8, 16

// jumpBuffer returns the argument of llvm.eh.sjlj.setjmp or longjmp.
func (g *generator) jumpBuffer(v ir.Value) input {
	if g.Module.Flag("cf-protection-return").Int != 0 {
		g.Refuse("llvm.%s cannot unwind a shadow stack; use the C library's setjmp, or -fcf-protection=branch", g.Call(v).Intrinsic)
	}
	return g.consume(g.Arg(v, 0)).fixed(rcx)
}

func (g *generator) selectSetJump(v ir.Value) {
	g.frame.HasPointer = true
	in := g.pseudo(opSetJump, w64, 0, output(g.resultOf(v), rax), g.jumpBuffer(v))
	in.Clobbers, in.Flags = g.everyRegister(), mir.UsesFrame
}

// setJump yields 0, and 1 when a longJump comes back to it.
func (r *rewriter) setJump() {
	resume, done := r.f.NewTemp(), r.f.NewTemp()
	r.put(opLea, w64, register(rax), memoryAt(mir.ToTemp(resume), relocDirect))
	r.put(opMov, w64, memory(rcx, jumpTargetAt), register(rax))
	r.put(opXor, w32, register(rax), register(rax))
	r.jumpIf(condE, mir.ToTemp(done))

	r.f.AppendLabel(resume)
	if r.gen.unit.tracksBranches {
		r.put(opEndbr64, 0)
	}
	if f := &r.frame; f.realign != 0 && r.f.DynamicStack {
		r.reach(basePointer, rbp, r.rbpDepth()-f.pushDepth-f.size)
		r.alignDown(basePointer, f.realign)
	}
	r.put(opMov, w32, register(rax), immediate(1))
	r.f.AppendLabel(done)
}

func (r *rewriter) longJump() {
	r.put(opMov, w64, register(rax), memory(rcx, jumpTargetAt))
	r.put(opMov, w64, register(rbp), memory(rcx, jumpFrameAt))
	r.put(opMov, w64, register(rsp), memory(rcx, jumpStackAt))
	r.put(opJmpq, w64, register(rax))
}
