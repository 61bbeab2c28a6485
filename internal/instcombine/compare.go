package instcombine

import (
	"github.com/gollc/gollc/internal/ir"
)

func (c *Combiner) combineCompare(v ir.Value) ir.Value {
	n, x, y := c.Node(v), c.Arg(v, 0), c.Arg(v, 1)
	if truth, ok := c.decide(n, x, y); ok && c.Fire("compare-decided") {
		return c.boolean(n.Type, truth)
	}
	switch t := c.Type(x); {
	case t.IsPtr():
		return c.comparePointers(v)
	case t.IsFloat():
		return c.compareFloats(v)
	case c.Op(x) == ir.OpParam && c.IsConstant(y):
		return ir.NoValue
	}
	return c.first(v, (*Combiner).compareBefore, (*Combiner).reshape, (*Combiner).absorbComplements,
		(*Combiner).compareChecked, (*Combiner).compareAddresses, (*Combiner).combinePair)
}

// compareBefore compares a value in place of what is computed from it.
func (c *Combiner) compareBefore(v ir.Value) ir.Value {
	if result := c.fireIfShorter("compare-before", c.planPreimage(v)); result != ir.NoValue {
		return result
	}
	if result := c.compareTable(v); result != ir.NoValue || !c.Node(v).Pred().IsEquality() {
		return result
	}
	return c.combineSum(v)
}
