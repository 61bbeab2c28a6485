package x86

import (
	"math"

	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
)

// frame is the layout of a function's stack, which from the top down holds:
//
//	the stack arguments           <- the CFA, where the offsets of incoming slots start
//	the return address
//	room for a tail call's arguments, if they outgrow the function's own
//	the caller's rbp              <- rbp, if it is the frame pointer
//	the other pushed registers
//	the stack protector's guard
//	padding, if the frame is realigned
//	the locals, and the saved vector registers
//	the arguments of calls        <- rsp, except that a leaf may keep 128 bytes below it
type frame struct {
	usesRBP  bool
	realign  ir.Align   // or 0
	pushed   mir.RegSet // besides the frame pointer
	vectors  mir.RegSet // saved from vectorsAt upwards
	outgoing int64      // bytes, rounded up to the frame's alignment

	vectorsAt int64
	pushDepth int64 // from the CFA down to the last push
	size      int64 // how far the prologue then lowers rsp
	redZone   int64 // how far below rsp the frame goes
}

const (
	redZoneSize       = 128
	maxUnrolledProbes = 8
)

// realignment returns the alignment that the prologue must give the stack pointer, or 0.
func (g *generator) realignment() ir.Align {
	align := max(g.align, g.Code.MaxAlign())
	if _, asked := g.Global.Attrs.Strings["stackrealign"]; align > align16 || asked || g.Global.Attrs.Has(ir.AttrAlignStack) {
		return align
	}
	return 0
}

func (g *generator) usesFramePointer() bool {
	return g.needsRBP || g.Code.DynamicStack || g.realignment() != 0 || g.framePointer.Keeps(g.Code.HasCalls)
}

// reserveRegisters withholds the frame's registers from allocation, and returns the flags that the
// entry needs.
func (g *generator) reserveRegisters() (flags mir.Flags) {
	code := g.Code
	code.CalleeSaved = g.convention.saved &^ resultSet(g.Own, g.convention)
	if g.Global.Attrs.Has(ir.AttrNaked) {
		return 0
	}
	if g.usesFramePointer() {
		code.Reserved, flags = mir.SetOf(rbp), mir.UsesFrame
	} else if g.framePointer.Reserves(code.HasCalls) {
		code.Reserved = mir.SetOf(rbp)
	}
	if code.DynamicStack && g.realignment() != 0 {
		code.Reserved |= mir.SetOf(basePointer)
	}
	for r := range (code.Reserved & (g.asmClobbers | g.own.used)).All() {
		g.Refuse("this function's frame needs %s, which its inline assembly or calling convention uses too", names64[r])
	}
	var bytes uint64
	for _, slot := range code.Slots {
		bytes += slot.Size
	}
	// A loop of probes needs a free register, which only the entry is sure to have.
	if g.tailRoom > 0 || g.probeEvery != 0 && bytes > g.probeEvery {
		flags = mir.UsesFrame
	}
	return flags
}

func (p *printer) vectorSaveSize() width {
	if p.vex && !p.gen.convention.positional {
		return w256
	}
	return w128
}

// layOutFrame gives the slots their offsets.
func (p *printer) layOutFrame() {
	g, code, f := p.gen, p.gen.Code, &p.frame
	*f = frame{pushDepth: 8}
	if g.Global.Attrs.Has(ir.AttrNaked) {
		return
	}
	f.usesRBP, f.realign = g.usesFramePointer(), g.realignment()
	saved := (code.Written | code.Reserved&mir.SetOf(basePointer)) & code.CalleeSaved
	if f.usesRBP {
		saved &^= mir.SetOf(rbp)
	}
	f.pushed, f.vectors = saved&generalRegs, saved&vectorRegs
	f.pushDepth += g.tailRoom + 8*int64(bit(f.usesRBP)) + 8*int64(f.pushed.Len())
	f.outgoing = int64(code.Outgoing)
	if code.DynamicStack {
		f.outgoing = int64(g.align.Up(code.Outgoing))
	}
	end := align8.Up(code.PlaceSlots(uint64(f.outgoing)))
	if end >= math.MaxInt32-maxOffset {
		panic(g.Errorf(0, "this function's frame of %d bytes is too large", end))
	}
	f.vectorsAt = int64(end)
	end += uint64(f.vectors.Len()) * uint64(p.vectorSaveSize())
	if g.guardSlot != noSlot {
		code.Slots[g.guardSlot].Offset = -f.pushDepth - 8
		end += 8
	}
	f.size = int64(end)
	if code.HasCalls || code.DynamicStack || code.MaxAlign() >= align16 {
		f.size = int64(align16.Up(end+uint64(f.pushDepth))) - f.pushDepth
	}
	if !code.HasCalls && !code.DynamicStack && f.realign == 0 && !g.avoidsRedZone && !g.Global.Attrs.Has(ir.AttrNoRedZone) {
		f.redZone = min(f.size, redZoneSize)
		f.size -= f.redZone
	}
}

