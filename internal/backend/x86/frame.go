package x86

import (
	"math"

	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/mc"
)

// frame is the layout of a function's stack, which from the top down holds:
//
//	the stack arguments           <- the CFA, where the offsets of incoming slots start
//	the return address
//	room for a tail call's arguments, if they outgrow the function's own
//	the caller's rbp              <- rbp, if it is the frame pointer
//	the other pushed registers
//	the saved vector registers
//	the stack protector's guard
//	padding, if the frame is realigned
//	the locals
//	the arguments of calls        <- rsp, except that a leaf may keep 128 bytes below it
//
// Windows has no such red zone, and puts rbp elsewhere; see windows.go.
type frame struct {
	usesRBP  bool
	realign  ir.Align   // or 0
	pushed   mir.RegSet // besides the frame pointer
	vectors  mir.RegSet // those that are saved
	outgoing int64      // bytes, rounded up to the frame's alignment

	pushDepth   int64 // from the CFA down to the last push
	vectorDepth int64 // and to the top of the saved vector registers
	size        int64 // how far the prologue then lowers rsp
	redZone     int64 // how far below rsp the frame goes
}

const (
	redZoneSize = 128
	// maxNearFrame leaves room in a displacement for an offset into a slot, and for the arguments of calls.
	maxNearFrame = 1 << 29
	maxNearSlot  = 1 << 12
)

func slotBytes(code *mir.Func) (bytes uint64) {
	for _, slot := range code.Slots {
		bytes += min(slot.Size, maxNearFrame)
	}
	return bytes
}

// isFar reports whether a slot's address must be put in a register. Arrays and large slots are placed
// last, and a huge frame is treated as realigned, so that the others are near rsp or the base pointer.
func (g *generator) isFar(id mir.SlotID) bool {
	return g.hugeFrame && (g.Code.Slots[id].Array || g.Code.Slots[id].Size > maxNearSlot)
}

// reserveRegisters withholds the frame's registers from allocation, and returns the flags that the
// entry needs.
func (g *generator) reserveRegisters() (flags mir.Flags) {
	code := g.Code
	code.CalleeSaved = g.own.Saved
	if g.frame.Naked {
		return 0
	}
	if g.frame.SettlePointer(code) {
		code.Reserved = mir.SetOf(rbp)
	}
	if code.DynamicStack && g.frame.Realignment(code) != 0 {
		code.Reserved |= mir.SetOf(basePointer)
	}
	for r := range (code.Reserved & (g.contested | g.own.Used)).All() {
		g.Refuse("this function's frame needs %s, which its inline assembly or a calling convention uses too", registerNames[r])
	}
	// A loop of probes needs a free register, which only the entry is sure to have.
	if g.frame.HasPointer || g.frame.TailRoom > 0 || g.unit.windows || g.frame.ProbeRoutine != "" || g.frame.ProbeEvery != 0 && slotBytes(code) > g.frame.ProbeEvery {
		flags = mir.UsesFrame
	}
	return flags
}

func (r *rewriter) vectorSaveSize() width {
	switch g := r.gen; {
	case g.own.Saved&evexRegs != 0 && g.has(featureAVX512):
		return w512
	case r.vex && g.own.savesWholeVectors():
		return w256
	}
	return w128
}

// layOutFrame gives the slots their offsets.
func (r *rewriter) layOutFrame() {
	g, code, f := r.gen, r.gen.Code, &r.frame
	*f = frame{pushDepth: 8}
	if g.frame.Naked {
		return
	}
	f.usesRBP, f.realign = g.frame.HasPointer, g.frame.Realignment(code)
	saved := (code.Written | code.Reserved&mir.SetOf(basePointer)) & code.CalleeSaved
	if f.usesRBP {
		saved &^= mir.SetOf(rbp)
	}
	f.pushed, f.vectors = saved&generalRegs, saved&^generalRegs
	f.pushDepth += g.frame.TailRoom + 8*int64(bit(f.usesRBP)) + 8*int64(f.pushed.Len())
	f.outgoing = g.frame.Outgoing(code)
	end := align8.Up(code.PlaceSlots(uint64(f.outgoing)))
	if end >= math.MaxInt32-maxOffset {
		r.checkHugeFrame(end)
	}
	f.vectorDepth = f.pushDepth
	if f.vectors != 0 {
		f.vectorDepth = int64(align16.Up(uint64(f.pushDepth)))
	}
	saveDepth := f.vectorDepth + int64(f.vectors.Len())*int64(r.vectorSaveSize())
	end += uint64(saveDepth - f.pushDepth)
	if g.guardSlot != noSlot {
		code.Slots[g.guardSlot].Offset = -saveDepth - 8
		end += 8
	}
	f.size = int64(end)
	if code.HasCalls || code.DynamicStack || code.MaxAlign() >= align16 || f.vectors != 0 {
		f.size = int64(align16.Up(end+uint64(f.pushDepth))) - f.pushDepth
	}
	if !code.HasCalls && !code.DynamicStack && f.realign == 0 && !g.avoidsRedZone && !g.unit.windows && !g.Global.Attrs.Has(ir.AttrNoRedZone) {
		f.redZone = min(f.size, redZoneSize)
		f.size -= f.redZone
	}
}

