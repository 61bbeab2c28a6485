package instcombine

import (
	"cmp"

	"github.com/gollc/gollc/internal/analysis"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/rewrite"
	"github.com/gollc/gollc/internal/rewrite/algebra"
)

// Several rewrites ask what an operation would come to on other operands: those of a select's arms, of
// a phi's edges, or those that a condition makes equal. The rules answer, without anything being made.

// simplified returns an existing value or a constant that may stand for an operation like n on args,
// or NoValue. It may reorder args.
func (c *Combiner) simplified(n ir.Node, args ...ir.Value) ir.Value {
	if n.Op == ir.OpSelect {
		if truth, ok := c.Facts().Truth(args[0]); ok && truth || rewrite.SameValue(c.Func, args[1], args[2]) {
			return args[1]
		} else if ok {
			return args[2]
		}
	} else if !algebra.WorksByLane(n.Op) {
		return ir.NoValue
	}
	if result := algebra.Simplified(&c.Engine, &n, args); result != ir.NoValue {
		return result
	}
	if n.Op == ir.OpICmp || n.Op == ir.OpFCmp {
		if truth, ok := c.decide(&n, args[0], args[1]); ok {
			return c.boolean(n.Type, truth)
		}
	}
	return ruleTable.Simplify(&c.Engine, &n, args)
}

func (c *Combiner) boolean(t ir.Type, truth bool) ir.Value { return c.Const(t, bitOf(truth)) }

func bitOf(truth bool) uint64 {
	if truth {
		return 1
	}
	return 0
}

// decide returns the result of a comparison like n of x with y, if it is known.
func (c *Combiner) decide(n *ir.Node, x, y ir.Value) (truth, isKnown bool) {
	if n.Op == ir.OpICmp {
		return c.Facts().Decide(n.Pred(), x, y)
	}
	possible := c.Facts().FloatOrder(x, y)
	if n.Flags.Has(ir.NNaN) {
		possible &^= ir.PredUnordered
	}
	return possible&^n.Pred() == 0, possible&^n.Pred() == 0 || possible&n.Pred() == 0
}

// supposition is a condition that is taken to have a value, and what that makes equal.
type supposition struct {
	*Combiner
	saved    analysis.Facts
	old, new ir.Value // NoValue if it makes nothing equal
}

// suppose adds a condition to the facts, until end is called.
func (c *Combiner) suppose(condition ir.Value, holds bool) supposition {
	s := supposition{Combiner: c, saved: *c.Facts()}
	*c.Facts() = s.saved.Given(condition, holds)
	if a, b, isAnd, ok := analysis.Connective(c.Func, condition); ok && isAnd == holds && c.Op(condition) != ir.OpSelect {
		condition = a
		if c.Op(a) != ir.OpICmp || !c.Node(a).Pred().IsEquality() {
			condition = b
		}
	}
	n := c.Node(condition)
	if n.Op != ir.OpICmp && n.Op != ir.OpFCmp {
		return s
	}
	p, x, y := n.Pred(), c.Arg(condition, 0), c.Arg(condition, 1)
	if !holds {
		p = p.Inverse()
	}
	// Equal pointers may differ in provenance, and equal floats in the sign of zero.
	if p == ir.EQ && (c.Type(x).IsInt() || c.IsZero(y)) && !c.IsUndefined(y) || p == ir.FOEQ && c.Op(y) == ir.OpConst && c.Facts().Classes(y)&analysis.Zero == 0 {
		s.old, s.new = x, y
	}
	return s
}

func (s *supposition) end() { *s.Facts() = s.saved }

// valueOf returns something simpler that v may be taken for, or v itself.
func (s *supposition) valueOf(v ir.Value, depth int) ir.Value {
	n, args := *s.Node(v), s.Args(v)
	if v == s.old {
		return s.new
	}
	if n.Type.Elem() == ir.I1 && n.Block != ir.NoBlock {
		if truth, ok := s.Facts().Truth(v); ok {
			return s.boolean(n.Type, truth)
		}
	}
	if n.Op == ir.OpExtractValue && depth > 0 {
		return cmp.Or(s.partOfChecked(v, s.valueOf), v)
	}
	if depth == 0 || n.Block == ir.NoBlock || !isLaneWise(n.Op) || n.Op == ir.OpBitcast && n.Type.Lanes() != s.Type(args[0]).Lanes() {
		return v
	}
	var buffer [3]ir.Value
	operands := buffer[:len(args)]
	for i, arg := range args {
		operands[i] = s.valueOf(arg, depth-1)
	}
	if result := s.simplified(n, operands...); result != ir.NoValue {
		return result
	}
	if isNarrow(n.Type) {
		if k, ok := s.Facts().Of(v).Constant(); ok {
			return s.Const(n.Type, k)
		}
	}
	return v
}

