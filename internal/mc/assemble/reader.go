package assemble

import (
	"strings"

	"github.com/gollc/gollc/internal/mc"
	"github.com/gollc/gollc/internal/triple"
)

// The limits on what one run of assembly may expand to.
const (
	maxExpansion = 64 << 20 // bytes of text
	maxDepth     = 100      // macros and repetitions within each other
)

// reader cuts text into statements, from a stack of expansions.
type reader struct {
	inputs     []input
	conditions []condition
	line       int // of the current statement, in the outermost input
	newlines   int // that have been passed there
	expanded   int
}

// input is the text of the run, or of one expansion.
type input struct {
	rest       string
	body       string // what is read again, for as many more times
	times      int64
	isMacro    bool
	conditions int // how many were open when it began
}

func (r *reader) open(text string) {
	*r = reader{inputs: append(r.inputs[:0], input{rest: text}), conditions: r.conditions[:0]}
}

// push has an expansion read before the rest of the current input.
func (p *Parser) push(in input) {
	if len(p.inputs) > maxDepth {
		p.Errorf("macros and repetitions are limited to %d levels", maxDepth)
	}
	p.spend(min(in.times, maxExpansion+1) * int64(len(in.body)+1))
	in.conditions = len(p.conditions)
	p.inputs = append(p.inputs, in)
}

func (p *Parser) spend(bytes int64) {
	if bytes > int64(maxExpansion-p.expanded) {
		p.Errorf("macros and repetitions are limited to %d MiB of text", maxExpansion>>20)
	}
	p.expanded += int(bytes)
}

// nextStatement moves to the first token of the next statement, if there is one.
func (p *Parser) nextStatement() bool {
	for len(p.inputs) > 0 {
		switch in := &p.inputs[len(p.inputs)-1]; {
		case p.nextOfInput():
			return true
		case in.times > 0:
			in.rest, in.times = in.body, in.times-1
		case len(p.conditions) > in.conditions:
			p.Errorf("an .if has no .endif")
		default:
			p.inputs = p.inputs[:len(p.inputs)-1]
		}
	}
	return false
}

// nextOfInput is like nextStatement, but stops at the end of the current input.
func (p *Parser) nextOfInput() bool {
	in := &p.inputs[len(p.inputs)-1]
	if in.rest == "" {
		return false
	}
	statement, _, rest := Cut(&p.Scope.Dialect, in.rest)
	if len(p.inputs) == 1 {
		p.line = p.newlines + 1
		p.newlines += strings.Count(in.rest[:len(in.rest)-len(rest)], "\n")
	}
	in.rest, p.statement, p.next = rest, statement, 0
	p.Next()
	return true
}

// Cut splits off the first statement of some assembly, and the text of the comment that ends its line.
func Cut(d *mc.Dialect, text string) (statement, comment, rest string) {
	separator, arm := ";", d.Arch == triple.AArch64
	if d.Comment == ";" {
		separator = "%%"
	}
	var kept strings.Builder // what came before a /* comment */
	for at := 0; ; {
		switch from := text[at:]; {
		case from == "":
		case from[0] == '\n':
			rest = from[1:]
		case strings.HasPrefix(from, separator):
			rest = from[len(separator):]
		case from[0] == '#' && (!arm || strings.TrimSpace(text[:at]) == ""), from[0] == ';':
			comment, rest, _ = strings.Cut(from[1:], "\n")
		case strings.HasPrefix(from, "//"):
			comment, rest, _ = strings.Cut(from[2:], "\n")
		case strings.HasPrefix(from, "/*"):
			kept.WriteString(text[:at] + " ")
			_, text, _ = strings.Cut(from[2:], "*/")
			at = 0
			continue
		case from[0] == '"' || from[0] == '\'':
			_, length := scanToken(from)
			at += length
			continue
		default:
			at++
			continue
		}
		return kept.String() + text[:at], comment, rest
	}
}
