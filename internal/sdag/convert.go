package sdag

import (
	"math"
	"strings"

	"github.com/gollc/gollc/internal/apfloat"
	"github.com/gollc/gollc/internal/apint"
	"github.com/gollc/gollc/internal/ir"
)

// isConversion reports whether op converts from or to a floating-point type.
func isConversion(op ir.Op) bool {
	return op >= ir.OpFPTrunc && op <= ir.OpSIToFP || op == ir.OpFPToSISat || op == ir.OpFPToUISat
}

// convert is a conversion of scalars.
func (b *Builder) convert(o *operation) val {
	x := o.args[0]
	isRegister := func(t ir.Type) bool {
		part, _ := b.shape(t)
		return part == t && t != ir.I1
	}
	if c, ok := b.ConstBits(b.only(x)); ok && x.typ == ir.Half && o.typ == ir.Float {
		return b.number(o.typ, apfloat.Single.Convert(apint.New(16, c), apfloat.Half).Uint64())
	}
	if isRegister(x.typ) && isRegister(o.typ) {
		if result, ok := b.offer(o); ok {
			return result
		}
	}
	switch o.op {
	case ir.OpFPExt:
		return b.extendFloat(x, o.typ)
	case ir.OpFPTrunc:
		if o.typ == ir.BFloat {
			return b.roundToBFloat(x)
		}
		return b.libcall("__trunc"+formatOf(x.typ).mode+formatOf(o.typ).mode+"2", o.typ, x)
	case ir.OpSIToFP, ir.OpUIToFP:
		return b.integerToFloat(o.op, x, o.typ)
	}
	if x.typ.Bits() == 16 {
		return b.cast(o.op, b.cast(ir.OpFPExt, x, ir.Float), o.typ)
	}
	if o.op == ir.OpFPToSI || o.op == ir.OpFPToUI {
		return b.floatToInteger(o.op, x, o.typ)
	}
	return b.saturateToInteger(o.op, x, o.typ)
}

func (b *Builder) extendFloat(x val, t ir.Type) val {
	switch {
	case x.typ.Bits() == 16 && t != ir.Float:
		return b.cast(ir.OpFPExt, b.cast(ir.OpFPExt, x, ir.Float), t)
	case x.typ == ir.BFloat:
		return b.bitcast(b.shift(ir.OpShl, b.cast(ir.OpZExt, b.bitcast(x, ir.I16), ir.I32), 16), t)
	}
	return b.libcall("__extend"+formatOf(x.typ).mode+formatOf(t).mode+"2", t, x)
}

// roundToBFloat works in line, since libgcc lacked these conversions until version 13.
func (b *Builder) roundToBFloat(x val) val {
	single := b.cast(ir.OpFPTrunc, x, ir.Float)
	bits := b.bitcast(single, ir.I32)
	if x.typ != ir.Float {
		// Round to odd first, so that rounding twice gives the same as rounding once.
		exact, rounded := b.op(ir.OpFAbs, x), b.op(ir.OpFAbs, b.cast(ir.OpFPExt, single, x.typ))
		truncated := b.op(ir.OpSub, bits, b.cast(ir.OpZExt, b.compare(ir.FOGT, rounded, exact), ir.I32))
		bits = b.op(ir.OpOr, truncated, b.cast(ir.OpZExt, b.compare(ir.FONE, rounded, exact), ir.I32))
	}
	const almostHalf, quiet = 0x7fff, 0x400000
	toEven := b.with(ir.OpAdd, b.with(ir.OpAnd, b.shift(ir.OpLShr, bits, 16), 1), almostHalf)
	bits = b.choose(b.compare(ir.FUNO, single, single), b.with(ir.OpOr, bits, quiet), b.op(ir.OpAdd, bits, toEven))
	return b.bitcast(b.cast(ir.OpTrunc, b.shift(ir.OpLShr, bits, 16), ir.I16), ir.BFloat)
}

