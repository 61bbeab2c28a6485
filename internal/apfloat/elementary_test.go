package apfloat

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/gollc/gollc/internal/apint"
)

// Go's doubles are right to far more bits than a float has.
func TestFunctionsOfFloatsAgreeWithGo(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for function, reference := range map[Function]func(float64) float64{
		"exp": math.Exp, "exp2": math.Exp2, "log": math.Log, "log2": math.Log2, "log10": math.Log10,
		"sin": math.Sin, "cos": math.Cos, "tan": math.Tan, "asin": math.Asin, "acos": math.Acos, "atan": math.Atan,
		"pow": func(x float64) float64 { return math.Pow(x, x) },
	} {
		known := 0
		for range 200 {
			x := float64(float32(math.Ldexp(random.Float64()-0.25, random.IntN(16)-8)))
			if got, ok := Single.Evaluate(function, Single.FromFloat64(x)); ok {
				known++
				if want := Single.FromFloat64(reference(x)); !got.Equal(want) {
					t.Errorf("%s(%v) is %v, want %v", function, x, Single.Float64(got), Single.Float64(want))
				}
			}
		}
		if known < 50 {
			t.Errorf("%s is known for only %d arguments", function, known)
		}
	}
}

func TestFunctionsInWideFormats(t *testing.T) {
	for _, c := range []struct {
		format   Format
		function Function
		args     []float64
		want     []uint64 // or nil if it is left to the library
	}{
		{X87, "log", []float64{2}, []uint64{0xb17217f7d1cf79ac, 0x3ffe}},
		{X87, "acos", []float64{-1}, []uint64{0xc90fdaa22168c235, 0x4000}},
		{Quad, "atan", []float64{1}, []uint64{0x8469898cc51701b8, 0x3ffe921fb54442d1}},
		{Double, "pow", []float64{10, 3}, []uint64{math.Float64bits(1000)}},
		{Double, "sin", []float64{math.Pi}, []uint64{math.Float64bits(1.2246467991473532e-16)}},
		{Double, "pow", []float64{3, 34}, nil}, // halfway between two doubles
		{Double, "exp", []float64{710}, nil},   // these set errno
		{Double, "exp", []float64{-720}, nil},
		{Double, "log", []float64{0}, nil},
		{Double, "asin", []float64{1.5}, nil},
	} {
		var args []apint.Int
		for _, x := range c.args {
			args = append(args, c.format.FromFloat64(x))
		}
		if got, ok := c.format.Evaluate(c.function, args...); ok != (c.want != nil) || ok && !got.Equal(apint.FromWords(c.format.Width(), c.want)) {
			t.Errorf("%s%v gives %x, %v; want %x", c.function, c.args, got.Words(), ok, c.want)
		}
	}
}
