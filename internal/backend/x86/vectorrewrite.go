package x86

import (
	"slices"
	"strings"

	"github.com/gollc/gollc/internal/ir"
)

// rewriteIntrinsics trades, in the source function, intrinsics of x86 for general ones or the other way
// round. Where selection could take either, the trade is a rewrite with a name.
func (g *generator) rewriteIntrinsics(f *ir.Func) {
	if !f.MayContain(ir.OpIntrinsic) && !g.evex {
		return
	}
	for v := range ir.Value(f.NumValues()) {
		if f.Op(v) == ir.OpIntrinsic {
			g.rewriteIntrinsic(f, v)
		} else if g.evex && f.Op(v) == ir.OpCall && f.Op(f.Arg(v, 0)) == ir.OpInlineAsm {
			passMasksAsIntegers(f, v)
		}
	}
}

func (g *generator) rewriteIntrinsic(f *ir.Func, v ir.Value) {
	switch id := f.Call(v).Intrinsic; {
	case id == "x86.addcarry.32" || id == "x86.addcarry.64":
		expandCarryIntrinsic(f, v, ir.OpAdd)
	case id == "x86.subborrow.32" || id == "x86.subborrow.64":
		expandCarryIntrinsic(f, v, ir.OpSub)
	case strings.HasPrefix(string(id), "x86.fma.vfmaddsub.p"):
		g.exposeFMAddSub(f, v)
	case strings.HasPrefix(string(id), "x86.avx512.vfmadd"):
		g.dropUsualRounding(f, v)
	case strings.HasPrefix(string(id), "x86.avx512.") && f.Type(v).IsVector() && f.Type(v).Elem() == ir.I1:
		yieldBits(f, v)
	case strings.HasPrefix(string(id), "x86.avx2.gather."):
		if gather := generalizeGather(f, v); gather != ir.NoValue && g.evex {
			g.useMaskRegisters(f, gather)
		}
	case strings.HasPrefix(string(id), "masked.") && g.evex && g.useMaskRegisters(f, v):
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

// dropUsualRounding makes a fused multiply-add that rounds as usual an ordinary one.
func (g *generator) dropUsualRounding(f *ir.Func, v ir.Value) {
	const currentRounding = 4
	t, args := f.Type(v), f.CallArgs(v)
	if len(args) != 4 || !g.evex || !t.IsFloat() || slices.ContainsFunc(args[:3], func(arg ir.Value) bool { return f.Type(arg) != t }) {
		return
	}
	if rounding, ok := f.ConstBits(args[3]); ok && rounding == currentRounding && g.control.Allow("usual-rounding", f, v) {
		f.Define(v, either(strings.Contains(string(f.Call(v).Intrinsic), "addsub"), ir.OpFMAddSub, ir.OpFMA), 0, args[:3]...)
	}
}

// yieldBits makes an intrinsic that yields a vector of i1 yield an integer, as the others with masks do.
func yieldBits(f *ir.Func, v ir.Value) {
	b, t := f.BuilderBefore(v), f.Type(v)
	bits := callIntrinsic(&b, v, f.Call(v).Intrinsic, ir.Int(t.Lanes()), slices.Clone(f.CallArgs(v))...)
	f.ReplaceUses(v, b.Cast(ir.OpBitcast, bits, t))
	f.Erase(v)
}

// generalizeGather rewrites gather(otherwise, base, indices, mask, scale) as llvm.masked.gather.
// Where there are fewer indices than lanes, the rest of the result is zero.
func generalizeGather(f *ir.Func, v ir.Value) ir.Value {
	b, t, args := f.BuilderBefore(v), f.Type(v), f.CallArgs(v)
	if len(args) != 5 || !t.IsVector() || f.Type(args[0]) != t || f.Type(args[3]) != t || !f.Type(args[2]).IsVector() || f.Op(args[4]) != ir.OpConst {
		return ir.NoValue
	}
	count := min(t.Lanes(), f.Type(args[2]).Lanes())
	resized := func(x ir.Value, lanes int) ir.Value {
		mask := make([]int32, lanes)
		for i := range mask {
			mask[i] = int32(min(i, f.Type(x).Lanes()))
		}
		return b.Emit(ir.OpShuffle, ir.Vector(lanes, f.Type(x).Elem()), f.AddIndices(mask), x, f.Zero(f.Type(x)))
	}
	indices := b.Resize(ir.OpSExt, resized(args[2], count), ir.Vector(count, ir.I64))
	step := ir.Int(8 * int(max(f.Node(args[4]).Aux&15, 1)))
	addresses := b.Emit(ir.OpGEP, ir.Vector(count, ir.Ptr), uint64(step), args[1], indices)
	signs := resized(b.Cast(ir.OpBitcast, args[3], t.AsInt()), count)
	active := b.Compare(ir.SLT, signs, f.Zero(f.Type(signs)))
	gathered := callIntrinsic(&b, v, "masked.gather", ir.Vector(count, t.Elem()), addresses, active, resized(args[0], count))
	f.ReplaceUses(v, resized(gathered, t.Lanes()))
	f.Erase(v)
	return gathered
}

// useMaskedMove gives a masked access of one whole register to vmaskmov.
func (g *generator) useMaskedMove(f *ir.Func, v ir.Value) {
	b, args, t := f.BuilderBefore(v), f.CallArgs(v), f.Type(v)
	pointer, active := args[0], args[1]
	if t == ir.Void {
		t, pointer, active = f.Type(args[0]), args[1], args[2]
	}
	wide := t.Bits() == 32 || t.Bits() == 64
	if !g.has(featureAVX) || !wide || t != g.VectorRegister(t) || widthOf(t) == w512 || f.Type(pointer) != ir.Ptr ||
		!g.control.Allow("masked-move", f, v) {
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
