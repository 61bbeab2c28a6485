package object

import (
	"slices"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/mc"
	"github.com/gollc/gollc/internal/mc/unwind"
)

// draft is a piece as the stream was given it, before it is laid out.
type draft struct {
	number      uint32
	runs        []run // one for each section
	definitions []definition
	facts       []fact
	frames      []draftFrame
	steps       []draftStep
	notes       []draftNote
}

// run is what a piece puts in one section.
type run struct {
	mc.Code
	runHeader
	gaps []gap
	rows []draftRow
}

type runHeader struct {
	section mc.Section
	lead    ir.Align // of its start
	needs   ir.Align // the strictest alignment within it
	hasCode bool
	labeled bool
	atoms   uint32
}

type gapKind uint8

const (
	gapBranch  gapKind = iota // stands before a jump's long form, and takes bytes off if the short one will do
	gapPadding                // value.Offset is the most that it may skip, or 0
	gapZeros
	gapULEB
	gapSLEB
)

// gap is a place in a run whose bytes are not there yet, as their number is not known or is large.
type gap struct {
	value  mc.Expr
	size   int64 // what it adds to the run
	total  int64 // the sizes of the gaps so far, with this one
	at     uint32
	target place // of a branch within the run
	kind   gapKind
	reach  reach
	grows  uint8 // the round in which an onward branch does
	byte   byte  // the short form's opcode, or what fills the padding
	length byte  // of the long form
	align  ir.Align
	nops   bool
}

// reach says where a branch goes.
type reach uint8

const (
	inward  reach = iota // to a label in the same run
	bound                // to a symbol there, once Join has found that no other can take its place
	outward              // elsewhere, where Join does not look
	onward               // to a symbol that may be a near neighbour; it grows in the round that Join says
)

// place is a point in a run, which keeps its meaning as the gaps change their sizes.
type place struct {
	run  uint32
	at   uint32 // in its bytes
	gaps uint32 // that come before
}

type definition struct {
	symbol mc.Symbol
	atom   uint32 // on Mach-O, counts the symbols at which the linker may cut its section
	place
}

type factKind uint8

const (
	factAttribute factKind = iota // value.Offset
	factSize
	factValue
	factCommon // value.Offset is its size
)

// fact is something said of a symbol, other than its place.
type fact struct {
	value  mc.Expr
	symbol mc.Symbol
	kind   factKind
	align  ir.Align
}

type draftFrame struct {
	unwind.Frame
	begin, end place
	firstStep  int
}

type draftStep struct {
	mc.UnwindStep
	place
}

type draftRow struct {
	mc.Row
	place
}

type draftNote struct {
	mc.Note
	place
	file uint32 // if Kind is 0: the number of the source file in Text
}

func (d *draft) reset(number uint32) {
	*d = draft{number, d.runs[:0], d.definitions[:0], d.facts[:0], d.frames[:0], d.steps[:0], d.notes[:0]}
}

func (d *draft) clone() *draft {
	runs := slices.Clone(d.runs)
	for i := range runs {
		r := &runs[i]
		r.Bytes, r.Fixups, r.gaps, r.rows = slices.Clone(r.Bytes), slices.Clone(r.Fixups), slices.Clone(r.gaps), slices.Clone(r.rows)
	}
	return &draft{d.number, runs, slices.Clone(d.definitions), slices.Clone(d.facts), slices.Clone(d.frames), slices.Clone(d.steps), slices.Clone(d.notes)}
}

// offset returns how far into its run a place is, with the gaps as they are.
func (d *draft) offset(p place) uint64 {
	if p.gaps == 0 {
		return uint64(p.at)
	}
	return uint64(int64(p.at) + d.runs[p.run].gaps[p.gaps-1].total)
}

// index finds a draft's definitions by their symbols. An entry counts only if the definition that it
// leads to agrees, so it never needs clearing.
type index [mc.NumStems][]uint32

func (x *index) set(s mc.Symbol, value uint32) {
	table := &x[s.Stem()]
	*table = ir.Extended(*table, int(s.Index())+1)
	(*table)[s.Index()] = value
}

func (x *index) get(s mc.Symbol) uint32 {
	if table := x[s.Stem()]; int(s.Index()) < len(table) {
		return table[s.Index()]
	}
	return 0
}

func (x *index) find(d *draft, s mc.Symbol) *definition {
	if i := x.get(s); int(i) < len(d.definitions) && d.definitions[i].symbol == s {
		return &d.definitions[i]
	}
	return nil
}
