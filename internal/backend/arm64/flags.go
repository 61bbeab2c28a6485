package arm64

import (
	"slices"

	"github.com/gollc/gollc/internal/backend/arm64/isa"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/mc"
)

// Usually whatever reads the flags brings its own tests. But if earlier arithmetic in the block can set them,
// and nothing in between disturbs them, it brings none. Selection meets the reader first, and leaves a note.

// flagSource is a node whose instruction can set the flags so that they answer a question.
type flagSource struct {
	node, reader ir.Value
	holds        isa.Cond
	withCarry    bool // it is (x + y) + c or (x - y) - c, and the flags must be those of all three
}

// flagSourceOf returns a source for the i1 v whose flags can last until the current node.
func (g *generator) flagSourceOf(v ir.Value) (s flagSource, ok bool) {
	switch n := g.Node(v); n.Op {
	case ir.OpICmp:
		s = g.sourceOfComparison(v)
	case ir.OpSAddO, ir.OpSSubO:
		s = flagSource{node: g.findArithmetic(either(n.Op == ir.OpSAddO, ir.OpAdd, ir.OpSub), g.Arg(v, 0), g.Arg(v, 1)), holds: isa.VS}
	case ir.OpOr, ir.OpXor:
		if s = g.sourceOfCarries(g.Arg(v, 0), g.Arg(v, 1)); s.node == ir.NoValue {
			s = g.sourceOfCarries(g.Arg(v, 1), g.Arg(v, 0))
		}
	}
	return s, s.node != ir.NoValue && g.keepsFlags(s.node, v)
}

func (g *generator) sourceOfComparison(v ir.Value) flagSource {
	p, x, y := g.Node(v).Pred(), g.Arg(v, 0), g.Arg(v, 1)
	if g.links[v].early {
		return flagSource{node: v, holds: condOf[p]}
	}
	if sum, term, order, ok := g.belowOf(v); ok && order == order.Unsigned() && g.Op(sum) == ir.OpAdd && slices.Contains(g.Args(sum), term) {
		return flagSource{node: sum, holds: either(order == ir.ULT, isa.HS, isa.LO)}
	}
	c, isConstant := g.ConstInt(y)
	switch op := g.Op(x); {
	case !isConstant:
		if difference := g.findArithmetic(ir.OpSub, y, x); difference != ir.NoValue {
			return flagSource{node: difference, holds: condOf[p.Swapped()]}
		}
		return flagSource{node: g.findArithmetic(ir.OpSub, x, y), holds: condOf[p]}
	case op != ir.OpAdd && op != ir.OpSub && (op != ir.OpAnd || g.HasOneUse(x)):
	case c == 0 && (p.IsEquality() || op == ir.OpAnd && p.IsSigned()):
		return flagSource{node: x, holds: condOf[p]}
	}
	// x - c sets the flags as the comparison does, and x < c is also x <= c-1.
	for range either(p.IsEquality(), 1, 2) {
		if c != 0 && (isa.IsAddend(c) || isa.IsAddend(-c)) {
			sum := g.findArithmetic(ir.OpAdd, x, g.SignedConst(g.Type(x), -c))
			if sum != ir.NoValue && (g.Needed(sum) || slices.Contains(g.Args(g.Current()), sum)) {
				return flagSource{node: sum, holds: condOf[p]}
			}
			p, c = neighbouringBound(p, c)
		}
	}
	return flagSource{}
}

// sourceOfCarries recognises the carries of x + y and of that plus a bit, or the borrows of the differences.
func (g *generator) sourceOfCarries(first, second ir.Value) flagSource {
	a, b, p, isOrder := g.belowOf(first)
	c, d, q, ok := g.belowOf(second)
	switch {
	case !isOrder || !ok || p != ir.ULT || q != ir.ULT:
	case g.Op(a) == ir.OpAdd && g.Op(c) == ir.OpAdd && slices.Contains(g.Args(a), b) && slices.Contains(g.Args(c), d):
		if i := slices.Index(g.Args(c), a); i >= 0 && g.isBit(g.Arg(c, 1-i)) {
			g.SetArgs(c, a, g.Arg(c, 1-i)) // the carry last, as in a difference
			return flagSource{node: c, holds: isa.HS, withCarry: true}
		}
	case g.Op(c) == ir.OpSub && g.Arg(c, 0) == a && g.Arg(c, 1) == b && g.isBit(d):
		return flagSource{node: g.findArithmetic(ir.OpSub, c, d), holds: isa.LO, withCarry: true}
	}
	return flagSource{}
}

// findArithmetic returns the node `op x, y` in the current block, or NoValue.
func (g *generator) findArithmetic(op ir.Op, x, y ir.Value) ir.Value {
	const maxUsers = 8
	if !g.IsConstant(x) && g.NumUses(x) <= maxUsers {
		for user, i := range g.Uses(x) {
			if n := g.Node(user); n.Op == op && n.Block == g.Node(g.Current()).Block && (i == 0 || op == ir.OpAdd) && g.Arg(user, 1-i) == y {
				return user
			}
		}
	}
	return ir.NoValue
}

