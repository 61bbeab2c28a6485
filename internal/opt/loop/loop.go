// Package loop holds the passes over scalar loops. [Optimizer.Run] simplifies them, and may be repeated
// after inlining. [Optimizer.Unroll] and [Optimizer.Finish] shape them for the machine, and come last.
//
// Each round of Run analyses the function once and then takes every loop through a few phases. A loop
// whose edges change waits for the next round, as do those around it; one that comes through unchanged is
// not looked at again. The rounds are few, and copying has a budget, so the time is linear.
package loop

import (
	"slices"

	"github.com/gollc/gollc/internal/analysis/alias"
	"github.com/gollc/gollc/internal/analysis/nest"
	"github.com/gollc/gollc/internal/analysis/recurrence"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/opt/cost"
	"github.com/gollc/gollc/internal/opt/edit"
	"github.com/gollc/gollc/internal/rewrite"
)

// The names of the package's rewrites.
const (
	rotateLoop      rewrite.Name = "rotate-loop"
	hoistInvariant  rewrite.Name = "hoist-invariant"
	mergeBounds     rewrite.Name = "merge-bounds"
	sinkFromLoop    rewrite.Name = "sink-from-loop"
	promoteMemory   rewrite.Name = "promote-memory"
	carryValue      rewrite.Name = "carry-value"
	decideByCounter rewrite.Name = "decide-by-counter"
	proveNoWrap     rewrite.Name = "prove-no-wrap"
	widenCounter    rewrite.Name = "widen-counter"
	mergeCounters   rewrite.Name = "merge-counters"
	exitValue       rewrite.Name = "exit-value"
	deleteLoop      rewrite.Name = "delete-loop"
	loopIdiom       rewrite.Name = "loop-idiom"
	unswitchExit    rewrite.Name = "unswitch-exit"
	unswitchLoop    rewrite.Name = "unswitch-loop"
	peelLoop        rewrite.Name = "peel-loop"
	unrollFully     rewrite.Name = "unroll-fully"
	unrollPartly    rewrite.Name = "unroll-partly"
	testForEquality rewrite.Name = "test-for-equality"
)

// Rewrites lists the names of the package's rewrites.
var Rewrites = []rewrite.Name{
	rotateLoop, hoistInvariant, mergeBounds, sinkFromLoop, promoteMemory, carryValue, decideByCounter, proveNoWrap, widenCounter, mergeCounters,
	exitValue, deleteLoop, loopIdiom, unswitchExit, unswitchLoop, peelLoop, unrollFully, unrollPartly, testForEquality,
}

// Passes is a set of the passes that [Optimizer.Run] makes.
type Passes uint8

// The passes.
const (
	Rotation Passes = 1 << iota
	Motion          // hoisting, sinking, and promotion of memory to registers
	Counters        // checks, widening, merging and exit values
	Deletion
	Idioms
	Unswitching
	Unrolling // in full where that lets other passes do more, and peeling

	All   = Rotation | Motion | Counters | Deletion | Idioms | Unswitching | Unrolling
	Quick = Rotation | Motion | Counters | Deletion
)

// Outcome says how much a pass has changed.
type Outcome uint8

// The outcomes, from the least.
const (
	Unchanged Outcome = iota
	Changed           // there may be instructions to fold
	Unrolled          // and addresses may have become constant, so that more can leave memory
)

// maxRounds lets a nest of this depth be unrolled.
const maxRounds = 6

// Context is what the passes over loops, and the vectoriser, know of the function in hand.
type Context struct {
	// Control counts, explains and disables rewrites. It may be nil.
	Control *rewrite.Control
	// Costs describes the target. Without it, [cost.Generic] does.
	Costs cost.Reader

	nest.Forest
	Model       cost.Model
	Recurrences recurrence.Analysis
	Aliases     alias.Analysis

	oldBlocks int
	marks     []mark // by Block, of headers
	dead      []ir.Value
}

// mark is what passes remember about a loop.
type mark uint8

const (
	settled    mark = 1 << iota // Run has nothing more to do
	peeled                      // once is enough
	unswitched                  // likewise
	setsUp                      // it holds the set-up of a loop that has been given its last shape
	finished                    // it is the result of vectorising or partial unrolling
)

// Optimizer is a worker's reusable workspace.
type Optimizer struct {
	Context
	// Tidy folds constant branches, merges blocks, and removes trivial phis. Sweep removes dead code.
	Tidy  func(*ir.Func) bool
	Sweep func(*ir.Func)
	// Observe is told of each pass as its part of a round ends.
	Observe func(Passes)

	outcome Outcome
	budget  int // instructions that copying may still add
	copier  edit.Copier
	todo    []*nest.Loop
	values  []ir.Value

	hasFrequencies bool
	mover
	unroller
	fills []fill
}

// Begin starts on a function, and reports whether it has loops.
func (c *Context) Begin(f *ir.Func) bool {
	c.Enter(f)
	return mayLoop(f) && c.Analyze()
}

// Enter is like [Context.Begin], but does not look for loops.
func (c *Context) Enter(f *ir.Func) {
	c.F, c.marks, c.oldBlocks = f, c.marks[:0], f.NumBlocks()
	if c.Costs == nil {
		c.Costs = cost.Generic
	}
	c.Model = c.Costs(f.Global.Attrs)
}

// mayLoop is a quick test for a cycle: some edge of one leads to a block with no greater a handle.
func mayLoop(f *ir.Func) bool {
	for _, b := range f.Order {
		for _, e := range f.Block(b).Succs {
			if e.Block <= b {
				return true
			}
		}
	}
	return false
}

