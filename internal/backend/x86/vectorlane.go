package x86

import (
	"slices"

	"github.com/gollc/gollc/internal/analysis"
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
	case g.Op(x) == ir.OpBitcast && !g.IsConstant(x) && g.Type(g.Arg(x, 0)).Bits() == t.Bits():
		return g.widened(g.use(g.Arg(x, 0)))
	case size == lanes64:
		return g.compute(opMovq, filling(w128, t), g.regOrMem(x, w64))
	}
	return g.compute(opMovd, filling(w128, t), g.regOrMem(x, w32))
}

// widened returns a register of a scalar float as one that holds a whole xmm.
func (g *generator) widened(x input) input {
	result := g.Temp(ir.Vector(2, ir.I64))
	g.Emit(mir.Copy, 0, mir.Def(result), x.Operand)
	return reg(result)
}

// onlyLane is lowLane with zeros in the other lanes of t.
func (g *generator) onlyLane(t ir.Type, x ir.Value) input {
	size := width(t.Bits() / 8)
	switch {
	case !isGeneral(g.Type(x)) && size >= w32 && g.canRead(x, size):
		return g.compute(vectorMove(size, 0), t, g.accessed(x))
	case !isGeneral(g.Type(x)) && size == w32 && !g.has(featureSSE41):
		return g.compute(opMovssLow, t, g.consume(g.Zero(t)), g.use(x))
	case !isGeneral(g.Type(x)):
		return g.shuffler(t).permute(g.widened(g.use(x)), patternOf(laneSizeOf(t), func(i int) int { return either(i == 0, 0, zeroByte) }))
	case size >= w32:
		return g.compute(either(size == w64, opMovq, opMovd), t, g.regOrMem(x, size))
	case analysis.BitsAreZero(&g.Func, x, ^t.Mask()):
		return g.compute(opMovd, t, g.use(x))
	}
	extended := g.Temp(ir.I32)
	g.extend(extended, w32, g.use(x), size, false)
	return g.compute(opMovd, t, reg(extended))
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
	s := g.shuffler(filling(w128, t))
	result := s.permute(g.lowLane(x, size), patternOf(size, func(int) int { return 0 }))
	if widthOf(t) == w256 {
		result = g.concat(result, result)
	}
	g.finishAs(v, result)
}

// laneInPart returns the xmm register that holds the lane which an OpExtractElement takes, and the lane's place in it.
func (g *generator) laneInPart(v ir.Value) (x input, part ir.Type, index int) {
	part, index = filling(w128, g.Type(g.Arg(v, 0))), int(g.Node(g.Arg(v, 1)).Aux)
	return g.partOf(g.use(g.Arg(v, 0)), index/part.Lanes()), part, index % part.Lanes()
}

// lowered returns an xmm register whose lowest lane is the one that an OpExtractElement takes.
func (g *generator) lowered(v ir.Value) input {
	x, part, index := g.laneInPart(v)
	s := g.shuffler(part)
	if !g.HasOneUse(g.Arg(v, 0)) {
		s.shared[0] = x.VReg()
	}
	return s.permute(x, patternOf(laneSizeOf(part), func(i int) int { return either(i == 0, index, anyByte) }))
}

func (g *generator) selectExtract(v ir.Value) {
	t, from := g.Type(v), g.Type(g.Arg(v, 0))
	size := laneSizeOf(from)
	isFirst, op := int(g.Node(g.Arg(v, 1)).Aux)%filling(w128, from).Lanes() == 0, extractions[size]
	switch {
	case !isGeneral(t):
		g.finishAs(v, g.lowered(v))
		return
	case size >= lanes32 && (isFirst || !g.offers(op, w128)), isFirst && g.onlyLow(v, width(size.bytes()), 1):
		g.emit(either(t == ir.I64, opMovqOut, opMovdOut), widthOf(t), g.Reg(v), g.lowered(v))
		return
	}
	switch x, _, index := g.laneInPart(v); {
	case g.offers(op, w128):
		g.emit(op, w128, g.Reg(v), x, imm(int64(index)))
	case index%2 == 1:
		g.emit(opShr, w32, g.Reg(v), g.compute(opPextrw, t, x, imm(int64(index/2))), imm(8))
	case g.onlyLow(v, w8, 1):
		g.emit(opPextrw, w128, g.Reg(v), x, imm(int64(index/2)))
	default:
		g.emit(opMovzb, w32, g.Reg(v), g.compute(opPextrw, t, x, imm(int64(index/2))))
	}
}

