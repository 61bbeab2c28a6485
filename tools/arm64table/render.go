package main

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

func (t *table) render(out *bytes.Buffer) {
	names := slices.Sorted(maps.Keys(t.rows))
	out.WriteString("// The rows, in alphabetical order.\nconst (\n_ mc.Opcode = iota\n")
	for _, name := range names {
		fmt.Fprintln(out, strings.ToUpper(strings.ReplaceAll(name, ".", "")))
	}
	out.WriteString("\nNumRows\n)\n\nvar rows = [NumRows]row{\n{},\n")
	first := 0
	for _, name := range names {
		r := t.rows[name]
		traits := strings.Join(slices.Sorted(maps.Keys(r.traits)), "|")
		fmt.Fprintf(out, "{%q, %d, %d, %s, %d, %d},\n", name, first, len(r.forms), cmp.Or(traits, "0"), r.generalLatency, r.vectorLatency)
		first += len(r.forms)
	}
	var layouts []string
	out.WriteString("}\n\nvar forms = [...]form{\n")
	for _, name := range names {
		for _, f := range t.rows[name].forms {
			layout := strings.Join(f.fields, ", ")
			if !slices.Contains(layouts, layout) {
				layouts = append(layouts, layout)
			}
			fmt.Fprintf(out, "{%#08x, %s, signature{%s}, %d}, // %s\n",
				f.bits, cmp.Or(strings.Join(f.features, "|"), "0"), strings.Join(f.shapes, ", "), slices.Index(layouts, layout), name)
		}
	}
	out.WriteString("}\n\nvar layouts = [...]layout{\n")
	for _, layout := range layouts {
		fmt.Fprintf(out, "{%s},\n", layout)
	}
	out.WriteString("}\n\n")
}
