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
)

func (g *generator) selectMaskCompare(v ir.Value) {
	t := g.Type(v)
	mask, inverted := g.compareLanes(v)
	if inverted && g.offers(opVpternlogd, widthOf(t)) {
		mask = g.compute(opVpternlogd, t, mask, mask, mask, imm(0xff&^firstBits))
	} else if inverted {
		mask = g.compute(opPxor, t, mask, g.use(g.SignedConst(t, -1)))
	}
	g.finishAs(v, mask)
}

// applied is apply into a new register of type t.
func (g *generator) applied(op mir.Opcode, t ir.Type, x, y ir.Value, more ...input) input {
	result := g.Temp(t)
	g.apply(op, widthOf(t), result, []ir.Value{x, y}, more...)
	return reg(result)
}

// compareLanes computes an OpMaskCmp, or its inverse if that is cheaper.
func (g *generator) compareLanes(v ir.Value) (mask input, inverted bool) {
	pred, x, y, t := g.Node(v).Pred(), g.Arg(v, 0), g.Arg(v, 1), g.Type(v)
	if !pred.IsInt() {
		return g.compareFloatLanes(pred, x, y), false
	}
	size := laneSizeOf(t)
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
	case g.offers(minimum, widthOf(t)):
		return g.compute(compareEqual[size], t, g.compute(minimum, t, g.consume(y), g.use(x)), g.use(x)), !inverted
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
	compares := g.Op(decision) == ir.OpMaskCmp
	if g.selectFloatMinMax(v) {
		return
	}
	var mask input
	if compares && g.Local(decision) {
		var inverted bool
		if mask, inverted = g.compareLanes(decision); inverted {
			then, otherwise = otherwise, then
		}
	} else {
		mask = g.use(decision)
	}
	and, andNot, or, _ := g.logic(t)
	blend := byLane{opPblendvb, opPblendvb, opBlendvps, opBlendvpd}[laneSizeOf(t)]
	switch w := widthOf(t); {
	case g.IsZero(otherwise):
		g.emit(and, w, g.Reg(v), mask, g.use(then))
	case g.IsZero(then):
		g.emit(andNot, w, g.Reg(v), mask, g.use(otherwise))
	case t.IsInt() && then == g.SignedConst(t, -1):
		g.emit(or, w, g.Reg(v), mask, g.use(otherwise))
	case g.adjusts(then, otherwise): // m ? x + y : x  =>  x + (m & y)
		g.emit(packed[g.Op(then)][laneSizeOf(t)], w, g.Reg(v), g.consume(otherwise), g.compute(and, t, mask, g.use(g.Arg(then, 1))))
	case g.adjusts(otherwise, then):
		g.emit(packed[g.Op(otherwise)][laneSizeOf(t)], w, g.Reg(v), g.consume(then), g.compute(andNot, t, mask, g.use(g.Arg(otherwise, 1))))
	case g.offers(opVpternlogd, w):
		g.emit(opVpternlogd, w, g.Reg(v), mask, g.use(then), g.use(otherwise), imm(chosenByFirst))
	case g.offers(blend, w) && (blend != opPblendvb || g.hasIntegers(t)):
		g.emit(blend, w, g.Reg(v), g.consume(otherwise), g.use(then), mask)
	default:
		kept := g.compute(and, t, g.consume(then), mask)
		g.emit(or, w, g.Reg(v), g.compute(andNot, t, mask, g.use(otherwise)), kept)
	}
}

// adjusts reports whether v adds something to x or subtracts it, and may be folded.
func (g *generator) adjusts(v, x ir.Value) bool {
	return (g.Op(v) == ir.OpAdd || g.Op(v) == ir.OpSub) && g.Arg(v, 0) == x && g.Local(v)
}

func (g *generator) selectMoveMask(v ir.Value) {
	t, mask := g.Type(g.Arg(v, 0)), g.use(g.Arg(v, 0))
	w := widthOf(t)
	if t.Bits() == 16 {
		bytes := filling(w128, ir.I8)
		high := g.use(g.Zero(bytes))
		if w == w256 {
			high = g.partOf(mask, 1)
		}
		mask, w = g.compute(opPacksswb, bytes, mask, high), w128
	}
	g.emit(byLane{opPmovmskb, opPmovmskb, opMovmskps, opMovmskpd}[laneSizeOf(t)], w, g.Reg(v), mask)
}
