package irparse

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/gollc/gollc/internal/ir"
)

func TestLiterals(t *testing.T) {
	for written, want := range map[string]string{
		"i8 255":                         "i8 -1",
		"i8 257":                         "i8 1",
		"i64 18446744073709551615":       "i64 -1",
		"i64 -9223372036854775808":       "i64 -9223372036854775808",
		"i65 18446744073709551615":       "i65 18446744073709551615",
		"i200 -1":                        "i200 -1",
		"i16 u0xFF":                      "i16 255",
		"i16 s0xF0":                      "i16 -16",
		"half 65504.0":                   "half 0xH7BFF",
		"half 0x3E70000000000000":        "half 0xH0001",
		"bfloat -2.0":                    "bfloat 0xRC000",
		"float 0x36A0000000000000":       "float 0x36A0000000000000",
		"double 0.1":                     "double 1.000000e-01",
		"double +1.e400":                 "double 0x7FF0000000000000",
		"double 0.1234567":               "double 0x3FBF9ADBB8F8DA72",
		"<2 x i8> <i8 3, i8 3>":          "<2 x i8> splat (i8 3)",
		`[2 x i8] c"\00\00"`:             "[2 x i8] zeroinitializer",
		"{ i8, ptr } { i8 0, ptr null }": "{ i8, ptr } zeroinitializer",
	} {
		got := strings.TrimSpace(mustReprint(t, "@g = global "+written, Options{KeepText: true}))
		if got != "@g = global "+want {
			t.Errorf("%s gives %s", written, got)
		}
	}
}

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
