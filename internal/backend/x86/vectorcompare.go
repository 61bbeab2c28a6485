package x86

import (
	"github.com/gollc/gollc/internal/analysis"
	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
)

var (
	compareEqual   = byLane{opPcmpeqb, opPcmpeqw, opPcmpeqd, opPcmpeqq}
	compareGreater = byLane{opPcmpgtb, opPcmpgtw, opPcmpgtd, opPcmpgtq}
)

// Immediates of pshufd.
const (
	swapPairs = 0b10_11_00_01
	evenTwice = 0b10_10_00_00
	oddTwice  = 0b11_11_01_01
	evenLanes = 0b10_00_10_00
	oddLanes  = 0b11_01_11_01
)

// selectMaskCompare selects an OpMaskCmp, or logic on such.
func (g *generator) selectMaskCompare(v ir.Value) {
	t := g.Type(v)
	mask, inverted := g.computeOrInvert(v, false, maxSumDepth)
	if inverted && g.offers(opVpternlogd, widthOf(t)) {
		mask = g.compute(opVpternlogd, t, mask, mask, mask, imm(0xff&^firstBits))
	} else if inverted {
		_, _, _, xor := g.logic(t)
		if ones := g.SignedConst(t, -1); g.LoopDepth(g.Node(v).Block) > 0 || g.isPooled(ones) {
			mask = g.compute(xor, t, mask, g.secondInput(xor, ones))
		} else {
			mask = g.compute(xor, t, mask, g.consume(ones))
		}
	}
	g.finishAs(v, mask)
}

// mayInvert reports whether lanesOrInverse may find something to leave out of v.
func (g *generator) mayInvert(v ir.Value, depth int) bool {
	switch op := g.Op(v); {
	case depth == 0 || g.IsConstant(v) || v != g.Current() && !g.Local(v):
		return false
	case op == ir.OpXor && g.Arg(v, 1) == g.SignedConst(g.Type(v), -1):
		return true
	case op.IsLogic():
		return !g.evex && (g.mayInvert(g.Arg(v, 0), depth-1) || g.mayInvert(g.Arg(v, 1), depth-1))
	default:
		return op == ir.OpMaskCmp
	}
}

// lanesOrInverse computes the vector v, or its inverse if that is cheaper. With free, its user takes either as gladly.
func (g *generator) lanesOrInverse(v ir.Value, free bool, depth int) (lanes input, inverted bool) {
	if !g.mayInvert(v, depth) {
		return g.use(v), false
	}
	return g.computeOrInvert(v, free, depth)
}

func (g *generator) computeOrInvert(v ir.Value, free bool, depth int) (lanes input, inverted bool) {
	t, op := g.Type(v), g.Op(v)
	if op == ir.OpMaskCmp {
		return g.compareLanes(v, free)
	}
	a, b := g.Arg(v, 0), g.Arg(v, 1)
	if op == ir.OpXor && b == g.SignedConst(t, -1) {
		lanes, inverted = g.lanesOrInverse(a, true, depth-1)
		return lanes, !inverted
	}
	if !g.mayInvert(a, depth-1) {
		a, b = b, a
	}
	and, andNot, or, xor := g.logic(t)
	x, notX := g.lanesOrInverse(a, free || op == ir.OpAnd, depth-1)
	var y input
	notY := false
	if g.mayInvert(b, depth-1) {
		y, notY = g.lanesOrInverse(b, free || op == ir.OpAnd, depth-1)
	} else if op != ir.OpOr || !notX {
		y = g.secondInput(and, b)
	} else {
		y = g.use(b)
	}
	switch {
	case op == ir.OpXor:
		return g.compute(xor, t, x, y), notX != notY
	case notX == notY:
		return g.compute(either(notX == (op == ir.OpOr), and, or), t, x, y), notX
	case notX == (op == ir.OpAnd):
		return g.compute(andNot, t, x, y), op == ir.OpOr
	}
	return g.compute(andNot, t, y, x), op == ir.OpOr
}

// secondInput returns v as the second input of op, from memory if it can.
func (g *generator) secondInput(op mir.Opcode, v ir.Value) input {
	row, w := &instructions[op], widthOf(g.Type(v))
	if !g.evex && g.readsAs(row, row.firstInput()+1, w, v) {
		return g.inMemory(v)
	}
	return g.use(v)
}

// applied is apply into a new register of type t.
func (g *generator) applied(op mir.Opcode, t ir.Type, x, y ir.Value, more ...input) input {
	result := g.Temp(t)
	g.apply(op, widthOf(t), result, []ir.Value{x, y}, more...)
	return reg(result)
}

