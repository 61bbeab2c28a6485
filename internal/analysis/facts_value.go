package analysis

import (
	"math/bits"

	"github.com/gollc/gollc/internal/ir"
)

// Fact is what is known about an integer or pointer of at most 64 bits, in both forms.
type Fact struct {
	Known Known
	Range Range
}

// Constant returns the only value that the fact allows.
func (x Fact) Constant() (uint64, bool) { return x.Range.Single() }

// narrow adds what y says about the same value.
func (x *Fact) narrow(y Fact) { x.Known, x.Range = x.Known.And(y.Known), x.Range.Intersect(y.Range) }

// either returns what is known about a value that x or y describes.
func (x Fact) either(y Fact) Fact { return Fact{x.Known.either(y.Known), x.Range.Union(y.Range)} }

// sharpened lets each form learn from the other. A contradiction, which only poison or dead code
// can have, becomes ignorance, so that callers need not think of it.
func (x Fact) sharpened() Fact {
	width := x.Range.Width()
	if x.Known = x.Known.low(width); x.Known.Bits() != 0 && x.Known.Zero&x.Known.One == 0 {
		x.Range = x.Range.Intersect(x.Known.Range(width))
	}
	if x.Range.IsFull() {
		return Fact{Range: x.Range}
	}
	if x.Known = x.Known.And(x.Range.Known()); x.Range.IsEmpty() || x.Known.Zero&x.Known.One != 0 {
		return Fact{Range: FullRange(width)}
	}
	return x
}

// Of returns what is known about v, which is an integer or pointer of at most 64 bits or a vector of them.
func (q *Facts) Of(v ir.Value) Fact { return q.of(v, maxFactDepth) }

// Covers reports whether [Facts.Of] takes values of type t.
func (q *Facts) Covers(t ir.Type) bool {
	return isNarrowInt(t) || t.IsPtr() && q.Func.Module.BitsOf(t) <= 64
}

// RangeOf returns the range of an integer of at most 64 bits, wherever it is used.
func RangeOf(f *ir.Func, v ir.Value) Range { return (&Facts{Func: f}).Of(v).Range }

func (q *Facts) of(v ir.Value, depth int) Fact {
	n := q.Func.Node(v)
	width := q.Func.Module.BitsOf(n.Type)
	if n.Op == ir.OpConst {
		return Fact{Known{^n.Aux, n.Aux}.low(width), Point(width, n.Aux)}
	}
	x := Fact{Range: FullRange(width)}
	switch {
	case n.Type.IsPtr():
		x = q.ofPointer(v, width, depth)
	case n.Op == ir.OpAggregate:
		x = q.ofAny(q.Func.Args(v), 0)
	case n.Op == ir.OpParam || !n.Op.IsPure():
		if bounds := q.Func.Promise(v).Range; !bounds.IsAll() {
			x.Range = Interval(width, bounds.Lo, bounds.Hi-1)
		}
	case depth > 0:
		x = q.ofResult(v, width, depth-1)
	}
	for _, c := range q.conditions[:q.count] {
		q.learn(&x, v, c, depth)
	}
	return x.sharpened()
}

func (q *Facts) ofAny(values []ir.Value, depth int) Fact {
	x := q.of(values[0], depth)
	for _, v := range values[1:] {
		x = x.either(q.of(v, depth))
	}
	return x
}

