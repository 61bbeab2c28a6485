package verify

import "github.com/gollc/gollc/internal/ir"

// operation checks the types of an instruction or constant expression without effects.
func (c *checker) operation(n *ir.Node, args []ir.Value) {
	f, t := c.f, n.Type
	switch op := n.Op; {
	case op == ir.OpGEP:
		c.getElementPtr(n, args)
	case op >= ir.OpAdd && op <= ir.OpXor:
		c.uniform(n, args, t, t.IsInt(), "integers")
	case op >= ir.OpFAdd && op <= ir.OpFNeg:
		c.uniform(n, args, t, t.IsFloat(), "floating-point numbers")
	case op == ir.OpICmp || op == ir.OpFCmp:
		x := f.Type(args[0])
		if op == ir.OpICmp {
			c.uniform(n, args, x, x.IsInt() || x.IsPtr(), "integers or pointers")
		} else {
			c.uniform(n, args, x, x.IsFloat(), "floating-point numbers")
		}
		c.require(t == x.WithElem(ir.I1) && n.Pred().IsInt() == (op == ir.OpICmp), "this comparison is malformed")
	case op.IsCast():
		if from := f.Type(args[0]); !c.canCast(op, from, t) {
			c.fail("%s cannot convert %s to %s", op, c.show(from), c.show(t))
		}
	case op == ir.OpPhi || op == ir.OpFreeze:
		c.uniform(n, args, t, t != ir.Token && t != ir.Metadata, "ordinary values")
	case op == ir.OpSelect:
		c.uniform(n, args[1:], t, t != ir.Token, "ordinary values")
		if condition := f.Type(args[0]); condition != ir.I1 && (!t.IsVector() || condition != t.WithElem(ir.I1)) {
			c.fail("a select between values of type %s cannot have a condition of type %s", c.show(t), c.show(condition))
		}
	case op.IsIntrinsic():
		c.intrinsicOp(n, args)
	case op >= ir.OpDSOLocalEquivalent && op <= ir.OpPtrAuth:
		c.wrappedPointer(n, args)
	default:
		c.memberOperation(n, args)
	}
	if n.Flags&ir.FastMath != 0 && n.Op != ir.OpFCmp && !c.holdsFloats(t) {
		c.fail("fast-math flags need a floating-point result, not %s", c.show(t))
	}
}

// uniform checks that all operands have type t, which must be of the kind that the opcode takes.
func (c *checker) uniform(n *ir.Node, args []ir.Value, t ir.Type, rightKind bool, kind string) {
	if !rightKind {
		c.fail("%s takes %s, not %s", n.Op, kind, c.show(t))
	}
	for _, arg := range args {
		if got := c.f.Type(arg); got != t {
			c.fail("the operands of this %s must have one type, but have %s and %s", n.Op, c.show(t), c.show(got))
		}
	}
}

// holdsFloats reports whether t is a float, or an array or struct of one type of float.
func (c *checker) holdsFloats(t ir.Type) bool {
	for t.IsComposite() {
		composite := c.module.Types.Get(t)
		if composite.Form > ir.FormArray || composite.Form == ir.FormStruct && composite.Count() == 0 {
			return false
		}
		t = composite.Member(0)
		for _, field := range composite.Fields {
			if field != t {
				return false
			}
		}
	}
	return t.IsFloat()
}

func isScalarInt(t ir.Type) bool { return t.IsInt() && !t.IsVector() }

func isScalarPtr(t ir.Type) bool { return t.IsPtr() && !t.IsVector() }

func sameShape(a, b ir.Type) bool { return a.WithElem(ir.I1) == b.WithElem(ir.I1) }

func (c *checker) canCast(op ir.Op, from, to ir.Type) bool {
	if op == ir.OpBitcast {
		if from.IsPtr() || to.IsPtr() {
			return from.Elem() == to.Elem() && from.Lanes() == to.Lanes() && from.IsScalable() == to.IsScalable()
		}
		if from == ir.AMX || to == ir.AMX {
			const tileBits = 8192 // x86_amx itself counts as none
			return from == to || from.TotalBits()+to.TotalBits() == tileBits
		}
		return from.Bits() > 0 && from.TotalBits() == to.TotalBits() && from.IsScalable() == to.IsScalable()
	}
	if !sameShape(from, to) {
		return false
	}
	switch op {
	case ir.OpTrunc:
		return from.IsInt() && to.IsInt() && from.Bits() > to.Bits()
	case ir.OpZExt, ir.OpSExt:
		return from.IsInt() && to.IsInt() && from.Bits() < to.Bits()
	case ir.OpFPTrunc:
		return from.IsFloat() && to.IsFloat() && from.Bits() > to.Bits()
	case ir.OpFPExt:
		return from.IsFloat() && to.IsFloat() && from.Bits() < to.Bits()
	case ir.OpFPToUI, ir.OpFPToSI:
		return from.IsFloat() && to.IsInt()
	case ir.OpUIToFP, ir.OpSIToFP:
		return from.IsInt() && to.IsFloat()
	case ir.OpPtrToInt:
		return from.IsPtr() && to.IsInt()
	case ir.OpPtrToAddr:
		return from.IsPtr() && to.IsInt() && to.Bits() == c.module.Layout.Pointer(from.AddrSpace()).IndexBits
	case ir.OpIntToPtr:
		return from.IsInt() && to.IsPtr()
	}
	return from.IsPtr() && to.IsPtr() && from != to
}

