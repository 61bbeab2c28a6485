package lit

import (
	"encoding/xml"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

func write(t *testing.T, path, text string) string {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o777); err != nil {
		t.Fatal(err)
	}
	return path
}

// newRunner returns a runner whose compiler is a shell script, and a folder with an awkward name.
func newRunner(t *testing.T, compiler string) (*Runner, string) {
	dir := filepath.Join(t.TempDir(), "it's a folder")
	t.Setenv("TMPDIR", t.TempDir()) // failing tests leave their files there
	return &Runner{Gollc: write(t, filepath.Join(dir, "gollc"), "#!/bin/sh\n"+compiler), FileCheck: "filecheck", Timeout: time.Minute}, dir
}

const mockCompiler = `case $1 in refuse) echo refused >&2; exit 1;; panic) exit 2;; esac; echo "gollc $*$SUFFIX"`

func TestRun(t *testing.T) {
	runner, dir := newRunner(t, mockCompiler)
	for _, c := range []struct {
		script string
		want   Status
		log    string
	}{
		{"RUN: llc -O2 | FileCheck %s\nCHECK: gollc -O2", Pass, ""},
		{"RUN: llc -O2 | FileCheck %s\nCHECK: gollc -O3", Fail, "expected string not found"},
		{"RUN: opt -S > %t && FileCheck \"%s\" < %t\nCHECK: gollc opt -S", Pass, ""},
		{"; RUN: echo a \\\r; RUN: b | FileCheck '%s'\rCHECK: a b\r", Pass, ""},
		{"; RUN: true\r; RUN: false\n", Unresolved, "carriage return"},
		{"\ufeff; RUN: echo a \\\r\n; RUN: b | FileCheck '%s'\r\nCHECK: a b\r\n", Pass, ""},
		{"RUN: false | true", Fail, "exit status 1"},
		{"RUN: false\nRUN: true", Fail, "a.test:1"},
		{"RUN: mkdir %t && cd %t && x=1\nRUN: test $PWD$x = %t1", Pass, ""},
		{"RUN: test %S/%basename_t = %s && test $(printf %%s %(line+1)) = 2", Pass, ""},
		{"RUN: not llc refuse 2>&1 | FileCheck %s\nCHECK: refused", Pass, ""},
		{"RUN: not llc", Fail, ""},
		{"RUN: not llc panic", Fail, "exit status 2"},
		{"RUN: not sh -c 'kill -KILL $$'", Fail, "killed"},
		{"RUN: not --crash sh -c 'kill -KILL $$'", Pass, ""},
		{"RUN: not --crash llc refuse", Fail, ""},
		{"RUN: not no-such-program", Fail, "no-such-program"},
		{"RUN: env SUFFIX=! llc a | FileCheck %s\nCHECK: a!", Pass, ""},
		{"RUN: llc | count 1\nRUN: llc | not count 0", Pass, ""},
		{"RUN: split-file %s %t && cat %t/b/c | count 2\n;--- a\n1\n//--- b/c\n1\n2\n", Pass, ""},
		{"RUN: split-file %s %t\n;--- ../a\n", Fail, "outside"},
		{"RUN: test %if sh %{a%if !sh %{b%} %else %{c%}%} %else %{d%} = ac", Pass, ""},
		{"RUN: %if no-such-program %{ false %}", Pass, ""},
		{"DEFINE: %{a} = 1\nDEFINE: %{b} = test %{a}\nRUN: %{b} = 1\nREDEFINE: %{a} = 2\nRUN: %{b} = 2", Pass, ""},
		{"REQUIRES: sh, x86-registered-target && (true || false), target={{.*}}\nRUN: true", Pass, ""},
		{"REQUIRES: sh && no-such-program\nRUN: false", Unsupported, "no-such-program"},
		{"UNSUPPORTED: system-none, sh\nRUN: false", Unsupported, ""},
		{"XFAIL: *\nRUN: false", XFail, ""},
		{"XFAIL: sh\nRUN: true", XPass, ""},
		{"XFAIL: !sh\nRUN: false", Fail, ""},
		{"RUN: true\nEND.\nRUN: false", Pass, ""},
		{"nothing", Unresolved, "no RUN line"},
		{"\nRUN: true \\", Unresolved, "a.test:2: error"},
		{"XFAIL: *\nRUN: echo 'a", Unresolved, "a.test:2: error"},
		{"RUN: %if sh %{ true", Unresolved, "closing"},
		{"REQUIRES: a b\nRUN: true", Unresolved, "not a condition"},
		{"DEFINE: %{a} = %{a}\nRUN: %{a}", Unresolved, "itself"},
		{"REDEFINE: %{a} = 1\nRUN: true", Unresolved, "not defined"},
	} {
		if got := runner.Run(t.Context(), write(t, filepath.Join(dir, "a.test"), c.script)); got.Status != c.want || !strings.Contains(got.Log, c.log) {
			t.Errorf("%q: %v, want %v and %q\n%s", c.script, got.Status, c.want, c.log, got.Log)
		}
	}
}

