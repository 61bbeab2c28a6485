package x86

import (
	"slices"

	"github.com/gollc/gollc/internal/analysis"
	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
)

// Front ends and the legaliser spell carries as comparisons. This file finds them again, along with the
// other comparisons that ask about the flags of one instruction, and selects what it finds.

// chainCarries goes through the comparisons that prepare has listed, first to last.
func (g *generator) chainCarries() {
	for _, v := range slices.Backward(g.questions) {
		switch g.Op(v) {
		case ir.OpICmp:
			if !g.chainLink(v) {
				g.testAtomic(v)
			}
		case ir.OpSelect:
			g.chainOrder(v)
		}
	}
}

// belowOf takes apart an icmp that orders, as x < y or x >= y.
func (g *generator) belowOf(v ir.Value) (x, y ir.Value, p ir.Pred, ok bool) {
	if g.Op(v) != ir.OpICmp {
		return ir.NoValue, ir.NoValue, 0, false
	}
	x, y, p = g.Arg(v, 0), g.Arg(v, 1), g.Node(v).Pred()
	if order := p.Unsigned(); order == ir.UGT || order == ir.ULE {
		x, y, p = y, x, p.Swapped()
	}
	return x, y, p, !p.IsEquality() && g.Type(x) != ir.I1
}

// isCarryOf reports whether the i1 v is the carry of a sum, or the borrow of a difference.
func (g *generator) isCarryOf(v, result ir.Value) bool {
	x, y, p, ok := g.belowOf(v)
	if !ok || p != ir.ULT {
		return false
	}
	if g.Op(result) == ir.OpAdd {
		return x == result && slices.Contains(g.Args(result), y)
	}
	return g.Op(result) == ir.OpSub && x == g.Arg(result, 0) && y == g.Arg(result, 1)
}

// isBit reports whether the integer v is 0 or 1, as a carry is that may have come round a loop.
func (g *generator) isBit(v ir.Value) bool {
	op := g.Op(v)
	return op == ir.OpZExt && g.Type(g.Arg(v, 0)) == ir.I1 || op == ir.OpPhi && analysis.BitsAreZero(&g.Func, v, g.Type(v).Mask()&^1)
}

// chainLink starts from the carry of s ± bit. If s is x ± y and the two carries are joined, one adc or sbb does it all.
func (g *generator) chainLink(second ir.Value) bool {
	result := g.Prev(second)
	if !g.isCarryOf(second, result) {
		return false
	}
	s, bit := g.Arg(result, 0), g.Arg(result, 1)
	if g.Op(result) == ir.OpAdd && !g.isBit(bit) {
		s, bit = bit, s
	}
	if !g.isBit(bit) || !g.allows("chain-carries", second) {
		return false
	}
	x, y, out, b := s, g.Zero(g.Type(s)), second, g.BuilderBefore(result)
	if joined, first := g.joinedCarries(second); g.Op(s) == g.Op(result) && g.isCarryOf(first, s) {
		x, y, out = g.Arg(s, 0), g.Arg(s, 1), joined
	}
	in := g.Arg(bit, 0)
	if g.Op(bit) == ir.OpPhi {
		in = b.Emit(ir.OpTrunc, ir.I1, 0, bit)
	}
	g.redefine(result, either(g.Op(result) == ir.OpAdd, opAddCarry, opSubBorrow), 0, x, y, in)
	if g.Type(out) == ir.I1 {
		g.redefine(out, opFlagOf, uint64(condB), result)
	} else {
		b = g.BuilderBefore(out)
		g.redefine(out, ir.OpZExt, 0, b.Emit(opFlagOf, ir.I1, uint64(condB), result))
	}
	return true
}

// joinedCarries returns the only user of a carry, if that adds another, perhaps with both extended.
func (g *generator) joinedCarries(carry ir.Value) (joined, other ir.Value) {
	extended := g.HasOneUse(carry) && g.Op(g.FirstUser(carry)) == ir.OpZExt
	if extended {
		carry = g.FirstUser(carry)
	}
	if !g.HasOneUse(carry) {
		return ir.NoValue, ir.NoValue
	}
	joined = g.FirstUser(carry)
	if op := g.Op(joined); op != ir.OpOr && op != ir.OpXor && op != ir.OpAdd {
		return ir.NoValue, ir.NoValue
	}
	other = either(g.Arg(joined, 0) == carry, g.Arg(joined, 1), g.Arg(joined, 0))
	if extended {
		other = either(g.Op(other) == ir.OpZExt, g.Arg(other, 0), ir.NoValue)
	}
	return joined, other
}

