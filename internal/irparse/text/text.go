// Package text reads the textual IR of LLVM 14 to 22.
//
// [Reader.Load] makes one serial pass, which reads the types and globals but only finds where each
// function's body and each metadata node lies. A position, and the handle of a node, is an offset
// into the text, counted from the unit's base; so reading a body never adds to a table.
//
// It checks syntax, names and the types that are written beside values. Faults are reported by
// panicking with an *ir.Error.
package text

import (
	"slices"
	"strings"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/ir/attr"
	"github.com/gollc/gollc/internal/ir/build"
)

const byteOrderMark = "\uFEFF"

// Reader reads one text, and holds the names that it defines. Once it is loaded, it is safe for
// concurrent use.
type Reader struct {
	*build.Unit
	src    string
	index  *attr.Index
	layout *ir.Layout // as the text states it

	types    symbols[ir.Type]
	globals  symbols[build.Symbol]
	groups   symbols[*attrGroup]
	metadata symbols[ir.MD]
	taken    map[blockName]int // an index into the function's TakenBlocks
	bodies   []body            // in the order of the text
	files    []ir.MD

	lineStarts []int // found when first needed
}

// NewReader returns a reader of src.
func NewReader(src string, u *build.Unit) *Reader {
	return &Reader{Unit: u, src: src, index: attr.Lookup(), taken: map[blockName]int{}}
}

// Load reads all but the bodies.
func (r *Reader) Load() {
	r.End, r.Nodes, r.Named = r.Base+ir.Pos(len(r.src)), r, map[string][]ir.MD{}
	if head := r.src[:min(4, len(r.src))]; strings.HasPrefix(head, "\xFF\xFE") || strings.HasPrefix(head, "\xFE\xFF") ||
		len(head) == 4 && (head[0]|head[2] == 0) != (head[1]|head[3] == 0) {
		panic(ir.Errorf(r.Base, "this file is in UTF-16; save it as UTF-8"))
	}
	p := r.newModuleParser()
	p.entities()
	p.checkTypes()
	p.resolve()
}

// start returns the offset of the first line.
func (r *Reader) start() int { return len(r.src) - len(strings.TrimPrefix(r.src, byteOrderMark)) }

// Locate finds the line of a position. It is not safe for concurrent use.
func (r *Reader) Locate(pos ir.Pos) build.Place {
	if r.src == "" {
		return build.Place{}
	}
	if r.lineStarts == nil {
		at := r.start()
		r.lineStarts = []int{at}
		for line := range strings.Lines(r.src[at:]) {
			at += len(line)
			if strings.HasSuffix(line, "\n") {
				r.lineStarts = append(r.lineStarts, at)
			}
		}
	}
	offset := max(min(int(pos-r.Base), len(r.src)), r.lineStarts[0])
	line, _ := slices.BinarySearch(r.lineStarts, offset+1)
	start := r.lineStarts[line-1]
	text, _, _ := strings.Cut(r.src[start:], "\n")
	return build.Place{Line: line, Column: offset - start + 1, Text: strings.Clone(strings.TrimSuffix(text, "\r"))}
}
