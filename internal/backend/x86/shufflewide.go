package x86

import (
	"slices"

	"github.com/gollc/gollc/internal/ir"
)

// widePattern is a [pattern] for two ymm inputs. Their four halves are the quarters 0 to 3.
type widePattern [2]pattern

const quarterBytes = 16

func (g *generator) selectShuffle(v ir.Value) {
	t, mask := g.Type(v), g.Indices(v)
	size, perHalf := laneSizeOf(t), filling(w128, t).Lanes()
	if widthOf(t) == w256 && size <= lanes16 && g.has(featureAVX2) && !g.offers(pairPermutations[size], w256) && g.isInnerShuffle(g.Arg(v, 0)) {
		g.selectByteShuffle(v)
		return
	}
	inputs, s := [...]input{unused, unused}, g.shuffler(t)
	lane := func(i int) int {
		from := int(mask[i])
		if from < 0 {
			return anyByte
		}
		switch arg := g.Arg(v, from/len(mask)); {
		case g.IsUndefined(arg):
			return anyByte
		case g.IsConstant(arg) && g.IsZero(g.Member(arg, from%len(mask))):
			return zeroByte
		case arg == g.Arg(v, 0):
			from %= len(mask)
		}
		switch in, arg := &inputs[from/len(mask)], g.Arg(v, from/len(mask)); {
		case *in != unused:
		case widthOf(t) == w128 && s.depth > 0 && !g.evex && s.memory == unused && g.readsAs(&instructions[opPshufd], 1, w128, arg):
			*in = g.inMemory(arg)
			s.memory = *in
		default:
			*in = g.use(arg)
		}
		return from
	}
	low := patternOf(size, lane)
	if widthOf(t) == w128 {
		for i, arg := range g.Args(v) {
			if g.NumUses(arg) > 1 && g.Arg(v, 0) != g.Arg(v, 1) && !inputs[i].isAddress {
				s.shared[i] = inputs[i].VReg()
			}
		}
		g.finishAs(v, s.loaded(s.merge(inputs[0], inputs[1], low)))
		return
	}
	p := append(make(longPattern, 0, 4), low)
	for first := perHalf; first < len(mask); first += perHalf {
		p = append(p, patternOf(size, func(i int) int { return lane(first + i) }))
	}
	if widthOf(t) == w512 {
		g.finishAs(v, g.shuffleZMM(t, inputs, p))
	} else {
		g.finishAs(v, g.shuffleWide(t, inputs, widePattern(p)))
	}
}

func (g *generator) shuffleWide(t ir.Type, inputs [2]input, p widePattern) input {
	matters := func(from int8) bool { return from != anyByte }
	if !p[1].has(matters) {
		return g.gatherQuarters(t, inputs, p[0])
	}
	if !p[1].has(func(from int8) bool { return from >= 0 }) { // writing the low half clears the high one
		result := g.Temp(t)
		g.emit(opMovaps, w128, result, g.gatherQuarters(t, inputs, p[0]))
		return reg(result)
	}
	if both, repeats := longPattern(p[:]).repeated(); repeats && g.has(featureAVX2) {
		return g.shuffler(t).merge(inputs[0], inputs[1], both)
	}
	if low, high := p.wholeQuarter(0), p.wholeQuarter(1); low >= 0 && high >= 0 {
		return g.joinQuarters(t, inputs, low, high)
	}
	if g.has(featureAVX2) {
		dwords, whole := p.dwords()
		if whole && slices.Contains(inputs[:], unused) {
			return g.permuteDwords(t, inputs, dwords)
		}
		if result, ok := g.permuteAnyhow(t, inputs, p[:]); ok {
			return result
		}
		swapped := p.withMiddleSwapped()
		if both, repeats := longPattern(swapped[:]).repeated(); repeats {
			return g.compute(opVpermq, t, g.shuffler(t).merge(inputs[0], inputs[1], both), imm(swapMiddle))
		}
		if result, ok := g.alignQuarters(t, inputs, p); ok {
			return result
		}
		if whole {
			return g.permuteDwords(t, inputs, dwords)
		}
	}
	return g.concat(g.gatherQuarters(t, inputs, p[0]), g.gatherQuarters(t, inputs, p[1]))
}

// joinQuarters returns the ymm register whose halves are the given quarters.
func (g *generator) joinQuarters(t ir.Type, inputs [2]input, low, high int) input {
	switch {
	case low%2 == 0 && high == low+1:
		return inputs[low/2]
	case low%2 == 0 && high%2 == 0:
		return g.concat(inputs[low/2], inputs[high/2])
	}
	return g.compute(opVperm2f128, t, inputs[low/2], inputs[high/2], imm(int64(high%2<<4|2<<4|low%2)))
}