// Analyze makes the loops regular where it can, describes them, and reports whether there are any.
func (c *Context) Analyze() bool {
	if !c.Compute(c.F) {
		return false
	}
	c.Recurrences.Reset(&c.Forest)
	c.Aliases.Reset(c.F)
	return true
}

func (c *Context) isMarked(header ir.Block, m mark) bool {
	return int(header) < len(c.marks) && c.marks[header]&m != 0
}

func (c *Context) mark(header ir.Block, m mark) {
	c.marks = ir.Extended(c.marks, int(header)+1)
	c.marks[header] |= m
}

// MarkFinished keeps the loop that starts at a block from being unrolled in part.
func (c *Context) MarkFinished(header ir.Block) { c.mark(header, finished) }

// Allow asks [Context.Control] about a rewrite of a whole loop.
func (c *Context) Allow(name rewrite.Name, l *nest.Loop) bool {
	return c.Control.Allow(name, c.F, c.F.Terminator(l.Latch))
}

// WeighsSize reports whether the function asks for small code.
func (c *Context) WeighsSize() bool { return c.F.Global.Attrs.Has(ir.AttrOptSize | ir.AttrMinSize) }

// Run simplifies the loops of f.
func (o *Optimizer) Run(f *ir.Func, passes Passes) Outcome {
	o.outcome = Unchanged
	if !o.Begin(f) {
		return Unchanged
	}
	o.setBudget()
	for round := 1; ; round++ {
		hasLoops := passes&Rotation == 0 || !o.rotateLoops(passes&Motion != 0) || o.restart(false)
		o.observe(passes & Rotation)
		if !hasLoops {
			break
		}
		goesOn := o.round(passes) && o.restart(true)
		o.observe(passes & Unrolling)
		o.observe(passes & Unswitching)
		if !goesOn || round == maxRounds {
			break
		}
	}
	return o.end()
}

func (o *Optimizer) observe(pass Passes) {
	if pass != 0 && o.Observe != nil {
		o.Observe(pass)
	}
}

// forEach takes the loops whose edges have not changed through a pass, if it is in the set.
func (o *Optimizer) forEach(pass Passes, change func(*nest.Loop)) {
	for _, l := range o.todo {
		if pass != 0 && !l.IsStale {
			change(l)
		}
	}
	o.observe(pass)
}

// round reports whether it has changed any edges.
func (o *Optimizer) round(passes Passes) (again bool) {
	o.listTodo()
	if passes&Motion != 0 {
		o.moveCode()
		o.observe(Motion)
	}
	if passes&Counters != 0 {
		for _, l := range slices.Backward(o.todo) {
			o.useRanges(l)
		}
	}
	o.forEach(passes&Counters, o.simplifyCounters)
	o.forEach(passes&Idioms, o.recognizeIdioms)
	o.forEach(passes&Deletion, o.delete)
	for _, l := range o.todo { // these copy, and so must not erase
		switch {
		case l.IsStale:
		case passes&Unrolling != 0 && (o.unrollFully(l, early) || o.peel(l)):
		case passes&Unswitching != 0 && (o.unswitchExits(l) || o.unswitch(l)):
		default:
			o.mark(l.Header, settled)
		}
		again = again || l.IsStale
	}
	return again
}

func (o *Optimizer) listTodo() {
	o.todo, o.hasFrequencies = o.todo[:0], false
	for l := range o.Regular() {
		if !o.isMarked(l.Header, settled) {
			o.todo = append(o.todo, l)
		}
	}
}

// restart tidies up after edges have changed, and reports whether any loops are left.
func (o *Optimizer) restart(sweeps bool) bool {
	o.copier.Repair(o.F)
	o.Tidy(o.F)
	if sweeps {
		o.Sweep(o.F)
	}
	return o.Analyze()
}

// end gives the new blocks their places. The analysis must be up to date.
func (o *Optimizer) end() Outcome {
	if f := o.F; f.NumBlocks() > o.oldBlocks && len(f.Order) == len(o.Dominators.RPO) {
		copy(f.Order, o.Dominators.RPO)
	}
	return o.outcome
}

// setBudget lets copying add a multiple of what the loops hold.
func (o *Optimizer) setBudget() {
	o.budget = 16 * o.Model.Unroll
	for l := range o.Regular() {
		if l.Height == 0 {
			o.budget += 4 * l.Size
		}
	}
}

// fire is like [rewrite.Control.Allow], and notes the change.
func (o *Optimizer) fire(name rewrite.Name, v ir.Value) bool {
	if !o.Control.Allow(name, o.F, v) {
		return false
	}
	o.outcome = max(o.outcome, Changed)
	return true
}

func (o *Optimizer) fireOn(name rewrite.Name, l *nest.Loop) bool {
	return o.fire(name, o.F.Terminator(l.Latch))
}

// EraseIfDead erases v if nothing needs it, and then its operands likewise.
func (c *Context) EraseIfDead(v ir.Value) {
	f := c.F
	for c.dead = append(c.dead[:0], v); len(c.dead) > 0; {
		v, c.dead = c.dead[len(c.dead)-1], c.dead[:len(c.dead)-1]
		if op := f.Op(v); !f.IsConstant(v) && op != ir.OpParam && f.NumUses(v) == 0 && !f.HasEffect(v) {
			c.dead = append(c.dead, f.Args(v)...)
			f.Erase(v)
		}
	}
}

// replace makes the users of v use another value, and erases what is then dead.
func (c *Context) replace(v, with ir.Value) {
	c.F.ReplaceUses(v, with)
	c.EraseIfDead(v)
	c.Recurrences.Forget()
}
