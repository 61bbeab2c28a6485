package arm64

import (
	"slices"

	"github.com/gollc/gollc/internal/backend/arm64/isa"
	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/mc"
)

var vectorRows = [...]mc.Opcode{
	ir.OpAbs: isa.ABS, ir.OpSMin: isa.SMIN, ir.OpSMax: isa.SMAX, ir.OpUMin: isa.UMIN, ir.OpUMax: isa.UMAX, ir.OpCtlz: isa.CLZ,
	ir.OpAvgU: isa.URHADD, ir.OpSAddSat: isa.SQADD, ir.OpUAddSat: isa.UQADD, ir.OpSSubSat: isa.SQSUB, ir.OpUSubSat: isa.UQSUB, ir.FirstTargetOp: 0,
}

// selectVector handles the pure nodes whose result is a vector.
func (g *generator) selectVector(v ir.Value) {
	op, x, t := g.Op(v), g.Arg(v, 0), g.Type(v)
	switch {
	case op == ir.OpShuffle:
		g.selectShuffle(v)
	case op == ir.OpSplat:
		g.selectSplat(v, x)
	case op == ir.OpInsertElement:
		g.selectInsert(v)
	case op == ir.OpBlend:
		g.blend(v, x, g.Arg(v, 1), g.Arg(v, 2))
	case op == ir.OpMaskCmp:
		g.selectMaskCmp(v)
	case op.IsCast() || op == ir.OpFPToSISat || op == ir.OpFPToUISat:
		g.selectVectorCast(v)
	case t.IsFloat():
		g.selectFloat(v)
	case op == ir.OpAdd || op == ir.OpSub:
		g.selectVectorSum(v)
	case op.IsLogic():
		g.selectVectorLogic(v)
	case op.IsShift():
		g.selectVectorShift(v)
	default:
		g.selectLanewise(v)
	}
}

func (g *generator) selectLanewise(v ir.Value) {
	x, t := g.Arg(v, 0), g.Type(v)
	width := t.Bits()
	switch op := g.Op(v); op {
	case ir.OpMul:
		if !g.selectLong(v, mull, v, ir.NoValue) {
			first, second := g.factors(v)
			g.emit(isa.MUL, g.def(v), first, second)
		}
	case opLongProduct:
		g.selectLongProduct(v, mull, v, ir.NoValue)
	case ir.OpMulHiU, ir.OpMulHiS:
		y, half, wide := g.Arg(v, 1), isa.Vector(width, 64), isa.Vector(2*width, 128)
		low := g.compute(either(op == ir.OpMulHiS, isa.SMULL, isa.UMULL), as(g.temp(t), wide), as(g.Use(x), half), as(g.Use(y), half))
		high := g.compute(either(op == ir.OpMulHiS, isa.SMULL2, isa.UMULL2), as(g.temp(t), wide), g.use(x), g.use(y))
		g.emit(isa.UZP2, g.def(v), as(low, shapeFor(t)), as(high, shapeFor(t)))
	case ir.OpNarrow:
		g.selectNarrow(v)
	case ir.OpNarrowSatS, ir.OpNarrowSatU:
		g.selectSaturatingNarrow(v)
	case ir.OpSExtInReg:
		amount := number(width - int(g.Node(v).Aux))
		g.emit(isa.SSHR, g.def(v), g.compute(isa.SHL, g.temp(t), g.use(x), amount), amount)
	case ir.OpCtpop:
		g.addPairs(v, g.compute(isa.CNT, as(g.temp(t), isa.Vec16B), g.useBytes(x)), 8)
	case ir.OpSumDistances:
		distances := g.use(x)
		if y := g.Arg(v, 1); !g.IsZero(y) {
			distances = g.compute(isa.UABD, g.temp(g.Type(x)), distances, g.use(y))
		}
		g.addPairs(v, distances, g.Type(x).Bits())
	case ir.OpBSwap, ir.OpBitReverse:
		bytes := g.useBytes(x)
		if width > 8 {
			bytes = g.compute(reversal(width), as(g.temp(t), isa.Vec16B), bytes)
		}
		if op == ir.OpBitReverse {
			bytes = g.compute(isa.RBIT, as(g.temp(t), isa.Vec16B), bytes)
		}
		g.Alias(v, bytes.VReg())
	default:
		if op != ir.OpAbs || !g.selectDistance(v, v, ir.NoValue) {
			g.selectDirect(v, vectorRows[op])
		}
	}
}

