package object

import (
	"slices"
	"unsafe"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/mc"
	"github.com/gollc/gollc/internal/mc/dwarf"
	"github.com/gollc/gollc/internal/mc/unwind"
)

// Piece is the encoded output for one function, or for what comes before or after them all.
type Piece struct {
	// LineTable is the number of the one that takes its rows.
	LineTable uint32

	marks    []uint32 // see Offset
	number   uint32
	defined  uint32    // how many symbols and labels
	parts    []part    // by run
	symbols  []located // the named ones first, and then the labels that something still refers to
	facts    []fact
	frames   []pieceFrame
	notes    []pieceNote
	jumps    []jump // that might be short, if their targets turn out to be near
	draft    *draft // if it may have to be laid out again
	finished bool
}

// part is a run that is laid out. Its offsets count from its start.
type part struct {
	runHeader
	in     *Section
	start  uint64 // in that section
	size   uint64
	sizes  []uint64 // in the rounds before the last
	trial  uint64   // its start in one of those rounds
	chunks []Chunk
	lines  *dwarf.Span
}

// sizeIn returns the size that a part has in a round.
func (p *part) sizeIn(round uint8) uint64 {
	if int(round) < len(p.sizes) {
		return p.sizes[round]
	}
	return p.size
}

// spot is a place in a piece that is laid out.
type spot struct {
	offset uint64
	part   uint32
}

type located struct {
	spot
	symbol mc.Symbol
	order  uint32 // among the piece's definitions
}

type pieceFrame struct {
	unwind.Frame
	spot
}

type pieceNote struct {
	mc.Note
	spot
	file uint32
}

// jump is an onward branch.
type jump struct {
	part, gap uint32
	ends      []uint64 // its own, in each round for which it is short
}

// slab hands out the many small slices of pieces from a few large ones.
type slab[T any] struct{ free []T }

func (s *slab[T]) take(n int) []T {
	if n > cap(s.free)-len(s.free) {
		largest := int(32 << 10 / unsafe.Sizeof(s.free[0]))
		if n > largest/8 {
			return make([]T, n)
		}
		s.free = make([]T, 0, min(max(n, 4*cap(s.free), 16), largest))
	}
	start := len(s.free)
	s.free = s.free[:start+n]
	return s.free[start : start+n : start+n]
}

func (s *slab[T]) keep(items []T) []T {
	kept := s.take(len(items))
	copy(kept, items)
	return kept
}

// finisher is a workspace for turning a draft into a piece.
type finisher struct {
	*draft
	table *mc.Table
	set   mc.InstructionSet
	index index

	exported []bool // by definition
	out      mc.Code
	chunks   []Chunk
	located  []located
	unwound  []unwind.Step
	sizes    []uint64
	memory   struct {
		pieces  slab[Piece]
		bytes   slab[byte]
		sizes   slab[uint64]
		fixups  slab[mc.Fixup]
		parts   slab[part]
		chunks  slab[Chunk]
		symbols slab[located]
		facts   slab[fact]
		frames  slab[pieceFrame]
		marks   slab[uint32]
	}
}

func (f *finisher) find(s mc.Symbol) *definition { return f.index.find(f.draft, s) }

func (f *finisher) spotOf(p place) spot { return spot{f.offset(p), p.run} }

func (f *finisher) nameOf(s mc.Symbol) string {
	return string((&mc.Scope{Table: f.table, Piece: f.number}).AppendSymbol(nil, s))
}

// isVisible reports whether the linker sees a symbol or label.
func (f *finisher) isVisible(s mc.Symbol) bool {
	if s.Stem() != mc.Named {
		return f.table.IsVisible(s.Stem())
	}
	return !f.table.IsPrivate(f.table.Name(s))
}

// outline gives a piece its sections, and what it says of named symbols.
func (f *finisher) outline(piece *Piece) {
	piece.number, piece.defined = f.number, uint32(len(f.definitions))
	piece.parts, piece.facts = f.memory.parts.take(len(f.runs)), f.facts
	for i := range f.runs {
		piece.parts[i].runHeader = f.runs[i].runHeader
	}
	if piece.draft != nil {
		piece.facts = piece.draft.facts
	}
}

// refinish lays a piece out again from its draft, now that its parts have their places.
func (f *finisher) refinish(piece *Piece) {
	f.draft = piece.draft
	for i, d := range f.definitions {
		f.index.set(d.symbol, uint32(i))
	}
	f.finish(piece)
}

