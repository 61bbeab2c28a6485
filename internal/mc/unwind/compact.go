package unwind

import (
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/gollc/gollc/internal/mc"
	"github.com/gollc/gollc/internal/triple"
)

// The modes of compact encodings, as in Apple's compact_unwind_encoding.h.
const (
	x86Framed    = 0x01 << 24
	x86Frameless = 0x02 << 24
	x86DWARF     = 0x04 << 24
	armFrameless = 0x02 << 24
	armDWARF     = 0x03 << 24
	armFramed    = 0x04 << 24

	hasLSDA = 1 << 30
)

// CompactSection holds the result of [Compact], aligned to 8 bytes.
var CompactSection = mc.Section{SectionID: mc.SectionID{Name: "__LD,__compact_unwind"}, Flags: mc.DebugOnly}

func dwarfMode(d *mc.Dialect) uint32 {
	if d.Arch == triple.AArch64 {
		return armDWARF
	}
	return x86DWARF
}

// needsDWARF reports whether a frame has an FDE. On x86-64, Apple's tools expect one in any case.
func needsDWARF(d *mc.Dialect, f *Frame) bool {
	return d.Format != mc.MachO || d.Arch == triple.X86_64 || f.Compact == armDWARF
}

// Compact returns the entries from which Mach-O's linker makes its unwind table.
func Compact(d *mc.Dialect, frames []Frame) (table mc.Code) {
	for i := range frames {
		f := frames[i]
		switch {
		case f.Compact == 0:
			continue
		case f.Compact == dwarfMode(d):
			f.Personality, f.LSDA = mc.NoSymbol, mc.NoSymbol
		case f.HasLSDA:
			f.Compact |= hasLSDA
		}
		table.AppendFixup(mc.At(f.Begin), mc.Data64)
		table.Bytes = binary.LittleEndian.AppendUint64(table.Bytes, f.Size|uint64(f.Compact)<<32)
		table.AppendFixup(mc.At(f.Personality), mc.Data64)
		table.AppendFixup(mc.At(f.LSDA), mc.Data64)
	}
	return table
}

// finalState is the one state that a compact encoding describes.
type finalState struct {
	cfa   mc.UnwindStep
	saved []mc.UnwindStep // from the highest address down
}

func compactEncoding(table *mc.Table, f *Frame, steps []Step) uint32 {
	arm := table.Arch == triple.AArch64
	// The linker's table has room for three routines, so only the system's own go there.
	usual := f.Personality == mc.NoSymbol || slices.Contains([]string{"___gxx_personality_v0", "___objc_personality_v0"}, table.Name(f.Personality))
	state, simple := finalState{cfa: table.EntryCFA(), saved: make([]mc.UnwindStep, 0, 20)}, usual && !f.signal && !f.bare
	for _, step := range steps {
		switch {
		case step.Kind == mc.SavedAt:
			state.saved = append(state.saved, step.UnwindStep)
		case step.Kind == mc.SetCFAOffset:
			simple = simple && step.Offset > state.cfa.Offset && (!arm || state.cfa.Offset == 0)
			state.cfa.Offset = step.Offset
		case step.Kind == mc.SetCFARegister && !arm:
			state.cfa.Reg = step.Reg
		case step.Kind == mc.SetCFA && arm:
			state.cfa = step.UnwindStep
		default:
			simple = false
		}
	}
	slices.SortFunc(state.saved, func(a, b mc.UnwindStep) int { return cmp.Compare(b.Offset, a.Offset) })
	var encoding uint32
	switch {
	case len(steps) == 0 && !arm:
		return 0
	case !simple && len(steps) > 0:
	case arm:
		encoding = state.arm()
	default:
		encoding = state.x86()
	}
	return cmp.Or(encoding, dwarfMode(&table.Dialect))
}

// isPacked reports whether the saved registers lie one below another, from an offset down.
func (s *finalState) isPacked(top int64) bool {
	for i, slot := range s.saved {
		if slot.Offset != top-8*int64(i) {
			return false
		}
	}
	return true
}

// x86 returns 0 for a frame that has no compact form.
func (s *finalState) x86() uint32 {
	const mostFramed = 5
	saved, framed := s.saved, s.cfa.Reg == mc.DwarfRBP
	if framed && (s.cfa.Offset != 16 || len(saved) == 0 || saved[0].Reg != mc.DwarfRBP || len(saved) > 1+mostFramed) || !s.isPacked(-16) {
		return 0
	}
	if framed {
		saved = saved[1:]
	}
	// A framed function lists its registers from the lowest address up. Another numbers that permutation.
	const rbx = 3
	all := [...]mc.DwarfReg{rbx, 12, 13, 14, 15, mc.DwarfRBP}
	left := slices.Clone(all[:])
	var list, permutation uint32
	for i := range saved {
		reg := saved[len(saved)-1-i].Reg
		digit := slices.Index(left, reg)
		if digit < 0 {
			return 0
		}
		list |= uint32(1+slices.Index(all[:], reg)) << (3 * i)
		permutation = permutation*uint32(len(left)) + uint32(digit)
		left = slices.Delete(left, digit, digit+1)
	}
	switch words, count := s.cfa.Offset/8, uint32(len(saved)); {
	case framed:
		return x86Framed | count<<16 | list
	case s.cfa.Reg == mc.DwarfRSP && s.cfa.Offset%8 == 0 && words <= 0xff:
		return x86Frameless | uint32(words)<<16 | count<<10 | permutation
	}
	return 0
}

// arm returns 0 for a frame that has no compact form, which saves pairs of registers in a fixed order.
func (s *finalState) arm() (encoding uint32) {
	const largestFrameless = 0xfff * 16
	saved := s.saved
	switch {
	case !s.isPacked(-8) || len(saved)%2 != 0:
		return 0
	case s.cfa.Reg == mc.DwarfFP && s.cfa.Offset == 16 && len(saved) >= 2 && saved[0].Reg == mc.DwarfLR && saved[1].Reg == mc.DwarfFP:
		encoding, saved = armFramed, saved[2:]
	case s.cfa.Reg == mc.DwarfSP && s.cfa.Offset%16 == 0 && s.cfa.Offset <= largestFrameless:
		encoding = armFrameless | uint32(s.cfa.Offset/16)<<12
	default:
		return 0
	}
	for bit, first := range [...]mc.DwarfReg{19, 21, 23, 25, 27, 8: mc.DwarfV0 + 8, mc.DwarfV0 + 10, mc.DwarfV0 + 12, mc.DwarfV0 + 14} {
		if first != 0 && len(saved) > 0 && saved[0].Reg == first && saved[1].Reg == first+1 {
			encoding, saved = encoding|1<<bit, saved[2:]
		}
	}
	if len(saved) > 0 {
		return 0
	}
	return encoding
}
