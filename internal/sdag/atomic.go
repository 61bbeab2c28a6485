package sdag

import "github.com/gollc/gollc/internal/ir"

// lockFree reports whether the processor can access so many bytes atomically.
func (b *Builder) lockFree(mem ir.Mem, size uint64) bool {
	return size <= mem.Align().Bytes() && (size <= 8 || size == 16 && b.target.Legal(ir.OpCmpXchg, ir.I128))
}

// cOrdering returns an ordering as libatomic takes it.
func (b *Builder) cOrdering(o ir.Ordering) val {
	return b.integer(ir.I32, [...]int64{ir.Acquire: 2, ir.Release: 3, ir.AcqRel: 4, ir.SeqCst: 5}[o])
}

func (b *Builder) sizeOf(t ir.Type) val {
	return b.integer(b.plain(ir.Ptr), int64(b.Module.StoreSize(t)))
}

// inTemporary stores x on the stack.
func (b *Builder) inTemporary(x val) place {
	slot := b.temporary(x.typ)
	b.store(x, slot)
	return slot
}

func (b *Builder) loadInstruction(t ir.Type, p place) val {
	switch {
	case p.mem.Ordering() == ir.NotAtomic:
		return b.load(t, p)
	case b.lockFree(p.mem, b.Module.StoreSize(t)):
		if t.TotalBits() == 128 && b.traits.AtomicVectors {
			return b.bitcast(b.load(ir.Vector(2, ir.I64), p), t)
		}
		return b.fromBits(b.load(ir.Int(t.TotalBits()), p), t)
	}
	result := b.temporary(t)
	b.libcall("__atomic_load", ir.Void, b.sizeOf(t), b.hold(p.address), b.hold(result.address), b.cOrdering(p.mem.Ordering()))
	return b.load(t, result)
}

func (b *Builder) storeInstruction(x val, p place) {
	switch {
	case p.mem.Ordering() == ir.NotAtomic:
		b.store(x, p)
	case b.lockFree(p.mem, b.Module.StoreSize(x.typ)):
		b.store(b.toBits(x), p)
	default:
		b.libcall("__atomic_store", ir.Void, b.sizeOf(x.typ), b.hold(p.address), b.hold(b.inTemporary(x).address), b.cOrdering(p.mem.Ordering()))
	}
}

// atomicRMW translates an atomicrmw that the target has an instruction for.
func (b *Builder) atomicRMW(p place, x val) val {
	if p.mem.RMW() == ir.RMWXchg && !x.typ.IsInt() {
		return b.fromBits(b.atomicRMW(p, b.toBits(x)), x.typ)
	}
	switch p.mem.RMW() {
	case ir.RMWMin, ir.RMWMax:
		x = b.widen(ir.OpSExt, x).as(x.typ)
	case ir.RMWUMin, ir.RMWUMax:
		x = b.widen(ir.OpZExt, x).as(x.typ)
	}
	mem := p.mem.WithSize(x.typ.TotalBits() / 8)
	if x.len() == 2 {
		swap := b.out.Emit(ir.OpAtomicRMW, ir.Void, uint64(mem), p.address, b.part(x, 0), b.part(x, 1))
		return b.build(x.typ, 2, func(i int) ir.Value { return b.out.Emit(ir.OpResult, ir.I64, uint64(i), swap) })
	}
	return b.single(x.typ, b.out.Emit(ir.OpAtomicRMW, b.Type(b.only(x)), uint64(mem), p.address, b.only(x)))
}

// compareExchange returns the struct of type t that a cmpxchg yields.
func (b *Builder) compareExchange(t ir.Type, p place, expected, desired val) val {
	size := b.Module.StoreSize(expected.typ)
	mem := uint64(p.mem.WithSize(int(min(size, 16))) &^ ir.MemWeak)
	var old val
	switch {
	case !b.lockFree(p.mem, size):
		seen := b.inTemporary(expected)
		b.libcall("__atomic_compare_exchange", ir.Void, b.sizeOf(expected.typ), b.hold(p.address), b.hold(seen.address),
			b.hold(b.inTemporary(desired).address), b.cOrdering(p.mem.Ordering()), b.cOrdering(p.mem.FailureOrdering()))
		old = b.load(expected.typ, seen)
	case size == 16:
		exchange := b.out.Emit(ir.OpCmpXchg, ir.Void, mem, p.address, b.part(expected, 0), b.part(expected, 1), b.part(desired, 0), b.part(desired, 1))
		old = b.build(expected.typ, 2, func(i int) ir.Value { return b.out.Emit(ir.OpResult, ir.I64, uint64(i), exchange) })
	default:
		wide := b.widen(ir.OpZExt, expected)
		old = b.single(expected.typ, b.out.Emit(ir.OpCmpXchg, wide.typ, mem, p.address, b.only(wide), b.only(desired)))
	}
	return b.pair(t, old, b.compare(ir.EQ, old, expected))
}
