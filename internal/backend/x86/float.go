package x86

import (
	"slices"

	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
)

// byType picks between the instructions for float and for double lanes.
func byType(t ir.Type, single, double mir.Opcode) mir.Opcode {
	if t.Elem() == ir.Float {
		return single
	}
	return double
}

// roundingMode returns the immediate of roundss and its kin, or false if op does not round.
func roundingMode(op ir.Op) (int64, bool) {
	const current, quiet = 4, 8
	switch op {
	case ir.OpRoundEven:
		return quiet, true
	case ir.OpFloor:
		return quiet | 1, true
	case ir.OpCeil:
		return quiet | 2, true
	case ir.OpFTrunc:
		return quiet | 3, true
	case ir.OpRint:
		return current, true
	case ir.OpNearbyInt:
		return quiet | current, true
	}
	return 0, false
}

// selectFloat selects arithmetic on a scalar in a vector register.
func (g *generator) selectFloat(v ir.Value) {
	t := g.Type(v)
	switch op := g.Op(v); op {
	case ir.OpFAdd:
		g.applyToArgs(byType(t, opAddss, opAddsd), v)
	case ir.OpFSub:
		g.applyToArgs(byType(t, opSubss, opSubsd), v)
	case ir.OpFMul:
		g.applyToArgs(byType(t, opMulss, opMulsd), v)
	case ir.OpFDiv:
		g.applyToArgs(byType(t, opDivss, opDivsd), v)
	case ir.OpSqrt:
		g.applyToArgs(byType(t, opSqrtss, opSqrtsd), v)
	case ir.OpFNeg, ir.OpFAbs, ir.OpCopySign:
		g.selectSign(v)
	case ir.OpFMA:
		g.selectFMA(v)
	default:
		mode, ok := roundingMode(op)
		if !ok {
			g.refuseNode(v)
		}
		g.applyToArgs(byType(t, opRoundss, opRoundsd), v, imm(mode))
	}
}

// signMask returns a constant with the sign bit of each lane of t set, or else every other bit.
func (g *generator) signMask(t ir.Type, inverse bool) input {
	entry := mir.PoolEntry{Size: int(max(widthOf(t), w128))}
	laneSize := t.Bits() / 8 // the second sign of an x86_fp80 would lie beyond the entry
	for i := range entry.Size {
		if i%laneSize == laneSize-1 {
			entry.Bytes[i] = 0x80
		}
		if inverse {
			entry.Bytes[i] ^= 0xff
		}
	}
	return g.pooled(entry)
}

// bitwise is compute for an instruction that works on a whole register, though t may be a scalar.
func (g *generator) bitwise(op mir.Opcode, t ir.Type, inputs ...input) input {
	result := g.Temp(t)
	g.emit(op, max(widthOf(t), w128), result, inputs...)
	return reg(result)
}

// selectSign selects fneg, fabs and copysign, of scalars or vectors.
func (g *generator) selectSign(v ir.Value) {
	t, x := g.Type(v), g.Arg(v, 0)
	w := max(widthOf(t), w128)
	switch op := g.Op(v); {
	case op == ir.OpFNeg && g.Op(x) == ir.OpFAbs && g.CanFold(x):
		g.emit(opOrps, w, g.Reg(v), g.consume(g.Arg(x, 0)), g.signMask(t, false))
	case op == ir.OpFNeg:
		g.emit(opXorps, w, g.Reg(v), g.consume(x), g.signMask(t, false))
	case op == ir.OpFAbs:
		g.emit(opAndps, w, g.Reg(v), g.consume(x), g.signMask(t, true))
	case g.Op(x) == ir.OpConst && t.Bits() <= 64:
		sign := g.bitwise(opAndps, t, g.consume(g.Arg(v, 1)), g.signMask(t, false))
		g.emit(opOrps, w, g.Reg(v), sign, g.everyLane(filling(w, t), g.Node(x).Aux&(t.Mask()>>1)))
	default:
		magnitude := g.bitwise(opAndps, t, g.consume(x), g.signMask(t, true))
		sign := g.bitwise(opAndps, t, g.consume(g.Arg(v, 1)), g.signMask(t, false))
		g.emit(opOrps, w, g.Reg(v), magnitude, sign)
	}
}

func isFMA(op mir.Opcode) bool { return opVfmadd132ss <= op && op <= opVfmsubadd231pd }

