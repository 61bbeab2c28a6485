package arm64

import (
	"math"
	"math/bits"
	"slices"

	"github.com/gollc/gollc/internal/analysis"
	"github.com/gollc/gollc/internal/backend/arm64/isa"
	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/mc"
)

// selectInteger handles the pure nodes of type i32 and i64.
func (g *generator) selectInteger(v ir.Value) {
	x, t := g.Arg(v, 0), g.Type(v)
	switch op := g.Op(v); op {
	case ir.OpAdd:
		g.selectAdd(v, x, g.Arg(v, 1))
	case ir.OpSub:
		g.selectSub(v, x, g.Arg(v, 1))
	case ir.OpMul:
		g.selectMul(v)
	case ir.OpAnd, ir.OpOr, ir.OpXor:
		g.selectLogic(v)
	case ir.OpShl, ir.OpLShr, ir.OpAShr:
		if !g.selectShortSwap(v) && !g.selectField(v, 1) {
			g.emit([...]mc.Opcode{isa.LSL, isa.LSR, isa.ASR}[op-ir.OpShl], g.def(v), g.use(x), g.shiftAmount(g.Arg(v, 1), t))
		}
	case ir.OpZExt, ir.OpSExt:
		g.selectExtension(v, x)
	case ir.OpSExtInReg:
		g.selectField(v, 1)
	case ir.OpTrunc:
		g.Alias(v, g.Reg(x))
	case ir.OpFShl, ir.OpFShr:
		g.selectFunnelShift(v)
	case ir.OpSMin, ir.OpSMax, ir.OpUMin, ir.OpUMax:
		g.selectMinMax(v)
	case ir.OpAbs:
		g.emitConditional(isa.CNEG, g.compare(ir.SLT, x, g.Zero(t)), g.def(v), g.use(x))
	case ir.OpCttz:
		g.emit(isa.CLZ, g.def(v), g.compute(isa.RBIT, g.temp(t), g.use(x)))
	case ir.OpCtpop:
		moved := g.temp(ir.Double)
		g.moveAndClear(moved.VReg(), g.Reg(x), t)
		counts := g.compute(isa.CNT, as(g.temp(ir.Double), isa.Vec8B), as(reading(moved), isa.Vec8B))
		g.MoveAcross(g.Reg(v), g.compute(isa.ADDV, as(g.temp(ir.Double), isa.RegB), counts).VReg(), ir.I32)
	case ir.OpFPToSI, ir.OpFPToSISat, ir.OpFPToUI, ir.OpFPToUISat:
		g.selectToInteger(v)
	default:
		g.selectDirect(v, integerRow(op))
	}
}

// selectShortSwap selects the swap of the two low bytes, where nothing reads the bytes above.
func (g *generator) selectShortSwap(v ir.Value) bool {
	x, amount, ok := g.shiftOf(v, ir.OpLShr)
	if !ok || amount != g.Type(v).Bits()-16 || !g.folds(x, ir.OpBSwap) {
		return false
	}
	source := g.Arg(x, 0)
	if g.neededBits(v)>>16 != 0 && !analysis.BitsAreZero(&g.Func, source, 0xffff0000) {
		return false
	}
	g.emit(isa.REV16, as(g.Def(v), isa.RegW), as(g.Use(source), isa.RegW))
	return true
}

func integerRow(op ir.Op) mc.Opcode {
	switch op {
	case ir.OpUDiv:
		return isa.UDIV
	case ir.OpSDiv:
		return isa.SDIV
	case ir.OpMulHiU:
		return isa.UMULH
	case ir.OpMulHiS:
		return isa.SMULH
	case ir.OpCtlz:
		return isa.CLZ
	case ir.OpBSwap:
		return isa.REV
	case ir.OpBitReverse:
		return isa.RBIT
	}
	return 0
}

// selectDirect emits an instruction whose operands are exactly those of the node.
func (g *generator) selectDirect(v ir.Value, row mc.Opcode) {
	if row == 0 {
		g.refuseNode(v)
	}
	operands := append(g.operands[:0], g.def(v))
	for _, arg := range g.Args(v) {
		operands = append(operands, g.use(arg))
	}
	g.emit(row, operands...)
	g.operands = operands
}

