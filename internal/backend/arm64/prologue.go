package arm64

import (
	"slices"

	"github.com/gollc/gollc/internal/backend"
	"github.com/gollc/gollc/internal/backend/arm64/isa"
	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/mc"
)

// framer is the late pass that sets up the frame, takes it down, and turns slots into places in it.
type framer struct {
	lateCode
	frame  frame
	framed bool   // the current block runs after the prologue
	landed []bool // by BlockID: an indirect branch may lead to it
}

func (p *framer) run(f *mir.Func) {
	p.Func = f
	p.frame.layOut(p.gen, f)
	p.gen.frame.CheckSize(p.gen.Global, p.frame.saved+p.frame.locals, p.gen.options)
	if p.gen.guardsBranches {
		p.landed = backend.MarkLandings(p.landed, f, opJumpTable)
	}
	f.Rewrite(func(b mir.BlockID, old []mir.Instr) {
		p.origin, p.framed = 0, f.Blocks[b].Framed
		if b == 0 && p.frame.signs && p.gen.keyB {
			p.AppendStep(mc.UnwindStep{Kind: mc.SignsWithKeyB})
		}
		if p.gen.guardsBranches {
			p.markLanding(b)
		}
		if b == f.Prologue {
			p.prologue()
		}
		for i := range old {
			if in := &old[i]; in.Op >= firstRow {
				f.Append(*in)
			} else {
				p.origin = in.Origin
				p.place(in, b, i == len(old)-1)
			}
		}
	})
}

// place adds an instruction, with whatever it needs of the frame.
func (p *framer) place(in *mir.Instr, b mir.BlockID, last bool) {
	o := p.Operands(in)
	switch in.Op {
	case mir.Copy:
		if o[0].Kind == mir.KindSlot || o[1].Kind == mir.KindSlot {
			p.spill(o, mir.Class(in.Aux))
			return
		}
	case opAddress, opLoad, opStore:
		p.resolve(&o[1], &o[2])
	case opLoadPair, opStorePair:
		p.resolve(&o[2], &o[3])
	case opReturn, opTailCall:
		p.epilogue(int64(in.Aux))
	case opCall, opInlineAsm:
		p.call(in, last)
		return
	case mir.Receive:
		if b != 0 && p.Written.Has(basePointer) {
			p.recoverBase() // at a landing pad
		}
		return
	case opAllocate:
		p.allocate(o[0].Phys, o[1].Phys, ir.Align(in.Aux))
		return
	case opSetGuard, opCheckGuard:
		p.guard(in.Op == opSetGuard)
		return
	}
	p.Append(*in)
}

func (p *framer) resolve(base, offset *mir.Operand) {
	if base.Kind == mir.KindSlot {
		r, at := p.frame.locate(&p.Slots[base.Slot()], base.Imm, p.framed)
		*base = reg(r)
		offset.Imm += at
	}
}

// spill turns a copy to or from a slot into a store or load.
func (p *framer) spill(o []mir.Operand, class mir.Class) {
	op, register, slot := opLoad, o[0], o[1]
	if register.Kind == mir.KindSlot {
		op, register, slot = opStore, o[1], o[0]
	}
	a, shape := access(3), either(class == classGeneral, isa.RegX, isa.RegD)
	if class >= classVector {
		a, shape = 4, isa.RegQ
	}
	base, offset := p.frame.locate(&p.Slots[slot.Slot()], 0, p.framed)
	p.pseudo(op, uint64(a), as(register, shape), reg(base), mir.Imm(offset))
}

// call adds a call or inline assembly, and what puts the frame right afterwards. If it ends its block,
// it goes on to the first successor.
func (p *framer) call(in *mir.Instr, last bool) {
	p.Append(*in)
	if in.Op == opCall {
		p.add(sp, sp, -int64(in.Aux&^returnsByJump))
	}
	if in.Clobbers.Has(basePointer) {
		p.recoverBase()
	}
	if last {
		p.pseudo(mir.Jump, 0)
	}
}

// step tells the unwinder about a register.
func (p *framer) step(kind mc.StepKind, r mir.PReg, offset int64) {
	number := dwarfNumber(r)
	p.AppendStep(mc.UnwindStep{Kind: kind, Reg: number, Offset: offset})
}

// setCFA says that the caller's stack pointer is now at an offset from a register.
func (p *framer) setCFA(r mir.PReg, offset int64) { p.step(mc.SetCFA, r, offset) }

// moveSaved adds the store or load of a save, when sp is at the lowest one.
func (p *framer) moveSaved(op mir.Opcode, s save) {
	a, offset := s.access(), p.frame.saved-s.depth
	if offset == 0 && p.frame.pushesAtOnce() {
		a |= either(op == opStore, preIndexed, postIndexed)
		offset = either(op == opStore, -p.frame.saved, p.frame.saved)
	}
	role := either(op == opLoad, mir.Defined, 0)
	low, high := physical(s.low, s.shape).With(role), physical(s.high, s.shape).With(role)
	if s.high == s.low {
		p.pseudo(op, uint64(a|isVolatile), low, reg(sp), mir.Imm(offset))
	} else {
		p.pseudo(either(op == opLoad, opLoadPair, opStorePair), uint64(a), low, high, reg(sp), mir.Imm(offset))
	}
}

