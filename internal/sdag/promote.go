package sdag

import "github.com/gollc/gollc/internal/ir"

// anyExtend stands beside OpZExt and OpSExt for an extension that leaves garbage in the new bits.
const anyExtend = ir.OpInvalid

// widen returns a scalar integer in its container.
func (b *Builder) widen(ext ir.Op, x val) val {
	t := b.container(x.typ)
	switch {
	case x.typ == ir.I1 && ext == ir.OpSExt:
		return b.hold(b.node(ir.OpSExt, t, 0, b.only(x)))
	case x.typ == ir.I1:
		return b.hold(b.node(ir.OpZExt, t, 0, b.only(x)))
	case x.typ == t || ext == anyExtend:
		return x.as(t)
	}
	top := x.len() - 1
	return b.build(t, x.len(), func(i int) ir.Value {
		if i < top {
			return b.part(x, i)
		}
		return b.extendInRegister(ext, b.part(x, i), x.typ.Bits()-top*limbBits)
	})
}

// extendInRegister replaces all but the low bits of a node with zeros or with copies of the sign.
func (b *Builder) extendInRegister(ext ir.Op, x ir.Value, bits int) ir.Value {
	n := b.Node(x)
	t := n.Type
	switch {
	case ext == ir.OpZExt && n.Op == ir.OpLoad && 8*n.Mem().Size() <= bits:
		return x
	case n.Op == ir.OpParam && b.arrivesExtended(ext, int(n.Aux), bits):
		return x
	case ext == ir.OpZExt:
		return b.node(ir.OpAnd, t, 0, x, b.Const(t, ir.LowBits(bits)))
	case bits == 8 || bits == 16 || bits == 32:
		return b.node(ir.OpSExtInReg, t, uint64(bits), x)
	}
	unused := b.Const(t, uint64(t.Bits()-bits))
	return b.node(ir.OpAShr, t, 0, b.node(ir.OpShl, t, 0, x, unused), unused)
}

// arrivesExtended reports whether callers promise that a part of the parameters is extended from so many bits.
func (b *Builder) arrivesExtended(ext ir.Op, index, bits int) bool {
	part := &b.Own.Args[index]
	param := &b.Own.Params[part.Param]
	return part.Type == ir.I32 && param.Type.IsInt() && param.Type.TotalBits() == bits && (bits == 8 || bits == 16) && !param.Type.IsVector() &&
		param.Attrs.Has(either(ext == ir.OpZExt, ir.AttrZeroExt, ir.AttrSignExt))
}

// castInteger is trunc, zext and sext of scalars.
func (b *Builder) castInteger(o *operation) val {
	x := o.args[0]
	part, count := b.shape(o.typ)
	exact := x.typ == b.Type(b.only(x)) && o.typ == part
	if o.op != ir.OpTrunc && !exact {
		x = b.widen(o.op, x)
	}
	low := b.only(x)
	if b.Type(low) != part {
		cast := Operation{Op: o.op, Type: part, Args: [3]ir.Value{low}}
		if exact {
			cast.Flags = o.flags
		}
		if b.Type(low).Bits() > part.Bits() {
			cast.Op = ir.OpTrunc
		}
		x = b.hold(b.Emit(cast))
	}
	if count <= x.len() {
		return x.window(o.typ, 0, count)
	}
	high := b.Zero(ir.I64)
	if o.op == ir.OpSExt {
		high = b.only(b.signs(b.limb(x, x.len()-1)))
	}
	return b.build(o.typ, count, func(i int) ir.Value {
		if i < x.len() {
			return b.part(x, i)
		}
		return high
	})
}

