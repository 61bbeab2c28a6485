//go:build unix

package main

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// TestMain lets the tests run their own executable as gollc.
func TestMain(m *testing.M) {
	if os.Getenv("GOLLC_TEST_MAIN") != "" {
		main()
		return
	}
	os.Exit(m.Run())
}

const source = "define i32 @f(i32 %x) {\n  %y = mul i32 %x, 8\n  ret i32 %y\n}\n"

// command returns gollc under another name, in an empty folder that is also its temporary one.
func command(t *testing.T, name string, args ...string) *exec.Cmd {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	c := exec.Command(self, args...)
	c.Args[0], c.Dir, c.Stdin = name, t.TempDir(), strings.NewReader(source)
	c.Env = append(os.Environ(), "GOLLC_TEST_MAIN=1", "TMPDIR="+c.Dir)
	return c
}

func TestOtherNames(t *testing.T) {
	for _, c := range [][3]string{
		{"/usr/bin/opt", "-passes=instcombine", "shl i32 %x, 3"},
		{"opt-22", "-O2", "shl i32 %x, 3"},
		{"llc", "-mtriple=x86_64", "retq"},
		{"llc", "-nonsense", "llc: error: unknown flag"},
	} {
		if out, _ := command(t, c[0], c[1]).CombinedOutput(); !strings.Contains(string(out), c[2]) {
			t.Errorf("%s %s printed\n%s", c[0], c[1], out)
		}
	}
}

// withOldOutput gives c an earlier out.s, and returns a check that it is all that is left.
func withOldOutput(t *testing.T, c *exec.Cmd) (check func()) {
	path := filepath.Join(c.Dir, "out.s")
	if err := os.WriteFile(path, []byte("old"), 0o666); err != nil {
		t.Fatal(err)
	}
	return func() {
		files, _ := os.ReadDir(c.Dir)
		if text, _ := os.ReadFile(path); string(text) != "old" || len(files) != 1 || c.ProcessState.ExitCode() != 1 {
			t.Errorf("%v; the output holds %q, and the folder %v", c.ProcessState, text, files)
		}
	}
}

func TestInterrupt(t *testing.T) {
	assembler := filepath.Join(t.TempDir(), "slow")
	if err := os.WriteFile(assembler, []byte("#!/bin/sh\necho started\nexec sleep 60\n"), 0o777); err != nil {
		t.Fatal(err)
	}
	c := command(t, "gollc", "-mtriple=x86_64", "-filetype=obj", "-assembler", assembler, "-o", "out.s")
	check := withOldOutput(t, c)
	pipe, err := c.StderrPipe()
	if err == nil {
		err = c.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	messages := bufio.NewReader(pipe)
	if line, _ := messages.ReadString('\n'); line != "started\n" || c.Process.Signal(os.Interrupt) != nil {
		t.Errorf("the assembler did not start: %q", line)
	}
	if rest, _ := io.ReadAll(messages); c.Wait() == nil || string(rest) != "gollc: error: interrupted\n" {
		t.Errorf("got %q", rest)
	}
	check()
}

func TestWriteFailsHalfway(t *testing.T) {
	c := command(t, "gollc")
	c.Path, c.Args = "/bin/sh", []string{"sh", "-c", `ulimit -f 1 && exec "$0" -mtriple=x86_64 -o out.s`, c.Path}
	c.Stdin = strings.NewReader(`@big = global [4000 x i8] c"` + strings.Repeat("a", 4000) + `"`)
	check := withOldOutput(t, c)
	if out, _ := c.CombinedOutput(); !bytes.Contains(out, []byte("error: cannot write out.s: file too large")) {
		t.Errorf("got %q", out)
	}
	check()
}

// The compiler opens the library, a pipe, once it has mapped the module.
func TestInputShrinks(t *testing.T) {
	c := command(t, "gollc", "-mtriple=nvptx64", "-libdevice=pipe", "in.ll")
	input, pipe := filepath.Join(c.Dir, "in.ll"), filepath.Join(c.Dir, "pipe")
	if err := errors.Join(os.WriteFile(input, []byte(source), 0o666), syscall.Mkfifo(pipe, 0o666)); err != nil {
		t.Fatal(err)
	}
	go func() {
		if writer, err := os.OpenFile(pipe, os.O_WRONLY, 0); err == nil {
			_ = errors.Join(os.Truncate(input, 0), writer.Close())
		}
	}()
	if out, _ := c.CombinedOutput(); string(out) != "gollc: error: cannot read in.ll: it changed during the compilation\n" || c.ProcessState.ExitCode() != 1 {
		t.Errorf("%v: %s", c.ProcessState, out)
	}
}
