package sdag

import "github.com/gollc/gollc/internal/ir"

// expandInteger computes an integer operation, scalar or vector, with simpler ones of the same type.
func (b *Builder) expandInteger(o *operation) (val, bool) {
	x, y := o.args[0], o.args[1]
	t := x.typ
	switch o.op {
	case ir.OpAbs:
		if x.len() == 1 && !t.IsVector() {
			return b.choose(b.compareTo(ir.SLT, x, 0), b.negate(x), x), true
		}
		return b.negateWhere(b.signs(x), x), true
	case ir.OpSMin, ir.OpSMax, ir.OpUMin, ir.OpUMax:
		keepsFirst := [...]ir.Pred{ir.SLT, ir.SGT, ir.ULT, ir.UGT}[o.op-ir.OpSMin]
		return b.choose(b.compare(keepsFirst, x, y), x, y), true
	case ir.OpSCmp, ir.OpUCmp:
		greater := [...]ir.Pred{ir.SGT, ir.UGT}[o.op-ir.OpSCmp]
		return b.op(ir.OpSub, b.cast(ir.OpZExt, b.compare(greater, x, y), o.typ), b.cast(ir.OpZExt, b.compare(greater.Swapped(), x, y), o.typ)), true
	case ir.OpURem, ir.OpSRem:
		if t.IsVector() {
			return val{}, false
		}
		return b.op(ir.OpSub, x, b.op(ir.OpMul, b.op(o.op-ir.OpURem+ir.OpUDiv, x, y), y)), true
	case ir.OpSExtInReg:
		unused := t.Bits() - int(o.aux)
		return b.shift(ir.OpAShr, b.shift(ir.OpShl, x, unused), unused), true
	case ir.OpMulHiU, ir.OpMulHiS:
		if o.op == ir.OpMulHiU && t == ir.I64 || t.IsVector() && t.Bits() == limbBits {
			return val{}, false // a wider product would need this one
		}
		return b.highProduct(o.op, x, y, 0), true
	case ir.OpFShl, ir.OpFShr:
		return b.funnelShift(o.op, x, y, o.args[2]), true
	case ir.OpCtpop, ir.OpCtlz, ir.OpCttz, ir.OpBSwap, ir.OpBitReverse:
		return b.expandBits(o.op, x), true
	case ir.OpSAddO, ir.OpSSubO, ir.OpSMulO, ir.OpUMulO:
		return b.overflows(o.op, x, y), true
	case ir.OpSAddSat, ir.OpUAddSat, ir.OpSSubSat, ir.OpUSubSat, ir.OpSShlSat, ir.OpUShlSat:
		return b.saturate(o.op, x, y), true
	}
	return val{}, false
}

// negateWhere negates x where mask is all ones, and keeps it where mask is zero.
func (b *Builder) negateWhere(mask, x val) val { return b.op(ir.OpSub, b.op(ir.OpXor, x, mask), mask) }

// wideProduct multiplies in a type with room for the whole product.
func (b *Builder) wideProduct(ext ir.Op, x, y val) val {
	wide := ir.Int(2 * x.typ.Bits())
	if !x.typ.IsVector() {
		wide = b.container(wide)
	} else if wide.Bits() > ir.MaxLaneBits {
		b.refuse("this operation is limited to lanes of %d bits", ir.MaxLaneBits/2)
	}
	wide = x.typ.WithElem(wide)
	return b.op(ir.OpMul, b.cast(ext, x, wide), b.cast(ext, y, wide))
}

// highProduct is OpMulHiU or OpMulHiS, shifted right by a further amount, through a wider type.
func (b *Builder) highProduct(op ir.Op, x, y val, amount int) val {
	ext, shift := ir.OpZExt, ir.OpLShr
	if op == ir.OpMulHiS {
		ext = ir.OpSExt
		if amount > 0 {
			shift = ir.OpAShr
		}
	}
	return b.cast(ir.OpTrunc, b.shift(shift, b.wideProduct(ext, x, y), x.typ.Bits()+amount), x.typ)
}

