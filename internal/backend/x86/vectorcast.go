package x86

import (
	"github.com/gollc/gollc/internal/analysis"
	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
)

// The extensions of SSE4.1, by the size of lanes before and then after.
var (
	zeroExtensions = [...]byLane{{lanes16: opPmovzxbw, opPmovzxbd, opPmovzxbq}, {lanes32: opPmovzxwd, opPmovzxwq}, {lanes64: opPmovzxdq}}
	signExtensions = [...]byLane{{lanes16: opPmovsxbw, opPmovsxbd, opPmovsxbq}, {lanes32: opPmovsxwd, opPmovsxwq}, {lanes64: opPmovsxdq}}
)

// packedConversion returns the instruction that converts low lanes, or mir.Nop.
func packedConversion(op ir.Op, from, to ir.Type) mir.Opcode {
	switch from, to = from.Elem(), to.Elem(); {
	case op == ir.OpSIToFP && from == ir.I32 && to.Bits() >= 32:
		return byType(to, opCvtdq2ps, opCvtdq2pd)
	case op == ir.OpFPToSI && to == ir.I32 && from.Bits() >= 32:
		return byType(from, opCvttps2dq, opCvttpd2dq)
	case op == ir.OpUIToFP && from == ir.I32 && to.Bits() >= 32:
		return byType(to, opVcvtudq2ps, opVcvtudq2pd)
	case op == ir.OpFPToUI && to == ir.I32 && from.Bits() >= 32:
		return byType(from, opVcvttps2udq, opVcvttpd2udq)
	case op == ir.OpSIToFP && from == ir.I64 && to.Bits() >= 32:
		return byType(to, opVcvtqq2ps, opVcvtqq2pd)
	case op == ir.OpUIToFP && from == ir.I64 && to.Bits() >= 32:
		return byType(to, opVcvtuqq2ps, opVcvtuqq2pd)
	case op == ir.OpFPToSI && to == ir.I64 && from.Bits() >= 32:
		return byType(from, opVcvttps2qq, opVcvttpd2qq)
	case op == ir.OpFPToUI && to == ir.I64 && from.Bits() >= 32:
		return byType(from, opVcvttps2uqq, opVcvttpd2uqq)
	case from == ir.Float && to == ir.Double:
		return opCvtps2pd
	case from == ir.Double && to == ir.Float:
		return opCvtpd2ps
	case from == ir.Half && to == ir.Float:
		return opVcvtph2ps
	case from == ir.Float && to == ir.Half:
		return opVcvtps2ph
	}
	return mir.Nop
}

func (g *generator) legalVectorCast(op ir.Op, from, to ir.Type) bool {
	switch op {
	case ir.OpZExt, ir.OpSExt:
		return to.Bits() == 2*from.Bits() || g.has(featureSSE41)
	case ir.OpSumDistances:
		return from.Bits() == 8 && to.Bits() == 64 && g.hasIntegers(filling(widthOf(to), from))
	case ir.OpSumProducts:
		return from.Bits() == 16 && to.Bits() == 32 && g.hasIntegers(filling(widthOf(to), from))
	}
	return g.offers(packedConversion(op, from, to), conversionWidth(from, to))
}

// conversionWidth is that of the register with the wider lanes.
func conversionWidth(from, to ir.Type) width {
	return widthOf(either(from.Bits() > to.Bits(), from, to))
}

func (g *generator) selectVectorConversion(v ir.Value) {
	from, to := g.Type(g.Arg(v, 0)), g.Type(v)
	op, w := packedConversion(g.Op(v), from, to), conversionWidth(from, to)
	if op == opVcvtps2ph {
		mode, _ := roundingMode(ir.OpRint)
		g.apply(op, w, g.Reg(v), g.Args(v), imm(mode))
		return
	}
	g.apply(op, w, g.Reg(v), g.Args(v))
}

