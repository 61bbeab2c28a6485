package instcombine

import (
	"math/bits"

	"github.com/gollc/gollc/internal/analysis"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/rewrite"
)

// maskTest is the condition (x ^ y) & mask == want, or its opposite. Tests of flags, of signs, of
// bit-fields and of the parts of two values all have this form, and two of them often make one.
type maskTest struct {
	x, y       ir.Value // y may be NoValue, for zero
	mask, want uint64
	negated    bool
}

// field is the bits of x that mask selects, moved right by shift.
type field struct {
	x     ir.Value
	mask  uint64
	shift int
}

// fieldOf looks through the operations that only pick some of the wanted bits of v. The others are zero.
func (c *Combiner) fieldOf(v ir.Value, wanted uint64) field {
	f := field{v, wanted, 0}
	for range 3 {
		n, args := c.Node(f.x), c.Args(f.x)
		if n.Op == ir.OpTrunc && isNarrow(c.Type(args[0])) {
			f.x = args[0]
			continue
		} else if n.Op != ir.OpAnd && n.Op != ir.OpLShr {
			break
		}
		switch k, ok := c.number(args[1]); {
		case ok && n.Op == ir.OpAnd:
			f.x, f.mask = args[0], f.mask&k
		case ok && k < uint64(n.Type.Bits()):
			f = field{args[0], f.mask << k & n.Type.Mask(), f.shift + int(k)}
		default:
			return f
		}
	}
	return f
}

func (c *Combiner) maskTestOf(v ir.Value) (test maskTest, ok bool) {
	if x, isNot := analysis.Complemented(c.Func, v); isNot {
		v, test.negated = x, true
	}
	n, args := c.Node(v), c.Args(v)
	if n.Op != ir.OpICmp && n.Op != ir.OpTrunc || !isNarrow(c.Type(args[0])) {
		return test, false
	}
	t, mask, want := c.Type(args[0]), uint64(1), uint64(1)
	if n.Op == ir.OpICmp {
		k, isNumber := c.number(args[1])
		region := analysis.Region(n.Pred(), t.Bits(), k)
		if !isNumber {
			a, b := c.fieldOf(args[0], t.Mask()), c.fieldOf(args[1], t.Mask())
			test = maskTest{min(a.x, b.x), max(a.x, b.x), a.mask, 0, test.negated != (n.Pred() == ir.NE)}
			return test, n.Pred().IsEquality() && a.mask == b.mask && a.shift == b.shift && c.Type(a.x) == c.Type(b.x) && !c.IsConstant(b.x)
		}
		// A range is a test of the high bits if it, or what it leaves out, is aligned.
		if region.Known().Range(t.Bits()) != region || region.IsFull() {
			region, test.negated = region.Complement(), !test.negated
		}
		mask, want = region.Known().Bits(), region.Known().One
		if region.IsEmpty() || region.Known().Range(t.Bits()) != region {
			return test, false
		}
	}
	f := c.fieldOf(args[0], mask)
	test.x, test.mask, test.want = f.x, f.mask, want<<f.shift
	if c.Op(f.x) == ir.OpXor && !c.IsConstant(c.Arg(f.x, 1)) {
		test.x, test.y = min(c.Arg(f.x, 0), c.Arg(f.x, 1)), max(c.Arg(f.x, 0), c.Arg(f.x, 1))
	}
	return test, want&^(f.mask>>f.shift) == 0 && f.mask != 0
}

// positive returns the same test without its negation, if it is of one bit.
func (t maskTest) positive() maskTest {
	if t.negated && bits.OnesCount64(t.mask) == 1 {
		t.want, t.negated = t.want^t.mask, false
	}
	return t
}

func (t maskTest) not() maskTest {
	t.negated = !t.negated
	return t
}

// and returns the one test that holds when both do. With no mask, it is a constant.
func (t maskTest) and(u maskTest) (maskTest, bool) {
	if t, u = t.positive(), u.positive(); t.negated {
		t, u = u, t
	}
	never := maskTest{x: t.x, negated: true}
	differ, extra := (t.want^u.want)&t.mask&u.mask, u.mask&^t.mask
	switch {
	case !u.negated && differ != 0:
		return never, true
	case !u.negated:
		return maskTest{t.x, t.y, t.mask | u.mask, t.want | u.want, false}, true
	case !t.negated && differ != 0:
		return t, true
	case !t.negated && extra == 0:
		return never, true
	case !t.negated:
		return maskTest{t.x, t.y, t.mask | extra, t.want | extra&^u.want, false}, bits.OnesCount64(extra) == 1
	case differ == 0 && extra == 0:
		return u, true
	case differ == 0:
		return t, t.mask&^u.mask == 0
	}
	return maskTest{t.x, t.y, t.mask &^ differ, t.want &^ differ, true}, t.mask == u.mask && bits.OnesCount64(differ) == 1
}

// planMaskTests drafts one test for the and or the or of two, or returns NoValue.
func (c *Combiner) planMaskTests(a, b ir.Value, isAnd bool) ir.Value {
	t, ok := c.maskTestOf(a)
	if !ok {
		return ir.NoValue
	}
	u, ok := c.maskTestOf(b)
	if !ok || t.x != u.x || t.y != u.y {
		return ir.NoValue
	}
	if !isAnd {
		t, u = t.not(), u.not()
	}
	if t, ok = t.and(u); !ok {
		return ir.NoValue
	}
	if !isAnd {
		t = t.not()
	}
	return c.planMaskTest(t)
}

func (c *Combiner) planMaskTest(test maskTest) ir.Value {
	x, t, p := test.x, c.Type(test.x), ir.EQ
	if test.negated {
		p = ir.NE
	}
	switch {
	case test.mask == 0:
		return c.planCompare(p, c.Zero(t), c.Zero(t))
	case test.y != ir.NoValue && test.mask == t.Mask() && test.want == 0:
		return c.planCompare(p, x, test.y)
	case test.y != ir.NoValue:
		x = c.planBinary(ir.OpXor, x, test.y)
	}
	if low := ^test.mask & t.Mask(); low&(low+1) == 0 && (test.want&^rewrite.SignBit(t) == 0 || test.want|rewrite.SignBit(t) == test.mask) {
		r := analysis.Interval(t.Bits(), test.want, test.want|low)
		if test.negated {
			r = r.Complement()
		}
		return c.planInRange(x, r)
	}
	return c.planCompare(p, c.planWith(ir.OpAnd, x, test.mask), c.Const(t, test.want))
}
