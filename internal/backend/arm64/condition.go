package arm64

import (
	"math/bits"

	"github.com/gollc/gollc/internal/backend/arm64/isa"
	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/mc"
)

// condOf gives the condition that holds after a comparison. FONE and FUEQ need a second one.
var condOf = [...]isa.Cond{
	ir.EQ: isa.EQ, ir.NE: isa.NE, ir.UGT: isa.HI, ir.UGE: isa.HS, ir.ULT: isa.LO, ir.ULE: isa.LS,
	ir.SGT: isa.GT, ir.SGE: isa.GE, ir.SLT: isa.LT, ir.SLE: isa.LE,
	ir.FOEQ: isa.EQ, ir.FOGT: isa.GT, ir.FOGE: isa.GE, ir.FOLT: isa.MI, ir.FOLE: isa.LS, ir.FORD: isa.VC, ir.FONE: isa.NE,
	ir.FUNO: isa.VS, ir.FUGT: isa.HI, ir.FUGE: isa.PL, ir.FULT: isa.LT, ir.FULE: isa.LE, ir.FUNE: isa.NE, ir.FUEQ: isa.EQ,
}

// A test is a row that sets the flags. In an instruction it is a marker that holds the row, followed
// by the row's operands.
func testMarker(row mc.Opcode) mir.Operand { return mir.Operand{Kind: mir.KindNone, Imm: int64(row)} }

func isTestMarker(o mir.Operand) bool { return o.Kind == mir.KindNone }

// maxTests bounds a chain of comparisons.
const maxTests = 6

func (g *generator) startTest(row mc.Opcode, x, y mir.Operand) {
	g.tests = append(g.tests[:0], testMarker(row), x, y)
}

// chainTest adds a conditional comparison, after which next means `first and next`, or else `first or next`.
func (g *generator) chainTest(row mc.Opcode, x, y mir.Operand, first, next isa.Cond, and bool) {
	guard, otherwise := first, next.Inverse().Satisfying()
	if !and {
		guard, otherwise = first.Inverse(), next.Satisfying()
	}
	g.tests = append(g.tests, testMarker(row), x, y, mir.Imm(otherwise), when(guard))
}

// emitTested emits an instruction that begins with the tests made so far.
func (g *generator) emitTested(op mir.Opcode, aux uint64, operands ...mir.Operand) {
	if g.flags.node != ir.NoValue && g.flags.reader != g.Current() {
		panic("a test has come between the flags and their reader")
	}
	g.operands = append(append(g.operands[:0], operands...), g.tests...)
	g.Emit(op, aux, g.operands...)
}

func (g *generator) emitConditional(row mc.Opcode, c isa.Cond, operands ...mir.Operand) {
	var buffer [4]mir.Operand
	g.emitTested(opTested, uint64(row), append(append(buffer[:0], operands...), when(c))...)
}

// isComparison reports whether the i1 v is better computed into the flags, here, than read from a register.
func (g *generator) isComparison(v ir.Value) bool { return g.isChain(v, maxTests) }

func (g *generator) isChain(v ir.Value, room int) bool {
	switch g.Op(v) {
	case ir.OpICmp:
		return g.isNear(v) || g.IsZero(g.Arg(v, 1))
	case ir.OpFCmp, ir.OpSAddO, ir.OpSSubO, ir.OpTrunc:
		return g.isNear(v)
	case ir.OpSelect:
		return g.isWideOrder(v)
	case ir.OpXor:
		x, ok := g.inverted(v)
		return ok && room > 1 && g.isNear(v) && g.isChain(x, room-1)
	case ir.OpAnd, ir.OpOr:
		return room > 1 && g.CanFold(v) && (g.chains(g.Arg(v, 0)) || g.chains(g.Arg(v, 1)))
	}
	return false
}

// chains reports whether v can be a conditional comparison.
func (g *generator) chains(v ir.Value) bool {
	switch n := g.Node(v); n.Op {
	case ir.OpICmp:
		return g.isNear(v)
	case ir.OpFCmp:
		p := n.Pred()
		return g.isNear(v) && p != ir.FONE && p != ir.FUEQ && p != ir.FTrue && p != ir.FFalse
	}
	return false
}

// condition makes the tests for the i1 v, and returns the condition that then stands for it.
func (g *generator) condition(v ir.Value) isa.Cond { return g.conditionWithin(v, maxTests) }

