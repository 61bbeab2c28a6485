package nest

import (
	"slices"

	"github.com/gollc/gollc/internal/ir"
)

// Regularize gives the loops that a caller wants a preheader and one latch. It reports whether it has added
// any blocks, which makes the forest out of date.
func (n *Forest) Regularize(isWanted func(*Loop) bool) bool {
	f, known := n.F, ir.Block(n.F.NumBlocks())
	for l := range n.All() {
		if l.IsRegular() || l.Height > MaxHeight || !n.Loops.IsReducible(l.ID) || !isWanted(l) || !canFunnel(f, l.Header) {
			continue
		}
		isInside := func(e ir.Edge) bool { return e.Block < known && n.Contains(l, e.Block) }
		n.funnel(l.Header, isInside, func(latch ir.Block) bool { return n.Of(latch) == l })
		isOutside := func(e ir.Edge) bool { return e.Block < known && !n.Contains(l, e.Block) }
		n.funnel(l.Header, isOutside, func(preheader ir.Block) bool { return f.Op(f.Terminator(preheader)) == ir.OpBr })
	}
	return ir.Block(f.NumBlocks()) > known
}

// canFunnel reports whether the edges into b can be led through another block.
func canFunnel(f *ir.Func, b ir.Block) bool {
	isFixed := func(e ir.Edge) bool {
		op := f.Op(f.Terminator(e.Block))
		return op != ir.OpBr && op != ir.OpCondBr && op != ir.OpSwitch && op != ir.OpInvoke
	}
	return !f.Op(f.FirstNonPhi(b)).IsPad() && f.Block(b).Taken == 0 && !slices.ContainsFunc(f.Block(b).Preds, isFixed)
}

// funnel leads the chosen edges into a block through a new one, unless there is just one, from a block that will do.
func (n *Forest) funnel(to ir.Block, isChosen func(ir.Edge) bool, willDo func(ir.Block) bool) {
	f := n.F
	n.chosen = n.chosen[:0]
	for i, e := range f.Block(to).Preds {
		if isChosen(e) {
			n.chosen = append(n.chosen, ir.Edge{Block: e.Block, Index: uint32(i)})
		}
	}
	if len(n.chosen) == 1 {
		if e := f.Block(to).Preds[n.chosen[0].Index]; !willDo(e.Block) {
			f.SplitEdge(e.Block, int(e.Index))
		}
		return
	}
	slices.Reverse(n.chosen) // so that removing one moves none of the rest
	b := ir.Builder{Func: f, At: f.AppendBlock(), Origin: f.Node(f.Terminator(n.chosen[0].Block)).Origin}
	for phi := range f.Phis(to) {
		joined := f.Arg(phi, int(n.chosen[0].Index))
		if slices.ContainsFunc(n.chosen, func(e ir.Edge) bool { return f.Arg(phi, int(e.Index)) != joined }) {
			joined = b.Emit(ir.OpPhi, f.Type(phi), 0)
			for _, e := range n.chosen {
				f.AppendArg(joined, f.Arg(phi, int(e.Index)))
			}
		}
		f.AppendArg(phi, joined)
	}
	for _, e := range n.chosen {
		if origin := f.Node(f.Terminator(e.Block)).Origin; f.Sites[origin].Loop != 0 && n.Loops.Of(e.Block) == n.Loops.Of(to) {
			b.Origin = origin
		}
	}
	b.Jump(to)
	for _, e := range n.chosen {
		f.RedirectEdge(e.Block, int(f.Block(to).Preds[e.Index].Index), b.At)
	}
}