// truncateRounding is llvm.fptrunc.round. It rounds to nearest, and steps to the neighbouring number
// if the mode wants that one.
func (b *Builder) truncateRounding(x val, t ir.Type, mode string) val {
	if t.Bits() >= x.typ.Bits() || t.Elem() == ir.FP80 {
		b.refuse("llvm.fptrunc.round must give a narrower type, other than x86_fp80")
	}
	nearest := b.cast(ir.OpFPTrunc, x, t)
	exact, rounded := b.op(ir.OpFAbs, x), b.op(ir.OpFAbs, b.cast(ir.OpFPExt, nearest, x.typ))
	bits := b.bitcast(nearest, t.AsInt())
	inwards := b.op(ir.OpSub, bits, b.cast(ir.OpZExt, b.compare(ir.FOGT, rounded, exact), bits.typ))
	outwards := b.op(ir.OpAdd, bits, b.cast(ir.OpZExt, b.compare(ir.FOLT, rounded, exact), bits.typ))
	switch negative := b.compareTo(ir.SLT, bits, 0); strings.Trim(mode, `!"`) {
	case "round.tonearest":
	case "round.towardzero":
		bits = inwards
	case "round.upward":
		bits = b.choose(negative, inwards, outwards)
	case "round.downward":
		bits = b.choose(negative, outwards, inwards)
	default:
		b.refuse("llvm.fptrunc.round does not support the mode %s", mode)
	}
	return b.bitcast(bits, t)
}

// integerMode returns libgcc's name for i32, i64 or i128.
func integerMode(t ir.Type) string { return [...]string{"si", "di", "ti"}[t.Bits()/64] }

// conversionType returns the narrowest of i32, i64 and i128 that holds t.
func conversionType(t ir.Type) ir.Type {
	return ir.Int(int(ir.AlignOfBytes(uint64(max(t.Bits(), 32))).Bytes()))
}

// convertsInLine reports whether an integer is too wide for both the processor and the library.
func (b *Builder) convertsInLine(t ir.Type) bool {
	return t.Bits() > 128 || t.Bits() > limbBits && !b.traits.Runtime
}

func (b *Builder) integerToFloat(op ir.Op, x val, t ir.Type) val {
	wide, ext := conversionType(x.typ), ir.OpSExt
	if op == ir.OpUIToFP {
		ext = ir.OpZExt
	}
	switch hasSigned := b.target.LegalCast(ir.OpSIToFP, ir.I64, t); {
	case t == ir.Half: // float is exact for every integer that half does not overflow on
		return b.cast(ir.OpFPTrunc, b.cast(op, x, ir.Float), t)
	case t == ir.BFloat && x.typ.Bits() <= 53:
		return b.cast(ir.OpFPTrunc, b.cast(op, x, ir.Double), t)
	case t == ir.BFloat:
		return b.cast(ir.OpFPTrunc, b.wideToFloat(op, x, ir.Double, 53), t)
	case b.convertsInLine(x.typ) && t.Bits() <= 64:
		return b.wideToFloat(op, x, t, 63)
	case x.typ.Bits() > 128:
		return b.wideToFloat(op, x, t, 127)
	case x.typ != wide:
		return b.cast(ir.OpSIToFP, b.cast(ext, x, wide), t)
	case hasSigned && wide == ir.I32:
		return b.cast(ir.OpSIToFP, b.cast(ext, x, ir.I64), t)
	case hasSigned && wide == ir.I64 && t.Bits() <= 64:
		// Halve a large number, keeping its last bit for the rounding, and double the result.
		large := b.compareTo(ir.SLT, x, 0)
		halved := b.op(ir.OpOr, b.shift(ir.OpLShr, x, 1), b.with(ir.OpAnd, x, 1))
		result := b.cast(ir.OpSIToFP, b.choose(large, halved, x), t)
		return b.choose(large, b.op(ir.OpFAdd, result, result), result)
	case hasSigned && wide == ir.I64:
		// Choosing the addend, and not the sum, raises no exception.
		return b.op(ir.OpFAdd, b.cast(ir.OpSIToFP, x, t), b.choose(b.compareTo(ir.SLT, x, 0), b.powerOfTwo(t, 64, false), b.number(t, 0)))
	case op == ir.OpUIToFP:
		return b.libcall("__floatun"+integerMode(wide)+formatOf(t).mode, t, x)
	}
	return b.libcall("__float"+integerMode(wide)+formatOf(t).mode, t, x)
}

