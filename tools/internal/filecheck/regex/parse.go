// Package regex matches POSIX extended regular expressions as FileCheck needs.
//
// Go's regexp will not do: FileCheck matches bytes, has back-references, gives
// each group from the left the longest text it can take, and needs a new
// expression for every directive. Here a Fragment is parsed once, and a Matcher
// strings fragments and literals together at the cost of a copy.
//
// Neither `.` nor a negated set matches a newline; `^` and `$` match at the
// ends of each line and of the text.
package regex

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

type opcode uint8

const (
	opByte opcode = iota // consume inst.char
	opSet                // consume a member of inst.set
	opFork               // go on both at the next instruction and at inst.offset
	opJump
	opLineStart
	opLineEnd
	opWordStart
	opWordEnd
)

// An inst is a state of an automaton. Offsets are relative, so code can be
// concatenated as it is; running off the end accepts.
type inst struct {
	op     opcode
	char   byte
	offset int32
	set    *byteSet
}

// A term is one operand of a top-level concatenation.
type term struct {
	code    []inst
	group   int // the term's number, from 1, if it is a whole parenthesised group
	backref int // the group that the term repeats, or 0
}

// A Fragment is a parsed regular expression.
type Fragment struct {
	terms     []term
	groups    int
	multiline bool
}

// Multiline reports whether a match could contain a newline.
func (f *Fragment) Multiline() bool { return f.multiline }

const (
	maxRepeat = 255 // RE_DUP_MAX
	maxDepth  = 200
	maxCode   = 1 << 20
)

type parser struct {
	rest      string
	foldCase  bool
	depth     int
	groups    int
	multiline bool
}

// Parse parses an expression. With foldCase it is for a Matcher that folds case.
func Parse(source string, foldCase bool) (*Fragment, error) {
	p := parser{rest: source, foldCase: foldCase}
	terms, err := p.alternation()
	if err != nil {
		return nil, err
	}
	if p.rest != "" {
		return nil, errParentheses
	}
	for _, t := range terms {
		if t.backref != 0 && !slices.ContainsFunc(terms, func(g term) bool { return g.group == t.backref }) {
			return nil, errBackref
		}
	}
	return &Fragment{terms, p.groups, p.multiline}, nil
}

var (
	errParentheses = errors.New("parentheses not balanced")
	errOperand     = errors.New("repetition operator has nothing to repeat")
	errTooLarge    = errors.New("expression is too large")
	errBackref     = errors.New("a back-reference and its group must both be outside any other group, alternative or repetition")
)

func (p *parser) eat(prefix string) (ok bool) {
	p.rest, ok = strings.CutPrefix(p.rest, prefix)
	return ok
}

func (p *parser) alternation() ([]term, error) {
	terms, err := p.concatenation()
	if err != nil || !strings.HasPrefix(p.rest, "|") {
		return terms, err
	}
	var code []inst
	var exits []int
	for {
		branch, err := join(terms)
		if err != nil {
			return nil, err
		}
		if !p.eat("|") {
			code = append(code, branch...)
			break
		}
		code = append(append(code, inst{op: opFork, offset: int32(len(branch) + 2)}), branch...)
		exits = append(exits, len(code))
		code = append(code, inst{op: opJump})
		if len(code) > maxCode {
			return nil, errTooLarge
		}
		if terms, err = p.concatenation(); err != nil {
			return nil, err
		}
	}
	for _, exit := range exits {
		code[exit].offset = int32(len(code) - exit)
	}
	return []term{{code: code}}, nil
}

func join(terms []term) ([]inst, error) {
	var code []inst
	for _, t := range terms {
		if t.backref != 0 {
			return nil, errBackref
		}
		code = append(code, t.code...)
	}
	return code, nil
}

func (p *parser) concatenation() ([]term, error) {
	var terms []term
	size := 0
	for p.rest != "" && p.rest[0] != '|' && p.rest[0] != ')' {
		anchor := p.rest[0] == '^'
		t, err := p.atom()
		if err == nil && p.atRepetition() {
			if t, err = p.repetition(t); err == nil && (anchor || p.atRepetition()) {
				err = errOperand
			}
		}
		if err != nil {
			return nil, err
		}
		if size += len(t.code); size > maxCode {
			return nil, errTooLarge
		}
		terms = append(terms, t)
	}
	if len(terms) == 0 {
		return nil, errors.New("empty (sub)expression")
	}
	return terms, nil
}

