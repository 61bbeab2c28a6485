package instcombine

import (
	"math/bits"

	"github.com/gollc/gollc/internal/analysis"
	"github.com/gollc/gollc/internal/apfloat"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/ir/intrinsic"
	"github.com/gollc/gollc/internal/rewrite"
)

// Tests of one float against constants, and of its class, change their answers only at a few magnitudes.
// Trying the numbers at and beside those shows whether one comparison, or one llvm.is.fpclass, does for them all.

const isClass ir.IntrinsicID = "is.fpclass"

const maxFloatTestDepth = 3

// floatTests is logic on the tests of one value.
type floatTests struct {
	*Combiner
	x                     ir.Value
	sign, infinity, least uint64 // the bits of those; the last is the least normal number
	bounds                [8]uint64
	count, classTests     int // of the bounds, and of the calls of is.fpclass that nothing else uses
}

// signless strips the operations that change only the sign.
func (c *Combiner) signless(v ir.Value) ir.Value {
	for range 2 {
		if c.Op(v) == ir.OpFNeg || c.Op(v) == ir.OpFAbs {
			v = c.Arg(v, 0)
		}
	}
	return v
}

// read reports whether v is such logic, and notes its constants.
func (t *floatTests) read(v ir.Value, depth int) bool {
	n, args := t.Node(v), t.Args(v)
	switch {
	case n.Op == ir.OpConst:
		return true
	case n.Op.IsLogic() || n.Op == ir.OpSelect:
		for _, arg := range args {
			if depth == 0 || t.Type(arg) != n.Type || !t.read(arg, depth-1) {
				return false
			}
		}
		return true
	case n.Op == ir.OpFCmp && t.Op(args[1]) == ir.OpConst && t.count < len(t.bounds):
		t.bounds[t.count] = t.Node(args[1]).Aux
		t.count++
	case t.IntrinsicOf(v) != isClass:
		return false
	case t.HasOneUse(v) || v == t.root:
		t.classTests++
	}
	if t.x == ir.NoValue {
		t.x = t.signless(args[0])
	}
	return t.signless(args[0]) == t.x
}

// outcome returns how two floats compare, as the predicate that holds for that alone.
func (t *floatTests) outcome(x, y uint64) ir.Pred {
	rank := func(x uint64) int64 { return int64(x&^t.sign) * (1 - 2*int64(x/t.sign)) }
	switch {
	case max(x&^t.sign, y&^t.sign) > t.infinity:
		return ir.PredUnordered
	case rank(x) < rank(y):
		return ir.PredLess
	case rank(x) > rank(y):
		return ir.PredGreater
	}
	return ir.PredEqual
}

// class returns the position of a float's bit in the mask of is.fpclass.
func (t *floatTests) class(x uint64) uint64 {
	magnitude, step := x&^t.sign, uint64(0)
	if magnitude > t.infinity {
		return min(magnitude&(t.least>>1), 1)
	}
	for _, bound := range [...]uint64{1, t.least, t.infinity} {
		if magnitude >= bound {
			step++
		}
	}
	if x&t.sign != 0 {
		return 5 - step
	}
	return 6 + step
}

// at returns the bits of v, which is a part of the logic, for a given x.
func (t *floatTests) at(v ir.Value, x uint64) uint64 {
	n, args := t.Node(v), t.Args(v)
	switch {
	case v == t.x:
		return x
	case n.Op == ir.OpConst:
		return n.Aux
	}
	switch first := t.at(args[0], x); n.Op {
	case ir.OpFNeg:
		return first ^ t.sign
	case ir.OpFAbs:
		return first &^ t.sign
	case ir.OpFCmp:
		return uint64(min(t.outcome(first, t.Node(args[1]).Aux)&n.Pred(), 1))
	case ir.OpIntrinsic:
		return t.Node(args[1]).Aux >> t.class(first) & 1
	case ir.OpSelect:
		return t.at(args[2-first], x)
	default:
		return uint64(truthTable(first).with(n.Op, truthTable(t.at(args[1], x))))
	}
}

// maskBy returns the kinds, which are single bits, for which the logic holds. It fails if two floats of a kind disagree.
func (t *floatTests) maskBy(kind func(x uint64) uint64) (mask uint64, ok bool) {
	var seen [2]uint64
	try := func(magnitude uint64) {
		for step := range uint64(6) {
			x := (magnitude+step/2-1)&(t.sign-1) | step%2*t.sign
			seen[t.at(t.root, x)] |= kind(x)
		}
	}
	for _, bound := range t.bounds[:t.count] {
		try(bound)
	}
	for _, bound := range [...]uint64{0, t.least, t.infinity} {
		try(bound)
	}
	return seen[1], seen[0]&seen[1] == 0
}

// joinFloatTests looks for one test that does for the boolean v.
func (c *Combiner) joinFloatTests(v ir.Value) ir.Value {
	t, result := floatTests{Combiner: c}, c.Type(v)
	if result.Elem() != ir.I1 || !t.read(v, maxFloatTestDepth) || t.x == ir.NoValue {
		return ir.NoValue
	}
	from := c.Type(t.x)
	format, ok := analysis.FloatFormat(from)
	if !ok || format == apfloat.X87 || from.Bits() > 64 || analysis.MayFlush(c.Func) {
		return ir.NoValue
	}
	t.sign, t.infinity, t.least = rewrite.SignBit(from), format.Inf(false).Uint64(), 1<<rewrite.FractionBits(from)
	var buffer [len(t.bounds) + 3]uint64
	for _, cleared := range [...]uint64{0, t.sign} {
		for _, k := range append(append(buffer[:0], 0, t.infinity, t.infinity|t.sign), t.bounds[:t.count]...) {
			mask, ok := t.maskBy(func(x uint64) uint64 { return uint64(t.outcome(x&^cleared, k&^cleared)) })
			if !ok {
				continue
			}
			x := t.x
			if cleared != 0 {
				x = c.plan(ir.OpFAbs, 0, from, 0, x)
			}
			test := c.plan(ir.OpFCmp, 0, result, mask, x, c.Const(from, k&^cleared))
			if found := c.fireIfGains("join-float-tests", test, 1-t.classTests); found != ir.NoValue {
				return found
			}
		}
	}
	// A test of the class takes several instructions, so it only replaces another.
	mask, ok := t.maskBy(func(x uint64) uint64 { return 1 << t.class(x) })
	if !ok || t.classTests == 0 || c.Op(v) == ir.OpIntrinsic && c.Arg(v, 0) == t.x || !c.Fire("join-float-tests") {
		return ir.NoValue
	}
	return intrinsic.Emit(&c.Builder, isClass, result, t.x, c.Const(ir.I32, mask))
}

// classMasks gives the bits of is.fpclass's mask for each bit of a set of classes: from the negative NaNs, through
// the numbers in order, to the positive NaNs.
var classMasks = [...]uint64{0x3, 0x4, 0x18, 0x20, 0x40, 0x180, 0x200, 0x3}

// decideClass settles an is.fpclass from what is known of its operand.
func (c *Combiner) decideClass(v ir.Value) ir.Value {
	known, mask := c.Facts().Classes(c.Arg(v, 0)), c.Node(c.Arg(v, 1)).Aux
	var possible uint64
	for rest := uint8(known); rest != 0; rest &= rest - 1 {
		possible |= classMasks[bits.TrailingZeros8(rest)]
	}
	if (possible&mask == 0 || possible&^mask == 0) && c.Fire("compare-decided") {
		return c.boolean(c.Type(v), possible&mask != 0)
	}
	return c.joinFloatTests(v)
}
