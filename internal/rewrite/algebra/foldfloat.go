package algebra

import (
	"github.com/gollc/gollc/internal/analysis"
	"github.com/gollc/gollc/internal/apfloat"
	"github.com/gollc/gollc/internal/apint"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/rewrite"
)

// evaluateFloat leaves subnormal numbers to the target if the function may have them flushed.
func (l *lane) evaluateFloat() (apint.Int, bool) {
	x, y := l.args[0], l.args[1]
	from, knowsFrom := analysis.FloatFormat(l.from)
	to, knowsTo := analysis.FloatFormat(l.to)
	switch {
	case l.from.IsFloat() && !knowsFrom || l.to.IsFloat() && !knowsTo:
		return x, false
	case l.op == ir.OpFNeg:
		return apfloat.Neg(x), true
	case l.op == ir.OpFAbs || l.op == ir.OpCopySign:
		return apfloat.WithSign(x, l.op == ir.OpCopySign && y.IsNegative()), true
	case l.op == ir.OpSIToFP:
		return to.FromInteger(x.SignedBig()), true
	case l.op == ir.OpUIToFP:
		return to.FromInteger(x.Big()), true
	}
	var result, firstNaN apint.Int
	hasNaN, hasSubnormal := false, false
	for _, arg := range l.args {
		if arg.Width() > 0 && !hasNaN && from.IsNaN(arg) {
			hasNaN, firstNaN = true, arg
		}
		hasSubnormal = hasSubnormal || arg.Width() > 0 && from.Classify(arg) == apfloat.Subnormal
	}
	switch l.op {
	case ir.OpFCmp:
		result = truth(hasNaN && ir.Pred(l.aux)&ir.PredUnordered != 0 || !hasNaN && rewrite.Accepts(ir.Pred(l.aux), from.Compare(x, y)))
	case ir.OpFPToSI, ir.OpFPToUI, ir.OpFPToSISat, ir.OpFPToUISat:
		result, _ = from.Saturated(x, l.to.Bits(), l.op == ir.OpFPToSI || l.op == ir.OpFPToSISat)
	case ir.OpFPExt, ir.OpFPTrunc:
		result = to.Convert(x, from)
	default:
		result = l.arithmetic(to, hasNaN)
	}
	if hasNaN && result.Width() > 0 && l.to.IsFloat() && to.IsNaN(result) {
		result = to.Propagated(firstNaN, from)
	}
	hasSubnormal = hasSubnormal || result.Width() > 0 && l.to.IsFloat() && to.Classify(result) == apfloat.Subnormal
	return result, result.Width() > 0 && (!hasSubnormal || !analysis.MayFlush(l.f))
}

// arithmetic returns an integer without bits for an operation that it does not know.
func (l *lane) arithmetic(format apfloat.Format, hasNaN bool) apint.Int {
	x, y := l.args[0], l.args[1]
	switch l.op {
	case ir.OpFAdd:
		return format.Add(x, y)
	case ir.OpFSub:
		return format.Sub(x, y)
	case ir.OpFMul:
		return format.Mul(x, y)
	case ir.OpFDiv:
		return format.Div(x, y)
	case ir.OpFRem:
		return format.Rem(x, y)
	case ir.OpSqrt:
		return format.Sqrt(x)
	case ir.OpFMA, ir.OpFMulAdd:
		if l.aux == 0 {
			return format.FMA(x, y, l.args[2])
		}
	case ir.OpFloor:
		return format.Round(x, apfloat.Down)
	case ir.OpCeil:
		return format.Round(x, apfloat.Up)
	case ir.OpFTrunc:
		return format.Round(x, apfloat.TowardZero)
	case ir.OpRound:
		return format.Round(x, apfloat.NearestAway)
	case ir.OpRint, ir.OpNearbyInt, ir.OpRoundEven:
		return format.Round(x, apfloat.NearestEven)
	case ir.OpSin, ir.OpCos: // only what every library agrees on
		if format.Classify(x) == apfloat.Zero {
			return choose(l.op == ir.OpSin, x, format.FromFloat64(1))
		}
		if result, ok := format.Evaluate(apfloat.Function(l.op.String()), x); ok {
			return result
		}
	case ir.OpMinNum, ir.OpMaxNum, ir.OpMinimum, ir.OpMaximum, ir.OpMinimumNum, ir.OpMaximumNum:
		switch {
		case hasNaN && (l.op == ir.OpMinimum || l.op == ir.OpMaximum || format.IsNaN(x) && format.IsNaN(y)):
			return format.NaN()
		case hasNaN:
			return choose(format.IsNaN(x), y, x)
		}
		order := format.Compare(x, y)
		isLess := order < 0 || order == 0 && x.IsNegative()
		return choose(isLess == (l.op == ir.OpMinNum || l.op == ir.OpMinimum || l.op == ir.OpMinimumNum), x, y)
	}
	return apint.Int{}
}
