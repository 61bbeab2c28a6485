package printer

import (
	"github.com/gollc/gollc/internal/ir"
)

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
