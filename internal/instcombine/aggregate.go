package instcombine

import (
	"slices"

	"github.com/gollc/gollc/internal/ir"
)

// simplifyExtractValue looks through the inserts and constants that an aggregate was made from.
func (c *Combiner) simplifyExtractValue(extract ir.Value) ir.Value {
	original, path := c.Arg(extract, 0), c.Indices(extract)
	if op := c.Op(original); op >= ir.OpSAddWithOverflow && op <= ir.OpUMulWithOverflow {
		return c.dropOverflowBit(extract)
	}
	aggregate := original
	for steps := 0; steps < maxChain && len(path) > 0; steps++ {
		if member := c.Member(aggregate, int(path[0])); member != ir.NoValue {
			aggregate, path = member, path[1:]
			continue
		}
		if c.Op(aggregate) != ir.OpInsertValue {
			break
		}
		inserted := c.Indices(aggregate)
		common := min(len(inserted), len(path))
		if !slices.Equal(inserted[:common], path[:common]) {
			aggregate = c.Arg(aggregate, 0)
		} else if len(inserted) <= len(path) {
			aggregate, path = c.Arg(aggregate, 1), path[common:]
		} else {
			break // the insert changes a part of what is extracted
		}
	}
	switch {
	case len(path) > 0 && (aggregate == original || c.NumUses(original) > maxChain), !c.Fire("extract-known-member"):
		return ir.NoValue
	case len(path) == 0:
		return aggregate
	}
	return c.Emit(ir.OpExtractValue, c.Type(extract), c.AddIndices(path), aggregate)
}

// dropOverflowBit turns checked arithmetic whose check is unused into plain arithmetic.
func (c *Combiner) dropOverflowBit(extract ir.Value) ir.Value {
	checked := c.Arg(extract, 0)
	if c.Indices(extract)[0] != 0 || !c.HasOneUse(checked) || !c.Fire("overflow-unused") {
		return ir.NoValue
	}
	b := c.BuilderBefore(checked)
	return b.Apply(ir.OpAdd+(c.Op(checked)-ir.OpSAddWithOverflow)/2, c.Args(checked)...)
}
