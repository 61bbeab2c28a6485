package printer

import (
	"strconv"
	"strings"

	"github.com/gollc/gollc/internal/ir"
)

// writer appends the text of types and constants.
type writer struct {
	out    []byte
	module *ir.Module
}

func (w *writer) put(texts ...string) {
	for _, text := range texts {
		w.out = append(w.out, text...)
	}
}

// word writes a keyword and a space, unless it is empty.
func (w *writer) word(keyword string) {
	if keyword != "" {
		w.put(keyword, " ")
	}
}

func (w *writer) wordIf(condition bool, keyword string) {
	if condition {
		w.put(keyword, " ")
	}
}

// suffix writes a space and a keyword, unless it is empty.
func (w *writer) suffix(keyword string) {
	if keyword != "" {
		w.put(" ", keyword)
	}
}

func (w *writer) number(n uint64) { w.out = strconv.AppendUint(w.out, n, 10) }

// comma separates the i-th item of a list from the one before.
func (w *writer) comma(i int) {
	if i > 0 {
		w.put(", ")
	}
}

func (w *writer) quoted(s string) { w.out = AppendString(w.out, s) }

// AppendString appends s between quotes, with LLVM's escapes.
func AppendString(out []byte, s string) []byte {
	const hex = "0123456789ABCDEF"
	out = append(out, '"')
	for _, c := range []byte(s) {
		switch {
		case c == '\\':
			out = append(out, `\\`...)
		case c < ' ' || c > '~' || c == '"':
			out = append(out, '\\', hex[c>>4], hex[c&15])
		default:
			out = append(out, c)
		}
	}
	return append(out, '"')
}

// name writes an identifier, between quotes if it needs them.
func (w *writer) name(sigil, name string) {
	plain := name != "" && !isDigit(name[0])
	for _, c := range []byte(name) {
		plain = plain && isNameChar(c)
	}
	w.put(sigil)
	if plain {
		w.put(name)
	} else {
		w.quoted(name)
	}
}

func isNameChar(c byte) bool {
	return isDigit(c) || c|0x20 >= 'a' && c|0x20 <= 'z' || c == '-' || c == '.' || c == '_'
}

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

func isNumber(name string) bool { return strings.Trim(name, "0123456789") == "" }

// list writes count items between brackets.
func (w *writer) list(opener string, count int, item func(i int), closer string) {
	w.put(opener)
	for i := range count {
		w.comma(i)
		item(i)
	}
	w.put(closer)
}

// braces writes the fields of a struct.
func (w *writer) braces(packed bool, count int, field func(i int)) {
	if packed {
		w.put("<")
		defer w.put(">")
	}
	if count == 0 {
		w.put("{}")
	} else {
		w.list("{ ", count, field, " }")
	}
}

func (w *writer) parameters(count int, variadic bool, param func(i int)) {
	w.list("(", count, param, "")
	if variadic {
		w.comma(count)
		w.put("...")
	}
	w.put(")")
}
