package driver

import (
	"errors"
	"fmt"
	"runtime/debug"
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
	Line, Column int // from 1, and Column in bytes; 0 if the input is not text, and then Message starts with the place
	Severity     Severity
	Message      string
	Text         string // the whole line, or the instruction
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
	if d.Column == 0 {
		at = len(d.Text) - len(strings.TrimLeft(d.Text, " "))
	}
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

// locate gives a place to an *ir.Error, and leaves any other error alone.
func (s *session) locate(err error) error {
	if fault, ok := errors.AsType[*ir.Error](err); ok {
		return s.diagnose(fault.Pos, Error, fault.Message)
	}
	return err
}

func (s *session) diagnose(pos ir.Pos, severity Severity, message string) *Diagnostic {
	name, place := s.file.Locate(pos)
	message = shortened(message)
	if place.Within != "" {
		message = "in " + shortened(place.Within) + ": " + message
	}
	return &Diagnostic{File: name, Line: place.Line, Column: place.Column, Severity: severity, Message: printable(message), Text: place.Text}
}

// shortened cuts the middle out of a message, which may quote a name or a type of any length.
func shortened(message string) string {
	const longest = 1000
	if len(message) > longest {
		return message[:longest/2] + " ... " + message[len(message)-longest/2:]
	}
	return message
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
