package sdag

import "github.com/gollc/gollc/internal/ir"

// A vector of i1 in registers is held like a vector of wider integers, each all ones or zero. The
// width is whatever its producer gave it, so that a comparison feeds a blend unchanged. Only where
// producers meet, as in phis, aggregates and calls, does it take the usual width for its length.

// usualMask returns the integer vector that holds a vector of i1 by default.
func usualMask(t ir.Type) ir.Type {
	lanes := int(ir.AlignOfBytes(uint64(t.Lanes())).Bytes())
	return t.WithElem(ir.Int(min(max(128/lanes, 8), 64)))
}

func (b *Builder) isMask(x val) bool {
	return x.typ.IsVector() && x.typ.Elem() == ir.I1 && b.inRegisters(x)
}

// usual returns x in the parts that [Builder.shape] gives for its type.
func (b *Builder) usual(x val) val {
	if !b.isMask(x) {
		return x
	}
	return b.maskAs(x, usualMask(x.typ).Elem()).as(x.typ)
}

// maskIntegers returns a mask as the integer vector that holds it.
func (b *Builder) maskIntegers(mask val) val {
	return mask.as(mask.typ.WithElem(b.Type(b.only(mask)).Elem()))
}

// maskAs returns a mask as an integer vector with the given lane type.
func (b *Builder) maskAs(mask val, lane ir.Type) val {
	x, t := b.maskIntegers(mask), mask.typ.WithElem(lane)
	if t.Bits() < x.typ.Bits() && !b.traits.MaskRegisters {
		return b.legalize(&operation{op: ir.OpTrunc, flags: ir.NSW, typ: t, args: [3]val{x}})
	}
	return b.resize(ir.OpSExt, x, t)
}

// alike returns two masks as integer vectors of one type.
func (b *Builder) alike(x, y val) (val, val) {
	lane := b.Type(b.only(x)).Elem()
	if b.isConstant(x) {
		lane = b.Type(b.only(y)).Elem()
	}
	return b.maskAs(x, lane), b.maskAs(y, lane)
}

// combineMasks computes an operation on masks.
func (b *Builder) combineMasks(o *operation) val {
	op, inverts := o.op, false
	switch op {
	case ir.OpAnd, ir.OpOr, ir.OpXor:
	case ir.OpAdd, ir.OpSub:
		op = ir.OpXor
	case ir.OpMul, ir.OpUMin, ir.OpSMax:
		op = ir.OpAnd
	case ir.OpUMax, ir.OpSMin, ir.OpUAddSat, ir.OpSAddSat:
		op = ir.OpOr
	case ir.OpUSubSat, ir.OpSSubSat:
		op, inverts = ir.OpAnd, true
	case ir.OpICmp:
		op, inverts = ir.OpXor, ir.Pred(o.aux) == ir.EQ
		if !ir.Pred(o.aux).IsEquality() {
			return b.scalarize(o)
		}
	default:
		return b.scalarize(o)
	}
	x, y := b.alike(o.args[0], o.args[1])
	if inverts {
		y = b.not(y)
	}
	return b.op(op, x, y).as(o.typ)
}

// selectLanes is a select whose condition is a vector.
func (b *Builder) selectLanes(o *operation) val {
	condition, x, y := o.args[0], o.args[1], o.args[2]
	if !b.inRegisters(condition) || !b.inRegisters(x) {
		return b.scalarize(o)
	}
	if b.isMask(x) {
		x, y = b.alike(x, y)
	}
	return b.blend(b.maskAs(condition, b.Type(b.only(x)).Elem().AsInt()), x, y, o.flags&ir.NSZ).as(o.typ)
}

// blend takes the lanes of x where those of an integer vector are all ones.
func (b *Builder) blend(mask, x, y val, flags ir.Flags) val {
	return b.build(x.typ, x.len(), func(i int) ir.Value {
		return b.Emit(Operation{Op: ir.OpBlend, Flags: flags, Type: b.Type(b.only(x)), Args: [3]ir.Value{b.part(mask, i), b.part(x, i), b.part(y, i)}})
	})
}

// castMask is a cast from a mask to a vector in registers.
func (b *Builder) castMask(o *operation) val {
	integers := b.maskAs(o.args[0], o.typ.Elem().AsInt())
	if o.op == ir.OpZExt || o.op == ir.OpUIToFP {
		integers = b.with(ir.OpAnd, integers, 1)
	}
	return b.cast(ir.OpSIToFP, integers, o.typ)
}

// lowBits returns the mask that has the lowest bit of each lane of an integer vector.
func (b *Builder) lowBits(x val) val { return b.compareTo(ir.EQ, b.with(ir.OpAnd, x, 1), 1) }
