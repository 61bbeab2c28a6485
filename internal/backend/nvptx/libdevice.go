package nvptx

import (
	"slices"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/opt/edit"
)

// mathFunction is an operation that PTX has only an approximation of, or none.
type mathFunction struct {
	id      ir.IntrinsicID
	routine string // in libdevice, for double; with an f, for float
	// approximation stands in on float if the afn flag allows it.
	approximation ir.IntrinsicID
}

var mathFunctions = [...]mathFunction{
	{"sin", "__nv_sin", "nvvm.sin.approx.f"},
	{"cos", "__nv_cos", "nvvm.cos.approx.f"},
	{"tanh", "__nv_tanh", "nvvm.tanh.approx.f32"},
	{"exp2", "__nv_exp2", "nvvm.ex2.approx.f"},
	{"log2", "__nv_log2", "nvvm.lg2.approx.f"},
	{"tan", "__nv_tan", ""}, {"asin", "__nv_asin", ""}, {"acos", "__nv_acos", ""}, {"atan", "__nv_atan", ""},
	{"atan2", "__nv_atan2", ""}, {"sinh", "__nv_sinh", ""}, {"cosh", "__nv_cosh", ""},
	{"exp", "__nv_exp", ""}, {"exp10", "__nv_exp10", ""}, {"log", "__nv_log", ""}, {"log10", "__nv_log10", ""},
	{"pow", "__nv_pow", ""}, {"powi", "__nv_powi", ""}, {"ldexp", "__nv_ldexp", ""}, {"frem", "__nv_fmod", ""},
	{"frexp", "__nv_frexp", ""}, {"sincos", "__nv_sin", ""},
}

// mathFunctionOf returns the row for an instruction, or nil.
func mathFunctionOf(f *ir.Func, v ir.Value) *mathFunction {
	id := ir.IntrinsicID(f.Op(v).String())
	if f.Op(v) == ir.OpIntrinsic {
		id = f.Call(v).Intrinsic
	}
	if isNVVM(id) {
		return nil
	}
	i := slices.IndexFunc(mathFunctions[:], func(row mathFunction) bool { return row.id == id })
	if i < 0 || id == "powi" && f.Op(f.Arg(v, 1)) == ir.OpConst { // the builder multiplies
		return nil
	}
	return &mathFunctions[i]
}

// callLibdevice replaces a mathematical function with calls of libdevice or with an approximation,
// if either is to be had. It works lane by lane, and in float for narrower types.
func (g *generator) callLibdevice(f *ir.Func, v ir.Value) {
	row := mathFunctionOf(f, v)
	if row == nil || f.Type(f.Arg(v, 0)).Bits() > 64 || f.Type(f.Arg(v, 0)).IsScalable() {
		return
	}
	b, t, flags := f.BuilderBefore(v), f.Type(f.Arg(v, 0)), f.Node(v).Flags
	if row.id == "sincos" {
		g.splitSinCos(f, v)
		return
	}
	routine, wide := row.routineFor(f, t)
	// As in llc, exp2 is approximate unless there is something better.
	approximate := row.approximation != "" && wide == ir.Float && (flags.Has(ir.AFn) || row.id == "exp2" && routine == nil)
	if !approximate && (routine == nil || row.id == "frem" && flags.Has(ir.AFn)) {
		return
	}
	var exponents ir.Value // of frexp
	if row.id == "frexp" {
		exponents = newLocal(f, b.Origin, f.Module.Types.Array(uint64(t.Lanes()), ir.I32), f.Module.AlignOf(t.WithElem(ir.I32)))
	}
	result := eachLane(&b, t, f.Args(v), func(lane int, args []ir.Value) ir.Value {
		for i, arg := range args {
			args[i] = libraryArgument(&b, arg, wide)
		}
		if exponents != ir.NoValue {
			args = append(args, b.PtrAdd(exponents, f.Const(ir.I64, uint64(4*lane))))
		}
		if approximate {
			return b.Cast(ir.OpFPTrunc, g.callNVVM(&b, row.approximation, wide, args...), t.Elem())
		}
		return b.Cast(ir.OpFPTrunc, callRoutine(&b, routine, wide, args), t.Elem())
	})
	if exponents != ir.NoValue {
		exponent := b.Resize(ir.OpSExt, b.Load(t.WithElem(ir.I32), exponents, 2), f.Module.Types.Get(f.Type(v)).Fields[1])
		result = pair(&b, f.Type(v), result, exponent)
	}
	edit.Replace(f, v, result)
}

