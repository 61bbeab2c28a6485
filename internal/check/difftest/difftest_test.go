package difftest

import (
	"bytes"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/gollc/gollc/internal/check/irgen"
	"github.com/gollc/gollc/internal/check/testenv"
)

func generate(first, count uint64, features irgen.Features) (cases []*irgen.Case) {
	for seed := first; seed < first+count; seed++ {
		cases = append(cases, irgen.Generate(seed, irgen.Options{Features: features}))
	}
	return cases
}

func needHost(t *testing.T) {
	if runtime.GOOS != "linux" || runtime.GOARCH != "amd64" {
		t.Skip("the programs run on x86-64 Linux")
	}
}

func TestInterpreterAgreesWithLLVM(t *testing.T) {
	needHost(t)
	cases := generate(1, 40, Targets[0].Features&^irgen.HugeIntegers) // LLVM 22 crashes on some of those
	lli := exec.Command(testenv.Tool(t, "lli"), "-mcpu=x86-64")
	lli.Stdin = strings.NewReader(Program(cases...))
	output, err := lli.Output()
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range cases {
		want, err := c.Expected()
		if err != nil {
			t.Fatal(err)
		}
		if !bytes.HasPrefix(output, want) {
			t.Fatalf("seed %d: %v", c.Seed, difference(output, want))
		}
		output = output[len(want):]
	}
}

func TestPlantedFaultIsFoundAndShrunk(t *testing.T) {
	needHost(t)
	testenv.Need(t, Targets[0].Tools()...)
	faulty := []string{"sh", "-c", `sed -i 's/ ashr / lshr /' test.ll && exec "$0" -O0 "$@"`, testenv.Tool(t, "llc")}
	tester := &Tester{Compiler: faulty, Target: Targets[0], Dir: t.TempDir()}
	cases := generate(0, 20, 0)
	failure := tester.Check(cases)
	if failure == nil || failure.Stage != Running {
		t.Fatalf("got %+v", failure)
	}
	if small := tester.Shrink(cases[failure.Seed], failure); len(small.Source) >= len(failure.Source) || !strings.Contains(small.Source, " ashr ") {
		t.Errorf("it shrank to:\n%s", small.Source)
	}
}

func TestGollc(t *testing.T) {
	needHost(t)
	gollc := filepath.Join(t.TempDir(), "gollc")
	if output, err := exec.Command("go", "build", "-o", gollc, "../../../cmd/gollc").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	for i, target := range Targets {
		for j, level := range []string{"-O0", "-O2"} {
			t.Run(target.Name+level, func(t *testing.T) {
				t.Parallel()
				if !target.Runs {
					t.Skip("the processor lacks these instructions")
				}
				testenv.Need(t, target.Tools()...)
				tester, first := &Tester{Compiler: []string{gollc, level, "-verify-machineinstrs"}, Target: target, Dir: t.TempDir()}, uint64(1000*(2*i+j))
				if failure := tester.Check(generate(first, 100, target.Features)); failure != nil {
					t.Errorf("seed %d: %s: %s\ntools/difftest shrinks it", failure.Seed, failure.Stage, failure.Message)
				}
				testenv.Need(t, "csmith")
				if failure, _ := tester.CheckCsmith(uint64(1 + 2*i + j)); failure != nil {
					t.Errorf("csmith's seed %d: %s: %s", failure.Seed, failure.Stage, failure.Message)
				}
			})
		}
	}
}