// selectFMA selects OpFMA and OpFMAddSub, of scalars or vectors. Which input is overwritten is left
// to allocation; expansion then picks the order of operands.
func (g *generator) selectFMA(v ir.Value) {
	n, x, y, addend := g.Node(v), g.Arg(v, 0), g.Arg(v, 1), g.Arg(v, 2)
	op, w := either(n.Type.IsVector(), opVfmadd132ps, opVfmadd132ss)+mir.Opcode(n.Aux)*(opVfmsub132ss-opVfmadd132ss), widthOf(n.Type)
	if n.Op == ir.OpFMAddSub {
		op = either(ir.FMAForm(n.Aux)&ir.NegateAddend == 0, opVfmaddsub132ps, opVfmsubadd132ps)
	}
	op = byType(n.Type, op, op+1)
	reads := func(v ir.Value) bool { return g.readsAs(&instructions[op], 2, w, v) }
	if reads(x) || g.HasOneUse(y) && !g.HasOneUse(x) && !reads(y) {
		x, y = y, x
	}
	inputs, overwritten := [...]input{g.use(x), {}, {}}, 3
	switch {
	case reads(y):
		inputs[1], inputs[2] = g.readAs(&instructions[op], w, y), g.use(addend)
	case reads(addend):
		inputs[1], inputs[2], overwritten = g.use(y), g.readAs(&instructions[op], w, addend), 1
	default:
		inputs[1], inputs[2] = g.use(y), g.use(addend)
	}
	if g.HasOneUse(x) && !g.HasOneUse(addend) {
		overwritten = 1
	}
	def := g.Def(v).TiedTo(overwritten)
	if g.NumUses(g.Arg(v, 2)) <= 1 && g.HasOneUse(x) && g.Op(addend) != ir.OpPhi && !inputs[1].isAddress && !inputs[2].isAddress {
		def = g.Def(v).HintedBy(1)
	}
	g.pseudo(op, w, 0, raw(def), inputs[0], inputs[1], inputs[2])
}

// floatConds gives the condition after ucomisd x, y. An unordered pair sets the zero, parity and
// carry flags, so the predicates that are missing have their operands exchanged.
var floatConds = [...]cond{
	ir.FOEQ: condOrderedE, ir.FOGT: condA, ir.FOGE: condAE, ir.FONE: condNE, ir.FORD: condNP,
	ir.FUNO: condP, ir.FUEQ: condE, ir.FULT: condB, ir.FULE: condBE, ir.FUNE: condUnorderedNE,
}

func (g *generator) compareFloats(v ir.Value, mayRead bool) test {
	n, x, y := g.Node(v), g.Arg(v, 0), g.Arg(v, 1)
	pred, t := n.Pred(), g.Type(x)
	switch pred {
	case ir.FFalse, ir.FTrue:
		return comparison(opCmp, w32, condNE, g.use(g.Const(ir.I32, uint64(pred))), imm(0))
	case ir.FOLT, ir.FOLE, ir.FUGT, ir.FUGE:
		pred, x, y = pred.Swapped(), y, x
	case ir.FORD, ir.FUNO:
		if g.IsZero(y) {
			y = x
		}
	case ir.FOEQ, ir.FUNE:
		if n.Flags.Has(ir.NNaN) {
			pred ^= ir.PredUnordered
		}
	}
	if t == ir.FP80 {
		g.pushX87(y, 0)
		g.pushX87(x, 1)
		return test{op: opCompareX87, cond: floatConds[pred]}
	}
	op, w := byType(t, opUcomiss, opUcomisd), widthOf(t)
	if x != y && (mayRead || g.IsConstant(y)) && g.readsAs(&instructions[op], 1, w, y) {
		return comparison(op, w, floatConds[pred], g.use(x), g.inMemory(y))
	}
	return comparison(op, w, floatConds[pred], g.use(x), g.use(y))
}

// maskPredicate returns the immediate of cmpsd and its kin, and whether the operands must be
// exchanged. The last result is false if only the VEX form has the predicate and vex is not set.
func maskPredicate(pred ir.Pred, vex bool) (code int64, swap, ok bool) {
	codes := [...]int64{
		ir.FOEQ: 0, ir.FOLT: 1, ir.FOLE: 2, ir.FUNO: 3, ir.FUNE: 4, ir.FUGE: 5, ir.FUGT: 6, ir.FORD: 7,
		ir.FUEQ: 8, ir.FULT: 9, ir.FULE: 10, ir.FFalse: 11, ir.FONE: 12, ir.FOGE: 13, ir.FOGT: 14, ir.FTrue: 15,
	}
	const sseCodes = 8
	if codes[pred] >= sseCodes && !vex {
		return codes[pred.Swapped()], true, codes[pred.Swapped()] < sseCodes
	}
	return codes[pred], false, true
}

