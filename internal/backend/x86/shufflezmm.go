package x86

import (
	"slices"

	"github.com/gollc/gollc/internal/ir"
)

// longPattern is a [pattern] for each 128 bits of a register, whose second input follows the whole first.
type longPattern []pattern

var (
	permutations     = byLane{opVpermb, opVpermw, opVpermd, opVpermqEach}
	pairPermutations = byLane{opVpermt2b, opVpermt2w, opVpermt2d, opVpermt2q}
)

func (p longPattern) bytes() int { return len(p) * quarterBytes }

func (p longPattern) has(test func(from int8) bool) bool {
	return slices.ContainsFunc(p, func(own pattern) bool { return own.has(test) })
}

// lanes returns p in terms of wider lanes, if it keeps those whole.
func (p longPattern) lanes(size laneSize) (all []int8, whole bool) {
	for _, own := range p {
		lanes, whole := own.lanes(size)
		if !whole {
			return nil, false
		}
		all = append(all, lanes[:quarterBytes>>size]...)
	}
	return all, true
}

// follows reports whether each lane that matters comes from where a function says.
func follows(lanes []int8, source func(i int) int) bool {
	for i, from := range lanes {
		if from != anyByte && int(from) != source(i) {
			return false
		}
	}
	return true
}

// repeated returns the one pattern that every 128 bits follow, each within its own part of the inputs.
func (p longPattern) repeated() (pattern, bool) {
	all := patternOf(lanes8, func(int) int { return anyByte })
	for part, own := range p {
		if own.has(func(from int8) bool { return from >= 0 && int(from)/quarterBytes%len(p) != part }) {
			return all, false
		}
		for i, from := range own.mapped(func(_, from int) int { return from/p.bytes()*secondInput + from%quarterBytes }) {
			if from != anyByte && all[i] != anyByte && all[i] != from {
				return all, false
			}
			if from != anyByte {
				all[i] = from
			}
		}
	}
	return all, true
}

// shuffleZMM tries the instructions that need no table of indices first.
func (g *generator) shuffleZMM(t ir.Type, inputs [2]input, p longPattern) input {
	if result, ok := g.shuffleLowPart(t, inputs, p); ok {
		return result
	}
	dwords, wholeDwords := p.lanes(lanes32)
	wholeDwords = wholeDwords && !slices.Contains(dwords, zeroByte)
	s := g.shuffler(t)
	all, repeats := p.repeated()
	switch repeats = repeats && (wholeDwords || g.has(featureAVX512BW)); {
	case repeats && slices.Contains(inputs[:], unused):
		return s.merge(inputs[0], inputs[1], all)
	case repeats:
		if result, ok := s.mergeAtOnce(inputs[0], inputs[1], all); ok {
			return result
		}
		if result, ok := s.mergeAtOnce(inputs[1], inputs[0], all.swapped()); ok {
			return result
		}
	}
	if wholeDwords {
		if result, ok := g.moveDwords(t, inputs, dwords); ok {
			return result
		}
	}
	if result, ok := g.permuteAnyhow(t, inputs, p); ok {
		return result
	}
	switch {
	case repeats:
		return s.merge(inputs[0], inputs[1], all)
	case g.has(featureAVX512BW):
		return g.permuteBytesByWords(t, inputs, p)
	}
	return g.joinParts(t, unused, func(i int) input { return g.gatherParts(t, inputs, p[i]) })
}

// shuffleLowPart does a shuffle in a shorter register, if only the low lanes matter and little need be moved there.
func (g *generator) shuffleLowPart(t ir.Type, inputs [2]input, p longPattern) (input, bool) {
	const halfBytes = 2 * quarterBytes
	matters := func(from int8) bool { return from != anyByte }
	if quarters := p[0].quarters(); !p[1:].has(matters) && len(quarters) <= 1 {
		return g.gatherParts(t, inputs, p[0]), true
	}
	var halves []int
	for _, from := range slices.Concat(p[0][:], p[1][:]) {
		if half := int(from) / halfBytes; from >= 0 && !slices.Contains(halves, half) {
			halves = append(halves, half)
		}
	}
	if p[2:].has(func(from int8) bool { return from >= 0 }) || len(halves) > 2 || len(halves) == 2 && halves[0]%2+halves[1]%2 > 0 {
		return unused, false
	}
	short, narrowed := [...]input{unused, unused}, filling(w256, t)
	for i, half := range halves {
		short[i] = g.ymmOf(inputs[half/2], half%2)
	}
	renumbered := func(_, from int) int { return slices.Index(halves, from/halfBytes)*halfBytes + from%halfBytes }
	result := g.shuffleWide(narrowed, short, widePattern{p[0].mapped(renumbered), p[1].mapped(renumbered)})
	if p[2:].has(matters) { // writing the low half clears the high one
		cleared := g.Temp(t)
		g.emit(opMovups, w256, cleared, result) // it may come to read a spill slot, which is aligned to only 16 bytes
		result = reg(cleared)
	}
	return result, true
}

