package value

import (
	"slices"

	"github.com/gollc/gollc/internal/analysis"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/opt/edit"
)

// Limits on the use of conditions.
const (
	maxConnectives = 4 // the depth of ands and ors that a condition is taken apart to
	maxDerivations = 2 // the operations between a value that is compared and one that this tells of
	maxConsulted   = 6 // for each value
)

// conditions holds what is known in the blocks below a branch or an assumption, filed under the values
// that it tells of.
type conditions struct {
	lessons []lesson
	about   []lessonID // by Value: the latest
}

// lessonID is an index into conditions.lessons; 0 ends a list.
type lessonID uint32

// lesson says that, in the blocks that one dominates, a value is a constant or a comparison has a result.
type lesson struct {
	within     ir.Block
	constant   ir.Value
	comparison ir.Value
	holds      bool
	next       lessonID
}

func (c *conditions) reset(f *ir.Func) {
	c.lessons, c.about = append(c.lessons[:0], lesson{}), ir.Cleared(c.about, f.NumValues())
}

// latest returns the newest lesson about v that applies here. Those before it apply too.
func (p *Pass) latest(v ir.Value) lessonID {
	if int(v) >= len(p.about) {
		return 0
	}
	for p.about[v] != 0 && !p.dom.Dominates(p.lessons[p.about[v]].within, p.block) {
		p.about[v] = p.lessons[p.about[v]].next
	}
	return p.about[v]
}

func (p *Pass) file(v ir.Value, l lesson) {
	if p.IsConstant(v) || p.Op(v) == ir.OpAlloca {
		return
	}
	if l.within, l.next = p.block, p.latest(v); p.lessons[l.next].constant == ir.NoValue {
		p.lessons, p.about = append(p.lessons, l), ir.Extended(p.about, int(v)+1)
		p.about[v] = lessonID(len(p.lessons) - 1)
	}
}

func (p *Pass) learnFromEdge(e ir.Edge) {
	switch last := p.Terminator(e.Block); {
	case p.Op(last) == ir.OpCondBr:
		p.learn(p.Arg(last, 0), e.Index == 0, maxConnectives)
	case p.Op(last) == ir.OpSwitch && e.Index > 0:
		p.learnConstant(p.Arg(last, 0), p.Arg(last, int(e.Index)))
	}
}

func (p *Pass) visitAssume(assume ir.Value) {
	p.decideArg(assume)
	if p.Arg(assume, 0) == p.Bool(true) && len(p.Args(assume)) == 1 {
		p.Erase(assume)
		return
	}
	p.learn(p.Arg(assume, 0), true, maxConnectives)
}

// learn records that a boolean has a value from here on.
func (p *Pass) learn(condition ir.Value, holds bool, depth int) {
	if !p.HasOneUse(condition) || p.Op(condition) != ir.OpICmp {
		p.learnConstant(condition, p.Bool(holds))
	}
	if p.IsConstant(condition) || depth == 0 {
		return
	}
	if x, ok := analysis.Complemented(p.Func, condition); ok {
		p.learn(x, !holds, depth-1)
	} else if x, y, isAnd, ok := analysis.Connective(p.Func, condition); ok && isAnd == holds {
		p.learn(x, holds, depth-1)
		p.learn(y, holds, depth-1)
	} else if p.Op(condition) == ir.OpICmp {
		p.learnComparison(condition, holds)
	}
}

func (p *Pass) learnComparison(comparison ir.Value, holds bool) {
	pred, x, y := p.Node(comparison).Pred(), p.Arg(comparison, 0), p.Arg(comparison, 1)
	if pred.IsEquality() && (pred == ir.EQ) == holds && p.Op(y) == ir.OpConst {
		p.learnConstant(x, y)
	}
	for _, v := range [...]ir.Value{x, y} {
		for steps := 0; v != ir.NoValue && steps < maxDerivations; steps++ {
			p.file(v, lesson{comparison: comparison, holds: holds})
			v = p.derivedFrom(v)
		}
	}
}

// derivedFrom returns the one variable that v is computed from, or NoValue.
func (p *Pass) derivedFrom(v ir.Value) ir.Value {
	if op := p.Op(v); op.IsResize() || op.IsBinary() && p.Op(p.Arg(v, 1)) == ir.OpConst {
		return p.Arg(v, 0)
	}
	return ir.NoValue
}

func (p *Pass) learnConstant(v, constant ir.Value) {
	p.file(v, lesson{constant: constant})
	switch n := p.Node(v); {
	case p.Op(constant) != ir.OpConst || n.Block == ir.NoBlock:
	case n.Op == ir.OpZExt || n.Op == ir.OpSExt || n.Op == ir.OpTrunc && n.Flags.Has(ir.NUW):
		if x := p.Arg(v, 0); n.Op != ir.OpSExt || n.Type.Bits() <= 64 {
			p.file(x, lesson{constant: p.Const(p.Type(x), p.Node(constant).Aux)})
		}
	}
}

