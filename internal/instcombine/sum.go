package instcombine

import (
	"slices"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/rewrite"
)

// Sums, differences, negations, complements and multiples by constants make a sum of terms with
// coefficients. In that form equal terms cancel, constants gather and common factors show.

// Limits on the sums that are taken apart.
const (
	maxTerms    = 8
	maxSumDepth = 4
)

type term struct {
	v           ir.Value
	coefficient uint64
}

type sum struct {
	*Combiner
	t         ir.Type
	terms     [maxTerms]term
	count     int
	constant  uint64
	sharedToo bool // parts that have other users are taken apart too
	// What was met, to tell quickly that nothing is to be gained.
	operations     int
	shared, failed bool
}

func (s *sum) add(v ir.Value, coefficient uint64, depth int) {
	n, args := s.Node(v), s.Args(v)
	if n.Op == ir.OpConst {
		s.constant += coefficient * n.Aux
		return
	}
	if isIntOperator(n.Op) && n.Block != ir.NoBlock && depth > 0 {
		isShared := v != s.root && !s.HasOneUse(v)
		if (s.sharedToo || !isShared) && s.takeApart(n, args, coefficient, depth-1) {
			s.operations, s.shared = s.operations+1, s.shared || isShared
			return
		}
	}
	s.addTerm(v, coefficient)
}

func (s *sum) addTerm(v ir.Value, coefficient uint64) {
	if i := slices.IndexFunc(s.terms[:s.count], func(t term) bool { return t.v == v }); i >= 0 {
		s.terms[i].coefficient += coefficient
	} else if s.failed = s.failed || s.count == maxTerms; !s.failed {
		s.terms[s.count] = term{v, coefficient}
		s.count++
	}
}

func (s *sum) takeApart(n *ir.Node, args []ir.Value, coefficient uint64, depth int) bool {
	k, isNumber := s.number(args[1])
	switch {
	case n.Op == ir.OpAdd, n.Op == ir.OpXor && isNumber && k == rewrite.SignBit(s.t),
		n.Op == ir.OpOr && (n.Flags.Has(ir.Disjoint) || isNumber && s.Facts().AreDisjoint(args[0], args[1])):
		s.add(args[0], coefficient, depth)
		s.add(args[1], coefficient, depth)
	case n.Op == ir.OpSub:
		s.add(args[0], coefficient, depth)
		s.add(args[1], -coefficient, depth)
	case !isNumber:
		return false
	case n.Op == ir.OpMul:
		s.add(args[0], coefficient*k, depth)
	case n.Op == ir.OpShl && k < uint64(s.t.Bits()):
		s.add(args[0], coefficient<<k, depth)
	case n.Op == ir.OpXor && k == s.t.Mask():
		s.add(args[0], -coefficient, depth)
		s.constant -= coefficient
	default:
		return false
	}
	return true
}

// live returns the terms that have not cancelled.
func (s *sum) live() []term {
	return slices.DeleteFunc(s.terms[:s.count], func(t term) bool { return t.coefficient&s.t.Mask() == 0 })
}

func (s *sum) isNegative(coefficient uint64) bool {
	return rewrite.Signed(s.t, coefficient) < 0 && coefficient&s.t.Mask() != rewrite.SignBit(s.t)
}

