package instcombine

import (
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/rewrite/algebra"
)

func (c *Combiner) combineCast(cast ir.Value) ir.Value {
	n, x := *c.Node(cast), c.Arg(cast, 0)
	if result := c.castForFree(n, x); result != ir.NoValue && c.Fire("cast-undone") {
		return result
	}
	if n.Op == ir.OpBitcast && c.Op(x) == ir.OpBitcast && c.Type(x) != ir.AMX && n.Type != ir.AMX && c.Fire("bitcast-twice") {
		c.SetOperand(cast, 0, c.Arg(x, 0))
		return cast
	}
	if c.Op(x) == ir.OpPhi {
		if result := c.castIntoPhi(cast); result != ir.NoValue {
			return result
		}
	}
	return c.extractOfCast(cast)
}

// castForFree returns a cast of x if that takes no instruction: x is a constant, or the cast
// undoes the one that made x. Otherwise it returns NoValue.
func (c *Combiner) castForFree(cast ir.Node, x ir.Value) ir.Value {
	switch {
	case c.Type(x) == cast.Type:
		return x
	case c.IsConstant(x) && !c.Op(x).IsCast():
		return algebra.Fold(&c.Engine, cast, x)
	case !c.Op(x).IsCast() || c.Type(c.Arg(x, 0)) != cast.Type:
		return ir.NoValue
	}
	inner, undoes := c.Node(x), false
	switch cast.Op {
	case ir.OpTrunc:
		undoes = inner.Op == ir.OpZExt || inner.Op == ir.OpSExt
	case ir.OpZExt:
		undoes = inner.Op == ir.OpTrunc && inner.Flags.Has(ir.NUW)
	case ir.OpSExt:
		undoes = inner.Op == ir.OpTrunc && inner.Flags.Has(ir.NSW)
	case ir.OpFPTrunc:
		undoes = inner.Op == ir.OpFPExt
	case ir.OpBitcast:
		undoes = inner.Op == ir.OpBitcast
	case ir.OpPtrToInt: // the other way round would invent provenance
		undoes = inner.Op == ir.OpIntToPtr && c.Module.BitsOf(inner.Type) >= cast.Type.Bits()
	}
	if !undoes {
		return ir.NoValue
	}
	return c.Arg(x, 0)
}
