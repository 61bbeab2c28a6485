package instcombine

import (
	"cmp"
	"slices"

	"github.com/gollc/gollc/internal/analysis"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/rewrite"
)

const maxSubstitutionDepth = 3

func (c *Combiner) combineSelect(v ir.Value) ir.Value {
	condition := c.Arg(v, 0)
	if c.IsConstant(condition) {
		return c.selectToShuffle(v)
	}
	if c.Facts().HasConditions() {
		if result := c.simplified(*c.Node(v), condition, c.Arg(v, 1), c.Arg(v, 2)); result != ir.NoValue && c.Fire("select-implied") {
			return result
		}
	}
	return c.first(v, (*Combiner).selectOfUndef, (*Combiner).saturateChecked, (*Combiner).combineConnective, (*Combiner).joinFloatTests,
		(*Combiner).reshape, (*Combiner).simplifyArms, (*Combiner).factorArms, (*Combiner).absorbComplements, (*Combiner).combinePair)
}

// simplifyArms uses in each arm what the condition says there.
func (c *Combiner) simplifyArms(v ir.Value) ir.Value {
	condition := c.Arg(v, 0)
	for i := 1; i <= 2; i++ {
		arm, other := c.Arg(v, i), c.Arg(v, 3-i)
		armIsRelated, otherIsRelated := c.areRelated(condition, arm), c.areRelated(condition, other)
		if !armIsRelated && !otherIsRelated {
			return ir.NoValue
		}
		s := c.suppose(condition, i == 1)
		simpler, same := arm, false
		for range 2 { // equal values may stand for each other either way round
			if armIsRelated {
				simpler = s.valueOf(arm, maxSubstitutionDepth)
			}
			same = otherIsRelated && s.old != ir.NoValue && rewrite.SameValue(c.Func, s.valueOf(other, maxSubstitutionDepth), simpler) &&
				s.isNoMorePoisonous(other, arm, condition, maxSubstitutionDepth)
			if same || s.old == ir.NoValue || c.IsConstant(s.new) || simpler != arm && arm != s.old {
				break
			}
			s.old, s.new = s.new, s.old
		}
		s.end()
		switch isEqual := arm == s.old || arm == s.new; {
		case same && c.Fire("arms-agree"):
			c.dropFlags(other, maxSubstitutionDepth, &s)
			return other
		case simpler == other && c.Fire("arms-agree"):
			return other
		case simpler != arm && (c.IsConstant(simpler) && !c.IsConstant(arm) || !isEqual && c.isBelow(simpler, arm, maxSubstitutionDepth)) &&
			(!isEqual || c.Type(arm).IsInt()) && c.Fire("simplify-arm"):
			c.SetOperand(v, i, simpler)
			return v
		}
	}
	return ir.NoValue
}

// isBelow reports whether v is computed from part.
func (c *Combiner) isBelow(part, v ir.Value, depth int) bool {
	return depth > 0 && c.Op(v) != ir.OpPhi && slices.ContainsFunc(c.Args(v), func(arg ir.Value) bool { return arg == part || c.isBelow(part, arg, depth-1) })
}

// isNoMorePoisonous reports whether v, without its flags, is poison only if arm or the condition is.
func (s *supposition) isNoMorePoisonous(v, arm, condition ir.Value, depth int) bool {
	if analysis.PoisonImplies(s.Func, v, condition) || analysis.PoisonImplies(s.Func, v, arm) {
		return true
	}
	n, args := s.Node(v), s.Args(v)
	_, isChecked := analysis.CheckedOp(n.Op)
	if depth == 0 || n.Block == ir.NoBlock || !isLaneWise(n.Op) && n.Op != ir.OpExtractValue && !isChecked || n.Type.IsFloat() && n.Flags != 0 {
		return false
	}
	if analysis.MakesPoison(s.Func, v) && (!n.Op.IsShift() || s.greatest(s.valueOf(args[1], depth-1)) >= uint64(n.Type.Bits())) {
		return false
	}
	return !slices.ContainsFunc(args, func(arg ir.Value) bool { return !s.isNoMorePoisonous(arg, arm, condition, depth-1) })
}

