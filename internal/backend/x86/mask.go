package x86

import (
	"encoding/binary"
	"slices"
	"strings"

	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
)

// This file selects the nodes that masklift.go makes.

var (
	blendsByMask = byLane{opVpblendmb, opVpblendmw, opVpblendmd, opVpblendmq}
	movesByMask  = byLane{opVmovdqu8, opVmovdqu16, opVmovdqu32, opVmovdqu64}
)

// wholeMask returns the widest kin of an instruction on 16 bits of a mask. The rows go b, w, d, q.
func (g *generator) wholeMask(op mir.Opcode) mir.Opcode {
	return op + either[mir.Opcode](g.has(featureAVX512BW), 2, 0)
}

// maskOfSize returns the narrowest kin of an instruction on 16 bits that takes so many, and its size.
func (g *generator) maskOfSize(op mir.Opcode, lanes int) (mir.Opcode, int) {
	switch {
	case lanes <= 8 && g.has(featureAVX512DQ):
		return op - 1, 8
	case lanes <= 16 || !g.has(featureAVX512BW):
		return op, 16
	case lanes <= 32:
		return op + 1, 32
	}
	return op + 2, 64
}

// lanesSet returns a bound on the bits of a mask register that are not zero.
func (g *generator) lanesSet(k ir.Value, depth int) int {
	const maxDepth = 3
	switch op := g.Op(k); {
	case op == opCompareMask:
		return g.Type(g.Arg(k, 0)).Lanes()
	case depth == maxDepth:
	case op == ir.OpAnd:
		return min(g.lanesSet(g.Arg(k, 0), depth+1), g.lanesSet(g.Arg(k, 1), depth+1))
	case op == ir.OpOr || op == ir.OpXor:
		return max(g.lanesSet(g.Arg(k, 0), depth+1), g.lanesSet(g.Arg(k, 1), depth+1))
	}
	return g.maxMaskLanes()
}

// isAllOnesMask reports whether a mask leaves no lane out.
func (g *generator) isAllOnesMask(k ir.Value) bool {
	return g.Op(k) == opBitsToMask && g.isConst(g.Arg(k, 0), -1)
}

// selectMask selects a node whose value is in a mask register.
func (g *generator) selectMask(v ir.Value) {
	switch op := g.Op(v); {
	case op == opCompareMask:
		g.selectCompareMask(v)
	case op == opBitsToMask:
		g.bitsToMask(g.Reg(v), v)
	case op == ir.OpAnd && g.selectMaskAnd(v):
	case op.IsLogic():
		g.applyToArgs(g.wholeMask([...]mir.Opcode{opKandw, opKorw, opKxorw}[op-ir.OpAnd]), v)
	default:
		g.selectPacked(v)
	}
}

func (g *generator) bitsToMask(result mir.VReg, v ir.Value) {
	x := g.Arg(v, 0)
	move, size := g.maskOfSize(opKmovwIn, min(int(g.Node(v).Aux), g.Type(x).Bits()))
	switch c, isConstant := g.ConstInt(x); {
	case isConstant && (c == 0 || c == -1):
		g.pseudo(opFill, 0, 0, raw(mir.Def(result)), imm(c))
	case isConstant:
		entry := mir.PoolEntry{Size: int(w64)}
		binary.LittleEndian.PutUint64(entry.Bytes[:], g.Node(x).Aux)
		g.emit(g.maskMove(), 0, result, g.pooled(entry))
	case g.canRead(x, width(size/8)):
		g.emit(move+opKmovw-opKmovwIn, 0, result, g.accessed(x))
	default:
		g.emit(move, 0, result, g.use(x))
	}
}

// maskConstant returns a mask register with the given bits.
func (g *generator) maskConstant(lanes uint64) input {
	k := g.Temp(maskType)
	g.emit(g.wholeMask(opKmovwIn), 0, k, g.use(g.Const(ir.I64, lanes)))
	return reg(k)
}

// selectMaskAnd lets a comparison take the other mask as its own, or else looks for an inverse.
func (g *generator) selectMaskAnd(v ir.Value) bool {
	for _, args := range g.eitherOrder(v) {
		if g.Op(args[1]) == opCompareMask && g.Local(args[1]) {
			g.selectEarly(args[1])
			g.maskLast(g.use(args[0]), unused, false)
			g.Alias(v, g.Reg(args[1]))
			return true
		}
	}
	for _, args := range g.eitherOrder(v) {
		if g.Op(args[0]) == firstInstructionOp+ir.Op(g.wholeMask(opKnotw)) && g.CanFold(args[0]) {
			g.emit(g.wholeMask(opKandnw), 0, g.Reg(v), g.use(g.Arg(args[0], 0)), g.use(args[1]))
			return true
		}
	}
	return false
}

