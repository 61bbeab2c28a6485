package ir

import "strconv"

type traits uint8

const (
	commutative traits = 1 << iota
	intrinsic
	effectful
	terminator
	call
)

// opTraits is a column of opTable, on its own so that it fits a few cache lines.
var opTraits = func() (column [FirstTargetOp]traits) {
	for op, row := range opTable {
		column[op] = row.traits
	}
	return column
}()

func (op Op) has(t traits) bool { return op < FirstTargetOp && opTraits[op]&t != 0 }

// IsLeafConstant reports whether op is an interned constant without arguments.
func (op Op) IsLeafConstant() bool { return op >= OpConst && op <= OpSymbol }

// IsCommutative reports whether the first two arguments may be swapped.
func (op Op) IsCommutative() bool { return op.has(commutative) }

// IsBinary reports whether op is one of the IR's binary operators.
func (op Op) IsBinary() bool { return op >= OpAdd && op <= OpFRem }

// IsShift reports whether op is shl, lshr or ashr.
func (op Op) IsShift() bool { return op >= OpShl && op <= OpAShr }

// IsLogic reports whether op is and, or or xor.
func (op Op) IsLogic() bool { return op >= OpAnd && op <= OpXor }

// IsDivision reports whether op is an integer division or remainder, which may trap.
func (op Op) IsDivision() bool { return op >= OpUDiv && op <= OpSRem }

// IsCast reports whether op is one of the IR's cast instructions.
func (op Op) IsCast() bool { return op >= OpTrunc && op <= OpAddrSpaceCast }

// IsResize reports whether op truncates or extends an integer.
func (op Op) IsResize() bool { return op >= OpTrunc && op <= OpSExt }

// IsExtremum reports whether op is a minimum or maximum of integers.
func (op Op) IsExtremum() bool { return op >= OpSMin && op <= OpUMax }

// IsIntrinsic reports whether op stands for a call of llvm.<op.String()>.
func (op Op) IsIntrinsic() bool { return op.has(intrinsic) }

// IsTerminator reports whether op ends a block.
func (op Op) IsTerminator() bool { return op.has(terminator) }

// IsPure reports whether nodes of this opcode neither touch memory nor have any other effect.
func (op Op) IsPure() bool { return !op.has(effectful | terminator) }

// IsPad reports whether op receives an exception, and so must be the first of its block after the phis.
func (op Op) IsPad() bool { return op == OpLandingPad || op.IsFuncletPad() }

// IsFuncletPad reports whether op is a pad of Windows' exception handling.
func (op Op) IsFuncletPad() bool {
	return op == OpCatchPad || op == OpCleanupPad || op == OpCatchSwitch
}

// IsCall reports whether nodes of this opcode have a [Call].
func (op Op) IsCall() bool { return op.has(call) }

// HasIndices reports whether the Aux of nodes of this opcode refers to [Func.Indices].
func (op Op) HasIndices() bool { return op == OpShuffle || op == OpExtractValue || op == OpInsertValue }

// OtherSign exchanges zext with sext, and lshr with ashr. It leaves any other opcode as it is.
func (op Op) OtherSign() Op { return op.exchange(OpZExt, OpSExt).exchange(OpLShr, OpAShr) }

// Dual exchanges and with or, and a minimum of integers with their maximum. It leaves any other opcode as it is.
func (op Op) Dual() Op {
	return op.exchange(OpAnd, OpOr).exchange(OpSMin, OpSMax).exchange(OpUMin, OpUMax)
}

// Inverse exchanges addition with subtraction. It leaves any other opcode as it is.
func (op Op) Inverse() Op { return op.exchange(OpAdd, OpSub).exchange(OpFAdd, OpFSub) }

// Unsigned returns the opcode that does for unsigned integers what a signed division, minimum or maximum does, or else op.
func (op Op) Unsigned() Op {
	switch op {
	case OpSDiv:
		return OpUDiv
	case OpSRem:
		return OpURem
	case OpSMin:
		return OpUMin
	case OpSMax:
		return OpUMax
	}
	return op
}

func (op Op) exchange(a, b Op) Op {
	switch op {
	case a:
		return b
	case b:
		return a
	}
	return op
}

// ChoosesFirst returns the predicate under which a minimum or maximum of integers is its first argument.
func (op Op) ChoosesFirst() Pred { return choosesFirst[op] }

var choosesFirst = [...]Pred{OpSMin: SLE, OpSMax: SGE, OpUMin: ULE, OpUMax: UGE}

