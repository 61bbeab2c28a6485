package sdag

import "github.com/gollc/gollc/internal/ir"

// bitcast reinterprets x as a type of the same size. Unless registers can simply be renamed, it
// goes by way of the integer of that size.
func (b *Builder) bitcast(x val, t ir.Type) val {
	if x.typ == t {
		return x
	}
	from := b.Type(b.only(x))
	to, count := b.shape(t)
	wholeBytes := x.typ.Bits() > 1 && t.Bits() > 1
	vectorBank := func(part ir.Type) bool { return part.IsVector() || part == ir.FP128 }
	switch {
	case wholeBytes && vectorBank(from) && vectorBank(to) && from.TotalBits() == to.TotalBits() && x.len() == count:
		return b.build(t, count, func(i int) ir.Value { return b.node(ir.OpBitcast, to, 0, b.part(x, i)) })
	case x.typ.IsVector() && t.IsVector() && x.typ.Lanes() == t.Lanes():
		return b.fromLanes(t, func(i int) val { return b.bitcast(b.lane(x, i), t.Elem()) })
	case t.TotalBits() > ir.MaxIntBits:
		b.refuse("a bitcast is limited to %d bits", ir.MaxIntBits)
	}
	return b.fromBits(b.toBits(x), t)
}

// toBits returns x as one integer.
func (b *Builder) toBits(x val) val {
	t, part := ir.Int(x.typ.TotalBits()), b.Type(b.only(x))
	switch {
	case x.typ == t:
		return x
	case !x.typ.IsVector() && b.Op(b.only(x)) == ir.OpWideConst:
		return b.number(t, b.Words(b.only(x))...)
	case !x.typ.IsVector() && t.Bits() <= limbBits:
		return b.single(t, b.node(ir.OpBitcast, b.container(t), 0, b.only(x)))
	case x.typ == ir.FP128 && b.masks:
		return b.toBits(b.bitcast(x, ir.Vector(2, ir.I64)))
	case !x.typ.IsVector():
		return b.throughMemory(x, t)
	case part.IsVector() && x.typ.Bits() == 1 && b.target.Legal(ir.OpMoveMask, part):
		if x.len() > 1 && part.Bits() > 8 && part.TotalBits() == 128 && b.traits.SaturatingPacks { // one pack saves a move, a shift and an or
			return b.toBits(b.maskAs(x, ir.Int(part.Bits()/2)).as(x.typ))
		}
		return b.join(t, x.len(), part.Lanes(), func(i int) val {
			if b.IsZero(b.part(x, i)) {
				return b.integer(ir.Int(part.Lanes()), 0)
			}
			return b.single(ir.Int(part.Lanes()), b.node(ir.OpMoveMask, b.container(ir.Int(part.Lanes())), 0, b.part(x, i)))
		})
	case part.IsVector() && x.typ.Bits() > 1:
		word := wordOf(part, t)
		perPart := part.TotalBits() / word.Bits()
		return b.join(t, (t.Bits()+word.Bits()-1)/word.Bits(), word.Bits(), func(i int) val {
			if perPart == 1 {
				return b.hold(b.node(ir.OpBitcast, word, 0, b.part(x, i)))
			}
			return b.lane(b.hold(b.node(ir.OpBitcast, ir.Vector(perPart, word), 0, b.part(x, i/perPart))), i%perPart)
		})
	}
	return b.join(t, x.typ.Lanes(), x.typ.Bits(), func(i int) val { return b.toBits(b.lane(x, i)) })
}

// wordOf returns the integer in which the bits of an integer t move to or from a vector register.
func wordOf(register, t ir.Type) ir.Type {
	if t.Bits() <= 32 || register.TotalBits() == 32 {
		return ir.I32
	}
	return ir.I64
}

