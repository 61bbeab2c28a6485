package dwarf

import (
	"encoding/binary"
	"unsafe"

	"github.com/gollc/gollc/internal/mc"
)

// Output is where a [Tree] is written. It uses the stream's labels of the stem mc.DebugLabel.
type Output struct {
	Stream mc.Stream
	Format mc.Format
	// Locate returns a symbol plus an offset. Where two places have one symbol, their distance is a number.
	Locate func(Function, Place) mc.Expr
	// LineTables gives the offset of each line table. If it is nil the assembler makes one, which all units share.
	LineTables []uint32
}

// section is one of the sections, and also the number of the label at its start.
type section uint32

const (
	abbrevSection section = iota
	infoSection
	rangeSection
	locationSection
	stringSection
	macroSection
	lineSection
	numSections
)

var sectionNames = [numSections]struct{ since5, before string }{
	{"abbrev", "abbrev"}, {"info", "info"}, {"rnglists", "ranges"}, {"loclists", "loc"}, {"str", "str"}, {"macro", "macinfo"}, {"line", "line"},
}

func (s section) start() mc.Symbol { return mc.DebugLabel.Label(uint32(s)) }

// writer gathers the bytes between one value that it cannot know and the next.
type writer struct {
	*Tree
	Output
	pending []byte
	labels  uint32
	// firstLabel is that of the first item of each section; the others follow it.
	firstLabel [numSections]uint32
	macroLines []uint32 // by unit that has macros: its line table
}

var le = binary.LittleEndian

// Write writes every section but the contents of .debug_line, which come from the stream's rows. It panics
// with an *mc.Error if they are too large.
func (t *Tree) Write(out Output) {
	w := &writer{Tree: t, Output: out, labels: uint32(numSections), macroLines: make([]uint32, len(t.macros))}
	for s, items := range [...]int{rangeSection: len(t.ranges), locationSection: len(t.lists), stringSection: len(t.strings), macroSection: len(t.macros)} {
		w.firstLabel[s], w.labels = w.labels, w.labels+uint32(items)
	}
	abbreviations, starts := t.layOut()
	w.enter(abbrevSection)
	w.pending = append(w.pending, abbreviations...)
	w.enter(infoSection)
	for i, unit := range t.units {
		w.unit(unit, starts[i], starts[i+1])
	}
	w.listSection(rangeSection, len(t.ranges), w.rangeList)
	w.listSection(locationSection, len(t.lists), w.locationList)
	w.items(stringSection, len(t.strings), func(i int) { w.Stream.Bytes(t.strings[i], true) })
	w.items(macroSection, len(t.macros), w.macroList)
	w.enter(lineSection)
}

func (w *writer) flush() {
	if len(w.pending) > 0 {
		w.Stream.Bytes(unsafe.String(&w.pending[0], len(w.pending)), false) // the stream copies it
		w.pending = w.pending[:0]
	}
}

func (w *writer) enter(s section) {
	in := w.Format.Debug(Since5(w.Version, sectionNames[s].since5, sectionNames[s].before))
	if s == stringSection && w.Format == mc.ELF {
		in.Flags, in.EntrySize = mc.Merge|mc.Strings, 1
	}
	w.flush()
	w.Stream.Enter(in)
	w.Stream.Define(s.start())
}

func (w *writer) define(label mc.Symbol) {
	w.flush()
	w.Stream.Define(label)
}

func (w *writer) item(in section, i uint32) mc.Symbol {
	return mc.DebugLabel.Label(w.firstLabel[in] + i)
}

// items writes a section, unless it would be empty.
func (w *writer) items(in section, count int, write func(i int)) {
	for i := range count {
		if i == 0 {
			w.enter(in)
		}
		w.define(w.item(in, uint32(i)))
		write(i)
	}
}

// data writes a value of 4 or 8 bytes.
func (w *writer) data(value mc.Expr, kind mc.FixupKind) {
	if value.IsNumber() {
		w.pending = le.AppendUint64(w.pending, uint64(value.Offset))[:len(w.pending)+kind.Size()]
		return
	}
	w.flush()
	w.Stream.Data(value, kind)
}