// storeLane stores what an OpExtractElement takes without going through another register, if it can.
func (g *generator) storeLane(to input, v ir.Value, size width) bool {
	from := g.Type(g.Arg(v, 0))
	isFirst, op := int(g.Node(g.Arg(v, 1)).Aux)%filling(w128, from).Lanes() == 0, extractions[laneSizeOf(from)]
	switch {
	case size.bits() != from.Bits():
		return false
	case size == w64 && !isFirst:
		x, _, _ := g.laneInPart(v)
		g.emit(opMovhpsOut, w128, mir.NoVReg, to, x)
	case g.has(featureSSE41) && (!isFirst || size < w32):
		x, _, index := g.laneInPart(v)
		g.emit(either(size == w16, opPextrwOut, op), w128, mir.NoVReg, to, x, imm(int64(index)))
	case size >= w32:
		g.emit(vectorMove(size, 0), size, mir.NoVReg, to, g.lowered(v))
	default:
		return false
	}
	return true
}

// selectInsert takes a whole chain of insertions at once, unless each is one instruction anyway.
func (g *generator) selectInsert(v ir.Value) {
	t := g.Type(v)
	part, size := filling(w128, t), laneSizeOf(t)
	chains := t != part || t.IsFloat() || !g.offers(insertions[size], w128) || g.IsConstant(g.Arg(v, 1))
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
		if halves[i] = g.insertAmongZeros(part, base, i*len(inserted), inserted); halves[i] != unused {
			continue
		}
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

// insertAmongZeros makes an xmm register from scalars and zeros, or returns unused if it has other lanes.
// The lanes that are not inserted are those of base, from the given one on.
func (g *generator) insertAmongZeros(t ir.Type, base ir.Value, first int, inserted []ir.Value) input {
	var buffer [16]ir.Value
	scalars, zeros := buffer[:len(inserted)], 0
	for i, x := range inserted {
		if x == ir.NoValue {
			if !g.IsConstant(base) {
				return unused
			}
			if x = g.Member(base, first+i); !g.IsZero(x) && !g.IsUndefined(x) {
				return unused
			}
		}
		if g.IsZero(x) {
			zeros++
		} else if !g.IsUndefined(x) {
			scalars[i] = x
		}
	}
	size, count := laneSizeOf(t), countScalars(scalars)
	switch at := slices.IndexFunc(scalars, func(x ir.Value) bool { return x != ir.NoValue }); {
	case zeros == 0:
		return unused
	case count == 0:
		return g.zeroVector(t)
	case t.IsInt() && g.offers(insertions[size], w128) && (at > 0 || size < lanes32):
		return g.insertLanes(t, g.consume(g.Zero(t)), scalars)
	case t.IsInt() && g.offers(insertions[size], w128):
		low := g.onlyLane(t, scalars[0])
		scalars[0] = ir.NoValue
		return g.insertLanes(t, low, scalars)
	case count == 1 && at > 0:
		return g.compute(opPslldq, t, g.onlyLane(t, scalars[at]), imm(int64(at*size.bytes())))
	}
	return g.interleave(t, scalars, true)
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
		return g.interleave(t, lanes, false)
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
		case size == lanes64 && g.canRead(x, w64):
			into = g.compute(either(i == 0, opMovlps, opMovhps), t, into, g.accessed(x))
		case t.Elem() == ir.Float && g.has(featureSSE41):
			into = g.compute(opInsertps, t, into, g.use(x), imm(int64(i<<4)))
		default:
			into = g.shuffler(t).merge(into, g.lowLane(x, size), patternOf(size, func(lane int) int {
				if lane == i {
					return len(lanes)
				}
				return lane
			}))
		}
	}
	return into
}

// interleave joins scalars in pairs, then the pairs in pairs, and so on. With zeros, it clears all other lanes.
func (g *generator) interleave(t ir.Type, lanes []ir.Value, zeros bool) input {
	half := len(lanes) / 2
	switch {
	case countScalars(lanes) == 0:
		return unused
	case half == 0 && zeros:
		return g.onlyLane(t, lanes[0])
	case half == 0:
		return g.lowLane(lanes[0], laneSizeOf(t))
	case t.Bits() == 64 && lanes[0] != ir.NoValue && lanes[1] != ir.NoValue && g.canRead(lanes[1], w64):
		return g.compute(opMovhps, t, g.lowLane(lanes[0], lanes64), g.accessed(lanes[1]))
	}
	// Once a register's upper half is unpacked away, only the lanes in use need be clear.
	low := g.interleave(t, lanes[:half], zeros && (half*t.Bits() < 64 || countScalars(lanes[:half]) < half || countScalars(lanes[half:]) == 0))
	high := low
	if !slices.Equal(lanes[:half], lanes[half:]) {
		high = g.interleave(t, lanes[half:], zeros && (half*t.Bits() < 64 || countScalars(lanes[half:]) < half))
	}
	switch {
	case high == unused:
		return low
	case low == unused && zeros:
		low = g.consume(g.Zero(t))
	case low == unused:
		low = high
	}
	return g.compute(g.shuffler(t).inDomain(unpackLow[laneSizeOf(ir.Int(t.Bits()*half))]), t, low, high)
}
