// Package callgraph answers questions about how a module's globals refer to one another: which are needed,
// which functions call each other in a cycle, and in what order they can be taken bottom-up. No walk recurses.
package callgraph

import "github.com/gollc/gollc/internal/ir"

// Edges returns the functions that one calls.
type Edges func(ir.GlobalID) []ir.GlobalID

type frame struct {
	node ir.GlobalID
	rest []ir.GlobalID
}

// search walks depth first from each of the roots, and tells of each node as it is entered and left, and of
// each edge once its target has been entered and, unless it is an ancestor, left.
func search(size int, roots []ir.GlobalID, edges Edges, enter, leave func(ir.GlobalID), cross func(from, to ir.GlobalID)) {
	entered := make([]bool, size)
	for stack := []frame{{rest: roots}}; len(stack) > 0; {
		top := &stack[len(stack)-1]
		switch {
		case len(top.rest) == 0:
			if stack = stack[:len(stack)-1]; len(stack) > 0 {
				leave(top.node)
			}
		case !entered[top.rest[0]]:
			next := top.rest[0]
			entered[next] = true
			enter(next)
			stack = append(stack, frame{next, edges(next)})
		default:
			if len(stack) > 1 {
				cross(top.node, top.rest[0])
			}
			top.rest = top.rest[1:]
		}
	}
}

// Components gives each node that the roots lead to a number from 1, which it shares with those that it
// both leads to and is reached from. This is Tarjan's algorithm.
func Components(size int, roots []ir.GlobalID, edges Edges) []uint32 {
	component, order, low := make([]uint32, size), make([]uint32, size), make([]uint32, size)
	var open []ir.GlobalID
	count := uint32(0)
	search(size, roots, edges, func(node ir.GlobalID) {
		count++
		order[node], low[node], open = count, count, append(open, node)
	}, func(node ir.GlobalID) {
		for low[node] == order[node] && component[node] == 0 {
			component[open[len(open)-1]], open = order[node], open[:len(open)-1]
		}
	}, func(from, to ir.GlobalID) {
		if component[to] == 0 {
			low[from] = min(low[from], low[to])
		}
	})
	return component
}

// Postorder lists the nodes that the roots lead to, each after those that it leads to but for the edges that close cycles.
func Postorder(size int, roots []ir.GlobalID, edges Edges) (order []ir.GlobalID) {
	search(size, roots, edges, func(ir.GlobalID) {}, func(node ir.GlobalID) { order = append(order, node) }, func(_, _ ir.GlobalID) {})
	return order
}
