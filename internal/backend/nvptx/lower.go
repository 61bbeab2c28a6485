package nvptx

import (
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/opt/edit"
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
			edit.InvokeToCall(f, v)
			fallthrough
		case ir.OpCall:
			if f.Module.Types.Get(f.Call(v).Type).Variadic {
				packVarargs(f, v)
			}
		case ir.OpICmp: // setp takes no predicates
			if p, args := f.Node(v).Pred(), f.Args(v); p.IsEquality() && f.Type(args[0]) == ir.I1 {
				b := f.BuilderBefore(v)
				edit.Replace(f, v, b.Apply(ir.OpXor, b.Apply(ir.OpXor, args...), f.Bool(p == ir.EQ)))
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
		b.Store(b.Load(ir.Ptr, parameterAddress(&b, len(f.Params)), pointerAlign), f.Arg(v, 0), pointerAlign)
		if !f.Module.Types.Get(f.Global.Type).Variadic {
			panic(f.Errorf(b.Origin, "llvm.va_start needs a variadic function"))
		}
		f.Erase(v)
	case "va_copy":
		b.Store(b.Load(ir.Ptr, f.Arg(v, 1), pointerAlign), f.Arg(v, 0), pointerAlign)
		f.Erase(v)
	case "lround", "llround":
		edit.Replace(f, v, b.Cast(ir.OpFPToSI, b.Apply(ir.OpRound, f.Arg(v, 0)), f.Type(v)))
	case "lrint", "llrint":
		edit.Replace(f, v, b.Cast(ir.OpFPToSI, b.Apply(ir.OpRint, f.Arg(v, 0)), f.Type(v)))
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
		edit.Replace(f, v, b.Cast(ir.OpBitcast, b.Apply(ir.OpXor, x, flipped), n.Type))
	default:
		if n.Op != ir.OpAtomicRMW || n.Mem().RMW() != ir.RMWXchg {
			panic(f.Errorf(n.Origin, "PTX has no arithmetic on fp128: it can only move one, or change its sign"))
		}
	}
}

// newLocal adds a variable to the function's frame.
func newLocal(f *ir.Func, origin ir.Origin, t ir.Type, align ir.Align) ir.Value {
	b := edit.AtEntry(f)
	b.Origin = origin
	return b.Emit(ir.OpAlloca, ir.Ptr, ir.AllocaAux(t, align), f.Const(ir.I32, 1))
}

func copyMemory(b *ir.Builder, to, from ir.Value, size uint64, align ir.Align) {
	attrs := b.Call(callIntrinsic(b, "memcpy", ir.Void, to, from, b.Const(ir.I64, size), b.Bool(false))).Args
	attrs[0].Align, attrs[1].Align = align, align
}