// x == y ? low : x < y  =>  x - y - low borrows
func (g *generator) chainOrder(v ir.Value) {
	equal, low := g.Arg(v, 0), g.Arg(v, 1)
	x, y, p, ok := g.belowOf(g.Arg(v, 2))
	if !ok || g.Op(equal) != ir.OpICmp || g.Node(equal).Pred() != ir.EQ || x == y ||
		!slices.Contains(g.Args(equal), x) || !slices.Contains(g.Args(equal), y) || !g.allows("chain-carries", v) {
		return
	}
	if p.Unsigned() == ir.UGE { // where the two differ, that is y < x
		x, y = y, x
	}
	b, c := g.BuilderBefore(v), either(p.IsSigned(), condL, condB)
	// If the low parts give the opposite of a borrow, ask the opposite question.
	if a, z, order, ok := g.belowOf(low); ok && order == ir.UGE {
		x, y, c, low = y, x, c.inverse(), b.Compare(ir.ULT, a, z)
	} else if g.Op(low) == opFlagOf && cond(g.Node(low).Aux) == condAE && g.HasOneUse(low) {
		x, y, c, g.Node(low).Aux = y, x, c.inverse(), uint64(condB)
	}
	g.redefine(v, opFlagOf, uint64(c), b.Emit(opSubBorrow, g.Type(x), 0, x, y, low))
}

// testAtomic asks the flags whether a cmpxchg succeeded, or how the old value of a counter compares with what was taken off it.
func (g *generator) testAtomic(v ir.Value) {
	p, old, y := g.Node(v).Pred(), g.Arg(v, 0), g.Arg(v, 1)
	view := g.narrowed(old)
	old = g.lowBytes(view.value, view.width)
	if view.value == g.Arg(v, 0) && g.Op(old) == ir.OpAnd && view.width < widthOf(g.Type(old)) {
		old = g.Arg(old, 0)
	}
	n := g.Node(old)
	if n.Op != ir.OpCmpXchg && n.Op != ir.OpAtomicRMW || width(n.Mem().Size()) != view.width {
		return
	}
	if n.Op == ir.OpCmpXchg {
		if p.IsEquality() && !view.signed && y == g.Arg(old, 1) && g.allows("test-atomic", v) {
			g.redefine(v, opFlagOf, uint64(integerConds[p]), old)
		}
		return
	}
	taken, rmw := g.Arg(old, 1), n.Mem().RMW()
	if old != g.Arg(v, 0) || !g.HasOneUse(old) || rmw != ir.RMWSub && (rmw != ir.RMWAdd || g.Op(taken) != ir.OpConst) {
		return
	}
	if rmw == ir.RMWAdd {
		taken = g.Const(n.Type, -g.Node(taken).Aux)
	}
	// x < c is x <= c - 1, and x > c is x >= c + 1.
	if c, ok := g.ConstInt(y); ok && taken != y && (p == ir.SLT || p == ir.SGT) && fits8(c) {
		p, y = p|ir.PredEqual, g.SignedConst(n.Type, c+either[int64](p == ir.SLT, -1, 1))
	}
	if taken == y && g.allows("test-atomic", v) {
		g.Define(old, ir.OpAtomicRMW, uint64(g.Node(old).Mem().WithRMW(ir.RMWSub)), g.Arg(old, 0), taken)
		g.redefine(v, opFlagOf, uint64(integerConds[p]), old)
	}
}

// setFlagsOf follows the instruction for v with a set for each of its flags that is needed.
func (g *generator) setFlagsOf(v ir.Value) {
	for user := range g.Uses(v) {
		if g.Op(user) == opFlagOf && g.Needed(user) {
			g.emitTested(g.setFor(user), w8, g.Reg(user), keptFlags(cond(g.Node(user).Aux)))
		}
	}
}

// selectCarryLink selects opAddCarry and opSubBorrow.
func (g *generator) selectCarryLink(v ir.Value) {
	g.emitWithCarry(either(g.Op(v) == opAddCarry, opAdc, opSbb), v, g.Arg(v, 0), g.Arg(v, 1), g.Arg(v, 2))
	g.setFlagsOf(v)
}

// emitWithCarry computes v as x ± y ± the i1 carry.
func (g *generator) emitWithCarry(op mir.Opcode, v, x, y, carry ir.Value) {
	w := widthOf(g.Type(v))
	if op == opAdc && (g.IsConstant(x) || g.canRead(x, w) && !g.IsConstant(y)) {
		x, y = y, x
	}
	first := g.consume(x)
	var second input
	if g.canRead(y, w) {
		second = g.accessed(y)
	} else {
		second = g.regOrImm(y, w)
	}
	test := g.carryTest(carry)
	g.emitTested(op, w, g.Reg(v), &test, first, second)
}

