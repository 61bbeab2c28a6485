package instcombine

import (
	"slices"

	"github.com/gollc/gollc/internal/ir"
)

// constantOffset returns how many bytes a scalar getelementptr with constant indices adds.
func (c *Combiner) constantOffset(gep ir.Value) (offset int64, ok bool) {
	n := c.Node(gep)
	if n.Op != ir.OpGEP || n.Type.IsVector() {
		return 0, false
	}
	t := n.SourceType()
	for i, arg := range c.Args(gep)[1:] {
		index, ok := c.ConstInt(arg)
		if !ok || t.IsScalable() || i > 0 && !t.IsComposite() {
			return 0, false
		}
		if i == 0 {
			offset = index * int64(c.Module.SizeOf(t))
			continue
		}
		composite := c.Module.Types.Get(t)
		offset += int64(c.Module.OffsetOf(composite, uint64(index)))
		t = composite.Member(uint64(index))
	}
	return offset, !t.IsScalable()
}

func (c *Combiner) simplifyGEP(gep ir.Value) ir.Value {
	args := c.Args(gep)
	base := args[0]
	if !slices.ContainsFunc(args[1:], func(index ir.Value) bool { return !c.IsZero(index) }) {
		if c.Type(base) == c.Type(gep) && c.Fire("gep-of-zero") {
			return base
		}
		return ir.NoValue
	}
	if c.Op(base) != ir.OpGEP || !c.HasOneUse(base) {
		return ir.NoValue
	}
	// gep (gep p, C), D  =>  gep i8 p, C + D
	outer, okOuter := c.constantOffset(gep)
	inner, okInner := c.constantOffset(base)
	n := *c.Node(gep)
	if !okOuter || !okInner || !c.Fire("gep-constants") {
		return ir.NoValue
	}
	flags := n.Flags & c.Node(base).Flags
	if !flags.Has(ir.InBounds) {
		flags = 0 // only the bounds of an object keep the sum from overflowing
	}
	index := ir.Int(c.Module.Layout.Pointer(n.Type.AddrSpace()).IndexBits)
	return c.Make(ir.OpGEP, flags, n.Type, uint64(ir.I8), c.Arg(base, 0), c.SignedConst(index, inner+outer))
}

// compareWithNull knows that locals and defined globals have addresses.
func (c *Combiner) compareWithNull(compare ir.Value) ir.Value {
	x, p := c.Arg(compare, 0), c.Node(compare).Pred()
	if op := c.Op(x); op != ir.OpAlloca && op != ir.OpGlobal || c.Type(x) != ir.Ptr || !p.IsEquality() || !c.IsZero(c.Arg(compare, 1)) {
		return ir.NoValue
	}
	if c.Op(x) == ir.OpGlobal {
		if g, _ := c.GlobalRef(x); g.Linkage == ir.ExternWeak || g.Kind == ir.GlobalAlias || !g.Defined {
			return ir.NoValue
		}
	}
	if c.Global.Attrs.Has(ir.AttrNullPointerIsValid) || !c.Fire("never-null") {
		return ir.NoValue
	}
	return c.Bool(p == ir.NE)
}

// loadConstant reads a scalar from the initialiser of a constant global.
func (c *Combiner) loadConstant(load ir.Value) ir.Value {
	address, offset := c.Arg(load, 0), int64(0)
	if c.Op(address) == ir.OpGEP && c.Op(c.Arg(address, 0)) == ir.OpGlobal {
		var ok bool
		if offset, ok = c.constantOffset(address); ok {
			address = c.Arg(address, 0)
		}
	}
	if c.Op(address) != ir.OpGlobal {
		return ir.NoValue
	}
	g, _ := c.GlobalRef(address)
	t := c.Type(load)
	if g.Kind != ir.GlobalVariable || !g.Constant || !g.Defined || g.ExternallyInitialized || g.Linkage.IsInterposable() ||
		!c.Node(load).Mem().IsSimple() || t.IsComposite() || t.IsVector() || offset < 0 {
		return ir.NoValue
	}
	if value := c.constantAt(g.Init, uint64(offset), t); value != ir.NoValue && c.Fire("load-constant") {
		return value
	}
	return ir.NoValue
}

// constantAt returns the value of type t at an offset within one of the module's constants, or
// NoValue. Workers share those, so it only reads them.
func (c *Combiner) constantAt(v ir.Value, offset uint64, t ir.Type) ir.Value {
	m, consts := c.Module, &c.Module.Consts
	for consts.Op(v) == ir.OpAggregate && consts.Type(v).IsComposite() {
		composite := m.Types.Get(consts.Type(v))
		if offset >= composite.Size {
			return ir.NoValue
		}
		var member uint64
		if composite.Form == ir.FormArray {
			member = offset / m.SizeOf(composite.Elem)
		} else {
			after, _ := slices.BinarySearch(composite.Offsets, offset+1)
			member = uint64(after - 1)
		}
		v, offset = consts.Arg(v, int(member)), offset-m.OffsetOf(composite, member)
	}
	n := consts.Node(v)
	switch {
	case offset+m.StoreSize(t) > m.StoreSize(n.Type):
	case consts.IsZero(v):
		return c.Zero(t)
	case n.Op == ir.OpBytes && t == ir.I8:
		return c.Const(t, uint64(consts.Text(v)[offset]))
	case n.Type == t && (n.Op == ir.OpConst || n.Op == ir.OpGlobal):
		return c.Leaf(n.Op, t, n.Aux)
	}
	return ir.NoValue
}