// fromBits is the inverse of toBits.
func (b *Builder) fromBits(x val, t ir.Type) val {
	part, count := b.shape(t)
	if mask, ok := b.spreadBits(x, t); ok {
		return mask
	}
	switch {
	case x.typ == t:
		return x
	case !t.IsVector() && t.Bits() <= limbBits:
		return b.single(t, b.node(ir.OpBitcast, t, 0, b.only(x)))
	case t == ir.FP128 && b.masks:
		return b.bitcast(b.fromBits(x, ir.Vector(2, ir.I64)), t)
	case !t.IsVector():
		return b.throughMemory(x, t)
	case part.IsVector() && t.Bits() == 1 && t.Lanes() <= 32 && !b.isConstant(x):
		lanes := t.WithElem(ir.Int(max(part.Bits(), int(ir.AlignOfBytes(uint64(t.Lanes())).Bytes()))))
		own := b.fromLanes(lanes, func(i int) val { return b.bit(lanes.Elem(), i) })
		return b.compare(ir.EQ, b.op(ir.OpAnd, b.splat(lanes, b.cast(ir.OpZExt, x, lanes.Elem())), own), own)
	case part.IsVector() && t.Bits() > 1 && !b.isConstant(x):
		word := wordOf(part, x.typ)
		perPart := part.TotalBits() / word.Bits()
		wordAt := func(i int) val {
			if i*word.Bits() >= x.typ.Bits() {
				return b.hold(b.Undef(word))
			}
			return b.field(x, i*word.Bits(), word)
		}
		return b.build(t, count, func(i int) ir.Value {
			if perPart == 1 {
				return b.node(ir.OpBitcast, part, 0, b.only(wordAt(i)))
			}
			words := b.fromLanes(ir.Vector(perPart, word), func(j int) val { return wordAt(i*perPart + j) })
			return b.node(ir.OpBitcast, part, 0, b.only(words))
		})
	}
	return b.fromLanes(t, func(i int) val { return b.fromBits(b.field(x, i*t.Bits(), ir.Int(t.Bits())), t.Elem()) })
}

// spreadBits lets a target with mask registers make a mask from an integer.
func (b *Builder) spreadBits(x val, t ir.Type) (val, bool) {
	part, count := b.shape(t)
	if !b.traits.MaskRegisters || !part.IsVector() || t.Bits() != 1 || b.isConstant(x) {
		return val{}, false
	}
	mask := b.build(t, count, func(i int) ir.Value {
		bits := b.field(x, i*part.Lanes(), b.container(ir.Int(part.Lanes())))
		return b.target.Expand(b, Operation{Op: ir.OpBitcast, Type: part, Args: [3]ir.Value{b.only(bits)}})
	})
	return mask, b.only(mask) != ir.NoValue
}

// field returns the bits of x from offset on, as an integer of type t; past the end of x they are
// garbage. It touches only the limbs that it needs.
func (b *Builder) field(x val, offset int, t ir.Type) val {
	if x.typ.Bits() > limbBits {
		first := offset / limbBits
		count := min((offset+t.Bits()+limbBits-1)/limbBits, x.len()) - first
		x, offset = x.window(ir.Int(count*limbBits), first, count), offset%limbBits
	} else {
		x = b.widen(anyExtend, x)
	}
	return b.resize(ir.OpZExt, b.shift(ir.OpLShr, x, offset), t)
}

// join concatenates count integers of the given width, lowest first, and cuts the result to t.
func (b *Builder) join(t ir.Type, count, width int, piece func(i int) val) val {
	whole := b.container(t)
	result := b.fill(whole, b.Zero)
	for i := range count {
		first := i * width / limbBits
		limbs := min(((i+1)*width+limbBits-1)/limbBits, result.len()) - first
		into := result.window(ir.Int(min(limbs*limbBits, whole.Bits())), first, limbs)
		b.putAll(into, 0, b.op(ir.OpOr, into, b.shift(ir.OpShl, b.resize(ir.OpZExt, piece(i), into.typ), i*width%limbBits)))
	}
	return b.cast(ir.OpTrunc, result, t)
}

// throughMemory reinterprets x by storing it and loading it again.
func (b *Builder) throughMemory(x val, t ir.Type) val {
	slot := b.temporary(x.typ)
	b.store(x, slot)
	return b.load(t, slot)
}
