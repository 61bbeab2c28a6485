package combine

import (
	"math/bits"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/sdag"
)

// Portable code also writes a word a byte at a time: p[0] = x >> 8, p[1] = x. That is one store,
// and for the big-endian order a byte swap.

// storedByte returns which byte of which value a store starts with.
func (c *Combiner) storedByte(store ir.Value) (word ir.Value, index int) {
	word = c.Arg(store, 0)
	for range 3 {
		switch n := c.Node(word); n.Op {
		case ir.OpTrunc:
		case ir.OpLShr, ir.OpAShr:
			amount, ok := c.ConstBits(c.Arg(word, 1))
			if !ok || amount%8 != 0 || amount >= 64 || 8*(index+c.Node(store).Mem().Size())+int(amount) > n.Type.Bits() {
				return word, index
			}
			index += int(amount / 8)
		default:
			return word, index
		}
		word = c.Arg(word, 0)
	}
	return word, index
}

// joinStores replaces a run of stores of one size that ends with this one.
func (c *Combiner) joinStores(last ir.Value) ir.Value {
	mem := c.Node(last).Mem()
	base, _ := sdag.SplitOffset(c.Func, c.Arg(last, 1))
	word, _ := c.storedByte(last)
	var stores [8]ir.Value // by the byte of the word
	var offsets [8]int64
	var filled uint8
	for v, budget := last, maxLoadDistance; v != ir.NoValue && budget > 0; v, budget = c.Prev(v), budget-1 {
		n := c.Node(v)
		if n.Op.IsPure() {
			continue
		}
		if n.Op != ir.OpStore || !n.Mem().IsSimple() || n.Mem().Size() != mem.Size() || n.Mem().Space() != mem.Space() {
			break
		}
		ownBase, offset := sdag.SplitOffset(c.Func, c.Arg(v, 1))
		ownWord, index := c.storedByte(v)
		if ownBase != base || ownWord != word || index%mem.Size() != 0 || stores[index] != ir.NoValue {
			break
		}
		stores[index] = v
		for i := range mem.Size() {
			offsets[index+i], filled = offset+int64(i), filled|1<<(index+i)
		}
	}
	t, size, step := c.Type(word), bits.Len8(filled), offsets[1]-offsets[0]
	if size == mem.Size() || !isWholeWord(filled, offsets) || c.continuesRun(last, word) {
		return ir.NoValue
	}
	if !c.hooks.AllowsMisaligned() || step < 0 && !c.Legal(ir.OpBSwap, t) || !c.Fire("join-stores") {
		return ir.NoValue
	}
	first := stores[0]
	if step < 0 {
		first, word = stores[size-1], c.Apply(ir.OpLShr, c.Apply(ir.OpBSwap, word), c.Const(t, uint64(t.Bits()-8*size)))
	}
	c.Emit(ir.OpStore, ir.Void, uint64(c.Node(first).Mem().WithSize(size)), word, c.Arg(first, 1))
	for _, store := range stores[:size] {
		if store != ir.NoValue {
			c.Delete(store)
		}
	}
	return last
}

// continuesRun reports whether the next effect stores another byte of the word, and so may end a longer run.
func (c *Combiner) continuesRun(store, word ir.Value) bool {
	size := c.Node(store).Mem().Size()
	for range maxStoreDistance {
		if store = c.Next(store); !c.Op(store).IsPure() {
			break
		}
	}
	if c.Op(store) != ir.OpStore || c.Node(store).Mem().Size() != size {
		return false
	}
	next, _ := c.storedByte(store)
	return next == word
}
