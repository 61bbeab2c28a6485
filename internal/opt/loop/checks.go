package loop

import (
	"slices"

	"github.com/gollc/gollc/internal/analysis/nest"
	"github.com/gollc/gollc/internal/analysis/recurrence"
	"github.com/gollc/gollc/internal/ir"
)

// maxProofs bounds the instructions of one loop that are tried.
const maxProofs = 256

// useRanges simplifies the instructions of l that the ranges of counters decide: comparisons, overflow
// checks and signed operations. It also marks narrow arithmetic that cannot wrap, so that it can be widened.
// Nothing is erased before the end, so that what is known of the loop stays true.
func (o *Optimizer) useRanges(l *nest.Loop) {
	f := o.F
	if l.IsStale {
		return
	}
	o.values = o.values[:0]
	proofs, decidesBranch := 0, false
	for _, b := range l.Blocks {
		for v := f.FirstNonPhi(b); v != ir.NoValue && o.Of(b) == l && proofs < maxProofs; v = f.Next(v) {
			if !o.mayGain(l, v) || !o.dependsOnCounters(l, v) {
				continue
			}
			proofs++
			if better := o.simplifyByRange(l, v); better != ir.NoValue {
				decidesBranch = decidesBranch || f.Type(better) == ir.I1 || f.Type(better).IsComposite()
				f.ReplaceUses(v, better)
				o.values = append(o.values, v)
			}
		}
	}
	for _, v := range o.values {
		o.EraseIfDead(v)
		o.Recurrences.Forget()
	}
	if decidesBranch {
		o.Changed(l)
	}
}

// mayGain reports whether simplifyByRange has a rule for v.
func (o *Optimizer) mayGain(l *nest.Loop, v ir.Value) bool {
	f := o.F
	switch n := f.Node(v); n.Op {
	case ir.OpICmp:
		return f.Op(f.Terminator(l.Latch)) != ir.OpCondBr || f.Arg(f.Terminator(l.Latch), 0) != v || len(l.Exits) > 1
	case ir.OpAdd, ir.OpSub, ir.OpMul, ir.OpShl:
		return n.Type.Bits() < 64 && !n.Flags.Has(ir.NSW|ir.NUW)
	case ir.OpSDiv, ir.OpSRem, ir.OpURem, ir.OpSMin, ir.OpSMax, ir.OpUMin, ir.OpUMax:
		return true
	default:
		op, _ := recurrence.Unchecked(n.Op)
		return op != ir.OpInvalid
	}
}

// dependsOnCounters is a quick test for whether counters may decide v: some operand follows one, and no
// other is simply loaded on each trip.
func (o *Optimizer) dependsOnCounters(l *nest.Loop, v ir.Value) (depends bool) {
	for _, arg := range o.F.Args(v) {
		if o.followsCounter(arg, 0) {
			depends = true
		} else if op := o.F.Op(arg); o.Defines(l, arg) && (!op.IsPure() || op == ir.OpPhi) {
			return false
		}
	}
	return depends
}

// followsCounter is a quick test for whether v is computed from a counter.
func (o *Optimizer) followsCounter(v ir.Value, depth int) bool {
	const maxDepth = 4
	f := o.F
	n := f.Node(v)
	l := o.Of(n.Block)
	if l == nil || recurrence.WidthOf(f, n.Type) == 0 && !n.Type.IsComposite() {
		return false
	}
	switch unchecked, _ := recurrence.Unchecked(n.Op); {
	case n.Op == ir.OpPhi:
		if n.Block != l.Header || !l.IsRegular() {
			return false
		}
		next := f.Arg(v, l.Back)
		if f.Op(next) == ir.OpExtractValue {
			next = f.Arg(next, 0)
		}
		return f.Op(next).IsPure() && f.Op(next) != ir.OpPhi && f.Op(next) != ir.OpSelect &&
			!slices.ContainsFunc(f.Args(next), func(arg ir.Value) bool { return o.Defines(l, arg) && !f.Op(arg).IsPure() })
	case depth == maxDepth:
		return false
	case n.Op.IsBinary(), n.Op.IsCast(), n.Op == ir.OpGEP, n.Op == ir.OpExtractValue, unchecked != ir.OpInvalid:
		return slices.ContainsFunc(f.Args(v), func(arg ir.Value) bool { return o.followsCounter(arg, depth+1) })
	}
	return false
}

