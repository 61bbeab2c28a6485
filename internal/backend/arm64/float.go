package arm64

import (
	"math/bits"

	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
)

// floatMnemonic returns the instruction for an operation on floats or on vectors of them.
func floatMnemonic(op ir.Op) string {
	if int(op) < len(floatMnemonics) {
		return floatMnemonics[op]
	}
	return ""
}

var floatMnemonics = [...]string{
	ir.OpFAdd: "fadd", ir.OpFSub: "fsub", ir.OpFMul: "fmul", ir.OpFDiv: "fdiv", ir.OpFNeg: "fneg", ir.OpFAbs: "fabs",
	ir.OpSqrt: "fsqrt", ir.OpMinNum: "fminnm", ir.OpMaxNum: "fmaxnm", ir.OpMinimum: "fmin", ir.OpMaximum: "fmax",
	ir.OpFloor: "frintm", ir.OpCeil: "frintp", ir.OpFTrunc: "frintz", ir.OpRint: "frintx", ir.OpNearbyInt: "frinti",
	ir.OpRound: "frinta", ir.OpRoundEven: "frintn",
}

// selectFloat handles arithmetic on floats and on vectors of them, and conversions to a scalar float.
func (g *generator) selectFloat(v ir.Value) {
	op, x := g.Op(v), g.Arg(v, 0)
	switch {
	case op == ir.OpFMA && g.Type(v).IsVector():
		g.selectVectorFMA(v)
	case op == ir.OpFMA:
		form := ir.FMAForm(g.Node(v).Aux)
		g.selectDirect(v, [...]string{"fmadd", ir.NegateAddend: "fnmsub", ir.NegateProduct: "fmsub", "fnmadd"}[form])
	case op == ir.OpFNeg && g.folds(x, ir.OpFMul) && !g.Type(v).IsVector():
		g.emit("fnmul", g.def(v), g.use(g.Arg(x, 0)), g.use(g.Arg(x, 1)))
	case op == ir.OpFAbs && g.folds(x, ir.OpFSub) && g.features.Has(featNEON):
		g.emit("fabd", g.def(v), g.use(g.Arg(x, 0)), g.use(g.Arg(x, 1)))
	case op == ir.OpFMul && g.Type(v).IsVector():
		first, second := g.factors(v)
		g.emit("fmul", g.def(v), first, second)
	case op == ir.OpCopySign:
		g.selectCopySign(v)
	case op == ir.OpFPExt || op == ir.OpFPTrunc:
		g.selectDirect(v, "fcvt")
	case op == ir.OpSIToFP || op == ir.OpUIToFP:
		g.selectDirect(v, either(op == ir.OpSIToFP, "scvtf", "ucvtf"))
	default:
		g.selectDirect(v, floatMnemonic(op))
	}
}

func (g *generator) selectVectorFMA(v ir.Value) {
	form, addend := ir.FMAForm(g.Node(v).Aux), g.Arg(v, 2)
	var sum mir.Operand
	if form&ir.NegateAddend != 0 {
		sum = g.compute("fneg", g.temp(g.Type(v)), g.use(addend))
	} else {
		sum = g.Consume(addend)
	}
	first, second := g.factors(v)
	g.update(either(form&ir.NegateProduct != 0, "fmls", "fmla"), g.def(v), sum, first, second)
}

// factors returns the operands of a vector product. The second may be one lane, in place of a splat.
func (g *generator) factors(v ir.Value) (first, second mir.Operand) {
	x, y := g.Arg(v, 0), g.Arg(v, 1)
	if g.Type(v).Bits() > 16 { // narrower lanes must be in the low sixteen registers
		for range 2 {
			if source, index, ok := g.splatLane(y); ok {
				return g.use(x), lane(g.Use(source), g.Type(v).Bits(), index)
			}
			x, y = y, x
		}
	}
	return g.use(x), g.use(y)
}

func (g *generator) selectCopySign(v ir.Value) {
	t := g.Type(v)
	magnitudeBits := g.Const(ir.Vector(128/t.Bits(), ir.Int(t.Bits())), t.Mask()>>1)
	g.update("bif", as(g.Def(v), view16B), g.Consume(g.Arg(v, 0)), g.useBytes(g.Arg(v, 1)), g.useBytes(magnitudeBits))
}

// selectToInteger converts a scalar float. The instruction saturates, and can round or scale first.
func (g *generator) selectToInteger(v ir.Value) {
	x, signed := g.Arg(v, 0), g.Op(v) == ir.OpFPToSI || g.Op(v) == ir.OpFPToSISat
	rounding := "z"
	switch g.Op(x) {
	case ir.OpFloor, ir.OpCeil, ir.OpFTrunc, ir.OpRound, ir.OpRoundEven:
		rounding, x = floatMnemonic(g.Op(x))[len("frint"):], g.Arg(x, 0)
	case ir.OpFMul:
		if scale := g.exponentOfPower(g.Arg(x, 1)); scale > 0 && scale <= g.Type(v).Bits() && g.Type(x) != ir.Half && g.CanFold(x) {
			g.emit(either(signed, "fcvtzs", "fcvtzu"), g.def(v), g.use(g.Arg(x, 0)), number(scale))
			return
		}
	}
	g.Emit(opPlain, join("fcvt", rounding, either(signed, "s", "u")), g.def(v), g.use(x))
}

// exponentOfPower returns n if v is the float or double 2^n, and otherwise 0.
func (g *generator) exponentOfPower(v ir.Value) int {
	fractionBits, bias := 52, 1023
	if g.Type(v) == ir.Float {
		fractionBits, bias = 23, 127
	}
	if c, ok := g.ConstBits(v); ok && bits.TrailingZeros64(c) >= fractionBits {
		return int(c>>fractionBits) - bias
	}
	return 0
}
