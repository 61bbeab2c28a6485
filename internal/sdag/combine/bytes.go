package combine

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/sdag"
)

// Portable code reads a word a byte at a time: p[0] << 8 | p[1]. That is one load, and for the
// big-endian order a byte swap.

// word describes an or of shifted loads from one base.
type word struct {
	base    ir.Value
	loads   [8]ir.Value
	count   int
	offsets [8]int64 // where each byte of the value comes from, least significant first
	filled  uint8    // which of those bytes are loaded; the others are zero
}

// maxLoadDistance bounds how many instructions may lie between the loads of a word and its last or.
const maxLoadDistance = 48

func (c *Combiner) joinLoads(or ir.Value) ir.Value {
	t := c.Type(or)
	var w word
	if c.HasOneUse(or) && c.Op(c.FirstUser(or)) == ir.OpOr || !c.gatherBytes(&w, or, 0, 64, len(w.loads)+4) {
		return ir.NoValue
	}
	size, step := bits.Len8(w.filled), w.offsets[1]-w.offsets[0]
	if !isWholeWord(w.filled, w.offsets) {
		return ir.NoValue
	}
	last := c.lastOfLoads(&w, or)
	if last == ir.NoValue || !c.hooks.AllowsMisaligned() || step < 0 && !c.Legal(ir.OpBSwap, t) || !c.Fire("join-loads") {
		return ir.NoValue
	}
	b := c.BuilderBefore(last)
	address := b.Apply(ir.OpAdd, w.base, c.SignedConst(c.Type(w.base), min(w.offsets[0], w.offsets[size-1])))
	load := b.Emit(ir.OpLoad, t, uint64(c.Node(last).Mem().WithSize(size).WithAlign(0)&^ir.MemSigned), address)
	if step > 0 {
		return load
	}
	return c.Apply(ir.OpLShr, c.Apply(ir.OpBSwap, load), c.Const(t, uint64(t.Bits()-8*size)))
}

// isWholeWord reports whether the low 2, 4 or 8 bytes of a value lie side by side, in either order.
func isWholeWord(filled uint8, offsets [8]int64) bool {
	step := offsets[1] - offsets[0]
	for i := range bits.Len8(filled) {
		if offsets[i] != offsets[0]+step*int64(i) {
			return false
		}
	}
	return (filled == 0b11 || filled == 0b1111 || filled == 0b1111_1111) && (step == 1 || step == -1)
}

// gatherBytes records the loads in v, which is shifted left on its way to the root and cut off at
// the bit limit.
func (c *Combiner) gatherBytes(w *word, v ir.Value, shift, limit, depth int) bool {
	n := c.Node(v)
	if depth == 0 || n.Block != c.At || v != c.Before && !c.HasOneUse(v) {
		return false
	}
	limit = min(limit, shift+n.Type.Bits())
	switch n.Op {
	case ir.OpOr:
		return c.gatherBytes(w, c.Arg(v, 0), shift, limit, depth-1) && c.gatherBytes(w, c.Arg(v, 1), shift, limit, depth-1)
	case ir.OpZExt:
		return c.gatherBytes(w, c.Arg(v, 0), shift, limit, depth-1)
	case ir.OpShl:
		amount, ok := c.ConstBits(c.Arg(v, 1))
		return ok && amount < 64 && amount%8 == 0 && c.gatherBytes(w, c.Arg(v, 0), shift+int(amount), limit, depth-1)
	}
	if !c.isPlainLoad(v) || n.Mem().Has(ir.MemSigned) || shift+8*n.Mem().Size() > limit {
		return false
	}
	base, offset := sdag.SplitOffset(c.Func, c.Arg(v, 0))
	bytes := uint8(ir.LowBits(n.Mem().Size()) << (shift / 8))
	if w.filled&bytes != 0 || w.count > 0 && (base != w.base || n.Mem().Space() != c.Node(w.loads[0]).Mem().Space()) {
		return false
	}
	for i := range n.Mem().Size() {
		w.offsets[shift/8+i] = offset + int64(i)
	}
	w.base, w.filled, w.loads[w.count] = base, w.filled|bytes, v
	w.count++
	return true
}

// lastOfLoads returns the latest of a word's loads, or NoValue if memory may change among them.
func (c *Combiner) lastOfLoads(w *word, from ir.Value) ir.Value {
	last, missing := ir.NoValue, w.count
	for range maxLoadDistance {
		from = c.Prev(from)
		switch n := c.Node(from); {
		case from == ir.NoValue:
			return ir.NoValue
		case slices.Contains(w.loads[:w.count], from):
			last = cmp.Or(last, from)
			if missing--; missing == 0 {
				return last
			}
		case last != ir.NoValue && !n.Op.IsPure() && (n.Op != ir.OpLoad || !n.Mem().IsSimple()):
			return ir.NoValue
		}
	}
	return ir.NoValue
}
