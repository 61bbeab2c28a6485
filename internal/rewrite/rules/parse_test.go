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

func matcherOf(t *testing.T, text string) string {
	t.Helper()
	rules, err := Parse("a.rules", text)
	if err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	writeMatchers(&out, rules)
	return out.String()
}

func TestMatchers(t *testing.T) {
	for _, test := range []struct {
		rule, code string
		count      int
	}{
		{"r: add(x, y) => sub(x, y)", "e.Fire(", 1},
		{"r: add(sub(x, y), y) => x", "e.Fire(", 2},
		{"r: and(x, or(x, y)) => x", "e.Fire(", 4},
		{"r: and(or(x, C), D) => x", "e.Fire(", 1},
		{"r: ult(zext(x), y) => 0", "n.Pred() == ir.UGT", 1},
		{"r: {and, or}(x, x) => x", "func rulesFor", 2},
		{"r: trunc(zext(x)) => x", "t3 == t1", 1},
		{"r: trunc(zext(x)) => zext(x)", "t3.Bits() < t1.Bits()", 1},
		{"r: and(x, xor(y, -1)) => opAndNot(x, y)", "e.Legal(opAndNot, t1)", 2},
	} {
		if code := matcherOf(t, test.rule); strings.Count(code, test.code) != test.count {
			t.Errorf("%s: want %q %d times in\n%s", test.rule, test.code, test.count, code)
		}
	}
}

func TestUntidyFiles(t *testing.T) {
	tidy := matcherOf(t, "r: add(x, C) => x if C == 0\n")
	if got := matcherOf(t, "\ufeffr:\tadd(x,  C) => x\tif C == 0 // why\r\n\r\n"); got != tidy {
		t.Errorf("got\n%s\nwant\n%s", got, tidy)
	}
}