func (r *rewriter) checkHugeFrame(size uint64) {
	const addressSpace = 1 << 47
	fits := r.gen.hugeFrame && size < addressSpace && r.hasScratch()
	for id, slot := range r.gen.Code.Slots {
		fits = fits && slot.Size < addressSpace && (slot.Offset < math.MaxInt32-maxOffset-maxNearSlot || r.gen.isFar(mir.SlotID(id)))
	}
	if !fits {
		panic(r.gen.Errorf(0, "this function's frame of %d bytes is too large", size))
	}
}

// hasScratch reports whether the prologue may change r11.
func (r *rewriter) hasScratch() bool {
	return r.gen.Code.Prologue == 0 && !r.gen.own.Used.Has(r11) && !r.gen.Code.CalleeSaved.Has(r11)
}

// reach puts in a register the address at any distance from another.
func (r *rewriter) reach(result, base mir.PReg, offset int64) {
	if fits32(offset) {
		r.put(opLea, w64, register(result), memory(base, offset))
		return
	}
	r.put(opMovabs, w64, register(result), immediate(offset))
	r.put(opLea, w64, register(result), memory(base, 0).indexed(result, 1)) // the flags may be alive
}

// slot returns the address of a place in a slot.
func (r *rewriter) slot(id mir.SlotID, offset int64) operand {
	address := operand{Operand: mir.InSlot(id, offset), isAddress: true}
	r.locate(&address.Operand)
	return address
}

// locate turns a place in a slot into a base register and a displacement.
func (r *rewriter) locate(o *mir.Operand) {
	if slot := &r.f.Slots[o.ID]; slot.Incoming {
		o.Phys, o.Imm = r.fromCFA(slot.Offset + o.Imm)
	} else {
		o.Phys, o.Imm = r.local(slot.Offset + o.Imm)
	}
	o.Kind, o.Role, o.ID = mir.KindPhys, 0, 0
}

// fromCFA returns the address at an offset from the first stack argument.
func (r *rewriter) fromCFA(offset int64) (base mir.PReg, displacement int64) {
	f := &r.frame
	switch {
	case !r.f.Blocks[r.block].Framed:
		return rsp, 8 + offset
	case f.usesRBP:
		return rbp, r.rbpDepth() + offset
	}
	return rsp, f.pushDepth + f.size + offset
}

// rbpDepth returns the distance from the frame pointer up to the CFA.
func (r *rewriter) rbpDepth() int64 {
	if r.gen.unit.windows {
		return r.frame.pushDepth + r.frame.size
	}
	return 16 + r.gen.frame.TailRoom
}

// local returns the address at an offset from the bottom of the frame.
func (r *rewriter) local(offset int64) (base mir.PReg, displacement int64) {
	f := &r.frame
	switch offset -= f.redZone; {
	case f.realign != 0 && r.f.DynamicStack:
		return basePointer, offset
	case f.usesRBP && f.realign == 0 && (r.f.DynamicStack || offset > math.MaxInt8 || f.size-offset < -math.MinInt8):
		return rbp, r.rbpDepth() - f.pushDepth - f.size + offset
	}
	return rsp, offset
}

// atDepth says that rsp is now so far below the CFA.
func (r *rewriter) atDepth(depth int64) {
	if !r.frame.usesRBP {
		r.step(mc.SetCFA, rsp, depth)
	}
}

// pushOrder is the order that Mach-O's compact unwinding expects.
var pushOrder = [...]mir.PReg{rbp, r15, r14, r13, r12, rbx, r11, r10, r9, r8, rdi, rsi, rdx, rcx, rax}

// addFrame places the slots, and adds the prologue and the epilogues.
func (r *rewriter) addFrame(f *mir.Func) {
	r.layOutFrame()
	r.gen.frame.CheckSize(r.gen.Global, r.frame.pushDepth+r.frame.size+r.frame.redZone, r.gen.unit.options)
	r.rewrite(f, func(old []mir.Instr) {
		if r.block == f.Prologue {
			r.prologue()
		}
		last := len(old) - 1
		r.keep(old[:last])
		if exit := &old[last]; exit.Flags&mir.Returns != 0 && f.Blocks[r.block].Framed {
			r.decode(f, exit)
			r.origin = exit.Origin
			r.epilogue(r.shape.detail())
		}
		r.keep(old[last:])
	})
}

