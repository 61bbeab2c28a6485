package loop

import (
	"slices"

	"github.com/gollc/gollc/internal/analysis/alias"
	"github.com/gollc/gollc/internal/analysis/nest"
	"github.com/gollc/gollc/internal/analysis/recurrence"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/opt/edit"
)

// Limits on unrolling.
const (
	maxWantedSize  = 16 << 10 // of what a hint asks for
	maxFreeingGain = 4        // times the usual size, if an array can then leave memory
	maxUncertain   = 4        // trips, if the loop may well make fewer
	maxEarlyTrips  = 15       // a longer loop is left for the vectoriser, unless unrolling helps other passes
	maxPeeledSize  = 48
)

// stage says whether the vectoriser is still to come.
type stage bool

const (
	early stage = true
	late  stage = false
)

// unroller is the part of an [Optimizer] that copies trips.
type unroller struct {
	folds  []bool // by Value: it is a constant, or a constant distance from an invariant, in each copy
	region []ir.Block
}

// Unroll does away with the loops of few trips that the vectoriser has left. It follows [Context.Begin].
func (o *Optimizer) Unroll() Outcome {
	o.outcome = Unchanged
	o.setBudget()
	for range maxRounds {
		changed := false
		for l := range o.Regular() {
			changed = o.unrollFully(l, late) || changed
		}
		if !changed || !o.restart(true) {
			break
		}
	}
	return o.outcome
}

// unrollFully replaces a loop with a copy for each trip.
func (o *Optimizer) unrollFully(l *nest.Loop, when stage) bool {
	if !canCopy(l) || len(l.Tests) == 0 || l.Size > maxWantedSize {
		return false
	}
	if mayBeShort := when == late && l.Height == 0 && l.Size <= o.Model.Unroll/8; !mayBeShort && !o.Recurrences.HasFixedGap(l) && o.Hints(l).Unroll != nest.Wanted {
		return false
	}
	trips := o.Recurrences.Trips(l)
	if trips.Max >= maxWantedSize || !o.isWorthUnrolling(l, trips, when) || !o.fireOn(unrollFully, l) {
		return false
	}
	f := o.F
	for trip := range trips.Max + 1 {
		o.startTrip(l, l.Entry)
		for i := range trips.Tests {
			t := &trips.Tests[i]
			if count, isConstant := t.Constant(); isConstant {
				o.copier.Map(t.Compare, f.Bool(t.Result(f, trip < count)))
			}
		}
		o.copyTrip(l, l.Entry)
		if len(f.Block(l.Header).Preds) == 1 {
			break
		}
	}
	if preds := f.Block(l.Header).Preds; len(preds) == 2 { // the last trip never goes round
		b := ir.Builder{Func: f, At: f.AppendBlock()}
		b.Emit(ir.OpUnreachable, ir.Void, 0)
		f.RedirectEdge(preds[l.Entry].Block, int(preds[l.Entry].Index), b.At)
	}
	o.outcome = Unrolled
	o.Changed(l)
	return true
}

// startTrip begins a copy of the loop for the edge that is its header's pred-th.
func (o *Optimizer) startTrip(l *nest.Loop, pred int) {
	o.copier.Start(o.F)
	for phi := range o.F.Phis(l.Header) {
		o.copier.Map(phi, o.F.Arg(phi, pred))
	}
}

// copyTrip leads that edge through the copy. The copy's back edge, if it has one, takes its place.
func (o *Optimizer) copyTrip(l *nest.Loop, pred int) {
	in := o.F.Block(l.Header).Preds[pred]
	o.F.RedirectEdge(in.Block, int(in.Index), o.copier.Region(l.Blocks, edit.ToOriginal))
}

func (o *Optimizer) isWorthUnrolling(l *nest.Loop, trips *recurrence.Trips, when stage) bool {
	copies, hints := int(trips.Max)+1, o.Hints(l)
	isCertain := slices.ContainsFunc(trips.Tests, func(t recurrence.Test) bool { c, ok := t.Constant(); return ok && c == trips.Max })
	isWanted := hints.Unroll == nest.Wanted && (hints.UnrollCount == 0 || hints.UnrollCount >= copies)
	switch {
	case copies == 1:
		return true
	case isWanted:
		return copies*l.Size <= maxWantedSize && (isCertain || copies <= 2*maxUncertain) && o.spend(copies*l.Size/8)
	case hints.Unroll != nest.Unstated, hints.Vectorize == nest.Wanted && when == early, l.Height > 0 && when == late && !o.Model.Divergent:
		return false
	case !isCertain && (copies > maxUncertain || l.Has(nest.Calls) || when == early || o.isMarked(l.Header, finished)):
		return false
	}
	limit := o.Model.Unroll
	if copies*l.Size > 2*maxFreeingGain*limit {
		return false
	}
	size, frees, looksUp := o.sizeOfCopy(l, trips)
	switch {
	case o.WeighsSize():
		limit = l.Size + 2
	case frees && isCertain:
		limit *= maxFreeingGain
	case l.Has(nest.Calls) || l.Height > 0 && !o.Model.Divergent || !isCertain || o.isMarked(l.Header, finished): // the branches cost little beside the rest
		limit /= 4
	case when == early && !looksUp && copies > maxEarlyTrips && o.Model.VectorBits > 0 && !o.carriesFloats(l):
		return false
	}
	return copies*size <= limit && o.spend(copies*size)
}

