package printer

import (
	"github.com/gollc/gollc/internal/ir"
)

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
