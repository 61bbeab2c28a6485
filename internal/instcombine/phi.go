package instcombine

import (
	"github.com/gollc/gollc/internal/analysis"
	"github.com/gollc/gollc/internal/ir"
)

// Two rewrites move casts across phis in opposite directions. They never undo each other, because
// castIntoPhi allows at most one edge with a real cast and shrinkPhi wants at least two.

// maxEqualCasts bounds how many casts of one phi are folded together.
const maxEqualCasts = 8

// castIntoPhi is cast (phi a, b, ...)  =>  phi (cast a), (cast b), ...
func (c *Combiner) castIntoPhi(cast ir.Value) ir.Value {
	const name = "cast-into-phi"
	n, phi := *c.Node(cast), c.Arg(cast, 0)
	if from := c.Type(phi); from.IsInt() && n.Type.IsInt() && !from.IsVector() && !n.Type.IsVector() && !c.isBetterWidth(from.Bits(), n.Type.Bits()) {
		return c.Keep(name, "the phi's type would get worse")
	}
	if c.NumUses(phi) > maxEqualCasts {
		return c.Keep(name, "the phi has other users")
	}
	for user := range c.Uses(phi) {
		other := c.Node(user)
		if other.Op != n.Op || other.Type != n.Type {
			return c.Keep(name, "the phi has other users")
		}
		n.Flags &= other.Flags
	}
	costly := -1
	c.values = c.values[:0]
	for i, incoming := range c.Args(phi) {
		free := c.castForFree(n, incoming)
		c.values = append(c.values, free)
		if free != ir.NoValue {
			continue
		}
		if costly >= 0 {
			return c.Keep(name, "more than one edge needs a cast")
		}
		costly = i
	}
	block := c.Node(phi).Block
	if costly >= 0 {
		if why := c.whyNoCastOnEdge(c.Block(block).Preds[costly].Block, block); why != "" {
			return c.Keep(name, why)
		}
	}
	if !c.Fire("cast-into-phi") {
		return ir.NoValue
	}
	if costly >= 0 {
		b := c.BuilderBefore(c.Terminator(c.Block(block).Preds[costly].Block))
		c.values[costly] = b.Emit(n.Op, n.Type, n.Aux, c.Arg(phi, costly))
		c.Node(c.values[costly]).Flags = n.Flags
	}
	b := c.BuilderBefore(phi)
	folded := b.Emit(ir.OpPhi, n.Type, 0, c.values...)
	c.SetName(folded, c.Name(phi))
	for c.NumUses(phi) > 0 {
		c.Replace(c.FirstUser(phi), folded)
	}
	return cast
}

// whyNoCastOnEdge says why a cast may not go at the end of from, or returns "".
func (c *Combiner) whyNoCastOnEdge(from, to ir.Block) string {
	if c.Op(c.Terminator(from)) != ir.OpBr {
		return "the cast would also run on other paths"
	}
	if !c.Reachable(from) {
		return "the edge is unreachable"
	}
	if !c.isForward(from, to) {
		return "the cast would go round a loop"
	}
	return ""
}

func (c *Combiner) isForward(from, to ir.Block) bool {
	return c.Reachable(from) && c.dominance().RPOIndex(from) < c.dominators.RPOIndex(to)
}

func (c *Combiner) dominance() *analysis.Dominators {
	if !c.dominated {
		c.dominators.Compute(c.Func)
		c.dominated = true
	}
	return &c.dominators
}

// isBetterWidth reports whether a value should change from one integer width to another.
func (c *Combiner) isBetterWidth(from, to int) bool {
	native := func(bits int) bool { return bits == 1 || c.Module.Layout.IsNativeInt(bits) }
	switch {
	case native(to):
		return true
	case isCommonWidth(to):
		return to < from || !native(from)
	}
	return to < from && !native(from) && !isCommonWidth(from)
}

func isCommonWidth(bits int) bool { return bits == 8 || bits == 16 || bits == 32 }

// shrinkPhi is phi (zext a), (zext b), C  =>  zext (phi a, b, trunc C).
func (c *Combiner) shrinkPhi(phi ir.Value) ir.Value {
	narrow, extensions, constantBits := ir.Void, 0, uint64(0)
	for _, incoming := range c.Args(phi) {
		switch n := c.Node(incoming); {
		case n.Op == ir.OpConst:
			constantBits |= n.Aux
		case n.Op != ir.OpZExt || n.Block == ir.NoBlock || narrow != ir.Void && c.Type(c.Arg(incoming, 0)) != narrow:
			return ir.NoValue
		default:
			narrow = c.Type(c.Arg(incoming, 0))
			extensions++
		}
	}
	if extensions < 2 || extensions == len(c.Args(phi)) || constantBits&^narrow.Mask() != 0 {
		return ir.NoValue
	}
	// Every use of the extensions must be one of the phi's, so that they die.
	c.values = c.values[:0]
	for i, incoming := range c.Args(phi) {
		if c.Op(incoming) == ir.OpConst {
			c.values = append(c.values, c.Const(narrow, c.Node(incoming).Aux))
			continue
		}
		c.values = append(c.values, c.Arg(incoming, 0))
		if !c.usedOnlyBy(incoming, phi, i) {
			return c.Keep("shrink-phi", "an extension has other users")
		}
	}
	place := c.afterPhis(phi)
	if c.Op(place).IsPad() || !c.Fire("shrink-phi") {
		return ir.NoValue
	}
	shrunk := c.Emit(ir.OpPhi, narrow, 0, c.values...)
	c.Before = place
	return c.Emit(ir.OpZExt, c.Type(phi), 0, shrunk)
}

// afterPhis returns the first instruction of phi's block that is not a phi. It resumes its last
// search, so that shrinking all the phis of a block takes linear time.
func (c *Combiner) afterPhis(phi ir.Value) ir.Value {
	if c.Node(c.lastPhi).Block != c.Node(phi).Block {
		c.lastPhi = phi
	}
	for c.Op(c.Next(c.lastPhi)) == ir.OpPhi {
		c.lastPhi = c.Next(c.lastPhi)
	}
	return c.Next(c.lastPhi)
}

// usedOnlyBy reports whether v, the i-th argument of user, has no other user. Of all the arguments
// that are v, only the newest use walks the list.
func (c *Combiner) usedOnlyBy(v, user ir.Value, i int) bool {
	newest := true
	for other, position := range c.Uses(v) {
		if other != user {
			return false
		}
		if newest && position != i {
			break
		}
		newest = false
	}
	return true
}
