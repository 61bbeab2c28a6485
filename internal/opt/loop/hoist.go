package loop

import (
	"slices"

	"github.com/gollc/gollc/internal/analysis/alias"
	"github.com/gollc/gollc/internal/analysis/nest"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/opt/cost"
	"github.com/gollc/gollc/internal/opt/edit"
)

// Limits on hoisting.
const (
	maxWriters      = 48 // that a load is compared with
	maxHoistedDepth = 4  // of the operands that move with an instruction
	minHoistedShare = 0.2
	maxRoomySize    = 200 // of a loop that is likely to have registers to spare
)

// mover is the part of an [Optimizer] that moves code out of loops.
type mover struct {
	writers    []ir.Value // of the loop in hand
	writersOf  *nest.Loop // nil until they are listed
	accesses   []ir.Value
	certain    []ir.Value // the accesses that run whenever the loop is entered
	ssa        edit.SSA
	hasSSA     bool
	exitStores []exitStore
}

// moveCode takes what is the same on every trip, and what only the last trip needs, out of the loops.
func (o *Optimizer) moveCode() {
	o.hasSSA, o.exitStores = false, o.exitStores[:0]
	for _, l := range o.todo {
		if !l.IsStale {
			o.hoist(l, l.Blocks)
			o.sink(l)
			o.promote(l)
		}
	}
	o.placeExitStores()
	o.Recurrences.Forget()
}

// hoist moves invariant instructions from the first blocks of a loop to its preheader.
func (o *Optimizer) hoist(l *nest.Loop, blocks []ir.Block) {
	f := o.F
	o.writersOf, o.certain = nil, o.certain[:0]
	goesOn := true // nothing so far can leave the loop or hang
	for _, b := range blocks {
		if inner := o.Of(b); inner != l {
			goesOn = goesOn && f.Global.Attrs.Hints.Has(ir.HintMustProgress) && !inner.Has(nest.Stops|nest.Observed) && !o.leaves(l, b)
			continue
		}
		isCertain := goesOn && o.RunsAlways(l, b)
		for v := range f.Instrs(b) {
			switch {
			case o.isWorthHoisting(l, v) && o.canHoist(l, v, isCertain) && o.isHot(l, b) && !o.Hints(l).NoHoisting && o.fire(hoistInvariant, v):
				o.moveToPreheader(l, v, isCertain)
			case f.Type(v) == ir.I1 && f.Op(v).IsPure():
				o.mergeBounds(l, v)
			case isCertain && f.IsSimpleAccess(v):
				o.certain = append(o.certain, v)
			case f.MayNotContinue(v):
				isCertain, goesOn = false, false
			}
		}
		goesOn = goesOn && !o.leaves(l, b)
	}
}

func (o *Optimizer) leaves(l *nest.Loop, b ir.Block) bool {
	return slices.ContainsFunc(o.F.Block(b).Succs, func(e ir.Edge) bool { return !o.Contains(l, e.Block) })
}

// isHot reports whether b runs on a fair share of the trips. What is hoisted from elsewhere only takes a register.
func (o *Optimizer) isHot(l *nest.Loop, b ir.Block) bool {
	if o.RunsAlways(l, b) {
		return true
	}
	if !o.hasFrequencies {
		o.Frequencies.Compute(o.F, &o.Dominators, &o.Loops)
		o.hasFrequencies = true
	}
	return o.Frequencies.Of(b) >= minHoistedShare*o.Frequencies.Of(l.Header)
}

// isWorthHoisting reports whether v costs anything where it is. What folds into its user moves only with that.
func (o *Optimizer) isWorthHoisting(l *nest.Loop, v ir.Value) bool {
	f := o.F
	switch op := f.Op(v); op {
	case ir.OpLoad, ir.OpCall, ir.OpIntrinsic, ir.OpFreeze:
		return true
	case ir.OpPhi, ir.OpAlloca:
		return false
	case ir.OpICmp, ir.OpFCmp, ir.OpTrunc, ir.OpPtrToInt, ir.OpIntToPtr, ir.OpExtractValue:
		return f.Type(v).IsVector()
	case ir.OpGEP:
		_, isOffset := alias.Step(f, v)
		return !isOffset && !isCrowded(l)
	default:
		return op.IsPure() && (!isCrowded(l) || o.Model.Scalar(op, cost.Varied) > 2)
	}
}

// isCrowded reports whether what is hoisted from l is likely to be kept on the stack, and so cost a load.
func isCrowded(l *nest.Loop) bool {
	return l.Size > maxRoomySize && l.Height == 0 || l.Has(nest.Calls) && l.Size > maxRoomySize/8
}

