package object

import (
	"slices"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/mc"
	"github.com/gollc/gollc/internal/mc/dwarf"
)

// Debug is debug information, which is written last, when every distance in the code is a number.
type Debug struct {
	LineTables int
	// Write, if set, returns one more piece. It is given the offset of each line table, and may call [Piece.Offset].
	Write func(lineTables []uint32) *Piece
}

// Offset returns how far a function's label of the stem mc.DebugLabel is from its mc.BeginLabel.
func (p *Piece) Offset(label uint32) int64 { return int64(p.marks[label]) }

func (f *finisher) listMarks(piece *Piece) {
	begin := f.find(mc.BeginLabel.Label(f.number))
	if begin == nil {
		return
	}
	for _, d := range slices.Backward(f.definitions) {
		if d.symbol.Stem() != mc.DebugLabel {
			continue
		}
		if piece.marks == nil {
			piece.marks = f.memory.marks.take(int(d.symbol.Index()) + 1) // they are defined in order
		}
		piece.marks[d.symbol.Index()] = uint32(f.offset(d.place) - f.offset(begin.place))
	}
}

// lines is the joiner's part for line tables.
type lines struct {
	paths      []string
	sequences  []sequence
	sequenceOf []int // by section: 1 + the index in sequences of its last
	lineTables []mc.Code
}

type sequence struct {
	dwarf.Sequence
	table uint32
}

// addLines takes the rows of the i-th part of a piece.
func (j *joiner) addLines(piece *Piece, i uint32) {
	part := &piece.parts[i]
	j.sequenceOf = ir.Extended(j.sequenceOf, len(j.Sections))
	span, last := part.lines, &j.sequenceOf[part.in.Index]
	if *last == 0 || j.sequences[*last-1].table != piece.LineTable {
		if *last != 0 {
			j.sequences[*last-1].End = part.start
		}
		j.sequences = append(j.sequences, sequence{dwarf.Sequence{Start: j.label(piece, spot{span.First.At, i}), End: part.in.Size}, piece.LineTable})
		*last = len(j.sequences)
	}
	span.First.At, span.Last.At = span.First.At+part.start, span.Last.At+part.start
	j.sequences[*last-1].Spans = append(j.sequences[*last-1].Spans, *span)
}

// addDebug encodes the line tables, and adds the piece that refers to them.
func (j *joiner) addDebug(debug Debug) {
	if len(j.paths) <= 1 && debug.Write == nil {
		return
	}
	paths := ir.Extended(j.paths, 1)[1:]
	if i := slices.Index(paths, ""); i >= 0 {
		panic(mc.Errorf("file number %d is given to no file", i+1))
	}
	byTable := make([][]dwarf.Sequence, max(debug.LineTables, 1))
	for _, s := range j.sequences {
		byTable[s.table] = append(byTable[s.table], s.Sequence)
	}
	offsets := []uint32{0}
	for i, sequences := range byTable {
		j.lineTables = append(j.lineTables, dwarf.LineTable(paths, sequences))
		offsets = append(offsets, offsets[i]+uint32(len(j.lineTables[i].Bytes)))
	}
	if debug.Write != nil {
		piece := debug.Write(offsets)
		j.announce(piece)
		j.placeNext(piece)
		j.add(piece)
	}
}
