package nvptx

import (
	"math"
	"strings"

	"github.com/gollc/gollc/internal/ir"
)

// flushes reports whether a function's float arithmetic flushes subnormal numbers to zero.
func flushes(g *ir.Global) bool {
	mode, ok := g.Attrs.Strings["denormal-fp-math-f32"]
	if !ok {
		mode = g.Attrs.Strings["denormal-fp-math"]
	}
	return strings.HasPrefix(mode, "preserve-sign")
}

// flush returns the modifier that makes an operation on t flush subnormal numbers, if it should.
func (g *generator) flush(t ir.Type) string {
	if g.ftz && t.Elem() == ir.Float {
		return ".ftz"
	}
	return ""
}

var floatInstructions = [ir.FirstTargetOp]string{
	ir.OpFAdd: "add", ir.OpFSub: "sub", ir.OpFMul: "mul", ir.OpFMA: "fma.rn", ir.OpFNeg: "neg", ir.OpFAbs: "abs",
	ir.OpMinNum: "min", ir.OpMinimumNum: "min", ir.OpMinimum: "min", ir.OpMaxNum: "max", ir.OpMaximumNum: "max", ir.OpMaximum: "max",
	ir.OpFloor: "cvt.rmi", ir.OpCeil: "cvt.rpi", ir.OpFTrunc: "cvt.rzi", ir.OpRint: "cvt.rni", ir.OpNearbyInt: "cvt.rni", ir.OpRoundEven: "cvt.rni",
}

func (g *generator) float(v ir.Value) {
	n := g.Node(v)
	name, flush, t := floatInstructions[n.Op], g.flush(n.Type), typeOf(floating, n.Type)
	switch n.Op {
	case ir.OpFAdd, ir.OpFSub, ir.OpFMul:
		// Without a rounding mode, ptxas is free to fuse.
		rounding := ".rn"
		if mode := g.options.FPContract; mode == "fast" || mode != "off" && n.Flags.Has(ir.Contract) {
			rounding = ""
		}
		g.apply(g.spell(name, rounding, flush, t), v)
	case ir.OpFDiv:
		g.divide(v)
	case ir.OpSqrt:
		g.apply(g.spell("sqrt", g.precision(v), flush, t), v)
	case ir.OpCopySign:
		g.emit(g.spell("copysign", t), g.Def(v), g.source(g.Arg(v, 1)), g.source(g.Arg(v, 0)))
	case ir.OpMinimum, ir.OpMaximum:
		g.apply(g.spell(name, flush, ".NaN", t), v)
	case ir.OpFloor, ir.OpCeil, ir.OpFTrunc, ir.OpRint, ir.OpNearbyInt, ir.OpRoundEven:
		g.apply(g.spell(name, flush, t, t), v)
	default:
		if name == "" {
			g.Refuse("%s is not supported on this target", n.Op)
		}
		g.apply(g.spell(name, flush, t), v)
	}
}

// precision returns the modifier of a division or a square root.
func (g *generator) precision(v ir.Value) string {
	if n := g.Node(v); n.Type == ir.Float && n.Flags.Has(ir.AFn) {
		return ".approx"
	}
	return ".rn"
}

func (g *generator) divide(v ir.Value) {
	t, x, y := g.Type(v), g.Arg(v, 0), g.Arg(v, 1)
	one := math.Float64bits(1)
	if t == ir.Float {
		one = uint64(math.Float32bits(1))
	}
	name, precision := "rcp", g.precision(v)
	if dividend, ok := g.ConstBits(x); !ok || dividend != one {
		g.apply(g.spell("div", precision, g.flush(t), typeOf(floating, t)), v)
		return
	}
	if precision == ".approx" && g.Op(y) == ir.OpSqrt && g.precision(y) == precision && g.Local(y) {
		name, y = "rsqrt", g.Arg(y, 0)
	}
	g.emit(g.spell(name, precision, g.flush(t), typeOf(floating, t)), g.Def(v), g.source(y))
}

func (g *generator) convert(v ir.Value) {
	op, x := g.Op(v), g.Arg(v, 0)
	from, to := g.Type(x), g.Type(v)
	rounding, flush := ".rn", g.flush(from)
	switch {
	case op == ir.OpFPExt:
		rounding = ""
	case to.IsInt():
		rounding = ".rzi"
	}
	if from == ir.Double {
		flush = g.flush(to)
	} else if to.IsFloat() && to.Bits() == 16 {
		flush = ""
	}
	k := kindOf(op == ir.OpSIToFP || op == ir.OpFPToSI || op == ir.OpFPToSISat)
	g.emit(g.spell("cvt", rounding, flush, typeOf(k, to), typeOf(k, from)), g.Def(v), g.Use(x))
}
