package arm64

import (
	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
)

// selectChoice handles a select on an i1.
func (g *generator) selectChoice(v ir.Value) {
	t, then, otherwise := g.Type(v), g.Arg(v, 1), g.Arg(v, 2)
	if t == ir.I1 && g.isWideOrder(v) {
		g.emitConditional("cset", g.compareWide(v), g.def(v))
		return
	}
	c := g.condition(g.Arg(v, 0))
	switch classOf(t) {
	case classGeneral:
		g.choose(v, c, then, otherwise)
	case classFloat:
		w := max(viewOf(t), viewS)
		g.emitConditional("fcsel", c, as(g.Def(v), w), as(g.Use(then), w), as(g.Use(otherwise), w))
	default:
		all := g.temp(ir.I64)
		g.emitConditional("csetm", c, all)
		lanes := g.compute("dup", as(g.temp(t), view2D), reading(all))
		g.update("bsl", as(g.Def(v), view16B), lanes, g.useBytes(then), g.useBytes(otherwise))
	}
}

// choose selects `c ? then : otherwise` on integers, given the tests for c.
func (g *generator) choose(v ir.Value, c cond, then, otherwise ir.Value) {
	for range 2 {
		if g.chooseDerived(v, c, then, otherwise) {
			return
		}
		c, then, otherwise = c.inverse(), otherwise, then
	}
	g.emitConditional("csel", c, g.def(v), g.useOrZero(then), g.useOrZero(otherwise))
}

// chooseDerived uses csinc, csinv or csneg if otherwise is one step from a register.
func (g *generator) chooseDerived(v ir.Value, c cond, then, otherwise ir.Value) bool {
	t := g.Type(v)
	mnemonic, source := g.derivation(then, otherwise)
	switch {
	case mnemonic == "" || t == ir.I1 && mnemonic != "csinc":
		return false
	case g.IsZero(then) && g.IsZero(source):
		g.emitConditional(either(mnemonic == "csinc", "cset", "csetm"), c.inverse(), g.def(v))
	default:
		g.emitConditional(mnemonic, c, g.def(v), g.useOrZero(then), g.useOrZero(source))
	}
	return true
}

// derivation returns the instruction that makes v from source, preferring zero or known as that source.
func (g *generator) derivation(known, v ir.Value) (mnemonic string, source ir.Value) {
	t := g.Type(v)
	if c, ok := g.ConstBits(v); ok {
		for _, source := range [...]ir.Value{g.Zero(t), known} {
			switch k, ok := g.ConstBits(source); {
			case !ok || c == 0:
			case c == (k+1)&t.Mask():
				return "csinc", source
			case c == ^k&t.Mask():
				return "csinv", source
			case c == -k&t.Mask():
				return "csneg", source
			}
		}
	} else if g.CanFold(v) {
		if x, c, ok := g.withConstant(v, ir.OpAdd); ok && c == 1 {
			return "csinc", x
		} else if x, ok := g.inverted(v); ok {
			return "csinv", x
		} else if x, ok := g.negated(v); ok {
			return "csneg", x
		}
	}
	return "", ir.NoValue
}

func (g *generator) selectMinMax(v ir.Value) {
	op, x, y := g.Op(v), g.Arg(v, 0), g.Arg(v, 1)
	if g.IsZero(y) && (op == ir.OpSMin || op == ir.OpSMax) {
		g.emit(either(op == ir.OpSMin, "and", "bic"), g.def(v), g.use(x), modified(g.use(x), asr, g.Type(v).Bits()-1))
		return
	}
	c := [...]cond{condLT, condGT, condLO, condHI}[op-ir.OpSMin]
	if g.IsConstant(y) {
		g.subtract(x, y, false)
		g.choose(v, c, x, y)
	} else {
		g.startTest(testCmp, g.use(x), g.use(y))
		g.emitConditional("csel", c, g.def(v), g.use(x), g.use(y))
	}
}

func (g *generator) useBytes(v ir.Value) mir.Operand { return as(g.Use(v), view16B) }
