// Package difftest looks for miscompilations. It builds generated programs with a compiler that
// takes llc's flags, runs them, and compares the results with the interpreter's or, for csmith's
// programs, with gcc's.
package difftest

import (
	"bytes"
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/cpu"

	"github.com/gollc/gollc/internal/check/irgen"
	"github.com/gollc/gollc/internal/check/testenv"
)

// Target is a CPU to test.
type Target struct {
	Name     string
	Triple   string
	CPU      string
	Features irgen.Features
	Emulator []string

	Extensions []string // beyond the CPU's, by the names that llc and clang share
	Runs       bool     // on this machine's processor
}

const x86Features = irgen.Portable | irgen.X87Floats | irgen.ForeignByVal

// Targets lists the CPUs, for an x86-64 Linux host.
var Targets = []Target{
	{Name: "x86-64", Triple: "x86_64-linux-gnu", CPU: "x86-64", Features: x86Features, Runs: true},
	{Name: "x86-64-v3", Triple: "x86_64-linux-gnu", CPU: "x86-64-v3", Features: x86Features, Runs: cpu.X86.HasAVX2},
	// The CPU of this name would keep the vectorisers to 256 bits.
	{
		Name: "x86-64-v4", Triple: "x86_64-linux-gnu", CPU: "x86-64-v3", Features: x86Features,
		Extensions: []string{"avx512vl", "avx512bw", "avx512dq", "avx512cd"}, Runs: cpu.X86.HasAVX512VL,
	},
	{Name: "aarch64", Triple: "aarch64-linux-gnu", CPU: "generic", Features: irgen.Portable, Emulator: []string{"qemu-aarch64"}, Runs: true},
}

// Mattr returns the extensions as llc's -mattr takes them.
func (t Target) Mattr() string { return strings.Join(t.extensionsAfter("+"), ",") }

func (t Target) extensionsAfter(prefix string) (words []string) {
	for _, name := range t.Extensions {
		words = append(words, prefix+name)
	}
	return words
}

// Tools returns the outside programs that testing the target needs.
func (t Target) Tools() []string { return slices.Concat([]string{"clang", t.gcc()}, t.Emulator) }

func (t Target) gcc() string { return t.Triple + "-gcc" }

// Tester tests one compiler for one target.
type Tester struct {
	Compiler []string // the command, with flags such as -O2
	Target   Target
	Dir      string // for scratch files
	Cache    string // for csmith's programs; Dir if it is empty
	Raw      bool   // clang optimises none of those
	Small    bool   // they have shallower blocks and expressions, and cost half as much to make
}

// Stage says how far a program got.
type Stage string

// The stages.
const (
	Preparing Stage = "prepare" // a fault of the tools, not of the compiler
	Compiling Stage = "compile"
	Linking   Stage = "link"
	Running   Stage = "run"
)

// Failure is a program that went wrong.
type Failure struct {
	Seed    uint64
	Stage   Stage
	Message string
	Source  string // IR that shows it
}

const (
	toolTimeout = 2 * time.Minute
	runTimeout  = 10 * time.Second
)

// run returns a command's output, which is as much as it wrote if it fails.
func (t *Tester) run(timeout time.Duration, command ...string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	path, ok := testenv.Find(command[0])
	if !ok {
		return nil, fmt.Errorf("%s is not installed", command[0])
	}
	var messages bytes.Buffer
	cmd := exec.CommandContext(ctx, path, command[1:]...)
	cmd.Dir, cmd.Stderr, cmd.WaitDelay = t.Dir, &messages, time.Second
	output, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("%s: %w: %.1500s", command[0], err, bytes.TrimSpace(messages.Bytes()))
	}
	return output, err
}

// buildAndRun compiles test.ll, links it with other objects, and returns what the program writes.
func (t *Tester) buildAndRun(objects ...string) ([]byte, Stage, error) {
	code := "test.s"
	if slices.Contains(t.Compiler, "-filetype=obj") {
		code = "test.o"
	}
	flags := []string{"-mtriple=" + t.Target.Triple, "-mcpu=" + t.Target.CPU, "-mattr=" + t.Target.Mattr(), "-relocation-model=pic", "test.ll", "-o", code}
	if _, err := t.run(toolTimeout, slices.Concat(t.Compiler, flags)...); err != nil {
		return nil, Compiling, err
	}
	link := slices.Concat([]string{t.Target.gcc(), code}, objects, []string{"-lm", "-o", "test"})
	if t.Target.Emulator != nil {
		link = append(link, "-static")
	}
	if _, err := t.run(toolTimeout, link...); err != nil {
		return nil, Linking, err
	}
	output, err := t.run(runTimeout, append(slices.Clone(t.Target.Emulator), filepath.Join(t.Dir, "test"))...)
	return output, Running, err
}
