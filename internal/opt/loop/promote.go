package loop

import (
	"slices"

	"github.com/gollc/gollc/internal/analysis/alias"
	"github.com/gollc/gollc/internal/analysis/nest"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/opt/edit"
)

// Limits on promotion.
const (
	maxPromotedExits = 6
	maxTouchers      = 128 // instructions of the loop that touch memory
)

// exitStore is a store that waits for a place on an edge.
type exitStore struct {
	store ir.Value
	exit  ir.Edge
}

// variable is a place in memory that a loop stores to at one address.
type variable struct {
	alias.Location
	t             ir.Type
	align         ir.Align // that is sure to hold before the loop
	first, last   ir.Value // of its stores
	isLoaded      bool
	isAccessed    bool // whenever the loop is entered
	isStored      bool // likewise
	mustStayFresh bool // something else in the loop may read it, or write it as another type
}

// promote keeps in registers the variables in memory that l updates. Where it can, it also stores
// them only once, on the way out.
func (o *Optimizer) promote(l *nest.Loop) {
	f := o.F
	if !l.Has(nest.Writes) || !o.listWriters(l) || o.Hints(l).NoHoisting {
		return
	}
	changed := false
	for i, store := range o.writers {
		if f.Op(store) != ir.OpStore || !f.IsSimpleAccess(store) || !o.IsInvariant(l, f.Arg(store, 1)) ||
			slices.ContainsFunc(o.writers[:i], func(v ir.Value) bool { return f.Op(v) == ir.OpStore && f.Arg(v, 1) == f.Arg(store, 1) }) {
			continue
		}
		v, ok := o.describeVariable(l, store)
		if !ok || !v.isAccessed && !alias.IsDereferenceable(f, v.Pointer, v.Size) {
			continue
		}
		if sinks := o.canSinkStores(l, &v); (sinks || v.isLoaded) && o.fire(promoteMemory, store) {
			o.keepInRegister(l, &v, sinks)
			changed = true
		}
	}
	if changed {
		o.Changed(l)
	}
}

// describeVariable lists the accesses to what a store writes, and reports whether nothing else can write it.
func (o *Optimizer) describeVariable(l *nest.Loop, store ir.Value) (v variable, ok bool) {
	f := o.F
	v.Location, v.t = o.throughout(l, store), f.Type(f.Arg(store, 0))
	v.align, o.accesses, o.values = alias.Alignment(f, v.Pointer), o.accesses[:0], o.values[:0]
	base, offset := v.Split()
	for x := range o.Instrs(l) {
		if op := f.Op(x); op.IsPure() || op.IsTerminator() && !op.IsCall() {
			continue
		} else if len(o.accesses)+len(o.values) == maxTouchers {
			return v, false
		}
		if f.IsSimpleAccess(x) {
			address, t := f.Accessed(x)
			if otherBase, otherOffset := alias.Split(f, address); t == v.t && otherBase == base && otherOffset == offset {
				o.addAccess(l, &v, x)
				continue
			}
		}
		o.values = append(o.values, x)
	}
	for _, x := range o.values {
		if o.Aliases.MayWrite(x, &v.Location) {
			return v, false
		}
		v.mustStayFresh = v.mustStayFresh || o.Aliases.MayRead(x, &v.Location) || o.Aliases.MayOverwrite(x, &v.Location) && !o.storesAfter(l, &v, x)
	}
	return v, !v.t.IsComposite()
}

func (o *Optimizer) addAccess(l *nest.Loop, v *variable, access ir.Value) {
	f := o.F
	o.accesses = append(o.accesses, access)
	v.Aliasing = v.Or(o.throughout(l, access).Aliasing)
	isCertain := slices.Contains(o.certain, access)
	if isCertain {
		v.isAccessed, v.align = true, max(v.align, f.Node(access).Mem().Align())
	}
	if f.Op(access) == ir.OpLoad {
		v.isLoaded = true
	} else if v.last, v.isStored = access, v.isStored || isCertain; v.first == ir.NoValue {
		v.first = access
	}
}

