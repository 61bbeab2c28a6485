package ir

// The intrinsics that passes refer to by name.
const (
	Memcpy        IntrinsicID = "memcpy"
	Memmove       IntrinsicID = "memmove"
	Memset        IntrinsicID = "memset"
	LifetimeStart IntrinsicID = "lifetime.start"
	LifetimeEnd   IntrinsicID = "lifetime.end"
	Assume        IntrinsicID = "assume"
	ScopeDecl     IntrinsicID = "experimental.noalias.scope.decl"
)

// IntrinsicOf returns the intrinsic that v calls, or "".
func (f *Func) IntrinsicOf(v Value) IntrinsicID {
	if f.Op(v) != OpIntrinsic {
		return ""
	}
	return f.Call(v).Intrinsic
}

// IsLifetimeMarker reports whether v starts or ends the life of an alloca, which is its argument.
func (f *Func) IsLifetimeMarker(v Value) bool {
	id := f.IntrinsicOf(v)
	return id == LifetimeStart || id == LifetimeEnd
}

// IsMarker reports whether v only informs the optimiser, and becomes no code. Any marker may be
// erased, but those of an alloca's lifetime only all together.
func (f *Func) IsMarker(v Value) bool {
	id := f.IntrinsicOf(v)
	return id == LifetimeStart || id == LifetimeEnd || id == Assume || id == ScopeDecl
}

// IsSimpleAccess reports whether v is a load or store that is neither volatile nor atomic.
func (f *Func) IsSimpleAccess(v Value) bool {
	n := &f.nodes[v]
	return (n.Op == OpLoad || n.Op == OpStore) && n.Mem().IsSimple()
}

// Accessed returns the address and the type of a load, store, atomicrmw or cmpxchg.
func (f *Func) Accessed(v Value) (address Value, t Type) {
	switch f.Op(v) {
	case OpLoad:
		return f.Arg(v, 0), f.Type(v)
	case OpStore:
		return f.Arg(v, 1), f.Type(f.Arg(v, 0))
	}
	return f.Arg(v, 0), f.Type(f.Arg(v, 1))
}

// MayNotContinue reports whether v may unwind, trap, or never end, so that what follows it need not run.
func (f *Func) MayNotContinue(v Value) bool {
	switch n := &f.nodes[v]; n.Op {
	case OpCall, OpIntrinsic, OpInvoke, OpCallBr:
		call := f.Call(v)
		return !call.Has(AttrNoUnwind) || !call.Has(AttrWillReturn)
	case OpLoad, OpStore, OpAtomicRMW, OpCmpXchg:
		return n.Mem().Has(MemVolatile)
	}
	return false
}

// LooksAtFrame reports whether v asks about the function's own frame or caller, so that it must keep one.
func (f *Func) LooksAtFrame(v Value) bool {
	switch f.IntrinsicOf(v) {
	case "returnaddress", "addressofreturnaddress", "frameaddress", "sponentry", "localescape", "stackprotector",
		"eh.dwarf.cfa", "eh.unwind.init", "eh.return.i32", "eh.return.i64", "gcroot", "va_start", "stackaddress", "localaddress":
		return true
	}
	return false
}
