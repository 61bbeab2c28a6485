package object

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/mc"
	"github.com/gollc/gollc/internal/mc/unwind"
	"github.com/gollc/gollc/internal/triple"
)

// Stream encodes one piece after another. Its methods panic with an *mc.Error at what no object can hold.
type Stream struct {
	finisher
	own      draft
	current  *run
	runID    uint32
	runIDs   map[mc.SectionID]uint32 // once there are many
	seh      *unwind.SEH             // on COFF
	inFrame  bool
	frameRun uint32
	inData   bool // the last bytes of the current run are data within AArch64's code
}

var _ mc.Stream = (*Stream)(nil)

// NewStream returns a stream that encodes instructions with set.
func NewStream(table *mc.Table, set mc.InstructionSet) *Stream {
	s := &Stream{finisher: finisher{table: table, set: set}}
	s.draft = &s.own
	if table.Format == mc.COFF {
		s.seh = &unwind.SEH{Out: s, Dialect: &table.Dialect}
	}
	return s
}

// Begin starts the piece that has a number, and drops any that was not ended.
func (s *Stream) Begin(number uint32) {
	s.own.reset(number)
	if s.seh != nil {
		s.seh.Reset()
	}
	s.current, s.runID, s.runIDs, s.inFrame, s.inData = nil, 0, nil, false, false
}

// End returns the piece.
func (s *Stream) End() *Piece {
	s.endData()
	if s.inFrame {
		panic(mc.Errorf("a %s has no %sendproc", s.frameStart(), s.table.Format.FramePrefix()))
	}
	piece := &s.memory.pieces.take(1)[0]
	if slices.ContainsFunc(s.runs, func(r run) bool { return r.needs > r.lead }) {
		piece.draft = s.clone()
		s.outline(piece)
	} else if s.finish(piece); slices.ContainsFunc(piece.jumps, func(j jump) bool { return s.mayBeNear(piece, j) }) {
		piece.draft = s.clone()
	} else {
		piece.jumps = nil
	}
	return piece
}

// mayBeNear reports whether an onward jump has its target in its own run, or an end of that run within reach.
func (s *Stream) mayBeNear(piece *Piece, j jump) bool {
	const reach = 128
	g, part := &s.runs[j.part].gaps[j.gap], &piece.parts[j.part]
	return j.ends[0] <= reach || part.sizeIn(0)-j.ends[0] < reach || g.value.Offset != 0 || s.find(g.value.Symbol) != nil
}

func (s *Stream) here() place {
	if s.current == nil {
		return place{}
	}
	return place{s.runID, uint32(len(s.current.Bytes)), uint32(len(s.current.gaps))}
}

func (s *Stream) addGap(g gap) {
	g.at = uint32(len(s.current.Bytes))
	s.current.gaps = append(ir.WithRoom(s.current.gaps, 1), g)
}

// Enter implements [mc.Stream], as do the other methods that have no comment.
func (s *Stream) Enter(section mc.Section) {
	s.endData()
	s.runID = s.runFor(&section)
	s.current = &s.runs[s.runID]
	s.current.section.Comdat = max(s.current.section.Comdat, section.Comdat) // .linkonce comes after the first mention
}

func (s *Stream) runFor(section *mc.Section) uint32 {
	const few = 8
	for i := range min(len(s.runs), few) {
		if s.runs[i].section.SectionID == section.SectionID {
			return uint32(i)
		}
	}
	id := uint32(len(s.runs))
	if id >= few {
		if old, known := s.runIDs[section.SectionID]; known {
			return old
		} else if s.runIDs == nil {
			s.runIDs = map[mc.SectionID]uint32{}
		}
		s.runIDs[section.SectionID] = id
	}
	s.runs = ir.WithRoom(s.runs, 1)[:id+1]
	r := &s.runs[id]
	if len(r.Bytes) >= largeRun {
		r.Bytes = nil // an earlier piece may have kept them
	}
	*r = run{mc.Code{Bytes: r.Bytes[:0], Fixups: r.Fixups[:0]}, runHeader{section: *section}, r.gaps[:0], r.rows[:0]}
	return id
}

func (s *Stream) Align(a mc.Alignment) {
	r := s.current
	r.needs = max(r.needs, a.To)
	switch {
	case a.To == 0:
	case len(r.Bytes) == 0 && len(r.gaps) == 0 && !r.labeled && !a.Filled && a.MaxSkip == 0:
		r.lead = r.needs
	default:
		const x86Nop = 0x90
		nops := s.table.Format.HoldsCode(&r.section) && (!a.Filled || a.Fill == x86Nop && s.table.Arch == triple.X86_64)
		before := s.here()
		s.addGap(gap{kind: gapPadding, value: mc.Number(int64(a.MaxSkip)), align: a.To, byte: a.Fill, nops: nops})
		if last := len(r.rows) - 1; last >= 0 && r.rows[last].place == before {
			r.rows[last].place = s.here() // it belongs to the next instruction
		}
	}
}

