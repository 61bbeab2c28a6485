package text

import "strings"

// The marks that matter when skipping a function's body. All are rare there; 'k' is the rarest
// letter of "blockaddress".
const landmarks = `{}"/k`

// skimmer finds the ends of bodies without reading them, by searching for each landmark at the
// speed of memory. It remembers where each occurs next, so that no byte is searched twice.
type skimmer struct {
	next [len(landmarks)]int
}

// landmark returns the position of the first landmark at or after from, or len(src).
func (s *skimmer) landmark(src string, from int) int {
	first := len(src)
	for i := range s.next {
		if s.next[i] < from {
			s.next[i] = len(src)
			if offset := strings.IndexByte(src[from:], landmarks[i]); offset >= 0 {
				s.next[i] = from + offset
			}
		}
		first = min(first, s.next[i])
	}
	return first
}

// skipBody moves past the body that the current '{' opens, noting the blockaddress constants in
// it, and returns its end.
func (p *moduleParser) skipBody() int {
	src, opener, from := p.src, p.pos, p.end
	for depth := 1; depth > 0; {
		i := p.skimmer.landmark(src, from)
		if i == len(src) {
			p.failOnUnclosedBody(opener)
		}
		if semicolon := commentBefore(src, from, i); semicolon >= 0 {
			from = p.commentEnd(semicolon)
			continue
		}
		from = i + 1
		switch src[i] {
		case '{':
			depth++
		case '}':
			depth--
		case '"':
			from = p.stringEnd(i)
		case '/':
			from = p.commentEnd(i)
		case 'k':
			if start := i - len("bloc"); start > 0 && strings.HasPrefix(src[start:], "blockaddress") {
				p.noteBlockAddress(start)
			}
		}
	}
	p.seek(from)
	return from
}

// failOnUnclosedBody points at the place where a '}' is most likely missing.
func (p *moduleParser) failOnUnclosedBody(opener int) {
	for p.seek(opener); p.kind != tokEOF && !p.isWord("define") && !p.isWord("declare") && !p.isWord("attributes"); {
		p.next()
	}
	p.expected("'}' to end the function")
}

// commentBefore returns the position of a semicolon on i's line, between from and i, or -1.
func commentBefore(src string, from, i int) int {
	for i--; i >= from && src[i] != '\n' && src[i] != '\r'; i-- {
		if src[i] == ';' {
			return i
		}
	}
	return -1
}

// noteBlockAddress records the block that is named at start, unless the word is part of a name.
func (p *moduleParser) noteBlockAddress(start int) {
	if before := p.src[start-1]; isNameChar(before) || strings.IndexByte("%@!", before) >= 0 {
		return
	}
	p.seek(start)
	if p.isWord("blockaddress") {
		p.takeBlock(p.blockAddressOperands())
	}
}

// bracketChars has a 1 for each byte that skipBrackets has to look at: "()/;{}
const bracketChars = "" +
	"00000000000000000000000000000000" + "00100000110000010000000000010000" +
	"00000000000000000000000000000000" + "00000000000000000000000000010100" +
	"00000000000000000000000000000000" + "00000000000000000000000000000000" +
	"00000000000000000000000000000000" + "00000000000000000000000000000000"

// skipBrackets moves past the current '(' or '{', what it encloses, and its partner.
func (l *lexer) skipBrackets() {
	if l.kind != '(' && l.kind != '{' {
		l.expected("'(' or '{'")
	}
	src, depth := l.src, 0
	for i := l.pos; uint(i) < uint(len(src)); i++ {
		c := src[i]
		if bracketChars[c] == '0' {
			continue
		}
		switch c {
		case '(', '{':
			depth++
		case ')', '}':
			if depth--; depth == 0 {
				l.seek(i + 1)
				return
			}
		case '"':
			i = l.stringEnd(i) - 1
		default:
			i = l.commentEnd(i) - 1
		}
	}
	l.fail("this '%c' is never closed", l.kind)
}
