package filecheck

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gollc/gollc/internal/check/testenv"
)

// A trial is a check file with an input.
type trial struct {
	flags, checks, input string
}

func (c trial) args(t testing.TB, dir string) []string {
	if err := os.WriteFile(filepath.Join(dir, "checks"), []byte(c.checks), 0o666); err != nil {
		t.Fatal(err)
	}
	return append(strings.Fields(c.flags), "checks")
}

func (c trial) run(t testing.TB, dir string) (Status, string) {
	var messages strings.Builder
	status := Command{Args: c.args(t, dir), Dir: dir, Stdin: strings.NewReader(c.input), Stderr: &messages}.Run()
	return status, messages.String()
}

func (c trial) runLLVM(t testing.TB, dir string) (Status, string) {
	cmd := exec.Command(testenv.Tool(t, "FileCheck"), append(c.args(t, dir), "--dump-input=never")...)
	cmd.Dir, cmd.Stdin = dir, strings.NewReader(c.input)
	messages, err := cmd.CombinedOutput()
	if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited {
		t.Fatal(err)
	}
	return Status(cmd.ProcessState.ExitCode()), string(messages)
}

// Each rule has an input that passes and one that fails.
var rules = []struct{ name, flags, checks, passes, fails string }{
	{"order", "", "CHECK: a\nCHECK: b", "a\nx\nb", "b\na"},
	{"NEXT", "", "CHECK: a\nCHECK-NEXT: b", "a\nb", "a\n\nb"},
	{"NEXT on the same line", "", "CHECK: a\nCHECK-NEXT: b", "a\nb", "a b\nb"},
	{"SAME", "", "CHECK: a\nCHECK-SAME: b", "a x b", "a\nb"},
	{"EMPTY", "", "CHECK: a\nCHECK-EMPTY:\nCHECK-NEXT: b", "a\n\nb", "a\n \nb"},
	{"NOT", "", "CHECK: a\nCHECK-NOT: x\nCHECK: b", "x a b x", "a x b"},
	{"NOT at the end", "", "CHECK: a\nCHECK-NOT: x", "x a", "a\nx"},
	{"DAG", "", "CHECK-DAG: a\nCHECK-DAG: b\nCHECK: c", "b a c", "b c a"},
	{"DAG overlap", "", "CHECK-DAG: ab\nCHECK-DAG: b", "ab b", "ab"},
	{"DAG repeated", "", "CHECK-DAG: a\nCHECK-DAG: a", "a a", "a"},
	{"DAG overlap allowed", "--allow-deprecated-dag-overlap", "CHECK-DAG: ab\nCHECK-DAG: b", "ab", "b"},
	{"NOT between groups", "", "CHECK-DAG: a\nCHECK-DAG: b\nCHECK-NOT: x\nCHECK-DAG: c", "b x a c", "b a x c"},
	{"LABEL", "", "CHECK-LABEL: f:\nCHECK: a\nCHECK-LABEL: g:", "f: a g:", "f: g: a"},
	{"COUNT", "", "CHECK-COUNT-3: a", "a a\na", "a a"},
	{"LITERAL", "", "CHECK{LITERAL}: [[a]] {{b}}", "[[a]] {{b}}", "[[a]] b"},
	{"COM", "", "COM: CHECK: x\nRUN: CHECK: y\nCHECK: a", "a", "x y"},
	{"comment prefixes", "-comment-prefixes=REM", "REM: CHECK: x\nCOM: CHECK: a", "a", "x"},
	{"prefix within a word", "", "MY-CHECK: x\nCHECK: a", "a", "x"},
	{"prefixes", "-check-prefix A --check-prefixes=B,C", "A: a\nB: b\nC: c\nCHECK: x", "a b c", "a c"},
	{"unused prefixes", "--allow-unused-prefixes --check-prefixes=A,B", "A: a", "a", "b"},
	{"regex", "", "CHECK: r{{[0-9]+|sp}},", "rsp,", "r,"},
	{"longest match", "", "CHECK: {{a|ab}}\nCHECK-NOT: b", "ab", "abb"},
	{"longest group", "", "CHECK: [[R:r1|r10]]{{[0-9]*}};\nCHECK: =[[R]];", "r10; =r10;", "r10; =r1;"},
	{"dot stops at a newline", "", "CHECK: a{{.*}}b", "a b", "a\nb"},
	{"space crosses a newline", "", "CHECK: a{{[[:space:]]}}b", "a\nb", "ab"},
	{"anchors", "", "CHECK: {{^}}a{{$}}", "ba\na\n", "ba\nab"},
	{"word edges", "", "CHECK: {{[[:<:]]a[[:>:]]}}", "ba a.", "ba ab"},
	{"a dot is a byte", "", "CHECK: <{{..}}>", "<é>", "<e>"},
	{"back-reference", "", `CHECK: {{([ab])-\1}}`, "a-b b-b", "a-b b-a"},
	{"variable", "", "CHECK: [[X:r.]]\nCHECK: use [[X]]", "r. use r.", "r. use r1"},
	{"variable on one line", "", "CHECK: [[X:[a-z]+]]=[[X]];", "xab=ab;", "xab=a;"},
	{"three brackets", "-DX=sp", "CHECK: [[[X]]]", "[sp]", "sp"},
	{"number", "", "CHECK: r[[#N:]]\nCHECK: r[[#N+1]]", "r9 r10", "r9 r11"},
	{"hexadecimal", "", "CHECK: [[#%#.4X,A:]]\nCHECK: [[#A+16]]", "0x00F0 0x0100", "0x00F0 0x100"},
	{"signed", "", "CHECK: [[#%d,A:]]\nCHECK: <[[#mul(A,2)]]>", "-4 <-8>", "-4 <8>"},
	{"functions", "-D#N=7", "CHECK: <[[#div(N,2)+max(N,9)-(min(1,2)-sub(3,add(1,1)))]]>", "<12>", "<11>"},
	{"wide numbers", "-D#N=0xffffffffffffffff", "CHECK: [[#N+1]]", "18446744073709551616", "0"},
	{"defined by an expression", "-D#%x,N=10", "CHECK: [[#M:==N+1]]\nCHECK: [[#M+1]]", "b c", "b b"},
	{"LINE", "", "\nCHECK: [[@LINE]] [[@LINE-1]] [[#@LINE+2]]", "2 1 4", "1 0 3"},
	{"scope", "--enable-var-scope", "CHECK: [[$G:.]]\nCHECK-LABEL: f\nCHECK-LABEL: g\nCHECK: [[$G]]", "a f g a", "a f g b"},
	{"full lines", "--match-full-lines", "CHECK: a b", "  a  b \n", "a b c"},
	{"strict whitespace", "--strict-whitespace", "CHECK: a  b", "a  b", "a b"},
	{"strict full lines", "--strict-whitespace --match-full-lines", "CHECK: a", " a", "a"},
	{"implicit NOT", "--implicit-check-not=x", "CHECK: a x", "a x", "a x x"},
	{"implicit NOT alone", "--implicit-check-not -Dx", "", "a", "-Dx"},
	{"ignore case", "--ignore-case", "CHECK: Mov {{[^A]}}", "mOV b", "mov a"},
	{"empty input", "--allow-empty", "CHECK-NOT: a", "", "a"},
	{"CRLF", "", "\ufeffCHECK: a{{$}}\r\nCHECK-EMPTY:\r\nCHECK-NEXT: b\r\n", "a\r\n\r\nb\r\n", "a\r\nb\r\n"},
}

