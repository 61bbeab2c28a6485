package llir

import (
	"iter"
	"strings"
)

// tokens yields the words, strings and marks of a text. A label keeps its colon.
func tokens(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for rest := text; rest != ""; {
			size := 1
			switch c := rest[0]; {
			case c == ' ' || c == '\t' || c == '\n' || c == '\r':
				rest = rest[1:]
				continue
			case c == ';':
				rest = rest[lengthBefore(rest, "\r\n"):]
				continue
			case c == '"', (c == '%' || c == '@') && strings.HasPrefix(rest[1:], `"`):
				start := strings.IndexByte(rest, '"') + 1
				size = min(start+lengthBefore(rest[start:], `"`)+1, len(rest))
			case !strings.ContainsRune(marks, rune(c)):
				size += lengthBefore(rest[1:], marks+" \t\r\n;\"%@")
			}
			if !yield(rest[:size]) {
				return
			}
			rest = rest[size:]
		}
	}
}

const marks = "()[]{}<>,=*|"

func lengthBefore(text, chars string) int {
	if i := strings.IndexAny(text, chars); i >= 0 {
		return i
	}
	return len(text)
}

func isHex(token string) bool { return strings.HasPrefix(token, "0x") }

func isNumeric(token string) bool { return strings.IndexByte("+-0123456789", token[0]) >= 0 }

func isFloat(token string) bool {
	return isHex(token) || isNumeric(token) && strings.Contains(token, ".")
}
