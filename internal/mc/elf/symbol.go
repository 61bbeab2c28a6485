package elf

import (
	"encoding/binary"
	"strings"

	"github.com/gollc/gollc/internal/mc"
	"github.com/gollc/gollc/internal/mc/object"
)

const symbolSize = 24

// A symbol's binding and type share a byte.
const (
	stbGlobal = 1 << 4
	stbWeak   = 2 << 4
	stbUnique = 10 << 4

	sttObject  = 1
	sttFunc    = 2
	sttSection = 3
	sttFile    = 4
	sttTLS     = 6
	sttIFunc   = 10
)

// reference is one of the object's symbols or, counting on from those, the start of one of its sections.
type reference uint32

func (w *writer) startOf(s *object.Section) reference { return reference(len(w.Symbols) + s.Index) }

// symbolList is the symbol table as it grows.
type symbolList struct {
	needed   []bool   // by reference: it is listed even if it is private
	numbers  []uint32 // by reference
	table    []byte
	extended []byte // for each entry, the number of its section if that needs more than 16 bits
	versions map[mc.Symbol][]string
	got      mc.Symbol // _GLOBAL_OFFSET_TABLE_
}

type entry struct {
	name             uint32
	info, visibility byte
	section          uint32
	reserved         uint16 // in place of section: shnAbs or shnCommon
	value, size      uint64
}

func (w *writer) beginSymbols() {
	count := len(w.Symbols) + len(w.Sections)
	w.needed, w.numbers, w.got = make([]bool, count), make([]uint32, count), w.Lookup("_GLOBAL_OFFSET_TABLE_")
	for i := range w.Symbols {
		// An alias is the same kind of thing as its base, unless it says otherwise.
		for s, next := &w.Symbols[i], w.Symbols[i].Base; next != mc.NoSymbol; next = w.Symbols[next].Base {
			base := &w.Symbols[next]
			s.Attributes |= base.Attributes & (mc.FunctionType | mc.ObjectType | mc.IFuncType | mc.TLSType)
			if s.Size == 0 {
				s.Size = base.Size
			}
		}
	}
}

func (w *writer) list(e entry) uint32 {
	number, short := len(w.table)/symbolSize, uint16(e.section)|e.reserved
	if e.section >= shnLoReserve {
		w.extended = le.AppendUint32(append(w.extended, make([]byte, 4*number-len(w.extended))...), e.section)
		short = shnXIndex
	}
	w.table = le.AppendUint16(append(le.AppendUint32(w.table, e.name), e.info, e.visibility), short)
	w.table = le.AppendUint64(le.AppendUint64(w.table, e.value), e.size)
	return uint32(number)
}

// listSymbols makes the symbol table, in which the local ones must come first, and what refers to it.
func (w *writer) listSymbols() {
	w.table = make([]byte, symbolSize, symbolSize*(len(w.Symbols)/2+len(w.Sections)))
	significant := w.readNotes()
	signatures := make([]mc.Symbol, len(w.groups))
	for i, g := range w.groups {
		if signatures[i] = w.Lookup(g.name); signatures[i] != mc.NoSymbol {
			w.needed[signatures[i]] = true
		} else {
			w.headers[g.number].info = w.list(entry{name: w.string(g.name), section: g.number})
		}
	}
	for i, s := range w.Sections {
		if start := w.startOf(s); w.needed[start] {
			w.numbers[start] = w.list(entry{info: sttSection, section: w.sections[i].number})
		}
	}
	w.markData()
	w.listBound(false)
	w.headers[symbolTable].info = uint32(len(w.table) / symbolSize)
	w.listBound(true)
	w.headers[symbolTable].bytes = w.table

	for i, signature := range signatures {
		if signature != mc.NoSymbol {
			w.headers[w.groups[i].number].info = w.numbers[signature]
		}
	}
	if w.extended != nil {
		bytes := append(w.extended, make([]byte, len(w.table)/symbolSize*4-len(w.extended))...)
		w.add(header{name: w.string(".symtab_shndx"), kind: shtSymtabShndx, link: symbolTable, align: 2, entrySize: 4, bytes: bytes})
	}
	if significant != nil {
		var bytes []byte
		for _, r := range significant {
			bytes = binary.AppendUvarint(bytes, uint64(w.numbers[r]))
		}
		w.add(header{name: w.string(".llvm_addrsig"), kind: shtAddrsig, flags: mc.Exclude, link: symbolTable, bytes: bytes})
	}
}

