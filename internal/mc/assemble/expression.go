package assemble

import (
	"math"
	"strconv"
	"strings"

	"github.com/gollc/gollc/internal/mc"
)

// precedence says how tightly an operator binds; 0 is for what is no operator.
type precedence int

const (
	logicalOr precedence = iota + 1
	logicalAnd
	comparison
	bitwiseOnMachO
	additive
	bitwise
	multiplicative
)

// precedenceOf follows GNU as, where bitwise operators bind more tightly than sums, but not on Mach-O.
func (p *Parser) precedenceOf(token Token) precedence {
	if token.Kind != Punctuation {
		return 0
	}
	switch token.Text {
	case "||":
		return logicalOr
	case "&&":
		return logicalAnd
	case "==", "!=", "<>", "<", "<=", ">", ">=":
		return comparison
	case "+", "-":
		return additive
	case "|", "^", "&":
		if p.Scope.Format == mc.MachO {
			return bitwiseOnMachO
		}
		return bitwise
	case "*", "/", "%", "<<", ">>":
		return multiplicative
	}
	return 0
}

// Expr reads an expression, with a variant before or within it: :lo12:x+8, x@GOTPCREL, (2f-1f)*4.
func (p *Parser) Expr() mc.Expr {
	if !p.Accept(":") {
		return p.binary(logicalOr)
	}
	variant := p.variant(":" + p.Word() + ":")
	p.Expect(":")
	return p.binary(logicalOr).As(variant)
}

// Number reads an expression whose value is known now.
func (p *Parser) Number() int64 { return p.Known(p.Expr()) }

// Known returns the value of an expression, which must not wait for the linker or for later code.
func (p *Parser) Known(e mc.Expr) int64 {
	if !e.IsNumber() {
		p.Errorf("expected a number, but this value depends on the place of a symbol")
	}
	return e.Offset
}

// Float reads a floating-point number, with its sign.
func (p *Parser) Float() float64 { return p.float(64) }

func (p *Parser) float(bits int) float64 {
	negative := p.Accept("-")
	if !negative {
		p.Accept("+")
	}
	x, err := strconv.ParseFloat(p.Token.Text, bits)
	if err != nil && !math.IsInf(x, 0) {
		p.Expected("a floating-point number")
	}
	p.Next()
	if negative {
		return -x
	}
	return x
}

func (p *Parser) binary(least precedence) mc.Expr {
	x := p.Term()
	for level := p.precedenceOf(p.Token); level >= least; level = p.precedenceOf(p.Token) {
		operator := p.Next().Text
		x = p.Apply(operator, x, p.binary(level+1))
	}
	return x
}

// Term reads an operand of the binary operators: a number, a symbol, or what is in parentheses, after
// any unary operators. It is for a syntax, such as Intel's, that has registers in its sums.
func (p *Parser) Term() mc.Expr {
	const deepest = 200
	if p.nesting++; p.nesting > deepest {
		p.Errorf("an expression is limited to %d levels", deepest)
	}
	x := p.primary()
	p.nesting--
	if p.Accept("@") {
		x.Variant = p.variant("@" + p.Word())
	}
	return x
}

func (p *Parser) primary() mc.Expr {
	switch token := p.Token; {
	case token.Kind == Number:
		x := p.numeral(token.Text)
		p.Next()
		return x
	case token.Kind == Character:
		text := p.unescape(token.Text[1:])
		p.Next()
		return mc.Number(int64(text[0]))
	case p.Accept("."):
		return mc.At(p.Here())
	case token.Kind == Word, token.Kind == String, token.Text == "$":
		return p.valueOf(p.name())
	case p.Accept("("):
		x := p.Expr()
		p.Expect(")")
		return x
	case p.Accept("+"):
		return p.Term()
	case p.Accept("-"):
		return p.Apply("-", mc.Expr{}, p.Term())
	case p.Accept("~"):
		return mc.Number(^p.Known(p.Term()))
	case p.Accept("!"):
		return truth(p.Known(p.Term()) == 0, 1)
	}
	p.Expected("an expression")
	return mc.Expr{}
}

func (p *Parser) variant(spelling string) mc.Variant {
	variant, known := p.Scope.VariantSpelt(spelling)
	if !known {
		p.Errorf("unknown kind of relocation '%s'", spelling)
	}
	return variant
}

// numeral reads an integer, or a reference to a numbered label.
func (p *Parser) numeral(text string) mc.Expr {
	last := len(text) - 1
	if n, err := strconv.ParseUint(text[:last], 10, 32); err == nil && (text[last] == 'b' || text[last] == 'f') {
		return mc.At(p.numbered(uint32(n), text[last] == 'f'))
	}
	digits, base := strings.TrimRight(text, "uUlL"), 0 // C's suffixes, which headers leave on
	if text[last]|0x20 == 'h' {
		digits, base = text[:last], 16
	}
	x, err := strconv.ParseUint(digits, base, 64)
	if err != nil || strings.Contains(digits, "_") {
		p.Errorf("'%s' is not an integer of at most 64 bits", text)
	}
	return mc.Number(int64(x))
}

