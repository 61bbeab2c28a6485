package elf

import (
	"github.com/gollc/gollc/internal/mc"
	"github.com/gollc/gollc/internal/mc/object"
	"github.com/gollc/gollc/internal/triple"
)

const relocationSize = 24

// relocation is a row of a CPU's table of relocations.
type relocation struct {
	kind    mc.FixupKind
	variant mc.Variant
	number  uint16
	target  target
}

// target says what a relocation needs of its symbol.
type target uint8

const (
	anyPlace    target = iota // a local symbol may give way to its section
	ownSymbol                 // the linker makes an entry for the symbol, or looks at it
	threadLocal               // likewise, and the symbol is thread-local
)

const x86GOTPC32, x86GOTPC64 = 26, 29

// The most common come first.
var x86Relocations = []relocation{
	{mc.Call32, mc.PLT, 4, ownSymbol},
	{mc.Call32, mc.Direct, 4, anyPlace},
	{mc.Relative32, mc.Direct, 2, anyPlace},
	{mc.Data64, mc.Direct, 1, anyPlace},
	{mc.Relative32, mc.GOTPCRel, 9, ownSymbol},
	{mc.Data32, mc.Direct, 10, anyPlace},
	{mc.Signed32, mc.Direct, 11, anyPlace},
	{mc.Data16, mc.Direct, 12, anyPlace},
	{mc.Relative16, mc.Direct, 13, anyPlace},
	{mc.Data8, mc.Direct, 14, anyPlace},
	{mc.Relative8, mc.Direct, 15, anyPlace},
	{mc.Relative64, mc.Direct, 24, anyPlace},
	{mc.Relaxable32, mc.GOTPCRel, 41, ownSymbol},
	{mc.RelaxableRex32, mc.GOTPCRel, 42, ownSymbol},
	{mc.LoadRex32, mc.GOTPCRel, 42, ownSymbol},
	{mc.Relative32, mc.PLT, 4, ownSymbol},
	{mc.Data32, mc.PLT, 4, ownSymbol},
	{mc.Data32, mc.GOTPCRel, 9, ownSymbol},
	{mc.Data64, mc.GOTPCRel, 28, ownSymbol},
	{mc.Data32, mc.GOT, 3, ownSymbol},
	{mc.Data64, mc.GOT, 27, ownSymbol},
	{mc.Data64, mc.GOTOff, 25, anyPlace},
	{mc.Data64, mc.PLTOff, 31, ownSymbol},
	{mc.Data32, mc.SymbolSize, 32, ownSymbol},
	{mc.Data64, mc.SymbolSize, 33, ownSymbol},
	{mc.Data64, mc.DTPOff, 17, threadLocal},
	{mc.Data64, mc.TPOff, 18, threadLocal},
	{mc.Relative32, mc.TLSGD, 19, threadLocal},
	{mc.Relative32, mc.TLSLD, 20, threadLocal},
	{mc.Data32, mc.DTPOff, 21, threadLocal},
	{mc.Relative32, mc.GOTTPOff, 22, threadLocal},
	{mc.Data32, mc.TPOff, 23, threadLocal},
	{mc.Relative32, mc.TLSDesc, 34, threadLocal},
	{mc.Marker, mc.TLSCall, 35, threadLocal},
}