func reversal(width int) mc.Opcode {
	return [...]mc.Opcode{1: isa.REV16, isa.REV32, isa.REV64}[log2Bytes(width)]
}

func (g *generator) selectVectorSum(v ir.Value) {
	x, y, add := g.Arg(v, 0), g.Arg(v, 1), g.Op(v) == ir.OpAdd
	if !add && g.IsZero(x) {
		g.emit(isa.NEG, g.def(v), g.use(y))
		return
	}
	if op := g.Op(x); !add && (op == ir.OpUMax || op == ir.OpSMax) && g.Op(y) == op-1 && slices.Equal(g.Args(x), g.Args(y)) {
		g.emit(either(op == ir.OpSMax, isa.SABD, isa.UABD), g.def(v), g.use(g.Arg(x, 0)), g.use(g.Arg(x, 1))) // max - min
		return
	}
	if g.selectLong(v, either(add, addl, subl), v, ir.NoValue) || g.accumulate(v, x, y, add) || add && g.accumulate(v, y, x, add) {
		return
	}
	g.selectDirect(v, either(add, isa.ADD, isa.SUB))
}

// accumulate selects sum + term or sum - term with an instruction that also computes the term.
func (g *generator) accumulate(v, sum, term ir.Value, add bool) bool {
	if !g.CanFold(term) {
		return false
	}
	if h, ok := g.halfOf(term); ok {
		g.emit(h.row(either(add, addw, subw)), g.def(v), g.use(sum), g.useHalf(h))
		return true
	}
	switch op := g.Op(term); op {
	case ir.OpMul:
		if !g.selectLong(v, either(add, mlal, mlsl), term, sum) {
			first, second := g.factors(term)
			g.update(either(add, isa.MLA, isa.MLS), g.def(v), g.Consume(sum), first, second)
		}
		return true
	case ir.OpAbs:
		return add && g.selectDistance(v, term, sum)
	case opLongProduct:
		g.selectLongProduct(v, either(add, mlal, mlsl), term, sum)
		return true
	case ir.OpLShr, ir.OpAShr:
		if x, amount, ok := g.shiftOf(term, op); ok && amount > 0 && add {
			g.update(either(op == ir.OpAShr, isa.SSRA, isa.USRA), g.def(v), g.Consume(sum), g.use(x), number(amount))
			return true
		}
	}
	return false
}

// selectDistance selects v, which is abs (x - y) or else adds that to sum, if the difference cannot wrap.
func (g *generator) selectDistance(v, abs, sum ir.Value) bool {
	difference := g.Arg(abs, 0)
	if !g.folds(difference, ir.OpSub) {
		return false
	}
	x, y := g.Arg(difference, 0), g.Arg(difference, 1)
	switch {
	case g.selectLong(v, either(sum == ir.NoValue, abdl, abal), difference, sum):
	case !g.Node(difference).Flags.Has(ir.NSW):
		return false
	case sum == ir.NoValue:
		g.emit(isa.SABD, g.def(v), g.use(x), g.use(y))
	default:
		g.update(isa.SABA, g.def(v), g.Consume(sum), g.use(x), g.use(y))
	}
	return true
}

