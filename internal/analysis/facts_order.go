package analysis

import (
	"math/bits"

	"github.com/gollc/gollc/internal/ir"
)

// Outcomes is a set of the five ways in which two integers can compare.
type Outcomes uint8

// The outcomes. The first word is the signed order and the second the unsigned one.
const (
	Equal Outcomes = 1 << iota
	LessBelow
	LessAbove
	GreaterBelow
	GreaterAbove

	AnyOutcome Outcomes = 1<<iota - 1
	SameSigns           = Equal | LessBelow | GreaterAbove
)

// OutcomesOf returns the outcomes for which an integer predicate holds.
func OutcomesOf(p ir.Pred) Outcomes {
	less, greater := LessBelow|GreaterBelow, LessAbove|GreaterAbove
	if p.IsSigned() {
		less, greater = LessBelow|LessAbove, GreaterBelow|GreaterAbove
	}
	return Outcomes(p&ir.PredEqual) | Outcomes(p>>2&1)*less | Outcomes(p>>1&1)*greater
}

// Pred returns a predicate that holds for the outcomes in s and no other of those that are possible.
func (s Outcomes) Pred(possible Outcomes) (ir.Pred, bool) {
	for _, p := range [...]ir.Pred{ir.EQ, ir.NE, ir.ULT, ir.UGT, ir.ULE, ir.UGE, ir.SLT, ir.SGT, ir.SLE, ir.SGE} {
		if (OutcomesOf(p)^s)&possible == 0 {
			return p, true
		}
	}
	return 0, false
}

// Order returns the ways in which x and y, integers or pointers, may compare.
func (q *Facts) Order(x, y ir.Value) Outcomes {
	if x == y {
		return Equal
	}
	f, possible := q.Func, AnyOutcome
	for _, c := range q.conditions[:q.count] {
		if f.Op(c.v) == ir.OpICmp {
			possible &= q.orderGiven(c, x, y)
		}
	}
	if q.Covers(f.Type(x)) {
		possible &= orderOf(q.Of(x), q.Of(y))
	}
	switch {
	case f.IsZero(y):
		if possible&Equal != 0 && q.isNonZeroResult(x, 2) {
			possible &^= Equal
		}
	case !f.IsConstant(y):
		possible &= q.orderByMaking(x, y, 2) & q.orderByMaking(y, x, 2).Swapped()
	}
	return possible
}

// Swapped returns the outcomes with the two integers exchanged.
func (s Outcomes) Swapped() Outcomes {
	return s&Equal | Outcomes(bits.Reverse8(uint8(s))>>2)&^Equal&AnyOutcome
}

func orderOf(x, y Fact) Outcomes {
	possible := AnyOutcome
	if x.Range.IsFull() && y.Range.IsFull() && x.Known.Bits() == 0 {
		return possible
	}
	if x.Known.Zero&y.Known.One|x.Known.One&y.Known.Zero != 0 || !x.Range.Overlaps(y.Range) {
		possible &^= Equal
	}
	a, b := x.Range.bounds(), y.Range.bounds()
	exclude := func(impossible bool, p ir.Pred) {
		if impossible {
			possible &^= OutcomesOf(p)
		}
	}
	exclude(a.umin >= b.umax, ir.ULT)
	exclude(a.umax <= b.umin, ir.UGT)
	exclude(a.smin >= b.smax, ir.SLT)
	exclude(a.smax <= b.smin, ir.SGT)
	if a.smin >= 0 || b.smax < 0 {
		possible &^= LessAbove
	}
	if a.smax < 0 || b.smin >= 0 {
		possible &^= GreaterBelow
	}
	return possible
}

