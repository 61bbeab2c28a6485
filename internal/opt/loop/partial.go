package loop

import (
	"math/bits"
	"slices"

	"github.com/gollc/gollc/internal/analysis/nest"
	"github.com/gollc/gollc/internal/analysis/recurrence"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/opt/edit"
)

// maxFactor bounds the trips that are put together unless a hint asks for more.
const maxFactor = 4

// unrollPartly makes a loop do several trips between one test and the next. A copy of the loop runs first,
// for the trips that are left over.
func (o *Optimizer) unrollPartly(l *nest.Loop) {
	hints := o.Hints(l)
	if !canCopy(l) || hints.Unroll == nest.Forbidden || hints.UnrollFully {
		return
	}
	factor := o.factorFor(l)
	if factor < 2 {
		return
	}
	test := o.latchTest(l)
	if test == nil {
		return
	}
	count, isConstant := test.Constant()
	for isConstant && hints.UnrollCount == 0 && factor > 2 && (count+1)%uint64(factor) != 0 {
		factor--
	}
	isEven := isConstant && (count+1)%uint64(factor) == 0
	if !isEven && (l.Has(nest.Convergent) || hints.NoRuntimeUnroll) || test.Max < uint64(factor) || !o.spend(factor*l.Size) || !o.fireOn(unrollPartly, l) {
		return
	}
	if !isEven {
		o.runLeftOver(l, test, factor)
	}
	o.repeatBody(l, test, factor)
	o.Changed(l)
}

// factorFor returns how many trips to put together.
func (o *Optimizer) factorFor(l *nest.Loop) int {
	const overhead = 3 // the step, the comparison and the branch
	hints, room := o.Hints(l), o.Model.PartialUnroll
	switch {
	case hints.UnrollCount > 0:
		return min(hints.UnrollCount, maxWantedSize/max(l.Size, 1))
	case hints.Unroll == nest.Wanted:
		room = max(room, o.Model.Unroll)
	case l.Height > 0 || len(l.Exits) > 1 || l.Has(nest.Calls|nest.Observed) || o.WeighsSize() || o.isMarked(l.Header, finished) || hints.Vectorize == nest.Forbidden:
		return 0
	case !o.Model.Divergent && o.carriesFloats(l), o.isTail(l): // latency sets its pace, or it is short
		return 0
	}
	return 1 << bits.Len(uint(min(max(room-overhead, 0)/max(l.Size-overhead, 1), maxFactor))) / 2
}

// isTail reports whether l goes on from where an earlier loop stopped, as when a programmer has unrolled that.
func (o *Optimizer) isTail(l *nest.Loop) bool {
	f := o.F
	isLeftOver := func(v ir.Value) bool {
		earlier := o.Of(f.Node(v).Block)
		return earlier != nil && !o.Contains(earlier, l.Header)
	}
	for phi := range f.Phis(l.Header) {
		if start := f.Arg(phi, l.Entry); isLeftOver(start) || f.Op(start) == ir.OpPhi && slices.ContainsFunc(f.Args(start), isLeftOver) {
			return true
		}
	}
	return false
}

// runLeftOver puts a copy of the loop before it, which leaves it a multiple of factor trips.
func (o *Optimizer) runLeftOver(l *nest.Loop, test *recurrence.Test, factor int) {
	f, before := o.F, o.Recurrences.Before(l)
	n, one, zero := f.Const(ir.I32, uint64(factor)), f.Const(ir.I32, 1), f.Zero(ir.I32)
	count := before.Count(test)
	if len(l.Exits) > 1 || l.Has(nest.Stops) { // the loop may end before it tests
		count = before.Apply(ir.OpFreeze, count)
	}
	if factor&(factor-1) != 0 {
		count = before.Apply(ir.OpURem, before.Convert(count, recurrence.Unsigned, ir.I64), f.Const(ir.I64, uint64(factor)))
	}
	extra := before.Apply(ir.OpURem, before.Add(before.Convert(count, recurrence.Unsigned, ir.I32), one), n)
	isNone := before.Compare(ir.EQ, extra, zero)

	entry := f.SplitEdge(l.Preheader, 0)
	o.copier.Start(f)
	header := o.copier.Region(l.Blocks, edit.ToCopy)
	f.Define(f.Terminator(l.Preheader), ir.OpCondBr, 0, isNone)
	f.AddEdge(l.Preheader, header)
	o.copier.Enter(l.Header, l.Entry)
	back := f.Block(header).Preds[0]
	if back.Block == l.Preheader { // constants have shown that the loop never goes round
		return
	}
	latch := f.SplitEdge(back.Block, int(back.Index))

	b := f.BuilderBefore(f.Block(header).First)
	left := b.Emit(ir.OpPhi, ir.I32, 0, extra, extra)
	b = f.BuilderBefore(f.Terminator(latch))
	f.SetArg(left, 0, b.Apply(ir.OpSub, left, one))
	goesOn := f.Bool(false)
	if factor > 2 {
		goesOn = b.Compare(ir.NE, f.Arg(left, 0), zero)
	}
	f.Define(f.Terminator(latch), ir.OpCondBr, 0, goesOn)
	f.AddEdge(latch, entry)
	b = f.BuilderBefore(f.Terminator(entry))
	for phi := range f.Phis(l.Header) {
		f.SetArg(phi, l.Entry, b.Emit(ir.OpPhi, f.Type(phi), 0, f.Arg(phi, l.Entry), f.Arg(o.copier.Value(phi), 0)))
	}
	o.MarkFinished(header)
}

// repeatBody puts copies of the body on the back edge. Only the last one tests.
func (o *Optimizer) repeatBody(l *nest.Loop, test *recurrence.Test, factor int) {
	f := o.F
	const newest = 2 // the header's edge from the last copy
	stays, second := f.Bool(test.Result(f, true)), ir.NoBlock
	for i := 1; i < factor && (i == 1 || len(f.Block(l.Header).Preds) > newest); i++ {
		if i == 1 {
			o.startTrip(l, l.Back)
		} else {
			o.startTrip(l, newest)
		}
		if i < factor-1 {
			o.copier.Map(test.Compare, stays)
		}
		if i == 1 { // the original must keep its back edge while it is being copied
			second = o.copier.Region(l.Blocks, edit.ToOriginal)
		} else {
			o.copyTrip(l, newest)
		}
	}
	f.RedirectEdge(l.Latch, int(f.Block(l.Header).Preds[l.Back].Index), second)
	f.SetArg(f.Terminator(l.Latch), 0, stays)
	o.MarkFinished(l.Header)
}
