package filecheck

import (
	"errors"
	"fmt"
	"math/big"
	"strings"

	"github.com/gollc/gollc/tools/internal/filecheck/regex"
)

// A variable holds a string or a number. One name is never defined as both.
type variable struct {
	name string

	isString bool // some directive or flag defines it as a string
	hasText  bool
	text     string

	isNumeric bool
	format    format
	firstLine int // of the definition that introduced the number, or 0
	number    *big.Int
}

func (p *parser) variable(name string) *variable {
	v := p.variables[name]
	if v == nil {
		v = &variable{name: name}
		p.variables[name] = v
	}
	return v
}

type partKind uint8

const (
	textPart         partKind = iota
	regexPart                 // {{regex}}, and [[#]]
	defineStringPart          // [[X:regex]]
	useStringPart             // [[X]]
	repeatPart                // [[X]] after [[X:regex]] on the same line
	defineNumberPart          // [[#X:]]
	useNumberPart             // [[#expr]] and [[#X:expr]]
)

// A part is one piece of a pattern.
type part struct {
	kind     partKind
	repeats  int32  // the index of the part that a repeatPart repeats
	text     string // as written, without brackets
	regex    *regex.Fragment
	variable *variable
	number   *numberBlock
}

type fragmentKey struct {
	source   string
	captured bool
}

// fragment parses a regular expression. Generated tests use the same few on every line.
func (p *parser) fragment(source string, captured bool) (*regex.Fragment, error) {
	key := fragmentKey{source, captured}
	if f := p.fragments[key]; f != nil {
		return f, nil
	}
	parse := regex.Parse
	if captured {
		parse = regex.ParseGroup
	}
	f, err := parse(source, p.ignoreCase)
	if err != nil {
		return nil, fmt.Errorf("invalid regex: %w", err)
	}
	p.fragments[key] = f
	return f, nil
}

// parsePattern fills in a directive's parts from its text.
func (p *parser) parsePattern(d *directive) error {
	if !p.strictWhitespace || !p.fullLines {
		d.text = strings.TrimRight(d.text, blanks)
	}
	switch {
	case d.kind == empty && d.text != "":
		return &syntaxError{d.at, fmt.Sprintf("found non-empty check string for '%s:'", d.name)}
	case d.kind == empty:
		return p.addRegex(d, "\n$")
	case d.text == "":
		return &syntaxError{d.at, fmt.Sprintf("found empty check string for '%s:'", d.name)}
	case d.literal:
		d.parts = []part{{text: d.text}}
		return nil
	case !p.fullLines || d.kind == not:
		return p.addParts(d)
	}
	margin := " *"
	if p.strictWhitespace {
		margin = ""
	}
	return errors.Join(p.addRegex(d, "^"+margin), p.addParts(d), p.addRegex(d, margin+"$"))
}

func (p *parser) addParts(d *directive) error {
	d.parts = append(make([]part, 0, 2*(strings.Count(d.text, "[[")+strings.Count(d.text, "{{"))+1), d.parts...)
	for rest := d.text; rest != ""; {
		n, err := p.addPart(d, rest)
		if err != nil {
			return &syntaxError{place{d.at.source, d.at.pos + len(d.text) - len(rest)}, err.Error()}
		}
		rest = rest[n:]
	}
	for _, part := range d.parts {
		if d.kind == label && part.kind > regexPart && part.kind != defineNumberPart {
			return &syntaxError{d.at, fmt.Sprintf("found '%s:' with a variable's definition or use", d.name)}
		}
	}
	return nil
}

// addPart parses the part at the start of s and returns its length.
func (p *parser) addPart(d *directive, s string) (int, error) {
	switch {
	case strings.HasPrefix(s, "{{"):
		end := strings.Index(s, "}}")
		if end < 0 {
			return 0, errors.New("found the start of a regex with no '}}'")
		}
		return end + 2, p.addRegex(d, s[2:end])
	case strings.HasPrefix(s, "[[") && !strings.HasPrefix(s, "[[["):
		block, err := bracketed(s[2:])
		if err != nil {
			return 0, err
		}
		if numeric, ok := strings.CutPrefix(block, "#"); ok {
			return len(block) + 4, p.addNumber(d, numeric)
		}
		return len(block) + 4, p.addString(d, block)
	}
	n := 1
	for n < len(s) && !strings.HasPrefix(s[n:], "{{") && !strings.HasPrefix(s[n:], "[[") {
		n++
	}
	d.parts = append(d.parts, part{text: s[:n]})
	return n, nil
}