func (r *rewriter) prologue() {
	f, depth := &r.frame, 8+r.gen.frame.TailRoom
	r.moveStack(-r.gen.frame.TailRoom)
	r.step(mc.SetCFA, rsp, depth)
	r.describe(mc.Allocated, 0, r.gen.frame.TailRoom)
	if f.usesRBP {
		depth += 8
		r.push(rbp)
		r.step(mc.SetCFA, rsp, depth)
		r.step(mc.SavedAt, rbp, -depth)
		if !r.gen.unit.windows {
			r.setFramePointer()
		}
	}
	for _, reg := range pushOrder {
		if f.pushed.Has(reg) {
			depth += 8
			r.push(reg)
			r.atDepth(depth)
		}
	}
	r.allocate()
	if f.usesRBP && r.gen.unit.windows {
		r.setFramePointer()
	}
	for i := len(pushOrder) - 1; i >= 0; i-- {
		if f.pushed.Has(pushOrder[i]) {
			r.step(mc.SavedAt, pushOrder[i], -depth)
			depth -= 8
		}
	}
	if f.realign != 0 {
		r.realign()
		if r.f.DynamicStack {
			r.put(opMov, w64, register(basePointer), register(rsp))
		}
	}
	r.moveVectors(true)
	r.f.AppendStep(mc.UnwindStep{Kind: mc.EndPrologue})
}

func (r *rewriter) push(reg mir.PReg) {
	r.put(opPush, w64, register(reg))
	r.describe(mc.Pushed, reg, 0)
}

func (r *rewriter) setFramePointer() {
	r.put(opMov, w64, register(rbp), register(rsp))
	r.step(mc.SetCFA, rbp, r.rbpDepth())
	r.describe(mc.SetFrameBase, rbp, 0)
}

func (r *rewriter) alignDown(reg mir.PReg, align ir.Align) {
	if align >= 31 {
		panic(r.gen.Errorf(0, "an alignment of %d bytes is too large for this function's stack", align.Bytes()))
	}
	r.put(opAnd, w64, register(reg), immediate(-int64(align.Bytes())))
}

func (r *rewriter) moveStack(by int64) {
	if by < 0 {
		r.put(opSub, w64, register(rsp), immediate(-by))
	} else if by > 0 {
		r.put(opAdd, w64, register(rsp), immediate(by))
	}
}

// moveVectors saves or restores the vector registers that the convention preserves.
func (r *rewriter) moveVectors(save bool) {
	size, offset := r.vectorSaveSize(), -r.frame.vectorDepth
	for reg := range r.frame.vectors.All() {
		move := either(reg >= k0, r.gen.maskMove(), opMovups)
		offset -= int64(size)
		if save {
			r.put(move, size, memory(r.fromCFA(offset)), register(reg))
			r.step(mc.SavedAt, reg, offset)
			r.describe(mc.SavedVectorInFrame, reg, r.frame.pushDepth+r.frame.size+offset)
		} else {
			r.put(move, size, register(reg), memory(r.fromCFA(offset)))
			r.step(mc.Restored, reg, 0)
		}
	}
}

// epilogue takes the frame down, leaving rsp at the return address, which a tail call has moved by shift.
func (r *rewriter) epilogue(shift int64) {
	f := &r.frame
	r.moveVectors(false)
	depth := f.pushDepth
	switch {
	case f.realign == 0 && !r.f.DynamicStack:
		if f.size == 8 && !r.f.CalleeSaved.Has(rcx) && !mentions(r.operands, rcx) {
			r.put(opPop, w64, register(rcx))
		} else {
			r.moveStack(f.size)
		}
	case f.pushed == 0 && !r.gen.unit.windows:
		r.put(opMov, w64, register(rsp), register(rbp))
	default:
		r.put(opLea, w64, register(rsp), memory(rbp, r.rbpDepth()-depth))
	}
	r.atDepth(depth)
	for i := len(pushOrder) - 1; i >= 0; i-- {
		if f.pushed.Has(pushOrder[i]) {
			depth -= 8
			r.put(opPop, w64, register(pushOrder[i]))
			r.atDepth(depth)
		}
	}
	if f.usesRBP {
		r.put(opPop, w64, register(rbp))
		r.step(mc.SetCFA, rsp, depth-8)
	}
	r.moveStack(r.gen.frame.TailRoom + shift)
	r.step(mc.SetCFA, rsp, 8)
}
