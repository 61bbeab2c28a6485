package instcombine

import (
	"slices"

	"github.com/gollc/gollc/internal/analysis"
	"github.com/gollc/gollc/internal/ir"
)

// Work moves across a phi in whichever direction leaves less of it, and never round a loop.

// Limits that keep the cost of a phi in proportion to its size.
const (
	maxEdges     = 32
	maxPhiSearch = 8 // the earlier phis of a block that are compared with one
)

func (c *Combiner) combinePhi(phi ir.Value) ir.Value {
	if len(c.Args(phi)) > maxEdges || len(c.Args(phi)) == 0 {
		return ir.NoValue
	}
	return c.first(phi, (*Combiner).decideOnEdges, (*Combiner).mergePhis, (*Combiner).phiOfCondition, (*Combiner).factorEdges, (*Combiner).phiWeb)
}

// decideOnEdges takes the arm of a select, or the value of a condition, that the branch into the block implies.
func (c *Combiner) decideOnEdges(phi ir.Value) ir.Value {
	for i, v := range c.Args(phi) {
		condition := v
		if c.Op(v) == ir.OpSelect {
			condition = c.Arg(v, 0)
		}
		if c.Type(condition) != ir.I1 || c.IsConstant(condition) || condition == v && c.HasOneUse(v) {
			continue
		}
		facts := analysis.Facts{Func: c.Func}
		facts.AssumeEdge(c.branchInto(c.Block(c.At).Preds[i]))
		if !facts.HasConditions() {
			continue
		}
		if truth, ok := facts.Truth(condition); ok && isOnlyEdge(c.Block(c.At).Preds, i) && c.Fire("decide-on-edge") {
			switch {
			case condition == v:
				c.SetOperand(phi, i, c.Bool(truth))
			case truth:
				c.SetOperand(phi, i, c.Arg(v, 1))
			default:
				c.SetOperand(phi, i, c.Arg(v, 2))
			}
			return phi
		}
	}
	return ir.NoValue
}

// isOnlyEdge reports whether no other of the edges comes from where the i-th does. Phis must agree on such twins.
func isOnlyEdge(preds []ir.Edge, i int) bool {
	return !slices.ContainsFunc(preds, func(other ir.Edge) bool { return other.Block == preds[i].Block && other != preds[i] })
}

func (c *Combiner) mergePhis(phi ir.Value) ir.Value {
	other := c.Prev(phi)
	agree := func(a, b ir.Value) bool { return a == b || a == phi && b == other }
	for range maxPhiSearch {
		if other == ir.NoValue {
			break
		}
		if c.Type(other) == c.Type(phi) && slices.EqualFunc(c.Args(phi), c.Args(other), agree) && c.Fire("merge-phis") {
			c.Merge(other, phi)
			return other
		}
		other = c.Prev(other)
	}
	return ir.NoValue
}

// phiWeb finds phis that only pass one value among themselves.
func (c *Combiner) phiWeb(phi ir.Value) ir.Value {
	var buffer [maxPhiSearch]ir.Value
	web, only := append(buffer[:0], phi), ir.NoValue
	var hasUndef, hasPoison bool
	for i := 0; i < len(web); i++ {
		for _, arg := range c.Args(web[i]) {
			switch {
			case arg == only || slices.Contains(web, arg):
			case c.Op(arg) == ir.OpUndef:
				hasUndef = true
			case c.Op(arg) == ir.OpPoison:
				hasPoison = true
			case c.Op(arg) == ir.OpPhi && len(web) < cap(web) && len(c.Args(arg)) <= maxEdges:
				web = append(web, arg)
			case only != ir.NoValue:
				return ir.NoValue
			default:
				only = arg
			}
		}
	}
	// A phi that the value does not dominate may hold what it was on an earlier trip round a loop.
	mayBeStale := func(member ir.Value) bool { return !c.dominatesBlock(only, c.Node(member).Block) }
	if only == ir.NoValue || hasUndef && !analysis.IsDefined(c.Func, only) ||
		(hasUndef || hasPoison) && slices.ContainsFunc(web, mayBeStale) || !c.Fire("phi-of-one-value") {
		return ir.NoValue
	}
	return only
}

// dominatesBlock reports whether v is at hand where b starts.
func (c *Combiner) dominatesBlock(v ir.Value, b ir.Block) bool {
	n := c.Node(v)
	return n.Block == ir.NoBlock || n.Block != b && !n.Op.IsTerminator() && c.dominance().Dominates(n.Block, b)
}

// branchInto returns the edge out of a branch from which alone an edge into a block is reached.
func (c *Combiner) branchInto(e ir.Edge) ir.Edge {
	for range 2 {
		if b := c.Block(e.Block); len(b.Succs) == 1 && len(b.Preds) == 1 {
			e = b.Preds[0]
		}
	}
	return e
}

// phiOfCondition recognises a phi that repeats the condition of the branch before it.
func (c *Combiner) phiOfCondition(phi ir.Value) ir.Value {
	preds := c.Block(c.At).Preds
	if len(preds) != 2 || c.Type(phi) != ir.I1 || !c.areOpposite(c.Arg(phi, 0), c.Arg(phi, 1)) || !c.IsConstant(c.Arg(phi, 0)) {
		return ir.NoValue
	}
	first, second := c.branchInto(preds[0]), c.branchInto(preds[1])
	branch, place := c.Terminator(first.Block), c.afterPhis(phi)
	if first.Block != second.Block || c.Op(branch) != ir.OpCondBr || c.Op(place).IsPad() || c.Node(c.Arg(branch, 0)).Block == c.At || !c.Fire("phi-of-condition") {
		return ir.NoValue
	}
	if c.IsZero(c.Arg(phi, 0)) == (first.Index == 1) {
		return c.Arg(branch, 0)
	}
	c.Before = place
	return c.Apply(ir.OpXor, c.Arg(branch, 0), c.Bool(true))
}