// slot returns the address of a place in a slot.
func (p *printer) slot(id mir.SlotID, offset int64) operand {
	slot, f := &p.Func.Slots[id], &p.frame
	switch offset += slot.Offset; {
	case !slot.Incoming:
		return p.local(offset)
	case !p.Func.Blocks[p.Block].Framed:
		return memory(rsp, 8+offset)
	case f.usesRBP:
		return memory(rbp, p.rbpDepth()+offset)
	}
	return memory(rsp, f.pushDepth+f.size+offset)
}

// rbpDepth returns the distance from the frame pointer up to the CFA.
func (p *printer) rbpDepth() int64 { return 16 + p.gen.tailRoom }

// local returns the address at an offset from the bottom of the frame.
func (p *printer) local(offset int64) operand {
	f := &p.frame
	switch offset -= f.redZone; {
	case f.realign != 0 && p.Func.DynamicStack:
		return memory(basePointer, offset)
	case f.usesRBP && f.realign == 0 && (p.Func.DynamicStack || offset > math.MaxInt8 || f.size-offset < -math.MinInt8):
		return memory(rbp, p.rbpDepth()-f.pushDepth-f.size+offset)
	}
	return memory(rsp, offset)
}

var cfiNames = [...]string{
	"%rax", "%rcx", "%rdx", "%rbx", "%rsp", "%rbp", "%rsi", "%rdi", "%r8", "%r9", "%r10", "%r11", "%r12", "%r13", "%r14", "%r15",
}

func (p *printer) cfiName(r mir.PReg) string { return cfiNames[r][bit(p.IntelSyntax):] }

// atDepth says that rsp is now so far below the CFA.
func (p *printer) atDepth(depth int64) {
	if !p.frame.usesRBP {
		p.CFA(p.cfiName(rsp), depth)
	}
}

// pushOrder is the order that Mach-O's compact unwinding expects.
var pushOrder = [...]mir.PReg{rbp, r15, r14, r13, r12, rbx, r11, r10, r9, r8, rdi, rsi, rdx, rcx, rax}

// Prologue sets up the frame.
func (p *printer) Prologue() {
	f, depth := &p.frame, 8+p.gen.tailRoom
	p.flags = flagState{}
	p.moveStack(-p.gen.tailRoom)
	p.CFA(p.cfiName(rsp), depth)
	if f.usesRBP {
		depth += 8
		p.put(opPush, w64, register(rbp))
		p.CFA(p.cfiName(rsp), depth)
		p.CFISaved(p.cfiName(rbp), -depth)
		p.put(opMov, w64, register(rbp), register(rsp))
		p.CFA(p.cfiName(rbp), depth)
	}
	for _, r := range pushOrder {
		if f.pushed.Has(r) {
			depth += 8
			p.put(opPush, w64, register(r))
			p.atDepth(depth)
		}
	}
	p.allocate()
	for i := len(pushOrder) - 1; i >= 0; i-- {
		if f.pushed.Has(pushOrder[i]) {
			p.CFISaved(p.cfiName(pushOrder[i]), -depth)
			depth -= 8
		}
	}
	if f.realign != 0 {
		p.alignDown(rsp, f.realign)
		if p.gen.probeEvery != 0 {
			p.probe()
		}
		if p.Func.DynamicStack {
			p.put(opMov, w64, register(basePointer), register(rsp))
		}
	}
	p.moveVectors(true)
}

func (p *printer) alignDown(r mir.PReg, align ir.Align) {
	if every := p.gen.probeEvery; align >= 31 || every != 0 && align.Bytes() > every {
		panic(p.gen.Errorf(0, "an alignment of %d bytes is too large for this function's stack", align.Bytes()))
	}
	p.put(opAnd, w64, register(r), immediate(-int64(align.Bytes())))
}