// ymmOf returns a register whose low 256 bits are the given half of the zmm register x.
func (g *generator) ymmOf(x input, which int) input {
	if which == 0 {
		return x
	}
	result := g.Temp(filling(w256, ir.I64))
	g.emit(opVextracti64x4, w512, result, x, imm(1))
	return reg(result)
}

// moveDwords looks for one instruction that moves 32-bit lanes in a regular way.
func (g *generator) moveDwords(t ir.Type, inputs [2]input, dwords []int8) (input, bool) {
	const perPart = 4
	count := len(dwords)
	inputOf := func(lane int) input { return inputs[lane/count%2] }
	// start returns the lane at which a group's source would start, if it moves as a whole.
	start := func(first, length int) (int, bool) {
		group := dwords[first:][:length]
		i := max(slices.IndexFunc(group, func(from int8) bool { return from >= 0 }), 0)
		from := max(int(group[i]), i) - i
		return from, follows(group, func(j int) int { return from + j })
	}
	low, isLow := start(0, count/2)
	high, isHigh := start(count/2, count/2)
	if isLow && isHigh && low%count == 0 && high%count == 0 && inputOf(low) != unused && inputOf(high) != unused {
		return g.compute(opVinserti64x4, t, inputOf(low), inputOf(high), imm(1)), true
	}
	for _, size := range [...]int{1, 2} {
		if inputs[0] != unused && follows(dwords, func(i int) int { return i % size }) {
			return g.compute(either(size == 1, opVpbroadcastd, opVpbroadcastq), t, inputs[0]), true
		}
	}
	if from, slides := start(0, count); slides && from < count && !slices.Contains(inputs[:], unused) {
		return g.compute(opValignd, t, inputs[1], inputs[0], imm(int64(from))), true
	}
	var parts [4]int8
	sources := [...]input{unused, unused}
	for i := range parts {
		if slices.Max(dwords[i*perPart:][:perPart]) < 0 {
			continue
		}
		from, whole := start(i*perPart, perPart)
		if !whole || from%perPart != 0 || sources[i/2] != unused && sources[i/2] != inputOf(from) {
			return unused, false
		}
		parts[i], sources[i/2] = int8(from/perPart), inputOf(from)
	}
	first := either(sources[0] == unused, sources[1], sources[0])
	return g.compute(opVshufi64x2, t, first, either(sources[1] == unused, first, sources[1]), selector(parts[:])), true
}

// permuteAnyhow does any shuffle with one instruction, if there is one for lanes that it keeps whole.
func (g *generator) permuteAnyhow(t ir.Type, inputs [2]input, p longPattern) (input, bool) {
	for _, size := range [...]laneSize{lanes64, lanes32, lanes16, lanes8} {
		lanes, whole := p.lanes(size)
		if !whole || !g.offers(blendsByMask[size], widthOf(t)) {
			continue
		}
		var fromSecond, kept uint64
		stays := true
		for i, from := range lanes {
			fromSecond, kept = fromSecond|bit(int(from) >= len(lanes))<<i, kept|bit(from != zeroByte)<<i
			stays = stays && (from == anyByte || from >= 0 && int(from)%len(lanes) == i)
		}
		if stays && !slices.Contains(inputs[:], unused) {
			k := g.maskConstant(fromSecond)
			result := g.compute(blendsByMask[size], t, inputs[0], inputs[1])
			return result, g.maskLast(k, unused, false)
		}
		if g.offers(pairPermutations[size], widthOf(t)) {
			return g.permuteLanes(t, size, inputs, lanes, kept), true
		}
	}
	return unused, false
}

// permuteLanes shuffles by a table of indices, and clears the lanes that are not kept.
func (g *generator) permuteLanes(t ir.Type, size laneSize, inputs [2]input, lanes []int8, kept uint64) (result input) {
	lane, indices, k := ir.Int(8*size.bytes()), make([]ir.Value, len(lanes)), unused
	for i, from := range lanes {
		indices[i] = g.Const(lane, uint64(max(from, 0)))
	}
	table := g.use(g.Aggregate(ir.Vector(len(lanes), lane), indices))
	if kept != ir.LowBits(len(lanes)) {
		k = g.maskConstant(kept)
	}
	switch {
	case inputs[1] == unused:
		result = g.compute(permutations[size], t, table, inputs[0])
	case inputs[0] == unused:
		result = g.compute(permutations[size], t, table, inputs[1])
	default:
		result = g.compute(pairPermutations[size], t, inputs[0], table, inputs[1])
	}
	if k != unused {
		g.maskLast(k, unused, true)
	}
	return result
}

