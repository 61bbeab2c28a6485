package instcombine

import (
	"math/bits"
	"slices"

	"github.com/gollc/gollc/internal/analysis"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/rewrite"
)

// sketch is the search for the shortest expression that has a given curve.
type sketch struct {
	*Combiner
	x                ir.Value
	t                ir.Type
	identity, wanted curve
	best             ir.Value
	bestGain         int
}

// planByCurve drafts another way to compute v if it is an expression of one variable, or returns NoValue.
func (c *Combiner) planByCurve(v ir.Value) ir.Value {
	d := c.dependenceOf(v, maxCurveDepth)
	if d.variable == v || !d.bends || d.variable&drafted != 0 || c.IsConstant(d.variable) || !isNarrow(c.typeOf(v)) {
		return ir.NoValue
	}
	if op := c.node(v).Op; v == c.root && op != ir.OpSelect && c.freed(d.variable) < 2 || op.IsCast() && c.isTestOf(c.args(v)[0], d.variable) {
		return ir.NoValue
	}
	c.pieces = c.pieces[:0]
	s := sketch{Combiner: c, x: d.variable, t: c.typeOf(v), identity: c.identity(d.variable), bestGain: c.gain(ir.NoValue)}
	if s.wanted = c.curveOf(v, s.x, s.identity, maxCurveDepth); s.wanted != nil {
		s.search()
	}
	return s.best
}

func (c *Combiner) isTestOf(v, x ir.Value) bool {
	return v == x || c.node(v).Op == ir.OpICmp && c.args(v)[0] == x
}

// try keeps a draft if it is the best so far and has the wanted curve.
func (s *sketch) try(v ir.Value) {
	if v == ir.NoValue {
		return
	}
	mark := len(s.pieces)
	if s.wanted.agrees(s.curveOf(v, s.x, s.identity, maxCurveDepth), s.t) {
		if gain := s.gain(v); gain > s.bestGain || s.best == ir.NoValue {
			s.best, s.bestGain = v, gain
		}
	}
	s.pieces = s.pieces[:mark]
}

func (s *sketch) search() {
	var buffer [2][maxPieces + 1]piece
	lines, levels := buffer[0][:0], buffer[1][:0]
	width := s.Type(s.x).Bits()
	for span, p := range s.wanted.spans(width) {
		p.last = 0
		if p.slope != 0 && span.Span() > 0 && !slices.Contains(lines, p) {
			lines = append(lines, p)
		}
	}
	for span, p := range s.wanted.spans(width) {
		x, _ := span.Ends()
		k := level(p.at(x, s.t))
		isOnLine := span.Span() == 0 && slices.ContainsFunc(lines, func(line piece) bool { return line.at(x, s.t) == k.offset })
		if (p.slope == 0 || span.Span() == 0) && !isOnLine && !slices.Contains(levels, k) {
			levels = append(levels, k)
		}
	}
	switch {
	case len(lines) == 0 && len(levels) == 0:
		s.try(s.Zero(s.t))
	case len(lines) == 0:
		s.searchSteps(levels)
	case len(lines) <= 2 && len(levels) <= 2:
		for _, ext := range [...]ir.Op{ir.OpZExt, ir.OpSExt} {
			s.searchLine(ext, lines[0], levels)
			if len(lines) == 2 {
				s.searchLine(ext, lines[1], levels)
			}
			if s.t.Bits() <= width {
				break
			}
		}
	}
}

// where drafts a test of whether the curve follows a line.
func (s *sketch) where(line piece) ir.Value {
	return s.planTest(s.x, s.wanted, func(span analysis.Range, p piece) bool {
		first, last := span.Ends()
		return p.at(first, s.t) == line.at(first, s.t) && p.at(last, s.t) == line.at(last, s.t)
	})
}

func (s *sketch) trySelect(line piece, then, otherwise ir.Value) {
	if test := s.where(line); test != ir.NoValue {
		s.try(s.planSelect(test, then, otherwise))
	}
}

