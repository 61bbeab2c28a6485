// Package sdag turns a function into its SelectionDAG, legalising it on the way.
//
// There is one DAG for the whole function. It is an [ir.Func] whose nodes keep a home block, are
// value-numbered where they dominate, and leave effects in source order, so it is always scheduled.
// Package combine rewrites it, and a target's selector covers it with instructions.
//
// # Types
//
// Every node has a type that the target can hold in one register.
//
//   - Pointers are integers. A getelementptr is adds, shifts and multiplies; accesses carry their
//     address space in [ir.Mem].
//   - The integers are i1 and the powers of two from [Traits.MinIntBits] to 64. A narrower source
//     integer is promoted, with garbage in its high bits; where those matter, an explicit `and` or
//     OpSExtInReg clears them. A wider one is split into i64 limbs.
//   - An i1 comes only from a comparison, an overflow test, trunc, and, or, xor, select or phi, and
//     feeds only those, zext, sext and a branch. On a CPU its register holds 0 or 1.
//   - Floats keep their type. Where the target lacks an operation, half and bfloat are computed in
//     float, and the rest call the runtime library. Moves, loads, stores, selects, phis and bitcasts
//     to the integer of their register (i32 for a promoted i16) are always needed; x86_fp80 and
//     fp128 are never bitcast, except fp128 to and from a vector.
//   - A vector is split into, or padded to, the type that [Target.VectorRegister] gives, or else
//     held lane by lane. A vector of i1 is a mask: an integer vector whose lanes are all ones or
//     zero. Aggregates are flattened.
//
// # Nodes
//
// Constants are OpConst, OpWideConst, OpUndef, OpGlobal (with an offset), OpSlot, OpSymbol,
// OpBlockAddress, and OpAggregate for a vector of numbers and undefs. There are no constant
// expressions and no poison constant. OpFreeze stays, to stop rewrites from relying on the flags
// behind it, but neither it nor OpPin reaches a target.
//
// A target selects these on all of its types without being asked: integer add, sub, mul, and, or,
// xor, shifts, icmp, trunc, zext, sext and OpSExtInReg of 8, 16 or 32 bits, on scalars; select on an
// i1; and, for vectors, integer and, or and xor, OpBlend, OpSplat, OpResize, bitcast, OpShuffle with
// inputs of the result's type, and OpExtractElement and OpInsertElement at a constant index (a
// narrow lane is zero-extended on the way out and truncated on the way in). Everything else appears
// only if Legal or [Target.LegalCast] allows it, or [Target.Expand] made it.
//
// A vector cast may change the number of lanes: it converts the low lanes that both types have,
// and leaves any further lanes of the result undefined.
//
// A load or store moves [ir.Mem.Size] bytes, a power of two except for x86_fp80. If that is less
// than its type, a load extends (vectors with zeros) and a store writes the low bytes. An i1 is
// never loaded or stored. Atomic accesses are of integers, except a native floating-point
// atomicrmw. OpAtomicRMW and OpCmpXchg yield the old value, with garbage above Size; cmpxchg is
// strong and its expected value is zero-extended. A 16-byte OpCmpXchg takes (address, expected low,
// expected high, new low, new high) and has two OpResults; a 16-byte exchange is alike, without the expected value.
//
// OpCall, OpTailCall, OpInvoke and OpCallBr take a callee (an address or OpInlineAsm) and then one
// argument for each [Part] of their [Signature]; OpIntrinsic has no callee. They are void: each
// result is an OpResult, which follows the call or, for a terminator, starts a successor.
// Parameters and the arguments of OpRet are parts too. An OpIntrinsic is one that this package
// leaves to the target, which must refuse those that it does not know.
//
// Every successor of OpInvoke and OpCallBr has no other predecessor. The unwind successor starts
// with an OpLandingPad without arguments, whose two OpResults are the exception and its selector.
// There is no OpSwitch, OpResume or OpAlloca, and every block is reachable.
package sdag
