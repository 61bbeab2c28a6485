package sdag

import (
	"math/bits"

	"github.com/gollc/gollc/internal/ir"
)

// place is an address together with how it is accessed.
type place struct {
	address ir.Value
	mem     ir.Mem
}

// place returns the place that a source access reaches through its i-th argument.
func (b *Builder) place(v ir.Value, i int) place {
	return b.placeAt(b.src.Arg(v, i), b.src.Node(v).Mem())
}

func (b *Builder) placeAt(pointer ir.Value, mem ir.Mem) place {
	return place{b.only(b.value(pointer)), mem.WithSpace(b.src.Type(pointer).AddrSpace())}
}

// at returns the place some bytes further on.
func (b *Builder) at(p place, offset int) place {
	if offset == 0 {
		return p
	}
	return place{b.offset(p.address, uint64(offset)), p.mem.WithAlign(p.mem.Align().At(uint64(offset)))}
}

// reach returns how many of the given bytes one access at p can move.
func (b *Builder) reach(p place, bytes int) int {
	size := 1 << (bits.Len(uint(bytes)) - 1)
	if !b.traits.Misaligned {
		return int(min(uint64(size), p.mem.Align().Bytes()))
	}
	return size
}

func (b *Builder) loadNode(t ir.Type, p place, size int) ir.Value {
	return b.out.Emit(ir.OpLoad, t, uint64(p.mem.WithSize(size)), p.address)
}

func (b *Builder) storeNode(x ir.Value, p place, size int) {
	if !b.IsUndefined(x) || !p.mem.IsSimple() {
		b.out.Emit(ir.OpStore, ir.Void, uint64(p.mem.WithSize(size)), x, p.address)
	}
}

// minVectorAccess is the fewest bytes that move to or from a vector register at once.
func (b *Builder) minVectorAccess(laneSize int) int {
	if b.masks {
		return max(2, laneSize)
	}
	return max(4, laneSize) // a register that only packs a pair
}

// isWord reports whether t is one of the two types of most accesses, and moves in one piece.
func (b *Builder) isWord(t ir.Type) bool { return (t == ir.I64 || t == ir.I32) && b.traits.Misaligned }

func (b *Builder) load(t ir.Type, p place) val {
	if b.isWord(t) {
		return b.single(t, b.loadNode(t, p, t.Bits()/8))
	}
	if t.IsComposite() {
		c := b.Module.Types.Get(t)
		if c.Size == 0 { // it may have any number of empty members
			return b.reserve(t, 0)
		}
		return b.fromMembers(t, func(i int) val {
			return b.load(b.plain(c.Member(uint64(i))), b.at(p, int(b.Module.OffsetOf(c, uint64(i)))))
		})
	}
	part, count := b.shape(t)
	size, laneSize := (t.TotalBits()+7)/8, t.Bits()/8
	switch {
	case t.IsInt() && !t.IsVector():
		if t == ir.I1 {
			return b.cast(ir.OpTrunc, b.load(ir.I8, p), t)
		}
		return b.build(t, count, func(i int) ir.Value { return b.loadInteger(part, b.at(p, 8*i), min(size-8*i, 8)) })
	case !t.IsVector() && (t == ir.FP80 || b.reach(p, size) == size):
		return b.single(t, b.loadNode(t, p, size))
	case !t.IsVector() || t.Bits()%8 != 0:
		return b.fromBits(b.load(ir.Int(t.TotalBits()), p), t)
	case !part.IsVector():
		return b.fromLanes(t, func(i int) val { return b.load(t.Elem(), b.at(p, i*laneSize)) })
	}
	return b.build(t, count, func(i int) ir.Value {
		start := i * part.TotalBits() / 8
		return b.loadRegister(part, b.at(p, start), min(part.TotalBits()/8, size-start))
	})
}