// orderGiven returns what a comparison that shares an operand with x and y says of them.
func (q *Facts) orderGiven(c condition, x, y ir.Value) Outcomes {
	n, left, right := q.Func.Node(c.v), q.Func.Arg(c.v, 0), q.Func.Arg(c.v, 1)
	given := OutcomesOf(n.Pred())
	if !c.holds {
		given ^= AnyOutcome
	}
	if n.Flags.Has(ir.SameSign) {
		given &= SameSigns
	}
	if left == y || right == x {
		left, right, given = right, left, given.Swapped()
	}
	plain := Facts{Func: q.Func}
	between := func(a, b ir.Value) Outcomes {
		return plain.orderByMaking(a, b, 1) & plain.orderByMaking(b, a, 1).Swapped()
	}
	switch {
	case left == x && right == y:
		return given
	case left == x:
		return given.then(between(right, y))
	case right == y:
		return between(x, left).then(given)
	}
	return AnyOutcome
}

// then returns how a and c may compare, if s is how a and b may and next is how b and c may.
func (s Outcomes) then(next Outcomes) Outcomes {
	possible := AnyOutcome
	for _, p := range [...]ir.Pred{ir.ULE, ir.UGE, ir.SLE, ir.SGE} {
		if (s|next)&^OutcomesOf(p) == 0 {
			possible &= OutcomesOf(p) &^ (Equal &^ (s & next))
		}
	}
	return possible
}

// orderByMaking compares x with y if x is computed from y.
func (q *Facts) orderByMaking(x, y ir.Value, depth int) Outcomes {
	f := q.Func
	n, args := f.Node(x), f.Args(x)
	switch {
	case x == y:
		return Equal
	case depth == 0 || len(args) != 2 || !n.Type.IsInt() || !n.Op.IsBinary() && !n.Op.IsIntrinsic():
		return AnyOutcome
	}
	possible := AnyOutcome
	for i, arg := range args {
		rest := q.orderByMaking(arg, y, depth-1) & q.orderByMaking(y, arg, min(depth-1, 1)).Swapped()
		if rest == AnyOutcome {
			continue
		}
		if step := q.orderToOperand(n, i, args[1-i]); rest == Equal {
			possible &= step
		} else {
			possible &= step.then(rest)
		}
	}
	return possible
}

// orderToOperand compares the result of a binary operation with its i-th operand.
func (q *Facts) orderToOperand(n *ir.Node, i int, other ir.Value) Outcomes {
	if i == 1 && !n.Op.IsCommutative() {
		if n.Op == ir.OpURem {
			return OutcomesOf(ir.ULT)
		}
		return AnyOutcome
	}
	switch n.Op {
	case ir.OpAnd, ir.OpUMin, ir.OpLShr, ir.OpUDiv, ir.OpURem, ir.OpUSubSat:
		return OutcomesOf(ir.ULE)
	case ir.OpOr, ir.OpUMax, ir.OpUAddSat:
		return OutcomesOf(ir.UGE)
	case ir.OpSMin:
		return OutcomesOf(ir.SLE)
	case ir.OpSMax:
		return OutcomesOf(ir.SGE)
	case ir.OpShl:
		if n.Flags.Has(ir.NUW) {
			return OutcomesOf(ir.UGE)
		}
	case ir.OpAdd, ir.OpSub, ir.OpXor:
		toZero := AnyOutcome &^ (LessBelow | GreaterBelow)
		if isNarrowInt(n.Type) {
			toZero = orderOf(q.of(other, 2), Fact{Range: Point(n.Type.Bits(), 0)})
		}
		possible := AnyOutcome&^Equal | toZero&Equal
		if n.Flags.Has(ir.NUW) {
			possible &= OutcomesOf(ir.UGE)
		}
		for _, p := range [...]ir.Pred{ir.SLE, ir.SGE} {
			if n.Flags.Has(ir.NSW) && toZero&^OutcomesOf(p) == 0 {
				possible &= OutcomesOf(p)
			}
		}
		if n.Op == ir.OpSub {
			return possible.Swapped()
		}
		return possible
	}
	return AnyOutcome
}

// Decide returns the result of `icmp p x, y` if it is known.
func (q *Facts) Decide(p ir.Pred, x, y ir.Value) (result, decided bool) {
	possible := q.Order(x, y)
	result = possible&^OutcomesOf(p) == 0
	return result, result || possible&OutcomesOf(p) == 0
}

