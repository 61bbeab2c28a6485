package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/gollc/gollc/internal/driver"
	"github.com/gollc/gollc/internal/triple"
)

// assembleElsewhere gives a module whose assembly gollc's own assembler does not take to an outside one.
// If there is none, or it fails too, then ours is the first word on what is wrong.
func (j *compileJob) assembleElsewhere(ctx context.Context, t triple.Triple, ours error) (driver.Text, error) {
	if _, err := findAssembler(t); err != nil && j.fallback == "" {
		return nil, ours
	}
	j.Object, j.Inspection = false, driver.Inspection{}
	result, err := j.compile(ctx)
	if err != nil {
		return nil, err
	}
	var messages bytes.Buffer
	object, err := runAssembler(j.fallback, result, &messages)
	if err != nil {
		j.log.failure(ours)
	}
	_, _ = messages.WriteTo(os.Stderr)
	return object, err
}

// runAssembler pipes the assembly into the given command, or else into the target's usual assembler,
// and returns the object file.
func runAssembler(command string, result *driver.Result, messages io.Writer) (driver.Text, error) {
	words := strings.Fields(command)
	if _, err := exec.LookPath(command); err == nil {
		words = []string{command} // its path may have spaces
	}
	if len(words) == 0 {
		program, err := findAssembler(result.Triple)
		if err != nil {
			return nil, err
		}
		words = []string{program}
	}
	pieces := make([]io.Reader, len(result.Output))
	for i, piece := range result.Output {
		pieces[i] = bytes.NewReader(piece)
	}
	var object []byte
	err := interruptible(func(ctx context.Context) error {
		folder, err := os.MkdirTemp("", "gollc")
		if err != nil {
			return err
		}
		defer func() { _ = os.RemoveAll(folder) }()
		path := filepath.Join(folder, "out.o")
		process := exec.CommandContext(ctx, words[0], slices.Concat(words[1:], assemblerFlags(words[0], result), []string{"-o", path, "-"})...)
		process.Stdin, process.Stdout, process.Stderr, process.WaitDelay = io.MultiReader(pieces...), messages, messages, time.Second
		if err := process.Run(); err != nil {
			return fmt.Errorf("the assembler %s failed: %w", words[0], err)
		}
		object, err = os.ReadFile(path)
		return err
	})
	return driver.Text{object}, err
}

func findAssembler(t triple.Triple) (string, error) {
	candidates := []string{t.Text + "-as"}
	host, _ := triple.Parse(triple.Host()) // on an unsupported host, `as` suits no target
	switch {
	case t.Arch == triple.NVPTX64:
		candidates = []string{"ptxas"}
	case t.IsDarwin() && host.IsDarwin(), t.Arch == host.Arch && t.OS == host.OS:
		candidates = append(candidates, "as")
	case t.IsWindows():
		candidates = append(candidates, "x86_64-w64-mingw32-as")
	case !t.IsDarwin():
		candidates = append(candidates, string(t.Arch)+"-linux-gnu-as", string(t.Arch)+"-elf-as")
	}
	for _, name := range candidates {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	return "", fmt.Errorf("-filetype=obj needs an assembler for %s, and PATH has no %s; install one, or name one as in -assembler=clang",
		t.Text, strings.Join(candidates, " or "))
}

// assemblerFlags tells a program that serves several targets which one is meant.
func assemblerFlags(program string, result *driver.Result) []string {
	switch name, t := filepath.Base(program), result.Triple; {
	case strings.Contains(name, "clang"):
		return []string{"--target=" + t.Text, "-c", "-x", "assembler"}
	case strings.Contains(name, "llvm-mc"):
		return []string{"-triple=" + t.Text, "-filetype=obj"}
	case strings.Contains(name, "gcc"), name == "cc":
		return []string{"-c", "-x", "assembler"}
	case t.Arch == triple.NVPTX64:
		return []string{"-c", "-arch=" + string(regexp.MustCompile(`sm_\w+`).Find(result.Output[0]))}
	case t.IsDarwin():
		return []string{"-arch", strings.Replace(string(t.Arch), "aarch64", "arm64", 1)}
	}
	return nil
}
