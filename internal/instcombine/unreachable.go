package instcombine

import (
	"slices"

	"github.com/gollc/gollc/internal/analysis"
	"github.com/gollc/gollc/internal/ir"
)

// isUndefinedBehavior reports whether v plainly must not run.
func (c *Combiner) isUndefinedBehavior(v ir.Value) bool {
	var address ir.Value
	switch n := c.Node(v); {
	case n.Op == ir.OpStore && !n.Mem().Has(ir.MemVolatile):
		address = c.Arg(v, 1)
	case n.Op == ir.OpCall:
		address = c.Arg(v, 0)
	default:
		return c.IntrinsicOf(v) == ir.Assume && (c.IsZero(c.Arg(v, 0)) || c.IsUndefined(c.Arg(v, 0)))
	}
	return c.IsUndefined(address) || c.IsZero(address) && c.Type(address) == ir.Ptr && !analysis.NullIsValid(c.Func)
}

// reach is what can run, now that some branches are decided. The edges stay for the optimiser to remove.
type reach struct {
	changed bool
	live    []bool // by Block
	blocks  []ir.Block
}

func (r *reach) start(c *Combiner) {
	r.changed = c.Thorough && slices.ContainsFunc(c.Order, func(b ir.Block) bool { return !c.Reachable(b) })
}

// isTaken reports whether the i-th edge out of a block whose end is reached may be taken.
func (c *Combiner) isTaken(b ir.Block, i int) bool {
	last := c.Terminator(b)
	switch op, args := c.Op(last), c.Args(last); {
	case op != ir.OpCondBr && op != ir.OpSwitch:
		return true
	case c.Op(args[0]) != ir.OpConst:
		return !c.IsUndefined(args[0])
	case op == ir.OpCondBr:
		return c.IsZero(args[0]) == (i == 1)
	case i == 0:
		return !slices.Contains(args[1:], args[0])
	default:
		return args[i] == args[0]
	}
}

// emptyDeadBlocks erases what cannot run, and makes poison of what comes from there. It reports whether it did.
func (c *Combiner) emptyDeadBlocks() (changed bool) {
	r := &c.reach
	if !r.changed {
		return false
	}
	r.changed, r.live, r.blocks = false, ir.Cleared(r.live, c.NumBlocks()), append(r.blocks[:0], c.Entry())
	r.live[c.Entry()] = true
	for i := 0; i < len(r.blocks); i++ {
		b := r.blocks[i]
		v := c.Block(b).First
		for v != ir.NoValue && !c.isUndefinedBehavior(v) {
			v = c.Next(v)
		}
		if v != ir.NoValue {
			changed = c.eraseFrom(c.Next(v)) || changed
		}
		for k, edge := range c.Block(b).Succs {
			if v != ir.NoValue || !c.isTaken(b, k) {
				changed = c.poisonEdge(edge) || changed
			} else if !r.live[edge.Block] {
				r.live[edge.Block], r.blocks = true, append(r.blocks, edge.Block)
			}
		}
	}
	for _, b := range c.Order {
		if !r.live[b] {
			changed = c.eraseFrom(c.Block(b).First) || changed
			for _, edge := range c.Block(b).Succs {
				changed = c.poisonEdge(edge) || changed
			}
		}
	}
	return changed
}

// poisonEdge takes away the values that phis get from an edge, unless another from the same block might be taken.
func (c *Combiner) poisonEdge(e ir.Edge) (changed bool) {
	preds := c.Block(e.Block).Preds
	if len(preds) > maxEdges || !isOnlyEdge(preds, int(e.Index)) {
		return false
	}
	for phi := range c.Phis(e.Block) {
		if c.Op(c.Arg(phi, int(e.Index))) != ir.OpPoison && c.FireOn("erase-unreachable", phi) {
			c.SetOperand(phi, int(e.Index), c.Poison(c.Type(phi)))
			c.Push(phi)
			changed = true
		}
	}
	return changed
}

func (c *Combiner) isErasable(v ir.Value) bool {
	return !c.Op(v).IsTerminator() && !c.Op(v).IsPad() && c.Type(v) != ir.Token && c.Type(v) != ir.AMX && c.Op(v) != ir.OpAlloca
}

func (c *Combiner) eraseFrom(v ir.Value) (changed bool) {
	for v != ir.NoValue {
		next := c.Next(v)
		if c.isErasable(v) && c.FireOn("erase-unreachable", v) {
			c.erase(v)
			changed = true
		}
		v = next
	}
	return changed
}

func (c *Combiner) erase(v ir.Value) {
	c.Disown(v)
	if c.NumUses(v) > 0 {
		c.Replace(v, c.Poison(c.Type(v)))
	} else {
		c.Delete(v)
	}
}
