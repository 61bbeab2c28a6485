package main

import (
	"math"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/gollc/gollc/internal/check/testenv"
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

func TestChart(t *testing.T) {
	svg := chart([]bar{{"<a&b>.ll", pair[float64]{1, 4}}}, clang)
	for _, want := range []string{">&lt;a&amp;b&gt;.ll<", `width="120.0"`, `width="480.0"`, ">gollc 1.00 s<", ">clang 4.00 s<"} {
		if !strings.Contains(svg, want) {
			t.Errorf("no %s in\n%s", want, svg)
		}
	}
}

func TestOneProgram(t *testing.T) {
	if runtime.GOOS != "linux" || runtime.GOARCH != "amd64" {
		t.Skip("the benchmarks run on x86-64 Linux")
	}
	testenv.Need(t, "clang-22", "llvm-as-22", "llvm-link-22", "x86_64-linux-gnu-g++")
	var out strings.Builder
	picture := filepath.Join(t.TempDir(), "chart.svg")
	if err := runBench([]string{"-cache", t.TempDir(), "-level", "raw", "-bitcode", "-repeat", "1", "-chart", picture, "numeric", "../../examples/hello.ll"}, &out); err != nil {
		t.Fatal(err)
	}
	if svg, err := os.ReadFile(picture); err != nil || !strings.Contains(string(svg), ">hello.ll<") {
		t.Errorf("no bars for hello.ll in %s (%v)", svg, err)
	}
	if !regexp.MustCompile(`(?m)^geometric mean( +\d+\.\d{3}){5}$`).MatchString(out.String()) {
		t.Errorf("not five means in:\n%s", &out)
	}
}