func (g *generator) conditionWithin(v ir.Value, room int) isa.Cond {
	if g.isChain(v, room) {
		return g.evaluate(v, room)
	}
	g.startTest(isa.TST, g.use(v), mask(1))
	return isa.NE
}

func (g *generator) evaluate(v ir.Value, room int) isa.Cond {
	if s, ok := g.flagSourceOf(v); ok && g.allow("reuse-flags", v) {
		g.awaitFlags(s)
		return s.holds
	}
	n, x := g.Node(v), g.Arg(v, 0)
	switch n.Op {
	case ir.OpICmp:
		return g.compare(n.Pred(), x, g.Arg(v, 1))
	case ir.OpFCmp:
		return g.compareFloats(n.Pred(), x, g.Arg(v, 1))
	case ir.OpSAddO, ir.OpSSubO:
		g.subtract(x, g.Arg(v, 1), n.Op == ir.OpSAddO)
		return isa.VS
	case ir.OpTrunc:
		g.startTest(isa.TST, as(g.Use(x), isa.RegW), mask(1))
		return isa.NE
	case ir.OpSelect:
		return g.compareWide(v)
	case ir.OpXor:
		return g.evaluate(x, room-1).Inverse()
	}
	last := g.Arg(v, 1)
	if !g.chains(last) || g.chains(x) && g.chainCost(x) < g.chainCost(last) {
		x, last = last, x
	}
	row, compared, next := isa.CCMP, g.use(g.Arg(last, 0)), condOf[g.Node(last).Pred()]
	var second mir.Operand
	switch c, isConstant := g.ConstInt(g.Arg(last, 1)); {
	case g.Op(last) == ir.OpFCmp:
		row, second = isa.FCCMP, g.use(g.Arg(last, 1))
	case isConstant && c > -32 && c < 32:
		row, second = either(c < 0, isa.CCMN, isa.CCMP), mir.Imm(max(c, -c))
	default:
		second = g.use(g.Arg(last, 1))
	}
	g.chainTest(row, compared, second, g.conditionWithin(x, room-1), next, n.Op == ir.OpAnd)
	return next
}

// chainCost counts the instructions that a comparison would need as a ccmp but not as a cmp.
func (g *generator) chainCost(v ir.Value) int {
	cost := either(g.folds(g.Arg(v, 0), ir.OpAnd), 1, 0)
	if c, ok := g.ConstInt(g.Arg(v, 1)); ok && (c <= -32 || c >= 32) {
		cost++
	}
	return cost
}

func (g *generator) compareFloats(p ir.Pred, x, y ir.Value) isa.Cond {
	switch p {
	case ir.FTrue, ir.FFalse:
		g.startTest(isa.CMP, physical(zr, isa.RegW), physical(zr, isa.RegW))
		return either(p == ir.FTrue, isa.EQ, isa.NE)
	case ir.FORD, ir.FUNO:
		if g.IsZero(y) {
			y = x
		}
	}
	second := float(0)
	if !g.IsZero(y) {
		second = g.use(y)
	}
	g.startTest(isa.FCMP, g.use(x), second)
	if p != ir.FONE && p != ir.FUEQ {
		return condOf[p]
	}
	next := either(p == ir.FONE, isa.VC, isa.VS)
	g.chainTest(isa.FCCMP, g.use(x), g.use(either(g.IsZero(y), x, y)), condOf[p], next, p == ir.FONE)
	return next
}

// compare makes the test for an icmp.
func (g *generator) compare(p ir.Pred, x, y ir.Value) isa.Cond {
	if g.IsConstant(x) && g.Op(y) != ir.OpConst {
		p, x, y = p.Swapped(), y, x
	}
	if c, ok := g.ConstInt(y); ok {
		switch {
		case c == 0 && (p.IsEquality() || p.IsSigned()) && g.testBits(x), c == 0 && p.IsEquality() && g.compareDifferences(x, maxTests):
			return condOf[p]
		case c == 0 && p == ir.SLT, c == -1 && p == ir.SGT: // one test then serves both
			return g.testSign(x, c == 0)
		}
		if p, y = g.encodableBound(p, y, c); !g.isAddend(y) && g.isModified(x) {
			p, x, y = p.Swapped(), y, x
		}
	} else if negated, ok := g.negated(y); ok && p.IsEquality() {
		g.subtract(x, negated, true)
		return condOf[p]
	} else if !g.isModified(y) && g.isModified(x) {
		p, x, y = p.Swapped(), y, x
	}
	g.subtract(x, y, false)
	return condOf[p]
}

