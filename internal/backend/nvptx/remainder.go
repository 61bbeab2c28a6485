package nvptx

import (
	"math"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/opt/edit"
)

// lowerRemainder computes frem: quickly if the afn flag allows, and otherwise exactly.
func lowerRemainder(f *ir.Func, v ir.Value) {
	b, t := f.BuilderBefore(v), f.Type(v)
	if t.Bits() > 64 || t.IsScalable() {
		return // the builder refuses the type
	}
	wide := ir.Float
	if t.Elem() == ir.Double {
		wide = ir.Double
	}
	edit.Replace(f, v, eachLane(&b, t, f.Args(v), func(_ int, args []ir.Value) (result ir.Value) {
		x, y := b.Cast(ir.OpFPExt, args[0], wide), b.Cast(ir.OpFPExt, args[1], wide)
		if f.Node(v).Flags.Has(ir.AFn) {
			quotient := b.Apply(ir.OpFTrunc, b.Apply(ir.OpFDiv, x, y))
			result = b.Apply(ir.OpFMA, b.Apply(ir.OpFNeg, quotient), y, x)
			result = b.Select(b.Compare(ir.FOEQ, quotient, f.Zero(wide)), x, result)
		} else {
			result = exactRemainder(&b, x, y)
		}
		return b.Cast(ir.OpFPTrunc, result, t.Elem())
	}))
}

// exactRemainder is long division in base two: it doubles the divisor up to the dividend, and then
// halves it back, subtracting it wherever it fits. No step rounds.
func exactRemainder(b *ir.Builder, x, y ir.Value) ir.Value {
	t := b.Type(x)
	number := func(value float64) ir.Value {
		if t == ir.Float {
			return b.Const(t, uint64(math.Float32bits(float32(value))))
		}
		return b.Const(t, math.Float64bits(value))
	}
	dividend, divisor := b.Apply(ir.OpFAbs, x), b.Apply(ir.OpFAbs, y)
	valid := b.Apply(ir.OpAnd, b.Compare(ir.FOLT, dividend, number(math.Inf(1))), b.Compare(ir.FOGT, divisor, number(0)))
	divides := b.Apply(ir.OpAnd, valid, b.Compare(ir.FOGE, dividend, divisor))
	untouched := b.Select(valid, dividend, number(math.NaN()))

	resume := b.Before
	after, doubling, halving := b.SplitBlock(resume), b.AppendBlock(), b.AppendBlock()
	b.Before = ir.NoValue
	b.Branch(divides, doubling, after)

	b.MoveToEnd(doubling)
	largest := b.Emit(ir.OpPhi, t, 0, divisor)
	doubled := b.Apply(ir.OpFAdd, largest, largest)
	b.Branch(b.Compare(ir.FOLE, doubled, dividend), doubling, halving)
	b.AppendArg(largest, doubled)

	b.MoveToEnd(halving)
	rest, step := b.Emit(ir.OpPhi, t, 0, dividend), b.Emit(ir.OpPhi, t, 0, largest)
	less := b.Select(b.Compare(ir.FOGE, rest, step), b.Apply(ir.OpFSub, rest, step), rest)
	halved := b.Apply(ir.OpFMul, step, number(0.5))
	b.Branch(b.Compare(ir.FOGT, step, divisor), halving, after)
	b.AppendArg(rest, less)
	b.AppendArg(step, halved)

	b.At, b.Before = after, resume
	return b.Apply(ir.OpCopySign, b.Emit(ir.OpPhi, t, 0, untouched, less), x)
}