func (g *generator) selectVectorLogic(v ir.Value) {
	op, x, y, result := g.Op(v), g.Arg(v, 0), g.Arg(v, 1), as(g.Def(v), isa.Vec16B)
	if source, ok := g.inverted(v); ok {
		g.emit(isa.MVN, result, g.useBytes(source))
		return
	}
	for range 2 {
		if source, ok := g.inverted(y); ok && op != ir.OpXor {
			g.emit(either(op == ir.OpAnd, isa.BIC, isa.ORN), result, g.useBytes(x), g.useBytes(source))
			return
		}
		if op == ir.OpOr && g.insertShifted(v, x, y) || op != ir.OpAnd && g.selectBits(v, x, y) {
			return
		}
		x, y = y, x
	}
	g.emit([...]mc.Opcode{isa.AND, isa.ORR, isa.EOR}[op-ir.OpAnd], result, g.useBytes(x), g.useBytes(y))
}

// selectBits selects (a & m) | (b & ~m), or ((a ^ b) & m) ^ b, as one blend.
func (g *generator) selectBits(v, x, y ir.Value) bool {
	if !g.folds(x, ir.OpAnd) {
		return false
	}
	for i := range 2 {
		chooser, then := g.Arg(x, i), g.Arg(x, 1-i)
		for j := range 2 {
			switch {
			case g.Op(v) == ir.OpXor && g.folds(then, ir.OpXor) && g.Arg(then, j) == y:
				g.blend(v, chooser, g.Arg(then, 1-j), y)
			case g.folds(y, ir.OpAnd) && g.areComplements(chooser, g.Arg(y, j)):
				g.blend(v, chooser, then, g.Arg(y, 1-j))
			default:
				continue
			}
			return true
		}
	}
	return false
}

func (g *generator) areComplements(x, y ir.Value) bool {
	a, isConstant := g.ConstBits(x)
	b, ok := g.ConstBits(y)
	source, inverts := g.inverted(y)
	return inverts && source == x || isConstant && ok && a^b == g.Type(x).Mask()
}

// insertShifted selects (a << c) | (b >> width-c), as in a rotation, with an sri.
func (g *generator) insertShifted(v, left, right ir.Value) bool {
	_, up, isLeft := g.shiftOf(left, ir.OpShl)
	source, down, isRight := g.shiftOf(right, ir.OpLShr)
	if !isLeft || !isRight || up+down != g.Type(v).Bits() || !g.CanFold(right) {
		return false
	}
	g.update(isa.SRI, g.def(v), g.Use(left), g.use(source), number(down))
	return true
}

func (g *generator) selectVectorShift(v ir.Value) {
	op := g.Op(v)
	x, amount, constant := g.shiftOf(v, op)
	switch {
	case constant && amount == 0:
		g.Alias(v, g.Reg(x))
	case constant && op == ir.OpShl:
		if h, ok := g.halfOf(x); ok && amount < h.width && g.CanFold(x) {
			g.emit(h.row(shll), g.def(v), g.useHalf(h), number(amount))
		} else {
			g.emit(isa.SHL, g.def(v), g.use(x), number(amount))
		}
	case constant:
		g.emit(either(op == ir.OpAShr, isa.SSHR, isa.USHR), g.def(v), g.use(x), number(amount))
	case op == ir.OpShl:
		g.selectDirect(v, isa.USHL)
	default:
		g.emit(either(op == ir.OpAShr, isa.SSHL, isa.USHL), g.def(v), g.use(x), g.negatedLanes(g.Arg(v, 1)))
	}
}

func (g *generator) negatedLanes(v ir.Value) mir.Operand {
	t := g.Type(v)
	if g.Op(v) != ir.OpAggregate {
		return g.compute(isa.NEG, g.temp(t), g.use(v))
	}
	var lanes [16]ir.Value
	for i, member := range g.Args(v) {
		lanes[i] = g.Const(t.Elem(), -g.Word(member, 0))
	}
	return g.use(g.sharedVector(t, lanes[:t.Lanes()]))
}

