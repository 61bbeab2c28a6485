package x86

import (
	"slices"

	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
)

var (
	broadcasts  = byLane{opVpbroadcastb, opVpbroadcastw, opVpbroadcastd, opVpbroadcastq}
	insertions  = byLane{opPinsrb, opPinsrw, opPinsrd, opPinsrq}
	extractions = byLane{opPextrb, opPextrw, opPextrd, opPextrq}
)

// lowLane returns an xmm register whose lowest lane, of the given size, is the scalar x.
func (g *generator) lowLane(x ir.Value, size laneSize) input {
	t := g.Type(x)
	switch {
	case !isGeneral(t):
		return g.use(x)
	case size == lanes64:
		return g.compute(opMovq, filling(w128, t), g.regOrMem(x, w64))
	}
	return g.compute(opMovd, filling(w128, t), g.regOrMem(x, w32))
}

func (g *generator) selectSplat(v ir.Value) {
	t, x := g.Type(v), g.Arg(v, 0)
	size := laneSizeOf(t)
	switch op, fromGeneral, w := broadcasts[size], opVpbroadcastbGeneral+mir.Opcode(size), widthOf(t); {
	case g.offers(op, w) && g.canRead(x, width(size.bytes())):
		g.emit(op, w, g.Reg(v), g.accessed(x))
	case g.offers(fromGeneral, w) && isGeneral(g.Type(x)):
		g.emit(fromGeneral, w, g.Reg(v), g.use(x))
	case g.offers(op, w):
		g.emit(op, w, g.Reg(v), g.lowLane(x, size))
	case w == w512:
		half := g.compute(op, filling(w256, t), g.lowLane(x, size))
		g.emit(opVinserti64x4, w, g.Reg(v), half, half, imm(1))
	default:
		g.splatByShuffle(v)
	}
}

func (g *generator) splatByShuffle(v ir.Value) {
	t, x := g.Type(v), g.Arg(v, 0)
	size := laneSizeOf(t)
	s := shuffler{g, filling(w128, t)}
	result := s.permute(g.lowLane(x, size), patternOf(size, func(int) int { return 0 }))
	if widthOf(t) == w256 {
		result = g.concat(result, result)
	}
	g.finishAs(v, result)
}

func (g *generator) selectExtract(v ir.Value) {
	t, from := g.Type(v), g.Type(g.Arg(v, 0))
	part, size, index := filling(w128, from), laneSizeOf(from), int(g.Node(g.Arg(v, 1)).Aux)
	x := g.partOf(g.use(g.Arg(v, 0)), index/part.Lanes())
	index %= part.Lanes()
	lowered := func() input {
		return shuffler{g, part}.permute(x, patternOf(size, func(i int) int {
			if i == 0 {
				return index
			}
			return anyByte
		}))
	}
	switch op := extractions[size]; {
	case !isGeneral(t):
		g.finishAs(v, lowered())
	case g.offers(op, w128) && (index > 0 || size < lanes32):
		g.emit(op, w128, g.Reg(v), x, imm(int64(index)))
	case size == lanes64:
		g.emit(opMovqOut, w64, g.Reg(v), lowered())
	case size == lanes32:
		g.emit(opMovdOut, w32, g.Reg(v), lowered())
	case index%2 == 0:
		g.emit(opMovzb, w32, g.Reg(v), g.compute(opPextrw, t, x, imm(int64(index/2))))
	default:
		g.emit(opShr, w32, g.Reg(v), g.compute(opPextrw, t, x, imm(int64(index/2))), imm(8))
	}
}

// selectInsert takes a whole chain of insertions at once, unless each is one instruction anyway.
func (g *generator) selectInsert(v ir.Value) {
	t := g.Type(v)
	part, size := filling(w128, t), laneSizeOf(t)
	chains := t != part || t.IsFloat() || !g.offers(insertions[size], w128)
	var lanes [64]ir.Value
	base := v
	for base == v || chains && g.Op(base) == ir.OpInsertElement && g.Local(base) {
		if lane := &lanes[g.Node(g.Arg(base, 2)).Aux]; *lane == ir.NoValue {
			*lane = g.Arg(base, 1)
		}
		base = g.Arg(base, 0)
	}
	if widthOf(t) == w512 {
		g.finishAs(v, g.insertInZMM(t, base, lanes[:t.Lanes()]))
		return
	}
	var halves [2]input
	for i := range t.Lanes() / part.Lanes() {
		inserted := lanes[i*part.Lanes():][:part.Lanes()]
		if !g.IsUndefined(base) && countScalars(inserted) < len(inserted) {
			halves[i] = g.partOf(g.consume(base), i)
		}
		halves[i] = g.insertLanes(part, halves[i], inserted)
	}
	switch {
	case halves[1] == unused:
		g.finishAs(v, halves[0])
	case halves[0] == unused:
		g.finishAs(v, g.concat(halves[1], halves[1]))
	default:
		g.finishAs(v, g.concat(halves[0], halves[1]))
	}
}

func (g *generator) insertInZMM(t ir.Type, base ir.Value, lanes []ir.Value) input {
	part, whole := filling(w128, t), unused
	if !g.IsUndefined(base) && countScalars(lanes) < len(lanes) {
		whole = g.use(base)
	}
	var last input
	return g.joinParts(t, whole, func(i int) input {
		inserted, into := lanes[i*part.Lanes():][:part.Lanes()], unused
		switch count := countScalars(inserted); {
		case count > 0 && count < len(inserted) && whole != unused:
			into = g.partOf(whole, i)
		case i > 0 && slices.Equal(inserted, lanes[(i-1)*len(inserted):][:len(inserted)]):
			return last
		}
		last = g.insertLanes(part, into, inserted)
		return last
	})
}

func countScalars(lanes []ir.Value) (count int) {
	for _, lane := range lanes {
		if lane != ir.NoValue {
			count++
		}
	}
	return count
}

// insertLanes puts scalars into an xmm register, which is unused if none of its lanes matter.
func (g *generator) insertLanes(t ir.Type, into input, lanes []ir.Value) input {
	size := laneSizeOf(t)
	direct := t.IsInt() && g.offers(insertions[size], w128)
	if into == unused && !direct {
		return g.interleave(t, size, lanes)
	}
	for i, x := range lanes {
		switch {
		case x == ir.NoValue:
		case into == unused && i == 0:
			into = g.lowLane(x, size)
		case direct:
			if into == unused {
				into = g.zeroVector(t)
			}
			into = g.compute(insertions[size], t, into, g.regOrMem(x, width(size.bytes())), imm(int64(i)))
		case t.Elem() == ir.Float && g.has(featureSSE41):
			into = g.compute(opInsertps, t, into, g.use(x), imm(int64(i<<4)))
		default:
			into = shuffler{g, t}.merge(into, g.lowLane(x, size), patternOf(size, func(lane int) int {
				if lane == i {
					return len(lanes)
				}
				return lane
			}))
		}
	}
	return into
}

// interleave joins scalars in pairs, then the pairs in pairs, and so on.
func (g *generator) interleave(t ir.Type, size laneSize, lanes []ir.Value) input {
	switch {
	case countScalars(lanes) == 0:
		return unused
	case len(lanes) == 1:
		return g.lowLane(lanes[0], size)
	}
	low, high := g.interleave(t, size, lanes[:len(lanes)/2]), g.interleave(t, size, lanes[len(lanes)/2:])
	switch {
	case high == unused:
		return low
	case low == unused:
		low = high
	}
	joined := laneSizeOf(ir.Int(t.Bits() * len(lanes) / 2))
	return g.compute(shuffler{g, t}.unpack(unpackLow, joined), t, low, high)
}
