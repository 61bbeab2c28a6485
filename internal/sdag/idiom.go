package sdag

import (
	"slices"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/rewrite"
)

// C computes on bytes and words by widening them, and vectorisers keep that shape. Once a wide
// vector is cut into registers it can no longer be seen, so these idioms are matched in the source.
// The wide nodes that they replace are left for the combiner to sweep away.

// vectorIdiom translates a vector instruction, if it ends a known idiom.
func (b *Builder) vectorIdiom(v ir.Value, t ir.Type) (val, bool) {
	if b.vectorRegister(t) == ir.Void || t.Bits() == 1 {
		return val{}, false
	}
	// They are tried in this order. Each is given the instruction that ends it, or
	// for a trunc its operand, and the type that is wanted.
	idioms := [...]struct {
		name      rewrite.Name
		root      ir.Op // or OpInvalid for any
		translate func(*Builder, ir.Value, ir.Type) (val, bool)
	}{
		{"vector-partial-sum", ir.OpInvalid, (*Builder).partialSum},
		{"vector-distance", ir.OpAbs, (*Builder).narrowDistance},
		{"vector-distance", ir.OpTrunc, (*Builder).narrowDistance},
		{"vector-long-arithmetic", ir.OpInvalid, (*Builder).longArithmetic},
		{"vector-single-mask", ir.OpInvalid, (*Builder).useSingleMask},
		{"vector-narrow-select", ir.OpSelect, (*Builder).narrowSelect},
		{"vector-average", ir.OpTrunc, (*Builder).average},
		{"vector-high-half", ir.OpTrunc, (*Builder).highHalf},
		{"vector-saturating-sum", ir.OpTrunc, (*Builder).saturatingSum},
		{"vector-clamp", ir.OpTrunc, (*Builder).clamp},
		{"vector-narrow-arithmetic", ir.OpTrunc, (*Builder).narrowArithmetic},
	}
	for i := range idioms {
		idiom, subject := &idioms[i], v
		if idiom.root != ir.OpInvalid && idiom.root != b.src.Op(v) {
			continue
		} else if idiom.root == ir.OpTrunc {
			subject = b.src.Arg(v, 0)
		}
		// The nodes of one that is not allowed are pure, and nothing will use them.
		if result, ok := idiom.translate(b, subject, t); ok && b.Control.Allow(idiom.name, b.src, v) {
			return result, true
		}
	}
	return val{}, false
}

// narrowed returns the value of type t that a source value extends, or that a constant fits.
func (b *Builder) narrowed(ext ir.Op, v ir.Value, t ir.Type) (val, bool) {
	f := b.src
	if c, ok := f.ConstInt(v); ok {
		fits := ext == ir.OpZExt && uint64(c) <= t.Mask() || ext == ir.OpSExt && c == ir.SignExtend(uint64(c), t.Bits())
		return b.integer(t, c), fits
	}
	if f.Op(v) != ext || f.Type(f.Arg(v, 0)) != t {
		return val{}, false
	}
	return b.arg(v, 0), true
}

// bothNarrowed is narrowed for the two arguments of v, which must have the given opcode.
func (b *Builder) bothNarrowed(op, ext ir.Op, v ir.Value, t ir.Type) (x, y val, ok bool) {
	if b.src.Op(v) != op {
		return x, y, false
	}
	if x, ok = b.narrowed(ext, b.src.Arg(v, 0), t); ok {
		y, ok = b.narrowed(ext, b.src.Arg(v, 1), t)
	}
	return x, y, ok
}

// beside returns the first argument of v, if v has the given opcode and constant; else NoValue.
func (b *Builder) beside(op ir.Op, v ir.Value, constant int64) ir.Value {
	if b.src.Op(v) == op {
		if c, ok := b.src.ConstInt(b.src.Arg(v, 1)); ok && c == constant {
			return b.src.Arg(v, 0)
		}
	}
	return ir.NoValue
}

func (b *Builder) hasVector(op ir.Op, t ir.Type) bool { return b.target.Legal(op, b.vectorRegister(t)) }

// trunc ((ext x + ext y + 1) >> 1), with or without the 1  =>  an average
func (b *Builder) average(v ir.Value, t ir.Type) (val, bool) {
	sum := max(b.beside(ir.OpLShr, v, 1), b.beside(ir.OpAShr, v, 1))
	if b.src.Op(sum) != ir.OpAdd {
		return val{}, false
	}
	for signed, ext := range [...]ir.Op{ir.OpZExt, ir.OpSExt} {
		x, y, rounds := b.bothNarrowed(ir.OpAdd, ext, b.beside(ir.OpAdd, sum, 1), t)
		for i := 0; i < 2 && !rounds; i++ {
			if x, rounds = b.narrowed(ext, b.beside(ir.OpAdd, b.src.Arg(sum, i), 1), t); rounds {
				y, rounds = b.narrowed(ext, b.src.Arg(sum, 1-i), t)
			}
		}
		if rounds && ext == ir.OpZExt && b.hasVector(ir.OpAvgU, t) {
			return b.op(ir.OpAvgU, x, y), true
		}
		ok := rounds
		if !ok {
			x, y, ok = b.bothNarrowed(ir.OpAdd, ext, sum, t)
		}
		if ok {
			return b.offerParts(&operation{op: ir.OpHalfSum, typ: t, aux: uint64(2*signed + either(rounds, 1, 0)), args: [3]val{x, y}}, b.Type(b.only(x)))
		}
	}
	return val{}, false
}

