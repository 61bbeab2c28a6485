package instcombine

import (
	"math"
	"slices"

	"github.com/gollc/gollc/internal/analysis"
	"github.com/gollc/gollc/internal/apfloat"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/rewrite"
)

// With reassoc and nsz, floats add up as real numbers do, so terms cancel and gather as in sum.go.

const regroups = ir.Reassoc | ir.NSZ

type realTerm struct {
	v           ir.Value // NoValue for the constant
	coefficient float64
}

type realSum struct {
	*Combiner
	format apfloat.Format
	terms  []realTerm
}

func (s *realSum) real(v ir.Value) (float64, bool) {
	bits, ok := analysis.ConstantBits(s.Func, v)
	if !ok {
		return 0, false
	}
	return s.format.Float64(bits), true
}

// add takes v apart if depth allows. It goes on into the operands' operands only with v's own permission.
func (s *realSum) add(v ir.Value, coefficient float64, depth int) {
	if k, ok := s.real(v); ok {
		s.addTerm(ir.NoValue, coefficient*k)
		return
	}
	n, args := s.Node(v), s.Args(v)
	if depth == 0 || n.Op < ir.OpFAdd || n.Op > ir.OpFNeg || n.Block == ir.NoBlock {
		s.addTerm(v, coefficient)
		return
	}
	depth--
	if !n.Flags.Has(ir.Reassoc) || !n.Flags.Has(ir.NSZ) {
		depth = 0
	}
	switch k, isNumber := s.real(args[len(args)-1]); {
	case n.Op == ir.OpFAdd:
		s.add(args[0], coefficient, depth)
		s.add(args[1], coefficient, depth)
	case n.Op == ir.OpFSub:
		s.add(args[0], coefficient, depth)
		s.add(args[1], -coefficient, depth)
	case n.Op == ir.OpFNeg:
		s.add(args[0], -coefficient, depth)
	case n.Op == ir.OpFMul && isNumber && k != 0:
		s.add(args[0], coefficient*k, depth)
	default:
		s.addTerm(v, coefficient)
	}
}

func (s *realSum) addTerm(v ir.Value, coefficient float64) {
	if i := slices.IndexFunc(s.terms, func(t realTerm) bool { return t.v == v }); i >= 0 {
		s.terms[i].coefficient += float64(coefficient) // the conversion keeps the host from fusing this with a product
	} else {
		s.terms = append(s.terms, realTerm{v, coefficient})
	}
}

// gatherReals looks for a shorter form of a floating-point sum that may be regrouped.
func (c *Combiner) gatherReals(v ir.Value) ir.Value {
	n := *c.Node(v)
	format, ok := analysis.FloatFormat(n.Type)
	if n.Flags&regroups != regroups || !ok || n.Type.Bits() > 64 {
		return ir.NoValue
	}
	s := realSum{c, format, c.reals[:0]}
	s.add(v, 1, maxSumDepth-1)
	c.reals = s.terms
	terms := slices.DeleteFunc(s.terms, func(t realTerm) bool { return t.coefficient == 0 })
	if slices.ContainsFunc(terms, func(t realTerm) bool { return format.Classify(format.FromFloat64(t.coefficient)) != apfloat.Normal }) {
		return ir.NoValue
	}
	// A sum starts with a term that needs no negation, if it has one.
	if i := slices.IndexFunc(terms, func(t realTerm) bool { return t.coefficient != -1 || t.v == ir.NoValue }); i > 0 {
		terms[0], terms[i] = terms[i], terms[0]
	}
	total, flags := c.Zero(n.Type), n.Flags&^ir.NInf // a partial sum may overflow where none did
	for i, t := range terms {
		op, part := ir.OpFAdd, t.v
		switch k := rewrite.FloatConst(c.Func, n.Type, t.coefficient); {
		case t.v == ir.NoValue:
			part = k
		case math.Abs(t.coefficient) != 1:
			part = c.plan(ir.OpFMul, flags, n.Type, 0, t.v, k)
		case t.coefficient < 0 && i == 0:
			part = c.plan(ir.OpFNeg, flags, n.Type, 0, t.v)
		case t.coefficient < 0:
			op = ir.OpFSub
		}
		if i > 0 {
			part = c.plan(op, flags, n.Type, 0, total, part)
		}
		total = part
	}
	return c.fireIfShorter("gather-reals", total)
}
