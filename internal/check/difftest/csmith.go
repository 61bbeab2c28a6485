package difftest

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Many of csmith's programs run for ever; the rest take a moment.
const referenceTimeout = 250 * time.Millisecond

// expectedMark starts the first line of a prepared program, which gives gcc's output.
const expectedMark = "; "

// CheckCsmith tests the C program that csmith writes for a seed, which also chooses how much clang
// optimises it. It reports whether the program ended soon enough to be of use.
func (t *Tester) CheckCsmith(seed uint64) (failure *Failure, ran bool) {
	source, err := t.csmithProgram(seed)
	if err == nil {
		err = os.WriteFile(filepath.Join(t.Dir, "test.ll"), []byte(source), 0o644)
	}
	if err != nil {
		return &Failure{Seed: seed, Stage: Preparing, Message: err.Error()}, false
	}
	if source == "" {
		return nil, false
	}
	want, _, _ := strings.Cut(strings.TrimPrefix(source, expectedMark), "\n")
	got, stage, err := t.buildAndRun()
	if err == nil && string(got) == want+"\n" {
		return nil, true
	}
	if err == nil {
		err = fmt.Errorf("the output is %q and should be %q", got, want)
	}
	return &Failure{seed, stage, err.Error(), source}, true
}

// csmithProgram returns the IR for a seed, or "" if the program does not end. Making it takes far
// longer than testing it, so it is kept.
func (t *Tester) csmithProgram(seed uint64) (string, error) {
	flags := strings.Join(slices.Concat(t.levelOf(seed), t.sizeLimits()), "")
	path := filepath.Join(cmp.Or(t.Cache, t.Dir), fmt.Sprintf("csmith-%s-%d%s.ll", t.Target.Name, seed, flags))
	source, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		if source, err = t.prepareCsmith(seed); err == nil {
			err = os.WriteFile(path, source, 0o644)
		}
	}
	return string(source), err
}

// levelOf returns the flags that say how much clang optimises a program.
func (t *Tester) levelOf(seed uint64) []string {
	levels := [...][]string{{"-O0"}, {"-O2"}, {"-O3"}, {"-O2", "-Xclang", "-disable-llvm-passes"}}
	if t.Raw {
		return levels[len(levels)-1]
	}
	return levels[seed%uint64(len(levels))]
}

// sizeLimits returns csmith's flags for [Tester.Small].
func (t *Tester) sizeLimits() []string {
	if t.Small {
		return []string{"--max-block-depth", "3", "--max-expr-complexity", "6"}
	}
	return nil
}

func (t *Tester) prepareCsmith(seed uint64) ([]byte, error) {
	const headers = "-I/usr/include/csmith"
	generator := []string{"csmith", "--seed", strconv.FormatUint(seed, 10), "--max-funcs", "4", "--max-array-dim", "2", "--no-packed-struct", "--output", "test.c"}
	for _, command := range [][]string{
		append(generator, t.sizeLimits()...),
		{"gcc", headers, "-w", "test.c", "-o", "reference"}, // csmith's results do not depend on the CPU
	} {
		if _, err := t.run(toolTimeout, command...); err != nil {
			return nil, err
		}
	}
	want, err := t.run(referenceTimeout, filepath.Join(t.Dir, "reference"))
	if err != nil {
		return nil, nil
	}
	frontEnd := []string{"clang", "--target=" + t.Target.Triple, headers, "-w", "-S", "-emit-llvm", "test.c", "-o", "-"}
	frontEnd = slices.Concat(frontEnd, t.levelOf(seed), t.Target.extensionsAfter("-m"))
	if t.Target.CPU != "generic" {
		frontEnd = append(frontEnd, "-march="+t.Target.CPU)
	}
	module, err := t.run(toolTimeout, frontEnd...)
	return fmt.Appendf(nil, "%s%s%s", expectedMark, want, module), err
}
