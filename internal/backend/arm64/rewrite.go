package arm64

import (
	"strconv"

	"github.com/gollc/gollc/internal/backend/arm64/isa"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/rewrite"
)

// ImproveSource makes NEON's structured loads and stores, while vectors still have their own lengths.
func (g *generator) ImproveSource(f *ir.Func, control *rewrite.Control) {
	g.control = control
	if !g.has(isa.NEON) || !f.MayContain(ir.OpShuffle) {
		return
	}
	for _, block := range f.Order {
		for v := range f.Instrs(block) {
			if f.Op(v) == ir.OpLoad && f.Type(v).IsVector() {
				g.loadInterleaved(f, v)
			} else if f.Op(v) == ir.OpStore && f.Op(f.Arg(v, 0)) == ir.OpShuffle {
				g.storeInterleaved(f, v)
			}
		}
	}
}

const maxInterleaved = 4

// structureType returns the vectors in which ldN and stN move members of the given type, or Void.
func structureType(member ir.Type) ir.Type {
	width := member.Bits()
	switch {
	case width < 8 || width > 64 || !isPowerOfTwo(uint64(width)) || member.Lanes() < 2:
	case member.TotalBits() == 64:
		return member
	case member.TotalBits()%128 == 0 && isPowerOfTwo(uint64(member.Lanes())):
		return ir.Vector(128/width, member.Elem())
	}
	return ir.Void
}

// strideStart returns where the indices first, first+step, ... of a mask start, if each is stride
// more than the one before, and otherwise -1.
func strideStart(mask []int32, first, step, stride int) int {
	start := -1
	for i, lane := first, 0; i < len(mask); i, lane = i+step, lane+1 {
		if mask[i] < 0 {
			continue
		}
		implied := int(mask[i]) - lane*stride
		if implied < 0 || start >= 0 && implied != start {
			return -1
		}
		start = implied
	}
	return start
}

// loadInterleaved turns a load whose users each pick every n-th lane into an ldN. The users become
// bitcasts, and are not erased, since the walk may be about to visit one.
func (g *generator) loadInterleaved(f *ir.Func, v ir.Value) {
	member := f.Type(f.FirstUser(v))
	n, piece := f.Type(v).Lanes()/member.Lanes(), structureType(member)
	if n < 2 || n > maxInterleaved || n*member.Lanes() != f.Type(v).Lanes() || piece == ir.Void ||
		!f.Node(v).Mem().IsSimple() || f.Type(f.Arg(v, 0)) != ir.Ptr {
		return
	}
	for user, i := range f.Uses(v) {
		if f.Op(user) != ir.OpShuffle || i != 0 || f.Type(user) != member || uint(strideStart(f.Indices(user), 0, 1, n)) >= uint(n) {
			return
		}
	}
	if !g.control.Allow("load-interleaved", f, v) {
		return
	}
	b := f.BuilderBefore(v)
	fields := [maxInterleaved]ir.Type{piece, piece, piece, piece}
	var members [maxInterleaved][]ir.Value
	for offset := 0; offset < f.Type(v).TotalBits()/8; offset += n * piece.TotalBits() / 8 {
		loaded := callNEON(&b, "ld"+strconv.Itoa(n), f.Module.Types.Struct(fields[:n]...), b.PtrAdd(f.Arg(v, 0), f.Const(ir.I64, uint64(offset))))
		f.Call(loaded).Attr |= ir.AttrReadOnly
		for i := range n {
			members[i] = append(members[i], b.Emit(ir.OpExtractValue, piece, f.AddIndices([]int32{int32(i)}), loaded))
		}
	}
	for user := range f.Uses(v) {
		f.Define(user, ir.OpBitcast, 0, concatenate(&b, members[strideStart(f.Indices(user), 0, 1, n)]))
	}
	f.Erase(v)
}

// storeInterleaved turns a store of a shuffle that takes lanes from n runs in turn into an stN.
func (g *generator) storeInterleaved(f *ir.Func, v ir.Value) {
	mixed, address := f.Arg(v, 0), f.Arg(v, 1)
	t, mask := f.Type(mixed), f.Indices(mixed)
	if !f.HasOneUse(mixed) || !f.Node(v).Mem().IsSimple() || f.Type(address) != ir.Ptr {
		return
	}
	for n := 2; n <= maxInterleaved; n++ {
		lanes := t.Lanes() / n
		piece := structureType(ir.Vector(lanes, t.Elem()))
		fits := piece != ir.Void && n*lanes == t.Lanes() && t.TotalBits() > 128 // one zip does for less
		var starts [maxInterleaved]int
		for i := 0; i < n && fits; i++ {
			starts[i] = strideStart(mask, i, n, 1)
			fits = starts[i] >= 0 && starts[i]+lanes <= 2*f.Type(f.Arg(mixed, 0)).Lanes()
		}
		if !fits || !g.control.Allow("store-interleaved", f, v) {
			continue
		}
		b := f.BuilderBefore(v)
		for first := 0; first < lanes; first += piece.Lanes() {
			var args []ir.Value
			for _, start := range starts[:n] {
				args = append(args, window(&b, f.Arg(mixed, 0), f.Arg(mixed, 1), start+first, piece.Lanes()))
			}
			args = append(args, b.PtrAdd(address, f.Const(ir.I64, uint64(first*n*t.Bits()/8))))
			callNEON(&b, "st"+strconv.Itoa(n), ir.Void, args...)
		}
		f.Erase(v)
		return
	}
}

// window returns consecutive lanes of x and y laid end to end.
func window(b *ir.Builder, x, y ir.Value, start, lanes int) ir.Value {
	mask := make([]int32, lanes)
	for i := range mask {
		mask[i] = int32(start + i)
	}
	return b.Emit(ir.OpShuffle, ir.Vector(lanes, b.Type(x).Elem()), b.AddIndices(mask), x, y)
}

// concatenate joins vectors of one type, whose number is a power of two.
func concatenate(b *ir.Builder, vectors []ir.Value) ir.Value {
	if len(vectors) == 1 {
		return vectors[0]
	}
	low, high := concatenate(b, vectors[:len(vectors)/2]), concatenate(b, vectors[len(vectors)/2:])
	return window(b, low, high, 0, 2*b.Type(low).Lanes())
}

func callNEON(b *ir.Builder, name string, result ir.Type, args ...ir.Value) ir.Value {
	params := make([]ir.Type, len(args))
	for i, arg := range args {
		params[i] = b.Type(arg)
	}
	return b.Emit(ir.OpIntrinsic, result, b.AddCall(ir.Call{
		Attr: ir.AttrNoUnwind | ir.AttrWillReturn, Type: b.Module.Types.Func(result, params, false),
		Intrinsic: ir.IntrinsicID("aarch64.neon." + name), Args: b.NewParamAttrs(len(args)),
	}), args...)
}
