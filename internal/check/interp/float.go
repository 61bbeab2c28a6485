package interp

import (
	"math"

	"github.com/gollc/gollc/internal/apfloat"
	"github.com/gollc/gollc/internal/apint"
	"github.com/gollc/gollc/internal/ir"
)

// applyFloat computes one lane of an operation that reads or yields a float. It may overwrite in.
func (m *Machine) applyFloat(o operation, in []apint.Int) Value {
	if o.from.IsFloat() && o.flags != 0 {
		for i := range in {
			x := m.loosen(o.flags, o.from, Scalar(in[i]))
			if x.State == Poison {
				return PoisonOf(o.to)
			}
			in[i] = x.Bits
		}
	}
	switch x := in[0]; o.op {
	case ir.OpFCmp, ir.OpMaskCmp:
		format, outcome := FormatOf(o.from), ir.PredUnordered
		if !format.IsNaN(x) && !format.IsNaN(in[1]) {
			outcome = outcomeOf(format.Compare(x, in[1]))
		}
		return Scalar(boolean(ir.Pred(o.aux)&outcome != 0).Bits.SExt(o.to.Bits()))
	case ir.OpFPToSI, ir.OpFPToUI, ir.OpFPToSISat, ir.OpFPToUISat:
		result, fits := FormatOf(o.from).Saturated(x, o.to.Bits(), o.op == ir.OpFPToSI || o.op == ir.OpFPToSISat)
		return poisonIf(!fits && o.op.IsCast(), result)
	case ir.OpSIToFP:
		return Scalar(FormatOf(o.to).FromInteger(x.SignedBig()))
	case ir.OpUIToFP:
		return poisonIf(o.flags.Has(ir.NNeg) && x.IsNegative(), FormatOf(o.to).FromInteger(x.Big()))
	}
	return m.loosen(o.flags, o.to, Scalar(m.floatResult(o, in)))
}

func (m *Machine) floatResult(o operation, in []apint.Int) apint.Int {
	switch format, x := FormatOf(o.to), in[0]; o.op {
	case ir.OpFAdd:
		return format.Add(x, in[1])
	case ir.OpFSub:
		return format.Sub(x, in[1])
	case ir.OpFMul:
		return format.Mul(x, in[1])
	case ir.OpFDiv:
		return format.Div(x, in[1])
	case ir.OpFRem:
		return format.Rem(x, in[1])
	case ir.OpSqrt:
		return format.Sqrt(x)
	case ir.OpFNeg:
		return apfloat.Neg(x)
	case ir.OpFAbs:
		return apfloat.WithSign(x, false)
	case ir.OpCopySign:
		return apfloat.WithSign(x, in[1].IsNegative())
	case ir.OpFPTrunc, ir.OpFPExt:
		return format.Convert(x, FormatOf(o.from))
	case ir.OpFMA:
		form := ir.FMAForm(o.aux)
		return format.FMA(pick(form&ir.NegateProduct != 0, apfloat.Neg(x), x), in[1], pick(form&ir.NegateAddend != 0, apfloat.Neg(in[2]), in[2]))
	case ir.OpFMulAdd:
		return m.either(format.Add(format.Mul(x, in[1]), in[2]), format.FMA(x, in[1], in[2]))
	case ir.OpMinNum, ir.OpMaxNum, ir.OpMinimum, ir.OpMaximum, ir.OpMinimumNum, ir.OpMaximumNum:
		return m.extremum(o.op, format, x, in[1])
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
	case ir.OpSin, ir.OpCos:
		if exact, ok := format.Evaluate(apfloat.Function(o.op.String()), x); ok { // Go's can be a unit off
			return exact
		} else if o.op == ir.OpSin {
			return format.FromFloat64(math.Sin(format.Float64(x)))
		}
		return format.FromFloat64(math.Cos(format.Float64(x)))
	}
	panic(unsupported(o.op.String()))
}

func (m *Machine) either(x, y apint.Int) apint.Int {
	return pick(x.Equal(y) || m.choices.choose(2) == 0, x, y)
}

func (m *Machine) extremum(op ir.Op, format apfloat.Format, x, y apint.Int) apint.Int {
	isLoose := op == ir.OpMinNum || op == ir.OpMaxNum
	if format.IsNaN(x) {
		x, y = y, x
	}
	switch {
	case format.IsNaN(x) || format.IsNaN(y) && (op == ir.OpMinimum || op == ir.OpMaximum):
		return format.NaN()
	case isLoose && format.Classify(y) == apfloat.SignalingNaN:
		return m.either(x, format.NaN())
	case format.IsNaN(y):
		return x
	}
	order := format.Compare(x, y)
	if order == 0 && isLoose {
		return m.either(x, y)
	}
	isLess := order < 0 || order == 0 && x.IsNegative()
	return pick(isLess == (op == ir.OpMinNum || op == ir.OpMinimum || op == ir.OpMinimumNum), x, y)
}

// loosen applies nnan, ninf and nsz to one lane of an operand or result.
func (m *Machine) loosen(flags ir.Flags, t ir.Type, x Value) Value {
	if flags&(ir.NNaN|ir.NInf|ir.NSZ) == 0 {
		return x
	}
	switch class := FormatOf(t).Classify(x.Bits); {
	case x.State != Defined:
		if flags&(ir.NNaN|ir.NInf) != 0 {
			return PoisonOf(t)
		}
	case class == apfloat.Zero && flags.Has(ir.NSZ):
		return Scalar(m.either(x.Bits, apfloat.Neg(x.Bits)))
	case class == apfloat.Infinite && flags.Has(ir.NInf), class > apfloat.Infinite && flags.Has(ir.NNaN):
		return PoisonOf(t)
	}
	return x
}

// withFloatFlags applies the flags of a select or phi to its result.
func (m *Machine) withFloatFlags(n *ir.Node, x Value) Value {
	switch {
	case n.Flags == 0 || !n.Type.IsFloat():
		return x
	case n.Type.IsVector():
		return generate(len(x.Members), func(i int) Value { return m.loosen(n.Flags, n.Type.Elem(), x.Members[i]) })
	}
	return m.loosen(n.Flags, n.Type, x)
}