func (g *generator) selectAdd(v, x, y ir.Value) {
	if g.IsConstant(x) {
		x, y = y, x
	}
	if c, ok := g.ConstInt(y); ok && g.addConstant(v, x, c) {
		return
	}
	if g.selectWithCarry(v, x, y) || g.selectWithCarry(v, y, x) || g.accumulateProduct(v, isa.MADD, y, x) || g.accumulateProduct(v, isa.MADD, x, y) ||
		g.addBoolean(v, ir.OpZExt, x, y) || g.addBoolean(v, ir.OpZExt, y, x) {
		return
	}
	second, ok := g.arithmeticOperand(y)
	if !ok {
		if second, ok = g.arithmeticOperand(x); ok {
			x = y
		} else {
			second = g.use(y)
		}
	}
	g.emit(isa.ADD, g.def(v), g.use(x), second)
}

func (g *generator) selectSub(v, x, y ir.Value) {
	if c, ok := g.ConstInt(y); ok && g.addConstant(v, x, -c) {
		return
	}
	if g.accumulateProduct(v, isa.MSUB, y, x) || g.addBoolean(v, ir.OpSExt, x, y) || g.selectWithCarry(v, x, y) {
		return
	}
	if g.IsZero(x) {
		g.emit(isa.NEG, g.def(v), g.logicalOperandOrUse(y, false))
		return
	}
	second, ok := g.arithmeticOperand(y)
	if !ok {
		second = g.use(y)
	}
	g.emit(isa.SUB, g.def(v), g.use(x), second)
}

// addConstant selects x + c with immediates, unless a register for c is better.
func (g *generator) addConstant(v, x ir.Value, c int64) bool {
	row, size := either(c < 0, isa.SUB, isa.ADD), max(c, -c)
	switch {
	case isa.IsAddend(size):
		g.emit(row, g.def(v).HintedBy(1), g.use(x), addend(size))
	case size>>24 == 0 && planConstant(uint64(c)&g.Type(v).Mask()).length() > 1 && !g.inLoop():
		partial := g.compute(row, g.temp(g.Type(v)), g.use(x), addend(size&^0xfff))
		g.emit(row, g.def(v), partial, addend(size&0xfff))
	default:
		return false
	}
	return true
}

func (g *generator) inLoop() bool { return g.LoopDepth(g.Node(g.Current()).Block) > 0 }

// addBoolean selects x + zext c, or x - sext c, as a conditional increment.
func (g *generator) addBoolean(v ir.Value, extension ir.Op, x, y ir.Value) bool {
	if !g.folds(y, extension) || g.Type(g.Arg(y, 0)) != ir.I1 || !g.isComparison(g.Arg(y, 0)) {
		return false
	}
	g.emitConditional(isa.CINC, g.condition(g.Arg(y, 0)), g.def(v), g.use(x))
	return true
}

// arithmeticOperand returns v as a shifted or extended register, if it is worth being one.
func (g *generator) arithmeticOperand(v ir.Value) (mir.Operand, bool) {
	x, amount := v, 0
	if shifted, c, ok := g.shiftOf(v, ir.OpShl); ok && c <= 4 && g.isNear(v) {
		x, amount = shifted, c
	}
	if source, m := g.extensionOf(x); m != isa.Unmodified {
		return modified(as(g.Use(source), isa.RegW), m, amount), true
	}
	return g.logicalOperand(v, false)
}

// extensionOf says which extension of an operand gives v, if using it here is worthwhile.
func (g *generator) extensionOf(v ir.Value) (source ir.Value, m isa.Modifier) {
	n := g.Node(v)
	if n.Block == ir.NoBlock || !g.isNear(v) {
		return v, isa.Unmodified
	}
	width, signed := uint64(0), n.Op == ir.OpSExt || n.Op == ir.OpSExtInReg
	switch n.Op {
	case ir.OpZExt, ir.OpSExt:
		x := g.Arg(v, 0)
		if inner, m := g.extensionOf(x); m != isa.Unmodified && (signed || m < isa.BySXTB) && g.HasOneUse(x) {
			return inner, m
		}
		width = uint64(g.Type(x).Bits())
	case ir.OpSExtInReg:
		width = n.Aux
	case ir.OpAnd:
		if c, ok := g.constantArg(v, 1); ok && c&(c+1) == 0 && !g.folds(g.Arg(v, 0), ir.OpLShr) {
			width = uint64(bits.Len64(c))
		}
	}
	if width != 8 && width != 16 && width != 32 || int(width) >= n.Type.Bits() || g.Needed(v) {
		return v, isa.Unmodified
	}
	return g.Arg(v, 0), either(signed, isa.BySXTB, isa.ByUXTB) + isa.Modifier(log2Bytes(int(width)))
}

