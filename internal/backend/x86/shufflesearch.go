package x86

import (
	"math"
	"slices"

	"github.com/gollc/gollc/internal/backend"
	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
)

// A shuffle that no one instruction does is searched for. Each way reduces it to simpler shuffles; a dry
// run prices each, and the cheapest is then emitted.

// tally is what a dry run has found so far.
type tally struct {
	cost    int
	temps   mir.VReg
	lost    [8]mir.VReg // the latest registers that it has overwritten
	numLost int
}

// What a dry run charges.
const (
	instructionCost = 4
	copyCost        = 3
	zeroCost        = 2
	constantCost    = 1
)

const (
	// searchDepth is how many ways may be nested, and searchBudget how many may be priced for one shuffle.
	searchDepth  = 2
	searchBudget = 400
	firstTemp    = 1 << 30 // of a dry run
)

// charge is do for a dry run.
func (s shuffler) charge(op mir.Opcode, inputs []input) input {
	t := &s.g.tally
	t.cost += instructionCost
	for _, in := range inputs {
		if in.isAddress {
			t.cost += constantCost
		} else if in.IsUse() && slices.Contains(t.lost[:], in.VReg()) {
			t.cost += copyCost
		}
	}
	if row := rowOf(op); s.g.ties(row) && (!row.has(commutes) || inputs[1].isAddress) {
		if s.isShared(inputs[0]) {
			t.cost += copyCost
		} else {
			t.lost[t.numLost%len(t.lost)] = inputs[0].VReg()
			t.numLost++
		}
	}
	return s.temp()
}

func (s shuffler) temp() input {
	s.g.tally.temps++
	return reg(firstTemp + s.g.tally.temps)
}

// shuffleCost returns what p costs on two registers that nothing else needs.
func (g *generator) shuffleCost(t ir.Type, p pattern) int {
	s := shuffler{g: g, t: t, depth: searchDepth, dry: true}
	return s.recall(unused, unused, p, nil, func() int {
		s.merge(s.temp(), s.temp(), p)
		return g.tally.cost
	})
}

// search is all that the outcome of a dry run depends on.
type search struct {
	features backend.Features
	t        ir.Type
	pattern  pattern
	depth    int
	ways     *way // the first of those to choose from, or nil for a price
	inputs   [2]searchInput
	same     bool // the inputs are one
	isFull   bool // both of shuffler.shared are registers
}

type searchInput struct{ isUnused, isAddress, isMemory, isShared bool }

// recall returns what a dry run finds, and makes it only the first time: programs use few patterns, over and over.
func (s shuffler) recall(x, y input, p pattern, ways *way, run func() int) int {
	g := s.g
	key := search{features: g.features, t: s.t, pattern: p, depth: s.depth, ways: ways, same: x == y, isFull: !s.isShared(unused)}
	for i, in := range [...]input{x, y} {
		key.inputs[i] = searchInput{in == unused, in.isAddress, in == s.memory, s.isShared(in)}
	}
	found, known := g.searches[key]
	if !known {
		g.tally, g.waysLeft = tally{}, searchBudget
		found = run()
		g.searches[key] = found
	}
	return found
}

// way does p by means of simpler shuffles, or returns unused.
type way func(s shuffler, x, y input, p pattern) input

// The first of each list always works. init fills them, since the ways lead back here.
var waysForOne, waysForTwo []way

func init() {
	waysForOne = []way{shuffler.permutePlainly, shuffler.pairWords, shuffler.pairDistinctWords, shuffler.split, shuffler.swapBytesLast}
	waysForTwo = []way{shuffler.mergePlainly, shuffler.mergeDwordsBackwards, shuffler.gatherDwordsFirst, shuffler.blendLast}
	for _, st := range stepsOfTwo {
		waysForOne = append(waysForOne, st.last)
		waysForTwo = append(waysForTwo, st.last, st.first, swappedWay(st.first))
	}
	for _, st := range stepsOfOne {
		waysForOne, waysForTwo = append(waysForOne, st.last), append(waysForTwo, st.last)
	}
}