// selectWithCarry selects x ± zext(carry) as an adc or sbb, which also does x's own addition or
// subtraction if there is one.
func (g *generator) selectWithCarry(v ir.Value, op mir.Opcode, x, bit ir.Value) bool {
	if g.Op(bit) != ir.OpZExt || !g.Local(bit) {
		return false
	}
	carry, y := g.Arg(bit, 0), g.Zero(g.Type(v))
	if test, ok := g.testWithoutCarry(carry); ok { // x + !c is x - c + 1
		g.emitTested(opAdc+opSbb-op, widthOf(g.Type(v)), g.Reg(v), &test, g.consume(x), imm(-1))
		return true
	}
	if !g.isCarry(carry) {
		return false
	}
	if g.Op(x) == g.Op(v) && g.Local(x) && !g.isExtendedCarry(g.Arg(x, 0)) && !g.isExtendedCarry(g.Arg(x, 1)) {
		x, y = g.Arg(x, 0), g.Arg(x, 1)
	}
	g.emitWithCarry(op, v, x, y, carry)
	return true
}

func (g *generator) isExtendedCarry(v ir.Value) bool {
	return g.Op(v) == ir.OpZExt && g.isCarry(g.Arg(v, 0))
}

// isCarry reports whether the i1 v can be in the carry flag after one comparison at most.
func (g *generator) isCarry(v ir.Value) bool {
	n := g.Node(v)
	if n.Op != ir.OpICmp || g.Type(g.Arg(v, 0)) == ir.I1 {
		return n.Op == opFlagOf && cond(n.Aux) == condB
	}
	y := g.Arg(v, 1)
	return n.Pred() == ir.ULT || n.Pred() == ir.UGT && !g.IsConstant(y) || n.Pred() == ir.EQ && g.IsZero(y) && g.Op(g.Arg(v, 0)) != ir.OpAnd
}

// carryTest returns a test that leaves any i1 in the carry flag.
func (g *generator) carryTest(v ir.Value) test {
	switch x, y, p, ok := g.belowOf(v); {
	case ok && p == ir.ULT:
		return g.below(x, y)
	case g.Op(v) == ir.OpICmp && g.isCarry(v):
		return g.below(g.Arg(v, 0), g.Const(g.Type(g.Arg(v, 0)), 1))
	case g.Op(v) == ir.OpTrunc:
		v = g.Arg(v, 0)
	}
	return comparison(opBt, w32, condB, g.use(v), imm(0))
}

// testWithoutCarry returns a comparison that clears the carry flag just if the i1 v holds, if there is one.
func (g *generator) testWithoutCarry(v ir.Value) (test, bool) {
	if g.Op(v) != ir.OpICmp || g.Type(g.Arg(v, 0)) == ir.I1 {
		return test{}, false
	}
	x, y, t := g.Arg(v, 0), g.Arg(v, 1), g.Type(g.Arg(v, 0))
	switch c, isConstant := g.ConstBits(y); g.Node(v).Pred() {
	case ir.UGE:
		return g.below(x, y), true
	case ir.ULE:
		return g.below(y, x), true
	case ir.UGT, ir.NE:
		if isConstant && c != t.Mask() && (g.Node(v).Pred() == ir.UGT || c == 0 && g.Op(x) != ir.OpAnd) {
			return g.below(x, g.Const(t, c+1)), true
		}
	}
	return test{}, false
}

// below returns the comparison that carries if x <u y.
func (g *generator) below(x, y ir.Value) test {
	w := widthOf(g.Type(x))
	if g.IsConstant(x) || g.IsConstant(y) {
		return comparison(opCmp, w, condB, g.use(x), g.regOrImm(y, w))
	}
	return g.compare(ir.ULT, x, y, w, false)
}

// expandCarryIntrinsic spells out llvm.x86.addcarry or subborrow, whose carries in and out are bytes.
func expandCarryIntrinsic(f *ir.Func, v ir.Value, op ir.Op) {
	args := slices.Clone(f.CallArgs(v))
	if len(args) != 3 || f.Type(args[0]) != ir.I8 || f.Type(args[1]) != f.Type(args[2]) || f.Type(args[1]) != ir.I32 && f.Type(args[1]) != ir.I64 ||
		f.Type(v) != f.Module.Types.Struct(ir.I8, f.Type(args[1])) {
		panic(f.Errorf(f.Node(v).Origin, "llvm.%s has another type than this", f.Call(v).Intrinsic))
	}
	b := f.BuilderBefore(v)
	step := func(x, y ir.Value) (result, carry ir.Value) {
		result = b.Apply(op, x, y)
		if op == ir.OpAdd {
			return result, b.Compare(ir.ULT, result, x)
		}
		return result, b.Compare(ir.ULT, x, y)
	}
	in := b.Cast(ir.OpZExt, b.Compare(ir.NE, args[0], f.Zero(ir.I8)), f.Type(args[1]))
	partial, first := step(args[1], args[2])
	result, second := step(partial, in)
	out := b.Cast(ir.OpZExt, b.Apply(ir.OpOr, first, second), ir.I8)
	pair := b.Emit(ir.OpInsertValue, f.Type(v), f.AddIndices([]int32{0}), f.Poison(f.Type(v)), out)
	f.ReplaceUses(v, b.Emit(ir.OpInsertValue, f.Type(v), f.AddIndices([]int32{1}), pair, result))
	f.Erase(v)
}