func (b *Builder) funnelShift(op ir.Op, high, low, amount val) val {
	bits := high.typ.Bits()
	if c, ok := b.smallConstant(amount); ok || bits == 1 {
		left := int(c % uint64(bits))
		if op == ir.OpFShr {
			left = bits - left
		}
		switch left {
		case 0:
			return high
		case bits:
			return low
		}
		return b.op(ir.OpOr, b.shift(ir.OpShl, high, left), b.shift(ir.OpLShr, low, bits-left))
	}
	if t := high.typ; t == ir.I128 && b.target.Legal(op, ir.I64) { // choose three of the four limbs
		limbs := [...]val{b.limb(low, 0), b.limb(low, 1), b.limb(high, 0), b.limb(high, 1)}
		count := b.limb(amount, 0)
		lower := b.compareTo(either(op == ir.OpFShl, ir.NE, ir.EQ), b.with(ir.OpAnd, count, limbBits), 0)
		for i := range 3 {
			limbs[i] = b.choose(lower, limbs[i], limbs[i+1])
		}
		return b.fromLimbs(t, func(i int) val { return b.op(op, limbs[i+1], limbs[i], count) })
	}
	if !high.typ.IsVector() && bits <= 16 && bits&(bits-1) == 0 && b.container(high.typ) == ir.I32 { // both fit one register
		both := b.op(ir.OpOr, b.shift(ir.OpShl, b.widen(anyExtend, high), bits), b.widen(ir.OpZExt, low))
		count := b.with(ir.OpAnd, b.widen(anyExtend, amount), int64(bits-1))
		if op == ir.OpFShl {
			return b.shift(ir.OpLShr, b.op(ir.OpShl, both, count), bits).as(high.typ)
		}
		return b.op(ir.OpLShr, both, count).as(high.typ)
	}
	// The other half moves in two steps, so that an amount of 0 shifts it out altogether.
	amount = b.modulo(amount, bits)
	rest := b.op(ir.OpSub, b.integer(amount.typ, int64(bits-1)), amount)
	if op == ir.OpFShl {
		return b.op(ir.OpOr, b.op(ir.OpShl, high, amount), b.op(ir.OpLShr, b.shift(ir.OpLShr, low, 1), rest))
	}
	return b.op(ir.OpOr, b.op(ir.OpShl, b.shift(ir.OpShl, high, 1), rest), b.op(ir.OpLShr, low, amount))
}

// modulo returns x % n for a small n, without dividing anything wider than a limb.
func (b *Builder) modulo(x val, n int) val {
	if x.typ.Bits() <= limbBits || n&(n-1) == 0 {
		return b.with(ir.OpURem, x, int64(n))
	}
	wide, limbWeight := b.widen(ir.OpZExt, x), int64((^uint64(0)%uint64(n)+1)%uint64(n))
	rest := b.integer(ir.I64, 0)
	for i := wide.len() - 1; i >= 0; i-- {
		rest = b.modulo(b.op(ir.OpAdd, b.with(ir.OpMul, rest, limbWeight), b.modulo(b.limb(wide, i), n)), n)
	}
	return b.cast(ir.OpZExt, rest, x.typ)
}

// repeated returns the constant whose every byte is the given one.
func (b *Builder) repeated(t ir.Type, pattern byte) val {
	return b.number(t, uint64(pattern)*0x0101010101010101)
}

// expandBits counts or reverses the bits of integers of 8, 16, 32 or 64 bits.
func (b *Builder) expandBits(op ir.Op, x val) val {
	t, bits := x.typ, x.typ.Bits()
	masked := func(v val, pattern byte) val { return b.op(ir.OpAnd, v, b.repeated(t, pattern)) }
	switch op {
	case ir.OpCtpop:
		x = b.op(ir.OpSub, x, masked(b.shift(ir.OpLShr, x, 1), 0x55))
		x = b.op(ir.OpAdd, masked(x, 0x33), masked(b.shift(ir.OpLShr, x, 2), 0x33))
		x = masked(b.op(ir.OpAdd, x, b.shift(ir.OpLShr, x, 4)), 0x0f)
		return b.shift(ir.OpLShr, b.op(ir.OpMul, x, b.repeated(t, 1)), bits-8)
	case ir.OpCtlz:
		for amount := 1; amount < bits; amount *= 2 {
			x = b.op(ir.OpOr, x, b.shift(ir.OpLShr, x, amount))
		}
		return b.op(ir.OpCtpop, b.not(x))
	case ir.OpCttz:
		if part := b.Type(b.only(x)); b.target.Legal(ir.OpBitReverse, part) && b.target.Legal(ir.OpCtlz, part) {
			return b.op(ir.OpCtlz, b.op(ir.OpBitReverse, x))
		}
		return b.op(ir.OpCtpop, b.op(ir.OpAnd, b.not(x), b.with(ir.OpAdd, x, -1)))
	case ir.OpBSwap:
		size := bits / 8
		if t.IsVector() && t.Lanes()*size <= ir.MaxLanes {
			bytes := b.bitcast(x, ir.Vector(t.Lanes()*size, ir.I8))
			return b.bitcast(b.shuffle(bytes.typ, bytes, bytes, func(i int) int { return i ^ (size - 1) }), t)
		}
		return b.swapGroups(x, 8, bits)
	}
	if bits > 8 {
		x = b.op(ir.OpBSwap, x)
	}
	return b.swapGroups(x, 1, 8)
}

// swapGroups reverses the order of the groups of small bits within each group of large bits.
func (b *Builder) swapGroups(x val, small, large int) val {
	for size := small; size < large; size *= 2 {
		low := b.number(x.typ, ^uint64(0)/(1<<size+1))
		x = b.op(ir.OpOr, b.shift(ir.OpShl, b.op(ir.OpAnd, x, low), size), b.op(ir.OpAnd, b.shift(ir.OpLShr, x, size), low))
	}
	return x
}
