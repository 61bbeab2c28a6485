package build

import (
	"slices"

	"github.com/gollc/gollc/internal/ir"
)

// phi is a phi whose arguments are still in the order of its labels, which start at an index of
// Builder.incoming.
type phi struct {
	value ir.Value
	start int
}

// Phi adds a phi with an argument for each label.
func (b *Builder) Phi(t ir.Type, flags ir.Flags, args []ir.Value, labels []ir.Block) ir.Value {
	if last := b.Block(b.At).Last; last != ir.NoValue && b.Op(last) != ir.OpPhi {
		b.fail("a phi must come before the other instructions of its block")
	}
	v := b.Instr(ir.OpPhi, t, 0, flags, args...)
	b.phis = append(b.phis, phi{v, len(b.incoming)})
	b.incoming = append(b.incoming, labels...)
	return v
}

// edgeMatcher pairs a phi's labels with the edges into its block in linear time.
type edgeMatcher struct {
	first []uint32 // by predecessor: 1 + the index of its first unmatched edge; all 0 between phis
	next  []uint32 // by edge: likewise for the next edge from the same block
	order []uint32 // the result: the index of each label's edge
	preds []ir.Edge
	args  []ir.Value
}

// matchPhis orders each block's predecessors as its first phi lists them, and the arguments of
// its other phis to match.
func (b *Builder) matchPhis() {
	m := &b.edges
	m.first = ir.Cleared(m.first, b.NumBlocks())
	for _, phi := range b.phis {
		b.Origin = b.Node(phi.value).Origin
		block, args := b.Block(b.Node(phi.value).Block), b.Args(phi.value)
		b.matchEdges(block.Preds, b.incoming[phi.start:][:len(args)], args)
		switch {
		case slices.IsSorted(m.order):
		case block.First == phi.value:
			m.preds = append(m.preds[:0], block.Preds...)
			for i, from := range m.order {
				e := m.preds[from]
				block.Preds[i], b.Block(e.Block).Succs[e.Index].Index = e, uint32(i)
			}
		default:
			m.args = append(m.args[:0], args...)
			for i, to := range m.order {
				m.args[to] = args[i]
			}
			b.SetArgs(phi.value, m.args...)
		}
	}
}

func (b *Builder) matchEdges(preds []ir.Edge, labels []ir.Block, args []ir.Value) {
	m := &b.edges
	m.next, m.order = ir.Extended(m.next, len(preds)), m.order[:0]
	m.args = ir.Cleared(m.args, len(preds)) // by edge: what an earlier edge from its block brings
	for i := len(preds) - 1; i >= 0; i-- {
		first := &m.first[preds[i].Block]
		m.next[i], *first = *first, uint32(i+1)
	}
	for i, label := range labels {
		if m.first[label] == 0 {
			b.fail("entry %d of this phi names a block that does not branch here, or names it too often", i+1)
		}
		edge := m.first[label] - 1
		if earlier := m.args[edge]; earlier != ir.NoValue && earlier != args[i] && !b.bothCompound(earlier, args[i]) {
			b.fail("entry %d of this phi gives a second, different value for the same block", i+1)
		}
		m.first[label] = m.next[edge]
		if m.next[edge] != 0 {
			m.args[m.next[edge]-1] = args[i]
		}
		m.order = append(m.order, edge)
	}
	if len(labels) != len(preds) {
		b.fail("this phi has entries for %d of the %d branches to its block", len(labels), len(preds))
	}
}

// bothCompound reports whether x and y are constants that may be equal though their handles differ.
func (b *Builder) bothCompound(x, y ir.Value) bool {
	op := b.Op(x)
	return b.IsConstant(x) && b.IsConstant(y) && op == b.Op(y) &&
		(!op.IsLeafConstant() || op == ir.OpWideConst || op == ir.OpBytes)
}
