package difftest

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"
)

// Many of csmith's programs run for ever.
const referenceTimeout = time.Second

// CheckCsmith tests the C program that csmith writes for a seed, which also chooses how much clang
// optimises it. It reports whether the program ended soon enough to be of use.
func (t *Tester) CheckCsmith(seed uint64) (failure *Failure, ran bool) {
	const headers = "-I/usr/include/csmith"
	frontEnd := []string{"clang", "--target=" + t.Target.Triple, headers, "-w", "-S", "-emit-llvm", "test.c", "-o", "test.ll"}
	frontEnd = append(frontEnd, [][]string{{"-O0"}, {"-O2"}, {"-O3"}, {"-O2", "-Xclang", "-disable-llvm-passes"}}[seed%4]...)
	if t.Target.CPU != "generic" {
		frontEnd = append(frontEnd, "-march="+t.Target.CPU)
	}
	for _, command := range [][]string{
		{"csmith", "--seed", strconv.FormatUint(seed, 10), "--no-packed-struct", "--output", "test.c"},
		{t.Target.gcc(), headers, "-w", "-static", "test.c", "-o", "reference"},
	} {
		if _, err := t.run(toolTimeout, command...); err != nil {
			return &Failure{Seed: seed, Stage: Preparing, Message: err.Error()}, false
		}
	}
	want, err := t.run(referenceTimeout, append(slices.Clone(t.Target.Emulator), filepath.Join(t.Dir, "reference"))...)
	if err != nil {
		return nil, false
	}
	if _, err := t.run(toolTimeout, frontEnd...); err != nil {
		return &Failure{Seed: seed, Stage: Preparing, Message: err.Error()}, false
	}
	got, stage, err := t.buildAndRun()
	if err == nil && bytes.Equal(got, want) {
		return nil, true
	}
	if err == nil {
		err = fmt.Errorf("the output is %q and should be %q", got, want)
	}
	source, readErr := os.ReadFile(filepath.Join(t.Dir, "test.ll"))
	return &Failure{seed, stage, errors.Join(err, readErr).Error(), string(source)}, true
}
