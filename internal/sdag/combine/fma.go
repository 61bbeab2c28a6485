package combine

import "github.com/gollc/gollc/internal/ir"

// FMAForms is [Defaults] for a target whose fused multiply-add can negate its product, its addend
// or both. It negates the inputs, not the result, so the sign of a zero result may differ.
type FMAForms struct{ Defaults }

// HasFMAForms says yes.
func (FMAForms) HasFMAForms() bool { return true }

// NegationCost knows that the opposite form costs the same.
func (FMAForms) NegationCost(c *Combiner, v ir.Value, depth int) Cost {
	if c.Op(v) != ir.OpFMA {
		return c.GenericNegationCost(v, depth)
	}
	if !c.HasOneUse(v) || !c.IgnoresSignedZeros(v) {
		return NotFree
	}
	for _, arg := range c.Args(v) {
		if c.NegationCost(arg, depth+1) == Cheaper {
			return Cheaper
		}
	}
	return Free
}

// Negate moves to the opposite form, which then absorbs any input that is cheaper negated.
func (FMAForms) Negate(c *Combiner, v ir.Value, depth int) ir.Value {
	if c.Op(v) != ir.OpFMA {
		return c.GenericNegate(v, depth)
	}
	return c.rebuild(v, ir.OpFMA, c.Node(v).Aux^uint64(ir.NegateProduct|ir.NegateAddend), c.Args(v)...)
}

// chooseForm moves the negation of an input into the form of a fused multiply-add.
func (c *Combiner) chooseForm(v ir.Value) ir.Value {
	if !c.hooks.HasFMAForms() {
		return ir.NoValue
	}
	for i, arg := range c.Args(v) {
		negated := ir.NegateProduct
		if i == 2 {
			negated = ir.NegateAddend
		} else if c.Op(v) == ir.OpFMAddSub {
			continue // it comes as fmaddsub and fmsubadd only
		}
		if c.NegationCost(arg, 0) == Cheaper && c.Fire("negate-fma") {
			c.SetOperand(v, i, c.Negate(arg, 0))
			c.Node(v).Aux ^= uint64(negated)
			return v
		}
	}
	return ir.NoValue
}

// contract fuses a*b + z, a*b - z and z - a*b, if the flags of both operations allow it.
func (c *Combiner) contract(v ir.Value) ir.Value {
	n := *c.Node(v)
	if !n.Flags.Has(ir.Contract) || !c.Legal(ir.OpFMA, n.Type) {
		return ir.NoValue
	}
	x, y := c.Arg(v, 0), c.Arg(v, 1)
	product, addend, form := x, y, ir.NegateAddend
	if !c.canFuse(x) || c.canFuse(y) && c.NumUses(y) < c.NumUses(x) {
		product, addend, form = y, x, ir.NegateProduct
	}
	if n.Op == ir.OpFAdd {
		form = 0
	}
	explicit := form != 0 && !c.hooks.HasFMAForms()
	if !c.canFuse(product) || explicit && !c.Legal(ir.OpFNeg, n.Type) || !c.Fire("contract-fma") {
		return ir.NoValue
	}
	a, b := c.Arg(product, 0), c.Arg(product, 1)
	if explicit {
		if form == ir.NegateAddend {
			addend = c.Apply(ir.OpFNeg, addend)
		} else {
			a = c.Apply(ir.OpFNeg, a)
		}
		form = 0
	}
	return c.Make(ir.OpFMA, n.Flags&c.Node(product).Flags, n.Type, uint64(form), a, b, addend)
}

// canFuse stays within the block: a product from outside a loop is better left there.
func (c *Combiner) canFuse(product ir.Value) bool {
	n := c.Node(product)
	if n.Op != ir.OpFMul || !n.Flags.Has(ir.Contract) || n.Block != c.At {
		return false
	}
	fusion := c.hooks.Fusion(n.Type)
	return fusion == FuseAlways || fusion == FuseOneUse && c.HasOneUse(product)
}
