package instcombine

import (
	"github.com/gollc/gollc/internal/ir"
)

const maxBitcastDepth = 2

// planAs drafts v as another type of the same size.
func (c *Combiner) planAs(v ir.Value, t ir.Type, depth int) ir.Value {
	n, args := c.Node(v), c.Args(v)
	switch {
	case n.Type == t:
		return v
	case n.Op == ir.OpBitcast && c.Type(args[0]) == t:
		return args[0]
	case depth == 0 || !c.HasOneUse(v) || n.Block == ir.NoBlock:
	case n.Op.IsLogic() && t.IsInt() && t.IsVector() == n.Type.IsVector() && t.Lanes() >= n.Type.Lanes():
		return c.planBinary(n.Op, c.planAs(args[0], t, depth-1), c.planAs(args[1], t, depth-1))
	case n.Op == ir.OpSelect && t.IsVector() == n.Type.IsVector() && (!c.Type(args[0]).IsVector() || t.Lanes() == n.Type.Lanes()):
		return c.planSelect(args[0], c.planAs(args[1], t, depth-1), c.planAs(args[2], t, depth-1))
	case n.Op == ir.OpExtractElement && !t.IsVector() && !c.Type(args[0]).IsScalable():
		return c.plan(n.Op, 0, t, 0, c.planAs(args[0], c.Type(args[0]).WithElem(t), depth-1), args[1])
	case n.Op == ir.OpShuffle && t.IsVector() && !t.IsScalable() && t.Lanes() == n.Type.Lanes():
		from := c.Type(args[0]).WithElem(t.Elem())
		return c.plan(n.Op, 0, t, n.Aux, c.planAs(args[0], from, depth-1), c.planAs(args[1], from, depth-1))
	}
	return c.plan(ir.OpBitcast, 0, t, 0, v)
}

// throughBitcasts does logic, a select or a move of lanes in the type that needs fewer bitcasts.
func (c *Combiner) throughBitcasts(v ir.Value) ir.Value {
	n, x := *c.Node(v), c.Arg(v, 0)
	if n.Op == ir.OpBitcast {
		if op := c.Op(x); op != ir.OpSelect && !op.IsLogic() && op != ir.OpExtractElement && op != ir.OpShuffle || n.Type == ir.AMX || n.Type.IsPtr() {
			return ir.NoValue
		}
		return c.fireIfShorter("through-bitcasts", c.planAs(x, n.Type, maxBitcastDepth))
	}
	y := c.Arg(v, 1)
	if c.Op(x) != ir.OpBitcast || c.Op(y) != ir.OpBitcast || c.Type(c.Arg(x, 0)) != c.Type(c.Arg(y, 0)) || !c.Type(c.Arg(x, 0)).IsInt() {
		return ir.NoValue
	}
	return c.fireIfShorter("through-bitcasts", c.plan(ir.OpBitcast, 0, n.Type, 0, c.planBinary(n.Op, c.Arg(x, 0), c.Arg(y, 0))))
}

// truncateToLane is trunc (lshr (bitcast vector), k)  =>  extractelement vector, i, where that is a whole lane.
func (c *Combiner) truncateToLane(trunc ir.Value) ir.Value {
	t, x, low := c.Type(trunc), c.Arg(trunc, 0), uint64(0)
	if c.Op(x) == ir.OpLShr && c.Op(c.Arg(x, 1)) == ir.OpConst {
		x, low = c.Arg(x, 0), c.Node(c.Arg(x, 1)).Aux
	}
	vector, lane := c.firstArg(x), low/uint64(t.Bits())
	if from := c.Type(vector); c.Op(x) != ir.OpBitcast || !from.IsVector() || from.Elem() != t || t.Bits()%8 != 0 ||
		low%uint64(t.Bits()) != 0 || lane >= uint64(from.Lanes()) || c.Module.Layout.BigEndian {
		return ir.NoValue
	}
	return c.fireIfShorter("through-bitcasts", c.plan(ir.OpExtractElement, 0, t, 0, vector, c.Const(ir.I64, lane)))
}
