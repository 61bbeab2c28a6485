package x86

import (
	"slices"

	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
)

var (
	unpackLow  = byLane{opPunpcklbw, opPunpcklwd, opPunpckldq, opPunpcklqdq}
	unpackHigh = byLane{opPunpckhbw, opPunpckhwd, opPunpckhdq, opPunpckhqdq}
)

// unused stands for a register none of whose lanes matter.
var unused input

// shuffler moves bytes within 128 bits. In a longer register it does the same to each 128 bits. Each
// method tries single instructions first, and then the ways of shufflesearch.go.
type shuffler struct {
	g      *generator
	t      ir.Type
	shared [2]mir.VReg // inputs that something else needs afterwards
	memory input       // an input that is still in memory, or unused
	depth  int         // of the search that is left
	dry    bool        // it emits nothing, but keeps the generator's tally
}

func (g *generator) shuffler(t ir.Type) shuffler {
	return shuffler{g: g, t: t, depth: either(g.Optimize && widthOf(t) != w512, searchDepth, 0)}
}

func (s shuffler) do(op mir.Opcode, inputs ...input) input {
	for i, in := range inputs {
		if row := rowOf(op); in == s.memory && in != unused && (i == 0 && row.has(overwrites) || row.places[row.firstInput()+i].memory.within(w128) != w128) {
			loaded := s.loaded(in)
			for j := range inputs {
				inputs[j] = either(inputs[j] == in, loaded, inputs[j])
			}
		}
	}
	if s.dry {
		return s.charge(op, inputs)
	}
	return s.g.compute(op, s.t, inputs...)
}

// loaded returns x in a register.
func (s shuffler) loaded(x input) input {
	if x.isAddress {
		return s.do(either(s.g.has(featureAVX), opMovups, opMovaps), x)
	}
	return x
}

// isShared reports whether x is better not overwritten.
func (s shuffler) isShared(x input) bool {
	return x.isAddress || slices.Contains(s.shared[:], x.VReg())
}

func (s shuffler) zero() input {
	if s.dry {
		s.g.tally.cost += zeroCost
		return s.temp()
	}
	return s.g.zeroVector(s.t)
}

// constant returns bytes in memory, repeated to fill the register.
func (s shuffler) constant(p pattern, byteFor func(from int8) byte) input {
	if s.dry {
		return input{isAddress: true}
	}
	entry := mir.PoolEntry{Size: int(widthOf(s.t))}
	for i := range entry.Size {
		entry.Bytes[i] = byteFor(p[i%len(p)])
	}
	return s.g.pooled(entry)
}

// keeping returns a mask of the bytes that p takes from its first input.
func (s shuffler) keeping(p pattern) input {
	return s.constant(p, func(from int8) byte { return byte(-bit(from >= 0 && from < secondInput)) })
}

// inDomain returns the variant of an unpack that keeps floats in their domain.
func (s shuffler) inDomain(op mir.Opcode) mir.Opcode {
	if i := slices.Index([]mir.Opcode{opPunpckldq, opPunpcklqdq, opPunpckhdq, opPunpckhqdq}, op); i >= 0 && s.t.IsFloat() {
		return [...]mir.Opcode{opUnpcklps, opUnpcklpd, opUnpckhps, opUnpckhpd}[i]
	}
	return op
}