// logicalOperand returns v as a shifted, or perhaps rotated, register, if it is worth being one.
func (g *generator) logicalOperand(v ir.Value, rotates bool) (mir.Operand, bool) {
	op, width := g.Op(v), g.Type(v).Bits()
	if op.IsShift() {
		// A shift that has other users is cheap enough to repeat only if it is short.
		if x, amount, ok := g.shiftOf(v, op); ok && (g.CanFold(v) || op == ir.OpShl && amount <= 4 && g.isNear(v)) {
			return modified(g.use(x), isa.ByLSL+isa.Modifier(op-ir.OpShl), amount), true
		}
	} else if rotates && (op == ir.OpFShl || op == ir.OpFShr) && g.Arg(v, 0) == g.Arg(v, 1) && g.CanFold(v) {
		if c, ok := g.constantArg(v, 2); ok {
			return modified(g.use(g.Arg(v, 0)), isa.ByROR, int(either(op == ir.OpFShl, -c, c))&(width-1)), true
		}
	}
	return mir.Operand{}, false
}

func (g *generator) logicalOperandOrUse(v ir.Value, rotates bool) mir.Operand {
	if o, ok := g.logicalOperand(v, rotates); ok {
		return o
	}
	return g.use(v)
}

// selectLogic handles and, or and xor, on i1 too.
func (g *generator) selectLogic(v ir.Value) {
	op, x, y, t := g.Op(v), g.Arg(v, 0), g.Arg(v, 1), g.Type(v)
	if op == ir.OpAnd && g.selectField(v, 2) || op == ir.OpOr && t != ir.I1 && (g.insertField(v, x, y) || g.insertField(v, y, x)) {
		return
	}
	row, inverting := [...]mc.Opcode{isa.AND, isa.ORR, isa.EOR}[op-ir.OpAnd], [...]mc.Opcode{isa.BIC, isa.ORN, isa.EON}[op-ir.OpAnd]
	if g.IsConstant(x) {
		x, y = y, x
	}
	if c, ok := g.ConstBits(y); ok && g.logicWithConstant(v, row, x, c) {
		return
	}
	for range 2 {
		if g.folds(y, ir.OpSExt) && g.Type(g.Arg(y, 0)) == ir.I1 && g.isComparison(g.Arg(y, 0)) {
			g.applyTruth(v, x, g.Arg(y, 0))
			return
		}
		// On i1, only bic keeps the other bits zero.
		if source, ok := g.inverted(y); ok && g.isNear(y) && (t != ir.I1 || op == ir.OpAnd) {
			if op == ir.OpXor && g.Op(x).IsShift() {
				x, source = source, x
			}
			g.emit(inverting, g.def(v), g.use(x), g.logicalOperandOrUse(source, true))
			return
		}
		x, y = y, x
	}
	second, ok := g.logicalOperand(x, true)
	if ok {
		x = y
	} else {
		second = g.logicalOperandOrUse(y, true)
	}
	g.emit(row, g.def(v), g.use(x), second)
}

func (g *generator) logicWithConstant(v ir.Value, row mc.Opcode, x ir.Value, c uint64) bool {
	op, t := g.Op(v), g.Type(v)
	switch {
	case op == ir.OpXor && c == t.Mask() && t != ir.I1:
		g.emit(isa.MVN, g.def(v), g.logicalOperandOrUse(x, true))
		return true
	case !isa.IsLogical(c, t.Bits()) && t != ir.I1:
		// Bits that nothing reads, or that an `and` finds clear already, may be whatever can be encoded.
		free := t.Mask() &^ g.neededBits(v)
		if op == ir.OpAnd {
			free |= analysis.KnownBits(&g.Func, x).Zero
		}
		c = encodableMask(c, free, t.Bits())
	}
	run := ir.LowBits(bits.Len64(c)) &^ ir.LowBits(bits.TrailingZeros64(c))
	switch rest := c | t.Mask()&^run; {
	case isa.IsLogical(c, t.Bits()):
		g.emit(row, g.def(v), g.use(x), mask(c))
	case op == ir.OpAnd && c>>32 == 0 && isa.IsLogical(c, 32):
		g.emit(row, as(g.Def(v), isa.RegW), as(g.Use(x), isa.RegW), mask(c))
	case op == ir.OpAnd && !g.inLoop() && planConstant(c).length() > 1 && isa.IsLogical(run, t.Bits()) && isa.IsLogical(rest, t.Bits()):
		g.emit(row, g.def(v), g.compute(row, g.temp(t), g.use(x), mask(run)), mask(rest))
	default:
		return false
	}
	return true
}

