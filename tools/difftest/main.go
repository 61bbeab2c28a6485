// Difftest looks for miscompilations by running generated programs.
//
//	go run ./tools/difftest --target aarch64 --count 5000 -- ./gollc -O2
//
// It shrinks each failure, writes it to a file, and exits 1 if there was any.
package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gollc/gollc/internal/check/difftest"
	"github.com/gollc/gollc/internal/check/irgen"
)

// batchSize spreads the cost of starting the assembler and linker.
const batchSize = 50

type campaign struct {
	target      string
	seed, count uint64
	maxFailures int
	without     []string
	csmith, raw bool
	small       bool
	keep, cache string

	tester          difftest.Tester
	tested, failing int
	functions       int // in the generated programs
}

func main() {
	var c campaign
	command := &cobra.Command{
		Use:          "difftest [flags] -- COMPILER [FLAG...]",
		Short:        "Look for miscompilations by running generated programs",
		Args:         cobra.MinimumNArgs(1),
		SilenceUsage: true,
		RunE:         func(_ *cobra.Command, compiler []string) error { return c.run(compiler) },
	}
	flags := command.Flags()
	flags.StringVar(&c.target, "target", "x86-64", "x86-64, x86-64-v3, x86-64-v4 or aarch64")
	flags.Uint64Var(&c.seed, "seed", 1, "the first seed")
	flags.Uint64Var(&c.count, "count", 1000, "how many seeds to try")
	flags.IntVar(&c.maxFailures, "max-failures", 1, "stop after this many")
	flags.StringSliceVar(&c.without, "without", nil, "features to leave out: "+strings.Join(irgen.FeatureNames, ", "))
	flags.BoolVar(&c.csmith, "csmith", false, "test csmith's C programs against gcc, instead of generated IR against the interpreter")
	flags.BoolVar(&c.raw, "raw", false, "test the optimiser: with what a simple front end writes, or with --csmith clang's unoptimised IR")
	flags.BoolVar(&c.small, "small", false, "with --csmith, make smaller programs")
	flags.StringVar(&c.keep, "keep", ".", "the folder for failing programs")
	flags.StringVar(&c.cache, "cache", "", "a folder that keeps csmith's programs for later runs")
	if command.Execute() != nil {
		os.Exit(1)
	}
}

func (c *campaign) run(compiler []string) (err error) {
	i := slices.IndexFunc(difftest.Targets, func(t difftest.Target) bool { return t.Name == c.target })
	if i < 0 {
		return fmt.Errorf("unknown target %q; use x86-64, x86-64-v3, x86-64-v4 or aarch64", c.target)
	}
	if !difftest.Targets[i].Runs {
		return fmt.Errorf("this processor lacks the instructions of %s", c.target)
	}
	c.tester = difftest.Tester{Compiler: compiler, Target: difftest.Targets[i], Cache: c.cache, Raw: c.raw, Small: c.small}
	if c.raw {
		c.tester.Target.Features = irgen.Source | irgen.Heap
	}
	for _, name := range c.without {
		bit := slices.Index(irgen.FeatureNames, name)
		if bit < 0 {
			return fmt.Errorf("unknown feature %q; see --help", name)
		}
		c.tester.Target.Features &^= 1 << bit
	}
	if strings.ContainsRune(compiler[0], filepath.Separator) {
		if compiler[0], err = filepath.Abs(compiler[0]); err != nil {
			return err
		}
	}
	for _, folder := range []string{c.keep, cmp.Or(c.cache, ".")} {
		if err := os.MkdirAll(folder, 0o777); err != nil {
			return err
		}
	}
	if c.tester.Dir, err = os.MkdirTemp("", "difftest"); err != nil {
		return err
	}
	defer os.RemoveAll(c.tester.Dir)

	for seed, end := c.seed, c.seed+c.count; seed < end && c.failing < c.maxFailures; {
		var failure *difftest.Failure
		if failure, seed = c.step(seed, end); failure != nil {
			if err := c.report(failure); err != nil {
				return err
			}
		}
	}
	if c.failing > 0 {
		return fmt.Errorf("%d of %d programs failed", c.failing, c.tested)
	}
	if c.csmith {
		fmt.Printf("%d programs passed\n", c.tested)
	} else {
		fmt.Printf("%d programs passed, with %d functions\n", c.tested, c.functions)
	}
	return nil
}

// step tests some seeds from the first on, and returns the next one.
func (c *campaign) step(first, end uint64) (*difftest.Failure, uint64) {
	if c.csmith {
		failure, ran := c.tester.CheckCsmith(first)
		if ran {
			c.tested++
		}
		return failure, first + 1
	}
	var cases []*irgen.Case
	for seed := first; seed < min(first+batchSize, end); seed++ {
		cases = append(cases, irgen.Generate(seed, irgen.Options{Features: c.tester.Target.Features}))
	}
	failure := c.tester.Check(cases)
	if failure != nil {
		cases = cases[:failure.Seed-first+1]
		failure = c.tester.Shrink(cases[len(cases)-1], failure)
	}
	for _, tested := range cases {
		c.tested, c.functions = c.tested+1, c.functions+len(tested.Functions)
	}
	return failure, first + uint64(len(cases))
}

func (c *campaign) report(failure *difftest.Failure) error {
	c.failing++
	path := filepath.Join(c.keep, fmt.Sprintf("failure-%s-%d.ll", c.target, failure.Seed))
	fmt.Printf("%s: %s: %s\n", path, failure.Stage, failure.Message)
	return os.WriteFile(path, []byte(failure.Source), 0o644)
}