// comparePredicates gives the immediate of vpcmp.
var comparePredicates = [...]int64{
	ir.EQ: 0, ir.NE: 4, ir.SLT: 1, ir.SLE: 2, ir.SGE: 5, ir.SGT: 6, ir.ULT: 1, ir.ULE: 2, ir.UGE: 5, ir.UGT: 6,
}

func (g *generator) selectCompareMask(v ir.Value) {
	pred, x, y := g.Node(v).Pred(), g.Arg(v, 0), g.Arg(v, 1)
	t := g.Type(x)
	w, size := widthOf(t), mir.Opcode(laneSizeOf(t))
	op := either(pred.IsSigned() || pred.IsEquality(), opVpcmpb, opVpcmpub) + size
	if !pred.IsInt() {
		op = byType(t, opVcmppsMask, opVcmppdMask)
	}
	if row := &instructions[op]; g.readsAs(row, 2, w, x) && !g.readsAs(row, 2, w, y) {
		pred, x, y = pred.Swapped(), y, x
	}
	switch values := []ir.Value{x, y}; {
	case !pred.IsInt():
		code, _, _ := maskPredicate(pred, true)
		g.apply(op, w, g.Reg(v), values, imm(code))
	case pred.IsEquality() && g.IsZero(y):
		values[1] = x
		if g.Op(x) == ir.OpAnd && g.CanFold(x) {
			copy(values, g.Args(x))
		}
		op = either(pred == ir.NE, opVptestmb, opVptestnmb) + size
		if values[0] == values[1] {
			g.emit(op, w, g.Reg(v), g.use(values[0]), g.use(values[0]))
		} else {
			g.apply(op, w, g.Reg(v), values)
		}
	case pred == ir.EQ || pred == ir.SGT:
		g.apply(either(pred == ir.EQ, opVpcmpeqbMask, opVpcmpgtbMask)+size, w, g.Reg(v), values)
	default:
		g.apply(op, w, g.Reg(v), values, imm(comparePredicates[pred]))
	}
}

func (g *generator) selectMaskToBits(v ir.Value) {
	k, lanes := g.Arg(v, 0), int(g.Node(v).Aux)
	op, size := g.maskOfSize(opKmovwOut, lanes)
	if min(size, g.lanesSet(k, 0)) <= lanes {
		g.emit(op, 0, g.Reg(v), g.use(k))
	} else {
		g.emit(opAnd, w32, g.Reg(v), g.compute(op, ir.I32, g.use(k)), imm(1<<lanes-1))
	}
}

// testMaskRegister returns the test of whether an opMaskToBits is c, if kortest can tell.
func (g *generator) testMaskRegister(x ir.Value, c int64, equal cond) (test, bool) {
	k, lanes := g.Arg(x, 0), int(g.Node(x).Aux)
	op, size := g.maskOfSize(opKortestw, lanes)
	switch {
	case !g.HasOneUse(x):
		return test{}, false
	case c == 0 && min(size, g.lanesSet(k, 0)) <= lanes:
	case uint64(c)&g.Type(x).Mask() == ir.LowBits(size) && size == lanes:
		equal = either(equal == condE, condB, condAE)
	default:
		return test{}, false
	}
	if g.Op(k) == ir.OpOr && g.CanFold(k) {
		return comparison(op, w64, equal, g.use(g.Arg(k, 0)), g.use(g.Arg(k, 1))), true
	}
	return comparison(op, w64, equal, g.use(k), g.use(k)), true
}

// selectMaskToVector works on a zmm register where there is no shorter form, and narrows dwords where
// there is none for the lanes.
func (g *generator) selectMaskToVector(v ir.Value) {
	t, k := g.Type(v), g.use(g.Arg(v, 0))
	size, whole := laneSizeOf(t), either(g.has(featureAVX512VL), t, filling(w512, t))
	if op := opVpmovm2b + mir.Opcode(size); g.offers(op, widthOf(whole)) {
		g.finishAs(v, g.compute(op, whole, k))
		return
	}
	if size < lanes32 {
		whole = filling(w512, ir.I32)
	}
	result := g.compute(movesByMask[laneSizeOf(whole)], whole, g.use(g.SignedConst(whole, -1)))
	g.maskLast(k, unused, true)
	if size < lanes32 {
		result = g.compute(truncations[lanes32][size], whole, result)
	}
	g.finishAs(v, result)
}

