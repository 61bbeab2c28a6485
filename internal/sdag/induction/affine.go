package induction

import (
	"slices"

	"github.com/gollc/gollc/internal/ir"
)

// term is coefficient * value, for a value that the loop does not change.
type term struct {
	coefficient int64
	value       ir.Value
}

const maxTerms = 4

// sum is a value that the loop does not change: some terms, sorted by value, and a constant.
type sum struct {
	terms    [maxTerms]term // padded with zeros
	constant int64
}

// stride is coefficient * factor * variable. Without a factor it is NoValue, and counts as 1.
type stride struct {
	variable    ir.Value // the phi of a counter; NoValue if there is no stride
	coefficient int64
	factor      ir.Value
}

// affine is a value seen as stride + sum. All arithmetic is modulo 2^64, and so exact.
type affine struct {
	stride
	sum
}

func (s *sum) count() int {
	if i := slices.Index(s.terms[:], term{}); i >= 0 {
		return i
	}
	return maxTerms
}

// addTerm reports false if there is no room.
func (s *sum) addTerm(t term) bool {
	terms := s.terms[:s.count()]
	i, found := slices.BinarySearchFunc(terms, t.value, func(t term, v ir.Value) int { return int(t.value) - int(v) })
	switch {
	case t.coefficient == 0:
	case found:
		if terms[i].coefficient += t.coefficient; terms[i].coefficient == 0 {
			_ = slices.Delete(terms, i, i+1)
		}
	case len(terms) == maxTerms:
		return false
	default:
		_ = slices.Insert(terms, i, t)
	}
	return true
}

// add adds times * other, and reports false if there is no room.
func (s *sum) add(other sum, times int64) bool {
	s.constant += times * other.constant
	for _, t := range other.terms[:other.count()] {
		if !s.addTerm(term{times * t.coefficient, t.value}) {
			return false
		}
	}
	return true
}

// add adds times * other, and reports false if the result is not affine in one counter.
func (a *affine) add(other affine, times int64) bool {
	switch {
	case other.variable == ir.NoValue:
	case a.variable == ir.NoValue:
		a.stride = stride{other.variable, times * other.coefficient, other.factor}
	case a.variable == other.variable && a.factor == other.factor:
		a.coefficient += times * other.coefficient
	default:
		return false
	}
	return a.sum.add(other.sum, times)
}

// multiply multiplies by a value that the loop does not change, if that leaves no product of two such.
func (a *affine) multiply(factor ir.Value) bool {
	if a.factor != ir.NoValue || a.count() > 0 {
		return false
	}
	constant := a.constant
	a.factor, a.constant = factor, 0
	return a.addTerm(term{constant, factor})
}

// formOf returns the affine form of an i64, if it has one.
func (r *Reducer) formOf(v ir.Value) (affine, bool) {
	var form affine
	switch c, constant := r.f.ConstInt(v); {
	case constant:
		form.constant = c
	case !r.varies(v):
		form.terms[0] = term{1, v}
	case r.isAffine(v):
		form = r.forms[r.formIndex[v]-1]
	default:
		return form, false
	}
	return form, true
}

func (r *Reducer) isAffine(v ir.Value) bool {
	return int(v) < len(r.formIndex) && r.formIndex[v] != 0 && r.varies(v)
}

// derive returns the affine form of a node from those of its arguments.
func (r *Reducer) derive(v ir.Value) (form affine, ok bool) {
	n := r.f.Node(v)
	if n.Op == ir.OpPhi {
		form.stride = stride{variable: v, coefficient: 1}
		return form, r.stepOf(v) != ir.NoValue
	}
	if n.Op != ir.OpAdd && n.Op != ir.OpSub && n.Op != ir.OpMul && n.Op != ir.OpShl && (n.Op != ir.OpOr || !n.Flags.Has(ir.Disjoint)) {
		return form, false
	}
	left, right := r.f.Arg(v, 0), r.f.Arg(v, 1)
	if n.Op == ir.OpMul && r.varies(right) {
		left, right = right, left
	}
	x, isLeft := r.formOf(left)
	y, isRight := r.formOf(right)
	switch constant := r.f.Op(right) == ir.OpConst; {
	case !isLeft || !isRight:
		return form, false
	case n.Op == ir.OpShl:
		ok = constant && form.add(x, 1<<uint64(y.constant))
	case n.Op == ir.OpMul && constant:
		ok = form.add(x, y.constant)
	case n.Op == ir.OpMul:
		form = x
		ok = !r.varies(right) && form.multiply(right)
	case n.Op == ir.OpSub:
		ok = form.add(x, 1) && form.add(y, -1)
	default:
		ok = form.add(x, 1) && form.add(y, 1)
	}
	return form, ok
}
