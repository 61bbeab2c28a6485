package intrinsic

import (
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/ir/printer"
)

// Emit inserts a call of a target-independent intrinsic that has no opcode of its own.
func Emit(b *ir.Builder, id ir.IntrinsicID, result ir.Type, args ...ir.Value) ir.Value {
	params := make([]ir.Type, 0, 8)
	for _, arg := range args {
		params = append(params, b.Type(arg))
	}
	info, t := Lookup(Prefix+string(id)), b.Module.Types.Func(result, params, false)
	overloads, _ := info.Match(&b.Module.Types, b.Module.Types.Get(t), params[:0])
	call := ir.Call{Attr: info.Attr, Type: t, Intrinsic: id, Name: printer.IntrinsicName(b.Module, id, overloads...), Args: b.NewParamAttrs(len(args))}
	return b.Emit(ir.OpIntrinsic, result, b.AddCall(call), args...)
}

// EmitTransfer inserts a memcpy, memmove or memset, whose source is then a byte.
func EmitTransfer(b *ir.Builder, id ir.IntrinsicID, target, source, length ir.Value, targetAlign, sourceAlign ir.Align) ir.Value {
	v := Emit(b, id, ir.Void, target, source, length, b.Bool(false))
	b.Call(v).Args[0].SetAlign(targetAlign)
	if id != ir.Memset {
		b.Call(v).Args[1].SetAlign(sourceAlign)
	}
	return v
}
