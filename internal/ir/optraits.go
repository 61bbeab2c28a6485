package ir

import "strconv"

type traits uint8

const (
	leaf traits = 1 << iota
	commutative
	division
	cast
	intrinsic
	effectful
	terminator
)

func (op Op) has(t traits) bool { return op < FirstTargetOp && opTable[op].traits&t != 0 }

// IsLeafConstant reports whether op is an interned constant without arguments.
func (op Op) IsLeafConstant() bool { return op.has(leaf) }

// IsCommutative reports whether the first two arguments may be swapped.
func (op Op) IsCommutative() bool { return op.has(commutative) }

// IsBinary reports whether op is one of the IR's binary operators.
func (op Op) IsBinary() bool { return op >= OpAdd && op <= OpFRem }

// IsShift reports whether op is shl, lshr or ashr.
func (op Op) IsShift() bool { return op >= OpShl && op <= OpAShr }

// IsLogic reports whether op is and, or or xor.
func (op Op) IsLogic() bool { return op >= OpAnd && op <= OpXor }

// IsDivision reports whether op is an integer division or remainder, which may trap.
func (op Op) IsDivision() bool { return op.has(division) }

// IsCast reports whether op is one of the IR's cast instructions.
func (op Op) IsCast() bool { return op.has(cast) }

// IsIntrinsic reports whether op stands for a call of llvm.<op.String()>.
func (op Op) IsIntrinsic() bool { return op.has(intrinsic) }

// IsTerminator reports whether op ends a block.
func (op Op) IsTerminator() bool { return op.has(terminator) }

// IsPure reports whether nodes of this opcode neither touch memory nor have any other effect.
func (op Op) IsPure() bool { return !op.has(effectful | terminator) }

// IsCall reports whether nodes of this opcode have a [Call].
func (op Op) IsCall() bool {
	return op == OpCall || op == OpIntrinsic || op == OpInvoke || op == OpCallBr || op == OpTailCall
}

// HasIndices reports whether the Aux of nodes of this opcode refers to [Func.Indices].
func (op Op) HasIndices() bool { return op == OpShuffle || op == OpExtractValue || op == OpInsertValue }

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
	OpConst:              {"const", leaf},
	OpWideConst:          {"wideconst", leaf},
	OpUndef:              {"undef", leaf},
	OpPoison:             {"poison", leaf},
	OpGlobal:             {"global", leaf},
	OpBlockAddress:       {"blockaddress", leaf},
	OpBytes:              {"bytes", leaf},
	OpInlineAsm:          {"asm", leaf},
	OpMetadata:           {"metadata", leaf},
	OpMetadataNode:       {"metadata.node", leaf},
	OpAggregate:          {"aggregate", 0},
	OpDSOLocalEquivalent: {"dso_local_equivalent", 0},
	OpNoCFI:              {"no_cfi", 0},
	OpPtrAuth:            {"ptrauth", 0},
	OpAdd:                {"add", commutative},
	OpSub:                {"sub", 0},
	OpMul:                {"mul", commutative},
	OpUDiv:               {"udiv", division},
	OpSDiv:               {"sdiv", division},
	OpURem:               {"urem", division},
	OpSRem:               {"srem", division},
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
	OpTrunc:              {"trunc", cast},
	OpZExt:               {"zext", cast},
	OpSExt:               {"sext", cast},
	OpFPTrunc:            {"fptrunc", cast},
	OpFPExt:              {"fpext", cast},
	OpFPToUI:             {"fptoui", cast},
	OpFPToSI:             {"fptosi", cast},
	OpUIToFP:             {"uitofp", cast},
	OpSIToFP:             {"sitofp", cast},
	OpPtrToInt:           {"ptrtoint", cast},
	OpPtrToAddr:          {"ptrtoaddr", cast},
	OpIntToPtr:           {"inttoptr", cast},
	OpBitcast:            {"bitcast", cast},
	OpAddrSpaceCast:      {"addrspacecast", cast},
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
	OpCall:               {"call", effectful},
	OpIntrinsic:          {"intrinsic", effectful},
	OpLandingPad:         {"landingpad", effectful},
	OpCatchPad:           {"catchpad", effectful},
	OpCleanupPad:         {"cleanuppad", effectful},
	OpRet:                {"ret", terminator},
	OpBr:                 {"br", terminator},
	OpCondBr:             {"br", terminator},
	OpSwitch:             {"switch", terminator},
	OpIndirectBr:         {"indirectbr", terminator},
	OpInvoke:             {"invoke", terminator},
	OpCallBr:             {"callbr", terminator},
	OpResume:             {"resume", terminator},
	OpUnreachable:        {"unreachable", terminator},
	OpCatchSwitch:        {"catchswitch", terminator},
	OpCatchRet:           {"catchret", terminator},
	OpCleanupRet:         {"cleanupret", terminator},
	OpSlot:               {"slot", leaf},
	OpSymbol:             {"symbol", leaf},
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
	OpTailCall:           {"tailcall", terminator},
}
