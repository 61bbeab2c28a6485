package bitcode

import (
	"slices"

	"github.com/gollc/gollc/internal/ir"
)

// left returns how many operands of the record are yet to be taken.
func (c *cursor) left() int { return len(c.ops) - c.used }

// errTooShort is the fault of a record that lacks an operand. It is made beforehand so that next can
// be inlined, and [cursor.explain] gives it a place.
var errTooShort = &ir.Error{Message: "the bitcode is damaged: a record has too few operands"}

// explain gives a place to errTooShort, and passes on any panic. Call it with defer.
func (c *cursor) explain() {
	if cause := recover(); cause == errTooShort {
		c.fail("a record here, or one that it uses, has too few operands")
	} else if cause != nil {
		panic(cause)
	}
}

// next takes an operand.
func (c *cursor) next() uint64 {
	i := c.used
	if uint(i) >= uint(len(c.ops)) {
		panic(errTooShort)
	}
	c.used++
	return c.ops[i]
}

// optional takes an operand, or gives 0 if there are no more.
func (c *cursor) optional() uint64 {
	if c.left() == 0 {
		return 0
	}
	return c.next()
}

// take takes some operands.
func (c *cursor) take(count uint64) []uint64 {
	if count > uint64(c.left()) {
		panic(errTooShort)
	}
	c.used += int(count)
	return c.ops[c.used-int(count) : c.used]
}

// text takes the rest of the operands as bytes.
func (c *cursor) text() string { return string(appendBytes(nil, c.take(uint64(c.left())))) }

func appendBytes(out []byte, ops []uint64) []byte {
	out = slices.Grow(out, len(ops))
	for _, op := range ops {
		out = append(out, byte(op))
	}
	return out
}

// signed decodes a number whose lowest bit is its sign.
func signed(n uint64) int64 {
	if n&1 == 0 {
		return int64(n >> 1)
	}
	if n == 1 {
		return -1 << 63
	}
	return -int64(n >> 1)
}

// pick returns the entry of a table that the input names.
func pick[T any](c *cursor, table []T, i uint64, what string) T {
	if i >= uint64(len(table)) {
		c.lacks(what, i)
	}
	return table[i]
}

func (c *cursor) lacks(what string, i uint64) { c.fail("there is no %s %d", what, i) }

// pickOptional is like pick for a number that counts from 1, where 0 gives the zero value.
func pickOptional[T any](c *cursor, table []T, i uint64, what string) (entry T) {
	if i == 0 {
		return entry
	}
	return pick(c, table, i-1, what)
}
