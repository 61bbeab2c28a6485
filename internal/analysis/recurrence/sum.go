// Package recurrence sees integers and addresses as linear forms, and from those finds how values
// change round a loop, how often the loop runs, and which comparisons its counters decide.
//
// A [Sum] is a constant plus multiples of values. What is known about wrapping lives in the flags of the
// IR, so a form is simply read off the instructions, and holds unless its value is poison. Every
// query visits a bounded number of instructions.
package recurrence

import (
	"math"

	"github.com/gollc/gollc/internal/ir"
)

// Reading says which number a string of bits stands for.
type Reading uint8

// The readings. A Signed or Unsigned form is exact; a Modular one holds in the value's own width.
const (
	Modular Reading = iota
	Signed
	Unsigned
)

// ReadingOf returns the reading in which a predicate orders its operands.
func ReadingOf(p ir.Pred) Reading {
	if p.IsSigned() {
		return Signed
	}
	return Unsigned
}

// Flag returns the flag that says that an operation is exact in this reading.
func (r Reading) Flag() ir.Flags { return [...]ir.Flags{Signed: ir.NSW, Unsigned: ir.NUW}[r] }

// Extension returns the cast that keeps the number.
func (r Reading) Extension() ir.Op {
	if r == Signed {
		return ir.OpSExt
	}
	return ir.OpZExt
}

// other exchanges Signed and Unsigned.
func (r Reading) other() Reading { return Signed + Unsigned - r }

// atomKind says what an [Atom] tells of its value.
type atomKind uint8

const (
	itself       atomKind = iota
	firstProduct          // a product, on the first trip round its loop
	firstValue            // an affine value, on the first trip round its loop
	tripsDone             // the trips that a loop has finished; the value is its header's terminator
)

// Atom is a number that is not taken apart.
type Atom struct {
	Value   ir.Value
	Reading Reading
	kind    atomKind
}

// Term is a multiple of an atom.
type Term struct {
	Coefficient int64
	Atom
}

const maxTerms = 6

// Sum is a linear form. The zero value is 0. Methods that may overflow it report whether they succeeded.
type Sum struct {
	Constant int64
	count    int
	terms    [maxTerms]Term
}

// Terms returns the terms, of which none is 0.
func (s *Sum) Terms() []Term { return s.terms[:s.count] }

// IsConstant reports whether s has no terms.
func (s *Sum) IsConstant() bool { return s.count == 0 }

// Is reports whether s is the given constant.
func (s *Sum) Is(c int64) bool { return s.count == 0 && s.Constant == c }

// CoefficientOf returns how often s holds an atom.
func (s *Sum) CoefficientOf(a Atom) int64 {
	for i := range s.count {
		if s.terms[i].Atom == a {
			return s.terms[i].Coefficient
		}
	}
	return 0
}

// multiplyAdd returns x + y*z, unless that overflows or could not be negated.
func multiplyAdd(x, y, z int64) (int64, bool) {
	result := wideOf(x).plus(wideOf(y).times(z))
	return int64(result.low), result.high == int64(result.low)>>63 && int64(result.low) != math.MinInt64
}

// AddConstant adds times * c.
func (s *Sum) AddConstant(c, times int64) (ok bool) {
	s.Constant, ok = multiplyAdd(s.Constant, c, times)
	return ok
}

// AddTerm adds times * t.
func (s *Sum) AddTerm(t Term, times int64) (ok bool) {
	at := 0
	for at < s.count && s.terms[at].Atom != t.Atom {
		at++
	}
	if at == s.count {
		if at == maxTerms {
			return false
		}
		s.terms[at] = Term{0, t.Atom}
		s.count++
	}
	if s.terms[at].Coefficient, ok = multiplyAdd(s.terms[at].Coefficient, t.Coefficient, times); s.terms[at].Coefficient == 0 {
		s.remove(at)
	}
	return ok
}

func (s *Sum) remove(at int) {
	copy(s.terms[at:], s.terms[at+1:s.count])
	s.count--
}

// Add adds times * other.
func (s *Sum) Add(other *Sum, times int64) bool {
	for _, t := range other.Terms() {
		if !s.AddTerm(t, times) {
			return false
		}
	}
	return s.AddConstant(other.Constant, times)
}

// Distance returns s - other, if that is a constant.
func (s *Sum) Distance(other *Sum) (int64, bool) {
	if s.count != other.count {
		return 0, false
	}
	for _, t := range s.Terms() {
		if other.CoefficientOf(t.Atom) != t.Coefficient {
			return 0, false
		}
	}
	return multiplyAdd(s.Constant, other.Constant, -1)
}

// Equal reports whether two sums are the same.
func (s *Sum) Equal(other *Sum) bool {
	distance, ok := s.Distance(other)
	return ok && distance == 0
}

// wrap reduces a modular sum to a width.
func (s *Sum) wrap(width int) {
	s.Constant = ir.SignExtend(uint64(s.Constant), width)
	for i := s.count - 1; i >= 0; i-- {
		if s.terms[i].Coefficient = ir.SignExtend(uint64(s.terms[i].Coefficient), width); s.terms[i].Coefficient == 0 {
			s.remove(i)
		}
	}
}

// readAs returns an exact sum that is congruent to a modular one.
func (s *Sum) readAs(r Reading) (exact Sum, ok bool) {
	exact.Constant = s.Constant
	for _, t := range s.Terms() {
		if t.Reading == Modular {
			t.Reading = r
		}
		if t.kind != itself || !exact.AddTerm(t, 1) {
			return exact, false
		}
	}
	return exact, true
}

// IsMultipleOf reports whether the constant and all coefficients are multiples of n.
func (s *Sum) IsMultipleOf(n int64) bool {
	for _, t := range s.Terms() {
		if t.Coefficient%n != 0 {
			return false
		}
	}
	return s.Constant%n == 0
}