func (g *generator) testSign(v ir.Value, negative bool) isa.Cond {
	if op := g.Op(v); (op == ir.OpAdd || op == ir.OpSub) && g.keepsFlags(v, ir.NoValue) && g.allow("reuse-flags", v) {
		g.awaitFlags(flagSource{node: v})
	} else {
		g.startTest(isa.CMP, g.use(v), number(0))
	}
	return either(negative, isa.MI, isa.PL)
}

func (g *generator) isAddend(v ir.Value) bool {
	c, ok := g.ConstInt(v)
	return ok && (isa.IsAddend(c) || isa.IsAddend(-c))
}

// isModified guesses whether v would be a shifted or extended operand.
func (g *generator) isModified(v ir.Value) bool {
	_, m := g.extensionOf(v)
	return m != isa.Unmodified || g.Op(v).IsShift() && g.CanFold(v) && g.IsConstant(g.Arg(v, 1))
}

// encodableBound turns x < c into x <= c-1, and so on, if only the latter has an immediate.
func (g *generator) encodableBound(p ir.Pred, y ir.Value, c int64) (ir.Pred, ir.Value) {
	if p.IsEquality() || isa.IsAddend(c) || isa.IsAddend(-c) {
		return p, y
	}
	// Both bounds are then small and of one sign, so neither wraps.
	if q, moved := neighbouringBound(p, c); isa.IsAddend(moved) || isa.IsAddend(-moved) {
		return q, g.SignedConst(g.Type(y), moved)
	}
	return p, y
}

// neighbouringBound returns the other way to say that an order holds against c, if that does not wrap.
func neighbouringBound(p ir.Pred, c int64) (ir.Pred, int64) {
	return p ^ ir.PredEqual, c + either[int64](p.Unsigned() == ir.ULT || p.Unsigned() == ir.UGE, -1, 1)
}

// subtract makes the test that sets the flags as x - y does, or x + y.
func (g *generator) subtract(x, y ir.Value, add bool) {
	var second mir.Operand
	if c, _ := g.ConstInt(y); g.isAddend(y) {
		second, add = addend(max(c, -c)), add != (c < 0)
	} else if modified, ok := g.arithmeticOperand(y); ok {
		second = modified
	} else {
		second = g.use(y)
	}
	g.startTest(either(add, isa.CMN, isa.CMP), g.use(x), second)
}

// testBits makes a tst in place of a comparison of an `and` with zero.
func (g *generator) testBits(v ir.Value) bool {
	if g.Op(v) != ir.OpAnd || g.Needed(v) || !g.isNear(v) {
		return false
	}
	if c, ok := g.ConstBits(g.Arg(v, 1)); !g.HasOneUse(v) && (!ok || !isa.IsLogical(c, g.Type(v).Bits())) {
		return false
	}
	g.startBitTest(v)
	return true
}

// startBitTest makes the test that sets the flags as the `and` v would.
func (g *generator) startBitTest(v ir.Value) {
	x, y := g.Arg(v, 0), g.Arg(v, 1)
	if c, ok := g.ConstBits(y); ok && isa.IsLogical(c, g.Type(v).Bits()) {
		g.startTest(isa.TST, g.use(x), mask(c))
		return
	}
	if _, inverts := g.inverted(x); inverts || g.Op(x).IsShift() && !g.Op(y).IsShift() {
		x, y = y, x
	}
	if source, ok := g.inverted(y); ok && g.isNear(y) {
		g.tests = append(g.tests[:0], testMarker(isa.BICS), physical(zr, shapeFor(g.Type(v))), g.use(x), g.logicalOperandOrUse(source, true))
	} else {
		g.startTest(isa.TST, g.use(x), g.logicalOperandOrUse(y, true))
	}
}