// carriesFloats reports whether l has a variable that, without fast math, keeps it from being vectorised.
func (o *Optimizer) carriesFloats(l *nest.Loop) bool {
	for phi := range o.F.Phis(l.Header) {
		if o.F.Type(phi).IsFloat() && !o.F.Node(o.F.Arg(phi, l.Back)).Flags.Has(ir.Reassoc) {
			return true
		}
	}
	return false
}

// spend takes from the function's budget, if that is enough.
func (o *Optimizer) spend(size int) bool {
	if size > o.budget {
		return false
	}
	o.budget -= size
	return true
}

// sizeOfCopy estimates what is left of a trip once its counters are constants. frees says that it then reaches a
// local array at constant offsets, and looksUp that it reads a constant table so.
func (o *Optimizer) sizeOfCopy(l *nest.Loop, trips *recurrence.Trips) (size int, frees, looksUp bool) {
	f := o.F
	o.folds = ir.Extended(o.folds, f.NumValues())
	folds := func(v ir.Value) bool { return f.IsConstant(v) || o.Defines(l, v) && o.folds[v] }
	isNear := func(v ir.Value) bool { return folds(v) || !o.Defines(l, v) }
	for v := range o.Instrs(l) {
		args := f.Args(v)
		switch op := f.Op(v); {
		case op == ir.OpPhi:
			step, isCounter := recurrence.Sum{}, false
			if o.IsHeaderPhi(l, v) && (f.IsConstant(args[l.Entry]) || f.Type(v).IsPtr()) {
				step, isCounter = o.Recurrences.StepOf(l, v, recurrence.Modular)
			}
			o.folds[v] = isCounter && step.IsConstant()
		case op == ir.OpGEP:
			o.folds[v] = isNear(args[0]) && !slices.ContainsFunc(args[1:], func(v ir.Value) bool { return !folds(v) })
		case f.IsSimpleAccess(v):
			at := o.Aliases.LocationOf(v)
			isFixed := o.Defines(l, at.Pointer) && folds(at.Pointer)
			o.folds[v] = isFixed && op == ir.OpLoad && f.Op(at.Object()) == ir.OpGlobal && o.Aliases.IsConstant(&at)
			looksUp = looksUp || o.folds[v]
			if o.Defines(l, at.Pointer) && f.Op(at.Object()) == ir.OpAlloca && (isFixed || o.Model.Divergent) && o.fitsRegisters(at.Object()) {
				frees = true
				continue
			}
		default:
			isTest := slices.ContainsFunc(trips.Tests, func(t recurrence.Test) bool { _, ok := t.Constant(); return ok && t.Compare == v })
			o.folds[v] = isTest || (op.IsPure() || edit.IsConditional(op)) && !slices.ContainsFunc(args, func(v ir.Value) bool { return !folds(v) })
		}
		if !o.folds[v] {
			size += nest.SizeOf(f, v)
		}
	}
	return max(size, 1), frees, looksUp
}

// fitsRegisters reports whether a local array could leave memory, and is about small enough to gain by that.
func (o *Optimizer) fitsRegisters(alloca ir.Value) bool {
	const bytesPerRegister = 16
	size, ok := alias.ObjectSize(o.F, alloca)
	return ok && size <= int64(bytesPerRegister*o.Model.Registers) && !o.Aliases.Escapes(alloca)
}

// peel copies the first trip of a loop, if the others then have less to decide.
func (o *Optimizer) peel(l *nest.Loop) bool {
	if l.Height > 0 || l.Size > maxPeeledSize || !canCopy(l) || l.Has(nest.Convergent|nest.Calls) || o.WeighsSize() ||
		o.isMarked(l.Header, peeled) || !o.firstTripDiffers(l) || o.Hints(l).Unroll != nest.Unstated || !o.spend(l.Size) || !o.fireOn(peelLoop, l) {
		return false
	}
	o.copier.ForEdge(o.F, l.Blocks, l.Entry)
	o.mark(l.Header, peeled)
	o.Changed(l)
	return true
}

// firstTripDiffers looks for a flag that is settled after one trip, or a test for a counter's start.
func (o *Optimizer) firstTripDiffers(l *nest.Loop) bool {
	f := o.F
	for phi := range f.Phis(l.Header) {
		start, next := f.Arg(phi, l.Entry), f.Arg(phi, l.Back)
		if !o.Defines(l, next) && next != start && (f.IsConstant(next) || l.Size <= maxPeeledSize/4) {
			return true
		}
		if f.Op(next) != ir.OpAdd || f.Arg(next, 0) != phi || f.Node(next).Flags == 0 || f.Op(f.Arg(next, 1)) != ir.OpConst {
			continue
		}
		for user := range f.Uses(phi) {
			if n := f.Node(user); n.Op == ir.OpICmp && n.Pred().IsEquality() && f.Arg(user, 1) == start && o.Defines(l, user) {
				return true
			}
		}
	}
	return false
}
