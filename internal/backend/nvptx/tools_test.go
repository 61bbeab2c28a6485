package nvptx_test

import (
	"encoding/binary"
	"flag"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gollc/gollc"
	"github.com/gollc/gollc/internal/check/testenv"
)

var (
	programs  = flag.Uint64("programs", 48, "how many programs to generate; the other generators keep in proportion")
	firstSeed = flag.Uint64("seed", 0, "the seed of the first")
)

func compile(t *testing.T, source string, options gollc.Options) (string, error) {
	var ptx strings.Builder
	options.Triple = "nvptx64"
	err := gollc.Compile(t.Context(), &ptx, source, options)
	return ptx.String(), err
}

// filter passes text through a program.
func filter(t *testing.T, input, tool string, args ...string) (string, error) {
	var messages strings.Builder
	cmd := exec.Command(testenv.Tool(t, tool), args...)
	cmd.Stdin, cmd.Stderr = strings.NewReader(input), &messages
	output, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w: %.1000s", tool, err, &messages)
	}
	return string(output), nil
}

func compileWithLLC(t *testing.T, source string, flags ...string) (string, error) {
	if _, ok := testenv.FindLLVM("llc"); !ok {
		testenv.Missing(t, "llc")
	}
	return filter(t, source, "llc", append(flags, "-mtriple=nvptx64-nvidia-cuda", "--disable-symbolication")...)
}

func assemble(t *testing.T, ptx, cpu string) error {
	_, err := filter(t, ptx, "ptxas", "-c", "-O0", "-arch="+cpu, "-o", filepath.Join(t.TempDir(), "out"), "-")
	return err
}

// must ends a test if a step that it builds on fails.
func must(t *testing.T) func(string, error) string {
	return func(text string, err error) string {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return text
	}
}

func pointer(address uint64) []byte { return binary.LittleEndian.AppendUint64(nil, address) }
