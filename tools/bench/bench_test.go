package main

import (
	"math"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/gollc/gollc/internal/testenv"
)

func TestRatios(t *testing.T) {
	runs := []pair[cost]{{{cpu: 2}, {cpu: 4}}, {{cpu: 1}, {cpu: 10}}}
	if got := compare(runs, func(c cost) float64 { return c.cpu }).String(); got != "0.250 (0.100-0.500)" {
		t.Errorf("got %s", got)
	}
	if got := geometricMean([]float64{0.5, 8}); math.Abs(got-2) > 1e-9 {
		t.Errorf("the geometric mean of 0.5 and 8 is not %g", got)
	}
}

func TestOneProgram(t *testing.T) {
	if runtime.GOOS != "linux" || runtime.GOARCH != "amd64" {
		t.Skip("the benchmarks run on x86-64 Linux")
	}
	testenv.Need(t, "clang-22", "llc-22", "llvm-link-22", "x86_64-linux-gnu-g++")
	var out strings.Builder
	if err := runBench([]string{"-cache", t.TempDir(), "-repeat", "1", "numeric"}, &out); err != nil {
		t.Fatal(err)
	}
	if !regexp.MustCompile(`(?m)^geometric mean +- +- +- +\d\.\d{3} +\d\.\d{3}$`).MatchString(out.String()) {
		t.Errorf("no means of run time and size in:\n%s", &out)
	}
}
