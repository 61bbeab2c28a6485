package instcombine

import (
	"github.com/gollc/gollc/internal/analysis"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/rewrite/algebra"
)

// Two integers compare in one of five ways. An expression that looks at nothing else of them is known
// by its value in each, and so turns out to be one comparison, a minimum, or a three-way comparison.

const (
	numOutcomes   = 5
	maxOrderDepth = 4
)

// pairIn finds the deepest comparison of two variables in an expression.
func (c *Combiner) pairIn(v ir.Value, depth int) ir.Value {
	op, args := c.node(v).Op, c.args(v)
	if depth == 0 || !ordersTwo(op) && op != ir.OpSelect && !isIntOperator(op) && !isIntCast(op) {
		return ir.NoValue
	}
	if op == ir.OpSelect {
		args = args[:1]
	}
	for _, arg := range args {
		if found := c.pairIn(arg, depth-1); found != ir.NoValue {
			return found
		}
	}
	if ordersTwo(op) && !c.isNumbers(args[0]) && !c.isNumbers(args[1]) {
		return v
	}
	return ir.NoValue
}

// comparison is one outcome of comparing x with y.
type comparison struct {
	*Combiner
	x, y    ir.Value
	outcome analysis.Outcomes
}

// valueOf returns what v is in this outcome, which may be v itself.
func (o *comparison) valueOf(v ir.Value, depth int) ir.Value {
	n, args := o.node(v), o.args(v)
	switch {
	case v == o.y && o.outcome == analysis.Equal && n.Type.IsInt():
		return o.x
	case v == o.x || v == o.y || depth == 0,
		!n.Op.IsBinary() && !isIntCast(n.Op) && !ordersTwo(n.Op) && n.Op != ir.OpSelect && n.Op != ir.OpFNeg && n.Op != ir.OpFCmp:
		return v
	}
	a := o.valueOf(args[0], depth-1)
	if n.Op == ir.OpSelect {
		if bit, ok := o.number(a); ok {
			return o.valueOf(args[2-bit], depth-1)
		}
		return v
	}
	in := [...]ir.Value{a, a}
	if len(args) > 1 {
		in[1] = o.valueOf(args[1], depth-1)
	}
	switch b, outcome := in[1], o.outcome; {
	case o.isNumbers(a) && o.isNumbers(b):
		if folded := algebra.Fold(&o.Engine, *n, in[:len(args)]...); folded != ir.NoValue {
			return folded
		}
	case a != o.x && a != o.y || b != o.x && b != o.y:
	case a == b && (n.Op == ir.OpSub || n.Op == ir.OpXor):
		return o.Zero(n.Type)
	case ordersTwo(n.Op):
		switch a {
		case b:
			outcome = analysis.Equal
		case o.y:
			outcome = outcome.Swapped()
		}
		return o.resultOf(n, outcome, a, b)
	}
	return v
}

// resultOf returns the result of an operation that orders a and b.
func (c *Combiner) resultOf(n *ir.Node, outcome analysis.Outcomes, a, b ir.Value) ir.Value {
	holds := func(p ir.Pred) uint64 { return uint64(min(analysis.OutcomesOf(p)&outcome, 1)) }
	switch n.Op {
	case ir.OpICmp:
		return c.Const(n.Type, holds(n.Pred()))
	case ir.OpSCmp:
		return c.SignedConst(n.Type, int64(holds(ir.SGT)-holds(ir.SLT)))
	case ir.OpUCmp:
		return c.SignedConst(n.Type, int64(holds(ir.UGT)-holds(ir.ULT)))
	}
	if holds(n.Op.ChoosesFirst()) != 0 {
		return a
	}
	return b
}

// planByOrder drafts another way to compute v if it depends only on how two values compare, or returns NoValue.
func (c *Combiner) planByOrder(v ir.Value) ir.Value {
	pair := c.pairIn(v, maxOrderDepth)
	if pair == ir.NoValue || pair == v || c.typeOf(pair).IsVector() != c.typeOf(v).IsVector() || c.node(v).Op.IsCast() && c.args(v)[0] == pair {
		return ir.NoValue
	}
	x, y, t := c.args(pair)[0], c.args(pair)[1], c.typeOf(v)
	var values [numOutcomes]ir.Value
	for i := numOutcomes - 1; i >= 0; i-- {
		o := comparison{c, x, y, 1 << i}
		if values[i] = o.valueOf(v, maxOrderDepth+1); values[i] == v {
			return ir.NoValue
		}
	}
	// matching returns the outcomes in which v has the value that another expression has.
	matching := func(other ir.Value) (all analysis.Outcomes) {
		for i, value := range values {
			if o := (comparison{c, x, y, 1 << i}); o.valueOf(other, 1) == value {
				all |= 1 << i
			}
		}
		return all
	}
	possible := analysis.AnyOutcome
	if c.node(pair).Flags.Has(ir.SameSign) && analysis.PoisonImplies(c.Func, pair, c.root) {
		possible = analysis.SameSigns
	}
	first, second := values[1], values[1]
	for i, value := range values {
		if possible&^matching(first)&(1<<i) != 0 {
			second = value
		}
	}
	if first == second {
		return first
	}
	for op := ir.OpSMin; op <= ir.OpUCmp && c.Type(x).IsInt() && t.IsInt() && t.Bits() > 1; op++ {
		for _, args := range [...][2]ir.Value{{x, y}, {y, x}} {
			if op >= ir.OpSCmp || t == c.Type(x) {
				if candidate := c.plan(op, 0, t, 0, args[:]...); possible&^matching(candidate) == 0 {
					return candidate
				}
			}
		}
	}
	if c.is(first, 0) {
		first, second = second, first
	}
	if p, ok := matching(first).Pred(possible &^ (matching(first) & matching(second))); ok && possible&^(matching(first)|matching(second)) == 0 {
		return c.planSelect(c.planCompare(p, x, y), first, second)
	}
	return ir.NoValue
}

// testOrder compares the operands of a three-way comparison instead of its result, even if that stays:
//
//	icmp slt (select c, (scmp a, b), (scmp x, y)), 0  =>  select c, (icmp slt a, b), (icmp slt x, y)
func (c *Combiner) testOrder(v ir.Value) ir.Value {
	order, bound, pred := c.Arg(v, 0), c.Arg(v, 1), c.Node(v).Pred()
	switch {
	case c.Op(bound) != ir.OpConst || !c.isOrder(order, maxOrderDepth):
	case c.Op(order) != ir.OpSelect:
		if result := c.planByOrder(v); result != ir.NoValue {
			return c.fireIfGains("test-order", result, 0)
		}
	case c.Fire("test-order"):
		return c.Select(c.Arg(order, 0), c.Compare(pred, c.Arg(order, 1), bound), c.Compare(pred, c.Arg(order, 2), bound))
	}
	return ir.NoValue
}

// isOrder reports whether v is a three-way comparison, or only chooses among such.
func (c *Combiner) isOrder(v ir.Value, depth int) bool {
	if op := c.Op(v); op != ir.OpSelect || depth == 0 {
		return op == ir.OpSCmp || op == ir.OpUCmp
	}
	return c.HasOneUse(v) && c.isOrder(c.Arg(v, 1), depth-1) && c.isOrder(c.Arg(v, 2), depth-1)
}
