package arm64

import (
	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/rewrite"
)

// Before selection, nodes that one instruction can do together are moved next to each other: two
// accesses that make an ldp or stp, or an access and the addition that it can write back. The later
// node's link names the earlier.

// link is what selection knows about a node beyond the DAG.
type link struct {
	partner ir.Value // the access that this one pairs with
	advance ir.Value // the addition that this access can write back
	rank    uint32   // its position in its block, from 1
	needed  byteSet  // see neededBytes; 0 until it is known
	paired  bool
	crowded bool // an access near it has the same base
	done    bool // a later node's instruction has computed it
}

func (l link) isFree() bool { return !l.paired && l.advance == ir.NoValue }

func (g *generator) allow(name rewrite.Name, v ir.Value) bool {
	return g.control.Allow(name, &g.Func, v)
}

// reference is a recent access.
type reference struct {
	v, base ir.Value
	offset  int64
	size    int64
	store   bool
}

// lookBack bounds the number of accesses between the halves of a pair.
const lookBack = 12

func (g *generator) linkAccesses(b ir.Block) {
	recent, rank := g.recent[:0], uint32(0)
	for v := range g.Instrs(b) {
		rank++
		g.links[v].rank = rank
		n := g.Node(v)
		if n.Op.IsPure() {
			if n.Op == ir.OpAdd || n.Op == ir.OpOr {
				g.foldSlotOffset(v)
			}
			continue
		}
		if n.Op != ir.OpLoad && n.Op != ir.OpStore || !n.Mem().IsSimple() {
			recent = recent[:0]
			continue
		}
		base, offset := g.split(g.addressOf(v))
		current := reference{v, base, offset, int64(n.Mem().Size()), n.Op == ir.OpStore}
		recent = append(recent, current)
		g.findPartner(recent[max(0, len(recent)-1-lookBack):])
	}
	g.recent = recent
	for v := g.Terminator(b); v != ir.NoValue; v = g.Prev(v) {
		if op := g.Op(v); (op == ir.OpLoad || op == ir.OpStore) && !g.links[v].paired {
			g.findAdvance(v)
		}
	}
}

// foldSlotOffset makes an address within a slot a constant, which need not be kept in a register.
func (g *generator) foldSlotOffset(v ir.Value) {
	if x := g.Arg(v, 0); g.Op(x) == ir.OpConst {
		g.SetArgs(v, g.Arg(v, 1), x)
	}
	if base, offset := g.split(v); g.Op(base) == ir.OpSlot && g.allow("fold-slot-offset", v) {
		g.ReplaceUses(v, g.Leaf(leafInSlot, ir.I64, g.Node(base).Aux|uint64(offset)<<32))
		g.Erase(v)
	}
}

// findPartner pairs the last of the recent accesses with an earlier one. A load moves up and a store
// moves down, since that is where their registers are free to be.
func (g *generator) findPartner(recent []reference) {
	last := len(recent) - 1
	current := recent[last]
	for i := last - 1; i >= 0; i-- {
		earlier := recent[i]
		if earlier.base != current.base {
			continue
		}
		g.links[earlier.v].crowded, g.links[current.v].crowded = true, true
		if !g.pairs(earlier, current) || !g.passes(either(current.store, earlier, current), recent[i+1:last]) ||
			!g.allow("pair-accesses", current.v) {
			continue
		}
		if current.store {
			g.moveBefore(earlier.v, current.v)
			copy(recent[i:], recent[i+1:last])
			recent[last-1] = earlier
		} else {
			g.moveBefore(current.v, g.Next(earlier.v))
			g.links[current.v].rank = g.links[earlier.v].rank
			copy(recent[i+2:], recent[i+1:last])
			recent[i+1] = current
		}
		g.links[current.v].partner, g.links[current.v].paired, g.links[earlier.v].paired = earlier.v, true, true
		return
	}
}

func (g *generator) moveBefore(v, at ir.Value) {
	if v != at {
		g.Unlink(v)
		g.Insert(v, g.Node(at).Block, at)
		g.links[v].rank = g.links[at].rank
	}
}

func (g *generator) pairs(x, y reference) bool {
	if x.store != y.store || x.size != y.size || x.size < 4 || max(x.offset-y.offset, y.offset-x.offset) != x.size || g.links[x.v].paired {
		return false
	}
	a, b := accessOf(g.Node(x.v).Mem()), accessOf(g.Node(y.v).Mem())
	if !a.pairReaches(min(x.offset, y.offset)) && g.Op(x.base) != ir.OpSlot {
		return false
	}
	if x.store {
		first, second := g.storedFrom(g.Arg(x.v, 0), a.size()), g.storedFrom(g.Arg(y.v, 0), a.size())
		return (classOf(g.Type(first)) == classGeneral) == (classOf(g.Type(second)) == classGeneral)
	}
	return a == b && a.shape(g.Type(x.v)) == b.shape(g.Type(y.v))
}

