package instcombine

import (
	"math"
	"slices"
	"sync"

	"github.com/gollc/gollc/internal/analysis"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/rewrite"
)

// An expression of and, or, xor and not is known by its truth table. That shows whether a value at hand,
// or one operation on two of them, would do; and for three inputs, what the shortest formula is.

// truthTable has a bit for each combination of up to six inputs.
type truthTable uint64

var inputTables = [...]truthTable{
	0xaaaaaaaaaaaaaaaa, 0xcccccccccccccccc, 0xf0f0f0f0f0f0f0f0, 0xff00ff00ff00ff00, 0xffff0000ffff0000, 0xffffffff00000000,
}

func (t truthTable) with(op ir.Op, u truthTable) truthTable {
	switch op {
	case ir.OpAnd:
		return t & u
	case ir.OpOr:
		return t | u
	}
	return t ^ u
}

// formula is the last step of the shortest way to compute a function of three inputs, which is known by its table.
type formula struct {
	op          ir.Op // OpInvalid for an input or a constant
	left, right uint8
}

var shortestFormulas = sync.OnceValue(func() *[256]formula {
	var best [256]formula
	known := [256]bool{0: true, 0xff: true, 0xaa: true, 0xcc: true, 0xf0: true}
	bySize := [][]uint8{{0xaa, 0xcc, 0xf0, 0xff}}
	for size := 1; len(bySize[size-1]) > 0; size++ {
		var found []uint8
		for smaller := range (size + 1) / 2 {
			for _, left := range bySize[size-1-smaller] {
				for _, right := range bySize[smaller] {
					for op := ir.OpAnd; op <= ir.OpXor; op++ {
						if table := uint8(truthTable(left).with(op, truthTable(right))); !known[table] {
							known[table], best[table], found = true, formula{op, left, right}, append(found, table)
						}
					}
				}
			}
		}
		bySize = append(bySize, found)
	}
	return &best
})

// logic is an expression taken apart.
type logic struct {
	*Combiner
	t              ir.Type
	inputs         [len(inputTables)]ir.Value
	uses           [len(inputTables)]int
	parts          [16]ir.Value // the inputs and the operations
	tables         [16]truthTable
	numInputs      int
	numParts, nots int
	failed         bool
}

func (l *logic) read(v ir.Value, depth int, sharedToo bool) (table truthTable) {
	switch n := l.Node(v); {
	case l.IsZero(v):
		return 0
	case l.is(v, -1):
		l.nots++
		return math.MaxUint64
	case n.Op.IsLogic() && n.Block != ir.NoBlock && depth > 0 && (sharedToo || v == l.root || l.HasOneUse(v)):
		table = l.read(l.Arg(v, 0), depth-1, sharedToo).with(n.Op, l.read(l.Arg(v, 1), depth-1, sharedToo))
	default:
		table = l.input(v)
	}
	if v != l.root && l.numParts < len(l.parts) && !slices.Contains(l.parts[:l.numParts], v) {
		l.parts[l.numParts], l.tables[l.numParts] = v, table
		l.numParts++
	}
	return table
}

func (l *logic) input(v ir.Value) truthTable {
	for i, input := range l.inputs[:l.numInputs] {
		if rewrite.SameValue(l.Func, input, v) {
			l.uses[i]++
			return inputTables[i]
		} else if l.areOpposite(input, v) {
			l.uses[i]++
			return ^inputTables[i]
		}
	}
	if l.failed = l.failed || l.numInputs == len(l.inputs); l.failed {
		return 0
	}
	l.inputs[l.numInputs], l.uses[l.numInputs] = v, 1
	l.numInputs++
	return inputTables[l.numInputs-1]
}

// areOpposite reports whether two numbers or two comparisons differ in every bit.
func (c *Combiner) areOpposite(a, b ir.Value) bool {
	m, n := c.Node(a), c.Node(b)
	if m.Op != n.Op {
		return false
	}
	return m.Op == ir.OpConst && isNarrow(m.Type) && m.Aux^n.Aux == m.Type.Mask() ||
		(m.Op == ir.OpICmp || m.Op == ir.OpFCmp) && m.Pred() == n.Pred().Inverse() && slices.Equal(c.Args(a), c.Args(b))
}

// combineLogic looks for a shorter form of an expression of logic.
func (c *Combiner) combineLogic(v ir.Value) ir.Value {
	if !c.Op(c.Arg(v, 0)).IsLogic() && !c.Op(c.Arg(v, 1)).IsLogic() {
		return ir.NoValue
	}
	// Looking deep may find too many inputs, and looking into shared parts may not pay.
	var lastParts int
	for _, way := range [...]struct {
		depth     int
		sharedToo bool
	}{{5, true}, {5, false}, {3, true}, {2, true}} {
		l := logic{Combiner: c, t: c.Type(v)}
		table := l.read(v, way.depth, way.sharedToo)
		switch {
		case l.failed || l.numParts == lastParts:
			continue
		case l.nots < 2 && slices.Max(l.uses[:]) < 2: // each input is needed, and used once
			return ir.NoValue
		}
		if result := c.fireIfShorter("truth-table", l.planTable(table)); result != ir.NoValue {
			return result
		}
		lastParts = l.numParts
	}
	return ir.NoValue
}

func (l *logic) planTable(table truthTable) ir.Value {
	t, parts := l.t, l.parts[:l.numParts]
	if table == 0 || table == math.MaxUint64 {
		return l.SignedConst(t, int64(table))
	}
	best := l.planFormula(table)
	offer := func(v ir.Value) {
		if best == ir.NoValue || l.gain(v) >= l.gain(best) {
			best = v
		}
	}
	for i, a := range parts {
		switch l.tables[i] {
		case table:
			return a
		case ^table:
			offer(l.planNot(a))
		}
		for j, b := range parts[:i] {
			for op := ir.OpAnd; op <= ir.OpXor; op++ {
				if l.tables[i].with(op, l.tables[j]) == table {
					offer(l.planBinary(op, b, a))
				}
			}
		}
	}
	return best
}

// planFormula drafts the shortest formula for a table that depends on three inputs at most.
func (l *logic) planFormula(table truthTable) ir.Value {
	var buffer [len(inputTables)]int
	needed := buffer[:0]
	for i, input := range inputTables[:l.numInputs] {
		if table&input>>(1<<i) != table&^input {
			needed = append(needed, i)
		}
	}
	if len(needed) > 3 {
		return ir.NoValue
	}
	var small uint8
	for row := range 8 {
		position := 0
		for bit, input := range needed {
			position |= row >> bit & 1 << input
		}
		small |= uint8(table>>position&1) << row
	}
	spare := l.uses
	return l.planSteps(shortestFormulas(), small, needed, &spare)
}

func (l *logic) planSteps(formulas *[256]formula, table uint8, needed []int, spare *[len(inputTables)]int) ir.Value {
	if f := formulas[table]; f.op != ir.OpInvalid {
		left, right := l.planSteps(formulas, f.left, needed, spare), l.planSteps(formulas, f.right, needed, spare)
		if left == ir.NoValue || right == ir.NoValue {
			return ir.NoValue
		}
		return l.planBinary(f.op, left, right)
	}
	for bit, i := range needed {
		// Each use of an undef may see another value, so there must be no more of them.
		if table == uint8(inputTables[bit]) {
			if spare[i]--; spare[i] < 0 && !analysis.IsDefined(l.Func, l.inputs[i]) {
				return ir.NoValue
			}
			return l.inputs[i]
		}
	}
	if table != 0xff {
		return ir.NoValue
	}
	return l.SignedConst(l.t, -1)
}