var refusals = []struct {
	trial
	status  Status
	message string
}{
	{trial{"", "CHECK: [[X]]", "a"}, Failed, "undefined variable: X"},
	{trial{"", "CHECK-NOT: [[#X]]", "a"}, Failed, "undefined variable: X"},
	{trial{"--enable-var-scope", "CHECK: [[X:a]]\nCHECK-LABEL: f\nCHECK: [[X]]", "a f a"}, Failed, "undefined variable: X"},
	{trial{"", "CHECK: [[#0-1]]", "-1"}, Failed, "needs the format %d"},
	{trial{"", "CHECK: [[#div(1,0)]]", "1"}, Failed, "division by zero"},
	{trial{"--no-such-flag", "CHECK: a", "a"}, Failed, "no-such-flag"},
	{trial{"", "CHECK: a", ""}, Invalid, "is empty"},
	{trial{"--input-file=absent", "CHECK: a", "a"}, Invalid, "absent"},
	{trial{"", "nothing", "a"}, Invalid, "no check strings found with prefix 'CHECK:'"},
	{trial{"--check-prefixes=A,B", "A: a", "a"}, Invalid, "prefix 'B:'"},
	{trial{"--check-prefixes=A,A", "A: a", "a"}, Invalid, "unique"},
	{trial{"--check-prefix=A!", "A!: a", "a"}, Invalid, "must be made of"},
	{trial{"-DX", "CHECK: a", "a"}, Invalid, "equal sign"},
	{trial{"", "CHECK:\n", "a"}, Invalid, "checks:1:7: error: found empty check string"},
	{trial{"", "CHECK: a\nCHECK-EMPTY: b", "a"}, Invalid, "non-empty"},
	{trial{"", "CHECK-NEXT: a", "a"}, Invalid, "without a previous"},
	{trial{"", "CHECK-COUNT-0: a", "a"}, Invalid, "invalid count"},
	{trial{"", "CHECK-DAG-NOT: a", "a"}, Invalid, "cannot be combined"},
	{trial{"", "CHECK: a\nCHECK_NEXT: a", "a"}, Invalid, "misspelled"},
	{trial{"", "CHECK-LABEL: [[X:a]]", "a"}, Invalid, "variable"},
	{trial{"", "CHECK:\t  a  {{(a}}", "a"}, Invalid, "checks:1:13: error: invalid regex: parentheses"},
	{trial{"", "CHECK: {{a", "a"}, Invalid, "no '}}'"},
	{trial{"", "CHECK: [[a", "a"}, Invalid, "no ']]'"},
	{trial{"", "CHECK: [[1a]]", "a"}, Invalid, "invalid variable name"},
	{trial{"", "CHECK: [[#N:]] [[#N]]", "1 1"}, Invalid, "same directive"},
	{trial{"", "CHECK: [[#N:]] [[N:a]]", "1 a"}, Invalid, "already exists"},
	{trial{"", "CHECK: [[#%x,A:]] [[#B:]]\nCHECK: [[#A+B]]", "1 1 2"}, Invalid, "formats differ"},
	{trial{"", "CHECK: [[#2*3]]", "6"}, Invalid, "operators"},
}