// compareLanes is lanesOrInverse for an OpMaskCmp.
func (g *generator) compareLanes(v ir.Value, free bool) (mask input, inverted bool) {
	pred, x, y, t := g.Node(v).Pred(), g.Arg(v, 0), g.Arg(v, 1), g.Type(v)
	if !pred.IsInt() {
		return g.compareFloatLanes(pred, x, y), false
	}
	size := laneSizeOf(t)
	if negative := pred == ir.SLT && g.IsZero(y); !g.has(featureAVX) && (negative || free && pred == ir.SGT && y == g.SignedConst(t, -1)) {
		switch { // spread the sign
		case size == lanes64 && !g.offers(opPcmpgtq, w128):
			return g.compute(opPsradBy, t, g.compute(opPshufd, t, g.use(x), imm(oddTwice)), imm(31)), !negative
		case (size == lanes16 || size == lanes32) && g.HasOneUse(x):
			return g.compute(shiftsByImmediate[ir.OpAShr-ir.OpShl][size], t, g.consume(x), imm(int64(t.Bits()-1))), !negative
		}
	}
	if pred.IsEquality() {
		if g.offers(compareEqual[size], widthOf(t)) {
			return g.applied(compareEqual[size], t, x, y), pred == ir.NE
		}
		halves := g.applied(opPcmpeqd, t, x, y)
		return g.compute(opPand, t, g.compute(opPshufd, t, halves, imm(swapPairs)), halves), pred == ir.NE
	}
	if inverted = pred&ir.PredEqual != 0; inverted {
		pred = pred.Inverse()
	}
	if pred&ir.PredLess != 0 {
		x, y = y, x
	}
	// What is left is x > y.
	signed := pred.IsSigned() || analysis.IsNonNegative(&g.Func, x) && analysis.IsNonNegative(&g.Func, y)
	minimum, signBit := packed[ir.OpUMin][size], uint64(1)<<(t.Bits()-1)
	switch {
	case !g.offers(compareGreater[size], widthOf(t)):
		bias := uint64(1) << 31 // the low halves compare as unsigned
		if !signed {
			bias |= signBit
		}
		return g.greaterInHalves(t, g.biased(x, bias), g.biased(y, bias)), inverted
	case signed:
		return g.applied(compareGreater[size], t, x, y), inverted
	case g.offers(minimum, widthOf(t)) && g.Op(x) == ir.OpConst && !g.IsZero(x):
		return g.compute(compareEqual[size], t, g.compute(minimum, t, g.use(g.Const(t, g.Node(x).Aux-1)), g.use(y)), g.use(y)), inverted
	case g.offers(minimum, widthOf(t)) && g.Op(y) == ir.OpConst && g.Node(y).Aux != t.Mask():
		return g.compute(compareEqual[size], t, g.compute(packed[ir.OpUMax][size], t, g.use(g.Const(t, g.Node(y).Aux+1)), g.use(x)), g.use(x)), inverted
	case g.offers(minimum, widthOf(t)):
		return g.compute(compareEqual[size], t, g.compute(minimum, t, g.consume(y), g.use(x)), g.use(x)), !inverted
	case size == lanes16 && (inverted || free):
		return g.compute(opPcmpeqw, t, g.applied(opPsubusw, t, x, y), g.zeroVector(t)), !inverted
	}
	return g.compute(compareGreater[size], t, g.biased(x, signBit), g.biased(y, signBit)), inverted
}

// biased returns v with some bits of each lane flipped.
func (g *generator) biased(v ir.Value, bias uint64) input {
	t := g.Type(v)
	if c, ok := g.ConstBits(v); ok {
		return g.use(g.Const(t, c^bias))
	}
	return g.applied(opPxor, t, v, g.Const(t, bias))
}

// greaterInHalves compares 64-bit lanes with 32-bit instructions.
func (g *generator) greaterInHalves(t ir.Type, x, y input) input {
	greater, equal := g.compute(opPcmpgtd, t, x, y), g.compute(opPcmpeqd, t, x, y)
	byLowHalf := g.compute(opPand, t, g.compute(opPshufd, t, greater, imm(evenTwice)), g.compute(opPshufd, t, equal, imm(oddTwice)))
	return g.compute(opPor, t, g.compute(opPshufd, t, greater, imm(oddTwice)), byLowHalf)
}

func (g *generator) compareFloatLanes(pred ir.Pred, x, y ir.Value) input {
	t := g.Type(x)
	code, swap, ok := maskPredicate(pred, g.has(featureAVX))
	switch {
	case ok && swap:
		return g.applied(byType(t, opCmpps, opCmppd), t, y, x, imm(code))
	case ok:
		return g.applied(byType(t, opCmpps, opCmppd), t, x, y, imm(code))
	case pred == ir.FONE:
		return g.compute(opAndps, t, g.compareFloatLanes(ir.FORD, x, y), g.compareFloatLanes(ir.FUNE, x, y))
	case pred == ir.FUEQ:
		return g.compute(opOrps, t, g.compareFloatLanes(ir.FUNO, x, y), g.compareFloatLanes(ir.FOEQ, x, y))
	case pred == ir.FTrue:
		return g.consume(g.SignedConst(t.AsInt(), -1))
	}
	return g.zeroVector(t)
}

