package analysis

import "github.com/gollc/gollc/internal/ir"

// ofPointer knows that objects have addresses, and how those are aligned.
func (q *Facts) ofPointer(v ir.Value, width, depth int) Fact {
	f := q.Func
	n, nonNull, align := f.Node(v), false, ir.Align(0)
	isObject := n.Type.AddrSpace() == 0 && !NullIsValid(f)
	switch n.Op {
	case ir.OpAlloca:
		_, align = n.Allocated()
		nonNull = isObject
	case ir.OpGlobal:
		g, _ := f.GlobalRef(v)
		nonNull = isObject && g.Linkage != ir.ExternWeak && g.Kind != ir.GlobalAlias && g.Attached("absolute_symbol") == 0
	case ir.OpParam, ir.OpLoad, ir.OpCall, ir.OpInvoke, ir.OpIntrinsic:
		promise := f.Promise(v)
		nonNull, align = promise.NonNull || isObject && promise.Dereferenceable > 0 && !promise.OrNull, promise.Align
	case ir.OpGEP:
		if base := f.Arg(v, 0); depth > 0 && keepsNonNull(f, n) && f.Type(base) == n.Type {
			nonNull = leavesItsBase(f, v) || !q.of(base, depth-1).Range.Contains(0)
		}
	case ir.OpSelect, ir.OpPhi:
		if depth > 0 {
			return q.ofResult(v, width, depth-1)
		}
	}
	x := Fact{Known{Zero: ir.LowBits(int(align))}, FullRange(width)}
	if nonNull {
		x.Range = Region(ir.NE, width, 0)
	}
	return x
}

// keepsNonNull reports whether a getelementptr gives null only for null.
func keepsNonNull(f *ir.Func, gep *ir.Node) bool {
	return gep.Flags.Has(ir.NUW) || gep.Flags.Has(ir.InBounds) && gep.Type.AddrSpace() == 0 && !NullIsValid(f)
}

// leavesItsBase reports whether a getelementptr steps by a constant number of scalars other than 0. Null has no room for that.
func leavesItsBase(f *ir.Func, gep ir.Value) bool {
	args := f.Args(gep)
	return len(args) == 2 && f.Op(args[1]) == ir.OpConst && !f.IsZero(args[1]) && !f.Node(gep).SourceType().IsComposite()
}

// NullIsValid reports whether f may find an object at address 0 of the default address space.
func NullIsValid(f *ir.Func) bool {
	return f.Global.Attrs.Has(ir.AttrNullPointerIsValid)
}
