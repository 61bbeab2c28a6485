package instcombine

import (
	"slices"

	"github.com/gollc/gollc/internal/analysis"
	"github.com/gollc/gollc/internal/analysis/alias"
	"github.com/gollc/gollc/internal/ir"
)

// Two addresses with a common base differ by a sum, which decides their comparison and their difference.

// distance is one address minus another: the difference of two bases, plus a sum.
type distance struct {
	sum
	bases [2]ir.Value
	flags ir.Flags // that all the steps have
}

const maxAddressSteps = 3

// distanceOf takes as many steps from each address as lead to a common base, or else one.
func (c *Combiner) distanceOf(a, b ir.Value) (d distance, ok bool) {
	var buffer [2][maxAddressSteps + 1]ir.Value
	var chains [2][]ir.Value
	for i, v := range [...]ir.Value{a, b} {
		chains[i] = append(buffer[i][:0], v)
		for len(chains[i]) <= maxAddressSteps && alias.IsLinear(c.Func, v) {
			v = c.Arg(v, 0)
			chains[i] = append(chains[i], v)
		}
	}
	steps := [...]int{min(len(chains[0])-1, 1), min(len(chains[1])-1, 1)}
	if i := slices.IndexFunc(chains[0], func(v ir.Value) bool { return slices.Contains(chains[1], v) }); i >= 0 {
		steps = [...]int{i, slices.Index(chains[1], chains[0][i])}
	}
	t := c.Module.IndexType(c.Type(a))
	d = distance{sum{Combiner: c, t: t}, [...]ir.Value{chains[0][steps[0]], chains[1][steps[1]]}, ^ir.Flags(0)}
	if steps == [2]int{} || !isNarrow(t) || t.Bits() != c.Module.BitsOf(c.Type(a)) {
		return d, false
	}
	for side, sign := range [...]int64{1, -1} {
		for _, gep := range chains[side][:steps[side]] {
			d.flags &= c.Node(gep).Flags
			for index, bytes := range alias.Terms(c.Func, gep) {
				if index == ir.NoValue {
					d.constant += uint64(sign * bytes)
				} else {
					d.addTerm(index, uint64(sign*bytes))
				}
			}
		}
	}
	d.count = len(d.live())
	for i, term := range d.terms[:d.count] {
		d.terms[i].v = c.planResize(ir.OpSExt, term.v, t)
	}
	return d, !d.failed
}

// unscale divides the sum by the size of its elements, if it has one such size and cannot wrap.
func (d *distance) unscale() {
	if d.count == 0 || !d.flags.Has(ir.InBounds) {
		return
	}
	size := int64(d.terms[0].coefficient)
	size = max(size, -size)
	leavesRest := func(t term) bool { return int64(t.coefficient)%size != 0 }
	if int64(d.constant)%size != 0 || slices.ContainsFunc(d.terms[:d.count], leavesRest) {
		return
	}
	for i := range d.terms[:d.count] {
		d.terms[i].coefficient = uint64(int64(d.terms[i].coefficient) / size)
	}
	d.constant = uint64(int64(d.constant) / size)
}

func (c *Combiner) comparePointers(compare ir.Value) ir.Value {
	p, x, y := c.Node(compare).Pred(), c.Arg(compare, 0), c.Arg(compare, 1)
	t := c.Type(x)
	if integer := c.firstArg(x); c.Op(x) == ir.OpIntToPtr && c.Type(integer).Bits() == c.Module.BitsOf(t) {
		if c.IsZero(y) {
			return c.fireIfGains("compare-addresses", c.planCompare(p, integer, c.Zero(c.Type(integer))), 0)
		} else if c.Op(y) == ir.OpIntToPtr && c.Type(c.Arg(y, 0)) == c.Type(integer) {
			return c.fireIfGains("compare-addresses", c.planCompare(p, integer, c.Arg(y, 0)), 0)
		}
	}
	isInBounds := c.Op(x) == ir.OpGEP && c.Node(x).Flags.Has(ir.InBounds) && c.Type(c.Arg(x, 0)) == t
	if isInBounds && c.IsZero(y) && p.IsEquality() && t.AddrSpace() == 0 && !analysis.NullIsValid(c.Func) {
		if offset, ok := alias.Step(c.Func, x); ok && offset != 0 {
			return c.fireIfShorter("compare-decided", c.Bool(p == ir.NE))
		}
		return c.fireIfGains("compare-addresses", c.planCompare(p, c.Arg(x, 0), y), 0)
	}
	if t.IsVector() || p.IsSigned() {
		return ir.NoValue
	}
	if p.IsEquality() && c.areOtherObjects(x, y) {
		return c.fireIfShorter("compare-decided", c.Bool(p == ir.NE))
	}
	return c.compareByDistance(p, x, y)
}

