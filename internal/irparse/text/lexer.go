package text

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/gollc/gollc/internal/ir"
)

// tokenKind classifies a token. Punctuation is its own character.
type tokenKind byte

const (
	tokEOF      tokenKind = iota
	tokWord               // a keyword, an integer type or "..."
	tokLabel              // name:
	tokLocal              // %name
	tokGlobal             // @name
	tokComdat             // $name
	tokMetaName           // !name
	tokMetaID             // !7
	tokGroup              // #7
	tokRecord             // #dbg_value
	tokSummary            // ^7
	tokString             // text is still escaped
	tokInt
	tokFloat // decimal or hexadecimal
)

// lexer holds the current token. Keywords are compared as strings, which Go compiles to a few
// comparisons of machine words.
type lexer struct {
	src      string
	base     ir.Pos // the position of its first byte
	pos, end int    // of the token
	kind     tokenKind
	numbered bool   // the token is a number, or a name written as one
	text     string // without sigil, quotes or colon; unset for punctuation and numbered names
	number   uint64 // a name's number or an integer's magnitude; hugeNumber if it may not fit
}

const hugeNumber = math.MaxUint64

// nameChars has a 1 for each byte that may appear in an unquoted name.
const nameChars = "" +
	"00000000000000000000000000000000" + "00001000000001101111111111000000" +
	"01111111111111111111111111100001" + "01111111111111111111111111100000" +
	"00000000000000000000000000000000" + "00000000000000000000000000000000" +
	"00000000000000000000000000000000" + "00000000000000000000000000000000"

func isNameChar(c byte) bool { return nameChars[c] == '1' }

func isDigit(c byte) bool { return c-'0' < 10 }

// seek makes the token at or after pos current.
func (l *lexer) seek(pos int) {
	l.end = pos
	l.next()
}

// place returns the position of an offset.
func (l *lexer) place(offset int) ir.Pos { return l.base + ir.Pos(offset) }

// here returns the position of the token.
func (l *lexer) here() ir.Pos { return l.place(l.pos) }

// next moves to the next token.
func (l *lexer) next() {
	src := l.src
	for i := l.end; uint(i) < uint(len(src)); i++ {
		c := src[i]
		if c == ' ' {
			continue
		}
		l.pos = i
		switch c {
		case '\n', '\t', '\r':
			continue
		case ';', '/':
			i = l.commentEnd(i) - 1
			continue
		case ',', '=', '(', ')', '[', ']', '{', '}', '<', '>', '*', '|', ':':
			l.kind, l.end = tokenKind(c), i+1
		case '%':
			l.lexName(tokLocal)
		case '@':
			l.lexName(tokGlobal)
		case '!':
			l.lexMetadata()
		case '0', '1', '2', '3', '4', '5', '6', '7', '8', '9', '-', '+':
			l.lexNumber()
		case '"':
			l.lexString()
		case '#', '^', '$':
			l.lexRareSigil()
		default:
			end := nameEnd(src, i)
			if end == i {
				l.failOnCharacter(i)
			}
			l.kind, l.text, l.end = tokWord, src[i:end], end
			if l.at(end) == ':' {
				l.kind, l.numbered, l.end = tokLabel, false, end+1
			}
		}
		return
	}
	l.kind, l.pos, l.end = tokEOF, len(src), len(src)
}

// at returns the byte at i, or 0 past the end.
func (l *lexer) at(i int) byte {
	if uint(i) < uint(len(l.src)) {
		return l.src[i]
	}
	return 0
}

func nameEnd(src string, i int) int {
	for uint(i) < uint(len(src)) && isNameChar(src[i]) {
		i++
	}
	return i
}

// digits reads a decimal number at start.
func digits(src string, start int) (n uint64, end int) {
	for end = start; uint(end) < uint(len(src)) && isDigit(src[end]); end++ {
		n = n*10 + uint64(src[end]-'0')
	}
	if end-start > 19 {
		n = hugeNumber
	}
	return n, end
}

// commentEnd returns the end of the comment that the ; or / at i starts.
func (l *lexer) commentEnd(i int) int {
	src := l.src
	if src[i] == ';' {
		for i < len(src) && src[i] != '\n' && src[i] != '\r' {
			i++
		}
		return i
	}
	if l.at(i+1) != '*' {
		l.failOnCharacter(i)
	}
	length := strings.Index(src[i+2:], "*/")
	if length < 0 {
		l.failAt(i, "the file ends inside this comment")
	}
	return i + length + len("/**/")
}

