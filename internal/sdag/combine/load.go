package combine

import (
	"math/bits"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/rewrite/algebra"
)

// A load absorbs the masks, shifts and extensions of its only user. The new load stands where the
// old one stood, so no effect comes between them.

// isPlainLoad reports whether v is a load of a scalar integer that may be changed.
func (c *Combiner) isPlainLoad(v ir.Value) bool {
	n := c.Node(v)
	return n.Op == ir.OpLoad && n.Mem().IsSimple() && n.Type.IsInt() && !n.Type.IsVector()
}

// Reload loads size bytes at an offset from the address of an old load, extended to t.
func (c *Combiner) Reload(old ir.Value, t ir.Type, offset, size int, signed bool) ir.Value {
	b, address := c.BuilderBefore(old), c.Arg(old, 0)
	if offset != 0 {
		address = b.Apply(ir.OpAdd, address, c.Const(c.Type(address), uint64(offset)))
	}
	mem := c.Node(old).Mem()
	mem = mem.WithSize(size).WithAlign(mem.Align().At(uint64(offset))) &^ ir.MemSigned
	if signed && 8*size < t.Bits() {
		mem |= ir.MemSigned
	}
	return b.Emit(ir.OpLoad, t, uint64(mem), address)
}

// extendLoad folds a zext or sext into a load.
func (c *Combiner) extendLoad(ext ir.Value) ir.Value {
	load := c.Arg(ext, 0)
	if !c.isPlainLoad(load) || !c.HasOneUse(load) {
		return ir.NoValue
	}
	mem, signed := c.Node(load).Mem(), c.Op(ext) == ir.OpSExt
	if 8*mem.Size() < c.Type(load).Bits() {
		if mem.Has(ir.MemSigned) && !signed {
			return ir.NoValue
		}
		signed = mem.Has(ir.MemSigned)
	}
	if !c.Fire("extend-load") {
		return ir.NoValue
	}
	return c.Reload(load, c.Type(ext), 0, mem.Size(), signed)
}

// field is a run of bits within a value, and how a node extends it.
type field struct {
	of           ir.Value
	start, width int
	signed       bool
}

// extractedField describes v as a field of another value, if it is one.
func (c *Combiner) extractedField(v ir.Value) (field, bool) {
	n := c.Node(v)
	f := field{of: c.Arg(v, 0), width: n.Type.Bits()}
	switch n.Op {
	case ir.OpSExtInReg:
		f.width, f.signed = int(n.Aux), true
	case ir.OpAnd:
		mask, ok := c.ConstBits(c.Arg(v, 1))
		f.width = bits.Len64(mask)
		if !ok || mask&(mask+1) != 0 {
			return f, false
		}
	case ir.OpLShr, ir.OpAShr:
		amount, ok := c.ConstBits(c.Arg(v, 1))
		f.start, f.signed = int(min(amount, 64)), n.Op == ir.OpAShr
		f.width -= f.start
		if c.isPlainLoad(f.of) && !f.signed && !c.Node(f.of).Mem().Has(ir.MemSigned) {
			f.width = 8*c.Node(f.of).Mem().Size() - f.start // the rest is zero already
		}
		return f, ok
	}
	if c.Op(f.of) == ir.OpLShr && c.HasOneUse(f.of) {
		if amount, ok := c.ConstBits(c.Arg(f.of, 1)); ok {
			f.of, f.start = c.Arg(f.of, 0), int(min(amount, 64))
		}
	}
	return f, true
}

// narrowLoad loads only the bytes that v keeps.
func (c *Combiner) narrowLoad(v ir.Value) ir.Value {
	t := c.Type(v)
	f, ok := c.extractedField(v)
	if !ok || !c.isPlainLoad(f.of) || t == ir.I1 {
		return ir.NoValue
	}
	mem := c.Node(f.of).Mem()
	loaded := 8 * mem.Size()
	if c.Op(v) == ir.OpTrunc && f.start == 0 && f.width > loaded {
		f.width, f.signed = loaded, mem.Has(ir.MemSigned)
	}
	if f.width < 8 || f.width&(f.width-1) != 0 || f.start%f.width != 0 || f.start+f.width > loaded {
		return ir.NoValue
	}
	shared := !c.HasOneUse(f.of)
	if shared && (f.width != loaded || t != c.Type(f.of) || !c.othersIgnoreExtension(f.of, v)) || !c.Fire("narrow-load") {
		return ir.NoValue
	}
	load := c.Reload(f.of, t, f.start/8, f.width/8, f.signed)
	if shared {
		c.Replace(f.of, load)
	}
	return load
}

// othersIgnoreExtension reports whether the users of a narrow load, but for one, use only the
// bytes that were loaded.
func (c *Combiner) othersIgnoreExtension(load, except ir.Value) bool {
	if c.NumUses(load) > maxAddressUsers {
		return false
	}
	extension := ^ir.LowBits(8 * c.Node(load).Mem().Size())
	for user, i := range c.Uses(load) {
		// A second extension would want the load changed back.
		if user != except && (c.Op(user) != ir.OpStore || algebra.DemandedOf(c.Func, user, i, 0)&extension != 0) {
			return false
		}
	}
	return true
}

// combineBitcast removes a move between register classes that another bitcast or a load can do.
func (c *Combiner) combineBitcast(v ir.Value) ir.Value {
	x, t := c.Arg(v, 0), c.Type(v)
	n := c.Node(x)
	if n.Type.TotalBits() != t.TotalBits() {
		return ir.NoValue // a half in a wider integer register
	}
	switch {
	case n.Op == ir.OpBitcast && c.Type(c.Arg(x, 0)) == t && c.Fire("bitcast-twice"):
		return c.Arg(x, 0)
	case n.Op == ir.OpLoad && n.Mem().IsSimple() && c.HasOneUse(x) && 8*n.Mem().Size() == t.TotalBits() && c.Fire("bitcast-load"):
		return c.Reload(x, t, 0, n.Mem().Size(), false)
	}
	return ir.NoValue
}
