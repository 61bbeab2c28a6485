package coff

import (
	"slices"

	"github.com/gollc/gollc/internal/mc"
	"github.com/gollc/gollc/internal/mc/object"
)

// The types of relocation.
const (
	relNone     = 0
	relAddr64   = 1
	relAddr32   = 2
	relAddr32NB = 3
	relRel32    = 4
	relSecRel   = 11
)

const (
	relocationSize = 10
	// manyRelocations, in place of their number, says that the first entry holds it.
	manyRelocations = 0xffff
)

func relocationFor(kind mc.FixupKind, variant mc.Variant) uint16 {
	switch word := kind == mc.Data32 || kind == mc.Signed32; {
	case word && variant == mc.SectionOffset:
		return relSecRel
	case word && variant == mc.ImageOffset:
		return relAddr32NB
	case variant != mc.Direct:
	case word:
		return relAddr32
	case kind == mc.Data64:
		return relAddr64
	case kind.IsRelative() && kind.Size() == 4:
		return relRel32
	}
	return relNone
}

// relocate resolves the fixups of a section, and returns entries for those that it cannot. Their
// symbols are references, until the symbol table is made.
func (w *writer) relocate(in *object.Section) (entries []byte) {
	for i := range in.Chunks {
		chunk := &in.Chunks[i]
		for _, f := range chunk.Fixups {
			if !w.Resolve(in, chunk, &f) {
				entries = w.appendRelocation(entries, in, chunk, &f)
			}
		}
	}
	return entries
}

// appendRelocation leaves the addend in the section's bytes.
func (w *writer) appendRelocation(out []byte, in *object.Section, chunk *object.Chunk, f *mc.Fixup) []byte {
	at, symbol, to := chunk.Offset+uint64(f.At), &w.Symbols[f.Symbol], reference(f.Symbol)
	number := relocationFor(f.Kind, f.Variant)
	switch {
	case f.Symbol == mc.NoSymbol:
		w.Fault(in, at, "COFF has no relocation for the distance to a fixed address")
	case number == relNone:
		w.Fault(in, at, "COFF has no relocation for this use of '%s%s'", w.Name(f.Symbol), w.Spelling(f.Variant))
	case isListed(symbol):
	case symbol.Section == nil:
		w.Fault(in, at, object.NotDefined, w.Name(f.Symbol))
	default:
		to, f.Offset = w.startOf(symbol.Section), f.Offset+int64(symbol.Value)
	}
	if number == relRel32 {
		f.Offset += 4 // it counts from its end
	}
	w.Fill(in, chunk, f, f.Offset)
	return le.AppendUint16(le.AppendUint32(le.AppendUint32(out, uint32(at)), uint32(to)), number)
}

// relocationCount returns what a section's header and symbol say of its relocations.
func (w *writer) relocationCount(s *object.Section) uint16 {
	return uint16(min(len(w.sections[s.Index].relocations)/relocationSize, manyRelocations))
}

// appendRelocations adds a section's entries to the file, with the numbers of their symbols.
func (w *writer) appendRelocations(file *object.File, entries []byte) {
	const symbolField = 4
	if count := len(entries) / relocationSize; count >= manyRelocations {
		file.Append(le.AppendUint32(make([]byte, 0, relocationSize), uint32(count+1))[:relocationSize])
	}
	for entry := range slices.Chunk(entries, relocationSize) {
		le.PutUint32(entry[symbolField:], w.numbers[le.Uint32(entry[symbolField:])])
	}
	file.Append(entries)
}
