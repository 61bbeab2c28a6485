package rules

import (
	"strings"
	"testing"
)

func TestFaultsAreLocated(t *testing.T) {
	for line, want := range map[string]string{
		"add(x, 0) => x":                         "expected name: pattern",
		"r: x => x":                              "must be an operation",
		"r: add(x, 0 => x":                       "cannot read",
		"r: plus(x, 0) => x":                     "unknown operation or function plus",
		"r: add.fast(x, 0) => x":                 "unknown flag fast",
		"r: add(x) => x":                         "wrong number of operands for add",
		"r: add(value, 0) => value":              "value is not a name",
		"r: and(x, y) => opAnd(x, y)":            "say what opAnd means",
		"r: add(0, x) => x":                      "belongs on the right",
		"let not(x) = x":                         "not is already defined",
		"let again(x) = again(x)":                "uses itself",
		"r: add(x, 0) => y":                      "does not bind y",
		"r: add(x, 0) => fneg(x)":                "both as an integer and as a float",
		"r: add(x, 0) => add.once(x, 0)":         "only a pattern",
		"r: add.same(x, 0) => x":                 "only a result",
		"r: add[x](x, 0) => x":                   "x is bound twice",
		"r: zext(x) => zext(trunc(x))":           "cannot infer",
		"r: add(x, C) => x if logic(x)":          `put it after "when"`,
		"r: add(x, C) => x if C":                 "C is a number, not a condition",
		"r: add(x, C) => x if odd(C)":            "unknown function odd",
		"r: add(x, C) => x if negative(3)":       "3 has no type",
		"r: icmp(p, x, y) => p":                  "p is not a value",
		"r: {add, sub}(x, {0, 0, 0}) => x":       "differ in length",
		"r: add(x, C) => add(x, ctz(C, C))":      "wrong number of arguments for ctz",
		"r: icmp(above, x, y) => icmp(eq, x, y)": "must be a predicate",
	} {
		_, err := Parse("a.rules", "// A comment.\n"+line)
		if err == nil || !strings.HasPrefix(err.Error(), "a.rules:2: ") || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q at a.rules:2", line, err, want)
		}
	}
}

func codeOf(t *testing.T, text string) string {
	t.Helper()
	rules, err := Parse("a.rules", text)
	if err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	writeTable(&out, rules)
	return out.String()
}

func TestSpellingsOfOneRule(t *testing.T) {
	for _, pair := range [][2]string{
		{"r: add(x, C) => x if C == 0\n", "\ufeffr:\tadd(x,  C) => x\tif C == 0 // why\r\n\r\n"},
		{"r: and(x, xor.once(x, -1)) => 0", "r: and(x, not.once(x)) => 0"},
		{"r: mul(x, C) => 0 if (C + 1) * 2 == 2", "let twice(N) = N * 2\nr: mul(x, C) => 0 if twice(C + 1) == 2"},
		{"r: eq(x, 0) => 0\nr: ne(x, 0) => 1\nr: eq(x, 1) => 0\nr: ne(x, 1) => 1", "r: {eq, ne}(x, {{0, 1}}) => {0, 1}"},
	} {
		if want, got := codeOf(t, pair[0]), codeOf(t, pair[1]); got != want {
			t.Errorf("%q gives\n%s\nwant\n%s", pair[1], got, want)
		}
	}
}

func TestPackageNamesAreUsed(t *testing.T) {
	code := codeOf(t, "let opAndNot(x, y) = and(x, not(y))\nr: and(x, not(y)) => opAndNot(x, y) when hasAndNot(x)")
	if !strings.Contains(code, "\nopAndNot,\n") || !strings.Contains(code, "bool{hasAndNot}") {
		t.Error(code)
	}
}