func (f *finisher) finish(piece *Piece) {
	if piece.parts == nil {
		f.outline(piece)
	}
	f.relax(piece)
	f.exported, piece.finished = ir.Cleared(f.exported, len(f.definitions)), true
	for i := range f.runs {
		f.render(piece, uint32(i))
		piece.parts[i].lines = f.lineSpan(&f.runs[i])
	}
	piece.facts = f.memory.facts.keep(f.facts)
	for i := range piece.facts {
		if fact := &piece.facts[i]; fact.kind == factSize || fact.kind == factValue {
			f.reduce(&fact.value)
			f.export(&fact.value)
		}
	}
	f.encodeFrames(piece)
	piece.notes = nil
	for _, n := range f.notes {
		piece.notes = append(piece.notes, pieceNote{n.Note, f.spotOf(n.place), n.file})
	}
	f.listSymbols(piece)
	f.listMarks(piece)
}

// reduce turns the distance between two places in one run and atom into a number.
func (f *finisher) reduce(e *mc.Expr) {
	if e.Minus == mc.NoSymbol || e.Variant != mc.Direct {
		return
	}
	if to, from := f.find(e.Symbol), f.find(e.Minus); to != nil && from != nil && to.run == from.run && to.atom == from.atom {
		*e = mc.Number(int64(f.offset(to.place)-f.offset(from.place)) + e.Offset)
	}
}

// export notes that the labels of e are needed beyond the piece.
func (f *finisher) export(e *mc.Expr) {
	for _, s := range [...]mc.Symbol{e.Symbol, e.Minus} {
		switch stem := s.Stem(); {
		case stem == mc.Named:
		case f.find(s) != nil:
			f.exported[f.index.get(s)] = true
		case stem != mc.BeginLabel && stem != mc.EndLabel:
			panic(mc.Errorf(NotDefined, f.nameOf(s)))
		}
	}
}

// NotDefined is the message for a private name that nothing defines.
const NotDefined = "the label '%s' is not defined"

func (f *finisher) listSymbols(piece *Piece) {
	f.located = f.located[:0]
	for i, d := range f.definitions {
		if d.symbol.Stem() == mc.Named {
			f.located = append(ir.WithRoom(f.located, 1), located{f.spotOf(d.place), d.symbol, uint32(i)})
		}
	}
	shared := f.find(mc.BeginLabel.Label(f.number)) != nil
	for i, d := range f.definitions {
		stem := d.symbol.Stem()
		if stem != mc.Named && (f.exported[i] || shared && (stem == mc.BeginLabel || stem == mc.EndLabel) || f.table.IsVisible(stem)) {
			f.located = append(f.located, located{f.spotOf(d.place), d.symbol, uint32(i)})
		}
	}
	piece.symbols = f.memory.symbols.keep(f.located)
}

// render writes out a run, with its gaps filled and the fixups resolved that lie within it.
func (f *finisher) render(piece *Piece, id uint32) {
	r, part := &f.runs[id], &piece.parts[id]
	if f.table.Format.IsBlank(&r.section) {
		if len(r.Fixups) > 0 || r.hasCode || slices.ContainsFunc(r.Bytes, func(b byte) bool { return b != 0 }) {
			panic(mc.Errorf("section %s can hold only zeros", r.section.Name))
		}
		return
	}
	if len(r.Bytes) >= largeRun && len(r.gaps) == 0 && len(r.Fixups) == 0 {
		part.chunks = []Chunk{{Code: mc.Code{Bytes: r.Bytes}}}
		return
	}
	f.chunks, f.out = f.chunks[:0], mc.Code{Bytes: ir.WithRoom(f.out.Bytes[:0], len(r.Bytes)), Fixups: ir.WithRoom(f.out.Fixups[:0], len(r.Fixups))}
	var base uint64 // of the chunk in hand
	at, fixups := uint32(0), r.Fixups
	for i := range r.gaps {
		g := &r.gaps[i]
		fixups = f.copyCode(r.Bytes[at:g.at], at, fixups, id, base)
		at = g.at + uint32(g.length)
		switch {
		case g.kind == gapBranch:
			f.renderBranch(g, id, base)
		case g.kind == gapULEB || g.kind == gapSLEB:
			f.out.Bytes = g.appendLEB(f.out.Bytes, f.lebValue(g))
		case g.kind == gapZeros || g.size >= longFill && !g.nops && g.byte == 0:
			f.endChunk(base)
			base = uint64(int64(g.at) + g.total)
		case g.size > longestNops:
			panic(mc.Errorf("padding other than zeros is limited to %d bytes", longestNops))
		case g.nops:
			f.out.Bytes = f.set.AppendNops(f.out.Bytes, int(g.size))
		default:
			f.out.Bytes = appendCopies(f.out.Bytes, g.byte, int(g.size))
		}
	}
	f.copyCode(r.Bytes[at:], at, fixups, id, base)
	f.endChunk(base)
	part.chunks = f.memory.chunks.keep(f.chunks)
}

const longestNops = 1 << 20

