package instcombine

import (
	"slices"

	"github.com/gollc/gollc/internal/analysis"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/rewrite"
)

// wrapFlag returns the flag that says that a checked operation does not overflow.
func wrapFlag(checked ir.Op) ir.Flags {
	switch checked {
	case ir.OpSAddWithOverflow, ir.OpSSubWithOverflow, ir.OpSMulWithOverflow:
		return ir.NSW
	}
	return ir.NUW
}

// dropOverflowBit turns checked arithmetic whose check is unused into plain arithmetic.
func (c *Combiner) dropOverflowBit(extract ir.Value) ir.Value {
	checked := c.Arg(extract, 0)
	if c.Indices(extract)[0] != 0 || !c.HasOneUse(checked) || c.IsConstant(checked) || !c.Fire("overflow-unused") {
		return ir.NoValue
	}
	plain, _ := analysis.CheckedOp(c.Op(checked))
	b := c.BuilderBefore(checked)
	return b.Apply(plain, c.Args(checked)...)
}

// overflows says whether a checked operation on x and y overflows, if that is known.
func (c *Combiner) overflows(op ir.Op, x, y ir.Value) (truth, isKnown bool) {
	plain, _ := analysis.CheckedOp(op)
	switch n := (ir.Node{Op: plain, Type: c.Type(x)}); {
	case op == ir.OpUSubWithOverflow:
		return c.Facts().Decide(ir.ULT, x, y)
	case c.IsZero(y),
		plain == ir.OpMul && (c.IsZero(x) || c.is(y, 1) && n.Type.Bits() > 1),
		plain == ir.OpSub && c.Facts().Order(x, y) == analysis.Equal,
		c.Facts().Provable(wrapFlag(op), &n, []ir.Value{x, y}) != 0:
		return false, true
	}
	safe, ok := c.safeRange(op, y)
	return true, ok && !safe.Overlaps(c.Facts().Of(x).Range)
}

// safeRange returns the x for which a checked operation with the constant y does not overflow.
func (c *Combiner) safeRange(op ir.Op, y ir.Value) (analysis.Range, bool) {
	t := c.Type(y)
	k, ok := c.number(y)
	if !ok || k == 0 || t.Bits() == 1 {
		return analysis.Range{}, false
	}
	width, sign, by := t.Bits(), rewrite.SignBit(t), rewrite.Signed(t, k)
	switch op {
	case ir.OpUAddWithOverflow:
		return analysis.Interval(width, 0, ^k), true
	case ir.OpUSubWithOverflow:
		return analysis.Interval(width, k, t.Mask()), true
	case ir.OpUMulWithOverflow:
		return analysis.Interval(width, 0, t.Mask()/k), true
	case ir.OpSMulWithOverflow:
		if by == -1 {
			return analysis.Region(ir.NE, width, sign), true
		}
		low, high := rewrite.Signed(t, sign)/by, int64(sign-1)/by
		return analysis.Interval(width, uint64(min(low, high)), uint64(max(low, high))), true
	case ir.OpSSubWithOverflow:
		k = -k
	}
	if (by > 0) == (op == ir.OpSAddWithOverflow) {
		return analysis.Interval(width, sign, sign-1-k), true
	}
	return analysis.Interval(width, sign-k, sign-1), true
}

// combineChecked takes a checked operation apart where the parts are no dearer.
func (c *Combiner) combineChecked(checked ir.Value) ir.Value {
	op, x, y := c.Op(checked), c.Arg(checked, 0), c.Arg(checked, 1)
	var wanted [2]bool
	for user := range c.Uses(checked) {
		if c.Op(user) != ir.OpExtractValue || c.NumUses(checked) > maxSiblings {
			return ir.NoValue
		}
		wanted[c.Indices(user)[0]] = true
	}
	plain, _ := analysis.CheckedOp(op)
	t, flags := c.Type(x), ir.Flags(0)
	var check ir.Value
	safe, isRange := c.safeRange(op, y)
	switch truth, isKnown := c.overflows(op, x, y); {
	case isKnown:
		check = c.boolean(t.WithElem(ir.I1), truth)
		if !truth {
			flags = wrapFlag(op)
		}
	case isRange && (!wanted[0] || plain == ir.OpMul && c.is(y, -1)):
		check = c.planInRange(x, safe.Complement())
	case op == ir.OpUSubWithOverflow && !wanted[0]:
		check = c.planCompare(ir.ULT, x, y)
	case t.Bits() == 1 && !wanted[0] && (op == ir.OpUAddWithOverflow || op == ir.OpSAddWithOverflow || op == ir.OpSMulWithOverflow):
		check = c.planBinary(ir.OpAnd, x, y)
	}
	if check == ir.NoValue || !c.Fire("overflow-known") {
		return ir.NoValue
	}
	c.price(check)
	parts := [...]ir.Value{c.Make(plain, flags, t, 0, x, y), c.carryOut(check)}
	for c.NumUses(checked) > 0 {
		user := c.FirstUser(checked)
		c.Replace(user, parts[c.Indices(user)[0]])
	}
	return checked
}

