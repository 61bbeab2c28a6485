package recurrence

import (
	"slices"

	"github.com/gollc/gollc/internal/analysis"
	"github.com/gollc/gollc/internal/analysis/nest"
	"github.com/gollc/gollc/internal/ir"
)

// Limits on what is known at one place.
const (
	maxFacts       = 48
	maxClimb       = 40 // dominators that are looked at
	maxClimbInLoop = 12 // of those, in a row inside one loop
)

// fact says that a sum is not negative. If isUnequal, it says only that the sum is not -1.
type fact struct {
	Sum
	isUnequal bool
}

// interval bounds an atom.
type interval struct {
	Atom
	least, greatest wide
}

// at makes the prover answer for a block.
func (p *prover) at(a *Analysis, b ir.Block, goesRound bool) {
	p.Analysis = a
	if p.block != b || p.goesRound != goesRound {
		p.block, p.goesRound, p.isGathered = b, goesRound, false
	}
}

// gather lists the facts of the loops around the block, and of the branches that lead to it.
func (p *prover) gather() {
	if p.isGathered {
		return
	}
	f, dom := p.f, &p.forest.Dominators
	p.isGathered, p.facts, p.intervals = true, p.facts[:0], p.intervals[:0]
	for l, level := p.forest.Of(p.block), 0; l != nil && level < maxNesting; l, level = l.Parent, level+1 {
		if trips := p.counted(l); trips != nil {
			p.addTrips(l, trips)
		}
	}
	b, inLoop := p.block, 0
	for range maxClimb {
		if preds := f.Block(b).Preds; len(preds) == 1 {
			if branch := f.Terminator(preds[0].Block); f.Op(branch) == ir.OpCondBr {
				p.addCondition(f.Arg(branch, 0), preds[0].Index == 0, maxConjuncts)
			}
		}
		l := p.forest.Of(b)
		if inLoop++; l != nil && (inLoop > maxClimbInLoop || b == l.Header) {
			b, inLoop = l.Header, 0
		}
		if b = dom.Idom(b); b == ir.NoBlock {
			return
		}
	}
}

func (p *prover) add(s *Sum, isUnequal bool) {
	if len(p.facts) < maxFacts && !s.IsConstant() {
		p.facts = append(p.facts, fact{*s, isUnequal})
	}
}

func (p *prover) tripsOf(l *nest.Loop) Atom {
	return Atom{p.f.Terminator(l.Header), Unsigned, tripsDone}
}

// addTrips says that the trips so far are within each test's count.
func (p *prover) addTrips(l *nest.Loop, trips *Trips) {
	for i := range trips.Tests {
		t := &trips.Tests[i]
		left, divisor := t.bound, int64(t.Divisor)
		isPassed := (t.Exit.Block != p.block || p.goesRound) && p.forest.Dominators.Dominates(t.Exit.Block, p.block)
		if t.isExact && left.AddTerm(Term{-divisor, p.tripsOf(l)}, 1) && (!isPassed || left.AddConstant(divisor, -1)) {
			p.add(&left, false)
		}
	}
}

func (p *prover) addCondition(condition ir.Value, truth bool, depth int) {
	f := p.f
	if x, y, isAnd, ok := analysis.Connective(f, condition); ok && isAnd == truth && depth > 0 {
		p.addCondition(x, truth, depth-1)
		p.addCondition(y, truth, depth-1)
		return
	}
	n := f.Node(condition)
	if n.Op != ir.OpICmp || WidthOf(f, f.Type(f.Arg(condition, 0))) == 0 {
		return
	}
	pred, x, y := n.Pred(), f.Arg(condition, 0), f.Arg(condition, 1)
	if !truth {
		pred = pred.Inverse()
	}
	switch {
	case pred == ir.NE && f.IsZero(y) && f.Type(y).IsPtr():
	case pred == ir.NE && f.IsZero(y):
		p.addOrder(ir.UGT, x, y, false)
		p.addQuotients(x)
	case pred == ir.NE:
		p.addOrder(ir.UGT, x, y, true)
		p.addOrder(ir.ULT, x, y, true)
	case pred == ir.EQ:
		p.addOrder(ir.UGE, x, y, false)
		p.addOrder(ir.ULE, x, y, false)
	default:
		p.addOrder(pred, x, y, false)
		if n.Flags.Has(ir.SameSign) {
			p.addOrder(pred^ir.PredSigned, x, y, false)
		}
	}
}

