// Package nest describes each loop of a function as the loop passes need it: its ways in, round and
// out, its blocks, what it contains, and what its llvm.loop metadata asks for.
//
// Only regular loops are described in full. A regular loop has a preheader and one latch, and is near
// the bottom of its nest, so that walking the blocks of all regular loops takes linear time.
//
// A pass may go on using a [Forest] while it changes the edges of loops, if it takes them in the order of
// [Forest.Regular] and reports each with [Forest.Changed]. What dominates a loop comes later in that
// order, so the dominator tree above the loop in hand is still true.
package nest

import (
	"iter"
	"slices"

	"github.com/gollc/gollc/internal/analysis"
	"github.com/gollc/gollc/internal/ir"
)

// MaxHeight bounds the levels of loops inside a regular loop.
const MaxHeight = 7

// maxTests bounds the exits of one loop that are counted.
const maxTests = 8

// Loop is one loop. Unless it is regular, only ID, Parent, Header, Height and Blocks are set.
type Loop struct {
	ID     analysis.Loop
	Parent *Loop // or nil
	Height int   // 0 for an innermost loop

	Header, Preheader, Latch ir.Block
	Entry, Back              int // the header's two predecessors

	// Blocks includes those of inner loops. Each comes after its predecessors, but for back edges.
	Blocks []ir.Block
	// Exits are the edges that leave the loop, each as a block inside and an index into its Succs.
	Exits []ir.Edge
	// Tests are those of Exits that are conditional branches which each trip passes, the first first.
	Tests []ir.Edge

	Contents
	Size int // instructions that become code

	// IsStale says that a pass has changed the edges of this loop or of one inside it.
	IsStale bool

	hints    Hints
	hasHints bool
	filled   int // of Blocks
	total    int // of Blocks, once all are listed
}

// IsRegular reports whether the loop is described in full.
func (l *Loop) IsRegular() bool { return l.Latch != ir.NoBlock }

// Forest is a reusable description of a function's loops. Its zero value is ready.
type Forest struct {
	F *ir.Func
	// Flow's frequencies are left for those who need them to compute.
	*analysis.Flow

	loops  []Loop // by analysis.Loop
	blocks []ir.Block
	edges  []ir.Edge
	chosen []ir.Edge
	fields []ir.MDField
}

// Compute makes the loops of f regular where it can, describes them, and reports whether there are any.
func (n *Forest) Compute(f *ir.Func) bool {
	n.FindLoops(f)
	if !n.Outline(f, n.Flow) {
		return false
	}
	if n.Regularize(func(*Loop) bool { return true }) {
		n.FindLoops(f)
		n.Outline(f, n.Flow)
	}
	for l := range n.All() {
		n.summarize(l)
	}
	return true
}

// FindLoops computes only the dominators and loops of Flow.
func (n *Forest) FindLoops(f *ir.Func) {
	if n.Flow == nil {
		n.Flow = new(analysis.Flow)
	}
	n.Dominators.Compute(f)
	n.Loops.Compute(f, &n.Dominators)
}

// Outline is like Compute for a function or DAG whose flow is known, but changes nothing, and leaves out Contents and Size.
func (n *Forest) Outline(f *ir.Func, flow *analysis.Flow) bool {
	n.F, n.Flow = f, flow
	n.loops, n.edges = ir.Cleared(n.loops, n.Loops.Count()+1), n.edges[:0]
	if n.Loops.Count() == 0 {
		return false
	}
	n.listBlocks()
	for l := range n.All() {
		n.describe(l)
	}
	return true
}

// listBlocks sorts the blocks so that those of each loop stand together, in reverse postorder.
func (n *Forest) listBlocks() {
	for _, b := range n.Dominators.RPO {
		n.loops[n.Loops.Of(b)].total++
	}
	for id := analysis.Loop(1); int(id) < len(n.loops); id++ {
		l, parent := &n.loops[id], &n.loops[n.Loops.Parent(id)]
		l.ID, l.Header = id, n.Loops.Header(id)
		parent.total, parent.Height = parent.total+l.total, max(parent.Height, l.Height+1)
		if n.Loops.Parent(id) != analysis.NoLoop {
			l.Parent = parent
		}
	}
	n.blocks = ir.Cleared(n.blocks, len(n.Dominators.RPO))
	n.loops[0].Blocks = n.blocks
	for _, b := range n.Dominators.RPO {
		l := &n.loops[n.Loops.Of(b)]
		if l.Header == b {
			parent := &n.loops[n.Loops.Parent(l.ID)]
			l.Blocks = parent.Blocks[parent.filled:][:l.total:l.total]
			parent.filled += l.total
		}
		l.Blocks[l.filled] = b
		l.filled++
	}
}

