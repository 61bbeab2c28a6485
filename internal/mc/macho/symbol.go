package macho

import (
	"cmp"
	"slices"
	"sort"
	"strconv"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/mc"
	"github.com/gollc/gollc/internal/mc/object"
)

const symbolSize = 16

// The bits of a symbol's type.
const (
	nExt  = 0x01
	nAbs  = 0x02
	nSect = 0x0e
	nPext = 0x10
)

// descriptions gives the bits of a symbol's description for each attribute.
var descriptions = [...]struct {
	attribute mc.Attribute
	bits      uint16
}{
	{mc.NoDeadStrip, 0x20}, {mc.WeakReference, 0x40}, {mc.WeakDefinition, 0x80},
	{mc.WeakCanBeHidden, 0x40 | 0x80}, {mc.AltEntry, 0x200}, {mc.Cold, 0x400},
}

// symbolClass is a part of the symbol table.
type symbolClass uint8

const (
	localSymbol symbolClass = iota
	externalSymbol
	undefinedSymbol
)

type symbolList struct {
	firstMade mc.Symbol // from here on, a symbol is the start of the section that many further on
	numbers   []uint32  // by symbol
	counts    [undefinedSymbol + 1]uint32
	table     []byte
	strings   []byte
}

// isCutBySymbols reports whether a section's atoms start at its symbols. The linker cuts the others by
// their contents.
func isCutBySymbols(s *object.Section) bool {
	const lazyPointers, interposing, variablePointers = 0x07, 0x0d, 0x14
	switch t := s.Type; {
	case mc.CStrings <= t && t <= lazyPointers, t == mc.InitFunctions, t == mc.TermFunctions, t == mc.Literals16, t == interposing, t == variablePointers:
		return false
	}
	return s.Name != "__DATA,__cfstring" && s.Name != "__DATA,__objc_classrefs"
}

// findAtoms lists the symbols at which each section's atoms start. ARM64's relocations must name a
// symbol, so there each section gets one at its start.
func (w *writer) findAtoms() {
	w.firstMade = mc.Symbol(len(w.Symbols))
	for i := 0; w.isARM() && i < len(w.Sections); i++ {
		w.sections[i].atoms = []mc.Symbol{mc.Symbol(len(w.Symbols))}
		w.Symbols = append(w.Symbols, object.Symbol{Section: w.Sections[i], Kind: object.Placed})
	}
	for id, s := range w.Symbols[:w.firstMade] {
		if s.Section != nil && !s.Private && s.Base == mc.NoSymbol && s.Attributes&mc.AltEntry == 0 {
			info := &w.sections[s.Section.Index]
			info.atoms = append(info.atoms, mc.Symbol(id))
		}
	}
	for _, info := range w.sections {
		slices.SortFunc(info.atoms, func(a, b mc.Symbol) int { return cmp.Compare(w.Symbols[a].Order, w.Symbols[b].Order) })
	}
}

// atomOf returns the symbol that starts the atom which holds a place, or NoSymbol. A label at the end of one
// atom has the address of the next, so their order counts too.
func (w *writer) atomOf(place *object.Symbol) mc.Symbol {
	atoms := w.sections[place.Section.Index].atoms
	after := sort.Search(len(atoms), func(i int) bool {
		atom := &w.Symbols[atoms[i]]
		return atom.Value > place.Value || atom.Order > place.Order && place.Order != 0
	})
	if after == 0 {
		return mc.NoSymbol
	}
	return atoms[after-1]
}

// inOneAtom reports whether two places keep their distance.
func (w *writer) inOneAtom(a, b *object.Symbol) bool {
	return a.Section == b.Section && a.Section != nil && (w.flags&subsectionFlag == 0 || w.atomOf(a) == w.atomOf(b))
}

// baseOf returns the symbol by which a relocation refers to s: itself if the linker sees it, or else
// the start of its atom, or NoSymbol.
func (w *writer) baseOf(id mc.Symbol) mc.Symbol {
	switch s := &w.Symbols[id]; {
	case !s.Private:
		return id
	case isCutBySymbols(s.Section):
		return w.atomOf(s)
	}
	return mc.NoSymbol
}

func (w *writer) nameOf(id mc.Symbol) string {
	if id >= w.firstMade {
		return "ltmp" + strconv.Itoa(int(id-w.firstMade))
	}
	return w.Name(id)
}

func classOf(s *object.Symbol) symbolClass {
	switch {
	case s.Kind != object.Placed && s.Kind != object.Absolute:
		return undefinedSymbol
	case s.Attributes&(mc.Global|mc.PrivateExtern) != 0:
		return externalSymbol
	}
	return localSymbol
}

// listSymbols makes the symbol table: the local ones, and then the external and the undefined by name.
func (w *writer) listSymbols() {
	type named struct {
		name string
		id   mc.Symbol
	}
	var classes [undefinedSymbol + 1][]named
	for i := range w.Symbols[1:] {
		id := mc.Symbol(i + 1)
		if s := &w.Symbols[id]; !s.Private && s.Kind != object.Renamed {
			classes[classOf(s)] = append(classes[classOf(s)], named{w.nameOf(id), id})
		}
	}
	w.numbers, w.strings = make([]uint32, len(w.Symbols)), []byte{0}
	for class, list := range classes {
		w.counts[class] = uint32(len(list))
		if symbolClass(class) != localSymbol {
			slices.SortFunc(list, func(a, b named) int { return cmp.Compare(a.name, b.name) })
		}
		w.table = slices.Grow(w.table, len(list)*symbolSize)
		for _, each := range list {
			w.numbers[each.id] = uint32(len(w.table) / symbolSize)
			w.list(each.name, &w.Symbols[each.id])
		}
	}
	w.strings = append(w.strings, make([]byte, -len(w.strings)&7)...)
}

func (w *writer) list(name string, s *object.Symbol) {
	var kind, section byte
	var description uint16
	value := s.Value
	switch s.Kind {
	case object.Placed:
		kind, section, value = nSect, byte(s.Section.Index+1), w.addressOf(s)
	case object.Absolute:
		kind = nAbs
	case object.Common:
		const mostAlign = 15
		value, description = s.Size, uint16(min(ir.AlignOfBytes(s.Value), mostAlign))<<8
	}
	if classOf(s) != localSymbol {
		kind |= nExt
	}
	if s.Attributes&mc.PrivateExtern != 0 {
		kind |= nPext
	}
	if base := &w.Symbols[s.Base]; s.Base != mc.NoSymbol && s.Value == base.Value {
		s.Attributes |= base.Attributes &^ (mc.Global | mc.PrivateExtern)
	} else if s.Base != mc.NoSymbol || s.Kind == object.Absolute {
		s.Attributes |= mc.NoDeadStrip // as .set implies
	}
	for _, row := range descriptions {
		if s.Attributes&row.attribute != 0 {
			description |= row.bits
		}
	}
	w.table = le.AppendUint64(le.AppendUint16(append(le.AppendUint32(w.table, uint32(len(w.strings))), kind, section), description), value)
	w.strings = append(append(ir.WithRoom(w.strings, len(name)+1), name...), 0)
}
