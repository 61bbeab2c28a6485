package value

import (
	"math/bits"
	"slices"

	"github.com/gollc/gollc/internal/analysis/alias"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/opt/edit"
)

// numbers finds equal instructions. The walk is in preorder, so an entry that does not dominate the
// current block will never be of use again, and may be overwritten.
type numbers struct {
	table []numbered // by open addressing
	count int
}

type numbered struct {
	v    ir.Value
	hash uint32
}

func (n *numbers) reset(instructions int) {
	n.table, n.count = ir.Cleared(n.table, 2<<bits.Len(uint(instructions))), 0
}

const golden = 0x9e3779b97f4a7c15

func mix(hash, x uint64) uint64 { return bits.RotateLeft64(hash*golden, 23) + x }

func (p *Pass) hashOf(v ir.Value) uint32 {
	n, args := p.Node(v), p.Args(v)
	hash := uint64(n.Op)<<32 | uint64(n.Type)
	switch {
	case n.Op == ir.OpPhi:
		hash = mix(hash, uint64(n.Block))
	case n.Op.IsCall():
		if !p.Call(v).Has(ir.AttrReadNone) {
			hash = mix(hash, uint64(p.epoch))
		}
	case n.Op.HasIndices():
		for _, index := range p.Indices(v) {
			hash = mix(hash, uint64(index))
		}
	case n.Op.IsCommutative() || n.Op == ir.OpICmp:
		hash, args = mix(mix(hash, uint64(min(args[0], args[1]))), uint64(max(args[0], args[1]))), args[2:]
	default:
		hash = mix(hash, n.Aux)
	}
	for _, arg := range args {
		hash = mix(hash, uint64(arg))
	}
	return uint32(hash * golden >> 32)
}

// equal reports whether w, which may have been erased, computes what v does.
func (p *Pass) equal(v, w ir.Value) bool {
	n, m, x, y := p.Node(v), p.Node(w), p.Args(v), p.Args(w)
	switch {
	case n.Op != m.Op || n.Op == ir.OpPhi && n.Block != m.Block:
		return false
	case n.Op == ir.OpICmp && n.Pred() == m.Pred().Swapped() && x[0] == y[1] && x[1] == y[0]:
		return true
	case !p.CanMerge(v, w) || n.Op.IsCall() && !p.Call(v).Has(ir.AttrReadNone) && p.epochOf[w] != p.epoch:
		return false
	}
	return slices.Equal(x, y) || n.Op.IsCommutative() && x[0] == y[1] && x[1] == y[0] && slices.Equal(x[2:], y[2:])
}

// share replaces v with an equal instruction that dominates it, and reports whether there was one.
func (p *Pass) share(v ir.Value) bool {
	hash, mask := p.hashOf(v), len(p.table)-1
	entry := &p.table[int(hash)&mask]
	for i := int(hash) + 1; entry.v != ir.NoValue && (entry.hash != hash || !p.equal(v, entry.v)); i++ {
		entry = &p.table[i&mask]
	}
	if earlier := entry.v; earlier != ir.NoValue && earlier != v && p.dom.Dominates(p.Node(earlier).Block, p.block) && p.allow(shareCommon, v) {
		p.Merge(earlier, v)
		edit.Replace(p.Func, v, earlier)
		return true
	}
	if entry.v == ir.NoValue {
		if p.count++; p.count >= mask { // the walk itself has made that many
			return false
		}
	}
	*entry = numbered{v, hash}
	if p.Op(v).IsCall() {
		p.epochOf = ir.Extended(p.epochOf, int(v)+1)
		p.epochOf[v] = p.epoch
	}
	return false
}

// flattenOffset gives every constant offset from one base the same form. It returns the base if the offset is 0.
func (p *Pass) flattenOffset(gep ir.Value) ir.Value {
	offset, ok := alias.Step(p.Func, gep)
	if !ok {
		return ir.NoValue
	}
	n, base := *p.Node(gep), p.Arg(gep, 0)
	if inner, ok := alias.Step(p.Func, base); ok && !p.IsConstant(base) {
		if n.Flags &= p.Node(base).Flags; !n.Flags.Has(ir.InBounds) {
			n.Flags = 0 // only the bounds of an object keep the sum from overflowing
		}
		base, offset = p.Arg(base, 0), offset+inner
	} else if offset != 0 && n.SourceType() == ir.I8 {
		return ir.NoValue
	}
	if offset == 0 {
		return base
	}
	p.Define(gep, ir.OpGEP, uint64(ir.I8), base, p.SignedConst(p.Module.IndexType(n.Type), offset))
	p.Node(gep).Flags = n.Flags
	return ir.NoValue
}
