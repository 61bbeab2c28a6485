// Package view shows one function's way through the compiler: as a page with every stage side by
// side, and as a graph for Graphviz. Text from the input is always escaped.
package view

import (
	"strings"

	"github.com/gollc/gollc/internal/ir"
)

// Story is what happened to a function.
type Story struct {
	Function string
	Stages   []Stage
	Rewrites []Rewrite
}

// Rewrite is a rewrite that fired on an instruction.
type Rewrite struct {
	Name   string
	Origin ir.Origin
}

// Stage is the function as one stage left it.
type Stage struct {
	Name  string
	Lines []Line
	Graph Graph // nil unless the function is a DAG
}

// Line is a line of text, and the instruction of the input that it came from, or 0.
type Line struct {
	Text   string
	Origin ir.Origin
	value  ir.Value
}

// NewStage cuts a printed function into lines.
func NewStage(name, text string, trace ir.Trace) Stage {
	stage := Stage{Name: name}
	var mark ir.Mark
	offset := 0
	for line := range strings.Lines(text) {
		for ; len(trace) > 0 && trace[0].Offset <= offset; trace = trace[1:] {
			mark = trace[0]
		}
		offset += len(line)
		if label, _, ok := strings.Cut(line, "  ; preds = "); ok {
			line = strings.TrimRight(label, " ") // the comment would only widen the column
		}
		stage.Lines = append(stage.Lines, Line{strings.TrimSuffix(line, "\n"), mark.Origin, mark.Value})
	}
	return stage
}
