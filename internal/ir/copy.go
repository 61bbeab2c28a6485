package ir

import "slices"

// Import copies a constant from another function of the module, or from its Consts.
func (f *Func) Import(from *Func, v Value) Value {
	n := *from.Node(v)
	switch n.Op {
	case OpWideConst:
		return f.WideConst(n.Type, from.Words(v))
	case OpBytes, OpMetadata, OpSymbol:
		return f.TextConst(n.Op, n.Type, from.Text(v))
	case OpInlineAsm:
		return f.NewAsm(*from.Asm(v))
	case OpShuffle, OpExtractValue, OpInsertValue:
		n.Aux = f.AddIndices(from.Indices(v))
	}
	if n.Op.IsLeafConstant() {
		return f.Leaf(n.Op, n.Type, n.Aux)
	}
	args := slices.Clone(from.Args(v))
	for i, arg := range args {
		args[i] = f.Import(from, arg) // the readers limit how deeply constants nest
	}
	return f.expression(&n, args)
}

// expressionKey is a hash of a constant expression or aggregate.
type expressionKey uint64

// expression returns a constant like n with other arguments: the same one, mostly, when it is asked again.
func (f *Func) expression(n *Node, args []Value) Value {
	key := expressionKey(n.Aux)<<32 ^ expressionKey(n.Type)<<12 ^ expressionKey(n.Op)
	for _, arg := range args {
		key = (key^key>>29)*0x9e3779b97f4a7c15 + expressionKey(arg)
	}
	v := f.constants.expressions[key]
	if m := &f.nodes[v]; m.Op != n.Op || m.Type != n.Type || m.Aux != n.Aux || m.Flags != n.Flags || !slices.Equal(f.Args(v), args) {
		v = f.NewNode(n.Op, n.Type, n.Aux, args...)
		f.nodes[v].Flags = n.Flags
		if f.constants.expressions == nil {
			f.constants.expressions = map[expressionKey]Value{}
		}
		f.constants.expressions[key] = v
	}
	return v
}

// ImportAux returns the Aux for a copy in f of an instruction of from, which may be f.
func (f *Func) ImportAux(from *Func, v Value) uint64 {
	switch n := from.Node(v); {
	case n.Op.IsCall():
		return f.copyCall(from.Call(v))
	case from == f:
	case n.Op.HasIndices():
		return f.AddIndices(from.Indices(v))
	case n.Op >= OpLoad && n.Op <= OpFence && n.Mem().Scope() != 0:
		scope, _ := f.ScopeNamed(from.ScopeName(n.Mem().Scope()))
		return uint64(n.Mem().WithScope(scope))
	}
	return from.Node(v).Aux
}

func (f *Func) copyCall(original *Call) uint64 {
	call, start := *original, len(f.paramAttrs)
	f.paramAttrs = append(f.paramAttrs, call.Args...)
	call.Args = slices.Clip(f.paramAttrs[start:])
	return f.AddCall(call)
}
