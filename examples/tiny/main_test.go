//go:build linux

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gollc/gollc/internal/check/testenv"
)

// The test's own executable stands in for the command, since C's output cannot be caught within a process.
func TestMain(m *testing.M) {
	if os.Getenv("BE_TINY") != "" {
		main()
		return
	}
	m.Run()
}

func tiny(input string, args ...string) string {
	command := exec.Command(os.Args[0], args...)
	command.Env, command.Stdin = append(os.Environ(), "BE_TINY=1"), strings.NewReader(input)
	out, err := command.CombinedOutput()
	if err != nil {
		return string(out) + err.Error()
	}
	return string(out)
}

const widestGap = "{31397 31469} 72\n"

func TestRun(t *testing.T) {
	if got := tiny("", "run", "primes.tiny"); got != widestGap {
		t.Errorf("got %q", got)
	}
}

func TestBuild(t *testing.T) {
	testenv.Need(t, "cc")
	program := filepath.Join(t.TempDir(), "primes")
	if out := tiny("", "build", "primes.tiny", program); out != "" {
		t.Fatal(out)
	}
	if got, err := exec.Command(program).Output(); string(got) != widestGap || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestREPL(t *testing.T) {
	var input, want strings.Builder
	for _, step := range [][2]string{
		{"1 + 2*3", "7\n"},
		{"type Point struct { x, y int }"},
		{"var p = Point{3, 4}"},
		{"func fib(n int) int {\r\n if n < 2 { return n }\r\n return fib(n-1) + fib(n-2)\r\n}"},
		{"p.y = fib(20)"},
		{"p", "{3 6765}\n"},
		{"for i := 0; i < 3; i++ { p.x *= 2; println(i, p.x > 6 && !(i == 2 || false)) }", "0 false\n1 true\n2 false\n"},
		{"var zero int"},
		{"7 / zero, 7 % zero, -7 / (zero + 2), -7 % (zero + 2), (-1 << 63) / (zero - 1)", "0 7 -3 -1 -9223372036854775808\n"},
		{"func bad() int { return nothing }", "entry:1:25: undefined: nothing\n"},
		{"bad()", "entry:1:1: undefined: bad\n"},
		{`var s = "text"`, "entry:1:5: this part of Go is not in tiny\n"},
		{"switch {}", "entry:1:1: this part of Go is not in tiny\n"},
		{""},
		{"p.x", "24\n"},
	} {
		input.WriteString(step[0] + "\n")
		want.WriteString(step[1])
	}
	if got := tiny(input.String()); got != want.String() {
		t.Errorf("got:\n%s\nwant:\n%s", got, &want)
	}
}
