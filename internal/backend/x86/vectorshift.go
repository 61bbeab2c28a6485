package x86

import (
	"slices"

	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/sdag"
)

// SSE shifts all lanes by one amount, never bytes, and quadwords only logically. These build the other shifts.

func (e expander) shift(op ir.Op, x, amount ir.Value) ir.Value {
	size := laneSizeOf(e.t)
	c, constant := e.ConstBits(amount)
	source, lane, isLane := e.repeatedLane(amount)
	switch {
	case !constant && !isLane && e.Op(amount) != ir.OpSplat:
		return e.shiftEach(op, x, amount)
	case op == ir.OpAShr && size == lanes64 && constant && c == 63:
		dwords := e.lanesOf(ir.I32)
		return e.view(dwords.with(ir.OpAShr, dwords.shuffle(dwords.view(x), ir.NoValue, func(i int) int { return i | 1 }), 31))
	case op == ir.OpAShr && size == lanes8 && constant && c == 7:
		return e.Apply(ir.OpMaskCmp, e.t, uint64(ir.SLT), x, e.Zero(e.t))
	case op == ir.OpAShr && (size == lanes8 || size == lanes64):
		return e.shiftSigned(x, amount)
	case op == ir.OpShl && constant && c == 1:
		return e.op(ir.OpAdd, x, x)
	case size == lanes8:
		return e.shiftBytes(op, x, amount)
	case constant:
		return e.Emit(sdag.Operation{Op: op, Type: e.t, Args: [3]ir.Value{x, amount}})
	case isLane:
		return e.shiftByLane(op, x, source, lane)
	}
	count := e.Arg(amount, 0)
	switch size {
	case lanes64:
		count = e.Apply(ir.OpTrunc, ir.I32, 0, count)
	case lanes16:
		count = e.Apply(ir.OpAnd, ir.I32, 0, count, e.Const(ir.I32, e.t.Mask()))
	}
	return e.instruction(shiftsByRegister[op-ir.OpShl][size], x, e.Apply(firstInstructionOp+ir.Op(opMovd), ir.Vector(4, ir.I32), 0, count))
}

// repeatedLane reports whether v is a shuffle that repeats one lane of an xmm register, and has no gaps at its start.
func (e expander) repeatedLane(v ir.Value) (source ir.Value, lane int, ok bool) {
	if e.Op(v) != ir.OpShuffle || widthOf(e.t) != w128 {
		return ir.NoValue, 0, false
	}
	mask := e.Indices(v)
	if mask[0] < 0 || slices.ContainsFunc(mask, func(from int32) bool { return from >= 0 && from != mask[0] }) {
		return ir.NoValue, 0, false
	}
	return e.Arg(v, int(mask[0])/len(mask)), int(mask[0]) % len(mask), true
}

// shiftByLane shifts all lanes by one lane of amounts. The instruction reads the low 64 bits.
func (e expander) shiftByLane(op ir.Op, x, amounts ir.Value, lane int) ir.Value {
	if words := e.lanesOf(ir.I16); e.t.Bits() == 32 && lane < 2 { // the high word of an amount is zero
		count := words.shuffle(words.view(amounts), ir.NoValue, func(i int) int { return either(i < 4, 2*lane+min(i, 1), -1) })
		return e.instruction(shiftsByRegister[op-ir.OpShl][lanes32], x, count)
	}
	count := e.shuffle(amounts, e.Zero(e.t), func(i int) int { return either(i == 0, lane, either(i*e.t.Bits() < 64, e.t.Lanes(), -1)) })
	return e.instruction(shiftsByRegister[op-ir.OpShl][laneSizeOf(e.t)], x, count)
}

// shiftSigned shifts logically, and then extends the sign from where it has moved to.
func (e expander) shiftSigned(x, amount ir.Value) ir.Value {
	sign := e.op(ir.OpLShr, e.Const(e.t, 1<<(e.t.Bits()-1)), amount)
	return e.op(ir.OpSub, e.op(ir.OpXor, e.op(ir.OpLShr, x, amount), sign), sign)
}

