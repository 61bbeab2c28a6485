package combine

import (
	"math"
	"slices"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/sdag"
)

// Constant offsets move outward, to the last add of an address, where an access absorbs them.

// Limits on the search for an offset, and on the users that are inspected.
const (
	maxOffsetDepth  = 4
	maxAddressUsers = 8
)

func (c *Combiner) combineAdd(v ir.Value) ir.Value {
	t := c.Type(v)
	if t.IsVector() {
		return ir.NoValue
	}
	if offset, ok := c.ConstInt(c.Arg(v, 1)); ok {
		return c.joinOffsets(v, offset)
	}
	size := c.accessSize(v, maxOffsetDepth)
	if size == 0 {
		return ir.NoValue
	}
	for i, term := range c.Args(v) {
		offset, from := c.findOffset(term, 0, maxOffsetDepth)
		// Elsewhere, the old add may be outside a loop, and the access may have room for only
		// one of an index and an offset.
		if offset == 0 || !c.hooks.FoldsOffset(offset, size, c.Node(from).Block != c.At) || !c.Fire("offset-outward") {
			continue
		}
		args := [2]ir.Value(c.Args(v))
		args[i] = c.withoutOffset(term, from)
		return c.Apply(ir.OpAdd, c.Apply(ir.OpAdd, args[:]...), c.SignedConst(t, offset))
	}
	return ir.NoValue
}

// joinOffsets adds an offset to one that its base already has, though the base has other users.
func (c *Combiner) joinOffsets(v ir.Value, offset int64) ir.Value {
	inner := c.Arg(v, 0)
	base, innerOffset := sdag.SplitOffset(c.Func, inner)
	if (base == inner || c.Op(base) == ir.OpGlobal) && c.Op(inner) != ir.OpGlobal || c.stepsPhi(inner) {
		return ir.NoValue
	}
	offset += innerOffset
	if c.Op(base) == ir.OpGlobal {
		// An offset within the object is one that every code model can relocate.
		g, _ := c.GlobalRef(base)
		inside := g.Kind == ir.GlobalVariable && c.Module.Sized(g.Type) && uint64(offset) < min(c.Module.SizeOf(g.Type), 1<<20)
		if inside && g.TLS == ir.NotThreadLocal && c.Fire("offset-into-global") {
			return c.GlobalPlus(c.Type(v), g, int32(offset))
		}
		return ir.NoValue
	}
	size := c.accessSize(v, 0)
	if !c.hooks.FoldsOffset(offset, max(size, 1), false) || size == 0 && c.Node(inner).Block != c.At || !c.Fire("join-offsets") {
		return ir.NoValue
	}
	t, flags := c.Type(v), c.Node(v).Flags&c.Node(inner).Flags&(ir.NSW|ir.NUW)
	if innerOffset < 0 || offset < innerOffset || ir.SignExtend(uint64(offset), t.Bits()) != offset {
		flags = 0 // two steps up that do not wrap are one that does not
	}
	return c.Make(ir.OpAdd, flags, t, 0, base, c.SignedConst(t, offset))
}

// stepsPhi reports whether v is the next value of its operand, a phi. Reaching back over it would
// keep the old and the new value alive together, which costs a copy on every turn of the loop.
func (c *Combiner) stepsPhi(v ir.Value) bool {
	if c.IsConstant(v) || c.Op(c.Arg(v, 0)) != ir.OpPhi {
		return false
	}
	incoming := c.Args(c.Arg(v, 0))
	return len(incoming) > maxAddressUsers || slices.Contains(incoming, v)
}

// accessSize returns the size of the smallest access that v is the address of, or through up to
// depth adds a part of the address. It returns 0 if v has any other use.
func (c *Combiner) accessSize(v ir.Value, depth int) int {
	if c.NumUses(v) > maxAddressUsers {
		return 0
	}
	size := math.MaxUint8
	for user, i := range c.Uses(v) {
		switch n := c.Node(user); {
		case n.Op == ir.OpLoad, n.Op == ir.OpStore && i == 1:
			size = min(size, n.Mem().Size())
		case n.Op != ir.OpAdd || depth == 0:
			return 0
		case c.Op(c.Arg(user, 1)) == ir.OpConst:
			size = min(size, c.accessSize(user, 0))
		case c.HasOneUse(v):
			size = c.accessSize(user, depth-1)
		default:
			return 0
		}
	}
	return size
}

// findOffset looks in a term of an address for an add of a constant, and returns that node and
// what it contributes. Below an extension, each step needs the flag that says it does not wrap.
func (c *Combiner) findOffset(v ir.Value, needed ir.Flags, depth int) (offset int64, from ir.Value) {
	n := c.Node(v)
	if depth == 0 || !c.HasOneUse(v) {
		return 0, v
	}
	switch n.Op {
	case ir.OpAdd, ir.OpOr:
		constant, ok := c.ConstInt(c.Arg(v, 1))
		if n.Op == ir.OpOr && !n.Flags.Has(ir.Disjoint) || n.Op == ir.OpAdd && !n.Flags.Has(needed) {
			break
		}
		if ok && (constant >= 0 || needed != ir.NUW) {
			return constant, v
		}
	case ir.OpShl:
		if amount, ok := c.ConstBits(c.Arg(v, 1)); ok && needed == 0 && amount < uint64(n.Type.Bits()) {
			offset, from = c.findOffset(c.Arg(v, 0), 0, depth-1)
			return offset << amount, from
		}
	case ir.OpMul:
		if factor, ok := c.ConstInt(c.Arg(v, 1)); ok && needed == 0 {
			offset, from = c.findOffset(c.Arg(v, 0), 0, depth-1)
			return offset * factor, from
		}
	case ir.OpZExt:
		if needed == 0 {
			return c.findOffset(c.Arg(v, 0), ir.NUW, depth-1)
		}
	case ir.OpSExt:
		if needed == 0 {
			return c.findOffset(c.Arg(v, 0), ir.NSW, depth-1)
		}
	}
	return 0, v
}

// withoutOffset rebuilds the chain from v down to from, each node in its old place, leaving from out.
func (c *Combiner) withoutOffset(v, from ir.Value) ir.Value {
	if v == from {
		return c.Arg(v, 0)
	}
	var buffer [2]ir.Value
	args := append(buffer[:0], c.Args(v)...)
	args[0] = c.withoutOffset(args[0], from)
	b := c.BuilderBefore(v)
	return b.Emit(c.Op(v), c.Type(v), 0, args...)
}
