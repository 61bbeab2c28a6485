package analysis

import (
	"math/bits"

	"github.com/gollc/gollc/internal/ir"
)

// Facts answers questions about the values of the IR, given a few conditions that hold. It draws on
// flags, so every answer is true only unless the value is poison. A query looks at a bounded number
// of nodes and remembers nothing. With Func set, the zero value is ready.
type Facts struct {
	Func       *ir.Func
	count      int
	conditions [maxConditions]condition
}

// condition says that a boolean has a value. If it is a vector, the answers are about the lanes in
// which it has.
type condition struct {
	v     ir.Value
	holds bool
}

// Limits that keep a query's cost constant.
const (
	maxConditions = 6
	maxFactDepth  = 4
)

// Assume adds that the boolean v has the given value.
func (q *Facts) Assume(v ir.Value, holds bool) { q.assume(v, holds, 3) }

// Given returns q with one more assumption.
func (q *Facts) Given(v ir.Value, holds bool) Facts {
	more := *q
	more.count = min(more.count, maxConditions-2)
	more.Assume(v, holds)
	return more
}

// AssumeEdge adds what the branch at the start of an edge, taken from a block's Preds, says.
func (q *Facts) AssumeEdge(e ir.Edge) {
	if branch := q.Func.Terminator(e.Block); q.Func.Op(branch) == ir.OpCondBr {
		q.Assume(q.Func.Arg(branch, 0), e.Index == 0)
	}
}

// HasConditions reports whether anything is assumed.
func (q *Facts) HasConditions() bool { return q.count > 0 }

func (q *Facts) assume(v ir.Value, holds bool, depth int) {
	f := q.Func
	if x, ok := Complemented(f, v); ok {
		v, holds = x, !holds
	}
	if x, y, isAnd, ok := Connective(f, v); ok && isAnd == holds && depth > 0 {
		q.assume(x, holds, depth-1)
		q.assume(y, holds, depth-1)
	} else if q.count < maxConditions && !f.IsConstant(v) {
		q.conditions[q.count] = condition{v, holds}
		q.count++
	}
}

// IsAllOnes reports whether v is the integer -1 or a splat of it, at any width.
func IsAllOnes(f *ir.Func, v ir.Value) bool {
	n := f.Node(v)
	if n.Op != ir.OpWideConst || !n.Type.IsInt() {
		return n.Op == ir.OpConst && n.Aux == n.Type.Mask() && isNarrowInt(n.Type)
	}
	ones := 0
	for _, word := range f.Words(v) {
		ones += bits.OnesCount64(word)
	}
	return ones == n.Type.Bits()
}

// Complemented recognises `xor x, -1`.
func Complemented(f *ir.Func, v ir.Value) (x ir.Value, ok bool) {
	if f.Op(v) == ir.OpXor && IsAllOnes(f, f.Arg(v, 1)) {
		return f.Arg(v, 0), true
	}
	return ir.NoValue, false
}

// Connective recognises the and or the or of two booleans, also as `select x, y, false` or
// `select x, true, y`, which hide the poison of y where x decides.
func Connective(f *ir.Func, v ir.Value) (x, y ir.Value, isAnd, ok bool) {
	switch n, args := f.Node(v), f.Args(v); {
	case n.Type.Elem() != ir.I1:
	case n.Op == ir.OpAnd || n.Op == ir.OpOr:
		return args[0], args[1], n.Op == ir.OpAnd, true
	case n.Op != ir.OpSelect || f.Type(args[0]) != n.Type:
	case f.IsZero(args[2]):
		return args[0], args[1], true, true
	case IsAllOnes(f, args[1]):
		return args[0], args[2], false, true
	}
	return ir.NoValue, ir.NoValue, false, false
}

// Fact is what is known about an integer or pointer of at most 64 bits, in both forms.
type Fact struct {
	Known Known
	Range Range
}

// Constant returns the only value that the fact allows.
func (x Fact) Constant() (uint64, bool) { return x.Range.Single() }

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