// wideToFloat converts the leading bits of x, with a sticky bit for those that it drops, and
// scales the result.
func (b *Builder) wideToFloat(op ir.Op, x val, t ir.Type, keep int) val {
	magnitude := x
	if op == ir.OpSIToFP {
		magnitude = b.op(ir.OpAbs, x)
	}
	length := b.op(ir.OpSub, b.integer(ir.I32, int64(x.typ.Bits())), b.cast(ir.OpTrunc, b.op(ir.OpCtlz, magnitude), ir.I32))
	dropped := b.with(ir.OpSMax, b.with(ir.OpSub, length, int64(keep)), 0)
	amount := b.cast(ir.OpZExt, dropped, x.typ)
	leading := b.op(ir.OpLShr, magnitude, amount)
	sticky := b.compare(ir.NE, b.op(ir.OpShl, leading, amount), magnitude)
	narrow := conversionType(ir.Int(keep))
	result := b.cast(ir.OpSIToFP, b.op(ir.OpOr, b.resize(ir.OpZExt, leading, narrow), b.cast(ir.OpZExt, sticky, narrow)), t)

	f := formatOf(t)
	exponent := b.shift(ir.OpShl, b.cast(ir.OpZExt, b.with(ir.OpSMin, dropped, int64(f.bias()+1)), t.AsInt()), f.fraction)
	scale := b.op(ir.OpAdd, b.bitcast(b.powerOfTwo(t, 0, false), t.AsInt()), exponent)
	result = b.op(ir.OpFMul, result, b.bitcast(scale, t))
	if op == ir.OpSIToFP {
		return b.choose(b.compareTo(ir.SLT, x, 0), b.op(ir.OpFNeg, result), result)
	}
	return result
}

func (b *Builder) floatToInteger(op ir.Op, x val, t ir.Type) val {
	wide := conversionType(t)
	switch hasSigned := b.target.LegalCast(ir.OpFPToSI, x.typ, ir.I64); {
	case b.convertsInLine(t):
		return b.floatToWide(x, t)
	case t != wide:
		return b.cast(ir.OpTrunc, b.cast(ir.OpFPToSI, x, wide), t)
	case hasSigned && t == ir.I32:
		return b.cast(ir.OpTrunc, b.cast(ir.OpFPToSI, x, ir.I64), t)
	case hasSigned && t == ir.I64:
		// Take 2^63 off a large number, which is exact, and put it back afterwards.
		half := b.powerOfTwo(x.typ, 63, false)
		large := b.compare(ir.FOGE, x, half)
		rest := b.cast(ir.OpFPToSI, b.op(ir.OpFSub, x, b.choose(large, half, b.number(x.typ, 0))), t)
		return b.op(ir.OpXor, rest, b.shift(ir.OpShl, b.cast(ir.OpZExt, large, t), 63))
	case op == ir.OpFPToUI:
		return b.libcall("__fixuns"+formatOf(x.typ).mode+integerMode(t), t, x)
	}
	return b.libcall("__fix"+formatOf(x.typ).mode+integerMode(t), t, x)
}

