package x86

import (
	"slices"
	"strings"

	"github.com/gollc/gollc/internal/ir"
)

// rewriteIntrinsic trades, in the source function, an intrinsic of x86 for a general one or the
// other way round, whichever gives the better code.
func (g *generator) rewriteIntrinsic(f *ir.Func, v ir.Value) {
	switch id := f.Call(v).Intrinsic; {
	case strings.HasPrefix(string(id), "x86.fma.vfmaddsub.p"):
		g.exposeFMAddSub(f, v)
	case strings.HasPrefix(string(id), "x86.avx2.gather."):
		generalizeGather(f, v)
	case id == "masked.load" || id == "masked.store":
		g.useMaskedMove(f, v)
	}
}

// callIntrinsic inserts a call of an intrinsic that touches memory as v does.
func callIntrinsic(b *ir.Builder, v ir.Value, id ir.IntrinsicID, t ir.Type, args ...ir.Value) ir.Value {
	params := make([]ir.Type, len(args))
	for i, arg := range args {
		params[i] = b.Type(arg)
	}
	call := *b.Call(v)
	call.Intrinsic, call.Type, call.Args = id, b.Module.Types.Func(t, params, false), b.NewParamAttrs(len(args))
	return b.Emit(ir.OpIntrinsic, t, b.AddCall(call), args...)
}

// exposeFMAddSub lets the negation combines see the operation.
func (g *generator) exposeFMAddSub(f *ir.Func, v ir.Value) {
	t, args := f.Type(v), f.CallArgs(v)
	if len(args) != 3 || !t.IsFloat() || !t.IsVector() || slices.ContainsFunc(args, func(arg ir.Value) bool { return f.Type(arg) != t }) {
		return
	}
	if !g.legalVector(ir.OpFMAddSub, t) {
		panic(f.Errorf(f.Node(v).Origin, "llvm.%s needs the fma feature; add -mattr=+fma", f.Call(v).Intrinsic))
	}
	f.Define(v, ir.OpFMAddSub, 0, args...)
}

// generalizeGather rewrites gather(otherwise, base, indices, mask, scale) as llvm.masked.gather.
// Where there are fewer indices than lanes, the rest of the result is zero.
func generalizeGather(f *ir.Func, v ir.Value) {
	b, t, args := f.BuilderBefore(v), f.Type(v), f.CallArgs(v)
	if len(args) != 5 || !t.IsVector() || f.Type(args[0]) != t || f.Type(args[3]) != t || !f.Type(args[2]).IsVector() || f.Op(args[4]) != ir.OpConst {
		return
	}
	count := min(t.Lanes(), f.Type(args[2]).Lanes())
	resized := func(x ir.Value, lanes int) ir.Value {
		mask := make([]int32, lanes)
		for i := range mask {
			mask[i] = int32(min(i, f.Type(x).Lanes()))
		}
		return b.Emit(ir.OpShuffle, ir.Vector(lanes, f.Type(x).Elem()), f.AddIndices(mask), x, f.Zero(f.Type(x)))
	}
	offsets := b.Cast(ir.OpSExt, resized(args[2], count), ir.Vector(count, ir.I64))
	offsets = b.Apply(ir.OpMul, offsets, f.Const(f.Type(offsets), f.Node(args[4]).Aux))
	addresses := b.Emit(ir.OpGEP, ir.Vector(count, ir.Ptr), uint64(ir.I8), args[1], offsets)
	signs := resized(b.Cast(ir.OpBitcast, args[3], t.AsInt()), count)
	active := b.Compare(ir.SLT, signs, f.Zero(f.Type(signs)))
	gathered := callIntrinsic(&b, v, "masked.gather", ir.Vector(count, t.Elem()), addresses, active, resized(args[0], count))
	f.ReplaceUses(v, resized(gathered, t.Lanes()))
	f.Erase(v)
}

// useMaskedMove gives a masked access of one whole register to vmaskmov.
func (g *generator) useMaskedMove(f *ir.Func, v ir.Value) {
	b, args, t := f.BuilderBefore(v), f.CallArgs(v), f.Type(v)
	pointer, active := args[0], args[1]
	if t == ir.Void {
		t, pointer, active = f.Type(args[0]), args[1], args[2]
	}
	wide := t.Bits() == 32 || t.Bits() == 64
	if !g.has(featureAVX) || !wide || t != g.VectorRegister(t) || f.Type(pointer) != ir.Ptr {
		return
	}
	mask, lanes := b.Cast(ir.OpSExt, active, t.AsInt()), ir.IntrinsicID("ps")
	if t.Bits() == 64 {
		lanes = "pd"
	}
	if f.Type(v) == ir.Void {
		callIntrinsic(&b, v, "x86.avx.maskstore."+lanes, ir.Void, pointer, mask, args[0])
	} else if loaded := callIntrinsic(&b, v, "x86.avx.maskload."+lanes, t, pointer, mask); f.IsZero(args[2]) {
		f.ReplaceUses(v, loaded)
	} else {
		f.ReplaceUses(v, b.Select(active, loaded, args[2]))
	}
	f.Erase(v)
}
