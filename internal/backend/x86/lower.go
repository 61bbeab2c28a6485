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
	inst  mc.Inst
	known *encodings // made when first needed
}

var (
	prefixModes      = [...]isa.Mode{prefixLock: isa.Lock, prefixRep: isa.Rep, prefixNoTrack: isa.NoTrack, prefixAddress32: 0}
	segmentRegisters = [...]mc.Reg{segmentGS: isa.GS, segmentFS: isa.FS, segmentSS: isa.SS}
	relocVariants    = [...]mc.Variant{
		relocGOT: mc.GOTPCRel, relocPLT: mc.PLT, relocTPOff: mc.TPOff, relocGOTTPOff: mc.GOTTPOff, relocDTPOff: mc.DTPOff,
		relocTLSGD: mc.TLSGD, relocTLSLD: mc.TLSLD, relocTLVP: mc.TLVP, relocSection: mc.SectionOffset,
	}
)

// Instr writes one instruction.
func (l *lowerer) Instr(in *mir.Instr) {
	if in.Op == opInlineAsm {
		l.inlineAsm(in)
		return
	}
	if l.Encoder == nil {
		l.Out.Inst(l.lower(in))
		return
	}
	if l.known == nil {
		l.known = new(encodings)
	}
	switch entry := l.known.find(in, l.Func.Operands(in), l.gen.features); {
	case entry == nil:
		l.Encoder.Inst(l.lower(in))
	case entry.code.IsEmpty():
		entry.code = l.Encoder.InstToRepeat(l.lower(in))
	case isDirectBranch(in.Op):
		l.Encoder.RepeatBranch(&entry.code, l.Expr(l.Func.Operands(in)[0]).As(relocVariants[shape(in.Aux).reloc()]))
	default:
		l.Encoder.Repeat(&entry.code)
	}
}

// lower returns an instruction that is good until the next call.
func (l *lowerer) lower(in *mir.Instr) *mc.Inst {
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
	if s&evexParts != 0 || row.has(latecomer) {
		mode, count = mode|l.evexMode(row, count-1), count-int(bit(s&masked != 0))
	}
	inst.Op, inst.Count, inst.Mode = mc.Opcode(in.Op), uint8(count), uint32(mode)
	for i := range count {
		switch o, place := &l.operands[i], &row.places[max(i-extra, 0)]; {
		case i == s.address():
			address := l.address(l.placed(i), either(s.prefix() == prefixAddress32, w32, w64))
			if address.Index >= isa.XMM0 && row.has(halfIndex) {
				address.Index = machineRegister(l.placed(i).index, s.width()/2)
			}
			if size := isa.Size(place.memory.within(s.width())); s&broadcast != 0 {
				inst.Operands[i] = isa.Broadcast(&address, isa.Size(row.lane), size)
			} else {
				inst.Operands[i] = isa.Memory(&address, size)
			}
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
	return inst
}

func (l *lowerer) evexMode(row *instruction, last int) isa.Mode {
	mode := l.shape.rounding().Mode()
	if l.shape&masked != 0 {
		mode |= isa.MaskMode(machineRegister(l.operands[last].Phys, 0))
	}
	if l.shape&zeroing != 0 {
		mode |= isa.Zeroing
	}
	if row.has(latecomer) && !l.gen.hasEVEX(row, l.shape.width()) {
		mode |= isa.WantVEX
	}
	return mode
}

// address returns an address whose registers have the width w.
func (l *lowerer) address(o operand, w width) isa.Address {
	a := isa.Address{Displacement: mc.Number(o.Imm), Segment: segmentRegisters[o.segment], Scale: 1}
	switch o.Kind {
	case mir.KindPhys:
		a.Base = machineRegister(o.Phys, w)
	case mir.KindNone:
	default:
		if o.reloc == relocGOT && l.gen.unit.windows {
			a.Displacement, a.Base = mc.At(l.ImportPointer(l.Func.DAG, o.Value())), isa.RIP
			break
		}
		a.Displacement = l.Expr(o.Operand).As(relocVariants[o.reloc])
		if o.scale == 0 && o.reloc != relocTPOff {
			a.Base = isa.RIP
		}
	}
	switch {
	case o.scale == 0:
	case o.index >= xmm0:
		a.Index, a.Scale = machineRegister(o.index, l.shape.width()), o.scale
	case o.scale == 1 && a.Base == isa.NoReg:
		a.Base = machineRegister(o.index, w)
	default:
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