// shiftAmount returns the operand for a shift of type t, which reads only the low bits of v.
func (g *generator) shiftAmount(v ir.Value, t ir.Type) mir.Operand {
	needed := uint64(t.Bits() - 1)
	for range 4 {
		if x, c, ok := g.withConstant(v, ir.OpAnd); ok && c&needed == needed {
			v = x
		} else if op := g.Op(v); op == ir.OpZExt || op == ir.OpSExt || op == ir.OpTrunc && g.Type(v) != ir.I1 || op == ir.OpSExtInReg {
			v = g.Arg(v, 0)
			if g.Type(v) == ir.I1 && op == ir.OpSExt {
				return g.compute(isa.NEG, g.temp(t), as(g.Use(v), shapeFor(t)))
			}
		}
	}
	if g.folds(v, ir.OpSub) {
		if c, ok := g.constantArg(v, 0); ok && (c&needed == 0 || c&needed == needed) {
			return g.compute(either(c&needed == 0, isa.NEG, isa.MVN), g.temp(t), as(g.Use(g.Arg(v, 1)), shapeFor(t)))
		}
	}
	return as(g.Use(v), shapeFor(t))
}

func (g *generator) selectFunnelShift(v ir.Value) {
	high, low, t, left := g.Arg(v, 0), g.Arg(v, 1), g.Type(v), g.Op(v) == ir.OpFShl
	if c, ok := g.constantArg(v, 2); ok {
		amount := int(either(left, -c, c)) & (t.Bits() - 1)
		switch {
		case amount == 0:
			g.emit(isa.MOV, g.def(v).HintedBy(1), g.use(either(left, high, low)))
		case high == low:
			g.emit(isa.ROR, g.def(v), g.use(low), number(amount))
		default:
			g.emit(isa.EXTR, g.def(v), g.useOrZero(high), g.useOrZero(low), number(amount))
		}
		return
	}
	amount := g.shiftAmount(g.Arg(v, 2), t)
	if high == low {
		if left {
			amount = g.compute(isa.NEG, g.temp(t), amount)
		}
		g.emit(isa.ROR, g.def(v), g.use(low), amount)
		return
	}
	// The other half moves by width - amount, in two steps because that may be the whole width.
	toward, away := either(left, isa.LSL, isa.LSR), either(left, isa.LSR, isa.LSL)
	rest := g.compute(away, g.temp(t), g.use(either(left, low, high)), number(1))
	rest = g.compute(away, g.temp(t), rest, g.compute(isa.MVN, g.temp(t), amount))
	g.emit(isa.ORR, g.def(v), g.compute(toward, g.temp(t), g.use(either(left, high, low)), amount), rest)
}

func (g *generator) selectExtension(v, x ir.Value) {
	signed := g.Op(v) == ir.OpSExt
	switch {
	case g.Type(x) == ir.I1 && signed && g.isComparison(x) && g.extractBit(v, x, isa.SBFX):
	case g.Type(x) == ir.I1 && signed && g.isComparison(x):
		g.emitConditional(isa.CSETM, g.condition(x), g.def(v))
	case g.Type(x) == ir.I1 && signed:
		g.emit(isa.NEG, g.def(v), as(g.Use(x), shapeFor(g.Type(v))))
	case g.Type(x) == ir.I1, (!signed || analysis.IsNonNegative(&g.Func, x)) && g.zeroesTop(x):
		g.Alias(v, g.Reg(x))
	case signed && g.CanFoldLoad(x) && g.links[x].isFree() && (g.Node(x).Mem().Size() == 4 || g.Node(x).Mem().Has(ir.MemSigned)):
		g.load(g.def(v), g.Arg(x, 0), g.Node(x).Mem()|ir.MemSigned)
	default:
		g.selectField(v, 1)
	}
}

// zeroesTop reports whether the register of the i32 v has zeros above it. Any instruction that
// writes a W register leaves them.
func (g *generator) zeroesTop(v ir.Value) bool {
	const maxValues = 16
	var buffer [maxValues]ir.Value
	web := append(buffer[:0], v)
	for i := 0; i < len(web); i++ {
		switch v, op := web[i], g.Op(web[i]); {
		case op.IsBinary(), op.IsIntrinsic(), op == ir.OpConst, op == ir.OpLoad, op == ir.OpSelect, op == ir.OpZExt, op == ir.OpSExt,
			op == ir.OpSExtInReg, op == ir.OpFPToSI, op == ir.OpFPToUI, op == ir.OpExtractElement, op == ir.OpMoveMask:
		case op == ir.OpTrunc:
			if !analysis.BitsAreZero(&g.Func, g.Arg(v, 0), math.MaxUint32<<32) {
				return false
			}
		case op != ir.OpPhi:
			return false
		default:
			for _, arg := range g.Args(v) {
				if !slices.Contains(web, arg) {
					if len(web) == maxValues {
						return false
					}
					web = append(web, arg)
				}
			}
		}
	}
	return true
}
