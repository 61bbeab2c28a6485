package driver

import (
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/gollc/gollc/internal/ir"
)

// Severity says what kind of message a [Diagnostic] is.
type Severity string

// The severities.
const (
	Error  Severity = "error"
	Remark Severity = "remark"
)

// Diagnostic is a message about a place in the input.
type Diagnostic struct {
	File         string
	Line, Column int // from 1, and Column in bytes; 0 if the module has no text
	Severity     Severity
	Message      string
	Text         string // the whole line
}

// Place returns "file:line:column".
func (d *Diagnostic) Place() string {
	if d.Line == 0 {
		return d.File
	}
	return fmt.Sprintf("%s:%d:%d", d.File, d.Line, d.Column)
}

func (d *Diagnostic) Error() string {
	return fmt.Sprintf("%s: %s: %s", d.Place(), d.Severity, d.Message)
}

// Excerpt returns the line, cut to a window round the place, and a line that ends in a caret under
// the place. Both are empty if there is no text to show.
func (d *Diagnostic) Excerpt() (line, caret string) {
	if d.Text == "" || strings.Contains(d.Text, "\x00") {
		return "", ""
	}
	const reach = 100
	at := min(d.Column-1, len(d.Text))
	before, after := d.Text[:at], d.Text[at:]
	if len(before) > reach {
		before = "..." + strings.ToValidUTF8(before[len(before)-reach/2:], "")
	}
	if len(after) > reach {
		after = strings.ToValidUTF8(after[:reach], "") + "..."
	}
	blank := func(r rune) rune {
		if r == '\t' {
			return r
		}
		return ' '
	}
	return printable(before + after), strings.Map(blank, before) + "^"
}

// printable keeps text from the input from steering a terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if r != '\t' && unicode.IsControl(r) {
			return utf8.RuneError
		}
		return r
	}, text)
}

// locator turns positions into diagnostics. It finds a file's lines when it first needs them.
type locator struct {
	sources    [2]Source // the module and the library
	lineStarts [2][]int
}

func (s *session) newLocator() *locator { return &locator{sources: [2]Source{s.Source, s.Library}} }

// locate gives a place to an *ir.Error, and leaves any other error alone.
func (l *locator) locate(err error) error {
	if fault, ok := errors.AsType[*ir.Error](err); ok {
		return l.diagnose(fault.Pos, Error, fault.Message)
	}
	return err
}

func (l *locator) diagnose(pos ir.Pos, severity Severity, message string) *Diagnostic {
	const maxMessage = 1000 // a message may quote a name or a type of any length
	if len(message) > maxMessage {
		message = message[:maxMessage/2] + " ... " + message[len(message)-maxMessage/2:]
	}
	file, offset := 0, int(pos)
	if own := len(l.sources[0].Text); offset > own && l.sources[1].Text != "" {
		file, offset = 1, offset-own
	}
	text := l.sources[file].Text
	d := &Diagnostic{File: l.sources[file].Name, Severity: severity, Message: printable(message)}
	if text == "" {
		return d
	}
	if l.lineStarts[file] == nil {
		l.lineStarts[file] = lineStarts(text)
	}
	starts := l.lineStarts[file]
	offset = max(min(offset, len(text)), starts[0])
	d.Line, _ = slices.BinarySearch(starts, offset+1)
	start := starts[d.Line-1]
	d.Text, _, _ = strings.Cut(text[start:], "\n")
	d.Text, d.Column = strings.Clone(strings.TrimSuffix(d.Text, "\r")), offset-start+1
	return d
}

func lineStarts(text string) []int {
	at := len(text) - len(strings.TrimPrefix(text, "\uFEFF"))
	starts := []int{at}
	for line := range strings.Lines(text[at:]) {
		if at += len(line); strings.HasSuffix(line, "\n") {
			starts = append(starts, at)
		}
	}
	return starts
}

// InternalError is a bug in gollc.
type InternalError struct {
	Function string // "" if no function was being compiled
	Stage    Stage
	Cause    string
	Stack    string
}

func (e *InternalError) Error() string {
	if e.Function == "" {
		return fmt.Sprintf("internal error in stage %s: %s", e.Stage, e.Cause)
	}
	return fmt.Sprintf("internal error in stage %s of @%s: %s", e.Stage, printable(e.Function), e.Cause)
}

// protect calls work and turns its panic into an error: an *ir.Error as it is, and any other into
// an [*InternalError] that names g, which may be nil, and the stage that was reached.
func protect(work func() error, g *ir.Global, stage *Stage) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true)) // the text may be a mapped file that has shrunk
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case *ir.Error:
			err = cause
		default:
			bug := &InternalError{Stage: *stage, Cause: fmt.Sprint(cause), Stack: string(debug.Stack())}
			if g != nil {
				bug.Function = g.Name
			}
			err = bug
		}
	}()
	return work()
}
