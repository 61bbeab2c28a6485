package x86

import (
	"math/bits"

	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
)

// test is an instruction that sets the flags, with the condition that stands for true. It is
// emitted as a part of whichever instruction reads the flags.
type test struct {
	op        mir.Opcode
	width     width
	cond      cond
	result    mir.VReg // for arithmetic whose overflow is tested
	clobbers  mir.RegSet
	numInputs int
	inputs    [2]input
}

func comparison(op mir.Opcode, w width, c cond, x, y input) test {
	return test{op: op, width: w, cond: c, numInputs: 2, inputs: [2]input{x, y}}
}

func (t *test) inverted() *test {
	t.cond = t.cond.inverse()
	return t
}

func (t *test) readsMemory() bool { return t.inputs[0].isAddress || t.inputs[1].isAddress }

// emitTested is emit for an instruction that reads the flags that t sets.
func (g *generator) emitTested(op mir.Opcode, w width, result mir.VReg, t *test, inputs ...input) *mir.Instr {
	d := g.start(w)
	g.addPart(op, w, result, inputs)
	d.shape |= t.cond.shape() | withTest(t.op, t.width, len(d.operands))
	g.addPart(t.op, t.width, t.result, t.inputs[:t.numInputs])
	if t.result != mir.NoVReg {
		d.operands[d.shape.testStart()].Role |= mir.Early // it is written before the instruction's own inputs are read
	}
	in := g.finish(op)
	in.Clobbers = t.clobbers
	if t.op == opKeptFlags {
		in.Flags |= mir.NoDuplicate // or else a shared tail might start between it and what sets them
	}
	return in
}

// isTest reports whether the i1 v comes straight from the flags.
func (g *generator) isTest(v ir.Value) bool {
	op := g.Op(v)
	return op == ir.OpICmp || op == ir.OpFCmp || op == ir.OpSAddO || op == ir.OpSSubO || op == opOddParity
}

// condition returns the test for the i1 v. Comparisons are repeated at each use.
func (g *generator) condition(v ir.Value) test {
	invert, alone := false, true
	if g.Op(v) == ir.OpXor && g.Op(g.Arg(v, 1)) == ir.OpConst {
		invert, alone = !g.IsZero(g.Arg(v, 1)), g.isAlone(v)
		v = g.Arg(v, 0)
	}
	mayRead := alone && g.isAlone(v)
	var t test
	switch g.Op(v) {
	case ir.OpICmp:
		t = g.compareIntegers(v, mayRead)
	case ir.OpFCmp:
		t = g.compareFloats(v, mayRead)
	case ir.OpSAddO:
		t = g.additionOverflow(v)
	case ir.OpSSubO:
		w := widthOf(g.Type(g.Arg(v, 0)))
		t = comparison(opCmp, w, condO, g.use(g.Arg(v, 0)), g.regOrImm(g.Arg(v, 1), w))
	case opOddParity:
		t = comparison(opCmp, w8, condNP, g.use(g.Arg(v, 0)), imm(0))
	case ir.OpTrunc:
		t = g.testMask(g.Arg(v, 0), 1, condNE, mayRead)
	default:
		t = comparison(opCmp, w8, condNE, g.use(v), imm(0))
	}
	if invert {
		t.inverted()
	}
	return t
}

// isAlone reports whether v is computed only as a part of the current node.
func (g *generator) isAlone(v ir.Value) bool { return v == g.Current() || g.HasOneUse(v) }

func (g *generator) compareIntegers(v ir.Value, mayRead bool) test {
	x, y := g.Arg(v, 0), g.Arg(v, 1)
	return g.compare(g.Node(v).Pred(), x, y, widthOf(g.Type(x)), mayRead)
}

var integerConds = [...]cond{
	ir.EQ: condE, ir.NE: condNE, ir.UGT: condA, ir.UGE: condAE, ir.ULT: condB, ir.ULE: condBE,
	ir.SGT: condG, ir.SGE: condGE, ir.SLT: condL, ir.SLE: condLE,
}

