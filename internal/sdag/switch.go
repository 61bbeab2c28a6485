package sdag

import (
	"cmp"
	"slices"

	"github.com/gollc/gollc/internal/ir"
)

// A switch becomes a balanced tree of comparisons over groups of neighbouring cases. Each group is
// a range with one destination, a few bit tests, or a jump table.

const (
	minTableRanges  = 4
	maxTableSpread  = 10 // entries for each case
	maxTableEntries = 1 << 24
	maxBitTests     = 3
	maxChain        = 3 // groups that are tried in turn, not bisected
)

// caseRange is a run of consecutive values with one destination.
type caseRange struct {
	low, high int64
	edge      int // the first source edge to that destination
	weight    uint32
}

// caseGroup is a sorted list of ranges that is dispatched at once.
type caseGroup []caseRange

func (g caseGroup) low() int64  { return g[0].low }
func (g caseGroup) high() int64 { return g[len(g)-1].high }

// span returns one less than the number of values from the first case to the last.
func (g caseGroup) span() uint64 { return uint64(g.high() - g.low()) }

type switchScratch struct {
	ranges  []caseRange
	groups  []caseGroup
	edgeTo  []int // by source block: 1 + the first edge of the current switch that leads there
	succOf  []int // by source edge: 1 + its index among the successors of a jump table
	entries []int32

	value      val
	hasDefault bool
	fallback   destination
}

func (b *Builder) lowerSwitch(v ir.Value) {
	s, x := &b.switches, b.arg(v, 0)
	succs := b.src.Block(b.current).Succs
	if x.len() > 1 {
		b.switchOnLimbs(v, x)
		return
	}
	s.value, s.fallback = b.widen(ir.OpZExt, x), destination{weight: succs[0].Weight}
	s.hasDefault = b.src.Op(b.src.Block(succs[0].Block).First) != ir.OpUnreachable
	b.collectRanges(v, x.typ == s.value.typ)
	if len(s.ranges) == 0 {
		b.jump(0)
		return
	}
	s.succOf = ir.Cleared(s.succOf, len(succs))
	b.groupRanges()
	low, high := int64(0), int64(x.typ.Mask())
	if x.typ == s.value.typ {
		high = int64(x.typ.Mask() >> 1)
		low = ^high
	}
	b.bisect(s.groups, low, high)
}

func (b *Builder) switchOnLimbs(v ir.Value, x val) {
	for i := 1; i < len(b.src.Args(v)); i++ {
		next := b.newBlock()
		b.branch(b.compare(ir.EQ, x, b.arg(v, i)), destination{edge: i}, destination{block: next})
		b.out.MoveToEnd(next)
	}
	b.jump(0)
}

// collectRanges sorts the cases and merges neighbours.
func (b *Builder) collectRanges(v ir.Value, signed bool) {
	s, succs := &b.switches, b.src.Block(b.current).Succs
	s.edgeTo, s.ranges = ir.Extended(s.edgeTo, b.src.NumBlocks()), s.ranges[:0]
	for i, edge := range slices.Backward(succs) {
		s.edgeTo[edge.Block] = i + 1
	}
	for i, c := range b.src.Args(v)[1:] {
		value, edge := int64(b.src.Node(c).Aux), succs[i+1]
		if signed {
			value, _ = b.src.ConstInt(c)
		}
		if first := s.edgeTo[edge.Block] - 1; first != 0 {
			s.ranges = append(s.ranges, caseRange{value, value, first, edge.Weight})
		}
	}
	slices.SortFunc(s.ranges, func(x, y caseRange) int { return cmp.Compare(x.low, y.low) })
	merged := s.ranges[:0]
	for _, r := range s.ranges {
		if last := len(merged) - 1; last >= 0 && merged[last].edge == r.edge && merged[last].high+1 == r.low {
			merged[last].high, merged[last].weight = r.high, sumWeights(merged[last].weight, r.weight)
		} else {
			merged = append(merged, r)
		}
	}
	s.ranges = merged
}

