package opt

import "github.com/gollc/gollc/internal/ir"

// maxAddressSteps bounds the search for the base of an address.
const maxAddressSteps = 8

// constantStep returns the distance from v's first argument to v, if v is a pointer cast or a
// getelementptr that adds a small constant.
func constantStep(f *ir.Func, v ir.Value) (offset int64, ok bool) {
	const limit = 1 << 30
	n := f.Node(v)
	if n.Op != ir.OpGEP || n.Type.IsVector() || !f.Module.Sized(n.SourceType()) || n.SourceType().IsScalable() {
		return 0, n.Op == ir.OpBitcast && n.Type == f.Type(f.Arg(v, 0))
	}
	m, t := f.Module, n.SourceType()
	if m.SizeOf(t) > limit {
		return 0, false
	}
	for i, arg := range f.Args(v)[1:] {
		index, isConstant := f.ConstInt(arg)
		switch {
		case !isConstant || index < -limit || index > limit || i > 0 && !t.IsComposite():
			return 0, false
		case i == 0:
			offset = index * int64(m.SizeOf(t))
		default:
			c := m.Types.Get(t)
			offset += int64(m.OffsetOf(c, uint64(index)))
			t = c.Member(uint64(index))
		}
	}
	return offset, offset >= -limit && offset <= limit
}

// baseOf strips constant offsets from an address.
func baseOf(f *ir.Func, address ir.Value) (base ir.Value, offset int64) {
	for range maxAddressSteps {
		step, ok := constantStep(f, address)
		if !ok {
			break
		}
		address, offset = f.Arg(address, 0), offset+step
	}
	return address, offset
}

// objectSize returns the size of an alloca or of a variable whose definition is final.
func objectSize(f *ir.Func, object ir.Value) (size int64, ok bool) {
	t, count := ir.Void, int64(1)
	switch f.Op(object) {
	case ir.OpAlloca:
		t, _ = f.Node(object).Allocated()
		if count, ok = f.ConstInt(f.Arg(object, 0)); !ok {
			return 0, false
		}
	case ir.OpGlobal:
		if g, _ := f.GlobalRef(object); g.Kind == ir.GlobalVariable && g.Defined && !g.Linkage.IsInterposable() {
			t = g.Type
		}
	}
	if !f.Module.Sized(t) || t.IsScalable() || count < 0 || count >= 1<<31 || f.Module.SizeOf(t) >= 1<<31 {
		return 0, false
	}
	return count * int64(f.Module.SizeOf(t)), true
}

// location is the memory that a load or store touches.
type location struct {
	object, base ir.Value // what is left without any offsets, and without the constant ones
	start, end   int64    // from base
}

// accessed returns the address and type of a load or store.
func accessed(f *ir.Func, v ir.Value) (ir.Value, ir.Type) {
	if f.Op(v) == ir.OpLoad {
		return f.Arg(v, 0), f.Type(v)
	}
	return f.Arg(v, 1), f.Type(f.Arg(v, 0))
}

func isSimpleAccess(f *ir.Func, v ir.Value) bool {
	n := f.Node(v)
	return (n.Op == ir.OpLoad || n.Op == ir.OpStore) && n.Mem().IsSimple()
}

func locate(f *ir.Func, access ir.Value) location {
	address, t := accessed(f, access)
	base, start := baseOf(f, address)
	size, object := int64(f.Module.StoreSize(t)), base
	if t.IsScalable() {
		size = ir.MaxObjectSize
	}
	for steps := 0; f.Op(object) == ir.OpGEP && steps < maxAddressSteps; steps++ {
		object = f.Arg(object, 0)
	}
	return location{object, base, start, start + size}
}

func mayOverlap(f *ir.Func, a, b location) bool {
	if a.base == b.base {
		return a.start < b.end && b.start < a.end
	}
	return a.object == b.object || !isApart(f, a.object, b.object) && !isApart(f, b.object, a.object)
}

// isApart reports whether nothing is reached both through object and through another one.
func isApart(f *ir.Func, object, other ir.Value) bool {
	isDefinedVariable := func(v ir.Value) bool {
		g, _ := f.GlobalRef(v)
		return g.Kind == ir.GlobalVariable && g.Defined
	}
	switch op := f.Op(other); f.Op(object) {
	case ir.OpAlloca:
		return op == ir.OpAlloca || op == ir.OpGlobal || op == ir.OpParam
	case ir.OpParam:
		return f.Global.Params[f.Node(object).Aux].Has(ir.AttrNoAlias) && (op == ir.OpGlobal || op == ir.OpParam)
	case ir.OpGlobal: // declarations may be two names for one thing, as CUDA's dynamic shared arrays are
		return op == ir.OpGlobal && isDefinedVariable(object) && isDefinedVariable(other)
	}
	return false
}
