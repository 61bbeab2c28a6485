package sdag

import "github.com/gollc/gollc/internal/ir"

// castLanes is a cast of a vector in registers. Where the target has no single instruction for it,
// it changes the width one step at a time, and converts between lanes of equal width.
func (b *Builder) castLanes(o *operation) val {
	x := o.args[0]
	from, to := x.typ.Bits(), o.typ.Bits()
	integers := func(bits int) ir.Type { return x.typ.WithElem(ir.Int(bits)) }
	switch {
	case b.vectorRegister(o.typ) == ir.Void || b.isConstant(x) && !isConversion(o.op):
		return b.scalarize(o)
	case from == 1:
		return b.castMask(o)
	case to == 1 && o.op == ir.OpTrunc:
		return b.lowBits(x)
	case to == 1 || !b.masks && o.op == ir.OpTrunc:
		return b.scalarize(o)
	case o.op == ir.OpTrunc:
		return b.truncateLanes(x, o.typ, o.flags)
	}
	if o.op == ir.OpZExt && b.optimize {
		if wide, ok := b.unnarrowed(x, o.typ); ok && wide.typ == o.typ {
			return b.op(ir.OpAnd, wide, b.number(o.typ, x.typ.Mask()))
		} else if ok {
			return b.cast(o.op, b.op(ir.OpAnd, wide, b.number(wide.typ, x.typ.Mask())), o.typ)
		}
	}
	if result, ok := b.offerCast(o); ok {
		return result
	}
	toFloat, toInteger := o.op == ir.OpSIToFP || o.op == ir.OpUIToFP, o.op == ir.OpFPToSI || o.op == ir.OpFPToUI
	saturates := o.op == ir.OpFPToSISat || o.op == ir.OpFPToUISat
	switch {
	case !b.masks:
	case toFloat && o.typ.Elem() == ir.Half && from <= 32: // float is exact for every integer that half does not overflow on
		return b.cast(ir.OpFPTrunc, b.cast(o.op, x, x.typ.WithElem(ir.Float)), o.typ)
	case x.typ.Elem() == ir.Half && o.typ.Elem() != ir.Float:
		return b.cast(o.op, b.cast(ir.OpFPExt, x, x.typ.WithElem(ir.Float)), o.typ)
	case (o.op == ir.OpZExt || o.op == ir.OpSExt) && to > 2*from:
		return b.cast(o.op, b.cast(o.op, x, integers(2*from)), o.typ)
	case toFloat && from < to:
		ext, wide := ir.OpSExt, integers(to)
		if o.op == ir.OpUIToFP {
			ext = ir.OpZExt
		}
		if from < 32 && to > 32 {
			wide = integers(32)
		}
		return b.cast(ir.OpSIToFP, b.cast(ext, x, wide), o.typ)
	case toInteger && to < 32:
		fits := [...]ir.Flags{ir.NUW, ir.NSW}[o.op-ir.OpFPToUI] // or else it is poison
		return b.truncateLanes(b.cast(ir.OpFPToSI, x, integers(32)), o.typ, fits)
	case toInteger && to < from:
		return b.cast(ir.OpTrunc, b.cast(ir.OpFPToSI, x, integers(from)), o.typ)
	case saturates && to < from && b.target.LegalCast(o.op, b.Type(b.only(x)), b.vectorRegister(integers(from))):
		wide, most := b.cast(o.op, x, integers(from)), int64(o.typ.Mask())
		if o.op == ir.OpFPToUISat {
			return b.cast(ir.OpTrunc, b.with(ir.OpUMin, wide, most), o.typ)
		} else if result, ok := b.narrowSaturating(wide, o.typ, false); ok {
			return result
		}
		return b.cast(ir.OpTrunc, b.with(ir.OpSMax, b.with(ir.OpSMin, wide, most>>1), ^(most>>1)), o.typ)
	case saturates && (from == 32 && to <= 32 || from == 64 && to < 32):
		return b.saturateToInteger(o.op, x, o.typ)
	case (toInteger || saturates) && from == 32 && to == 64:
		return b.cast(o.op, b.cast(ir.OpFPExt, x, x.typ.WithElem(ir.Double)), o.typ)
	}
	return b.scalarize(o)
}

// offerCast lets the target have a cast of low lanes, for as many pieces as it takes.
func (b *Builder) offerCast(o *operation) (val, bool) {
	x := o.args[0]
	from, to := b.Type(b.only(x)), b.vectorRegister(o.typ)
	if !b.target.LegalCast(o.op, from, to) {
		if from.Lanes() != to.Lanes() {
			return val{}, false
		}
		return b.offerParts(o, to)
	}
	step := min(from.Lanes(), to.Lanes())
	pieces := b.reserve(o.typ, (x.typ.Lanes()+step-1)/step)
	for i := range pieces.len() {
		if from.Lanes() > step { // the low lanes last, since they can then take the place of their register
			i = pieces.len() - 1 - i
		}
		first := i * step
		low := b.gather(from, func(lane int) (ir.Value, int) {
			if lane >= step || first+lane >= x.typ.Lanes() {
				return ir.NoValue, 0
			}
			return b.part(x, first/from.Lanes()), first%from.Lanes() + lane
		})
		b.put(pieces, i, b.node(o.op, to, 0, b.only(low)))
	}
	return b.gather(o.typ, func(i int) (ir.Value, int) { return b.part(pieces, i/step), i % step }), true
}

