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

// unrollPartly makes a loop do several trips between one test and the next. A copy of the loop follows,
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
	// A GPU's loop that strides over a grid makes a trip or two.
	if test == nil || uint64(factor) > test.Type.Mask() || o.Model.Divergent && test.Divisor > 1 && hints.Unroll != nest.Wanted {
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
	if isEven {
		o.repeatBody(l, test, factor)
	} else {
		whole, rest := o.addLeftOver(l, test, factor)
		o.repeatBody(l, test, factor)
		if len(o.F.Block(l.Header).Preds) == 2 {
			o.countRounds(l, whole, factor, rest)
		}
	}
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
	case o.isTail(l): // it is short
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

// addLeftOver puts a copy of the loop beside it, which is entered if there are fewer trips than factor. It returns
// the trips that whole rounds make, and the copy's preheader.
func (o *Optimizer) addLeftOver(l *nest.Loop, test *recurrence.Test, factor int) (whole ir.Value, rest ir.Block) {
	f, before := o.F, o.Recurrences.Before(l)
	count := before.Count(test)
	if len(l.Exits) > 1 || !o.FinishesTrips(l) { // the loop may end before it tests
		count = before.Apply(ir.OpFreeze, count)
	}
	n, most := f.Const(test.Type, uint64(factor)), f.Const(test.Type, uint64(factor-1))
	isShort := before.Compare(ir.ULT, count, most)
	if factor&(factor-1) == 0 {
		whole = before.Apply(ir.OpAnd, before.Add(count, f.Const(test.Type, 1)), f.SignedConst(test.Type, -int64(factor)))
	} else { // count + 1 may wrap
		whole = before.Add(before.Scale(before.Apply(ir.OpUDiv, before.AddScaled(count, -1, most), n), int64(factor)), n)
	}

	o.copier.Start(f)
	header := o.copier.Region(l.Blocks, edit.ToCopy)
	if latch := o.copier.Block(l.Latch); latch != ir.NoBlock {
		branch := f.Node(f.Terminator(latch))
		site := f.Sites[branch.Origin]
		site.StaysRolled = true
		branch.Origin = f.NewSite(site)
	}
	b := ir.Builder{Func: f, At: f.AppendBlock(), Origin: before.Origin}
	for phi := range f.Phis(l.Header) {
		f.AppendArg(o.copier.Value(phi), b.Emit(ir.OpPhi, f.Type(phi), 0, f.Arg(phi, l.Entry)))
	}
	b.Jump(header)
	f.SplitEdge(l.Preheader, 0)
	f.Define(f.Terminator(l.Preheader), ir.OpCondBr, 0, isShort)
	f.AddEdge(l.Preheader, b.At)
	f.SwapSuccs(l.Preheader, 0, 1)
	o.MarkFinished(header)
	return whole, b.At
}

// countRounds makes an unrolled loop go round until it has made its whole rounds. Only then does it make its own
// test, which leads on to the trips that are left over.
func (o *Optimizer) countRounds(l *nest.Loop, whole ir.Value, factor int, rest ir.Block) {
	f := o.F
	back := f.Block(l.Header).Preds[l.Back]
	b := f.BuilderBefore(f.Terminator(back.Block))
	after := f.SplitBlock(b.Before)
	restPhi := f.Block(rest).First
	for phi := range f.Phis(l.Header) {
		f.AppendArg(restPhi, f.Arg(phi, l.Back))
		f.AppendArg(phi, f.Arg(phi, l.Back))
		restPhi = f.Next(restPhi)
	}
	top := f.BuilderBefore(f.Block(l.Header).First)
	left := top.Emit(ir.OpPhi, f.Type(whole), 0, whole, whole, whole)
	b.MoveToEnd(back.Block)
	next := b.Apply(ir.OpAdd, left, f.SignedConst(f.Type(whole), -int64(factor)))
	f.SetArg(left, 2, next)
	b.Branch(b.Compare(ir.NE, next, f.Zero(f.Type(whole))), l.Header, after)
	f.RedirectEdge(after, int(back.Index), rest)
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
