package arm64

import (
	"slices"

	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
)

// From high addresses to low, a frame holds:
//
//	the caller's stack arguments
//	room for a tail call's longer arguments
//	the frame record, x30 and x29, to which x29 points
//	the other saved registers, general and then vector
//	the stack protector
//	slots
//	the stack arguments of calls, to which sp points
//
// Dynamic allocas go between the last two.
type frame struct {
	saves   []save // from the top down
	saved   int64  // bytes from the caller's arguments down to the last saved register
	locals  int64  // bytes below that, before any realignment
	guard   int64  // where the protector is, from base
	base    mir.PReg
	realign ir.Align // 0 unless a slot needs more than sp has
	record  bool
	signs   bool
}

// save is one or two registers that are saved together.
type save struct {
	high, low mir.PReg // the same if there is one
	view      view
	depth     int64 // of low, below the caller's arguments
}

func (s save) access() access { return either[access](s.view == viewQ, 4, 3) }

// reserveRegisters tells the allocator what the frame leaves it.
func (g *generator) reserveRegisters() {
	code := g.Code
	code.CalleeSaved = g.own.preserved
	code.Reserved = mir.RegSet(g.features >> firstReserved)
	if g.darwin {
		code.Reserved |= mir.SetOf(platform)
	}
	if code.DynamicStack {
		code.Reserved |= mir.SetOf(basePointer)
	}
	g.needsRecord = g.needsRecord || code.DynamicStack || g.frameAlign() > stackAlign || g.framePointer.Keeps(code.HasCalls)
	if g.needsRecord || g.framePointer.Reserves(code.HasCalls) {
		code.Reserved |= mir.SetOf(fp)
	}
}

func (g *generator) frameAlign() ir.Align { return max(g.Code.MaxAlign(), g.attrs.StackAlign) }

// layOutFrame places the saved registers and the slots.
func (p *printer) layOutFrame(code *mir.Func) {
	g := p.gen
	f := &p.frame
	*f = frame{saves: f.saves[:0], base: sp, saved: g.tailRoom}
	if g.attrs.Has(ir.AttrNaked) {
		return
	}
	f.record = g.needsRecord
	changed := code.Written
	if code.HasCalls {
		changed |= mir.SetOf(lr) | either(g.own.wholeVectors, v8to15, 0) // a callee keeps only their low halves
	}
	changed &= g.own.preserved &^ mir.RegSet(g.features>>firstReserved)
	if code.DynamicStack {
		f.base = basePointer
		changed |= mir.SetOf(basePointer)
	}
	f.signs = g.signsEveryReturn || g.signsReturns && (f.record || changed.Has(lr))
	if f.record {
		f.add(lr, fp, viewX)
		changed &^= mir.SetOf(fp, lr)
	}
	f.addAll(changed&generalRegs, viewX)
	f.addAll(changed&vectorRegs, either(g.own.wholeVectors, viewQ, viewD))

	end := int64(code.PlaceSlots(code.Outgoing))
	if code.Protected {
		f.guard = (end + 7) &^ 7
		end = f.guard + 8
	}
	f.locals = int64(stackAlign.Up(uint64(end)))
	if align := g.frameAlign(); align > stackAlign {
		f.realign = align
	} else if last := len(f.saves) - 1; last >= 0 && f.saves[last].high == f.saves[last].low && f.saves[last].view != viewQ &&
		end <= 8 && align <= 3 && !code.Protected && !code.DynamicStack {
		code.PlaceSlots(8) // beside a register that has no partner
		f.locals = 0
	}
}

func (f *frame) add(high, low mir.PReg, v view) {
	f.saved += either[int64](v == viewQ && high != low, 32, 16)
	f.saves = append(f.saves, save{high, low, v, f.saved})
}

func (f *frame) addAll(set mir.RegSet, v view) {
	waiting := zr
	for r := range set.All() {
		if waiting == zr {
			waiting = r
		} else {
			f.add(waiting, r, v)
			waiting = zr
		}
	}
	if waiting != zr {
		f.add(waiting, waiting, v)
	}
}

// recordDepth returns how far below the caller's arguments x29 points.
func (f *frame) recordDepth() int64 { return f.saves[0].depth }