// loadRegister fills the low bytes of a vector register, in as few accesses as it can.
func (b *Builder) loadRegister(t ir.Type, p place, bytes int) ir.Value {
	result, laneSize := b.Undef(t), t.Bits()/8
	if padded := ir.AlignOfBytes(uint64(bytes)); b.traits.ReadsPadding && b.optimize && p.mem.IsSimple() && p.mem.Align() >= padded {
		bytes = int(padded.Bytes())
	}
	for done := 0; done < bytes; {
		here := b.at(p, done)
		size, first := b.reach(here, bytes-done), done/laneSize
		switch {
		case size < b.minVectorAccess(laneSize) || done > 0 && size == laneSize:
			size = laneSize
			result = b.node(ir.OpInsertElement, t, 0, result, b.only(b.load(t.Elem(), here)), b.Const(ir.I32, uint64(first)))
		case done == 0:
			result = b.loadNode(t, here, size)
		default:
			piece := b.loadNode(t, here, size)
			result = b.only(b.gather(t, func(i int) (ir.Value, int) {
				if i < first {
					return result, i
				}
				return piece, i - first
			}))
		}
		done += size
	}
	return result
}

// loadInteger zero-extends any number of bytes into a register.
func (b *Builder) loadInteger(t ir.Type, p place, bytes int) ir.Value {
	done := b.reach(p, bytes)
	result := b.loadNode(t, p, done)
	for done < bytes {
		next := b.at(p, done)
		size := b.reach(next, bytes-done)
		result = b.node(ir.OpOr, t, 0, result, b.node(ir.OpShl, t, 0, b.loadNode(t, next, size), b.Const(t, uint64(8*done))))
		done += size
	}
	return result
}

func (b *Builder) store(x val, p place) {
	t := x.typ
	if b.isWord(t) {
		b.storeNode(b.only(x), p, t.Bits()/8)
		return
	}
	if t.IsComposite() {
		c := b.Module.Types.Get(t)
		for i := uint64(0); i < c.Count() && c.Size > 0; i++ {
			b.store(b.member(x, int32(i)), b.at(p, int(b.Module.OffsetOf(c, i))))
		}
		return
	}
	size, laneSize := (t.TotalBits()+7)/8, t.Bits()/8
	switch {
	case t.IsInt() && !t.IsVector():
		if t == ir.I1 {
			x = b.widen(ir.OpZExt, x).as(ir.I8)
		}
		for i := range x.len() {
			b.storeInteger(b.part(x, i), b.at(p, 8*i), min(x.typ.Bits()-limbBits*i, limbBits))
		}
	case !t.IsVector() && (t == ir.FP80 || b.reach(p, size) == size):
		b.storeNode(b.only(x), p, size)
	case !t.IsVector() || t.Bits()%8 != 0:
		b.store(b.toBits(x), p)
	default:
		register := b.Type(b.only(x))
		registerSize := register.TotalBits() / 8
		for done := 0; done < size; {
			here := b.at(p, done)
			bulk := b.reach(here, min(registerSize-done%registerSize, size-done))
			if within := done % registerSize; register.IsVector() && bulk >= b.minVectorAccess(laneSize) && (within == 0 || bulk > laneSize) {
				from := b.part(x, done/registerSize)
				piece := b.gather(register, func(i int) (ir.Value, int) {
					return either(i < bulk/laneSize, from, ir.NoValue), within/laneSize + i
				})
				b.storeNode(b.only(piece), here, bulk)
				done += bulk
			} else {
				b.store(b.lane(x, done/laneSize), here)
				done += laneSize
			}
		}
	}
}

// storeInteger stores any number of the low bits of a register, and zeros in the rest of their last byte.
func (b *Builder) storeInteger(x ir.Value, p place, bits int) {
	t, bytes := b.Type(x), (bits+7)/8
	for done := 0; done < bytes; {
		here, piece := b.at(p, done), x
		if done > 0 {
			piece = b.node(ir.OpLShr, t, 0, x, b.Const(t, uint64(8*done)))
		}
		size := b.reach(here, bytes-done)
		if left := bits - 8*done; left < 8*size {
			piece = b.node(ir.OpAnd, t, 0, piece, b.Const(t, ir.LowBits(left)))
		}
		b.storeNode(piece, here, size)
		done += size
	}
}