var armRelocations = []relocation{
	{mc.Call26, mc.Direct, 283, anyPlace},
	{mc.Page21, mc.Page, 275, anyPlace},
	{mc.Add12, mc.PageOffset, 277, anyPlace},
	{mc.Data64, mc.Direct, 257, anyPlace},
	{mc.Relative32, mc.Direct, 261, anyPlace},
	{mc.Jump26, mc.Direct, 282, anyPlace},
	{mc.Page21, mc.GOTPage, 311, ownSymbol},
	{mc.Access64, mc.GOTPageOffset, 312, ownSymbol},
	{mc.Access8, mc.PageOffset, 278, anyPlace},
	{mc.Access16, mc.PageOffset, 284, anyPlace},
	{mc.Access32, mc.PageOffset, 285, anyPlace},
	{mc.Access64, mc.PageOffset, 286, anyPlace},
	{mc.Access128, mc.PageOffset, 299, anyPlace},
	{mc.Page21, mc.Direct, 275, anyPlace},
	{mc.Data32, mc.Direct, 258, anyPlace},
	{mc.Data16, mc.Direct, 259, anyPlace},
	{mc.Relative64, mc.Direct, 260, anyPlace},
	{mc.Relative16, mc.Direct, 262, anyPlace},
	{mc.MoveWide16, mc.TopBits0, 263, anyPlace},
	{mc.MoveWide16, mc.Bits0, 264, anyPlace},
	{mc.MoveWide16, mc.TopBits16, 265, anyPlace},
	{mc.MoveWide16, mc.Bits16, 266, anyPlace},
	{mc.MoveWide16, mc.TopBits32, 267, anyPlace},
	{mc.MoveWide16, mc.Bits32, 268, anyPlace},
	{mc.MoveWide16, mc.TopBits48, 269, anyPlace},
	{mc.Literal19, mc.Direct, 273, anyPlace},
	{mc.Address21, mc.Direct, 274, anyPlace},
	{mc.Branch14, mc.Direct, 279, anyPlace},
	{mc.Branch19, mc.Direct, 280, anyPlace},
	{mc.Literal19, mc.GOTPage, 309, ownSymbol},
	{mc.Relative32, mc.PLT, 314, ownSymbol},
	{mc.Data32, mc.GOTPCRel, 315, ownSymbol},
	{mc.Add12, mc.DTPRelHigh12, 528, threadLocal},
	{mc.Add12, mc.DTPRelLow12, 530, threadLocal},
	{mc.Page21, mc.GOTTPRelPage, 541, threadLocal},
	{mc.Access64, mc.GOTTPRelPageOffset, 542, threadLocal},
	{mc.Literal19, mc.GOTTPRelPage, 543, threadLocal},
	{mc.MoveWide16, mc.TPRelTopBits32, 544, threadLocal},
	{mc.MoveWide16, mc.TPRelTopBits16, 545, threadLocal},
	{mc.MoveWide16, mc.TPRelBits16, 546, threadLocal},
	{mc.MoveWide16, mc.TPRelTopBits0, 547, threadLocal},
	{mc.MoveWide16, mc.TPRelBits0, 548, threadLocal},
	{mc.Add12, mc.TPRelHigh12, 549, threadLocal},
	{mc.Add12, mc.TPRelOnly12, 550, threadLocal},
	{mc.Add12, mc.TPRelLow12, 551, threadLocal},
	{mc.Access8, mc.TPRelLow12, 553, threadLocal},
	{mc.Access16, mc.TPRelLow12, 555, threadLocal},
	{mc.Access32, mc.TPRelLow12, 557, threadLocal},
	{mc.Access64, mc.TPRelLow12, 559, threadLocal},
	{mc.Access128, mc.TPRelLow12, 571, threadLocal},
	{mc.Page21, mc.TLSDescPage, 562, threadLocal},
	{mc.Access64, mc.TLSDescPageOffset, 563, threadLocal},
	{mc.Add12, mc.TLSDescPageOffset, 564, threadLocal},
	{mc.Marker, mc.TLSDescCall, 569, threadLocal},
}

func (w *writer) isARM() bool { return w.Arch == triple.AArch64 }

// relocationFor returns the row for a fixup, or nil. A kind that has no row for a variant is taken for
// the plainer one that it is a case of.
func (w *writer) relocationFor(kind mc.FixupKind, variant mc.Variant) *relocation {
	table := x86Relocations
	if w.isARM() {
		table = armRelocations
	}
	for i := range table {
		if table[i].kind == kind && table[i].variant == variant {
			return &table[i]
		}
	}
	switch kind {
	case mc.Signed32:
		return w.relocationFor(mc.Data32, variant)
	case mc.Call32, mc.Relaxable32, mc.RelaxableRex32, mc.LoadRex32:
		return w.relocationFor(mc.Relative32, variant)
	}
	return nil
}

// relocate resolves the fixups of a section, and returns entries for those that it cannot. Their
// symbols are references, until the symbol table is made.
func (w *writer) relocate(in *object.Section) (entries []byte) {
	count := 0
	for i := range in.Chunks {
		count += len(in.Chunks[i].Fixups)
	}
	for i := range in.Chunks {
		chunk := &in.Chunks[i]
		for _, f := range chunk.Fixups {
			if w.Resolve(in, chunk, &f) {
				continue
			}
			if entries == nil {
				entries = make([]byte, 0, count*relocationSize)
			}
			entries = w.appendRelocation(entries, in, chunk.Offset+uint64(f.At), &f)
		}
	}
	return entries
}

func (w *writer) appendRelocation(out []byte, in *object.Section, at uint64, f *mc.Fixup) []byte {
	row, symbol, to := w.relocationFor(f.Kind, f.Variant), &w.Symbols[f.Symbol], reference(f.Symbol)
	switch {
	case row == nil:
		w.Fault(in, at, "ELF has no relocation for this use of '%s%s'", w.Name(f.Symbol), w.Spelling(f.Variant))
	case symbol.Kind == object.Undefined && symbol.Private:
		w.Fault(in, at, object.NotDefined, w.Name(f.Symbol))
	}
	number := row.number
	switch {
	case f.Symbol == w.got && w.got != mc.NoSymbol && !w.isARM():
		number = x86GOTPC32
		if f.Kind.Size() == 8 {
			number = x86GOTPC64
		}
	case row.target == threadLocal:
		symbol.Attributes |= mc.TLSType
	case row.target == anyPlace && w.IsBound(symbol) && !isThreadLocal(symbol) && (symbol.Section.Flags&mc.Merge == 0 || f.Offset == 0):
		// In a section that is merged, an offset that leaves its constant would lead to another.
		to, f.Offset = w.startOf(symbol.Section), f.Offset+int64(symbol.Value)
	}
	w.needed[to] = true
	return le.AppendUint64(le.AppendUint64(le.AppendUint64(out, at), uint64(to)<<32|uint64(number)), uint64(f.Offset))
}

func (w *writer) renumberRelocations(entries []byte) {
	const symbolField = 12
	for ; len(entries) > 0; entries = entries[relocationSize:] {
		le.PutUint32(entries[symbolField:], w.numbers[le.Uint32(entries[symbolField:])])
	}
}
