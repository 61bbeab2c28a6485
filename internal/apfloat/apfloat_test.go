package apfloat

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/gollc/gollc/internal/apint"
)

func TestKnownBits(t *testing.T) {
	for _, c := range []struct {
		format Format
		value  float64
		words  []uint64
	}{
		{Half, 1, []uint64{0x3c00}},
		{Half, 65519, []uint64{0x7bff}},
		{Half, 65520, []uint64{0x7c00}},
		{Half, 0x1p-25, []uint64{0}},
		{Half, -0x1.8p-24, []uint64{0x8002}},
		{Half, 0x1.ffep-15, []uint64{0x0400}},
		{BFloat, 0x1.01p0, []uint64{0x3f80}},
		{X87, -1.5, []uint64{0xc000000000000000, 0xbfff}},
		{X87, math.Inf(1), []uint64{0x8000000000000000, 0x7fff}},
		{Quad, 3, []uint64{0, 0x4000800000000000}},
	} {
		if got := c.format.FromFloat64(c.value); !got.Equal(apint.FromWords(c.format.Width(), c.words)) {
			t.Errorf("%v in %v has the bits %x, want %x", c.value, c.format, got.Words(), c.words)
		}
	}
}

// Quad has more than twice Double's precision, so computing in it and rounding gives Double's result.
func TestQuadAgreesWithHardware(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	edges := []float64{0, math.Copysign(0, -1), 1, -2.5, 0.5, math.Inf(1), math.Inf(-1), math.NaN(), math.MaxFloat64, 5e-324}
	pick := func() float64 {
		return []float64{edges[random.IntN(len(edges))], random.NormFloat64() * 9, math.Float64frombits(random.Uint64())}[random.IntN(3)]
	}
	for range 3000 {
		a, b := pick(), pick()
		x, y := Quad.FromFloat64(a), Quad.FromFloat64(b)
		check := func(name string, got apint.Int, want float64) {
			if !Double.Convert(got, Quad).Equal(Double.FromFloat64(want)) {
				t.Fatalf("%s(%v, %v) = %v, want %v", name, a, b, Quad.Float64(got), want)
			}
		}
		check("add", Quad.Add(x, y), a+b)
		check("mul", Quad.Mul(x, y), a*b)
		check("div", Quad.Div(x, y), a/b)
		check("rem", Quad.Rem(x, y), math.Mod(a, b))
		check("sqrt", Quad.Sqrt(x), math.Sqrt(a))
		check("fma", Quad.FMA(x, y, Neg(Quad.FromFloat64(a*b))), math.FMA(a, b, -float64(a*b)))
		check("roundeven", Quad.Round(x, NearestEven), math.RoundToEven(a))
		check("round", Quad.Round(x, NearestAway), math.Round(a))
		check("floor", Quad.Round(x, Down), math.Floor(a))
	}
}
