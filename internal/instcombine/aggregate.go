package instcombine

import (
	"cmp"
	"slices"

	"github.com/gollc/gollc/internal/analysis"
	"github.com/gollc/gollc/internal/ir"
)

// simplifyExtractValue looks through the inserts and constants that an aggregate was made from.
func (c *Combiner) simplifyExtractValue(extract ir.Value) ir.Value {
	original, path := c.Arg(extract, 0), c.Indices(extract)
	if _, isChecked := analysis.CheckedOp(c.Op(original)); isChecked {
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

// maxMembers bounds the aggregates that are recognised when they are put together again.
const maxMembers = 8

func (c *Combiner) simplifyInsertValue(insert ir.Value) ir.Value {
	base, member, path := c.Arg(insert, 0), c.Arg(insert, 1), c.Indices(insert)
	if (c.Op(member) == ir.OpPoison || c.isMemberOf(member, base, path)) && c.Fire("insert-unchanged") {
		return base
	}
	for v, steps := base, 0; c.Op(v) == ir.OpInsertValue && c.HasOneUse(v) && steps < maxChain; v, steps = c.Arg(v, 0), steps+1 {
		if slices.Equal(c.Indices(v), path) && c.Fire("insert-overwritten") {
			c.Disown(v)
			c.Replace(v, c.Arg(v, 0))
			return insert
		}
	}
	return c.simplifyWhole(insert)
}

// simplifyWhole looks at all the members that a chain of inserts leaves.
func (c *Combiner) simplifyWhole(insert ir.Value) ir.Value {
	t := c.Type(insert)
	count := int(c.Module.Types.Get(t).Count())
	if count > maxMembers {
		return ir.NoValue
	}
	var buffer [maxMembers]ir.Value
	members := buffer[:count]
	base := insert
	for ; c.Op(base) == ir.OpInsertValue; base = c.Arg(base, 0) {
		path := c.Indices(base)
		if len(path) != 1 || members[path[0]] != ir.NoValue {
			break
		}
		members[path[0]] = c.Arg(base, 1)
	}
	for i := range members {
		members[i] = cmp.Or(members[i], c.Member(base, i))
	}
	switch {
	case slices.Contains(members, ir.NoValue):
	case !slices.ContainsFunc(members, func(v ir.Value) bool { return !c.IsConstant(v) }) && c.Fire("fold-aggregate"):
		return c.Aggregate(t, members)
	case c.Op(members[0]) == ir.OpPhi:
		return c.rebuiltOnEdges(t, members)
	default:
		if whole := c.wholeOf(t, members); whole != ir.NoValue && c.Fire("rebuilt-aggregate") {
			return whole
		}
	}
	return ir.NoValue
}

func (c *Combiner) isMemberOf(v, aggregate ir.Value, path []int32) bool {
	return c.Op(v) == ir.OpExtractValue && c.Arg(v, 0) == aggregate && slices.Equal(c.Indices(v), path)
}

// wholeOf returns the aggregate of type t from which each member that is not poison was extracted, or NoValue.
func (c *Combiner) wholeOf(t ir.Type, members []ir.Value) (whole ir.Value) {
	for i, v := range members {
		if c.Op(v) == ir.OpPoison {
			continue
		}
		if whole = cmp.Or(whole, c.firstArg(v)); !c.isMemberOf(v, whole, []int32{int32(i)}) || c.Type(whole) != t {
			return ir.NoValue
		}
	}
	return whole
}

// rebuiltOnEdges makes one phi of the aggregates whose members came through several, as exceptions do.
func (c *Combiner) rebuiltOnEdges(t ir.Type, phis []ir.Value) ir.Value {
	block := c.Node(phis[0]).Block
	if len(c.Args(phis[0])) > maxEdges || slices.ContainsFunc(phis, func(v ir.Value) bool { return c.Op(v) != ir.OpPhi || c.Node(v).Block != block }) {
		return ir.NoValue
	}
	c.values = c.values[:0]
	for edge := range c.Args(phis[0]) {
		var members [maxMembers]ir.Value
		for i, phi := range phis {
			members[i] = c.Arg(phi, edge)
		}
		c.values = append(c.values, c.wholeOf(t, members[:len(phis)]))
	}
	if slices.Contains(c.values, ir.NoValue) || !c.Fire("rebuilt-aggregate") {
		return ir.NoValue
	}
	b := c.BuilderBefore(phis[0])
	return b.Emit(ir.OpPhi, t, 0, c.values...)
}
