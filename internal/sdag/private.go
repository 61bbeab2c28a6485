package sdag

import "github.com/gollc/gollc/internal/ir"

// ExpandPrivateAtomic replaces an atomicrmw or cmpxchg of memory that no other thread can reach with
// a plain load and store.
func ExpandPrivateAtomic(f *ir.Func, v ir.Value) {
	b, align := f.BuilderBefore(v), f.Node(v).Mem().Align()
	address, x := f.Arg(v, 0), f.Arg(v, 1)
	old := b.Load(f.Type(x), address, align)
	if f.Op(v) == ir.OpAtomicRMW {
		b.Store(modify(&b, f.Node(v).Mem().RMW(), old, x), address, align)
		replace(f, v, old)
		return
	}
	success := b.Compare(ir.EQ, old, x)
	b.Store(b.Select(success, f.Arg(v, 2), old), address, align)
	result := b.Emit(ir.OpInsertValue, f.Type(v), f.AddIndices([]int32{0}), f.Poison(f.Type(v)), old)
	replace(f, v, b.Emit(ir.OpInsertValue, f.Type(v), f.AddIndices([]int32{1}), result, success))
}
