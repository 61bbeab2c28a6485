package loop

import (
	"slices"

	"github.com/gollc/gollc/internal/analysis"
	"github.com/gollc/gollc/internal/analysis/nest"
	"github.com/gollc/gollc/internal/analysis/recurrence"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/opt/edit"
)

// Limits on the work for counters.
const (
	maxWidenedDepth = 5
	maxCounters     = 12 // that are compared with each other
)

func (o *Optimizer) simplifyCounters(l *nest.Loop) {
	o.replaceLaggards(l)
	o.replaceFollowers(l)
	if !o.Model.Divergent { // a GPU's registers are narrow
		o.widen(l)
	}
	o.mergeCounters(l)
	o.replaceExitValues(l)
}

// widen computes in 64 bits the narrow counters that l would otherwise extend on each trip. A narrow
// instruction that has been widened is replaced by a truncation, whose flags say what it keeps.
func (o *Optimizer) widen(l *nest.Loop) {
	f := o.F
	hasNarrow := false
	for phi := range f.Phis(l.Header) {
		t := f.Type(phi)
		hasNarrow = hasNarrow || t == ir.I32 || t == ir.I16 || t == ir.I8
	}
	if !hasNarrow {
		return
	}
	o.values = o.values[:0]
	for v := range o.Instrs(l) {
		if op := f.Op(v); (op == ir.OpSExt || op == ir.OpZExt) && f.Type(v) == ir.I64 || op == ir.OpGEP && f.Type(v) == ir.Ptr {
			o.values = append(o.values, v)
		}
	}
	for _, v := range o.values {
		switch f.Op(v) {
		case ir.OpGEP:
			for i := range f.Args(v) {
				if index := f.Arg(v, i); i > 0 && f.Type(index).Bits() < 64 && o.canWiden(l, index, recurrence.Signed, 0) && o.fire(widenCounter, v) {
					f.SetArg(v, i, o.widened(l, index, recurrence.Signed, v))
				}
			}
		case ir.OpSExt, ir.OpZExt:
			r := recurrence.ExtendedReading(f, v)
			if f.Node(v).Flags.Has(ir.NNeg) && !o.canWiden(l, f.Arg(v, 0), r, 0) {
				r = recurrence.Signed + recurrence.Unsigned - r
			}
			if o.canWiden(l, f.Arg(v, 0), r, 0) && o.fire(widenCounter, v) {
				o.replace(v, o.widened(l, f.Arg(v, 0), r, v))
			}
		}
	}
	o.Recurrences.Forget()
}

// isExact reports whether v is arithmetic that an extension can be moved through.
func isExact(f *ir.Func, v ir.Value, r recurrence.Reading) bool {
	switch n := f.Node(v); n.Op {
	case ir.OpAdd, ir.OpSub, ir.OpMul:
		return n.Flags.Has(r.Flag())
	case ir.OpShl:
		return n.Flags.Has(r.Flag()) && f.Op(f.Arg(v, 1)) == ir.OpConst
	case ir.OpOr:
		return n.Flags.Has(ir.Disjoint)
	}
	return false
}

func isNarrowed(f *ir.Func, v ir.Value, r recurrence.Reading) bool {
	return f.Op(v) == ir.OpTrunc && f.Node(v).Flags.Has(r.Flag()) && f.Type(f.Arg(v, 0)) == ir.I64
}

// canWiden reports whether v follows a counter of l by exact arithmetic.
func (o *Optimizer) canWiden(l *nest.Loop, v ir.Value, r recurrence.Reading, depth int) bool {
	f := o.F
	switch {
	case !o.Defines(l, v):
		return false
	case o.IsHeaderPhi(l, v):
		next := f.Arg(v, l.Back)
		return isExact(f, next, r) && (f.Op(next) == ir.OpAdd || f.Op(next) == ir.OpSub) && f.Arg(next, 0) == v && o.IsInvariant(l, f.Arg(next, 1))
	case isExact(f, v, r):
		return depth < maxWidenedDepth && (o.canWiden(l, f.Arg(v, 0), r, depth+1) || o.canWiden(l, f.Arg(v, 1), r, depth+1))
	}
	return isNarrowed(f, v, r)
}

// widened returns the extension of v, for a user.
func (o *Optimizer) widened(l *nest.Loop, v ir.Value, r recurrence.Reading, user ir.Value) ir.Value {
	f := o.F
	switch {
	case isNarrowed(f, v, r):
		return f.Arg(v, 0)
	case o.IsInvariant(l, v):
		before := o.Recurrences.Before(l)
		return before.Convert(before.Invariant(v), r, ir.I64)
	case !o.canWiden(l, v, r, 0):
		b := f.BuilderBefore(user)
		return b.Cast(r.Extension(), v, ir.I64)
	case f.Op(v) == ir.OpPhi:
		return o.widenPhi(l, v, r)
	}
	if phi := f.Arg(v, 0); o.IsHeaderPhi(l, phi) && f.Arg(phi, l.Back) == v && o.canWiden(l, phi, r, 0) {
		return f.Arg(o.widenPhi(l, phi, r), l.Back)
	}
	x := o.widened(l, f.Arg(v, 0), r, v)
	y := o.widened(l, f.Arg(v, 1), r, v)
	b, n := f.BuilderBefore(v), *f.Node(v)
	wide := b.Apply(n.Op, x, y)
	f.Node(wide).Flags = n.Flags & (r.Flag() | ir.Disjoint)
	narrow(&b, v, wide, r.Flag())
	return wide
}

