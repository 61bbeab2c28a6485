package recurrence

import (
	"math/bits"

	"github.com/gollc/gollc/internal/ir"
)

// wide is a signed integer of 128 bits, for the bounds of sums.
type wide struct {
	high int64
	low  uint64
}

func wideOf(x int64) wide { return wide{x >> 63, uint64(x)} }

func (x wide) plus(y wide) wide {
	low, carry := bits.Add64(x.low, y.low, 0)
	return wide{x.high + y.high + int64(carry), low}
}

func (x wide) times(y int64) wide {
	high, low := bits.Mul64(x.low, uint64(y))
	return wide{int64(high) + x.high*y + int64(x.low)*(y>>63), low}
}

func (x wide) negated() wide { return x.times(-1) }

func (x wide) less(y wide) bool { return x.high < y.high || x.high == y.high && x.low < y.low }

// limits returns the least and the greatest number of a width.
func limits(r Reading, width int) (least, greatest wide) {
	if r == Signed {
		return wideOf(-1 << (width - 1)), wide{0, ir.LowBits(width - 1)}
	}
	return wide{}, wide{0, ir.LowBits(width)}
}