func (g *generator) selectVectorExtension(v ir.Value) {
	x, t, signed := g.Arg(v, 0), g.Type(v), g.Op(v) == ir.OpSExt
	from := g.Type(x)
	size := laneSizeOf(from)
	op := zeroExtensions[size][laneSizeOf(t)]
	if signed {
		op = signExtensions[size][laneSizeOf(t)]
	}
	switch {
	case g.offers(op, widthOf(t)) && g.hasIntegers(t):
		g.applyToArgs(op, v)
		return
	case widthOf(t) == w512:
		half := filling(w256, t)
		g.emit(opVinserti64x4, w512, g.Reg(v), g.compute(op, half, g.use(x)), g.compute(op, half, g.partOf(g.use(x), 1)), imm(1))
		return
	case g.offers(op, w128):
		part := filling(w128, t)
		next := g.compute(opPsrldq, part, g.use(x), imm(int64(part.Lanes()*size.bytes())))
		g.finishAs(v, g.concat(g.compute(op, part, g.use(x)), g.compute(op, part, next)))
		return
	}
	// Interleave the lanes with what goes above them.
	x, unpack := g.unpacked(x)
	switch {
	case !signed:
		g.emit(unpack, w128, g.Reg(v), g.consume(x), g.zeroVector(from))
	case analysis.SignBits(&g.Func, x) == from.Bits():
		g.emit(unpack, w128, g.Reg(v), g.use(x), g.use(x))
	case size == lanes32:
		g.emit(unpack, w128, g.Reg(v), g.consume(x), g.compute(opPcmpgtd, from, g.consume(g.Zero(from)), g.use(x)))
	case size == lanes16 && g.Op(x) == ir.OpSExt && g.Local(x): // one shift does for both steps
		bytes, first := g.unpacked(g.Arg(x, 0))
		words := g.compute(first, from, g.use(bytes), g.use(bytes))
		g.emit(opPsradBy, w128, g.Reg(v), g.compute(unpack, t, words, words), imm(24))
	default:
		g.emit(shiftsByImmediate[ir.OpAShr-ir.OpShl][size+1], w128, g.Reg(v), g.compute(unpack, t, g.use(x), g.use(x)), imm(int64(from.Bits())))
	}
}

// unpacked returns an unpack that spreads the low lanes of x, and its input.
func (g *generator) unpacked(x ir.Value) (ir.Value, mir.Opcode) {
	size := laneSizeOf(g.Type(x))
	if g.Op(x) == ir.OpShuffle && g.takesHighHalf(x) {
		return g.Arg(x, 0), unpackHigh[size]
	}
	return x, unpackLow[size]
}

// takesHighHalf reports whether the low half of a shuffle is the high half of its first input.
func (g *generator) takesHighHalf(shuffle ir.Value) bool {
	mask := g.Indices(shuffle)
	for i, lane := range mask[:len(mask)/2] {
		if lane >= 0 && int(lane) != len(mask)/2+i {
			return false
		}
	}
	return true
}

// swapMiddle is the immediate of vpermq that exchanges the middle two of four lanes.
const swapMiddle = 0b11_01_10_00

func (g *generator) selectNarrow(v ir.Value) {
	if g.evex && g.selectNarrowEVEX(v) {
		return
	}
	op, x, y, t := g.Op(v), g.Arg(v, 0), g.Arg(v, 1), g.Type(g.Arg(v, 0))
	halves := func(v ir.Value) input { return g.pack(op, filling(w128, t), v, v, g.use(v), g.partOf(g.use(v), 1)) }
	switch wide := widthOf(t) == w256; {
	case !wide && g.IsUndefined(y):
		g.finishAs(v, g.pack(op, t, x, x, g.use(x), g.use(x)))
	case !wide:
		g.finishAs(v, g.pack(op, t, x, y, g.use(x), g.use(y)))
	case g.IsUndefined(y):
		g.finishAs(v, halves(x))
	case g.has(featureAVX2): // each half is packed on its own
		g.emit(opVpermq, w256, g.Reg(v), g.pack(op, t, x, y, g.use(x), g.use(y)), imm(swapMiddle))
	default:
		g.finishAs(v, g.concat(halves(x), halves(y)))
	}
}

// pack narrows the lanes of two registers of type t, which hold lanes of x and of y, into one. The
// instructions saturate, so to truncate it first brings each lane within range.
func (g *generator) pack(narrowing ir.Op, t ir.Type, x, y ir.Value, low, high input) input {
	if narrowing != ir.OpNarrow {
		return g.compute(packed[narrowing][laneSizeOf(t)], t, low, high)
	}
	if t.Bits() == 64 {
		return g.compute(opShufps, t, low, high, imm(evenLanes))
	}
	narrow, signed, unsigned := t.Bits()/2, packed[ir.OpNarrowSatS][laneSizeOf(t)], packed[ir.OpNarrowSatU][laneSizeOf(t)]
	fitsSigned := func(v ir.Value) bool { return analysis.SignBits(&g.Func, v) > narrow }
	op, inRange := unsigned, func(v ir.Value, r input) input {
		if analysis.BitsAreZero(&g.Func, v, t.Mask()&^ir.LowBits(narrow)) {
			return r
		}
		return g.compute(opPand, t, r, g.everyLane(t, ir.LowBits(narrow)))
	}
	if !g.offers(unsigned, widthOf(t)) || fitsSigned(x) && fitsSigned(y) {
		op, inRange = signed, func(v ir.Value, r input) input {
			if fitsSigned(v) {
				return r
			}
			return g.compute(opPsradBy, t, g.compute(opPslldBy, t, r, imm(16)), imm(16))
		}
	}
	first := inRange(x, low)
	if low == high {
		return g.compute(op, t, first, first)
	}
	return g.compute(op, t, first, inRange(y, high))
}
