package vectorize

import (
	"cmp"
	"slices"

	"github.com/gollc/gollc/internal/analysis/recurrence"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/opt/edit"
)

// The new blocks stand between the preheader and the scalar loop:
//
//	preheader: too few trips, or a check fails? ────────────┐
//	vector loop, and perhaps a narrower one, each skipped   │
//	  if it has nothing to do                               │
//	all trips done? ──▶ exit                                │
//	resume ◀────────────────────────────────────────────────┘
//	scalar loop ──▶ exit

// handover is a scalar that one loop leaves to the next: that of a phi, or one that is used after them all.
type handover struct {
	v     ir.Value
	isPhi bool
	value ir.Value
}

// weights are those of a branch that leaves, and of the one that goes on.
type weights [2]uint32

var (
	unlikely = weights{1, 8}
	even     = weights{1, 1}
	soon     = weights{1, 3} // of leaving the scalar loop, which has little left to do
)

func (w weights) set(f *ir.Func, b ir.Block, leaves int) {
	succs := f.Block(b).Succs
	succs[leaves].Weight, succs[1-leaves].Weight = 1+w[0], 1+w[1]
}

func (z *Vectorizer) emitLoops() {
	f, l := z.F, z.l
	e := z.Recurrences.Before(l)
	site := f.Sites[f.Node(f.Terminator(l.Latch)).Origin]
	site.Loop = 0 // the hints have been followed
	e.Origin = f.NewSite(site)
	z.forgetVariables(l.Preheader)
	count := e.LeastCount(z.trips, ir.I64)
	total, fewest := count, uint64(cmp.Or(z.tailLanes, z.lanes))
	if !z.needsTail {
		total = e.Add(count, f.Const(ir.I64, 1)) // if that wraps, the scalar loop does it all
	}
	z.TestForEquality(l) // while its guard is still in sight
	resume := f.SplitEdge(l.Preheader, 0)
	z.setUp = &e
	z.listHandovers()
	bypass := z.builderBefore(e.Before)
	bypass.MoveToEnd(f.AppendBlock())
	bypass.Jump(resume)
	z.leaveIf(z.compare(&e.Arithmetic, ir.ULT, total, f.Const(ir.I64, fewest)), bypass.At, unlikely)
	z.emitChecks(count, bypass.At)

	done := z.emitLoop(z.lanes, f.Zero(ir.I64), total, z.tailLanes != 0)
	if z.tailLanes != 0 {
		done = z.emitLoop(z.tailLanes, done, total, true)
	}
	z.resumeScalarLoop(resume, done)
	if !z.needsTail {
		z.skipScalarLoop(z.compare(&e.Arithmetic, ir.EQ, done, total), count)
	}
	i := 0
	for phi := range f.Phis(l.Header) { // not before now, since forms are read off the old starts
		f.SetArg(phi, l.Entry, z.resumed[i])
		i++
	}
	if last := l.Tests[len(l.Tests)-1]; last.Block == l.Latch {
		soon.set(f, l.Latch, int(last.Index))
	}
	z.MarkFinished(l.Header)
}

// compare is like Builder.Compare, but folds constants.
func (z *Vectorizer) compare(b *recurrence.Arithmetic, pred ir.Pred, x, y ir.Value) ir.Value {
	if folded := edit.Fold(z.F, &ir.Node{Op: ir.OpICmp, Type: ir.I1, Aux: uint64(pred)}, []ir.Value{x, y}); folded != ir.NoValue {
		return folded
	}
	return b.Compare(pred, x, y)
}

// leaveIf ends the set-up block with a branch to a target, and goes on in a new block. The caller extends the
// target's phis.
func (z *Vectorizer) leaveIf(condition ir.Value, target ir.Block, odds weights) {
	f, from := z.F, z.setUp.At
	z.advance()
	f.Define(f.Terminator(from), ir.OpCondBr, 0, condition)
	f.AddEdge(from, target)
	f.SwapSuccs(from, 0, 1)
	odds.set(f, from, 0)
}

// advance puts a new block after the set-up block, and makes it that.
func (z *Vectorizer) advance() ir.Block {
	e := z.setUp
	e.At = z.F.SplitEdge(e.At, 0)
	e.Before = z.F.Terminator(e.At)
	z.Loops.Adopt(z.F, z.Loops.Parent(z.l.ID))
	z.F.Node(e.Before).Origin = z.setUp.Origin
	return e.At
}

func (z *Vectorizer) listHandovers() {
	f := z.F
	z.handovers = z.handovers[:0]
	for phi := range f.Phis(z.l.Header) {
		if z.at(phi).role != counter {
			z.handovers = append(z.handovers, handover{phi, true, f.Arg(phi, z.l.Entry)})
		}
	}
	for _, v := range z.results {
		if in := z.at(v); !z.needsTail && !in.inReduction && !z.isAffine(v) {
			z.handovers = append(z.handovers, handover{v, false, f.Poison(f.Type(v))})
		}
	}
}

// forgetVariables says that the variables which the loop assigns are unknown from the end of a block on.
func (z *Vectorizer) forgetVariables(b ir.Block) {
	f := z.F
	for v := range z.Instrs(z.l) {
		for record := range f.Records(v) {
			if record.Assigns() {
				f.AddRecord(record.Unknown(), b, f.Terminator(b))
			}
		}
	}
}

