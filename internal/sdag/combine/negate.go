package combine

import "github.com/gollc/gollc/internal/ir"

// Negatable expressions: a pair of questions, "what does -v cost?" and "what is -v?", which must
// agree on every choice. Targets may override both.

// maxNegationDepth bounds how far below a node a negation may sink.
const maxNegationDepth = 6

// NegationCost asks the target what -v costs. Depth is 0 for the first question.
func (c *Combiner) NegationCost(v ir.Value, depth int) Cost {
	if c.Op(v) == ir.OpFNeg {
		return Cheaper // whatever else uses it
	}
	if depth > maxNegationDepth {
		return NotFree
	}
	return c.hooks.NegationCost(c, v, depth)
}

// Negate asks the target for -v, whose cost at this depth is not NotFree.
func (c *Combiner) Negate(v ir.Value, depth int) ir.Value {
	if c.Op(v) == ir.OpFNeg {
		return c.Arg(v, 0)
	}
	return c.hooks.Negate(c, v, depth)
}

// IgnoresSignedZeros reports whether the sign of a zero result of v is insignificant.
func (c *Combiner) IgnoresSignedZeros(v ir.Value) bool { return c.Node(v).Flags.Has(ir.NSZ) }

// GenericNegationCost is the answer for a target without an override.
func (c *Combiner) GenericNegationCost(v ir.Value, depth int) Cost {
	op := c.Op(v)
	if c.IsConstant(v) {
		if c.isNegatableConstant(v) {
			return Free
		}
		return NotFree
	}
	if !c.HasOneUse(v) {
		return NotFree // v would have to be computed as well
	}
	switch op {
	case ir.OpFAdd:
		if c.IgnoresSignedZeros(v) && c.Legal(ir.OpFSub, c.Type(v)) {
			_, cost := c.cheaperOperand(v, depth)
			return cost
		}
	case ir.OpFSub:
		if c.IgnoresSignedZeros(v) {
			if c.isFloatZero(c.Arg(v, 0)) {
				return Cheaper
			}
			return Free
		}
	case ir.OpFMul, ir.OpFDiv:
		_, cost := c.cheaperOperand(v, depth)
		return cost
	case ir.OpFMA:
		if c.IgnoresSignedZeros(v) {
			_, factor := c.cheaperOperand(v, depth)
			if addend := c.NegationCost(c.Arg(v, 2), depth+1); min(factor, addend) != NotFree {
				return max(factor, addend)
			}
		}
	case ir.OpFPExt, ir.OpFPTrunc, ir.OpSin:
		return c.NegationCost(c.Arg(v, 0), depth+1)
	case ir.OpResult:
		if call := c.Arg(v, 0); c.callsSin(call) {
			return c.NegationCost(c.Arg(call, 1), depth+1)
		}
	}
	return NotFree
}

// GenericNegate builds what GenericNegationCost priced.
func (c *Combiner) GenericNegate(v ir.Value, depth int) ir.Value {
	if c.IsConstant(v) {
		return c.negatedConstant(v)
	}
	op := c.Op(v)
	var buffer [3]ir.Value
	args := append(buffer[:0], c.Args(v)...)
	switch op {
	case ir.OpFAdd: // -(x + y)  =>  -x - y
		i, _ := c.cheaperOperand(v, depth)
		op, args[0], args[1] = ir.OpFSub, c.Negate(args[i], depth+1), args[1-i]
	case ir.OpFSub: // -(x - y)  =>  y - x
		if c.isFloatZero(args[0]) {
			return args[1]
		}
		args[0], args[1] = args[1], args[0]
	case ir.OpFMul, ir.OpFDiv: // -(x * y)  =>  -x * y
		i, _ := c.cheaperOperand(v, depth)
		args[i] = c.Negate(args[i], depth+1)
	case ir.OpFMA: // -(x * y + z)  =>  -x * y + -z
		i, _ := c.cheaperOperand(v, depth)
		args[i], args[2] = c.Negate(args[i], depth+1), c.Negate(args[2], depth+1)
	case ir.OpResult: // only v sees the result, so the call can change in place
		c.SetOperand(args[0], 1, c.Negate(c.Arg(args[0], 1), depth+1))
		return v
	default: // -f(x)  =>  f(-x)
		args[0] = c.Negate(args[0], depth+1)
	}
	return c.rebuild(v, op, c.Node(v).Aux, args...)
}

