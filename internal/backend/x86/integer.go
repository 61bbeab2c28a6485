package x86

import (
	"math"
	"math/bits"

	"github.com/gollc/gollc/internal/analysis"
	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
)

// integerOps gives the two-address instruction for an operator, if it has one.
var integerOps = [ir.OpFAdd + 1]mir.Opcode{
	ir.OpAdd: opAdd, ir.OpSub: opSub, ir.OpMul: opImul, ir.OpAnd: opAnd, ir.OpOr: opOr, ir.OpXor: opXor,
	ir.OpShl: opShl, ir.OpLShr: opShr, ir.OpAShr: opSar,
}

// selectBinary selects a two-address operator in its plainest form.
func (g *generator) selectBinary(v ir.Value) {
	n := g.Node(v)
	op, w := integerOps[n.Op], widthOf(n.Type)
	if n.Type == ir.I1 && g.onlyLow(v, w8, maxSumDepth) {
		g.emit(op, w8, g.Reg(v), g.consume(g.Arg(v, 0)), g.regOrImm(g.Arg(v, 1), w8))
		return
	}
	if c, ok := g.immediate(g.Arg(v, 1), w); ok {
		g.emit(op, w, g.Reg(v), g.consume(g.Arg(v, 0)), imm(c))
		return
	}
	g.applyToArgs(op, v)
}

// isConst reports whether v is the integer constant c.
func (g *generator) isConst(v ir.Value, c int64) bool {
	x, ok := g.ConstInt(v)
	return ok && x == c
}

// foldedWith returns x if v is op(x, c) and may be folded into the current node.
func (g *generator) foldedWith(v ir.Value, op ir.Op, c int64) (x ir.Value, ok bool) {
	if g.Op(v) != op || !g.isConst(g.Arg(v, 1), c) || !g.CanFold(v) {
		return ir.NoValue, false
	}
	return g.Arg(v, 0), true
}

// eitherOrder returns v's two arguments as they are, and exchanged.
func (g *generator) eitherOrder(v ir.Value) [2][2]ir.Value {
	x, y := g.Arg(v, 0), g.Arg(v, 1)
	return [2][2]ir.Value{{x, y}, {y, x}}
}

func (g *generator) selectAdd(v ir.Value) {
	w := widthOf(g.Type(v))
	for _, args := range g.eitherOrder(v) {
		if g.selectWithCarry(v, opAdc, args[0], args[1]) {
			return
		}
	}
	x, y := g.Arg(v, 0), g.Arg(v, 1)
	c, isImmediate := g.immediate(y, w)
	switch {
	case g.Optimize && !g.isCarryOf(g.Next(v), v) && g.selectLea(v):
	case isImmediate:
		g.emitUntied(opAdd, w, g.Reg(v), g.use(x), imm(c))
	case g.canRead(x, w) || g.canRead(y, w):
		g.applyToArgs(opAdd, v)
	default:
		g.emitUntied(opAdd, w, g.Reg(v), g.use(x), g.use(y))
	}
}

func (g *generator) selectSub(v ir.Value) {
	x, y := g.Arg(v, 0), g.Arg(v, 1)
	switch {
	case g.Op(y) == ir.OpAbs && g.Local(y) && g.IsZero(x):
		g.emitAbs(g.Reg(v), y, condNS)
	case g.Op(y) == ir.OpAbs && g.Local(y):
		negated := g.Temp(g.Type(v))
		g.emitAbs(negated, y, condNS)
		g.emitUntied(opAdd, widthOf(g.Type(v)), g.Reg(v), reg(negated), g.regOrImm(x, widthOf(g.Type(v))))
	case g.IsZero(x):
		g.emit(opNeg, widthOf(g.Type(v)), g.Reg(v), g.consume(y))
	case !g.selectWithCarry(v, opSbb, x, y):
		g.selectBinary(v)
	}
}

func (g *generator) selectAnd(v ir.Value) {
	w, x := widthOf(g.Type(v)), g.Arg(v, 0)
	mask, isConstant := g.ConstBits(g.Arg(v, 1))
	switch {
	case !isConstant:
		if !g.selectBitManipulation(v) {
			g.selectBinary(v)
		}
	case mask == 0xff || mask == 0xffff || mask == 0xffffffff && w == w64:
		size := width(bits.Len64(mask) / 8)
		g.extend(g.Reg(v), w, g.regOrMem(g.lowBytes(x, size), size), size, false)
	case mask>>32 == 0:
		g.emit(opAnd, w32, g.Reg(v), g.consume(g.lowBytes(x, w32)), imm(int64(int32(mask))))
	case bits.OnesCount64(^mask) == 1 && !fits32(int64(mask)):
		g.emit(opBtr, w, g.Reg(v), g.consume(x), imm(int64(bits.TrailingZeros64(^mask))))
	default:
		g.selectBinary(v)
	}
}