// locate returns the register and offset that a base operand stands for.
func (p *printer) locate(base mir.Operand) (mir.PReg, int64) {
	if base.Kind != mir.KindSlot {
		return base.Phys, 0
	}
	f, slot := &p.frame, &p.Func.Slots[base.Slot()]
	offset := slot.Offset + base.Imm
	switch {
	case !slot.Incoming && (offset < 0x1000 || !f.record || f.realign != 0):
		return f.base, offset
	case !slot.Incoming:
		if below := offset - f.locals - f.saved + f.recordDepth(); isUnscaled(below) {
			return fp, below
		}
		return f.base, offset
	case !p.Func.Blocks[p.Block].Framed:
		return sp, offset
	case f.record:
		return fp, offset + f.recordDepth()
	}
	return sp, offset + f.locals + f.saved
}

// cfiNames are the registers as CFI directives name them.
var cfiNames = [...]string{
	"w0", "w1", "w2", "w3", "w4", "w5", "w6", "w7", "w8", "w9", "w10", "w11", "w12", "w13", "w14", "w15",
	"w16", "w17", "w18", "w19", "w20", "w21", "w22", "w23", "w24", "w25", "w26", "w27", "w28", "w29", "w30", "wsp",
	"b0", "b1", "b2", "b3", "b4", "b5", "b6", "b7", "b8", "b9", "b10", "b11", "b12", "b13", "b14", "b15",
	"b16", "b17", "b18", "b19", "b20", "b21", "b22", "b23", "b24", "b25", "b26", "b27", "b28", "b29", "b30", "b31",
}

// pushesAtOnce reports whether the lowest save can move sp over all of them, and over nothing else.
func (f *frame) pushesAtOnce() bool {
	return len(f.saves) > 0 && f.saves[0].depth <= 16 && isUnscaled(f.saved)
}

// moveSaved prints the store or load of a save, when sp is at the lowest one.
func (p *printer) moveSaved(op mir.Opcode, s save) {
	a, offset := s.access(), p.frame.saved-s.depth
	if offset == 0 && p.frame.pushesAtOnce() {
		a |= either(op == opStore, preIndexed, postIndexed)
		offset = either(op == opStore, -p.frame.saved, p.frame.saved)
	}
	if s.high == s.low {
		p.transfer(either(op == opStore, "str", "ldr"), a, physical(s.low, s.view), sp, offset)
	} else {
		p.transferPair(op == opStore, a, physical(s.low, s.view), physical(s.high, s.view), sp, offset)
	}
}

// Prologue sets up the frame.
func (p *printer) Prologue() {
	f := &p.frame
	p.flags = p.flags[:0]
	if f.signs {
		p.hint(either[int64](p.gen.keyB, hintSignB, hintSignA))
		p.CFINegateRAState()
	}
	// Compact unwinding takes only the finished frame, and in this order.
	stepwise := !p.gen.darwin
	if !f.pushesAtOnce() {
		if p.add(sp, sp, -f.saved); stepwise {
			p.CFA(cfiNames[sp], f.saved)
		}
	}
	for _, s := range slices.Backward(f.saves) {
		if p.moveSaved(opStore, s); stepwise {
			p.CFA(cfiNames[sp], f.saved)
		}
	}
	if stepwise {
		p.describeSaves()
	}
	if f.record {
		p.add(fp, sp, f.saved-f.recordDepth())
		p.CFA(cfiNames[fp], f.recordDepth())
	}
	if p.lowerStack(); !stepwise {
		p.describeSaves()
	}
	if f.base != sp {
		p.add(f.base, sp, 0)
	}
}

func (p *printer) describeSaves() {
	for _, s := range p.frame.saves {
		if s.high != s.low {
			p.CFISaved(cfiNames[s.high], int64(s.access().size())-s.depth)
		}
		p.CFISaved(cfiNames[s.low], -s.depth)
	}
}

// maxUnprobed is how far below the last touched byte sp may be when a function is called.
const maxUnprobed = 1024

