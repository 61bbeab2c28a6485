package sdag

import (
	"maps"
	"slices"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/ir/intrinsic"
)

// This file keeps large values in memory, by rewriting the source function. Where one is loaded, picked
// from, changed and stored, the code is then a few block copies, whatever its size.

// maxRegisterBytes is the size of the largest value that is always held in registers.
const maxRegisterBytes = 1024

func isBulky(m *ir.Module, t ir.Type) bool {
	if !t.IsComposite() && t.TotalBits() <= 8*maxRegisterBytes {
		return false
	}
	return !t.IsScalable() && m.Sized(t) && m.StoreSize(t) > maxRegisterBytes
}

func hasBulk(f *ir.Func) bool {
	for v := range ir.Value(f.NumValues()) {
		if t := f.Type(v); !t.IsBasic() && isBulky(f.Module, t) {
			return true
		}
	}
	return false
}

// bulkKeeper does that for one function. Its places are in the source function.
type bulkKeeper struct {
	*ir.Func
	hasStack bool // variables may still be added, as they may not on a GPU
	// held lists the loads whose memory keeps their value for as long as it is used, and says whether it keeps no other.
	held map[ir.Value]bool
}

func (b *Builder) keepBulkInMemory() {
	f := b.src
	if !hasBulk(f) {
		return
	}
	k := bulkKeeper{f, b.traits.Runtime, map[ir.Value]bool{}}
	var code []ir.Value
	b.dom.Compute(f)
	for _, block := range b.dom.RPO {
		code = slices.AppendSeq(code, f.Instrs(block))
	}
	for _, v := range code {
		k.rewrite(v)
	}
	for _, load := range slices.Sorted(maps.Keys(k.held)) {
		if f.NumUses(load) == 0 {
			f.Erase(load)
		}
	}
}

func (k *bulkKeeper) rewrite(v ir.Value) {
	switch n := *k.Node(v); {
	case n.Op == ir.OpExtractValue:
		if whole := k.Arg(v, 0); k.isHeld(whole) {
			k.reload(v, k.memberPlace(v, k.placeOf(whole, 0)), false)
		}
	case n.Op == ir.OpStore && n.Mem().Ordering() == ir.NotAtomic:
		if x := k.Arg(v, 0); isBulky(k.Module, k.Type(x)) {
			k.store(v, x, k.placeOf(v, 1))
			k.Erase(v)
		}
	case !isBulky(k.Module, n.Type):
	case n.Op == ir.OpLoad && n.Mem().Ordering() == ir.NotAtomic:
		k.load(v)
	case n.Op == ir.OpInsertValue && k.hasStack:
		var home place
		if whole := k.Arg(v, 0); k.held[whole] && k.HasOneUse(whole) && k.Node(whole).Block == n.Block {
			home = k.placeOf(whole, 0)
		} else {
			home = k.newVariable(n.Type)
			k.store(v, whole, home)
		}
		k.store(v, k.Arg(v, 1), k.memberPlace(v, home))
		k.reload(v, home, true)
	}
}

func (k *bulkKeeper) isHeld(v ir.Value) bool {
	_, held := k.held[v]
	return held
}

func (k *bulkKeeper) placeOf(access ir.Value, i int) place {
	return place{k.Arg(access, i), k.Node(access).Mem()}
}

func (k *bulkKeeper) load(v ir.Value) {
	t, from := k.Type(v), k.placeOf(v, 0)
	switch store := onlyStoreOf(k.Func, v); {
	case k.NumUses(v) == 0 && k.IsSimpleAccess(v):
		k.Erase(v)
	case store != ir.NoValue && (k.hasStack || k.Type(from.address) == k.Type(k.Arg(store, 1))):
		k.transfer(store, ir.Memmove, t, k.placeOf(store, 1), from)
		k.Erase(store)
		k.Erase(v)
	case k.hasStack && (t.IsComposite() || k.isOnlyStored(v)):
		home := k.newVariable(t)
		k.transfer(v, ir.Memcpy, t, home, from)
		k.reload(v, home, true)
	}
}

func (k *bulkKeeper) isOnlyStored(v ir.Value) bool {
	for user := range k.Uses(v) {
		if k.Op(user) != ir.OpStore {
			return false
		}
	}
	return true
}

// store writes x to a place, just before v.
func (k *bulkKeeper) store(v, x ir.Value, to place) {
	switch t := k.Type(x); {
	case k.isHeld(x):
		k.transfer(v, ir.Memcpy, t, to, k.placeOf(x, 0))
	case k.IsUndefined(x) && to.mem.IsSimple():
	case k.IsZero(x) && isBulky(k.Module, t):
		k.transfer(v, ir.Memset, t, to, place{address: k.Zero(ir.I8)})
	default:
		out := k.BuilderBefore(v)
		out.Emit(ir.OpStore, ir.Void, uint64(to.mem), x, to.address)
	}
}

// onlyStoreOf returns the one user of a load, if that stores it before anything else can write.
func onlyStoreOf(f *ir.Func, load ir.Value) ir.Value {
	const maxDistance = 16
	v := f.Next(load)
	for n := 0; n < maxDistance && f.Next(v) != ir.NoValue && !f.MayWrite(v); n++ {
		v = f.Next(v)
	}
	if f.Op(v) == ir.OpStore && f.Arg(v, 0) == load && f.HasOneUse(load) && f.Node(v).Mem().Ordering() == ir.NotAtomic && f.IsSimpleAccess(load) {
		return v
	}
	return ir.NoValue
}

// memberPlace returns the place of the member that an extractvalue or insertvalue names.
func (k *bulkKeeper) memberPlace(v ir.Value, whole place) place {
	t, offset := k.Type(k.Arg(v, 0)), uint64(0)
	for _, i := range k.Indices(v) {
		c := k.Module.Types.Get(t)
		offset, t = offset+k.Module.OffsetOf(c, uint64(i)), c.Member(uint64(i))
	}
	out := k.BuilderBefore(v)
	return place{out.Offset(whole.address, int64(offset)), whole.mem.WithAlign(whole.mem.Align().At(offset))}
}

// reload replaces v with a load.
func (k *bulkKeeper) reload(v ir.Value, from place, alone bool) {
	out := k.BuilderBefore(v)
	load := out.Load(k.Type(v), from.address, from.mem.Align())
	replace(k.Func, v, load)
	if isBulky(k.Module, k.Type(load)) {
		k.held[load] = alone
	}
}

func (k *bulkKeeper) newVariable(t ir.Type) place {
	const align = 4
	entry := k.BuilderBefore(k.Block(k.Entry()).First)
	return place{entry.Emit(ir.OpAlloca, ir.Ptr, ir.AllocaAux(t, align), k.Const(ir.I32, 1)), ir.Mem(0).WithAlign(align)}
}

// transfer copies or fills a value of type t, just before v.
func (k *bulkKeeper) transfer(v ir.Value, id ir.IntrinsicID, t ir.Type, to, from place) {
	out := k.BuilderBefore(v)
	call := intrinsic.EmitTransfer(&out, id, to.address, from.address, k.Const(ir.I64, k.Module.StoreSize(t)), to.mem.Align(), from.mem.Align())
	k.SetArg(call, 3, k.Bool((to.mem | from.mem).Has(ir.MemVolatile)))
}
