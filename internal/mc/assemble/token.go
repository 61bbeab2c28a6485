package assemble

import "strings"

// TokenKind says what a [Token] is.
type TokenKind uint8

// The kinds of token.
const (
	End         TokenKind = iota // of the statement
	Word                         // a name, with any dots in it: add, .L3, v0.4s, b.eq
	Number                       // whatever starts with a digit: 12, 0x1f, 1.5e3, 2f, 1to8
	String                       // with its quotes
	Character                    // 'a'
	Punctuation                  // one character, or an operator of two; also the $ or % before an operand
)

// Token is a word of a statement.
type Token struct {
	Kind TokenKind
	Text string
}

// Mark is a place in the current statement.
type Mark struct {
	Token       Token // the token that is next to be read
	start, next int   // where it starts and ends
}

// Next passes the current token, and returns it.
func (p *Parser) Next() Token {
	passed := p.Token
	text, at := p.statement, p.next
	for at < len(text) && isSpace(text[at]) {
		at++
	}
	kind, length := scanToken(text[at:])
	p.Mark = Mark{Token{kind, text[at : at+length]}, at, at + length}
	return passed
}

// Peek returns the token after the current one.
func (p *Parser) Peek() Token {
	mark := p.Mark
	p.Next()
	token := p.Token
	p.Mark = mark
	return token
}

// AtEnd reports whether the statement has no more tokens.
func (p *Parser) AtEnd() bool { return p.Token.Kind == End }

// Accept passes the current token if it is the given punctuation, or word in any case.
func (p *Parser) Accept(text string) bool {
	if !strings.EqualFold(p.Token.Text, text) {
		return false
	}
	p.Next()
	return true
}

// Expect is like Accept, but any other token is an error.
func (p *Parser) Expect(text string) {
	if !p.Accept(text) {
		p.Expected("'" + text + "'")
	}
}

// Word passes a word, and returns it in lower case.
func (p *Parser) Word() string {
	if p.Token.Kind != Word {
		p.Expected("a name")
	}
	return strings.ToLower(p.Next().Text)
}

// Rest passes the rest of the statement, and returns its text.
func (p *Parser) Rest() string {
	rest := strings.TrimSpace(p.statement[p.start:])
	p.next = len(p.statement)
	p.Next()
	return rest
}

// Expected reports that the current token is not what it should be.
func (p *Parser) Expected(what string) {
	if p.AtEnd() {
		p.Errorf("expected %s at the end of the statement", what)
	}
	p.Errorf("expected %s, found '%s'", what, p.Token.Text)
}

func isSpace(c byte) bool { return c == ' ' || '\t' <= c && c <= '\r' }
func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func startsWord(c byte) bool {
	return 'a' <= c|0x20 && c|0x20 <= 'z' || c == '_' || c == '.' || c >= 0x80
}

func continuesWord(c byte) bool { return startsWord(c) || isDigit(c) || c == '$' }

func wordLength(text string) int {
	n := 0
	for n < len(text) && continuesWord(text[n]) {
		n++
	}
	return n
}

// scanToken measures the token that text starts with.
func scanToken(text string) (TokenKind, int) {
	switch {
	case text == "":
		return End, 0
	case startsWord(text[0]):
		return Word, wordLength(text)
	case isDigit(text[0]):
		return Number, numberLength(text)
	case text[0] == '"':
		return String, stringLength(text)
	case text[0] == '\'' && len(text) > 1:
		return Character, characterLength(text)
	case len(text) > 1 && strings.Contains(" << >> <= >= == != <> && || ", " "+text[:2]+" "):
		return Punctuation, 2
	}
	return Punctuation, 1
}

// numberLength takes in the sign of a decimal or hexadecimal exponent.
func numberLength(text string) int {
	n, exponent := wordLength(text), byte('e')
	if n > 1 && text[1]|0x20 == 'x' {
		exponent = 'p'
	}
	if n+1 < len(text) && text[n-1]|0x20 == exponent && (text[n] == '+' || text[n] == '-') && isDigit(text[n+1]) {
		n += 1 + wordLength(text[n+1:])
	}
	return n
}

// stringLength measures up to the closing quote, or else to the end of the line.
func stringLength(text string) int {
	for n := 1; n < len(text); n++ {
		switch text[n] {
		case '"':
			return n + 1
		case '\n':
			return n
		case '\\':
			n++
		}
	}
	return len(text)
}

// characterLength measures 'a' or '\n'. GNU as does without the closing quote.
func characterLength(text string) int {
	n := 2
	if text[1] == '\\' && len(text) > n {
		n++
	}
	if len(text) > n && text[n] == '\'' {
		n++
	}
	return n
}