// blend takes each bit from then where chooser has a one.
func (g *generator) blend(v, chooser, then, otherwise ir.Value) {
	result := as(g.Def(v), isa.Vec16B)
	if x, ok := g.inverted(chooser); ok {
		chooser, then, otherwise = x, otherwise, then
	}
	// Each form overwrites a different input, so pick one that is not needed again.
	switch {
	case g.IsZero(otherwise):
		g.emit(isa.AND, result, g.useBytes(then), g.useBytes(chooser))
	case g.IsZero(then):
		g.emit(isa.BIC, result, g.useBytes(otherwise), g.useBytes(chooser))
	case !g.IsConstant(chooser) && !g.Needed(chooser) && g.isNear(chooser):
		g.update(isa.BSL, result, g.Use(chooser), g.useBytes(then), g.useBytes(otherwise))
	case g.Local(then):
		g.update(isa.BIF, result, g.Use(then), g.useBytes(otherwise), g.useBytes(chooser))
	default:
		g.update(isa.BIT, result, g.Consume(otherwise), g.useBytes(then), g.useBytes(chooser))
	}
}

func (g *generator) selectMaskCmp(v ir.Value) {
	p, x, y := g.Node(v).Pred(), g.Arg(v, 0), g.Arg(v, 1)
	if g.IsZero(x) {
		p, x, y = p.Swapped(), y, x
	}
	if p == ir.NE && g.IsZero(y) {
		if y = x; g.folds(x, ir.OpAnd) {
			x, y = g.Arg(x, 0), g.Arg(x, 1)
		}
		g.emit(isa.CMTST, g.def(v), g.use(x), g.use(y))
		return
	}
	invert := p == ir.NE || !p.IsInt() && p&ir.PredUnordered != 0
	if invert {
		p = p.Inverse()
	}
	var result mir.Operand
	switch p {
	case ir.FFalse:
		result = g.Use(g.Zero(g.Type(v)))
	case ir.FONE, ir.FORD:
		above, below := g.compareLanes(either(p == ir.FORD, ir.FOGE, ir.FOGT), x, y), g.compareLanes(ir.FOLT, x, y)
		result = g.compute(isa.ORR, as(g.temp(g.Type(v)), isa.Vec16B), as(above, isa.Vec16B), as(below, isa.Vec16B))
	default:
		result = g.compareLanes(p, x, y)
	}
	if invert {
		g.emit(isa.MVN, as(g.Def(v), isa.Vec16B), as(result, isa.Vec16B))
	} else {
		g.Alias(v, result.VReg())
	}
}

// The comparisons of lanes, by the outcomes for which they hold.
var (
	signedComparisons   = [...]mc.Opcode{ir.PredEqual: isa.CMEQ, isa.CMGT, isa.CMGE, isa.CMLT, isa.CMLE}
	unsignedComparisons = [...]mc.Opcode{ir.PredEqual: isa.CMEQ, isa.CMHI, isa.CMHS, isa.CMLO, isa.CMLS}
	floatComparisons    = [...]mc.Opcode{ir.PredEqual: isa.FCMEQ, isa.FCMGT, isa.FCMGE, isa.FCMLT, isa.FCMLE}
)

// compareLanes emits the one instruction for an equality or an order that fails on NaN.
func (g *generator) compareLanes(p ir.Pred, x, y ir.Value) mir.Operand {
	const outcomes = ir.PredEqual | ir.PredGreater | ir.PredLess
	unsigned := p.IsInt() && !p.IsSigned() && p != ir.EQ
	second := either(p.IsInt(), number(0), float(0))
	if unsigned || !g.IsZero(y) {
		if p&ir.PredLess != 0 {
			p, x, y = p.Swapped(), y, x
		}
		second = g.use(y)
	}
	rows := either(p.IsInt(), either(unsigned, &unsignedComparisons, &signedComparisons), &floatComparisons)
	result := g.temp(g.Type(x))
	g.emit(rows[p&outcomes], result, g.use(x), second)
	return reading(result)
}
