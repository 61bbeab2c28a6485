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
	g.needsRBP = true
	in := g.pseudo(opSetJump, w64, 0, output(g.resultOf(v), rax), g.jumpBuffer(v))
	in.Clobbers, in.Flags = generalRegs|vectorRegs, mir.UsesFrame
}

// setJump yields 0, and 1 when a longJump comes back to it.
func (p *printer) setJump() {
	resume, done := p.NewTemp(), p.NewTemp()
	if p.intel {
		p.Op("lea").Str("rax, [rip + ")
		p.Temp(resume).Byte(']').End()
	} else {
		p.Op("leaq")
		p.Temp(resume).Str("(%rip), %rax").End()
	}
	p.put(opMov, w64, memory(rcx, jumpTargetAt), register(rax))
	p.put(opXor, w32, register(rax), register(rax))
	p.jumpWithin(condE, done)

	p.Place(resume)
	if p.gen.unit.tracksBranches {
		p.put(opEndbr64, w64)
	}
	if f := &p.frame; f.realign != 0 && p.Func.DynamicStack {
		p.put(opLea, w64, register(basePointer), memory(rbp, p.rbpDepth()-f.pushDepth-f.size))
		p.alignDown(basePointer, f.realign)
	}
	p.put(opMov, w32, register(rax), immediate(1))
	p.Place(done)
	p.flags = flagState{}
}

func (p *printer) longJump() {
	p.put(opMov, w64, register(rax), memory(rcx, jumpTargetAt))
	p.put(opMov, w64, register(rbp), memory(rcx, jumpFrameAt))
	p.put(opMov, w64, register(rsp), memory(rcx, jumpStackAt))
	p.put(opJmpq, w64, register(rax))
}
