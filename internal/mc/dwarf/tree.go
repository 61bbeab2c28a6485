package dwarf

import (
	"strings"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/mc"
)

// Version is 4 or 5.
type Version uint16

// Since5 chooses between something of DWARF 5 and what went before it.
func Since5[T any](v Version, now, before T) T {
	if v >= 5 {
		return now
	}
	return before
}

// Function is the caller's number for a function. See [Output.Locate].
type Function uint32

// Place is a point in a function's code: one of its labels, or the byte after that. Places are in order.
type Place uint32

// PlaceOf returns the place of a label. Label 0 is the function's start.
func PlaceOf(label uint32) Place { return Place(2 * label) }

// Label returns the label that a place counts from.
func (p Place) Label() uint32 { return uint32(p / 2) }

// Bytes returns how far a place is from its label.
func (p Place) Bytes() int64 { return int64(p % 2) }

// Range is the code from one place up to another.
type Range struct{ From, To Place }

// Location says where a variable is while a range of code runs: a window of an [Expression].
type Location struct {
	Range
	Start, End uint32
}

// Extent is a whole function.
type Extent struct {
	Function Function
	End      Place
}

// Entry is a debugging information entry of a [Tree].
type Entry uint32

// NoEntry is the absence of an entry.
const NoEntry Entry = 0

// Tree holds the entries of a module. An entry can be referred to before it is begun, and the methods that add
// attributes add them to the one that was begun last. An entry that is never begun, or is under no unit,
// is left out, and so are the references to it.
type Tree struct {
	Version Version

	units      []Entry
	entries    []entry
	attributes []attribute
	current    Entry

	bytes    []byte // of expressions, blocks and short strings
	strings  []string
	stringID map[string]uint32
	linked   []mc.Code
	ranges   []rangeList
	lists    []locationList
	macros   [][]byte
}

type entry struct {
	tag                Tag
	count              uint16 // of attributes
	first              uint32
	child, last, next  Entry
	unit, offset, code uint32 // once it is laid out: 1 + an index into units, its place in the section, its abbreviation
}

// class says what an attribute holds.
type class uint8

const (
	classFlag      class = iota
	classUnsigned        // a and b are its low and high halves
	classSigned          // likewise
	classShort           // a window of bytes
	classString          // a is an index into strings
	classBlock           // a window of bytes
	classProgram         // likewise
	classLinked          // a is an index into linked
	classReference       // to the entry a
	classZero            // the address 0
	classAddress         // the place b in the function a
	classLength          // from the address in the attribute before it to the place b
	classRanges          // a is an index into ranges
	classLocations       // a is an index into lists
	classLines           // a is the number of a line table
	classMacros          // a is an index into macros, and b the number of a line table
)

type attribute struct {
	name  Attribute
	class class
	form  form // once it is laid out
	a, b  uint32
}

func (a *attribute) number() uint64 { return uint64(a.b)<<32 | uint64(a.a) }

// rangeList is some ranges of one function, or else some whole functions.
type rangeList struct {
	function Function
	ranges   []Range
	extents  []Extent
}

type locationList struct {
	function  Function
	locations []Location
	programs  Expression
}

// NewTree returns a tree with room for about so many entries.
func NewTree(version Version, room int) *Tree {
	const usualAttributes = 4
	return &Tree{Version: version, entries: make([]entry, 1, room+1), attributes: make([]attribute, 0, usualAttributes*room), stringID: map[string]uint32{}}
}

// New returns an entry that has no tag or parent yet.
func (t *Tree) New() Entry {
	t.entries = append(ir.WithRoom(t.entries, 1), entry{})
	return Entry(len(t.entries) - 1)
}

// NewUnit returns the entry of one more compile unit.
func (t *Tree) NewUnit() Entry {
	t.units = append(t.units, t.New())
	return t.units[len(t.units)-1]
}

// NewChild is New and then Adopt.
func (t *Tree) NewChild(parent Entry) Entry {
	e := t.New()
	t.Adopt(parent, e)
	return e
}

// Adopt makes an entry that has no parent the last child of another.
func (t *Tree) Adopt(parent, child Entry) {
	p := &t.entries[parent]
	if p.child == NoEntry {
		p.child = child
	} else {
		t.entries[p.last].next = child
	}
	p.last = child
}

// Begin gives an entry its tag. Its attributes come next.
func (t *Tree) Begin(e Entry, tag Tag) {
	t.current, t.entries[e].tag, t.entries[e].first = e, tag, uint32(len(t.attributes))
}