// compare returns the test for x pred y. With mayRead, one of them may be read from memory.
func (g *generator) compare(pred ir.Pred, x, y ir.Value, w width, mayRead bool) test {
	if g.Op(x) == ir.OpConst {
		pred, x, y = pred.Swapped(), y, x
	}
	if c, ok := g.ConstInt(y); ok && g.Type(y) != ir.I1 {
		return g.compareWithConstant(pred, x, c, w, mayRead)
	}
	if a, b := g.narrowed(x), g.narrowed(y); a.width == b.width && a.signed == b.signed && a.width < w {
		x, y, w = a.value, b.value, a.width
		if !a.signed {
			pred = pred.Unsigned()
		}
	}
	switch {
	case mayRead && g.canRead(y, w):
		return comparison(opCmp, w, integerConds[pred], g.use(x), g.accessed(y))
	case mayRead && g.canRead(x, w):
		return comparison(opCmp, w, integerConds[pred], g.accessed(x), g.regOrImm(y, w))
	}
	return comparison(opCmp, w, integerConds[pred], g.use(x), g.regOrImm(y, w))
}

// narrow says that a value is the extension of the low bytes of another, or of its own.
type narrow struct {
	value  ir.Value
	width  width
	signed bool
}

// narrowed looks through an extension that nothing else needs.
func (g *generator) narrowed(v ir.Value) narrow {
	n := g.Node(v)
	view := func(w width, signed bool) narrow {
		if g.HasOneUse(v) {
			return narrow{g.lowBytes(v, w), w, signed}
		}
		return narrow{v, w, signed}
	}
	switch n.Op {
	case ir.OpLoad:
		return narrow{v, width(n.Mem().Size()), n.Mem().Has(ir.MemSigned)}
	case ir.OpSExtInReg:
		return view(width(n.Aux/8), true)
	case ir.OpZExt, ir.OpSExt:
		if g.Type(g.Arg(v, 0)) == ir.I32 {
			return view(w32, n.Op == ir.OpSExt)
		}
	case ir.OpAnd:
		if mask, _ := g.ConstBits(g.Arg(v, 1)); mask == 0xff || mask == 0xffff || mask == 0xffffffff {
			return view(width(bits.Len64(mask)/8), false)
		}
	}
	return narrow{v, widthOf(n.Type), false}
}

// holds reports whether c is among the values that the extension can give.
func (n narrow) holds(c int64) bool {
	if n.signed {
		return ir.SignExtend(uint64(c), n.width.bits()) == c
	}
	return uint64(c)>>n.width.bits() == 0
}

// towardZero restates a comparison with 1 or -1 as one with 0, and one with 2^7 or 2^31
// as one with a shorter immediate.
func towardZero(pred ir.Pred, c int64) (ir.Pred, int64) {
	switch strictlyBelow := pred&^ir.PredSigned == ir.ULT || pred&^ir.PredSigned == ir.UGE; {
	case c == 1 && pred == ir.ULT:
		return ir.EQ, 0
	case c == 0 && pred == ir.UGT:
		return ir.NE, 0
	case (c == 1 && pred.IsSigned() || c == 1<<7 || c == 1<<31) && strictlyBelow:
		return pred ^ ir.PredEqual, c - 1
	case c == -1 && (pred == ir.SGT || pred == ir.SLE):
		return pred ^ ir.PredEqual, 0
	}
	return pred, c
}

func (g *generator) compareWithConstant(pred ir.Pred, x ir.Value, c int64, w width, mayRead bool) test {
	if g.Op(x) == opMaskToBits && pred.IsEquality() {
		if t, ok := g.testMaskRegister(x, c, integerConds[pred]); ok {
			return t
		}
	}
	if g.Op(x) == ir.OpAnd && g.HasOneUse(x) && pred.IsEquality() {
		mask, isConstant := g.ConstBits(g.Arg(x, 1))
		switch {
		case c == 0:
			return g.testAnd(x, integerConds[pred], mayRead)
		case isConstant && mask == uint64(c)&g.Type(x).Mask() && bits.OnesCount64(mask) == 1:
			return g.testAnd(x, integerConds[pred].inverse(), mayRead)
		}
	}
	if beyond := uint64(c) + bit(pred == ir.UGT); w == w64 && beyond>>32 != 0 && bits.OnesCount64(beyond) == 1 && (pred == ir.ULT || pred == ir.UGT) {
		// x <u 1<<n  =>  x >> n == 0, which needs no 64-bit constant
		high := g.compute(opShr, ir.I64, g.consume(x), imm(int64(bits.TrailingZeros64(beyond))))
		return comparison(opCmp, w, condE+cond(bit(pred == ir.UGT)), high, imm(0))
	}
	pred, c = towardZero(pred, c)
	// A 16-bit immediate stalls the decoder.
	if view := g.narrowed(x); view.width < w && view.holds(c) && (view.width != w16 || fits8(c)) {
		x, w, c = view.value, view.width, ir.SignExtend(uint64(c), view.width.bits())
		if !view.signed {
			pred = pred.Unsigned()
		}
	}
	right := imm(c)
	if !fits32(c) {
		right = g.use(g.Const(ir.I64, uint64(c)))
	}
	code := integerConds[pred]
	if c == 0 && (code == condL || code == condGE) {
		code = condS + (code - condL) // any instruction that sets the sign flag can then stand in
	}
	return comparison(opCmp, w, code, g.tested(x, w, mayRead), right)
}