// selectBitManipulation selects an `and` of two variables as one of the instructions made for its idioms.
func (g *generator) selectBitManipulation(v ir.Value) bool {
	if g.Type(v) == ir.I1 {
		return false
	}
	w := widthOf(g.Type(v))
	for _, args := range g.eitherOrder(v) {
		x, y := args[0], args[1]
		inverted, isInverted := g.foldedWith(y, ir.OpXor, -1)
		lessOne, isLessOne := g.foldedWith(y, ir.OpAdd, -1)
		length, isLowMask := g.lowMaskLength(y)
		position, isOneBit := g.shiftedConstant(inverted, 1)
		switch {
		case isLowMask && g.has(featureBMI2):
			g.emit(opBzhi, w, g.Reg(v), g.regOrMem(x, w), g.use(length))
		case isInverted && isOneBit:
			g.emit(opBtr, w, g.Reg(v), g.consume(x), g.use(g.countBits(position, w)))
		case !g.has(featureBMI):
			continue
		case isInverted:
			g.emit(opAndn, w, g.Reg(v), g.use(inverted), g.regOrMem(x, w))
		case isLessOne && lessOne == x:
			g.emit(opBlsr, w, g.Reg(v), g.use(x))
		case g.Op(y) == ir.OpSub && g.IsZero(g.Arg(y, 0)) && g.Arg(y, 1) == x:
			g.emit(opBlsi, w, g.Reg(v), g.use(x))
		default:
			continue
		}
		return true
	}
	return false
}

// shiftedConstant returns n if v is c << n and may be folded.
func (g *generator) shiftedConstant(v ir.Value, c int64) (n ir.Value, ok bool) {
	if g.Op(v) != ir.OpShl || !g.isConst(g.Arg(v, 0), c) || !g.CanFold(v) {
		return ir.NoValue, false
	}
	return g.Arg(v, 1), true
}

// lowMaskLength returns n if v is ~(-1 << n) or (1 << n) - 1.
func (g *generator) lowMaskLength(v ir.Value) (n ir.Value, ok bool) {
	if shifted, ok := g.foldedWith(v, ir.OpXor, -1); ok {
		return g.shiftedConstant(shifted, -1)
	}
	if shifted, ok := g.foldedWith(v, ir.OpAdd, -1); ok {
		return g.shiftedConstant(shifted, 1)
	}
	return ir.NoValue, false
}

// selectOrXor selects `or` and `xor`.
func (g *generator) selectOrXor(v ir.Value) {
	n := g.Node(v)
	w, single := widthOf(n.Type), opBts
	if n.Op == ir.OpXor {
		single = opBtc
	}
	if n.Type == ir.I1 {
		if n.Op == ir.OpXor && g.Op(g.Arg(v, 1)) == ir.OpConst && g.isTest(g.Arg(v, 0)) {
			g.selectSet(v, g.Reg(v))
		} else {
			g.selectBinary(v)
		}
		return
	}
	if c, ok := g.ConstBits(g.Arg(v, 1)); ok && bits.OnesCount64(c) == 1 && w == w64 && !fits32(int64(c)) {
		g.emit(single, w, g.Reg(v), g.consume(g.Arg(v, 0)), imm(int64(bits.TrailingZeros64(c))))
		return
	}
	if n.Op == ir.OpXor && w == w32 && g.isConst(g.Arg(v, 1), math.MinInt32) {
		g.emitUntied(opAdd, w, g.Reg(v), g.use(g.Arg(v, 0)), imm(math.MinInt32))
		return
	}
	scales := g.isScaledIndex(g.Arg(v, 0)) || g.isScaledIndex(g.Arg(v, 1))
	if scales && n.Op == ir.OpOr && g.Optimize && !isSum(n) && analysis.BitsAreZero(&g.Func, g.Arg(v, 0), ^analysis.KnownBits(&g.Func, g.Arg(v, 1)).Zero) {
		n.Flags |= ir.Disjoint
	}
	if isSum(n) && (g.Op(g.Arg(v, 1)) == ir.OpConst || scales) {
		g.selectAdd(v)
		return
	}
	for _, args := range g.eitherOrder(v) {
		if position, ok := g.shiftedConstant(args[1], 1); ok {
			g.emit(single, w, g.Reg(v), g.consume(args[0]), g.use(g.countBits(position, w)))
			return
		}
		if x, ok := g.foldedWith(args[1], ir.OpAdd, -1); ok && x == args[0] && n.Op == ir.OpXor && g.has(featureBMI) {
			g.emit(opBlsmsk, w, g.Reg(v), g.use(x))
			return
		}
	}
	g.selectBinary(v)
}

func (g *generator) isScaledIndex(v ir.Value) bool {
	if g.Op(v) != ir.OpShl || !g.CanFold(v) {
		return false
	}
	amount, ok := g.ConstBits(g.Arg(v, 1))
	return ok && amount <= 3
}