// stringEnd returns the end of the string whose opening quote is at i.
func (l *lexer) stringEnd(i int) int {
	length := strings.IndexByte(l.src[i+1:], '"')
	if length < 0 {
		l.failAt(i, "the file ends inside this string")
	}
	return i + length + len(`""`)
}

func (l *lexer) lexString() {
	l.end = l.stringEnd(l.pos)
	l.kind, l.text = tokString, l.src[l.pos+1:l.end-1]
	if l.at(l.end) == ':' {
		l.kind, l.numbered = tokLabel, false
		l.end++
		l.unescapeName()
	}
}

func (l *lexer) lexName(kind tokenKind) {
	start := l.pos + 1
	l.kind = kind
	switch c := l.at(start); {
	case isDigit(c):
		l.number, l.end = digits(l.src, start)
		l.checkNumberedName()
	case c == '"':
		l.end = l.stringEnd(start)
		l.numbered, l.text = false, l.src[start+1:l.end-1]
		l.unescapeName()
	case isNameChar(c):
		l.end = nameEnd(l.src, start)
		l.numbered, l.text = false, l.src[start:l.end]
	default:
		l.fail("expected a name after '%c'", l.src[l.pos])
	}
}

func (l *lexer) checkNumberedName() {
	l.numbered = true
	if l.number >= math.MaxUint32 {
		l.fail("this number is too large for a name")
	}
}

func (l *lexer) unescapeName() {
	l.text = unescape(l.text)
	if strings.IndexByte(l.text, 0) >= 0 {
		l.fail("a name cannot contain a NUL character")
	}
}

func (l *lexer) lexMetadata() {
	start := l.pos + 1
	switch c := l.at(start); {
	case isDigit(c):
		l.kind = tokMetaID
		l.number, l.end = digits(l.src, start)
		l.checkNumberedName()
	case isNameChar(c) || c == '\\':
		end := nameEnd(l.src, start)
		for l.at(end) == '\\' {
			end = nameEnd(l.src, end+1)
		}
		l.kind, l.text, l.end = tokMetaName, l.src[start:end], end
	default:
		l.kind, l.end = '!', start
	}
}

func (l *lexer) lexRareSigil() {
	switch sigil := l.src[l.pos]; {
	case sigil == '$':
		if !l.lexLabel() {
			l.lexName(tokComdat)
		}
	case sigil == '^':
		l.lexName(tokSummary)
	case isDigit(l.at(l.pos + 1)):
		l.lexName(tokGroup)
	default:
		l.lexName(tokRecord)
	}
}

// lexLabel reads a label that starts as another kind of token would.
func (l *lexer) lexLabel() bool {
	end := nameEnd(l.src, l.pos)
	if l.at(end) != ':' {
		return false
	}
	l.kind, l.numbered, l.text, l.end = tokLabel, false, l.src[l.pos:end], end+1
	return true
}

func (l *lexer) lexNumber() {
	start := l.pos
	if !isDigit(l.src[start]) {
		start++
	}
	l.number, l.end = digits(l.src, start)
	l.kind, l.numbered = tokInt, true
	switch c := l.at(l.end); {
	case c == ':' && start == l.pos:
		l.kind = tokLabel
		l.end++
		l.checkNumberedName()
	case l.end > start && c != ':' && !isNameChar(c), l.lexLabel():
	case l.end == start:
		l.failOnCharacter(l.pos)
	case c == 'x' && l.src[l.pos:l.end] == "0":
		l.kind, l.end = tokFloat, nameEnd(l.src, l.end)
	case c == '.':
		l.kind = tokFloat
		_, l.end = digits(l.src, l.end+1)
		if l.at(l.end)|0x20 == 'e' {
			exponent := l.end + 1
			if sign := l.at(exponent); sign == '+' || sign == '-' {
				exponent++
			}
			if isDigit(l.at(exponent)) {
				_, l.end = digits(l.src, exponent)
			}
		}
	}
}

// spelling returns the token as it was written.
func (l *lexer) spelling() string { return l.src[l.pos:l.end] }