// searchSteps covers the curves that take a few values.
func (s *sketch) searchSteps(levels []piece) {
	x, constant := s.x, func(i int) ir.Value { return s.Const(s.t, levels[i].offset) }
	switch len(levels) {
	case 1:
		s.try(constant(0))
	case 2:
		if s.t.Bits() == 1 {
			s.best = s.where(level(1))
			return
		}
		for _, op := range [...]ir.Op{ir.OpLShr, ir.OpAShr} {
			if levels[0].offset == 0 && s.Type(x) == s.t {
				s.try(s.planWith(op, x, uint64(s.t.Bits()-1)))
			}
		}
		s.trySelect(levels[0], constant(0), constant(1))
		s.trySelect(levels[1], constant(1), constant(0))
		if s.Type(x) == s.t { // the range is two numbers wide
			s.tryClamps(x, levels, func(v ir.Value) ir.Value { return v })
		}
	case 3:
		for span, p := range s.wanted.spans(s.Type(x).Bits()) {
			if k, ok := span.Single(); ok && p.at(k, s.t) == 0 {
				for _, op := range [...]ir.Op{ir.OpSCmp, ir.OpUCmp} {
					s.try(s.plan(op, 0, s.t, 0, x, s.Const(s.Type(x), k)))
					s.try(s.plan(op, 0, s.t, 0, s.Const(s.Type(x), k), x))
				}
			}
		}
	}
}

// searchLine covers the curves that follow a line, or its mirror image, wherever they are not level.
func (s *sketch) searchLine(ext ir.Op, line piece, levels []piece) {
	resize := func(v ir.Value) ir.Value { return s.planResize(ext, v, s.t) }
	follow := func(v ir.Value) ir.Value {
		if line.slope < 0 {
			return s.planBinary(ir.OpSub, s.Const(s.t, line.offset), resize(v))
		}
		return s.planWith(ir.OpAdd, resize(v), line.offset)
	}
	abs := func(v ir.Value) ir.Value { return s.plan(ir.OpAbs, 0, s.typeOf(v), 0, v) }
	x, straight := resize(s.x), follow(s.x)
	s.try(straight)
	if s.best != ir.NoValue {
		return
	}
	if len(levels) == 0 {
		s.try(follow(abs(s.x)))
		s.try(abs(straight))
		s.try(s.planNeg(abs(straight)))
		return
	}
	k := s.Const(s.t, line.offset)
	if line.slope > 0 {
		s.try(s.planBinary(ir.OpUAddSat, x, k))
		s.try(s.planBinary(ir.OpSAddSat, x, k))
		s.try(s.planBinary(ir.OpUSubSat, x, s.planNeg(k)))
	} else {
		s.try(s.planBinary(ir.OpUSubSat, k, x))
		s.try(s.planBinary(ir.OpSSubSat, k, x))
	}
	var bounds [2]piece // where the line reaches each level
	for i, p := range levels {
		bounds[i].offset = uint64(line.slope) * (p.offset - line.offset)
		if s.Type(s.x).Bits() > s.t.Bits() {
			bounds[i].offset = s.nearLine(line, bounds[i].offset)
		}
	}
	s.tryClamps(s.x, bounds[:len(levels)], follow)
	if straight != s.x {
		s.tryClamps(straight, levels, func(v ir.Value) ir.Value { return v })
	}
	if len(levels) == 1 {
		s.trySelect(line, straight, s.Const(s.t, levels[0].offset))
	}
}

// nearLine returns the value of the variable that has the given low bits and is nearest to where the curve follows line.
func (s *sketch) nearLine(line piece, low uint64) uint64 {
	for span, p := range s.wanted.spans(s.Type(s.x).Bits()) {
		first, last := span.Ends()
		for _, x := range [...]uint64{first, last, first - 1, last + 1} {
			if p.slope == line.slope && (x^low)&s.t.Mask() == 0 {
				return x
			}
		}
	}
	return low
}