// emitAbs computes the OpAbs v, or with condNS its negation: -x, or x where the sign of -x says so.
func (g *generator) emitAbs(result mir.VReg, v ir.Value, keepsX cond) {
	t, x := g.Type(v), g.use(g.Arg(v, 0))
	negated := g.compute(opNeg, t, x)
	test := comparison(opCmp, widthOf(t), keepsX, negated, imm(0))
	g.emitTested(opCmov, widthOf(t), result, &test, negated, x)
}

// selectMinMax selects the minimum or maximum, of which cond says when the first argument wins.
func (g *generator) selectMinMax(v ir.Value, firstWins ir.Pred) {
	w, x, y := widthOf(g.Type(v)), g.Arg(v, 0), g.Arg(v, 1)
	test := g.compare(firstWins, x, y, w, false)
	if test.width < w && g.onlyLow(v, test.width, 1) { // neither need be extended
		x, y = g.lowBytes(x, test.width), g.lowBytes(y, test.width)
	}
	g.chooseInAny(v, test.inverted(), g.use(x), g.use(y))
}

func (g *generator) selectTrunc(v ir.Value) {
	if x := g.Arg(v, 0); g.Type(v) == ir.I1 {
		g.emit(opAnd, w32, g.Reg(v), g.consume(x), imm(1))
	} else if g.canRead(x, w32) {
		g.emit(opMov, w32, g.Reg(v), g.accessed(x))
	} else {
		g.Alias(v, g.Reg(x))
	}
}

func (g *generator) selectZExt(v ir.Value) {
	x := g.Arg(v, 0)
	if g.Type(x) == ir.I1 || g.zeroesHighHalf(x, maxHighHalfDepth) {
		g.Alias(v, g.Reg(x))
	} else {
		g.extend(g.Reg(v), w64, g.regOrMem(g.lowBytes(x, w32), w32), w32, false)
	}
}

const (
	maxHighHalfDepth = 3
	maxHighHalfArms  = 4
)

// zeroesHighHalf reports whether the register of the i32 v is sure to be written by a 32-bit
// instruction. It lists the nodes that selection never turns into a mere alias.
func (g *generator) zeroesHighHalf(v ir.Value, depth int) bool {
	switch op := g.Op(v); op {
	case ir.OpConst, ir.OpLoad, ir.OpZExt, ir.OpSExt, ir.OpSExtInReg, ir.OpFShl, ir.OpFShr, ir.OpMulHiU, ir.OpMulHiS, ir.OpMoveMask, opMaskToBits,
		ir.OpCtpop, ir.OpBSwap, ir.OpFPToSI, ir.OpSelect, ir.OpAbs, ir.OpSMin, ir.OpSMax, ir.OpUMin, ir.OpUMax, ir.OpCtlz, ir.OpCttz, opAddCarry, opSubBorrow:
		return true
	case ir.OpPhi:
		if depth == 0 || len(g.Args(v)) > maxHighHalfArms {
			return false
		}
		for _, arg := range g.Args(v) {
			if arg != v && !g.zeroesHighHalf(arg, depth-1) {
				return false
			}
		}
		return true
	default:
		return op >= ir.OpAdd && op <= ir.OpXor
	}
}

func (g *generator) selectSExt(v ir.Value) {
	w, x := widthOf(g.Type(v)), g.Arg(v, 0)
	switch n := g.Node(x); {
	case n.Type == ir.I1 && g.isCarry(x):
		test := g.carryTest(x)
		g.emitTested(opCarryMask, w, g.Reg(v), &test)
	case n.Op == ir.OpICmp && n.Pred() == ir.NE && g.IsZero(g.Arg(x, 1)) && g.Type(g.Arg(x, 0)) != ir.I1 && g.Op(g.Arg(x, 0)) != ir.OpAnd:
		t := g.Type(g.Arg(x, 0))
		negation := test{op: opNeg, width: widthOf(t), cond: condB, result: g.Temp(t), numInputs: 1, inputs: [2]input{g.consume(g.Arg(x, 0))}}
		g.emitTested(opCarryMask, w, g.Reg(v), &negation)
	case n.Type == ir.I1:
		if test, ok := g.testWithoutCarry(x); ok {
			inverse := g.Temp(g.Type(v))
			g.emitTested(opCarryMask, w, inverse, &test)
			g.emit(opNot, w, g.Reg(v), reg(inverse))
			return
		}
		g.emit(opNeg, w, g.Reg(v), g.consume(x))
	case n.Op == ir.OpSExtInReg && g.CanFold(x):
		g.signExtend(v, g.Arg(x, 0), width(n.Aux/8))
	case n.Op == ir.OpLoad && n.Mem().Has(ir.MemSigned) && g.CanFoldLoad(x):
		g.signExtend(v, x, width(n.Mem().Size()))
	default:
		g.signExtend(v, x, w32)
	}
}

// signExtend computes v from the low bytes of x.
func (g *generator) signExtend(v, x ir.Value, size width) {
	g.extend(g.Reg(v), widthOf(g.Type(v)), g.regOrMem(g.lowBytes(x, size), size), size, true)
}