// selectLanes computes v = k ? then : otherwise, if it can by masking the instruction that computes then.
func (g *generator) selectLanes(v, k, then, otherwise ir.Value) {
	t, zero := g.Type(v), g.IsZero(otherwise)
	w, size := widthOf(t), laneSizeOf(t)
	if inner := g.behindBitcast(then); g.takesMask(inner) {
		g.aliased = g.Reg(inner)
		g.selectEarly(either(g.Op(inner) == ir.OpResult, g.Arg(inner, 0), inner))
		others, computed := unused, g.aliased
		if !zero {
			others = g.use(otherwise)
		}
		if g.lastTakesMask(computed, t, inner == then && g.isOwnInstruction(inner)) && g.maskLast(g.use(k), others, zero) {
			g.Alias(v, computed)
			return
		}
		if inner != then {
			g.selectEarly(then)
		}
	}
	if zero {
		g.apply(movesByMask[size], w, g.Reg(v), []ir.Value{then})
	} else {
		g.apply(blendsByMask[size], w, g.Reg(v), []ir.Value{otherwise, then})
	}
	g.maskLast(g.use(k), unused, zero)
}

func (g *generator) behindBitcast(v ir.Value) ir.Value {
	if g.Op(v) == ir.OpBitcast && g.Local(v) && g.Type(g.Arg(v, 0)).IsVector() {
		return g.Arg(v, 0)
	}
	return v
}

// takesMask reports whether v is worth selecting early, to see whether its last instruction takes a mask.
func (g *generator) takesMask(v ir.Value) bool {
	switch op := g.Op(v); {
	case g.IsConstant(v) || !g.Local(v):
		return false
	case op == ir.OpResult:
		call := g.Arg(v, 0)
		if g.Op(call) != ir.OpIntrinsic || g.HasEffect(call) || !g.HasOneUse(call) {
			return false
		}
		in, ok := g.intrinsicRow(call)
		return ok && strings.Trim(in.arguments, "012ir") == ""
	default:
		return op >= firstInstructionOp || op == ir.OpShuffle || g.isOwnInstruction(v)
	}
}

// isOwnInstruction reports whether v, where it is one instruction, is one that was made for lanes of its type.
func (g *generator) isOwnInstruction(v ir.Value) bool {
	switch op := g.Op(v); op {
	case ir.OpResult, ir.OpAnd, ir.OpOr, ir.OpXor, ir.OpFMA, ir.OpFMAddSub, ir.OpZExt, ir.OpSExt, ir.OpSplat,
		ir.OpSIToFP, ir.OpUIToFP, ir.OpFPToSI, ir.OpFPToUI:
		return true
	default:
		return op < ir.FirstTargetOp && packed[op] != byLane{} && op != ir.OpNarrowSatS && op != ir.OpNarrowSatU
	}
}

// lastTakesMask reports whether the last instruction computes a register with a bit of a mask for each lane
// of t, and makes bitwise ones do so. Only one that can broadcast tells the size of its lanes.
func (g *generator) lastTakesMask(result mir.VReg, t ir.Type, suitsLanes bool) bool {
	emitted := g.Emitted()
	if len(emitted) == 0 {
		return false
	}
	in := &emitted[len(emitted)-1]
	row, s, operands := rowOf(in.Op), shape(in.Aux), g.Code.Operands(in)
	if !row.has(maskable) || !row.has(lanewise) || s&masked != 0 || s.width() != widthOf(t) || !g.hasEVEX(row, widthOf(t)) ||
		!operands[0].IsDef() || operands[0].VReg() != result {
		return false
	}
	for _, kin := range &bitwiseKin {
		if slices.Contains(kin[:], in.Op) && t.Bits() >= 32 && s&broadcast == 0 {
			in.Op = kin[t.Bits()/64]
			return true
		}
	}
	return !row.has(reshapes) && (row.lane.bits() == t.Bits() || row.lane == 0 && suitsLanes && in.Op != opVinserti64x4)
}

// bitwiseKin lists the forms of each bitwise instruction for dwords and for qwords.
var bitwiseKin = [...][2]mir.Opcode{
	{opVpandd, opVpandq}, {opVpandnd, opVpandnq}, {opVpord, opVporq}, {opVpxord, opVpxorq}, {opVpternlogd, opVpternlogq},
}