// compareByDistance compares the offsets of two pointers from a common base, or the bases if the offsets are equal.
func (c *Combiner) compareByDistance(p ir.Pred, x, y ir.Value) ir.Value {
	d, ok := c.distanceOf(x, y)
	if !ok || !p.IsEquality() && !d.flags.Has(ir.InBounds) {
		return ir.NoValue
	}
	if d.bases[0] != d.bases[1] {
		if d.count > 0 || d.constant != 0 || !p.IsEquality() {
			return ir.NoValue
		}
		return c.fireIfShorter("compare-addresses", c.planCompare(p, d.bases[0], d.bases[1]))
	}
	d.unscale()
	if p.IsEquality() {
		return c.fireIfShorter("compare-addresses", d.planEquation(p))
	}
	// Offsets within one object do not wrap, so they are in the order of the addresses.
	p |= ir.PredSigned
	switch first, second := d.terms[0], d.terms[1]; {
	case d.count == 0:
		return c.fireIfShorter("compare-decided", c.planCompare(p, c.Const(d.t, d.constant), c.Zero(d.t)))
	case d.count == 1 && first.coefficient == 1:
		return c.fireIfShorter("compare-addresses", c.planCompare(p, first.v, c.Const(d.t, -d.constant)))
	case d.count == 1 && -first.coefficient == 1:
		return c.fireIfShorter("compare-addresses", c.planCompare(p, c.Const(d.t, d.constant), first.v))
	case d.count == 2 && first.coefficient == 1 && -second.coefficient == 1 && d.constant == 0:
		return c.fireIfShorter("compare-addresses", c.planCompare(p, first.v, second.v))
	}
	return ir.NoValue
}

// areOtherObjects reports whether two addresses are inside different variables.
func (c *Combiner) areOtherObjects(x, y ir.Value) bool {
	a, inA := c.variableAt(x)
	b, inB := c.variableAt(y)
	return inA && inB && a != b
}

func (c *Combiner) variableAt(address ir.Value) (base ir.Value, isInside bool) {
	base, offset := alias.Split(c.Func, address)
	var t ir.Type
	switch n := c.Node(base); {
	case n.Op == ir.OpAlloca && n.Block == c.Entry() && c.is(c.Arg(base, 0), 1):
		t, _ = n.Allocated()
	case n.Op == ir.OpGlobal:
		if g, _ := c.GlobalRef(base); g.Kind == ir.GlobalVariable && g.Defined && !g.Linkage.IsInterposable() && g.UnnamedAddr == ir.NamedAddr {
			t = g.Type
		}
	}
	return base, t != ir.Void && !t.IsScalable() && c.Module.Sized(t) && uint64(offset) < c.Module.SizeOf(t)
}

// addressIn returns the pointer of which v is the whole address, or NoValue.
func (c *Combiner) addressIn(v ir.Value) ir.Value {
	if c.Op(v) == ir.OpPtrToInt && c.Module.BitsOf(c.Type(c.Arg(v, 0))) == c.Type(v).Bits() {
		return c.Arg(v, 0)
	}
	return ir.NoValue
}

// compareAddresses compares pointers in place of their integers.
func (c *Combiner) compareAddresses(compare ir.Value) ir.Value {
	x, y := c.addressIn(c.Arg(compare, 0)), c.addressIn(c.Arg(compare, 1))
	if x != ir.NoValue && c.IsZero(c.Arg(compare, 1)) {
		y = c.Zero(c.Type(x))
	}
	if x == ir.NoValue || c.Type(x) != c.Type(y) {
		return ir.NoValue
	}
	return c.fireIfGains("compare-addresses", c.planCompare(c.Node(compare).Pred(), x, y), 0)
}

// subtractPointers is ptrtoint (gep p, i) - ptrtoint (gep p, j)  =>  (i - j) * size.
func (c *Combiner) subtractPointers(sub ir.Value) ir.Value {
	x, y := c.Arg(sub, 0), c.Arg(sub, 1)
	if c.Op(x) != ir.OpPtrToInt || c.Op(y) != ir.OpPtrToInt || c.Type(c.Arg(x, 0)) != c.Type(c.Arg(y, 0)) {
		return ir.NoValue
	}
	return c.measure(c.Arg(x, 0), c.Arg(y, 0))
}

// pointerToInteger folds the address of an offset from null, or of an integer.
func (c *Combiner) pointerToInteger(cast ir.Value) ir.Value {
	x := c.Arg(cast, 0)
	if c.Op(x) == ir.OpIntToPtr {
		address := c.planResize(ir.OpZExt, c.Arg(x, 0), c.Type(x).WithElem(ir.Int(c.Module.BitsOf(c.Type(x)))))
		return c.fireIfGains("cast-undone", c.planResize(ir.OpZExt, address, c.Type(cast)), 0)
	}
	return c.measure(x, c.Zero(c.Type(x)))
}

// measure puts the distance between two pointers in place of the node being visited.
func (c *Combiner) measure(x, y ir.Value) ir.Value {
	d, ok := c.distanceOf(x, y)
	if t := c.Type(c.root); ok && d.bases[0] == d.bases[1] && t.Bits() <= d.t.Bits() {
		result := d.planSum(d.terms[:d.count], d.constant)
		if n := c.node(result); result&drafted != 0 && n.Op == ir.OpMul && d.count == 1 && d.flags.Has(ir.InBounds) && int64(d.terms[0].coefficient) > 0 {
			n.Flags = ir.NSW
		}
		return c.fireIfGains("subtract-pointers", c.planResize(ir.OpZExt, result, t), 0)
	}
	return ir.NoValue
}
