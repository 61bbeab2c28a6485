package irgen

import (
	"fmt"
	"strings"

	"github.com/gollc/gollc/internal/ir"
)

const maxDepth = 3

// statements writes about n statements.
func (g *generator) statements(n int) {
	for range g.random.IntN(2*n + 1) {
		g.optional(g.statement)
	}
}

func (g *generator) statement() {
	g.depth++
	defer func() { g.depth-- }()
	switch kind := g.random.IntN(50); {
	case kind < 4:
		g.useMemory()
	case kind < 12 && g.has(Allocas):
		g.useVariable()
	case kind < 15 && g.has(Calls) && g.depth <= 2 && !g.foreign:
		g.callSmall()
	case kind < 42 || g.depth > maxDepth:
		g.offer(g.expression(g.anyType()))
	case kind < 46:
		g.branches()
	case kind < 48:
		g.loop()
	case g.has(Calls | ForeignCalls):
		g.call()
	}
}

func (g *generator) label(name string) {
	g.block = name
	g.lines = append(g.lines, name+":")
}

// edge is a way into a block, with the values for its phis.
type edge struct {
	from   string
	values []*value
}

// carriedTypes returns the types of a block's phis.
func (g *generator) carriedTypes(limit int) (types []ir.Type) {
	for range g.random.IntN(limit + 1) {
		g.optional(func() { types = append(types, g.anyType()) })
	}
	return types
}

// leave picks values for the phis at the end of an edge out of the current block.
func (g *generator) leave(types []ir.Type) (e edge) {
	g.apart(func(uint64) {
		for _, t := range types {
			e.values = append(e.values, g.operandOrConstant(t))
		}
	})
	e.from = g.block
	return e
}

// join starts a block with phis, and returns them with a function that gives them their edges.
func (g *generator) join(name string, types []ir.Type) (phis []*value, connect func(...edge)) {
	g.label(name)
	first := len(g.lines)
	for _, t := range types {
		phis = append(phis, g.emit(t, "phi %s", t))
	}
	return phis, func(edges ...edge) {
		for i := range phis {
			var pairs []string
			for _, e := range edges {
				pairs = append(pairs, fmt.Sprintf("[ %s, %%%s ]", e.values[i].text, e.from))
			}
			g.lines[first+i] += " " + strings.Join(pairs, ", ")
		}
	}
}

func (g *generator) offerAll(values []*value) {
	g.apart(func(uint64) {
		for _, x := range values {
			g.offer(x)
		}
	})
}

// branches writes an if, a switch or a computed goto. The first target may be the join itself.
func (g *generator) branches() {
	types, end := g.carriedTypes(3), g.fresh("join")
	targets := make([]string, choose(g, 2, 2, 2, 2, 3, 4, 7))
	for i := range targets {
		targets[i] = g.fresh("arm")
	}
	var edges []edge
	arms := targets
	if g.oneIn(2) {
		edges, targets[0], arms = append(edges, g.leave(types)), end, targets[1:]
	}
	switch {
	case len(targets) == 2:
		g.line("br %s, label %%%s, label %%%s", g.condition(ir.I1), targets[1], targets[0])
	case g.has(IndirectBranches) && g.oneIn(6):
		address := &value{t: ir.Ptr, text: fmt.Sprintf("blockaddress(@%s, %%%s)", g.name, targets[0])}
		for _, target := range targets[1:] {
			address = g.selection(g.condition(ir.I1), address, &value{t: ir.Ptr, text: fmt.Sprintf("blockaddress(@%s, %%%s)", g.name, target)})
		}
		g.line("indirectbr %s, [label %%%s]", address, strings.Join(targets, ", label %"))
	default:
		g.switchTo(targets)
	}
	for _, arm := range arms {
		g.label(arm)
		g.scope(func() {
			g.statements(choose(g, 0, 1, 2))
			edges = append(edges, g.leave(types))
		})
		g.line("br label %%%s", end)
	}
	phis, connect := g.join(end, types)
	connect(edges...)
	g.offerAll(phis)
}

// switchTo ends the block with a switch whose default is the first target.
func (g *generator) switchTo(targets []string) {
	t, count := choose(g, ir.I8, ir.I32, ir.I32, ir.I64), len(targets)-1+choose(g, 0, 0, 3, 12)
	first, stride := choose(g, 0, 0, 1, -3, 120), choose(g, 1, 1, 1, 2, 5, 1001)
	x := g.binary("add", g.binary("mul", g.below(t, count+2), g.integer(t, stride)), g.integer(t, first))
	var cases strings.Builder
	for i := range count {
		target := choose(g, targets[1:]...)
		if i < len(targets)-1 {
			target = targets[i+1]
		}
		cases.WriteString(g.format(" %s, label %%%s", g.integer(t, first+i*stride), target))
	}
	g.line("switch %s, label %%%s [%s ]", x, targets[0], cases.String())
}

// loop writes a counted loop in two halves. Its test is at the top or the bottom, it may break in
// the middle, and it is irreducible if it may also be entered there.
func (g *generator) loop() {
	counter := g.palette[0]
	types := g.carriedTypes(choose(g, 3, 3, 20))
	head, middle, end := g.fresh("head"), g.fresh("middle"), g.fresh("end")
	isIrreducible, testsAtTop, breaks := g.oneIn(4), g.oneIn(2), g.oneIn(3)
	limit := g.below(counter, 5)
	counted := func(e edge, count *value) edge { return edge{e.from, append([]*value{count}, e.values...)} }
	withCounter := append([]ir.Type{counter}, types...)

	entry := counted(g.leave(types), g.integer(counter, 0))
	var intoMiddle, exits []edge
	if isIrreducible {
		intoMiddle = append(intoMiddle, entry)
		g.line("br %s, label %%%s, label %%%s", g.condition(ir.I1), head, middle)
	} else {
		g.line("br label %%%s", head)
	}
	exitUnless := func(goesOn *value, next string) {
		exits = append(exits, g.leave(types))
		g.line("br %s, label %%%s, label %%%s", goesOn, next, end)
	}

	phis, connectHead := g.join(head, withCounter)
	g.scope(func() {
		g.offerAll(phis)
		if body := g.fresh("body"); testsAtTop {
			exitUnless(g.compare("icmp ult", phis[0], limit), body)
			g.label(body)
		}
		g.statements(2)
		intoMiddle = append(intoMiddle, counted(g.leave(types), phis[0]))
	})
	if breaks {
		exitUnless(g.condition(ir.I1), middle)
	} else {
		g.line("br label %%%s", middle)
	}

	phis, connect := g.join(middle, withCounter)
	connect(intoMiddle...)
	next := g.binary("add nuw nsw", phis[0], g.integer(counter, 1))
	var back edge
	g.scope(func() {
		g.offerAll(phis)
		g.statements(2)
		back = counted(g.leave(types), next)
	})
	connectHead(entry, back)
	if testsAtTop {
		g.line("br label %%%s", head)
	} else {
		exits = append(exits, edge{back.from, back.values[1:]})
		g.line("br %s, label %%%s, label %%%s", g.compare("icmp sle", next, limit), head, end)
	}

	phis, connect = g.join(end, types)
	connect(exits...)
	g.offerAll(phis)
}