func (g *generator) tested(v ir.Value, w width, mayRead bool) input {
	v = g.lowBytes(v, w)
	if mayRead {
		return g.regOrMem(v, w)
	}
	return g.use(v)
}

// testAnd returns the test of whether an `and` is zero (condE) or not (condNE).
func (g *generator) testAnd(and ir.Value, c cond, mayRead bool) test {
	w, x, y := widthOf(g.Type(and)), g.Arg(and, 0), g.Arg(and, 1)
	if mask, ok := g.ConstBits(y); ok {
		return g.testMask(x, mask, c, mayRead)
	}
	for _, args := range g.eitherOrder(and) {
		if position, ok := g.shiftedConstant(args[1], 1); ok {
			return comparison(opBt, w, bitCond(c), g.use(args[0]), g.use(g.countBits(position, w)))
		}
	}
	if mayRead && g.canRead(y, w) {
		x, y = y, x
	}
	return comparison(opTest, w, c, g.tested(x, w, mayRead), g.use(y))
}

// bitCond turns the condition for a test into that for a bt.
func bitCond(c cond) cond {
	if c == condE {
		return condAE
	}
	return condB
}

// testMask is testAnd for x & mask, in as few bytes as the mask allows.
func (g *generator) testMask(x ir.Value, mask uint64, c cond, mayRead bool) test {
	size := w64
	for size > w8 && mask>>(size.bits()/2) == 0 {
		size /= 2
	}
	x = g.lowBytes(x, size)
	if op := g.Op(x); (op == ir.OpLShr || op == ir.OpAShr) && g.CanFold(x) {
		shifted, count, w := g.Arg(x, 0), g.Arg(x, 1), widthOf(g.Type(x))
		if amount, ok := g.ConstBits(count); ok && amount < 64 && bits.Len64(mask)+int(amount) <= w.bits() && amount > 0 {
			return g.testUnshiftedMask(shifted, mask<<amount, c, mayRead)
		} else if !ok && mask == 1 {
			return comparison(opBt, w, bitCond(c), g.use(shifted), g.use(g.countBits(count, w)))
		}
	}
	return g.testUnshiftedMask(x, mask, c, mayRead)
}

func (g *generator) testUnshiftedMask(x ir.Value, mask uint64, c cond, mayRead bool) test {
	lowest := bits.TrailingZeros64(mask) / 8 % 8
	if inByte := mask >> (8 * lowest); inByte <= 0xff && mayRead && g.canRead(x, width(lowest+1)) {
		if inByte == 0xff {
			return comparison(opCmp, w8, c, g.accessed(x).plus(int64(lowest)), imm(0))
		}
		return comparison(opTest, w8, c, g.accessed(x).plus(int64(lowest)), imm(int64(int8(inByte))))
	}
	switch {
	case mask == 0xff || mask == 0xffff || mask == 0xffffffff:
		w := width(bits.Len64(mask) / 8)
		return comparison(opCmp, w, c, g.tested(x, w, mayRead), imm(0))
	case mask <= 0xff:
		return comparison(opTest, w8, c, g.use(x), imm(int64(int8(mask))))
	case mask>>32 == 0:
		return comparison(opTest, w32, c, g.tested(x, w32, mayRead), imm(int64(int32(mask))))
	case bits.OnesCount64(mask) == 1:
		return comparison(opBt, w64, bitCond(c), g.use(x), imm(int64(bits.TrailingZeros64(mask))))
	}
	return comparison(opTest, w64, c, g.tested(x, w64, mayRead), g.regOrImm(g.Const(ir.I64, mask), w64))
}