// trunc ((ext x * ext y) >> bits)  =>  mulhi x, y
func (b *Builder) highHalf(v ir.Value, t ir.Type) (val, bool) {
	product := max(b.beside(ir.OpLShr, v, int64(t.Bits())), b.beside(ir.OpAShr, v, int64(t.Bits())))
	if b.src.Type(v).Bits() < 2*t.Bits() {
		return val{}, false
	}
	for i, op := range [...]ir.Op{ir.OpMulHiU, ir.OpMulHiS} {
		if x, y, ok := b.bothNarrowed(ir.OpMul, ir.OpZExt+ir.Op(i), product, t); ok && b.hasVector(op, t) {
			return b.op(op, x, y), true
		}
	}
	return val{}, false
}

// trunc (umin (zext x + zext y), max)  =>  uadd.sat x, y
// trunc (smax (zext x - zext y), 0)    =>  usub.sat x, y
// trunc (usub.sat (zext x), y)         =>  usub.sat x, trunc (umin y, max)
func (b *Builder) saturatingSum(v ir.Value, t ir.Type) (val, bool) {
	if x, y, ok := b.bothNarrowed(ir.OpAdd, ir.OpZExt, b.beside(ir.OpUMin, v, int64(t.Mask())), t); ok {
		return b.op(ir.OpUAddSat, x, y), true
	}
	if x, y, ok := b.bothNarrowed(ir.OpSub, ir.OpZExt, b.beside(ir.OpSMax, v, 0), t); ok {
		return b.op(ir.OpUSubSat, x, y), true
	}
	if b.src.Op(v) == ir.OpUSubSat {
		if x, ok := b.narrowed(ir.OpZExt, b.src.Arg(v, 0), t); ok {
			y := b.arg(v, 1)
			return b.op(ir.OpUSubSat, x, b.cast(ir.OpTrunc, b.op(ir.OpUMin, y, b.number(y.typ, t.Mask())), t)), true
		}
	}
	return val{}, false
}

// trunc (smin (smax x, low), high), for the bounds of the narrow type  =>  a saturating narrowing
func (b *Builder) clamp(v ir.Value, t ir.Type) (val, bool) {
	half := int64(t.Mask() >> 1)
	for _, bounds := range [...][2]int64{{^half, half}, {0, 2*half + 1}} {
		low, high := bounds[0], bounds[1]
		x := max(b.beside(ir.OpSMax, b.beside(ir.OpSMin, v, high), low), b.beside(ir.OpSMin, b.beside(ir.OpSMax, v, low), high))
		if low == 0 {
			x = max(x, b.beside(ir.OpSMax, b.beside(ir.OpUMin, v, high), low)) // once not negative, either minimum will do
		}
		if x == ir.NoValue || t.Bits() >= limbBits {
			continue
		}
		if p, q, ok := b.bothNarrowed(ir.OpAdd, ir.OpSExt, x, t); ok && low != 0 {
			return b.op(ir.OpSAddSat, p, q), true
		}
		if p, q, ok := b.bothNarrowed(ir.OpSub, ir.OpSExt, x, t); ok && low != 0 {
			return b.op(ir.OpSSubSat, p, q), true
		}
		return b.narrowSaturating(b.value(x), t, low == 0)
	}
	return val{}, false
}

// extendedAlike returns the arguments of v as they were before some extension, which it also returns.
func (b *Builder) extendedAlike(v ir.Value, first int) (x, y val, ext ir.Op, ok bool) {
	f := b.src
	extended := f.Arg(v, first)
	if f.IsConstant(extended) {
		extended = f.Arg(v, first+1)
	}
	if ext = f.Op(extended); ext != ir.OpZExt && ext != ir.OpSExt {
		return x, y, ext, false
	}
	narrow := f.Type(f.Arg(extended, 0))
	if x, ok = b.narrowed(ext, f.Arg(v, first), narrow); ok {
		y, ok = b.narrowed(ext, f.Arg(v, first+1), narrow)
	}
	return x, y, ext, ok && narrow.Bits() > 1 && b.vectorRegister(narrow) != ir.Void
}

// distance returns x and y if v is abs (ext x - ext y).
func (b *Builder) distance(v ir.Value) (x, y val, ext ir.Op, ok bool) {
	if b.src.Op(v) != ir.OpAbs || b.src.Op(b.src.Arg(v, 0)) != ir.OpSub {
		return x, y, ext, false
	}
	return b.extendedAlike(b.src.Arg(v, 0), 0)
}