// groupRanges cuts the ranges into groups, greedily.
func (b *Builder) groupRanges() {
	s := &b.switches
	tables := b.target.Legal(ir.OpJumpTable, ir.I64) && b.Global.Attrs.Strings["no-jump-tables"] != "true"
	s.groups = s.groups[:0]
	for rest := caseGroup(s.ranges); len(rest) > 0; {
		size := 1
		if dense := rest.densePrefix(); tables && len(dense) >= minTableRanges {
			size = len(dense)
		}
		if testable := rest.testablePrefix(); b.optimize && len(testable) >= size && testable.worthTesting() {
			size = len(testable)
		}
		s.groups, rest = append(s.groups, rest[:size]), rest[size:]
	}
}

// densePrefix returns the leading ranges that fill enough of a table.
func (g caseGroup) densePrefix() caseGroup {
	const lookahead = 4 // a gap near the start may be made up for by the cases after it
	var cases uint64
	size := 1
	for i := 0; i < len(g) && i < size+lookahead; i++ {
		cases += uint64(g[i].high-g[i].low) + 1
		if span := g[:i+1].span(); span < maxTableSpread*cases && span < maxTableEntries {
			size = i + 1
		}
	}
	return g[:size]
}

// testablePrefix returns the leading ranges that fit one word and have few destinations.
func (g caseGroup) testablePrefix() caseGroup {
	size := 1
	for size < len(g) && g[:size+1].span() < limbBits && g[:size+1].destinations() <= maxBitTests {
		size++
	}
	return g[:size]
}

// destinations counts where the ranges lead, up to one more than maxBitTests.
func (g caseGroup) destinations() int {
	var buffer [maxBitTests + 1]int
	edges := buffer[:0]
	for _, r := range g {
		if len(edges) <= maxBitTests && !slices.Contains(edges, r.edge) {
			edges = append(edges, r.edge)
		}
	}
	return len(edges)
}

// worthTesting reports whether bit tests can dispatch g, and take fewer branches than comparisons.
func (g caseGroup) worthTesting() bool {
	if g.span() >= limbBits {
		return false
	}
	comparisons := len(g)
	for _, r := range g {
		comparisons += either(r.low < r.high, 1, 0)
	}
	count := g.destinations()
	return len(g) > 1 && count <= maxBitTests && comparisons >= min(2*count+1, 6)
}

// weightOf returns the weight of a branch to some groups: from the profile, or else by their size.
func weightOf(groups []caseGroup) (profiled, estimated uint32) {
	for _, g := range groups {
		for _, r := range g {
			profiled = sumWeights(profiled, r.weight)
		}
		estimated += uint32(len(g))
	}
	return profiled, estimated + 1
}

// bisect dispatches among groups, given that the value lies between low and high.
func (b *Builder) bisect(groups []caseGroup, low, high int64) {
	s := &b.switches
	if len(groups) > maxChain {
		middle := len(groups) / 2
		pivot := groups[middle].low()
		side := func(groups []caseGroup) destination {
			profiled, estimated := weightOf(groups)
			if profiled != 0 {
				estimated = sumWeights(profiled, s.fallback.weight/2)
			}
			return destination{block: b.newBlock(), weight: estimated}
		}
		left, right := side(groups[:middle]), side(groups[middle:])
		b.branch(b.compareTo(ir.SLT, s.value, pivot), left, right)
		b.out.MoveToEnd(left.block)
		b.bisect(groups[:middle], low, pivot-1)
		b.out.MoveToEnd(right.block)
		b.bisect(groups[middle:], pivot, high)
		return
	}
	// Try the likeliest group first.
	slices.SortStableFunc(groups, func(x, y caseGroup) int {
		px, ex := weightOf([]caseGroup{x})
		py, ey := weightOf([]caseGroup{y})
		return cmp.Or(cmp.Compare(py, px), cmp.Compare(ey, ex))
	})
	for i, g := range groups {
		rest, miss := groups[i+1:], s.fallback
		if len(rest) > 0 {
			profiled, _ := weightOf(rest)
			miss = destination{block: b.newBlock(), weight: sumWeights(profiled, s.fallback.weight)}
		}
		b.dispatch(g, miss, len(rest) == 0 && (!s.hasDefault || g.low() <= low && g.high() >= high))
		if len(rest) > 0 {
			b.out.MoveToEnd(miss.block)
		}
	}
}