// additionOverflow tests x + y for signed overflow. (x + y) - y overflows just when the sum did,
// so a comparison will do, which the peephole pass drops if it follows the addition.
func (g *generator) additionOverflow(v ir.Value) test {
	x, y := g.Arg(v, 0), g.Arg(v, 1)
	t := g.Type(x)
	addend := g.regOrImm(y, widthOf(t))
	for _, sum := range [...]ir.Value{g.Prev(v), g.Next(v)} {
		earlier := sum == g.Prev(v) || g.Op(g.Current()).IsTerminator()
		if earlier && g.Op(sum) == ir.OpAdd && g.Arg(sum, 0) == x && g.Arg(sum, 1) == y {
			return comparison(opCmp, widthOf(t), condO, g.use(sum), addend)
		}
	}
	return comparison(opCmp, widthOf(t), condO, g.compute(opAdd, t, g.consume(x), addend), addend)
}

// selectSet puts the i1 v in a register.
func (g *generator) selectSet(v ir.Value, result mir.VReg) {
	if n := g.Node(v); n.Op == ir.OpICmp && n.Pred() == ir.SLT && g.IsZero(g.Arg(v, 1)) && g.Type(g.Arg(v, 0)) != ir.I1 {
		w := widthOf(g.Type(g.Arg(v, 0)))
		g.emit(opShr, w, result, g.consume(g.Arg(v, 0)), imm(int64(w.bits()-1)))
		return
	}
	t := g.condition(v)
	if t.cond < condOrderedE {
		g.emitTested(g.setFor(v), w8, result, &t)
		return
	}
	// Both flags are read by one instruction, since a comparison on the x87 stack cannot be repeated.
	g.emitTested(g.setFor(v), w8, result, &t, raw(mir.Def(g.Temp(ir.I1)).With(mir.Early)))
}

// setFor returns the cheapest set that will do for the users of the i1 v.
func (g *generator) setFor(v ir.Value) mir.Opcode {
	return either(g.onlyLow(v, w8, maxSumDepth), opSetByte, opSet)
}

func (g *generator) selectBranch(v ir.Value) {
	t := g.condition(g.Arg(v, 0))
	g.emitTested(opBranch, w64, mir.NoVReg, &t)
}

func (g *generator) selectSelect(v ir.Value) {
	t, then, otherwise := g.Type(v), g.Arg(v, 1), g.Arg(v, 2)
	if (t == ir.Float || t == ir.Double) && g.selectFloatByMask(v) {
		return
	}
	test := g.condition(g.Arg(v, 0))
	w := widthOf(t)
	// The operand that is overwritten should be the one that nothing needs afterwards.
	swap := g.IsConstant(then) && !g.IsConstant(otherwise) && !g.HasOneUse(otherwise) || g.HasOneUse(then) && !g.HasOneUse(otherwise)
	if readsOne := isGeneral(t) && !test.readsMemory(); readsOne && g.canRead(then, w) != g.canRead(otherwise, w) {
		swap = g.canRead(otherwise, w)
	}
	if g.Op(v) == opSelectByBranch {
		swap = g.Node(v).Aux == 1
	}
	if test.cond == condOrderedE || swap && test.cond != condUnorderedNE {
		then, otherwise = otherwise, then
		test.inverted()
	}
	switch {
	case !isGeneral(t) || g.Op(v) == opSelectByBranch:
		g.emitTested(opMoveIf, either(isGeneral(t), w, max(w, w128)), mir.NoVReg, &test, raw(g.Def(v).TiedTo(1)), g.consume(otherwise), g.use(then))
	case !test.readsMemory() && g.canRead(then, w):
		g.emitTested(opCmov, w, g.Reg(v), &test, g.consume(otherwise), g.accessed(then))
	case test.cond == condUnorderedNE || g.IsConstant(otherwise) && !g.HasOneUse(then):
		g.emitTested(opCmov, w, g.Reg(v), &test, g.consume(otherwise), g.use(then))
	default:
		g.chooseInAny(v, &test, g.use(otherwise), g.use(then))
	}
}

// chooseInAny emits a cmov whose result is best in the register of either input, but may be in any.
func (g *generator) chooseInAny(v ir.Value, t *test, otherwise, then input) {
	in := g.emitTested(opCmov, widthOf(g.Type(v)), g.Reg(v), t, otherwise, then)
	g.untie(in)
	g.Code.Operands(in)[2].Role |= mir.Hinted
}
