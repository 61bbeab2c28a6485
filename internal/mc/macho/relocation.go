package macho

import (
	"math/bits"
	"slices"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/mc"
	"github.com/gollc/gollc/internal/mc/object"
)

type relocationType uint8

// The types of relocation. The first is on both CPUs.
const (
	unsigned relocationType = iota
	x86Signed
	x86Branch
	x86GOTLoad
	x86GOT
	x86Subtractor
	x86Signed1 // one more byte of the instruction follows
	x86Signed2
	x86Signed4
	x86TLV
)

const (
	armSubtractor relocationType = iota + 1
	armBranch26
	armPage21
	armPageOffset12
	armGOTPage21
	armGOTPageOffset12
	armPointerToGOT
	armTLVPPage21
	armTLVPPageOffset12
	armAddend
)

// relocation names a symbol, or else has a number: that of a section, or an addend.
type relocation struct {
	at       uint32
	symbol   mc.Symbol
	number   uint32
	kind     relocationType
	size     uint8
	relative bool
}

// site is a fixup and its place.
type site struct {
	mc.Fixup
	in    *object.Section
	chunk *object.Chunk
	at    uint64
}

func (s *site) place() *object.Symbol { return &object.Symbol{Section: s.in, Value: s.at} }

func (w *writer) refuse(s *site, format string, args ...any) { w.Fault(s.in, s.at, format, args...) }

func (w *writer) fill(s *site, value int64) { w.Fill(s.in, s.chunk, &s.Fixup, value) }

func (w *writer) relocate(in *object.Section) {
	for i := range in.Chunks {
		chunk := &in.Chunks[i]
		for _, f := range chunk.Fixups {
			s := site{f, in, chunk, chunk.Offset + uint64(f.At)}
			for _, id := range [...]mc.Symbol{f.Symbol, f.Minus} {
				if symbol := &w.Symbols[id]; symbol.Private && symbol.Section == nil {
					w.refuse(&s, object.NotDefined, w.Name(id))
				}
			}
			switch {
			case w.resolve(&s):
			case s.Symbol == mc.NoSymbol:
				w.refuse(&s, "Mach-O has no relocation that leads to a number")
			case w.isARM():
				w.relocateARM(&s)
			default:
				w.relocateX86(&s)
			}
		}
	}
}

// resolve fills in a fixup that no placing of the atoms can change.
func (w *writer) resolve(s *site) bool {
	symbol, minus, relative := &w.Symbols[s.Symbol], &w.Symbols[s.Minus], s.Kind.IsRelative()
	switch {
	case s.IsNumber() && !relative:
		w.fill(s, s.Offset)
	case s.Variant != mc.Direct || s.Kind == mc.Page21 || symbol.Section == nil:
		return false
	case !relative && w.inOneAtom(symbol, minus):
		w.fill(s, s.Offset+int64(symbol.Value-minus.Value))
	case relative && s.Minus == mc.NoSymbol && (symbol.Private && w.isARM() && symbol.Section == s.in || w.inOneAtom(symbol, s.place())):
		w.fill(s, s.Offset+int64(symbol.Value-s.at))
	case s.in.Type == mc.Coalesced && s.Kind == mc.Relative64 && symbol.Private && !w.isARM():
		// The linker reads x86-64's __eh_frame by the addresses in this file.
		w.fill(s, s.Offset+int64(w.addressOf(symbol)-w.sections[s.in.Index].address-s.at))
	default:
		return false
	}
	return true
}

// add makes a relocation that leads to a place, and returns what the fixup must hold for it: the place's
// distance from its base, or its address if it has no base.
func (w *writer) add(s *site, kind relocationType, relative bool, base mc.Symbol, in *object.Section, offset uint64) int64 {
	r := relocation{at: uint32(s.at), symbol: base, kind: kind, size: uint8(s.Kind.Size()), relative: relative}
	held := int64(offset - w.Symbols[base].Value)
	if base == mc.NoSymbol {
		r.number, held = uint32(in.Index+1), int64(w.sections[in.Index].address+offset)
	}
	info := &w.sections[s.in.Index]
	info.relocations = append(info.relocations, r)
	return held
}

// refer is like add for the fixup's own symbol. Debuggers expect addresses that need no relocating.
func (w *writer) refer(s *site, kind relocationType, relative bool) (held int64, byAddress bool) {
	symbol := &w.Symbols[s.Symbol]
	forDebugger := s.in.Flags&mc.DebugOnly != 0
	leadsToStart := s.Offset == 0 && !relative || s.Offset == -4 && relative
	if symbol.Private && !isCutBySymbols(symbol.Section) && !forDebugger && (w.isARM() || !leadsToStart) {
		symbol.Private = false // only its name can tell which constant is meant
	}
	base := w.baseOf(s.Symbol)
	if forDebugger && symbol.Section != nil {
		base = mc.NoSymbol
	}
	return s.Offset + w.add(s, kind, relative, base, symbol.Section, symbol.Value), base == mc.NoSymbol
}

