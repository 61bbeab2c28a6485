package instcombine

import (
	"slices"

	"github.com/gollc/gollc/internal/analysis"
	"github.com/gollc/gollc/internal/analysis/alias"
	"github.com/gollc/gollc/internal/apint"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/rewrite"
)

// maxLoadedBytes bounds a value that is put together from the bytes of a constant.
const maxLoadedBytes = 32

// constantOf returns the initialiser that a load from an address based on base must see, or NoValue.
func (c *Combiner) constantOf(load, base ir.Value) ir.Value {
	if c.Op(base) != ir.OpGlobal || !c.IsSimpleAccess(load) {
		return ir.NoValue
	}
	if g, _ := c.GlobalRef(base); g.IsFixed() {
		return g.Init
	}
	return ir.NoValue
}

// loadConstant reads from the initialiser of a constant global.
func (c *Combiner) loadConstant(load ir.Value) ir.Value {
	t, address := c.Type(load), c.Arg(load, 0)
	if !c.IsConstant(address) && (c.Op(address) != ir.OpGEP || !c.IsConstant(c.Arg(address, 0))) {
		return ir.NoValue
	}
	base, offset := alias.Split(c.Func, address)
	var value ir.Value
	if data := c.constantOf(load, base); data != ir.NoValue && offset >= 0 && !t.IsScalable() {
		value = c.constantAt(data, uint64(offset), t)
	} else if data := c.constantOf(load, c.firstArg(base)); c.Op(base) == ir.OpGEP && c.Module.Consts.IsZero(data) && t != ir.AMX {
		value = c.Zero(t)
	} else if c.IsUndefined(address) && c.IsSimpleAccess(load) {
		value = c.Poison(t)
	}
	if value == ir.NoValue || !c.Fire("load-constant") {
		return ir.NoValue
	}
	return value
}

// memberAt returns the innermost member of one of the module's constants that holds size bytes from an
// offset, and their offset in it. Workers share those constants, so it only reads them.
func (c *Combiner) memberAt(v ir.Value, offset, size uint64) (ir.Value, uint64) {
	m, consts := c.Module, &c.Module.Consts
	for consts.Op(v) == ir.OpAggregate && offset < m.StoreSize(consts.Type(v)) {
		t := consts.Type(v)
		var member, start uint64
		switch {
		case t.IsVector() && t.Bits()%8 != 0:
			return v, offset
		case t.IsVector():
			member = offset / m.StoreSize(t.Elem())
			start = member * m.StoreSize(t.Elem())
		default:
			member = m.MemberAt(m.Types.Get(t), offset)
			start = m.OffsetOf(m.Types.Get(t), member)
		}
		if offset-start+size > m.StoreSize(consts.Type(consts.Arg(v, int(member)))) {
			break
		}
		v, offset = consts.Arg(v, int(member)), offset-start
	}
	return v, offset
}

// constantAt returns the value of type t at an offset within one of the module's constants, or NoValue.
func (c *Combiner) constantAt(data ir.Value, offset uint64, t ir.Type) ir.Value {
	m, consts, size := c.Module, &c.Module.Consts, c.Module.StoreSize(t)
	v, offset := c.memberAt(data, offset, size)
	switch n := consts.Node(v); {
	case offset+size > m.StoreSize(n.Type) || t == ir.AMX || t.IsComposite() && m.Types.Get(t).Form == ir.FormTarget:
		return ir.NoValue
	case consts.IsZero(v):
		return c.Zero(t)
	case n.Type == t && (n.Op == ir.OpConst || n.Op == ir.OpGlobal || consts.IsUndefined(v)):
		return c.Leaf(n.Op, t, n.Aux)
	case size > maxLoadedBytes || t.Bits() == 0 || t.Bits()%8 != 0 || t.Elem() == ir.PPCFP128:
		return ir.NoValue
	}
	var lanes [maxLoadedBytes]ir.Value
	for i := range t.Lanes() {
		var buffer [maxLoadedBytes]byte
		bytes := buffer[:t.Bits()/8]
		for k := range bytes {
			var ok bool
			if bytes[k], ok = c.byteAt(v, offset+uint64(i*len(bytes)+k)); !ok {
				return ir.NoValue
			}
		}
		if m.Layout.BigEndian {
			slices.Reverse(bytes)
		}
		lanes[i] = rewrite.Constant(c.Func, t.Elem(), apint.FromBytes(t.Bits(), bytes))
	}
	if !t.IsVector() {
		return lanes[0]
	}
	return c.Aggregate(t, lanes[:t.Lanes()])
}

func (c *Combiner) byteAt(data ir.Value, offset uint64) (byte, bool) {
	consts := &c.Module.Consts
	v, offset := c.memberAt(data, offset, 1)
	t := consts.Type(v)
	switch op := consts.Op(v); {
	case op == ir.OpBytes:
		return consts.Text(v)[offset], true
	case consts.IsZero(v) || consts.IsUndefined(v) || op == ir.OpAggregate && t.IsComposite(): // the last is padding
		return 0, true
	}
	bits, ok := analysis.ConstantBits(consts, v)
	if !ok || t.Bits()%8 != 0 || t.Elem() == ir.PPCFP128 {
		return 0, false
	}
	place := int(offset) % (t.Bits() / 8)
	if c.Module.Layout.BigEndian {
		place = t.Bits()/8 - 1 - place
	}
	return byte(bits.LShr(8 * place).ZExt(8).Uint64()), true
}
