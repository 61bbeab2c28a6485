package alias

import (
	"math/bits"

	"github.com/gollc/gollc/internal/ir"
)

// ObjectSize returns the size of an alloca, a byval parameter, a variable whose definition is final, or
// what an allocator gives for constant arguments.
func ObjectSize(f *ir.Func, object ir.Value) (size int64, ok bool) {
	t, factors := ir.Void, [2]ir.Value{}
	switch f.Op(object) {
	case ir.OpAlloca:
		t, _ = f.Node(object).Allocated()
		factors[0] = f.Arg(object, 0)
	case ir.OpParam:
		if attrs := paramAttrs(f, object); attrs.Has(ir.AttrByVal) {
			t = attrs.Type
		}
	case ir.OpGlobal:
		if g := variableOf(f, object); g != nil && g.Defined && !g.Linkage.IsInterposable() {
			t = g.Type
		}
	case ir.OpCall, ir.OpInvoke:
		for i, position := range f.Call(object).AllocSize {
			if args := f.CallArgs(object); int(position) > len(args) {
				return 0, false
			} else if position != 0 {
				t, factors[i] = ir.I8, args[position-1]
			}
		}
	}
	if !f.Module.Sized(t) || t.IsScalable() {
		return 0, false
	}
	bytes := f.Module.SizeOf(t)
	for _, factor := range factors {
		if factor != ir.NoValue {
			count, isConstant := f.ConstBits(factor)
			high, low := bits.Mul64(bytes, count)
			bytes = low
			if !isConstant || high != 0 {
				return 0, false
			}
		}
	}
	return int64(bytes), bytes < maxOffset
}

// Alignment returns an alignment that a pointer is known to have.
func Alignment(f *ir.Func, pointer ir.Value) ir.Align {
	base, offset := Split(f, pointer)
	align := f.Promise(base).Align
	if f.Op(base) == ir.OpAlloca {
		_, align = f.Node(base).Allocated()
	} else if g := variableOf(f, base); g != nil && g.HasAlign {
		align = g.Align
	} else if g != nil && f.Module.Sized(g.Type) {
		align = f.Module.AlignOf(g.Type)
	}
	return align.At(uint64(offset))
}

// IsDereferenceable reports whether size bytes can be read from a pointer, wherever that is defined.
func IsDereferenceable(f *ir.Func, pointer ir.Value, size Size) bool {
	base, offset := Split(f, pointer)
	var limit int64
	switch f.Op(base) {
	case ir.OpGlobal:
		if g := variableOf(f, base); g != nil && g.Linkage != ir.ExternWeak && g.TLS == ir.NotThreadLocal && f.Module.Sized(g.Type) {
			limit = int64(f.Module.StoreSize(g.Type))
		}
	case ir.OpParam:
		if attrs := paramAttrs(f, base); attrs.Has(ir.AttrByVal|ir.AttrSRet|ir.AttrByRef) && f.Module.Sized(attrs.Type) {
			limit = int64(f.Module.StoreSize(attrs.Type))
		}
	case ir.OpAlloca:
		if size, ok := ObjectSize(f, base); ok {
			limit = size
		}
	}
	if promise := f.Promise(base); !promise.OrNull || promise.NonNull && promise.NoUndef {
		limit = max(limit, int64(promise.Dereferenceable))
	}
	return offset >= 0 && offset+int64(size) <= limit
}

// IsSafeToLoad reports whether a load cannot fault or be noticed, wherever its address is defined.
func IsSafeToLoad(f *ir.Func, load ir.Value) bool {
	address, mem := f.Arg(load, 0), f.Node(load).Mem()
	return mem.IsSimple() && IsDereferenceable(f, address, SizeOf(f.Module, f.Type(load))) && Alignment(f, address) >= mem.Align()
}
