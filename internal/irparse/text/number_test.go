package text

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/gollc/gollc/internal/ir"
)

func TestNarrowDouble(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 100_000 {
		bits := random.Uint32() >> random.IntN(12)
		x := float64(math.Float32frombits(bits))
		if math.IsNaN(x) {
			continue
		}
		if got, exact := narrowDouble(math.Float64bits(x), ir.Float); !exact || got != uint64(bits) {
			t.Fatalf("%#x gives %#x, exact: %t", bits, got, exact)
		}
		if _, exact := narrowDouble(math.Float64bits(x)+1, ir.Float); exact {
			t.Fatalf("the double after %#x passes for a float", bits)
		}
	}
}
