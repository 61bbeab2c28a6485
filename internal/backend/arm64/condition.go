package arm64

import (
	"math/bits"

	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
)

// cond is a condition on the flags, numbered as it is encoded.
type cond uint8

const (
	condEQ cond = iota
	condNE
	condHS
	condLO
	condMI
	condPL
	condVS
	condVC
	condHI
	condLS
	condGE
	condLT
	condGT
	condLE
)

var condNames = [...]string{"eq", "ne", "hs", "lo", "mi", "pl", "vs", "vc", "hi", "ls", "ge", "lt", "gt", "le"}

// condOf gives the condition that holds after a comparison. FONE and FUEQ need a second one.
var condOf = [...]cond{
	ir.EQ: condEQ, ir.NE: condNE, ir.UGT: condHI, ir.UGE: condHS, ir.ULT: condLO, ir.ULE: condLS,
	ir.SGT: condGT, ir.SGE: condGE, ir.SLT: condLT, ir.SLE: condLE,
	ir.FOEQ: condEQ, ir.FOGT: condGT, ir.FOGE: condGE, ir.FOLT: condMI, ir.FOLE: condLS, ir.FORD: condVC, ir.FONE: condNE,
	ir.FUNO: condVS, ir.FUGT: condHI, ir.FUGE: condPL, ir.FULT: condLT, ir.FULE: condLE, ir.FUNE: condNE, ir.FUEQ: condEQ,
}

func (c cond) inverse() cond { return c ^ 1 }

// satisfying returns NZCV flags for which c holds.
func (c cond) satisfying() int64 {
	return [...]int64{condEQ: 4, condHS: 2, condMI: 8, condVS: 1, condHI: 2, condLT: 8, condLE: 4}[c]
}

func (c cond) operand() mir.Operand { return immediate(int64(c), asCondition) }

// test describes one line that sets the flags. In an instruction it is an operand, followed by the
// two that it compares. Each test after the first runs only if its guard holds, and otherwise sets
// the flags to a constant.
type test int64

const (
	testCmp test = iota
	testCmn
	testTst
	testFcmp
	testSbcs // the high halves of a wide comparison; it has no guard
)

func (t test) kind() test       { return t & 7 }
func (t test) guard() cond      { return cond(t >> 3 & 15) }
func (t test) otherwise() int64 { return int64(t >> 7) }

// maxTests bounds a chain of comparisons.
const maxTests = 6

func (g *generator) startTest(kind test, x, y mir.Operand) {
	g.tests = append(g.tests[:0], immediate(int64(kind), asTest), x, y)
}

// chainTest adds a test after which next means `first and next`, or else `first or next`.
func (g *generator) chainTest(kind test, x, y mir.Operand, first, next cond, and bool) {
	guard, otherwise := first, next.inverse().satisfying()
	if !and {
		guard, otherwise = first.inverse(), next.satisfying()
	}
	g.tests = append(g.tests, immediate(int64(kind)|int64(guard)<<3|otherwise<<7, asTest), x, y)
}

// emitTested emits an instruction that begins with the tests made so far.
func (g *generator) emitTested(op mir.Opcode, aux uint64, operands ...mir.Operand) {
	g.operands = append(append(g.operands[:0], operands...), g.tests...)
	g.Emit(op, aux, g.operands...)
}

