package x86

import (
	"math/bits"
	"strings"

	"github.com/gollc/gollc/internal/ir"
)

// maskedAccess is one of LLVM's masked loads and stores, which is being given to AVX-512.
type maskedAccess struct {
	b    ir.Builder
	call ir.Value
	kind string // the name after "masked."

	base, indices ir.Value // indices is NoValue unless it gathers or scatters
	scale         uint64
	active, data  ir.Value // data is what is stored, or the lanes that are not loaded
}

// useMaskRegisters restates a masked access as x86's own intrinsics, if there are instructions for it.
func (g *generator) useMaskRegisters(f *ir.Func, v ir.Value) bool {
	a, args := maskedAccess{b: f.BuilderBefore(v), call: v}, f.CallArgs(v)
	a.kind = strings.TrimPrefix(string(f.Call(v).Intrinsic), "masked.")
	if f.Type(v) == ir.Void {
		a.data, a.base, a.active = args[0], args[1], args[2]
	} else {
		a.base, a.active, a.data = args[0], args[1], args[2]
	}
	t := f.Type(a.data)
	size, scatters := f.Module.BitsOf(t), f.Type(a.base).IsVector()
	if t.IsScalable() || t.Lanes() < 2 || f.Type(a.base).Elem() != ir.Ptr || size < 8 || size > 64 || bits.OnesCount(uint(size)) != 1 {
		return false
	}
	op, packs := movesByMask[bits.TrailingZeros(uint(size/8))], a.kind == "expandload" || a.kind == "compressstore"
	if packs {
		op = expansions[bits.TrailingZeros(uint(size/8))]
	}
	longest, total := g.widestVector().bits(), size*t.Lanes()
	if !g.offers(op, either(total > w256.bits(), g.widestVector(), w256)) || scatters && size < 32 || packs && total > longest ||
		either(scatters, 64, size)*t.Lanes() > longest && bits.OnesCount(uint(t.Lanes())) != 1 || !g.control.Allow("masked-access", f, v) {
		return false
	}
	if scatters {
		a.findIndices()
	}
	if result := a.emit(longest); f.Type(v) != ir.Void {
		f.ReplaceUses(v, result)
	}
	f.Erase(v)
	return true
}

// findIndices splits a vector of addresses into a base and the narrowest indices.
func (a *maskedAccess) findIndices() {
	f, addresses := a.b.Func, a.base
	if f.Op(addresses) == ir.OpGEP && len(f.Args(addresses)) == 2 && !f.Type(f.Arg(addresses, 0)).IsVector() {
		a.base, a.indices, a.scale = f.Arg(addresses, 0), f.Arg(addresses, 1), f.Module.SizeOf(ir.Type(f.Node(addresses).Aux))
		if n := f.Node(a.indices); n.Op == ir.OpSExt || n.Op == ir.OpZExt && n.Flags.Has(ir.NNeg) {
			a.indices = f.Arg(a.indices, 0)
		} else if n.Op == ir.OpZExt && f.Type(f.Arg(a.indices, 0)).Bits() < 32 {
			a.indices = a.b.Cast(ir.OpZExt, f.Arg(a.indices, 0), n.Type.WithElem(ir.I32))
		}
		t := f.Type(a.indices)
		a.indices = a.b.Resize(ir.OpSExt, a.indices, t.WithElem(either(t.Bits() <= 32, ir.I32, ir.I64)))
		if a.scale <= 8 && bits.OnesCount64(a.scale) == 1 {
			return
		}
	}
	a.base, a.indices, a.scale = f.Zero(ir.Ptr), a.b.Cast(ir.OpPtrToInt, addresses, f.Type(addresses).WithElem(ir.I64)), 1
}

// emit does the access in pieces of at most so many bits, and returns what it loads.
func (a maskedAccess) emit(longest int) ir.Value {
	f, t := a.b.Func, a.b.Type(a.data)
	size := f.Module.BitsOf(t)
	if a.indices != ir.NoValue {
		size = max(size, f.Type(a.indices).Bits())
	}
	if size*t.Lanes() > longest {
		return a.emitHalves(longest)
	}
	// The lanes that pad a register must be inactive.
	lanes := a.b.Resize(ir.OpZExt, a.b.Cast(ir.OpBitcast, a.active, ir.Int(t.Lanes())), ir.I64)
	id, result := ir.IntrinsicID("x86.avx512.memory."+a.kind), either(f.Type(a.call) == ir.Void, ir.Void, t)
	switch scale := f.Const(ir.I32, a.scale); {
	case a.kind == "gather":
		return callIntrinsic(&a.b, a.call, "x86.avx512.gather", result, a.data, a.base, a.indices, lanes, scale)
	case a.kind == "scatter":
		return callIntrinsic(&a.b, a.call, "x86.avx512.scatter", result, a.base, lanes, a.indices, a.data, scale)
	case result == ir.Void:
		return callIntrinsic(&a.b, a.call, id, result, a.data, a.base, lanes)
	}
	return callIntrinsic(&a.b, a.call, id, result, a.base, lanes, a.data)
}

func (a maskedAccess) emitHalves(longest int) ir.Value {
	f, t := a.b.Func, a.b.Type(a.data)
	half := t.Lanes() / 2
	var loaded [2]ir.Value
	for i := range loaded {
		piece, slice := a, func(x ir.Value) ir.Value { return lanesFrom(&a.b, x, x, i*half, half) }
		piece.data, piece.active = slice(a.data), slice(a.active)
		if a.indices != ir.NoValue {
			piece.indices = slice(a.indices)
		} else {
			piece.base = a.b.PtrAdd(a.base, f.Const(ir.I64, uint64(i*half*f.Module.BitsOf(t)/8)))
		}
		loaded[i] = piece.emit(longest)
	}
	if f.Type(a.call) == ir.Void {
		return ir.NoValue
	}
	return lanesFrom(&a.b, loaded[0], loaded[1], 0, t.Lanes())
}

// lanesFrom returns count lanes of x followed by y, from the given one on.
func lanesFrom(b *ir.Builder, x, y ir.Value, first, count int) ir.Value {
	indices := make([]int32, count)
	for i := range indices {
		indices[i] = int32(first + i)
	}
	return b.Emit(ir.OpShuffle, ir.Vector(count, b.Type(x).Elem()), b.AddIndices(indices), x, y)
}