// passes reports whether an access may move past the others.
func (g *generator) passes(moved reference, others []reference) bool {
	for _, other := range others {
		switch {
		case !moved.store && !other.store:
		case moved.base == other.base:
			if moved.offset < other.offset+other.size && other.offset < moved.offset+moved.size {
				return false
			}
		case !g.areDistinctObjects(moved.base, other.base):
			return false
		}
	}
	return true
}

// areDistinctObjects reports whether two different bases cannot reach the same memory.
func (g *generator) areDistinctObjects(x, y ir.Value) bool {
	if g.Op(x) != ir.OpSlot {
		x, y = y, x
	}
	return g.Op(x) == ir.OpSlot && (g.Op(y) == ir.OpSlot || g.Op(y) == ir.OpGlobal || g.Op(y) == ir.OpParam)
}

func (g *generator) selectPair(op mir.Opcode, v, partner ir.Value, own, other mir.Operand) {
	base, offset := g.split(g.addressOf(v))
	if _, partnerOffset := g.split(g.addressOf(partner)); partnerOffset < offset {
		offset, own, other = partnerOffset, other, own
	}
	from, at := g.baseAndOffset(base, offset)
	g.Emit(op, uint64(accessOf(g.Node(v).Mem())), own, other, from, at)
	g.links[partner].done = true
}

// findAdvance looks for an addition that the access v can write back: its own address, or its
// address plus a step.
func (g *generator) findAdvance(v ir.Value) {
	const maxUses = 8
	address := g.addressOf(v)
	if g.Node(v).Mem().Ordering() != ir.NotAtomic || g.IsConstant(address) || g.NumUses(address) > maxUses {
		return
	}
	advance := address
	if !g.canAdvance(v, advance) {
		advance = ir.NoValue
		for user := range g.Uses(address) {
			if g.Op(user) == ir.OpAdd && g.Arg(user, 0) == address && g.canAdvance(v, user) {
				advance = user
			}
		}
	}
	if advance != ir.NoValue && g.allow("write-back", v) {
		g.moveBefore(advance, v)
		g.links[v].advance, g.links[advance].paired = advance, true
	}
}

// canAdvance reports whether the addition can happen at the access v, to some gain: its result is
// needed later, in a register, and its input is not.
func (g *generator) canAdvance(v, advance ir.Value) bool {
	const maxUses = 8
	block, rank := g.Node(v).Block, g.links[v].rank
	base, step, ok := g.withConstant(advance, ir.OpAdd)
	if !ok || !isUnscaled(int64(step)) || g.IsConstant(base) || g.Node(advance).Block != block || g.links[advance].paired ||
		g.NumUses(advance) > maxUses || g.NumUses(base) > maxUses {
		return false
	}
	wanted := false
	for user, i := range g.Uses(advance) {
		n := g.Node(user)
		if n.Op != ir.OpPhi && n.Block == block && g.links[user].rank <= rank && (user != v || n.Op == ir.OpStore && i == 0) {
			return false
		}
		wanted = wanted || n.Op != ir.OpLoad && (n.Op != ir.OpStore || i == 0)
	}
	for user := range g.Uses(base) {
		n := g.Node(user)
		later := n.Block == block && g.links[user].rank > rank || n.Block != block && g.Node(base).Block == block
		if user != advance && later {
			return false
		}
	}
	return wanted && (g.Op(base) == ir.OpPhi || g.LoopDepth(g.Node(base).Block) >= g.LoopDepth(block))
}

// writeBack selects an access that also advances its base.
func (g *generator) writeBack(op mir.Opcode, v ir.Value, data mir.Operand) bool {
	advance := g.links[v].advance
	if advance == ir.NoValue || !g.Needed(advance) {
		return false
	}
	a := accessOf(g.Node(v).Mem()) | either(g.addressOf(v) == advance, preIndexed, postIndexed)
	step, _ := g.ConstInt(g.Arg(advance, 1))
	written := g.Def(advance).TiedTo(1)
	if op == opStore {
		written = written.With(mir.Early) // the base may not also be the value
	}
	g.Emit(op, uint64(a), data, g.use(g.Arg(advance, 0)), mir.Imm(step), written)
	g.links[advance].done = true
	return true
}
