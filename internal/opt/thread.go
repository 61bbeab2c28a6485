package opt

import "github.com/gollc/gollc/internal/ir"

// Limits on copying blocks.
const (
	maxThreadingRounds = 3
	maxThreadedSize    = 6
	maxThreadedCases   = 32
)

// ThreadJumps gives an edge its own copy of the small block that it enters, if the edge decides
// that block's branch. It leaves loop headers alone, since that would make loops irreducible.
func (s *Simplifier) ThreadJumps(f *ir.Func) {
	if isConvergent(f) {
		return
	}
	s.prune(f)
	for range maxThreadingRounds {
		changed := false
		for _, b := range s.dom.RPO {
			changed = s.threadBlock(f, b) || changed
		}
		if !changed {
			return
		}
		s.finishCopies(f)
	}
}

func (s *Simplifier) threadBlock(f *ir.Func, b ir.Block) (changed bool) {
	last := f.Terminator(b)
	if len(f.Block(b).Preds) < 2 || !isConditional(f.Op(last)) || s.isHeader[b] ||
		len(f.Block(b).Succs) > maxThreadedCases || !isCopyable(f, b, maxThreadedSize) {
		return false
	}
	for i := len(f.Block(b).Preds) - 1; i >= 0; i-- {
		in := f.Block(b).Preds[i]
		taken := takenEdge(f, f.Op(last), f.Args(last)[1:], evaluate(f, f.Arg(last, 0), b, i, 0))
		if taken == anyEdge || !isSplittable(f, in.Block) || !s.Control.Allow(threadJump, f, last) {
			continue
		}
		if !changed {
			s.demote(f, b)
			changed = true
		}
		inheritRarity(f, in, b, taken)
		keepOnlyEdge(f, s.copyForEdge(f, b, i), taken)
	}
	return changed
}

// inheritRarity marks the edge into b as rare if it is bound to leave b by a rare one.
func inheritRarity(f *ir.Func, in ir.Edge, b ir.Block, taken int) {
	before, after := f.Block(in.Block).Succs, f.Block(b).Succs
	if len(before) == 2 && len(after) == 2 && before[0].Weight == 0 && after[taken].Weight < after[1-taken].Weight/maxBias {
		before[in.Index].Weight, before[1-in.Index].Weight = after[taken].Weight, after[1-taken].Weight
	}
}

// isConvergent reports whether f synchronises GPU threads, which must not be sent down different
// copies of a path.
func isConvergent(f *ir.Func) bool {
	for v := range ir.Value(f.NumValues()) {
		if f.Op(v).IsCall() && f.Call(v).Has(ir.AttrConvergent) {
			return true
		}
	}
	return false
}

// isSplittable reports whether a block can be put on the edges out of b.
func isSplittable(f *ir.Func, b ir.Block) bool {
	op := f.Op(f.Terminator(b))
	return op == ir.OpBr || op == ir.OpInvoke || isConditional(op)
}

func isCopyable(f *ir.Func, b ir.Block, maxSize int) bool {
	for v := f.FirstNonPhi(b); v != f.Terminator(b); v = f.Next(v) {
		if maxSize--; maxSize < 0 || f.Op(v) == ir.OpAlloca || !f.Op(v).IsPure() && !isSimpleAccess(f, v) {
			return false
		}
	}
	return true
}

// demote passes the values that leave b through new allocas, so that b can be copied without
// regard to their users. [Simplifier.finishCopies] restores SSA form.
func (s *Simplifier) demote(f *ir.Func, b ir.Block) {
	for v := range f.Instrs(b) {
		slot := ir.NoValue
		for user, i := range f.Uses(v) {
			at := user
			if n := f.Node(user); n.Op == ir.OpPhi {
				at = f.Terminator(f.Block(n.Block).Preds[i].Block)
			}
			if f.Node(at).Block == b {
				continue
			}
			if slot == ir.NoValue {
				slot = newSlot(f, f.Type(v), 0)
				f.SetName(slot, f.Name(v))
			}
			builder := f.BuilderBefore(at)
			f.SetArg(user, i, builder.Load(f.Type(v), slot, 0))
		}
		if slot != ir.NoValue {
			builder := f.BuilderBefore(f.Terminator(b))
			builder.Store(v, slot, 0)
			s.slots = append(s.slots, slot)
		}
	}
}

// entryBuilder inserts at the start of the entry block, which may be empty for the moment.
func entryBuilder(f *ir.Func) ir.Builder {
	return ir.Builder{Func: f, At: f.Entry(), Before: f.Block(f.Entry()).First}
}

// newSlot adds an alloca to the entry block.
func newSlot(f *ir.Func, t ir.Type, align ir.Align) ir.Value {
	builder := entryBuilder(f)
	return builder.Emit(ir.OpAlloca, ir.Pointer(f.Module.Layout.AllocaSpace), ir.AllocaAux(t, align), f.Const(ir.I32, 1))
}

// copyForEdge leads the edge-th predecessor of a demoted block to a new copy of it.
func (s *Simplifier) copyForEdge(f *ir.Func, b ir.Block, edge int) ir.Block {
	s.copies = ir.Extended(s.copies, f.NumValues())
	copyOf := func(v ir.Value) ir.Value {
		if f.Node(v).Block == b {
			return s.copies[v]
		}
		return v
	}
	builder := ir.Builder{Func: f, At: f.AppendBlock()}
	for v := range f.Instrs(b) {
		n := *f.Node(v)
		if n.Op == ir.OpPhi {
			s.copies[v] = f.Arg(v, edge)
			continue
		}
		s.args, builder.Origin = s.args[:0], n.Origin
		for _, arg := range f.Args(v) {
			s.args = append(s.args, copyOf(arg))
		}
		s.copies[v] = emitCopy(&builder, n, s.args)
	}
	for i, e := range f.Block(b).Succs {
		for phi := range f.Phis(e.Block) {
			f.AppendArg(phi, copyOf(f.Arg(phi, int(e.Index))))
		}
		f.AddEdge(builder.At, e.Block)
		f.Block(builder.At).Succs[i].Weight = e.Weight
	}
	in := f.Block(b).Preds[edge]
	f.RedirectEdge(in.Block, int(in.Index), builder.At)
	return builder.At
}

// emitCopy emits an instruction like n with other arguments, unless they make it constant.
func emitCopy(b *ir.Builder, n ir.Node, args []ir.Value) ir.Value {
	if folded := fold(b.Func, n, args); folded != ir.NoValue {
		return folded
	}
	v := b.Emit(n.Op, n.Type, n.Aux, args...)
	b.Node(v).Flags = n.Flags
	return v
}

func (s *Simplifier) finishCopies(f *ir.Func) {
	if len(s.slots) > 0 {
		s.promoteSlots(f)
	}
	s.reorder(f)
	s.CleanControlFlow(f)
}
