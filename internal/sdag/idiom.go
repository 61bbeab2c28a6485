package sdag

import (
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
		{"vector-distance", ir.OpAbs, (*Builder).absoluteDifference},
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

// abs (zext x - zext y)  =>  zext (umax x, y - umin x, y)
func (b *Builder) absoluteDifference(v ir.Value, t ir.Type) (val, bool) {
	x, y, ok := b.distance(v)
	if !ok {
		return val{}, false
	}
	return b.cast(ir.OpZExt, b.op(ir.OpSub, b.op(ir.OpUMax, x, y), b.op(ir.OpUMin, x, y)), t), true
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

// trunc ((zext x + zext y + 1) >> 1)  =>  avgu x, y
func (b *Builder) average(v ir.Value, t ir.Type) (val, bool) {
	sum := b.beside(ir.OpLShr, v, 1)
	if b.src.Op(sum) != ir.OpAdd || !b.hasVector(ir.OpAvgU, t) {
		return val{}, false
	}
	x, y, ok := b.bothNarrowed(ir.OpAdd, ir.OpZExt, b.beside(ir.OpAdd, sum, 1), t)
	for i := 0; i < 2 && !ok; i++ {
		if x, ok = b.narrowed(ir.OpZExt, b.beside(ir.OpAdd, b.src.Arg(sum, i), 1), t); ok {
			y, ok = b.narrowed(ir.OpZExt, b.src.Arg(sum, 1-i), t)
		}
	}
	if !ok {
		return val{}, false
	}
	return b.op(ir.OpAvgU, x, y), true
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

// distance returns x and y if the given abs is of zext x - zext y.
func (b *Builder) distance(abs ir.Value) (x, y val, ok bool) {
	v := b.src.Arg(abs, 0)
	if b.src.Op(v) != ir.OpSub || b.src.Op(b.src.Arg(v, 0)) != ir.OpZExt {
		return x, y, false
	}
	narrow := b.src.Type(b.src.Arg(b.src.Arg(v, 0), 0))
	x, y, ok = b.bothNarrowed(ir.OpSub, ir.OpZExt, v, narrow)
	return x, y, ok && narrow.Bits() > 1 && b.vectorRegister(narrow) != ir.Void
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
