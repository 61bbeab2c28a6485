package nvptx

import (
	"slices"
	"strings"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/opt/edit"
)

// upgrade replaces an NVVM intrinsic that is only another spelling of something else, so that the
// optimiser sees through it, and reports whether v was one.
func (g *generator) upgrade(f *ir.Func, v ir.Value) bool {
	name := strings.TrimPrefix(string(f.Call(v).Intrinsic), "nvvm.")
	b, args, t := f.BuilderBefore(v), f.Args(v), f.Type(v)
	if len(args) == 0 {
		return false
	}
	switch last := args[len(args)-1]; {
	case t == ir.Void && (strings.HasPrefix(name, "compiler.warn") || strings.HasPrefix(name, "compiler.error")):
		f.Erase(v)
	case strings.HasPrefix(name, "texsurf.handle") && t == ir.I64 && f.Type(last) == ir.Pointer(global):
		edit.Replace(f, v, b.Cast(ir.OpPtrToInt, last, t))
	case strings.HasPrefix(name, "vote.") && !strings.HasSuffix(name, ".sync") && g.namesLanes():
		edit.Replace(f, v, g.callNVVM(&b, f.Call(v).Intrinsic+".sync", t, g.callNVVM(&b, "nvvm.activemask", ir.I32), last))
	case strings.HasPrefix(name, "cp.async.bulk.tensor.g2s.") && !strings.Contains(name, ".cta.") && f.Type(last) == ir.I1:
		g.callNVVM(&b, f.Call(v).Intrinsic, t, append(slices.Clone(args), f.Zero(ir.I32))...) // it had no choice of group yet
		f.Erase(v)
	case f.Type(args[0]).IsPtr():
		return !f.Type(args[0]).IsVector() && f.Module.Sized(t) && upgradeAccess(f, v, name)
	default:
		result := g.upgradeArithmetic(&b, name, t, args)
		if result != ir.NoValue {
			edit.Replace(f, v, result)
		}
		return result != ir.NoValue
	}
	return true
}

