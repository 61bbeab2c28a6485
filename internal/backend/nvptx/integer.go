package nvptx

import (
	"math/bits"

	"github.com/gollc/gollc/internal/analysis"
	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
)

// integerInstructions lists the operations that are one instruction on their own arguments.
var integerInstructions = [ir.FirstTargetOp]struct {
	name string
	kind kind
}{
	ir.OpAdd: {"add", signed}, ir.OpSub: {"sub", signed}, ir.OpMul: {"mul.lo", signed},
	ir.OpMulHiU: {"mul.hi", unsigned}, ir.OpMulHiS: {"mul.hi", signed},
	ir.OpUDiv: {"div", unsigned}, ir.OpSDiv: {"div", signed}, ir.OpURem: {"rem", unsigned}, ir.OpSRem: {"rem", signed},
	ir.OpUMin: {"min", unsigned}, ir.OpSMin: {"min", signed}, ir.OpUMax: {"max", unsigned}, ir.OpSMax: {"max", signed},
	ir.OpAbs: {"abs", signed}, ir.OpBitReverse: {"brev", untyped},
	ir.OpAnd: {"and", untyped}, ir.OpOr: {"or", untyped}, ir.OpXor: {"xor", untyped},
	ir.OpShl: {"shl", untyped}, ir.OpLShr: {"shr", unsigned}, ir.OpAShr: {"shr", signed},
	ir.OpCtpop: {"popc", untyped}, ir.OpCtlz: {"clz", untyped},
}

// plainForm spells the instruction that integerInstructions gives for v.
func (g *generator) plainForm(v ir.Value) form {
	row, t := &integerInstructions[g.Op(v)], g.Type(v)
	switch {
	case row.name == "":
		g.Refuse("%s is not supported on this target", g.Op(v))
	case row.kind == untyped:
		return g.spell(row.name, bitsOf(t))
	}
	return g.spell(row.name, typeOf(row.kind, t))
}

func (g *generator) integer(v ir.Value) {
	t, x := g.Type(v), g.Arg(v, 0)
	switch op := g.Op(v); {
	case op == ir.OpTrunc && g.takeHighWord(v):
	case op == ir.OpTrunc || op == ir.OpZExt || op == ir.OpSExt:
		g.convertInto(g.Reg(v), g.Use(x), kindOf(op == ir.OpSExt))
	case op == ir.OpSExtInReg:
		g.emit(g.spell("cvt", typeOf(signed, t), sized(signed, int(g.Node(v).Aux))), g.Def(v), g.Use(x))
	case g.negated(v) != ir.NoValue:
		g.emit(g.spell("not", bitsOf(t)), g.Def(v), g.Use(x))
	case t.IsVector():
		g.apply(g.plainForm(v), v)
	case op == ir.OpSub && g.IsZero(x):
		g.emit(g.spell("neg", typeOf(signed, t)), g.Def(v), g.source(g.Arg(v, 1)))
	case op == ir.OpAdd && g.multiplyAdd(v),
		(op == ir.OpMul || op == ir.OpShl) && g.multiplyWide(v),
		(op == ir.OpAnd || op == ir.OpAShr) && g.extractField(v):
	case op == ir.OpOr && g.Node(v).Flags.Has(ir.Disjoint) && !g.isNumber(g.Arg(v, 1)) && t != ir.I1: // ptxas can regroup only sums
		g.apply(g.spell("add", typeOf(signed, t)), v)
	case op.IsShift():
		g.emit(g.plainForm(v), g.Def(v), g.source(x), g.word(g.Arg(v, 1)))
	case op == ir.OpFShl || op == ir.OpFShr:
		g.funnelShift(v)
	case op == ir.OpBSwap:
		g.swapBytes(v)
	case (op == ir.OpCtpop || op == ir.OpCtlz) && t == ir.I64: // the count has 32 bits
		g.convertInto(g.Reg(v), g.compute(word32, g.plainForm(v), g.source(x)), unsigned)
	default:
		g.apply(g.plainForm(v), v)
	}
}

// takeHighWord selects the upper half of a 64-bit register as a move.
func (g *generator) takeHighWord(v ir.Value) bool {
	shift := g.Arg(v, 0)
	if op := g.Op(shift); op != ir.OpLShr && op != ir.OpAShr || g.Type(shift) != ir.I64 || g.Type(v) != ir.I32 {
		return false
	}
	amount, isConstant := g.ConstBits(g.Arg(shift, 1))
	if isConstant && amount == 32 && g.Local(shift) {
		g.emit(g.spell("mov.b64 \t{_, #}, #"), g.Def(v), g.Use(g.Arg(shift, 0)))
		return true
	}
	return false
}

// multiplyAdd selects a*b + c as one mad, unless the product is better as mul.wide.
func (g *generator) multiplyAdd(v ir.Value) bool {
	for i, product := range g.Args(v) {
		if g.Op(product) != ir.OpMul || !g.Local(product) {
			continue
		}
		if _, _, _, wide := g.wideFactors(product); !wide {
			g.emit(g.spell("mad.lo", typeOf(signed, g.Type(v))), g.Def(v),
				g.source(g.Arg(product, 0)), g.source(g.Arg(product, 1)), g.source(g.Arg(v, 1-i)))
			return true
		}
	}
	return false
}

