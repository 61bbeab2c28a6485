package rewritetest

import (
	"math/rand/v2"

	"github.com/gollc/gollc/internal/check/interp"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/rewrite"
)

// chooser makes a sequence of choices, either every sequence in turn or at random.
type chooser struct {
	random  *rand.Rand // nil to enumerate
	choices []choice
	next    int
}

type choice struct{ value, count uint64 }

// replay makes the same choices again.
func (c *chooser) replay() { c.next = 0 }

// advance moves to another sequence, and reports whether there is one.
func (c *chooser) advance() bool {
	c.next = 0
	if c.random != nil {
		c.choices = c.choices[:0]
		return true
	}
	for last := len(c.choices) - 1; last >= 0; last-- {
		if c.choices[last].value++; c.choices[last].value < c.choices[last].count {
			return true
		}
		c.choices = c.choices[:last]
	}
	return false
}

// choose returns a number below count, which draw supplies when sampling.
func (c *chooser) choose(count uint64, draw func() uint64) uint64 {
	if c.next == len(c.choices) {
		c.choices = append(c.choices, choice{0, count})
		if c.random != nil {
			c.choices[c.next].value = draw()
		}
	}
	c.next++
	return c.choices[c.next-1].value
}

// Pick returns a number below n.
func (c *chooser) Pick(n int) int {
	return int(c.choose(uint64(n), func() uint64 { return c.random.Uint64N(uint64(n)) }))
}

// Maybe returns true or false.
func (c *chooser) Maybe() bool { return c.Pick(2) == 1 }

// Bits returns a lane of t. Enumeration covers every integer, and the boundary values of a float.
func (c *chooser) Bits(t ir.Type) uint64 {
	if t.IsFloat() && (c.random == nil || c.Pick(4) > 0) {
		values := floatBoundaries(t)
		return values[c.Pick(len(values))]
	}
	return c.choose(t.Mask()+1, func() uint64 { return c.drawInteger(t) & t.Mask() })
}

// drawInteger favours boundaries, and numbers related to the one chosen before.
func (c *chooser) drawInteger(t ir.Type) uint64 {
	width := uint64(t.Bits())
	position := c.random.Uint64N(width)
	previous := c.choices[c.random.IntN(len(c.choices))].value
	candidates := [...]uint64{
		0, 1, t.Mask(), t.Mask() >> 1, rewrite.SignBit(t), width - 1, width, 8 << c.random.UintN(3), position, -position,
		1 << position, 1<<position - 1, -(1 << position), previous, previous + 1, previous - 1, width - previous,
		c.random.Uint64(), c.random.Uint64() >> position,
	}
	return candidates[c.random.IntN(len(candidates))]
}

// floatBoundaries returns both signs of zero, one, two, three, the least number, infinity and NaN.
func floatBoundaries(t ir.Type) []uint64 {
	unit := uint64(1) << rewrite.FractionBits(t)
	two, infinity := rewrite.SignBit(t)>>1, rewrite.SignBit(t)-unit
	values := []uint64{0, two - unit, two, two + unit/2, 1, infinity, infinity + unit/2}
	for _, x := range values {
		values = append(values, x|rewrite.SignBit(t))
	}
	return values
}

// Draft is a function being built from a sequence of choices.
type Draft struct {
	ir.Builder
	*chooser
	buffers map[ir.Value]int // the parameters that point to memory
}

// OneOf chooses one of the options.
func OneOf[T any](d *Draft, options ...T) T { return options[d.Pick(len(options))] }

// Param adds a parameter.
func (d *Draft) Param(t ir.Type) ir.Value { return d.NewParam(t) }

// Buffer adds a parameter, a pointer or an i64, that points to BufferSize bytes of its own.
func (d *Draft) Buffer(t ir.Type) ir.Value {
	v := d.NewParam(t)
	d.buffers[v] = len(d.buffers)
	return v
}

// AnyConst chooses a constant or a splat.
func (d *Draft) AnyConst(t ir.Type) ir.Value { return d.Const(t, d.Bits(t)) }

// AnyFlags gives v a choice of the flags that its opcode can carry, besides those that it has.
func (d *Draft) AnyFlags(v ir.Value) ir.Value {
	n := d.Node(v)
	for rest := rewrite.FlagsOf(n.Op, n.Type) &^ (n.Flags | unmodelled(n.Op)); rest != 0; rest &= rest - 1 {
		if d.Maybe() {
			n.Flags |= rest & -rest
		}
	}
	return v
}

// unmodelled returns the flags that the interpreter ignores, or gives no meaning on this opcode.
func unmodelled(op ir.Op) ir.Flags {
	if op == ir.OpFCmp {
		return ir.FastMath &^ (ir.NNaN | ir.NInf)
	}
	return ir.ARcp | ir.Contract | ir.AFn | ir.Reassoc
}

// Return ends the block. Only a DAG may return several results.
func (d *Draft) Return(results ...ir.Value) { d.Emit(ir.OpRet, ir.Void, 0, results...) }

// arguments chooses a value for each parameter.
func (d *Draft) arguments(c *chooser, poison bool) []interp.Value {
	var args []interp.Value
	for _, param := range d.Params {
		if i, ok := d.buffers[param]; ok {
			args = append(args, interp.BufferAddress(i))
		} else {
			args = append(args, c.value(d.Type(param), poison))
		}
	}
	return args
}

func (c *chooser) value(t ir.Type, poison bool) interp.Value {
	switch {
	case t.IsVector():
		lanes := make([]interp.Value, t.Lanes())
		for i := range lanes {
			lanes[i] = c.value(t.Elem(), poison)
		}
		return interp.Of(lanes...)
	case poison && c.choose(2, func() uint64 { return c.random.Uint64N(16) / 15 }) == 1:
		return interp.PoisonOf(t)
	}
	return interp.Const(t, c.Bits(t))
}
