package instcombine

import "github.com/gollc/gollc/internal/ir"

// The optimiser follows memory through whole functions. The folds look only at neighbours, whose
// addresses they may have made equal since.

const maxNeighbours = 6

// lastAccess returns a simple load or store of the same address and type, shortly before v, with no write between.
// isRead says whether something between may see the memory.
func (c *Combiner) lastAccess(v ir.Value) (access ir.Value, isRead bool) {
	address, t := c.Accessed(v)
	if !c.IsSimpleAccess(v) || c.HasOneUse(address) {
		return ir.NoValue, false
	}
	for range maxNeighbours {
		if v = c.Prev(v); v == ir.NoValue {
			break
		} else if c.Op(v).IsPure() {
			continue
		}
		if c.IsSimpleAccess(v) {
			if other, u := c.Accessed(v); other == address && u == t {
				return v, isRead
			}
		}
		isRead = true
		if c.MayWrite(v) {
			break
		}
	}
	return ir.NoValue, false
}

func (c *Combiner) forwardLoad(load ir.Value) ir.Value {
	switch access, _ := c.lastAccess(load); {
	case access == ir.NoValue || !c.Fire("load-from-neighbour"):
		return ir.NoValue
	case c.Op(access) == ir.OpStore:
		return c.Arg(access, 0)
	default:
		c.Merge(access, load)
		return access
	}
}

// simplifyStore erases a store that changes nothing, or the one before that it overwrites.
func (c *Combiner) simplifyStore(store ir.Value) ir.Value {
	value := c.Arg(store, 0)
	switch access, isRead := c.lastAccess(store); {
	case (access == value || c.Op(value) == ir.OpPoison && c.IsSimpleAccess(store)) && c.Fire("idle-store"):
		c.Delete(store)
	case c.Op(access) == ir.OpStore && !isRead && c.Fire("idle-store"):
		c.Delete(access)
	default:
		return ir.NoValue
	}
	return store
}
