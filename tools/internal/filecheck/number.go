package filecheck

import (
	"errors"
	"fmt"
	"math/big"
	"strconv"
	"strings"
)

// A format is how a number is spelt: %u, %d, %x, %X, %.8x, %#x.
type format struct {
	verb      byte // 0 if not yet known
	precision int
	prefixed  bool
}

const maxPrecision = 255 // the largest count that a regex may hold

func parseFormat(spec string) (f format, err error) {
	invalid := fmt.Errorf("invalid format '%s'; expected one like %%u, %%d, %%x, %%X or %%#.8x", spec)
	s, ok := strings.CutPrefix(spec, "%")
	if !ok {
		return f, invalid
	}
	s, f.prefixed = strings.CutPrefix(s, "#")
	if s, ok = strings.CutPrefix(s, "."); ok {
		n := span(s, isDigit)
		if f.precision, err = strconv.Atoi(s[:n]); err != nil || f.precision > maxPrecision {
			return f, invalid
		}
		s = s[n:]
	}
	if s == "u" || s == "d" || s == "x" || s == "X" {
		f.verb, s = s[0], ""
	}
	if s != "" || f.prefixed && f.base() != 16 {
		return f, invalid
	}
	return f, nil
}

func (f format) base() int {
	if f.verb == 'x' || f.verb == 'X' {
		return 16
	}
	return 10
}

// wildcard returns a regex for any number in the format.
func (f format) wildcard() string {
	var start, letters string
	switch f.verb {
	case 'd':
		start = "-?"
	case 'x':
		letters = "a-f"
	case 'X':
		letters = "A-F"
	}
	if f.prefixed {
		start = "0x"
	}
	if f.precision == 0 {
		return start + "[0-9" + letters + "]+"
	}
	return fmt.Sprintf("%s([1-9%s][0-9%[2]s]*)?[0-9%[2]s]{%d}", start, letters, f.precision)
}

func (f format) spell(n *big.Int) (string, error) {
	digits, negative := strings.CutPrefix(n.Text(f.base()), "-")
	if negative && f.verb != 'd' {
		return "", fmt.Errorf("%v is negative, which needs the format %%d", n)
	}
	if f.verb == 'X' {
		digits = strings.ToUpper(digits)
	}
	digits = strings.Repeat("0", max(0, f.precision-len(digits))) + digits
	switch {
	case negative:
		return "-" + digits, nil
	case f.prefixed:
		return "0x" + digits, nil
	}
	return digits, nil
}

// read returns the value of text that the wildcard matched.
func (f format) read(text string) *big.Int {
	if f.prefixed {
		text = text[len("0x"):]
	}
	n, _ := new(big.Int).SetString(text, f.base())
	return n
}

// An expr is a constant, a variable or an operation. Numbers have no fixed width.
type expr struct {
	constant    *big.Int
	variable    *variable
	apply       operation
	left, right *expr

	format   format // that of the variables within
	conflict bool   // they differ in format
}

// An operation returns nil where it is undefined.
type operation func(a, b *big.Int) *big.Int

func add(a, b *big.Int) *big.Int { return new(big.Int).Add(a, b) }
func sub(a, b *big.Int) *big.Int { return new(big.Int).Sub(a, b) }

func function(name string) operation {
	switch name {
	case "add":
		return add
	case "sub":
		return sub
	case "mul":
		return func(a, b *big.Int) *big.Int { return new(big.Int).Mul(a, b) }
	case "div":
		return func(a, b *big.Int) *big.Int {
			if b.Sign() == 0 {
				return nil
			}
			return new(big.Int).Quo(a, b)
		}
	case "min", "max":
		return func(a, b *big.Int) *big.Int {
			if (a.Cmp(b) < 0) == (name == "min") {
				return a
			}
			return b
		}
	}
	return nil
}

func combine(apply operation, left, right *expr) *expr {
	e := &expr{apply: apply, left: left, right: right, format: left.format, conflict: left.conflict || right.conflict}
	if e.format.verb == 0 {
		e.format = right.format
	} else if right.format.verb != 0 && right.format != e.format {
		e.conflict = true
	}
	return e
}

func undefined(v *variable) error { return errors.New("undefined variable: " + v.name) }

func (e *expr) evaluate() (*big.Int, error) {
	switch {
	case e.constant != nil:
		return e.constant, nil
	case e.variable != nil && e.variable.number == nil:
		return nil, undefined(e.variable)
	case e.variable != nil:
		return e.variable.number, nil
	}
	left, err := e.left.evaluate()
	if err != nil {
		return nil, err
	}
	right, err := e.right.evaluate()
	if err != nil {
		return nil, err
	}
	if result := e.apply(left, right); result != nil {
		return result, nil
	}
	return nil, errors.New("division by zero")
}

// A numberBlock is what [[#...]] must match.
type numberBlock struct {
	format format
	value  *expr // nil for any number
}

func (b *numberBlock) spell() (string, error) {
	n, err := b.value.evaluate()
	if err != nil {
		return "", err
	}
	return b.format.spell(n)
}

