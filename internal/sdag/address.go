package sdag

import "github.com/gollc/gollc/internal/ir"

// maxSymbolOffset bounds an offset that is folded into a symbol, within what every relocation takes.
const maxSymbolOffset = 1 << 20

// elementAddress translates a getelementptr. The constant offset is added last, where an
// addressing mode can take it.
func (b *Builder) elementAddress(v ir.Value) val {
	n, m := b.src.Node(v), b.Module
	t, element := b.plain(n.Type), n.SourceType()
	broadcast := func(x val) val {
		if x.typ.IsVector() {
			return x
		}
		return b.splat(t.WithElem(x.typ), x)
	}
	address := broadcast(b.arg(v, 0))
	var offset uint64
	for i, index := range b.src.Args(v)[1:] {
		switch {
		case i == 0:
		case element.IsVector():
			element = element.Elem()
		case m.Types.Get(element).Form == ir.FormArray:
			element = m.Types.Get(element).Elem
		default:
			c, field := m.Types.Get(element), b.src.Node(index).Aux
			element, offset = c.Fields[field], offset+c.Offsets[field]
			continue
		}
		if element.IsScalable() {
			b.shape(element)
		}
		if c, ok := b.src.ConstInt(index); ok {
			offset += uint64(c) * m.SizeOf(element)
		} else {
			scaled := b.scale(b.resize(ir.OpSExt, broadcast(b.value(index)), t), m.SizeOf(element)&t.Mask())
			address = b.op(ir.OpAdd, address, scaled)
		}
	}
	base := b.only(address)
	switch {
	case t.IsVector() || t != b.Type(base):
		return b.op(ir.OpAdd, address, b.number(t, offset))
	case b.Op(base) == ir.OpGlobal && n.Block == ir.NoBlock && offset < maxSymbolOffset:
		if g, before := b.GlobalRef(base); uint64(before)+offset < maxSymbolOffset {
			return b.single(t, b.GlobalPlus(t, g, before+int32(offset)))
		}
	}
	return b.single(t, b.offset(base, offset))
}

// SplitOffset takes one constant offset, of at most 32 bits, out of an address in a DAG. If there is none
// it returns the address.
func SplitOffset(f *ir.Func, address ir.Value) (base ir.Value, offset int64) {
	switch n := f.Node(address); {
	case n.Op == ir.OpAdd, n.Op == ir.OpOr && n.Flags.Has(ir.Disjoint):
		if c, ok := f.ConstInt(f.Arg(address, 1)); ok && c == int64(int32(c)) {
			return f.Arg(address, 0), c
		}
	case n.Op == ir.OpGlobal:
		if g, offset := f.GlobalRef(address); offset != 0 {
			return f.GlobalPlus(n.Type, g, 0), int64(offset)
		}
	}
	return address, 0
}

// offset returns address + bytes.
func (b *Builder) offset(address ir.Value, bytes uint64) ir.Value {
	if bytes == 0 {
		return address
	}
	t := b.Type(address)
	return b.node(ir.OpAdd, t, 0, address, b.Const(t, bytes))
}

func (b *Builder) castSpace(x val, from ir.AddrSpace, to ir.Type) val {
	t := b.plain(to)
	switch {
	case !b.target.Legal(ir.OpAddrSpaceCast, t.Elem()):
		return b.resize(ir.OpZExt, x, t)
	case t.IsVector():
		return b.fromLanes(t, func(i int) val { return b.castSpace(b.lane(x, i), from, to.Elem()) })
	}
	return b.single(t, b.node(ir.OpAddrSpaceCast, t, ir.CastSpacesAux(from, to.AddrSpace()), b.only(x)))
}
