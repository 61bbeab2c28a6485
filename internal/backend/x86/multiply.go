package x86

import (
	"math/bits"
	"slices"

	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
)

func (g *generator) selectMul(v ir.Value) {
	w, x := widthOf(g.Type(v)), g.Arg(v, 0)
	if g.leaveToPartner(v, ir.OpMulHiU) || g.leaveToPartner(v, ir.OpMulHiS) {
		return
	}
	if high := g.takePartner(v); high != ir.NoValue {
		g.multiplyWide(v, high)
		return
	}
	factor, ok := g.immediate(g.Arg(v, 1), w)
	switch {
	case !ok:
		g.applyToArgs(opImul, v)
	case factor <= 1 || g.Global.Attrs.Has(ir.AttrMinSize) || !g.multiplyInSteps(v, uint64(factor)):
		g.emit(opImulBy, w, g.Reg(v), g.regOrMem(x, w), imm(factor))
	}
}

// multiplyInSteps multiplies by a constant in two quick instructions at most, if that can be done.
func (g *generator) multiplyInSteps(v ir.Value, factor uint64) bool {
	t := g.Type(v)
	w, result := widthOf(t), g.Reg(v)
	x := func() input { return g.use(g.Arg(v, 0)) }
	times := func(x input, factor uint64) input { return scaled(x, x, uint8(factor-1)) }
	isPower := func(n uint64) bool { return bits.OnesCount64(n) == 1 }
	log := func(n uint64) input { return imm(int64(bits.TrailingZeros64(n))) }
	for _, first := range [...]uint64{9, 5, 3} {
		switch rest := factor / first; {
		case factor == first:
			g.emit(opLea, w, result, times(x(), first))
		case factor%first == 0 && isLeaFactor(rest):
			g.emit(opLea, w, result, times(g.compute(opLea, t, times(x(), first)), rest))
		case factor%first == 0 && isPower(rest):
			g.emit(opShl, w, result, g.compute(opLea, t, times(x(), first)), log(rest))
		case factor%first == 1 && (rest == 2 || rest == 4 || rest == 8):
			g.emit(opLea, w, result, scaled(x(), g.compute(opLea, t, times(x(), first)), uint8(rest)))
		default:
			continue
		}
		return true
	}
	switch {
	case isPower(factor):
		g.emit(opShl, w, result, x(), log(factor))
	case isPower(factor - 1):
		g.emitUntied(opAdd, w, result, g.compute(opShl, t, x(), log(factor-1)), x())
	case factor == 7:
		g.emit(opSub, w, result, g.compute(opLea, t, scaled(input{}, x(), 8)), x())
	case isPower(factor + 1):
		g.emit(opSub, w, result, g.compute(opShl, t, x(), log(factor+1)), x())
	default:
		return false
	}
	return true
}

func (g *generator) selectMulHi(v ir.Value) {
	if !g.leaveToPartner(v, ir.OpMul) {
		g.multiplyWide(g.takePartner(v), v)
	}
}

// multiplyWide computes both halves of a product. low may be NoValue.
func (g *generator) multiplyWide(low, high ir.Value) {
	op, w := opMul, widthOf(g.Type(high))
	if g.Op(high) == ir.OpMulHiS {
		op = opImulWide
	}
	x, y := g.Arg(high, 0), g.Arg(high, 1)
	if g.IsConstant(y) || g.canRead(x, w) {
		x, y = y, x
	}
	g.emitIntoPair(op, w, low, high, g.regOrMem(y, w), g.consume(x))
}

// emitIntoPair emits an instruction that takes x in rax and leaves its results in rax and rdx.
func (g *generator) emitIntoPair(op mir.Opcode, w width, inRAX, inRDX ir.Value, operand, x input) {
	inputs := append(make([]input, 0, 4), operand, x.fixed(rax))
	if inRAX != ir.NoValue {
		inputs = append(inputs, output(g.Reg(inRAX), rax))
	}
	if inRDX != ir.NoValue {
		inputs = append(inputs, output(g.Reg(inRDX), rdx))
	}
	g.emit(op, w, mir.NoVReg, inputs...).Clobbers = mir.SetOf(rax, rdx)
}

// selectMultiplyOverflow selects OpSMulO and OpUMulO, with the product itself if that is nearby.
func (g *generator) selectMultiplyOverflow(v ir.Value) {
	x, y := g.Arg(v, 0), g.Arg(v, 1)
	t, product := g.Type(x), g.takeOver(ir.OpMul, x, y)
	if product == mir.NoVReg {
		product = g.Temp(t)
	}
	multiply := comparison(opImul, widthOf(t), condO, g.consume(x), g.use(y))
	if g.Op(v) == ir.OpSMulO {
		multiply.result = product
		g.emitTested(opSet, w8, g.Reg(v), &multiply)
		return
	}
	multiply.op, multiply.clobbers = opMul, mir.SetOf(rax, rdx)
	multiply.inputs = [2]input{multiply.inputs[1], multiply.inputs[0].fixed(rax)}
	g.emitTested(opSet, w8, g.Reg(v), &multiply, output(product, rax))
}

// partners are two nodes that one instruction computes, at the place of the earlier.
type partners struct{ earlier, later ir.Value }

const maxPartnerDistance = 24

// leaveToPartner looks a little before v for the operation op on the same arguments, and if it is
// there, leaves v for it to compute.
func (g *generator) leaveToPartner(v ir.Value, op ir.Op) bool {
	taken := func(x ir.Value) bool {
		return slices.ContainsFunc(g.partners, func(p partners) bool { return p.earlier == x })
	}
	if !g.MayContain(op) || taken(v) {
		return false
	}
	candidate := v
	for range maxPartnerDistance {
		if candidate = g.Prev(candidate); candidate == ir.NoValue {
			break
		}
		if g.Op(candidate) == op && slices.Equal(g.Args(candidate), g.Args(v)) && !taken(candidate) && candidate != g.takenOver {
			g.Reg(candidate)
			g.partners = append(g.partners, partners{candidate, v})
			return true
		}
	}
	return false
}

// takePartner returns the node that was left for v to compute, or NoValue.
func (g *generator) takePartner(v ir.Value) ir.Value {
	i := slices.IndexFunc(g.partners, func(p partners) bool { return p.earlier == v })
	if i < 0 {
		return ir.NoValue
	}
	later := g.partners[i].later
	g.partners = slices.Delete(g.partners, i, i+1)
	return later
}

// takeOver looks just before the current node for op(x, y), which only later nodes use. It returns
// that node's register for the current instruction to define, or NoVReg.
func (g *generator) takeOver(op ir.Op, x, y ir.Value) mir.VReg {
	const maxDistance = 6
	var between [maxDistance]ir.Value
	candidate := g.Current()
	for i := range between {
		if between[i], candidate = candidate, g.Prev(candidate); candidate == ir.NoValue {
			break
		}
		if g.Op(candidate) != op || g.Arg(candidate, 0) != x || g.Arg(candidate, 1) != y {
			continue
		}
		usesIt := func(v ir.Value) bool { return slices.Contains(g.Args(v), candidate) }
		if g.takenOver != ir.NoValue || len(g.partners) > 0 || slices.ContainsFunc(between[:i+1], usesIt) {
			break
		}
		g.takenOver = candidate
		return g.Reg(candidate)
	}
	return mir.NoVReg
}
