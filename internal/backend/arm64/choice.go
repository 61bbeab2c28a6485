package arm64

import (
	"github.com/gollc/gollc/internal/backend/arm64/isa"
	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/mc"
)

// selectChoice handles a select on an i1.
func (g *generator) selectChoice(v ir.Value) {
	t, then, otherwise := g.Type(v), g.Arg(v, 1), g.Arg(v, 2)
	if t == ir.I1 && g.isWideOrder(v) {
		g.emitConditional(isa.CSET, g.compareWide(v), g.def(v))
		return
	}
	if g.selectExtreme(v) {
		return
	}
	test := g.Arg(v, 0)
	if n := g.Node(test); n.Op == ir.OpICmp && n.Pred().IsEquality() && g.isComparison(test) {
		// Where x equals a constant, x will do for it.
		equal := either(n.Pred() == ir.EQ, &then, &otherwise)
		if c, ok := g.ConstInt(*equal); ok && *equal == g.Arg(test, 1) && (c < -1 || c > 1) && !g.isModified(g.Arg(test, 0)) {
			*equal = g.Arg(test, 0)
		}
	}
	c := g.condition(test)
	switch classOf(t) {
	case classGeneral:
		g.choose(v, c, then, otherwise)
	case classFloat:
		w := max(shapeFor(t), isa.RegS)
		g.emitConditional(isa.FCSEL, c, as(g.Def(v), w), as(g.Use(then), w), as(g.Use(otherwise), w))
	default:
		all := g.temp(ir.I64)
		g.emitConditional(isa.CSETM, c, all)
		lanes := g.compute(isa.DUP, as(g.temp(t), isa.Vec2D), reading(all))
		g.update(isa.BSL, as(g.Def(v), isa.Vec16B), lanes, g.useBytes(then), g.useBytes(otherwise))
	}
}

// selectExtreme selects x < y ? x : y on floats as an fminnm, and so on, where NaNs and the sign of zero do not matter.
func (g *generator) selectExtreme(v ir.Value) bool {
	test, then, otherwise := g.Arg(v, 0), g.Arg(v, 1), g.Arg(v, 2)
	if g.Op(test) != ir.OpFCmp || !g.computes(g.Type(v)) || g.Type(v).IsVector() {
		return false
	}
	p, flags := g.Node(test).Pred(), g.Node(v).Flags
	if g.Arg(test, 0) == otherwise {
		p, then, otherwise = p.Inverse(), otherwise, then
	}
	c, isConstant := g.ConstBits(otherwise)
	less, greater := p&ir.PredLess != 0, p&ir.PredGreater != 0
	if g.Arg(test, 0) != then || g.Arg(test, 1) != otherwise || less == greater || !(flags | g.Node(test).Flags).Has(ir.NNaN) ||
		!flags.Has(ir.NSZ) && (!isConstant || c&(g.Type(v).Mask()>>1) == 0) {
		return false
	}
	g.emit(either(less, isa.FMINNM, isa.FMAXNM), g.def(v), g.use(then), g.use(otherwise))
	return true
}

// applyTruth selects v, a logic operation on x and the sign extension of a comparison, as a choice.
func (g *generator) applyTruth(v, x, test ir.Value) {
	c, zero := g.condition(test), physical(zr, shapeFor(g.Type(v)))
	switch g.Op(v) {
	case ir.OpAnd:
		g.emitConditional(isa.CSEL, c, g.def(v), g.use(x), zero)
	case ir.OpOr:
		g.emitConditional(isa.CSINV, c.Inverse(), g.def(v), g.use(x), zero)
	default:
		g.emitConditional(isa.CINV, c, g.def(v), g.use(x))
	}
}

// choose selects `c ? then : otherwise` on integers, given the tests for c.
func (g *generator) choose(v ir.Value, c isa.Cond, then, otherwise ir.Value) {
	for range 2 {
		if g.chooseDerived(v, c, then, otherwise) {
			return
		}
		c, then, otherwise = c.Inverse(), otherwise, then
	}
	g.emitConditional(isa.CSEL, c, g.def(v), g.useOrZero(then), g.useOrZero(otherwise))
}

// chooseDerived uses csinc, csinv or csneg if otherwise is one step from a register.
func (g *generator) chooseDerived(v ir.Value, c isa.Cond, then, otherwise ir.Value) bool {
	t := g.Type(v)
	row, source := g.derivation(then, otherwise)
	switch {
	case row == 0 || t == ir.I1 && row != isa.CSINC:
		return false
	case g.IsZero(then) && g.IsZero(source):
		g.emitConditional(either(row == isa.CSINC, isa.CSET, isa.CSETM), c.Inverse(), g.def(v))
	default:
		g.emitConditional(row, c, g.def(v), g.useOrZero(then), g.useOrZero(source))
	}
	return true
}

// derivation returns the instruction that makes v from source, preferring zero or known as that source.
func (g *generator) derivation(known, v ir.Value) (row mc.Opcode, source ir.Value) {
	t := g.Type(v)
	if c, ok := g.ConstBits(v); ok {
		for _, source := range [...]ir.Value{g.Zero(t), known} {
			switch k, ok := g.ConstBits(source); {
			case !ok || c == 0:
			case c == (k+1)&t.Mask():
				return isa.CSINC, source
			case c == ^k&t.Mask():
				return isa.CSINV, source
			case c == -k&t.Mask():
				return isa.CSNEG, source
			}
		}
	} else if g.CanFold(v) || !g.IsConstant(v) && g.isNear(v) && !g.Needed(v) {
		if x, c, ok := g.withConstant(v, ir.OpAdd); ok && c == 1 {
			return isa.CSINC, x
		} else if x, ok := g.inverted(v); ok {
			return isa.CSINV, x
		} else if x, ok := g.negated(v); ok {
			return isa.CSNEG, x
		}
	}
	return 0, ir.NoValue
}

func (g *generator) selectMinMax(v ir.Value) {
	op, x, y := g.Op(v), g.Arg(v, 0), g.Arg(v, 1)
	if g.IsZero(y) && (op == ir.OpSMin || op == ir.OpSMax) {
		g.emit(either(op == ir.OpSMin, isa.AND, isa.BIC), g.def(v), g.use(x), modified(g.use(x), isa.ByASR, g.Type(v).Bits()-1))
		return
	}
	c := [...]isa.Cond{isa.LT, isa.GT, isa.LO, isa.HI}[op-ir.OpSMin]
	if g.IsConstant(y) {
		g.subtract(x, y, false)
		g.choose(v, c, x, y)
	} else {
		g.startTest(isa.CMP, g.use(x), g.use(y))
		g.emitConditional(isa.CSEL, c, g.def(v), g.use(x), g.use(y))
	}
}

func (g *generator) useBytes(v ir.Value) mir.Operand { return as(g.Use(v), isa.Vec16B) }
