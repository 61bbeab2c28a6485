package loop

import (
	"slices"

	"github.com/gollc/gollc/internal/analysis"
	"github.com/gollc/gollc/internal/analysis/nest"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/opt/edit"
)

// Limits on unswitching.
const (
	maxUnswitchedPrefix = 12 // instructions up to an exit that are copied before the loop
	maxUnswitchedSize   = 32 // of a loop that is copied whole
)

// unswitchExits tests before the loop the exits that the first trip decides. What leads up to them has no
// effects, so a copy of it can run first, and the loop then starts over.
func (o *Optimizer) unswitchExits(l *nest.Loop) bool {
	f := o.F
	length, room := 0, maxUnswitchedPrefix
	for i, exit := range l.Tests {
		if exit.Block != l.Blocks[i] || exit.Block == l.Latch {
			break
		}
		for v := range f.Instrs(exit.Block) {
			room -= nest.SizeOf(f, v)
			if nest.ContentsOf(f, v) != 0 || f.IsLifetimeMarker(v) {
				room = -1
			}
		}
		if room < 0 || i > 0 && len(f.Block(exit.Block).Preds) > 1 {
			break
		}
		if o.isInvariantExit(l, exit) {
			length = i + 1
		}
	}
	if length == 0 || !o.fireOn(unswitchExit, l) {
		return false
	}
	// The copy needs a last block of its own, from which to lead into the loop.
	last := l.Tests[length-1]
	bridge := f.SplitEdge(last.Block, 1-int(last.Index))
	o.region = append(append(o.region[:0], l.Blocks[:length]...), bridge)
	entry := f.SplitEdge(l.Preheader, 0)
	o.copier.Start(f)
	for phi := range f.Phis(l.Header) {
		o.copier.Map(phi, f.Arg(phi, l.Entry))
	}
	f.RedirectEdge(l.Preheader, 0, o.copier.Region(o.region, edit.ToOriginal))
	if copied := o.copier.Block(bridge); copied != ir.NoBlock {
		f.RedirectEdge(copied, 0, entry)
	}
	for _, exit := range l.Tests[:length] {
		if o.isInvariantExit(l, exit) {
			f.SetArg(f.Terminator(exit.Block), 0, f.Bool(exit.Index == 1))
		}
	}
	o.Changed(l)
	return true
}

func (o *Optimizer) isInvariantExit(l *nest.Loop, exit ir.Edge) bool {
	condition := o.F.Arg(o.F.Terminator(exit.Block), 0)
	return o.F.Op(condition) != ir.OpConst && o.IsInvariant(l, condition)
}

// unswitch makes two copies of a small loop, one for each result of a condition that does not change in it.
func (o *Optimizer) unswitch(l *nest.Loop) bool {
	f := o.F
	if l.Height > 0 || l.Size > min(maxUnswitchedSize, o.budget) || !canCopy(l) || l.Has(nest.Calls|nest.Convergent) ||
		o.Model.Divergent || o.WeighsSize() || o.isMarked(l.Header, unswitched) {
		return false
	}
	condition := ir.NoValue
	for _, b := range l.Blocks {
		if branch := f.Terminator(b); f.Op(branch) == ir.OpCondBr && o.RunsAlways(l, b) && condition == ir.NoValue {
			condition = o.invariantPart(l, f.Arg(branch, 0))
		}
	}
	if condition == ir.NoValue || !o.fireOn(unswitchLoop, l) {
		return false
	}
	o.budget -= l.Size
	before := o.Recurrences.Before(l)
	choice := before.Apply(ir.OpFreeze, before.Invariant(condition)) // the loop might never have branched on it
	o.copier.Start(f)
	o.copier.Map(condition, f.Bool(false))
	other := o.copier.Region(l.Blocks, edit.ToCopy)
	f.Define(f.Terminator(l.Preheader), ir.OpCondBr, 0, choice)
	f.AddEdge(l.Preheader, other)
	o.copier.Enter(l.Header, l.Entry)
	for v := range o.Instrs(l) {
		if i := slices.Index(f.Args(v), condition); i >= 0 && f.Op(v) != ir.OpPhi {
			f.SetArg(v, i, f.Bool(true))
		}
	}
	o.mark(l.Header, unswitched)
	o.mark(other, unswitched)
	o.Changed(l)
	return true
}

// invariantPart returns a condition if it is invariant, or else an invariant operand that may decide it, or NoValue.
func (o *Optimizer) invariantPart(l *nest.Loop, condition ir.Value) ir.Value {
	f := o.F
	candidates := [3]ir.Value{condition}
	if x, y, _, ok := analysis.Connective(f, condition); ok {
		candidates[1], candidates[2] = x, y
	}
	for _, v := range candidates {
		if !f.IsConstant(v) && o.IsInvariant(l, v) {
			return v
		}
	}
	return ir.NoValue
}
