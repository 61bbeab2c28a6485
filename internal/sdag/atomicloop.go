package sdag

import "github.com/gollc/gollc/internal/ir"

// exchange inserts a cmpxchg of integers, and returns it with the two members of its result.
func exchange(b *ir.Builder, mem ir.Mem, address, expected, desired ir.Value) (cmpxchg, old, success ir.Value) {
	t := b.Type(expected)
	cmpxchg = b.Emit(ir.OpCmpXchg, b.Module.Types.Struct(t, ir.I1), uint64(mem), address, expected, desired)
	old = b.Emit(ir.OpExtractValue, t, b.AddIndices([]int32{0}), cmpxchg)
	return cmpxchg, old, b.Emit(ir.OpExtractValue, ir.I1, b.AddIndices([]int32{1}), cmpxchg)
}

// asExchange returns the details of a cmpxchg that is as strong as another access.
func asExchange(mem ir.Mem) ir.Mem {
	success := max(mem.Ordering(), ir.Monotonic)
	failure := success
	switch success {
	case ir.Release:
		failure = ir.Monotonic
	case ir.AcqRel:
		failure = ir.Acquire
	}
	return mem.WithRMW(0).WithOrdering(success).WithFailureOrdering(failure)
}

// expandAtomicAccess does a 16-byte atomic load or store with cmpxchg.
func (b *Builder) expandAtomicAccess(v ir.Value) {
	f, n := b.src, *b.src.Node(v)
	if n.Op == ir.OpStore {
		n.Type = f.Type(f.Arg(v, 0))
	}
	if f.Module.StoreSize(n.Type) != 16 || !b.lockFree(n.Mem(), 16) || n.Op == ir.OpLoad && b.traits.AtomicVectors {
		return
	}
	out := f.BuilderBefore(v)
	if n.Op == ir.OpLoad {
		_, old, _ := exchange(&out, asExchange(n.Mem()), f.Arg(v, 0), f.Zero(ir.I128), f.Zero(ir.I128))
		replace(f, v, out.Cast(ir.OpBitcast, old, n.Type))
		return
	}
	swap := out.Emit(ir.OpAtomicRMW, n.Type, uint64(n.Mem().WithRMW(ir.RMWXchg)), f.Arg(v, 1), f.Arg(v, 0))
	f.Erase(v)
	b.expandRMW(swap)
}

// expandRMW retries a cmpxchg for an atomicrmw that the target has no instruction for.
func (b *Builder) expandRMW(v ir.Value) {
	f, mem, t := b.src, b.src.Node(v).Mem(), b.src.Type(v)
	size := f.Module.StoreSize(t)
	if b.lockFree(mem, size) && (size <= 8 && b.target.NativeRMW(mem.RMW(), t, f.NumUses(v) > 0) ||
		size == 16 && mem.RMW() == ir.RMWXchg && b.target.Legal(ir.OpAtomicRMW, ir.I128)) {
		return
	}
	address, bits, out := f.Arg(v, 0), ir.Int(int(8*size)), f.BuilderBefore(v)
	guess := out.Emit(ir.OpLoad, bits, uint64(ir.Mem(0).WithAlign(mem.Align())), address)

	l := loopBefore(f, v)
	expected := l.variable(guess)
	old := l.Cast(ir.OpBitcast, expected, t) // even to a pointer, which is about to become an integer
	desired := l.Cast(ir.OpBitcast, modify(&l.Builder, mem.RMW(), old, f.Arg(v, 1)), bits)
	cmpxchg, seen, success := exchange(&l.Builder, asExchange(mem), address, expected, desired)
	l.until(success, seen)
	replace(f, v, old)
	b.expandNarrowExchange(cmpxchg)
}