// lowerStack makes room for the locals.
func (p *printer) lowerStack() {
	f := &p.frame
	total := f.saved + f.locals
	probes := p.gen.probeInterval != 0 && f.locals+int64(f.realign.Bytes()) > min(maxUnprobed, p.gen.probeInterval)
	switch {
	case f.realign == 0 && !probes && (f.record || isAddend(f.locals)):
		p.add(sp, sp, -f.locals)
	default:
		p.add(scratch, sp, -f.locals)
		if f.realign != 0 {
			p.alignDown(scratch, f.realign)
		}
		if probes && !f.record {
			p.CFA(cfiNames[scratch], total)
		}
		p.setStack(probes)
	}
	if !f.record {
		p.CFA(cfiNames[sp], total)
	}
}

func (p *printer) alignDown(r mir.PReg, align ir.Align) {
	p.op("and").register(r, viewX).Comma()
	p.register(r, viewX).Str(", #").Hex(-align.Bytes()).End()
}

// recoverBase computes the base pointer from x29, after code that may not have preserved it.
func (p *printer) recoverBase() {
	if f := &p.frame; f.base != sp {
		if p.add(f.base, fp, f.recordDepth()-f.saved-f.locals); f.realign != 0 {
			p.alignDown(f.base, f.realign)
		}
	}
}

// setStack lowers sp to x16.
func (p *printer) setStack(probes bool) {
	if probes {
		p.probeDownTo()
	} else {
		p.add(sp, scratch, 0)
	}
}

// epilogue undoes the prologue, if it has run, and leaves sp the given distance above where it was
// on entry. If that is negative, what lies between is a tail call's arguments, and sp never passes them.
func (p *printer) epilogue(pop int64) {
	f := &p.frame
	var depth int64
	if p.Func.Blocks[p.Block].Framed {
		p.raiseStack()
		p.CFA(cfiNames[sp], f.saved)
		for _, s := range f.saves {
			p.moveSaved(opLoad, s)
		}
		depth = either(f.pushesAtOnce(), 0, f.saved)
		p.CFA(cfiNames[sp], depth)
		for _, s := range f.saves {
			if p.CFIRestored(cfiNames[s.low]); s.high != s.low {
				p.CFIRestored(cfiNames[s.high])
			}
		}
		if f.signs {
			depth = p.authenticate(depth, pop)
		}
	}
	p.add(sp, sp, depth+pop)
	p.CFA(cfiNames[sp], -pop)
}

// authenticate checks the return address against the sp that signed it, and returns how far below
// that sp now is.
func (p *printer) authenticate(depth, pop int64) int64 {
	defer p.CFINegateRAState()
	if pop >= 0 {
		p.add(sp, sp, depth)
		p.CFA(cfiNames[sp], 0)
		p.hint(either[int64](p.gen.keyB, hintAuthenticateB, hintAuthenticateA))
		return 0
	}
	p.add(scratch, sp, depth)
	p.add(scratch2, lr, 0)
	p.hint(either[int64](p.gen.keyB, hintAuthenticate17B, hintAuthenticate17A))
	p.add(lr, scratch2, 0)
	return depth
}

// raiseStack takes sp back to the lowest saved register, in one step unless x29 describes the frame.
func (p *printer) raiseStack() {
	switch f := &p.frame; {
	case f.record && (f.realign != 0 || f.base != sp || !isAddend(f.locals)):
		p.add(sp, fp, f.recordDepth()-f.saved)
	case isAddend(f.locals):
		p.add(sp, sp, f.locals)
	default:
		p.add(scratch, sp, f.locals)
		p.add(sp, scratch, 0)
	}
}

// allocate prints a dynamic alloca, which goes above the stack arguments of calls.
func (p *printer) allocate(result, size mir.PReg, align ir.Align) {
	outgoing := int64(stackAlign.Up(p.Func.Outgoing))
	p.op("sub").register(result, viewX).Str(", sp, ")
	p.register(size, viewX).End()
	p.add(result, result, outgoing)
	p.alignDown(result, max(align, stackAlign))
	if p.gen.probeInterval == 0 && isAddend(outgoing) {
		p.add(sp, result, -outgoing)
	} else {
		p.add(scratch, result, -outgoing)
		p.setStack(p.gen.probeInterval != 0)
	}
}