// largeRun is the size from which a piece takes over the memory that holds its bytes, instead of copying them.
const largeRun = 64 << 10

func (f *finisher) endChunk(base uint64) {
	if size := len(f.out.Bytes); size >= largeRun && 2*size > cap(f.out.Bytes) {
		f.chunks, f.out = append(f.chunks, Chunk{base, f.out}), mc.Code{}
	} else if size > 0 {
		f.chunks = append(f.chunks, Chunk{base, mc.Code{Bytes: f.memory.bytes.keep(f.out.Bytes), Fixups: f.memory.fixups.keep(f.out.Fixups)}})
		f.out.Bytes, f.out.Fixups = f.out.Bytes[:0], f.out.Fixups[:0]
	}
}

// copyCode copies the bytes that start at an offset of a run, and returns the fixups that lie after them.
func (f *finisher) copyCode(bytes []byte, at uint32, fixups []mc.Fixup, run uint32, base uint64) []mc.Fixup {
	shift := uint32(len(f.out.Bytes)) - at
	f.out.Bytes = append(f.out.Bytes, bytes...)
	for ; len(fixups) > 0 && fixups[0].At < at+uint32(len(bytes)); fixups = fixups[1:] {
		fixup := fixups[0]
		fixup.At += shift
		f.settle(&fixup, run, base)
	}
	return fixups
}

// settle fills a fixup in, or else passes it on.
func (f *finisher) settle(fixup *mc.Fixup, run uint32, base uint64) {
	relative := fixup.Kind.IsRelative()
	f.reduce(&fixup.Expr)
	value, known := fixup.Offset, fixup.IsNumber() && !relative
	if relative && fixup.Kind != mc.Page21 && fixup.Minus == mc.NoSymbol {
		// A symbol that the linker sees may turn out to be another file's.
		if target := f.find(fixup.Symbol); target != nil && target.run == run && fixup.Variant == mc.Direct && !f.isVisible(fixup.Symbol) {
			value, known = value+int64(f.offset(target.place)-base)-int64(fixup.At), true
		}
	}
	if !known {
		f.export(&fixup.Expr)
		f.out.Fixups = append(ir.WithRoom(f.out.Fixups, 1), *fixup)
	} else if !fixup.Fill(f.out.Bytes, value) {
		panic(mc.Errorf(doesNotFit, value))
	}
}

func (f *finisher) renderBranch(g *gap, id uint32, base uint64) {
	if g.size != 0 && g.reach < outward {
		f.out.Bytes = append(f.out.Bytes, g.byte, byte(f.displacement(g)))
		return
	}
	fixup := mc.Fixup{Expr: g.value.Plus(-4), Kind: mc.Call32}
	if g.size != 0 {
		f.out.Bytes, fixup = append(f.out.Bytes, g.byte, 0), mc.Fixup{Expr: g.value.Plus(-1), Kind: mc.Relative8}
	} else {
		f.out.Bytes = append(f.out.Bytes, f.runs[id].Bytes[g.at:][:g.length]...)
	}
	fixup.At = uint32(len(f.out.Bytes) - fixup.Kind.Size())
	f.settle(&fixup, id, base)
}

func (f *finisher) encodeFrames(piece *Piece) {
	piece.frames = f.memory.frames.take(len(f.frames))
	for i := range f.frames {
		from, to, steps := &f.frames[i], &piece.frames[i], f.steps
		if i+1 < len(f.frames) {
			steps = steps[:f.frames[i+1].firstStep]
		}
		*to = pieceFrame{from.Frame, f.spotOf(from.begin)}
		to.Size, f.unwound = f.offset(from.end)-to.offset, f.unwound[:0]
		for _, step := range steps[from.firstStep:] {
			f.unwound = append(f.unwound, unwind.Step{UnwindStep: step.UnwindStep, At: f.offset(step.place) - to.offset})
		}
		f.out.Bytes = unwind.Encode(f.out.Bytes[:0], f.table, &to.Frame, f.unwound)
		to.Program = f.memory.bytes.keep(f.out.Bytes)
		f.export(&mc.Expr{Symbol: to.LSDA, Minus: to.Personality})
	}
}

func (f *finisher) lineSpan(r *run) *dwarf.Span {
	if len(r.rows) == 0 {
		return nil
	}
	first := dwarf.Row{Row: r.rows[0].Row, At: f.offset(r.rows[0].place)}
	span, program := &dwarf.Span{First: first, Last: first}, f.out.Bytes[:0]
	for i := range r.rows[1:] {
		next := dwarf.Row{Row: r.rows[i+1].Row, At: f.offset(r.rows[i+1].place)}
		program = dwarf.AppendRow(program, &span.Last, &next)
		span.Last = next
	}
	span.Program, f.out.Bytes = f.memory.bytes.keep(program), program
	return span
}
