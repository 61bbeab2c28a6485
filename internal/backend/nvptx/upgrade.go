package nvptx

import (
	"strings"

	"github.com/gollc/gollc/internal/ir"
)

// upgradeIntrinsic replaces an intrinsic that is only another spelling of an instruction on
// pointers, so that address spaces are found through it, and reports whether v was one.
func upgradeIntrinsic(f *ir.Func, v ir.Value) bool {
	name, ok := strings.CutPrefix(string(f.Call(v).Intrinsic), "nvvm.")
	args, t := f.Args(v), f.Type(v)
	if !ok || len(args) == 0 || !f.Type(args[0]).IsPtr() || f.Type(args[0]).IsVector() || !f.Module.Sized(t) {
		return false
	}
	b, address := f.BuilderBefore(v), args[0]
	switch {
	case strings.HasPrefix(name, "ptr.") && len(args) == 1 && t.IsPtr() && !t.IsVector():
		replace(f, v, b.Cast(ir.OpAddrSpaceCast, address, t))
	case (strings.HasPrefix(name, "ldg.global.") || strings.HasPrefix(name, "ldu.global.")) && len(args) == 2:
		align := f.Module.AlignOf(t)
		if bytes, stated := f.ConstBits(args[1]); stated && bytes != 0 {
			align = ir.AlignOfBytes(min(bytes, 1<<16))
		}
		mem := ir.MemInvariant.WithAlign(align)
		replace(f, v, b.Emit(ir.OpLoad, t, uint64(mem), b.Cast(ir.OpAddrSpaceCast, address, ir.Pointer(global))))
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
	mem := ir.Mem(0).WithAlign(b.Module.AlignOf(t)).WithOrdering(ir.Monotonic).WithScope(scopeNamed(b.Func, scope))
	if operation == "cas" && len(args) == 3 && t.IsInt() && b.Type(args[2]) == t {
		exchange := b.Emit(ir.OpCmpXchg, b.Module.Types.Struct(t, ir.I1), uint64(mem.WithFailureOrdering(ir.Monotonic)), args...)
		replace(b.Func, v, b.Emit(ir.OpExtractValue, t, b.AddIndices([]int32{0}), exchange))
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
	replace(b.Func, v, b.Emit(ir.OpAtomicRMW, t, uint64(mem.WithRMW(op)), args...))
	return true
}

func scopeNamed(f *ir.Func, name string) ir.Scope {
	for scope := range ir.Scope(len(f.Scopes) + 1) {
		if f.ScopeName(scope) == name {
			return scope
		}
	}
	if len(f.Scopes) == ir.MaxScopes {
		return 0 // the system includes every other scope
	}
	f.Scopes = append(f.Scopes, name)
	return ir.Scope(len(f.Scopes))
}
