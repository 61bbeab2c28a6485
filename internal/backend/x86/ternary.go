package x86

import (
	"cmp"
	"slices"

	"github.com/gollc/gollc/internal/ir"
)

// The truth tables of vpternlog's three inputs, and of a choice by the first.
const firstBits, secondBits, thirdBits, chosenByFirst = 0xf0, 0xcc, 0xaa, 0xca

// logicTree is bitwise operations on at most three vectors.
type logicTree struct {
	g      *generator
	leaves []ir.Value
	inner  int // how many operations lie below the root
}

// operation returns the logic that v is, behind any bitcast, if only the tree needs it.
func (t *logicTree) operation(v ir.Value) (ir.Value, bool) {
	g := t.g
	v = g.behindBitcast(v)
	return v, g.Op(v).IsLogic() && !g.IsConstant(v) && g.Local(v)
}

func (t *logicTree) isOnes(v ir.Value) bool {
	n := t.g.Node(v)
	return n.Op == ir.OpConst && n.Aux == n.Type.Mask()
}

// withArgs returns the leaves with the arguments of an operation added.
func (t *logicTree) withArgs(leaves []ir.Value, v ir.Value) []ir.Value {
	for _, arg := range t.g.Args(v) {
		if !t.isOnes(arg) && !slices.Contains(leaves, arg) {
			leaves = append(leaves, arg)
		}
	}
	return leaves
}

// grow looks for the most operations that leave three leaves. On the way there may be a fourth.
func (t *logicTree) grow(leaves []ir.Value, inner int) {
	const maxInner = 4
	if len(leaves) <= 3 && inner >= t.inner {
		t.leaves, t.inner = leaves, inner
	}
	for i := 0; i < len(leaves) && len(leaves) <= 4 && inner < maxInner; i++ {
		if v, ok := t.operation(leaves[i]); ok {
			t.grow(t.withArgs(slices.Delete(slices.Clone(leaves), i, i+1), v), inner+1)
		}
	}
}

func (t *logicTree) truthTable(v ir.Value) uint8 {
	if i := slices.Index(t.leaves, v); i >= 0 {
		return [...]uint8{firstBits, secondBits, thirdBits}[i]
	}
	if t.isOnes(v) {
		return 0xff
	}
	v, _ = t.operation(v)
	x, y := t.truthTable(t.g.Arg(v, 0)), t.truthTable(t.g.Arg(v, 1))
	return [...]uint8{x & y, x | y, x ^ y}[t.g.Op(v)-ir.OpAnd]
}

// selectTernary selects several bitwise operations, or an inversion, as one vpternlog.
func (g *generator) selectTernary(v ir.Value) bool {
	t := g.Type(v)
	op, w := either(t.Bits() == 64, opVpternlogq, opVpternlogd), widthOf(t)
	tree := logicTree{g: g}
	tree.grow(tree.withArgs(nil, v), 0)
	if !g.offers(op, w) || len(tree.leaves) == 0 || len(tree.leaves) > 1 && tree.inner == 0 {
		return false
	}
	// The first is overwritten, so it is best the oldest, which a loop may carry. The last may be in memory.
	rank := func(leaf ir.Value) int {
		return either(g.readsAs(&instructions[op], 2, w, leaf), 2, int(bit(!g.HasOneUse(leaf) || g.IsConstant(leaf))))
	}
	slices.SortStableFunc(tree.leaves, func(a, b ir.Value) int { return cmp.Or(rank(a)-rank(b), cmp.Compare(a, b)) })
	table := imm(int64(tree.truthTable(v)))
	if tree.inner == 1 && len(tree.leaves) == 2 && (table.Imm == ^firstBits&secondBits || table.Imm == firstBits&^secondBits) {
		return false // vpandn overwrites nothing
	}
	if len(tree.leaves) == 3 {
		g.apply(op, w, g.Reg(v), tree.leaves, table)
	} else {
		last := g.use(tree.leaves[len(tree.leaves)-1])
		g.emit(op, w, g.Reg(v), g.use(tree.leaves[0]), last, last, table)
	}
	return true
}
