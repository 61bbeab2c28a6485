package x86

import (
	"math/bits"

	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
)

// VectorRegister holds a vector in the shortest register that has room, or else in several of the longest.
func (g *generator) VectorRegister(t ir.Type) ir.Type {
	switch {
	case !g.has(featureSSE2) || t.Lanes() == 1:
		return ir.Void
	case t.TotalBits() > 256:
		return filling(g.widestVector(), t)
	case t.TotalBits() > 128:
		return filling(min(g.widestVector(), w256), t)
	}
	return filling(w128, t)
}

func (g *generator) widestVector() width {
	if g.usesZMM {
		return w512
	}
	return either(g.has(featureAVX), w256, w128)
}

// filling returns the vector of t's lanes that fills a register.
func filling(w width, t ir.Type) ir.Type { return ir.Vector(w.bits()/t.Bits(), t.Elem()) }

// laneSize is the base-2 logarithm of a lane's bytes, and an index into a byLane.
type laneSize uint8

const (
	lanes8 laneSize = iota
	lanes16
	lanes32
	lanes64
)

func laneSizeOf(t ir.Type) laneSize { return laneSize(bits.TrailingZeros(uint(t.Bits() / 8))) }

func (s laneSize) bytes() int { return 1 << s }

// byLane lists the variants of an instruction; mir.Nop marks one that does not exist.
type byLane [4]mir.Opcode

// packed gives the operations that are one instruction. Float ones have only the wider two lanes.
var packed = [ir.FirstTargetOp]byLane{
	ir.OpAdd:        {opPaddb, opPaddw, opPaddd, opPaddq},
	ir.OpSub:        {opPsubb, opPsubw, opPsubd, opPsubq},
	ir.OpMul:        {lanes16: opPmullw, lanes32: opPmulld},
	ir.OpMulHiU:     {lanes16: opPmulhuw},
	ir.OpMulHiS:     {lanes16: opPmulhw},
	ir.OpShl:        {lanes16: opVpsllvw, opVpsllvd, opVpsllvq},
	ir.OpLShr:       {lanes16: opVpsrlvw, opVpsrlvd, opVpsrlvq},
	ir.OpAShr:       {lanes16: opVpsravw, opVpsravd, opVpsravq},
	ir.OpAbs:        {opPabsb, opPabsw, opPabsd, opVpabsq},
	ir.OpCtpop:      {opVpopcntb, opVpopcntw, opVpopcntd, opVpopcntq},
	ir.OpCtlz:       {lanes32: opVplzcntd, opVplzcntq},
	ir.OpSMin:       {opPminsb, opPminsw, opPminsd, opVpminsq},
	ir.OpSMax:       {opPmaxsb, opPmaxsw, opPmaxsd, opVpmaxsq},
	ir.OpUMin:       {opPminub, opPminuw, opPminud, opVpminuq},
	ir.OpUMax:       {opPmaxub, opPmaxuw, opPmaxud, opVpmaxuq},
	ir.OpAvgU:       {opPavgb, opPavgw},
	ir.OpSAddSat:    {opPaddsb, opPaddsw},
	ir.OpUAddSat:    {opPaddusb, opPaddusw},
	ir.OpSSubSat:    {opPsubsb, opPsubsw},
	ir.OpUSubSat:    {opPsubusb, opPsubusw},
	ir.OpNarrowSatS: {lanes16: opPacksswb, opPackssdw}, // by the lanes that they take
	ir.OpNarrowSatU: {lanes16: opPackuswb, opPackusdw},
	ir.OpFAdd:       {lanes32: opAddps, lanes64: opAddpd},
	ir.OpFSub:       {lanes32: opSubps, lanes64: opSubpd},
	ir.OpFMul:       {lanes32: opMulps, lanes64: opMulpd},
	ir.OpFDiv:       {lanes32: opDivps, lanes64: opDivpd},
	ir.OpSqrt:       {lanes32: opSqrtps, lanes64: opSqrtpd},
}