func swappedWay(w way) way {
	return func(s shuffler, x, y input, p pattern) input { return w(s, y, x, p.swapped()) }
}

func (s shuffler) cheapest(ways []way, x, y input, p pattern) input {
	if s.depth == 0 {
		return ways[0](s, x, y, p)
	}
	s.depth--
	if s.dry {
		s.choose(ways, x, y, p)
		return s.temp()
	}
	return ways[s.recall(x, y, p, &ways[0], func() int { return s.choose(ways, x, y, p) })](s, x, y, p)
}

// choose returns the index of the cheapest way, and leaves the tally as that way does.
func (s shuffler) choose(ways []way, x, y input, p pattern) (best int) {
	g := s.g
	before, after, dry := g.tally, tally{cost: math.MaxInt}, s
	dry.dry = true
	for i, w := range ways {
		if i > 0 && (g.waysLeft <= 0 || after.cost <= before.cost+2*instructionCost) {
			break
		}
		g.tally = before
		if w(dry, x, y, p) != unused {
			g.waysLeft--
			if g.tally.cost < after.cost {
				best, after = i, g.tally
			}
		}
	}
	g.tally = after
	return best
}

// step is an instruction whose pattern is fixed.
type step struct {
	op       mir.Opcode
	pattern  pattern
	operands stepOperands
	count    int64 // of a shift
}

type stepOperands uint8

const (
	oneInput stepOperands = iota
	inputAndCount
	inputTwice
	inputAndZero
	zeroAndInput
	twoInputs
	twoInputsPacked // of words whose high bytes must be zero
)

var stepsOfOne, stepsOfTwo = listSteps()

func listSteps() (ofOne, ofTwo []*step) {
	for _, wide := range [...]struct {
		bytes       int
		left, right mir.Opcode
		unit        int64
	}{{16, opPslldq, opPsrldq, 1}, {8, opPsllqBy, opPsrlqBy, 8}, {4, opPslldBy, opPsrldBy, 8}, {2, opPsllwBy, opPsrlwBy, 8}} {
		for n := 1; n < wide.bytes; n++ {
			shifted := func(by int) pattern {
				return patternOf(lanes8, func(i int) int { return either(uint(i%wide.bytes+by) < uint(wide.bytes), i+by, zeroByte) })
			}
			count := int64(n) * wide.unit
			ofOne = append(ofOne, &step{wide.right, shifted(n), inputAndCount, count}, &step{wide.left, shifted(-n), inputAndCount, count})
		}
	}
	var withZero []*step
	for half, family := range [...]byLane{unpackLow, unpackHigh} {
		for size, op := range family {
			p := interleaving(laneSize(size), half)
			ofTwo = append(ofTwo, &step{op: op, pattern: p, operands: twoInputs})
			ofOne = append(ofOne, &step{op: op, pattern: p.mapped(func(_, from int) int { return from % secondInput }), operands: inputTwice})
			withZero = append(withZero, &step{op: op, pattern: p.from(0, zeroByte), operands: inputAndZero},
				&step{op: op, pattern: p.from(1, zeroByte), operands: zeroAndInput})
		}
	}
	ofOne = append(ofOne, &step{op: opMovqLow, pattern: patternOf(lanes64, func(i int) int { return [...]int{0, zeroByte}[i] })})
	return append(ofOne, withZero...), append(ofTwo,
		&step{op: opMovsdLow, pattern: patternOf(lanes64, func(i int) int { return [...]int{2, 1}[i] }), operands: twoInputs},
		&step{op: opMovssLow, pattern: patternOf(lanes32, func(i int) int { return [...]int{4, 1, 2, 3}[i] }), operands: twoInputs},
		&step{op: opPackuswb, pattern: patternOf(lanes8, func(i int) int { return 2 * i }), operands: twoInputsPacked})
}