func (o *Optimizer) canHoist(l *nest.Loop, v ir.Value, isCertain bool) bool {
	f := o.F
	if !o.hasInvariantArgs(l, v, 0) || f.HasEffect(v) {
		return false
	}
	switch op := f.Op(v); {
	case op == ir.OpLoad:
		return f.Node(v).Mem().IsSimple() && (isCertain || alias.IsSafeToLoad(f, v)) && !o.isWritten(l, v)
	case op.IsCall():
		call := f.Call(v)
		return !call.Has(ir.AttrConvergent) && f.Type(v) != ir.Void && f.Type(v) != ir.Token && len(call.Bundles) == 0 &&
			(call.Has(ir.AttrReadNone) || !l.Has(nest.Writes)) && (isCertain || f.IsSpeculatable(v))
	}
	return isCertain || f.IsSpeculatable(v)
}

func (o *Optimizer) hasInvariantArgs(l *nest.Loop, v ir.Value, depth int) bool {
	f := o.F
	for _, arg := range f.Args(v) {
		if o.Defines(l, arg) && (depth == maxHoistedDepth || !f.Op(arg).IsPure() || !f.IsSpeculatable(arg) || !o.hasInvariantArgs(l, arg, depth+1)) {
			return false
		}
	}
	return true
}

// listWriters reports false if l has too many instructions that write.
func (o *Optimizer) listWriters(l *nest.Loop) bool {
	if o.writersOf != l {
		o.writers, o.writersOf = o.writers[:0], l
		for v := range o.Instrs(l) {
			if !o.F.Op(v).IsPure() && o.F.MayWrite(v) {
				if o.writers = append(o.writers, v); len(o.writers) > maxWriters {
					break
				}
			}
		}
	}
	return len(o.writers) <= maxWriters
}

// isWritten reports whether anything in l may change what a load with an invariant address gives.
func (o *Optimizer) isWritten(l *nest.Loop, load ir.Value) bool {
	at := o.throughout(l, load)
	if o.Aliases.IsConstant(&at) && !o.F.Node(load).Mem().Has(ir.MemInvariant) {
		return false
	}
	return !o.listWriters(l) || slices.ContainsFunc(o.writers, func(v ir.Value) bool { return o.Aliases.MayWrite(v, &at) })
}

// throughout returns the location of an access whose address is invariant, on every trip.
func (o *Optimizer) throughout(l *nest.Loop, access ir.Value) alias.Location {
	at := o.Aliases.LocationOf(access)
	size := at.Size
	at = o.Aliases.Throughout(at, &o.Loops, l.ID)
	at.Size = size
	return at
}

// moveToPreheader moves v, and the operands that it needs.
func (o *Optimizer) moveToPreheader(l *nest.Loop, v ir.Value, isCertain bool) {
	f := o.F
	for _, arg := range f.Args(v) {
		if o.Defines(l, arg) {
			o.moveToPreheader(l, arg, false)
		}
	}
	if f.Op(v) == ir.OpLoad && f.HasFacts(v) {
		facts := *f.Facts(v)
		facts.Aliasing = o.throughout(l, v).Aliasing
		f.SetFacts(v, facts)
	}
	if n := f.Node(v); isCertain {
		n.Origin = f.WithoutLine(n.Origin)
	} else {
		f.Speculate(v)
	}
	f.Unlink(v)
	f.Insert(v, l.Preheader, f.Terminator(l.Preheader))
}

// sink moves computations that only the code after l needs to the block that it exits to.
func (o *Optimizer) sink(l *nest.Loop) {
	f := o.F
	if len(l.Exits) != 1 {
		return
	}
	b, after := l.Exits[0].Block, o.targetOf(l.Exits[0])
	if len(f.Block(after).Preds) != 1 || !edit.IsConditional(f.Op(f.Terminator(b))) || f.Op(f.Block(after).First) == ir.OpPhi {
		return
	}
	for v := f.Prev(f.Terminator(b)); v != ir.NoValue && f.Op(v) != ir.OpPhi; {
		previous := f.Prev(v)
		if op := f.Op(v); op.IsPure() && op != ir.OpAlloca && f.NumUses(v) > 0 && !o.isUsedInside(l, v) && o.fire(sinkFromLoop, v) {
			f.Node(v).Origin = f.WithoutLine(f.Node(v).Origin)
			f.Unlink(v)
			f.Insert(v, after, f.Block(after).First)
		}
		v = previous
	}
}

func (o *Optimizer) isUsedInside(l *nest.Loop, v ir.Value) bool {
	for user := range o.F.Uses(v) {
		if o.Defines(l, user) {
			return true
		}
	}
	return false
}
