package object

import (
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/mc"
	"github.com/gollc/gollc/internal/mc/unwind"
	"github.com/gollc/gollc/internal/triple"
)

// joiner makes an object of pieces.
type joiner struct {
	*Object
	finisher    finisher
	pieces      []*Piece
	sections    map[mc.SectionID]*Section
	newSections slab[Section]
	nops        map[uint64][]byte
	homes       []*part // by symbol: where a named one is defined

	defined       uint32 // in the pieces so far
	values, sizes []fact
	frames        []unwind.Frame
	lines
}

// Join places pieces one after another, and uses them up. It panics with an *mc.Error at what no
// object can hold.
func Join(table *mc.Table, set mc.InstructionSet, pieces []*Piece, debug Debug) *Object {
	j := &joiner{
		Object:   &Object{Dialect: &table.Dialect, table: table},
		finisher: finisher{table: table, set: set},
		pieces:   pieces,
		nops:     map[uint64][]byte{},
	}
	symbols, frames, groups := table.Len(), 0, 0
	j.numbers[mc.Named] = make([]uint32, symbols)
	for _, piece := range pieces {
		symbols, frames = symbols+max(len(piece.symbols)-1, 0), frames+len(piece.frames)
		if len(piece.parts) > 0 && piece.parts[0].section.Group != "" {
			groups += len(piece.parts)
		}
	}
	j.sections, j.Sections = make(map[mc.SectionID]*Section, groups), make([]*Section, 0, groups+16)
	j.Symbols, j.frames = make([]Symbol, 1, symbols+frames+len(pieces)/8), make([]unwind.Frame, 0, frames)
	for _, piece := range pieces {
		j.announce(piece)
	}
	j.place()
	j.shortenJumps()
	for _, piece := range pieces {
		j.add(piece)
	}
	j.addDebug(debug)
	j.addTables()
	j.defineSectionNames()
	j.resolveValues()
	j.checkSize()
	return j.Object
}

// section returns the section that s names. Its first mention gives its type, and each adds flags.
func (j *joiner) section(s *mc.Section) *Section {
	in := j.sections[s.SectionID]
	switch {
	case in == nil:
		in = &j.newSections.take(1)[0]
		in.Section, in.Index, in.Chunks = *s, len(j.Sections), j.finisher.memory.chunks.take(1)[:0]
		in.Linked = j.number(s.Linked)
		if j.Arch == triple.AArch64 && j.Format == mc.ELF && s.Flags&mc.Exec != 0 {
			in.Align = 2
		}
		j.sections[s.SectionID], j.Sections = in, append(j.Sections, in)
	case j.Format.IsBlank(s) != j.Format.IsBlank(&in.Section) && j.Format.IsBlank(&in.Section):
		panic(mc.Errorf("section %s can hold only zeros", s.Name))
	case in.EntrySize != s.EntrySize && j.Format == mc.ELF:
		in.Flags, in.EntrySize = (in.Flags|s.Flags)&^(mc.Merge|mc.Strings), 0
	default:
		in.Flags, in.Comdat = in.Flags|s.Flags, max(in.Comdat, s.Comdat)
	}
	return in
}

// number returns the object's symbol for one of the table's, or for a label that has been added.
func (j *joiner) number(s mc.Symbol) mc.Symbol {
	n := mc.Symbol(j.numbers.get(s))
	if n == mc.NoSymbol && s != mc.NoSymbol {
		n = j.newSymbol(Symbol{id: s, Private: s.Stem() != mc.Named || j.IsPrivate(j.table.Name(s))})
		j.numbers.set(s, uint32(n))
	}
	return n
}

func (j *joiner) newSymbol(s Symbol) mc.Symbol {
	j.Symbols = append(j.Symbols, s)
	return mc.Symbol(len(j.Symbols) - 1)
}

func (j *joiner) renumber(e *mc.Expr) { e.Symbol, e.Minus = j.number(e.Symbol), j.number(e.Minus) }

// announce takes in a piece's sections and its symbols' attributes, which bear on jumps.
func (j *joiner) announce(piece *Piece) {
	for i := range piece.parts {
		part := &piece.parts[i]
		part.in = j.section(&part.section)
		part.in.Align, part.in.HasCode = max(part.in.Align, part.needs), part.in.HasCode || part.hasCode
	}
	for i := range piece.facts {
		if fact := &piece.facts[i]; fact.kind == factAttribute {
			symbol := j.number(fact.symbol)
			j.Symbols[symbol].Attributes |= mc.Attribute(fact.value.Offset)
		}
	}
}

// add moves a piece that has its place into the object.
func (j *joiner) add(piece *Piece) {
	if labels := len(piece.symbols); labels > len(j.Symbols) { // as debug information has
		j.Symbols = ir.WithRoom(j.Symbols, labels)
	}
	for _, l := range piece.symbols {
		symbol := mc.Symbol(j.numbers.get(l.symbol))
		if stem := l.symbol.Stem(); stem != mc.Named {
			symbol = j.label(piece, l.spot)
			j.Symbols[symbol].id, j.Symbols[symbol].Private = l.symbol, !j.table.IsVisible(stem)
			j.numbers.set(l.symbol, uint32(symbol))
		} else {
			j.define(symbol, Placed)
		}
		j.Symbols[symbol].Order = j.defined + 1 + l.order
	}
	j.defined += piece.defined
	for i := range piece.parts {
		j.addPart(piece, uint32(i))
	}
	for _, fact := range piece.facts {
		j.addFact(fact)
	}
	for _, f := range piece.frames {
		f.Begin, f.Personality, f.LSDA = j.label(piece, f.spot), j.number(f.Personality), j.number(f.LSDA)
		j.frames = append(j.frames, f.Frame)
	}
	for _, n := range piece.notes {
		j.addNote(piece, n)
	}
}

