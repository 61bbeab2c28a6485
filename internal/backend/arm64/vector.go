package arm64

import (
	"math/bits"
	"slices"

	"github.com/gollc/gollc/internal/analysis"
	"github.com/gollc/gollc/internal/backend/arm64/isa"
	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/mc"
)

var vectorRows = [...]mc.Opcode{
	ir.OpAbs: isa.ABS, ir.OpSMin: isa.SMIN, ir.OpSMax: isa.SMAX, ir.OpUMin: isa.UMIN, ir.OpUMax: isa.UMAX, ir.OpCtlz: isa.CLZ,
	ir.OpAvgU: isa.URHADD, ir.OpSAddSat: isa.SQADD, ir.OpUAddSat: isa.UQADD, ir.OpSSubSat: isa.SQSUB, ir.OpUSubSat: isa.UQSUB,
}

// selectVector handles the pure nodes whose result is a vector.
func (g *generator) selectVector(v ir.Value) {
	op, x, t := g.Op(v), g.Arg(v, 0), g.Type(v)
	switch {
	case op == opInstruction:
		g.selectInstruction(v)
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
		if !g.selectLong(v, mull, v) {
			g.selectDirect(v, isa.MUL)
		}
	case ir.OpMulHiU, ir.OpMulHiS:
		g.selectHighProduct(v)
	case ir.OpNarrow, ir.OpNarrowSatS, ir.OpNarrowSatU:
		g.selectNarrow(v)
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
		if op != ir.OpAbs || !g.selectDistance(v, x) {
			g.selectDirect(v, vectorRows[op])
		}
	}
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
	if g.selectLong(v, either(add, addl, subl), v) {
		return
	}
	for range either(add, 2, 1) {
		if h, ok := g.halfOf(y); ok && g.isNear(y) && !g.Needed(y) {
			g.emit(either(add, addw, subw).of(h.signed), g.def(v), g.use(x), g.useLowHalf(h.source))
			return
		}
		x, y = y, x
	}
	g.selectDirect(v, either(add, isa.ADD, isa.SUB))
}

// selectDistance selects v, the abs of a difference, if that cannot wrap.
func (g *generator) selectDistance(v, difference ir.Value) bool {
	switch {
	case !g.folds(difference, ir.OpSub):
		return false
	case g.selectLong(v, abdl, difference):
	case !g.Node(difference).Flags.Has(ir.NSW) || g.Type(v).Bits() == 64:
		return false
	default:
		g.emit(isa.SABD, g.def(v), g.use(g.Arg(difference, 0)), g.use(g.Arg(difference, 1)))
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
		if op != ir.OpAnd && g.selectBits(v, x, y) || op == ir.OpOr && g.insertShifted(v, x, y) || op != ir.OpXor && g.changeByte(v, x, y) {
			return
		}
		x, y = y, x
	}
	g.emit([...]mc.Opcode{isa.AND, isa.ORR, isa.EOR}[op-ir.OpAnd], result, g.useBytes(x), g.useBytes(y))
}

