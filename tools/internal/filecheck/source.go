package filecheck

import (
	"slices"
	"strings"
)

// A source is a check file, an input or a flag's value. Positions are offsets
// into its canonical text, which has the same lines as the original.
type source struct {
	name     string
	original string
	text     string
	strict   bool

	// Only messages need these, so they are made on first use.
	lineStarts    []int
	originalLines []string
}

// newSource drops a byte-order mark, turns CRLF into LF and, unless strict,
// each run of spaces and tabs into one space.
func newSource(name, contents string, strict bool) *source {
	contents = strings.ReplaceAll(strings.TrimPrefix(contents, "\ufeff"), "\r\n", "\n")
	s := &source{name: name, original: contents, text: contents, strict: strict}
	if !strict {
		text := make([]byte, 0, len(contents))
		for i, c := range []byte(contents) {
			if !isBlank(c) {
				text = append(text, c)
			} else if i == 0 || !isBlank(contents[i-1]) {
				text = append(text, ' ')
			}
		}
		s.text = string(text)
	}
	return s
}

// hasOnlyCarriageReturns reports whether the source seems to have several lines, but no LF parts them.
func (s *source) hasOnlyCarriageReturns() bool {
	text := strings.TrimRight(s.text, "\r\n")
	return strings.Contains(text, "\r") && !strings.Contains(text, "\n")
}

const blanks = " \t"

func isBlank(c byte) bool { return c == ' ' || c == '\t' }

// lineOf returns the line, counted from 0, that holds a position.
func (s *source) lineOf(pos int) int {
	if s.lineStarts == nil {
		s.originalLines = strings.Split(s.original, "\n")
		start := 0
		for line := range strings.SplitSeq(s.text, "\n") {
			s.lineStarts = append(s.lineStarts, start)
			start += len(line) + 1
		}
	}
	after, _ := slices.BinarySearch(s.lineStarts, pos+1)
	return after - 1
}

// line returns the canonical text of a line that lineOf has named.
func (s *source) line(n int) string {
	line, _, _ := strings.Cut(s.text[s.lineStarts[n]:], "\n")
	return line
}

// A place is a position in a source.
type place struct {
	source *source
	pos    int
}

// locate returns the line and column, from 0, in the original text.
func (p place) locate() (line, column int) {
	s := p.source
	line = s.lineOf(p.pos)
	original := s.originalLines[line]
	for range p.pos - s.lineStarts[line] {
		column++
		for !s.strict && column < len(original) && isBlank(original[column]) && isBlank(original[column-1]) {
			column++
		}
	}
	return line, column
}

// A syntaxError is a mistake in a check file or in a flag's value.
type syntaxError struct {
	at      place
	message string
}

func (e *syntaxError) Error() string { return e.message }
