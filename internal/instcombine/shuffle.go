package instcombine

import (
	"slices"

	"github.com/gollc/gollc/internal/ir"
)

// An operation on lanes is done before a shuffle or an insert, or after it, whichever is shorter.

// identityOf returns the right operand with which an operation changes nothing, or NoValue.
func (c *Combiner) identityOf(op ir.Op, t ir.Type) ir.Value {
	switch op {
	case ir.OpAdd, ir.OpOr, ir.OpXor, ir.OpShl, ir.OpLShr, ir.OpAShr:
		return c.Zero(t)
	case ir.OpMul, ir.OpUDiv, ir.OpSDiv:
		return c.Const(t, 1)
	case ir.OpAnd:
		return c.SignedConst(t, -1)
	}
	return ir.NoValue
}

// planShuffled drafts a shuffle of two vectors, before the operations that made them if they are alike.
func (c *Combiner) planShuffled(a, b ir.Value, mask []int32, depth int) ir.Value {
	n, x, y := *c.Node(a), c.Args(a), c.Args(b)
	lanes := n.Type.Lanes()
	if n.Op == ir.OpShuffle && a == b && c.Type(x[0]).Lanes() <= maxLanes {
		var both [maxLanes]int32
		for i, source := range mask {
			both[i] = c.Indices(a)[int(source)%lanes]
		}
		if inner := c.Type(x[0]).Lanes(); isIdentity(both[:len(mask)], 0, inner) || isIdentity(both[:len(mask)], inner, inner) {
			return c.planShuffle(x[0], x[1], both[:len(mask)])
		}
	}
	switch isAlike := c.worksOnLanes(a) && c.worksOnLanes(b) && c.CanMerge(a, b); {
	case depth == 0:
		return c.planShuffle(a, b, mask)
	case isAlike:
		n.Flags &= c.Node(b).Flags
	case c.worksOnLanes(a) && x[0] == b && c.identityOf(n.Op, n.Type) != ir.NoValue:
		y = []ir.Value{b, c.identityOf(n.Op, n.Type)}
	case c.worksOnLanes(b) && y[0] == a && c.identityOf(c.Op(b), n.Type) != ir.NoValue:
		n, x = *c.Node(b), []ir.Value{a, c.identityOf(c.Op(b), n.Type)}
	default:
		return c.planShuffle(a, b, mask)
	}
	var operands [3]ir.Value
	for i := range x {
		if c.Type(x[i]) != c.Type(y[i]) {
			return c.planShuffle(a, b, mask)
		}
		operands[i] = c.planShuffled(x[i], y[i], mask, depth-1)
	}
	return c.plan(n.Op, n.Flags, ir.Vector(len(mask), n.Type.Elem()), n.Aux, operands[:len(x)]...)
}

// shuffleFirst is shuffle (op a, b), (op c, d)  =>  op (shuffle a, c), (shuffle b, d).
func (c *Combiner) shuffleFirst(shuffle ir.Value) ir.Value {
	t, a, b := c.Type(shuffle), c.Arg(shuffle, 0), c.Arg(shuffle, 1)
	lanes := c.Type(a).Lanes()
	if t.IsScalable() || t.Lanes() > lanes || lanes > maxLanes || !c.worksOnLanes(a) && !c.worksOnLanes(b) {
		return ir.NoValue
	}
	var mask [maxLanes]int32
	for i, source := range c.Indices(shuffle) {
		// A lane that may be anything takes a real one, which is safe to divide by.
		mask[i] = source
		if source < 0 || int(source) >= lanes && c.Op(b) == ir.OpPoison {
			mask[i] = int32(i)
		}
	}
	if slices.Max(mask[:]) < int32(lanes) {
		b = a
	}
	return c.fireIfShorter("shuffle-first", c.planShuffled(a, b, mask[:t.Lanes()], 2))
}

// shuffleLast is op (shuffle a, m), (shuffle b, m)  =>  shuffle (op a, b), m.
func (c *Combiner) shuffleLast(v ir.Value) ir.Value {
	n, args := *c.Node(v), c.Args(v)
	model := args[0]
	if c.Op(model) != ir.OpShuffle || len(args) < 2 || !c.worksOnLanes(v) || n.Op.IsDivision() || c.Type(c.Arg(model, 0)).Lanes() > 2*n.Type.Lanes() {
		return ir.NoValue
	}
	var operands [3]ir.Value
	lanes := c.Type(c.Arg(model, 0)).Lanes()
	for i, arg := range args {
		if c.Op(arg) != ir.OpShuffle || !slices.Equal(c.Indices(arg), c.Indices(model)) || c.Type(c.Arg(arg, 0)).Lanes() != lanes || int(slices.Max(c.Indices(arg))) >= lanes {
			return ir.NoValue
		}
		operands[i] = c.Arg(arg, 0)
	}
	t := ir.Vector(lanes, n.Type.Elem())
	return c.fireIfShorter("shuffle-last", c.plan(ir.OpShuffle, 0, n.Type, c.Node(model).Aux, c.plan(n.Op, n.Flags, t, n.Aux, operands[:len(args)]...), c.Poison(t)))
}

// selectToShuffle turns a choice by constant lanes into a shuffle.
func (c *Combiner) selectToShuffle(v ir.Value) ir.Value {
	condition, lanes := c.Arg(v, 0), c.Type(v).Lanes()
	if c.Op(condition) != ir.OpAggregate || lanes > maxLanes {
		return ir.NoValue
	}
	var mask [maxLanes]int32
	for i, lane := range c.Args(condition) {
		if c.Op(lane) != ir.OpConst {
			return ir.NoValue
		}
		mask[i] = int32(i + lanes*int(1-c.Node(lane).Aux))
	}
	return c.fireIfGains("select-to-shuffle", c.planShuffle(c.Arg(v, 1), c.Arg(v, 2), mask[:lanes]), 0)
}

// insertBeforeCast is insert (cast v), (cast x), i  =>  cast (insert v, x, i).
func (c *Combiner) insertBeforeCast(insert ir.Value) ir.Value {
	vector, element, index := c.Arg(insert, 0), c.Arg(insert, 1), c.Arg(insert, 2)
	if _, ok := c.laneIndex(c.Type(insert), index); !ok && c.isNumbers(index) && !c.Type(insert).IsScalable() {
		return c.fireIfShorter("spread-poison", c.Poison(c.Type(insert)))
	}
	op := c.Op(vector)
	if !op.IsCast() && op != ir.OpFNeg || op != c.Op(element) || !c.worksOnLanes(vector) || c.Type(c.Arg(vector, 0)).Elem() != c.Type(c.Arg(element, 0)) {
		return ir.NoValue
	}
	inner := c.plan(ir.OpInsertElement, 0, c.Type(c.Arg(vector, 0)), 0, c.Arg(vector, 0), c.Arg(element, 0), index)
	return c.fireIfShorter("insert-before-cast", c.plan(op, 0, c.Type(insert), 0, inner))
}
