package sdag

import "github.com/gollc/gollc/internal/ir"

// format describes the bits of a floating-point type.
type format struct {
	fraction int    // bits below the exponent, which for x86_fp80 include the leading one
	exponent int    // bits of the exponent
	mode     string // libgcc's name for the type
}

func formatOf(t ir.Type) format {
	return [...]format{
		ir.KindHalf: {10, 5, "hf"}, ir.KindBFloat: {7, 8, "bf"}, ir.KindFloat: {23, 8, "sf"},
		ir.KindDouble: {52, 11, "df"}, ir.KindFP80: {64, 15, "xf"}, ir.KindFP128: {112, 15, "tf"},
	}[t.Kind()]
}

func (f format) bias() int { return 1<<(f.exponent-1) - 1 }

// powerOfTwo returns 2^exponent for an exponent of 0 or more, or infinity if t cannot hold that.
func (b *Builder) powerOfTwo(t ir.Type, exponent int, negative bool) val {
	f := formatOf(t)
	top := uint64(f.bias() + min(exponent, f.bias()+1))
	if negative {
		top |= 1 << f.exponent
	}
	var words [2]uint64
	words[f.fraction/64] = top << (f.fraction % 64)
	if t.Kind() == ir.KindFP80 {
		words[0] = 1 << 63
	}
	return b.number(t, words[:]...)
}

func (b *Builder) legalizeFloat(o *operation) val {
	if o.op != ir.OpFMulAdd {
		if result, ok := b.offer(o); ok {
			return result
		}
	}
	if result, ok := b.expandFloat(o); ok {
		return result
	}
	x := o.args[0]
	switch {
	case x.typ.Bits() == 16:
		// float has more than twice the precision, so rounding twice is harmless, except for fma.
		wide := ir.Float
		if o.op == ir.OpFMA {
			wide = ir.Double
		}
		extend := func(arg val) val { return b.cast(ir.OpFPExt, arg, wide) }
		if o.op == ir.OpFCmp {
			return b.retry(o, ir.I1, extend)
		}
		return b.cast(ir.OpFPTrunc, b.retry(o, wide, extend), o.typ)
	case o.op == ir.OpFCmp:
		return b.compareInLibrary(ir.Pred(o.aux), x, o.args[1])
	case o.op >= ir.OpFAdd && o.op <= ir.OpFDiv:
		name := [...]string{"add", "sub", "mul", "div"}[o.op-ir.OpFAdd]
		return b.libcall("__"+name+formatOf(x.typ).mode+"3", o.typ, x, o.args[1])
	case o.op == ir.OpFRem:
		return b.libm("fmod", o.typ, x, o.args[1])
	case o.op == ir.OpFMA:
		return b.libm("fma", o.typ, o.args[:]...)
	}
	return b.libm(o.op.String(), o.typ, x)
}

// expandFloat computes an operation, scalar or vector, with simpler ones of the same type.
func (b *Builder) expandFloat(o *operation) (val, bool) {
	x, y := o.args[0], o.args[1]
	bits := func(v val) val { return b.bitcast(v, v.typ.AsInt()) }
	magnitude := func() val { return b.op(ir.OpAnd, bits(x), b.not(b.signBit(x.typ.AsInt()))) }
	switch o.op {
	case ir.OpFNeg:
		return b.bitcast(b.op(ir.OpXor, bits(x), b.signBit(x.typ.AsInt())), x.typ), true
	case ir.OpFAbs:
		return b.bitcast(magnitude(), x.typ), true
	case ir.OpCopySign:
		return b.bitcast(b.op(ir.OpOr, magnitude(), b.op(ir.OpAnd, bits(y), b.signBit(x.typ.AsInt()))), x.typ), true
	case ir.OpFMulAdd:
		step := *o
		step.op = ir.OpFMA
		if !b.target.Legal(ir.OpFMA, b.Type(b.only(x))) {
			product := b.legalize(&operation{op: ir.OpFMul, flags: o.flags, typ: o.typ, args: [3]val{x, y}})
			step.op, step.args = ir.OpFAdd, [3]val{product, o.args[2]}
		}
		return b.legalize(&step), true
	case ir.OpMinNum, ir.OpMaxNum, ir.OpMinimum, ir.OpMaximum, ir.OpMinimumNum, ir.OpMaximumNum:
		return b.extremum(o), true
	case ir.OpRound:
		toNearest := !b.Global.Attrs.Has(ir.AttrStrictFP)
		if f := formatOf(x.typ); toNearest && x.typ.Bits() <= 64 && b.target.Legal(ir.OpFTrunc, b.Type(b.only(x))) {
			// Adding a half itself would carry the number just below a half up to one.
			belowHalf := b.number(x.typ, uint64(f.bias()-1)<<f.fraction-1)
			return b.op(ir.OpFTrunc, b.op(ir.OpFAdd, x, b.op(ir.OpCopySign, belowHalf, x))), true
		}
	}
	return val{}, false
}

