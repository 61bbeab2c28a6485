// Package regalloc gives virtual registers physical ones.
//
// The steps, each in a file of its own:
//
//  1. mention: one scan lists what each operand asks of a register, and reserves the fixed ones.
//  2. liveness: each SSA value gets its spans, the stretches of code in which it is needed. In a huge
//     function some get only a coarse bound, and keep to memory between blocks.
//  3. coalesce: values joined by phis and ties become one web, unless they overlap.
//  4. assign, queue: each web starts as one bundle. A bundle takes a free register or evicts lighter ones.
//  5. split, region, wrap: a bundle that gets nothing is cut into smaller ones, which try again. Wherever
//     no bundle of a web has a register, the web is in its slot, or is a constant to be made afresh.
//  6. spill, connect: slots are shared out, and moves join the pieces of each value.
//  7. edges, rewrite, moves: the code is written out with its registers and moves.
//  8. prune: moves of what is already in place are dropped.
//
// A fixed or tied operand never constrains a value. The value may be anywhere, and a move just
// beside the instruction brings it to the register; hints make most such moves vanish. So the only
// demand that can fail is that of one instruction for more registers than there are.
//
// Code that is not to be optimised takes none of these steps, but the single pass in sweep, unless
// that finds it too hard.
//
// check holds a symbolic checker, which uses none of the allocator's results but the code itself.
package regalloc

import (
	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
)

// Allocator is a worker's memory for allocation.
type Allocator struct {
	f        *mir.Func
	machine  *mir.Machine
	optimize bool

	classes    []class // by mir.Class
	classesFor classesKey

	blocks   []block    // by mir.BlockID
	instrs   []instr    // like Func.Instrs, and one more
	values   []value    // by mir.VReg
	defined  []mir.VReg // in the order of the code
	mentions []mention
	preds    []mir.BlockID
	numEdges int
	density  float32 // the mean weight of the blocks, for each point of an instruction

	spans []span      // windows of these belong to values and bundles
	uses  []mentionID // likewise, to bundles

	liveness
	affinities []mir.Key
	choices    []mentionID
	occupancy
	assignment
	splitter
	regions
	spiller
	mover
	edges
	sweeper
	out []mir.Instr

	pruner  pruner
	checker checker
	inboxes []mir.VReg // by phi; see EliminatePhis
}

// A point is a moment in the code. Each instruction has four, and moves happen only just before
// its gap point and just before its use point.
type point uint32

const (
	gapPoint     point = iota // phis and fixed results are in place; fixed and tied uses are fetched from here
	usePoint                  // uses are read and early definitions written
	clobberPoint              // clobbers are destroyed
	defPoint                  // definitions are written
	pointsPerInstr
)

func pointOf(instr uint32) point { return point(instr) * pointsPerInstr }
func (p point) instr() uint32    { return uint32(p / pointsPerInstr) }
func (p point) phase() point     { return p % pointsPerInstr }
func (p point) gap() point       { return p - p.phase() }
func (p point) nextGap() point   { return p.gap() + pointsPerInstr }

// nextSite returns the first point after p before which moves can happen.
func (p point) nextSite() point {
	if p.phase() == gapPoint {
		return p + usePoint
	}
	return p.nextGap()
}

// span is the points from one up to, but not including, another.
type span struct{ from, to point }

// window is a part of one of the Allocator's slices.
type window struct{ start, end uint32 }

func (w window) len() int { return int(w.end - w.start) }

// tail returns the window of everything appended to s since it had the given length.
func tail[T any](s []T, start int) window { return window{uint32(start), uint32(len(s))} }

// class is a register class, as the current function may use it.
type class struct {
	order        []mir.PReg // those that cost nothing to use come first
	allowed      mir.RegSet
	callsClobber mir.RegSet
	size         int
	used         bool // some value has it
}

// classesKey is all that the classes depend on. Most functions share it.
type classesKey struct {
	machine               *mir.Machine
	reserved, calleeSaved mir.RegSet
}

