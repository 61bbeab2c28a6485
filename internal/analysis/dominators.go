package analysis

import (
	"slices"

	"github.com/gollc/gollc/internal/ir"
)

// Dominators is the dominator tree of a function, found by the Semi-NCA algorithm.
type Dominators struct {
	// RPO lists the reachable blocks in reverse postorder: each comes after its dominators.
	RPO []ir.Block

	graph    ir.Graph   // that it describes
	tree     []treeNode // by Block
	preorder []ir.Block
	search   []searchNode // by visit number
	path     []visit
}

// visit is a block's position in the depth-first search, from 1. Unreachable blocks have 0.
type visit uint32

type treeNode struct {
	idom        ir.Block
	placed      uint32 // of its descendants, so far
	visit       visit
	rpo, depth  uint32
	first, size uint32 // the subtree is preorder[first:first+size]
}

type searchNode struct {
	block    ir.Block
	untried  uint32 // of its successors
	last     visit  // the last of its descendants in the search
	idom     visit  // its parent in the search, until the dominator is known
	ancestor visit  // a link that path compression shortens
	semi     visit
	best     visit // the least semidominator between it and ancestor
}

// Compute finds the dominators of f. That costs nothing if no edge has changed since the last time.
func (d *Dominators) Compute(f *ir.Func) {
	if d.graph == f.Graph() {
		return
	}
	d.graph = f.Graph()
	d.tree = ir.Cleared(d.tree, f.NumBlocks())
	d.searchDepthFirst(f)
	d.findSemidominators(f)
	for v := 2; v < len(d.search); v++ {
		n := &d.search[v]
		for n.idom > n.semi {
			n.idom = d.search[n.idom].idom
		}
		d.tree[n.block].idom = d.search[n.idom].block
	}
	d.numberTree()
}

// searchDepthFirst tries the last successor first, which keeps RPO close to source order.
func (d *Dominators) searchDepthFirst(f *ir.Func) {
	tree, search, rpo := d.tree, ir.WithRoom(d.search[:0], f.NumBlocks())[:2], ir.WithRoom(d.RPO[:0], f.NumBlocks())
	at, succs := visit(1), f.Block(f.Entry()).Succs
	tree[f.Entry()].visit, search[0], search[at] = at, searchNode{}, searchNode{block: f.Entry()}
	for at != 0 {
		if len(succs) == 0 {
			n := &search[at]
			n.last, rpo, at = visit(len(search)-1), append(rpo, n.block), n.idom
			succs = f.Block(search[at].block).Succs[:search[at].untried]
			continue
		}
		succ := succs[len(succs)-1].Block
		succs = succs[:len(succs)-1]
		if tree[succ].visit == 0 {
			search[at].untried = uint32(len(succs))
			search = append(search, searchNode{block: succ, idom: at, ancestor: at})
			at, succs = visit(len(search)-1), f.Block(succ).Succs
			tree[succ].visit = at
		}
	}
	slices.Reverse(rpo)
	d.search, d.RPO = search, rpo
}

func (d *Dominators) findSemidominators(f *ir.Func) {
	for v := visit(len(d.search) - 1); v > 1; v-- {
		n := &d.search[v]
		n.semi = n.idom
		for _, e := range f.Block(n.block).Preds {
			if pred := d.tree[e.Block].visit; pred > v {
				n.semi = min(n.semi, d.leastSemi(pred, v))
			} else if pred != 0 {
				n.semi = min(n.semi, pred)
			}
		}
		n.best = n.semi
	}
}

// leastSemi returns the least semidominator among v and those of its ancestors that come after limit.
func (d *Dominators) leastSemi(v, limit visit) visit {
	if d.search[v].ancestor <= limit {
		return d.search[v].best
	}
	d.path = d.path[:0]
	for at := v; d.search[at].ancestor > limit; at = d.search[at].ancestor {
		d.path = append(d.path, at)
	}
	for _, at := range slices.Backward(d.path) {
		n := &d.search[at]
		above := &d.search[n.ancestor]
		n.best, n.ancestor = min(n.best, above.best), above.ancestor
	}
	return d.search[v].best
}

// numberTree places each block in the preorder, with the children of a block in reverse postorder.
func (d *Dominators) numberTree() {
	tree := d.tree
	for i, b := range slices.Backward(d.RPO) {
		n := &tree[b]
		n.rpo, n.size = uint32(i), n.size+1
		if i > 0 {
			tree[n.idom].size += n.size
		}
	}
	d.preorder = append(d.preorder[:0], d.RPO...)
	for _, b := range d.RPO[1:] {
		n := &tree[b]
		parent := &tree[n.idom]
		n.first, n.depth = parent.first+1+parent.placed, parent.depth+1
		d.preorder[n.first], parent.placed = b, parent.placed+n.size
	}
}

// Reachable reports whether a path leads from the entry to b.
func (d *Dominators) Reachable(b ir.Block) bool { return d.tree[b].visit != 0 }

// Dominates reports whether every path from the entry to b passes through a. A block dominates
// itself, and every block dominates an unreachable one.
func (d *Dominators) Dominates(a, b ir.Block) bool {
	above, below := &d.tree[a], &d.tree[b]
	return below.first-above.first < above.size || below.visit == 0
}

// Idom returns b's immediate dominator: NoBlock for the entry and for unreachable blocks.
func (d *Dominators) Idom(b ir.Block) ir.Block { return d.tree[b].idom }

// Depth returns b's distance from the entry in the tree.
func (d *Dominators) Depth(b ir.Block) int { return int(d.tree[b].depth) }

// RPOIndex returns the position of a reachable block in RPO.
func (d *Dominators) RPOIndex(b ir.Block) int { return int(d.tree[b].rpo) }

// Preorder lists the reachable blocks so that each is followed directly by all that it dominates.
func (d *Dominators) Preorder() []ir.Block { return d.preorder }

// PreorderIndex returns the position of a reachable block in [Dominators.Preorder].
func (d *Dominators) PreorderIndex(b ir.Block) int { return int(d.tree[b].first) }

// Subtree lists, in preorder, the blocks that a reachable block dominates.
func (d *Dominators) Subtree(b ir.Block) []ir.Block {
	return d.preorder[d.tree[b].first:][:d.tree[b].size]
}

// Common returns the nearest block that dominates both of two reachable blocks.
func (d *Dominators) Common(a, b ir.Block) ir.Block {
	if d.tree[a].depth > d.tree[b].depth {
		a, b = b, a
	}
	for !d.Dominates(a, b) {
		a = d.tree[a].idom
	}
	return a
}

// descends reports whether the depth-first search reached b by way of a.
func (d *Dominators) descends(b, a ir.Block) bool {
	first, v := d.tree[a].visit, d.tree[b].visit
	return first <= v && v <= d.search[first].last
}