// useConstants gives v the constants that its arguments are known to be, and the arms that its selects take.
func (p *Pass) useConstants(v ir.Value) {
	if len(p.lessons) == 1 {
		return
	}
	for i, arg := range p.Args(v) {
		if known := p.valueHere(arg); known != arg && p.allow(useCondition, v) {
			p.SetArg(v, i, known)
		}
	}
}

func (p *Pass) valueHere(v ir.Value) ir.Value {
	if constant := p.lessons[p.latest(v)].constant; constant != ir.NoValue {
		return constant
	}
	if p.Op(v) == ir.OpSelect && !p.IsConstant(v) {
		if constant := p.lessons[p.latest(p.Arg(v, 0))].constant; constant != ir.NoValue {
			return p.Arg(v, 2-int(p.Node(constant).Aux))
		}
	}
	return v
}

// chooseOnEdges simplifies what the phis after the block's branch get, by what each edge implies.
func (p *Pass) chooseOnEdges(condition ir.Value) {
	for side, e := range p.Block(p.block).Succs {
		known, holds := p.cause(condition, side == 0)
		if p.HasOneUse(known) && known == condition || p.IsConstant(known) {
			continue
		}
		for phi := range p.Phis(e.Block) {
			p.chooseArg(phi, int(e.Index), known, holds)
		}
	}
}

// cause sees through the test of a flag that a select sets, if only its other arm can give the result.
func (p *Pass) cause(condition ir.Value, holds bool) (ir.Value, bool) {
	flag := condition
	if p.Op(flag) == ir.OpTrunc {
		flag = p.Arg(flag, 0)
	}
	for arm := 1; arm <= 2 && flag != condition && p.Op(flag) == ir.OpSelect; arm++ {
		if set := p.Arg(flag, arm); p.Op(set) == ir.OpConst && p.Node(set).Aux&1 == 1 != holds {
			return p.Arg(flag, 0), arm == 2
		}
	}
	if x, ok := analysis.Complemented(p.Func, condition); ok {
		return x, !holds
	}
	return condition, holds
}

// chooseArg gives a phi the arm of a select on a known condition, or a plain step for one by that condition.
// Rust's inclusive ranges count so.
func (p *Pass) chooseArg(phi ir.Value, i int, known ir.Value, holds bool) {
	arg := p.Arg(phi, i)
	switch op := p.Op(arg); {
	case op == ir.OpSelect && p.Arg(arg, 0) == known && p.allow(useCondition, phi):
		if holds {
			p.SetArg(phi, i, p.Arg(arg, 1))
		} else {
			p.SetArg(phi, i, p.Arg(arg, 2))
		}
	case (op == ir.OpAdd || op == ir.OpSub) && holds && p.HasOneUse(arg):
		if step := p.Arg(arg, 1); p.Op(step) == ir.OpZExt && p.Arg(step, 0) == known && p.allow(useCondition, phi) {
			b := p.BuilderBefore(arg)
			simpler := b.Apply(op, p.Arg(arg, 0), p.Const(p.Type(step), 1))
			p.Node(simpler).Flags = p.Node(arg).Flags
			p.SetArg(phi, i, simpler)
		}
	}
}

// consult returns the comparisons that bear on some values, and reports whether there are any.
func (p *Pass) consult(values ...ir.Value) (facts analysis.Facts, ok bool) {
	facts.Func = p.Func
	var buffer [maxConsulted]ir.Value
	seen := buffer[:0]
	for _, v := range values {
		for steps := 0; v != ir.NoValue && steps <= maxDerivations; v, steps = p.derivedFrom(v), steps+1 {
			for id, count := p.latest(v), 0; id != 0 && count < maxConsulted/len(values)+1 && len(seen) < maxConsulted; id, count = p.lessons[id].next, count+1 {
				if l := &p.lessons[id]; l.comparison != ir.NoValue && !slices.Contains(seen, l.comparison) {
					facts.Assume(l.comparison, l.holds)
					seen = append(seen, l.comparison)
				}
			}
		}
	}
	return facts, len(seen) > 0
}

// decide returns the result of a comparison, if conditions give it.
func (p *Pass) decide(pred ir.Pred, x, y ir.Value) (result, ok bool) {
	if facts, ok := p.consult(x, y); ok && !p.Type(x).IsVector() {
		return facts.Decide(pred, x, y)
	}
	return false, false
}

// decideArg decides the condition of a branch, select or assumption, which may have been computed before more was known.
func (p *Pass) decideArg(v ir.Value) {
	condition := p.Arg(v, 0)
	if n := p.Node(condition); n.Op == ir.OpICmp && n.Block != p.block && n.Block != ir.NoBlock {
		if result, ok := p.decide(n.Pred(), p.Arg(condition, 0), p.Arg(condition, 1)); ok && p.allow(useCondition, v) {
			p.SetArg(v, 0, p.Bool(result))
		}
	}
}

