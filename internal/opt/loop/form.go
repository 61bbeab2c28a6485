package loop

import (
	"iter"
	"slices"

	"github.com/gollc/gollc/internal/analysis/nest"
	"github.com/gollc/gollc/internal/analysis/recurrence"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/opt/edit"
)

// regularize gives loops a preheader and one latch, and reports whether it has added any.
func (c *Context) regularize() (changed bool) {
	f, known := c.F, ir.Block(c.F.NumBlocks())
	for l := range c.All() {
		if l.IsRegular() || l.Height > nest.MaxHeight || !c.Loops.IsReducible(l.ID) || !canFunnel(f, l.Header) {
			continue
		}
		isInside := func(e ir.Edge) bool { return e.Block < known && c.Contains(l, e.Block) }
		c.funnel(l.Header, isInside, func(latch ir.Block) bool { return c.Of(latch) == l })
		isOutside := func(e ir.Edge) bool { return e.Block < known && !c.Contains(l, e.Block) }
		c.funnel(l.Header, isOutside, func(preheader ir.Block) bool { return f.Op(f.Terminator(preheader)) == ir.OpBr })
	}
	return ir.Block(f.NumBlocks()) > known
}

func canFunnel(f *ir.Func, b ir.Block) bool {
	op := f.Op(f.FirstNonPhi(b))
	return op != ir.OpLandingPad && op != ir.OpCatchPad && op != ir.OpCleanupPad && op != ir.OpCatchSwitch && f.Block(b).Taken == 0 &&
		!slices.ContainsFunc(f.Block(b).Preds, func(e ir.Edge) bool { return !edit.CanRedirect(f, e.Block) })
}

// funnel leads the chosen edges into a block through a new one, unless there is just one, from a block that will do.
func (c *Context) funnel(to ir.Block, isChosen func(ir.Edge) bool, willDo func(ir.Block) bool) {
	f := c.F
	c.edges = c.edges[:0]
	for i, e := range f.Block(to).Preds {
		if isChosen(e) {
			c.edges = append(c.edges, ir.Edge{Block: e.Block, Index: uint32(i)})
		}
	}
	if len(c.edges) == 1 {
		if e := f.Block(to).Preds[c.edges[0].Index]; !willDo(e.Block) {
			f.SplitEdge(e.Block, int(e.Index))
		}
		return
	}
	slices.Reverse(c.edges) // so that removing one moves none of the rest
	b := ir.Builder{Func: f, At: f.AppendBlock(), Origin: f.Node(f.Terminator(c.edges[0].Block)).Origin}
	for phi := range f.Phis(to) {
		joined := f.Arg(phi, int(c.edges[0].Index))
		if slices.ContainsFunc(c.edges, func(e ir.Edge) bool { return f.Arg(phi, int(e.Index)) != joined }) {
			joined = b.Emit(ir.OpPhi, f.Type(phi), 0)
			for _, e := range c.edges {
				f.AppendArg(joined, f.Arg(phi, int(e.Index)))
			}
		}
		f.AppendArg(phi, joined)
	}
	for _, e := range c.edges {
		if origin := f.Node(f.Terminator(e.Block)).Origin; f.Sites[origin].Loop != 0 && c.Loops.Of(e.Block) == c.Loops.Of(to) {
			b.Origin = origin
		}
	}
	b.Jump(to)
	for _, e := range c.edges {
		f.RedirectEdge(e.Block, int(f.Block(to).Preds[e.Index].Index), b.At)
	}
}

// Instrs yields the instructions of l and of the loops inside it. The body may erase or move the current one.
func (c *Context) Instrs(l *nest.Loop) iter.Seq[ir.Value] {
	return func(yield func(ir.Value) bool) {
		for _, b := range l.Blocks {
			for v := range c.F.Instrs(b) {
				if !yield(v) {
					return
				}
			}
		}
	}
}

// Escapes reports whether an instruction of l has a user outside it.
func (c *Context) Escapes(l *nest.Loop, v ir.Value) bool {
	for user := range c.F.Uses(v) {
		if !c.Defines(l, user) {
			return true
		}
	}
	return false
}

// ReplaceOutside makes the users of v outside l, other than the replacement itself, use that instead.
func (c *Context) ReplaceOutside(l *nest.Loop, v, with ir.Value) {
	for user, i := range c.F.Uses(v) {
		if !c.Defines(l, user) && user != with {
			c.F.SetArg(user, i, with)
		}
	}
}

// RunsAlways reports whether a block runs on every trip that goes round l.
func (c *Context) RunsAlways(l *nest.Loop, b ir.Block) bool {
	return c.Dominators.Dominates(b, l.Latch)
}

// TestsAtLatch reports whether the only way out of l is a counted test at its end, and returns that.
func (c *Context) TestsAtLatch(l *nest.Loop) (*recurrence.Trips, bool) {
	if len(l.Exits) != 1 || l.Exits[0].Block != l.Latch {
		return nil, false
	}
	trips := c.Recurrences.Trips(l)
	return trips, trips.IsComplete
}

// isDeadEnd reports whether a block ends the program or throws, as a failed check does.
func isDeadEnd(f *ir.Func, b ir.Block) bool {
	last := f.Terminator(b)
	return f.Op(last) == ir.OpUnreachable || f.Op(last) == ir.OpInvoke && f.Call(last).Has(ir.AttrNoReturn)
}

func (c *Context) targetOf(exit ir.Edge) ir.Block { return c.F.Succ(exit.Block, int(exit.Index)) }

// canCopy reports whether a loop may be copied, if all threads go to the same copy.
func canCopy(l *nest.Loop) bool { return !l.Has(nest.Unique | nest.Allocates) }