// storesAfter reports whether the variable is stored again, whenever x has run, before the loop is left.
func (o *Optimizer) storesAfter(l *nest.Loop, v *variable, x ir.Value) bool {
	last := slices.Index(o.writers, v.last)
	return slices.Contains(o.certain, v.last) && slices.Contains(o.writers[:last], x)
}

// canSinkStores reports whether the variable may be stored on each way out, and only there.
func (o *Optimizer) canSinkStores(l *nest.Loop, v *variable) bool {
	f := o.F
	if v.mustStayFresh || len(l.Exits) == 0 || len(l.Exits) > maxPromotedExits ||
		slices.ContainsFunc(l.Exits, func(e ir.Edge) bool { return !edit.IsConditional(f.Op(f.Terminator(e.Block))) }) {
		return false
	}
	// No other thread can race with an added store to a private object, and nothing reads one after unwinding.
	isPrivate := f.Op(v.Object()) == ir.OpAlloca && !o.Aliases.Escapes(v.Object())
	if l.Has(nest.Stops) {
		return isPrivate && !f.HasCallWith(ir.AttrReturnsTwice)
	}
	return isPrivate || v.isStored
}

func (o *Optimizer) keepInRegister(l *nest.Loop, v *variable, sinks bool) {
	f, ssa := o.F, &o.ssa
	if !o.hasSSA {
		ssa.Start(f, &o.Dominators)
		o.hasSSA = true
	}
	before := o.Recurrences.Before(l)
	before.Origin = f.WithoutLine(f.Node(v.first).Origin)
	address := before.Invariant(v.Pointer)
	initial := before.Load(v.t, address, v.align)
	if v.isLoaded && f.Op(o.accesses[0]) == ir.OpLoad && slices.Contains(o.certain, o.accesses[0]) { // else memory may still have another type
		f.SetFacts(initial, ir.Facts{Aliasing: v.Aliasing})
	}
	ssa.Begin(v.t)
	ssa.Define(l.Preheader, initial)
	for _, access := range o.accesses {
		if f.Op(access) == ir.OpStore {
			ssa.Define(f.Node(access).Block, f.Arg(access, 0))
		}
	}
	ssa.Place(l.Preheader, edit.NoLimit)

	o.values = o.values[:0] // what each access leaves in the variable
	for i, access := range o.accesses {
		switch b := f.Node(access).Block; {
		case f.Op(access) == ir.OpStore:
			o.values = append(o.values, f.Arg(access, 0))
		case i > 0 && f.Node(o.accesses[i-1]).Block == b:
			o.values = append(o.values, o.values[i-1])
		default:
			o.values = append(o.values, ssa.AtStart(b))
		}
	}
	if sinks {
		for _, exit := range l.Exits {
			store := f.NewNode(ir.OpStore, ir.Void, uint64(ir.Mem(0).WithAlign(v.align)), ssa.AtEnd(exit.Block), address)
			f.Node(store).Origin = before.Origin
			f.SetFacts(store, ir.Facts{Aliasing: v.Aliasing})
			o.exitStores = append(o.exitStores, exitStore{store, exit})
		}
	}
	ssa.Finish()
	for i, access := range slices.Backward(o.accesses) { // a load may stand for a later one
		if f.Op(access) == ir.OpLoad {
			edit.Replace(f, access, o.values[i])
		} else if sinks {
			f.Erase(access)
		}
	}
}

// placeExitStores waits until all loops are promoted, since it adds blocks.
func (o *Optimizer) placeExitStores() {
	f := o.F
	for _, s := range o.exitStores {
		b := o.targetOf(s.exit)
		if len(f.Block(b).Preds) > 1 {
			b = f.SplitEdge(s.exit.Block, int(s.exit.Index))
			o.Changed(o.Of(s.exit.Block))
		}
		f.Insert(s.store, b, f.FirstNonPhi(b))
	}
}
