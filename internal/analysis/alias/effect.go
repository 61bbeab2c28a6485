package alias

import "github.com/gollc/gollc/internal/ir"

// What intrinsics do with their pointer arguments.
var (
	unknownArg   = ir.ParamAttrs{}
	untouchedArg = ir.ParamAttrs{Attr: ir.AttrNoCapture | ir.AttrReadNone}
	sourceArg    = ir.ParamAttrs{Attr: ir.AttrNoCapture | ir.AttrReadOnly}
	targetArg    = ir.ParamAttrs{Attr: ir.AttrNoCapture, Hints: ir.HintWriteOnly}
	changedArg   = ir.ParamAttrs{Attr: ir.AttrNoCapture}
)

// intrinsicAccess describes the intrinsics that touch only what their arguments point to.
func intrinsicAccess(id ir.IntrinsicID) (first, others *ir.ParamAttrs) {
	switch id {
	case ir.LifetimeStart, ir.LifetimeEnd, ir.Memset, "memset.inline", "masked.store", "masked.compressstore":
		return &targetArg, &targetArg
	case ir.Memcpy, ir.Memmove, "memcpy.inline":
		return &targetArg, &sourceArg
	case "masked.load", "masked.expandload":
		return &sourceArg, &sourceArg
	case "va_end":
		return &changedArg, &changedArg
	case ir.Assume, ir.ScopeDecl, "prefetch", "objectsize", "is.constant", "sideeffect", "pseudoprobe":
		return &untouchedArg, &untouchedArg
	}
	return nil, nil
}

// ArgAttrs returns what a call promises about its i-th argument, where i may name another operand.
// Do not change the result.
func ArgAttrs(f *ir.Func, call ir.Value, i int) *ir.ParamAttrs {
	c := f.Call(call)
	if first, others := intrinsicAccess(c.Intrinsic); first != nil && !isVolatileTransfer(f, call) {
		switch {
		case f.Type(f.Arg(call, i)).IsVector(): // no address, but what is stored or passed through
			return &unknownArg
		case i == 0:
			return first
		}
		return others
	}
	if i < 0 || i >= len(c.Args) {
		return &unknownArg
	}
	return &c.Args[i]
}

// IsTransfer reports whether v is a memcpy, memmove or memset that is not volatile.
func IsTransfer(f *ir.Func, v ir.Value) bool {
	return isTransferID(f.IntrinsicOf(v)) && f.IsZero(f.Arg(v, 3))
}

func isVolatileTransfer(f *ir.Func, v ir.Value) bool {
	return isTransferID(f.Call(v).Intrinsic) && !f.IsZero(f.Arg(v, 3))
}

func isTransferID(id ir.IntrinsicID) bool {
	return id == ir.Memcpy || id == ir.Memset || id == ir.Memmove || id == "memcpy.inline" || id == "memset.inline"
}

// EffectsOf returns what a call may do to memory.
func EffectsOf(f *ir.Func, call ir.Value) ir.Effects {
	c := f.Call(call)
	if f.Op(call) != ir.OpIntrinsic {
		if callee := f.Arg(call, 0); f.Op(callee) == ir.OpInlineAsm && f.Asm(callee).SideEffect {
			return ir.Reads | ir.Writes
		}
		return c.Effects()
	}
	switch first, _ := intrinsicAccess(c.Intrinsic); {
	case first == &untouchedArg:
		return 0
	case first != nil && !isVolatileTransfer(f, call):
		return c.Effects() & ir.OnArgs
	case c.Intrinsic == "trap" || c.Intrinsic == "ubsantrap": // a signal handler may look
		return ir.Reads | ir.OnHidden
	}
	return c.Effects()
}

// ArgLocation returns what a call may touch through its i-th argument, which is a pointer.
func (a *Analysis) ArgLocation(call ir.Value, i int) Location {
	f := a.f
	l := a.At(f.CallArgs(call)[i], Anywhere)
	if isTransferID(f.Call(call).Intrinsic) {
		l.Size, l.Aliasing = Onward, f.Facts(call).Aliasing
		if length, ok := f.ConstBits(f.Arg(call, 2)); ok && length < maxOffset {
			l.Size = Size(length)
		}
	} else if attrs := ArgAttrs(f, call, i); attrs.Has(ir.AttrByVal) {
		l.Size = Size(f.Module.SizeOf(attrs.Type))
	}
	return l
}

// MayWrite reports whether a later read of l may see what v writes, or what other threads wrote before v.
func (a *Analysis) MayWrite(v ir.Value, l *Location) bool {
	return a.touches(v, l, ir.Writes, true) && !a.IsConstant(l)
}

