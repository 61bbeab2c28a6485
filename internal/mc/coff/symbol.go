package coff

import (
	"cmp"
	"hash/crc32"
	"math"

	"github.com/gollc/gollc/internal/mc"
	"github.com/gollc/gollc/internal/mc/object"
)

// The storage classes.
const (
	classExternal     = 2
	classStatic       = 3
	classFile         = 103
	classWeakExternal = 105
)

// The numbers of sections that have a meaning of their own.
const (
	symAbsolute = -1
	symDebug    = -2
)

// reference is one of the object's symbols or, counting on from those, the start of one of its sections.
type reference uint32

func (w *writer) startOf(s *object.Section) reference { return reference(len(w.Symbols) + s.Index) }

// symbolList is the symbol table as it grows.
type symbolList struct {
	table   []byte
	numbers []uint32 // by reference; 0 until it is listed, since a section or the file comes first
	aliases []alias
	ownName string // sets the defaults of weak symbols apart from another file's
}

// alias is a weak external that waits for the number of the symbol that it stands for.
type alias struct {
	field  int // in the table
	target mc.Symbol
}

type entry struct {
	name     string
	longName uint32
	value    uint32
	section  int32
	function bool
	class    byte
}

func (w *writer) recordSize() int {
	if w.big {
		return 20
	}
	return 18
}

func (w *writer) count() uint32 { return uint32(len(w.table) / w.recordSize()) }

// list adds a symbol, and the auxiliary records that hold more about it.
func (w *writer) list(e entry, more []byte) uint32 {
	number, records := w.count(), (len(more)+w.recordSize()-1)/w.recordSize()
	if len(e.name) <= nameSize {
		w.table = appendPadded(w.table, e.name, nameSize)
	} else {
		if e.longName == 0 {
			e.longName = w.longName(e.name)
		}
		w.table = le.AppendUint32(le.AppendUint32(w.table, 0), e.longName)
	}
	w.table = le.AppendUint32(le.AppendUint32(w.table, e.value), uint32(e.section))
	if !w.big {
		w.table = w.table[:len(w.table)-2] // the section's number has 16 bits
	}
	const functionType = 0x20
	var kind byte
	if e.function {
		kind = functionType
	}
	w.table = appendPadded(append(w.table, kind, 0, e.class, byte(records)), string(more), records*w.recordSize())
	return number
}

func isListed(s *object.Symbol) bool { return !s.Private || s.Attributes&(mc.Global|mc.Weak) != 0 }

func isExternal(s *object.Symbol) bool {
	return s.Attributes&(mc.Global|mc.Weak) != 0 || s.Kind == object.Undefined || s.Kind == object.Common
}

// listSymbols makes the table. The symbol that follows a comdat's section, or else the first in that
// section, is the one by which the linker knows it; so those that other files can see come first.
func (w *writer) listSymbols() {
	w.numbers = make([]uint32, len(w.Symbols)+len(w.Sections))
	w.table = make([]byte, 0, w.recordSize()*(len(w.Symbols)/2+2*len(w.Sections)))
	for _, n := range w.Notes {
		if n.Kind == mc.FileName {
			const mostRecords = 255
			name := n.Text[:min(len(n.Text), mostRecords*w.recordSize())]
			w.list(entry{name: ".file", section: symDebug, class: classFile}, []byte(name))
			w.ownName = name
		}
	}
	w.ownName = cmp.Or(w.firstExternal(false), w.firstExternal(true), w.ownName)
	for _, s := range w.Sections {
		w.listSection(s)
	}
	for _, external := range [...]bool{true, false} {
		for id := mc.Symbol(1); int(id) < len(w.Symbols); id++ {
			if s := &w.Symbols[id]; isListed(s) && isExternal(s) == external && w.numbers[id] == 0 {
				w.listSymbol(id)
			}
		}
	}
	for _, a := range w.aliases {
		le.PutUint32(w.table[a.field:], w.numbers[a.target])
	}
}

