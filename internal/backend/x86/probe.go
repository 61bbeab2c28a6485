package x86

import (
	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/mc"
)

// This file lowers the stack pointer, and touches each page on the way if the function or the system
// asks for that.

const maxUnrolledProbes = 8

func (r *rewriter) probe() { r.put(opOr, w64, memory(rsp, 0), immediate(0)) }

// allocate lowers rsp past the frame.
func (r *rewriter) allocate() {
	f, step := &r.frame, int64(r.gen.frame.ProbeEvery)
	depth, left := f.pushDepth, f.size
	if r.gen.frame.ProbeRoutine != "" {
		step = 0
		if uint64(left)+f.realign.Bytes() > r.gen.frame.ProbeEvery {
			r.allocateByRoutine()
			return
		}
	}
	if step != 0 && left > maxUnrolledProbes*step && r.hasScratch() {
		whole, again := left/step*step, r.f.NewTemp()
		depth, left = depth+whole, left-whole
		r.reach(r11, rsp, -whole)
		if !f.usesRBP {
			r.step(mc.SetCFA, r11, depth)
		}
		r.f.AppendLabel(again)
		r.moveStack(-step)
		r.probe()
		r.put(opCmp, w64, register(rsp), register(r11))
		r.jumpIf(condNE, mir.ToTemp(again))
		r.atDepth(depth)
	}
	for ; step != 0 && left >= step; left -= step {
		depth += step
		r.moveStack(-step)
		r.atDepth(depth)
		r.probe()
	}
	switch {
	case left == 8:
		r.put(opPush, w64, register(rax))
	case !fits32(left):
		r.reach(r11, rsp, -left)
		r.put(opMov, w64, register(rsp), register(r11))
	default:
		r.moveStack(-left)
	}
	r.atDepth(depth + left)
	r.describe(mc.Allocated, 0, left)
}

// allocateByRoutine calls a routine that probes as many bytes as rax says, and may change r10 and r11.
// Those of the three that matter wait at the top of the frame.
func (r *rewriter) allocateByRoutine() {
	f, live := &r.frame, r.gen.own.Used|r.f.CalleeSaved
	if r.gen.Own.Variadic && !r.gen.own.positional {
		live |= mir.SetOf(rax)
	}
	live &= mir.SetOf(rax, r10, r11)
	left := f.size
	for reg := range live.All() {
		left -= 8
		r.put(opPush, w64, register(reg))
		r.atDepth(f.pushDepth + f.size - left)
		r.describe(mc.Allocated, 0, 8)
	}
	probed := left
	if f.realign != 0 {
		probed += int64(f.realign.Bytes())
	}
	if !fits32(probed + f.pushDepth + maxOffset) {
		panic(r.gen.Errorf(0, "this function's frame of %d bytes is too large", f.size))
	}
	r.put(opMov, w32, register(rax), immediate(probed))
	r.callRuntime(r.gen.frame.ProbeRoutine)
	r.moveStack(-left)
	r.atDepth(f.pushDepth + f.size)
	r.describe(mc.Allocated, 0, left)
	at := f.size
	for reg := range live.All() {
		at -= 8
		r.put(opMov, w64, register(reg), memory(rsp, at))
	}
}

// realign gives rsp the frame's alignment, a page at a time if it has to probe.
func (r *rewriter) realign() {
	align := r.frame.realign
	if r.gen.frame.ProbeEvery == 0 || r.gen.frame.ProbeRoutine != "" || align >= 31 {
		r.alignDown(rsp, align)
		return
	}
	step := min(ir.AlignOfBytes(r.gen.frame.ProbeEvery+1)-1, align)
	r.alignDown(rsp, step)
	r.probe()
	if step == align {
		return
	}
	again, done := r.f.NewTemp(), r.f.NewTemp()
	r.f.AppendLabel(again)
	r.put(opTest, w64, register(rsp), immediate(int64(align.Bytes()-1)))
	r.jumpIf(condE, mir.ToTemp(done))
	r.moveStack(-int64(step.Bytes()))
	r.probe()
	r.put(opJmp, 0, operand{Operand: mir.ToTemp(again)})
	r.f.AppendLabel(done)
}

// alloca carves an object out of the stack, above the area for the arguments of calls.
func (r *rewriter) alloca() {
	result, outgoing := r.operands[0].Phys, r.frame.outgoing
	r.put(opLea, w64, register(result), memory(rsp, outgoing))
	r.put(opSub, w64, register(result), r.operand(1))
	r.alignDown(result, max(ir.Align(r.shape.detail()), r.gen.frame.Align))
	if step := int64(r.gen.frame.ProbeEvery); step != 0 {
		again := r.f.NewTemp()
		r.put(opSub, w64, register(result), immediate(outgoing))
		r.f.AppendLabel(again)
		r.probe()
		r.moveStack(-step)
		r.put(opCmp, w64, register(rsp), register(result))
		r.jumpIf(condA, mir.ToTemp(again))
		r.put(opAdd, w64, register(result), immediate(outgoing))
	}
	r.put(opLea, w64, register(rsp), memory(result, -outgoing))
	if r.gen.frame.ProbeEvery != 0 {
		r.probe()
	}
}