func TestMissingPrograms(t *testing.T) {
	runner, dir := newRunner(t, mockCompiler)
	for script, want := range map[string][]string{
		"REQUIRES: no-such-program\nRUN: true":     {"no-such-program"},
		"REQUIRES: system-none\nRUN: true":         nil,
		"RUN: PATH=; not gcc":                      {"gcc"},
		"RUN: PATH=; gcc | FileCheck %s\nCHECK: a": {"gcc"},
	} {
		if got := runner.Run(t.Context(), write(t, filepath.Join(dir, "a.test"), script)); got.Status != Unsupported || !slices.Equal(got.Missing, want) {
			t.Errorf("%q: %v for want of %v\n%s", script, got.Status, got.Missing, got.Log)
		}
	}
}

func TestTimeout(t *testing.T) {
	runner, dir := newRunner(t, "sleep 3600")
	runner.Timeout = 50 * time.Millisecond
	for _, script := range []string{"XFAIL: *\nRUN: not llc | FileCheck %s\nCHECK: a", "RUN: while true; do :; done"} {
		if got := runner.Run(t.Context(), write(t, filepath.Join(dir, "a.test"), script)); got.Status != Timeout {
			t.Errorf("%q: %v\n%s", script, got.Status, got.Log)
		}
	}
}

func TestLoggedCommandRunsInAShell(t *testing.T) {
	runner, dir := newRunner(t, mockCompiler)
	result := runner.Run(t.Context(), write(t, filepath.Join(dir, "a.test"), "RUN: not llc refuse 2>&1 | cat && env SUFFIX=! opt -S < %s"))
	command := strings.Split(result.Log, "\n")[1]
	if output, err := exec.Command("bash", "-c", command).CombinedOutput(); err != nil || string(output) != "refused\ngollc opt -S!\n" {
		t.Errorf("%s: %v\n%s", command, err, output)
	}
}

func TestSuite(t *testing.T) {
	runner, dir := newRunner(t, mockCompiler)
	for name, text := range map[string]string{
		"a.ll": "RUN: true", "sub/b.c": "RUN: printf '<b>\\1' && false", "sub/c.test": "REQUIRES: false\nRUN: true",
		"driver.c": "int x;", "Inputs/d.ll": "", "notes.md": "RUN: false",
	} {
		write(t, filepath.Join(dir, name), text)
	}
	tests, err := Discover(dir)
	if err != nil {
		t.Fatal(err)
	}
	var out, report strings.Builder
	results := Suite{Run: runner.Run, Workers: 2, Out: &out, Progress: true, Verbose: true}.RunAll(t.Context(), tests)
	for _, want := range []string{"FAIL: " + filepath.Join(dir, "sub/b.c"), "<b>", "3 of 3, 1 failed", "3 tests in", "UNSUPPORTED  1"} {
		if !strings.Contains(out.String(), want) {
			t.Errorf("no %q in\n%s", want, &out)
		}
	}

	if err := WriteJUnit(&report, results); err != nil {
		t.Fatal(err)
	}
	var read struct {
		Suite junitSuite `xml:"testsuite"`
	}
	if err := xml.Unmarshal([]byte(report.String()), &read); err != nil {
		t.Fatal(err)
	}
	if s := read.Suite; s.Tests != 3 || s.Failures != 1 || s.Skipped != 1 || !strings.Contains(s.Cases[1].Failure.Log, "<b>") {
		t.Error(report.String())
	}
}