func (c *checker) getElementPtr(n *ir.Node, args []ir.Value) {
	f, t := c.f, n.SourceType()
	base := f.Type(args[0])
	c.require(n.Type.IsPtr() && (base == n.Type || base == n.Type.Elem()), "the base of getelementptr must be a pointer")
	if len(args) > 1 {
		c.sized(t)
	}
	for i, index := range args[1:] {
		if shape := f.Type(index); !shape.IsInt() || shape.IsVector() && !sameShape(shape, n.Type) {
			c.fail("index %d of this getelementptr cannot have type %s", i+1, c.show(shape))
		}
		if i > 0 {
			t = c.step(t, index, i+1)
		}
	}
}

// step returns the type that the given index of a getelementptr selects from t.
func (c *checker) step(t ir.Type, index ir.Value, ordinal int) ir.Type {
	if t.IsVector() {
		return t.Elem()
	}
	if !t.IsComposite() || c.module.Types.Get(t).Form > ir.FormArray {
		c.fail("index %d of this getelementptr is one too many: %s has no members", ordinal, c.show(t))
	}
	composite := c.module.Types.Get(t)
	field, isNumber := c.f.ConstBits(index)
	if composite.Form == ir.FormStruct && (!isNumber || c.f.Type(index).Elem() != ir.I32 || field >= composite.Count()) {
		c.fail("index %d of this getelementptr must be an i32 constant that names a field of %s", ordinal, c.show(t))
	}
	return composite.Member(field)
}

// sized checks that values of type t can be kept in memory.
func (c *checker) sized(t ir.Type) {
	if !c.module.Sized(t) && !c.holdsTargetType(t) && t != ir.AMX {
		c.fail("%s has no size, or is larger than the limit of %d bytes", c.show(t), uint64(ir.MaxObjectSize))
	}
}

// holdsTargetType reports whether t lacks a layout because its size is some target's secret.
func (c *checker) holdsTargetType(t ir.Type) bool {
	for t.IsComposite() {
		composite := c.module.Types.Get(t)
		t = composite.Elem
		switch composite.Form {
		case ir.FormTarget:
			return true
		case ir.FormFunc:
			return false
		}
		for _, field := range composite.Fields {
			if !c.module.Sized(field) {
				t = field
			}
		}
	}
	return false
}

// memberOperation checks the operations on lanes and members.
func (c *checker) memberOperation(n *ir.Node, args []ir.Value) {
	f, t := c.f, n.Type
	whole := f.Type(args[0])
	switch n.Op {
	case ir.OpExtractElement:
		c.require(whole.IsVector() && t == whole.Elem() && isScalarInt(f.Type(args[1])), "extractelement takes a vector and an integer")
	case ir.OpInsertElement:
		c.require(whole.IsVector() && t == whole && f.Type(args[1]) == t.Elem() && isScalarInt(f.Type(args[2])),
			"insertelement takes a vector, a value of the type of its lanes, and an integer")
	case ir.OpShuffle:
		c.uniform(n, args, whole, whole.IsVector(), "vectors")
		mask := f.IndicesAt(n.Aux)
		c.require(t.IsVector() && t.Elem() == whole.Elem() && len(mask) == t.Lanes(), "this shuffle's mask does not fit its type")
		for _, lane := range mask {
			c.require(int(lane) < 2*whole.Lanes(), "this shuffle's mask names a lane that does not exist")
		}
	case ir.OpExtractValue, ir.OpInsertValue:
		if n.Op == ir.OpInsertValue {
			c.require(t == whole, "the result of insertvalue must have the type of its first operand")
			t = f.Type(args[1])
		}
		if member, ok := c.module.Types.Descend(whole, f.IndicesAt(n.Aux)); !ok || member != t {
			c.fail("these indices do not name a member of %s that has type %s", c.show(whole), c.show(t))
		}
	}
}

func (c *checker) intrinsicOp(n *ir.Node, args []ir.Value) {
	t, x := n.Type, c.f.Type(args[0])
	switch op := n.Op; {
	case op == ir.OpSCmp || op == ir.OpUCmp:
		c.uniform(n, args, x, x.IsInt(), "integers")
		c.require(t.IsInt() && t.Bits() >= 2 && sameShape(t, x), "a three-way comparison needs two bits for each lane of its operands")
	case op == ir.OpFPToSISat || op == ir.OpFPToUISat:
		c.require(c.canCast(ir.OpFPToSI, x, t), "a saturating conversion needs an integer for each lane of its operand")
	case op >= ir.OpSAddWithOverflow && op <= ir.OpUMulWithOverflow:
		c.uniform(n, args, x, x.IsInt(), "integers")
	case op >= ir.OpFAbs:
		c.uniform(n, args, t, t.IsFloat(), "floating-point numbers")
	default:
		c.uniform(n, args, t, t.IsInt(), "integers")
		c.require(op != ir.OpBSwap || t.Bits()%16 == 0, "bswap needs an even number of bytes")
	}
}

func (c *checker) wrappedPointer(n *ir.Node, args []ir.Value) {
	f := c.f
	if n.Op != ir.OpPtrAuth {
		c.require(f.Op(args[0]) == ir.OpGlobal, "dso_local_equivalent and no_cfi take the name of a global")
		return
	}
	c.require(len(args) >= 2 && len(args) <= 5 && f.Type(args[0]) == n.Type && isScalarPtr(n.Type) && f.Type(args[1]) == ir.I32,
		"ptrauth takes a pointer, an i32 key and optional discriminators")
}
