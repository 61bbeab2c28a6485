package vectorize

import (
	"cmp"
	"slices"

	"github.com/gollc/gollc/internal/analysis"
	"github.com/gollc/gollc/internal/analysis/recurrence"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/opt/cost"
	"github.com/gollc/gollc/internal/opt/loop"
)

// SLP starts from a few scalars that belong in one vector: stores to neighbouring places, the lanes that
// build a vector, the terms of a long sum, or like phis of a loop. It grows a tree down through their operands
// for as long as those are alike, and replaces the tree if that is cheaper.

// Limits on SLP.
const (
	maxPackLanes = 16
	maxTerms     = 64 // of a sum
	maxSeedPhis  = 16
	minTerms     = 4
	fuelPerInstr = 8 // bundles that may be tried
)

// seedStore is a store with the form of its address.
type seedStore struct {
	v      ir.Value
	family int // stores of one type, at constant distances
	offset int64
}

type family struct {
	t       ir.Type
	address recurrence.Sum
}

// packer is the part of a [Vectorizer] that does SLP.
type packer struct {
	*loop.Context
	changed bool
	fuel    int
	hasFlow bool

	stores   []seedStore
	families []family
	roots    []ir.Value
	seeds    []ir.Value
	steps    []ir.Value // of the sum, or the chain of insertions, in hand
	indices  []int32
	tree
}

// Pack vectorises straight-line code, and reports whether it has changed any. It may leave dead code.
// c must have begun on the function.
func (z *Vectorizer) Pack(c *loop.Context) bool {
	p := &z.packer
	p.Context, p.changed, p.hasFlow, p.fuel = c, false, false, 0
	if c.Model.VectorBits == 0 || c.F.Global.Attrs.Has(ir.AttrMinSize) {
		return false
	}
	p.ranked = ir.Cleared(p.ranked, c.F.NumBlocks())
	for _, b := range c.F.Order {
		p.packBlock(b)
	}
	for _, b := range c.F.Order {
		p.packPhis(b)
	}
	return p.changed
}

func (p *packer) packBlock(b ir.Block) {
	f := p.F
	p.stores, p.roots = p.stores[:0], p.roots[:0]
	for v := range f.Instrs(b) {
		p.fuel += fuelPerInstr
		switch op := f.Op(v); {
		case op == ir.OpStore:
			if f.IsSimpleAccess(v) && p.isPackable(f.Type(f.Arg(v, 0))) {
				p.stores = append(p.stores, seedStore{v: v})
			}
		case op == ir.OpInsertElement || isAssociative(f, v):
			if f.Op(f.Arg(v, 0)) == op || f.Op(f.Arg(v, 1)) == op {
				if user := f.FirstUser(v); !f.HasOneUse(v) || f.Op(user) != op || f.Node(user).Block != b {
					p.roots = append(p.roots, v)
				}
			}
		}
	}
	if len(p.stores) > 1 {
		p.packStores()
	}
	for _, v := range p.roots {
		if f.Op(v) == ir.OpInsertElement {
			p.packInsertions(v)
		} else if f.Op(v) != ir.OpInvalid {
			p.packSum(v)
		}
	}
}

func (p *packer) isPackable(t ir.Type) bool { return t != ir.I1 && laneType(p.F, t) != ir.Void }

// widest returns the most lanes of a type that fit a register, and are no more than limit.
func (p *packer) widest(t ir.Type, limit int) int {
	lanes := min(p.Model.VectorBits/laneType(p.F, t).Bits(), maxPackLanes)
	for lanes > limit {
		lanes /= 2
	}
	return lanes
}

