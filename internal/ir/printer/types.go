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

// AppendType appends the text of a type.
func AppendType(out []byte, m *ir.Module, t ir.Type) []byte {
	w := writer{out, m}
	w.typ(t)
	return w.out
}

// BriefType returns the text of a type for a message, cut short if it is long.
func BriefType(m *ir.Module, t ir.Type) string {
	const longest = 120
	text := AppendType(nil, m, t)
	if len(text) > longest {
		return string(text[:longest]) + "..."
	}
	return string(text)
}

var kindNames = [...]string{
	ir.KindVoid: "void", ir.KindInt: "i", ir.KindPtr: "ptr", ir.KindHalf: "half", ir.KindBFloat: "bfloat",
	ir.KindFloat: "float", ir.KindDouble: "double", ir.KindFP80: "x86_fp80", ir.KindFP128: "fp128",
	ir.KindPPCFP128: "ppc_fp128", ir.KindLabel: "label", ir.KindMetadata: "metadata", ir.KindToken: "token",
	ir.KindAMX: "x86_amx",
}

func (w *writer) typ(t ir.Type) {
	switch {
	case t.IsVector():
		w.put("<")
		w.wordIf(t.IsScalable(), "vscale x")
		w.number(uint64(t.Lanes()))
		w.put(" x ")
		w.typ(t.Elem())
		w.put(">")
	case t.IsComposite():
		w.composite(w.module.Types.Get(t))
	default:
		w.put(kindNames[t.Kind()])
		if t.IsInt() {
			w.number(uint64(t.Bits()))
		} else if t.IsPtr() && t != ir.Ptr {
			w.put(" ")
			w.addrSpace(t.AddrSpace())
		}
	}
}

func (w *writer) addrSpace(space ir.AddrSpace) {
	w.put("addrspace(")
	w.number(uint64(space))
	w.put(")")
}

func (w *writer) composite(c *ir.Composite) {
	switch {
	case c.Named && isNumber(c.Name):
		w.put("%", c.Name)
	case c.Named:
		w.name("%", c.Name)
	case c.Form == ir.FormStruct:
		w.braces(c.Packed, len(c.Fields), func(i int) { w.typ(c.Fields[i]) })
	case c.Form == ir.FormArray:
		w.put("[")
		w.number(c.Len)
		w.put(" x ")
		w.typ(c.Elem)
		w.put("]")
	case c.Form == ir.FormFunc:
		w.typ(c.Elem)
		w.put(" ")
		w.parameters(len(c.Fields), c.Variadic, func(i int) { w.typ(c.Fields[i]) })
	default:
		w.put("target(")
		w.quoted(c.Name)
		for _, t := range c.Fields {
			w.put(", ")
			w.typ(t)
		}
		for _, n := range c.Ints {
			w.put(", ")
			w.number(uint64(n))
		}
		w.put(")")
	}
}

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

// IntrinsicName returns the full name of an intrinsic, which ends with its overloaded types.
func IntrinsicName(m *ir.Module, id ir.IntrinsicID, overloads ...ir.Type) string {
	w := writer{module: m}
	w.put("llvm.", string(id))
	for _, t := range overloads {
		w.put(".")
		w.mangle(t)
	}
	return string(w.out)
}

var mangledKinds = [...]string{
	ir.KindVoid: "isVoid", ir.KindInt: "i", ir.KindPtr: "p", ir.KindHalf: "f16", ir.KindBFloat: "bf16",
	ir.KindFloat: "f32", ir.KindDouble: "f64", ir.KindFP80: "f80", ir.KindFP128: "f128", ir.KindPPCFP128: "ppcf128",
	ir.KindMetadata: "Metadata", ir.KindAMX: "x86amx",
}

func (w *writer) mangle(t ir.Type) {
	if t.IsScalable() {
		w.put("nx")
	}
	if t.IsVector() {
		w.put("v")
		w.number(uint64(t.Lanes()))
	}
	if !t.IsComposite() {
		w.put(mangledKinds[t.Kind()])
		if t.IsInt() {
			w.number(uint64(t.Bits()))
		} else if t.IsPtr() {
			w.number(uint64(t.AddrSpace()))
		}
		return
	}
	switch c := w.module.Types.Get(t); {
	case c.Form == ir.FormArray:
		w.put("a")
		w.number(c.Len)
		w.mangle(c.Elem)
	case c.Form == ir.FormTarget:
		w.put("t", c.Name, "t")
	case c.Named:
		w.put("s_", c.Name, "s")
	default:
		w.put("sl_")
		for _, field := range c.Fields {
			w.mangle(field)
		}
		w.put("s")
	}
}
