package instcombine

import (
	"math/bits"

	"github.com/gollc/gollc/internal/ir"
)

// The optimiser runs the folds again after each of its passes, most of which change little. So a quick
// run notes a hash of all that it can see from each instruction: how that is computed, and what has one
// use. The next skips those whose hash is the same.

type signature uint64

func (s signature) with(x uint64) signature {
	high, low := bits.Mul64(uint64(s)^x, 0x9e3779b97f4a7c15)
	return signature(high^low) + 1
}

type memory struct {
	signatures, settled []signature // by Value: at the start of this run, and of the last
}

// Forget says that the next run is on another function.
func (c *Combiner) Forget() { c.signatures = c.signatures[:0] }

func (c *Combiner) skipSettled() {
	c.settled, c.signatures = c.signatures, c.settled
	c.sign()
	if len(c.settled) > 0 {
		c.Restrict(func(v ir.Value) bool { return int(v) >= len(c.settled) || c.settled[v] != c.signatures[v] })
	}
}

func (c *Combiner) sign() {
	signatures := ir.Cleared(c.signatures, c.NumValues())
	for _, b := range c.Blocks() {
		for v := c.Block(b).First; v != ir.NoValue; v = c.Next(v) {
			n := c.Node(v)
			s := signature(n.Aux).with(uint64(n.Op)<<50 | uint64(min(c.NumUses(v), 2))<<48 | uint64(n.Flags)<<32 | uint64(n.Type))
			deep := signature(0)
			if n.Op.IsPure() || n.Op.IsTerminator() { // of the others, no fold looks at how the operands are computed
				deep = ^deep
			}
			for _, arg := range c.Args(v) {
				s = s.with(uint64(signatures[arg]&deep) + uint64(arg))
			}
			signatures[v] = s
		}
	}
	c.signatures = signatures
}
