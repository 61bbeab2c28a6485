package ir

// Op says what a node computes. Comments give the arguments in parentheses and the meaning of Aux.
type Op uint16

// The opcodes.
const (
	OpInvalid Op = iota // an erased node, or one not defined yet

	// Leaves. All but Param are constants.
	OpParam     // Aux: its index
	OpConst     // Aux: the bits, zero-extended; a splat if the type is a vector; zeroinitializer, null or none if 0
	OpWideConst // a Const whose bits do not fit in Aux; see Func.Words
	OpUndef
	OpPoison
	OpGlobal       // Aux: see Func.GlobalRef
	OpBlockAddress // Aux: see Func.BlockAddressRef
	OpBytes        // an array of i8; see Func.Text
	OpInlineAsm    // see Func.Asm
	OpMetadata     // a string or constant that is passed to an intrinsic as metadata; see Func.Text
	OpMetadataNode // a node that is passed likewise; Aux: its MD
	OpSlot         // only in the DAG: the address of a stack object; Aux: its index
	OpSymbol       // only in the DAG: the address of a runtime-library symbol; see Func.Text

	// Other constants. A constant expression has an instruction's opcode and no block.
	OpAggregate          // a struct, array or vector of its arguments
	OpDSOLocalEquivalent // (global)
	OpNoCFI              // (global)
	OpPtrAuth            // (pointer, key, ...)

	// Arithmetic.
	OpAdd
	OpSub
	OpMul
	OpUDiv
	OpSDiv
	OpURem
	OpSRem
	OpShl
	OpLShr
	OpAShr
	OpAnd
	OpOr
	OpXor
	OpFAdd
	OpFSub
	OpFMul
	OpFDiv
	OpFRem
	OpFNeg
	OpICmp // Aux: a Pred
	OpFCmp // Aux: a Pred

	// Casts.
	OpTrunc
	OpZExt
	OpSExt
	OpFPTrunc
	OpFPExt
	OpFPToUI
	OpFPToSI
	OpUIToFP
	OpSIToFP
	OpPtrToInt
	OpPtrToAddr
	OpIntToPtr
	OpBitcast
	OpAddrSpaceCast // in the DAG, Aux: see Node.CastSpaces

	// Other instructions without effects.
	OpPhi
	OpSelect // (condition, then, else)
	OpFreeze
	OpGEP            // (base, indices...); Aux: the source element type
	OpExtractElement // (vector, index)
	OpInsertElement  // (vector, element, index)
	OpShuffle        // (a, b); Func.Indices is the mask, with -1 for poison
	OpExtractValue   // (aggregate); see Func.Indices
	OpInsertValue    // (aggregate, member); see Func.Indices
	OpAlloca         // (count); Aux: see Node.Allocated

	// Intrinsics that rewrites know. The readers turn calls into these, and the printer turns them back.
	OpAbs // NSW stands for the second argument
	OpSMin
	OpSMax
	OpUMin
	OpUMax
	OpSCmp
	OpUCmp
	OpCtpop
	OpCtlz // ZeroPoison stands for the second argument
	OpCttz // likewise
	OpBSwap
	OpBitReverse
	OpFShl
	OpFShr
	OpSAddSat
	OpUAddSat
	OpSSubSat
	OpUSubSat
	OpSShlSat
	OpUShlSat
	OpSAddWithOverflow
	OpUAddWithOverflow
	OpSSubWithOverflow
	OpUSubWithOverflow
	OpSMulWithOverflow
	OpUMulWithOverflow
	OpFAbs
	OpCopySign
	OpSqrt
	OpFMA // in the DAG, Aux: an FMAForm
	OpFMulAdd
	OpMinNum
	OpMaxNum
	OpMinimum
	OpMaximum
	OpMinimumNum
	OpMaximumNum
	OpFloor
	OpCeil
	OpFTrunc
	OpRint
	OpNearbyInt
	OpRound
	OpRoundEven
	OpSin
	OpCos
	OpFPToSISat
	OpFPToUISat

	// Instructions that may have effects.
	OpLoad       // (address); Aux: a Mem
	OpStore      // (value, address); Aux: a Mem
	OpAtomicRMW  // (address, value); Aux: a Mem
	OpCmpXchg    // (address, expected, new); Aux: a Mem
	OpFence      // Aux: a Mem
	OpVAArg      // (list)
	OpCall       // (callee, arguments..., bundle operands...); see Func.Call
	OpIntrinsic  // (arguments..., bundle operands...): any other llvm.* call; see Func.Call
	OpLandingPad // (clauses...), of which arrays are filters; Aux: 1 for cleanup
	OpCatchPad   // (catchswitch, arguments...)
	OpCleanupPad // (parent, arguments...)

	// Terminators.
	OpRet // (value), or nothing
	OpBr
	OpCondBr     // (condition); Succs: true, false
	OpSwitch     // (value, cases...); Succs: the default, then one for each case
	OpIndirectBr // (address)
	OpInvoke     // like Call; Succs: normal, unwind
	OpCallBr     // like Call; Succs: fall-through, then the indirect labels
	OpResume     // (exception)
	OpUnreachable
	OpCatchSwitch // (parent); Succs: the handlers, then the unwind label if Aux is 1
	OpCatchRet    // (pad)
	OpCleanupRet  // (pad); Succs: the unwind label, if any

	// Only in the DAG; package sdag describes its form.
	OpResult       // (producer); Aux: which of its results
	OpSExtInReg    // (x): the low Aux bits of each lane, sign-extended
	OpMulHiU       // the high half of the unsigned product
	OpMulHiS       // the high half of the signed product
	OpSAddO        // an i1: whether the signed sum overflows
	OpSSubO        // likewise for the difference
	OpSMulO        // likewise for the signed product
	OpUMulO        // likewise for the unsigned product
	OpFMAddSub     // a*b-c in even lanes and a*b+c in odd ones; Aux: an FMAForm
	OpSplat        // (scalar) in every lane
	OpMaskCmp      // (a, b): lanes of all ones where the Pred in Aux holds, else zero
	OpBlend        // (mask, then, else), where each lane of mask is all ones or zero
	OpMoveMask     // (mask): an i32, or for 64 lanes an i64, with a bit for each lane
	OpResize       // (vector): its low lanes, or all of them followed by undefined ones
	OpNarrow       // (low, high): the lanes of both, truncated to half their width
	OpNarrowSatS   // like Narrow, but signed lanes saturate to the narrow signed range
	OpNarrowSatU   // likewise, to the narrow unsigned range
	OpAvgU         // (a + b + 1) / 2 of unsigned lanes, without overflow
	OpReduce       // only offered to targets: (vector), whose first Aux>>32 lanes the Op in Aux combines; an extension means their wider sum
	OpHalfSum      // likewise only offered: (a + b + Aux&1) >> 1 without overflow, of signed lanes if Aux&2
	OpSumDistances // (a, b): in each lane, the sum of |a - b| over the narrower unsigned lanes in its place
	OpSumProducts  // likewise, of a * b over signed lanes
	OpThreadLocal  // (global): the address of this thread's copy
	OpPin          // (x) itself, but as an effect: what is computed between two of them stays there
	OpDynAlloca    // (bytes); Aux: an Align
	OpJumpTable    // (index): goes to Succs[Func.Indices[index]]
	OpTailCall     // like Call, and returns the callee's results

	// FirstTargetOp starts the opcodes that a target's combines make for its own selector.
	// They have no effects.
	FirstTargetOp
)