// The shifts of all lanes by one amount, indexed by the operation counted from OpShl.
var (
	shiftsByImmediate = [...]byLane{
		{lanes16: opPsllwBy, opPslldBy, opPsllqBy}, {lanes16: opPsrlwBy, opPsrldBy, opPsrlqBy}, {lanes16: opPsrawBy, opPsradBy, opVpsraqBy},
	}
	shiftsByRegister = [...]byLane{
		{lanes16: opPsllw, opPslld, opPsllq}, {lanes16: opPsrlw, opPsrld, opPsrlq}, {lanes16: opPsraw, opPsrad, opVpsraq},
	}
)

// hasIntegers reports whether there are integer instructions for the lanes of a whole register.
func (g *generator) hasIntegers(t ir.Type) bool {
	switch widthOf(t) {
	case w256:
		return g.has(featureAVX2)
	case w512:
		return t.Bits() >= 32 || g.has(featureAVX512BW)
	}
	return true
}

func (g *generator) legalVector(op ir.Op, t ir.Type) bool {
	if _, rounds := roundingMode(op); rounds {
		return t.Bits() >= 32 && g.has(featureSSE41)
	}
	switch op {
	case ir.OpAnd, ir.OpOr, ir.OpXor, ir.OpFNeg, ir.OpFAbs, ir.OpCopySign:
		return true
	case ir.OpNarrow:
		return widthOf(t) != w512 || g.hasIntegers(t)
	case ir.OpFMA, ir.OpFMAddSub:
		return t.Bits() >= 32 && g.has(featureFMA)
	case ir.OpMoveMask:
		return t.Bits() > 8 && widthOf(t) != w512 || g.hasIntegers(t)
	case ir.OpMaskCmp:
		return t.IsFloat() && t.Bits() >= 32 || t.IsInt() && g.hasIntegers(t)
	}
	return op < ir.FirstTargetOp && g.offers(packed[op][laneSizeOf(t)], widthOf(t)) && (t.IsFloat() || g.hasIntegers(t))
}

func (g *generator) selectVector(v ir.Value) {
	n := g.Node(v)
	if n.Type == maskType {
		g.selectMask(v)
		return
	}
	if mode, rounds := roundingMode(n.Op); rounds {
		g.applyToArgs(byType(n.Type, opRoundps, opRoundpd), v, imm(mode))
		return
	}
	switch n.Op {
	case ir.OpAnd, ir.OpOr, ir.OpXor:
		g.selectVectorLogic(v)
	case ir.OpShl, ir.OpLShr, ir.OpAShr:
		if amount, uniform := g.ConstBits(g.Arg(v, 1)); uniform {
			g.apply(shiftsByImmediate[n.Op-ir.OpShl][laneSizeOf(n.Type)], widthOf(n.Type), g.Reg(v), g.Args(v)[:1], imm(int64(min(amount, 255))))
		} else {
			g.applyToArgs(packed[n.Op][laneSizeOf(n.Type)], v)
		}
	case ir.OpFNeg, ir.OpFAbs, ir.OpCopySign:
		g.selectSign(v)
	case ir.OpFMA, ir.OpFMAddSub:
		g.selectFMA(v)
	case ir.OpResize:
		g.Alias(v, g.Reg(g.Arg(v, 0)))
	case ir.OpMaskCmp:
		g.selectMaskCompare(v)
	case ir.OpBlend:
		g.selectBlend(v)
	case ir.OpMoveMask:
		g.selectMoveMask(v)
	case opMaskToBits:
		g.selectMaskToBits(v)
	case opMaskToVector:
		g.selectMaskToVector(v)
	case opSelectLanes:
		g.selectLanes(v, g.Arg(v, 0), g.Arg(v, 1), g.Arg(v, 2))
	case ir.OpShuffle:
		g.selectShuffle(v)
	case ir.OpSplat:
		g.selectSplat(v)
	case ir.OpInsertElement:
		g.selectInsert(v)
	case ir.OpExtractElement:
		g.selectExtract(v)
	case ir.OpNarrow, ir.OpNarrowSatS, ir.OpNarrowSatU:
		g.selectNarrow(v)
	case ir.OpSumDistances:
		g.applyToArgs(opPsadbw, v)
	case ir.OpSumProducts:
		g.applyToArgs(opPmaddwd, v)
	case ir.OpZExt, ir.OpSExt:
		g.selectVectorExtension(v)
	case ir.OpSIToFP, ir.OpUIToFP, ir.OpFPToSI, ir.OpFPToUI, ir.OpFPExt, ir.OpFPTrunc:
		g.selectVectorConversion(v)
	default:
		g.selectPacked(v)
	}
}

