package main

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// words holds the vocabularies.
type words struct {
	entries map[string][]string // by vocabulary, as Go
	current string
	newer   bool
	next    uint32
}

func (w *words) read(line []string, indented bool) {
	if w.entries == nil {
		w.entries = map[string][]string{}
	}
	if !indented {
		w.current, w.newer = line[0], slices.Contains(line, "newer")
		return
	}
	for _, entry := range line {
		name, value, given := strings.Cut(entry, "=")
		if given {
			w.next = wordValue(value)
		}
		w.entries[w.current] = append(w.entries[w.current], fmt.Sprintf("{%q, %#x, %t}", name, w.next, w.newer))
		w.next++
	}
}

// wordValue packs op0.op1.CRn.CRm.op2, or as many of the last of those as are given.
func wordValue(text string) (value uint32) {
	fields := strings.Split(text, ".")
	widths := []int{2, 3, 4, 4, 3}
	for i, field := range fields {
		value = value<<widths[len(widths)-len(fields)+i] | number(field, 10)
	}
	return value
}

func (w *words) render(out *bytes.Buffer) {
	out.WriteString("var vocabularies = [listStep][]word{\n")
	for _, name := range slices.Sorted(maps.Keys(w.entries)) {
		fmt.Fprintf(out, "%s: {\n", name)
		for line := range slices.Chunk(w.entries[name], 4) {
			fmt.Fprintf(out, "%s,\n", strings.Join(line, ", "))
		}
		out.WriteString("},\n")
	}
	out.WriteString("}\n")
}
