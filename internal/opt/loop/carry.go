package loop

import (
	"slices"

	"github.com/gollc/gollc/internal/analysis/alias"
	"github.com/gollc/gollc/internal/analysis/nest"
	"github.com/gollc/gollc/internal/analysis/recurrence"
	"github.com/gollc/gollc/internal/ir"
)

// Limits on carrying.
const (
	maxCarriedTrips = 3
	maxCarriedSize  = 100 // of the loop
)

// carryStores keeps in registers what one trip stores and the next few load, since a trip would else wait for
// memory. It follows the vectoriser, to which such a variable means less than the accesses do.
//
//	a[i] = a[i-1] + x  =>  a[i] = last = last + x
func (o *Optimizer) carryStores(l *nest.Loop) {
	f := o.F
	o.writersOf = nil
	if l.Height > 0 || l.Contents != nest.Writes || l.Size > maxCarriedSize || !o.listWriters(l) {
		return
	}
	for _, store := range o.writers {
		if f.Op(store) != ir.OpStore || !o.RunsAlways(l, f.Node(store).Block) {
			continue
		}
		target, ok := o.sweepOf(l, store)
		for trips := int64(1); ok && trips <= maxCarriedTrips; trips++ {
			load, source := o.findFollower(l, store, &target, trips)
			if ok = load != ir.NoValue && o.fire(carryValue, load); ok {
				o.carry(l, store, load, &source, trips)
			}
		}
	}
}

// sweepOf describes the address of an access that moves by at least its size on each trip.
func (o *Optimizer) sweepOf(l *nest.Loop, access ir.Value) (form recurrence.Affine, ok bool) {
	address, t := o.F.Accessed(access)
	form, ok = o.Recurrences.Affine(l, address, recurrence.Modular)
	step := max(form.Step.Constant, -form.Step.Constant)
	return form, ok && o.F.Type(address) == ir.Ptr && !t.IsComposite() && form.Step.IsConstant() && step >= int64(alias.SizeOf(o.F.Module, t)) && step < ir.MaxObjectSize/maxCarriedTrips
}

// findFollower returns a load that gets what a store wrote some trips before. It looks only in the header,
// whose loads may be made early.
func (o *Optimizer) findFollower(l *nest.Loop, store ir.Value, target *recurrence.Affine, trips int64) (ir.Value, recurrence.Affine) {
	f := o.F
	for load := range f.Instrs(l.Header) {
		if f.Op(load) != ir.OpLoad || f.Type(load) != f.Type(f.Arg(store, 0)) {
			continue
		}
		source, ok := o.sweepOf(l, load)
		if distance, isNear := target.Start.Distance(&source.Start); !ok || !isNear || !source.Step.Equal(&target.Step) || distance != trips*target.Step.Constant {
			continue
		}
		ever := o.Aliases.Throughout(o.Aliases.LocationOf(load), &o.Loops, l.ID)
		if !slices.ContainsFunc(o.writers, func(v ir.Value) bool { return v != store && o.Aliases.MayOverwrite(v, &ever) }) {
			return load, source
		}
	}
	return ir.NoValue, recurrence.Affine{}
}

// carry replaces a load with a phi. Beyond one trip, that takes over from the last one made, which stands first in the header.
func (o *Optimizer) carry(l *nest.Loop, store, load ir.Value, source *recurrence.Affine, trips int64) {
	f, before := o.F, o.Recurrences.Before(l)
	before.Origin = f.WithoutLine(f.Node(load).Origin)
	var args [2]ir.Value
	args[l.Entry], args[l.Back] = before.Load(f.Type(load), before.Address(&source.Start), f.Node(load).Mem().Align()), f.Arg(store, 0)
	top := f.BuilderBefore(f.Block(l.Header).First)
	if trips > 1 {
		args[l.Back] = top.Before
	}
	o.replace(load, top.Emit(ir.OpPhi, f.Type(load), 0, args[:]...))
	l.Size--
}

// carryChoices keeps what a pointer points to beside it, where each trip may choose one that it has just read through:
//
//	if (*best < *p) best = p  =>  if (most < *p) best = p, most = *p
func (o *Optimizer) carryChoices(l *nest.Loop) {
	f := o.F
	if l.Height > 0 || l.Contents != 0 || l.Size > maxCarriedSize {
		return
	}
	for load := range f.Instrs(l.Header) {
		if f.Op(load) != ir.OpLoad || !o.IsHeaderPhi(l, f.Arg(load, 0)) {
			continue
		}
		best := f.Arg(load, 0)
		choice := f.Arg(best, l.Back)
		if f.Op(choice) != ir.OpSelect || f.Node(choice).Block != l.Header || !slices.Contains(f.Args(choice), best) {
			continue
		}
		then, otherwise := o.loadBefore(choice, f.Arg(choice, 1), load), o.loadBefore(choice, f.Arg(choice, 2), load)
		if then == ir.NoValue || otherwise == ir.NoValue || !o.fire(carryValue, load) {
			continue
		}
		f.Merge(then, otherwise)
		f.Merge(otherwise, then)
		before, b := o.Recurrences.Before(l), f.BuilderBefore(choice)
		var args [2]ir.Value
		args[l.Entry], args[l.Back] = before.Load(f.Type(load), f.Arg(best, l.Entry), f.Node(load).Mem().Align()), b.Select(f.Arg(choice, 0), then, otherwise)
		b = f.BuilderBefore(best)
		o.replace(load, b.Emit(ir.OpPhi, f.Type(load), 0, args[:]...))
	}
}

// loadBefore returns a load like another from an address, if one stands before v in its block.
func (o *Optimizer) loadBefore(v, address, like ir.Value) ir.Value {
	for ; v != ir.NoValue && (!o.F.CanMerge(v, like) || o.F.Arg(v, 0) != address); v = o.F.Prev(v) {
	}
	return v
}