// takes reports whether a step exists at the shuffler's width.
func (s shuffler) takes(st *step) bool {
	return widthOf(s.t) == w128 || st.op != opMovqLow && st.op != opMovsdLow && st.op != opMovssLow && s.g.offers(st.op, widthOf(s.t))
}

func (s shuffler) take(st *step, x, y input) input {
	switch op := s.inDomain(st.op); st.operands {
	case oneInput:
		return s.do(op, x)
	case inputAndCount:
		return s.do(op, x, imm(st.count))
	case inputTwice:
		return s.do(op, x, x)
	case inputAndZero:
		return s.do(op, x, s.zero())
	case zeroAndInput:
		return s.do(op, s.zero(), x)
	default:
		return s.do(op, x, y)
	}
}

// before returns what the inputs of an instruction with the pattern last must hold for it to give p.
func (p pattern) before(last pattern) (inputs [2]pattern, ok bool) {
	inputs = [2]pattern{anything, anything}
	for i, from := range p {
		switch at := last[i]; {
		case from == anyByte:
		case at == zeroByte:
			if from != zeroByte {
				return inputs, false
			}
		default:
			needed := &inputs[at/secondInput][at%secondInput]
			if *needed != anyByte && *needed != from {
				return inputs, false
			}
			*needed = from
		}
	}
	return inputs, true
}

// isTooFine reports whether the step would break up dwords that p keeps whole. To put them together again
// never pays, and has far more ways to try than all the rest.
func (st *step) isTooFine(p pattern) bool {
	_, needs := p.lanes(lanes32)
	_, keeps := st.pattern.lanes(lanes32)
	return needs && !keeps
}

// last is the way that ends with the step.
func (st *step) last(s shuffler, x, y input, p pattern) input {
	inputs, ok := p.before(st.pattern)
	if !ok || !s.takes(st) || inputs[0] == p || st.isTooFine(p) {
		return unused
	}
	if st.operands < twoInputs {
		return s.take(st, s.merge(x, y, inputs[0]), unused)
	}
	if st.operands == twoInputsPacked {
		for i := range inputs {
			for j := 0; j < len(p); j += 2 {
				inputs[i][j+1] = either[int8](inputs[i][j] == anyByte, anyByte, zeroByte)
			}
		}
	}
	switch {
	case inputs[0] == anything:
		return unused
	case inputs[1].allows(inputs[0]):
		both := s.merge(x, y, inputs[0])
		return s.take(st, both, both)
	}
	second := s.merge(x, y, inputs[1])
	return s.take(st, s.merge(x, y, inputs[0]), second)
}

// first is the way that starts with the step, which has two inputs.
func (st *step) first(s shuffler, x, y input, p pattern) input {
	rest, ok := p.after(st.pattern)
	if !ok || !s.takes(st) || st.operands != twoInputs || st.isTooFine(p) {
		return unused
	}
	return s.permute(s.take(st, x, y), rest)
}

// after returns what must be done to a result with the pattern first to give p.
func (p pattern) after(first pattern) (rest pattern, ok bool) {
	for i, from := range p {
		if from >= 0 {
			if p[i] = int8(slices.Index(first[:], from)); p[i] < 0 {
				return p, false
			}
		}
	}
	return p, true
}

// gatherDwordsFirst brings two dwords of each input together with shufps.
func (s shuffler) gatherDwordsFirst(x, y input, p pattern) input {
	dwords := []int8{anyByte, anyByte, anyByte, anyByte}
	for _, from := range p {
		if from < 0 || slices.Contains(dwords, from/4) {
			continue
		}
		half := dwords[from/secondInput*2:][:2]
		slot := slices.Index(half, anyByte)
		if slot < 0 {
			return unused
		}
		half[slot] = from / 4
	}
	rest, _ := p.after(patternOf(lanes32, func(i int) int { return int(dwords[i]) }))
	return s.permute(s.do(opShufps, x, y, selector(dwords)), rest)
}