// branches takes a select or an extended boolean apart.
func (c *Combiner) branches(v ir.Value) (condition, then, otherwise ir.Value) {
	switch n := c.Node(v); {
	case n.Block == ir.NoBlock:
	case n.Op == ir.OpSelect:
		return c.Arg(v, 0), c.Arg(v, 1), c.Arg(v, 2)
	case n.Op == ir.OpZExt && c.Type(c.Arg(v, 0)).Bits() == 1:
		return c.Arg(v, 0), c.Const(n.Type, 1), c.Zero(n.Type)
	case n.Op == ir.OpSExt && c.Type(c.Arg(v, 0)).Bits() == 1:
		return c.Arg(v, 0), c.SignedConst(n.Type, -1), c.Zero(n.Type)
	}
	return ir.NoValue, v, v
}

// intoSelect is op (select c, a, b), y  =>  select c, (op a, y), (op b, y), where those simplify.
func (c *Combiner) intoSelect(v ir.Value) ir.Value {
	n, args := *c.Node(v), c.Args(v)
	var condition ir.Value
	var arms [2][3]ir.Value
	isSelect := false
	for i, arg := range args {
		found, then, otherwise := c.branches(arg)
		if found == ir.NoValue || condition != ir.NoValue && found != condition {
			then, otherwise = arg, arg
		} else {
			condition, isSelect = found, isSelect || c.Op(arg) == ir.OpSelect
		}
		arms[0][i], arms[1][i] = then, otherwise
	}
	if condition == ir.NoValue || n.Type.IsComposite() || c.Type(condition).IsVector() && (!n.Type.IsVector() || c.Type(condition).Lanes() != n.Type.Lanes()) {
		return ir.NoValue
	}
	var results [2]ir.Value
	for i := range arms {
		s := c.suppose(condition, i == 0)
		for k, arg := range arms[i][:len(args)] {
			if arg == condition {
				arms[i][k] = c.boolean(c.Type(arg), i == 0)
			}
		}
		operands := arms[i]
		results[i] = c.simplified(n, operands[:len(args)]...)
		s.end()
	}
	switch {
	case results[0] != ir.NoValue && results[1] != ir.NoValue:
		// A select costs more than the arithmetic on a boolean that it would replace, unless it is of constants.
		isCheap := c.isNumbers(results[0]) && c.isNumbers(results[1]) || results[0] == results[1]
		if isSelect || isCheap || c.Op(args[0]) == ir.OpSExt || c.Op(args[len(args)-1]) == ir.OpSExt {
			return c.fireIfShorter("into-select", c.planSelect(condition, results[0], results[1]))
		}
	case (n.Op == ir.OpICmp || n.Op == ir.OpFCmp) && c.isNumbers(cmp.Or(results[0], results[1])) && isSelect:
		for i := range arms {
			results[i] = cmp.Or(results[i], c.plan(n.Op, 0, n.Type, n.Aux, arms[i][:2]...))
		}
		return c.fireIfGains("into-select", c.planSelect(condition, results[0], results[1]), 0)
	}
	return ir.NoValue
}

// reassociate is op (op a, b), c  =>  op a, (op b, c), where the inner operation simplifies, and brings constants together.
func (c *Combiner) reassociate(v ir.Value) ir.Value {
	n := *c.Node(v)
	n.Flags = 0
	for i, inner := range c.Args(v) {
		other := c.Arg(v, 1-i)
		if c.Op(inner) != n.Op || c.IsConstant(inner) {
			continue
		}
		for k, b := range c.Args(inner) {
			if a := c.Arg(inner, 1-k); c.IsConstant(b) && c.IsConstant(other) || n.Op != ir.OpAdd && c.areRelated(b, other) {
				if joined := c.simplified(n, b, other); joined == b {
					return c.fireIfShorter("reassociate", inner)
				} else if joined != ir.NoValue {
					return c.fireIfShorter("reassociate", c.planBinary(n.Op, a, joined))
				}
			}
		}
		a, k := c.Arg(inner, 0), c.Arg(inner, 1)
		switch {
		case n.Op == ir.OpAdd:
		case c.isNumbers(k) && c.Op(other) == n.Op && c.isNumbers(c.Arg(other, 1)):
			return c.fireIfShorter("reassociate", c.planBinary(n.Op, c.planBinary(n.Op, a, c.Arg(other, 0)), c.planBinary(n.Op, k, c.Arg(other, 1))))
		case c.isNumbers(other):
			for j, deeper := range c.Args(inner) {
				if c.Op(deeper) == n.Op && c.isNumbers(c.Arg(deeper, 1)) {
					variables := c.planBinary(n.Op, c.Arg(deeper, 0), c.Arg(inner, 1-j))
					return c.fireIfShorter("reassociate", c.planBinary(n.Op, variables, c.planBinary(n.Op, c.Arg(deeper, 1), other)))
				}
			}
		}
	}
	return ir.NoValue
}