// selectFloatByMask selects between two floats without a branch, if floats of their type decide.
func (g *generator) selectFloatByMask(v ir.Value) bool {
	t, decision, then, otherwise := g.Type(v), g.Arg(v, 0), g.Arg(v, 1), g.Arg(v, 2)
	if g.Op(decision) != ir.OpFCmp || g.Type(g.Arg(decision, 0)) != t {
		return false
	}
	if g.selectFloatMinMax(v) {
		return true
	}
	pred, x, y := g.Node(decision).Pred(), g.Arg(decision, 0), g.Arg(decision, 1)
	code, swap, ok := maskPredicate(pred, g.has(featureAVX))
	if !ok {
		return false
	}
	if swap {
		x, y = y, x
	}
	mask := g.compute(byType(t, opCmpss, opCmpsd), t, g.consume(x), g.use(y), imm(code))
	switch {
	case g.IsZero(otherwise):
		g.emit(opAndps, w128, g.Reg(v), mask, g.use(then))
	case g.IsZero(then):
		g.emit(opAndnps, w128, g.Reg(v), mask, g.use(otherwise))
	case g.has(featureSSE41):
		g.emit(byType(t, opBlendvps, opBlendvpd), w128, g.Reg(v), g.consume(otherwise), g.use(then), mask)
	default:
		kept := g.bitwise(opAndps, t, g.consume(then), mask)
		g.emit(opOrps, w128, g.Reg(v), g.bitwise(opAndnps, t, mask, g.use(otherwise)), kept)
	}
	return true
}

func (g *generator) selectFloatMinMax(v ir.Value) bool {
	op, x, y, ok := g.floatMinMax(v)
	if ok {
		g.apply(op, widthOf(g.Type(v)), g.Reg(v), []ir.Value{x, y})
	}
	return ok
}

// floatMinMax matches a select or blend on a comparison with minsd, which is exactly x < y ? x : y,
// or with one of its kin.
func (g *generator) floatMinMax(v ir.Value) (op mir.Opcode, x, y ir.Value, ok bool) {
	decision, then, otherwise := g.Arg(v, 0), g.Arg(v, 1), g.Arg(v, 2)
	if kind := g.Op(decision); !g.Type(v).IsFloat() || kind != ir.OpFCmp && kind != ir.OpMaskCmp {
		return mir.Nop, x, y, false
	}
	pred, x, y := g.Node(decision).Pred(), g.Arg(decision, 0), g.Arg(decision, 1)
	if pred&ir.PredUnordered != 0 {
		pred, then, otherwise = pred.Inverse(), otherwise, then
	}
	if then == y && otherwise == x {
		pred, x, y = pred.Swapped(), y, x
	}
	if g.Node(v).Flags.Has(ir.NSZ) {
		pred &^= ir.PredEqual
	}
	if then != x || otherwise != y || pred != ir.FOLT && pred != ir.FOGT {
		return mir.Nop, x, y, false
	}
	t := g.Type(v)
	op, maximum := byType(t, opMinss, opMinsd), byType(t, opMaxss, opMaxsd)
	if t.IsVector() {
		op, maximum = byType(t, opMinps, opMinpd), byType(t, opMaxps, opMaxpd)
	}
	return either(pred == ir.FOGT, maximum, op), x, y, true
}

// selectConversion selects the casts between scalars of which at least one is a float.
func (g *generator) selectConversion(v ir.Value) {
	x := g.Arg(v, 0)
	from, to, args := g.Type(x), g.Type(v), g.Args(v)
	switch op := g.Op(v); {
	case from == ir.FP80:
		g.selectFromX87(v)
	case op == ir.OpSIToFP:
		g.apply(byType(to, opCvtsi2ss, opCvtsi2sd), widthOf(from), g.Reg(v), args)
	case op == ir.OpUIToFP:
		g.emit(byType(to, opVcvtusi2ss, opVcvtusi2sd), widthOf(from), g.Reg(v), g.zeroVector(to), g.regOrMem(x, widthOf(from)))
	case op == ir.OpFPToUI:
		g.apply(byType(from, opVcvttss2usi, opVcvttsd2usi), widthOf(to), g.Reg(v), args)
	case op == ir.OpFPToSI:
		g.apply(byType(from, opCvttss2si, opCvttsd2si), widthOf(to), g.Reg(v), args)
	case from == ir.Half:
		g.emit(opVcvtph2ps, w128, g.Reg(v), g.use(x))
	case to == ir.Half:
		mode, _ := roundingMode(ir.OpRint)
		g.emit(opVcvtps2ph, w128, g.Reg(v), g.use(x), imm(mode))
	default:
		g.applyToArgs(byType(to, opCvtsd2ss, opCvtss2sd), v)
	}
}