// blendLast moves the bytes of each input into place, if one instruction can then choose between the two.
func (s shuffler) blendLast(x, y input, p pattern) input {
	if p == p.inPlace() {
		return unused
	}
	probe := s
	probe.dry = true
	before := s.g.tally
	_, ok := probe.mergeAtOnce(x, y, p.inPlace())
	s.g.tally = before
	if !ok {
		return unused
	}
	return s.merge(s.permute(x, p.from(0, anyByte)), s.permute(y, p.from(1, anyByte)), p.inPlace())
}

// split joins the bytes that move as far as the first does with the rest.
func (s shuffler) split(x, _ input, p pattern) input {
	offset := p.offset()
	alike := p.mapped(func(i, from int) int { return either(from-i == offset, from, zeroByte) })
	if alike == p {
		return unused
	}
	rest := s.permute(x, p.mapped(func(i, from int) int { return either(from-i == offset, zeroByte, from) }))
	return s.do(opPor, s.permute(x, alike), rest)
}

// swapBytesLast moves whole words, and then exchanges the bytes of each.
func (s shuffler) swapBytesLast(x, _ input, p pattern) input {
	swap := patternOf(lanes8, func(i int) int { return i ^ 1 })
	inputs, _ := p.before(swap)
	if _, whole := inputs[0].lanes(lanes16); !whole {
		return unused
	}
	return s.split(s.permute(x, inputs[0]), unused, swap)
}

// pairWords makes each dword of the result within the half that its words are in, and then moves the dwords.
func (s shuffler) pairWords(x, _ input, p pattern) input {
	words, whole := p.lanes(lanes16)
	if !whole || p.hasZeros() {
		return unused
	}
	paired, dwords := anything, anything
	for i := range 4 {
		if pair := [2]int8(words[2*i:]); max(pair[0], pair[1]) >= 0 {
			if dwords[i] = placePair(&paired, pair); dwords[i] < 0 {
				return unused
			}
		}
	}
	return s.permute(s.permuteWords(x, paired), patternOf(lanes32, func(i int) int { return int(dwords[i]) }))
}

// pairDistinctWords first pairs up the words that each half of the result needs from each half of the input.
func (s shuffler) pairDistinctWords(x, _ input, p pattern) input {
	words, whole := p.lanes(lanes16)
	if !whole || p.hasZeros() {
		return unused
	}
	paired, moved := anything, words
	for group := range 4 {
		half, needed := words[group/2*4:][:4], make([]int8, 0, 5)
		for _, from := range half {
			if from >= 0 && int(from)/4 == group%2 && !slices.Contains(needed, from) {
				needed = append(needed, from)
			}
		}
		for needed = append(needed, anyByte); len(needed) > 1; needed = needed[2:] {
			at := placePair(&paired, [2]int8(needed))
			if at < 0 {
				return unused
			}
			for i, from := range half {
				if j := slices.Index(needed[:2], from); j >= 0 && from >= 0 {
					moved[group/2*4+i] = 2*at + int8(j)
				}
			}
		}
	}
	return s.permuteWords(s.permuteWords(x, paired), moved)
}

// placePair finds a dword for two words, in the half that both are in, or returns -1.
func placePair(words *pattern, pair [2]int8) int8 {
	last := max(pair[0], pair[1])
	if min(pair[0], pair[1]) >= 0 && pair[0]/4 != pair[1]/4 {
		return -1
	}
	fits := func(have, want int8) bool { return have == anyByte || want == anyByte || have == want }
	for _, at := range [...]int8{last / 2, last/2 ^ 1} {
		if place := words[2*at:]; fits(place[0], pair[0]) && fits(place[1], pair[1]) {
			place[0], place[1] = max(place[0], pair[0]), max(place[1], pair[1])
			return at
		}
	}
	return -1
}
