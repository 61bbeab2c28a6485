package irparse

import (
	"strings"
	"testing"
)

func TestLiterals(t *testing.T) {
	for written, want := range map[string]string{
		"i8 255":                           "i8 -1",
		"i8 257":                           "i8 1",
		"i64 18446744073709551615":         "i64 -1",
		"i64 -9223372036854775808":         "i64 -9223372036854775808",
		"i65 18446744073709551615":         "i65 18446744073709551615",
		"i200 -1":                          "i200 -1",
		"i16 u0xFF":                        "i16 255",
		"i16 s0xF0":                        "i16 -16",
		"half 65504.0":                     "half 0xH7BFF",
		"half 0x3E70000000000000":          "half 0xH0001",
		"bfloat -2.0":                      "bfloat 0xRC000",
		"float 0x36A0000000000000":         "float 0x36A0000000000000",
		"double 0.1":                       "double 1.000000e-01",
		"double +1.e400":                   "double 0x7FF0000000000000",
		"double 0.1234567":                 "double 0x3FBF9ADBB8F8DA72",
		"i32 s0xFF":                        "i32 -1",
		"double 0x7FF0000000000001":        "double 0x7FF0000000000001",
		"double 4.9e-324":                  "double 4.940660e-324",
		"x86_fp80 0xK00018000000000000001": "x86_fp80 0xK00018000000000000001",
		"[2 x i8] [i8 65, i8 -1]":          `[2 x i8] c"A\FF"`,
		"<2 x i8> <i8 3, i8 3>":            "<2 x i8> splat (i8 3)",
		`[2 x i8] c"\00\00"`:               "[2 x i8] zeroinitializer",
		"{ i8, ptr } { i8 0, ptr null }":   "{ i8, ptr } zeroinitializer",
	} {
		// The typed pointer offers the text to llir.
		for _, parser := range []Parser{Native, Auto} {
			text := mustReprint(t, "@g = global "+written+"\n@p = external global i8*", Options{KeepText: true, Parser: parser})
			if got, _, _ := strings.Cut(strings.TrimSpace(text), "\n"); got != "@g = global "+want {
				t.Errorf("%s gives %s", written, got)
			}
		}
	}
}
