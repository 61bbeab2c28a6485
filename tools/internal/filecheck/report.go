package filecheck

import (
	"fmt"
	"io"
	"strings"
	"unicode/utf8"
)

// A style is the parameters of an ANSI colour sequence.
type style string

const (
	bold  style = "1"
	red   style = "31"
	green style = "32"
)

type severity struct {
	name  string
	style style
}

var (
	fault   = severity{"error", "1;31"}
	warning = severity{"warning", "1;35"}
	note    = severity{"note", "1;36"}
	remark  = severity{"remark", "1;34"}
)

// A reporter writes messages.
type reporter struct {
	out   io.Writer
	color bool
}

func (r *reporter) printf(format string, args ...any) {
	_, _ = fmt.Fprintf(r.out, format, args...) // there is nowhere else to say that it failed
}

func (r *reporter) paint(s style, text string) string {
	if !r.color || s == "" {
		return text
	}
	return "\x1b[" + string(s) + "m" + text + "\x1b[0m"
}

func (r *reporter) say(s severity, message string) {
	r.printf("%s %s\n", r.paint(s.style, s.name+":"), message)
}

// margin is how much of a long line is shown on each side of the caret.
const margin = 120

// at writes a message with its place, the line and a caret.
func (r *reporter) at(p place, s severity, message string) {
	n, column := p.locate()
	r.printf("%s ", r.paint(bold, fmt.Sprintf("%s:%d:%d:", p.source.name, n+1, column+1)))
	r.say(s, message)
	line := p.source.originalLines[n]
	before := line[:column]
	if len(before) > margin {
		before = "..." + strings.ToValidUTF8(before[len(before)-margin:], "")
	}
	indent := strings.Map(func(c rune) rune {
		if c == '\t' {
			return c
		}
		return ' '
	}, before)
	r.printf("%s%s\n%s%s\n", before, shorten(line[column:]), indent, r.paint(green, "^"))
}

func shorten(line string) string {
	end := 2 * margin
	if len(line) <= end {
		return line
	}
	for end > 0 && !utf8.RuneStart(line[end]) {
		end--
	}
	return line[:end] + "..."
}
