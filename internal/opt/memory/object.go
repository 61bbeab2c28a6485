package memory

import (
	"slices"

	"github.com/gollc/gollc/internal/analysis/alias"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/opt/edit"
)

// allocatorHints returns the kind of allocator that a call may be taken for.
func (p *Pass) allocatorHints(v ir.Value) ir.Hint {
	if op := p.Op(v); op != ir.OpCall && op != ir.OpInvoke {
		return 0
	}
	call := p.Call(v)
	if call.Has(ir.AttrNoBuiltin) && !call.Hints.Has(ir.HintBuiltin) {
		return 0
	}
	return call.Hints & (ir.HintAlloc | ir.HintRealloc | ir.HintFree)
}

// freed returns the pointer that v frees, or NoValue.
func (p *Pass) freed(v ir.Value) ir.Value {
	if p.allocatorHints(v) == ir.HintFree {
		if i := slices.IndexFunc(p.Call(v).Args, func(a ir.ParamAttrs) bool { return a.Hints.Has(ir.HintAllocPtr) }); i >= 0 {
			return p.CallArgs(v)[i]
		}
	}
	return ir.NoValue
}

// dropIfUnread removes an alloca or an allocation that is only written, freed and found not to be null.
func (p *Pass) dropIfUnread(object ir.Value) {
	if !p.findUses(object) || slices.ContainsFunc(p.uses, func(u use) bool { return !p.ignoresContents(u, object) }) || !p.allow(dropObject, object) {
		return
	}
	for _, u := range slices.Backward(p.uses) {
		if n := p.Node(u.user); n.Op == ir.OpICmp {
			p.ReplaceUses(u.user, p.Bool(n.Pred() == ir.NE))
		}
		p.eraseCall(u.user)
	}
	p.eraseCall(object)
}

func (p *Pass) eraseCall(v ir.Value) {
	if p.Op(v) == ir.OpInvoke {
		edit.InvokeToCall(p.Func, v)
	}
	if p.Op(v) != ir.OpInvalid {
		p.Erase(v)
	}
}

func (p *Pass) ignoresContents(u use, object ir.Value) bool {
	switch v := u.user; p.Op(v) {
	case ir.OpStore:
		return u.position == 1 && p.IsSimpleAccess(v)
	case ir.OpICmp:
		return u.address == object && p.Node(v).Pred().IsEquality() && p.IsZero(p.Arg(v, 1-u.position)) && p.Type(object) == ir.Ptr
	case ir.OpIntrinsic:
		return p.IsMarker(v) || u.position == 0 && alias.IsTransfer(p.Func, v)
	case ir.OpCall, ir.OpInvoke:
		return p.freed(v) == object && p.Type(v) == ir.Void && p.Call(v).Tail != ir.MustTail
	}
	return p.isOffset(u)
}
