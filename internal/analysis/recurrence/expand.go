package recurrence

import (
	"math/bits"

	"github.com/gollc/gollc/internal/analysis/nest"
	"github.com/gollc/gollc/internal/ir"
)

// Expander computes, at the end of a loop's preheader, what the analysis describes.
type Expander struct {
	Arithmetic
	analysis *Analysis
	loop     *nest.Loop
}

// Before returns an expander for a regular loop.
func (a *Analysis) Before(l *nest.Loop) Expander {
	return Expander{Arithmetic{a.f.BuilderBefore(a.f.Terminator(l.Preheader))}, a, l}
}

// Invariant returns a value that satisfies [nest.Forest.IsInvariant], or a copy of it before the loop.
func (e *Expander) Invariant(v ir.Value) ir.Value {
	if !e.analysis.forest.Defines(e.loop, v) {
		return v
	}
	var buffer [4]ir.Value
	args := buffer[:0]
	for _, arg := range e.Args(v) {
		args = append(args, e.Invariant(arg))
	}
	n := *e.Node(v)
	copied := e.Emit(n.Op, n.Type, n.Aux, args...)
	e.Node(copied).Flags = n.Flags
	return copied
}

func (e *Expander) atom(atom Atom, t ir.Type) ir.Value {
	switch atom.kind {
	case firstProduct:
		e.analysis.assumed = new([]Atom)
		varying, factor, _ := e.analysis.productOf(e.loop, atom, maxAffineDepth)
		e.analysis.assumed = nil
		return e.Multiply(e.Sum(&varying.Start, t), e.Sum(&factor, t))
	case firstValue:
		form := e.assumed(atom)
		return e.Convert(e.Sum(&form.Start, e.Type(atom.Value)), atom.Reading, t)
	}
	return e.Convert(e.Invariant(atom.Value), atom.Reading, t)
}

// assumed returns the form of a value that AffineAssuming has found to be affine.
func (e *Expander) assumed(atom Atom) Affine {
	form, _ := e.analysis.AffineAssuming(e.loop, atom.Value, new([]Atom))
	return form
}

// Sum computes an invariant sum as an integer of type t.
func (e *Expander) Sum(s *Sum, t ir.Type) ir.Value {
	total, constant := e.Zero(t), e.SignedConst(t, s.Constant)
	for _, isPositive := range [...]bool{true, false} {
		if !isPositive && e.IsZero(total) {
			total, constant = constant, total
		}
		for _, term := range s.Terms() {
			if (term.Coefficient > 0) == isPositive {
				total = e.AddScaled(total, term.Coefficient, e.atom(term.Atom, t))
			}
		}
	}
	return e.Add(total, constant)
}

// Address computes the start of a pointer's form, from the pointer that it is based on.
func (e *Expander) Address(s *Sum) ir.Value {
	offset := *s
	for _, term := range s.Terms() {
		if t := e.Type(term.Value); t.IsPtr() {
			offset.AddTerm(term, -1)
			return e.AddScaled(e.Invariant(term.Value), 1, e.Sum(&offset, ir.Int(e.Module.BitsOf(t))))
		}
	}
	panic("an address without a base")
}

// After computes what an affine value of type t is after a number of trips.
func (e *Expander) After(form *Affine, t ir.Type, trips ir.Value) ir.Value {
	integer := ir.Int(e.Module.BitsOf(t))
	var start ir.Value
	if t.IsPtr() {
		start = e.Address(&form.Start)
	} else {
		start = e.Sum(&form.Start, t)
	}
	trips = e.Convert(trips, Unsigned, integer)
	if form.Step.IsConstant() {
		return e.AddScaled(start, form.Step.Constant, trips)
	}
	return e.AddScaled(start, 1, e.Multiply(trips, e.Sum(&form.Step, integer)))
}

// Last computes what an affine value of type t is when a test fails.
func (e *Expander) Last(form *Affine, t ir.Type, test *Test) ir.Value {
	countIsDistance := test.Divisor == 1 && !test.IsClamped && test.BitCount == ir.OpInvalid
	if countIsDistance && t.IsInt() && form.Step.IsConstant() {
		last, distance := form.Start, &test.Distance
		if t != test.Type {
			distance = &test.bound
		}
		if (t == test.Type || test.isExact) && last.Add(distance, form.Step.Constant) { // terms may cancel
			return e.Sum(&last, t)
		}
	}
	return e.After(form, t, e.WideCount(test, ir.I64))
}

// Count computes a test's count, in its type.
func (e *Expander) Count(t *Test) ir.Value {
	if c, ok := t.Constant(); ok {
		return e.Const(t.Type, c)
	}
	if t.BitCount != ir.OpInvalid {
		return e.bitCount(t)
	}
	count := e.Sum(&t.Distance, t.Type)
	switch {
	case t.Divisor == 1:
	case t.Divisor&(t.Divisor-1) == 0:
		count = e.Apply(ir.OpLShr, count, e.Const(t.Type, uint64(bits.TrailingZeros64(t.Divisor))))
	default:
		count = e.Apply(ir.OpUDiv, count, e.Const(t.Type, t.Divisor))
	}
	if t.IsWhole && t.Divisor > 1 {
		e.Node(count).Flags = ir.Exact
	}
	if !t.IsClamped {
		return count
	}
	var first [2]ir.Value
	for i := range first {
		form, _ := e.analysis.Affine(e.loop, e.Arg(t.Compare, i), Modular)
		first[i] = e.Sum(&form.Start, t.Type)
	}
	return e.Select(e.Compare(t.pred, first[0], first[1]), e.Add(count, e.Const(t.Type, 1)), e.Zero(t.Type))
}

// LeastCount computes the least count of a loop's tests, as an integer of a type that holds each of them.
func (e *Expander) LeastCount(trips *Trips, t ir.Type) ir.Value {
	if c, ok := trips.Constant(); ok {
		return e.Const(t, c)
	}
	least := e.WideCount(&trips.Tests[0], t)
	if !e.analysis.forest.FinishesTrips(e.loop) { // a test that is never reached may be one of poison
		least = e.Apply(ir.OpFreeze, least)
	}
	for i := 1; i < len(trips.Tests); i++ {
		least = e.Apply(ir.OpUMin, least, e.Apply(ir.OpFreeze, e.WideCount(&trips.Tests[i], t)))
	}
	return least
}

// WideCount computes a test's count in a type that is at least as wide as its own.
func (e *Expander) WideCount(test *Test, t ir.Type) ir.Value {
	if test.isExact && test.Type != t {
		wider := Test{Type: t, Distance: test.bound, Divisor: test.Divisor, IsWhole: test.IsWhole}
		return e.Count(&wider)
	}
	return e.Convert(e.Count(test), Unsigned, t)
}

// Wraps computes whether a value that was assumed not to wrap may do so within count trips, an i64.
func (e *Expander) Wraps(atom Atom, count ir.Value) ir.Value {
	form, narrow := e.assumed(atom), e.Type(atom.Value)
	start, step := e.Convert(e.Sum(&form.Start, narrow), atom.Reading, ir.I64), form.Step.Constant
	least, greatest := limits(atom.Reading, narrow.Bits())
	if step == 0 {
		return e.Bool(false)
	}
	room := e.AddScaled(e.Const(ir.I64, greatest.low), -1, start)
	if step < 0 {
		room, step = e.Add(start, e.Const(ir.I64, -least.low)), -step
	}
	return e.Compare(ir.UGT, e.Apply(ir.OpFreeze, count), e.Apply(ir.OpUDiv, e.Apply(ir.OpFreeze, room), e.Const(ir.I64, uint64(step))))
}