func TestRules(t *testing.T) {
	dir := t.TempDir()
	for _, r := range rules {
		for want, input := range [...]string{Passed: r.passes, Failed: r.fails} {
			if got, messages := (trial{r.flags, r.checks, input}).run(t, dir); got != Status(want) {
				t.Errorf("%s: status %d on %q, want %d\n%s", r.name, got, input, want, messages)
			}
		}
	}
}

func TestRefusals(t *testing.T) {
	dir := t.TempDir()
	for _, r := range refusals {
		if got, messages := r.run(t, dir); got != r.status || !strings.Contains(messages, r.message) {
			t.Errorf("%q: status %d, want %d and %q\n%s", r.trial, got, r.status, r.message, messages)
		}
	}
}

func TestExplanation(t *testing.T) {
	_, got := trial{
		checks: "; CHECK-LABEL: f:\n; CHECK-NEXT: mov [[R:r.]], 1\n; CHECK-NEXT:   add [[R]], 2\n; CHECK-NEXT: {{ret|jmp}}\n; CHECK-LABEL: g:\n",
		input:  "f:\n\tmov\tr3, 1\n\tadd\tr4, 2\n\tret\ng:\n\tnop\n",
	}.run(t, t.TempDir())
	const want = `checks:3:17: error: CHECK-NEXT: expected string not found in input
; CHECK-NEXT:   add [[R]], 2
                ^
note: with "R" equal to "r3"
<stdin>:2:11: note: scanning from here
	mov	r3, 1
	   	     ^
<stdin>:3:2: note: the nearest line is
	add	r4, 2
	^
note: expected (-) against actual (+) after 'f:':
     1   f:
     2   mov r3, 1
       - add [[R]], 2
     3 + add r4, 2
     4   ret
     5   g:
`
	if got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestMessages(t *testing.T) {
	for _, c := range []struct {
		trial
		want string
	}{
		{trial{"", "CHECK-LABEL: f\nCHECK: x\nCHECK-LABEL: g\nCHECK: y", "f g"}, "checks:4:8: error"},
		{trial{"--dump-input=always", "CHECK: b", "a\nb\n"}, "     1: a\n     2: b\n        ^ CHECK at line 1\n"},
		{trial{"--dump-input=never --dump-input=fail --dump-input-context=0", "CHECK-NOT: b", "a\nb\nc"}, "...\n     2: b\n        ^ CHECK-NOT at line 1: excluded"},
		{trial{"", "CHECK-COUNT-2000000000: {{a*}}\nCHECK: b", "a"}, "checks:2:8: error"},
		{trial{"--allow-empty --dump-input=fail", "CHECK: b", ""}, "^ CHECK at line 1: expected"},
		{trial{"--color", "CHECK: b", "a"}, "\x1b[1;31merror:"},
		{trial{"-v", "CHECK: a", "a"}, "remark: CHECK: expected string found"},
		{trial{"--help", "", ""}, "-check-prefix"},
		{trial{"", "CHECK: a{{$}}", "a\rb\r"}, "'<stdin>' ends its lines in lone carriage returns"},
	} {
		if _, got := c.run(t, t.TempDir()); !strings.Contains(got, c.want) {
			t.Errorf("%q: no %q in\n%s", c.trial, c.want, got)
		}
	}
}

func TestTypos(t *testing.T) {
	for line, meant := range map[string]string{
		"; CHECK-NXT: a": "CHECK-NEXT", "; CHECK : a": "CHECK", "// CHECK-LABLE: a": "CHECK-LABEL", "CHECK-NEXT a": "CHECK-NEXT",
		"CHECKNOT: a": "CHECK-NOT", "CHECK-same: a": "CHECK-SAME", "CHECK; a": "CHECK", "CHECK-COUNT: a": "CHECK-COUNT-<n>",
		"CHECK-AVX: a": "", "CHECK that it folds": "", "; no CHECK-NEXT here": "", "COM: CHECK-NXT: a": "",
		"RUN: FileCheck --check-prefix=CHECK-DBG\nCHECK-DBG: a": "",
	} {
		status, got := trial{"", "CHECK: a\n" + line, "a"}.run(t, t.TempDir())
		if status != Passed || (meant == "") != (got == "") || meant != "" && !strings.Contains(got, "did you mean '"+meant+":'") {
			t.Errorf("%q: status %d, want a suggestion of %q\n%s", line, status, meant, got)
		}
	}
}

// large returns a trial of some number of lines, like one that a script would write.
func large(shape string, lines int) trial {
	var checks, input strings.Builder
	checks.WriteString("CHECK: [[V0:%.*]] = start\n")
	input.WriteString("%0 = start\n")
	for i := 1; i < lines; i++ {
		fmt.Fprintf(&input, "  %%%d = add i32 %%%d, %d\n", i, i-1, i)
		switch shape {
		case "literal":
			fmt.Fprintf(&checks, "CHECK-NEXT: %%%d = add i32 %%%d, %d\n", i, i-1, i)
		case "variables":
			fmt.Fprintf(&checks, "CHECK-NEXT: [[V%d:%%.*]] = add i32 [[V%d]], %d\n", i, i-1, i)
		case "dag":
			fmt.Fprintf(&checks, "CHECK-DAG: %%%d = {{add|sub}}\n", lines-i)
		}
	}
	return trial{checks: checks.String(), input: input.String()}
}

func TestLargeGroup(t *testing.T) {
	c := large("dag", 2*largeGroup)
	if status, messages := c.run(t, t.TempDir()); status != Passed {
		t.Error(messages)
	}
	c.checks += "CHECK-DAG: %7 = add"
	if _, messages := c.run(t, t.TempDir()); !strings.Contains(messages, "overlaps") {
		t.Errorf("a line matched twice:\n%s", messages)
	}
}

func BenchmarkLarge(b *testing.B) {
	for _, shape := range []string{"literal", "variables", "dag"} {
		for _, lines := range []int{10_000, 100_000} {
			c := large(shape, lines)
			for name, run := range map[string]func(testing.TB, string) (Status, string){"gollc": c.run, "llvm": c.runLLVM} {
				if name == "llvm" && shape == "dag" {
					continue // it takes minutes
				}
				b.Run(fmt.Sprintf("%s/%d/%s", shape, lines, name), func(b *testing.B) {
					for b.Loop() {
						if status, messages := run(b, b.TempDir()); status != Passed {
							b.Fatal(messages)
						}
					}
				})
			}
		}
	}
}

// FuzzCheck wants an explanation with every refusal, and never a panic.
func FuzzCheck(f *testing.F) {
	for _, r := range rules {
		f.Add(r.checks, r.fails)
	}
	for _, r := range refusals {
		f.Add(r.checks, r.input)
	}
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, checks, input string) {
		if status, messages := (trial{"--dump-input=fail", checks, input}).run(t, dir); status != Passed && !strings.Contains(messages, "error:") {
			t.Errorf("status %d without an error:\n%s", status, messages)
		}
	})
}