func (g *generator) emitConditional(mnemonic string, c cond, operands ...mir.Operand) {
	var buffer [4]mir.Operand
	g.emitTested(opConditional, pack(mnemonic), append(append(buffer[:0], operands...), c.operand())...)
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
func (g *generator) condition(v ir.Value) cond { return g.conditionWithin(v, maxTests) }

func (g *generator) conditionWithin(v ir.Value, room int) cond {
	if g.isChain(v, room) {
		return g.evaluate(v, room)
	}
	g.startTest(testTst, g.use(v), mask(1))
	return condNE
}

func (g *generator) evaluate(v ir.Value, room int) cond {
	n, x := g.Node(v), g.Arg(v, 0)
	switch n.Op {
	case ir.OpICmp:
		return g.compare(n.Pred(), x, g.Arg(v, 1))
	case ir.OpFCmp:
		return g.compareFloats(n.Pred(), x, g.Arg(v, 1))
	case ir.OpSAddO, ir.OpSSubO:
		g.subtract(x, g.Arg(v, 1), n.Op == ir.OpSAddO)
		return condVS
	case ir.OpTrunc:
		g.startTest(testTst, as(g.Use(x), viewW), mask(1))
		return condNE
	case ir.OpSelect:
		return g.compareWide(v)
	case ir.OpXor:
		return g.evaluate(x, room-1).inverse()
	}
	last := g.Arg(v, 1)
	if !g.chains(last) || g.chains(x) && g.chainCost(x) < g.chainCost(last) {
		x, last = last, x
	}
	first, next := g.conditionWithin(x, room-1), condOf[g.Node(last).Pred()]
	kind := testCmp
	var second mir.Operand
	switch c, isConstant := g.ConstInt(g.Arg(last, 1)); {
	case g.Op(last) == ir.OpFCmp:
		kind, second = testFcmp, g.use(g.Arg(last, 1))
	case isConstant && c > -32 && c < 32:
		kind, second = either(c < 0, testCmn, testCmp), mir.Imm(max(c, -c))
	default:
		second = g.use(g.Arg(last, 1))
	}
	g.chainTest(kind, g.use(g.Arg(last, 0)), second, first, next, n.Op == ir.OpAnd)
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

func (g *generator) compareFloats(p ir.Pred, x, y ir.Value) cond {
	switch p {
	case ir.FTrue, ir.FFalse:
		g.startTest(testCmp, physical(zr, viewW), physical(zr, viewW))
		return either(p == ir.FTrue, condEQ, condNE)
	case ir.FORD, ir.FUNO:
		if g.IsZero(y) {
			y = x
		}
	}
	second := immediate(0, asFloat)
	if !g.IsZero(y) {
		second = g.use(y)
	}
	g.startTest(testFcmp, g.use(x), second)
	if p != ir.FONE && p != ir.FUEQ {
		return condOf[p]
	}
	next := either(p == ir.FONE, condVC, condVS)
	g.chainTest(testFcmp, g.use(x), g.use(either(g.IsZero(y), x, y)), condOf[p], next, p == ir.FONE)
	return next
}

// compare makes the test for an icmp.
func (g *generator) compare(p ir.Pred, x, y ir.Value) cond {
	if g.IsConstant(x) && g.Op(y) != ir.OpConst {
		p, x, y = p.Swapped(), y, x
	}
	if c, ok := g.ConstInt(y); ok {
		switch {
		case c == 0 && (p.IsEquality() || p.IsSigned()) && g.testBits(x), c == 0 && p.IsEquality() && g.compareDifferences(x, maxTests):
			return condOf[p]
		case c == 0 && p == ir.SLT, c == -1 && p == ir.SGT: // a subs can stand in for this test
			g.startTest(testCmp, g.use(x), number(0))
			return either(c == 0, condMI, condPL)
		}
		p, y = g.encodableBound(p, y, c)
	} else if negated, ok := g.negated(y); ok && p.IsEquality() {
		g.subtract(x, negated, true)
		return condOf[p]
	} else if !g.isModified(y) && g.isModified(x) {
		p, x, y = p.Swapped(), y, x
	}
	g.subtract(x, y, false)
	return condOf[p]
}

// isModified guesses whether v would be a shifted or extended operand.
func (g *generator) isModified(v ir.Value) bool {
	_, m := g.extensionOf(v)
	return m != unmodified || g.Op(v).IsShift() && g.CanFold(v) && g.IsConstant(g.Arg(v, 1))
}

// encodableBound turns x < c into x <= c-1, and so on, if only the latter has an immediate.
func (g *generator) encodableBound(p ir.Pred, y ir.Value, c int64) (ir.Pred, ir.Value) {
	if p.IsEquality() || isAddend(c) || isAddend(-c) {
		return p, y
	}
	// Both bounds are then small and of one sign, so neither wraps.
	if moved := c + either[int64](p.Unsigned() == ir.ULT || p.Unsigned() == ir.UGE, -1, 1); isAddend(moved) || isAddend(-moved) {
		return p ^ ir.PredEqual, g.SignedConst(g.Type(y), moved)
	}
	return p, y
}

// subtract makes the test that sets the flags as x - y does, or x + y.
func (g *generator) subtract(x, y ir.Value, add bool) {
	var second mir.Operand
	if c, ok := g.ConstInt(y); ok && (isAddend(c) || isAddend(-c)) {
		second, add = immediate(max(c, -c), asAddend), add != (c < 0)
	} else if second, ok = g.arithmeticOperand(y); !ok {
		second = g.use(y)
	}
	g.startTest(either(add, testCmn, testCmp), g.use(x), second)
}

// testBits makes a tst in place of a comparison of an `and` with zero.
func (g *generator) testBits(v ir.Value) bool {
	if g.Op(v) != ir.OpAnd || g.Needed(v) || !g.isNear(v) {
		return false
	}
	x, y := g.Arg(v, 0), g.Arg(v, 1)
	if c, ok := g.ConstBits(y); ok && isLogical(c, g.Type(v).Bits()) {
		g.startTest(testTst, g.use(x), mask(c))
		return true
	}
	if _, ok := g.inverted(y); ok || !g.HasOneUse(v) {
		return false
	}
	if g.Op(x).IsShift() && !g.Op(y).IsShift() {
		x, y = y, x
	}
	g.startTest(testTst, g.use(x), g.logicalOperandOrUse(y, true))
	return true
}

// selectBoolean puts an i1 in a register, as 0 or 1 in all 64 bits.
func (g *generator) selectBoolean(v ir.Value) {
	op, x := g.Op(v), g.Arg(v, 0)
	switch {
	case op == ir.OpTrunc:
		g.emit("and", g.def(v), as(g.Use(x), viewW), mask(1))
	case op == ir.OpICmp && g.Node(v).Pred() == ir.SLT && g.IsZero(g.Arg(v, 1)):
		g.emit("lsr", as(g.Def(v), viewOf(g.Type(x))), g.use(x), number(g.Type(x).Bits()-1))
	case op == ir.OpXor && !g.isComparison(v), (op == ir.OpAnd || op == ir.OpOr) && !g.chains(x) && !g.chains(g.Arg(v, 1)):
		g.selectLogic(v)
	default:
		g.emitConditional("cset", g.evaluate(v, maxTests), g.def(v))
	}
}

func (g *generator) selectBranch(v ir.Value) {
	holds := condNE
	if x, ok := g.inverted(v); ok {
		v, holds = x, condEQ
	}
	switch {
	case !g.isComparison(v):
		g.branchOnBit(v, 0, holds)
	case g.Op(v) == ir.OpTrunc:
		g.branchOnBit(g.Arg(v, 0), 0, holds)
	case g.Op(v) == ir.OpICmp && g.branchOnRegister(v, holds == condEQ):
	default:
		c := g.condition(v)
		g.emitTested(opBranch, 0, either(holds == condNE, c, c.inverse()).operand())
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
		g.branchOnBit(x, sign, condNE)
	case c == 0 && p == ir.SGE, c == -1 && p == ir.SGT:
		g.branchOnBit(x, sign, condEQ)
	case c != 0 || !p.IsEquality():
		return false
	default:
		if source, bit, ok := g.withConstant(x, ir.OpAnd); ok && isPowerOfTwo(bit) && !g.Needed(x) {
			g.branchOnBit(source, bits.TrailingZeros64(bit), condOf[p])
		} else if g.folds(x, ir.OpAnd) {
			return false // a tst costs no more, and leaves a register free
		} else {
			g.Emit(opBranchZero, 0, g.use(x), condOf[p].operand())
		}
	}
	return true
}

// branchOnBit branches if a bit of v is zero, given condEQ, or one.
func (g *generator) branchOnBit(v ir.Value, bit int, c cond) {
	if g.CanFold(v) {
		if f := g.fieldOf(v, maxFieldSteps); bit >= f.to && (bit < f.top() || f.signed) {
			v, bit = f.source, f.from+min(bit-f.to, f.width-1)
		}
	}
	g.Emit(opBranchBit, 0, as(g.Use(v), either(bit < 32, viewW, viewX)), c.operand(), number(bit))
}