func (w *writer) uleb(value mc.Expr) {
	if value.IsNumber() {
		w.pending = binary.AppendUvarint(w.pending, uint64(value.Offset))
		return
	}
	w.flush()
	w.Stream.LEB(value, false)
}

// offset writes how far a place is from the start of its section, once the linker has joined those of all files.
func (w *writer) offset(in section, place mc.Expr) {
	switch {
	case w.Format == mc.COFF:
		place.Variant = mc.SectionOffset
	case w.Format == mc.ELF:
	case place.Symbol == in.start(): // Mach-O's linker does not join them
		place.Symbol = mc.NoSymbol
	default:
		place.Minus = in.start()
	}
	w.data(place, mc.Data32)
}

func (w *writer) lineTable(number uint32) {
	place := mc.At(lineSection.start())
	if w.LineTables != nil {
		place.Offset = int64(w.LineTables[number])
	}
	w.offset(lineSection, place)
}

func (w *writer) distance(f Function, from, to Place) mc.Expr {
	a, b := w.Locate(f, from), w.Locate(f, to)
	if a.Symbol == b.Symbol {
		return mc.Number(b.Offset - a.Offset)
	}
	return mc.Distance(a.Symbol, b.Symbol).Plus(b.Offset - a.Offset)
}

func (w *writer) unit(unit Entry, start, end uint32) {
	const compileUnit = 1
	w.pending = le.AppendUint16(le.AppendUint32(w.pending, end-start-4), uint16(w.Version))
	if w.Version >= 5 {
		w.pending = append(w.pending, compileUnit, addressSize)
	}
	w.offset(abbrevSection, mc.At(abbrevSection.start()))
	if w.Version < 5 {
		w.pending = append(w.pending, addressSize)
	}
	for e := range w.walk(unit) {
		if e == nil {
			w.pending = append(w.pending, 0)
			continue
		}
		const longLine = 64 // bytes of assembly
		if len(w.pending) > longLine {
			w.flush()
		}
		w.pending = binary.AppendUvarint(w.pending, uint64(e.code))
		for i := range uint32(e.count) {
			w.attribute(e.first+i, start)
		}
	}
}

// attribute writes the value of the i-th attribute, whose unit starts at an offset.
func (w *writer) attribute(i, unitStart uint32) {
	switch a := &w.attributes[i]; a.class {
	case classUnsigned:
		w.pending = binary.AppendUvarint(w.pending, a.number())
	case classSigned:
		w.pending = mc.AppendSLEB(w.pending, int64(a.number()))
	case classShort:
		w.pending = append(append(w.pending, w.bytes[a.a:a.b]...), 0)
	case classString:
		w.offset(stringSection, mc.At(w.item(stringSection, a.a)))
	case classBlock, classProgram:
		w.pending = append(binary.AppendUvarint(w.pending, uint64(a.b-a.a)), w.bytes[a.a:a.b]...)
	case classLinked:
		w.linkedExpression(&w.linked[a.a])
	case classReference:
		if target := w.entries[a.a].offset; a.form == formRef4 {
			w.pending = le.AppendUint32(w.pending, target-unitStart)
		} else if a.form == formRefAddr {
			w.offset(infoSection, mc.At(infoSection.start()).Plus(int64(target)))
		}
	case classZero:
		w.data(mc.Number(0), mc.Data64)
	case classAddress:
		w.data(w.Locate(Function(a.a), Place(a.b)), mc.Data64)
	case classLength:
		low := &w.attributes[i-1]
		w.data(w.distance(Function(low.a), Place(low.b), Place(a.b)), mc.Data32)
	case classRanges:
		w.offset(rangeSection, mc.At(w.item(rangeSection, a.a)))
	case classLocations:
		w.offset(locationSection, mc.At(w.item(locationSection, a.a)))
	case classLines:
		w.lineTable(a.a)
	case classMacros:
		w.offset(macroSection, mc.At(w.item(macroSection, a.a)))
		w.macroLines[a.a] = a.b
	}
}