// dispatch goes to miss if the value lies outside g, unless it is certain to lie inside.
func (b *Builder) dispatch(g caseGroup, miss destination, certain bool) {
	s := &b.switches
	if len(g) == 1 {
		r := g[0]
		switch hit := (destination{edge: r.edge, weight: r.weight}); {
		case certain:
			b.jump(r.edge)
		case r.low == r.high:
			b.branch(b.compareTo(ir.EQ, s.value, r.low), hit, miss)
		default:
			b.branch(b.compareTo(ir.ULE, b.with(ir.OpSub, s.value, r.low), int64(g.span())), hit, miss)
		}
		return
	}
	// Counting from zero saves a subtraction, but takes in values that other groups may hold.
	base := g.low()
	if only := len(s.groups) == 1; only && base > 0 && (base <= 2 || g.high() < limbBits && g.worthTesting()) {
		base = 0
	}
	index, last := b.with(ir.OpSub, s.value, base), g.high()-base
	if !certain {
		profiled, estimated := weightOf([]caseGroup{g})
		if profiled == 0 {
			profiled, miss.weight = estimated, 2
		}
		inside := destination{block: b.newBlock(), weight: profiled}
		b.branch(b.compareTo(ir.ULE, index, last), inside, miss)
		b.out.MoveToEnd(inside.block)
	}
	if b.optimize && g.worthTesting() && last < limbBits {
		b.testBits(g, base, b.cast(ir.OpZExt, index, ir.I64))
	} else {
		b.jumpThroughTable(g, base, b.cast(ir.OpZExt, index, ir.I64))
	}
}

func (b *Builder) testBits(g caseGroup, base int64, index val) {
	s := &b.switches
	var tested uint64
	for left := g.destinations(); left > 0; left-- {
		hit, mask := destination{edge: -1}, uint64(0)
		for _, r := range g {
			bits := ir.LowBits(int(r.high-r.low)+1) << (r.low - base)
			if bits&tested == 0 && (hit.edge < 0 || hit.edge == r.edge) {
				hit.edge, hit.weight, mask = r.edge, sumWeights(hit.weight, r.weight), mask|bits
			}
		}
		tested |= mask
		if left == 1 && !s.hasDefault {
			b.jump(hit.edge)
			return
		}
		miss := s.fallback
		if left > 1 {
			miss.block = b.newBlock()
		}
		b.branch(b.compareTo(ir.NE, b.with(ir.OpAnd, b.op(ir.OpLShr, b.number(ir.I64, mask), index), 1), 0), hit, miss)
		if left > 1 {
			b.out.MoveToEnd(miss.block)
		}
	}
}

func (b *Builder) jumpThroughTable(g caseGroup, base int64, index val) {
	s := &b.switches
	jump := b.out.Emit(ir.OpJumpTable, ir.Void, 0, b.only(index))
	s.entries = s.entries[:0]
	fill := func(last int64, edge int, weight uint32) {
		if int64(len(s.entries)) > last {
			return
		}
		if succs := b.Block(b.out.At).Succs; s.succOf[edge] == 0 {
			s.succOf[edge] = len(succs) + 1
			b.follow(edge, weight)
		} else if edge != 0 {
			succs[s.succOf[edge]-1].Weight = sumWeights(succs[s.succOf[edge]-1].Weight, weight)
		}
		for int64(len(s.entries)) <= last {
			s.entries = append(s.entries, int32(s.succOf[edge]-1))
		}
	}
	for _, r := range g {
		if s.hasDefault {
			fill(r.low-base-1, 0, s.fallback.weight)
		}
		fill(r.high-base, r.edge, r.weight)
	}
	b.Node(jump).Aux = b.AddIndices(s.entries)
	s.succOf[0] = 0
	for _, r := range g {
		s.succOf[r.edge] = 0
	}
}
