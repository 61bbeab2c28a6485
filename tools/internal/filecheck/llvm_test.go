package filecheck

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

var trials = flag.Int("trials", 400, "how many generated trials of each kind to compare with LLVM's FileCheck")

func compare(t *testing.T, c trial, dir string) Status {
	t.Helper()
	got, ours := c.run(t, dir)
	want, theirs := c.runLLVM(t, dir)
	if got != want {
		t.Errorf("status %d, LLVM's %d\nflags: %s\nchecks:\n%s\ninput: %q\nours:\n%s\nLLVM's:\n%s", got, want, c.flags, c.checks, c.input, ours, theirs)
	}
	return want
}

func TestTablesAgreeWithLLVM(t *testing.T) {
	dir := t.TempDir()
	for _, r := range rules {
		compare(t, trial{r.flags, r.checks, r.passes}, dir)
		compare(t, trial{r.flags, r.checks, r.fails}, dir)
	}
	for _, r := range refusals {
		compare(t, r.trial, dir)
	}
}

func TestGeneratedAgreeWithLLVM(t *testing.T) {
	for name, generate := range map[string]func(generator) trial{"directives": generator.directives, "regexes": generator.regexes, "numbers": generator.numbers} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			var counts [Invalid + 1]int
			for seed := 0; seed < *trials && !t.Failed(); seed++ {
				counts[min(Invalid, compare(t, generate(generator{rand.New(rand.NewPCG(uint64(seed), 0))}), dir))]++
			}
			t.Logf("passed, failed, invalid: %v", counts)
			if !t.Failed() && min(counts[Passed], counts[Failed]) < *trials/10 {
				t.Error("the trials are too one-sided to compare verdicts")
			}
		})
	}
}

type generator struct{ *rand.Rand }

func (g generator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

func (g generator) oneIn(n int) bool { return g.IntN(n) == 0 }

func (g generator) repeat(most int, item func() string) (text string) {
	for range 1 + g.IntN(most) {
		text += item()
	}
	return text
}

// word returns some input with a pattern that is likely to match it.
func (g generator) word() (text, pattern string) {
	text = g.pick("add", "sub", "mov", "r1", "r10", "7", "8", "[sp]")
	switch g.IntN(24) {
	case 0:
		return text, "{{.*}}"
	case 1:
		return text, "{{[^ ]+}}"
	case 2:
		return "r10", "[[X:r1|r10]]"
	case 3:
		return text, "[[" + g.pick("X", "$G") + ":[a-z0-9]+]]"
	case 4:
		return "r10", g.pick("[[X]]", "[[$G]]")
	case 5:
		return "7", "[[#N:]]"
	case 6:
		return "8", "[[#N+1]]"
	case 7:
		return text + " " + text, "[[Y:[^ ]+]] [[Y]]"
	}
	return text, text
}

// directives writes checks along with an input that suits them, and then may damage it.
func (g generator) directives() trial {
	c := trial{flags: "-DX=r10 -D$G=r10 -D#N=7", checks: "CHECK: begin\n"}
	for _, flag := range strings.Fields("--match-full-lines --strict-whitespace --ignore-case --enable-var-scope --implicit-check-not=sub --check-prefixes=CHECK,ALT") {
		if g.oneIn(8) {
			c.flags += " " + flag
		}
	}
	c.flags += " --allow-unused-prefixes"
	lines := []string{"begin"}
	for i := range 1 + g.IntN(8) {
		text, pattern := g.word()
		for range g.IntN(3) {
			moreText, morePattern := g.word()
			text, pattern = text+g.pick(" ", " ", " ", "\t")+moreText, pattern+" "+morePattern
		}
		suffix := g.pick("", "-NEXT", "-SAME", "-EMPTY", "-NOT", "-DAG", "-DAG", "-DAG", "-LABEL", "-COUNT-2", "{LITERAL}")
		switch last := len(lines) - 1; suffix {
		case "-SAME":
			lines[last] += " " + text
		case "-EMPTY":
			lines, pattern = append(lines, ""), ""
		case "-NOT":
		case "-LABEL":
			pattern = fmt.Sprintf("f%d:", i)
			lines = append(lines, pattern)
		case "-COUNT-2":
			lines = append(lines, text, text)
		case "{LITERAL}":
			lines = append(lines, pattern)
		default:
			lines = append(lines, text)
			if suffix == "-DAG" && last > 0 && g.oneIn(3) {
				lines[last], lines[last+1] = text, lines[last]
			}
		}
		c.checks += g.pick("; ", "; ", "; ", "//", "", "", "COM: ") + g.pick("CHECK", "CHECK", "CHECK", "CHECK", "ALT") + suffix + ":" + g.pick(" ", "") + pattern + g.pick("\n", "\r\n")
	}
	if g.oneIn(2) {
		i := g.IntN(len(lines))
		lines[i] = g.pick("", strings.ToUpper(lines[i]), lines[i]+"\n", lines[i]+" mov", lines[g.IntN(len(lines))])
	}
	c.input = strings.Join(lines, g.pick("\n", "\n", "\r\n")) + g.pick("\n", "")
	return c
}

func (g generator) regex(depth int) string {
	return g.repeat(3, func() string {
		atom := g.pick("a", "a", "b", "b", ".", "[ab]", "[^a]", "[a-c-]", "[[:alpha:]]", "[[:space:]]", `\.`, `\a`)
		switch {
		case depth > 0 && g.oneIn(4):
			atom = "(" + g.regex(depth-1) + "|" + g.regex(depth-1) + ")"
		case g.oneIn(25):
			return g.pick("^", "$", "(", ")", "()", "|", "*", "[b-a]", "{x", "a{2,1}x", "^*")
		}
		return atom + g.pick("", "", "", "*", "*", "+", "?", "{1,2}a?", "{2,}b?")
	})
}

// regexes tests where a match ends and how it is divided, through the directives that follow it.
func (g generator) regexes() trial {
	return trial{
		checks: "CHECK: " + g.pick("", "{{"+g.regex(1)+"}}") + "[[X:" + g.regex(1) + "]]" + g.pick("", "{{"+g.regex(1)+"}}") + "\n" +
			g.pick("CHECK: <[[X]]>", "CHECK: <[[X]]>", "CHECK-SAME: {{^[ab]}}"),
		input: g.repeat(8, func() string { return g.pick("a", "a", "a", "b", "b", "b", ".", "\n") }) + "\n<a><b><ab><bb><aab><aba><bab>",
	}
}

func (g generator) expression(depth int) string {
	switch {
	case depth == 0 || g.oneIn(2):
		return g.pick("A", "A", "B", "1", "-2", "0x3", "010", " @LINE ")
	case g.oneIn(2):
		return g.pick("add", "sub", "mul", "div", "min", "max") + "(" + g.expression(depth-1) + ", " + g.expression(depth-1) + ")"
	}
	return g.expression(depth-1) + g.pick("+", " - ") + "(" + g.expression(depth-1) + ")"
}

func (g generator) numbers() trial {
	format := func() string { return g.pick("", "", "%u,", "%d,", "%x,", "%X,", "%#x,", "%.2d,", "%.2,") }
	return trial{
		flags:  "-D#" + format() + "B=4",
		checks: "CHECK: =[[#" + format() + "A:]];\nCHECK: <[[#" + format() + g.pick("", "C:", "C: ==") + g.expression(2) + "]]>",
		input:  "=-3; =b; =0x5; =C; =05; <0><1><2><4><5><8><-1><-2><-3><b><c><C><01><05><-03><0x5><0x2><10><12>",
	}
}