func (s *Stream) Define(symbol mc.Symbol) {
	if s.find(symbol) != nil {
		panic(mc.Errorf(definedTwice, s.nameOf(symbol)))
	}
	s.current.labeled = true
	if s.table.Format == mc.MachO && s.isVisible(symbol) {
		s.current.atoms++
	}
	s.index.set(symbol, uint32(len(s.definitions)))
	s.definitions = append(ir.WithRoom(s.definitions, 1), definition{symbol, s.current.atoms, s.here()})
}

const definedTwice = "the symbol '%s' is defined twice"

// Distance implements assemble.Ruler.
func (s *Stream) Distance(from, to mc.Symbol) (int64, bool) {
	a, b := s.find(from), s.find(to)
	if a == nil || b == nil || a.run != b.run || a.atom != b.atom {
		return 0, false
	}
	var zeros int64
	for _, g := range s.runs[a.run].gaps[min(a.gaps, b.gaps):max(a.gaps, b.gaps)] {
		zeros += g.size
		if g.kind != gapZeros {
			return 0, false
		}
	}
	if a.gaps > b.gaps {
		zeros = -zeros
	}
	return int64(b.at) - int64(a.at) + zeros, true
}

// Bound returns the most bytes that the piece may have so far in its first section.
func (s *Stream) Bound() int64 {
	r := &s.runs[0]
	size := int64(len(r.Bytes)) + int64(r.lead.Bytes()) - 1
	for _, g := range r.gaps {
		size += [...]int64{gapPadding: int64(g.align.Bytes()), gapZeros: g.size, gapULEB: binary.MaxVarintLen64, gapSLEB: binary.MaxVarintLen64}[g.kind]
	}
	return size
}

func (s *Stream) Assign(symbol mc.Symbol, value mc.Expr) {
	s.facts = append(s.facts, fact{value: value, symbol: symbol, kind: factValue})
}

func (s *Stream) Declare(symbol mc.Symbol, a mc.Attribute) {
	s.facts = append(ir.WithRoom(s.facts, 1), fact{value: mc.Number(int64(a)), symbol: symbol, kind: factAttribute})
}

func (s *Stream) Size(symbol mc.Symbol, size mc.Expr) {
	s.facts = append(s.facts, fact{value: size, symbol: symbol, kind: factSize})
}

func (s *Stream) Common(symbol mc.Symbol, size uint64, align ir.Align) {
	// COFF has no field for the alignment. Microsoft's linker goes by the size, and MinGW's take an option.
	if s.table.MSVC {
		size = max(size, align.Bytes())
	} else if s.table.Format == mc.COFF && align > 0 {
		s.aside(mc.COFFSection(".drectve"), func() { s.Bytes(fmt.Sprintf(` -aligncomm:"%s",%d`, s.table.Name(symbol), align), false) })
	}
	s.facts = append(s.facts, fact{mc.Number(int64(size)), symbol, factCommon, align})
}

func (s *Stream) Reserve(in mc.Section, symbol mc.Symbol, size uint64, align ir.Align) {
	s.aside(in, func() {
		s.Align(mc.Alignment{To: align})
		s.Define(symbol)
		s.Fill(size, 0)
	})
}

// aside writes in another section, and comes back.
func (s *Stream) aside(in mc.Section, write func()) {
	back, entered := s.runID, s.current != nil
	s.Enter(in)
	write()
	if entered {
		s.Enter(s.runs[back].section)
	}
}

func (s *Stream) Inst(in *mc.Inst) {
	r := s.current
	if s.inData {
		s.endData()
	}
	start, fixups := len(r.Bytes), len(r.Fixups)
	r.hasCode = true
	s.set.Encode(&r.Code, in)
	if len(r.Fixups) != fixups+1 {
		return
	}
	if f := &r.Fixups[fixups]; (f.Kind == mc.Call32 || f.Kind == mc.Relative32) && f.Minus == mc.NoSymbol {
		if opcode, ok := s.set.ShortBranch(in); ok {
			// The offset of the gap's value counts from the end of the jump.
			r.gaps = append(ir.WithRoom(r.gaps, 1), gap{value: f.Plus(4), at: uint32(start), byte: opcode, length: byte(len(r.Bytes) - start)})
			r.Fixups = r.Fixups[:fixups]
		}
	}
}

// ShortCode is the bytes of an instruction.
type ShortCode struct {
	bytes [15]byte
	size  uint8
	short uint8 // the opcode of a jump's short form, or 0
}

// IsEmpty reports whether c is the zero value.
func (c *ShortCode) IsEmpty() bool { return c.size == 0 }

