// Package unwind turns the steps of frames into the tables that unwinders read: DWARF's .eh_frame,
// Mach-O's compact entries, and Windows' .pdata and .xdata, for which see [SEH].
//
// [Encode] does all that concerns one frame, so that a worker can. [EHFrame] and [Compact] only join
// the results. The bytes are those that LLVM's assembler makes of the same directives.
package unwind

import (
	"encoding/binary"

	"github.com/gollc/gollc/internal/mc"
	"github.com/gollc/gollc/internal/triple"
)

// Step is an unwind step, and how far into its frame it takes effect.
type Step struct {
	mc.UnwindStep
	At uint64
}

// Frame describes a run of code to the unwinder.
type Frame struct {
	Begin, LSDA mc.Symbol
	Size        uint64
	Common
	Program []byte // DWARF's instructions
	Compact uint32 // on Mach-O: its compact encoding, or 0 for none
}

// Common is what frames must agree on to share a CIE.
type Common struct {
	Personality                       mc.Symbol
	PersonalityEncoding, LSDAEncoding mc.Encoding
	HasLSDA                           bool
	signal, bare, keyB                bool
	returnColumn                      mc.DwarfReg
}

// DWARF's instructions. The first three hold a small operand in their low bits.
const (
	opAdvance        = 0x40
	opOffset         = 0x80
	opRestore        = 0xc0
	opAdvance1       = 0x02
	opAdvance2       = 0x03
	opAdvance4       = 0x04
	opOffsetLong     = 0x05
	opRestoreLong    = 0x06
	opUndefined      = 0x07
	opSameValue      = 0x08
	opRegister       = 0x09
	opRememberState  = 0x0a
	opRestoreState   = 0x0b
	opDefCFA         = 0x0c
	opDefCFARegister = 0x0d
	opDefCFAOffset   = 0x0e
	opOffsetSigned   = 0x11
	opNegateRAState  = 0x2d

	smallOperand = 0x40
)

// slotFactor returns what the offsets of saved registers are divided by.
func slotFactor(d *mc.Dialect) int64 {
	if d.Arch == triple.AArch64 && d.Format == mc.ELF {
		return -4
	}
	return -8
}

// Encode completes a frame from its steps. It appends the program to out, and returns that.
func Encode(out []byte, table *mc.Table, f *Frame, steps []Step) []byte {
	e := encoder{out: out, factor: slotFactor(&table.Dialect), cfaOffset: table.EntryCFA().Offset}
	f.returnColumn = mc.DwarfRIP
	if table.Arch == triple.AArch64 {
		f.returnColumn = mc.DwarfLR
	}
	for _, step := range steps {
		switch step.Kind {
		case mc.EndPrologue:
		case mc.SignsWithKeyB:
			f.keyB = true
		case mc.SignalFrame:
			f.signal = true
		case mc.NoInitialRules:
			f.bare, e.cfaOffset = true, 0
		case mc.ReturnColumn:
			f.returnColumn = step.Reg
		default:
			e.advance(step.At)
			e.step(step.UnwindStep)
		}
	}
	if table.Format == mc.MachO {
		f.Compact = compactEncoding(table, f, steps)
	}
	return e.out
}

type encoder struct {
	out        []byte
	at         uint64
	factor     int64
	cfaOffset  int64
	remembered []int64
}

func (e *encoder) op(code byte, operands ...uint64) {
	e.out = append(e.out, code)
	for _, x := range operands {
		e.out = binary.AppendUvarint(e.out, x)
	}
}

func (e *encoder) advance(to uint64) {
	switch delta := to - e.at; {
	case delta == 0:
	case delta < smallOperand:
		e.op(opAdvance | byte(delta))
	case delta < 1<<8:
		e.out = append(e.out, opAdvance1, byte(delta))
	case delta < 1<<16:
		e.out = binary.LittleEndian.AppendUint16(append(e.out, opAdvance2), uint16(delta))
	default:
		e.out = binary.LittleEndian.AppendUint32(append(e.out, opAdvance4), uint32(delta))
	}
	e.at = to
}

func (e *encoder) step(step mc.UnwindStep) {
	switch reg := uint64(step.Reg); step.Kind {
	case mc.SetCFA:
		e.cfaOffset = step.Offset
		e.op(opDefCFA, reg, uint64(step.Offset))
	case mc.AdjustCFA:
		step.Offset += e.cfaOffset
		fallthrough
	case mc.SetCFAOffset:
		e.cfaOffset = step.Offset
		e.op(opDefCFAOffset, uint64(step.Offset))
	case mc.SetCFARegister:
		e.op(opDefCFARegister, reg)
	case mc.SavedAt:
		e.saved(reg, step.Offset/e.factor)
	case mc.SavedAtFromBase:
		e.saved(reg, (step.Offset-e.cfaOffset)/e.factor)
	case mc.SavedInRegister:
		e.op(opRegister, reg, uint64(step.Offset))
	case mc.Restored:
		if reg < smallOperand {
			e.op(opRestore | byte(reg))
		} else {
			e.op(opRestoreLong, reg)
		}
	case mc.Undefined:
		e.op(opUndefined, reg)
	case mc.SameValue:
		e.op(opSameValue, reg)
	case mc.RememberState:
		e.remembered = append(e.remembered, e.cfaOffset)
		e.op(opRememberState)
	case mc.RestoreState:
		if last := len(e.remembered) - 1; last >= 0 {
			e.cfaOffset, e.remembered = e.remembered[last], e.remembered[:last]
		}
		e.op(opRestoreState)
	case mc.ToggleSignedState:
		e.op(opNegateRAState)
	case mc.Escape:
		e.op(byte(step.Offset))
	}
}

func (e *encoder) saved(reg uint64, slot int64) {
	switch {
	case slot < 0:
		e.op(opOffsetSigned, reg)
		e.out = mc.AppendSLEB(e.out, slot)
	case reg < smallOperand:
		e.op(opOffset|byte(reg), uint64(slot))
	default:
		e.op(opOffsetLong, reg, uint64(slot))
	}
}
