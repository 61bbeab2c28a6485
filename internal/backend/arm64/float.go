package arm64

import (
	"math/bits"

	"github.com/gollc/gollc/internal/backend/arm64/isa"
	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/mc"
)

// floatRow returns the instruction for an operation on floats or on vectors of them.
func floatRow(op ir.Op) mc.Opcode {
	if int(op) < len(floatRows) {
		return floatRows[op]
	}
	return 0
}

var floatRows = [...]mc.Opcode{
	ir.OpFAdd: isa.FADD, ir.OpFSub: isa.FSUB, ir.OpFMul: isa.FMUL, ir.OpFDiv: isa.FDIV, ir.OpFNeg: isa.FNEG, ir.OpFAbs: isa.FABS,
	ir.OpSqrt: isa.FSQRT, ir.OpMinNum: isa.FMINNM, ir.OpMaxNum: isa.FMAXNM, ir.OpMinimum: isa.FMIN, ir.OpMaximum: isa.FMAX,
	ir.OpFloor: isa.FRINTM, ir.OpCeil: isa.FRINTP, ir.OpFTrunc: isa.FRINTZ, ir.OpRint: isa.FRINTX, ir.OpNearbyInt: isa.FRINTI,
	ir.OpRound: isa.FRINTA, ir.OpRoundEven: isa.FRINTN,
}

// selectFloat handles arithmetic on floats and on vectors of them, and conversions to a scalar float.
func (g *generator) selectFloat(v ir.Value) {
	op, x := g.Op(v), g.Arg(v, 0)
	switch {
	case op == ir.OpFAdd && g.Type(v).IsVector() && g.neededBytes(v)&^bytesOfLane(g.Type(v).Bits(), 0) == 0:
		first := shapeFor(g.Type(v).Elem()) // which lets the fuser find a faddp
		g.emit(isa.FADD, as(g.Def(v), first), as(g.Use(x), first), as(g.Use(g.Arg(v, 1)), first))
	case op == ir.OpFMA && g.Type(v).IsVector():
		g.selectVectorFMA(v)
	case op == ir.OpFMA:
		form := ir.FMAForm(g.Node(v).Aux)
		g.selectDirect(v, [...]mc.Opcode{isa.FMADD, ir.NegateAddend: isa.FNMSUB, ir.NegateProduct: isa.FMSUB, isa.FNMADD}[form])
	case op == ir.OpFNeg && g.folds(x, ir.OpFMul) && !g.Type(v).IsVector():
		g.emit(isa.FNMUL, g.def(v), g.use(g.Arg(x, 0)), g.use(g.Arg(x, 1)))
	case op == ir.OpFAbs && g.folds(x, ir.OpFSub) && g.has(isa.NEON):
		g.emit(isa.FABD, g.def(v), g.use(g.Arg(x, 0)), g.use(g.Arg(x, 1)))
	case (op == ir.OpFDiv || op == ir.OpSqrt) && g.Type(v).IsVector() && g.Type(v).Bits() < 64 && g.needsOnlyLowHalf(v):
		// These take twice as long on a whole register.
		inputs := []mir.Operand{g.useLowHalf(x), g.useLowHalf(g.Arg(v, len(g.Args(v))-1))}
		g.compute(floatRow(op), as(g.Def(v), shapeOf(inputs[0])), inputs[:len(g.Args(v))]...)
	case op == ir.OpFDiv && g.convertFixedPoint(v, x, g.exponentOfPower(g.Arg(v, 1))):
	case op == ir.OpFMul && g.convertFixedPoint(v, x, -g.exponentOfPower(g.Arg(v, 1))):
	case op == ir.OpFPTrunc && g.Type(v) == ir.BFloat:
		g.selectDirect(v, isa.BFCVT)
	case op == ir.OpCopySign:
		g.selectCopySign(v)
	case op == ir.OpFPExt || op == ir.OpFPTrunc:
		g.selectDirect(v, isa.FCVT)
	case op == ir.OpSIToFP || op == ir.OpUIToFP:
		g.selectDirect(v, either(op == ir.OpSIToFP, isa.SCVTF, isa.UCVTF))
	default:
		g.selectDirect(v, floatRow(op))
	}
}

