package nvptx_test

import (
	"bytes"
	"fmt"
	"regexp"
	"testing"

	"github.com/gollc/gollc"
	"github.com/gollc/gollc/internal/check/irgen"
	"github.com/gollc/gollc/internal/check/ptxsim"
	"github.com/gollc/gollc/internal/ir"
)

const features = irgen.Portable &^ (irgen.ForeignCalls | irgen.IndirectBranches | irgen.QuadFloats)

// run interprets a case's PTX, and returns an error if it faults or its output is wrong.
func run(c *irgen.Case, ptx string) error {
	want, err := c.Expected()
	if err != nil {
		return err
	}
	m, err := ptxsim.Load(ptx)
	if err != nil {
		return err
	}
	in, out := m.Allocate(c.Input), m.Allocate(make([]byte, c.OutputSize))
	if _, err := m.Run(ptxsim.Launch{Name: c.Name, Arguments: [][]byte{pointer(in), pointer(out)}}); err != nil {
		return err
	}
	if got := m.Buffer(out); !bytes.Equal(got, want) {
		return fmt.Errorf("got  %x\nwant %x", got, want)
	}
	return nil
}

// optionsFor spreads the seeds over processors and levels of optimisation.
func optionsFor(seed uint64) gollc.Options {
	return gollc.Options{CPU: [...]string{"sm_75", "sm_80", "sm_90a", "sm_103"}[seed/4%4], Unoptimized: seed%4 == 3}
}

func TestGeneratedProgramsRun(t *testing.T) {
	for seed := *firstSeed; seed < *firstSeed+*programs; seed++ {
		layout, options := "", irgen.Options{Features: features}
		if seed%5 < 2 {
			options.Conv = ir.ConvPTXKernel
		}
		if seed%7 < 2 {
			layout = "target datalayout = \"e-p5:32:32\"\n"
		}
		check := func(c *irgen.Case) error {
			ptx, err := compile(t, layout+c.Text(), optionsFor(seed))
			if err != nil {
				return err
			}
			if err := run(c, ptx); err != nil {
				return fmt.Errorf("%w\n%s", err, ptx)
			}
			return nil
		}
		if c := irgen.Generate(seed, options); check(c) != nil {
			c = irgen.Shrink(c, func(c *irgen.Case) bool { return check(c) != nil })
			t.Fatalf("seed %d: %v\n%s", seed, check(c), c.Text())
		}
	}
}

func TestGeneratedProgramsAssemble(t *testing.T) {
	for seed := *firstSeed; seed < *firstSeed+*programs/10; seed++ {
		options := optionsFor(seed)
		ptx, err := compile(t, irgen.Generate(seed, irgen.Options{Features: features}).Text(), options)
		if err == nil {
			err = assemble(t, ptx, options.CPU)
		}
		if err != nil {
			t.Errorf("seed %d: %v", seed, err)
		}
	}
}

// wrongInLLC matches a vector of i1 that overruns its parameter, and a conversion that takes -0.0 for true.
var wrongInLLC = regexp.MustCompile(`define.* x i1>|fpto[su]i.*i1\b`)

// TestInterpreterOnLLC keeps the interpreter from sharing the back end's mistakes. It leaves out what
// llc computes inexactly or cannot compile: frem, and integers and vectors of odd sizes.
func TestInterpreterOnLLC(t *testing.T) {
	compiled := 0
	for seed := *firstSeed; seed < *firstSeed+*programs/3; seed++ {
		c := irgen.Generate(seed, irgen.Options{Features: features &^ (irgen.FloatRemainders | irgen.OddIntegers | irgen.OddVectors)})
		if wrongInLLC.MatchString(c.Text()) {
			continue
		}
		ptx, err := compileWithLLC(t, c.Text(), "-mattr=+ptx88", "-mcpu="+optionsFor(seed).CPU)
		if err != nil {
			t.Logf("seed %d: llc: %v", seed, err)
			continue
		}
		compiled++
		if err := run(c, ptx); err != nil {
			t.Errorf("seed %d: %.300v", seed, err)
		}
	}
	if compiled < int(*programs/12) {
		t.Errorf("llc compiled only %d programs", compiled)
	}
}
