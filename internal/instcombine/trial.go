package instcombine

import (
	"github.com/gollc/gollc/internal/analysis"
	"github.com/gollc/gollc/internal/ir"
)

// Some expressions have so few cases that each can be tried.

const maxTrialDepth = 3

// pair is the two booleans from which, with constants, an expression is computed.
type pair struct {
	*Combiner
	inputs [2]ir.Value
}

// at returns v for each of the four values of the inputs, which it finds on the way.
func (p *pair) at(v ir.Value, depth int) (values [4]uint64, ok bool) {
	n, args := p.Node(v), p.Args(v)
	switch {
	case !isNarrow(n.Type) || n.Type.IsVector() != p.Type(p.root).IsVector():
		return values, false
	case n.Op == ir.OpConst:
		return [...]uint64{n.Aux, n.Aux, n.Aux, n.Aux}, true
	case n.Type.Bits() == 1 && v != p.root && (depth == 0 || !n.Op.IsLogic() && n.Op != ir.OpSelect):
		for i := range p.inputs {
			if p.inputs[i] == ir.NoValue || p.inputs[i] == v {
				p.inputs[i] = v
				return [...][4]uint64{{0, 1, 0, 1}, {0, 0, 1, 1}}[i], true
			}
		}
		return values, false
	case depth == 0 || !isIntOperator(n.Op) && n.Op != ir.OpSelect && n.Op != ir.OpICmp && n.Op != ir.OpZExt && n.Op != ir.OpSExt:
		return values, false
	}
	var in [3][4]uint64
	for i, arg := range args {
		if in[i], ok = p.at(arg, depth-1); !ok {
			return values, false
		}
	}
	for i := range values {
		switch from := p.Type(args[0]); n.Op {
		case ir.OpSelect:
			values[i] = in[2-in[0][i]][i]
		case ir.OpZExt:
			values[i] = in[0][i]
		case ir.OpSExt:
			values[i] = uint64(ir.SignExtend(in[0][i], from.Bits())) & n.Type.Mask()
		case ir.OpICmp:
			if analysis.Region(n.Pred(), from.Bits(), in[1][i]).Contains(in[0][i]) {
				values[i] = 1
			}
		default:
			if values[i], ok = evaluate(n.Op, from, in[0][i], in[1][i]); !ok {
				return values, false
			}
		}
	}
	return values, true
}

// combinePair writes an expression of two booleans that has two values as logic and a select.
func (c *Combiner) combinePair(v ir.Value) ir.Value {
	p := pair{Combiner: c}
	values, ok := p.at(v, maxTrialDepth)
	a, b := p.inputs[0], p.inputs[1]
	if !ok || b == ir.NoValue || !analysis.PoisonImplies(c.Func, a, v) || !analysis.PoisonImplies(c.Func, b, v) {
		return ir.NoValue
	}
	low, high := min(values[0], values[1], values[2], values[3]), max(values[0], values[1], values[2], values[3])
	var table truthTable
	for i, value := range values {
		if value != low && value != high {
			return ir.NoValue
		} else if value != low {
			table |= 0x1111111111111111 << i
		}
	}
	l := logic{Combiner: c, inputs: [len(inputTables)]ir.Value{a, b}, uses: [len(inputTables)]int{1, 1}, numInputs: 2, t: c.Type(a)}
	condition := l.planFormula(table)
	if condition == ir.NoValue {
		return ir.NoValue
	}
	return c.fireIfShorter("truth-table", c.planSelect(condition, c.Const(c.Type(v), high), c.Const(c.Type(v), low)))
}

// bitsAt returns v, made by logic from constants and one variable, where that is zero and where it is all ones.
func (c *Combiner) bitsAt(v ir.Value, variable *ir.Value, depth int) (zero, ones truthTable, ok bool) {
	n := c.Node(v)
	if n.Op == ir.OpConst {
		return truthTable(n.Aux), truthTable(n.Aux), true
	}
	if v != *variable && n.Op.IsLogic() && depth > 0 {
		saved := *variable
		a, b, okLeft := c.bitsAt(c.Arg(v, 0), variable, depth-1)
		if x, y, okRight := c.bitsAt(c.Arg(v, 1), variable, depth-1); okLeft && okRight {
			return a.with(n.Op, x), b.with(n.Op, y), true
		}
		*variable = saved
	}
	if *variable == ir.NoValue {
		*variable = v
	}
	return 0, truthTable(n.Type.Mask()), *variable == v
}

// combineMasks writes logic on one variable and constants as at most two operations: each bit is kept, flipped or fixed.
func (c *Combiner) combineMasks(v ir.Value) ir.Value {
	t, x := c.Type(v), ir.NoValue
	if !isNarrow(t) || !c.Op(c.Arg(v, 0)).IsLogic() && !c.Op(c.Arg(v, 1)).IsLogic() {
		return ir.NoValue
	}
	zero, ones, _ := c.bitsAt(v, &x, maxTrialDepth+1)
	if x == v || x == ir.NoValue {
		return ir.NoValue
	}
	flipped, kept := uint64(zero), uint64(zero^ones)
	if flipped == ^kept&t.Mask() {
		return c.fireIfShorter("logic-constants", c.planWith(ir.OpOr, x, flipped))
	}
	return c.fireIfShorter("logic-constants", c.planWith(ir.OpXor, c.planWith(ir.OpAnd, x, kept), flipped))
}