// plainOperations lists the old and the other names of the IR's own operations. add.rn and mul.rn are
// not among them, since they forbid fusion.
var plainOperations = [...]struct {
	name         string
	op           ir.Op
	t, result    ir.Type
	numArguments int
}{
	{"abs.i", ir.OpAbs, ir.I32, ir.I32, 1}, {"abs.ll", ir.OpAbs, ir.I64, ir.I64, 1},
	{"clz.i", ir.OpCtlz, ir.I32, ir.I32, 1}, {"clz.ll", ir.OpCtlz, ir.I64, ir.I32, 1},
	{"popc.i", ir.OpCtpop, ir.I32, ir.I32, 1}, {"popc.ll", ir.OpCtpop, ir.I64, ir.I32, 1},
	{"brev32", ir.OpBitReverse, ir.I32, ir.I32, 1}, {"brev64", ir.OpBitReverse, ir.I64, ir.I64, 1},
	{"min.s", ir.OpSMin, ir.I16, ir.I16, 2}, {"min.i", ir.OpSMin, ir.I32, ir.I32, 2}, {"min.ll", ir.OpSMin, ir.I64, ir.I64, 2},
	{"max.s", ir.OpSMax, ir.I16, ir.I16, 2}, {"max.i", ir.OpSMax, ir.I32, ir.I32, 2}, {"max.ll", ir.OpSMax, ir.I64, ir.I64, 2},
	{"min.us", ir.OpUMin, ir.I16, ir.I16, 2}, {"min.ui", ir.OpUMin, ir.I32, ir.I32, 2}, {"min.ull", ir.OpUMin, ir.I64, ir.I64, 2},
	{"max.us", ir.OpUMax, ir.I16, ir.I16, 2}, {"max.ui", ir.OpUMax, ir.I32, ir.I32, 2}, {"max.ull", ir.OpUMax, ir.I64, ir.I64, 2},
	{"rotate.b32", ir.OpFShl, ir.I32, ir.I32, 2}, {"rotate.b64", ir.OpFShl, ir.I64, ir.I64, 2},
	{"rotate.right.b64", ir.OpFShr, ir.I64, ir.I64, 2}, {"swap.lo.hi.b64", ir.OpFShl, ir.I64, ir.I64, 1},
	{"bitcast.f2i", ir.OpBitcast, ir.Float, ir.I32, 1}, {"bitcast.i2f", ir.OpBitcast, ir.I32, ir.Float, 1},
	{"bitcast.d2ll", ir.OpBitcast, ir.Double, ir.I64, 1}, {"bitcast.ll2d", ir.OpBitcast, ir.I64, ir.Double, 1},
	{"h2f", ir.OpFPExt, ir.I16, ir.Float, 1},

	{"fma.rn.f", ir.OpFMA, ir.Float, ir.Float, 3}, {"fma.rn.d", ir.OpFMA, ir.Double, ir.Double, 3},
	{"div.rn.f", ir.OpFDiv, ir.Float, ir.Float, 2}, {"div.rn.d", ir.OpFDiv, ir.Double, ir.Double, 2},
	{"sqrt.rn.f", ir.OpSqrt, ir.Float, ir.Float, 1}, {"sqrt.rn.d", ir.OpSqrt, ir.Double, ir.Double, 1},
	{"fmin.f", ir.OpMinimumNum, ir.Float, ir.Float, 2}, {"fmin.d", ir.OpMinimumNum, ir.Double, ir.Double, 2},
	{"fmax.f", ir.OpMaximumNum, ir.Float, ir.Float, 2}, {"fmax.d", ir.OpMaximumNum, ir.Double, ir.Double, 2},
	{"floor.f", ir.OpFloor, ir.Float, ir.Float, 1}, {"floor.d", ir.OpFloor, ir.Double, ir.Double, 1},
	{"ceil.f", ir.OpCeil, ir.Float, ir.Float, 1}, {"ceil.d", ir.OpCeil, ir.Double, ir.Double, 1},
	{"trunc.f", ir.OpFTrunc, ir.Float, ir.Float, 1}, {"trunc.d", ir.OpFTrunc, ir.Double, ir.Double, 1},
	{"round.f", ir.OpRoundEven, ir.Float, ir.Float, 1}, {"round.d", ir.OpRoundEven, ir.Double, ir.Double, 1},
	{"sqrt.f", ir.OpSqrt, ir.Float, ir.Float, 1},
	{"i2f.rn", ir.OpSIToFP, ir.I32, ir.Float, 1}, {"i2d.rn", ir.OpSIToFP, ir.I32, ir.Double, 1},
	{"ui2f.rn", ir.OpUIToFP, ir.I32, ir.Float, 1}, {"ui2d.rn", ir.OpUIToFP, ir.I32, ir.Double, 1},
	{"ll2f.rn", ir.OpSIToFP, ir.I64, ir.Float, 1}, {"ll2d.rn", ir.OpSIToFP, ir.I64, ir.Double, 1},
	{"ull2f.rn", ir.OpUIToFP, ir.I64, ir.Float, 1}, {"ull2d.rn", ir.OpUIToFP, ir.I64, ir.Double, 1},
}

// upgradeArithmetic returns NoValue unless a call has the name and the type of a plain operation.
func (g *generator) upgradeArithmetic(b *ir.Builder, name string, t ir.Type, args []ir.Value) ir.Value {
	x, y := args[0], args[len(args)-1]
	for _, row := range &plainOperations {
		if row.name != name || row.t != b.Type(x) || row.result != t || row.numArguments != len(args) {
			continue
		}
		switch isRotation := row.op == ir.OpFShl || row.op == ir.OpFShr; {
		case row.op == ir.OpBitcast || row.op == ir.OpSIToFP || row.op == ir.OpUIToFP:
			return b.Cast(row.op, x, t)
		case row.op == ir.OpFPExt:
			return b.Cast(row.op, b.Cast(ir.OpBitcast, x, ir.Half), t)
		case isRotation && len(args) == 1:
			return b.Apply(row.op, x, x, b.Const(t, 32))
		case isRotation && b.Type(y) == ir.I32:
			return b.Apply(row.op, x, x, b.Resize(ir.OpZExt, y, t))
		case t == ir.Float && g.flushesAnywhere: // the operation would flush too, wherever it is inlined
		case !slices.ContainsFunc(args, func(arg ir.Value) bool { return b.Type(arg) != row.t }):
			return b.Resize(ir.OpZExt, b.Apply(row.op, args...), t)
		}
	}
	return ir.NoValue
}