// difference relocates a symbol less another, or less the fixup's own place.
func (w *writer) difference(s *site, subtractor relocationType) {
	symbol, minus := &w.Symbols[s.Symbol], &w.Symbols[s.Minus]
	in, offset, base := s.in, s.at, w.atomOf(s.place())
	if s.Minus != mc.NoSymbol {
		in, offset, base = minus.Section, minus.Value, w.baseOf(s.Minus)
	}
	if s.Variant != mc.Direct || s.Kind > mc.Relative64 || s.Kind.Size() < 4 || s.Minus != mc.NoSymbol && s.Kind.IsRelative() || in == nil {
		w.refuse(s, "Mach-O has no relocation for this distance to '%s'", w.Name(s.Symbol))
	}
	held := w.add(s, unsigned, false, w.baseOf(s.Symbol), symbol.Section, symbol.Value)
	w.fill(s, s.Offset+held-w.add(s, subtractor, false, base, in, offset))
}

func (w *writer) relocateX86(s *site) {
	kind, relative := unsigned, s.Kind.IsRelative()
	switch after := -4 - s.Offset; {
	case s.Minus != mc.NoSymbol, s.Kind == mc.Relative64, s.Kind == mc.Relative32 && !s.in.HasCode:
		w.difference(s, x86Subtractor)
		return
	case s.Kind.Size() < 4, s.Kind == mc.Signed32:
		w.refuse(s, "Mach-O has no absolute or short relocation for '%s'; address it from %%rip", w.Name(s.Symbol))
	case s.Variant == mc.GOTPCRel && s.Kind == mc.LoadRex32:
		kind = x86GOTLoad
	case s.Variant == mc.GOTPCRel:
		kind = x86GOT
	case s.Variant == mc.TLVP && relative:
		kind = x86TLV
	case s.Variant != mc.Direct:
		w.refuse(s, "Mach-O has no relocation for this use of '%s%s'", w.Name(s.Symbol), w.Spelling(s.Variant))
	case s.Kind == mc.Call32:
		kind = x86Branch
	case relative && (after == 1 || after == 2 || after == 4):
		kind = x86Signed1 + relocationType(bits.TrailingZeros(uint(after)))
	case relative:
		kind = x86Signed
	}
	switch held, byAddress := w.refer(s, kind, kind != unsigned); {
	case relative && byAddress:
		w.fill(s, held-int64(w.sections[s.in.Index].address+s.at))
	case relative:
		w.fill(s, held+4) // the linker counts from the fixup's end
	default:
		w.fill(s, held)
	}
}

// armTypes gives the relocation for the page, and for the offset in it, of each kind of address.
var armTypes = [...]struct {
	page, offset mc.Variant
	first        relocationType
}{{mc.Page, mc.PageOffset, armPage21}, {mc.GOTPage, mc.GOTPageOffset, armGOTPage21}, {mc.TLVPPage, mc.TLVPPageOffset, armTLVPPage21}}

func (w *writer) relocateARM(s *site) {
	minus, relative := &w.Symbols[s.Minus], s.Kind.IsRelative()
	switch isData := s.Kind <= mc.Relative64; {
	case isData && s.Variant == mc.GOT && (s.Minus == mc.NoSymbol || minus.Section == s.in && minus.Value == s.at):
		w.refer(s, armPointerToGOT, relative || s.Minus != mc.NoSymbol)
		return
	case isData && relative, s.Minus != mc.NoSymbol:
		w.difference(s, armSubtractor)
		return
	case isData && s.Variant == mc.Direct && s.Kind.Size() >= 4:
		held, _ := w.refer(s, unsigned, false)
		w.fill(s, held)
		return
	}
	kind := unsigned
	if (s.Kind == mc.Call26 || s.Kind == mc.Jump26) && s.Variant == mc.Direct {
		kind = armBranch26
	}
	for _, row := range armTypes {
		if s.Variant == row.page && s.Kind == mc.Page21 {
			kind = row.first
		} else if s.Variant == row.offset && mc.Add12 <= s.Kind && s.Kind <= mc.Access128 {
			kind = row.first + 1
		}
	}
	if kind == unsigned {
		w.refuse(s, "Mach-O has no relocation for this use of '%s%s'", w.Name(s.Symbol), w.Spelling(s.Variant))
	}
	// An instruction has no room for an addend, so that has an entry of its own.
	const addendBits = 24
	switch addend, _ := w.refer(s, kind, relative); {
	case addend == 0:
	case kind > armPageOffset12 || ir.SignExtend(uint64(addend), addendBits) != addend:
		w.refuse(s, "Mach-O cannot add %d to this use of '%s'", addend, w.Name(s.Symbol))
	default:
		info := &w.sections[s.in.Index]
		info.relocations = append(info.relocations, relocation{at: uint32(s.at), number: uint32(addend) & (1<<addendBits - 1), kind: armAddend, size: 4})
	}
}

// encodeRelocations returns the entries, last first as Apple's tools expect.
func (w *writer) encodeRelocations(list []relocation) []byte {
	const relativeBit, sizeBit, externalBit, typeBit = 24, 25, 27, 28
	out := make([]byte, 0, 8*len(list))
	for _, r := range slices.Backward(list) {
		word := r.number | uint32(bits.TrailingZeros8(r.size))<<sizeBit | uint32(r.kind)<<typeBit
		if r.symbol != mc.NoSymbol {
			word |= w.numbers[r.symbol] | 1<<externalBit
		}
		if r.relative {
			word |= 1 << relativeBit
		}
		out = le.AppendUint32(le.AppendUint32(out, r.at), word)
	}
	return out
}