// MayOverwrite reports whether v may write l at all, so that a write to l cannot move across it, nor a read below it.
func (a *Analysis) MayOverwrite(v ir.Value, l *Location) bool {
	return a.touches(v, l, ir.Writes, false)
}

// MayRead reports whether v may see an earlier write to l, or let other threads see it. It leaves out
// what runs after v unwinds or returns.
func (a *Analysis) MayRead(v ir.Value, l *Location) bool { return a.touches(v, l, ir.Reads, true) }

func (a *Analysis) touches(v ir.Value, l *Location, how ir.Effects, typed bool) bool {
	n := a.f.Node(v)
	switch n.Op {
	case ir.OpLoad, ir.OpStore, ir.OpAtomicRMW, ir.OpCmpXchg:
		if n.Mem().Ordering() > ir.Monotonic || n.Op == ir.OpCmpXchg && n.Mem().FailureOrdering() > ir.Monotonic {
			if a.isShared(l) {
				return true
			}
		} else if n.Op == ir.OpLoad && how == ir.Writes && n.Mem().IsSimple() || n.Op == ir.OpStore && how == ir.Reads {
			return false
		}
		accessed := a.LocationOf(v)
		return a.compare(l, &accessed, typed) != NoAlias
	case ir.OpCall, ir.OpInvoke, ir.OpCallBr, ir.OpIntrinsic:
		return a.callTouches(v, l, how, typed)
	case ir.OpFence:
		return a.isShared(l)
	case ir.OpVAArg, ir.OpCatchPad, ir.OpCleanupPad, ir.OpCatchSwitch, ir.OpCatchRet, ir.OpCleanupRet:
		return true
	}
	return false
}

// isExposed reports whether l may be in an object that is not local, or has escaped at least so far.
func (a *Analysis) isExposed(l *Location, least escape) bool {
	a.resolve(l)
	return !IsLocal(a.f, l.object) || a.escapeOf(l.object) >= least
}

// isShared reports whether other threads may reach l. Those of a GPU share even noalias parameters.
func (a *Analysis) isShared(l *Location) bool {
	return a.isExposed(l, readable) || a.f.Op(l.object) == ir.OpParam
}

func (a *Analysis) callTouches(call ir.Value, l *Location, how ir.Effects, typed bool) bool {
	f := a.f
	effects := EffectsOf(f, call) & how
	a.resolve(l)
	if effects.Has(ir.OnOther|ir.OnErrno) && !a.metadata.separates(&l.Aliasing, &f.Facts(call).Aliasing, typed) &&
		a.isWithinReach(call, l, how) && (effects.Has(ir.OnOther) || mayBeErrno(f, l)) {
		return true
	}
	if !effects.Has(ir.OnArgs) && how == ir.Writes {
		return false
	}
	for i, arg := range f.CallArgs(call) {
		if !f.Type(arg).IsPtr() || !goesThrough(ArgAttrs(f, call, i), effects, how) {
			continue
		}
		if passed := a.ArgLocation(call, i); f.Type(arg).IsVector() || a.compare(l, &passed, typed) != NoAlias {
			return true
		}
	}
	return false
}

// isWithinReach reports whether a call may read, or write, l without being passed its address.
func (a *Analysis) isWithinReach(call ir.Value, l *Location, how ir.Effects) bool {
	least := readable
	if how == ir.Writes {
		least = escaped
	}
	return a.f.Call(call).Has(ir.AttrConvergent) && a.isShared(l) || a.isExposed(l, least)
}

// goesThrough reports whether a call may read, or write, through a pointer argument.
func goesThrough(attrs *ir.ParamAttrs, effects, how ir.Effects) bool {
	switch {
	case attrs.Has(ir.AttrByVal): // the caller copies it
		return how == ir.Reads
	case !effects.Has(ir.OnArgs) || attrs.Has(ir.AttrReadNone):
		return false
	case how == ir.Writes:
		return !attrs.Has(ir.AttrReadOnly)
	}
	return !attrs.Hints.Has(ir.HintWriteOnly)
}

// mayBeErrno reports whether l, which is exposed, may be the C library's int.
func mayBeErrno(f *ir.Func, l *Location) bool {
	if g := variableOf(f, l.object); g != nil {
		return !g.Linkage.IsLocal()
	}
	op := f.Op(l.object)
	return (l.Size <= 4 || !l.Size.IsKnown()) && op != ir.OpAlloca && (op == ir.OpParam || !IsLocal(f, l.object))
}
