package arm64

import (
	"slices"

	"github.com/gollc/gollc/internal/analysis"
	"github.com/gollc/gollc/internal/backend/arm64/isa"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/mc"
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

// isBit reports whether the integer v is 0 or 1.
func (g *generator) isBit(v ir.Value) bool {
	return analysis.BitsAreZero(&g.Func, v, g.Type(v).Mask()&^1)
}

// carryCondition returns how the carry flag stands for a carry into an addition, or a borrow from a subtraction.
func carryCondition(op ir.Op) isa.Cond { return either(op == ir.OpAdd, isa.HS, isa.LO) }

// hasCarry reports whether bit extends an i1 that can come straight into the carry flag, as op wants it.
func (g *generator) hasCarry(bit ir.Value, op ir.Op) bool {
	if g.Op(bit) != ir.OpZExt || g.Type(g.Arg(bit, 0)) != ir.I1 || !g.isNear(bit) || !g.isNear(g.Arg(bit, 0)) {
		return false
	}
	if s, ok := g.flagSourceOf(g.Arg(bit, 0)); ok && s.holds == carryCondition(op) {
		return true
	}
	_, _, ok := g.carryingPair(g.Arg(bit, 0), op)
	return ok && !g.Needed(bit)
}

// carryingPair returns x and y if the i1 v is the carry of x + y, or the borrow of x - y.
func (g *generator) carryingPair(v ir.Value, op ir.Op) (x, y ir.Value, ok bool) {
	x, y, p, ok := g.belowOf(v)
	if !ok || p != ir.ULT || op == ir.OpSub {
		return x, y, ok && p == ir.ULT
	}
	if g.Op(x) != ir.OpAdd || !slices.Contains(g.Args(x), y) {
		return x, y, false
	}
	return g.Arg(x, 0), g.Arg(x, 1), true
}

// emitWithCarry emits an adc or sbc, perhaps one that sets the flags, for v = x ± y ± bit.
func (g *generator) emitWithCarry(row mc.Opcode, v, x, y, bit ir.Value) {
	first, second, op := g.useOrZero(x), g.useOrZero(y), g.Op(v)
	switch {
	case g.hasCarry(bit, op):
		g.takeCarry(g.Arg(bit, 0), op)
	case op == ir.OpAdd:
		g.startTest(isa.CMP, g.use(bit), number(1))
	default:
		g.startTest(isa.CMP, physical(zr, shapeFor(g.Type(bit))), g.use(bit))
	}
	g.emitTested(opTested, uint64(row), g.def(v), first, second)
}

// takeCarry brings an i1 that hasCarry into the carry flag.
func (g *generator) takeCarry(v ir.Value, op ir.Op) {
	if s, ok := g.flagSourceOf(v); ok && s.holds == carryCondition(op) {
		g.awaitFlags(s)
	} else if x, y, _ := g.carryingPair(v, op); op == ir.OpAdd {
		g.subtract(x, y, true)
	} else {
		g.startTest(isa.CMP, g.useOrZero(x), g.useOrZero(y))
	}
}

// selectWithCarry selects (p + q) + carry, the top of a wide sum, as an adc, or likewise an sbc.
func (g *generator) selectWithCarry(v, x, bit ir.Value) bool {
	op := g.Op(v)
	if op == ir.OpAdd && !g.folds(x, op) || !g.hasCarry(bit, op) {
		return false
	}
	y := g.Zero(g.Type(v))
	if g.folds(x, op) {
		x, y = g.Arg(x, 0), g.Arg(x, 1)
	}
	g.emitWithCarry(either(op == ir.OpAdd, isa.ADC, isa.SBC), v, x, y, bit)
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