// partOfChecked returns what a part of a checked operation comes to on the operands that operandOf gives, or NoValue.
func (c *Combiner) partOfChecked(extract ir.Value, operandOf func(ir.Value, int) ir.Value) ir.Value {
	checked := c.Arg(extract, 0)
	plain, ok := analysis.CheckedOp(c.Op(checked))
	if !ok {
		return ir.NoValue
	}
	x, y := operandOf(c.Arg(checked, 0), 1), operandOf(c.Arg(checked, 1), 1)
	if c.Indices(extract)[0] == 0 {
		return c.simplified(ir.Node{Op: plain, Type: c.Type(x)}, x, y)
	}
	if truth, isKnown := c.overflows(c.Op(checked), x, y); isKnown {
		return c.boolean(c.Type(extract), truth)
	}
	return ir.NoValue
}

// compareChecked recognises a test of a checked sum that only repeats the check.
func (c *Combiner) compareChecked(compare ir.Value) ir.Value {
	p := c.Node(compare).Pred()
	for i, result := range c.Args(compare) {
		checked := c.firstArg(result)
		if c.isMemberOf(result, checked, []int32{0}) && c.meansOverflow(checked, p, c.Arg(compare, 1-i)) && c.Fire("overflow-retested") {
			return c.Emit(ir.OpExtractValue, c.Type(compare), c.AddIndices([]int32{1}), checked)
		}
		p = p.Swapped()
	}
	return ir.NoValue
}

// meansOverflow reports whether `icmp p result, other` holds just when the checked operation that gave the result overflows.
func (c *Combiner) meansOverflow(checked ir.Value, p ir.Pred, other ir.Value) bool {
	switch args := c.Args(checked); c.Op(checked) {
	case ir.OpUAddWithOverflow:
		return p == ir.ULT && slices.Contains(args, other) ||
			p == ir.EQ && c.IsZero(other) && c.is(args[1], 1) ||
			p == ir.NE && c.is(other, -1) && c.is(args[1], -1)
	case ir.OpUSubWithOverflow:
		return p == ir.UGT && other == args[0]
	}
	return false
}

// saturateChecked recognises a checked sum or difference that gives way to the nearest limit.
func (c *Combiner) saturateChecked(v ir.Value) ir.Value {
	check, limit, result := c.Arg(v, 0), c.Arg(v, 1), c.Arg(v, 2)
	checked := c.firstArg(check)
	if !c.isMemberOf(check, checked, []int32{1}) || !c.isMemberOf(result, checked, []int32{0}) {
		return ir.NoValue
	}
	var saturating ir.Op
	var isLimit bool
	switch c.Op(checked) {
	case ir.OpUAddWithOverflow:
		saturating, isLimit = ir.OpUAddSat, c.is(limit, -1)
	case ir.OpUSubWithOverflow:
		saturating, isLimit = ir.OpUSubSat, c.IsZero(limit)
	case ir.OpSAddWithOverflow:
		saturating, isLimit = ir.OpSAddSat, c.isSignedLimit(limit, checked, result)
	case ir.OpSSubWithOverflow:
		saturating, isLimit = ir.OpSSubSat, c.isSignedLimit(limit, checked, result)
	}
	if !isLimit || !c.Fire("select-to-saturation") {
		return ir.NoValue
	}
	return c.Apply(saturating, c.Args(checked)...)
}

// isSignedLimit reports whether v picks the right limit by the sign of an operand or of the result that has wrapped.
func (c *Combiner) isSignedLimit(v, checked, result ir.Value) bool {
	t, test := c.Type(v), c.firstArg(v)
	if c.Op(v) != ir.OpSelect || c.Op(test) != ir.OpICmp || !isNarrow(t) {
		return false
	}
	x, sign := c.Arg(test, 0), rewrite.SignBit(t)
	k, isNumber := c.number(c.Arg(test, 1))
	ifNegative, otherwise := c.Arg(v, 1), c.Arg(v, 2)
	switch p := c.Node(test).Pred(); {
	case isNumber && p == ir.SGT && k == t.Mask():
		ifNegative, otherwise = otherwise, ifNegative
	case !isNumber || p != ir.SLT || k != 0:
		return false
	}
	switch second := c.Arg(checked, 1); {
	case x == result, x == second && c.Op(checked) == ir.OpSSubWithOverflow:
		ifNegative, otherwise = otherwise, ifNegative
	case x != c.Arg(checked, 0) && x != second:
		return false
	}
	return ifNegative == c.Const(t, sign) && otherwise == c.Const(t, sign-1)
}