// truncateLanes uses saturating instructions, where a target prefers those, if the lanes are known to fit.
func (b *Builder) truncateLanes(x val, t ir.Type, flags ir.Flags) val {
	packs := b.traits.SaturatingPacks
	if packs && flags&(ir.NUW|ir.NSW) == 0 && x.typ.Bits() > 2*t.Bits() && b.saturates(x.typ, t, true) {
		x, flags = b.op(ir.OpAnd, x, b.number(x.typ, t.Mask())), ir.NUW
	}
	for _, fits := range [...]ir.Flags{ir.NSW, ir.NUW} {
		if packs && flags.Has(fits) && b.saturates(x.typ, t, fits == ir.NUW) {
			result, _ := b.narrowSaturating(x, t, fits == ir.NUW)
			return result
		}
	}
	if x = b.halve(ir.OpNarrow, x); x.typ == t {
		return x
	}
	return b.truncateLanes(x, t, flags)
}

// saturatingStep returns the operation that halves lanes of the given width on their way to t.
func saturatingStep(bits int, t ir.Type, unsigned bool) ir.Op {
	if unsigned && bits == 2*t.Bits() {
		return ir.OpNarrowSatU
	}
	return ir.OpNarrowSatS
}

func (b *Builder) saturates(from, to ir.Type, unsigned bool) bool {
	for bits := from.Bits(); bits > to.Bits(); bits /= 2 {
		if register := b.vectorRegister(from.WithElem(ir.Int(bits))); register == ir.Void || !b.target.Legal(saturatingStep(bits, to, unsigned), register) {
			return false
		}
	}
	return true
}

// narrowSaturating clamps signed lanes to the range of t, if the target has instructions for that.
func (b *Builder) narrowSaturating(x val, t ir.Type, unsigned bool) (val, bool) {
	if !b.saturates(x.typ, t, unsigned) {
		return val{}, false
	}
	for x.typ != t {
		x = b.halve(saturatingStep(x.typ.Bits(), t, unsigned), x)
	}
	return x, true
}

// halve brings the lanes of an integer vector to half their width, with OpNarrow or one of its kin.
func (b *Builder) halve(op ir.Op, x val) val {
	from := b.Type(b.only(x))
	t, halves := x.typ.WithElem(ir.Int(from.Bits()/2)), ir.Vector(2*from.Lanes(), ir.Int(from.Bits()/2))
	if part := b.only(x); op == ir.OpNarrow && x.len() == 1 && (b.Op(part) == ir.OpZExt || b.Op(part) == ir.OpSExt) && b.Type(b.Arg(part, 0)) == b.vectorRegister(t) {
		return b.single(t, b.Arg(part, 0))
	}
	if pair := x.typ == ir.Vector(2, ir.I32) && op == ir.OpNarrow && b.traits.SaturatingPacks; pair || !b.target.Legal(op, from) {
		split := b.build(t, x.len(), func(i int) ir.Value { return b.node(ir.OpBitcast, halves, 0, b.part(x, i)) })
		return b.gather(t, func(i int) (ir.Value, int) { return b.part(split, i/from.Lanes()), 2 * (i % from.Lanes()) })
	}
	narrowed := b.build(t, (x.len()+1)/2, func(i int) ir.Value {
		high := b.Undef(from)
		if 2*i+1 < x.len() {
			high = b.part(x, 2*i+1)
		}
		return b.node(op, halves, 0, b.part(x, 2*i), high)
	})
	return b.gather(t, func(i int) (ir.Value, int) { return b.part(narrowed, i/halves.Lanes()), i % halves.Lanes() })
}

// unnarrowed returns a short vector in wider lanes, up to those of t, with garbage in the new bits. It does
// so only where that takes no instruction, since x was computed from truncations.
func (b *Builder) unnarrowed(x val, t ir.Type) (wide val, ok bool) {
	const maxDepth = 3
	for wide = x; x.len() == 1 && wide.typ.Bits() < t.Bits() && 2*wide.typ.TotalBits() <= b.Type(b.only(wide)).TotalBits(); ok = true {
		next := wide.typ.WithElem(ir.Int(2 * wide.typ.Bits()))
		register := b.vectorRegister(next)
		if b.IsConstant(b.only(wide)) || !b.widensFreely(b.only(wide), register, maxDepth) {
			break
		}
		wide = b.single(next, b.widened(b.only(wide), register))
	}
	return wide, ok
}

func (b *Builder) widensFreely(v ir.Value, register ir.Type, depth int) bool {
	switch op := b.Op(v); op {
	case ir.OpConst:
		return true
	case ir.OpNarrow:
		return b.Type(b.Arg(v, 0)) == register
	case ir.OpAdd, ir.OpSub, ir.OpMul, ir.OpAnd, ir.OpOr, ir.OpXor, ir.OpShl:
		return depth > 0 && b.target.Legal(op, register) && (op != ir.OpShl || b.Op(b.Arg(v, 1)) == ir.OpConst) &&
			b.widensFreely(b.Arg(v, 0), register, depth-1) && b.widensFreely(b.Arg(v, 1), register, depth-1)
	}
	return false
}

// widened computes the low lanes of a node that widensFreely.
func (b *Builder) widened(v ir.Value, register ir.Type) ir.Value {
	switch op := b.Op(v); op {
	case ir.OpConst:
		return b.Const(register, b.Node(v).Aux)
	case ir.OpNarrow:
		return b.Arg(v, 0)
	default:
		return b.node(op, register, 0, b.widened(b.Arg(v, 0), register), b.widened(b.Arg(v, 1), register))
	}
}