// upgradeAccess is upgrade for an intrinsic whose first argument is a pointer.
func upgradeAccess(f *ir.Func, v ir.Value, name string) bool {
	args, t := f.Args(v), f.Type(v)
	b, address := f.BuilderBefore(v), args[0]
	switch {
	case (strings.HasPrefix(name, "ptr.") || strings.HasPrefix(name, "internal.addrspace.wrap")) && len(args) == 1 && t.IsPtr() && !t.IsVector():
		edit.Replace(f, v, b.Cast(ir.OpAddrSpaceCast, address, t))
	case (strings.HasPrefix(name, "ldg.global.") || strings.HasPrefix(name, "ldu.global.")) && len(args) == 2:
		align := f.Module.AlignOf(t)
		if bytes, stated := f.ConstBits(args[1]); stated && bytes != 0 {
			align = ir.AlignOfBytes(min(bytes, 1<<16))
		}
		mem := ir.MemInvariant.WithAlign(align)
		edit.Replace(f, v, b.Emit(ir.OpLoad, t, uint64(mem), b.Cast(ir.OpAddrSpaceCast, address, ir.Pointer(global))))
	case strings.HasPrefix(name, "atomic.") && len(args) > 1 && f.Type(args[1]) == t && !t.IsComposite() && t.Bits() >= 16:
		return upgradeAtomic(&b, v, strings.Split(name, ".")[1:])
	default:
		return false
	}
	return true
}

// upgradeAtomic takes the words of atomic.load.OP.TYPE or of atomic.OP.gen.KIND.SCOPE.TYPE.
func upgradeAtomic(b *ir.Builder, v ir.Value, words []string) bool {
	operation, scope := words[0], "device"
	switch {
	case len(words) > 1 && operation == "load":
		operation = words[1]
	case len(words) > 3 && words[3] == "cta":
		scope = "block"
	case len(words) > 3 && words[3] == "sys":
		scope = ""
	default:
		return false
	}
	args, t := b.Args(v), b.Type(v)
	threads, _ := b.ScopeNamed(scope)
	mem := ir.Mem(0).WithAlign(b.Module.AlignOf(t)).WithOrdering(ir.Monotonic).WithScope(threads)
	if operation == "cas" && len(args) == 3 && t.IsInt() && b.Type(args[2]) == t {
		exchange := b.Emit(ir.OpCmpXchg, b.Module.Types.Struct(t, ir.I1), uint64(mem.WithFailureOrdering(ir.Monotonic)), args...)
		edit.Replace(b.Func, v, b.Emit(ir.OpExtractValue, t, b.AddIndices([]int32{0}), exchange))
		return true
	}
	op, known := map[string]ir.RMW{
		"add": ir.RMWAdd, "exch": ir.RMWXchg, "max": ir.RMWMax, "min": ir.RMWMin, "inc": ir.RMWUIncWrap, "dec": ir.RMWUDecWrap,
		"and": ir.RMWAnd, "or": ir.RMWOr, "xor": ir.RMWXor,
	}[operation]
	if !known || len(args) != 2 || t.IsVector() || t.IsFloat() && op != ir.RMWAdd {
		return false
	}
	if t.IsFloat() {
		op = ir.RMWFAdd
	}
	edit.Replace(b.Func, v, b.Emit(ir.OpAtomicRMW, t, uint64(mem.WithRMW(op)), args...))
	return true
}
