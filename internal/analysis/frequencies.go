package analysis

import (
	"slices"

	"github.com/gollc/gollc/internal/ir"
)

// Bounds that keep frequencies, and their sums and products, well inside a float32.
const (
	maxTrips      = 4096    // of a loop that seems never to end
	deepFrequency = 1 << 30 // beyond this, a further loop only doubles the frequency
	maxFrequency  = 1 << 50
	minFrequency  = 1.0 / (1 << 40)
)

// Frequencies estimates how often each block runs for one call of the function.
//
// From the innermost loop outwards, a unit of mass enters the header and flows along the edges.
// The share that leaves gives the loop's trip count, and the loop then acts in its parent as one
// block with several exits.
type Frequencies struct {
	blocks        []blockFlow // by Block
	loops         []loopFlow  // by Loop
	probabilities []float32
	exits         []exit
	hasColdCode   bool // some block may have a landing pad, or a call that is cold or never returns
}

type blockFlow struct {
	mass   float32  // relative to the header of its loop; in the end, its frequency
	warmth float32  // see [warmthOf]
	edges  uint32   // where its edges start in probabilities
	next   ir.Block // the next member of the same loop; a header is a member of the parent
}

type loopFlow struct {
	members            ir.Block // in reverse postorder, without the header
	mass               float32  // that enters it from its parent; in the end, its header's frequency
	trips              float32
	exitStart, exitEnd uint32 // a window of exits, whose masses add up to 1
}

type exit struct {
	to   ir.Block
	mass float32
}

// Compute estimates the frequencies of f.
func (q *Frequencies) Compute(f *ir.Func, d *Dominators, l *Loops) {
	q.blocks = ir.Cleared(q.blocks, f.NumBlocks())
	q.loops = ir.Cleared(q.loops, l.Count()+1)
	q.probabilities, q.exits = q.probabilities[:0], q.exits[:0]
	q.hasColdCode = f.MayContain(ir.OpLandingPad) || f.HasCallWith(ir.AttrNoReturn|ir.AttrCold)
	for _, b := range slices.Backward(d.RPO) {
		q.blocks[b].warmth = q.warmthOf(f, b)
		owner := l.Of(b)
		if l.IsHeader(b) {
			owner = l.Parent(owner)
		}
		q.blocks[b].next, q.loops[owner].members = q.loops[owner].members, b
	}
	for _, b := range f.Order {
		q.estimateEdges(f, l, b)
	}

	for loop := Loop(1); int(loop) <= l.Count(); loop++ {
		q.solveLoop(f, l, loop)
	}
	q.flow(l, NoLoop, f.Entry(), 1)
	q.spreadMembers(f, l, NoLoop)

	q.loops[NoLoop].mass = 1
	for loop := Loop(l.Count()); loop != NoLoop; loop-- {
		flow := &q.loops[loop]
		entries := max(flow.mass*q.loops[l.Parent(loop)].mass, minFrequency)
		if entries > deepFrequency {
			flow.trips = min(flow.trips, 2)
		}
		flow.mass = min(entries*flow.trips, maxFrequency)
	}
	for _, b := range f.Order {
		q.blocks[b].mass = max(q.blocks[b].mass*q.loops[l.Of(b)].mass, minFrequency)
	}
}

func (q *Frequencies) solveLoop(f *ir.Func, l *Loops, loop Loop) {
	flow, header := &q.loops[loop], l.Header(loop)
	flow.exitStart = uint32(len(q.exits))
	q.blocks[header].mass = 1
	q.spreadBlock(f, l, header)
	q.spreadMembers(f, l, loop)
	flow.exitEnd = uint32(len(q.exits))

	exits := q.exits[flow.exitStart:]
	var leaving float32
	for _, e := range exits {
		leaving += e.mass
	}
	for i := range exits {
		exits[i].mass /= leaving
	}
	flow.trips = 1 / max(leaving, 1.0/maxTrips)
}

func (q *Frequencies) spreadMembers(f *ir.Func, l *Loops, loop Loop) {
	for b := q.loops[loop].members; b != ir.NoBlock; b = q.blocks[b].next {
		if l.Of(b) == loop {
			q.spreadBlock(f, l, b)
			continue
		}
		inner := &q.loops[l.Of(b)]
		for _, e := range q.exits[inner.exitStart:inner.exitEnd] {
			q.flow(l, loop, e.to, inner.mass*e.mass)
		}
	}
}

func (q *Frequencies) spreadBlock(f *ir.Func, l *Loops, b ir.Block) {
	for i, e := range f.Block(b).Succs {
		q.flow(l, l.Of(b), e.Block, q.blocks[b].mass*q.Probability(b, i))
	}
}

// flow sends mass from somewhere in loop to a block.
func (q *Frequencies) flow(l *Loops, loop Loop, to ir.Block, mass float32) {
	mass = max(mass, minFrequency)
	switch inner := l.Of(to); {
	case to == l.Header(loop):
	case inner == loop:
		q.blocks[to].mass += mass
	case !l.Contains(loop, to):
		q.exits = append(q.exits, exit{to, mass})
	default:
		// A side entry into an irreducible loop counts as an entry at its header.
		for l.Parent(inner) != loop {
			inner = l.Parent(inner)
		}
		q.loops[inner].mass += mass
	}
}

// Of returns how often b runs, where the entry runs once. It is positive and finite.
func (q *Frequencies) Of(b ir.Block) float32 { return q.blocks[b].mass }

// Probability returns the chance that b leaves by its i-th edge.
func (q *Frequencies) Probability(b ir.Block, i int) float32 {
	return q.probabilities[int(q.blocks[b].edges)+i]
}
