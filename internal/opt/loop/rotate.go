package loop

import (
	"slices"

	"github.com/gollc/gollc/internal/analysis/nest"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/opt/edit"
)

// maxRotatedSize bounds the header that is copied.
const maxRotatedSize = 16

// rotateLoops moves the test at the top of each loop to its bottom, leaving a copy as a guard. The loop
// then takes one branch a trip, and its body is sure to run once it is entered.
func (o *Optimizer) rotateLoops(hoistsFirst bool) (changed bool) {
	o.listTodo()
	o.todo = slices.DeleteFunc(o.todo, func(l *nest.Loop) bool { return !o.canRotate(l) })
	if hoistsFirst { // so that the guard and the test share their limit
		for _, l := range o.todo {
			o.hoist(l, l.Blocks[:1])
		}
	}
	for _, l := range o.todo {
		if o.fire(rotateLoop, o.F.Terminator(l.Header)) {
			o.rotate(l)
			changed = true
		}
	}
	return changed
}

func (o *Optimizer) canRotate(l *nest.Loop) bool {
	f := o.F
	if len(l.Tests) == 0 || l.Tests[0].Block != l.Header || l.Header == l.Latch {
		return false
	}
	// A latch that tests already will do, unless it only checks for an error.
	if last := l.Tests[len(l.Tests)-1]; last.Block == l.Latch && (!isDeadEnd(f, o.targetOf(last)) || isDeadEnd(f, o.targetOf(l.Tests[0]))) {
		return false
	}
	room := maxRotatedSize
	if f.Global.Attrs.Has(ir.AttrMinSize) {
		room = 2
	}
	for v := range f.Instrs(l.Header) {
		if room -= nest.SizeOf(f, v); room < 0 || !edit.CanCopy(f, v) {
			return false
		}
	}
	return true
}

func (o *Optimizer) rotate(l *nest.Loop) {
	f := o.F
	if stay := 1 - int(l.Tests[0].Index); len(f.Block(f.Succ(l.Header, stay)).Preds) > 1 {
		f.SplitEdge(l.Header, stay) // the new header must not be another loop's
	}
	o.copier.ForEdge(f, l.Blocks[:1], l.Entry)
	if hints := f.Sites[f.Node(f.Terminator(l.Latch)).Origin].Loop; hints != 0 {
		setHints(f, l.Latch, 0)
		setHints(f, l.Header, hints)
	}
}

func setHints(f *ir.Func, latch ir.Block, hints ir.MD) {
	branch := f.Node(f.Terminator(latch))
	site := f.Sites[branch.Origin]
	site.Loop = hints
	branch.Origin = f.NewSite(site)
}