// selectBoolean puts an i1 in a register, as 0 or 1 in all 64 bits.
func (g *generator) selectBoolean(v ir.Value) {
	op, x := g.Op(v), g.Arg(v, 0)
	switch {
	case op == ir.OpTrunc:
		g.emit(isa.AND, g.def(v), as(g.Use(x), isa.RegW), mask(1))
	case op == ir.OpICmp && g.Node(v).Pred() == ir.SLT && g.IsZero(g.Arg(v, 1)):
		g.emit(isa.LSR, as(g.Def(v), shapeFor(g.Type(x))), g.use(x), number(g.Type(x).Bits()-1))
	case op == ir.OpICmp && g.extractBit(v, v, isa.UBFX):
	case op == ir.OpXor && !g.isComparison(v), (op == ir.OpAnd || op == ir.OpOr) && !g.chains(x) && !g.chains(g.Arg(v, 1)):
		g.selectLogic(v)
	default:
		g.emitConditional(isa.CSET, g.evaluate(v, maxTests), g.def(v))
	}
}

// extractBit selects v with a ubfx or sbfx, if the i1 that it is or extends is one bit of a register.
func (g *generator) extractBit(v, test ir.Value, row mc.Opcode) bool {
	var source ir.Value
	var bit uint64
	switch n := g.Node(test); {
	case n.Op == ir.OpTrunc:
		source, bit = g.Arg(test, 0), 1
	case n.Op == ir.OpICmp && n.Pred() == ir.NE && g.IsZero(g.Arg(test, 1)):
		source, bit, _ = g.withConstant(g.Arg(test, 0), ir.OpAnd)
	}
	if !isPowerOfTwo(bit) || bit>>32 != 0 && row == isa.SBFX && g.Type(v) != ir.I64 {
		return false
	}
	shape := either(bit>>32 != 0, isa.RegX, shapeFor(g.Type(v)))
	g.emit(row, as(g.Def(v), shape), as(g.Use(source), shape), number(bits.TrailingZeros64(bit)), number(1))
	return true
}

func (g *generator) selectBranch(v ir.Value) {
	holds := isa.NE
	if x, ok := g.inverted(v); ok {
		v, holds = x, isa.EQ
	}
	switch {
	case !g.isComparison(v):
		g.branchOnBit(v, 0, holds)
	case g.Op(v) == ir.OpTrunc:
		g.branchOnBit(g.Arg(v, 0), 0, holds)
	case g.Op(v) == ir.OpICmp && !g.links[v].early && g.branchOnRegister(v, holds == isa.EQ):
	default:
		c := g.condition(v)
		g.emitTested(opBranch, 0, when(either(holds == isa.NE, c, c.Inverse())))
	}
}

// branchOnRegister selects a branch on an icmp that asks about zero or about one bit.
func (g *generator) branchOnRegister(v ir.Value, invert bool) bool {
	p, x := g.Node(v).Pred(), g.Arg(v, 0)
	if invert {
		p = p.Inverse()
	}
	c, ok := g.ConstInt(g.Arg(v, 1))
	switch sign := g.Type(x).Bits() - 1; {
	case !ok:
		return false
	case c == 0 && p == ir.SLT, c == -1 && p == ir.SLE:
		g.branchOnBit(x, sign, isa.NE)
	case c == 0 && p == ir.SGE, c == -1 && p == ir.SGT:
		g.branchOnBit(x, sign, isa.EQ)
	case c != 0 || !p.IsEquality():
		return false
	default:
		if source, bit, ok := g.withConstant(x, ir.OpAnd); ok && isPowerOfTwo(bit) && !g.Needed(x) {
			g.branchOnBit(source, bits.TrailingZeros64(bit), condOf[p])
		} else if g.folds(x, ir.OpAnd) {
			return false // a tst costs no more, and leaves a register free
		} else {
			g.Emit(opBranchZero, 0, g.use(x), when(condOf[p]))
		}
	}
	return true
}

// branchOnBit branches if a bit of v is zero, given condEQ, or one.
func (g *generator) branchOnBit(v ir.Value, bit int, c isa.Cond) {
	if g.CanFold(v) {
		if f := g.fieldOf(v, maxFieldSteps); bit >= f.to && (bit < f.top() || f.signed) {
			v, bit = f.source, f.from+min(bit-f.to, f.width-1)
		}
	}
	g.Emit(opBranchBit, 0, as(g.Use(v), either(bit < 32, isa.RegW, isa.RegX)), when(c), number(bit))
}
