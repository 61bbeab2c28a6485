package analysis

import "github.com/gollc/gollc/internal/ir"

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
	given := OutcomesOf(c.pred(q.Func))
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