func (n *Forest) describe(l *Loop) {
	f, preds := n.F, n.F.Block(l.Header).Preds
	if l.Height > MaxHeight || len(preds) != 2 || !n.Loops.IsReducible(l.ID) {
		return
	}
	l.Back = 1
	if n.Contains(l, preds[0].Block) {
		l.Entry, l.Back = 1, 0
	}
	preheader, latch := preds[l.Entry].Block, preds[l.Back].Block
	if f.Op(f.Terminator(preheader)) != ir.OpBr || n.Loops.Of(latch) != l.ID || f.Block(l.Header).Taken != 0 {
		return
	}
	l.Preheader, l.Latch = preheader, latch
	n.listExits(l)
	n.listTests(l)
}

func (n *Forest) listExits(l *Loop) {
	start := len(n.edges)
	for _, b := range l.Blocks {
		for i, e := range n.F.Block(b).Succs {
			if !n.Contains(l, e.Block) {
				n.edges = append(n.edges, ir.Edge{Block: b, Index: uint32(i)})
			}
		}
	}
	l.Exits = slices.Clip(n.edges[start:])
}

func (n *Forest) listTests(l *Loop) {
	start := len(n.edges)
	for _, e := range l.Exits {
		isTest := n.Loops.Of(e.Block) == l.ID && n.F.Op(n.F.Terminator(e.Block)) == ir.OpCondBr && n.Dominators.Dominates(e.Block, l.Latch)
		if isTest && (len(n.edges)-start < maxTests || e.Block == l.Latch) {
			n.edges = append(n.edges, e)
		}
	}
	l.Tests = slices.Clip(n.edges[start:])
}

// All yields every loop, inner ones before outer ones, and later ones before those that dominate them.
func (n *Forest) All() iter.Seq[*Loop] {
	return func(yield func(*Loop) bool) {
		for id := 1; id < len(n.loops); id++ {
			if !yield(&n.loops[id]) {
				return
			}
		}
	}
}

// Regular yields those of [Forest.All] that are regular and not stale.
func (n *Forest) Regular() iter.Seq[*Loop] {
	return func(yield func(*Loop) bool) {
		for id := 1; id < len(n.loops); id++ {
			if l := &n.loops[id]; l.IsRegular() && !l.IsStale && !yield(l) {
				return
			}
		}
	}
}

// Of returns the innermost loop that holds b, or nil.
func (n *Forest) Of(b ir.Block) *Loop {
	if id := n.Loops.Of(b); id != analysis.NoLoop {
		return &n.loops[id]
	}
	return nil
}

// Contains reports whether b lies in l.
func (n *Forest) Contains(l *Loop, b ir.Block) bool { return n.Loops.Contains(l.ID, b) }

// Defines reports whether v is an instruction of l.
func (n *Forest) Defines(l *Loop, v ir.Value) bool { return n.Loops.Contains(l.ID, n.F.Node(v).Block) }

// IsHeaderPhi reports whether v is a phi of l's header.
func (n *Forest) IsHeaderPhi(l *Loop, v ir.Value) bool {
	node := n.F.Node(v)
	return node.Op == ir.OpPhi && node.Block == l.Header
}

// IsInvariant reports whether v is the same on every trip, and could be computed before the loop.
func (n *Forest) IsInvariant(l *Loop, v ir.Value) bool {
	const maxVisits = 12
	budget := maxVisits
	return n.isInvariant(l, v, &budget)
}

func (n *Forest) isInvariant(l *Loop, v ir.Value, budget *int) bool {
	if !n.Defines(l, v) {
		return true
	}
	// Each run of a freeze may choose another value.
	if *budget--; *budget < 0 || !n.F.Op(v).IsPure() || n.F.Op(v) == ir.OpFreeze || !n.F.IsSpeculatable(v) {
		return false
	}
	for _, arg := range n.F.Args(v) {
		if !n.isInvariant(l, arg, budget) {
			return false
		}
	}
	return true
}

// Changed says that the edges of l have changed. The blocks made since count as those of its parent.
func (n *Forest) Changed(l *Loop) {
	n.Loops.Adopt(n.F, n.Loops.Parent(l.ID))
	for ; l != nil && !l.IsStale; l = l.Parent {
		l.IsStale = true
	}
}