func (p *parser) addRegex(d *directive, source string) error {
	f, err := p.fragment(source, false)
	d.parts = append(d.parts, part{kind: regexPart, text: source, regex: f})
	return err
}

// bracketed returns s up to the `]]` that is outside any brackets of a regex.
func bracketed(s string) (string, error) {
	depth := 0
	for i := 0; i < len(s); i++ {
		switch {
		case s[i] == '\\':
			i++
		case s[i] == '[':
			depth++
		case s[i] == ']' && depth > 0:
			depth--
		case strings.HasPrefix(s[i:], "]]"):
			return s[:i], nil
		case s[i] == ']':
			return "", errors.New("unbalanced ']' in a variable; write {{\\[\\[}} to match two brackets")
		}
	}
	return "", errors.New("found the start of a variable with no ']]'")
}

func isNameByte(c byte) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || isDigit(c) || c == '_'
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// cutName splits a variable's name, with any `$` or `@`, from the start of s. It is empty if there is none.
func cutName(s string) (name, rest string) {
	sigil := 0
	if s != "" && (s[0] == '$' || s[0] == '@') {
		sigil = 1
	}
	n := span(s[sigil:], isNameByte)
	if n == 0 || isDigit(s[sigil]) {
		return "", s
	}
	return s[:sigil+n], s[sigil+n:]
}

// definable returns the variable that a definition names.
func (p *parser) definable(written string) (*variable, error) {
	if name, rest := cutName(written); name == "" || name[0] == '@' || rest != "" {
		return nil, fmt.Errorf("invalid variable name '%s'", written)
	}
	return p.variable(written), nil
}

func (p *parser) defineString(name string) (*variable, error) {
	v, err := p.definable(name)
	if err != nil {
		return nil, err
	}
	if v.isNumeric {
		return nil, fmt.Errorf("numeric variable with name '%s' already exists", name)
	}
	v.isString = true
	return v, nil
}

func (p *parser) addString(d *directive, block string) error {
	name, source, defines := strings.Cut(block, ":")
	if defines {
		v, err := p.defineString(name)
		if err != nil {
			return err
		}
		f, err := p.fragment(source, true)
		d.parts = append(d.parts, part{kind: defineStringPart, text: block, regex: f, variable: v})
		return err
	}
	if strings.HasPrefix(block, "@") {
		return p.addLineOffset(d, block)
	}
	v, err := p.definable(name)
	use := part{kind: useStringPart, text: block, variable: v}
	for i, earlier := range d.parts {
		if earlier.kind == defineStringPart && earlier.variable == v {
			use.kind, use.repeats = repeatPart, int32(i)
		}
	}
	d.parts = append(d.parts, use)
	return err
}

// addLineOffset parses the old forms [[@LINE]], [[@LINE+n]] and [[@LINE-n]].
func (p *parser) addLineOffset(d *directive, block string) error {
	offset, ok := strings.CutPrefix(block, "@LINE")
	value, valid := new(big.Int).SetString(offset, 10)
	if offset == "" {
		value = new(big.Int)
	} else if !ok || !valid || isDigit(offset[0]) {
		return fmt.Errorf("invalid expression '%s'; only @LINE, @LINE+n and @LINE-n may go without '#'", block)
	}
	sum := &expr{apply: add, left: p.lineNumber(), right: &expr{constant: value}}
	d.parts = append(d.parts, part{kind: useNumberPart, text: block, number: &numberBlock{format{verb: 'u'}, sum}})
	return nil
}

func (p *parser) addNumber(d *directive, block string) error {
	number, v, err := p.parseNumberBlock(block)
	if err != nil {
		return err
	}
	added := part{kind: useNumberPart, text: block, variable: v, number: number}
	if number.value == nil {
		added.kind = regexPart
		if v != nil {
			added.kind = defineNumberPart
		}
		added.regex, err = p.fragment(number.format.wildcard(), true)
	}
	d.parts = append(d.parts, added)
	return err
}

// define carries out a -D flag: NAME=text or #[%format,]NAME=expression.
func (p *parser) define(definition string) error {
	name, value, ok := strings.Cut(definition, "=")
	if !ok {
		return errors.New("missing equal sign")
	}
	if numeric, ok := strings.CutPrefix(name, "#"); ok {
		number, v, err := p.parseNumberBlock(numeric + ":" + value)
		if err != nil {
			return err
		}
		if number.value == nil {
			return errors.New("missing expression")
		}
		v.number, err = number.value.evaluate()
		return err
	}
	v, err := p.defineString(name)
	if err == nil {
		v.text, v.hasText = value, true
	}
	return err
}