// alignQuarters looks for a way to move whole quarters so that both halves then do the same.
func (g *generator) alignQuarters(t ir.Type, inputs [2]input, p widePattern) (input, bool) {
	var sources [2][]int
	for half := range p {
		if sources[half] = p[half].quarters(); len(sources[half]) == 0 || len(sources[half]) > 2 {
			return unused, false
		}
		p[half] = p[half].mapped(func(_, from int) int {
			return (2*slices.Index(sources[half], from/quarterBytes)+half)*quarterBytes + from%quarterBytes
		})
	}
	both, repeats := longPattern(p[:]).repeated()
	if !repeats {
		return unused, false
	}
	aligned := [...]input{unused, unused}
	for i := range max(len(sources[0]), len(sources[1])) {
		aligned[i] = g.joinQuarters(t, inputs, sources[0][min(i, len(sources[0])-1)], sources[1][min(i, len(sources[1])-1)])
	}
	return g.shuffler(t).merge(aligned[0], aligned[1], both), true
}

// withMiddleSwapped exchanges the middle two 64-bit lanes of the result.
func (p widePattern) withMiddleSwapped() widePattern {
	swapped := p
	copy(swapped[0][8:], p[1][:8])
	copy(swapped[1][:8], p[0][8:])
	return swapped
}

// quarters lists the quarters that a half of a widePattern draws on, in the order of first use.
func (p pattern) quarters() (quarters []int) {
	for _, from := range p {
		if quarter := int(from) / quarterBytes; from >= 0 && !slices.Contains(quarters, quarter) {
			quarters = append(quarters, quarter)
		}
	}
	return quarters
}

// wholeQuarter returns the quarter that a half of the result copies, or -1.
func (p widePattern) wholeQuarter(half int) int {
	last := int(slices.Max(p[half][:]))
	quarter := last / quarterBytes
	if last < 0 || !p[half].allows(patternOf(lanes8, func(i int) int { return quarter*quarterBytes + i })) {
		return -1
	}
	return quarter
}

// dwords returns p as 32-bit lanes, if it keeps them whole and has no zeros.
func (p widePattern) dwords() (dwords [8]int8, whole bool) {
	for half, own := range p {
		lanes, whole := own.lanes(lanes32)
		if !whole || own.hasZeros() {
			return dwords, false
		}
		copy(dwords[4*half:], lanes[:4])
	}
	return dwords, true
}

// permuteDwords moves the lanes of each input into place, and blends the two.
func (g *generator) permuteDwords(t ir.Type, inputs [2]input, dwords [8]int8) input {
	var fromSecond int64
	for which, x := range inputs {
		order, qwords := slices.Repeat([]ir.Value{g.Zero(ir.I32)}, len(dwords)), []int8{anyByte, anyByte, anyByte, anyByte}
		moves, paired := false, true
		for i, from := range dwords {
			if from < 0 || int(from)/8 != which {
				continue
			}
			from %= 8
			fromSecond |= int64(which) << i
			moves = moves || int(from) != i
			paired = paired && int(from)%2 == i%2 && (qwords[i/2] == anyByte || qwords[i/2] == from/2)
			order[i], qwords[i/2] = g.Const(ir.I32, uint64(from)), from/2
		}
		switch {
		case moves && paired:
			inputs[which] = g.compute(opVpermq, t, x, selector(qwords))
		case moves:
			inputs[which] = g.compute(opVpermd, t, g.use(g.Aggregate(filling(w256, ir.I32), order)), x)
		}
	}
	switch {
	case inputs[1] == unused:
		return inputs[0]
	case inputs[0] == unused:
		return inputs[1]
	}
	return g.compute(opBlendps, t, inputs[0], inputs[1], imm(fromSecond))
}

// gatherQuarters returns an xmm register with one half of a wide result.
func (g *generator) gatherQuarters(t ir.Type, inputs [2]input, p pattern) input {
	s := g.shuffler(filling(w128, t))
	quarters := p.quarters()
	// pair merges two of the quarters in use, from the given one on.
	pair := func(first int) input {
		registers := [...]input{unused, unused}
		for i := first; i < min(first+2, len(quarters)); i++ {
			registers[i-first] = g.partOf(inputs[quarters[i]/2], quarters[i]%2)
		}
		return s.merge(registers[0], registers[1], p.mapped(func(_, from int) int {
			if i := slices.Index(quarters, from/quarterBytes) - first; i == 0 || i == 1 {
				return i*secondInput + from%quarterBytes
			}
			return anyByte
		}))
	}
	if len(quarters) <= 2 {
		return pair(0)
	}
	return s.merge(pair(0), pair(2), p.mapped(func(i, from int) int {
		return slices.Index(quarters, from/quarterBytes)/2*secondInput + i
	}))
}
