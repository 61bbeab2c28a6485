package instcombine

import (
	"slices"

	"github.com/gollc/gollc/internal/analysis/alias"
	"github.com/gollc/gollc/internal/ir"
)

func (c *Combiner) simplifyGEP(gep ir.Value) ir.Value {
	n, args := *c.Node(gep), c.Args(gep)
	base := args[0]
	if c.Type(base) == n.Type && !slices.ContainsFunc(args[1:], func(index ir.Value) bool { return !c.IsZero(index) }) && c.Fire("gep-of-zero") {
		return base
	}
	if c.effort == light && (c.Op(base) != ir.OpGEP || !c.HasOneUse(base)) {
		return ir.NoValue
	}
	if slices.ContainsFunc(args, func(v ir.Value) bool { return c.Op(v) == ir.OpPoison }) && c.Fire("spread-poison") {
		return c.Poison(n.Type)
	}
	if !c.Thorough && c.Op(base) != ir.OpGEP && !c.IsConstant(base) {
		return c.mergeTwin(gep)
	}
	outer, isStep := alias.Step(c.Func, gep)
	if !isStep {
		return c.first(gep, (*Combiner).mergeTwin, (*Combiner).joinIndices)
	}
	flags := n.Flags
	// gep (gep p, C), D  =>  gep i8 p, C + D
	if inner, ok := alias.Step(c.Func, base); ok && (c.HasOneUse(base) || c.IsConstant(base) || inner+outer == 0) {
		flags = joinedFlags(flags, c.Node(base).Flags)
		base, outer = c.Arg(base, 0), outer+inner
	}
	switch offset := c.SignedConst(c.Module.IndexType(n.Type), outer); {
	case outer == 0 && c.Fire("gep-of-zero"):
		return base
	case (c.Op(base) == ir.OpGlobal && !c.isPerThread(base) || c.IsZero(base)) && c.Fire("gep-constants"):
		constant := c.NewNode(ir.OpGEP, n.Type, uint64(ir.I8), base, offset)
		c.Node(constant).Flags = flags
		return constant
	case base != args[0] && c.Fire("gep-constants"):
		return c.Make(ir.OpGEP, flags, n.Type, uint64(ir.I8), base, offset)
	}
	return c.mergeTwin(gep)
}

// joinedFlags returns the flags of a getelementptr that takes the steps of two. Only the bounds of an object
// keep their sum from overflowing.
func joinedFlags(a, b ir.Flags) ir.Flags {
	if both := a & b; both.Has(ir.InBounds) {
		return both
	}
	return 0
}

func (c *Combiner) isPerThread(global ir.Value) bool {
	g, _ := c.GlobalRef(global)
	return g.TLS != ir.NotThreadLocal
}

// joinIndices is gep (gep p, i), j  =>  gep p, i + j, where the sum simplifies. It also drops an index of elements without size.
func (c *Combiner) joinIndices(gep ir.Value) ir.Value {
	n, base := *c.Node(gep), c.Arg(gep, 0)
	if !alias.IsLinear(c.Func, gep) || len(c.Args(gep)) != 2 {
		return ir.NoValue
	}
	if c.Module.SizeOf(n.SourceType()) == 0 && c.Fire("gep-of-zero") {
		return base
	}
	inner, j := *c.Node(base), c.Arg(gep, 1)
	if bytes := c.unscaled(j, c.Module.SizeOf(n.SourceType())); bytes != ir.NoValue && c.Type(j) == c.Module.IndexType(n.Type) && c.Fire("gep-indices") {
		return c.Make(ir.OpGEP, n.Flags&^ir.NUW, n.Type, uint64(ir.I8), base, bytes)
	}
	if inner.Op != ir.OpGEP || inner.Aux != n.Aux || len(c.Args(base)) != 2 || c.Type(j) != c.Module.IndexType(n.Type) || c.Type(c.Arg(base, 1)) != c.Type(j) {
		return ir.NoValue
	}
	if both := c.simplified(ir.Node{Op: ir.OpAdd, Type: c.Type(j)}, c.Arg(base, 1), j); both != ir.NoValue && c.Fire("gep-indices") {
		return c.Make(ir.OpGEP, joinedFlags(n.Flags, inner.Flags), n.Type, n.Aux, c.Arg(base, 0), both)
	}
	return ir.NoValue
}

// unscaled returns the number that was divided exactly by size to give an index, or NoValue.
func (c *Combiner) unscaled(index ir.Value, size uint64) ir.Value {
	if n := c.Node(index); (n.Op == ir.OpAShr || n.Op == ir.OpSDiv) && n.Flags.Has(ir.Exact) && c.HasOneUse(index) {
		if k, ok := c.number(c.Arg(index, 1)); ok && (n.Op == ir.OpSDiv && k == size || n.Op == ir.OpAShr && 1<<k == size) {
			return c.Arg(index, 0)
		}
	}
	return ir.NoValue
}