// permute shuffles one input.
func (s shuffler) permute(x input, p pattern) input {
	dwords, wholeDwords := p.lanes(lanes32)
	switch {
	case p.allows(unchanged):
		return x
	case !p.uses(0):
		return s.zero()
	case wholeDwords && !p.hasZeros() && s.t.IsFloat() && (!s.isShared(x) || s.g.has(featureAVX) && !x.isAddress):
		return s.do(opShufps, x, x, selector(dwords[:]))
	case wholeDwords && !p.hasZeros():
		return s.do(opPshufd, x, selector(dwords[:]))
	}
	for _, st := range stepsOfOne {
		if p.allows(st.pattern) && s.takes(st) && (st.operands < inputAndZero || p != p.inPlace()) {
			return s.take(st, x, unused)
		}
	}
	words, wholeWords := p.lanes(lanes16)
	staysIn := func(half int8) bool { // only that half changes, within itself
		for i, from := range words[:8] {
			if from != anyByte && (from < 0 || from/4 != int8(i/4) || from/4 != half && int(from) != i) {
				return false
			}
		}
		return wholeWords
	}
	switch {
	case p == p.inPlace():
		return s.do(opPand, x, s.keeping(p))
	case staysIn(0) && widthOf(s.t) != w512:
		return s.do(opPshuflw, x, selector(words[:]))
	case staysIn(1) && widthOf(s.t) != w512:
		return s.do(opPshufhw, x, selector(words[4:]))
	case s.g.has(featureSSSE3):
		return s.do(opPshufb, x, s.constant(p, func(from int8) byte { return byte(from) })) // a negative index gives zero
	}
	return s.cheapest(waysForOne, x, unused, p)
}

func (s shuffler) permutePlainly(x, _ input, p pattern) input {
	switch words, wholeWords := p.lanes(lanes16); {
	case p.hasZeros():
		return s.do(opPand, s.permute(x, p.zerosFromSecond().from(0, anyByte)), s.keeping(p))
	case wholeWords:
		return s.permuteWords(x, words)
	}
	return s.permuteBytes(x, p)
}

// permuteWords shuffles 16-bit lanes with SSE2 alone.
func (s shuffler) permuteWords(x input, words pattern) input {
	// If each half needs only two dwords, move those there and sort out the words within it.
	dwords, placed := []int8{anyByte, anyByte, anyByte, anyByte}, words
	for i, from := range words[:8] {
		if from >= 0 && int(from)/4 == i/4 {
			dwords[from/2] = from / 2
		}
	}
	for i, from := range words[:8] {
		if from < 0 {
			continue
		}
		half := dwords[i/4*2:][:2]
		slot := slices.Index(half, from/2)
		if slot < 0 {
			slot = slices.Index(half, anyByte)
		}
		if slot < 0 {
			return s.moveWords(x, words)
		}
		half[slot], placed[i] = from/2, int8(2*slot)+from%2
	}
	same := selector([]int8{0, 1, 2, 3})
	for _, step := range [...]struct {
		op    mir.Opcode
		order input
	}{{opPshufd, selector(dwords)}, {opPshuflw, selector(placed[:])}, {opPshufhw, selector(placed[4:])}} {
		if step.order != same {
			x = s.do(step.op, x, step.order)
		}
	}
	return x
}

// moveWords moves each word through a general register.
func (s shuffler) moveWords(x input, words pattern) input {
	x = s.loaded(x)
	result := x
	for i, from := range words[:8] {
		if from >= 0 && int(from) != i {
			general := s
			general.t = ir.I32
			if s.dry {
				s.g.tally.cost += instructionCost // both are slow
			}
			result = s.do(opPinsrw, result, general.do(opPextrw, x, imm(int64(from))), imm(int64(i)))
		}
	}
	return result
}

// permuteBytes shuffles bytes with SSE2 alone, by doubling each into a word.
func (s shuffler) permuteBytes(x input, p pattern) input {
	low, high := unused, unused
	if p.has(func(from int8) bool { return from >= 0 && from < 8 }) {
		low = s.do(opPunpcklbw, x, x)
	}
	if p.has(func(from int8) bool { return from >= 8 }) {
		high = s.do(opPunpckhbw, x, x)
	}
	if pairs := patternOf(lanes16, func(i int) int { return int(max(p[2*i], p[2*i+1])) }); p.allows(pairs.mapped(func(_, from int) int { return from / 2 })) {
		return s.merge(low, high, pairs)
	}
	widened := func(bytes []int8) input {
		words := s.merge(low, high, patternOf(lanes16, func(i int) int { return int(bytes[i]) }))
		return s.do(opPsrlwBy, words, imm(8))
	}
	result := widened(p[:8])
	if slices.Max(p[8:]) < 0 {
		return s.do(opPackuswb, result, result)
	}
	return s.do(opPackuswb, result, widened(p[8:]))
}