func (p *printer) probe() { p.put(opOr, w64, memory(rsp, 0), immediate(0)) }

// allocate lowers rsp past the frame, touching each page on the way if the function asks for that.
func (p *printer) allocate() {
	f, step := &p.frame, int64(p.gen.probeEvery)
	depth, left := f.pushDepth, f.size
	if step != 0 && left > maxUnrolledProbes*step && p.Func.Prologue == 0 && !p.gen.own.used.Has(r11) && !p.Func.CalleeSaved.Has(r11) {
		whole, again := left/step*step, p.NewTemp()
		depth, left = depth+whole, left-whole
		p.put(opLea, w64, register(r11), memory(rsp, -whole))
		if !f.usesRBP {
			p.CFA(p.cfiName(r11), depth)
		}
		p.Place(again)
		p.moveStack(-step)
		p.probe()
		p.put(opCmp, w64, register(rsp), register(r11))
		p.jumpWithin(condNE, again)
		p.atDepth(depth)
	}
	for ; step != 0 && left >= step; left -= step {
		depth += step
		p.moveStack(-step)
		p.atDepth(depth)
		p.probe()
	}
	if left == 8 {
		p.put(opPush, w64, register(rax))
	} else {
		p.moveStack(-left)
	}
	p.atDepth(depth + left)
}

func (p *printer) moveStack(by int64) {
	if by < 0 {
		p.put(opSub, w64, register(rsp), immediate(-by))
	} else if by > 0 {
		p.put(opAdd, w64, register(rsp), immediate(by))
	}
}

// moveVectors saves or restores the vector registers that the convention preserves.
func (p *printer) moveVectors(save bool) {
	size, offset := p.vectorSaveSize(), p.frame.vectorsAt
	for r := range p.frame.vectors.All() {
		if save {
			p.put(opMovups, size, p.local(offset), register(r))
		} else {
			p.put(opMovups, size, register(r), p.local(offset))
		}
		offset += int64(size)
	}
}

// epilogue takes the frame down, leaving rsp at the return address, which a tail call has moved by shift.
func (p *printer) epilogue(shift int64) {
	f := &p.frame
	if !p.Func.Blocks[p.Block].Framed {
		return
	}
	p.moveVectors(false)
	depth := f.pushDepth
	switch {
	case f.realign == 0 && !p.Func.DynamicStack:
		if f.size == 8 && !p.Func.CalleeSaved.Has(rcx) && !p.mentions(rcx) {
			p.put(opPop, w64, register(rcx))
		} else {
			p.moveStack(f.size)
		}
	case f.pushed == 0:
		p.put(opMov, w64, register(rsp), register(rbp))
	default:
		p.put(opLea, w64, register(rsp), memory(rbp, p.rbpDepth()-depth))
	}
	p.atDepth(depth)
	for i := len(pushOrder) - 1; i >= 0; i-- {
		if f.pushed.Has(pushOrder[i]) {
			depth -= 8
			p.put(opPop, w64, register(pushOrder[i]))
			p.atDepth(depth)
		}
	}
	if f.usesRBP {
		p.put(opPop, w64, register(rbp))
		p.CFA(p.cfiName(rsp), depth-8)
	}
	p.moveStack(p.gen.tailRoom + shift)
	p.CFA(p.cfiName(rsp), 8)
}

// alloca carves an object out of the stack, above the area for the arguments of calls.
func (p *printer) alloca() {
	result, outgoing := p.operands[0].Phys, p.frame.outgoing
	p.put(opLea, w64, register(result), memory(rsp, outgoing))
	p.put(opSub, w64, register(result), p.operand(1))
	p.alignDown(result, max(ir.Align(p.shape.detail), p.gen.align))
	if step := int64(p.gen.probeEvery); step != 0 {
		again := p.NewTemp()
		p.put(opSub, w64, register(result), immediate(outgoing))
		p.Place(again)
		p.probe()
		p.moveStack(-step)
		p.put(opCmp, w64, register(rsp), register(result))
		p.jumpWithin(condA, again)
		p.put(opAdd, w64, register(result), immediate(outgoing))
	}
	p.put(opLea, w64, register(rsp), memory(result, -outgoing))
	if p.gen.probeEvery != 0 {
		p.probe()
	}
}