func truth(holds bool, value int64) mc.Expr {
	if holds {
		return mc.Number(value)
	}
	return mc.Expr{}
}

// Apply returns x and y joined by a binary operator, such as "+" or "<<".
func (p *Parser) Apply(operator string, x, y mc.Expr) mc.Expr {
	switch operator {
	case "-":
		if y.Variant != mc.Direct {
			p.Errorf("a symbol with a relocation cannot be subtracted")
		}
		return p.sum(x, mc.Expr{Symbol: y.Minus, Minus: y.Symbol, Offset: -y.Offset})
	case "+":
		return p.sum(x, y)
	}
	a, b := p.Known(x), p.Known(y)
	if b == 0 && (operator == "/" || operator == "%") {
		p.Errorf("division by zero")
	}
	switch operator {
	case "*":
		return mc.Number(a * b)
	case "/":
		return mc.Number(a / b)
	case "%":
		return mc.Number(a % b)
	case "<<":
		return mc.Number(a << uint64(b))
	case ">>":
		if p.Scope.Format == mc.MachO {
			return mc.Number(a >> uint64(b))
		}
		return mc.Number(int64(uint64(a) >> uint64(b)))
	case "&":
		return mc.Number(a & b)
	case "|":
		return mc.Number(a | b)
	case "^":
		return mc.Number(a ^ b)
	case "&&":
		return truth(a != 0 && b != 0, 1)
	case "||":
		return truth(a != 0 || b != 0, 1)
	}
	// A comparison is true for each of the orders that it spells, and then all its bits are set.
	order := "="
	if a < b {
		order = "<"
	} else if a > b {
		order = ">"
	}
	return truth(strings.Contains(strings.Replace(operator, "!=", "<>", 1), order), -1)
}

func (p *Parser) sum(x, y mc.Expr) mc.Expr {
	x.Offset += p.cancel(&x, &y.Minus) + p.cancel(&y, &x.Minus) + y.Offset
	if x.Symbol != mc.NoSymbol && y.Symbol != mc.NoSymbol || x.Minus != mc.NoSymbol && y.Minus != mc.NoSymbol {
		p.Errorf("the linker cannot compute this: it takes only an address, less another, plus a number")
	}
	return mc.Expr{Offset: x.Offset, Symbol: x.Symbol | y.Symbol, Minus: x.Minus | y.Minus, Variant: x.Variant | y.Variant}
}

// cancel removes the symbol of x and one that is subtracted from it, and returns their distance, if
// that is known already.
func (p *Parser) cancel(x *mc.Expr, minus *mc.Symbol) int64 {
	if x.Symbol == mc.NoSymbol || *minus == mc.NoSymbol || x.Variant != mc.Direct {
		return 0
	}
	distance, known := int64(0), x.Symbol == *minus
	if ruler, ok := p.Out.(Ruler); ok && !known {
		distance, known = ruler.Distance(*minus, x.Symbol)
	}
	if !known {
		return 0
	}
	x.Symbol, *minus = mc.NoSymbol, mc.NoSymbol
	return distance
}

// text reads a string.
func (p *Parser) text() string {
	quoted := p.Token.Text
	if p.Token.Kind != String || len(quoted) < 2 || quoted[len(quoted)-1] != '"' {
		p.Expected("a string")
	}
	text := p.unescape(quoted[1 : len(quoted)-1])
	p.Next()
	return text
}

func (p *Parser) unescape(text string) string {
	var out []byte
	for {
		before, rest, found := strings.Cut(text, `\`)
		if !found && out == nil {
			return text
		}
		out = append(out, before...)
		if !found {
			return string(out)
		}
		var c byte
		c, text = p.escape(rest)
		out = append(out, c)
	}
}

// escape reads what follows a backslash.
func (p *Parser) escape(text string) (c byte, rest string) {
	const letters, meanings = `abfnrtv"'\`, "\a\b\f\n\r\t\v\"'\\"
	if text == "" {
		p.Errorf("a string has no closing quote")
	}
	if i := strings.IndexByte(letters, text[0]); i >= 0 {
		return meanings[i], text[1:]
	}
	digits, most := "01234567", 3
	if text[0]|0x20 == 'x' {
		text, digits, most = text[1:], "0123456789abcdef", len(text)-1
	}
	n := 0
	for ; n < min(most, len(text)); n++ {
		digit := strings.Index(digits, strings.ToLower(text[n:n+1]))
		if digit < 0 {
			break
		}
		c = c*byte(len(digits)) + byte(digit)
	}
	if n == 0 {
		p.Errorf("a string has an unknown escape")
	}
	return c, text[n:]
}