func (p *framer) prologue() {
	f := &p.frame
	if f.signs {
		p.hint(either(p.gen.keyB, hintSignB, hintSignA))
		p.AppendStep(mc.UnwindStep{Kind: mc.ToggleSignedState})
	}
	// Compact unwinding takes only the finished frame, and in this order.
	stepwise := !p.gen.darwin
	if !f.pushesAtOnce() {
		p.add(sp, sp, -f.saved)
		if stepwise {
			p.setCFA(sp, f.saved)
		}
	}
	for _, s := range slices.Backward(f.saves) {
		p.moveSaved(opStore, s)
		if stepwise {
			p.setCFA(sp, f.saved)
		}
	}
	if stepwise {
		p.describeSaves()
	}
	if f.record {
		p.add(fp, sp, f.saved-f.recordDepth())
		p.setCFA(fp, f.recordDepth())
	}
	p.lowerStack()
	if !stepwise {
		p.describeSaves()
	}
	if f.base != sp {
		p.add(f.base, sp, 0)
	}
	p.AppendStep(mc.UnwindStep{Kind: mc.EndPrologue})
}

func (p *framer) describeSaves() {
	for _, s := range p.frame.saves {
		if s.high != s.low {
			p.step(mc.SavedAt, s.high, int64(s.access().size())-s.depth)
		}
		p.step(mc.SavedAt, s.low, -s.depth)
	}
}

// maxUnprobed is how far below the last touched byte sp may be when a function is called.
const maxUnprobed = 1024

// lowerStack makes room for the locals.
func (p *framer) lowerStack() {
	f := &p.frame
	total := f.saved + f.locals
	probes := p.gen.frame.ProbeEvery != 0 && f.locals+int64(f.realign.Bytes()) > min(maxUnprobed, int64(p.gen.frame.ProbeEvery))
	switch {
	case f.realign == 0 && !probes && (f.record || isa.IsAddend(f.locals)):
		p.add(sp, sp, -f.locals)
	default:
		p.add(scratch, sp, -f.locals)
		if f.realign != 0 {
			p.alignDown(scratch, f.realign)
		}
		if probes && !f.record {
			p.setCFA(scratch, total)
		}
		p.setStack(probes)
	}
	if !f.record {
		p.setCFA(sp, total)
	}
}

func (p *framer) alignDown(r mir.PReg, align ir.Align) {
	p.emit(isa.AND, into(r), reg(r), mask(-align.Bytes()))
}

// recoverBase computes the base pointer from x29, after code that may not have preserved it.
func (p *framer) recoverBase() {
	if f := &p.frame; f.base != sp {
		p.add(f.base, fp, f.recordDepth()-f.saved-f.locals)
		if f.realign != 0 {
			p.alignDown(f.base, f.realign)
		}
	}
}

// setStack lowers sp to x16.
func (p *framer) setStack(probes bool) {
	if probes {
		p.probeDownTo()
	} else {
		p.add(sp, scratch, 0)
	}
}

// epilogue undoes the prologue, if it has run, and leaves sp the given distance above where it was
// on entry. If that is negative, what lies between is a tail call's arguments, and sp never passes them.
func (p *framer) epilogue(pop int64) {
	f := &p.frame
	var depth int64
	if p.framed {
		p.raiseStack()
		p.setCFA(sp, f.saved)
		for _, s := range f.saves {
			p.moveSaved(opLoad, s)
		}
		depth = either(f.pushesAtOnce(), 0, f.saved)
		p.setCFA(sp, depth)
		for _, s := range f.saves {
			p.step(mc.Restored, s.low, 0)
			if s.high != s.low {
				p.step(mc.Restored, s.high, 0)
			}
		}
		if f.signs {
			depth = p.authenticate(depth, pop)
		}
	}
	p.add(sp, sp, depth+pop)
	p.setCFA(sp, -pop)
}

// authenticate checks the return address against the sp that signed it, and returns how far below
// that sp now is.
func (p *framer) authenticate(depth, pop int64) int64 {
	defer p.AppendStep(mc.UnwindStep{Kind: mc.ToggleSignedState})
	if pop >= 0 {
		p.add(sp, sp, depth)
		p.setCFA(sp, 0)
		p.hint(either(p.gen.keyB, hintAuthenticateB, hintAuthenticateA))
		return 0
	}
	p.add(scratch, sp, depth)
	p.add(scratch2, lr, 0)
	p.hint(either(p.gen.keyB, hintAuthenticate17B, hintAuthenticate17A))
	p.add(lr, scratch2, 0)
	return depth
}

// raiseStack takes sp back to the lowest saved register, in one step unless x29 describes the frame.
func (p *framer) raiseStack() {
	switch f := &p.frame; {
	case f.record && (f.realign != 0 || f.base != sp || !isa.IsAddend(f.locals)):
		p.add(sp, fp, f.recordDepth()-f.saved)
	case isa.IsAddend(f.locals):
		p.add(sp, sp, f.locals)
	default:
		p.add(scratch, sp, f.locals)
		p.add(sp, scratch, 0)
	}
}

// allocate adds a dynamic alloca, which goes above the stack arguments of calls.
func (p *framer) allocate(result, size mir.PReg, align ir.Align) {
	outgoing := p.gen.frame.Outgoing(p.Func)
	p.emit(isa.SUB, into(result), reg(sp), reg(size))
	p.add(result, result, outgoing)
	p.alignDown(result, max(align, p.gen.frame.Align))
	if p.gen.frame.ProbeEvery == 0 && isa.IsAddend(outgoing) {
		p.add(sp, result, -outgoing)
	} else {
		p.add(scratch, result, -outgoing)
		p.setStack(p.gen.frame.ProbeEvery != 0)
	}
}