func (q *Facts) ofResult(v ir.Value, width, depth int) Fact {
	f := q.Func
	n, args := f.Node(v), f.Args(v)
	switch n.Op {
	case ir.OpAdd, ir.OpSub, ir.OpMul, ir.OpUDiv, ir.OpSDiv, ir.OpURem, ir.OpSRem, ir.OpShl, ir.OpLShr, ir.OpAShr, ir.OpAnd, ir.OpOr, ir.OpXor,
		ir.OpSMin, ir.OpSMax, ir.OpUMin, ir.OpUMax, ir.OpSAddSat, ir.OpUAddSat, ir.OpSSubSat, ir.OpUSubSat:
		x, y := q.of(args[0], depth), q.of(args[1], depth)
		if x.Range.IsFull() && y.Range.IsFull() && x.Known == y.Known && x.Known.Bits() == 0 {
			if n.Op == ir.OpMul && args[0] == args[1] && n.Flags.Has(ir.NSW) {
				x.Known.Zero = 1 << (width - 1)
			}
			return x
		}
		return Fact{knownArithmetic(n.Op, x.Known, y.Known, width), x.Range.Binary(n.Op, n.Flags, y.Range)}
	case ir.OpTrunc, ir.OpZExt, ir.OpSExt:
		if from := f.Type(args[0]).Bits(); from <= 64 {
			x := q.of(args[0], depth)
			return Fact{knownUnary(n.Op, x.Known, from), x.Range.Cast(n.Op, n.Flags, width)}
		}
	case ir.OpAbs, ir.OpCtpop, ir.OpCtlz, ir.OpCttz, ir.OpBSwap, ir.OpBitReverse:
		x := q.of(args[0], depth)
		return Fact{knownUnary(n.Op, x.Known, width), x.Range.Unary(n.Op, n.Flags).Intersect(x.Known.counts(n.Op, width))}
	case ir.OpSCmp, ir.OpUCmp:
		return Fact{Range: Interval(width, ^uint64(0), 1)}
	case ir.OpPtrToInt, ir.OpPtrToAddr:
		if f.Module.BitsOf(f.Type(args[0])) == width {
			return q.of(args[0], depth)
		}
	case ir.OpSelect:
		then, otherwise := q.Given(args[0], true), q.Given(args[0], false)
		return then.of(args[1], depth).either(otherwise.of(args[2], depth))
	case ir.OpPhi:
		return ofPhi(f, v, width, min(depth, 1))
	case ir.OpExtractValue:
		if op, ok := CheckedOp(f.Op(args[0])); ok && f.Indices(v)[0] == 0 {
			x, y := q.of(f.Arg(args[0], 0), depth), q.of(f.Arg(args[0], 1), depth)
			return Fact{knownArithmetic(op, x.Known, y.Known, width), x.Range.Binary(op, 0, y.Range)}
		}
	}
	return Fact{knownBits(f, v, depth+1), FullRange(width)}
}

// counts bounds the result of ctpop, ctlz or cttz.
func (k Known) counts(op ir.Op, width int) Range {
	switch op {
	case ir.OpCtpop:
		return Interval(width, uint64(bits.OnesCount64(k.One)), uint64(bits.OnesCount64(k.Max(width))))
	case ir.OpCttz:
		return Interval(width, uint64(min(k.TrailingZeros(), width)), uint64(min(bits.TrailingZeros64(k.One), width)))
	}
	return FullRange(width)
}

// ofPhi sets the caller's conditions aside, since they may be about a later trip round a loop.
func ofPhi(f *ir.Func, phi ir.Value, width, depth int) Fact {
	args := f.Args(phi)
	if len(args) == 0 || len(args) > maxKnownArms {
		return Fact{Range: FullRange(width)}
	}
	all := Fact{Known: Known{^uint64(0), ^uint64(0)}}
	for i, arg := range args {
		edge := Facts{Func: f}
		edge.AssumeEdge(f.Block(f.Node(phi).Block).Preds[i])
		x := edge.of(arg, depth)
		switch n := f.Node(arg); {
		case len(args) != 2 || depth == 0:
		case n.Op.IsBinary() && f.Arg(arg, 0) == phi:
			plain := Facts{Func: f}
			x.narrow(recurrence(n, plain.of(args[1-i], 1), plain.of(f.Arg(arg, 1), 1)))
		case n.Op == ir.OpGEP && f.Arg(arg, 0) == phi && keepsNonNull(f, n):
			x.Range = Region(ir.NE, width, 0) // if the other edge agrees
		}
		if all = all.either(x); all.Range.IsFull() && all.Known.Bits() == 0 {
			break
		}
	}
	return all
}

