package nvptx_test

import (
	"bytes"
	"encoding/binary"
	"flag"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gollc/gollc"
	"github.com/gollc/gollc/internal/check/irgen"
	"github.com/gollc/gollc/internal/check/testenv"
	"github.com/gollc/gollc/internal/ir"
)

var (
	programs  = flag.Uint64("programs", 60, "how many generated programs to run")
	firstSeed = flag.Uint64("seed", 0, "the seed of the first")
)

const features = irgen.Portable &^ (irgen.ForeignCalls | irgen.IndirectBranches | irgen.QuadFloats)

// run interprets a case's PTX, and returns an error if it faults or its output is wrong.
func run(c *irgen.Case, ptx string) (err error) {
	want, err := c.Expected()
	if err != nil {
		return err
	}
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("%v", fault)
		}
	}()
	m := load(ptx)
	in, out, params := m.allocate(len(c.Input), irgen.BufferAlign), m.allocate(c.OutputSize, irgen.BufferAlign), m.allocate(16, 8)
	copy(m.memory[in:], c.Input)
	clear(m.memory[out:params])
	binary.LittleEndian.PutUint64(m.memory[params:], in)
	binary.LittleEndian.PutUint64(m.memory[params+8:], out)
	m.stack = uint64(len(m.memory))
	m.call(c.Name, params, params+8)
	if got := m.memory[out:][:c.OutputSize]; !bytes.Equal(got, want) {
		return fmt.Errorf("got  %x\nwant %x", got, want)
	}
	return nil
}

func compile(t *testing.T, source string, options gollc.Options) (string, error) {
	var ptx strings.Builder
	options.Triple = "nvptx64"
	err := gollc.Compile(t.Context(), &ptx, source, options)
	return ptx.String(), err
}

func llc(t *testing.T) string {
	path, ok := testenv.FindLLVM("llc")
	if !ok {
		testenv.Missing(t, "llc")
	}
	return path
}

func compileWithLLC(t *testing.T, source string, flags ...string) (string, error) {
	var messages strings.Builder
	cmd := exec.Command(llc(t), append(flags, "-mtriple=nvptx64-nvidia-cuda", "--disable-symbolication")...)
	cmd.Stdin, cmd.Stderr = strings.NewReader(source), &messages
	ptx, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("llc: %w: %.500s", err, &messages)
	}
	return string(ptx), nil
}

func assemble(t *testing.T, ptx, cpu string) error {
	cmd := exec.Command(testenv.Tool(t, "ptxas"), "-c", "-O0", "-arch="+cpu, "-o", filepath.Join(t.TempDir(), "out"), "-")
	cmd.Stdin = strings.NewReader(ptx)
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("ptxas: %w\n%s", err, output)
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

// TestInterpreterOnLLC keeps the interpreter from sharing the back end's mistakes. It leaves out what
// llc computes inexactly or cannot compile: frem, and integers and vectors of odd sizes.
func TestInterpreterOnLLC(t *testing.T) {
	compiled := 0
	for seed := *firstSeed; seed < *firstSeed+*programs/3; seed++ {
		c := irgen.Generate(seed, irgen.Options{Features: features &^ (irgen.FloatRemainders | irgen.OddIntegers | irgen.OddVectors)})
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
	if compiled < int(*programs/6) {
		t.Errorf("llc compiled only %d programs", compiled)
	}
}
