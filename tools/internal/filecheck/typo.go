package filecheck

import (
	"fmt"
	"strings"
)

// warnOfTypo looks at a line that begins with a prefix yet holds no directive,
// and so checks nothing.
func (p *parser) warnOfTypo(line, prefix string, at place) {
	word := line[:span(line, isWordByte)]
	rest := line[len(word):]
	suffix := strings.ToUpper(strings.TrimLeft(word[len(prefix):], "-_"))
	meant := prefix
	if suffix != "" {
		nearest := nearestSuffix(suffix)
		if nearest == "" {
			return
		}
		meant += "-" + nearest
	}
	hasColon := strings.HasPrefix(strings.TrimLeft(rest, blanks), ":") || strings.HasPrefix(rest, "{") && strings.Contains(rest, "}:")
	// Prose may begin with a bare prefix, but hardly with CHECK-NEXT.
	lostColon := word == meant && (suffix != "" || strings.HasPrefix(rest, ";"))
	if hasColon && (word == meant || !p.isOtherPrefix(word, at.source)) || lostColon {
		p.report.at(at, warning, fmt.Sprintf("this line checks nothing; did you mean '%s:'?", meant))
	}
}

func nearestSuffix(written string) string {
	if strings.HasPrefix(written, "COUNT") && strings.Trim(written[len("COUNT"):], "-_0123456789") == "" {
		return "COUNT-<n>"
	}
	for _, suffix := range suffixes[next:] {
		if withinOneEdit(written, suffix) {
			return suffix
		}
	}
	return ""
}

// withinOneEdit allows one byte to be added, lost, changed or swapped with the next.
func withinOneEdit(a, b string) bool {
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	if a == "" || b == "" {
		return len(a)+len(b) <= 1
	}
	swapped := len(a) > 1 && len(b) > 1 && a[0] == b[1] && a[1] == b[0] && a[2:] == b[2:]
	return swapped || a[1:] == b || a == b[1:] || a[1:] == b[1:]
}

// isOtherPrefix reports whether a RUN line names the word, as one may name CHECK-DBG.
func (p *parser) isOtherPrefix(word string, file *source) bool {
	if p.runWords == nil {
		p.runWords = map[string]bool{}
		for line := range strings.Lines(file.text) {
			if strings.Contains(line, "RUN:") || strings.Contains(line, "DEFINE:") {
				for _, w := range strings.FieldsFunc(line, func(r rune) bool { return r > 0x7f || !isWordByte(byte(r)) }) {
					p.runWords[w] = true
				}
			}
		}
	}
	return p.runWords[word]
}