// multiplyWide selects a product of two extended values, or a constant shift of one, as mul.wide.
func (g *generator) multiplyWide(v ir.Value) bool {
	x, y, k, ok := g.wideFactors(v)
	if ok {
		g.emit(g.spell("mul.wide", sized(k, g.Type(v).Bits()/2)), g.Def(v), g.source(x), g.source(y))
	}
	return ok
}

// wideFactors returns the factors of a mul or shl in half its width, and how they are extended.
func (g *generator) wideFactors(v ir.Value) (x, y ir.Value, k kind, ok bool) {
	t, left, right := g.Type(v), g.Arg(v, 0), g.Arg(v, 1)
	half := ir.Int(t.Bits() / 2)
	if op := g.Op(left); op != ir.OpZExt && op != ir.OpSExt || g.Type(g.Arg(left, 0)) != half {
		return 0, 0, 0, false
	}
	if g.Op(v) == ir.OpShl {
		amount, isConstant := g.ConstBits(right)
		if !isConstant || amount >= uint64(half.Bits()) {
			return 0, 0, 0, false
		}
		right = g.Const(t, 1<<amount)
	}
	for _, ext := range [...]ir.Op{g.Op(left), g.Op(left).OtherSign()} {
		if x, y = g.narrowed(left, ext, half), g.narrowed(right, ext, half); x != ir.NoValue && y != ir.NoValue {
			return x, y, kindOf(ext == ir.OpSExt), true
		}
	}
	return 0, 0, 0, false
}

// narrowed returns the value of type t of which v is the given extension, or NoValue.
func (g *generator) narrowed(v ir.Value, ext ir.Op, t ir.Type) ir.Value {
	switch n := *g.Node(v); n.Op {
	case ir.OpConst:
		if ext == ir.OpZExt && n.Aux <= t.Mask() || ext == ir.OpSExt && ir.SignExtend(n.Aux, t.Bits()) == ir.SignExtend(n.Aux, n.Type.Bits()) {
			return g.Const(t, n.Aux)
		}
	case ir.OpZExt, ir.OpSExt:
		if x := g.Arg(v, 0); g.Type(x) == t && (n.Op == ext || n.Flags.Has(ir.NNeg) || analysis.IsNonNegative(&g.Func, x)) {
			return x
		}
	}
	return ir.NoValue
}

// extractField selects (x >> start) & mask, and (x << a) >>s b, as bfe.
func (g *generator) extractField(v ir.Value) bool {
	t, shift := g.Type(v), g.Arg(v, 0)
	outer, isConstant := g.ConstBits(g.Arg(v, 1))
	if !isConstant || t.Bits() < 32 || !g.Op(shift).IsShift() || !g.Local(shift) {
		return false
	}
	inner, isConstant := g.ConstBits(g.Arg(shift, 1))
	start, length, k := inner, uint64(bits.Len64(outer)), unsigned
	switch width := uint64(t.Bits()); {
	case !isConstant || inner >= width:
		return false
	case g.Op(v) == ir.OpAShr && g.Op(shift) == ir.OpShl && inner <= outer && outer < width:
		start, length, k = outer-inner, width-outer, signed
	case g.Op(v) != ir.OpAnd || g.Op(shift) == ir.OpShl || outer&(outer+1) != 0 || start+length > width:
		return false
	}
	g.emit(g.spell("bfe", typeOf(k, t)), g.Def(v), g.source(g.Arg(shift, 0)), mir.Imm(int64(start)), mir.Imm(int64(length)))
	return true
}

// funnelShift takes any amount in 32 bits, and a constant one in 64.
func (g *generator) funnelShift(v ir.Value) {
	high, low, amount := g.Arg(v, 0), g.Arg(v, 1), g.Arg(v, 2)
	name, left := "shf.l.wrap.b32", g.Node(amount).Aux%64
	if g.Op(v) == ir.OpFShr {
		name, left = "shf.r.wrap.b32", 64-left
	}
	if g.Type(v) == ir.I32 {
		g.emit(g.spell(name), g.Def(v), g.source(low), g.source(high), g.source(amount))
		return
	}
	var words [4]mir.Operand // from the most significant
	words[1], words[0] = g.halves(g.Use(high))
	words[3], words[2] = words[1], words[0]
	if low != high {
		words[3], words[2] = g.halves(g.Use(low))
	}
	shifted := func(i uint64) mir.Operand {
		if left%32 == 0 {
			return words[i]
		}
		return g.compute(word32, g.spell("shf.l.wrap.b32"), words[i+1], words[i], mir.Imm(int64(left%32)))
	}
	g.join(g.Reg(v), shifted(left/32+1), shifted(left/32))
}

func (g *generator) swapBytes(v ir.Value) {
	const reverse, reverseLowHalf = 0x0123, 0x7701
	switch x := g.Use(g.Arg(v, 0)); g.Type(v) {
	case ir.I16:
		g.convertInto(g.Reg(v), g.pickBytes(g.inClass(word32, x, unsigned), mir.Imm(0), reverseLowHalf), unsigned)
	case ir.I32:
		g.Alias(v, g.pickBytes(x, mir.Imm(0), reverse).VReg())
	default:
		low, high := g.halves(x)
		g.join(g.Reg(v), g.pickBytes(high, mir.Imm(0), reverse), g.pickBytes(low, mir.Imm(0), reverse))
	}
}
