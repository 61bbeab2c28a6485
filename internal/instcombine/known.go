package instcombine

import (
	"github.com/gollc/gollc/internal/analysis"
	"github.com/gollc/gollc/internal/ir"
)

func (c *Combiner) knownConstant(v ir.Value) ir.Value {
	t, x := c.Type(v), c.Node(c.Arg(v, 0))
	if !isNarrow(t) || x.Op == ir.OpParam && !c.Facts().HasConditions() && c.Op(v).IsShift() {
		return ir.NoValue
	}
	if k, ok := c.Facts().Of(v).Constant(); ok && c.Fire("all-bits-known") {
		return c.Const(t, k)
	}
	return ir.NoValue
}

// chooseByOrder settles a minimum or maximum whose operands are known to be in order.
func (c *Combiner) chooseByOrder(v ir.Value) ir.Value {
	x, y := c.Arg(v, 0), c.Arg(v, 1)
	possible, first := c.Facts().Order(x, y), analysis.OutcomesOf(c.Op(v).ChoosesFirst())
	switch {
	case possible&^first == 0 && c.Fire("min-max-decided"):
		return x
	case possible&^first.Swapped() == 0 && c.Fire("min-max-decided"):
		return y
	}
	return ir.NoValue
}