// selectBitcast moves a value between the banks, or renames it within one.
func (g *generator) selectBitcast(v ir.Value) {
	x := g.Arg(v, 0)
	from, to := g.Type(x), g.Type(v)
	switch {
	case isGeneral(from) == isGeneral(to):
		g.Alias(v, g.Reg(x))
	case g.canRead(x, widthOf(from)) && widthOf(from) == widthOf(to):
		g.load(g.Reg(v), to, g.accessed(x), g.Node(x).Mem())
	case from.Bits() == 16 && g.canRead(x, w16):
		g.extend(g.Reg(v), w32, g.accessed(x), w16, false)
	case g.Op(x) == ir.OpExtractElement && isGeneral(from) && g.Type(g.Arg(x, 0)).Bits() == to.Bits() && g.CanFold(x):
		g.finishAs(v, g.lowered(x))
	case (to == ir.Float || to == ir.Double) && g.isLogicOfFloats(x, maxSumDepth):
		g.finishAs(v, g.logicOfFloats(to, x))
	case to == ir.I64:
		g.emit(opMovqOut, w64, g.Reg(v), g.use(x))
	case to == ir.I32:
		g.emit(opMovdOut, w32, g.Reg(v), g.use(x))
	case from == ir.I64:
		g.emit(opMovq, w64, g.Reg(v), g.use(x))
	default:
		g.emit(opMovd, w32, g.Reg(v), g.use(x))
	}
}

// isLogicOfFloats reports whether the integer v is bitwise logic on the bits of a float, which may as well stay in its register.
func (g *generator) isLogicOfFloats(v ir.Value, depth int) bool {
	isBits := func(v ir.Value) bool {
		return g.Op(v) == ir.OpBitcast && g.Type(g.Arg(v, 0)).Bits() == g.Type(v).Bits() || g.isLogicOfFloats(v, depth-1)
	}
	return depth > 0 && g.Op(v).IsLogic() && g.Local(v) && slices.ContainsFunc(g.Args(v), isBits)
}

// logicOfFloats returns the integer v in a register of the float t.
func (g *generator) logicOfFloats(t ir.Type, v ir.Value) input {
	switch op := g.Op(v); {
	case op == ir.OpBitcast && g.Type(g.Arg(v, 0)) == t:
		return g.use(g.Arg(v, 0))
	case !g.isLogicOfFloats(v, maxSumDepth):
		return g.compute(either(t == ir.Double, opMovq, opMovd), t, g.regOrMem(v, widthOf(t)))
	default:
		x := g.logicOfFloats(t, g.Arg(v, 0))
		var y input
		if c, ok := g.ConstBits(g.Arg(v, 1)); ok {
			y = g.everyLane(filling(w128, t), c)
		} else {
			y = g.logicOfFloats(t, g.Arg(v, 1))
		}
		return g.bitwise([...]mir.Opcode{opAndps, opOrps, opXorps}[op-ir.OpAnd], t, x, y)
	}
}

// isPooled reports whether the constant v is read from memory, and not made in a register.
func (g *generator) isPooled(v ir.Value) bool {
	return !isGeneral(g.Type(v)) && !g.IsUndefined(v) && !g.IsZero(v) && !g.isAllOnesVector(v)
}

func (g *generator) isAllOnesVector(v ir.Value) bool {
	n := g.Node(v)
	return n.Op == ir.OpConst && n.Type.IsVector() && n.Aux == n.Type.Mask() && (widthOf(n.Type) == w128 || g.has(featureAVX2))
}

// materializeFloat makes a constant in a vector register.
func (g *generator) materializeFloat(v ir.Value, r mir.VReg) {
	switch {
	case g.IsZero(v):
		g.pseudo(opFill, w128, 0, raw(mir.Def(r)), imm(0))
	case g.isAllOnesVector(v):
		g.pseudo(opFill, widthOf(g.Type(v)), 0, raw(mir.Def(r)), imm(-1))
	case g.evex && widthOf(g.Type(v)) >= w256 && g.Op(v) == ir.OpConst:
		lane := max(width(g.Type(v).Bits()/8), w32)
		g.emit(either(lane == w32, opVpbroadcastd, opVpbroadcastq), widthOf(g.Type(v)), r, g.pooledLane(lane, v))
	default:
		entry := g.Image(v)
		entry.Size = max(entry.Size, int(w32))
		size := width(entry.Size)
		g.emit(vectorMove(size, ir.AlignOfBytes(uint64(size))), size, r, g.pooled(entry))
	}
}

// zeroVector returns a register of type t, which is not an integer, whose bits are all zero.
func (g *generator) zeroVector(t ir.Type) input { return g.use(g.Zero(t)) }
