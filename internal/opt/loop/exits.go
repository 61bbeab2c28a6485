package loop

import (
	"slices"

	"github.com/gollc/gollc/internal/analysis/nest"
	"github.com/gollc/gollc/internal/analysis/recurrence"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/opt/edit"
)

// replaceExitValues computes before a loop the values that it leaves behind. That pays if they are
// constants, if a counter is kept for nothing else, or if the loop is then left with nothing to do.
func (o *Optimizer) replaceExitValues(l *nest.Loop) {
	f := o.F
	if len(l.Exits) != 1 || l.Height > 0 || !o.listEscapes(l) || len(o.values) == 0 {
		return
	}
	trips := o.Recurrences.Trips(l)
	if !trips.IsComplete {
		return
	}
	_, isConstant := trips.Constant()
	isUnknown := func(v ir.Value) bool { _, ok := o.closedForm(l, v); return !ok }
	diesThen := o.isIdle(l) && !slices.ContainsFunc(o.values, isUnknown)
	count, before := ir.NoValue, o.Recurrences.Before(l)
	for _, v := range o.values {
		form, ok := o.closedForm(l, v)
		isFixed := isConstant && form.Step.IsConstant() && (form.Start.IsConstant() || isInVariable(f, &form.Start))
		if !ok || !diesThen && !o.onlyCounts(l, v) && !isFixed || !o.fire(exitValue, v) {
			continue
		}
		if count == ir.NoValue {
			count = before.LeastCount(trips, ir.I64)
		}
		o.ReplaceOutside(l, v, form.after(&before, f.Type(v), count))
		if phi := f.Arg(v, 0); o.onlyCounts(l, v) && f.Arg(phi, l.Back) == v {
			f.SetArg(phi, l.Back, f.Arg(phi, l.Entry))
			o.EraseIfDead(v)
		}
	}
	if count != ir.NoValue {
		o.Recurrences.Forget()
	}
}

// isInVariable reports whether an address is at a constant offset in an alloca, and so needs no register.
// ptxas keeps libdevice's arrays out of memory only if it sees that.
func isInVariable(f *ir.Func, address *recurrence.Sum) bool {
	terms := address.Terms()
	return len(terms) == 1 && f.Op(terms[0].Value) == ir.OpAlloca
}

// listEscapes lists the instructions that are used after l, and reports false if they are too many.
func (o *Optimizer) listEscapes(l *nest.Loop) bool {
	const maxEscapes = 16
	o.values = o.values[:0]
	for v := range o.Instrs(l) {
		if o.Escapes(l, v) {
			if o.values = append(o.values, v); len(o.values) > maxEscapes {
				return false
			}
		}
	}
	return true
}

// onlyCounts reports whether v is the step of a counter that nothing in the loop looks at.
func (o *Optimizer) onlyCounts(l *nest.Loop, v ir.Value) bool {
	f := o.F
	if op := f.Op(v); op != ir.OpAdd && op != ir.OpGEP || !o.IsHeaderPhi(l, f.Arg(v, 0)) || !f.HasOneUse(f.Arg(v, 0)) {
		return false
	}
	for user := range f.Uses(v) {
		if user != f.Arg(v, 0) && o.Defines(l, user) {
			return false
		}
	}
	return true
}

// polynomial is Start + k*Step + k*(k-1)/2*growth after k trips.
type polynomial struct {
	recurrence.Affine
	growth recurrence.Sum
}

// closedForm describes an affine value, or the running total of one.
func (o *Optimizer) closedForm(l *nest.Loop, v ir.Value) (p polynomial, ok bool) {
	f := o.F
	if p.Affine, ok = o.Recurrences.Affine(l, v, recurrence.Modular); ok || f.Op(v) != ir.OpAdd {
		return p, ok
	}
	for i, phi := range f.Args(v) {
		if !o.IsHeaderPhi(l, phi) || f.Arg(phi, l.Back) != v {
			continue
		}
		if added, ok := o.Recurrences.Affine(l, f.Arg(v, 1-i), recurrence.Modular); ok {
			p.Start, p.Step, p.growth = recurrence.Linear(f, f.Arg(phi, l.Entry), recurrence.Modular), added.Start, added.Step
			return p, p.Start.Add(&added.Start, 1) && p.Step.Add(&added.Step, 1)
		}
	}
	return p, false
}

func (p *polynomial) after(e *recurrence.Expander, t ir.Type, count ir.Value) ir.Value {
	linear := e.After(&p.Affine, t, count)
	if p.growth.Is(0) {
		return linear
	}
	one := e.Const(ir.I64, 1) // halve whichever of k and k - 1 is even
	pairs := e.Multiply(e.Apply(ir.OpLShr, count, one), e.Apply(ir.OpOr, e.Add(count, e.SignedConst(ir.I64, -1)), one))
	return e.Add(linear, e.Multiply(e.Convert(pairs, recurrence.Unsigned, t), e.Sum(&p.growth, t)))
}

// isIdle reports whether l does nothing but compute values.
func (o *Optimizer) isIdle(l *nest.Loop) bool {
	return !l.Has(nest.Writes | nest.Stops | nest.Observed | nest.Unique | nest.Convergent)
}

// delete removes a loop that ends, and that leaves nothing behind.
func (o *Optimizer) delete(l *nest.Loop) {
	f := o.F
	if !o.isIdle(l) || len(l.Exits) == 0 || l.Height > 0 && !f.Global.Attrs.Hints.Has(ir.HintMustProgress) {
		return
	}
	target := o.targetOf(l.Exits[0])
	pred := func(exit ir.Edge) int { return int(f.Block(exit.Block).Succs[exit.Index].Index) }
	for _, exit := range l.Exits {
		if o.targetOf(exit) != target || !edit.IsConditional(f.Op(f.Terminator(exit.Block))) {
			return
		}
		for phi := range f.Phis(target) {
			if f.Arg(phi, pred(exit)) != f.Arg(phi, pred(l.Exits[0])) {
				return
			}
		}
	}
	for v := range o.Instrs(l) {
		if o.Escapes(l, v) || f.IsLifetimeMarker(v) {
			return
		}
	}
	if len(o.Recurrences.Trips(l).Tests) == 0 && !o.MustEnd(l) || !o.fireOn(deleteLoop, l) {
		return
	}
	for phi := range f.Phis(target) {
		f.AppendArg(phi, f.Arg(phi, pred(l.Exits[0])))
	}
	bypass := f.SplitEdge(l.Preheader, 0)
	f.RedirectEdge(bypass, 0, target)
	for _, b := range l.Blocks {
		f.BlurRecords(b, bypass)
	}
	o.Changed(l)
	o.Recurrences.Forget()
}
