package instcombine

import (
	"math"

	"github.com/gollc/gollc/internal/analysis"
	"github.com/gollc/gollc/internal/apfloat"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/rewrite"
)

// The tests of profit that rules name.

// moderate reports whether a constant is so far from overflow and underflow that a product or quotient of two such is too.
func moderate(e *rewrite.Engine, v ir.Value) bool {
	for i := range e.Type(v).Lanes() {
		lane := v
		if e.Op(v) == ir.OpAggregate {
			lane = e.Arg(v, i)
		}
		format, _ := analysis.FloatFormat(e.Type(v))
		bits, _ := analysis.ConstantBits(e.Func, lane)
		_, exponent := math.Frexp(format.Float64(bits))
		if precisionOf(e.Type(v)) == 0 || format.Classify(bits) != apfloat.Normal || 2*max(exponent, -exponent) >= min(format.MaxExponent(), 1000)-2 {
			return false
		}
	}
	return true
}

// isTwo finds the factor that needs no constant, since x * 2.0 is x + x.
func isTwo(e *rewrite.Engine, v ir.Value) bool { return rewrite.IsFloatConst(e.Func, v, 2) }

// common reports whether v is of a width at which it is no dearer to compute.
func common(e *rewrite.Engine, v ir.Value) bool {
	t, layout := e.Type(v), e.Module.Layout
	return t.IsVector() || len(layout.NativeInts) == 0 || layout.IsNativeInt(t.Bits())
}

// flagged spares the attempt to prove nuw or exact where that can hardly succeed.
func flagged(e *rewrite.Engine, v ir.Value) bool { return e.Node(v).Flags&(ir.NUW|ir.Exact) != 0 }