// merge shuffles two inputs. One that p does not use may be unused.
func (s shuffler) merge(x, y input, p pattern) input {
	switch {
	case !p.uses(0) && !p.uses(1):
		return s.zero()
	case !p.uses(1):
		return s.permute(x, p)
	case !p.uses(0):
		return s.permute(y, p.swapped())
	}
	if s.isShared(x) && !s.isShared(y) {
		x, y, p = y, x, p.swapped()
	}
	if result, ok := s.mergeAtOnce(x, y, p); ok {
		return result
	}
	if result, ok := s.mergeAtOnce(y, x, p.swapped()); ok {
		return result
	}
	return s.cheapest(waysForTwo, x, y, p)
}

func (s shuffler) mergePlainly(x, y input, p pattern) input {
	if dwords, whole := p.lanes(lanes32); whole && !p.hasZeros() {
		return s.mergeDwords(x, y, dwords, 0)
	}
	return s.do(opPor, s.permute(x, p.from(0, zeroByte)), s.permute(y, p.from(1, zeroByte)))
}

// mergeDwordsBackwards overwrites the other input as it gathers.
func (s shuffler) mergeDwordsBackwards(x, y input, p pattern) input {
	if dwords, whole := p.lanes(lanes32); whole && !p.hasZeros() {
		return s.mergeDwords(x, y, dwords, 1)
	}
	return unused
}

// mergeAtOnce looks for one instruction that takes x and y in this order.
func (s shuffler) mergeAtOnce(x, y input, p pattern) (input, bool) {
	g := s.g
	if p.hasZeros() {
		return unused, false
	}
	for _, st := range stepsOfTwo {
		blends := (st.op == opMovsdLow || st.op == opMovssLow) && g.has(featureSSE41)
		if st.operands == twoInputs && p.allows(st.pattern) && s.takes(st) && !blends {
			return s.take(st, x, y), true
		}
	}
	dwords, wholeDwords := p.lanes(lanes32)
	_, wholeWords := p.lanes(lanes16)
	fromSecond := func(size laneSize) input {
		lanes, _ := p.lanes(size)
		var set int64
		for i := range 8 { // blendps has four bits for each half
			set |= int64(bit(int(lanes[i%(16>>size)]) >= 16>>size)) << i
		}
		return imm(set)
	}
	stays := p == p.inPlace()
	switch offset := p.offset(); {
	case stays && wholeDwords && g.offers(opBlendps, widthOf(s.t)):
		return s.do(opBlendps, x, y, fromSecond(lanes32)), true
	case stays && wholeWords && g.offers(opPblendw, widthOf(s.t)):
		return s.do(opPblendw, x, y, fromSecond(lanes16)), true
	case wholeDwords && max(dwords[0], dwords[1]) < 4 && dwords[2]/4+dwords[3]/4 == int8(bit(dwords[2] >= 0)+bit(dwords[3] >= 0)):
		return s.do(opShufps, x, y, selector(dwords[:])), true
	case offset > 0 && offset < secondInput && g.offers(opPalignr, widthOf(s.t)) && p.allows(patternOf(lanes8, func(i int) int { return i + offset })):
		return s.do(opPalignr, y, x, imm(int64(offset))), true
	}
	return unused, false
}

// mergeDwords uses shufps, which takes its low half from one input and its high half from another.
// A half that needs both inputs is gathered first, in the register of the first of its two dwords or of the second.
func (s shuffler) mergeDwords(x, y input, dwords pattern, first int) input {
	inputs := [...]input{x, y}
	var halves [2]input
	for i := range halves {
		pair := dwords[2*i:][:2]
		halves[i] = inputs[max(pair[0], pair[1], 0)/4]
		if min(pair[0], pair[1]) >= 0 && pair[0]/4 != pair[1]/4 {
			a, b := pair[first], pair[1-first]
			halves[i] = s.do(opShufps, inputs[a/4], inputs[b/4], selector([]int8{a, 0, b, 0}))
			pair[first], pair[1-first] = 0, 2
		}
	}
	return s.do(opShufps, halves[0], halves[1], selector(dwords[:]))
}
