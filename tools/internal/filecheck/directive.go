package filecheck

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gollc/gollc/tools/internal/filecheck/regex"
)

type kind uint8

const (
	plain kind = iota
	next
	same
	empty
	not
	dag
	label
	comment
	endOfInput // closes every check file, so that trailing -NOT and -DAG directives have an end
)

var suffixes = [...]string{next: "NEXT", same: "SAME", empty: "EMPTY", not: "NOT", dag: "DAG", label: "LABEL"}

// A directive is one line of a check file.
type directive struct {
	kind    kind
	literal bool
	count   int
	name    string // as written: CHECK-NEXT
	text    string // the pattern as written
	at      place  // of the pattern
	parts   []part
}

// A step is a directive that matches in order, with the -DAG and -NOT directives before it.
type step struct {
	*directive
	before []*directive
}

// A parser reads definitions and directives.
type parser struct {
	*options
	report    *reporter
	variables map[string]*variable
	fragments map[fragmentKey]*regex.Fragment
	line      int             // of the directive being read, from 1; 0 for a flag
	runWords  map[string]bool // the words of RUN lines, made on first use
}

func isWordByte(c byte) bool { return isNameByte(c) || c == '-' }

// span returns the length of the run of bytes at the start of s that are in a class.
func span(s string, in func(byte) bool) int {
	n := 0
	for n < len(s) && in(s[n]) {
		n++
	}
	return n
}

// parseFile turns a check file into steps.
func (p *parser) parseFile(file *source) ([]step, error) {
	implicit, err := p.implicitNots()
	if err != nil {
		return nil, err
	}
	var steps []step
	before := implicit
	used := make([]bool, len(p.prefixes))
	start := 0
	for line := range strings.Lines(file.text) {
		p.line++
		// A lone carriage return ends a directive but not a line.
		for text := range strings.SplitSeq(strings.TrimSuffix(line, "\n"), "\r") {
			d, prefix, err := p.parseLine(text, place{file, start})
			start += len(text) + 1
			switch {
			case err != nil:
				return nil, err
			case d == nil:
				continue
			case len(steps) == 0 && (d.kind == next || d.kind == same || d.kind == empty):
				return nil, &syntaxError{d.at, fmt.Sprintf("found '%s' without a previous '%s:' line", d.name, p.prefixes[prefix])}
			case d.kind == dag || d.kind == not:
				before = append(before, d)
			default:
				steps, before = append(steps, step{d, before}), implicit
			}
			used[prefix] = true
		}
	}
	return append(steps, step{&directive{kind: endOfInput, count: 1}, before}), p.checkUsed(used)
}

func (p *parser) implicitNots() ([]*directive, error) {
	var nots []*directive
	for _, text := range p.implicitNot {
		d := &directive{kind: not, name: "IMPLICIT-CHECK-NOT", text: text, at: place{source: newSource("--implicit-check-not", text, true)}}
		if err := p.parsePattern(d); err != nil {
			return nil, err
		}
		nots = append(nots, d)
	}
	return slices.Clip(nots), nil
}

func (p *parser) checkUsed(used []bool) error {
	var unused []string
	for i, prefix := range p.prefixes {
		if !used[i] {
			unused = append(unused, "'"+prefix+":'")
		}
	}
	if len(unused) == 0 || p.allowUnused && len(unused) < len(used) || p.defaultPrefix && len(p.implicitNot) > 0 {
		return nil
	}
	noun := "prefix"
	if len(unused) > 1 {
		noun = "prefixes"
	}
	return fmt.Errorf("no check strings found with %s %s", noun, strings.Join(unused, ", "))
}

// parseLine returns the line's directive, if it has one, and the index of its prefix.
func (p *parser) parseLine(line string, at place) (*directive, int, error) {
	firstWord := true
	for i := 0; i < len(line); i++ {
		if !isWordByte(line[i]) {
			continue
		}
		word := place{at.source, at.pos + i}
		if prefix, index := p.longestPrefix(line[i:]); prefix != "" {
			d, rest, err := parseSuffix(line[i+len(prefix):], index < 0)
			switch {
			case err != nil:
				return nil, 0, &syntaxError{word, err.Error()}
			case d == nil:
				if firstWord && index >= 0 {
					p.warnOfTypo(line[i:], prefix, word)
				}
			case d.kind == comment:
				return nil, 0, nil
			default:
				d.name = line[i : len(line)-len(rest)-len(":")]
				if !p.strictWhitespace || !p.fullLines {
					rest = strings.TrimLeft(rest, blanks)
				}
				d.text, d.at = rest, place{at.source, at.pos + len(line) - len(rest)}
				return d, index, p.parsePattern(d)
			}
		}
		i += span(line[i:], isWordByte)
		firstWord = false
	}
	return nil, 0, nil
}

// longestPrefix returns the prefix that s starts with and its index, which is -1 for a comment.
func (p *parser) longestPrefix(s string) (longest string, index int) {
	for i, prefix := range p.prefixes {
		if len(prefix) > len(longest) && strings.HasPrefix(s, prefix) {
			longest, index = prefix, i
		}
	}
	for _, prefix := range p.commentPrefixes {
		if len(prefix) > len(longest) && strings.HasPrefix(s, prefix) {
			longest, index = prefix, -1
		}
	}
	return longest, index
}

// parseSuffix parses what follows a prefix, through the colon. It returns nil if that makes no directive.
func parseSuffix(s string, isComment bool) (d *directive, rest string, err error) {
	switch {
	case isComment && strings.HasPrefix(s, ":"):
		return &directive{kind: comment}, s[1:], nil
	case isComment || s == "":
		return nil, "", nil
	case s[0] == '_':
		if d, _, err := parseSuffix("-"+s[1:], false); d != nil || err != nil {
			return nil, "", errors.New("misspelled directive: use '-' for '_'")
		}
		return nil, "", nil
	}
	k, count := plain, 1
	if s[0] == '-' {
		n := span(s, isWordByte)
		suffix := s[1:n]
		s = s[n:]
		if digits, ok := strings.CutPrefix(suffix, "COUNT-"); ok {
			n, err := strconv.ParseInt(digits, 10, 32)
			if err != nil || n <= 0 || s == "" || s[0] != ':' && s[0] != '{' {
				return nil, "", errors.New("invalid count in -COUNT specification")
			}
			count = int(n)
		} else if i := slices.Index(suffixes[:], suffix); i > 0 {
			k = kind(i)
		} else if isNotCombination(suffix) && strings.HasPrefix(s, ":") {
			return nil, "", errors.New("-NOT cannot be combined with another suffix")
		} else {
			return nil, "", nil
		}
	}
	rest, literal, ok := parseModifiers(s)
	if !ok {
		return nil, "", nil
	}
	return &directive{kind: k, count: count, literal: literal}, rest, nil
}

func isNotCombination(suffix string) bool {
	other, ok := strings.CutPrefix(suffix, "NOT-")
	if !ok {
		other, ok = strings.CutSuffix(suffix, "-NOT")
	}
	return ok && (other == "DAG" || other == "NEXT" || other == "SAME" || other == "EMPTY")
}

func parseModifiers(s string) (rest string, literal, ok bool) {
	if !strings.HasPrefix(s, "{") {
		rest, ok = strings.CutPrefix(s, ":")
		return rest, false, ok
	}
	modifiers, rest, ok := strings.Cut(s[1:], "}:")
	for modifier := range strings.SplitSeq(modifiers, ",") {
		ok = ok && strings.TrimSpace(modifier) == "LITERAL"
	}
	return rest, true, ok
}
