package x86

import (
	"math/bits"

	"github.com/gollc/gollc/internal/analysis"
	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/sdag"
)

// expander writes a vector operation that SSE lacks in terms of those that it has.
type expander struct {
	*sdag.Builder
	g *generator
	t ir.Type
}

func (e expander) op(op ir.Op, x, y ir.Value) ir.Value { return e.Apply(op, e.t, 0, x, y) }

func (e expander) with(op ir.Op, x ir.Value, c uint64) ir.Value { return e.op(op, x, e.Const(e.t, c)) }

// lanesOf returns an expander for the same register cut into other lanes.
func (e expander) lanesOf(lane ir.Type) expander {
	e.t = filling(widthOf(e.t), lane)
	return e
}

// view returns x as the expander's type.
func (e expander) view(x ir.Value) ir.Value { return e.Apply(ir.OpBitcast, e.t, 0, x) }

func (e expander) instruction(op mir.Opcode, args ...ir.Value) ir.Value {
	return e.Apply(firstInstructionOp+ir.Op(op), e.t, 0, args...)
}

func (e expander) immediate(op mir.Opcode, c uint64, args ...ir.Value) ir.Value {
	return e.Apply(firstInstructionOp+ir.Op(op), e.t, 1+c, args...)
}

// shuffle returns the register whose i-th lane is source(i) of x followed by y, which may be NoValue.
func (e expander) shuffle(x, y ir.Value, source func(i int) int) ir.Value {
	var mask [w512]int32
	for i := range e.t.Lanes() {
		mask[i] = int32(source(i))
	}
	return e.Apply(ir.OpShuffle, e.t, e.Mask(mask[:e.t.Lanes()]), x, either(y == ir.NoValue, e.Undef(e.t), y))
}

// each returns the constant whose i-th lane is lane(i).
func (e expander) each(lane func(i int) uint64) ir.Value {
	var lanes [w512]ir.Value
	for i := range e.t.Lanes() {
		lanes[i] = e.Const(e.t.Elem(), lane(i))
	}
	return e.Aggregate(e.t, lanes[:e.t.Lanes()])
}

func (g *generator) expandVector(b *sdag.Builder, o sdag.Operation) ir.Value {
	e, x, y := expander{b, g, o.Type}, o.Args[0], o.Args[1]
	switch from := b.Type(x); {
	case o.Op == ir.OpBitcast && e.t.Lanes() <= g.maxMaskLanes():
		g.spreadsBits = true
		return e.Apply(opSpreadBits, e.t, 0, x)
	case o.Op == ir.OpReduce:
		return expander{b, g, from}.reduceBytes(ir.Op(o.Aux), int(o.Aux>>32), x)
	case from != o.Type:
		return e.convert(o.Op, x)
	case !from.IsInt():
	case o.Op == ir.OpHalfSum:
		return e.halfSum(o.Aux&2 != 0, o.Aux&1 != 0, x, y)
	case !g.hasIntegers(e.t):
		return e.byHalves(o)
	case o.Op.IsShift():
		return e.shift(o.Op, x, y)
	case o.Op == ir.OpFShl || o.Op == ir.OpFShr:
		return e.funnelShift(o.Op == ir.OpFShl, x, y, o.Args[2])
	case o.Op == ir.OpMul:
		return e.multiply(x, y)
	case o.Op == ir.OpCtpop:
		return e.countBits(x)
	case (o.Op == ir.OpMulHiU || o.Op == ir.OpMulHiS) && e.t.Bits() == 32:
		return e.multiplyHigh(o.Op == ir.OpMulHiS, x, y)
	case o.Op == ir.OpAbs && e.t.Bits() <= 16:
		return e.op(either(e.t.Bits() == 8, ir.OpUMin, ir.OpSMax), x, e.op(ir.OpSub, e.Zero(e.t), x))
	case o.Op == ir.OpUMin && e.t.Bits() == 16:
		return e.op(ir.OpSub, x, e.op(ir.OpUSubSat, x, y))
	case o.Op == ir.OpUMax && e.t.Bits() == 16:
		return e.op(ir.OpAdd, y, e.op(ir.OpUSubSat, x, y))
	}
	return ir.NoValue
}

// byHalves computes an integer operation on a register that is too long for it, as ymm is with only AVX.
func (e expander) byHalves(o sdag.Operation) ir.Value {
	half, extract, insert := e, opVextractf128, opVinsertf128
	half.t = filling(widthOf(e.t)/2, e.t)
	if widthOf(e.t) == w512 {
		extract, insert = opVextracti64x4, opVinserti64x4
	}
	low, high := o, o
	low.Type, high.Type = half.t, half.t
	for i, arg := range o.Args {
		if arg == ir.NoValue {
			break
		}
		low.Args[i] = half.Apply(ir.OpResize, half.t, 0, arg)
		high.Args[i] = low.Args[i]
		if e.Op(arg) != ir.OpConst {
			high.Args[i] = half.immediate(extract, 1, arg)
		}
	}
	return e.immediate(insert, 1, e.Legalize(low), e.Legalize(high))
}