func (p *packer) packStores() {
	const maxFamilies = 16 // that are searched for each store
	f := p.F
	p.families = p.families[:0]
	for i := range p.stores {
		s := &p.stores[i]
		address, t := f.Accessed(s.v)
		own := family{t, p.formOf(address)}
		s.family, s.offset = len(p.families), own.address.Constant
		for j := len(p.families) - 1; j >= max(len(p.families)-maxFamilies, 0); j-- {
			if _, isNear := own.address.Distance(&p.families[j].address); isNear && p.families[j].t == t {
				s.family = j
				break
			}
		}
		if s.family == len(p.families) {
			p.families = append(p.families, own)
		}
	}
	slices.SortStableFunc(p.stores, func(a, b seedStore) int { return cmp.Or(a.family-b.family, cmp.Compare(a.offset, b.offset)) })
	for rest := p.stores; len(rest) > 1; {
		t, run := p.families[rest[0].family].t, 1
		for run < min(len(rest), maxPackLanes) && rest[run].family == rest[0].family && rest[run].offset-rest[run-1].offset == int64(f.Module.SizeOf(t)) {
			run++
		}
		lanes := p.widest(t, run)
		for ; lanes > 1; lanes /= 2 {
			p.seeds = p.seeds[:0]
			for _, s := range rest[:lanes] {
				p.seeds = append(p.seeds, s.v)
			}
			if p.try(p.seeds, ir.NoValue, 0) != ir.NoValue {
				break
			}
		}
		rest = rest[lanes:]
	}
}

func (p *packer) formOf(address ir.Value) recurrence.Sum {
	if recurrence.WidthOf(p.F, p.F.Type(address)) == 0 {
		var opaque recurrence.Sum
		opaque.AddTerm(recurrence.Term{Coefficient: 1, Atom: recurrence.Atom{Value: address}}, 1)
		return opaque
	}
	return recurrence.Linear(p.F, address, recurrence.Modular)
}

// packInsertions computes as a vector the scalars that are put into one.
func (p *packer) packInsertions(last ir.Value) {
	f, t := p.F, p.F.Type(last)
	if t.IsScalable() || t.Lanes() > maxPackLanes || t.Lanes()&(t.Lanes()-1) != 0 || !p.isPackable(t.Elem()) {
		return
	}
	p.seeds, p.steps = ir.Cleared(p.seeds, t.Lanes()), p.steps[:0]
	for v := last; len(p.steps) < t.Lanes(); v = f.Arg(v, 0) {
		if f.Op(v) != ir.OpInsertElement || f.IsConstant(v) || v != last && !f.HasOneUse(v) {
			return
		}
		lane, ok := f.ConstBits(f.Arg(v, 2))
		if !ok || lane >= uint64(t.Lanes()) || p.seeds[lane] != ir.NoValue {
			return
		}
		p.seeds[lane], p.steps = f.Arg(v, 1), append(p.steps, v)
	}
	if vector := p.try(p.seeds, last, -p.Model.Lanewise(p.vectorOf(p.seeds))); vector != ir.NoValue {
		p.replaceSteps(vector)
	}
}

// isAssociative reports whether v is a step of a sum, or the like, whose terms may be taken in any order.
func isAssociative(f *ir.Func, v ir.Value) bool {
	switch n := f.Node(v); n.Op {
	case ir.OpAdd, ir.OpMul, ir.OpAnd, ir.OpOr, ir.OpXor, ir.OpSMin, ir.OpSMax, ir.OpUMin, ir.OpUMax, ir.OpMinNum, ir.OpMaxNum:
		return n.Type != ir.I1 && cost.IsLane(n.Type)
	case ir.OpFAdd, ir.OpFMul:
		return n.Flags.Has(ir.Reassoc|ir.NSZ) && cost.IsLane(n.Type)
	}
	return false
}

