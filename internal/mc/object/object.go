// Package object turns a stream of machine code into sections, symbols and fixups in memory, which a
// writer puts in a file of its format.
//
// Each worker has a [Stream]. It encodes a function, makes its jumps as short as they can be, and
// encodes its unwind steps and line rows; the result is a [Piece]. [Join] then places the pieces. It lays
// one out again only if its bytes depend on its place: it is aligned more strictly within than at its
// start, or it jumps to a neighbour that turns out to be near.
//
// An [Object] depends only on the pieces and their order, not on which worker made them or when.
package object

import (
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/mc"
)

// MaxSize bounds the bytes in the sections of an object, other than the blank ones.
const MaxSize = 16 << 30

// Object is a file of machine code that has yet to be linked.
type Object struct {
	*mc.Dialect
	Sections []*Section
	// Symbols is indexed by the mc.Symbol of a fixup, a section or a note. These are no longer the
	// table's numbers: they count the symbols and labels that are needed, in order of mention.
	Symbols []Symbol
	Notes   []Note

	table   *mc.Table
	numbers index // the symbol for each of the table's, and for each label of the piece being added
}

// Section is a section and its contents.
type Section struct {
	mc.Section
	Index   int // in Object.Sections
	Align   ir.Align
	Size    uint64
	HasCode bool
	Chunks  []Chunk // in order, with zeros between them; none if the section is blank
}

// Chunk is some of a section's bytes, with the fixups that a writer or a loader must resolve.
type Chunk struct {
	Offset uint64
	mc.Code
}

// SymbolKind says what a [Symbol] stands for.
type SymbolKind uint8

// The kinds of symbol.
const (
	Undefined SymbolKind = iota
	Placed               // Value is an offset in Section
	Absolute             // Value is a number; no fixup names it
	Common               // Value is an alignment in bytes
	Renamed              // it stands for an undefined symbol, which the fixups name instead
)

// Symbol is a symbol, or a label that something refers to.
type Symbol struct {
	Section     *Section
	Value, Size uint64
	Attributes  mc.Attribute
	Base        mc.Symbol // what it was assigned from, in the end
	Order       uint32    // of the definitions that the stream was given, from 1; it tells those at one place apart
	Kind        SymbolKind
	Private     bool // only the assembler sees its name

	id    mc.Symbol // in the table, or its label
	piece uint32    // of a label
}

// IsBound reports whether a symbol's place is known to be the one that the program will use. Microsoft's
// linker may put a thunk in place of any function.
func (o *Object) IsBound(s *Symbol) bool {
	loose := mc.Global | mc.Weak | mc.UniqueType | mc.IFuncType
	if o.Format == mc.COFF {
		loose = mc.Weak | mc.FunctionType
	}
	return s.Section != nil && s.Attributes&loose == 0
}

// Note is a note, and the place where it was given.
type Note struct {
	mc.Note
	Section *Section
	Offset  uint64
}

// Name returns the name of a symbol, which is "" for a label that the stream made itself.
func (o *Object) Name(s mc.Symbol) string {
	symbol := &o.Symbols[s]
	if symbol.id.Stem() == mc.Named {
		return o.table.Name(symbol.id)
	}
	return string((&mc.Scope{Table: o.table, Piece: symbol.piece}).AppendSymbol(nil, symbol.id))
}

// Lookup returns the symbol that has a name, or NoSymbol.
func (o *Object) Lookup(name string) mc.Symbol { return mc.Symbol(o.numbers.get(o.table.Intern(name))) }

// Fault stops with an error about a place.
func (o *Object) Fault(in *Section, offset uint64, format string, args ...any) {
	err := mc.Errorf(format, args...)
	var nearest *Symbol
	for s := range o.Symbols {
		symbol := &o.Symbols[s]
		if symbol.Section == in && symbol.Value <= offset && o.table.IsEarly(symbol.id) && (nearest == nil || symbol.Value >= nearest.Value) {
			nearest, err.Within = symbol, symbol.id
		}
	}
	panic(err)
}

// Fill puts a value in the place of a fixup, or stops if it does not fit.
func (o *Object) Fill(in *Section, chunk *Chunk, f *mc.Fixup, value int64) {
	if !f.Fill(chunk.Bytes, value) {
		o.Fault(in, chunk.Offset+uint64(f.At), doesNotFit, value)
	}
}

// Resolve fills a fixup in if it can, and otherwise leaves it with no symbol to subtract, as ELF and
// COFF need.
func (o *Object) Resolve(in *Section, chunk *Chunk, f *mc.Fixup) bool {
	at, symbol := chunk.Offset+uint64(f.At), &o.Symbols[f.Symbol]
	if f.Minus != mc.NoSymbol {
		switch minus := &o.Symbols[f.Minus]; {
		case minus.Section != nil && minus.Section == symbol.Section && f.Variant == mc.Direct:
			f.Expr = mc.Number(f.Offset + int64(symbol.Value-minus.Value))
		case minus.Section == in && f.Kind <= mc.Data64:
			f.Kind += mc.Relative8 - mc.Data8
			f.Minus, f.Offset = mc.NoSymbol, f.Offset+int64(at-minus.Value)
		default:
			o.Fault(in, at, "%v can subtract '%s' only in its own section, or from another symbol there", o.Format, o.Name(f.Minus))
		}
	}
	switch relative := f.Kind.IsRelative(); {
	case f.IsNumber() && !relative:
		o.Fill(in, chunk, f, f.Offset)
	case relative && f.Symbol != mc.NoSymbol && symbol.Section == in && o.IsBound(symbol) && f.Variant == mc.Direct && f.Kind != mc.Page21:
		o.Fill(in, chunk, f, f.Offset+int64(symbol.Value-at))
	default:
		return false
	}
	return true
}

const doesNotFit = "a distance or value of %d does not suit the instruction or datum that needs it"

// File is the bytes of a file, in pieces, which spares joining them in memory.
type File struct {
	Pieces [][]byte
	Size   uint64
}

var zeros [1 << 16]byte

// Append adds bytes, which must not change afterwards.
func (f *File) Append(bytes []byte) {
	f.Pieces, f.Size = append(ir.WithRoom(f.Pieces, 1), bytes), f.Size+uint64(len(bytes))
}

// PadTo adds zeros up to an offset.
func (f *File) PadTo(offset uint64) {
	for f.Size < offset {
		f.Append(zeros[:min(offset-f.Size, uint64(len(zeros)))])
	}
}

// AppendSection adds the contents of a section.
func (f *File) AppendSection(s *Section) {
	start := f.Size
	f.Pieces = ir.WithRoom(f.Pieces, len(s.Chunks))
	for i := range s.Chunks {
		f.PadTo(start + s.Chunks[i].Offset)
		f.Append(s.Chunks[i].Bytes)
	}
	f.PadTo(start + s.Size)
}