// floatToWide shifts the significand into place. It serves both signs, since a value that does
// not fit gives poison.
func (b *Builder) floatToWide(x val, t ir.Type) val {
	f, bits := formatOf(x.typ), b.bitcast(x, x.typ.AsInt())
	point := f.fraction // bits of the significand after its binary point
	if x.typ == ir.FP80 {
		point--
	}
	one := b.bit(bits.typ, point)
	significand := b.op(ir.OpOr, b.op(ir.OpAnd, bits, b.with(ir.OpSub, one, 1)), one)
	biased := b.with(ir.OpAnd, b.resize(ir.OpZExt, b.shift(ir.OpLShr, bits, f.fraction), ir.I32), 1<<f.exponent-1)
	left := b.with(ir.OpSub, biased, int64(f.bias()+point))
	right := b.with(ir.OpSMin, b.negate(left), int64(point+1))
	magnitude := b.choose(b.compareTo(ir.SLT, left, 0),
		b.resize(ir.OpZExt, b.op(ir.OpLShr, significand, b.cast(ir.OpZExt, right, bits.typ)), t),
		b.op(ir.OpShl, b.resize(ir.OpZExt, significand, t), b.cast(ir.OpZExt, left, t)))
	return b.negateWhere(b.resize(ir.OpSExt, b.signs(bits), t), magnitude)
}

// saturateToInteger is llvm.fpto[su]i.sat, scalar or vector.
func (b *Builder) saturateToInteger(op ir.Op, x val, t ir.Type) val {
	if t.Bits() < 32 || t == ir.I32 && x.typ == ir.Double {
		return b.saturateToNarrow(op, x, t)
	}
	zero := b.integer(t, 0)
	if op == ir.OpFPToUISat {
		result := b.choose(b.compare(ir.FOGT, x, b.number(x.typ, 0)), b.freeze(b.cast(ir.OpFPToUI, x, t)), zero)
		return b.choose(b.compare(ir.FOGE, x, b.powerOfTwo(x.typ, t.Bits(), false)), b.integer(t, -1), result)
	}
	result := b.choose(b.compare(ir.FOLE, x, b.powerOfTwo(x.typ, t.Bits()-1, true)), b.signBit(t), b.freeze(b.cast(ir.OpFPToSI, x, t)))
	result = b.choose(b.compare(ir.FOGE, x, b.powerOfTwo(x.typ, t.Bits()-1, false)), b.not(b.signBit(t)), result)
	return b.choose(b.compare(ir.FUNO, x, x), zero, result)
}

// saturateToNarrow converts to i32, and clamps to the range of t afterwards or, if that conversion
// does not saturate, before.
func (b *Builder) saturateToNarrow(op ir.Op, x val, t ir.Type) val {
	wide, low, high := t.WithElem(ir.I32), int64(0), int64(t.Mask())
	if op == ir.OpFPToSISat {
		low, high = ^(high >> 1), high>>1
	}
	if register, _ := b.shape(wide); b.target.LegalCast(op, b.Type(b.only(x)), register) || t.Bits() > formatOf(x.typ).fraction || x.typ.Bits() > 64 {
		if op == ir.OpFPToUISat {
			return b.cast(ir.OpTrunc, b.with(ir.OpUMin, b.cast(op, x, wide), high), t)
		}
		return b.cast(ir.OpTrunc, b.with(ir.OpSMax, b.with(ir.OpSMin, b.cast(op, x, wide), high), low), t)
	}
	bound := func(pred ir.Pred, x val, limit int64) val {
		c := b.number(x.typ, math.Float64bits(float64(limit)))
		if x.typ.Elem() == ir.Float {
			c = b.number(x.typ, uint64(math.Float32bits(float32(limit))))
		}
		return b.choose(b.compare(pred, x, c), x, c)
	}
	plain := ir.OpFPToUI
	if op == ir.OpFPToSISat { // the lower bound would take the place of a NaN
		plain, x = ir.OpFPToSI, b.choose(b.compare(ir.FORD, x, x), x, b.number(x.typ, 0))
	}
	return b.cast(plain, bound(ir.FOLT, bound(ir.FOGT, x, low), high), t)
}
