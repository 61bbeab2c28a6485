package instcombine

import (
	"math/bits"

	"github.com/gollc/gollc/internal/ir"
)

// The optimiser runs the folds again after each of its passes, most of which change little. So a run
// ends by noting a hash of all that the folds can see from each instruction: how it is computed, what
// has one use, and the conditions that lead to it. The next run skips those whose hash is the same.

type signature uint64

func (s signature) with(x uint64) signature {
	high, low := bits.Mul64(uint64(s)^x, 0x9e3779b97f4a7c15)
	return signature(high^low) + 1
}

type memory struct {
	signatures, settled []signature // by Value: now, and at the end of the last run
	contexts            []signature // by Block
}

// Forget says that the next run is on another function.
func (c *Combiner) Forget() { c.settled = c.settled[:0] }

func (c *Combiner) skipSettled() {
	if c.sign(); len(c.settled) > 0 {
		c.Skip(func(v ir.Value) bool { return int(v) < len(c.settled) && c.settled[v] == c.signatures[v] })
	}
}

func (c *Combiner) sign() {
	c.signatures, c.contexts = ir.Cleared(c.signatures, c.NumValues()), ir.Cleared(c.contexts, c.NumBlocks())
	for _, b := range c.Blocks() {
		block := c.Block(b)
		if len(block.Preds) == 1 {
			from := block.Preds[0]
			c.contexts[b] = c.signatures[c.Terminator(from.Block)].with(uint64(from.Index))
		}
		for v := block.First; v != ir.NoValue; v = c.Next(v) {
			n := c.Node(v)
			s := signature(n.Aux).with(uint64(n.Op)<<48 | uint64(n.Flags)<<32 | uint64(n.Type)).with(uint64(b)<<2 | uint64(min(c.NumUses(v), 2)))
			if n.Op == ir.OpLoad || n.Op == ir.OpCall || n.Op == ir.OpStore { // no fold looks at how their operands are computed
				for _, arg := range c.Args(v) {
					s = s.with(uint64(arg))
				}
				c.signatures[v] = s
				continue
			}
			for _, arg := range c.Args(v) {
				s = s.with(uint64(c.signatures[arg]) + uint64(arg))
			}
			c.signatures[v] = s + c.contexts[b]
		}
	}
}
