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
