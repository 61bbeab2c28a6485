package instcombine

import (
	"slices"

	"github.com/gollc/gollc/internal/analysis"
	"github.com/gollc/gollc/internal/ir"
)

// areRelated reports whether two expressions have a variable in common near the top. If not, they
// say nothing about each other, which spares most questions.
func (c *Combiner) areRelated(a, b ir.Value) bool {
	var buffer [2][16]ir.Value
	first := c.appendAncestors(buffer[0][:0], a)
	return slices.ContainsFunc(c.appendAncestors(buffer[1][:0], b), func(v ir.Value) bool { return slices.Contains(first, v) })
}

// appendAncestors lists v and the nearest variables that it is computed from, until the list is full.
func (c *Combiner) appendAncestors(list []ir.Value, v ir.Value) []ir.Value {
	if !c.IsConstant(v) {
		list = append(list, v)
	}
	for i := 0; i < len(list); i++ {
		if op := c.Op(list[i]); op.IsPure() && op != ir.OpPhi {
			for _, arg := range c.Args(list[i]) {
				if len(list) < cap(list) && !c.IsConstant(arg) {
					list = append(list, arg)
				}
			}
		}
	}
	return list
}

// maxChainDepth bounds how far apart two conditions of one chain may be and still be joined.
const maxChainDepth = 3

// combineConnective simplifies the and or the or of two booleans, in either spelling.
func (c *Combiner) combineConnective(v ir.Value) ir.Value {
	a, b, isAnd, ok := analysis.Connective(c.Func, v)
	if !ok {
		return ir.NoValue
	}
	isLogical := c.Op(v) == ir.OpSelect
	if c.areRelated(a, b) {
		if result := c.fireIfShorter("join-conditions", c.planJoined(a, b, isAnd, isLogical)); result != ir.NoValue {
			return result
		}
		joined := c.planAcross(a, b, isAnd, isLogical, maxChainDepth)
		if joined == ir.NoValue && !isLogical {
			joined = c.planAcross(b, a, isAnd, false, maxChainDepth)
		}
		if result := c.fireIfShorter("join-conditions", joined); result != ir.NoValue {
			return result
		}
	}
	// The select is only there to hide poison that b may have alone.
	if !isLogical {
		return ir.NoValue
	}
	isSafe := analysis.PoisonImplies(c.Func, b, a)
	if !isSafe && (!c.HasOneUse(b) || !analysis.PoisonWouldImply(c.Func, b, a)) || !c.Fire("select-to-logic") {
		return ir.NoValue
	}
	if !isSafe {
		c.Node(b).Flags &^= ir.PoisonFlags
	}
	return c.Apply(connectiveOp(isAnd), a, b)
}

func connectiveOp(isAnd bool) ir.Op {
	if isAnd {
		return ir.OpAnd
	}
	return ir.OpOr
}

func (c *Combiner) planConnective(a, b ir.Value, isAnd, isLogical bool) ir.Value {
	switch t := c.typeOf(a); {
	case !isLogical || c.isNumbers(a) && !c.isNumbers(b) && c.is(a, 0) != isAnd:
		return c.planBinary(connectiveOp(isAnd), a, b)
	case isAnd:
		return c.planSelect(a, b, c.Zero(t))
	default:
		return c.planSelect(a, c.Const(t, 1), b)
	}
}

// planJoined drafts one condition for two, or returns NoValue. If isLogical, b counts only where a does not decide.
func (c *Combiner) planJoined(a, b ir.Value, isAnd, isLogical bool) ir.Value {
	decided := c.boolean(c.Type(a), !isAnd)
	given := c.Facts().Given(a, isAnd)
	if truth, ok := given.Truth(b); ok && truth == isAnd {
		return a
	} else if ok {
		return decided
	}
	given = c.Facts().Given(b, isAnd)
	if truth, ok := given.Truth(a); ok && truth != isAnd {
		return decided
	} else if ok && (!isLogical || analysis.PoisonImplies(c.Func, b, a)) {
		return b
	}
	// Where a decides, b may come to the same: x != 0 && x * y overflows.
	if c.Op(b) == ir.OpExtractValue && (!isLogical || analysis.PoisonImplies(c.Func, b, a)) {
		s := c.suppose(a, !isAnd)
		agrees := s.valueOf(b, maxSubstitutionDepth) == decided
		s.end()
		if agrees {
			return b
		}
	}
	both, best := c.planConnective(a, b, isAnd, isLogical), ir.NoValue
	for _, candidate := range [...]ir.Value{c.planByCurve(both), c.planByOrder(both), c.planMaskTests(a, b, isAnd)} {
		if candidate != ir.NoValue && (best == ir.NoValue || c.gain(candidate) > c.gain(best)) {
			best = candidate
		}
	}
	return best
}

// planAcross drafts chain with other joined to one of its conditions, or returns NoValue.
func (c *Combiner) planAcross(chain, other ir.Value, isAnd, isLogical bool, depth int) ir.Value {
	x, y, innerIsAnd, ok := analysis.Connective(c.Func, chain)
	if !ok || innerIsAnd != isAnd || !c.HasOneUse(chain) || depth == 0 {
		return ir.NoValue
	}
	for i, member := range [...]ir.Value{x, y} {
		if !c.areRelated(member, other) {
			continue
		}
		joined := c.planAcross(member, other, isAnd, isLogical, depth-1)
		if joined == ir.NoValue {
			joined = c.planJoined(member, other, isAnd, isLogical)
		}
		// What takes the place of a member must not bring forward poison that the whole did not have.
		if joined == ir.NoValue || isLogical && !c.isPoisonOnlyWith(joined, member) {
			continue
		}
		if i == 0 {
			return c.planConnective(joined, y, isAnd, c.Op(chain) == ir.OpSelect)
		}
		return c.planConnective(x, joined, isAnd, c.Op(chain) == ir.OpSelect)
	}
	return ir.NoValue
}

// isPoisonOnlyWith reports whether a draft or a value is poison only if other is.
func (c *Combiner) isPoisonOnlyWith(v, other ir.Value) bool {
	if v&drafted == 0 {
		return analysis.PoisonImplies(c.Func, v, other)
	}
	return !slices.ContainsFunc(c.args(v), func(arg ir.Value) bool { return !c.isPoisonOnlyWith(arg, other) })
}