// planSum drafts the sum of some terms and a constant. Terms with the same factor share one multiplication.
func (s *sum) planSum(terms []term, constant uint64) ir.Value {
	var plus, minus ir.Value
	accumulate := func(total *ir.Value, v ir.Value) {
		if *total != ir.NoValue {
			v = s.planBinary(ir.OpAdd, *total, v)
		}
		*total = v
	}
	var done [maxTerms]bool
	for i, t := range terms {
		if done[i] {
			continue
		}
		var with, against ir.Value
		for j, other := range terms {
			if factor := t.coefficient & s.t.Mask(); other.coefficient&s.t.Mask() == factor {
				accumulate(&with, other.v)
				done[j] = true
			} else if -other.coefficient&s.t.Mask() == factor {
				accumulate(&against, other.v)
				done[j] = true
			}
		}
		switch isNegative := s.isNegative(t.coefficient); {
		case against != ir.NoValue && isNegative:
			accumulate(&plus, s.planWith(ir.OpMul, s.planBinary(ir.OpSub, against, with), -t.coefficient))
		case against != ir.NoValue:
			accumulate(&plus, s.planWith(ir.OpMul, s.planBinary(ir.OpSub, with, against), t.coefficient))
		case t.coefficient&s.t.Mask() == s.t.Mask():
			accumulate(&minus, with)
		default:
			accumulate(&plus, s.planWith(ir.OpMul, with, t.coefficient))
		}
	}
	switch k := s.Const(s.t, constant); {
	case plus == ir.NoValue && minus == ir.NoValue:
		return k
	case plus == ir.NoValue:
		return s.planBinary(ir.OpSub, k, minus)
	case minus == ir.NoValue:
		return s.planBinary(ir.OpAdd, plus, k)
	default:
		return s.planBinary(ir.OpAdd, s.planBinary(ir.OpSub, plus, minus), k)
	}
}

// planEquation drafts the test of whether the sum is zero.
func (s *sum) planEquation(p ir.Pred) ir.Value {
	terms := s.live()
	if len(terms) > 0 && terms[0].coefficient&1 != 0 && !slices.ContainsFunc(terms, func(t term) bool {
		return (t.coefficient-terms[0].coefficient)&s.t.Mask() != 0 && (t.coefficient+terms[0].coefficient)&s.t.Mask() != 0
	}) {
		factor := inverse(terms[0].coefficient)
		for i := range terms {
			terms[i].coefficient *= factor
		}
		s.constant *= factor
	}
	var buffer [maxTerms]term
	right := buffer[:0]
	left := slices.DeleteFunc(terms, func(t term) bool {
		if s.isNegative(t.coefficient) {
			right = append(right, term{t.v, -t.coefficient})
		}
		return s.isNegative(t.coefficient)
	})
	if len(left) == 0 {
		return s.planCompare(p, s.planSum(right, 0), s.Const(s.t, s.constant))
	}
	return s.planCompare(p, s.planSum(left, 0), s.planSum(right, -s.constant))
}

// inverse returns the number that gives 1 when multiplied by an odd x. Each step doubles the bits that are right.
func inverse(x uint64) uint64 {
	y := x
	for range 5 {
		y *= 2 - x*y
	}
	return y
}

// combineSum looks for a shorter form of a sum, or of a test of whether two sums are equal.
func (c *Combiner) combineSum(v ir.Value) ir.Value {
	n, args := c.Node(v), c.Args(v)
	t := c.Type(args[0])
	if !isNarrow(t) || t.Bits() == 1 || !isIntOperator(c.Op(args[0])) && !isIntOperator(c.Op(args[1])) {
		return ir.NoValue
	}
	for _, sharedToo := range [...]bool{true, false} {
		s, result := sum{Combiner: c, t: t, sharedToo: sharedToo}, ir.NoValue
		if n.Op == ir.OpICmp {
			s.add(args[0], 1, maxSumDepth-1)
			s.add(args[1], t.Mask(), maxSumDepth-1)
			s.operations++
		} else {
			s.add(v, 1, maxSumDepth)
		}
		switch {
		case s.failed || s.leastSize(n.Op == ir.OpICmp) >= s.operations:
		case n.Op == ir.OpICmp:
			result = c.fireIfShorter("cancel-in-equation", s.planEquation(n.Pred()))
		default:
			result = c.fireIfShorter("gather-terms", s.planSum(s.live(), s.constant))
		}
		if result != ir.NoValue || !s.shared {
			return result
		}
	}
	return ir.NoValue
}

// leastSize bounds the instructions that the sum needs from below.
func (s *sum) leastSize(isEquation bool) (size int) {
	scaled := false
	for _, t := range s.terms[:s.count] {
		if k := t.coefficient & s.t.Mask(); k != 0 {
			size, scaled = size+1, scaled || k != 1 && k != s.t.Mask()
		}
	}
	if isEquation {
		return size - 1
	}
	if scaled {
		size++
	}
	if s.constant&s.t.Mask() == 0 {
		size--
	}
	return size
}
