package nvptx

import (
	"math"

	"github.com/gollc/gollc/internal/ir"
)

// lower rewrites the instructions that PTX has nothing like. It goes backwards so that splitting a
// block moves few instructions.
func (g *generator) lower(f *ir.Func) {
	for v := ir.Value(f.NumValues() - 1); v > 0; v-- {
		if f.IsConstant(v) {
			continue
		}
		if involvesQuad(f, v) {
			lowerQuad(f, v)
		}
		switch f.Op(v) {
		case ir.OpInvoke: // nothing unwinds
			b := f.BuilderBefore(v)
			f.RemoveEdge(b.At, 1)
			f.Node(v).Op, b.Before = ir.OpCall, ir.NoValue
			b.Emit(ir.OpBr, ir.Void, 0)
			fallthrough
		case ir.OpCall:
			if f.Module.Types.Get(f.Call(v).Type).Variadic {
				packVarargs(f, v)
			}
		case ir.OpICmp: // setp takes no predicates
			if p, args := f.Node(v).Pred(), f.Args(v); p.IsEquality() && f.Type(args[0]) == ir.I1 {
				b := f.BuilderBefore(v)
				replace(f, v, b.Apply(ir.OpXor, b.Apply(ir.OpXor, args...), f.Bool(p == ir.EQ)))
			}
		case ir.OpVAArg:
			lowerVAArg(f, v)
		case ir.OpFRem:
			lowerRemainder(f, v)
		case ir.OpSin, ir.OpCos:
			refuseMathFunction(f, v)
		case ir.OpIntrinsic:
			lowerIntrinsic(f, v)
		}
	}
}

func lowerIntrinsic(f *ir.Func, v ir.Value) {
	b := f.BuilderBefore(v)
	switch f.Call(v).Intrinsic {
	case "va_start":
		b.Store(b.Load(ir.Ptr, parameterAddress(&b, len(f.Params)), 3), f.Arg(v, 0), 3)
		if !f.Module.Types.Get(f.Global.Type).Variadic {
			panic(f.Errorf(b.Origin, "llvm.va_start needs a variadic function"))
		}
		f.Erase(v)
	case "va_copy":
		b.Store(b.Load(ir.Ptr, f.Arg(v, 1), 3), f.Arg(v, 0), 3)
		f.Erase(v)
	case "lround", "llround":
		replace(f, v, b.Cast(ir.OpFPToSI, b.Apply(ir.OpRound, f.Arg(v, 0)), f.Type(v)))
	case "lrint", "llrint":
		replace(f, v, b.Cast(ir.OpFPToSI, b.Apply(ir.OpRint, f.Arg(v, 0)), f.Type(v)))
	case "prefetch":
		f.Erase(v)
	default:
		refuseMathFunction(f, v)
	}
}

func involvesQuad(f *ir.Func, v ir.Value) bool {
	args := f.Args(v)
	return f.Type(v).Kind() == ir.KindFP128 || len(args) > 0 && f.Type(args[0]).Kind() == ir.KindFP128
}

// lowerQuad leaves only the moves of an fp128, which the DAG holds as an integer. No GPU has a library
// for its arithmetic.
func lowerQuad(f *ir.Func, v ir.Value) {
	switch n := *f.Node(v); n.Op {
	case ir.OpParam, ir.OpLoad, ir.OpStore, ir.OpPhi, ir.OpSelect, ir.OpFreeze, ir.OpBitcast, ir.OpCall, ir.OpInvoke, ir.OpRet, ir.OpVAArg,
		ir.OpExtractValue, ir.OpExtractElement, ir.OpInsertElement, ir.OpShuffle:
	case ir.OpFNeg, ir.OpFAbs, ir.OpCopySign:
		b, t := f.BuilderBefore(v), n.Type.WithElem(ir.I128)
		x, sign := b.Cast(ir.OpBitcast, f.Arg(v, 0), t), b.Apply(ir.OpShl, f.Const(t, 1), f.Const(t, 127))
		flipped := sign
		switch n.Op {
		case ir.OpFAbs:
			flipped = b.Apply(ir.OpAnd, x, sign)
		case ir.OpCopySign:
			flipped = b.Apply(ir.OpAnd, b.Apply(ir.OpXor, x, b.Cast(ir.OpBitcast, f.Arg(v, 1), t)), sign)
		}
		replace(f, v, b.Cast(ir.OpBitcast, b.Apply(ir.OpXor, x, flipped), n.Type))
	default:
		if n.Op != ir.OpAtomicRMW || n.Mem().RMW() != ir.RMWXchg {
			panic(f.Errorf(n.Origin, "PTX has no arithmetic on fp128: it can only move one, or change its sign"))
		}
	}
}

