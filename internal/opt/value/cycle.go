package value

import (
	"slices"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/opt/edit"
)

// Limits on the search for loop variables that are always equal.
const (
	maxCyclePhis  = 24
	maxCyclePairs = 16
)

// cycles is the workspace of shareCycles.
type cycles struct {
	distinct []ir.Value    // the phis that are left
	pairs    [][2]ir.Value // that are taken to be equal
}

// shareCycles joins the phis of the block that start alike and change alike, which numbering cannot see:
//
//	a = phi(0, max(a, x)); b = phi(0, max(b, x))  =>  b is a
func (p *Pass) shareCycles() {
	p.distinct = p.distinct[:0]
	for phi := range p.Phis(p.block) {
		isTwin := func(earlier ir.Value) bool {
			p.pairs = p.pairs[:0]
			return p.staysEqual(earlier, phi)
		}
		if i := slices.IndexFunc(p.distinct, isTwin); i >= 0 && p.allow(shareCommon, phi) {
			for _, pair := range p.pairs {
				p.Merge(pair[0], pair[1])
			}
			edit.Replace(p.Func, phi, p.distinct[i])
		} else if p.distinct = append(p.distinct, phi); len(p.distinct) == maxCyclePhis {
			return
		}
	}
}

// staysEqual reports whether v and w are equal now, if every pair that it meets was equal before. They must
// share a block, so that they are computed on the same trips.
func (p *Pass) staysEqual(v, w ir.Value) bool {
	if v == w || slices.Contains(p.pairs, [2]ir.Value{v, w}) {
		return true
	}
	n := p.Node(v)
	if n.Block == ir.NoBlock || n.Block != p.Node(w).Block || n.Op != ir.OpPhi && !n.Op.IsPure() || n.Op == ir.OpAlloca || n.Op == ir.OpFreeze ||
		len(p.pairs) == maxCyclePairs || !p.CanMerge(v, w) {
		return false
	}
	p.pairs = append(p.pairs, [2]ir.Value{v, w})
	return slices.EqualFunc(p.Args(v), p.Args(w), p.staysEqual)
}
