package recurrence

import (
	"github.com/gollc/gollc/internal/analysis/nest"
	"github.com/gollc/gollc/internal/ir"
)

// maxAffineDepth bounds the products and extensions, one inside the other, of an affine value.
const maxAffineDepth = 3

// Affine describes a value that is Start + k*Step after k trips round a loop. Their atoms are invariant.
type Affine struct{ Start, Step Sum }

// Analysis answers questions about the regular loops of a forest. Its zero value is ready for Reset.
type Analysis struct {
	// IsShallow keeps what is computed before a loop in one piece: fewer terms cancel, but forms are cheaper to expand.
	IsShallow bool

	f      *ir.Func
	forest *nest.Forest

	trips   []tripsEntry // by analysis.Loop
	tests   []Test
	epoch   uint32
	nesting int // of the loops whose trips are being counted
	prover  prover

	assumed *[]Atom
}

// Reset starts on a forest that has just been computed.
func (a *Analysis) Reset(forest *nest.Forest) {
	a.f, a.forest = forest.F, forest
	a.trips = ir.Extended(a.trips, forest.Loops.Count()+1)
	a.Forget()
}

// Forget must be called after an instruction has been erased or has lost a flag.
func (a *Analysis) Forget() {
	a.epoch++
	a.tests, a.prover.block = a.tests[:0], ir.NoBlock
}

func (a *Analysis) linear(l *nest.Loop, v ir.Value, r Reading) Sum {
	d := decomposer{f: a.f, budget: maxVisits}
	if a.IsShallow {
		d.forest, d.within = a.forest, l
	}
	return d.linear(v, r)
}

// StepOf returns what a phi of l's header grows by on each trip, if that is invariant.
func (a *Analysis) StepOf(l *nest.Loop, phi ir.Value, r Reading) (Sum, bool) {
	if WidthOf(a.f, a.f.Type(phi)) == 0 {
		return Sum{}, false
	}
	step, self := a.linear(l, a.f.Arg(phi, l.Back), r), Atom{Value: phi, Reading: r}
	if step.CoefficientOf(self) != 1 {
		return step, false
	}
	step.AddTerm(Term{-1, self}, 1)
	return step, a.isInvariant(l, &step)
}

func (a *Analysis) isInvariant(l *nest.Loop, s *Sum) bool {
	for _, t := range s.Terms() {
		if !a.forest.IsInvariant(l, t.Value) {
			return false
		}
	}
	return true
}

// Affine describes how v changes round l. An invariant value has the step 0.
func (a *Analysis) Affine(l *nest.Loop, v ir.Value, r Reading) (Affine, bool) {
	return a.affine(l, v, r, maxAffineDepth)
}

// AffineAssuming is like [Analysis.Affine], but may take it for granted that some narrow values do not
// wrap while the loop runs. It appends those to assumed; [Expander.Wraps] tests them.
func (a *Analysis) AffineAssuming(l *nest.Loop, v ir.Value, assumed *[]Atom) (Affine, bool) {
	a.assumed = assumed
	form, ok := a.Affine(l, v, Modular)
	a.assumed = nil
	return form, ok
}

func (a *Analysis) affine(l *nest.Loop, v ir.Value, r Reading, depth int) (form Affine, ok bool) {
	width := WidthOf(a.f, a.f.Type(v))
	if width == 0 || depth < 0 {
		return form, false
	}
	sum := a.linear(l, v, r)
	form.Start.Constant = sum.Constant
	for _, t := range sum.Terms() {
		if a.forest.IsInvariant(l, t.Value) {
			if !form.Start.AddTerm(t, 1) {
				return form, false
			}
			continue
		}
		part, ok := a.affineAtom(l, t.Atom, depth)
		if !ok || !form.Start.Add(&part.Start, t.Coefficient) || !form.Step.Add(&part.Step, t.Coefficient) {
			return form, false
		}
	}
	if r == Modular {
		form.Start.wrap(width)
		form.Step.wrap(width)
	}
	return form, true
}

func (a *Analysis) affineAtom(l *nest.Loop, atom Atom, depth int) (form Affine, ok bool) {
	f, v := a.f, atom.Value
	if a.forest.Of(f.Node(v).Block) != l {
		return form, false
	}
	if a.forest.IsHeaderPhi(l, v) {
		if form.Step, ok = a.StepOf(l, v, atom.Reading); ok {
			form.Start = a.linear(l, f.Arg(v, l.Entry), atom.Reading)
			return form, true
		}
	} else if varying, factor, ok := a.productOf(l, atom, depth); ok {
		if !varying.Start.IsConstant() {
			atom.kind = firstProduct
			form.Start = sumOf(atom)
		} else if !form.Start.Add(&factor, varying.Start.Constant) {
			return form, false
		}
		return form, form.Step.Add(&factor, varying.Step.Constant)
	}
	if atom.Reading == Modular || a.assumed == nil {
		return form, false
	}
	if form, ok = a.affine(l, v, Modular, depth-1); !ok || !form.Step.IsConstant() {
		return form, false
	}
	*a.assumed = append(*a.assumed, atom)
	if !form.Start.IsConstant() {
		atom.kind = firstValue
		form.Start = sumOf(atom)
	} else if atom.Reading == Unsigned {
		form.Start.Constant &= int64(f.Type(v).Mask())
	}
	return form, true
}

// productOf takes apart the product of an invariant factor and a value with a constant step.
func (a *Analysis) productOf(l *nest.Loop, atom Atom, depth int) (varying Affine, factor Sum, ok bool) {
	n := a.f.Node(atom.Value)
	if n.Op != ir.OpMul || !n.Flags.Has(atom.Reading.Flag()) {
		return varying, factor, false
	}
	x, y := a.f.Arg(atom.Value, 0), a.f.Arg(atom.Value, 1)
	if a.forest.IsInvariant(l, x) {
		x, y = y, x
	} else if !a.forest.IsInvariant(l, y) {
		return varying, factor, false
	}
	varying, ok = a.affine(l, x, atom.Reading, depth-1)
	return varying, a.linear(l, y, atom.Reading), ok && varying.Step.IsConstant()
}