// parseNumberBlock parses `%format, NAME: == expression`, of which every piece
// is optional. It also returns the variable that the block defines, if any.
func (p *parser) parseNumberBlock(s string) (b *numberBlock, defined *variable, err error) {
	b = new(numberBlock)
	if spec, rest, ok := strings.Cut(s, ","); ok && !strings.Contains(spec, "(") {
		if b.format, err = parseFormat(strings.Trim(spec, blanks)); err != nil {
			return nil, nil, err
		}
		s = rest
	}
	name, rest, defines := strings.Cut(s, ":")
	if defines {
		s = rest
	}
	in := exprParser{parser: p, rest: s}
	if in.eat("==") || in.rest != "" {
		if b.value, err = in.sum(); err != nil {
			return nil, nil, err
		}
		if in.rest != "" {
			return nil, nil, fmt.Errorf("unexpected '%s' in an expression; the operators are + and -", in.rest)
		}
		if b.format.verb == 0 && b.value.conflict {
			return nil, nil, errors.New("the variables' formats differ; give the expression its own, as in [[#%x,...]]")
		}
		if b.format.verb == 0 && b.value.format.verb != 0 {
			b.format = b.value.format
		}
	}
	if b.format.verb == 0 {
		b.format.verb = 'u'
	}
	if defines {
		defined, err = p.defineNumber(strings.Trim(name, blanks), b.format)
	}
	return b, defined, err
}

func (p *parser) defineNumber(name string, f format) (*variable, error) {
	v, err := p.definable(name)
	switch {
	case err != nil:
		return nil, err
	case v.isString:
		return nil, fmt.Errorf("string variable with name '%s' already exists", name)
	case !v.isNumeric:
		v.isNumeric, v.format, v.firstLine = true, f, p.line
	case v.format != f:
		return nil, fmt.Errorf("the format of '%s' differs from its previous definition", name)
	}
	return v, nil
}

func (p *parser) lineNumber() *expr {
	if p.line == 0 {
		return &expr{variable: &variable{name: "@LINE"}}
	}
	return &expr{constant: big.NewInt(int64(p.line)), format: format{verb: 'u'}}
}

type exprParser struct {
	*parser
	rest     string
	operands int
}

// maxOperands bounds the depth of recursion in parsing and in evaluation.
const maxOperands = 10000

// eat skips blanks, and then the token if it is there.
func (p *exprParser) eat(token string) (ok bool) {
	p.rest, ok = strings.CutPrefix(strings.TrimLeft(p.rest, blanks), token)
	return ok
}

func (p *exprParser) sum() (*expr, error) {
	e, err := p.operand()
	for err == nil {
		apply := add
		if p.eat("-") {
			apply = sub
		} else if !p.eat("+") {
			return e, nil
		}
		var right *expr
		if right, err = p.operand(); err == nil {
			e = combine(apply, e, right)
		}
	}
	return nil, err
}

// sumBefore parses a sum and the token that must end it.
func (p *exprParser) sumBefore(token string) (*expr, error) {
	e, err := p.sum()
	if err == nil && !p.eat(token) {
		err = fmt.Errorf("missing '%s' in an expression", token)
	}
	return e, err
}

func (p *exprParser) operand() (*expr, error) {
	if p.operands++; p.operands > maxOperands {
		return nil, errors.New("expression is too large")
	}
	if p.eat("(") {
		return p.sumBefore(")")
	}
	var name string
	switch name, p.rest = cutName(p.rest); {
	case name == "":
		return p.constant()
	case p.eat("("):
		return p.call(name)
	case name == "@LINE":
		return p.lineNumber(), nil
	case name[0] == '@':
		return nil, fmt.Errorf("invalid pseudo variable '%s'", name)
	}
	v := p.variable(name)
	if !v.isNumeric {
		v.isNumeric, v.format = true, format{verb: 'u'}
	}
	if p.line != 0 && v.firstLine == p.line {
		return nil, fmt.Errorf("numeric variable '%s' is defined earlier in the same directive", name)
	}
	return &expr{variable: v, format: v.format}, nil
}

func (p *exprParser) constant() (*expr, error) {
	digits := strings.TrimPrefix(p.rest, "-")
	end := len(p.rest) - len(digits) + span(digits, func(c byte) bool { return isNameByte(c) && c != '_' })
	n, ok := new(big.Int).SetString(p.rest[:end], 0)
	if !ok {
		return nil, fmt.Errorf("expected a number or a variable at '%s'", p.rest)
	}
	p.rest = p.rest[end:]
	return &expr{constant: n}, nil
}

func (p *exprParser) call(name string) (*expr, error) {
	apply := function(name)
	if apply == nil {
		return nil, fmt.Errorf("call to undefined function '%s'; there are add, sub, mul, div, min and max", name)
	}
	left, err := p.sumBefore(",")
	if err != nil {
		return nil, err
	}
	right, err := p.sumBefore(")")
	if err != nil {
		return nil, err
	}
	return combine(apply, left, right), nil
}