// promote computes an operation on odd integers in their container.
func (b *Builder) promote(o *operation) val {
	x, y := o.args[0], o.args[1]
	t := b.container(x.typ)
	unused := t.Bits() - x.typ.Bits()
	extended := func(ext ir.Op, result ir.Type) val {
		bare := operation{op: o.op, aux: o.aux, args: o.args}
		return b.retry(&bare, result, func(arg val) val { return b.widen(ext, arg) })
	}
	if x.typ.Bits() <= 8 && (o.op == ir.OpCtpop || o.op == ir.OpBitReverse) && t == ir.I32 && !b.target.Legal(o.op, t) {
		return b.cast(ir.OpTrunc, b.bitsOfByte(o.op, b.widen(ir.OpZExt, x), x.typ.Bits()), o.typ)
	}
	var result val
	switch o.op {
	case ir.OpICmp:
		p := ir.Pred(o.aux)
		switch {
		case x.typ == ir.I1 && p == ir.NE:
			return b.op(ir.OpXor, x, y)
		case p.IsSigned():
			return extended(ir.OpSExt, ir.I1)
		}
		return extended(ir.OpZExt, ir.I1)
	case ir.OpAnd, ir.OpOr, ir.OpXor:
		ext := anyExtend
		if b.isConstant(y) {
			ext = ir.OpZExt // so that high bits that are known to be clear stay so
		}
		result = b.op(o.op, b.widen(anyExtend, x), b.widen(ext, y))
	case ir.OpAdd, ir.OpSub, ir.OpMul:
		result = extended(anyExtend, t)
	case ir.OpShl:
		result = b.op(o.op, b.widen(anyExtend, x), b.widen(ir.OpZExt, y))
	case ir.OpAShr:
		result = b.op(o.op, b.widen(ir.OpSExt, x), b.widen(ir.OpZExt, y))
	case ir.OpLShr, ir.OpUDiv, ir.OpURem, ir.OpUMin, ir.OpUMax, ir.OpCtpop:
		result = extended(ir.OpZExt, t)
	case ir.OpSDiv, ir.OpSRem, ir.OpSMin, ir.OpSMax, ir.OpAbs:
		result = extended(ir.OpSExt, t)
	case ir.OpSAddO, ir.OpSSubO, ir.OpSAddSat, ir.OpSSubSat, ir.OpSMulO, ir.OpUMulO:
		return b.checkedInContainer(o)
	case ir.OpCtlz:
		result = b.with(ir.OpSub, extended(ir.OpZExt, t), int64(unused))
	case ir.OpCttz:
		stopped := b.op(ir.OpOr, b.widen(anyExtend, x), b.bit(t, x.typ.Bits()))
		result = b.legalize(&operation{op: o.op, flags: ir.ZeroPoison, typ: t, args: [3]val{stopped}})
	case ir.OpBSwap, ir.OpBitReverse:
		result = b.shift(ir.OpLShr, extended(anyExtend, t), unused)
	default:
		return b.mustExpand(o)
	}
	return b.cast(ir.OpTrunc, result, o.typ)
}

// checkedInContainer tests for overflow, or saturates, by way of the exact result, if that fits one register.
func (b *Builder) checkedInContainer(o *operation) val {
	x, y, op, ext := o.args[0], o.args[1], ir.OpAdd, either(o.op == ir.OpUMulO, ir.OpZExt, ir.OpSExt)
	switch o.op {
	case ir.OpSSubO, ir.OpSSubSat:
		op = ir.OpSub
	case ir.OpSMulO, ir.OpUMulO:
		op = ir.OpMul
	}
	if t := b.container(x.typ); t.Bits() > limbBits || op == ir.OpMul && 2*x.typ.Bits() > t.Bits() {
		return b.mustExpand(o)
	}
	exact, most := b.op(op, b.widen(ext, x), b.widen(ext, y)), int64(x.typ.Mask())
	switch o.op {
	case ir.OpSAddSat, ir.OpSSubSat:
		return b.cast(ir.OpTrunc, b.with(ir.OpSMax, b.with(ir.OpSMin, exact, most>>1), ^(most>>1)), o.typ)
	case ir.OpUMulO:
		return b.compareTo(ir.UGT, exact, most)
	}
	return b.compare(ir.NE, exact, b.widen(ext, b.cast(ir.OpTrunc, exact, x.typ)))
}

// bitsOfByte counts or reverses the low bits of an i32, which has no others. A multiplication makes copies, a mask picks
// each bit from one of them, and another multiplication adds those up.
func (b *Builder) bitsOfByte(op ir.Op, x val, bits int) val {
	if op == ir.OpCtpop {
		nibbles := b.with(ir.OpAnd, b.shift(ir.OpLShr, b.with(ir.OpMul, x, 0x08040201), 3), 0x11111111)
		return b.shift(ir.OpLShr, b.with(ir.OpMul, nibbles, 0x11111111), 28)
	}
	picked := b.op(ir.OpOr, b.with(ir.OpAnd, b.with(ir.OpMul, x, 0x0802), 0x22110), b.with(ir.OpAnd, b.with(ir.OpMul, x, 0x8020), 0x88440))
	return b.shift(ir.OpLShr, b.with(ir.OpMul, picked, 0x10101), 24-bits)
}