func (g *generator) splitSinCos(f *ir.Func, v ir.Value) {
	b, x, flags := f.BuilderBefore(v), f.Arg(v, 0), f.Node(v).Flags
	sine, cosine := b.Apply(ir.OpSin, x), b.Apply(ir.OpCos, x)
	f.Node(sine).Flags, f.Node(cosine).Flags = flags, flags
	edit.Replace(f, v, pair(&b, f.Type(v), sine, cosine))
	g.callLibdevice(f, sine)
	g.callLibdevice(f, cosine)
}

// routineFor returns the routine that f may call for the lanes of t, or nil, and the type in which it works.
func (row *mathFunction) routineFor(f *ir.Func, t ir.Type) (routine *ir.Global, wide ir.Type) {
	wide, name := ir.Double, row.routine
	if t.Elem() != ir.Double {
		wide, name = ir.Float, name+"f"
	}
	routine = f.Module.ByName[name]
	if routine == nil || !routine.Defined || routine.Function == nil || routine == f.Global {
		return nil, wide
	}
	return routine, wide
}

// libraryArgument converts a float to the type of a routine, and an exponent to i32.
func libraryArgument(b *ir.Builder, x ir.Value, float ir.Type) ir.Value {
	t := b.Type(x)
	if t.IsFloat() {
		return b.Cast(ir.OpFPExt, x, float)
	}
	if t.Bits() > 32 {
		x = b.Apply(ir.OpSMax, b.Apply(ir.OpSMin, x, b.SignedConst(t, 1<<31-1)), b.SignedConst(t, -1<<31))
	}
	return b.Resize(ir.OpSExt, x, ir.I32)
}

// eachLane builds a value of type t from the result of compute on each lane of the arguments.
func eachLane(b *ir.Builder, t ir.Type, args []ir.Value, compute func(lane int, args []ir.Value) ir.Value) ir.Value {
	result := b.Poison(t)
	for lane := range t.Lanes() {
		index, scalars := b.Const(ir.I32, uint64(lane)), slices.Clone(args)
		for i, arg := range scalars {
			if b.Type(arg).IsVector() {
				scalars[i] = b.Emit(ir.OpExtractElement, b.Type(arg).Elem(), 0, arg, index)
			}
		}
		if !t.IsVector() {
			return compute(lane, scalars)
		}
		result = b.Apply(ir.OpInsertElement, result, compute(lane, scalars), index)
	}
	return result
}

func pair(b *ir.Builder, t ir.Type, first, second ir.Value) ir.Value {
	result := b.Emit(ir.OpInsertValue, t, b.AddIndices([]int32{0}), b.Poison(t), first)
	return b.Emit(ir.OpInsertValue, t, b.AddIndices([]int32{1}), result, second)
}

// describeCall returns the details of a call that always returns.
func describeCall(b *ir.Builder, result ir.Type, attr ir.Attr, args []ir.Value) ir.Call {
	types := make([]ir.Type, len(args))
	for i, arg := range args {
		types[i] = b.Type(arg)
	}
	return ir.Call{
		Attr: attr | ir.AttrNoUnwind | ir.AttrWillReturn,
		Type: b.Module.Types.Func(result, types, false), Args: b.NewParamAttrs(len(args)),
	}
}

func callIntrinsic(b *ir.Builder, id ir.IntrinsicID, result ir.Type, args ...ir.Value) ir.Value {
	call := describeCall(b, result, 0, args)
	call.Intrinsic, call.Name = id, "llvm."+string(id)
	return b.Emit(ir.OpIntrinsic, result, b.AddCall(call), args...)
}

func (g *generator) callNVVM(b *ir.Builder, id ir.IntrinsicID, result ir.Type, args ...ir.Value) ir.Value {
	v := callIntrinsic(b, id, result, args...)
	g.describe(b.Call(v))
	return v
}

func callRoutine(b *ir.Builder, routine *ir.Global, result ir.Type, args []ir.Value) ir.Value {
	call := describeCall(b, result, routine.Attrs.Attr, args)
	call.Conv = routine.Conv
	if call.Type != routine.Type {
		panic(b.Errorf(b.Origin, "this needs %s from libdevice, but the function of that name has another type", routine.Name))
	}
	return b.Emit(ir.OpCall, result, b.AddCall(call), append([]ir.Value{b.GlobalAddr(routine)}, args...)...)
}

// refuseMathFunction stops at a function that callLibdevice had to leave.
func refuseMathFunction(f *ir.Func, v ir.Value) {
	if row := mathFunctionOf(f, v); row != nil && f.NumUses(v) > 0 {
		panic(f.Errorf(f.Node(v).Origin, "llvm.%s needs CUDA's maths library; pass -libdevice=$CUDA_HOME/nvvm/libdevice/libdevice.10.bc", row.id))
	}
}