func (s *sketch) tryClamps(v ir.Value, bounds []piece, then func(ir.Value) ir.Value) {
	for _, least := range [...]ir.Op{ir.OpSMin, ir.OpUMin} {
		first, second := bounds[0].offset, bounds[len(bounds)-1].offset
		if greatest := least.Dual(); len(bounds) == 1 {
			s.try(then(s.planWith(least, v, first)))
			s.try(then(s.planWith(greatest, v, first)))
		} else {
			s.try(then(s.planWith(least, s.planWith(greatest, v, first), second)))
			s.try(then(s.planWith(least, s.planWith(greatest, v, second), first)))
		}
	}
}

// planTest drafts a test of whether x is in the pieces of a curve that are chosen, or returns NoValue.
func (c *Combiner) planTest(x ir.Value, p curve, isChosen func(analysis.Range, piece) bool) ir.Value {
	// The runs of pieces alternate between chosen and not, and the last may join the first.
	var runs [5]analysis.Range
	count, startsChosen, width := 0, false, c.Type(x).Bits()
	for span, part := range p.spans(width) {
		chosen := isChosen(span, part)
		if count == 0 {
			startsChosen = chosen
		}
		if count > 0 && chosen == (startsChosen == (count%2 == 1)) {
			runs[count-1] = joined(runs[count-1], span)
		} else if count++; count > len(runs) {
			return ir.NoValue
		} else {
			runs[count-1] = span
		}
	}
	if count%2 == 1 && count > 1 {
		count--
		runs[0] = joined(runs[count], runs[0])
	}
	in := 1
	if startsChosen {
		in = 0
	}
	switch count {
	case 0, 1:
		return c.Const(c.Type(x).WithElem(ir.I1), uint64(1-in))
	case 2:
		return c.planInRange(x, plainest(runs[in], runs[1-in].Complement()))
	}
	// Two runs that differ in one bit are one without it.
	for i := range 2 {
		a, b := runs[i], runs[i+2]
		first, last := a.Ends()
		other, otherLast := b.Ends()
		if bit := first ^ other; bits.OnesCount64(bit) == 1 && last^otherLast == bit && a.Span() == b.Span() && a.Span() < bit && (first^last)&bit == 0 {
			a = analysis.Interval(width, first&^bit, last&^bit)
			if i != in {
				a = a.Complement()
			}
			return c.planInRange(c.planWith(ir.OpAnd, x, ^bit), a)
		}
	}
	return ir.NoValue
}

// joined returns the range from the start of a to the end of b.
func joined(a, b analysis.Range) analysis.Range {
	first, _ := a.Ends()
	_, last := b.Ends()
	return analysis.Interval(a.Width(), first, last)
}

// plainest returns a range between least and most that one comparison tests, if there is one.
func plainest(least, most analysis.Range) analysis.Range {
	width := least.Width()
	first, last := least.Ends()
	sign := rewrite.SignBit(ir.Int(width))
	if least.Span() > 0 && most.Complement().Span() == 0 {
		return most
	}
	for _, r := range [...]analysis.Range{
		least, analysis.Interval(width, sign, last), analysis.Interval(width, first, sign-1),
		analysis.Interval(width, 0, last), analysis.Interval(width, first, ^uint64(0)),
	} {
		if _, _, offset := r.Comparison(); offset == 0 && r.Includes(least) && most.Includes(r) {
			return r
		}
	}
	return least
}

func (c *Combiner) planInRange(x ir.Value, r analysis.Range) ir.Value {
	p, k, offset := r.Comparison()
	if offset != 0 && r.Span() > r.Complement().Span() { // keep the constants small
		_, k, offset = r.Complement().Comparison()
		p, k = ir.UGT, k-1
	}
	return c.planCompare(p, c.planWith(ir.OpAdd, x, offset), c.Const(c.typeOf(x), k))
}
