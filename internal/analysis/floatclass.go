package analysis

import (
	"math/bits"

	"github.com/gollc/gollc/internal/ir"
)

// FloatClasses is a set of kinds of floating-point value. A subnormal number is Finite, but may
// also count as Zero, since a function can have it flushed.
type FloatClasses uint8

// The classes, in order from left to right on the number line.
const (
	NegativeNaN FloatClasses = 1 << iota
	NegativeInfinity
	NegativeFinite
	NegativeZero
	PositiveZero
	PositiveFinite
	PositiveInfinity
	PositiveNaN

	NaN        = NegativeNaN | PositiveNaN
	Infinity   = NegativeInfinity | PositiveInfinity
	Finite     = NegativeFinite | PositiveFinite
	Zero       = NegativeZero | PositiveZero
	BelowZero  = NegativeInfinity | NegativeFinite
	SignBitSet = NegativeNaN | BelowZero | NegativeZero
	AnyFloat   = ^FloatClasses(0)
)

func (c FloatClasses) has(some FloatClasses) bool { return c&some != 0 }

func (c FloatClasses) negated() FloatClasses { return FloatClasses(bits.Reverse8(uint8(c))) }

func (c FloatClasses) absolute() FloatClasses { return (c | c.negated()) &^ SignBitSet }

func (c FloatClasses) when(condition bool) FloatClasses {
	if condition {
		return c
	}
	return 0
}

// flushed adds the zeros that a subnormal number may count as.
func (c FloatClasses) flushed() FloatClasses { return c | Zero.when(c.has(Finite)) }

// MayFlush reports whether f may take subnormal numbers for zero.
func MayFlush(f *ir.Func) bool {
	modes := f.Global.Attrs.Strings
	flushes := func(mode string) bool { return mode != "" && mode != "ieee" && mode != "ieee,ieee" }
	return flushes(modes["denormal-fp-math"]) || flushes(modes["denormal-fp-math-f32"]) || modes["nvptx-f32ftz"] == "true"
}

// withReciprocals adds what the reciprocal of a member may be.
func (c FloatClasses) withReciprocals() FloatClasses {
	const apart = 2 // places between a zero and the infinity of its sign
	return c.rounded() | c&(NegativeZero|PositiveInfinity)>>apart | c&(PositiveZero|NegativeInfinity)<<apart
}

// rounded adds what a number may become when it is rounded to another format.
func (c FloatClasses) rounded() FloatClasses {
	finite := c & Finite
	return c | finite<<1 | finite>>1 | NaN.when(c.has(NaN))
}

// Classes returns the classes that the float v may belong to.
func (q *Facts) Classes(v ir.Value) FloatClasses { return q.classes(v, maxFactDepth) }

func (q *Facts) classes(v ir.Value, depth int) FloatClasses {
	f := q.Func
	n := f.Node(v)
	format, ok := FloatFormat(n.Type)
	if !ok {
		return AnyFloat
	}
	if x, ok := ConstantBits(f, v); ok {
		c := [...]FloatClasses{PositiveZero, PositiveZero | PositiveFinite, PositiveFinite, PositiveInfinity, PositiveNaN, PositiveNaN}[format.Classify(x)]
		return c.when(!x.IsNegative()) | c.negated().when(x.IsNegative())
	}
	c := AnyFloat
	if depth > 0 {
		c = q.classesOfResult(v, depth-1)
	}
	if n.Flags.Has(ir.NSZ) && c.has(Zero) {
		c |= Zero
	}
	c &^= NaN.when(n.Flags.Has(ir.NNaN)) | Infinity.when(n.Flags.Has(ir.NInf))
	for _, given := range q.conditions[:q.count] {
		if f.Op(given.v) == ir.OpFCmp && f.Arg(given.v, 0) == v {
			c &= (&Facts{Func: f}).classes(f.Arg(given.v, 1), 0).allowed(given.pred(f))
		}
	}
	return c
}

// allowed returns the classes of the x for which `fcmp p x, y` may hold, with y in c.
func (c FloatClasses) allowed(p ir.Pred) (all FloatClasses) {
	for x := NegativeNaN; x != 0; x <<= 1 {
		all |= x.when(floatOrder(x.flushed(), c)&p != 0)
	}
	return all
}