// dropFlags takes the flags from the part of v that is computed from the values that s makes equal.
func (c *Combiner) dropFlags(v ir.Value, depth int, s *supposition) {
	if n := c.Node(v); depth > 0 && n.Block != ir.NoBlock && n.Op != ir.OpPhi && n.Op.IsPure() && v != s.old && v != s.new {
		n.Flags &^= ir.PoisonFlags
		for _, arg := range c.Args(v) {
			c.dropFlags(arg, depth-1, s)
		}
	}
}

// difference returns the one position at which the operands of two like instructions differ, and b's
// operand for it. The position is -1 if there are more, or if that operand cannot be a variable.
func (c *Combiner) difference(a, b ir.Value) (position int, other ir.Value) {
	x, y, op := c.Args(a), c.Args(b), c.Op(a)
	if op != c.Op(b) || !op.IsPure() || op < ir.OpAdd || op == ir.OpPhi || op == ir.OpAlloca || c.IsConstant(a) || c.IsConstant(b) || !c.CanMerge(a, b) {
		return -1, ir.NoValue
	}
	if op.IsCommutative() && len(x) == 2 && x[0] != y[0] && x[1] != y[1] {
		y = []ir.Value{y[1], y[0]}
	}
	position = -1
	for i := range x {
		if rewrite.SameValue(c.Func, x[i], y[i]) {
			continue
		}
		// A constant that an instruction can absorb, or must have, stays where it is.
		isFixed := op == ir.OpGEP && i > 0 || op.IsDivision() && i == 1 || op == ir.OpExtractElement && i == 1 || op == ir.OpInsertElement && i == 2
		if position >= 0 || c.Type(x[i]) != c.Type(y[i]) || isFixed && (c.IsConstant(x[i]) || c.IsConstant(y[i])) {
			return -1, ir.NoValue
		}
		position, other = i, y[i]
	}
	return position, other
}

// factorArms is select c, (op a, x), (op b, x)  =>  op (select c, a, b), x.
func (c *Combiner) factorArms(v ir.Value) ir.Value {
	condition, a, b := c.Arg(v, 0), c.Arg(v, 1), c.Arg(v, 2)
	i, other := c.difference(a, b)
	if i < 0 || !c.HasOneUse(a) || !c.HasOneUse(b) {
		return ir.NoValue
	}
	n, shape := *c.Node(a), c.Type(other)
	keepsLanes := shape.IsVector() && shape.Lanes() == n.Type.Lanes() && (isLaneWise(n.Op) || n.Op == ir.OpGEP)
	mayTrap := n.Op.IsDivision() && !analysis.IsDefined(c.Func, condition) && (i == 1 || !c.IsSpeculatable(a))
	if c.Type(condition).IsVector() && !keepsLanes || mayTrap || n.Op == ir.OpFreeze || !c.Fire("factor-arms") {
		return ir.NoValue
	}
	c.values = append(c.values[:0], c.Args(a)...)
	c.values[i] = c.Select(condition, c.values[i], other)
	return c.Make(n.Op, n.Flags&c.Node(b).Flags, n.Type, n.Aux, c.values...)
}

// reshape looks for a shorter form of an expression that compares one or two variables.
func (c *Combiner) reshape(v ir.Value) ir.Value {
	least := 1
	result := cmp.Or(c.planByCurve(v), c.planByOrder(v))
	if result != ir.NoValue && c.Op(v) == ir.OpSelect && c.node(result).Op != ir.OpSelect && c.node(result).Op.IsIntrinsic() {
		least = 0 // even if the comparison stays
	}
	return c.fireIfGains("reshape", result, least)
}
