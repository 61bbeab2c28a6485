package instcombine

import (
	"math/bits"

	"github.com/gollc/gollc/internal/analysis/alias"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/rewrite"
)

// maxTableLength lets a word hold a bit for each entry.
const maxTableLength = 64

// tableRead is a load of one of the entries of a small constant table.
type tableRead struct {
	gep, index    ir.Value
	data          ir.Value // in the module's constants
	start, stride int64
	length        uint64
}

func (c *Combiner) tableReadOf(load ir.Value) (r tableRead, ok bool) {
	r.gep, r.start = alias.Split(c.Func, c.Arg(load, 0))
	if !alias.IsLinear(c.Func, r.gep) {
		return r, false
	}
	if r.data = c.constantOf(load, c.Arg(r.gep, 0)); r.data == ir.NoValue {
		return r, false
	}
	for v, bytes := range alias.Terms(c.Func, r.gep) {
		switch {
		case v == ir.NoValue:
			r.start += bytes
		case r.index != ir.NoValue || !isNarrow(c.Type(v)):
			return r, false
		default:
			r.index, r.stride = v, bytes
		}
	}
	room := int64(c.Module.StoreSize(c.Module.Consts.Type(r.data))-c.Module.StoreSize(c.Type(load))) - r.start
	if r.start < 0 || r.start >= r.stride || room < 0 {
		return r, false
	}
	last := uint64(room / r.stride)
	r.length = last + 1
	return r, last < maxTableLength && last <= c.Type(r.index).Mask()>>1
}

// mayWrap reports whether an index that is far out may lead round into the table again.
func (c *Combiner) mayWrap(r *tableRead) bool {
	offsetBits := c.Type(r.index).Bits() + bits.Len64(uint64(r.stride))
	return !c.Node(r.gep).Flags.Has(ir.NSW) && offsetBits > c.Module.IndexType(c.Type(r.gep)).Bits()
}

// compareTable turns a test of an entry of a small constant table into a test of the index.
func (c *Combiner) compareTable(compare ir.Value) ir.Value {
	n, load, mask := *c.Node(compare), c.Arg(compare, 0), ^uint64(0)
	k, ok := c.number(c.Arg(compare, 1))
	if c.Op(load) == ir.OpAnd && c.Op(c.Arg(load, 1)) == ir.OpConst {
		load, mask = c.Arg(load, 0), c.Node(c.Arg(load, 1)).Aux
	}
	if !ok || c.Op(load) != ir.OpLoad || n.Type.IsVector() || !c.HasOneUse(load) {
		return ir.NoValue
	}
	r, ok := c.tableReadOf(load)
	if !ok {
		return ir.NoValue
	}
	var passing uint64
	for i := range r.length {
		entry, isNumber := c.number(c.constantAt(r.data, uint64(r.start)+i*uint64(r.stride), c.Type(load)))
		if !isNumber {
			return ir.NoValue
		}
		passing |= bitOf(rewrite.Holds(n.Pred(), c.Type(load), entry&mask, k)) << i
	}
	if passing != 0 && passing != ir.LowBits(int(r.length)) && c.mayWrap(&r) {
		return ir.NoValue
	}
	return c.fireIfGains("compare-table", c.planByTrial(r.index, r.length, func(i uint64) bool { return passing>>i&1 != 0 }), 0)
}