// readNotes lists the names of the source, and returns the symbols whose addresses matter, or nil if
// there is to be no such table.
func (w *writer) readNotes() (significant []reference) {
	for _, n := range w.Notes {
		switch n.Kind {
		case mc.FileName:
			w.list(entry{name: w.string(n.Text), info: sttFile, reserved: shnAbs})
		case mc.Versioned:
			if w.versions == nil {
				w.versions = map[mc.Symbol][]string{}
			}
			w.versions[n.Symbol] = append(w.versions[n.Symbol], n.Text)
		case mc.ListsSignificant:
			significant = []reference{}
		}
	}
	for i := 0; significant != nil && i < len(w.Symbols); i++ {
		if s, r := &w.Symbols[i], reference(i); s.Attributes&mc.Significant != 0 && s.Kind != object.Renamed {
			if s.Private && s.Section != nil {
				r = w.startOf(s.Section)
			}
			w.needed[r], significant = true, append(significant, r)
		}
	}
	return significant
}

// markData tells AArch64's tools where code and data start, in the sections that hold code.
func (w *writer) markData() {
	if !w.isARM() {
		return
	}
	code, data := w.string("$x"), w.string("$d")
	next := make([]uint64, len(w.Sections)) // where the code after the last data starts
	mark := func(name uint32, s *object.Section, at uint64) {
		w.list(entry{name: name, section: w.sections[s.Index].number, value: at})
	}
	for _, n := range w.Notes {
		switch {
		case n.Kind == mc.EndData:
			next[n.Section.Index] = n.Offset
		case n.Kind == mc.BeginData && next[n.Section.Index] < n.Offset:
			mark(code, n.Section, next[n.Section.Index])
			fallthrough
		case n.Kind == mc.BeginData && n.Offset == 0:
			mark(data, n.Section, n.Offset)
		}
	}
	for i, s := range w.Sections {
		if s.Flags&mc.Exec != 0 && next[i] < s.Size {
			mark(code, s, next[i])
		}
	}
}

// listBound lists the symbols that other files can see, or else the rest.
func (w *writer) listBound(global bool) {
	for i := range w.Symbols[1:] {
		id := mc.Symbol(i + 1)
		s := &w.Symbols[id]
		binding := bindingOf(s)
		if (binding != 0) != global || s.Kind == object.Renamed || s.Private && !w.needed[id] && s.Attributes&(mc.Global|mc.Weak) == 0 {
			continue
		}
		e := w.entryFor(s, binding)
		w.usesGNU = w.usesGNU || s.Attributes&(mc.IFuncType|mc.UniqueType) != 0
		if w.versions == nil || w.listVersions(id, e) {
			e.name = w.symbolName(id)
			w.numbers[id] = w.list(e)
		}
	}
}

// symbolName shares the end of a section's name where it can, as for .text.name.
func (w *writer) symbolName(id mc.Symbol) uint32 {
	name := w.Name(id)
	if in := w.Symbols[id].Section; in != nil && strings.HasSuffix(in.Name, name) {
		return w.sections[in.Index].name + uint32(len(in.Name)-len(name))
	}
	return w.string(name)
}

// listVersions lists the versioned names of a symbol, and reports whether its own name stays too.
func (w *writer) listVersions(id mc.Symbol, e entry) (stays bool) {
	defined := w.Symbols[id].Kind != object.Undefined
	stays = true
	for _, text := range w.versions[id] {
		name, removed := strings.CutSuffix(text, ",remove")
		either := "@"
		if defined {
			either = "@@"
		}
		e.name = w.string(strings.Replace(name, "@@@", either, 1))
		if number := w.list(e); removed || !defined || strings.Contains(name, "@@@") {
			w.numbers[id], stays = number, false
		}
	}
	return stays
}

func bindingOf(s *object.Symbol) byte {
	switch {
	case s.Attributes&mc.UniqueType != 0:
		return stbUnique
	case s.Attributes&mc.Weak != 0:
		return stbWeak
	case s.Attributes&mc.Global != 0, s.Kind == object.Undefined, s.Kind == object.Common:
		return stbGlobal
	}
	return 0
}

func isThreadLocal(s *object.Symbol) bool {
	return s.Attributes&mc.TLSType != 0 || s.Section != nil && s.Section.Flags&mc.TLS != 0
}

func (w *writer) entryFor(s *object.Symbol, binding byte) entry {
	e := entry{info: binding, value: s.Value, size: s.Size}
	switch a := s.Attributes; {
	case isThreadLocal(s):
		e.info |= sttTLS
	case a&mc.IFuncType != 0:
		e.info |= sttIFunc
	case a&mc.FunctionType != 0:
		e.info |= sttFunc
	case a&(mc.ObjectType|mc.UniqueType) != 0, s.Kind == object.Common:
		e.info |= sttObject
	}
	for i, visibility := range [...]mc.Attribute{mc.Internal, mc.Hidden, mc.Protected} {
		if s.Attributes&visibility != 0 {
			e.visibility = byte(i + 1)
		}
	}
	switch s.Kind {
	case object.Placed:
		e.section = w.sections[s.Section.Index].number
	case object.Absolute:
		e.reserved = shnAbs
	case object.Common:
		e.reserved = shnCommon
	}
	return e
}
