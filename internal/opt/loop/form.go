package loop

import (
	"iter"

	"github.com/gollc/gollc/internal/analysis/nest"
	"github.com/gollc/gollc/internal/analysis/recurrence"
	"github.com/gollc/gollc/internal/ir"
)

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

// latchTest returns the comparison that l's latch branches on, if arithmetic counts it; or nil.
func (c *Context) latchTest(l *nest.Loop) *recurrence.Test {
	branch := c.F.Terminator(l.Latch)
	if c.F.Op(branch) != ir.OpCondBr {
		return nil
	}
	tests := c.Recurrences.Trips(l).Tests
	if last := len(tests) - 1; last >= 0 && tests[last].Exit.Block == l.Latch && tests[last].Compare == c.F.Arg(branch, 0) && tests[last].BitCount == ir.OpInvalid {
		return &tests[last]
	}
	return nil
}

// isDeadEnd reports whether a block ends the program or throws, as a failed check does.
func isDeadEnd(f *ir.Func, b ir.Block) bool {
	last := f.Terminator(b)
	return f.Op(last) == ir.OpUnreachable || f.Op(last) == ir.OpInvoke && f.Call(last).Has(ir.AttrNoReturn)
}

func (c *Context) targetOf(exit ir.Edge) ir.Block { return c.F.Succ(exit.Block, int(exit.Index)) }

// canCopy reports whether a loop may be copied, if all threads go to the same copy.
func canCopy(l *nest.Loop) bool { return !l.Has(nest.Unique | nest.Allocates) }
