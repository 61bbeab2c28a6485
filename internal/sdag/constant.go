package sdag

import "github.com/gollc/gollc/internal/ir"

// value returns the translation of a source value. A constant expression that needs instructions,
// or the output of a callbr, is computed anew for each use.
func (b *Builder) value(v ir.Value) val {
	if int(v) < len(b.vals) && b.vals[v].typ != ir.Void {
		return b.vals[v]
	}
	return b.firstValue(v)
}

func (b *Builder) firstValue(v ir.Value) val {
	b.vals = ir.Extended(b.vals, int(v)+1)
	result := b.translateConstant(v)
	if b.isConstant(result) {
		b.vals[v] = result
	}
	return result
}

// arg returns the translation of the i-th argument of a source node.
func (b *Builder) arg(v ir.Value, i int) val { return b.value(b.src.Arg(v, i)) }

func (b *Builder) translateConstant(v ir.Value) val {
	n := *b.src.Node(v)
	t := b.plain(n.Type)
	switch {
	case n.Op == ir.OpUndef || n.Op == ir.OpPoison:
		return b.fill(t, b.Undef)
	case n.Op == ir.OpConst && (t == ir.I64 || t == ir.I32):
		return b.single(t, b.Const(t, n.Aux))
	case b.src.IsZero(v):
		return b.fill(t, b.Zero)
	case n.Op == ir.OpConst:
		return b.number(t, n.Aux)
	case n.Op == ir.OpWideConst:
		return b.number(t, b.src.Words(v)...)
	case n.Op == ir.OpGlobal:
		address := b.Leaf(ir.OpGlobal, t, n.Aux)
		if g, _ := b.src.GlobalRef(v); g.TLS != ir.NotThreadLocal && b.traits.System.EmulatedTLS {
			return b.emulatedAddress(b.single(t, address))
		} else if g.TLS != ir.NotThreadLocal {
			address = b.node(ir.OpThreadLocal, t, 0, address)
		}
		return b.single(t, address)
	case n.Op == ir.OpBlockAddress || n.Op == ir.OpMetadataNode:
		return b.single(t, b.Leaf(n.Op, t, n.Aux))
	case n.Op == ir.OpSymbol || n.Op == ir.OpMetadata:
		return b.single(t, b.TextConst(n.Op, t, b.src.Text(v)))
	case n.Op == ir.OpInlineAsm:
		return b.single(t, b.NewAsm(*b.src.Asm(v)))
	case n.Op == ir.OpDSOLocalEquivalent || n.Op == ir.OpNoCFI:
		return b.arg(v, 0)
	case n.Op == ir.OpAggregate && t.IsVector():
		return b.fromLanes(t, func(i int) val { return b.arg(v, i) })
	case n.Op == ir.OpAggregate || n.Op == ir.OpBytes:
		return b.fromMembers(t, func(i int) val { return b.value(b.src.Member(v, i)) })
	}
	return b.translate(v)
}

// emulatedAddress asks the runtime library for this thread's copy of a variable. It may be an argument of
// a call that is being made.
func (b *Builder) emulatedAddress(description val) val {
	arguments, operands := b.arguments, b.operands
	b.arguments, b.operands = nil, nil
	address := b.libcall("__emutls_get_address", ir.Ptr, description)
	b.arguments, b.operands = arguments, operands
	return address
}

// number returns the integer or float with the given bits, or a splat of it. A promoted integer is
// sign-extended, which keeps small negative numbers short.
func (b *Builder) number(t ir.Type, words ...uint64) val {
	switch {
	case t.IsVector():
		return b.splat(t, b.number(t.Elem(), words...))
	case t.IsFloat():
		b.shape(t)
		return b.single(t, b.WideConst(t, words))
	}
	part, count := b.shape(t)
	v := b.reserve(t, count)
	for i := range count {
		var word uint64
		if i < len(words) {
			word = words[i]
		}
		b.put(v, i, b.Const(part, uint64(ir.SignExtend(word, t.Bits()-i*limbBits))))
	}
	return v
}

// integer returns x in an integer type of any width, or a splat of it.
func (b *Builder) integer(t ir.Type, x int64) val {
	if x < 0 && t.Bits() > limbBits {
		return b.not(b.number(t, uint64(^x)))
	}
	return b.number(t, uint64(x))
}

// bit returns the integer with only the given bit set.
func (b *Builder) bit(t ir.Type, position int) val {
	if position < limbBits {
		return b.number(t, 1<<position)
	}
	return b.shift(ir.OpShl, b.number(t, 1), position)
}

func (b *Builder) signBit(t ir.Type) val { return b.bit(t, t.Bits()-1) }

// smallConstant returns the value of a constant integer, or a splat of one, that fits 64 bits.
func (b *Builder) smallConstant(v val) (uint64, bool) {
	first := b.only(v)
	c, ok := b.ConstBits(first)
	if !ok || v.typ.IsVector() && v.typ.Bits() > limbBits {
		return 0, false
	}
	for _, part := range b.partsOf(v)[1:] {
		if v.typ.IsVector() && part != first || !v.typ.IsVector() && !b.IsZero(part) {
			return 0, false
		}
	}
	return c & v.typ.Mask(), true
}