// keepsFlags reports whether source comes shortly before the current node, and nothing between them will need a test.
func (g *generator) keepsFlags(source, question ir.Value) bool {
	const maxDistance = 24
	isTruth := func(v ir.Value) bool {
		return !g.IsConstant(v) && (g.Type(v) == ir.I1 || g.Op(v).IsCast() && g.Type(g.Arg(v, 0)) == ir.I1)
	}
	// An i1 that is not needed by now never will be, unless the reader has more than its question.
	args := g.Args(g.Current())
	if !g.Optimize || g.Node(source).Block != g.Node(g.Current()).Block || g.links[source].paired || g.IsConstant(g.Arg(source, 0)) ||
		question != g.Current() && slices.ContainsFunc(args[slices.IndexFunc(args, isTruth)+1:], isTruth) {
		return false
	}
	v := g.Prev(g.Current())
	for distance := 0; v != source; v, distance = g.Prev(v), distance+1 {
		if v == ir.NoValue || distance == maxDistance {
			return false
		}
		switch op := g.Op(v); {
		case isTruth(v):
			if !op.IsPure() || g.Needed(v) {
				return false
			}
		case op.IsBinary(), op.IsCast(), op == ir.OpLoad, op == ir.OpStore, op == ir.OpMulHiU, op == ir.OpMulHiS, op == ir.OpSExtInReg,
			op == ir.OpFShl, op == ir.OpFShr, op == ir.OpFMA:
			if slices.ContainsFunc(g.Args(v), isTruth) {
				return false
			}
		default:
			return false
		}
	}
	return true
}

// awaitFlags has a source set the flags for the current node, which then needs no tests.
func (g *generator) awaitFlags(s flagSource) {
	g.Reg(s.node)
	s.reader = g.Current()
	g.flags, g.tests = s, g.tests[:0]
}

// selectFlagSource selects the node whose flags a later one waits for.
func (g *generator) selectFlagSource(v ir.Value) {
	op, x, y, withCarry := g.Op(v), g.Arg(v, 0), g.Arg(v, 1), g.flags.withCarry
	g.flags = flagSource{}
	switch {
	case withCarry:
		g.emitWithCarry(either(op == ir.OpAdd, isa.ADCS, isa.SBCS), v, g.Arg(x, 0), g.Arg(x, 1), y)
		return
	case (op == ir.OpAdd || op == ir.OpSub) && g.hasCarry(y, op):
		g.emitWithCarry(either(op == ir.OpAdd, isa.ADCS, isa.SBCS), v, x, g.Zero(g.Type(v)), y)
		return
	case op == ir.OpAnd:
		g.startBitTest(v)
	case op == ir.OpAdd && !g.IsConstant(y) && g.isModified(x):
		g.subtract(y, x, true)
	default:
		g.subtract(x, y, op == ir.OpAdd)
	}
	row := mc.Opcode(g.tests[0].Imm)
	if op == ir.OpICmp {
		g.emit(row, g.tests[1:]...)
		return
	}
	switch row {
	case isa.TST:
		row = isa.ANDS
	case isa.CMP:
		row = isa.SUBS
	case isa.CMN:
		row = isa.ADDS
	}
	g.compute(row, g.def(v).HintedBy(1), g.tests[len(g.tests)-2:]...)
}

// testBeforeStep has a loop compare the old value of a counter before it takes its step, so that one register does for both.
func (g *generator) testBeforeStep(branch ir.Value) {
	test, block := g.Arg(branch, 0), g.Node(branch).Block
	if g.Op(test) != ir.OpICmp || !g.HasOneUse(test) || g.Node(test).Block != block {
		return
	}
	counter, limit := g.Arg(test, 0), g.Arg(test, 1)
	if g.Op(counter) == ir.OpTrunc {
		counter = g.Arg(counter, 0)
	}
	if g.Op(counter) != ir.OpPhi || len(g.Args(counter)) > 2 || g.Node(limit).Block == block && g.Op(limit) != ir.OpPhi {
		return
	}
	for _, step := range g.Args(counter) {
		if g.Op(step) == ir.OpAdd && g.Arg(step, 0) == counter && g.Node(step).Block == block && !g.links[step].paired &&
			!g.isUsedWithin(step, block) && g.allow("test-before-step", test) {
			g.moveBefore(test, branch)
			g.moveBefore(step, branch)
			g.links[test].early = true
		}
	}
}

// isUsedWithin reports whether more than phis use v in a block, or perhaps do.
func (g *generator) isUsedWithin(v ir.Value, block ir.Block) bool {
	const maxUsers = 8
	if g.NumUses(v) > maxUsers {
		return true
	}
	for user := range g.Uses(v) {
		if g.Node(user).Block == block && g.Op(user) != ir.OpPhi {
			return true
		}
	}
	return false
}