// Truth returns the value of the boolean v if it is known.
func (q *Facts) Truth(v ir.Value) (result, decided bool) { return q.truth(v, 2) }

func (q *Facts) truth(v ir.Value, depth int) (result, decided bool) {
	f := q.Func
	for _, c := range q.conditions[:q.count] {
		if c.v == v {
			return c.holds, true
		}
	}
	switch n := f.Node(v); n.Op {
	case ir.OpConst:
		return n.Aux != 0, true
	case ir.OpICmp:
		return q.Decide(n.Pred(), f.Arg(v, 0), f.Arg(v, 1))
	case ir.OpFCmp:
		possible := q.FloatOrder(f.Arg(v, 0), f.Arg(v, 1))
		return possible&^n.Pred() == 0, possible&^n.Pred() == 0 || possible&n.Pred() == 0
	case ir.OpTrunc:
		if isNarrowInt(f.Type(f.Arg(v, 0))) {
			bit, ok := q.Of(v).Constant()
			return bit != 0, ok
		}
	}
	if depth == 0 {
		return false, false
	}
	if x, ok := Complemented(f, v); ok {
		result, decided = q.truth(x, depth-1)
		return decided && !result, decided
	}
	x, y, isAnd, ok := Connective(f, v)
	if !ok {
		return false, false
	}
	first, firstKnown := q.truth(x, depth-1)
	if firstKnown && first != isAnd {
		return first, true
	}
	second, secondKnown := q.truth(y, depth-1)
	decided = secondKnown && (firstKnown || second != isAnd)
	return decided && second, decided
}

// IsNonZero reports whether the integer or pointer v is known not to be zero.
func (q *Facts) IsNonZero(v ir.Value) bool { return q.isNonZero(v, 2) }

func (q *Facts) isNonZero(v ir.Value, depth int) bool {
	if !q.Covers(q.Func.Type(v)) {
		return q.Func.Op(v) == ir.OpWideConst || q.Func.Op(v) == ir.OpConst && !q.Func.IsZero(v) || q.isNonZeroResult(v, depth)
	}
	x := q.of(v, depth+1)
	return x.Known.One != 0 || !x.Range.Contains(0) || q.isNonZeroResult(v, depth)
}

// isNonZeroResult knows the operations that give zero only for zero.
func (q *Facts) isNonZeroResult(v ir.Value, depth int) bool {
	n, args := q.Func.Node(v), q.Func.Args(v)
	arg := func(i int) bool { return depth > 0 && q.isNonZero(args[i], depth-1) }
	switch n.Op {
	case ir.OpZExt, ir.OpSExt, ir.OpAbs, ir.OpBSwap, ir.OpBitReverse, ir.OpCtpop:
		return arg(0)
	case ir.OpShl:
		return (n.Flags&(ir.NUW|ir.NSW) != 0 || q.Func.Op(args[0]) == ir.OpConst && q.Func.Node(args[0]).Aux&1 != 0) && arg(0)
	case ir.OpTrunc, ir.OpLShr, ir.OpAShr, ir.OpUDiv, ir.OpSDiv:
		return n.Flags != 0 && arg(0)
	case ir.OpMul:
		return n.Flags != 0 && arg(0) && arg(1)
	case ir.OpOr:
		return arg(0) || arg(1)
	case ir.OpFShl, ir.OpFShr:
		return args[0] == args[1] && arg(0)
	case ir.OpSub:
		return q.Func.IsZero(args[0]) && arg(1)
	case ir.OpSelect:
		return arg(1) && arg(2)
	}
	return false
}

// HasOneBitAtMost reports whether the integer v is known to be a power of two or zero.
func (q *Facts) HasOneBitAtMost(v ir.Value) bool { return q.hasOneBitAtMost(v, 3) }