func (q *Facts) classesOfResult(v ir.Value, depth int) FloatClasses {
	f := q.Func
	n, args := f.Node(v), f.Args(v)
	arg := func(i int) FloatClasses { return q.classes(args[i], depth) }
	switch n.Op {
	case ir.OpFNeg:
		return arg(0).negated()
	case ir.OpFAbs:
		return arg(0).absolute()
	case ir.OpCopySign:
		x, sign := arg(0).absolute(), arg(1)
		sign |= Zero.when(n.Flags.Has(ir.NSZ) && sign.has(Zero))
		return x.when(sign.has(^SignBitSet)) | x.negated().when(sign.has(SignBitSet))
	case ir.OpSIToFP, ir.OpUIToFP:
		format, _ := FloatFormat(n.Type)
		c := PositiveZero | PositiveFinite | PositiveInfinity.when(f.Type(args[0]).Bits() > format.MaxExponent())
		return c | (c.negated() &^ Zero).when(n.Op == ir.OpSIToFP)
	case ir.OpFPExt:
		x := arg(0)
		return x | NaN.when(x.has(NaN)) | x.rounded()&Zero
	case ir.OpFPTrunc:
		return arg(0).rounded()
	case ir.OpFloor, ir.OpCeil, ir.OpFTrunc, ir.OpRint, ir.OpNearbyInt, ir.OpRound, ir.OpRoundEven:
		x := arg(0)
		return x.rounded()&^Infinity | x&Infinity
	case ir.OpSqrt:
		x := arg(0)
		return x&^BelowZero | x.rounded()&Zero | NaN.when(x.has(NaN|BelowZero))
	case ir.OpSin, ir.OpCos:
		return Zero | Finite | NaN.when(arg(0).has(NaN|Infinity))
	case ir.OpFAdd:
		return sumClasses(f, arg(0), arg(1))
	case ir.OpFSub:
		return sumClasses(f, arg(0), arg(1).negated())
	case ir.OpFMul:
		return productClasses(arg(0), arg(1), args[0] == args[1])
	case ir.OpFDiv:
		y := arg(1)
		y |= Zero.when(n.Flags.Has(ir.NSZ) && y.has(Zero))
		return productClasses(arg(0), y.withReciprocals(), false)
	case ir.OpFMA, ir.OpFMulAdd:
		return sumClasses(f, productClasses(arg(0), arg(1), args[0] == args[1]), arg(2)) | Zero
	case ir.OpMinNum, ir.OpMaxNum, ir.OpMinimum, ir.OpMaximum, ir.OpMinimumNum, ir.OpMaximumNum:
		x, y := arg(0), arg(1)
		c := x | y | NaN.when((x | y).has(NaN)) | (x|y).rounded()&Zero
		if n.Op == ir.OpMaxNum || n.Op == ir.OpMaximum || n.Op == ir.OpMaximumNum {
			c &^= BelowZero.when(!x.has(NaN|BelowZero) || !y.has(NaN|BelowZero))
		}
		return c
	case ir.OpSelect:
		then, otherwise := q.Given(args[0], true), q.Given(args[0], false)
		return then.classes(args[1], depth) | otherwise.classes(args[2], depth)
	case ir.OpPhi, ir.OpAggregate:
		if n.Op == ir.OpAggregate || len(args) <= maxKnownArms {
			var c FloatClasses
			for _, arg := range args {
				c |= (&Facts{Func: f}).classes(arg, min(depth, 1))
			}
			return c
		}
	}
	return AnyFloat
}

func sumClasses(f *ir.Func, x, y FloatClasses) FloatClasses {
	c := NaN.when((x|y).has(NaN) || x&y.negated()&Infinity != 0) | PositiveZero
	c |= BelowZero.when((x | y).has(BelowZero)) | BelowZero.negated().when((x | y).has(BelowZero.negated()))
	// Only a sum that is flushed, or one of two negative zeros, is a negative zero.
	bothNegative := x.has(NegativeZero|NegativeFinite) && y.has(NegativeZero|NegativeFinite)
	maySink := (x | y).has(NegativeFinite) && (x.has(Finite) && y.has(Finite) || MayFlush(f))
	return c | NegativeZero.when(bothNegative || maySink)
}

func productClasses(x, y FloatClasses, isSquare bool) FloatClasses {
	const negative, positive = SignBitSet &^ NaN, ^SignBitSet &^ NaN
	if isSquare {
		return positive | NaN.when(x.has(NaN))
	}
	c := NaN.when((x | y).has(NaN) || x.has(Zero|Finite) && y.has(Infinity) || x.has(Infinity) && y.has(Zero|Finite))
	return c | negative.when(x.has(negative) && y.has(positive) || x.has(positive) && y.has(negative)) |
		positive.when(x.has(negative) && y.has(negative) || x.has(positive) && y.has(positive))
}

// FloatOrder returns the ways in which two floats may compare, as the predicate that holds for those.
func (q *Facts) FloatOrder(x, y ir.Value) ir.Pred {
	a, b := q.Classes(x).flushed(), q.Classes(y)
	if !q.Func.IsConstant(y) {
		b = b.flushed()
	}
	possible := floatOrder(a, b)
	if x == y {
		possible &= ir.FUEQ
	}
	for _, c := range q.conditions[:q.count] {
		switch args := q.Func.Args(c.v); {
		case q.Func.Op(c.v) != ir.OpFCmp:
		case args[0] == x && args[1] == y:
			possible &= c.pred(q.Func)
		case args[0] == y && args[1] == x:
			possible &= c.pred(q.Func).Swapped()
		}
	}
	return possible
}

func floatOrder(x, y FloatClasses) (possible ir.Pred) {
	if (x | y).has(NaN) {
		possible = ir.PredUnordered
	}
	number := func(c FloatClasses) FloatClasses { return c&^(NaN|NegativeZero) | PositiveZero.when(c.has(Zero)) }
	if x, y = number(x), number(y); x == 0 || y == 0 {
		return possible
	}
	isBelow := func(x, y FloatClasses) bool {
		return x&y&Finite != 0 || bits.TrailingZeros8(uint8(x)) < bits.Len8(uint8(y))-1
	}
	if x&y != 0 {
		possible |= ir.PredEqual
	}
	if isBelow(x, y) {
		possible |= ir.PredLess
	}
	if isBelow(y, x) {
		possible |= ir.PredGreater
	}
	return possible
}