// addQuotients says that the exact quotients of x are not 0 either. A test of a length is folded into one of its bytes.
func (p *prover) addQuotients(x ir.Value) {
	const maxUsers = 8
	f, users := p.f, 0
	for user, i := range f.Uses(x) {
		if users++; users > maxUsers {
			return
		}
		if n := f.Node(user); i == 0 && (n.Op == ir.OpAShr || n.Op == ir.OpLShr || n.Op == ir.OpSDiv || n.Op == ir.OpUDiv) && n.Flags.Has(ir.Exact) {
			quotient := sumOf(Atom{Value: user, Reading: Unsigned})
			quotient.Constant = -1
			p.add(&quotient, false)
		}
	}
}

func (p *prover) addOrder(pred ir.Pred, x, y ir.Value, isUnequal bool) {
	if s, ok := margin(p.f, pred, x, y); ok {
		p.add(&s, isUnequal)
	}
}

// margin returns a sum that is not negative exactly when an ordered comparison holds.
func margin(f *ir.Func, pred ir.Pred, x, y ir.Value) (Sum, bool) {
	if pred&ir.PredGreater != 0 {
		x, y = y, x
	}
	low, high := Linear(f, x, ReadingOf(pred)), Linear(f, y, ReadingOf(pred))
	return high, high.Add(&low, -1) && high.AddConstant(int64(pred&ir.PredEqual)-1, 1)
}

// intervalOf bounds an atom by its instructions, and by the facts that name no other.
func (p *prover) intervalOf(atom Atom) *interval {
	if i := slices.IndexFunc(p.intervals, func(known interval) bool { return known.Atom == atom }); i >= 0 {
		return &p.intervals[i]
	}
	in := interval{Atom: atom}
	width := WidthOf(p.f, p.f.Type(atom.Value))
	switch {
	case atom.kind == tripsDone:
		in.greatest = wide{1, 0} // no program runs longer
		if trips := p.counted(p.forest.Of(p.f.Node(atom.Value).Block)); trips != nil {
			in.greatest = wide{0, trips.Max}
		}
	case p.f.Type(atom.Value).IsPtr() || p.f.IsUndefined(atom.Value) || p.isOwnPhi(atom.Value):
		in.least, in.greatest = limits(atom.Reading, width)
	default:
		in.least, in.greatest = p.rangeOf(atom, width)
	}
	for i := range p.facts {
		if known := &p.facts[i]; known.count == 1 && known.terms[0].Atom == atom && !known.isUnequal {
			in.narrow(known.terms[0].Coefficient, wideOf(known.Constant))
		}
	}
	p.intervals = append(p.intervals, in)
	return &p.intervals[len(p.intervals)-1]
}

// narrow takes in that coefficient*atom + constant is not negative.
func (in *interval) narrow(coefficient int64, constant wide) {
	switch {
	case coefficient == 1 && in.least.less(constant.negated()):
		in.least = constant.negated()
	case coefficient == -1 && constant.less(in.greatest):
		in.greatest = constant
	}
}

// isOwnPhi reports whether v is a phi of a loop around the block. Its steps tell more than its range, and for less work.
func (p *prover) isOwnPhi(v ir.Value) bool {
	l := p.forest.Of(p.f.Node(v).Block)
	return l != nil && l.IsRegular() && p.forest.IsHeaderPhi(l, v) && p.forest.Contains(l, p.block)
}

func (p *prover) rangeOf(atom Atom, width int) (least, greatest wide) {
	r := analysis.RangeOf(p.f, atom.Value)
	if r.IsEmpty() {
		return limits(atom.Reading, width)
	}
	if atom.Reading == Signed {
		low, high := r.Signed()
		return wideOf(low), wideOf(high)
	}
	low, high := r.Unsigned()
	return wide{0, low}, wide{0, high}
}

func knownZeros(f *ir.Func, atom Atom) int {
	if atom.kind != itself {
		return 0
	}
	return analysis.KnownBits(f, atom.Value).TrailingZeros()
}

// bounds returns the least and the greatest value that the intervals of its atoms allow an exact sum.
func (p *prover) bounds(s *Sum) (least, greatest wide) {
	least, greatest = wideOf(s.Constant), wideOf(s.Constant)
	for _, t := range s.Terms() {
		if isHuge(t.Coefficient) {
			return wide{high: -maxCoefficient << 8}, wide{high: maxCoefficient << 8}
		}
		p.gather()
		in := p.intervalOf(t.Atom)
		low, high := in.least.times(t.Coefficient), in.greatest.times(t.Coefficient)
		if t.Coefficient < 0 {
			low, high = high, low
		}
		least, greatest = least.plus(low), greatest.plus(high)
	}
	return least, greatest
}