func (g *generator) selectBlend(v ir.Value) {
	t, decision, then, otherwise := g.Type(v), g.Arg(v, 0), g.Arg(v, 1), g.Arg(v, 2)
	if g.selectFloatMinMax(v) {
		return
	}
	mask, inverted := g.lanesOrInverse(decision, true, maxSumDepth)
	if inverted {
		then, otherwise = otherwise, then
	}
	and, andNot, or, _ := g.logic(t)
	blend := byLane{opPblendvb, opPblendvb, opBlendvps, opBlendvpd}[laneSizeOf(t)]
	switch w := widthOf(t); {
	case g.IsZero(otherwise):
		g.emit(and, w, g.Reg(v), mask, g.secondInput(and, then))
	case g.IsZero(then):
		g.emit(andNot, w, g.Reg(v), mask, g.secondInput(andNot, otherwise))
	case t.IsInt() && then == g.SignedConst(t, -1):
		g.emit(or, w, g.Reg(v), mask, g.secondInput(or, otherwise))
	case g.adjusts(then, otherwise): // m ? x + y : x  =>  x + (m & y)
		g.emit(packed[g.Op(then)][laneSizeOf(t)], w, g.Reg(v), g.consume(otherwise), g.compute(and, t, mask, g.use(g.Arg(then, 1))))
	case g.adjusts(otherwise, then):
		g.emit(packed[g.Op(otherwise)][laneSizeOf(t)], w, g.Reg(v), g.consume(then), g.compute(andNot, t, mask, g.use(g.Arg(otherwise, 1))))
	case g.offers(opVpternlogd, w):
		g.emit(opVpternlogd, w, g.Reg(v), mask, g.use(then), g.use(otherwise), imm(chosenByFirst))
	case g.offers(blend, w) && (blend != opPblendvb || g.hasIntegers(t)):
		g.emit(blend, w, g.Reg(v), g.consume(otherwise), g.secondInput(blend, then), mask)
	default:
		kept := g.compute(and, t, g.consume(then), mask)
		g.emit(or, w, g.Reg(v), g.compute(andNot, t, mask, g.secondInput(andNot, otherwise)), kept)
	}
}

// adjusts reports whether v adds something to x or subtracts it, and may be folded.
func (g *generator) adjusts(v, x ir.Value) bool {
	return (g.Op(v) == ir.OpAdd || g.Op(v) == ir.OpSub) && g.Arg(v, 0) == x && g.Local(v)
}

func (g *generator) selectMoveMask(v ir.Value) {
	t, mask := g.Type(g.Arg(v, 0)), g.signsOf(g.Arg(v, 0), maxSumDepth)
	w := widthOf(t)
	if t.Bits() == 16 {
		bytes, high := filling(w128, ir.I8), mask
		if w == w256 {
			high = g.partOf(mask, 1)
		} else if !g.onlyLow(v, w8, maxSumDepth) {
			high = g.zeroVector(bytes)
		}
		mask, w = g.compute(opPacksswb, bytes, mask, high), w128
	}
	g.emit(byLane{opPmovmskb, opPmovmskb, opMovmskps, opMovmskpd}[laneSizeOf(t)], w, g.Reg(v), mask)
}

// signsOf returns a register whose lanes have the signs of v's, whatever their other bits.
func (g *generator) signsOf(v ir.Value, depth int) input {
	t, n := g.Type(v), g.Node(v)
	if depth == 0 || g.IsConstant(v) || !g.Local(v) || !g.hasIntegers(t) {
		return g.use(v)
	}
	isMask := func(v ir.Value) bool { return analysis.SignBits(&g.Func, v) == g.Type(v).Bits() }
	switch x, one := g.Arg(v, 0), g.Const(t, 1); {
	case n.Op == ir.OpMaskCmp && n.Pred() == ir.SLT && g.IsZero(g.Arg(v, 1)), n.Op == ir.OpAShr:
		return g.signsOf(x, depth-1)
	case n.Op == ir.OpMaskCmp && n.Pred() == ir.EQ && g.Arg(v, 1) == one && g.Op(x) == ir.OpAnd && g.Arg(x, 1) == one:
		return g.compute(shiftsByImmediate[0][max(laneSizeOf(t), lanes16)], t, g.use(g.Arg(x, 0)), imm(int64(t.Bits()-1)))
	case widthOf(t) != w128:
	case n.Op == ir.OpNarrowSatS:
		return g.compute(packed[n.Op][laneSizeOf(t)+1], t, g.signsOf(x, depth-1), g.signsOf(g.Arg(v, 1), depth-1))
	case n.Op == ir.OpNarrow && t.Bits() == 32 && isMask(x) && isMask(g.Arg(v, 1)):
		return g.compute(opShufps, t, g.signsOf(x, depth-1), g.signsOf(g.Arg(v, 1), depth-1), imm(oddLanes))
	}
	return g.use(v)
}
