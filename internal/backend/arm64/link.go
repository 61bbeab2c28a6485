package arm64

import (
	"slices"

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
	early   bool // it is a comparison that sets the flags where it stands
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
	recent, rank, previous := g.recent[:0], uint32(0), reference{}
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
		if n.Op != ir.OpLoad && n.Op != ir.OpStore {
			recent = recent[:0]
			continue
		}
		base, offset := g.split(g.addressOf(v))
		if base == previous.base {
			g.links[previous.v].crowded, g.links[v].crowded = true, true
		}
		previous = (reference{v: v, base: base})
		if !n.Mem().IsSimple() {
			recent = recent[:0]
			continue
		}
		current := reference{v, base, offset, int64(n.Mem().Size()), n.Op == ir.OpStore}
		recent = append(recent, current)
		g.findPartner(recent[max(0, len(recent)-1-lookBack):])
	}
	g.recent = recent
	for v := g.Terminator(b); v != ir.NoValue; v = g.Prev(v) {
		if op := g.Op(v); (op == ir.OpLoad || op == ir.OpStore) && (!g.links[v].paired || g.links[v].partner != ir.NoValue) {
			g.findAdvance(v)
		}
	}
	if last := g.Terminator(b); g.Op(last) == ir.OpCondBr {
		g.testBeforeStep(last)
	} else if g.Op(last) == ir.OpRet && len(g.Args(last)) == 1 {
		g.finishLast(last)
	}
}

// finishLast puts off the last steps towards a result, so that the first parameter can stay in its register until then.
func (g *generator) finishLast(user ir.Value) {
	const maxSteps = 4
	for range maxSteps {
		v := g.Arg(user, 0)
		if op := g.Op(v); !op.IsCast() && (!op.IsBinary() || !g.IsConstant(g.Arg(v, 1))) || !g.HasOneUse(v) ||
			g.Node(v).Block != g.Node(user).Block || g.links[v].paired || g.Op(g.Arg(v, 0)) == ir.OpLoad {
			return
		}
		g.moveBefore(v, user)
		user = v
	}
}