// modify computes what an atomicrmw stores.
func modify(b *ir.Builder, op ir.RMW, old, x ir.Value) ir.Value {
	t := b.Type(old)
	switch op {
	case ir.RMWXchg:
		return x
	case ir.RMWNand:
		return b.Apply(ir.OpXor, b.Apply(ir.OpAnd, old, x), b.SignedConst(t, -1))
	case ir.RMWUIncWrap:
		return b.Select(b.Compare(ir.UGE, old, x), b.Zero(t), b.Apply(ir.OpAdd, old, b.Const(t, 1)))
	case ir.RMWUDecWrap: // 0 wraps to all ones, so it too gives x
		return b.Apply(ir.OpUMin, b.Apply(ir.OpSub, old, b.Const(t, 1)), x)
	case ir.RMWUSubCond:
		return b.Select(b.Compare(ir.UGE, old, x), b.Apply(ir.OpSub, old, x), old)
	}
	return b.Apply([...]ir.Op{
		ir.RMWAdd: ir.OpAdd, ir.RMWSub: ir.OpSub, ir.RMWAnd: ir.OpAnd, ir.RMWOr: ir.OpOr, ir.RMWXor: ir.OpXor,
		ir.RMWMax: ir.OpSMax, ir.RMWMin: ir.OpSMin, ir.RMWUMax: ir.OpUMax, ir.RMWUMin: ir.OpUMin,
		ir.RMWFAdd: ir.OpFAdd, ir.RMWFSub: ir.OpFSub, ir.RMWFMax: ir.OpMaxNum, ir.RMWFMin: ir.OpMinNum,
		ir.RMWFMaximum: ir.OpMaximum, ir.RMWFMinimum: ir.OpMinimum, ir.RMWUSubSat: ir.OpUSubSat,
	}[op], old, x)
}

// expandNarrowExchange does a cmpxchg that is too narrow for the target on the word around it,
// retrying for as long as only the neighbouring bytes differ.
func (b *Builder) expandNarrowExchange(v ir.Value) {
	f, mem := b.src, b.src.Node(v).Mem()
	pointer, narrow := f.Arg(v, 0), f.Type(f.Arg(v, 1))
	if f.Module.BitsOf(narrow) >= b.traits.MinCmpXchgBits {
		return
	}
	out, word := f.BuilderBefore(v), ir.Int(b.traits.MinCmpXchgBits)
	align := ir.AlignOfBytes(uint64(word.Bits() / 8))
	within := out.Apply(ir.OpAnd, out.Cast(ir.OpPtrToInt, pointer, ir.I64), f.Const(ir.I64, align.Bytes()-1))
	address := out.PtrAdd(pointer, out.Apply(ir.OpSub, f.Zero(ir.I64), within))
	shift := out.Apply(ir.OpShl, out.Cast(ir.OpTrunc, within, word), f.Const(word, 3))
	placed := func(x ir.Value) ir.Value { return out.Apply(ir.OpShl, out.Cast(ir.OpZExt, x, word), shift) }
	expected, desired := placed(f.Arg(v, 1)), placed(f.Arg(v, 2))
	others := out.Apply(ir.OpXor, placed(f.SignedConst(narrow, -1)), f.SignedConst(word, -1))
	guess := out.Apply(ir.OpAnd, out.Emit(ir.OpLoad, word, uint64(ir.Mem(0).WithAlign(align)), address), others)

	l := loopBefore(f, v)
	around := l.variable(guess)
	_, seen, success := exchange(&l.Builder, mem.WithAlign(align), address, l.Apply(ir.OpOr, around, expected), l.Apply(ir.OpOr, around, desired))
	aroundNow := l.Apply(ir.OpAnd, seen, others)
	l.until(l.Compare(ir.EQ, aroundNow, around), aroundNow)

	out = f.BuilderBefore(v)
	old := out.Cast(ir.OpTrunc, out.Apply(ir.OpLShr, seen, shift), narrow)
	result := out.Emit(ir.OpInsertValue, f.Type(v), f.AddIndices([]int32{0}), f.Poison(f.Type(v)), old)
	replace(f, v, out.Emit(ir.OpInsertValue, f.Type(v), f.AddIndices([]int32{1}), result, success))
}
