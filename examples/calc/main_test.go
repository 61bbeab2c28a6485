package main

import (
	"bytes"
	"io"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gollc/gollc/internal/check/testenv"
)

func TestProgramRuns(t *testing.T) {
	var assembly bytes.Buffer
	if err := compile(&assembly, "(x + 1) * (x - 1) / 2 + -x % 4"); err != nil {
		t.Fatal(err)
	}
	program := filepath.Join(t.TempDir(), "calc")
	link := exec.Command(testenv.Tool(t, "gcc"), "-x", "assembler", "-", "-o", program)
	link.Stdin = &assembly
	if out, err := link.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	if out, err := exec.Command(program, "9").Output(); string(out) != "39\n" || err != nil {
		t.Errorf("got %q, %v; want 39", out, err)
	}
}

func TestBadExpressions(t *testing.T) {
	for source, want := range map[string]string{"x + y": "column 5", "x << 1": "the operators are", "1 +": "expected operand"} {
		if err := compile(io.Discard, source); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", source, err, want)
		}
	}
}