// extremum expands the six minimum and maximum operations.
func (b *Builder) extremum(o *operation) val {
	x, y := o.args[0], o.args[1]
	order, merge := ir.FOLT, ir.OpOr
	if o.op == ir.OpMaxNum || o.op == ir.OpMaximum || o.op == ir.OpMaximumNum {
		order, merge = ir.FOGT, ir.OpAnd
	}
	result := b.choose(b.compare(order, x, y), x, y)
	if o.op != ir.OpMinNum && o.op != ir.OpMaxNum && !o.flags.Has(ir.NSZ) {
		// Equal numbers differ at most in the sign of zero, and -0 counts as the smaller.
		merged := b.op(merge, b.bitcast(x, x.typ.AsInt()), b.bitcast(y, x.typ.AsInt()))
		result = b.choose(b.compare(ir.FOEQ, x, y), b.bitcast(merged, x.typ), result)
	}
	switch {
	case o.flags.Has(ir.NNaN):
		return result
	case o.op == ir.OpMinimum || o.op == ir.OpMaximum:
		return b.choose(b.compare(ir.FUNO, x, y), b.op(ir.OpFAdd, x, y), result)
	}
	return b.choose(b.compare(ir.FUNO, y, y), x, result)
}

// compareInLibrary uses libgcc's comparisons, each of which answers for one ordered predicate.
func (b *Builder) compareInLibrary(p ir.Pred, x, y val) val {
	ask := func(name string, test ir.Pred) val {
		return b.compareTo(test, b.libcall("__"+name+formatOf(x.typ).mode+"2", ir.I32, x, y), 0)
	}
	switch p {
	case ir.FFalse:
		return b.integer(ir.I1, 0)
	case ir.FOEQ:
		return ask("eq", ir.EQ)
	case ir.FOGT:
		return ask("gt", ir.SGT)
	case ir.FOGE:
		return ask("ge", ir.SGE)
	case ir.FOLT:
		return ask("lt", ir.SLT)
	case ir.FOLE:
		return ask("le", ir.SLE)
	case ir.FORD:
		return ask("unord", ir.EQ)
	case ir.FONE:
		return b.op(ir.OpAnd, ask("unord", ir.EQ), ask("ne", ir.NE))
	}
	return b.not(b.compareInLibrary(p.Inverse(), x, y))
}

// classify is llvm.is.fpclass. From bit 0, the classes are: signalling and quiet NaN; negative
// infinity, normal, subnormal and zero; then the positive ones, from zero up.
func (b *Builder) classify(x val, classes uint64) val {
	f, t := formatOf(x.typ), x.typ.AsInt()
	const nans, infinities, everything = 0x3, 0x204, 0x3ff
	if e := x.typ.Elem(); (e == ir.Float || e == ir.Double) && !b.Global.Attrs.Has(ir.AttrStrictFP) {
		switch infinity := b.powerOfTwo(x.typ, f.bias()+1, false); classes {
		case nans, everything &^ nans:
			return b.compare(either(classes == nans, ir.FUNO, ir.FORD), x, x)
		case infinities, everything &^ infinities &^ nans:
			return b.compare(either(classes == infinities, ir.FOEQ, ir.FOLT), b.op(ir.OpFAbs, x), infinity)
		}
	}
	bits := b.bitcast(x, t)
	magnitude, negative := b.op(ir.OpAnd, bits, b.not(b.signBit(t))), b.compareTo(ir.SLT, bits, 0)
	infinity := b.shift(ir.OpShl, b.integer(t, 1<<f.exponent-1), f.fraction)
	quiet := b.bit(t, f.fraction-1)
	if x.typ.Kind() == ir.KindFP80 {
		infinity, quiet = b.op(ir.OpOr, infinity, quiet), b.bit(t, f.fraction-2)
	}
	// Magnitudes rise through zero, subnormal, normal, infinity, signalling NaN and quiet NaN.
	starts := [...]val{
		b.integer(t, 0), b.integer(t, 1), b.bit(t, f.fraction), infinity,
		b.with(ir.OpAdd, infinity, 1), b.op(ir.OpOr, infinity, quiet), b.signBit(t),
	}
	wanted := func(rank int, minus bool) bool {
		switch {
		case rank >= 4:
			return rank < 6 && classes>>(rank-4)&1 != 0
		case minus:
			return classes>>(5-rank)&1 != 0
		}
		return classes>>(6+rank)&1 != 0
	}
	result := b.integer(t.WithElem(ir.I1), 0)
	for rank := 0; rank < 6; {
		plus, minus, first := wanted(rank, false), wanted(rank, true), rank
		for rank < 6 && wanted(rank, false) == plus && wanted(rank, true) == minus {
			rank++
		}
		if !plus && !minus {
			continue
		}
		within := b.compare(ir.ULT, b.op(ir.OpSub, magnitude, starts[first]), b.op(ir.OpSub, starts[rank], starts[first]))
		if !plus {
			within = b.op(ir.OpAnd, within, negative)
		} else if !minus {
			within = b.op(ir.OpAnd, within, b.not(negative))
		}
		result = b.op(ir.OpOr, within, result)
	}
	return result
}
