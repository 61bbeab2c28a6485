package arm64

import (
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/rewrite/algebra"
	"github.com/gollc/gollc/internal/sdag"
)

// byteSet has a bit for each byte of a vector register.
type byteSet uint16

const (
	lowHalf  byteSet = 0xff
	allBytes byteSet = 0xffff
)

func lowBytes(n int) byteSet { return byteSet(ir.LowBits(n)) }

// bytesOfLane returns the bytes of one lane of the given width.
func bytesOfLane(width, index int) byteSet { return lowBytes(width/8) << (index * width / 8) }

// neededBytes returns the bytes of a vector that matter to its users. A short vector fills a whole
// register, and this is how selection learns that the rest is not worth computing.
func (g *generator) neededBytes(v ir.Value) byteSet {
	if !g.Optimize || g.IsConstant(v) {
		return allBytes
	}
	return g.neededWithin(v, 6)
}

func (g *generator) neededWithin(v ir.Value, depth int) byteSet {
	const maxUsers = 8
	if known := g.links[v].needed; known != 0 {
		return known
	}
	if depth == 0 || g.NumUses(v) > maxUsers {
		return allBytes
	}
	var needed byteSet
	for user, i := range g.Uses(v) {
		needed |= g.neededBy(user, i, depth-1)
	}
	g.links[v].needed = needed
	return needed
}

// neededBy returns the bytes that a node needs of its i-th argument.
func (g *generator) neededBy(user ir.Value, i, depth int) (needed byteSet) {
	n, t := g.Node(user), g.Type(g.Arg(user, i))
	switch {
	case n.Op == ir.OpStore:
		return lowBytes(n.Mem().Size())
	case n.Op == ir.OpRet:
		return bytesOfPart(&g.Own.Results[i])
	case n.Op == ir.OpCall && i > 0 && g.Op(g.Arg(user, 0)) != ir.OpInlineAsm:
		return bytesOfPart(&g.Signature(user).Args[i-1])
	case n.Op == ir.OpExtractElement:
		return bytesOfLane(t.Bits(), int(g.Node(g.Arg(user, 1)).Aux)&(t.Lanes()-1))
	case !n.Op.IsPure() || n.Op == ir.OpPhi || !n.Type.IsVector() || n.Op >= ir.FirstTargetOp || n.Op == ir.OpSumDistances:
		return allBytes
	}
	result := g.neededWithin(user, depth)
	if n.Op == ir.OpBitcast {
		return result
	}
	for lane := range n.Type.Lanes() {
		if result&bytesOfLane(n.Type.Bits(), lane) == 0 {
			continue
		}
		switch from := lane; n.Op {
		case ir.OpShuffle:
			from = int(g.Indices(user)[lane])
			fallthrough
		case ir.OpNarrow, ir.OpNarrowSatS, ir.OpNarrowSatU:
			if from >= 0 && from/t.Lanes() == i {
				needed |= bytesOfLane(t.Bits(), from%t.Lanes())
			}
		default:
			needed |= bytesOfLane(t.Bits(), from)
		}
	}
	return needed
}

func bytesOfPart(part *sdag.Part) byteSet {
	if part.Count == 1 && part.Member.IsVector() {
		return lowBytes(part.Member.Lanes() * part.Type.Bits() / 8)
	}
	return allBytes
}

func (g *generator) needsOnlyLowHalf(v ir.Value) bool { return g.neededBytes(v)&^lowHalf == 0 }

// neededBits returns the bits of a scalar integer that matter to its users. A user that has flags
// needs them all, since selection may yet rely on what those promise.
func (g *generator) neededBits(v ir.Value) uint64 { return g.neededBitsWithin(v, 3) }

func (g *generator) neededBitsWithin(v ir.Value, depth int) (needed uint64) {
	const maxUsers = 4
	all := g.Type(v).Mask()
	if depth == 0 || g.NumUses(v) > maxUsers || !g.Optimize {
		return all
	}
	for user, i := range g.Uses(v) {
		n, further := g.Node(user), ^uint64(0)
		if n.Flags&ir.PoisonFlags != 0 || n.Type.IsVector() {
			return all
		}
		if n.Op == ir.OpRet && !g.Own.Result.Attrs.Has(ir.AttrZeroExt|ir.AttrSignExt) && (g.Own.Result.Type == ir.I8 || g.Own.Result.Type == ir.I16) {
			needed |= g.Own.Result.Type.Mask()
			continue
		}
		if n.Op.IsPure() && n.Op != ir.OpPhi && n.Type.IsInt() {
			further = g.neededBitsWithin(user, depth-1)
		}
		needed |= algebra.DemandedOf(&g.Func, user, i, further)
	}
	return needed & all
}