// shareFarBases has the offsets from one pointer that no access reaches start from one nearer pointer.
func (g *generator) shareFarBases() {
	const maxUsers = 64
	// pageOf returns the part of an offset that an add can encode, if the rest needs a second instruction.
	pageOf := func(v ir.Value) int64 {
		c, ok := g.constantArg(v, 1)
		return either(ok && g.Type(v) == ir.I64 && c >= 4*pageSize && c < 1<<24, int64(c)&^(pageSize-1), 0)
	}
	for v := range ir.Value(g.NumValues()) {
		if g.Op(v) != ir.OpAdd || g.NumUses(v) == 0 || pageOf(v) == 0 {
			continue
		}
		base, page := g.Arg(v, 0), pageOf(v)
		if op := g.Op(base); g.NumUses(base) > maxUsers || op != ir.OpParam && op != ir.OpLoad {
			continue
		}
		g.sharers = g.sharers[:0]
		for user := range g.Uses(base) {
			if g.Op(user) == ir.OpAdd && pageOf(user) == page {
				g.sharers = append(g.sharers, user)
			}
		}
		if len(g.sharers) < 2 || !g.allow("share-far-base", v) {
			continue
		}
		b := g.BuilderBefore(either(g.Op(base) == ir.OpParam, g.Block(g.Entry()).First, g.Next(base)))
		near := b.Apply(ir.OpAdd, base, g.SignedConst(ir.I64, page))
		for _, user := range g.sharers {
			offset, _ := g.ConstInt(g.Arg(user, 1))
			g.SetArgs(user, near, g.SignedConst(ir.I64, offset-page))
			if offset == page {
				g.ReplaceUses(user, near)
				g.Erase(user)
			}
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
	x, y = g.objectOf(x), g.objectOf(y)
	isAlone := func(v ir.Value) bool {
		n := g.Node(v)
		return n.Op == ir.OpSlot || n.Op == ir.OpParam && g.Own.Params[g.Own.Args[n.Aux].Param].Attrs.Has(ir.AttrNoAlias)
	}
	return x != y && x != ir.NoValue && y != ir.NoValue && (isAlone(x) || isAlone(y) || g.Op(x) == ir.OpGlobal && g.Op(y) == ir.OpGlobal)
}

// objectOf returns the slot, variable or pointer parameter that an address has come from by constant steps, or NoValue.
func (g *generator) objectOf(v ir.Value) ir.Value {
	const maxSteps = 4
	for range maxSteps {
		switch v, _ = g.split(v); g.Op(v) {
		case ir.OpSlot:
			return v
		case ir.OpParam:
			return either(g.Own.Params[g.Own.Args[g.Node(v).Aux].Param].Type.IsPtr(), v, ir.NoValue)
		case ir.OpGlobal:
			global, _ := g.GlobalRef(v)
			return either(global.Kind == ir.GlobalVariable, v, ir.NoValue)
		case ir.OpPhi:
			args := g.Args(v)
			step := slices.IndexFunc(args, func(arg ir.Value) bool {
				base, _ := g.split(arg)
				return base == v
			})
			if len(args) != 2 || step < 0 {
				return ir.NoValue
			}
			v = args[1-step]
		}
	}
	return ir.NoValue
}

// lowerAddress returns the address of an access, or of the pair that it ends.
func (g *generator) lowerAddress(v ir.Value) ir.Value {
	own := g.addressOf(v)
	if partner := g.links[v].partner; partner != ir.NoValue {
		_, offset := g.split(own)
		if _, other := g.split(g.addressOf(partner)); other < offset {
			return g.addressOf(partner)
		}
	}
	return own
}

func (g *generator) selectPair(op mir.Opcode, v, partner ir.Value, own, other mir.Operand) {
	address := g.lowerAddress(v)
	if address != g.addressOf(v) {
		own, other = other, own
	}
	g.links[partner].done = true
	if !g.writeBack(op, v, own, other) {
		from, at := g.baseAndOffset(g.split(address))
		g.Emit(op, uint64(accessOf(g.Node(v).Mem())), own, other, from, at)
	}
}

// findAdvance looks for an addition that the access v can write back: its own address, or its
// address plus a step.
func (g *generator) findAdvance(v ir.Value) {
	const maxUses = 8
	address := g.lowerAddress(v)
	if g.Node(v).Mem().Ordering() != ir.NotAtomic || g.IsConstant(address) || g.NumUses(address) > maxUses {
		return
	}
	if user := g.FirstUser(v); g.Op(v) == ir.OpLoad && g.HasOneUse(v) && !g.links[v].paired && g.Op(address) != ir.OpAdd &&
		(g.Op(user) == ir.OpSplat || g.Op(user) == ir.OpInsertElement && !g.IsConstant(g.Arg(user, 0))) {
		return // it will be an ld1 or ld1r, for which the fuser does this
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
	partner, fits := g.links[v].partner, isUnscaled(int64(step))
	if partner != ir.NoValue {
		fits = accessOf(g.Node(v).Mem()).pairReaches(int64(step))
	}
	if !ok || !fits || g.IsConstant(base) || g.Node(advance).Block != block || g.links[advance].paired ||
		g.NumUses(advance) > maxUses || g.NumUses(base) > maxUses {
		return false
	}
	if g.Node(base).Block == block && g.links[base].rank > rank { // a load that moved up to its partner left its address behind
		return false
	}
	wanted := false
	for user, i := range g.Uses(advance) {
		n := g.Node(user)
		if n.Op != ir.OpPhi && n.Block == block && g.links[user].rank <= rank && (user != v && user != partner || n.Op == ir.OpStore && i == 0) {
			return false
		}
		wanted = wanted || n.Op != ir.OpLoad && (n.Op != ir.OpStore || i == 0)
	}
	for user := range g.Uses(base) {
		n := g.Node(user)
		later := n.Block == block && g.links[user].rank > rank || n.Block != block && g.Node(base).Block == block
		if user != advance && later && (user != g.addressOf(v) || !g.HasOneUse(user)) {
			return false
		}
	}
	return wanted && (g.Op(base) == ir.OpPhi || g.LoopDepth(g.Node(base).Block) >= g.LoopDepth(block))
}

// writeBack selects an access that also advances its base.
func (g *generator) writeBack(op mir.Opcode, v ir.Value, data ...mir.Operand) bool {
	advance := g.links[v].advance
	if advance == ir.NoValue || !g.Needed(advance) {
		return false
	}
	a := accessOf(g.Node(v).Mem()) | either(g.lowerAddress(v) == advance, preIndexed, postIndexed)
	step, _ := g.ConstInt(g.Arg(advance, 1))
	written := g.Def(advance).TiedTo(len(data))
	if op == opStore || op == opStorePair {
		written = written.With(mir.Early) // the base may not also be the value
	}
	g.operands = append(append(g.operands[:0], data...), g.use(g.Arg(advance, 0)), mir.Imm(step), written)
	g.Emit(op, uint64(a), g.operands...)
	g.links[advance].done = true
	return true
}