func (j *joiner) label(piece *Piece, at spot) mc.Symbol {
	in, offset := piece.locate(at)
	return j.newSymbol(Symbol{Section: in, Value: offset, Kind: Placed, Private: true, piece: piece.number})
}

func (j *joiner) define(s mc.Symbol, kind SymbolKind) {
	if symbol := &j.Symbols[s]; symbol.Kind == Undefined || kind == Absolute && symbol.Kind == Absolute {
		symbol.Kind = kind
		return
	}
	j.symbolFault(s, definedTwice)
}

func (j *joiner) symbolFault(s mc.Symbol, format string) {
	err := mc.Errorf(format, j.Name(s))
	err.Within = j.Symbols[s].id
	panic(err)
}

func (j *joiner) addPart(piece *Piece, i uint32) {
	part := &piece.parts[i]
	in := part.in
	in.Chunks = ir.WithRoom(in.Chunks, len(part.chunks)+min(len(in.Chunks), 1))
	if n := len(in.Chunks); n > 0 && j.Format.HoldsCode(&in.Section) {
		end := in.Chunks[n-1].Offset + uint64(len(in.Chunks[n-1].Bytes))
		if size := part.start - end; size > 0 && size < part.lead.Bytes() && size <= longestNops {
			if j.nops[size] == nil {
				j.nops[size] = j.finisher.set.AppendNops(nil, int(size))
			}
			in.Chunks = append(in.Chunks, Chunk{end, mc.Code{Bytes: j.nops[size]}})
		}
	}
	for _, chunk := range part.chunks {
		for i := range chunk.Fixups {
			j.renumber(&chunk.Fixups[i].Expr)
		}
		in.Chunks = append(in.Chunks, Chunk{part.start + chunk.Offset, chunk.Code})
	}
	if part.lines != nil {
		j.addLines(piece, i)
	}
}

func (j *joiner) addFact(f fact) {
	f.symbol = j.number(f.symbol)
	j.renumber(&f.value)
	switch symbol := &j.Symbols[f.symbol]; {
	case f.kind == factCommon:
		j.define(f.symbol, Common)
		symbol.Size, symbol.Value = uint64(f.value.Offset), f.align.Bytes()
	case f.kind == factSize && f.value.IsNumber():
		symbol.Size = uint64(f.value.Offset)
	case f.kind == factSize:
		j.sizes = append(j.sizes, f)
	case f.kind == factValue && f.value.IsNumber():
		j.define(f.symbol, Absolute)
		symbol.Value, j.values = uint64(f.value.Offset), append(j.values, f)
	case f.kind == factValue:
		j.define(f.symbol, Renamed) // until its value is resolved
		j.values = append(j.values, f)
	}
}

func (j *joiner) addNote(piece *Piece, n pieceNote) {
	if n.Kind != 0 {
		note := Note{Note: n.Note}
		note.Symbol = j.number(n.Symbol)
		if len(piece.parts) > 0 {
			note.Section, note.Offset = piece.locate(n.spot)
		}
		j.Notes = append(j.Notes, note)
		return
	}
	j.paths = ir.Extended(j.paths, int(n.file)+1)
	if old := j.paths[n.file]; old != "" && old != n.Text {
		panic(mc.Errorf("file number %d is given to two files", n.file))
	}
	j.paths[n.file] = n.Text
}

// addTables appends what the unwinder and the debugger read to the sections for it.
func (j *joiner) addTables() {
	if j.Format == mc.MachO {
		j.appendTo(unwind.CompactSection, 3, unwind.Compact(j.Dialect, j.frames))
	}
	j.appendTo(unwind.EHFrameSection(j.Dialect), 3, unwind.EHFrame(j.Dialect, j.frames, j.Name))
	for _, table := range j.lineTables {
		j.appendTo(j.Format.Debug("line"), 0, table)
	}
}

func (j *joiner) appendTo(s mc.Section, align ir.Align, code mc.Code) {
	if len(code.Bytes) > 0 {
		in := j.section(&s)
		start := align.Up(in.Size)
		in.Align, in.Size, in.Chunks = max(in.Align, align), start+uint64(len(code.Bytes)), append(in.Chunks, Chunk{start, code})
	}
}

func (j *joiner) checkSize() {
	var total uint64
	for _, s := range j.Sections {
		if j.Format.IsBlank(&s.Section) {
			continue
		}
		if total += s.Size + s.Align.Bytes(); total > MaxSize {
			j.Fault(s, s.Size, "an object is limited to %d GiB, other than variables that are all zeros", MaxSize>>30)
		}
	}
}
