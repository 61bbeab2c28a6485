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
// method tries single instructions first, and ends with a way that always works.
type shuffler struct {
	g *generator
	t ir.Type
}

func (s shuffler) do(op mir.Opcode, inputs ...input) input { return s.g.compute(op, s.t, inputs...) }

// constant returns bytes in memory, repeated to fill the register.
func (s shuffler) constant(p pattern, byteFor func(from int8) byte) input {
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

// unpack returns the variant that keeps floats in their domain.
func (s shuffler) unpack(family byLane, size laneSize) mir.Opcode {
	switch {
	case s.t.IsInt() || size < lanes32:
		return family[size]
	case family == unpackLow:
		return byLane{lanes32: opUnpcklps, opUnpcklpd}[size]
	}
	return byLane{lanes32: opUnpckhps, opUnpckhpd}[size]
}

// unpackFor returns the unpack that gives p, if there is one, once its pattern is adjusted.
func (s shuffler) unpackFor(p pattern, adjust func(i, from int) int) (mir.Opcode, bool) {
	for half, family := range [...]byLane{unpackLow, unpackHigh} {
		for size := range laneSize(len(family)) {
			if p.allows(interleaving(size, half).mapped(adjust)) {
				return s.unpack(family, size), true
			}
		}
	}
	return mir.Nop, false
}

// permute shuffles one input.
func (s shuffler) permute(x input, p pattern) input {
	g := s.g
	dwords, wholeDwords := p.lanes(lanes32)
	switch offset := p.offset(); {
	case p.allows(patternOf(lanes8, identity)):
		return x
	case !p.uses(0):
		return g.zeroVector(s.t)
	case wholeDwords && !p.hasZeros() && s.t.IsFloat():
		return s.do(opShufps, x, x, selector(dwords[:]))
	case wholeDwords && !p.hasZeros():
		return s.do(opPshufd, x, selector(dwords[:]))
	case offset > 0 && p.allows(window(offset)):
		return s.do(opPsrldq, x, imm(int64(offset)))
	case offset < 0 && p.allows(window(offset)):
		return s.do(opPslldq, x, imm(int64(-offset)))
	case p == p.inPlace():
		return s.do(opPand, x, s.keeping(p))
	}
	if op, ok := s.unpackFor(p, func(_, from int) int { return from % secondInput }); ok {
		return s.do(op, x, x)
	}
	zeroSecond := func(_, from int) int {
		if from >= secondInput {
			return zeroByte
		}
		return from
	}
	if op, ok := s.unpackFor(p, zeroSecond); ok {
		return s.do(op, x, g.use(g.Zero(s.t)))
	}
	words, wholeWords := p.lanes(lanes16)
	switch {
	case g.has(featureSSSE3):
		return s.do(opPshufb, x, s.constant(p, func(from int8) byte { return byte(from) })) // a negative index gives zero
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
	unchanged := selector([]int8{0, 1, 2, 3})
	for _, step := range [...]struct {
		op    mir.Opcode
		order input
	}{{opPshufd, selector(dwords)}, {opPshuflw, selector(placed[:])}, {opPshufhw, selector(placed[4:])}} {
		if step.order != unchanged {
			x = s.do(step.op, x, step.order)
		}
	}
	return x
}

// moveWords moves each word through a general register.
func (s shuffler) moveWords(x input, words pattern) input {
	result := x
	for i, from := range words[:8] {
		if from >= 0 && int(from) != i {
			result = s.do(opPinsrw, result, s.g.compute(opPextrw, ir.I32, x, imm(int64(from))), imm(int64(i)))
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
		return s.g.zeroVector(s.t)
	case !p.uses(1):
		return s.permute(x, p)
	case !p.uses(0):
		return s.permute(y, p.swapped())
	}
	if result, ok := s.mergeAtOnce(x, y, p); ok {
		return result
	}
	if result, ok := s.mergeAtOnce(y, x, p.swapped()); ok {
		return result
	}
	if dwords, whole := p.lanes(lanes32); whole && !p.hasZeros() {
		return s.mergeDwords(x, y, dwords)
	}
	return s.do(opPor, s.permute(x, p.from(0, zeroByte)), s.permute(y, p.from(1, zeroByte)))
}

// mergeAtOnce looks for one instruction that takes x and y in this order.
func (s shuffler) mergeAtOnce(x, y input, p pattern) (input, bool) {
	g := s.g
	if p.hasZeros() {
		return unused, false
	}
	if op, ok := s.unpackFor(p, func(_, from int) int { return from }); ok {
		return s.do(op, x, y), true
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
	case widthOf(s.t) == w128 && p.allows(patternOf(lanes32, func(i int) int { return [...]int{4, 1, 2, 3}[i] })):
		return s.do(opMovssLow, x, y), true
	case offset > 0 && offset < secondInput && g.offers(opPalignr, widthOf(s.t)) && p.allows(patternOf(lanes8, func(i int) int { return i + offset })):
		return s.do(opPalignr, y, x, imm(int64(offset))), true
	}
	return unused, false
}

// mergeDwords uses shufps, which takes its low half from one input and its high half from another.
// A half that needs both inputs is gathered into a register of its own first.
func (s shuffler) mergeDwords(x, y input, dwords pattern) input {
	inputs := [...]input{x, y}
	var halves [2]input
	for i := range halves {
		pair := dwords[2*i:][:2]
		halves[i] = inputs[max(pair[0], pair[1], 0)/4]
		if min(pair[0], pair[1]) >= 0 && pair[0]/4 != pair[1]/4 {
			halves[i] = s.do(opShufps, inputs[pair[0]/4], inputs[pair[1]/4], selector([]int8{pair[0], 0, pair[1], 0}))
			pair[0], pair[1] = 0, 2
		}
	}
	return s.do(opShufps, halves[0], halves[1], selector(dwords[:]))
}