// Promises returns the flags that an instruction may carry, apart from those of fast maths.
func (op Op) Promises() Flags {
	switch op {
	case OpAdd, OpSub, OpMul, OpShl, OpTrunc:
		return NUW | NSW
	case OpGEP:
		return NUW | NSW | InBounds
	case OpUDiv, OpSDiv, OpLShr, OpAShr:
		return Exact
	case OpOr:
		return Disjoint
	case OpZExt, OpUIToFP:
		return NNeg
	case OpICmp:
		return SameSign
	case OpAbs:
		return NSW
	case OpCtlz, OpCttz:
		return ZeroPoison
	}
	return 0
}

func (op Op) String() string {
	if op >= FirstTargetOp {
		return "target." + strconv.Itoa(int(op-FirstTargetOp))
	}
	return opTable[op].name
}

var opTable = [FirstTargetOp]struct {
	name   string
	traits traits
}{
	OpInvalid:            {"invalid", 0},
	OpParam:              {"param", 0},
	OpConst:              {"const", 0},
	OpWideConst:          {"wideconst", 0},
	OpUndef:              {"undef", 0},
	OpPoison:             {"poison", 0},
	OpGlobal:             {"global", 0},
	OpBlockAddress:       {"blockaddress", 0},
	OpBytes:              {"bytes", 0},
	OpInlineAsm:          {"asm", 0},
	OpMetadata:           {"metadata", 0},
	OpMetadataNode:       {"metadata.node", 0},
	OpAggregate:          {"aggregate", 0},
	OpDSOLocalEquivalent: {"dso_local_equivalent", 0},
	OpNoCFI:              {"no_cfi", 0},
	OpPtrAuth:            {"ptrauth", 0},
	OpAdd:                {"add", commutative},
	OpSub:                {"sub", 0},
	OpMul:                {"mul", commutative},
	OpUDiv:               {"udiv", 0},
	OpSDiv:               {"sdiv", 0},
	OpURem:               {"urem", 0},
	OpSRem:               {"srem", 0},
	OpShl:                {"shl", 0},
	OpLShr:               {"lshr", 0},
	OpAShr:               {"ashr", 0},
	OpAnd:                {"and", commutative},
	OpOr:                 {"or", commutative},
	OpXor:                {"xor", commutative},
	OpFAdd:               {"fadd", commutative},
	OpFSub:               {"fsub", 0},
	OpFMul:               {"fmul", commutative},
	OpFDiv:               {"fdiv", 0},
	OpFRem:               {"frem", 0},
	OpFNeg:               {"fneg", 0},
	OpICmp:               {"icmp", 0},
	OpFCmp:               {"fcmp", 0},
	OpTrunc:              {"trunc", 0},
	OpZExt:               {"zext", 0},
	OpSExt:               {"sext", 0},
	OpFPTrunc:            {"fptrunc", 0},
	OpFPExt:              {"fpext", 0},
	OpFPToUI:             {"fptoui", 0},
	OpFPToSI:             {"fptosi", 0},
	OpUIToFP:             {"uitofp", 0},
	OpSIToFP:             {"sitofp", 0},
	OpPtrToInt:           {"ptrtoint", 0},
	OpPtrToAddr:          {"ptrtoaddr", 0},
	OpIntToPtr:           {"inttoptr", 0},
	OpBitcast:            {"bitcast", 0},
	OpAddrSpaceCast:      {"addrspacecast", 0},
	OpPhi:                {"phi", 0},
	OpSelect:             {"select", 0},
	OpFreeze:             {"freeze", 0},
	OpGEP:                {"getelementptr", 0},
	OpExtractElement:     {"extractelement", 0},
	OpInsertElement:      {"insertelement", 0},
	OpShuffle:            {"shufflevector", 0},
	OpExtractValue:       {"extractvalue", 0},
	OpInsertValue:        {"insertvalue", 0},
	OpAlloca:             {"alloca", 0},
	OpAbs:                {"abs", intrinsic},
	OpSMin:               {"smin", intrinsic | commutative},
	OpSMax:               {"smax", intrinsic | commutative},
	OpUMin:               {"umin", intrinsic | commutative},
	OpUMax:               {"umax", intrinsic | commutative},
	OpSCmp:               {"scmp", intrinsic},
	OpUCmp:               {"ucmp", intrinsic},
	OpCtpop:              {"ctpop", intrinsic},
	OpCtlz:               {"ctlz", intrinsic},
	OpCttz:               {"cttz", intrinsic},
	OpBSwap:              {"bswap", intrinsic},
	OpBitReverse:         {"bitreverse", intrinsic},
	OpFShl:               {"fshl", intrinsic},
	OpFShr:               {"fshr", intrinsic},
	OpSAddSat:            {"sadd.sat", intrinsic | commutative},
	OpUAddSat:            {"uadd.sat", intrinsic | commutative},
	OpSSubSat:            {"ssub.sat", intrinsic},
	OpUSubSat:            {"usub.sat", intrinsic},
	OpSShlSat:            {"sshl.sat", intrinsic},
	OpUShlSat:            {"ushl.sat", intrinsic},
	OpSAddWithOverflow:   {"sadd.with.overflow", intrinsic | commutative},
	OpUAddWithOverflow:   {"uadd.with.overflow", intrinsic | commutative},
	OpSSubWithOverflow:   {"ssub.with.overflow", intrinsic},
	OpUSubWithOverflow:   {"usub.with.overflow", intrinsic},
	OpSMulWithOverflow:   {"smul.with.overflow", intrinsic | commutative},
	OpUMulWithOverflow:   {"umul.with.overflow", intrinsic | commutative},
	OpFAbs:               {"fabs", intrinsic},
	OpCopySign:           {"copysign", intrinsic},
	OpSqrt:               {"sqrt", intrinsic},
	OpFMA:                {"fma", intrinsic | commutative},
	OpFMulAdd:            {"fmuladd", intrinsic | commutative},
	OpMinNum:             {"minnum", intrinsic | commutative},
	OpMaxNum:             {"maxnum", intrinsic | commutative},
	OpMinimum:            {"minimum", intrinsic | commutative},
	OpMaximum:            {"maximum", intrinsic | commutative},
	OpMinimumNum:         {"minimumnum", intrinsic | commutative},
	OpMaximumNum:         {"maximumnum", intrinsic | commutative},
	OpFloor:              {"floor", intrinsic},
	OpCeil:               {"ceil", intrinsic},
	OpFTrunc:             {"trunc", intrinsic},
	OpRint:               {"rint", intrinsic},
	OpNearbyInt:          {"nearbyint", intrinsic},
	OpRound:              {"round", intrinsic},
	OpRoundEven:          {"roundeven", intrinsic},
	OpSin:                {"sin", intrinsic},
	OpCos:                {"cos", intrinsic},
	OpFPToSISat:          {"fptosi.sat", intrinsic},
	OpFPToUISat:          {"fptoui.sat", intrinsic},
	OpLoad:               {"load", effectful},
	OpStore:              {"store", effectful},
	OpAtomicRMW:          {"atomicrmw", effectful},
	OpCmpXchg:            {"cmpxchg", effectful},
	OpFence:              {"fence", effectful},
	OpVAArg:              {"va_arg", effectful},
	OpCall:               {"call", effectful | call},
	OpIntrinsic:          {"intrinsic", effectful | call},
	OpLandingPad:         {"landingpad", effectful},
	OpCatchPad:           {"catchpad", effectful},
	OpCleanupPad:         {"cleanuppad", effectful},
	OpRet:                {"ret", terminator},
	OpBr:                 {"br", terminator},
	OpCondBr:             {"br", terminator},
	OpSwitch:             {"switch", terminator},
	OpIndirectBr:         {"indirectbr", terminator},
	OpInvoke:             {"invoke", terminator | call},
	OpCallBr:             {"callbr", terminator | call},
	OpResume:             {"resume", terminator},
	OpUnreachable:        {"unreachable", terminator},
	OpCatchSwitch:        {"catchswitch", terminator},
	OpCatchRet:           {"catchret", terminator},
	OpCleanupRet:         {"cleanupret", terminator},
	OpSlot:               {"slot", 0},
	OpSymbol:             {"symbol", 0},
	OpResult:             {"result", 0},
	OpSExtInReg:          {"sext_inreg", 0},
	OpMulHiU:             {"mulhiu", commutative},
	OpMulHiS:             {"mulhis", commutative},
	OpSAddO:              {"saddo", commutative},
	OpSSubO:              {"ssubo", 0},
	OpSMulO:              {"smulo", commutative},
	OpUMulO:              {"umulo", commutative},
	OpFMAddSub:           {"fmaddsub", commutative},
	OpSplat:              {"splat", 0},
	OpMaskCmp:            {"maskcmp", 0},
	OpBlend:              {"blend", 0},
	OpMoveMask:           {"movemask", 0},
	OpResize:             {"resize", 0},
	OpNarrow:             {"narrow", 0},
	OpNarrowSatS:         {"narrow.ssat", 0},
	OpNarrowSatU:         {"narrow.usat", 0},
	OpAvgU:               {"avgu", commutative},
	OpHalfSum:            {"halfsum", commutative},
	OpReduce:             {"reduce", 0},
	OpSumDistances:       {"sum.distances", commutative},
	OpSumProducts:        {"sum.products", commutative},
	OpThreadLocal:        {"threadlocal", 0},
	OpPin:                {"pin", effectful},
	OpDynAlloca:          {"dynalloca", effectful},
	OpJumpTable:          {"jumptable", terminator},
	OpTailCall:           {"tailcall", terminator | call},
}
