package view

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/gollc/gollc/internal/ir"
)

// Graph is a DAG, a block at a time.
type Graph []Block

// Block holds its nodes in order, so that only a phi comes before an operand.
type Block struct {
	Name  string
	Nodes []Line
	Edges []Edge // to its nodes
}

// Edge leads from a value to its user.
type Edge struct{ from, to ir.Value }

// Draw gives the stage a graph. f is the function that its lines were printed from.
func (s *Stage) Draw(f *ir.Func) {
	current, heading := ir.NoBlock, "entry"
	var previous ir.Value
	for _, line := range s.Lines {
		v := line.value
		if v == ir.NoValue {
			if label, _, ok := strings.Cut(line.Text, ":"); ok && current != ir.NoBlock {
				heading = label
			}
			continue
		}
		if b := f.Node(v).Block; b != current {
			current, s.Graph = b, append(s.Graph, Block{Name: heading})
		}
		if v == previous {
			continue // a further line of one instruction
		}
		previous, line.Text = v, strings.TrimSpace(line.Text)
		block := &s.Graph[len(s.Graph)-1]
		block.Nodes = append(block.Nodes, line)
		for _, arg := range f.Args(v) {
			if !f.IsConstant(arg) && f.Op(arg) != ir.OpParam {
				block.Edges = append(block.Edges, Edge{arg, v})
			}
		}
	}
}

// Dot returns the last graph of the story in Graphviz's language, or "" if it has none.
func (s *Story) Dot() string {
	var graph Graph
	for _, stage := range s.Stages {
		if stage.Graph != nil {
			graph = stage.Graph
		}
	}
	if graph == nil {
		return ""
	}
	out := fmt.Appendf(nil, "digraph %s {\n\tnode [shape=box, style=rounded, fontname=monospace];\n", dotString(s.Function))
	for i, block := range graph {
		out = fmt.Appendf(out, "\tsubgraph cluster%d {\n\t\tlabel=%s;\n", i, dotString(block.Name))
		for _, node := range block.Nodes {
			out = fmt.Appendf(out, "\t\tn%d [label=%s];\n", node.value, dotString(node.Text))
		}
		out = append(out, "\t}\n"...)
	}
	for _, block := range graph {
		for _, e := range block.Edges {
			out = fmt.Appendf(out, "\tn%d -> n%d;\n", e.from, e.to)
		}
	}
	return string(out) + "}\n"
}

func dotString(text string) string {
	text = strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text)
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;").Replace(text) + `"`
}
