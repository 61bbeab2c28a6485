package sdag

import "github.com/gollc/gollc/internal/ir"

// operation is an [Operation] whose types need not be legal. It works lane by lane on vectors.
type operation struct {
	op    ir.Op
	flags ir.Flags
	typ   ir.Type
	aux   uint64
	args  [3]val // padded with the zero val
}

// legalize adds the nodes that compute o.
func (b *Builder) legalize(o *operation) val {
	from := o.args[0].typ
	switch {
	case o.op == ir.OpSelect:
		return b.legalizeSelect(o)
	case o.typ.IsVector():
		return b.legalizeVector(o)
	case o.op == ir.OpTrunc || o.op == ir.OpZExt || o.op == ir.OpSExt:
		return b.castInteger(o)
	case isConversion(o.op):
		return b.convert(o)
	case from.IsFloat():
		return b.legalizeFloat(o)
	case o.op <= ir.OpICmp && !o.op.IsDivision() && (from == ir.I64 || from == ir.I32), from == ir.I1 && o.op.IsLogic():
		return b.single(o.typ, b.Emit(b.atPart(o, o.typ, 0)))
	}
	if o.op.IsDivision() {
		if result, ok := b.divideByConstant(o); ok {
			return result
		}
	}
	switch {
	case from != b.container(from):
		return b.promote(o)
	case from.Bits() > limbBits:
		return b.legalizeLimbs(o)
	case o.op <= ir.OpICmp && !o.op.IsDivision():
		return b.single(o.typ, b.Emit(b.atPart(o, o.typ, 0)))
	}
	if o.typ == from || o.typ == ir.I1 {
		if result, ok := b.offer(o); ok {
			return result
		}
	}
	return b.mustExpand(o)
}

func (b *Builder) mustExpand(o *operation) val {
	result, ok := b.expandInteger(o)
	if !ok {
		b.refuse("%s of i%d is not supported on this target", o.op, o.args[0].typ.Bits())
	}
	return result
}

// atPart returns o applied to the i-th part of each argument, with result type t.
func (b *Builder) atPart(o *operation, t ir.Type, i int) Operation {
	part := Operation{Op: o.op, Flags: o.flags, Type: t, Aux: o.aux}
	for j := range o.args {
		if o.args[j].count > 0 {
			part.Args[j] = b.part(o.args[j], i)
		}
	}
	return part
}

// offer lets the target have an operation on legal scalars, as it is or by its own expansion.
func (b *Builder) offer(o *operation) (val, bool) {
	v := b.offerNode(b.atPart(o, o.typ, 0))
	return b.single(o.typ, v), v != ir.NoValue
}

// offerNode returns NoValue if the target neither selects nor expands o.
func (b *Builder) offerNode(o Operation) ir.Value {
	if o.Op.IsBinary() && o.Type.IsInt() && b.Op(o.Args[1]) == ir.OpConst && !o.Op.IsDivision() {
		if folded := b.fold(&o); folded != ir.NoValue {
			return folded
		}
	}
	var legal bool
	if from := b.Type(o.Args[0]); o.Op.IsCast() || isConversion(o.Op) {
		legal = b.target.LegalCast(o.Op, from, o.Type)
	} else {
		legal = b.target.Legal(o.Op, from)
	}
	if legal {
		return b.Emit(o)
	}
	return b.target.Expand(b, o)
}

func (b *Builder) legalizeSelect(o *operation) val {
	condition, x, y := o.args[0], o.args[1], o.args[2]
	if condition.typ.IsVector() {
		return b.selectLanes(o)
	}
	c := b.only(condition)
	if x.typ == ir.I1 {
		// A register holds 0 or 1 even for poison, so the logical forms need no select.
		if b.IsZero(b.only(y)) {
			return b.op(ir.OpAnd, condition, x)
		}
		if b.only(x) == b.Bool(true) {
			return b.op(ir.OpOr, condition, y)
		}
	}
	x, y = b.usual(x), b.usual(y)
	return b.build(o.typ, x.len(), func(i int) ir.Value {
		then := b.part(x, i)
		part := Operation{Op: ir.OpSelect, Type: b.Type(then), Args: [3]ir.Value{c, then, b.part(y, i)}}
		if part.Type.IsFloat() {
			part.Flags = o.flags
		}
		return b.Emit(part)
	})
}

// The rest are the words that expansions are written in.

// op applies an operation whose result has the type of its first argument.
func (b *Builder) op(op ir.Op, args ...val) val {
	o := operation{op: op, typ: args[0].typ}
	copy(o.args[:], args)
	return b.legalize(&o)
}

// retry applies o, with its flags, to other arguments of another type.
func (b *Builder) retry(o *operation, t ir.Type, change func(val) val) val {
	again := *o
	again.typ = t
	for i, arg := range o.args {
		if arg.count > 0 {
			again.args[i] = change(arg)
		}
	}
	return b.legalize(&again)
}

func (b *Builder) cast(op ir.Op, x val, t ir.Type) val {
	if x.typ == t {
		return x
	}
	return b.legalize(&operation{op: op, typ: t, args: [3]val{x}})
}

// resize truncates an integer to t, or extends it with ext.
func (b *Builder) resize(ext ir.Op, x val, t ir.Type) val {
	if x.typ.Bits() > t.Bits() {
		ext = ir.OpTrunc
	}
	return b.cast(ext, x, t)
}

// test applies an operation whose result is an i1 for each lane.
func (b *Builder) test(op ir.Op, aux uint64, x, y val) val {
	return b.legalize(&operation{op: op, typ: x.typ.WithElem(ir.I1), aux: aux, args: [3]val{x, y}})
}

func (b *Builder) compare(p ir.Pred, x, y val) val {
	if p.IsInt() {
		return b.test(ir.OpICmp, uint64(p), x, y)
	}
	return b.test(ir.OpFCmp, uint64(p), x, y)
}

func (b *Builder) compareTo(p ir.Pred, x val, c int64) val {
	return b.compare(p, x, b.integer(x.typ, c))
}

func (b *Builder) choose(condition, then, otherwise val) val {
	return b.legalize(&operation{op: ir.OpSelect, typ: then.typ, args: [3]val{condition, then, otherwise}})
}

// with applies a binary operation to x and a small constant.
func (b *Builder) with(op ir.Op, x val, c int64) val { return b.op(op, x, b.integer(x.typ, c)) }

func (b *Builder) shift(op ir.Op, x val, amount int) val {
	if amount == 0 {
		return x
	}
	return b.with(op, x, int64(amount))
}

// signs returns all ones where x is negative, and zero elsewhere.
func (b *Builder) signs(x val) val { return b.shift(ir.OpAShr, x, x.typ.Bits()-1) }

func (b *Builder) negate(x val) val { return b.op(ir.OpSub, b.integer(x.typ, 0), x) }

func (b *Builder) not(x val) val {
	ones := b.build(x.typ, x.len(), func(i int) ir.Value { return b.Const(b.Type(b.part(x, i)), ^uint64(0)) })
	return b.op(ir.OpXor, x, ones)
}
