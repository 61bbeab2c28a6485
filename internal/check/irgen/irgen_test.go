package irgen

import (
	"strings"
	"testing"
)

func TestCasesAreRepeatableAndWellDefined(t *testing.T) {
	for seed := range uint64(100) {
		c := Generate(seed, Options{Features: Portable | X87Floats})
		if c.Text() != Generate(seed, c.Options).Text() {
			t.Fatalf("seed %d gave two programs", seed)
		}
		if _, err := c.Expected(); err != nil {
			t.Fatal(err)
		}
	}
}

func TestFeaturesCanBeLeftOut(t *testing.T) {
	for seed := range uint64(100) {
		c := Generate(seed, Options{})
		for _, word := range []string{"<", "i128", "alloca", "atomic", "indirectbr", "frem", "half", "fp128", "fp80", "@" + c.Name + "."} {
			if strings.Contains(c.Text(), word) {
				t.Fatalf("seed %d uses %q", seed, word)
			}
		}
	}
}

func TestShrinkKeepsOnlyWhatFails(t *testing.T) {
	fails := func(c *Case) bool { return strings.Contains(c.Text(), " sdiv ") }
	shrunk := 0
	for seed := uint64(0); shrunk < 5; seed++ {
		if c := Generate(seed, Options{Features: Portable}); fails(c) && len(c.Statements) > 30 {
			small := Shrink(c, fails)
			if _, err := small.Expected(); err != nil || !fails(small) || len(small.Statements) > 10 {
				t.Errorf("seed %d kept %d statements (%v):\n%s", seed, len(small.Statements), err, small.Text())
			}
			shrunk++
		}
	}
}