// shiftBytes shifts words, and clears the bits that crossed from one byte into the next.
func (e expander) shiftBytes(op ir.Op, x, amount ir.Value) ir.Value {
	count := e.Apply(ir.OpAnd, ir.I32, 0, e.Apply(ir.OpExtractElement, ir.I32, 0, amount, e.Zero(ir.I32)), e.Const(ir.I32, 7))
	words := e.lanesOf(ir.I16)
	shifted := words.op(op, words.view(x), e.Apply(ir.OpSplat, words.t, 0, count))
	return e.op(ir.OpAnd, e.view(shifted), e.Apply(ir.OpSplat, e.t, 0, e.Apply(op, ir.I32, 0, e.Const(ir.I32, 0xff), count)))
}

// shiftEach shifts every lane by its own amount.
func (e expander) shiftEach(op ir.Op, x, amount ir.Value) ir.Value {
	switch {
	case op == ir.OpAShr && (e.t.Bits() == 64 || e.t.Bits() == 8 && e.IsConstant(amount)):
		return e.shiftSigned(x, amount)
	case e.Op(amount) == ir.OpAggregate:
		return e.shiftByConstants(op, x, amount)
	case op == ir.OpShl && (e.t.Bits() == 32 || e.t.Bits() == 16 && widthOf(e.t) == w128):
		if x == e.Const(e.t, 1) {
			return e.powersOfTwo(amount)
		}
		return e.op(ir.OpMul, x, e.powersOfTwo(amount))
	case e.t.Bits() >= 32:
		return e.joinLanes(func(lane int) ir.Value { return e.shiftByLane(op, x, amount, lane) })
	}
	return e.bitByBit(x, amount, func(x ir.Value, step uint64) ir.Value { return e.with(op, x, step) })
}

// bitByBit applies each bit of the amounts in turn, from the top of its lane.
func (e expander) bitByBit(x, amount ir.Value, move func(x ir.Value, step uint64) ir.Value) ir.Value {
	steps := e.t.Bits()/8 + 2
	words := e.lanesOf(ir.I16)
	amount = e.view(words.with(ir.OpShl, words.view(amount), uint64(e.t.Bits()-steps)))
	for step := uint64(e.t.Bits() / 2); step > 0; step /= 2 {
		x = e.Apply(ir.OpBlend, e.t, 0, e.Apply(ir.OpMaskCmp, e.t, uint64(ir.SLT), amount, e.Zero(e.t)), move(x, step), x)
		amount = e.op(ir.OpAdd, amount, amount)
	}
	return x
}

// powersOfTwo returns 1 << amount for each word or dword: a float with the amount for its exponent.
func (e expander) powersOfTwo(amount ir.Value) ir.Value {
	const exponentAt, one = 23, 0x3f800000
	if dwords := e.lanesOf(ir.I32); e.t.Bits() == 16 {
		low, high := dwords.instruction(opPunpcklwd, amount, amount), dwords.instruction(opPunpckhwd, amount, amount)
		return e.Emit(sdag.Operation{Op: ir.OpNarrow, Type: e.t, Args: [3]ir.Value{dwords.powersOfTwo(low), dwords.powersOfTwo(high)}})
	}
	return e.instruction(opCvttps2dq, e.with(ir.OpAdd, e.with(ir.OpShl, amount, exponentAt), one))
}

// joinLanes returns the xmm register of dwords or quadwords whose i-th lane is that of lane(i).
func (e expander) joinLanes(lane func(i int) ir.Value) ir.Value {
	if e.t.Lanes() == 2 {
		high := lane(1)
		return e.shuffle(lane(0), high, func(i int) int { return 3 * i })
	}
	low := e.shuffle(lane(0), lane(1), func(i int) int { return [...]int{0, -1, -1, 5}[i] })
	high := e.shuffle(lane(2), lane(3), func(i int) int { return [...]int{2, -1, -1, 7}[i] })
	return e.shuffle(low, high, func(i int) int { return [...]int{0, 3, 4, 7}[i] })
}

