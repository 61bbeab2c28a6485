package alias

import (
	"iter"

	"github.com/gollc/gollc/internal/ir"
)

// maxSteps bounds the search for the base of an address.
const maxSteps = 12

// maxOffset bounds a constant step, so that sums of them cannot overflow.
const maxOffset = 1 << 48

// IsLinear reports whether v is a getelementptr of one address that [Terms] can take apart.
func IsLinear(f *ir.Func, v ir.Value) bool {
	n := f.Node(v)
	return n.Op == ir.OpGEP && !n.Type.IsVector() && !n.SourceType().IsScalable() && f.Module.Sized(n.SourceType())
}

// Terms yields what a getelementptr that [IsLinear] adds to its base: an index, which counts as signed,
// and the bytes for each unit of it. A constant comes as NoValue and its bytes, which may have wrapped round.
func Terms(f *ir.Func, gep ir.Value) iter.Seq2[ir.Value, int64] {
	return func(yield func(ir.Value, int64) bool) {
		m, t := f.Module, f.Node(gep).SourceType()
		for i, index := range f.Args(gep)[1:] {
			constant, isConstant := f.ConstInt(index)
			var bytes int64
			switch {
			case i == 0:
				bytes = int64(m.SizeOf(t))
			case !t.IsComposite():
				t = t.Elem()
				bytes = int64(m.SizeOf(t))
			case m.Types.Get(t).Form == ir.FormArray:
				t = m.Types.Get(t).Elem
				bytes = int64(m.SizeOf(t))
			default:
				fields := m.Types.Get(t)
				t, bytes, constant = fields.Fields[constant], int64(fields.Offsets[constant]), 1
			}
			if isConstant {
				index, bytes = ir.NoValue, bytes*constant
			}
			if !yield(index, bytes) {
				return
			}
		}
	}
}

// Step returns the distance from v's first argument to v, if v only adds a constant to a pointer.
func Step(f *ir.Func, v ir.Value) (offset int64, ok bool) {
	n := f.Node(v)
	if n.Op != ir.OpGEP {
		return 0, n.Op == ir.OpBitcast && n.Type.IsPtr() && n.Type == f.Type(f.Arg(v, 0))
	}
	args := f.Args(v)
	switch last := f.Node(args[len(args)-1]); {
	case last.Op != ir.OpConst && len(args) > 1:
		return 0, false
	case n.SourceType() == ir.I8 && len(args) == 2 && n.Type == ir.Ptr && last.Type == ir.I64:
		offset, ok = int64(last.Aux), true
	case n.SourceType() == ir.I8 && len(args) == 2 && !n.Type.IsVector():
		offset, ok = f.ConstInt(args[1])
	case IsLinear(f, v):
		for index, bytes := range Terms(f, v) {
			if index != ir.NoValue {
				return 0, false
			}
			offset += bytes
		}
		ok = true
	}
	if t := n.Type; t != ir.Ptr {
		offset = ir.SignExtend(uint64(offset), f.Module.Layout.Pointer(t.AddrSpace()).IndexBits)
	}
	return offset, ok && offset > -maxOffset && offset < maxOffset
}

// Split strips the constant offsets from an address.
func Split(f *ir.Func, address ir.Value) (base ir.Value, offset int64) {
	for range maxSteps {
		if op := f.Op(address); op != ir.OpGEP && op != ir.OpBitcast {
			break
		}
		step, ok := Step(f, address)
		if !ok {
			break
		}
		address, offset = f.Arg(address, 0), offset+step
	}
	return address, offset
}
