package interp

import "github.com/gollc/gollc/internal/apint"

// chooser walks the tree of a function's choices, one path for each run.
type chooser struct {
	trail []choice
	next  int
	hints []apint.Int // values worth trying where there are too many to try all
}

type choice struct{ taken, options int }

// exhaustiveBits is the greatest width at which every value of an undef is tried.
const exhaustiveBits = 4

func (c *chooser) reset(hints []apint.Int) { c.trail, c.next, c.hints = c.trail[:0], 0, hints }

// advance prepares the next path, and reports whether there is one.
func (c *chooser) advance() bool {
	for c.next = 0; len(c.trail) > 0; c.trail = c.trail[:len(c.trail)-1] {
		if last := &c.trail[len(c.trail)-1]; last.taken+1 < last.options {
			last.taken++
			return true
		}
	}
	return false
}

func (c *chooser) choose(options int) int {
	if c.next == len(c.trail) {
		c.trail = append(c.trail, choice{options: options})
	}
	c.next++
	return c.trail[c.next-1].taken
}

func (c *chooser) anyBits(width int) apint.Int {
	if width <= exhaustiveBits {
		return apint.New(width, uint64(c.choose(1<<width)))
	}
	edges := [...]apint.Int{apint.New(width, 0), apint.AllOnes(width), apint.New(width, 1), apint.MinSigned(width), apint.MaxSigned(width)}
	i := c.choose(len(edges) + len(c.hints))
	if i < len(edges) {
		return edges[i]
	}
	return c.hints[i-len(edges)].ZExt(width)
}
