package instcombine

import "github.com/gollc/gollc/internal/ir"

// extractOfCast is extractelement (cast x), i  =>  cast (extractelement x, i). It starts from the
// cast, so that its users are inspected once and rewritten together.
func (c *Combiner) extractOfCast(cast ir.Value) ir.Value {
	const name = "extract-of-cast"
	n := *c.Node(cast)
	if !n.Type.IsVector() || n.Op == ir.OpBitcast {
		return ir.NoValue
	}
	extracts, why := 0, ""
	for user := range c.Uses(cast) {
		if c.Op(user) != ir.OpExtractElement {
			why = "the cast has a user that is not an extract"
			continue
		}
		extracts++
		if !c.IsConstant(c.Arg(user, 1)) && c.Node(user).Block != n.Block {
			why = "an extract with a variable index is in another block"
		}
	}
	switch {
	case extracts == 0:
		return ir.NoValue
	case why != "":
		return c.Keep(name, why)
	case extracts > 1 && n.Op != ir.OpSExt && n.Op != ir.OpZExt && n.Op != ir.OpFPExt:
		return c.Keep(name, "only an extension is cheap enough to repeat for each lane")
	case !c.Fire("extract-of-cast"):
		return ir.NoValue
	}
	x := c.Arg(cast, 0)
	for c.NumUses(cast) > 0 {
		extract := c.FirstUser(cast)
		b := c.BuilderBefore(extract)
		lane := b.Emit(n.Op, n.Type.Elem(), n.Aux, b.Emit(ir.OpExtractElement, c.Type(x).Elem(), 0, x, c.Arg(extract, 1)))
		c.Node(lane).Flags = n.Flags
		c.Replace(extract, lane)
	}
	return cast
}

// laneIndex returns an index that is a constant within a vector of fixed length.
func (c *Combiner) laneIndex(vector ir.Type, index ir.Value) (int, bool) {
	i, ok := c.ConstBits(index)
	return int(i), ok && !vector.IsScalable() && i < uint64(vector.Lanes())
}

// maxChain bounds how many inserts are looked through in one step.
const maxChain = 16

func (c *Combiner) simplifyExtractElement(extract ir.Value) ir.Value {
	vector := c.Arg(extract, 0)
	if c.Op(vector).IsCast() && c.Touched(extract) && c.NumUses(vector) <= maxChain {
		c.Push(vector) // this extract may be the last that it was waiting for
	}
	lane, ok := c.laneIndex(c.Type(vector), c.Arg(extract, 1))
	if !ok {
		return ir.NoValue
	}
	if found := c.sourceOf(vector, lane, true); found.lane < 0 && c.Fire("extract-known-lane") {
		return found.v
	}
	return ir.NoValue
}

func (c *Combiner) simplifyInsertElement(insert ir.Value) ir.Value {
	vector, element, index := c.Arg(insert, 0), c.Arg(insert, 1), c.Arg(insert, 2)
	// insert v, (extract v, i), i  =>  v
	if c.Op(element) == ir.OpExtractElement && c.Arg(element, 0) == vector && c.Arg(element, 1) == index && c.Fire("insert-unchanged") {
		return vector
	}
	// insert (insert v, a, i), b, i  =>  insert v, b, i
	if c.Op(vector) == ir.OpInsertElement && c.Arg(vector, 2) == index && c.Fire("insert-overwritten") {
		c.SetOperand(insert, 0, c.Arg(vector, 0))
		return insert
	}
	t := c.Type(insert)
	lane, ok := c.laneIndex(t, index)
	if !ok || !c.IsConstant(vector) || !c.IsConstant(element) || t.Lanes() > maxChain {
		return ir.NoValue
	}
	return c.foldLanes(t, func(i int) ir.Value {
		if i == lane {
			return element
		}
		return c.Member(vector, i)
	})
}

// foldLanes makes a constant vector, if each lane is a number or undefined.
func (c *Combiner) foldLanes(t ir.Type, laneAt func(int) ir.Value) ir.Value {
	c.values = c.values[:0]
	for i := range t.Lanes() {
		lane := laneAt(i)
		if c.Op(lane) != ir.OpConst && !c.IsUndefined(lane) {
			return ir.NoValue
		}
		c.values = append(c.values, lane)
	}
	if !c.Fire("fold-vector") {
		return ir.NoValue
	}
	return c.Aggregate(t, c.values)
}

func (c *Combiner) simplifyShuffle(shuffle ir.Value) ir.Value {
	t, x, y := c.Type(shuffle), c.Arg(shuffle, 0), c.Arg(shuffle, 1)
	if t.IsScalable() {
		return ir.NoValue
	}
	if c.IsConstant(x) && c.IsConstant(y) {
		return c.foldLanes(t, func(i int) ir.Value { return c.sourceOf(shuffle, i, true).v })
	}
	for side, input := range [...]ir.Value{x, y} {
		if isIdentity(c.Indices(shuffle), side*t.Lanes(), c.Type(input).Lanes()) && c.Fire("shuffle-identity") {
			return input
		}
	}
	return ir.NoValue
}