// unescape replaces \\ and \XX.
func unescape(s string) string {
	if strings.IndexByte(s, '\\') < 0 {
		return s
	}
	var out strings.Builder
	out.Grow(len(s))
	for i := 0; i < len(s); i++ {
		c := s[i]
		if c == '\\' && i+1 < len(s) && s[i+1] == '\\' {
			i++
		} else if c == '\\' && i+2 < len(s) {
			if high, low := hexDigit(s[i+1]), hexDigit(s[i+2]); high|low < 16 {
				c = high<<4 | low
				i += 2
			}
		}
		out.WriteByte(c)
	}
	return out.String()
}

// hexDigit returns the value of a hexadecimal digit, or 16.
func hexDigit(c byte) byte {
	switch lower := c | 0x20; {
	case isDigit(c):
		return c - '0'
	case lower >= 'a' && lower <= 'f':
		return lower - 'a' + 10
	}
	return 16
}

// isWord reports whether the token is the given keyword.
func (l *lexer) isWord(word string) bool { return l.kind == tokWord && l.text == word }

// word returns the token if it is a keyword, and otherwise "".
func (l *lexer) word() string {
	if l.kind == tokWord {
		return l.text
	}
	return ""
}

// accept moves past the token if it is of the given kind.
func (l *lexer) accept(kind tokenKind) bool {
	if l.kind != kind {
		return false
	}
	l.next()
	return true
}

// acceptWord moves past the token if it is the given keyword.
func (l *lexer) acceptWord(word string) bool {
	if !l.isWord(word) {
		return false
	}
	l.next()
	return true
}

// expect moves past a punctuation mark.
func (l *lexer) expect(mark tokenKind) {
	if l.kind != mark {
		l.expected("'" + string(rune(mark)) + "'")
	}
	l.next()
}

func (l *lexer) expectWord(word string) {
	if !l.acceptWord(word) {
		l.expected("'" + word + "'")
	}
}

// more reports whether a list has another item, moving past the comma before it or past the
// closing mark. The list already has count items.
func (l *lexer) more(count int, closer tokenKind) bool {
	if l.accept(closer) {
		return false
	}
	if count > 0 && !l.accept(',') {
		l.expected("',' or '" + string(rune(closer)) + "'")
	}
	return true
}

// stringLiteral reads a string.
func (l *lexer) stringLiteral() string {
	if l.kind != tokString {
		l.expected("a string")
	}
	s := unescape(l.text)
	l.next()
	return s
}

// unsigned reads a number of at most limit.
func (l *lexer) unsigned(what string, limit uint64) uint64 {
	if l.kind != tokInt || !isDigit(l.src[l.pos]) {
		l.expected(what)
	}
	n, ok := l.number, true
	if n == hugeNumber {
		var err error
		n, err = strconv.ParseUint(l.spelling(), 10, 64)
		ok = err == nil
	}
	if !ok || n > limit {
		l.fail("%s can be at most %d", what, limit)
	}
	l.next()
	return n
}

func (l *lexer) failAt(pos int, format string, args ...any) {
	panic(ir.Errorf(l.place(pos), format, args...))
}

func (l *lexer) fail(format string, args ...any) { l.failAt(l.pos, format, args...) }

// expected reports that the token is not what the grammar wants.
func (l *lexer) expected(what string) {
	if l.kind == tokEOF {
		l.failAt(len(strings.TrimRight(l.src, " \t\r\n")), "expected %s, but the file ends here", what)
	}
	l.fail("expected %s, found %s", what, excerpt(l.spelling()))
}

// excerpt quotes the start of some input for a message.
func excerpt(text string) string {
	const longest = 60
	if end := strings.IndexAny(text, "\r\n"); end >= 0 {
		text = text[:end] + "..."
	}
	if len(text) > longest {
		text = text[:longest] + "..."
	}
	return "'" + strings.ToValidUTF8(text, "?") + "'"
}

func (l *lexer) failOnCharacter(i int) {
	r, size := utf8.DecodeRuneInString(l.src[i:])
	what := fmt.Sprintf("character %q", r)
	switch {
	case r == utf8.RuneError && size == 1:
		what = fmt.Sprintf("byte 0x%02X", l.src[i])
	case r == '\u00a0':
		what = "no-break space (U+00A0); replace it with a plain space"
	case r == '\x1b':
		what = "escape character; remove the terminal's colour codes from the text"
	case r >= utf8.RuneSelf:
		what = fmt.Sprintf("character %#U; a name that is not ASCII needs quotes", r)
	}
	l.failAt(i, "unexpected %s", what)
}
