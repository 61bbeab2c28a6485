// Package match applies rules, which tools/rulegen has turned into a [Table] of a few dozen bytes each.
//
// An [index] for each opcode leaves few rules to be tried on a node, so the cost of one that nothing
// matches hardly grows with the number of rules.
package match

import (
	"math/bits"
	"sync/atomic"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/rewrite"
)

// Table is the rules of a package, in the order in which they are tried.
type Table struct {
	Ops   []ir.Op // the code refers to opcodes by their positions here
	Tests []func(*rewrite.Engine, ir.Value) bool
	Rules []Rule

	indexes [ir.FirstTargetOp]atomic.Pointer[index] // made on first use
}

// Rule is one encoded rule.
type Rule struct {
	Name rewrite.Name
	Code string
}

// Simplify returns an existing value or a constant that may stand for an operation like n on args, or
// NoValue. No such instruction need exist, and nothing fires. A constant operand belongs on the right.
func (t *Table) Simplify(e *rewrite.Engine, n *ir.Node, args []ir.Value) ir.Value {
	return t.Apply(e, n, args, ir.NoValue)
}

// Apply answers like a [rewrite.Visitor], with the first rule that fits v, whose node and operands are given.
func (t *Table) Apply(e *rewrite.Engine, n *ir.Node, args []ir.Value, v ir.Value) ir.Value {
	x := t.indexes[n.Op].Load()
	if x == nil {
		x = t.newIndex(n.Op)
		t.indexes[n.Op].Store(x)
	}
	if x.words == 0 {
		return ir.NoValue
	}
	first, second, third := x.setFor[0][keyOf(e.Node(args[0]))], x.setFor[1][0], x.setFor[2][0]
	if len(args) > 1 {
		second = x.setFor[1][keyOf(e.Node(args[1]))]
		if len(args) > 2 {
			third = x.setFor[2][keyOf(e.Node(args[2]))]
		} else if compares(n.Op) {
			third = x.setFor[2][n.Pred()]
		}
	}
	for w := range x.words {
		if x.sets[first+w]&x.sets[second+w]&x.sets[third+w] != 0 {
			return t.sift(e, n, args, v, x, [...]uint32{first, second, third})
		}
	}
	return ir.NoValue
}

func (t *Table) sift(e *rewrite.Engine, n *ir.Node, args []ir.Value, v ir.Value, x *index, sets [3]uint32) ir.Value {
	lacks := ^featuresOf(e, n, args, v)
	for w := range x.words {
		for candidates := x.sets[sets[0]+w] & x.sets[sets[1]+w] & x.sets[sets[2]+w]; candidates != 0; candidates &= candidates - 1 {
			if entry := &x.entries[64*int(w)+bits.TrailingZeros64(candidates)]; entry.needs&lacks == 0 {
				if result := t.try(e, n, args, v, entry); result != ir.NoValue {
					return result
				}
			}
		}
	}
	return ir.NoValue
}

func (t *Table) try(e *rewrite.Engine, n *ir.Node, args []ir.Value, v ir.Value, entry *entry) ir.Value {
	m := matcher{Engine: e, table: t, root: n, rootArgs: args}
	m.values[0] = v
	if m.fits(entry.rule, entry.turned) && (v == ir.NoValue || e.Fire(entry.rule.Name)) {
		return m.build()
	}
	return ir.NoValue
}