// factorEdges is phi (op a, x), (op b, x)  =>  op (phi a, b), x.
func (c *Combiner) factorEdges(phi ir.Value) ir.Value {
	incoming := c.Args(phi)
	model, position := incoming[0], -1
	if len(incoming) < 2 || c.Op(model) != c.Op(incoming[1]) {
		return ir.NoValue
	}
	c.values = c.values[:0]
	for i, v := range incoming {
		at, other := c.difference(model, v)
		if v != model && (at < 0 || position >= 0 && at != position) || !c.usedOnlyBy(v, phi, i) {
			return ir.NoValue
		}
		c.values, position = append(c.values, other), max(position, at)
	}
	if position < 0 || c.Op(model) == ir.OpFreeze {
		return ir.NoValue
	}
	for i, v := range c.values {
		if v == ir.NoValue {
			c.values[i] = c.Arg(model, position)
		}
		// A constant or the address of a variable would have to be put in a register.
		if c.IsConstant(c.values[i]) || c.Op(c.values[i]) == ir.OpAlloca || !c.isForward(c.Block(c.At).Preds[i].Block, c.At) {
			return ir.NoValue
		}
	}
	n, from, place := *c.Node(model), c.Type(c.values[0]), c.afterPhis(phi)
	changesWidth := from.IsInt() && n.Type.IsInt() && from != n.Type && !from.IsVector() && n.Op != ir.OpICmp
	if changesWidth && !c.isBetterWidth(n.Type.Bits(), from.Bits()) ||
		from == ir.Token || from == ir.AMX || c.Op(place).IsPad() || !c.Fire("factor-edges") {
		return ir.NoValue
	}
	for _, v := range incoming {
		n.Flags &= c.Node(v).Flags
		n.Origin = c.UnitedOrigin(n.Origin, c.Node(v).Origin)
	}
	joined := c.Emit(ir.OpPhi, from, 0, c.values...)
	c.values = append(c.values[:0], c.Args(model)...)
	c.values[position], c.Before, c.Origin = joined, place, n.Origin
	return c.Make(n.Op, n.Flags, n.Type, n.Aux, c.values...)
}

// intoPhi is op (phi a, b), k  =>  phi (op a, k), (op b, k), if all but one of those simplify.
func (c *Combiner) intoPhi(v ir.Value) ir.Value {
	n, args := *c.Node(v), c.Args(v)
	var phi ir.Value
	for _, arg := range args {
		switch {
		case c.IsConstant(arg):
		case c.Op(arg) != ir.OpPhi || !c.HasOneUse(arg) || phi != ir.NoValue && c.Node(arg).Block != c.Node(phi).Block:
			return ir.NoValue
		default:
			phi = arg
		}
	}
	if phi == ir.NoValue || len(c.Args(phi)) > maxEdges || n.Op.IsCast() { // castIntoPhi decides on casts
		return ir.NoValue
	}
	block, costly, saved := c.Node(phi).Block, -1, *c.Facts()
	defer func() { *c.Facts() = saved }()
	operandsOn := func(edge int) (operands [3]ir.Value) {
		for i, arg := range args {
			operands[i] = arg
			if !c.IsConstant(arg) {
				operands[i] = c.Arg(arg, edge)
			}
		}
		return operands
	}
	c.values = c.values[:0]
	for i, edge := range c.Block(block).Preds {
		*c.Facts() = analysis.Facts{Func: c.Func}
		if isOnlyEdge(c.Block(block).Preds, i) {
			c.Facts().AssumeEdge(edge)
		}
		operands := operandsOn(i)
		result := c.simplified(n, operands[:len(args)]...)
		c.values = append(c.values, result)
		if result != ir.NoValue {
			continue
		}
		mayMove := (n.Block == block || n.Op == ir.OpICmp) && (c.IsSpeculatable(v) || c.alwaysRuns(v, phi))
		if costly >= 0 || !mayMove || c.whyNoCastOnEdge(edge.Block, block) != "" {
			return ir.NoValue
		}
		costly = i
	}
	if len(c.values) < 2 || !c.Fire("into-phi") {
		return ir.NoValue
	}
	if costly >= 0 {
		b, operands := c.BuilderBefore(c.Terminator(c.Block(block).Preds[costly].Block)), operandsOn(costly)
		b.Origin = n.Origin
		c.values[costly] = b.Emit(n.Op, n.Type, n.Aux, operands[:len(args)]...)
		c.Node(c.values[costly]).Flags = n.Flags
	}
	b := c.BuilderBefore(phi)
	return b.Emit(ir.OpPhi, n.Type, 0, c.values...)
}

// alwaysRuns reports whether v runs whenever phi does, as far as a short search shows.
func (c *Combiner) alwaysRuns(v, phi ir.Value) bool {
	for range maxPhiSearch {
		if phi = c.Next(phi); phi == v || phi == ir.NoValue || !c.Op(phi).IsPure() {
			break
		}
	}
	return phi == v
}