// halfSum averages without wider lanes: x + y is 2(x & y) + (x ^ y), and also 2(x | y) - (x ^ y).
func (e expander) halfSum(signed, roundsUp bool, x, y ir.Value) ir.Value {
	half := e.with(either(signed, ir.OpAShr, ir.OpLShr), e.op(ir.OpXor, x, y), 1)
	if roundsUp {
		return e.op(ir.OpSub, e.op(ir.OpOr, x, y), half)
	}
	return e.op(ir.OpAdd, e.op(ir.OpAnd, x, y), half)
}

// reduceBytes adds up eight bytes with psadbw, or returns NoValue.
func (e expander) reduceBytes(op ir.Op, lanes int, x ir.Value) ir.Value {
	if op != ir.OpAdd || e.t.Bits() != 8 || lanes != 8 {
		return ir.NoValue
	}
	dwords := e.lanesOf(ir.I32)
	return e.Apply(ir.OpExtractElement, ir.I32, 0, dwords.instruction(opPsadbw, x, e.Zero(e.t)), e.Zero(ir.I32))
}

// countBits counts the bits of each byte, by a table if it can, and adds up the bytes of each lane.
func (e expander) countBits(x ir.Value) ir.Value {
	count := func(lane ir.Type) ir.Value {
		narrow := e.lanesOf(lane)
		return e.Apply(ir.OpCtpop, narrow.t, 0, narrow.view(x))
	}
	switch e.t.Bits() {
	case 64:
		return e.instruction(opPsadbw, count(ir.I8), e.Zero(e.t))
	case 32:
		return e.instruction(opPmaddwd, count(ir.I16), e.Const(e.lanesOf(ir.I16).t, 1))
	case 16:
		return e.with(ir.OpLShr, e.with(ir.OpMul, e.view(count(ir.I8)), 0x0101), 8)
	}
	if !e.g.offers(opPshufb, widthOf(e.t)) {
		return ir.NoValue
	}
	table := e.each(func(i int) uint64 { return uint64(bits.OnesCount(uint(i % 16))) })
	return e.op(ir.OpAdd, e.instruction(opPshufb, table, e.with(ir.OpAnd, x, 15)), e.instruction(opPshufb, table, e.with(ir.OpLShr, x, 4)))
}

func (e expander) multiply(x, y ir.Value) ir.Value {
	// Beside a power of two, a shift and one more step are quicker than any of the ways below.
	switch c, constant := e.ConstBits(y); {
	case !constant || c < 2 || c == e.t.Mask():
	case bits.OnesCount64(c) == 1:
		return e.with(ir.OpShl, x, uint64(bits.TrailingZeros64(c)))
	case bits.OnesCount64(c-1) == 1:
		return e.op(ir.OpAdd, e.with(ir.OpShl, x, uint64(bits.TrailingZeros64(c-1))), x)
	case bits.OnesCount64(-c&e.t.Mask()) == 1:
		return e.op(ir.OpSub, e.Zero(e.t), e.with(ir.OpShl, x, uint64(bits.TrailingZeros64(c))))
	case bits.OnesCount64(c+1) == 1:
		return e.op(ir.OpSub, e.with(ir.OpShl, x, uint64(bits.TrailingZeros64(c+1))), x)
	}
	clearAbove := func(v ir.Value, width int) bool {
		return analysis.BitsAreZero(&e.Func, v, e.t.Mask()&^ir.LowBits(width))
	}
	switch e.t.Bits() {
	case 8:
		words := e.lanesOf(ir.I16)
		x, y = words.view(x), words.view(y)
		odd := words.op(ir.OpMul, words.with(ir.OpLShr, x, 8), words.with(ir.OpAnd, y, 0xff00))
		return e.view(words.op(ir.OpOr, words.with(ir.OpAnd, words.op(ir.OpMul, x, y), 0xff), odd))
	case 32:
		if clearAbove(x, 15) && clearAbove(y, 15) {
			return e.instruction(opPmaddwd, x, y)
		}
		if analysis.SignBits(&e.Func, x) > 16 && analysis.SignBits(&e.Func, y) > 16 {
			return e.instruction(opPmaddwd, e.with(ir.OpAnd, x, 0xffff), y)
		}
		return e.halvesOfProducts(opPmuludq, x, y, 0)
	}
	if e.g.offers(opPmuldq, widthOf(e.t)) && analysis.SignBits(&e.Func, x) > 32 && analysis.SignBits(&e.Func, y) > 32 {
		return e.instruction(opPmuldq, e.unextended(x), e.unextended(y))
	}
	isWide := func(v ir.Value) bool { return !clearAbove(v, 32) && !e.oddLanesAreZero(v) }
	if e.g.offers(opVpmullq, widthOf(e.t)) && (isWide(x) || isWide(y)) {
		return e.instruction(opVpmullq, x, y)
	}
	cross := e.Zero(e.t)
	for _, pair := range [...][2]ir.Value{{x, y}, {y, x}} {
		if isWide(pair[0]) {
			cross = e.op(ir.OpAdd, e.instruction(opPmuludq, e.with(ir.OpLShr, pair[0], 32), pair[1]), cross)
		}
	}
	return e.op(ir.OpAdd, e.instruction(opPmuludq, e.unmasked(x), e.unmasked(y)), e.with(ir.OpShl, cross, 32))
}