// packSum computes like terms of a sum as a vector, and reduces that.
func (p *packer) packSum(root ir.Value) {
	f := p.F
	n := *f.Node(root)
	p.steps, p.seeds = append(p.steps[:0], root), p.seeds[:0]
	for i := 0; i < len(p.steps); i++ {
		n.Flags &= f.Node(p.steps[i]).Flags & ir.FastMath
		for _, arg := range f.Args(p.steps[i]) {
			if f.Op(arg) == n.Op && isAssociative(f, arg) && f.HasOneUse(arg) && f.Node(arg).Block == n.Block && len(p.steps) < maxTerms {
				p.steps = append(p.steps, arg)
			} else {
				p.seeds = append(p.seeds, arg)
			}
		}
	}
	if len(p.seeds) < minTerms {
		return
	}
	// The commonest kind of term comes first, in the order of the block.
	count := func(x ir.Value) (like int) {
		for _, y := range p.seeds {
			if p.areAlike(x, y) {
				like++
			}
		}
		return like
	}
	model := slices.MaxFunc(p.seeds, func(x, y ir.Value) int { return count(x) - count(y) })
	lanes := maxPackLanes
	for lanes > count(model) {
		lanes /= 2
	}
	if lanes < minTerms || p.isByteWise(n.Op, model) {
		return
	}
	order := func(x ir.Value) uint32 {
		if p.areAlike(x, model) {
			return p.rankOf(x)
		}
		return ^uint32(0)
	}
	slices.SortStableFunc(p.seeds, func(x, y ir.Value) int { return cmp.Compare(order(x), order(y)) })
	vector := p.try(p.seeds[:lanes], root, p.Model.Reduce(n.Op, p.vectorOf(p.seeds[:lanes]))-cost.Cost(lanes-1)*p.Model.Scalar(n.Op, cost.Varied))
	if vector == ir.NoValue {
		return
	}
	b, first := p.builderBefore(root), ir.Value(f.NumValues())
	total := b.reduce(n.Op, n.Flags, vector)
	for _, term := range p.seeds[lanes:] {
		total = b.Apply(n.Op, total, p.survivor(term))
		f.Node(total).Flags = n.Flags &^ ir.PoisonFlags
	}
	p.rankFrom(first)
	p.replaceSteps(total)
	if len(p.seeds)-lanes >= minTerms {
		p.packSum(total)
	}
}

// isByteWise reports whether a sum may be the parts of a wider integer, which the back end loads or swaps at once.
func (p *packer) isByteWise(op ir.Op, term ir.Value) bool {
	return op == ir.OpOr && (p.F.Op(term) == ir.OpShl || p.F.Op(term) == ir.OpZExt || p.F.Op(term) == ir.OpAnd)
}

func (p *packer) replaceSteps(with ir.Value) {
	p.F.ReplaceUses(p.steps[0], with)
	for _, v := range p.steps {
		p.F.Erase(v)
	}
}

// packPhis joins the variables of a loop that are updated in the same way.
func (p *packer) packPhis(b ir.Block) {
	f := p.F
	if len(f.Block(b).Preds) != 2 || f.Op(f.Next(f.Block(b).First)) != ir.OpPhi {
		return
	}
	p.roots, p.steps = p.roots[:0], p.steps[:0]
	for phi := range f.Phis(b) {
		if t := f.Type(phi); t.IsFloat() && p.isPackable(t) && len(p.roots) < maxSeedPhis {
			p.roots = append(p.roots, phi)
		}
	}
	if len(p.roots) < 2 || !p.flow().IsHeader(b) {
		return
	}
	back := slices.IndexFunc(f.Block(b).Preds, func(e ir.Edge) bool { return p.Loops.Contains(p.Loops.Of(b), e.Block) })
	slices.SortStableFunc(p.roots, func(x, y ir.Value) int { return cmp.Compare(p.rankOf(f.Arg(x, back)), p.rankOf(f.Arg(y, back))) })
	for i, phi := range p.roots {
		p.seeds = p.seeds[:0]
		for _, other := range p.roots[i:] {
			if f.Op(phi) == ir.OpPhi && f.Op(other) == ir.OpPhi && p.areAlike(f.Arg(phi, back), f.Arg(other, back)) {
				p.seeds = append(p.seeds, other)
			}
		}
		for lanes := len(p.seeds); lanes > 1; lanes /= 2 {
			if lanes = p.widest(f.Type(phi), lanes); p.try(p.seeds[:lanes], ir.NoValue, 0) != ir.NoValue {
				break
			}
		}
	}
}

// flow returns the loops of the function, which are found only once a tree needs them.
func (p *packer) flow() *analysis.Loops {
	if !p.hasFlow {
		p.FindLoops(p.F)
		p.Aliases.Reset(p.F)
		p.hasFlow = true
	}
	return &p.Loops
}

func (p *packer) builderBefore(v ir.Value) builder {
	return builder{recurrence.Arithmetic{Builder: p.F.BuilderBefore(v)}, &p.indices}
}