type block struct {
	span
	weight    float32 // the cost of one instruction here
	preds     window  // of Allocator.preds
	firstEdge uint32  // the number of the edge to Succs[0]
}

type instr struct {
	block       mir.BlockID
	mentionsEnd mentionID
	calls       uint32 // how many calls come before it
}

// sizeWeight is what an instruction costs, beside the entry block's 1, even if it never runs.
const sizeWeight = 1.0 / 64

// Run allocates f's registers. With verify, the symbolic checker then proves the result.
func (a *Allocator) Run(f *mir.Func, machine *mir.Machine, optimize, verify bool) {
	if verify {
		a.checker.record(f, machine)
	}
	a.f, a.machine, a.optimize = f, machine, optimize
	a.describeClasses()
	if optimize || !a.sweep() {
		a.allocate()
	}
	if verify {
		if err := a.checker.check(); err != nil {
			panic(err)
		}
	}
}

func (a *Allocator) allocate() {
	a.begin()
	a.findMentions()
	a.findSpans()
	a.coalesce()
	a.assignAll()
	a.spill()
	a.resolvePhis()
	a.rewrite()
	if a.optimize && !a.f.ReturnsTwice {
		a.pruner.run(a.f, a.machine)
	}
}

func (a *Allocator) begin() {
	f := a.f
	a.spans, a.uses, a.preds = a.spans[:0], a.uses[:0], a.preds[:0]
	a.blocks, a.numEdges, a.density = a.blocks[:0], 0, 0
	for i := range f.Blocks {
		b := &f.Blocks[i]
		start := len(a.preds)
		for _, e := range b.Preds {
			a.preds = append(a.preds, e.Block)
		}
		a.blocks = append(a.blocks, block{span{pointOf(b.Start), pointOf(b.End)}, b.Frequency + sizeWeight, tail(a.preds, start), uint32(a.numEdges)})
		a.numEdges += len(b.Succs)
		a.density += a.blocks[i].weight / float32(len(f.Blocks)*int(pointsPerInstr))
	}
	a.resetOccupancy()
}

func (a *Allocator) describeClasses() {
	key := classesKey{a.machine, a.f.Reserved, a.f.CalleeSaved}
	if a.classesFor == key {
		return
	}
	a.classesFor = key
	a.classes = ir.Extended(a.classes, len(a.machine.Classes))[:len(a.machine.Classes)]
	for i := range a.classes {
		c, info := &a.classes[i], &a.machine.Classes[i]
		c.order, c.callsClobber, c.size = c.order[:0], info.CallsClobber, info.Size
		c.allowed = mir.SetOf(info.Order...) &^ a.f.Reserved
		for _, group := range [...]mir.RegSet{c.allowed &^ a.f.CalleeSaved, c.allowed & a.f.CalleeSaved} {
			for _, r := range info.Order {
				if group.Has(r) {
					c.order = append(c.order, r)
				}
			}
		}
	}
}

func (a *Allocator) spansOf(w window) []span { return a.spans[w.start:w.end] }

func (a *Allocator) predsOf(b *block) []mir.BlockID { return a.preds[b.preds.start:b.preds.end] }

func (a *Allocator) blockAt(p point) mir.BlockID { return a.instrs[p.instr()].block }

// edgeWeight returns the cost of one instruction on the way from b to its i-th successor.
func (a *Allocator) edgeWeight(b mir.BlockID, i uint32) float32 {
	block := &a.f.Blocks[b]
	return block.Frequency*block.Succs[i].Probability + sizeWeight
}

// isCritical reports whether moves on an edge need a block, and so a jump, of their own.
func (a *Allocator) isCritical(b mir.BlockID, i uint32) bool {
	return len(a.f.Blocks[a.f.Blocks[b].Succs[i].Block].Preds) > 1 && a.f.Terminator(b).Op != mir.Jump
}

// refuse reports an instruction, in practice inline assembly, whose operands cannot be satisfied.
func (a *Allocator) refuse(at point, format string, args ...any) {
	panic(a.f.DAG.Errorf(a.f.Instrs[at.instr()].Origin, format, args...))
}