// firstExternal returns the name of a strong definition, in a comdat or not, or "".
func (w *writer) firstExternal(inComdat bool) string {
	for id := range w.Symbols {
		if s := &w.Symbols[id]; s.Attributes&(mc.Global|mc.Weak) == mc.Global && s.Section != nil && (s.Section.Comdat != mc.KeepAll) == inComdat {
			return w.Name(mc.Symbol(id))
		}
	}
	return ""
}

func (w *writer) listSection(s *object.Section) {
	var key mc.Symbol
	var partner, checksum uint32
	if s.Group != "" {
		key = w.Lookup(s.Group)
		switch home := w.Symbols[key].Section; {
		case home == nil || home != s && s.Comdat != mc.KeepWithGroup:
			w.Fault(s, 0, "the comdat of section %s needs a definition of '%s'", s.Name, s.Group)
		case home != s:
			key, partner = mc.NoSymbol, uint32(home.Index+1)
		}
	}
	if s.Comdat == mc.KeepSameContents {
		checksum = checksumOf(s)
	}
	var buffer [18]byte
	more := le.AppendUint32(le.AppendUint32(buffer[:0], uint32(s.Size)), uint32(w.relocationCount(s)))
	more = le.AppendUint16(le.AppendUint32(more, checksum), uint16(partner))
	more = le.AppendUint16(append(more, byte(s.Comdat), 0), uint16(partner>>16))
	w.numbers[w.startOf(s)] = w.list(entry{name: s.Name, longName: w.sections[s.Index].name, section: int32(s.Index + 1), class: classStatic}, more)
	if key != mc.NoSymbol {
		w.listSymbol(key)
	}
}

// checksumOf returns CRC-32 without its two inversions, which is what Microsoft's linker compares.
func checksumOf(s *object.Section) uint32 {
	var contents object.File
	contents.AppendSection(s)
	sum := ^uint32(0)
	for _, piece := range contents.Pieces {
		sum = crc32.Update(sum, crc32.IEEETable, piece)
	}
	return ^sum
}

func (w *writer) listSymbol(id mc.Symbol) {
	s := &w.Symbols[id]
	e := entry{name: w.Name(id), value: uint32(s.Value), function: s.Attributes&mc.FunctionType != 0, class: classStatic}
	if isExternal(s) {
		e.class = classExternal
	}
	switch s.Kind {
	case object.Placed:
		e.section = int32(s.Section.Index + 1)
	case object.Absolute:
		e.section = symAbsolute
	case object.Common:
		e.value = uint32(s.Size)
		if s.Size > math.MaxUint32 {
			panic(mc.Errorf("the common variable '%s' is larger than COFF's limit of 4 GiB", e.name))
		}
	}
	switch base := &w.Symbols[s.Base]; {
	case s.Kind == object.Renamed && !isExternal(s):
	case s.Kind == object.Renamed, s.Attributes&mc.Weak != 0 && s.Base != mc.NoSymbol && isExternal(base) && base.Value == s.Value:
		w.numbers[id] = w.listWeak(e.name, 0)
		w.aliases = append(w.aliases, alias{len(w.table) - w.recordSize(), s.Base})
	case s.Attributes&mc.Weak != 0:
		// A weak symbol is undefined, and names the one to use if no file defines it.
		name := e.name
		e.name = ".weak." + name + ".default." + w.ownName
		if s.Kind == object.Undefined {
			e.section = symAbsolute
		}
		w.numbers[id] = w.listWeak(name, w.count()+2)
		w.list(e, nil)
	default:
		w.numbers[id] = w.list(e, nil)
	}
}

func (w *writer) listWeak(name string, fallback uint32) uint32 {
	const searchAlias = 3
	return w.list(entry{name: name, class: classWeakExternal}, le.AppendUint32(le.AppendUint32(nil, fallback), searchAlias))
}
