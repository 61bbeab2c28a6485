package arm64

import (
	"maps"
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gollc/gollc/internal/backend/arm64/isa"
	"github.com/gollc/gollc/internal/ir"
)

// logicalImmediates builds every 64-bit mask from its encoding.
func logicalImmediates() map[uint64]bool {
	all := map[uint64]bool{}
	for size := 2; size <= 64; size *= 2 {
		for ones := 1; ones < size; ones++ {
			var x uint64
			for at := 0; at < 64; at += size {
				x |= ir.LowBits(ones) << at
			}
			for rotation := range size {
				all[bits.RotateLeft64(x, rotation)] = true
			}
		}
	}
	return all
}

func TestLogicalImmediates(t *testing.T) {
	all := logicalImmediates()
	if len(all) != 5334 || isa.IsLogical(0, 64) || isa.IsLogical(math.MaxUint64, 64) || isa.IsLogical(math.MaxUint32, 32) {
		t.Fatalf("%d masks, or a mask of one kind of bit", len(all))
	}
	for x := range all {
		for _, near := range []uint64{x, x ^ 1, x ^ 1<<17, x ^ 1<<63} {
			if isa.IsLogical(near, 64) != all[near] || isa.IsLogical(near, 32) != all[near&math.MaxUint32*(1<<32+1)] {
				t.Fatalf("misjudged %#x", near)
			}
		}
	}
}

func TestPlansStartWithOneMov(t *testing.T) {
	random, logical := rand.New(rand.NewPCG(1, 2)), logicalImmediates()
	for range 20000 {
		var x uint64
		for i := range 4 {
			x = withHalfword(x, i, [...]uint64{0, 0xffff, 0x5555, 0x0ff0, random.Uint64N(1 << 16)}[random.IntN(5)])
		}
		plan := planConstant(x)
		oneHalfword := func(y uint64) bool { return y&^(0xffff<<(bits.TrailingZeros64(y)&48)) == 0 }
		repeated := either(plan.width == 32, plan.start*(1<<32+1), plan.start)
		if !oneHalfword(plan.start) && !oneHalfword(^plan.start&ir.LowBits(plan.width)) && !logical[repeated] {
			t.Fatalf("%#x starts with %#x, which no mov makes", x, plan.start)
		}
	}
}

func TestPlanLengths(t *testing.T) {
	for x, want := range map[uint64]int{
		0: 1, 0xffff_1234: 1, 0x1234 << 32: 1, math.MaxUint64 - 0x1234: 1, 0x00ff_00ff_00ff_00ff: 1,
		0x1234_5678: 2, 0xffff_1234_ffff_5678: 2, 0x00ff_1234_00ff_00ff: 2, 0x1234_5555_5678_5555: 3, 0x1234_5678_9abc_def1: 4,
	} {
		if got := planConstant(x).length(); got != want {
			t.Errorf("%#x takes %d instructions, want %d", x, got, want)
		}
	}
}

func TestSmallFloats(t *testing.T) {
	for x, want := range map[float64]bool{0.125: true, -31: true, 1.9375: true, 0: false, 32: false, 0.1: false, 0.0625: false} {
		double, isDouble := smallFloat(math.Float64bits(x), 64)
		single, isSingle := smallFloat(uint64(math.Float32bits(float32(x))), 32)
		if isDouble != want || isSingle != want || want && (double != x || single != x) {
			t.Errorf("%v: got %v, %v and %v, %v", x, double, isDouble, single, isSingle)
		}
	}
}

// Any mask that can be encoded is found again, or one as good, whatever has become of its free bits.
func TestEncodableMask(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for _, want := range slices.Sorted(maps.Keys(logicalImmediates())) {
		free := random.Uint64() & random.Uint64()
		c := want ^ random.Uint64()&free
		got := encodableMask(c, free, 64)
		if trivial := c&^free == 0 || c|free == math.MaxUint64; (got^c)&^free != 0 || !isa.IsLogical(got, 64) && !trivial {
			t.Errorf("%#x with the bits %#x free became %#x, though %#x would do", c, free, got, want)
		}
	}
}