// selectPacked selects a node that is one instruction.
func (g *generator) selectPacked(v ir.Value) {
	n := g.Node(v)
	if n.Op < firstInstructionOp {
		if !g.legalVector(n.Op, n.Type) {
			g.refuseNode(v)
		}
		g.applyToArgs(packed[n.Op][laneSizeOf(n.Type)], v)
		return
	}
	op, w := mir.Opcode(n.Op-firstInstructionOp), max(widthOf(n.Type), widthOf(g.Type(g.Arg(v, 0))))
	if n.Aux == 0 {
		g.apply(op, w, g.Reg(v), g.Args(v))
	} else {
		g.apply(op, w, g.Reg(v), g.Args(v), imm(int64(n.Aux-1)))
	}
}

// logic returns the bitwise instructions for a type, keeping to the domain of its arithmetic.
func (g *generator) logic(t ir.Type) (and, andNot, or, xor mir.Opcode) {
	if t.Bits() == 64 && g.offers(opVpandq, widthOf(t)) && t.IsInt() {
		return opVpandq, opVpandnq, opVporq, opVpxorq
	}
	if t.IsInt() && g.hasIntegers(t) {
		return opPand, opPandn, opPor, opPxor
	}
	return opAndps, opAndnps, opOrps, opXorps
}

func (g *generator) selectVectorLogic(v ir.Value) {
	t, op := g.Type(v), g.Op(v)
	for i, arg := range g.Args(v) {
		if op == ir.OpAnd && g.Op(arg) == opMaskToVector && g.masksLanes(t) {
			g.selectLanes(v, g.Arg(arg, 0), g.Arg(v, 1-i), g.Zero(t))
			return
		}
	}
	if g.evex && g.selectTernary(v) {
		return
	}
	if !g.evex && g.mayInvert(v, maxSumDepth) {
		g.selectMaskCompare(v)
		return
	}
	and, andNot, or, xor := g.logic(t)
	for i, arg := range g.Args(v) {
		if op == ir.OpAnd && g.Op(arg) == ir.OpXor && g.Arg(arg, 1) == g.SignedConst(t, -1) && g.CanFold(arg) {
			g.apply(andNot, widthOf(t), g.Reg(v), []ir.Value{g.Arg(arg, 0), g.Arg(v, 1-i)})
			return
		}
	}
	g.applyToArgs([...]mir.Opcode{and, or, xor}[op-ir.OpAnd], v)
}

// finishAs makes a register that has been computed already the value of v.
func (g *generator) finishAs(v ir.Value, result input) { g.Alias(v, result.VReg()) }

// everyLane returns a constant in memory that has the same bits in each lane of t.
func (g *generator) everyLane(t ir.Type, lane uint64) input {
	return g.pooled(g.Image(g.Const(t.AsInt(), lane)))
}

// partOf returns a register whose low 128 bits are the given ones of x.
func (g *generator) partOf(x input, which int) input {
	if which == 0 {
		return x
	}
	result := g.Temp(ir.Vector(2, ir.I64))
	g.emit(opVextractf128, either(which == 1, w256, w512), result, x, imm(int64(which)))
	return reg(result)
}

// concat returns the ymm register with the given halves.
func (g *generator) concat(low, high input) input {
	return g.compute(opVinsertf128, ir.Vector(4, ir.I64), low, high, imm(1))
}

// copyUnit returns the widest type to copy and fill memory with.
func (g *generator) copyUnit() ir.Type {
	switch {
	case !g.usesVectors:
		return ir.I64
	case g.usesZMM && prefersZMM(g.body.Global.Attrs, g.features, g.unit.options.CPU):
		return filling(w512, ir.I8)
	case g.has(featureAVX):
		return filling(w256, ir.I8)
	}
	return filling(w128, ir.I8)
}
