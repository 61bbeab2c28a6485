package ir

import "slices"

// ImportAux returns the Aux for a copy in f of an instruction of from, which may be f. If the two
// together name more than [MaxScopes] synchronisation scopes, it must not be an atomic one.
func (f *Func) ImportAux(from *Func, v Value) uint64 {
	switch n := from.Node(v); {
	case n.Op.IsCall():
		return f.copyCall(from.Call(v))
	case from == f:
	case n.Op.HasIndices():
		return f.AddIndices(from.Indices(v))
	case n.Op >= OpLoad && n.Op <= OpFence && n.Mem().Scope() != 0:
		name := from.ScopeName(n.Mem().Scope())
		if !slices.Contains(f.Scopes, name) {
			f.Scopes = append(f.Scopes, name)
		}
		return uint64(n.Mem().WithScope(Scope(1 + slices.Index(f.Scopes, name))))
	}
	return from.Node(v).Aux
}

func (f *Func) copyCall(original *Call) uint64 {
	call, start := *original, len(f.paramAttrs)
	f.paramAttrs = append(f.paramAttrs, call.Args...)
	call.Args = slices.Clip(f.paramAttrs[start:])
	return f.AddCall(call)
}