// newLocal adds a variable to the function's frame.
func newLocal(f *ir.Func, origin ir.Origin, t ir.Type, align ir.Align) ir.Value {
	b := ir.Builder{Func: f, At: f.Entry(), Before: f.Block(f.Entry()).First, Origin: origin}
	return b.Emit(ir.OpAlloca, ir.Ptr, ir.AllocaAux(t, align), f.Const(ir.I32, 1))
}

func copyMemory(b *ir.Builder, to, from ir.Value, size uint64, align ir.Align) {
	attrs := b.Call(callIntrinsic(b, "memcpy", ir.Void, to, from, b.Const(ir.I64, size), b.Bool(false))).Args
	attrs[0].Align, attrs[1].Align = align, align
}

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
		f.Node(buffer).Aux = ir.AllocaAux(m.Types.Array(size, ir.I8), max(strictest, 3))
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
	next := b.Apply(ir.OpAdd, b.Load(ir.I64, list, 3), f.Const(ir.I64, align.Bytes()-1))
	next = b.Apply(ir.OpAnd, next, f.Const(ir.I64, -align.Bytes()))
	b.Store(b.Apply(ir.OpAdd, next, f.Const(ir.I64, f.Module.SizeOf(t))), list, 3)
	replace(f, v, b.Load(t, b.Cast(ir.OpIntToPtr, next, ir.Ptr), align))
}

// lowerRemainder computes frem: quickly if the afn flag allows, and otherwise exactly.
func lowerRemainder(f *ir.Func, v ir.Value) {
	b, t := f.BuilderBefore(v), f.Type(v)
	if t.Bits() > 64 || t.IsScalable() {
		return // the builder refuses the type
	}
	wide := ir.Float
	if t.Elem() == ir.Double {
		wide = ir.Double
	}
	replace(f, v, eachLane(&b, t, f.Args(v), func(_ int, args []ir.Value) (result ir.Value) {
		x, y := b.Cast(ir.OpFPExt, args[0], wide), b.Cast(ir.OpFPExt, args[1], wide)
		if f.Node(v).Flags.Has(ir.AFn) {
			quotient := b.Apply(ir.OpFTrunc, b.Apply(ir.OpFDiv, x, y))
			result = b.Apply(ir.OpFMA, b.Apply(ir.OpFNeg, quotient), y, x)
			result = b.Select(b.Compare(ir.FOEQ, quotient, f.Zero(wide)), x, result)
		} else {
			result = exactRemainder(&b, x, y)
		}
		return b.Cast(ir.OpFPTrunc, result, t.Elem())
	}))
}

// exactRemainder is long division in base two: it doubles the divisor up to the dividend, and then
// halves it back, subtracting it wherever it fits. No step rounds.
func exactRemainder(b *ir.Builder, x, y ir.Value) ir.Value {
	t := b.Type(x)
	number := func(value float64) ir.Value {
		if t == ir.Float {
			return b.Const(t, uint64(math.Float32bits(float32(value))))
		}
		return b.Const(t, math.Float64bits(value))
	}
	dividend, divisor := b.Apply(ir.OpFAbs, x), b.Apply(ir.OpFAbs, y)
	valid := b.Apply(ir.OpAnd, b.Compare(ir.FOLT, dividend, number(math.Inf(1))), b.Compare(ir.FOGT, divisor, number(0)))
	divides := b.Apply(ir.OpAnd, valid, b.Compare(ir.FOGE, dividend, divisor))
	untouched := b.Select(valid, dividend, number(math.NaN()))

	resume := b.Before
	after, doubling, halving := b.SplitBlock(resume), b.AppendBlock(), b.AppendBlock()
	b.Before = ir.NoValue
	b.Branch(divides, doubling, after)

	b.MoveToEnd(doubling)
	largest := b.Emit(ir.OpPhi, t, 0, divisor)
	doubled := b.Apply(ir.OpFAdd, largest, largest)
	b.Branch(b.Compare(ir.FOLE, doubled, dividend), doubling, halving)
	b.AppendArg(largest, doubled)

	b.MoveToEnd(halving)
	rest, step := b.Emit(ir.OpPhi, t, 0, dividend), b.Emit(ir.OpPhi, t, 0, largest)
	less := b.Select(b.Compare(ir.FOGE, rest, step), b.Apply(ir.OpFSub, rest, step), rest)
	halved := b.Apply(ir.OpFMul, step, number(0.5))
	b.Branch(b.Compare(ir.FOGT, step, divisor), halving, after)
	b.AppendArg(rest, less)
	b.AppendArg(step, halved)

	b.At, b.Before = after, resume
	return b.Apply(ir.OpCopySign, b.Emit(ir.OpPhi, t, 0, untouched, less), x)
}
