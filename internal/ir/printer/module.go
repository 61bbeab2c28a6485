package printer

import (
	"strings"

	"github.com/gollc/gollc/internal/ir"
)

// moduleWriter joins printed pieces, numbering attribute groups and metadata as it meets them.
type moduleWriter struct {
	writer
	pieces       Printer
	groups       []string
	groupNumbers map[string]int
	nodes        nodeTable
}

// Module appends m to out as LLVM 22 text. The bodies are indexed by GlobalID; a defined function
// without one is left out.
func Module(out []byte, m *ir.Module, bodies []*Body) []byte {
	w := moduleWriter{writer: writer{out, m}, groupNumbers: map[string]int{}}
	w.nodes = nodeTable{module: m, names: map[ir.MD]string{}, byValue: map[string]string{}}
	w.preamble()
	for _, kind := range [...]ir.GlobalKind{ir.GlobalVariable, ir.GlobalAlias, ir.GlobalIFunc} {
		separator := "\n"
		for _, g := range m.Globals {
			if g.Kind == kind {
				w.put(separator)
				w.join(w.pieces.entity(m, g))
				separator = ""
			}
		}
	}
	for _, name := range m.Notes.NamedMetadata { // LLVM numbers these before the functions' nodes
		for _, node := range m.Meta.Named(name) {
			w.nodes.name(node)
		}
	}
	w.functions(bodies)
	w.section(len(w.groups), func(i int) {
		w.put("attributes #")
		w.number(uint64(i))
		w.put(" = { ", w.groups[i], " }")
	})
	w.metadata()
	return w.out
}

// section writes count lines, after an empty one if there are any.
func (w *moduleWriter) section(count int, line func(i int)) {
	if count > 0 {
		w.put("\n")
	}
	for i := range count {
		line(i)
		w.put("\n")
	}
}

func (w *moduleWriter) preamble() {
	m := w.module
	for _, setting := range [...]struct{ keyword, text string }{
		{"source_filename", m.SourceFilename}, {"target datalayout", m.Layout.Text}, {"target triple", m.Triple},
	} {
		if setting.text != "" {
			w.put(setting.keyword, " = ")
			w.quoted(setting.text)
			w.put("\n")
		}
	}
	w.section(len(m.Asm), func(i int) {
		w.put("module asm ")
		w.quoted(m.Asm[i])
	})
	w.section(len(m.Notes.NamedTypes), func(i int) {
		c := m.Types.Get(m.Notes.NamedTypes[i])
		w.composite(c)
		w.put(" = type ")
		if c.Opaque {
			w.put("opaque")
		} else {
			w.braces(c.Packed, len(c.Fields), func(i int) { w.typ(c.Fields[i]) })
		}
	})
	listed := map[*ir.Comdat]bool{nil: true}
	for _, g := range m.Globals {
		if !listed[g.Comdat] {
			listed[g.Comdat] = true
			w.name("\n$", g.Comdat.Name)
			w.put(" = comdat ", g.Comdat.Selection, "\n")
		}
	}
}

func (w *moduleWriter) functions(bodies []*Body) {
	declared := map[string]bool{}
	var intrinsics []declaration
	for _, g := range w.module.Globals {
		if g.Kind != ir.GlobalFunction || g.Notes.Superseded || g.Defined && bodies[g.ID] == nil {
			continue
		}
		declared[g.Name] = true
		w.put("\n")
		w.attributeComment(g.Attrs.Text)
		if g.Defined {
			w.join(bodies[g.ID])
			intrinsics = append(intrinsics, bodies[g.ID].intrinsics...)
		} else {
			w.join(w.pieces.entity(w.module, g))
		}
	}
	for _, d := range intrinsics {
		if !declared[d.name] {
			declared[d.name] = true
			function := w.module.Types.Get(d.function)
			w.put("\ndeclare ")
			w.typ(function.Elem)
			w.name(" @", d.name)
			w.parameters(len(function.Fields), function.Variadic, func(i int) { w.typ(function.Fields[i]) })
			w.put("\n")
		}
	}
}

// attributeComment lists the attributes that come before the first one that is a string.
func (w *moduleWriter) attributeComment(attrs string) {
	if end := strings.Index(" "+attrs, ` "`); end >= 0 {
		attrs = attrs[:max(end-1, 0)]
	}
	if attrs != "" {
		w.put("; Function Attrs: ", attrs, "\n")
	}
}

func (w *moduleWriter) join(body *Body) {
	done, shift := 0, w.nodes.adopt(body.made)
	for _, hole := range body.holes {
		w.out, done = append(w.out, body.text[done:hole.offset]...), hole.offset
		switch {
		case hole.node&made != 0:
			w.put(w.nodes.name(hole.node + shift))
		case hole.attrs == "":
			w.put(w.nodes.name(hole.node))
		default:
			w.group(hole.attrs)
		}
	}
	w.out = append(w.out, body.text[done:]...)
}

func (w *moduleWriter) group(attrs string) {
	number, ok := w.groupNumbers[attrs]
	if !ok {
		number = len(w.groups)
		w.groupNumbers[attrs], w.groups = number, append(w.groups, attrs)
	}
	w.put(" #")
	w.number(uint64(number))
}
