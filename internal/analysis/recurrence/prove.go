package recurrence

import (
	"slices"

	"github.com/gollc/gollc/internal/analysis/nest"
	"github.com/gollc/gollc/internal/ir"
)

// The prover shows that an exact sum is at least some number by eliminating one atom after another, as
// Fourier and Motzkin do. It replaces an atom with a bound that comes from a branch, from a loop's count,
// from the instruction that computes it, or else from its interval.

// Limits on one proof.
const (
	maxSteps       = 48
	maxProofDepth  = 10
	maxCoefficient = 1 << 40
	maxScale       = 1 << 12
)

func isHuge(coefficient int64) bool {
	return coefficient > maxCoefficient || coefficient < -maxCoefficient
}

type prover struct {
	*Analysis
	block      ir.Block
	goesRound  bool // it is a latch, which is left by its back edge
	isGathered bool
	facts      []fact
	intervals  []interval

	steps int
	used  uint64     // the facts on the way to the goal in hand
	path  []ir.Value // the atoms that were replaced on that way
}

// enter makes the prover answer for a block.
func (a *Analysis) enter(b ir.Block, goesRound bool) *prover {
	if l := a.forest.Of(b); l != nil && l.IsRegular() {
		a.Trips(l)
	}
	a.prover.at(a, b, goesRound)
	return &a.prover
}

// Holds reports whether `icmp pred x, y` is sure to hold in a block.
func (a *Analysis) Holds(b ir.Block, pred ir.Pred, x, y ir.Value) bool {
	switch {
	case WidthOf(a.f, a.f.Type(x)) == 0:
		return false
	case pred == ir.EQ:
		return a.Holds(b, ir.ULE, x, y) && a.Holds(b, ir.UGE, x, y)
	case pred == ir.NE:
		return a.Holds(b, ir.ULT, x, y) || a.Holds(b, ir.UGT, x, y)
	}
	s, ok := margin(a.f, pred, x, y)
	return ok && a.enter(b, false).atLeast(&s, wide{})
}

// Fits reports whether an add, sub, mul or shl of the given arguments is sure not to wrap in a block.
func (a *Analysis) Fits(b ir.Block, op ir.Op, args []ir.Value, r Reading) bool {
	return a.fits(b, false, op, args, r)
}

// FitsGoingRound is like [Analysis.Fits] for the trips on which a loop's back edge is taken.
func (a *Analysis) FitsGoingRound(l *nest.Loop, op ir.Op, args []ir.Value, r Reading) bool {
	return a.fits(l.Latch, true, op, args, r)
}

func (a *Analysis) fits(b ir.Block, goesRound bool, op ir.Op, args []ir.Value, r Reading) bool {
	width := WidthOf(a.f, a.f.Type(args[0]))
	if width == 0 {
		return false
	}
	operation, ok := linearOperation(a.f, op, args, r)
	d := decomposer{f: a.f, budget: maxVisits}
	return ok && d.addArithmetic(operation, r, 1) && a.enter(b, goesRound).fits(&d.Sum, r, width)
}

func (p *prover) fits(s *Sum, r Reading, width int) bool {
	least, greatest := limits(r, width)
	return p.atMost(s, greatest) && p.atLeast(s, least)
}

func (p *prover) atLeast(s *Sum, least wide) bool {
	p.steps = maxSteps
	return p.prove(s, least)
}

func (p *prover) atMost(s *Sum, greatest wide) bool {
	p.steps = maxSteps
	return p.proveAtMost(s, greatest)
}

func (p *prover) proveAtMost(s *Sum, greatest wide) bool {
	var negated Sum
	return negated.Add(s, -1) && p.prove(&negated, greatest.negated())
}

// prove reports whether goal >= target.
func (p *prover) prove(goal *Sum, target wide) bool {
	least, greatest := p.bounds(goal)
	if !least.less(target) {
		return true
	}
	if p.steps--; greatest.less(target) || p.steps < 0 || len(p.path) == maxProofDepth {
		return false
	}
	t := p.innermost(goal)
	if isHuge(t.Coefficient) {
		return false
	}
	isNew := !slices.Contains(p.path, t.Value)
	p.path = append(p.path, t.Value)
	proved := p.tryFacts(goal, target, t) || t.kind == itself && p.tryDefinition(goal, target, t, isNew)
	p.path = p.path[:len(p.path)-1]
	if proved || goal.count == 1 {
		return proved
	}
	rest, in := *goal, p.intervalOf(t.Atom)
	rest.AddTerm(t, -1)
	if t.Coefficient > 0 {
		return p.prove(&rest, target.plus(in.least.times(-t.Coefficient)))
	}
	return p.prove(&rest, target.plus(in.greatest.times(-t.Coefficient)))
}

// innermost returns the term to eliminate first: one whose bounds may name the others.
func (p *prover) innermost(s *Sum) (best Term) {
	bestRank := -1
	for _, t := range s.Terms() {
		rank := 0
		if n := p.f.Node(t.Value); n.Block != ir.NoBlock {
			rank = 4 * (1 + p.forest.Loops.Depth(n.Block))
			switch {
			case t.kind == tripsDone:
			case n.Op == ir.OpPhi || n.Op == ir.OpParam || n.Op == ir.OpLoad:
				rank++
			default:
				rank += 2
			}
		}
		if rank > bestRank {
			best, bestRank = t, rank
		}
	}
	return best
}

func (p *prover) tryFacts(goal *Sum, target wide, t Term) bool {
	for i := range p.facts {
		known, bit := &p.facts[i], uint64(1)<<i
		c := known.CoefficientOf(t.Atom)
		if c == 0 || (c > 0) != (t.Coefficient > 0) || p.used&bit != 0 || known.count == 1 && !known.isUnequal && c*c == 1 {
			continue
		}
		p.used |= bit
		proved := p.subtract(goal, target, t, &known.Sum) && (!known.isUnequal || p.prove(&known.Sum, wideOf(-1)))
		p.used &^= bit
		if proved {
			return true
		}
	}
	return false
}

// subtract proves the goal less the multiple of a sum that cancels t. The sum is not negative.
func (p *prover) subtract(goal *Sum, target wide, t Term, s *Sum) bool {
	ours, theirs := t.Coefficient, s.CoefficientOf(t.Atom)
	if theirs == 0 || (ours > 0) != (theirs > 0) {
		return false
	}
	scale, times := int64(1), ours/theirs
	if ours%theirs != 0 {
		scale, times = max(theirs, -theirs), max(ours, -ours)
	}
	if scale > 1 && (scale > maxScale || isHuge(target.high)) {
		return false
	}
	var rest Sum // the goal is an integer, so it need only exceed target - 1
	return rest.Add(goal, scale) && rest.Add(s, -times) && p.prove(&rest, target.plus(wideOf(-1)).times(scale).plus(wideOf(1)))
}