// CheckedOp returns the add, sub or mul of an operation that also reports overflow.
func CheckedOp(op ir.Op) (ir.Op, bool) {
	return ir.OpAdd + (op-ir.OpSAddWithOverflow)/2, op >= ir.OpSAddWithOverflow && op <= ir.OpUMulWithOverflow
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
		if len(args) == 2 && f.Op(arg).IsBinary() && f.Arg(arg, 0) == phi && depth > 0 {
			plain := Facts{Func: f}
			steps := recurrence(f.Node(arg), plain.of(args[1-i], 1), plain.of(f.Arg(arg, 1), 1))
			x = Fact{x.Known.And(steps.Known), x.Range.Intersect(steps.Range)}
		}
		if n := f.Node(arg); len(args) == 2 && n.Op == ir.OpGEP && f.Arg(arg, 0) == phi && keepsNonNull(f, n) && depth > 0 {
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
	f, width := q.Func, x.Range.Width()
	n := f.Node(c.v)
	if c.v == v || n.Op == ir.OpTrunc && f.Arg(c.v, 0) == v {
		if c.holds {
			x.Known.One |= 1
		} else {
			x.Known.Zero |= 1
		}
	}
	if n.Op != ir.OpICmp {
		return
	}
	p, left, right := n.Pred(), f.Arg(c.v, 0), f.Arg(c.v, 1)
	if !c.holds {
		p = p.Inverse()
	}
	inner := f.Node(left)
	if right == v || inner.Op != ir.OpAdd && f.Op(right) == ir.OpXor && f.Arg(right, 0) == v {
		p, left, right, inner = p.Swapped(), right, left, f.Node(right)
	}
	if left != v && (!inner.Op.IsBinary() || f.Arg(left, 0) != v || f.Op(f.Arg(left, 1)) != ir.OpConst) {
		return
	}
	bound := (&Facts{Func: f}).of(right, min(depth, 1))
	allowed := bound.Range.Allowed(p)
	if p != ir.EQ {
		bound.Known = allowed.Known()
	}
	if left != v {
		k := f.Node(f.Arg(left, 1)).Aux
		if bit, ok := bound.Constant(); ok && p == ir.NE && inner.Op == ir.OpAnd && bits.OnesCount64(k) == 1 && bit&^k == 0 {
			bound.Known = Known{bit, k &^ bit}
		}
		allowed, bound.Known = undo(inner.Op, k, allowed, bound.Known, width)
	}
	*x = Fact{x.Known.And(bound.Known), x.Range.Intersect(allowed)}
}

// undo returns what is known about x, given what is known about `op x, k`.
func undo(op ir.Op, k uint64, r Range, known Known, width int) (Range, Known) {
	switch op {
	case ir.OpAdd:
		return r.Offset(-k), Known{}
	case ir.OpXor:
		return r.Binary(op, 0, Point(width, k)), Known{known.Zero&^k | known.One&k, known.One&^k | known.Zero&k}
	case ir.OpAnd:
		least, _ := r.Unsigned()
		return Interval(width, least, ^uint64(0)), Known{known.Zero & k, known.One & k}
	case ir.OpOr:
		return FullRange(width), Known{known.Zero, known.One &^ k}
	}
	return FullRange(width), Known{}
}

// ofPointer knows that objects have addresses, and how those are aligned.
func (q *Facts) ofPointer(v ir.Value, width, depth int) Fact {
	f := q.Func
	n, nonNull, align := f.Node(v), false, ir.Align(0)
	isObject := n.Type.AddrSpace() == 0 && !NullIsValid(f)
	switch n.Op {
	case ir.OpAlloca:
		_, align = n.Allocated()
		nonNull = isObject
	case ir.OpGlobal:
		g, _ := f.GlobalRef(v)
		nonNull = isObject && g.Linkage != ir.ExternWeak && g.Kind != ir.GlobalAlias && g.Attached("absolute_symbol") == 0
	case ir.OpParam, ir.OpLoad, ir.OpCall, ir.OpInvoke, ir.OpIntrinsic:
		promise := f.Promise(v)
		nonNull, align = promise.NonNull || isObject && promise.Dereferenceable > 0 && !promise.OrNull, promise.Align
	case ir.OpGEP:
		if base := f.Arg(v, 0); depth > 0 && keepsNonNull(f, n) && f.Type(base) == n.Type {
			nonNull = leavesItsBase(f, v) || !q.of(base, depth-1).Range.Contains(0)
		}
	case ir.OpSelect, ir.OpPhi:
		if depth > 0 {
			return q.ofResult(v, width, depth-1)
		}
	}
	x := Fact{Known{Zero: ir.LowBits(int(align))}, FullRange(width)}
	if nonNull {
		x.Range = Region(ir.NE, width, 0)
	}
	return x
}

// keepsNonNull reports whether a getelementptr gives null only for null.
func keepsNonNull(f *ir.Func, gep *ir.Node) bool {
	return gep.Flags.Has(ir.NUW) || gep.Flags.Has(ir.InBounds) && gep.Type.AddrSpace() == 0 && !NullIsValid(f)
}

// leavesItsBase reports whether a getelementptr steps by a constant number of scalars other than 0. Null has no room for that.
func leavesItsBase(f *ir.Func, gep ir.Value) bool {
	args := f.Args(gep)
	return len(args) == 2 && f.Op(args[1]) == ir.OpConst && !f.IsZero(args[1]) && !f.Node(gep).SourceType().IsComposite()
}

// NullIsValid reports whether f may find an object at address 0 of the default address space.
func NullIsValid(f *ir.Func) bool {
	return f.Global.Attrs.Has(ir.AttrNullPointerIsValid)
}