// permuteBytesByWords fetches the words that hold the result's even bytes, and then its odd ones, and
// picks a byte from each.
func (g *generator) permuteBytesByWords(t ir.Type, inputs [2]input, p longPattern) input {
	const cleared = 0x80
	bytes, _ := p.lanes(lanes8)
	var picked [2]input
	for parity := range picked {
		words, picks := make([]int8, len(bytes)/2), g.Image(g.Const(filling(w512, ir.I8), cleared))
		for i := range words {
			if from := bytes[2*i+parity]; from >= 0 {
				words[i], picks.Bytes[2*i+parity] = from/2, byte(2*i%quarterBytes)+byte(from%2)
			}
		}
		picked[parity] = g.compute(opPshufb, t, g.permuteLanes(t, lanes16, inputs, words, ir.LowBits(len(words))), g.pooled(picks))
	}
	return g.compute(opPor, t, picked[0], picked[1])
}

// gatherParts returns an xmm register with 128 bits of a zmm result, taking in one part of the inputs at a time.
func (g *generator) gatherParts(t ir.Type, inputs [2]input, p pattern) input {
	const perInput = 4
	s, result := g.shuffler(filling(w128, t)), unused
	parts := p.quarters()
	for n, part := range parts {
		result = s.merge(result, g.partOf(inputs[part/perInput], part%perInput), p.mapped(func(i, from int) int {
			switch at := slices.Index(parts, from/quarterBytes); {
			case at == n:
				return secondInput + from%quarterBytes
			case at < n:
				return i
			}
			return anyByte
		}))
	}
	if result == unused {
		return g.zeroVector(s.t)
	}
	return result
}

// joinParts puts xmm registers into a zmm one, which may be unused. So may a part that stays as it is.
func (g *generator) joinParts(t ir.Type, into input, part func(i int) input) input {
	for i := range int(w512 / w128) {
		switch x := part(i); {
		case x == unused:
		case into == unused && i == 0:
			into = x
		default:
			into = g.compute(opVinserti32x4, t, either(into == unused, x, into), x, imm(int64(i)))
		}
	}
	return into
}

// truncations gives vpmov's forms, by the size of lanes before and then after.
var truncations = [...]byLane{lanes16: {opVpmovwb}, lanes32: {opVpmovdb, opVpmovdw}, lanes64: {opVpmovqb, opVpmovqw, opVpmovqd}}

// selectNarrowEVEX selects a narrowing with the instructions of AVX-512, where those are better.
func (g *generator) selectNarrowEVEX(v ir.Value) bool {
	op, x, y := g.Op(v), g.Arg(v, 0), g.Arg(v, 1)
	t, size := g.Type(x), laneSizeOf(g.Type(v))
	w := widthOf(t)
	truncate := func(x ir.Value) input {
		return g.compute(truncations[laneSizeOf(g.Type(x))][size], g.Type(x), g.use(x))
	}
	switch {
	case op != ir.OpNarrow && w == w512: // each 128 bits are packed on their own
		packs := g.compute(packed[op][laneSizeOf(t)], t, g.use(x), g.use(either(g.IsUndefined(y), x, y)))
		g.finishAs(v, g.permuteLanes(t, lanes64, [...]input{packs, unused}, []int8{0, 2, 4, 6, 1, 3, 5, 7}, 0xff))
	case op != ir.OpNarrow || !g.offers(truncations[laneSizeOf(t)][size], w):
		return false
	case g.IsUndefined(y):
		g.finishAs(v, truncate(g.beforeTruncation(x, size)))
	case w > w128 && g.offers(pairPermutations[size], w):
		evens := make([]int8, 2*t.Lanes())
		for i := range evens {
			evens[i] = int8(2 * i)
		}
		g.finishAs(v, g.permuteLanes(t, size, [...]input{g.use(x), g.use(y)}, evens, ir.LowBits(len(evens))))
	case w > w128:
		g.emit(either(w == w512, opVinserti64x4, opVinsertf128), w, g.Reg(v), truncate(x), truncate(y), imm(1))
	default:
		return false
	}
	return true
}

// beforeTruncation looks through earlier steps of a truncation to lanes of a size, which one instruction can do too.
func (g *generator) beforeTruncation(x ir.Value, size laneSize) ir.Value {
	for {
		inner := x
		if g.Op(x) == ir.OpResize && g.Local(x) {
			inner = g.Arg(x, 0)
		}
		if g.Op(inner) != ir.OpNarrow || !g.Local(inner) || !g.IsUndefined(g.Arg(inner, 1)) {
			return x
		}
		source := g.Type(g.Arg(inner, 0))
		if !g.offers(truncations[laneSizeOf(source)][size], widthOf(source)) {
			return x
		}
		x = g.Arg(inner, 0)
	}
}
