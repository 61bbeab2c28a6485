package combine

import (
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/rewrite/algebra"
	"github.com/gollc/gollc/internal/sdag"
)

func (c *Combiner) combineStore(store ir.Value) ir.Value {
	x, mem := c.Arg(store, 0), c.Node(store).Mem()
	n := c.Node(x)
	switch {
	case n.Type.IsVector() || !mem.IsSimple():
		return ir.NoValue
	case n.Op == ir.OpConst && (n.Type == ir.Float || n.Type == ir.Double) && c.Fire("store-float-bits"):
		c.SetOperand(store, 0, c.Const(n.Type.AsInt(), n.Aux))
		return store
	case n.Op == ir.OpConst && n.Type.IsInt():
		return c.mergeStores(store)
	case c.storesThrough(x, 8*mem.Size()) && c.Fire("store-through-cast"):
		c.SetOperand(store, 0, c.Arg(x, 0))
		return store
	case n.Type.IsInt() && algebra.Demand(&c.Engine, store, 0, algebra.DemandedOf(c.Func, store, 0, 0)):
		return store
	case n.Type.IsInt() && (mem.Size() == 1 || mem.Size() <= 4 && (n.Op == ir.OpLShr || n.Op == ir.OpAShr || n.Op == ir.OpTrunc || 8*mem.Size() < n.Type.Bits())):
		return c.joinStores(store)
	}
	return ir.NoValue
}

// storesThrough reports whether x is a cast whose operand has the same low bits, and which would
// then be dead.
func (c *Combiner) storesThrough(x ir.Value, stored int) bool {
	if !c.Op(x).IsCast() || !c.HasOneUse(x) {
		return false
	}
	from := c.Type(c.Arg(x, 0))
	switch c.Op(x) {
	case ir.OpTrunc, ir.OpZExt, ir.OpSExt:
		return from.Bits() >= stored
	case ir.OpBitcast:
		return !from.IsVector() && from.Bits() == stored
	}
	return false
}

// maxStoreDistance bounds how many instructions may lie between two stores that merge.
const maxStoreDistance = 12

// mergeStores joins a store of a constant with an earlier one of the same size next to it in
// memory. Only stores to other bytes of the same base may come between.
func (c *Combiner) mergeStores(store ir.Value) ir.Value {
	mem := c.Node(store).Mem()
	size := int64(mem.Size())
	if size > 4 {
		return ir.NoValue
	}
	base, offset := sdag.SplitOffset(c.Func, c.Arg(store, 1))
	belowFree, aboveFree := true, true // no store in between touches that neighbour
	earlier := store
	for range maxStoreDistance {
		if earlier = c.Prev(earlier); earlier == ir.NoValue {
			break
		}
		n := c.Node(earlier)
		if n.Op.IsPure() {
			continue
		}
		if n.Op != ir.OpStore || !n.Mem().IsSimple() || n.Mem().Space() != mem.Space() {
			break
		}
		otherBase, otherOffset := sdag.SplitOffset(c.Func, c.Arg(earlier, 1))
		if otherBase != base {
			break
		}
		start := otherOffset - offset
		end := start + int64(n.Mem().Size())
		if value := c.Node(c.Arg(earlier, 0)); value.Op == ir.OpConst && value.Type.IsInt() && !value.Type.IsVector() {
			switch {
			case start == -size && end == 0 && belowFree && c.canMerge(earlier):
				return c.merge(earlier, store)
			case start == size && end == 2*size && aboveFree && c.canMerge(store):
				return c.merge(store, earlier)
			}
		}
		belowFree = belowFree && (end <= -size || start >= 0)
		aboveFree = aboveFree && (end <= size || start >= 2*size)
	}
	return ir.NoValue
}

func (c *Combiner) canMerge(low ir.Value) bool {
	mem := c.Node(low).Mem()
	aligned := mem.Align().Bytes() >= uint64(2*mem.Size())
	return (aligned || c.hooks.AllowsMisaligned()) && c.Fire("merge-stores")
}

// merge replaces two stores by one at the place of the later, which is being visited.
func (c *Combiner) merge(low, high ir.Value) ir.Value {
	visited, mem := c.Before, c.Node(low).Mem()
	width := 8 * mem.Size()
	bits := c.Node(c.Arg(low, 0)).Aux&ir.LowBits(width) | c.Node(c.Arg(high, 0)).Aux&ir.LowBits(width)<<width
	c.Emit(ir.OpStore, ir.Void, uint64(mem.WithSize(2*mem.Size())), c.Const(ir.Int(max(2*width, 32)), bits), c.Arg(low, 1))
	c.Delete(low)
	c.Delete(high)
	return visited
}
