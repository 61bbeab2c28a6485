package arm64

import (
	"slices"

	"github.com/gollc/gollc/internal/backend/arm64/isa"
	"github.com/gollc/gollc/internal/ir"
)

// The legaliser spells the carries of a wide integer as comparisons. These patterns find them again.

// belowOf takes apart an icmp that orders, as x < y or x >= y.
func (g *generator) belowOf(v ir.Value) (x, y ir.Value, p ir.Pred, ok bool) {
	if g.Op(v) != ir.OpICmp {
		return ir.NoValue, ir.NoValue, 0, false
	}
	x, y, p = g.Arg(v, 0), g.Arg(v, 1), g.Node(v).Pred()
	if p == ir.NE && g.IsZero(y) {
		p = ir.UGT
	}
	if order := p.Unsigned(); order == ir.UGT || order == ir.ULE {
		x, y, p = y, x, p.Swapped()
	}
	return x, y, p, !p.IsEquality()
}

// addCarry selects p + q + (a + b < a), the high half of a wide sum, as an adc.
func (g *generator) addCarry(v, x, carry ir.Value) bool {
	sum, term, p, ok := g.belowOf(carry)
	if !ok || p != ir.ULT || g.Op(sum) != ir.OpAdd || !slices.Contains(g.Args(sum), term) || !g.folds(x, ir.OpAdd) {
		return false
	}
	g.subtract(g.Arg(sum, 0), g.Arg(sum, 1), true)
	g.emitTested(opTested, uint64(isa.ADC), g.def(v), g.useOrZero(g.Arg(x, 0)), g.useOrZero(g.Arg(x, 1)))
	return true
}

// subtractBorrow selects p - q - (a < b), the high half of a wide difference, as an sbc.
func (g *generator) subtractBorrow(v, x, y ir.Value) bool {
	if !g.folds(y, ir.OpZExt) || !g.isComparison(g.Arg(y, 0)) {
		return false
	}
	a, b, p, ok := g.belowOf(g.Arg(y, 0))
	if !ok || p != ir.ULT {
		return false
	}
	minuend, subtrahend := x, g.Zero(g.Type(v))
	if g.folds(x, ir.OpSub) {
		minuend, subtrahend = g.Arg(x, 0), g.Arg(x, 1)
	}
	g.startTest(isa.CMP, g.useOrZero(a), g.useOrZero(b))
	g.emitTested(opTested, uint64(isa.SBC), g.def(v), g.useOrZero(minuend), g.useOrZero(subtrahend))
	return true
}

// isWideOrder reports whether v is `highs equal ? order of the lows : order of the highs`.
func (g *generator) isWideOrder(v ir.Value) bool {
	equal := g.Arg(v, 0)
	_, _, low, isLow := g.belowOf(g.Arg(v, 1))
	x, y, high, isHigh := g.belowOf(g.Arg(v, 2))
	return isLow && isHigh && low == high.Unsigned() && g.Op(equal) == ir.OpICmp && g.Node(equal).Pred() == ir.EQ &&
		x != y && slices.Contains(g.Args(equal), x) && slices.Contains(g.Args(equal), y) && g.isNear(v)
}

// compareWide makes the tests for a node that isWideOrder.
func (g *generator) compareWide(v ir.Value) isa.Cond {
	a, b, _, _ := g.belowOf(g.Arg(v, 1))
	x, y, p, _ := g.belowOf(g.Arg(v, 2))
	g.startTest(isa.CMP, g.useOrZero(a), g.useOrZero(b))
	g.tests = append(g.tests, testMarker(isa.SBCS), physical(zr, shapeFor(g.Type(x))), g.useOrZero(x), g.useOrZero(y))
	return condOf[p]
}

// compareDifferences makes the tests for (a ^ b) | (c ^ d) | ... against zero.
func (g *generator) compareDifferences(v ir.Value, room int) bool {
	if g.folds(v, ir.OpXor) && room < maxTests {
		g.subtract(g.Arg(v, 0), g.Arg(v, 1), false)
		return true
	}
	if !g.folds(v, ir.OpOr) || room == 1 {
		return false
	}
	rest, last := g.Arg(v, 0), g.Arg(v, 1)
	if !g.folds(last, ir.OpXor) {
		rest, last = last, rest
	}
	if !g.folds(last, ir.OpXor) || !g.compareDifferences(rest, room-1) {
		return false
	}
	g.chainTest(isa.CCMP, g.use(g.Arg(last, 0)), g.use(g.Arg(last, 1)), isa.EQ, isa.EQ, true)
	return true
}