// absorbNegations is the combine for fneg, fadd, fsub, fmul, fdiv and the fused forms.
func (c *Combiner) absorbNegations(v ir.Value) ir.Value {
	n, x := *c.Node(v), c.Arg(v, 0)
	if n.Op == ir.OpFNeg {
		return c.sinkNegation(v)
	}
	y := c.Arg(v, 1)
	costX, costY := c.NegationCost(x, 0), c.NegationCost(y, 0)
	switch n.Op {
	case ir.OpFAdd: // x + y  =>  x - -y
		if costY != Cheaper {
			x, y, costY = y, x, costX
		}
		if costY == Cheaper && c.Legal(ir.OpFSub, n.Type) && c.Fire("negate-fadd") {
			return c.rebuild(v, ir.OpFSub, 0, x, c.Negate(y, 0))
		}
	case ir.OpFSub: // x - y  =>  x + -y
		if costY != NotFree && c.Legal(ir.OpFAdd, n.Type) && c.Fire("negate-fsub") {
			return c.rebuild(v, ir.OpFAdd, 0, x, c.Negate(y, 0))
		}
	default: // x * y  =>  -x * -y
		if min(costX, costY) != NotFree && max(costX, costY) == Cheaper && c.Fire("negate-both") {
			c.SetOperand(v, 0, c.Negate(x, 0))
			c.SetOperand(v, 1, c.Negate(y, 0))
			return v
		}
	}
	return ir.NoValue
}

// sinkNegation turns fneg x into the negated form of x.
func (c *Combiner) sinkNegation(v ir.Value) ir.Value {
	x := c.Arg(v, 0)
	flags := c.Node(x).Flags
	if op := c.Op(x); c.HasOneUse(x) && (op == ir.OpFAdd || op == ir.OpFSub || op == ir.OpFMA) {
		c.Node(x).Flags |= c.Node(v).Flags & ir.NSZ // its only user's indifference will do
	}
	if c.NegationCost(x, 0) != NotFree && c.Fire("negate-fneg") {
		return c.Negate(x, 0)
	}
	c.Node(x).Flags = flags
	return c.Keep("negate-fneg", "negating the operand is not free")
}

// callsSin recognises what OpSin is legalised to on a target without it. The program's own calls
// name a global, not a symbol.
func (c *Combiner) callsSin(call ir.Value) bool {
	if c.Op(call) != ir.OpCall || c.Op(c.Arg(call, 0)) != ir.OpSymbol {
		return false
	}
	name := c.Text(c.Arg(call, 0))
	return name == "sin" || name == "sinf" || name == "sinl"
}

// rebuild makes a node that stands in for v: in its place, with its type, flags and origin.
func (c *Combiner) rebuild(v ir.Value, op ir.Op, aux uint64, args ...ir.Value) ir.Value {
	b := c.BuilderBefore(v)
	built := b.Emit(op, c.Type(v), aux, args...)
	c.Node(built).Flags = c.Node(v).Flags
	return built
}

// cheaperOperand says which of v's first two operands is better to negate, and at what cost.
func (c *Combiner) cheaperOperand(v ir.Value, depth int) (best int, cost Cost) {
	for i, arg := range c.Args(v)[:2] {
		if c.Op(v) == ir.OpFMul && c.isFloatTwo(arg) {
			continue // x * 2.0 becomes x + x, which needs no constant
		}
		if argCost := c.NegationCost(arg, depth+1); argCost > cost {
			best, cost = i, argCost
		}
	}
	return best, cost
}

func (c *Combiner) isNegatableConstant(v ir.Value) bool {
	if c.Op(v) == ir.OpAggregate {
		for _, lane := range c.Args(v) {
			if c.Op(lane) != ir.OpConst && !c.IsUndefined(lane) {
				return false
			}
		}
	} else if c.Op(v) != ir.OpConst {
		return false
	}
	return c.Type(v).Bits() <= 64
}

func (c *Combiner) negatedConstant(v ir.Value) ir.Value {
	switch n := c.Node(v); n.Op {
	case ir.OpConst:
		return c.Const(n.Type, n.Aux^1<<(n.Type.Bits()-1))
	case ir.OpAggregate:
		var buffer [16]ir.Value
		lanes := buffer[:0]
		for _, lane := range c.Args(v) {
			lanes = append(lanes, c.negatedConstant(lane))
		}
		return c.Aggregate(n.Type, lanes)
	}
	return v
}

func (c *Combiner) isFloatZero(v ir.Value) bool {
	bits, ok := c.ConstBits(v)
	return ok && (bits == 0 || bits == 1<<(c.Type(v).Bits()-1))
}

// isFloatTwo relies on 2.0 being the exponent's top bit alone in every format of up to 64 bits.
func (c *Combiner) isFloatTwo(v ir.Value) bool {
	bits, ok := c.ConstBits(v)
	return ok && bits != 0 && bits == 1<<(c.Type(v).Bits()-2)
}
