package x86

import (
	"github.com/gollc/gollc/internal/backend/emit"
	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/backend/x86/isa"
	"github.com/gollc/gollc/internal/mc"
)

// lowerer restates real instructions as package isa wants them. It implements [emit.Target].
type lowerer struct {
	*emit.Printer
	gen *generator
	vex bool
	decoded
	inst mc.Inst
}

var (
	prefixModes      = [...]isa.Mode{prefixLock: isa.Lock, prefixRep: isa.Rep, prefixNoTrack: isa.NoTrack, prefixAddress32: 0}
	segmentRegisters = [...]mc.Reg{segmentGS: isa.GS, segmentFS: isa.FS, segmentSS: isa.SS}
	relocVariants    = [...]mc.Variant{
		relocGOT: mc.GOTPCRel, relocPLT: mc.PLT, relocTPOff: mc.TPOff, relocGOTTPOff: mc.GOTTPOff, relocDTPOff: mc.DTPOff,
		relocTLSGD: mc.TLSGD, relocTLSLD: mc.TLSLD, relocTLVP: mc.TLVP,
	}
)

// Instr writes one instruction.
func (l *lowerer) Instr(in *mir.Instr) {
	if in.Op == opInlineAsm {
		l.inlineAsm(in)
		return
	}
	l.decode(l.Func, in)
	row, s, inst := &instructions[in.Op], l.shape, &l.inst
	mode, count, extra := isa.Mode(s.width())|prefixModes[s.prefix()], len(l.operands)-int(bit(s&indexed != 0)), 0
	if in.Op == opJ || in.Op == opSet || in.Op == opCmov {
		mode |= isa.CondMode(uint8(s.cond()))
	}
	if l.vex && row.has(sse) {
		mode |= isa.Twin
		extra = int(bit(row.has(overwrites | merges))) // its first input is an operand of its own
	}
	inst.Op, inst.Count, inst.Mode = mc.Opcode(in.Op), uint8(count), uint32(mode)
	for i := range count {
		switch o, place := &l.operands[i], &row.places[max(i-extra, 0)]; {
		case i == s.address():
			address := l.address(l.placed(i), either(s.prefix() == prefixAddress32, w32, w64))
			inst.Operands[i] = isa.Memory(&address, isa.Size(place.memory.within(s.width())))
		case o.Kind == mir.KindReg || o.Kind == mir.KindPhys:
			inst.Operands[i] = isa.Register(machineRegister(o.Phys, place.register.within(s.width())))
		case o.Kind == mir.KindImm:
			inst.Operands[i] = isa.Immediate(mc.Number(o.Imm))
		case row.has(branches):
			inst.Operands[i] = isa.Target(l.Expr(*o).As(relocVariants[s.reloc()]))
		default:
			inst.Operands[i] = isa.Immediate(l.Expr(*o).As(relocVariants[s.reloc()]))
		}
	}
	l.Out.Inst(inst)
}

// address returns an address whose registers have the width w.
func (l *lowerer) address(o operand, w width) isa.Address {
	a := isa.Address{Displacement: mc.Number(o.Imm), Segment: segmentRegisters[o.segment], Scale: 1}
	switch o.Kind {
	case mir.KindPhys:
		a.Base = machineRegister(o.Phys, w)
	case mir.KindNone:
	default:
		if a.Displacement = l.Expr(o.Operand).As(relocVariants[o.reloc]); o.scale == 0 && o.reloc != relocTPOff {
			a.Base = isa.RIP
		}
	}
	if o.scale == 1 && a.Base == isa.NoReg {
		a.Base = machineRegister(o.index, w)
	} else if o.scale != 0 {
		a.Index, a.Scale = machineRegister(o.index, w), o.scale
	}
	return a
}

// machineRegister returns the view of a register that has a width.
func machineRegister(r mir.PReg, w width) mc.Reg {
	switch {
	case r < xmm0:
		return isa.General(uint8(r), isa.Size(w))
	case r < k0:
		return isa.Vector(uint8(r-xmm0), isa.Size(w))
	case r < st0:
		return isa.K0 + mc.Reg(r-k0)
	}
	return isa.ST0 + mc.Reg(r-st0)
}