func (w *writer) linkedExpression(e *mc.Code) {
	w.pending = binary.AppendUvarint(w.pending, uint64(len(e.Bytes)))
	at := 0
	for _, f := range e.Fixups {
		w.pending, at = append(w.pending, e.Bytes[at:f.At]...), int(f.At)+f.Kind.Size()
		w.data(f.Expr, f.Kind)
	}
	w.pending = append(w.pending, e.Bytes[at:]...)
}

// listSection writes the lists of ranges or of locations, which DWARF 5 gives a header.
func (w *writer) listSection(in section, count int, write func(i int)) {
	if count == 0 {
		return
	}
	end := mc.DebugLabel.Label(w.labels)
	w.labels++
	w.enter(in)
	if w.Version >= 5 {
		w.data(mc.Distance(in.start(), end).Plus(-4), mc.Data32)
		w.pending = append(le.AppendUint16(w.pending, uint16(w.Version)), addressSize, 0, 0, 0, 0, 0)
	}
	for i := range count {
		w.define(w.item(in, uint32(i)))
		write(i)
		w.pending = append(w.pending, make([]byte, Since5(w.Version, 1, 2*addressSize))...)
	}
	w.define(end)
}

// The kinds of entry in the lists of DWARF 5.
const (
	offsetPair       = 4
	rangeBase        = 5
	locationBase     = 6
	rangeStartLength = 7
)

// base makes the ranges that follow count from the start of a function.
func (w *writer) base(kind byte, f Function) {
	if w.Version >= 5 {
		w.pending = append(w.pending, kind)
	} else {
		w.data(mc.Number(-1), mc.Data64)
	}
	w.data(w.Locate(f, 0), mc.Data64)
}

// pair writes a range, and reports whether it did. In DWARF 4 an empty one could end its list.
func (w *writer) pair(f Function, r Range) bool {
	from, to := w.distance(f, 0, r.From), w.distance(f, 0, r.To)
	switch {
	case w.Version >= 5:
		w.pending = append(w.pending, offsetPair)
		w.uleb(from)
		w.uleb(to)
	case to == mc.Number(0):
		return false
	default:
		w.data(from, mc.Data64)
		w.data(to, mc.Data64)
	}
	return true
}

func (w *writer) rangeList(i int) {
	list := &w.ranges[i]
	if len(list.ranges) > 0 {
		w.base(rangeBase, list.function)
	}
	for _, r := range list.ranges {
		w.pair(list.function, r)
	}
	for _, e := range list.extents {
		if w.Version >= 5 {
			w.pending = append(w.pending, rangeStartLength)
			w.data(w.Locate(e.Function, 0), mc.Data64)
			w.uleb(w.distance(e.Function, 0, e.End))
		} else {
			w.data(w.Locate(e.Function, 0), mc.Data64)
			w.data(w.Locate(e.Function, e.End), mc.Data64)
		}
	}
}

// MaxExpression bounds the bytes of an expression in a list of locations.
const MaxExpression = 1<<16 - 1

func (w *writer) locationList(i int) {
	list := &w.lists[i]
	w.base(locationBase, list.function)
	for _, l := range list.locations {
		if !w.pair(list.function, l.Range) {
			continue
		}
		if w.Version >= 5 {
			w.pending = binary.AppendUvarint(w.pending, uint64(l.End-l.Start))
		} else {
			w.pending = le.AppendUint16(w.pending, uint16(l.End-l.Start))
		}
		w.pending = append(w.pending, list.programs[l.Start:l.End]...)
	}
}

func (w *writer) macroList(i int) {
	const hasLineTable = 2
	if w.Version >= 5 {
		w.pending = append(le.AppendUint16(w.pending, uint16(w.Version)), hasLineTable)
		w.lineTable(w.macroLines[i])
	}
	w.pending = append(append(w.pending, w.macros[i]...), 0)
}