// simplifyByRange returns what can stand for v, or NoValue. It may also change v without changing its value.
func (o *Optimizer) simplifyByRange(l *nest.Loop, v ir.Value) ir.Value {
	f := o.F
	n, x, y := *f.Node(v), f.Arg(v, 0), f.Arg(v, 1)
	holds := func(pred ir.Pred, x, y ir.Value) bool { return o.Recurrences.Holds(n.Block, pred, x, y) }
	switch n.Op {
	case ir.OpICmp:
		for _, result := range o.likelyResults(l, v) {
			if pred := n.Pred(); (result && holds(pred, x, y) || !result && holds(pred.Inverse(), x, y)) && o.fire(decideByCounter, v) {
				return f.Bool(result)
			}
		}
	case ir.OpAdd, ir.OpSub, ir.OpMul, ir.OpShl:
		o.proveNoWrap(l, v)
	case ir.OpSDiv, ir.OpSRem:
		if zero := f.Zero(n.Type); holds(ir.SGE, y, zero) && holds(ir.SGE, x, zero) && o.fire(decideByCounter, v) {
			f.Define(v, n.Op.Unsigned(), 0, x, y)
		}
	case ir.OpURem:
		if holds(ir.ULT, x, y) && o.fire(decideByCounter, v) {
			return x
		}
	case ir.OpSMin, ir.OpSMax, ir.OpUMin, ir.OpUMax:
		pred := n.Op.ChoosesFirst()
		for i, arg := range [...]ir.Value{x, y} {
			if holds(pred, arg, f.Arg(v, 1-i)) && o.fire(decideByCounter, v) {
				return arg
			}
		}
	default:
		if op, r := recurrence.Unchecked(n.Op); o.Recurrences.Fits(n.Block, op, f.Args(v), r) && o.fire(decideByCounter, v) {
			return withoutOverflow(f, v, op, r.Flag())
		}
	}
	return ir.NoValue
}

var bothResults = [...]bool{true, false}

// likelyResults lists the results of a comparison that are worth proving. One that ends the loop can hardly be sure to.
func (o *Optimizer) likelyResults(l *nest.Loop, compare ir.Value) []bool {
	for _, exit := range l.Tests {
		if o.F.Arg(o.F.Terminator(exit.Block), 0) == compare {
			return bothResults[1-exit.Index:][:1]
		}
	}
	return bothResults[:]
}

// withoutOverflow returns the result of an operation with an overflow check that never fails.
func withoutOverflow(f *ir.Func, v ir.Value, op ir.Op, flags ir.Flags) ir.Value {
	b := f.BuilderBefore(v)
	parts := [...]ir.Value{b.Apply(op, f.Args(v)...), f.Bool(false)}
	f.Node(parts[0]).Flags = flags
	for user := range f.Uses(v) {
		if f.Op(user) == ir.OpExtractValue {
			f.ReplaceUses(user, parts[f.Indices(user)[0]])
		}
	}
	return b.Emit(ir.OpInsertValue, f.Type(v), f.AddIndices([]int32{0}), f.Zero(f.Type(v)), parts[0])
}

// proveNoWrap gives narrow arithmetic the flags that an extension of it needs.
func (o *Optimizer) proveNoWrap(l *nest.Loop, v ir.Value) {
	f := o.F
	n := *f.Node(v)
	isStep := o.IsHeaderPhi(l, f.Arg(v, 0)) && f.Arg(f.Arg(v, 0), l.Back) == v
	for _, r := range [...]recurrence.Reading{recurrence.Signed, recurrence.Unsigned} {
		if n.Flags.Has(r.Flag()) || !o.isExtended(v, r, 0) && (!isStep || !o.isExtended(f.Arg(v, 0), r, 0)) {
			continue
		}
		op, args := n.Op, [...]ir.Value{f.Arg(v, 0), f.Arg(v, 1)}
		if c, ok := f.ConstInt(args[1]); ok && c < 0 && op == ir.OpAdd && r == recurrence.Unsigned {
			op, args[1] = ir.OpSub, f.SignedConst(n.Type, -c) // only so can a flag say that it stays above 0
		}
		fits := o.Recurrences.Fits(n.Block, op, args[:], r) || isStep && f.HasOneUse(v) && o.Recurrences.FitsGoingRound(l, op, args[:], r)
		if fits && o.fire(proveNoWrap, v) {
			if op != n.Op {
				f.Define(v, op, 0, args[:]...)
				if c, _ := f.ConstInt(args[1]); c < 0 { // the least number is its own negation
					f.Node(v).Flags = 0
				}
			}
			f.Node(v).Flags |= r.Flag()
		}
	}
}

// isExtended reports whether v leads, through a little arithmetic, to an extension that keeps a reading.
func (o *Optimizer) isExtended(v ir.Value, r recurrence.Reading, depth int) bool {
	const maxDepth, maxUsers = 2, 8
	f, users := o.F, 0
	for user := range f.Uses(v) {
		switch op := f.Op(user); op {
		case ir.OpSExt, ir.OpZExt:
			if op == r.Extension() {
				return true
			}
		case ir.OpGEP:
			if r == recurrence.Signed {
				return true
			}
		case ir.OpAdd, ir.OpSub, ir.OpMul, ir.OpShl, ir.OpOr:
			if users++; users <= maxUsers && depth < maxDepth && o.isExtended(user, r, depth+1) {
				return true
			}
		}
	}
	return false
}