// InstToRepeat is Inst, and returns the bytes for [Stream.Repeat] or [Stream.RepeatBranch].
func (s *Stream) InstToRepeat(in *mc.Inst) (code ShortCode) {
	r := s.current
	start, gaps := len(r.Bytes), len(r.gaps)
	s.Inst(in)
	if len(r.gaps) > gaps {
		code.short = r.gaps[gaps].byte
	}
	code.size = uint8(copy(code.bytes[:], r.Bytes[start:]))
	return code
}

// RepeatBranch is Repeat for an instruction whose last four bytes are the distance to a symbol.
func (s *Stream) RepeatBranch(code *ShortCode, target mc.Expr) {
	s.Repeat(code)
	if r := s.current; code.short != 0 {
		r.gaps = append(ir.WithRoom(r.gaps, 1), gap{value: target, at: uint32(len(r.Bytes)) - uint32(code.size), byte: code.short, length: code.size})
	} else {
		r.Fixups = append(r.Fixups, mc.Fixup{Expr: target.Plus(-4), At: uint32(len(r.Bytes) - 4), Kind: mc.Call32})
	}
}

// Repeat adds an instruction that names no symbol and has been encoded before.
func (s *Stream) Repeat(code *ShortCode) {
	r := s.current
	s.endData()
	start := len(r.Bytes)
	if cap(r.Bytes)-start < len(code.bytes) {
		r.Bytes = ir.WithRoom(r.Bytes, len(code.bytes))
	}
	*(*[len(code.bytes)]byte)(r.Bytes[start : start+len(code.bytes)]) = code.bytes
	r.Bytes = r.Bytes[:start+int(code.size)]
	r.hasCode = true
}

// data makes room for bytes that are not instructions. AArch64's ELF marks those that lie within code.
func (s *Stream) data(size int) *run {
	r := s.current
	if !s.inData && s.table.Arch == triple.AArch64 && s.table.Format == mc.ELF && r.section.Flags&mc.Exec != 0 {
		s.Note(mc.Note{Kind: mc.BeginData})
		s.inData = true
	}
	if len(r.Bytes)+size > math.MaxInt32 {
		panic(mc.Errorf("a section is limited to 2 GiB of bytes other than runs of zeros"))
	}
	r.Bytes = ir.WithRoom(r.Bytes, size)
	return r
}

func (s *Stream) endData() {
	if s.inData {
		s.Note(mc.Note{Kind: mc.EndData})
		s.inData = false
	}
}

func (s *Stream) Data(value mc.Expr, kind mc.FixupKind) {
	if r := s.data(8); value.IsNumber() && !kind.IsRelative() {
		s.Bits(uint64(value.Offset), kind.Size())
	} else {
		r.Fixups = ir.WithRoom(r.Fixups, 1)
		r.AppendFixup(value, kind)
	}
}

// Bits takes its bytes for whatever comes before them, since .inst gives instructions this way.
func (s *Stream) Bits(bits uint64, size int) {
	r := s.current
	r.Bytes = binary.LittleEndian.AppendUint64(ir.WithRoom(r.Bytes, 8), bits)[:len(r.Bytes)+size]
}

func (s *Stream) Bytes(text string, terminated bool) {
	r := s.data(len(text) + 1)
	r.Bytes = append(r.Bytes, text...)
	if terminated {
		r.Bytes = append(r.Bytes, 0)
	}
}

// longFill is the length from which zeros or padding are left out of the chunks.
const longFill = 1 << 10

func (s *Stream) Fill(count uint64, value byte) {
	switch {
	case count == 0:
	case value == 0 && (count >= longFill || s.table.Format.IsBlank(&s.current.section)):
		s.data(0)
		s.addGap(gap{kind: gapZeros, size: int64(count)})
	default:
		r := s.data(int(count))
		r.Bytes = appendCopies(r.Bytes, value, int(count))
	}
}

func appendCopies(out []byte, value byte, count int) []byte {
	for range count {
		out = append(out, value)
	}
	return out
}

func (s *Stream) LEB(value mc.Expr, signed bool) {
	g := gap{kind: gapULEB, value: value}
	if signed {
		g.kind = gapSLEB
	}
	if r := s.data(binary.MaxVarintLen64); value.IsNumber() {
		r.Bytes = g.appendLEB(r.Bytes, value.Offset)
	} else {
		s.addGap(g)
	}
}

func (s *Stream) SourceFile(number uint32, path string) {
	s.notes = append(s.notes, draftNote{Note: mc.Note{Text: path}, file: number})
}

func (s *Stream) Row(row mc.Row) {
	s.current.rows = append(ir.WithRoom(s.current.rows, 1), draftRow{row, s.here()})
}

func (s *Stream) Note(n mc.Note) { s.notes = append(s.notes, draftNote{Note: n, place: s.here()}) }
