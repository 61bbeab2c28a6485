package arm64

import (
	"github.com/gollc/gollc/internal/backend/arm64/isa"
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
	shape     isa.Shape
	depth     int64 // of low, below the caller's arguments
}

func (s save) access() access { return either[access](s.shape == isa.RegQ, 4, 3) }

// reserveRegisters tells the allocator what the frame leaves it.
func (g *generator) reserveRegisters() {
	code := g.Code
	code.CalleeSaved = g.own.Saved
	code.Reserved = g.reserved
	if g.triple.ReservesX18() {
		code.Reserved |= mir.SetOf(platform)
	}
	if code.DynamicStack {
		code.Reserved |= mir.SetOf(basePointer)
	}
	if g.frame.SettlePointer(code) {
		code.Reserved |= mir.SetOf(fp)
	}
}

// layOut places the saved registers and the slots.
func (f *frame) layOut(g *generator, code *mir.Func) {
	*f = frame{saves: f.saves[:0], base: sp, saved: g.frame.TailRoom}
	if g.frame.Naked {
		return
	}
	f.record = g.frame.HasPointer
	changed := code.Written
	if code.HasCalls {
		changed |= mir.SetOf(lr) | either(g.own.wholeVectors, v8to15, 0) // a callee keeps only their low halves
	}
	changed &= g.own.Saved &^ g.reserved
	if code.DynamicStack {
		f.base = basePointer
		changed |= mir.SetOf(basePointer)
	}
	f.signs = g.signsEveryReturn || g.signsReturns && (f.record || changed.Has(lr))
	if f.record {
		f.add(lr, fp, isa.RegX)
		changed &^= mir.SetOf(fp, lr)
	}
	f.addAll(changed&generalRegs, isa.RegX)
	f.addAll(changed&vectorRegs, either(g.own.wholeVectors, isa.RegQ, isa.RegD))

	end := int64(code.PlaceSlots(stackAlign.Up(code.Outgoing)))
	if code.Protected {
		f.guard = (end + 7) &^ 7
		end = f.guard + 8
	}
	f.locals = int64(stackAlign.Up(uint64(end)))
	f.realign = g.frame.Realignment(code)
	if last := len(f.saves) - 1; f.realign == 0 && last >= 0 && f.saves[last].high == f.saves[last].low && f.saves[last].shape != isa.RegQ &&
		end <= 8 && code.MaxAlign() <= 3 && !code.Protected && !code.DynamicStack {
		code.PlaceSlots(8) // beside a register that has no partner
		f.locals = 0
	}
}

func (f *frame) add(high, low mir.PReg, shape isa.Shape) {
	f.saved += either[int64](shape == isa.RegQ && high != low, 32, 16)
	f.saves = append(f.saves, save{high, low, shape, f.saved})
}

func (f *frame) addAll(set mir.RegSet, shape isa.Shape) {
	waiting := zr
	for r := range set.All() {
		if waiting == zr {
			waiting = r
		} else {
			f.add(waiting, r, shape)
			waiting = zr
		}
	}
	if waiting != zr {
		f.add(waiting, waiting, shape)
	}
}

// recordDepth returns how far below the caller's arguments x29 points.
func (f *frame) recordDepth() int64 { return f.saves[0].depth }

// locate returns the register and offset of a place in a slot, before or after the prologue.
func (f *frame) locate(slot *mir.Slot, offset int64, framed bool) (mir.PReg, int64) {
	offset += slot.Offset
	switch {
	case !slot.Incoming && (offset < 0x1000 || !f.record || f.realign != 0):
		return f.base, offset
	case !slot.Incoming:
		if below := offset - f.locals - f.saved + f.recordDepth(); isUnscaled(below) {
			return fp, below
		}
		return f.base, offset
	case !framed:
		return sp, offset
	case f.record:
		return fp, offset + f.recordDepth()
	}
	return sp, offset + f.locals + f.saved
}

// pushesAtOnce reports whether the lowest save can move sp over all of them, and over nothing else.
func (f *frame) pushesAtOnce() bool {
	return len(f.saves) > 0 && f.saves[0].depth <= 16 && isUnscaled(f.saved)
}
