package arm64

import (
	"math"
	"math/bits"

	"github.com/gollc/gollc/internal/backend/arm64/isa"
	"github.com/gollc/gollc/internal/ir"
)

// isRun reports whether the ones of x are contiguous, and there are some.
func isRun(x uint64) bool { return x != 0 && (x+x&-x)&x == 0 }

// constantPlan makes an integer with a mov of start, then a movk for each halfword that is still wrong.
type constantPlan struct {
	value, start uint64
	width        int
}

func halfword(x uint64, i int) uint64 { return x >> (16 * i) & 0xffff }

func withHalfword(x uint64, i int, h uint64) uint64 { return x&^(0xffff<<(16*i)) | h<<(16*i) }

// length returns the number of instructions.
func (p constantPlan) length() int {
	n := 1
	for i := range 4 {
		if halfword(p.value^p.start, i) != 0 {
			n++
		}
	}
	return n
}

// planConstant returns a shortest way to put x in a register.
func planConstant(x uint64) constantPlan {
	best := constantPlan{value: x, start: x, width: either(x>>32 == 0, 32, 64)}
	if x <= 0xffff || isa.IsLogical(x, best.width) {
		return best
	}
	best.start = x & 0xffff
	consider := func(start uint64) {
		if plan := (constantPlan{x, start, best.width}); plan.length() < best.length() {
			best = plan
		}
	}
	for i := range best.width / 16 {
		consider(withHalfword(0, i, halfword(x, i)))                      // movz
		consider(withHalfword(ir.LowBits(best.width), i, halfword(x, i))) // movn
	}
	if best.length() <= 2 {
		return best
	}
	for i := range 4 {
		h := halfword(x, i)
		for _, start := range [...]uint64{
			withHalfword(x, i, 0), withHalfword(x, i, 0xffff), withHalfword(x, i, halfword(x, i^2)),
			h * 0x0001_0001_0001_0001, x >> (i / 2 * 32) & math.MaxUint32 * (1<<32 + 1),
		} {
			if isa.IsLogical(start, 64) {
				consider(start)
			}
		}
	}
	return best
}

// smallFloat returns the value of a float of the given width if fmov can encode it: it has four
// bits of fraction and an exponent from -3 to 4.
func smallFloat(x uint64, width int) (float64, bool) {
	fractionBits := 52
	if width < 64 {
		fractionBits = either(width == 32, 23, 10)
	}
	exponentBits := width - 1 - fractionBits
	exponent := int(x>>fractionBits&ir.LowBits(exponentBits)) - (1<<(exponentBits-1) - 1)
	if x&ir.LowBits(fractionBits-4) != 0 || exponent < -3 || exponent > 4 {
		return 0, false
	}
	value := math.Ldexp(float64(16+x>>(fractionBits-4)&15), exponent-4)
	return either(x>>(width-1) != 0, -value, value), true
}

// encodableMask changes the free bits of c so that a logical instruction can encode it, if it can.
func encodableMask(c, free uint64, width int) uint64 {
	ones, known := c&^free, ir.LowBits(width)&^free
	for period := width; period > 1 && known != 0; period /= 2 {
		// Each free bit copies the one below it, round the period, which leaves the fewest edges.
		pattern, last := ones, ones>>(bits.Len64(known)-1)&1
		for i := range period {
			if known>>i&1 != 0 {
				last = ones >> i & 1
			}
			pattern |= last << i
		}
		if pattern = repeated(pattern, period) & ir.LowBits(width); isa.IsLogical(pattern, width) {
			return pattern
		}
		half := period / 2
		if (ones^ones>>half)&known&(known>>half)&ir.LowBits(half) != 0 {
			break
		}
		ones, known = (ones|ones>>half)&ir.LowBits(half), (known|known>>half)&ir.LowBits(half)
	}
	return c
}
