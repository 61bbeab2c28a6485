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
	"strings"

	"github.com/gollc/gollc/internal/driver"
	"github.com/gollc/gollc/internal/triple"
)

// assemble pipes the assembly into the given command, or else into the target's usual assembler,
// and returns the object file.
func assemble(ctx context.Context, command string, result *driver.Result) ([]byte, error) {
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
	folder, err := os.MkdirTemp("", "gollc")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(folder) }()
	object := filepath.Join(folder, "out.o")
	words = append(append(words, assemblerFlags(words[0], result)...), "-o", object, "-")

	pieces := make([]io.Reader, len(result.Output))
	for i, piece := range result.Output {
		pieces[i] = bytes.NewReader(piece)
	}
	process := exec.CommandContext(ctx, words[0], words[1:]...)
	process.Stdin, process.Stdout, process.Stderr = io.MultiReader(pieces...), os.Stderr, os.Stderr
	if err := process.Run(); err != nil {
		return nil, fmt.Errorf("the assembler %s failed: %w", words[0], err)
	}
	return os.ReadFile(object)
}

func findAssembler(t triple.Triple) (string, error) {
	candidates := []string{t.Text + "-as"}
	host, _ := triple.Parse(triple.Host()) // on an unsupported host, `as` suits no target
	switch {
	case t.Arch == triple.NVPTX64:
		candidates = []string{"ptxas"}
	case t.IsDarwin() && host.IsDarwin(), t.Arch == host.Arch && t.OS == host.OS:
		candidates = append(candidates, "as")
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