func (o *Optimizer) widenPhi(l *nest.Loop, phi ir.Value, r recurrence.Reading) ir.Value {
	f, before := o.F, o.Recurrences.Before(l)
	next := f.Arg(phi, l.Back)
	start, step := before.Convert(f.Arg(phi, l.Entry), r, ir.I64), before.Convert(before.Invariant(f.Arg(next, 1)), r, ir.I64)
	b, flags := f.BuilderBefore(phi), r.Flag()
	if op := f.Op(next); analysis.IsNonNegative(f, f.Arg(phi, l.Entry)) && analysis.IsNonNegative(f, f.Arg(next, 1)) &&
		(op == ir.OpAdd && f.Node(next).Flags.Has(ir.NSW) || op == ir.OpSub && f.Node(next).Flags.Has(ir.NUW)) {
		flags = ir.NSW | ir.NUW // it is never negative, so both readings agree
	}
	wide := b.Emit(ir.OpPhi, ir.I64, 0, start, start)
	b = f.BuilderBefore(next)
	wideNext := b.Apply(f.Op(next), wide, step)
	f.Node(wideNext).Flags = flags | ir.NSW
	f.SetArg(wide, l.Back, wideNext)
	narrow(&b, next, wideNext, flags)
	b.At, b.Before = l.Header, f.FirstNonPhi(l.Header)
	narrow(&b, phi, wide, flags)
	return wide
}

// narrow replaces v with the truncation of its wide twin.
func narrow(b *ir.Builder, v, wide ir.Value, flags ir.Flags) {
	truncated := b.Cast(ir.OpTrunc, wide, b.Type(v))
	b.Node(truncated).Flags = flags
	b.SetName(wide, b.Name(v))
	edit.Replace(b.Func, v, truncated)
}

// replaceLaggards computes from a counter the phis that hold its value of the trip before. Rotating
// `for (i = 0; i + 1 < n; i++)` leaves i so.
func (o *Optimizer) replaceLaggards(l *nest.Loop) {
	f := o.F
	for phi := range f.Phis(l.Header) {
		leader, t := f.Arg(phi, l.Back), f.Type(phi)
		if leader == phi || !o.IsHeaderPhi(l, leader) || t != ir.Ptr && recurrence.WidthOf(f, t) == 0 {
			continue
		}
		// The latch must test the next value, so that the leader is never poison where the phi was not.
		first, next, start := f.Arg(leader, l.Entry), f.Arg(leader, l.Back), f.Arg(phi, l.Entry)
		if !isStepFrom(f, next, leader) || !o.isTested(l, next) {
			continue
		}
		step, _ := f.ConstInt(f.Arg(next, 1))
		isFixed := t != ir.Ptr && f.Op(first) == ir.OpConst && f.Op(start) == ir.OpConst && first == f.Const(t, f.Node(start).Aux+uint64(step))
		if !isFixed && (!isStepFrom(f, first, start) || f.Arg(first, 1) != f.Arg(next, 1) || f.IsConstant(first)) || !o.fire(mergeCounters, phi) {
			continue
		}
		b := f.BuilderBefore(f.FirstNonPhi(l.Header))
		behind := b.Emit(f.Op(next), t, f.Node(next).Aux, leader, f.SignedConst(f.Type(f.Arg(next, 1)), -step))
		if !isFixed {
			f.Node(first).Flags = 0
		} else if step > 0 && analysis.IsNonNegative(f, first) {
			f.Node(behind).Flags = f.Node(next).Flags & ir.NSW
		}
		o.replace(phi, behind)
	}
}

