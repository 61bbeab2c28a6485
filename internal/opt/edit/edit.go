// Package edit holds the changes to a function that several passes make: copying blocks, restoring SSA
// form, and small operations on the control flow.
package edit

import (
	"github.com/gollc/gollc/internal/analysis"
	"github.com/gollc/gollc/internal/ir"
)

// Replace makes the users of v use another value, and erases v.
func Replace(f *ir.Func, v, with ir.Value) {
	f.ReplaceUses(v, with)
	f.Erase(v)
}

// AtEntry returns a builder that inserts at the start of the entry block.
func AtEntry(f *ir.Func) ir.Builder {
	return ir.Builder{Func: f, At: f.Entry(), Before: f.Block(f.Entry()).First}
}

// NewSlot adds an alloca to the entry block.
func NewSlot(f *ir.Func, t ir.Type, align ir.Align) ir.Value {
	b := AtEntry(f)
	return b.Emit(ir.OpAlloca, ir.Pointer(f.Module.Layout.AllocaSpace), ir.AllocaAux(t, align), f.Const(ir.I32, 1))
}

// IsConditional reports whether op is a conditional branch or a switch.
func IsConditional(op ir.Op) bool { return op == ir.OpCondBr || op == ir.OpSwitch }

// TakenEdge returns the successor that a conditional branch, or a switch with these cases, takes for a value.
func TakenEdge(f *ir.Func, op ir.Op, cases []ir.Value, value ir.Value) (edge int, isKnown bool) {
	switch {
	case f.Op(value) != ir.OpConst:
		return 0, false
	case op == ir.OpCondBr:
		return int(1 - f.Node(value).Aux), true
	}
	for i, c := range cases {
		if c == value {
			return 1 + i, true
		}
	}
	return 0, true
}

// KeepOnlyEdge ends b with a jump along one of its edges.
func KeepOnlyEdge(f *ir.Func, b ir.Block, kept int) {
	f.SwapSuccs(b, 0, kept)
	for i := len(f.Block(b).Succs) - 1; i > 0; i-- {
		f.RemoveEdge(b, i)
	}
	f.Block(b).Succs[0].Weight = 0
	last := f.Terminator(b)
	f.Define(last, ir.OpBr, 0)
	f.Node(last).Type, f.Node(last).Flags = ir.Void, 0
}

// CanRedirect reports whether the edges out of b may be split or led elsewhere, but for an unwind edge.
func CanRedirect(f *ir.Func, b ir.Block) bool {
	op := f.Op(f.Terminator(b))
	return op == ir.OpBr || op == ir.OpInvoke || IsConditional(op)
}

// EraseFrom erases v and the rest of its block, with the edges out of it.
func EraseFrom(f *ir.Func, v ir.Value) {
	b := f.Node(v).Block
	for i := len(f.Block(b).Succs) - 1; i >= 0; i-- {
		f.RemoveEdge(b, i)
	}
	for v != ir.NoValue {
		next := f.Next(v)
		if f.NumUses(v) > 0 {
			f.ReplaceUses(v, noValue(f, f.Type(v)))
		}
		f.Erase(v)
		v = next
	}
}

func noValue(f *ir.Func, t ir.Type) ir.Value {
	if t == ir.Token {
		return f.Zero(t)
	}
	return f.Poison(t)
}

// EmptyBlock erases the contents of a block that never runs. One whose address is taken keeps its label.
func EmptyBlock(f *ir.Func, b ir.Block) {
	if first := f.Block(b).First; first != ir.NoValue {
		skipBlock(f, b)
		EraseFrom(f, first)
	}
	if f.Block(b).Taken != 0 {
		builder := ir.Builder{Func: f, At: b}
		builder.Emit(ir.OpUnreachable, ir.Void, 0)
	}
}

// Prune finds the dominators of f, and removes its unreachable blocks.
func Prune(f *ir.Func, dom *analysis.Dominators) {
	dom.Compute(f)
	if len(dom.RPO) == len(f.Order) {
		return
	}
	SkipUnreachable(f, dom.Reachable)
	kept := f.Order[:0]
	for _, b := range f.Order {
		if !dom.Reachable(b) {
			EmptyBlock(f, b)
		}
		if f.Block(b).First != ir.NoValue {
			kept = append(kept, b)
		}
	}
	f.Order = kept
}

// Reorder is like [Prune], and lists the blocks in reverse postorder, which gives new ones a natural place.
func Reorder(f *ir.Func, dom *analysis.Dominators) {
	Prune(f, dom)
	unreachable := 0
	for _, b := range f.Order {
		if !dom.Reachable(b) {
			f.Order[unreachable] = b
			unreachable++
		}
	}
	copy(f.Order[len(dom.RPO):], f.Order[:unreachable])
	copy(f.Order, dom.RPO)
}

// EndWithUnreachable replaces v and the rest of its block with unreachable.
func EndWithUnreachable(f *ir.Func, v ir.Value) {
	b := f.BuilderBefore(v)
	EraseFrom(f, v)
	b.Before = ir.NoValue
	b.Emit(ir.OpUnreachable, ir.Void, 0)
}

// InvokeToCall turns an invoke that cannot unwind into a call and a jump.
func InvokeToCall(f *ir.Func, invoke ir.Value) {
	b := f.BuilderBefore(invoke)
	f.RemoveEdge(b.At, 1)
	f.Block(b.At).Succs[0].Weight = 0
	f.Define(invoke, ir.OpCall, f.Node(invoke).Aux, f.Args(invoke)...)
	b.Before = ir.NoValue
	b.Emit(ir.OpBr, ir.Void, 0)
}

// InheritLoop gives a branch the !llvm.loop of one whose place it takes as a latch.
func InheritLoop(f *ir.Func, branch, old ir.Value) {
	if site, loop := f.Sites[f.Node(branch).Origin], f.Sites[f.Node(old).Origin].Loop; loop != 0 && site.Loop == 0 {
		site.Loop = loop
		f.Node(branch).Origin = f.NewSite(site)
	}
}

// Pop removes and returns the last of a stack.
func Pop[T any](stack *[]T) T {
	last := len(*stack) - 1
	top := (*stack)[last]
	*stack = (*stack)[:last]
	return top
}

// OnlyValue returns the one value that a phi can have, or NoValue.
func OnlyValue(f *ir.Func, phi ir.Value) ir.Value {
	only, undefined := ir.NoValue, ir.NoValue
	for _, arg := range f.Args(phi) {
		switch {
		case arg == phi || arg == only:
		case f.IsUndefined(arg):
			if f.Op(undefined) != ir.OpUndef {
				undefined = arg
			}
		case only != ir.NoValue:
			return ir.NoValue
		default:
			only = arg
		}
	}
	switch {
	case only == ir.NoValue && undefined == ir.NoValue:
		return noValue(f, f.Type(phi))
	case only == ir.NoValue:
		return undefined
	case undefined != ir.NoValue && !f.Op(only).IsLeafConstant():
		return ir.NoValue // it may be poison, or not dominate the phi
	}
	return only
}

// RemoveIfTrivial replaces a phi that has only one value, and reports whether it did.
func RemoveIfTrivial(f *ir.Func, phi ir.Value) bool {
	only := OnlyValue(f, phi)
	if only != ir.NoValue {
		Replace(f, phi, only)
	}
	return only != ir.NoValue
}