// shiftByConstants multiplies where it can. Otherwise it shifts once for each amount, and picks the lanes.
func (e expander) shiftByConstants(op ir.Op, x, amounts ir.Value) ir.Value {
	bits := uint64(e.t.Bits())
	counts := make([]uint64, e.t.Lanes())
	for i, lane := range e.Args(amounts) {
		counts[i] = e.Node(lane).Aux % bits
		if e.IsUndefined(lane) && i > 0 {
			counts[i] = counts[i-1]
		}
	}
	distinct := slices.Compact(slices.Sorted(slices.Values(counts)))
	// pick takes the lanes whose amount is c from a shift by c.
	pick := func(rest ir.Value, c uint64) ir.Value {
		if !slices.Contains(distinct, c) {
			return rest
		}
		return e.shuffle(rest, e.with(op, x, c), func(i int) int { return either(counts[i] == c, len(counts)+i, i) })
	}
	switch {
	case len(distinct) == 1:
		return e.with(op, x, distinct[0])
	case op == ir.OpShl && (bits < 32 || bits == 32 && (len(distinct) > 2 || e.g.has(featureSSE41))):
		return e.op(ir.OpMul, x, e.each(func(i int) uint64 { return 1 << counts[i] }))
	case bits == 8: // the high byte of each product, for the even and the odd bytes
		words := e.lanesOf(ir.I16)
		product := func(bytes ir.Value, odd int) ir.Value {
			return words.op(ir.OpMul, bytes, words.each(func(i int) uint64 { return 1 << (8 - counts[2*i+odd]) }))
		}
		even, odd := product(words.with(ir.OpAnd, words.view(x), 0xff), 0), product(words.with(ir.OpLShr, words.view(x), 8), 1)
		return e.view(words.op(ir.OpOr, words.with(ir.OpLShr, even, 8), words.with(ir.OpAnd, odd, 0xff00)))
	case bits == 16:
		high := pick(e.op(either(op == ir.OpLShr, ir.OpMulHiU, ir.OpMulHiS), x, e.each(func(i int) uint64 { return 1 << (16 - counts[i]) })), 0)
		if op == ir.OpAShr { // 1 << 15 reads as negative
			return pick(high, 1)
		}
		return high
	case len(distinct) == 2:
		return pick(e.with(op, x, distinct[0]), distinct[1])
	}
	return e.joinLanes(func(lane int) ir.Value { return e.with(op, x, counts[lane]) })
}

// rotateEach rotates lanes that cannot be shifted each by its own amount. Words and dwords join the halves of x * (1 << amount).
func (e expander) rotateEach(left bool, x, amount ir.Value) ir.Value {
	_, _, isLane := e.repeatedLane(amount)
	if op := e.Op(amount); isLane || op == ir.OpConst || op == ir.OpSplat || e.g.legalVector(ir.OpShl, e.t) || e.t.Bits() == 64 ||
		e.t.Bits() == 8 && op == ir.OpAggregate {
		return ir.NoValue
	}
	if e.t.Bits() == 8 {
		return e.bitByBit(x, amount, func(x ir.Value, step uint64) ir.Value {
			return e.Apply(either(left, ir.OpFShl, ir.OpFShr), e.t, 0, x, x, e.Const(e.t, step))
		})
	}
	if !left {
		amount = e.op(ir.OpSub, e.Zero(e.t), amount)
	}
	factor := e.op(ir.OpShl, e.Const(e.t, 1), e.with(ir.OpAnd, amount, uint64(e.t.Bits()-1)))
	return e.op(ir.OpOr, e.op(ir.OpMul, x, factor), e.op(ir.OpMulHiU, x, factor))
}

// funnelShift returns NoValue where the builder's two shifts are as good as anything.
func (e expander) funnelShift(left bool, high, low, amount ir.Value) ir.Value {
	size, w := mir.Opcode(laneSizeOf(e.t)), widthOf(e.t)
	count, constant := e.ConstBits(amount)
	count %= uint64(e.t.Bits())
	if high == low && size >= 2 && e.g.offers(opVprold, w) {
		if constant {
			return e.immediate(either(left, opVprold, opVprord)+size-2, count, high)
		}
		return e.instruction(either(left, opVprolvd, opVprorvd)+size-2, high, amount)
	}
	if high == low && !e.g.offers(opVpshldw, w) {
		return e.rotateEach(left, high, amount)
	}
	if !left {
		high, low = low, high
	}
	switch {
	case size == 0 || !e.g.offers(opVpshldw, w):
		return ir.NoValue
	case constant:
		return e.immediate(either(left, opVpshldw, opVpshrdw)+size-1, count, high, low)
	}
	return e.instruction(either(left, opVpshldvw, opVpshrdvw)+size-1, high, low, amount)
}
