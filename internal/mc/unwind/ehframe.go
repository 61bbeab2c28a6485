package unwind

import (
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/gollc/gollc/internal/mc"
	"github.com/gollc/gollc/internal/triple"
)

// EHFrameSection returns the section that holds the result of [EHFrame], aligned to 8 bytes.
func EHFrameSection(d *mc.Dialect) mc.Section {
	if d.Format == mc.MachO {
		return mc.MachOSection("__TEXT,__eh_frame", mc.Coalesced, mc.NoTOC|mc.StripStaticSymbols|mc.LiveSupport)
	}
	s := mc.ELFSection(".eh_frame")
	s.Flags = mc.Alloc
	if d.Arch == triple.X86_64 {
		s.Type = mc.UnwindType
	}
	return s
}

// EHFrame returns a CIE for each kind of frame, with the FDEs of that kind after it. name gives the
// names of personality routines, by which the kinds are ordered.
func EHFrame(d *mc.Dialect, frames []Frame, name func(mc.Symbol) string) mc.Code {
	var kinds []*Common
	members, size := map[Common]*[]*Frame{}, 0
	var list *[]*Frame // the last frame's, which saves most lookups
	for i := range frames {
		f := &frames[i]
		if !needsDWARF(d, f) {
			continue
		}
		if list == nil || (*list)[0].Common != f.Common {
			if list = members[f.Common]; list == nil {
				list, kinds = new([]*Frame), append(kinds, &f.Common)
				members[f.Common] = list
			}
		}
		const usualHeader = 28
		*list, size = append(*list, f), size+usualHeader+len(f.Program)
	}
	slices.SortStableFunc(kinds, func(a, b *Common) int {
		return cmp.Or(cmp.Compare(name(a.Personality), name(b.Personality)), cmp.Compare(a.rank(), b.rank()))
	})
	t := table{Dialect: d, Code: mc.Code{Bytes: make([]byte, 0, size), Fixups: make([]mc.Fixup, 0, len(frames))}}
	t.addresses = mc.FromHere | mc.SData4
	if d.Format == mc.MachO {
		t.addresses = mc.FromHere
	}
	for _, kind := range kinds {
		cie := len(t.Bytes)
		t.cie(kind)
		for _, f := range *members[*kind] {
			t.fde(f, cie)
		}
	}
	if len(kinds) > 0 {
		t.end(8)
	}
	return t.Code
}

func (c *Common) rank() int {
	rank := int(c.PersonalityEncoding)<<8 | int(c.LSDAEncoding)
	for _, flag := range [...]bool{c.signal, c.bare, c.keyB} {
		rank *= 2
		if flag {
			rank++
		}
	}
	return rank
}

type table struct {
	*mc.Dialect
	mc.Code
	addresses mc.Encoding // of the code that a frame covers
	start     int         // of the current entry
}

func (t *table) begin(id uint32) {
	t.start = len(t.Bytes)
	t.Bytes = binary.LittleEndian.AppendUint64(t.Bytes, uint64(id)<<32)
}

// end pads the current entry, and fills in its length.
func (t *table) end(align int) {
	for len(t.Bytes)%align != 0 {
		t.Bytes = append(t.Bytes, 0)
	}
	binary.LittleEndian.PutUint32(t.Bytes[t.start:], uint32(len(t.Bytes)-t.start-4))
}

func sizeOf(encoding mc.Encoding) int {
	const sizeBits, size2, size4 = 0x07, 0x02, 0x03
	switch encoding & sizeBits {
	case size2:
		return 2
	case size4:
		return 4
	}
	return 8
}

func (t *table) pointer(value mc.Expr, encoding mc.Encoding) {
	kind := mc.DataOfSize(sizeOf(encoding))
	if encoding&mc.FromHere != 0 {
		kind += mc.Relative8 - mc.Data8
	}
	t.AppendFixup(value, kind)
}

func (t *table) cie(c *Common) {
	const version, codeFactor = 1, 1
	t.begin(0)
	t.Bytes = append(t.Bytes, version, 'z')
	for i, wanted := range [...]bool{c.Personality != mc.NoSymbol, c.HasLSDA, true, c.signal, c.keyB} {
		if wanted {
			t.Bytes = append(t.Bytes, "PLRSB"[i])
		}
	}
	t.Bytes = append(mc.AppendSLEB(append(t.Bytes, 0, codeFactor), slotFactor(t.Dialect)), byte(c.returnColumn), 0)
	data := len(t.Bytes)
	if c.Personality != mc.NoSymbol {
		t.Bytes = append(t.Bytes, byte(c.PersonalityEncoding))
		t.personality(c)
	}
	if c.HasLSDA {
		t.Bytes = append(t.Bytes, byte(c.LSDAEncoding))
	}
	t.Bytes = append(t.Bytes, byte(t.addresses))
	t.Bytes[data-1] = byte(len(t.Bytes) - data)
	if !c.bare {
		initial := encoder{out: t.Bytes, factor: slotFactor(t.Dialect)}
		initial.step(t.EntryCFA())
		if t.Arch == triple.X86_64 {
			initial.step(mc.UnwindStep{Kind: mc.SavedAt, Reg: mc.DwarfRIP, Offset: -8})
		}
		t.Bytes = initial.out
	}
	t.end(4)
}

// personality writes the pointer to a routine. Mach-O's linker keeps the word that holds it in the GOT.
func (t *table) personality(c *Common) {
	switch routine := mc.At(c.Personality); {
	case t.Format != mc.MachO || c.PersonalityEncoding&mc.Indirect == 0:
		t.pointer(routine, c.PersonalityEncoding)
	case t.Arch == triple.X86_64:
		t.AppendFixup(routine.As(mc.GOTPCRel).Plus(4), mc.Data32)
	default:
		t.AppendFixup(routine.As(mc.GOT), mc.Relative32)
	}
}

func (t *table) fde(f *Frame, cie int) {
	size := sizeOf(t.addresses)
	t.begin(uint32(len(t.Bytes) + 4 - cie))
	t.pointer(mc.At(f.Begin), t.addresses)
	t.Bytes = binary.LittleEndian.AppendUint64(t.Bytes, f.Size)[:len(t.Bytes)+size]
	if f.HasLSDA {
		t.Bytes = append(t.Bytes, byte(sizeOf(f.LSDAEncoding)))
		t.pointer(mc.At(f.LSDA), f.LSDAEncoding)
	} else {
		t.Bytes = append(t.Bytes, 0)
	}
	t.Bytes = append(t.Bytes, f.Program...)
	t.end(size)
}