func (g *generator) selectVectorFMA(v ir.Value) {
	form, addend := ir.FMAForm(g.Node(v).Aux), g.Arg(v, 2)
	var sum mir.Operand
	if form&ir.NegateAddend != 0 {
		sum = g.compute(isa.FNEG, g.temp(g.Type(v)), g.use(addend))
	} else {
		sum = g.Consume(addend)
	}
	if x, y := g.use(g.Arg(v, 0)), g.use(g.Arg(v, 1)); form&ir.NegateProduct != 0 {
		g.update(isa.FMLS, g.def(v), sum, x, y)
	} else {
		g.update(isa.FMLA, g.def(v), sum, y, x) // of two NaNs, the one that LLVM's code gives
	}
}

// convertFixedPoint selects v, which is x over 2^scale, if x is converted from an integer.
func (g *generator) convertFixedPoint(v, x ir.Value, scale int) bool {
	op := g.Op(x)
	if op != ir.OpSIToFP && op != ir.OpUIToFP || !g.CanFold(x) || scale <= 0 || scale > g.Type(g.Arg(x, 0)).Bits() {
		return false
	}
	g.emit(either(op == ir.OpSIToFP, isa.SCVTF, isa.UCVTF), g.def(v), g.use(g.Arg(x, 0)), number(scale))
	return true
}

func (g *generator) selectCopySign(v ir.Value) {
	t := g.Type(v)
	magnitudeBits := g.Const(ir.Vector(128/t.Bits(), ir.Int(t.Bits())), t.Mask()>>1)
	g.update(isa.BIF, as(g.Def(v), isa.Vec16B), g.Consume(g.Arg(v, 0)), g.useBytes(g.Arg(v, 1)), g.useBytes(magnitudeBits))
}

var roundingConversions = [...]bySign{
	ir.OpFloor: {isa.FCVTMS, isa.FCVTMU}, ir.OpCeil: {isa.FCVTPS, isa.FCVTPU}, ir.OpFTrunc: {isa.FCVTZS, isa.FCVTZU},
	ir.OpRound: {isa.FCVTAS, isa.FCVTAU}, ir.OpRoundEven: {isa.FCVTNS, isa.FCVTNU},
}

// selectToInteger converts a float, or a vector of them. The instruction saturates, and can round or scale first.
func (g *generator) selectToInteger(v ir.Value) {
	x, signed := g.Arg(v, 0), g.Op(v) == ir.OpFPToSI || g.Op(v) == ir.OpFPToSISat
	rounding := ir.OpFTrunc
	switch g.Op(x) {
	case ir.OpFloor, ir.OpCeil, ir.OpFTrunc, ir.OpRound, ir.OpRoundEven:
		rounding, x = g.Op(x), g.Arg(x, 0)
	case ir.OpFMul:
		if scale := g.exponentOfPower(g.Arg(x, 1)); scale > 0 && scale <= g.Type(v).Bits() && g.CanFold(x) {
			g.emit(either(signed, isa.FCVTZS, isa.FCVTZU), g.def(v), g.use(g.Arg(x, 0)), number(scale))
			return
		}
	}
	g.emit(roundingConversions[rounding].of(signed), g.def(v), g.use(x))
}

// exponentOfPower returns n if v is the float or double 2^n, and otherwise 0.
func (g *generator) exponentOfPower(v ir.Value) int {
	fractionBits, bias := 52, 1023
	if g.Type(v).Elem() == ir.Float {
		fractionBits, bias = 23, 127
	}
	if c, ok := g.splatBits(v); ok && g.Type(v).Bits() >= 32 && bits.TrailingZeros64(c) >= fractionBits {
		return int(c>>fractionBits) - bias
	}
	return 0
}