// replaceFollowers computes from a counter the phis that keep a fixed distance from it. Rotating
// `for (i = 0; i + 2 < n; i += 3)` leaves i + 2 so.
func (o *Optimizer) replaceFollowers(l *nest.Loop) {
	f := o.F
	for phi := range f.Phis(l.Header) {
		first, next := f.Arg(phi, l.Entry), f.Arg(phi, l.Back)
		if f.Op(next) != ir.OpAdd || f.Op(f.Arg(next, 1)) != ir.OpConst || f.Op(f.Arg(next, 0)) != ir.OpAdd || recurrence.WidthOf(f, f.Type(phi)) == 0 {
			continue
		}
		counter, distance, flags := f.Arg(f.Arg(next, 0), 0), f.Arg(next, 1), f.Node(next).Flags
		if counter == phi || !o.IsHeaderPhi(l, counter) || f.Arg(counter, l.Back) != f.Arg(next, 0) {
			continue
		}
		switch start := f.Arg(counter, l.Entry); {
		case isStepFrom(f, first, start) && f.Arg(first, 1) == distance:
			flags &= f.Node(first).Flags
		case f.Op(start) != ir.OpConst || first != f.Const(f.Type(phi), f.Node(start).Aux+f.Node(distance).Aux):
			continue
		case !analysis.IsNonNegative(f, start) || !analysis.IsNonNegative(f, distance) || !analysis.IsNonNegative(f, first):
			flags = 0
		}
		if o.fire(mergeCounters, phi) {
			b := f.BuilderBefore(f.FirstNonPhi(l.Header))
			ahead := b.Apply(ir.OpAdd, counter, distance)
			f.Node(ahead).Flags = flags
			o.replace(phi, ahead)
		}
	}
}

// isStepFrom reports whether v adds a constant to x, in bytes if that is a pointer.
func isStepFrom(f *ir.Func, v, x ir.Value) bool {
	n := f.Node(v)
	isSum := n.Op == ir.OpAdd || n.Op == ir.OpGEP && n.SourceType() == ir.I8 && len(f.Args(v)) == 2 && f.Type(f.Arg(v, 1)) == ir.I64
	return isSum && f.Arg(v, 0) == x && f.Op(f.Arg(v, 1)) == ir.OpConst
}

// mergeCounters replaces each counter that always equals the one that the latch tests, or its low bits.
func (o *Optimizer) mergeCounters(l *nest.Loop) {
	f := o.F
	o.values = o.values[:0]
	for phi := range f.Phis(l.Header) {
		if next := f.Arg(phi, l.Back); len(o.values) < maxCounters && (f.Op(next) == ir.OpAdd || f.Op(next) == ir.OpGEP) && len(f.Args(next)) == 2 && f.Arg(next, 0) == phi {
			o.values = append(o.values, phi)
		}
	}
	for _, kept := range o.values {
		for _, gone := range o.values {
			if kept != gone && f.Op(kept) == ir.OpPhi && f.Op(gone) == ir.OpPhi && o.canStandFor(l, kept, gone) && o.fire(mergeCounters, gone) {
				o.merge(l, kept, gone)
			}
		}
	}
}

func (o *Optimizer) canStandFor(l *nest.Loop, kept, gone ir.Value) bool {
	f := o.F
	ours, theirs := f.Arg(kept, l.Back), f.Arg(gone, l.Back)
	isSame := func(x, y ir.Value) bool {
		return x == y || f.Op(x) == ir.OpConst && f.Op(y) == ir.OpConst && f.Node(x).Aux&f.Type(y).Mask() == f.Node(y).Aux
	}
	if f.Op(ours) != f.Op(theirs) || f.Node(ours).Aux != f.Node(theirs).Aux || recurrence.WidthOf(f, f.Type(kept)) == 0 || f.Type(gone).IsVector() ||
		!isSame(f.Arg(kept, l.Entry), f.Arg(gone, l.Entry)) || !isSame(f.Arg(ours, 1), f.Arg(theirs, 1)) {
		return false
	}
	if f.Type(kept) == f.Type(gone) {
		return f.Type(f.Arg(ours, 1)) == f.Type(f.Arg(theirs, 1)) && (o.isTested(l, ours) || f.Node(theirs).Flags.Has(f.Node(ours).Flags))
	}
	return f.Type(kept).Bits() > f.Type(gone).Bits() && o.isTested(l, ours) && !o.isTested(l, theirs)
}

// isTested reports whether the latch branches on a comparison of v, which is then never poison on the way round.
func (o *Optimizer) isTested(l *nest.Loop, v ir.Value) bool {
	f, branch := o.F, o.F.Terminator(l.Latch)
	return f.Op(branch) == ir.OpCondBr && f.Op(f.Arg(branch, 0)) == ir.OpICmp && slices.Contains(f.Args(f.Arg(branch, 0)), v)
}

func (o *Optimizer) merge(l *nest.Loop, kept, gone ir.Value) {
	f := o.F
	ours, theirs := f.Arg(kept, l.Back), f.Arg(gone, l.Back)
	if f.Type(kept) == f.Type(gone) && len(l.Exits) == 1 && l.Exits[0].Block == l.Latch && o.FinishesTrips(l) && !o.Defines(l, f.Arg(ours, 1)) {
		f.Unlink(ours) // so that it comes before the users of both
		f.Insert(ours, l.Header, f.FirstNonPhi(l.Header))
		o.replace(theirs, ours)
	}
	b := f.BuilderBefore(f.FirstNonPhi(l.Header))
	o.replace(gone, b.Cast(ir.OpTrunc, kept, f.Type(gone)))
}
