package analysis

import "github.com/gollc/gollc/internal/ir"

// Loop names a loop. Loops are numbered from 1, and an inner loop comes before its parent.
type Loop uint32

// NoLoop stands for the function as a whole.
const NoLoop Loop = 0

// Loops is the forest of a function's loops. Every cycle lies in a loop, irreducible ones too.
// The header of a loop dominates its blocks only if [Loops.IsReducible] says so, but the header's
// immediate dominator always does.
type Loops struct {
	of      []Loop // by Block: the innermost
	loops   []loopData
	entries []ir.Block // sources of edges that enter a loop elsewhere than at its header
	work    []ir.Block
}

type loopData struct {
	header               ir.Block
	parent               Loop
	outermost            Loop // found so far; a union-find link
	depth                uint32
	first, size, next    uint32 // it and its descendants have the numbers [first, first+size)
	entryStart, entryEnd uint32 // a window of Loops.entries
}

func (l *Loops) reset(f *ir.Func) {
	l.of = ir.Cleared(l.of, f.NumBlocks())
	l.loops, l.entries = append(l.loops[:0], loopData{size: 1, next: 1}), l.entries[:0]
}

// Compute finds the loops of f.
func (l *Loops) Compute(f *ir.Func, d *Dominators) {
	l.reset(f)
	for v := len(d.search) - 1; v > 0; v-- {
		header := d.search[v].block
		for _, e := range f.Block(header).Preds {
			if d.descends(e.Block, header) {
				l.work = append(l.work, e.Block)
			}
		}
		if len(l.work) > 0 {
			l.collect(f, d, header)
		}
	}
	for i := 1; i < len(l.loops); i++ {
		l.loops[l.loops[i].parent].size += l.loops[i].size
	}
	for i := len(l.loops) - 1; i > 0; i-- {
		loop := &l.loops[i]
		parent := &l.loops[loop.parent]
		loop.depth, loop.first, loop.next = parent.depth+1, parent.next, parent.next+1
		parent.next += loop.size
	}
}

// collect makes a loop by walking back from the latches in l.work, stepping over inner loops.
func (l *Loops) collect(f *ir.Func, d *Dominators, header ir.Block) {
	loop := Loop(len(l.loops))
	l.loops = append(l.loops, loopData{header: header, outermost: loop, size: 1, entryStart: uint32(len(l.entries))})
	l.of[header] = loop
	for len(l.work) > 0 {
		b := l.work[len(l.work)-1]
		l.work = l.work[:len(l.work)-1]
		if !d.descends(b, header) {
			if d.Reachable(b) {
				l.entries = append(l.entries, b)
			}
			continue
		}
		switch inner := l.outermost(l.of[b]); inner {
		case loop:
			continue
		case NoLoop:
			l.of[b] = loop
		default:
			data := &l.loops[inner]
			data.parent, data.outermost = loop, loop
			l.work = append(l.work, l.entries[data.entryStart:data.entryEnd]...)
			b = data.header
		}
		for _, e := range f.Block(b).Preds {
			l.work = append(l.work, e.Block)
		}
	}
	l.loops[loop].entryEnd = uint32(len(l.entries))
}

func (l *Loops) outermost(loop Loop) Loop {
	for data := &l.loops[loop]; data.outermost != loop; data = &l.loops[loop] {
		data.outermost = l.loops[data.outermost].outermost
		loop = data.outermost
	}
	return loop
}

// Count returns the number of loops, which is also the last Loop.
func (l *Loops) Count() int { return len(l.loops) - 1 }

// Of returns the innermost loop that holds b, or NoLoop.
func (l *Loops) Of(b ir.Block) Loop { return l.of[b] }

// Depth returns the number of loops that hold b.
func (l *Loops) Depth(b ir.Block) int { return int(l.loops[l.of[b]].depth) }

// Header returns the first block of a loop in reverse postorder.
func (l *Loops) Header(loop Loop) ir.Block { return l.loops[loop].header }

// IsHeader reports whether b is the header of a loop.
func (l *Loops) IsHeader(b ir.Block) bool { return l.loops[l.of[b]].header == b }

// Parent returns the loop directly around a loop, or NoLoop.
func (l *Loops) Parent(loop Loop) Loop { return l.loops[loop].parent }

// IsReducible reports whether a loop is entered only at its header.
func (l *Loops) IsReducible(loop Loop) bool {
	return l.loops[loop].entryStart == l.loops[loop].entryEnd
}

// Contains reports whether b lies in a loop, at any depth. NoLoop contains every block.
func (l *Loops) Contains(loop Loop, b ir.Block) bool {
	outer := &l.loops[loop]
	return l.loops[l.of[b]].first-outer.first < outer.size
}

// Adopt makes the blocks that f has gained count as those of a loop.
func (l *Loops) Adopt(f *ir.Func, loop Loop) {
	for len(l.of) < f.NumBlocks() {
		l.of = append(l.of, loop)
	}
}