// changeByte selects the setting or clearing of bits in one byte of each lane. It overwrites x, and
// a loop may as well keep the constant in a register.
func (g *generator) changeByte(v, x, y ir.Value) bool {
	c, ok := g.repeatingBits(y)
	if !ok || !g.Local(x) && g.inLoop() {
		return false
	}
	c = either(g.Op(v) == ir.OpAnd, ^c, c)
	for _, width := range [...]int{16, 32} {
		if shift := bits.TrailingZeros64(c) &^ 7; shift < width && c == repeated(c&(0xff<<shift), width) {
			g.update(either(g.Op(v) == ir.OpAnd, isa.BIC, isa.ORR), as(g.Def(v), isa.Vector(width, 128)), g.Use(x), shiftedNumber(int64(c>>shift&0xff), isa.ByLSL, shift))
			return true
		}
	}
	return false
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

// insertShifted selects `or rest, shifted` with an sli or sri, if rest has zeros where the other lands.
func (g *generator) insertShifted(v, rest, shifted ir.Value) bool {
	op, all := g.Op(shifted), g.Type(v).Mask()
	if op != ir.OpShl && op != ir.OpLShr || !g.CanFold(shifted) {
		return false
	}
	source, amount, ok := g.shiftOf(shifted, op)
	place := either(op == ir.OpShl, all<<amount&all, all>>amount)
	if _, widens := g.halfOf(source); !ok || amount == 0 || widens && op == ir.OpShl {
		return false
	}
	row := either(op == ir.OpShl, isa.SLI, isa.SRI)
	switch x, c, masked := g.withConstant(rest, ir.OpAnd); {
	case masked && c == all&^place:
		rest = x
	case analysis.BitsAreZero(&g.Func, rest, place):
	case op == ir.OpLShr && g.Node(v).Flags.Has(ir.Disjoint):
		row = isa.USRA
	default:
		return false
	}
	g.update(row, g.def(v), g.Consume(rest), g.use(source), number(amount))
	return true
}

func (g *generator) selectVectorShift(v ir.Value) {
	op := g.Op(v)
	x, amount, constant := g.shiftOf(v, op)
	switch {
	case constant && amount == 0:
		g.Alias(v, g.Reg(x))
	case constant && op == ir.OpShl:
		if h, ok := g.halfOf(x); ok && 2*amount <= g.Type(v).Bits() && g.isNear(x) {
			g.emit(either(2*amount == g.Type(v).Bits(), isa.SHLL, shll.of(h.signed)), g.def(v), g.useLowHalf(h.source), number(amount))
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
	isOnes := func(x ir.Value) bool {
		c, ok := g.splatBits(x)
		return ok && c == g.Type(x).Mask()
	}
	switch {
	case g.IsZero(otherwise):
		g.emit(isa.AND, result, g.useBytes(then), g.useBytes(chooser))
	case g.IsZero(then):
		g.emit(isa.BIC, result, g.useBytes(otherwise), g.useBytes(chooser))
	case isOnes(then):
		g.emit(isa.ORR, result, g.useBytes(otherwise), g.useBytes(chooser))
	case isOnes(otherwise):
		g.emit(isa.ORN, result, g.useBytes(then), g.useBytes(chooser))
	default:
		// Some form overwrites each input, so the result may take the register of any.
		hint := 1 + max(slices.IndexFunc([]ir.Value{chooser, then, otherwise}, g.diesHere), 0)
		g.Emit(opBlend, 0, result.HintedBy(hint), g.useBytes(chooser), g.useBytes(then), g.useBytes(otherwise))
	}
}

func (g *generator) diesHere(v ir.Value) bool { return !g.IsConstant(v) && !g.Needed(v) && g.isNear(v) }

func (g *generator) selectMaskCmp(v ir.Value) {
	p, x, y := g.Node(v).Pred(), g.Arg(v, 0), g.Arg(v, 1)
	if g.IsZero(x) {
		p, x, y = p.Swapped(), y, x
	}
	if c, ok := g.splatBits(y); ok && (p == ir.SGT && c == g.Type(y).Mask() || p == ir.SLT && c == 1) {
		p, y = p|ir.PredEqual, g.Zero(g.Type(y))
	}
	if p == ir.EQ && g.folds(x, ir.OpAnd) && g.Arg(x, 1) == y && g.hasOneBitInEachLane(y) {
		p, y = ir.NE, g.Zero(g.Type(y))
	}
	if p == ir.NE && g.IsZero(y) {
		y = x
		if g.folds(x, ir.OpAnd) {
			x, y = g.Arg(x, 0), g.Arg(x, 1)
		}
		g.emit(isa.CMTST, g.def(v), g.use(x), g.use(y))
		return
	}
	if !p.IsInt() && g.Node(v).Flags.Has(ir.NNaN) && p != ir.FUNO && p != ir.FTrue {
		p = either(p == ir.FONE || p == ir.FUNE, ir.FUNE, p&^ir.PredUnordered)
	}
	invert := p == ir.NE || !p.IsInt() && p&ir.PredUnordered != 0
	if invert {
		p = p.Inverse()
	}
	var result mir.Operand
	switch {
	case p == ir.FFalse:
		result = g.Use(g.Zero(g.Type(v)))
	case p == ir.FORD && (x == y || g.IsZero(y)):
		result = g.compareLanes(ir.FOEQ, x, x)
	case p == ir.FONE || p == ir.FORD:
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

func (g *generator) hasOneBitInEachLane(v ir.Value) bool {
	single := func(v ir.Value) bool {
		c, ok := g.ConstBits(v)
		return g.IsUndefined(v) || ok && isPowerOfTwo(c)
	}
	return single(v) || g.Op(v) == ir.OpAggregate && !slices.ContainsFunc(g.Args(v), func(lane ir.Value) bool { return !single(lane) })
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
		if g.folds(x, ir.OpFAbs) && g.folds(y, ir.OpFAbs) && p != ir.FOEQ {
			return g.compute(either(p == ir.FOGT, isa.FACGT, isa.FACGE), g.temp(g.Type(x)), g.use(g.Arg(x, 0)), g.use(g.Arg(y, 0)))
		}
		second = g.use(y)
	}
	rows := either(p.IsInt(), either(unsigned, &unsignedComparisons, &signedComparisons), &floatComparisons)
	return g.compute(rows[p&outcomes], g.temp(g.Type(x)), g.use(x), second)
}