// Tag returns the tag of an entry, which is 0 until it is begun.
func (t *Tree) Tag(e Entry) Tag { return t.entries[e].tag }

// Has reports whether an entry has an attribute.
func (t *Tree) Has(e Entry, name Attribute) bool {
	for _, a := range t.attributesOf(&t.entries[e]) {
		if a.name == name {
			return true
		}
	}
	return false
}

func (t *Tree) attributesOf(e *entry) []attribute {
	return t.attributes[e.first : e.first+uint32(e.count)]
}

func (t *Tree) add(name Attribute, c class, a, b uint32) {
	t.attributes = append(ir.WithRoom(t.attributes, 1), attribute{name: name, class: c, a: a, b: b})
	t.entries[t.current].count++
}

func addBytes[T ~string | ~[]byte](t *Tree, name Attribute, c class, bytes T) {
	t.add(name, c, uint32(len(t.bytes)), uint32(len(t.bytes)+len(bytes)))
	t.bytes = append(ir.WithRoom(t.bytes, len(bytes)), bytes...)
}

// Flag adds an attribute that holds by being there.
func (t *Tree) Flag(name Attribute) { t.add(name, classFlag, 0, 0) }

// Unsigned adds a number.
func (t *Tree) Unsigned(name Attribute, x uint64) {
	t.add(name, classUnsigned, uint32(x), uint32(x>>32))
}

// Signed adds a number that may be negative.
func (t *Tree) Signed(name Attribute, x int64) { t.add(name, classSigned, uint32(x), uint32(x>>32)) }

// String adds some text, as far as its first NUL.
func (t *Tree) String(name Attribute, text string) {
	const shortestShared = 12 // a shorter one would not repay its relocation
	if text, _, _ = strings.Cut(text, "\x00"); len(text) < shortestShared {
		addBytes(t, name, classShort, text)
		return
	}
	id, known := t.stringID[text]
	if !known {
		id = uint32(len(t.strings))
		t.strings, t.stringID[text] = append(t.strings, text), id
	}
	t.add(name, classString, id, 0)
}

// Block adds the bytes of a constant.
func (t *Tree) Block(name Attribute, bytes string) { addBytes(t, name, classBlock, bytes) }

// Expression adds a copy of an expression.
func (t *Tree) Expression(name Attribute, e Expression) { addBytes(t, name, classProgram, e) }

// LinkedExpression adds an expression that names symbols.
func (t *Tree) LinkedExpression(name Attribute, e mc.Code) {
	t.add(name, classLinked, uint32(len(t.linked)), 0)
	t.linked = append(t.linked, e)
}

// Reference adds a reference to another entry, of any unit.
func (t *Tree) Reference(name Attribute, to Entry) { t.add(name, classReference, uint32(to), 0) }

// Address adds a place in the code.
func (t *Tree) Address(name Attribute, f Function, p Place) {
	t.add(name, classAddress, uint32(f), uint32(p))
}

// Ranges says which code of a function the entry covers. The tree keeps the slice.
func (t *Tree) Ranges(f Function, ranges []Range) {
	if len(ranges) == 1 {
		t.Address(AttrLowPC, f, ranges[0].From)
		t.add(AttrHighPC, classLength, 0, uint32(ranges[0].To))
		return
	}
	t.add(AttrRanges, classRanges, uint32(len(t.ranges)), 0)
	t.ranges = append(ir.WithRoom(t.ranges, 1), rangeList{function: f, ranges: ranges})
}

// Extents says which functions a unit has.
func (t *Tree) Extents(extents []Extent) {
	t.add(AttrLowPC, classZero, 0, 0)
	t.add(AttrRanges, classRanges, uint32(len(t.ranges)), 0)
	t.ranges = append(t.ranges, rangeList{extents: extents})
}

// Locations says where a variable is in each part of a function. The tree keeps the slices.
func (t *Tree) Locations(f Function, locations []Location, programs Expression) {
	t.add(AttrLocation, classLocations, uint32(len(t.lists)), 0)
	t.lists = append(ir.WithRoom(t.lists, 1), locationList{f, locations, programs})
}

// Lines gives a unit its line table.
func (t *Tree) Lines(table uint32) { t.add(AttrStmtList, classLines, table, 0) }

// Macros gives a unit its macros, in the encoding that .debug_macinfo and .debug_macro share.
func (t *Tree) Macros(table uint32, macros []byte) {
	t.add(Since5(t.Version, AttrMacros, AttrMacroInfo), classMacros, uint32(len(t.macros)), table)
	t.macros = append(t.macros, macros)
}