// abs (ext x - ext y)  =>  zext (max x, y - min x, y)
func (b *Builder) narrowDistance(v ir.Value, t ir.Type) (val, bool) {
	x, y, ext, ok := b.distance(v)
	if !ok {
		return val{}, false
	}
	least := either(ext == ir.OpZExt, ir.OpUMin, ir.OpSMin)
	return b.resize(ir.OpZExt, b.op(ir.OpSub, b.op(least+1, x, y), b.op(least, x, y)), t), true
}

// ext x + ext y  =>  ext (the sum in twice their width), where extending takes several steps
func (b *Builder) longArithmetic(v ir.Value, t ir.Type) (val, bool) {
	op := b.src.Op(v)
	if op != ir.OpAdd && op != ir.OpSub && op != ir.OpMul {
		return val{}, false
	}
	x, y, ext, ok := b.extendedAlike(v, 0)
	isShared := func(arg ir.Value) bool { return !b.src.IsConstant(arg) && !b.src.HasOneUse(arg) }
	if !ok || t.Bits() <= 2*x.typ.Bits() || b.target.LegalCast(ext, b.Type(b.only(x)), b.vectorRegister(t)) || slices.ContainsFunc(b.src.Args(v), isShared) {
		return val{}, false
	}
	twice := t.WithElem(ir.Int(2 * x.typ.Bits()))
	return b.cast(either(op == ir.OpSub, ir.OpSExt, ext), b.op(op, b.cast(ext, x, twice), b.cast(ext, y, twice)), t), true
}

// select mask, (ext x), (ext y)  =>  ext (select mask, x, y), if the mask is as narrow
func (b *Builder) narrowSelect(v ir.Value, t ir.Type) (val, bool) {
	mask := b.arg(v, 0)
	x, y, ext, ok := b.extendedAlike(v, 1)
	if !ok || !b.isMask(mask) || b.Type(b.only(mask)).Bits() > x.typ.Bits() {
		return val{}, false
	}
	return b.cast(ext, b.choose(mask, x, y), t), true
}

// useSingleMask extends a comparison of vectors that have one lane, or selects by it, without the scalar
// that its type is held in.
func (b *Builder) useSingleMask(v ir.Value, t ir.Type) (val, bool) {
	f := b.src
	if t.Lanes() > 1 || f.Op(v) != ir.OpSExt && f.Op(v) != ir.OpSelect {
		return val{}, false
	}
	test := f.Arg(v, 0)
	if f.Op(test) != ir.OpICmp && f.Op(test) != ir.OpFCmp || !b.inRegisters(b.arg(test, 0)) {
		return val{}, false
	}
	x := b.arg(test, 0)
	mask, ok := b.offerParts(&operation{op: ir.OpMaskCmp, typ: x.typ.AsInt(), aux: f.Node(test).Aux, args: [3]val{x, b.arg(test, 1)}}, b.Type(b.only(x)).AsInt())
	if !ok {
		return val{}, false
	}
	mask = b.resize(ir.OpSExt, mask, t.AsInt())
	if f.Op(v) == ir.OpSExt {
		return mask, true
	}
	return b.blend(mask, b.arg(v, 1), b.arg(v, 2), 0), true
}

// trunc (ext x * ext y + ext z)  =>  the same arithmetic in the narrow type
func (b *Builder) narrowArithmetic(v ir.Value, t ir.Type) (val, bool) {
	const maxDepth = 4
	if !b.truncatesFreely(v, t, maxDepth) {
		return val{}, false
	}
	return b.truncated(v, t), true
}

// truncatesFreely reports whether v's low bits can be computed without any wider lanes.
func (b *Builder) truncatesFreely(v ir.Value, t ir.Type, depth int) bool {
	switch f := b.src; f.Op(v) {
	case ir.OpConst:
		return true
	case ir.OpZExt, ir.OpSExt:
		return f.Type(f.Arg(v, 0)).Bits() <= t.Bits()
	case ir.OpAdd, ir.OpSub, ir.OpMul, ir.OpAnd, ir.OpOr, ir.OpXor:
		return depth > 0 && f.HasOneUse(v) && b.truncatesFreely(f.Arg(v, 0), t, depth-1) && b.truncatesFreely(f.Arg(v, 1), t, depth-1)
	}
	return false
}

// truncated computes the low bits of a source value that truncatesFreely.
func (b *Builder) truncated(v ir.Value, t ir.Type) val {
	switch op := b.src.Op(v); op {
	case ir.OpConst:
		return b.number(t, b.src.Node(v).Aux)
	case ir.OpZExt, ir.OpSExt:
		return b.cast(op, b.arg(v, 0), t)
	default:
		return b.op(op, b.truncated(b.src.Arg(v, 0), t), b.truncated(b.src.Arg(v, 1), t))
	}
}
