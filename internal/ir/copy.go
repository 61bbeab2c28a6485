package ir

import "slices"

// ImportAux returns the Aux for a copy in f of an instruction of from, which may be f. If the two
// together name more than [MaxScopes] synchronisation scopes, it must not be an atomic one.
func (f *Func) ImportAux(from *Func, v Value) uint64 {
	switch n := from.Node(v); {
	case n.Op.IsCall():
		call := *from.Call(v)
		call.Args = append(f.NewParamAttrs(len(call.Args))[:0], call.Args...)
		return f.AddCall(call)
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