// recurrence describes every value that repeating the operation n can make of start.
func recurrence(n *ir.Node, start, step Fact) Fact {
	width := start.Range.Width()
	x, mask := start.Range.bounds(), ir.LowBits(width)
	all := Fact{Range: FullRange(width)}
	switch n.Op {
	case ir.OpAdd:
		all.Known = start.Known.low(step.Known.TrailingZeros())
		switch y := step.Range.bounds(); {
		case n.Flags.Has(ir.NSW) && y.smin >= 0:
			all.Range = Interval(width, uint64(x.smin), mask>>1)
		case n.Flags.Has(ir.NSW) && y.smax <= 0:
			all.Range = Interval(width, mask>>1+1, uint64(x.smax))
		case n.Flags.Has(ir.NUW):
			all.Range = Interval(width, x.umin, mask)
		}
	case ir.OpMul, ir.OpShl:
		all.Known.Zero = ir.LowBits(start.Known.TrailingZeros())
	case ir.OpLShr, ir.OpUDiv, ir.OpURem:
		all.Range = Interval(width, 0, x.umax)
	case ir.OpAShr:
		all.Range = signedInterval(width, min(x.smin, 0), max(x.smax, -1))
	case ir.OpAnd:
		all.Known.Zero = start.Known.Zero
	case ir.OpOr:
		all.Known.One = start.Known.One
	}
	return all
}

// learn adds to x what a condition says about v.
func (q *Facts) learn(x *Fact, v ir.Value, c condition, depth int) {
	f := q.Func
	op := f.Op(c.v)
	if c.v == v || op == ir.OpTrunc && f.Arg(c.v, 0) == v {
		if c.holds {
			x.Known.One |= 1
		} else {
			x.Known.Zero |= 1
		}
	}
	if op != ir.OpICmp {
		return
	}
	p, left, right := c.pred(f), f.Arg(c.v, 0), f.Arg(c.v, 1)
	if right == v || f.Op(left) != ir.OpAdd && f.Op(right) == ir.OpXor && f.Arg(right, 0) == v {
		p, left, right = p.Swapped(), right, left
	}
	if left == v || f.Op(left).IsBinary() && f.Arg(left, 0) == v && f.Op(f.Arg(left, 1)) == ir.OpConst {
		x.narrow(comparedFact(f, v, p, left, right, depth))
	}
}

// comparedFact returns what `icmp p left, right` says of v, where left is v or an operation on v and a constant.
func comparedFact(f *ir.Func, v ir.Value, p ir.Pred, left, right ir.Value, depth int) Fact {
	bound := (&Facts{Func: f}).of(right, min(depth, 1))
	learnt := Fact{bound.Known, bound.Range.Allowed(p)}
	if p != ir.EQ {
		learnt.Known = learnt.Range.Known()
	}
	if left != v {
		op, k := f.Op(left), f.Node(f.Arg(left, 1)).Aux
		if bit, ok := bound.Constant(); ok && p == ir.NE && op == ir.OpAnd && bits.OnesCount64(k) == 1 && bit&^k == 0 {
			learnt.Known = Known{bit, k &^ bit} // the one bit has its other value
		}
		learnt = learnt.undo(op, k, f.Type(v).Bits())
	}
	return learnt
}

// undo returns what is known about v, given that x describes `op v, k`.
func (x Fact) undo(op ir.Op, k uint64, width int) Fact {
	switch zero, one := x.Known.Zero, x.Known.One; op {
	case ir.OpAdd:
		return Fact{Range: x.Range.Offset(-k)}
	case ir.OpXor:
		return Fact{Known{zero&^k | one&k, one&^k | zero&k}, x.Range.Binary(op, 0, Point(width, k))}
	case ir.OpAnd:
		least, _ := x.Range.Unsigned()
		return Fact{Known{zero & k, one & k}, Interval(width, least, ^uint64(0))}
	case ir.OpOr:
		return Fact{Known{zero, one &^ k}, FullRange(width)}
	}
	return Fact{Range: FullRange(width)}
}
