package view

import (
	"fmt"
	"html"
	"slices"

	"github.com/gollc/gollc/internal/ir"
)

// Sizes in pixels. charWidth suits the font of page.css.
const (
	charWidth  = 6.7
	maxChars   = 34
	nodeHeight = 20
	rowHeight  = 42
	gap        = 12
)

// box is a node's place in its block's picture.
type box struct {
	label    string
	row      int
	x, width float64
}

func (b *box) middle() float64 { return b.x + b.width/2 }
func (b *box) top() int        { return b.row*rowHeight + 1 }

// layOut puts each node in the row below its lowest operand, and then lowers a node that has no
// operands to just above its first user. A row keeps the block's order. Edges between blocks and
// round loops are not drawn: the labels name those operands.
func (b *Block) layOut() (boxes map[ir.Value]*box, edges []Edge, width float64, height int) {
	boxes = map[ir.Value]*box{}
	firstUser := map[ir.Value]int{}
	pending := b.Edges
	for _, node := range b.Nodes {
		place := &box{label: node.Text}
		if runes := []rune(node.Text); len(runes) > maxChars {
			place.label = string(runes[:maxChars-1]) + "…"
		}
		place.width = charWidth*float64(len([]rune(place.label))) + gap
		for ; len(pending) > 0 && pending[0].to == node.value; pending = pending[1:] {
			if operand := boxes[pending[0].from]; operand != nil {
				place.row, edges = max(place.row, operand.row+1), append(edges, pending[0])
			}
		}
		boxes[node.value] = place
	}
	rows := 1
	for _, e := range edges {
		if row, ok := firstUser[e.from]; !ok || boxes[e.to].row < row {
			firstUser[e.from] = boxes[e.to].row
		}
		rows = max(rows, boxes[e.to].row+1)
	}
	ends := make([]float64, rows+1)
	for i, node := range b.Nodes {
		place := boxes[node.value]
		if i == len(b.Nodes)-1 && i > 0 && place.row == 0 {
			place.row = rows // the terminator comes last
		} else if place.row == 0 {
			place.row = max(firstUser[node.value]-1, 0)
		}
		place.x = ends[place.row]
		ends[place.row] += place.width + gap
		height = max(height, place.top()+nodeHeight+1)
	}
	width = slices.Max(ends)
	for _, place := range boxes {
		place.x += (width - ends[place.row] + gap) / 2
	}
	return boxes, edges, width, height
}

func (b *Block) appendSVG(out []byte) []byte {
	boxes, edges, width, height := b.layOut()
	out = fmt.Appendf(out, "<figure><figcaption>%s</figcaption><svg width=\"%.0f\" height=\"%d\">\n", html.EscapeString(b.Name), width, height)
	for _, e := range edges {
		from, to := boxes[e.from], boxes[e.to]
		y1, y2 := from.top()+nodeHeight, to.top()
		// An edge that skips rows swings out, so that it does not hide behind the nodes between.
		swing := float64(min(to.row-from.row-1, 1)) * (from.width/2 + 4*gap)
		out = fmt.Appendf(out, "<path d=\"M%.0f %d C%.0f %d %.0f %d %.0f %d\"/>\n",
			from.middle(), y1, from.middle()+swing, y1+gap, to.middle()+swing, y2-gap, to.middle(), y2)
	}
	for _, node := range b.Nodes {
		place := boxes[node.value]
		out = fmt.Appendf(out, `<g%s transform="translate(%.0f %d)"><title>%s</title><rect width="%.0f" height="%d" rx="5"/><text x="%d" y="14">%s</text></g>`+"\n",
			originAttribute(node.Origin), place.x, place.top(), html.EscapeString(node.Text), place.width, nodeHeight, gap/2, html.EscapeString(place.label))
	}
	return append(out, "</svg></figure>\n"...)
}
