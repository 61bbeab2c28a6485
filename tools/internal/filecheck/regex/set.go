package regex

import (
	"errors"
	"fmt"
	"strings"
)

type byteSet [4]uint64

func (s *byteSet) has(c byte) bool { return s[c/64]>>(c%64)&1 != 0 }

func (s *byteSet) addRange(first, last byte) {
	for c := int(first); c <= int(last); c++ {
		s[c/64] |= 1 << (c % 64)
	}
}

// complement inverts s, leaving out the newline, and returns it.
func (s *byteSet) complement() *byteSet {
	s.addRange('\n', '\n')
	for i := range s {
		s[i] = ^s[i]
	}
	return s
}

// classes gives each character class as pairs of a first and a last byte.
var classes = [...]struct{ name, ranges string }{
	{"alnum", "09AZaz"}, {"alpha", "AZaz"}, {"blank", "\t\t  "}, {"cntrl", "\x00\x1f\x7f\x7f"},
	{"digit", "09"}, {"graph", "!~"}, {"lower", "az"}, {"print", " ~"},
	{"punct", "!/:@[`{~"}, {"space", "\t\r  "}, {"upper", "AZ"}, {"xdigit", "09AFaf"},
}

func (s *byteSet) addClass(name string) error {
	for _, class := range classes {
		if class.name == name {
			for i := 0; i < len(class.ranges); i += 2 {
				s.addRange(class.ranges[i], class.ranges[i+1])
			}
			return nil
		}
	}
	return fmt.Errorf("invalid character class [:%s:]", name)
}

var (
	errBrackets = errors.New("brackets not balanced")
	errRange    = errors.New("invalid character range")
)

// bracket parses what follows `[`. A backslash is an ordinary character there.
func (p *parser) bracket() (*byteSet, error) {
	set := new(byteSet)
	negated := p.eat("^")
	if p.eat("]") {
		set.addRange(']', ']')
	} else if p.eat("-") {
		set.addRange('-', '-')
	}
	for !p.eat("]") {
		if err := p.bracketTerm(set); err != nil {
			return nil, err
		}
	}
	if p.foldCase {
		for c := byte('A'); c <= 'Z'; c++ {
			if set.has(c) {
				set.addRange(lower(c), lower(c))
			}
		}
	}
	if negated {
		set.complement()
	}
	return set, nil
}

func (p *parser) bracketTerm(set *byteSet) error {
	if p.eat("[:") {
		name, rest, ok := strings.Cut(p.rest, ":]")
		if !ok {
			return errBrackets
		}
		p.rest = rest
		return set.addClass(name)
	}
	atRange := func() bool { return strings.HasPrefix(p.rest, "-") && !strings.HasPrefix(p.rest, "-]") }
	if atRange() {
		return errRange
	}
	first, err := p.bracketByte()
	last := first
	if err == nil && atRange() {
		p.eat("-")
		last, err = p.bracketByte()
	}
	if err == nil && first > last {
		return errRange
	}
	set.addRange(first, last)
	return err
}

// bracketByte parses a byte, or a collating element or equivalence class of one byte.
func (p *parser) bracketByte() (byte, error) {
	s := p.rest
	switch {
	case s == "":
		return 0, errBrackets
	case strings.HasPrefix(s, "[.") || strings.HasPrefix(s, "[="):
		if len(s) < len("[.x.]") || s[3] != s[1] || s[4] != ']' {
			return 0, errors.New("a collating element must be one character")
		}
		p.rest = s[5:]
		return s[2], nil
	}
	p.rest = s[1:]
	return s[0], nil
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isWord(c byte) bool { return isDigit(c) || c == '_' || 'a' <= lower(c) && lower(c) <= 'z' }

func lower(c byte) byte {
	if 'A' <= c && c <= 'Z' {
		return c + 'a' - 'A'
	}
	return c
}

// Fold lowers the ASCII letters of s. Every byte keeps its position.
func Fold(s string) string {
	folded := []byte(s)
	for i, c := range folded {
		folded[i] = lower(c)
	}
	return string(folded)
}
