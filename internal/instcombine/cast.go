package instcombine

import (
	"slices"

	"github.com/gollc/gollc/internal/analysis"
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

// simplifyFreeze drops a freeze of a value that is never undefined, or would not be without its flags.
func (c *Combiner) simplifyFreeze(freeze ir.Value) ir.Value {
	x := c.Arg(freeze, 0)
	switch n := c.Node(x); {
	case analysis.IsDefined(c.Func, x) && c.Fire("freeze-defined"):
		return x
	case c.IsUndefined(x) && n.Type.Bits()+c.Module.BitsOf(n.Type) != 0 && c.Fire("freeze-undefined"):
		return c.Zero(n.Type)
	case n.Op == ir.OpAggregate && n.Type.IsVector():
		if settled := c.withoutUndefinedLanes(x); settled != ir.NoValue && c.Fire("freeze-undefined") {
			c.SetOperand(freeze, 0, settled)
			return freeze
		}
	case c.Thorough && c.isPoisonOnlyByFlags(x, freeze, maxFlipDepth) && c.Fire("freeze-defined"):
		c.dropAllFlags(x, maxFlipDepth)
		return x
	}
	return ir.NoValue
}

// isPoisonOnlyByFlags reports whether v is made of defined values, and of frozen, by operations that need flags to give poison.
func (c *Combiner) isPoisonOnlyByFlags(v, frozen ir.Value, depth int) bool {
	if v == frozen || analysis.IsDefined(c.Func, v) {
		return true
	}
	return depth > 0 && !c.IsConstant(v) && len(c.Args(v)) <= maxPhiSearch && !analysis.MakesPoison(c.Func, v) &&
		!slices.ContainsFunc(c.Args(v), func(arg ir.Value) bool { return !c.isPoisonOnlyByFlags(arg, frozen, depth-1) })
}

func (c *Combiner) dropAllFlags(v ir.Value, depth int) {
	if n := c.Node(v); depth > 0 && n.Block != ir.NoBlock && !analysis.IsDefined(c.Func, v) {
		n.Flags &^= ir.PoisonFlags
		for _, arg := range c.Args(v) {
			c.dropAllFlags(arg, depth-1)
		}
	}
}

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
	}
	return c.plan(ir.OpBitcast, 0, t, 0, v)
}

// throughBitcasts does logic or a select in the type that needs fewer bitcasts.
func (c *Combiner) throughBitcasts(v ir.Value) ir.Value {
	n, x := *c.Node(v), c.Arg(v, 0)
	if n.Op == ir.OpBitcast {
		if op := c.Op(x); op != ir.OpSelect && !op.IsLogic() || n.Type == ir.AMX {
			return ir.NoValue
		}
		return c.fireIfShorter("through-bitcasts", c.planAs(x, n.Type, 2))
	}
	y := c.Arg(v, 1)
	if c.Op(x) != ir.OpBitcast || c.Op(y) != ir.OpBitcast || c.Type(c.Arg(x, 0)) != c.Type(c.Arg(y, 0)) || !c.Type(c.Arg(x, 0)).IsInt() {
		return ir.NoValue
	}
	return c.fireIfShorter("through-bitcasts", c.plan(ir.OpBitcast, 0, n.Type, 0, c.planBinary(n.Op, c.Arg(x, 0), c.Arg(y, 0))))
}