// refine returns a simpler value for v under the conditions that hold, or NoValue. It may change v itself.
func (p *Pass) refine(v ir.Value) ir.Value {
	if len(p.lessons) == 1 || p.Type(v).IsVector() {
		return ir.NoValue
	}
	switch n, args := *p.Node(v), p.Args(v); n.Op {
	case ir.OpICmp:
		if result, ok := p.decide(n.Pred(), args[0], args[1]); ok && p.allow(useCondition, v) {
			return p.Bool(result)
		}
	case ir.OpSelect:
		p.decideArg(v)
		return edit.Fold(p.Func, &n, args)
	case ir.OpSMin, ir.OpSMax, ir.OpUMin, ir.OpUMax:
		return p.refineExtreme(v, n.Op.ChoosesFirst())
	case ir.OpUSubSat:
		if fits, ok := p.decide(ir.UGE, args[0], args[1]); ok && fits && p.allow(useCondition, v) {
			p.become(v, ir.OpSub, ir.NUW)
		}
	case ir.OpSExt, ir.OpSDiv, ir.OpSRem, ir.OpAbs:
		return p.refineSigned(v)
	case ir.OpCtlz, ir.OpCttz:
		if zero, ok := p.decide(ir.EQ, args[0], p.Zero(n.Type)); ok && !zero && !n.Flags.Has(ir.ZeroPoison) && p.allow(useCondition, v) {
			p.become(v, n.Op, ir.ZeroPoison)
		}
	case ir.OpSAddWithOverflow, ir.OpUAddWithOverflow, ir.OpSSubWithOverflow, ir.OpUSubWithOverflow, ir.OpSMulWithOverflow, ir.OpUMulWithOverflow:
		return p.refineChecked(v)
	}
	return ir.NoValue
}

func (p *Pass) become(v ir.Value, op ir.Op, flags ir.Flags) {
	p.Define(v, op, 0, p.Args(v)...)
	p.Node(v).Flags = flags
}

func (p *Pass) refineExtreme(v ir.Value, choosesFirst ir.Pred) ir.Value {
	for i, arg := range p.Args(v) {
		if chosen, ok := p.decide(choosesFirst, arg, p.Arg(v, 1-i)); ok && chosen && p.allow(useCondition, v) {
			return arg
		}
	}
	return ir.NoValue
}

// refineSigned gives an operation on numbers that are not negative its cheaper, unsigned form.
func (p *Pass) refineSigned(v ir.Value) ir.Value {
	args := p.Args(v)
	facts, ok := p.consult(args[0])
	if !ok || !facts.Covers(p.Type(args[0])) || slices.ContainsFunc(args, func(x ir.Value) bool { return !facts.Of(x).Range.IsNonNegative() }) ||
		!p.allow(useCondition, v) {
		return ir.NoValue
	}
	switch n := p.Node(v); n.Op {
	case ir.OpAbs:
		return args[0]
	case ir.OpSExt:
		p.become(v, ir.OpZExt, ir.NNeg)
	case ir.OpSDiv:
		p.become(v, ir.OpUDiv, n.Flags)
	default:
		p.become(v, ir.OpURem, 0)
	}
	return ir.NoValue
}

// refineChecked drops a check for overflow that cannot happen.
func (p *Pass) refineChecked(v ir.Value) ir.Value {
	op, _ := analysis.CheckedOp(p.Op(v))
	x, y, flag := p.Arg(v, 0), p.Arg(v, 1), ir.NUW
	if analysis.ChecksSigned(p.Op(v)) {
		flag = ir.NSW
	}
	facts, ok := p.consult(x, y)
	if !ok || p.Type(x).IsVector() || facts.Provable(flag, &ir.Node{Op: op, Type: p.Type(x)}, p.Args(v)) == 0 || !p.allow(useCondition, v) {
		return ir.NoValue
	}
	b := p.BuilderBefore(v)
	result := b.Apply(op, x, y)
	p.Node(result).Flags = flag
	return b.Emit(ir.OpInsertValue, p.Type(v), p.AddIndices([]int32{0}), p.Zero(p.Type(v)), result)
}

// pruneCases removes the edges of a switch that its value's range rules out.
func (p *Pass) pruneCases(last ir.Value) {
	x := p.Arg(last, 0)
	facts, _ := p.consult(x)
	if !facts.Covers(p.Type(x)) || p.IsConstant(x) {
		return
	}
	possible := facts.Of(x).Range
	for i := len(p.Args(last)) - 1; i > 0 && !possible.IsFull(); i-- {
		if !possible.Contains(p.Node(p.Arg(last, i)).Aux) && p.allow(useCondition, last) {
			p.RemoveEdge(p.block, i)
			p.RemoveArg(last, i)
		}
	}
	cases := len(p.Args(last)) - 1
	isCovered := uint64(cases) > possible.Span() && !slices.ContainsFunc(p.Args(last)[1:], func(c ir.Value) bool { return !possible.Contains(p.Node(c).Aux) })
	if isCovered && p.Op(p.Block(p.Succ(p.block, 0)).First) != ir.OpUnreachable {
		p.fullSwitches = append(p.fullSwitches, last)
	}
}