func (q *Facts) hasOneBitAtMost(v ir.Value, depth int) bool {
	f := q.Func
	n, args := f.Node(v), f.Args(v)
	arg := func(i int) bool { return depth > 0 && q.hasOneBitAtMost(args[i], depth-1) }
	negates := func(i int) bool {
		return f.Op(args[i]) == ir.OpSub && f.IsZero(f.Arg(args[i], 0)) && f.Arg(args[i], 1) == args[1-i]
	}
	switch n.Op {
	case ir.OpConst:
		return bits.OnesCount64(n.Aux) <= 1
	case ir.OpShl, ir.OpLShr, ir.OpZExt, ir.OpTrunc, ir.OpBSwap, ir.OpBitReverse:
		return arg(0)
	case ir.OpAnd:
		return negates(0) || negates(1) || arg(1) || arg(0)
	case ir.OpMul, ir.OpUMin, ir.OpUMax, ir.OpSMin, ir.OpSMax:
		return arg(0) && arg(1)
	case ir.OpSelect:
		return arg(1) && arg(2)
	}
	return n.Type.Bits() == 1
}

// Provable returns those of the wanted flags that an operation like n on args could carry without
// giving any more poison.
func (q *Facts) Provable(wanted ir.Flags, n *ir.Node, args []ir.Value) ir.Flags {
	from := q.Func.Type(args[0])
	if n.Op == ir.OpFCmp || n.Op == ir.OpSelect && n.Type.IsFloat() || n.Op >= ir.OpMinNum && n.Op <= ir.OpMaximumNum {
		if (q.Classes(args[len(args)-2]) | q.Classes(args[len(args)-1])).has(NaN) {
			return 0
		}
		return wanted & ir.NNaN
	}
	if !isNarrowInt(from) {
		return 0
	}
	x, flags := q.Of(args[0]), ir.Flags(0)
	add := func(flag ir.Flags, holds bool) {
		if holds {
			flags |= flag
		}
	}
	switch n.Op {
	case ir.OpAdd, ir.OpSub, ir.OpMul, ir.OpShl:
		y := q.Of(args[1])
		flags = x.Range.NoWrap(n.Op, y.Range)
		add(ir.NUW, n.Flags.Has(ir.NSW) && n.Op != ir.OpSub && x.Range.IsNonNegative() && (n.Op == ir.OpShl || y.Range.IsNonNegative()))
		if n.Op == ir.OpSub && wanted&^flags&ir.NUW != 0 {
			add(ir.NUW, q.Order(args[0], args[1])&OutcomesOf(ir.ULT) == 0)
		}
	case ir.OpLShr, ir.OpAShr:
		_, amount := q.Of(args[1]).Range.Unsigned()
		shifted := q.Func.Op(args[0]) == ir.OpShl && q.Func.Arg(args[0], 1) == args[1]
		add(ir.Exact, shifted || amount <= uint64(x.Known.TrailingZeros()))
	case ir.OpOr:
		add(ir.Disjoint, q.AreDisjoint(args[0], args[1]))
	case ir.OpZExt, ir.OpUIToFP:
		add(ir.NNeg, x.Range.IsNonNegative())
	case ir.OpTrunc:
		add(ir.NUW, Interval(from.Bits(), 0, n.Type.Mask()).Includes(x.Range))
		add(ir.NSW, Interval(from.Bits(), ^(n.Type.Mask()>>1), n.Type.Mask()>>1).Includes(x.Range) ||
			SignBits(q.Func, args[0]) > from.Bits()-n.Type.Bits())
	case ir.OpAbs:
		add(ir.NSW, !x.Range.Contains(x.Range.signBit()))
	case ir.OpCtlz, ir.OpCttz:
		add(ir.ZeroPoison, q.IsNonZero(args[0]))
	}
	return flags & wanted
}

// AreDisjoint reports whether two integers are known to have no bit in common.
func (q *Facts) AreDisjoint(x, y ir.Value) bool {
	t := q.Func.Type(x)
	return isNarrowInt(t) && q.Of(x).Known.Zero|q.Of(y).Known.Zero == t.Mask()
}
