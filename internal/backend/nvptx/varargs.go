package nvptx

import (
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/opt/edit"
)

// pointerAlign is that of a generic pointer, which is all that a va_list holds.
const pointerAlign ir.Align = 3

// packVarargs replaces the unnamed arguments of a call with the address of a buffer that holds them,
// each at its own alignment.
func packVarargs(f *ir.Func, v ir.Value) {
	m, b := f.Module, f.BuilderBefore(v)
	named, args, attrs := len(m.Types.Get(f.Call(v).Type).Fields), f.CallArgs(v), f.Call(v).Args
	buffer := f.Zero(ir.Ptr)
	if len(args) > named {
		buffer = newLocal(f, b.Origin, ir.I8, 0)
	}
	var size uint64
	var strictest ir.Align
	for i := named; i < len(args); i++ {
		t, byVal := f.Type(args[i]), attrs[i].Has(ir.AttrByVal)
		if byVal {
			t = attrs[i].Type
		}
		if !m.Sized(t) {
			panic(f.Errorf(b.Origin, "argument %d of this variadic call has no size", i+1))
		}
		align := m.AlignOf(t)
		place := b.PtrAdd(buffer, f.Const(ir.I64, align.Up(size)))
		if byVal {
			copyMemory(&b, place, args[i], m.SizeOf(t), min(align, attrs[i].Align))
		} else {
			b.Store(args[i], place, align)
		}
		size, strictest = align.Up(size)+m.SizeOf(t), max(strictest, align)
	}
	if len(args) > named {
		f.Node(buffer).Aux = ir.AllocaAux(m.Types.Array(size, ir.I8), max(strictest, pointerAlign))
	}
	packed := f.NewParamAttrs(named + 1)
	copy(packed, attrs[:named])
	f.Call(v).Args = packed
	all := f.Args(v)
	f.SetArgs(v, append(append(all[:1+named:1+named], buffer), all[1+len(args):]...)...)
}

func lowerVAArg(f *ir.Func, v ir.Value) {
	b, list, t := f.BuilderBefore(v), f.Arg(v, 0), f.Type(v)
	align := f.Module.AlignOf(t)
	next := b.Apply(ir.OpAdd, b.Load(ir.I64, list, pointerAlign), f.Const(ir.I64, align.Bytes()-1))
	next = b.Apply(ir.OpAnd, next, f.Const(ir.I64, -align.Bytes()))
	b.Store(b.Apply(ir.OpAdd, next, f.Const(ir.I64, f.Module.SizeOf(t))), list, pointerAlign)
	edit.Replace(f, v, b.Load(t, b.Cast(ir.OpIntToPtr, next, ir.Ptr), align))
}