// emitLoop adds a vector loop that goes on from a number of trips, and returns how many are done after it.
func (z *Vectorizer) emitLoop(lanes int, done, total ir.Value, mayBeIdle bool) ir.Value {
	f, e := z.F, z.setUp
	end := f.Const(ir.I64, f.Node(total).Aux&-uint64(lanes))
	if f.Op(total) != ir.OpConst {
		end = e.Apply(ir.OpAnd, total, f.SignedConst(ir.I64, -int64(lanes)))
	}
	before := e.At
	isIdle := f.Bool(false)
	if mayBeIdle {
		isIdle = z.compare(&e.Arithmetic, ir.EQ, done, end)
	}
	preheader, body, after := z.advance(), z.advance(), z.advance()
	join := z.advance()
	f.Define(f.Terminator(before), ir.OpCondBr, 0, isIdle)
	f.AddEdge(before, join)
	f.SwapSuccs(before, 0, 1)
	f.AddEdge(body, body)
	z.MarkFinished(body)

	joiner := *e
	e.At, e.Before = preheader, f.Terminator(preheader)
	z.body = z.builderBefore(f.Terminator(body))
	z.width, z.done = lanes, done
	z.index = z.newPhi(done)
	z.widenBody()
	z.body.Origin = e.Origin
	next := z.body.Add(z.index, f.Const(ir.I64, uint64(lanes)))
	f.Node(next).Flags = ir.NUW
	f.SetArg(z.index, 1, next)
	f.Define(f.Terminator(body), ir.OpCondBr, 0, z.body.Compare(ir.EQ, next, end))

	out := z.builderBefore(f.Terminator(after))
	for i := range z.handovers {
		h := &z.handovers[i]
		h.value = joiner.Emit(ir.OpPhi, f.Type(h.v), 0, z.finalValue(&out, h), h.value)
	}
	*e = joiner
	return end
}

// finalValue returns what a vector loop hands over.
func (z *Vectorizer) finalValue(out *builder, h *handover) ir.Value {
	in, v := z.at(h.v), h.v
	if h.isPhi {
		v = z.F.Arg(v, z.l.Back)
	}
	if !h.isPhi || in.role != reduced {
		return out.extract(z.whole(v), z.lastLane())
	}
	r := &z.reductions[in.index]
	result := r.collect(out, z.whole(v), h.value, z.setUp.Invariant(r.chosen))
	if r.store != ir.NoValue {
		out.Store(result, z.setUp.Invariant(z.F.Arg(r.store, 1)), z.F.Node(r.store).Mem().Align())
	}
	return result
}

// resumeScalarLoop lists the values that start the scalar loop from where the vector loops have stopped, if they have run.
func (z *Vectorizer) resumeScalarLoop(resume ir.Block, done ir.Value) {
	f, b := z.F, z.builderBefore(z.F.Terminator(resume))
	z.resumed = z.resumed[:0]
	for phi := range f.Phis(z.l.Header) {
		start, reached := b.Emit(ir.OpPhi, f.Type(phi), 0), z.valueAfter(phi, true, done)
		for _, e := range f.Block(resume).Preds {
			if e.Block == z.setUp.At {
				f.AppendArg(start, reached)
			} else {
				f.AppendArg(start, f.Arg(phi, z.l.Entry))
			}
		}
		z.resumed = append(z.resumed, start)
	}
}

// valueAfter returns what a value of the scalar loop is after a number of trips, which the vector loops have made.
func (z *Vectorizer) valueAfter(v ir.Value, isPhi bool, trips ir.Value) ir.Value {
	f := z.F
	if i := slices.IndexFunc(z.handovers, func(h handover) bool {
		return h.v == v && h.isPhi == isPhi || !isPhi && h.isPhi && z.at(h.v).role == reduced && f.Arg(h.v, z.l.Back) == v
	}); i >= 0 {
		return z.handovers[i].value
	}
	if isPhi {
		return z.counterAfter(v, trips)
	}
	form, _ := z.Recurrences.Affine(z.l, v, recurrence.Modular)
	return z.setUp.After(&form, f.Type(v), trips)
}

// counterAfter computes what a counter is after a number of trips.
func (z *Vectorizer) counterAfter(phi, trips ir.Value) ir.Value {
	e, step := z.setUp, z.stepOf(phi)
	return e.AddScaled(z.F.Arg(phi, z.l.Entry), 1, e.Multiply(e.Convert(trips, recurrence.Unsigned, z.F.Type(step)), step))
}

func (z *Vectorizer) stepOf(phi ir.Value) ir.Value {
	step, _ := z.Recurrences.StepOf(z.l, phi, recurrence.Modular)
	return z.setUp.Sum(&step, ir.Int(z.F.Module.BitsOf(z.F.Type(phi))))
}

// skipScalarLoop leads to the exit if the vector loops have done everything.
func (z *Vectorizer) skipScalarLoop(isDone, count ir.Value) {
	f, l := z.F, z.l
	exit := f.SplitEdge(l.Latch, int(l.Exits[0].Index))
	f.Node(f.Terminator(exit)).Origin = z.setUp.Origin
	z.Loops.Adopt(f, z.Loops.Parent(l.ID))
	b := z.builderBefore(f.Terminator(exit))
	for _, v := range z.results {
		phi := b.Emit(ir.OpPhi, f.Type(v), 0)
		z.ReplaceOutside(l, v, phi)
		f.SetArgs(phi, v, z.valueAfter(v, false, count))
	}
	z.leaveIf(isDone, exit, even)
}