func (p *parser) atom() (term, error) {
	if p.atRepetition() {
		return term{}, errOperand
	}
	single := func(i inst) (term, error) { return term{code: []inst{i}}, nil }
	switch {
	case p.eat("("):
		return p.group()
	case p.eat("^"):
		return single(inst{op: opLineStart})
	case p.eat("$"):
		return single(inst{op: opLineEnd})
	case p.eat("."):
		return single(inst{op: opSet, set: new(byteSet).complement()})
	case p.eat("[[:<:]]"):
		return single(inst{op: opWordStart})
	case p.eat("[[:>:]]"):
		return single(inst{op: opWordEnd})
	case p.eat("["):
		set, err := p.bracket()
		if err != nil {
			return term{}, err
		}
		p.multiline = p.multiline || set.has('\n')
		return single(inst{op: opSet, set: set})
	case p.eat(`\`):
		if p.rest == "" {
			return term{}, errors.New("trailing backslash")
		}
		if n := int(p.rest[0]) - '0'; 1 <= n && n <= 9 {
			if n > p.groups {
				return term{}, fmt.Errorf(`\%d follows no such group`, n)
			}
			p.rest = p.rest[1:]
			return term{backref: n}, nil
		}
	}
	char := p.rest[0]
	p.rest = p.rest[1:]
	p.multiline = p.multiline || char == '\n'
	if p.foldCase {
		char = lower(char)
	}
	return single(inst{op: opByte, char: char})
}

func (p *parser) group() (term, error) {
	p.groups++
	t := term{group: p.groups}
	if p.eat(")") {
		return t, nil
	}
	if p.depth++; p.depth > maxDepth {
		return t, errTooLarge
	}
	terms, err := p.alternation()
	if err != nil {
		return t, err
	}
	p.depth--
	if !p.eat(")") {
		return t, errParentheses
	}
	t.code, err = join(terms)
	return t, err
}

// atRepetition reports whether an operator follows. `{` is one only before a digit.
func (p *parser) atRepetition() bool {
	s := p.rest
	return s != "" && (s[0] == '*' || s[0] == '+' || s[0] == '?' || s[0] == '{' && len(s) > 1 && isDigit(s[1]))
}

const unbounded = -1

func (p *parser) repetition(t term) (term, error) {
	least, most, err := p.bounds()
	switch {
	case err != nil:
		return t, err
	case t.backref != 0:
		return t, errBackref
	case len(t.code)*max(least, most) > maxCode:
		return t, errTooLarge
	}
	size := int32(len(t.code))
	code := slices.Repeat(t.code, least)
	if most == unbounded {
		if least == 0 {
			code = append([]inst{{op: opFork, offset: size + 2}}, t.code...)
		}
		code = append(code, inst{op: opFork, offset: -size})
	}
	for left := int32(most - least); left > 0; left-- {
		code = append(append(code, inst{op: opFork, offset: left * (size + 1)}), t.code...)
	}
	return term{code: code}, nil
}

func (p *parser) bounds() (least, most int, err error) {
	switch {
	case p.eat("*"):
		return 0, unbounded, nil
	case p.eat("+"):
		return 1, unbounded, nil
	case p.eat("?"):
		return 0, 1, nil
	}
	body, rest, closed := strings.Cut(p.rest[1:], "}")
	if !closed {
		return 0, 0, errors.New("braces not balanced; put a count that ends a {{regex}} in parentheses")
	}
	p.rest = rest
	low, high, ranged := strings.Cut(body, ",")
	if !ranged {
		high = low
	}
	from, errFrom := strconv.ParseUint(low, 10, 32)
	to, errTo := strconv.ParseUint(high, 10, 32)
	switch {
	case errFrom == nil && from <= maxRepeat && high == "":
		return int(from), unbounded, nil
	case errFrom == nil && errTo == nil && from <= to && to <= maxRepeat:
		return int(from), int(to), nil
	}
	return 0, 0, fmt.Errorf("invalid repetition count {%s}", body)
}