// unmasked drops a mask that keeps the low half of each 64-bit lane, which is all that pmuludq reads.
func (e expander) unmasked(v ir.Value) ir.Value {
	if e.Op(v) == ir.OpAnd && e.Arg(v, 1) == e.Const(e.t, ir.I32.Mask()) {
		return e.Arg(v, 0)
	}
	return v
}

// unextended is unmasked for pmuldq, and drops the shifts that extend the sign of each low half.
func (e expander) unextended(v ir.Value) ir.Value {
	if half := e.Const(e.t, 32); e.Op(v) == ir.OpAShr && e.Arg(v, 1) == half && e.Op(e.Arg(v, 0)) == ir.OpShl && e.Arg(e.Arg(v, 0), 1) == half {
		return e.Arg(e.Arg(v, 0), 0)
	}
	return v
}

// oddLanesAreZero reports whether v is a vector of i32 in disguise whose odd lanes are zero, which is
// how the mask of _mm_mul_epu32 looks once it has moved through a shuffle.
func (e expander) oddLanesAreZero(v ir.Value) bool {
	if e.Op(v) != ir.OpBitcast || e.Type(e.Arg(v, 0)).Elem() != ir.I32 {
		return false
	}
	const depth = 3
	for lane := 1; lane < 2*e.t.Lanes(); lane += 2 {
		if !e.laneIsZero(e.Arg(v, 0), lane, depth) {
			return false
		}
	}
	return true
}

func (e expander) laneIsZero(v ir.Value, lane, depth int) bool {
	switch op, lanes := e.Op(v), e.Type(v).Lanes(); {
	case e.IsConstant(v):
		return e.IsZero(e.Member(v, lane))
	case depth > 0 && op == ir.OpAnd:
		return e.laneIsZero(e.Arg(v, 0), lane, depth-1) || e.laneIsZero(e.Arg(v, 1), lane, depth-1)
	case depth > 0 && op == ir.OpShuffle:
		from := int(e.Indices(v)[lane])
		return from >= 0 && e.laneIsZero(e.Arg(v, from/lanes), from%lanes, depth-1)
	}
	return false
}

// oddLanes moves the odd 32-bit lanes to the even places, from which pmuludq reads.
func (e expander) oddLanes(v ir.Value) ir.Value {
	switch e.Op(v) {
	case ir.OpConst, ir.OpSplat:
		return v
	case ir.OpAggregate:
		return e.each(func(i int) uint64 { return e.Node(e.Arg(v, i|1)).Aux })
	}
	return e.immediate(opPshufd, oddTwice, v)
}

// halvesOfProducts multiplies the even and the odd dwords, and takes the low (0) or the high (1) half of each product.
func (e expander) halvesOfProducts(op mir.Opcode, x, y ir.Value, half int) ir.Value {
	oddX, oddY := e.oddLanes(x), e.oddLanes(y)
	even := e.instruction(op, x, y)
	return e.shuffle(even, e.instruction(op, oddX, oddY), func(i int) int { return i%2*e.t.Lanes() + i&^1 + half })
}

func (e expander) multiplyHigh(signed bool, x, y ir.Value) ir.Value {
	op := opPmuludq
	if signed && e.g.offers(opPmuldq, widthOf(e.t)) {
		op, signed = opPmuldq, false
	}
	result := e.halvesOfProducts(op, x, y, 1)
	if signed { // a negative factor was read as 2^32 too large
		excess := func(x, y ir.Value) ir.Value { return e.op(ir.OpAnd, e.with(ir.OpAShr, x, 31), y) }
		return e.op(ir.OpSub, result, e.op(ir.OpAdd, excess(x, y), excess(y, x)))
	}
	return result
}
