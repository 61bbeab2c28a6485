package vectorize

import (
	"slices"

	"github.com/gollc/gollc/internal/analysis/alias"
	"github.com/gollc/gollc/internal/ir"
)

// Limits on a tree.
const (
	maxBundles   = 96
	maxTreeDepth = 12
	maxTravel    = 160 // instructions that an access may move past
	lookAhead    = 2
)

// bundleKind says how a bundle's vector is made.
type bundleKind uint8

const (
	gathered  bundleKind = iota // from its scalars, which stay
	constant                    // as a constant
	repeated                    // by a splat
	extracted                   // by a shuffle of the vector that its scalars come from
	permuted                    // by a shuffle of another bundle's
	packed                      // by one instruction in place of its scalars
	alternate                   // by a sum, a difference and a shuffle of the two
)

// bundleID is 1 + a position in tree.bundles, or 0 for none.
type bundleID int32

// bundle is the scalars for the lanes of one vector.
type bundle struct {
	kind     bundleKind
	scalars  [maxPackLanes]ir.Value
	sources  [maxPackLanes]uint8 // the lane that each is taken from, for a shuffle or a load
	lanes    int
	children []bundleID // one for each operand; for a permuted bundle, its source
	// place is the instruction that the vector is made before. It follows the last of the scalars that it replaces.
	place  ir.Value
	last   ir.Value
	vector ir.Value
}

func (b *bundle) members() []ir.Value { return b.scalars[:b.lanes] }

func (b *bundle) replaces() bool { return b.kind >= packed }

// tree is the bundles that grow from one seed. The first is the root.
type tree struct {
	bundles  []bundle
	children []bundleID
	owners   []bundleID // by Value: the bundle that replaces it
	ranks    []uint32   // by Value: its order in its block
	ranked   []bool     // by Block
	extracts []extract
	phis     []*bundle // whose vectors await their arguments
}

func (p *packer) bundle(id bundleID) *bundle { return &p.bundles[id-1] }

func (p *packer) ownerOf(v ir.Value) bundleID {
	if int(v) < len(p.owners) {
		return p.owners[v]
	}
	return 0
}

// rankOf orders the instructions of a block. A new one has the rank of the next old one, less a half.
func (p *packer) rankOf(v ir.Value) uint32 {
	f := p.F
	b := f.Node(v).Block
	if b == ir.NoBlock || f.Op(v) == ir.OpParam {
		return 0
	}
	p.ranks = ir.Extended(p.ranks, f.NumValues())
	if !p.ranked[b] {
		p.ranked[b] = true
		for x, rank := f.Block(b).First, uint32(2); x != ir.NoValue; x, rank = f.Next(x), rank+2 {
			p.ranks[x] = rank
		}
	}
	return p.ranks[v]
}

// precedes reports whether x comes before y in their block.
func (p *packer) precedes(x, y ir.Value) bool {
	if p.rankOf(x) != p.rankOf(y) {
		return p.ranks[x] < p.ranks[y]
	}
	for x = p.F.Next(x); x != y && x != ir.NoValue && p.ranks[x] == p.ranks[y]; {
		x = p.F.Next(x)
	}
	return x == y
}

// rankFrom gives ranks to the instructions that have been made since first.
func (p *packer) rankFrom(first ir.Value) {
	f := p.F
	p.ranks = ir.Extended(p.ranks, f.NumValues())
	clear(p.ranks[first:])
	for v := first; int(v) < f.NumValues(); v++ {
		if next := v; !f.IsConstant(v) && p.ranked[f.Node(v).Block] {
			for p.ranks[next] == 0 {
				next = f.Next(next)
			}
			p.ranks[v] = (p.ranks[next] - 1) | 1
		}
	}
}

// areAlike reports whether one instruction could do the work of two.
func (p *packer) areAlike(x, y ir.Value) bool {
	f := p.F
	n, m := f.Node(x), f.Node(y)
	switch {
	case n.Op != m.Op || n.Type != m.Type || n.Block != m.Block || n.Block == ir.NoBlock:
		return false
	case n.Op == ir.OpLoad || n.Op == ir.OpStore:
		return n.Mem().IsSimple() && m.Mem().IsSimple()
	}
	return n.Op == ir.OpPhi || worksOnLanes(n.Op) && n.Aux == m.Aux && f.Type(f.Arg(x, 0)) == f.Type(f.Arg(y, 0))
}

// grow adds the bundle of some scalars, whose vector is needed before an instruction, and those below it.
func (p *packer) grow(scalars []ir.Value, user ir.Value, depth int) bundleID {
	f := p.F
	b := bundle{lanes: len(scalars), place: user}
	copy(b.scalars[:], scalars)
	if id := p.ownerOf(scalars[0]); id != 0 && slices.Equal(p.bundle(id).members(), scalars) {
		return id
	}
	p.fuel--
	b.kind = p.classify(&b, depth)
	if b.replaces() {
		b.last = scalars[0]
		for _, v := range scalars[1:] {
			if p.precedes(b.last, v) {
				b.last = v
			}
		}
		b.place = f.Next(b.last)
		if f.Op(b.last) == ir.OpPhi {
			b.place = f.FirstNonPhi(f.Node(b.last).Block)
		}
		if op := f.Op(b.last); (op == ir.OpLoad || op == ir.OpStore) && !p.canSink(&b) {
			b.kind, b.place = gathered, user
		}
	}
	p.bundles = append(p.bundles, b)
	id := bundleID(len(p.bundles))
	if b.replaces() {
		p.owners = ir.Extended(p.owners, f.NumValues())
		for _, v := range scalars {
			p.owners[v] = id
		}
		p.growOperands(id, depth)
		if depth > 0 {
			p.prune(id, user)
		}
	}
	return id
}

// prune gathers a bundle's own scalars, if that is cheaper than to gather all its operands.
func (p *packer) prune(id bundleID, user ir.Value) {
	b := p.bundle(id)
	if int(id)+len(b.children) != len(p.bundles) || p.F.Op(b.last) == ir.OpPhi {
		return
	}
	total := p.costOf(b)
	for _, child := range b.children {
		if child < id || p.bundle(child).replaces() {
			return
		}
		total += p.costOf(p.bundle(child))
	}
	if whole := (bundle{kind: gathered, scalars: b.scalars, lanes: b.lanes, place: user}); total >= p.costOf(&whole) {
		for _, v := range b.members() {
			p.owners[v] = 0
		}
		*b, p.bundles = whole, p.bundles[:id]
	}
}

func (p *packer) classify(b *bundle, depth int) bundleKind {
	f, scalars, first := p.F, b.members(), b.scalars[0]
	all := func(holds func(ir.Value) bool) bool {
		return !slices.ContainsFunc(scalars, func(v ir.Value) bool { return !holds(v) })
	}
	switch owner := p.ownerOf(first); {
	case all(func(v ir.Value) bool { return f.Op(v) == ir.OpConst || f.IsUndefined(v) }):
		return constant
	case owner != 0 && all(func(v ir.Value) bool { return p.ownerOf(v) == owner }):
		for lane, v := range scalars {
			b.sources[lane] = uint8(slices.Index(p.bundle(owner).members(), v))
		}
		return permuted
	case all(func(v ir.Value) bool { return v == first }):
		return repeated
	case f.Op(first) == ir.OpExtractElement && p.findLanes(b):
		return extracted
	case depth == maxTreeDepth || len(p.bundles) >= maxBundles || !p.hasLanes(first):
		return gathered
	}
	kind := packed
	for lane, v := range scalars {
		n := f.Node(v)
		if n.Op != f.Op(first) && n.Op.Inverse() == f.Op(first) && n.Block == f.Node(first).Block {
			kind = alternate
		} else if !p.areAlike(v, first) {
			return gathered
		}
		if p.ownerOf(v) != 0 || slices.Contains(scalars[:lane], v) || slices.Contains(p.steps, v) {
			return gathered
		}
	}
	if f.Op(first) == ir.OpLoad && !p.findOffsets(b) {
		return gathered
	}
	return kind
}

// hasLanes reports whether vectors can hold an instruction's result and operands.
func (p *packer) hasLanes(v ir.Value) bool {
	f := p.F
	switch n := f.Node(v); {
	case f.IsConstant(v) || n.Op == ir.OpParam:
		return false
	case n.Op == ir.OpStore:
		return true
	case n.Op == ir.OpPhi:
		preds := f.Block(n.Block).Preds
		endsPlainly := func(e ir.Edge) bool {
			return f.Op(f.Terminator(e.Block)) == ir.OpBr || f.Op(f.Terminator(e.Block)) == ir.OpCondBr
		}
		return p.isPackable(n.Type) && len(preds) == 2 && preds[0].Block != preds[1].Block && endsPlainly(preds[0]) && endsPlainly(preds[1])
	case n.Op == ir.OpLoad:
		return p.isPackable(n.Type)
	default:
		return laneType(f, n.Type) != ir.Void && len(f.Args(v)) > 0 && laneType(f, f.Type(f.Arg(v, 0))) != ir.Void
	}
}

// findLanes reports whether the scalars are constant lanes of one vector.
func (p *packer) findLanes(b *bundle) bool {
	f := p.F
	for i, v := range b.members() {
		if f.Op(v) != ir.OpExtractElement || f.Arg(v, 0) != f.Arg(b.scalars[0], 0) {
			return false
		}
		t := f.Type(f.Arg(v, 0))
		lane, ok := f.ConstBits(f.Arg(v, 1))
		b.sources[i] = uint8(lane)
		if !ok || t.IsScalable() || lane >= uint64(min(t.Lanes(), 256)) {
			return false
		}
	}
	return true
}

// findOffsets reports whether some loads are of consecutive elements, in any order.
func (p *packer) findOffsets(b *bundle) bool {
	f := p.F
	var offsets [maxPackLanes]int64
	first, size := p.formOf(f.Arg(b.scalars[0], 0)), int64(f.Module.SizeOf(f.Type(b.scalars[0])))
	for i, v := range b.members()[1:] {
		form, isNear := p.formOf(f.Arg(v, 0)), false
		if offsets[i+1], isNear = form.Distance(&first); !isNear || offsets[i+1]%size != 0 || offsets[i+1] > maxStride || offsets[i+1] < -maxStride {
			return false
		}
	}
	lowest, seen := slices.Min(offsets[:b.lanes]), 0
	for i := range b.lanes {
		lane := min((offsets[i]-lowest)/size, maxPackLanes)
		b.sources[i], seen = uint8(lane), seen|1<<lane
	}
	return seen == 1<<b.lanes-1
}

// canSink reports whether each access of a bundle may move down to the last.
func (p *packer) canSink(b *bundle) bool {
	f := p.F
	// The stores at the root will stand after the loads that they need.
	movesAway := func(v ir.Value) bool {
		return f.Op(v) == ir.OpStore && p.ownerOf(v) == 1 && p.precedes(b.last, p.bundle(1).last)
	}
	for _, access := range b.members() {
		var at alias.Location
		isStore, travel := f.Op(access) == ir.OpStore, 0
		for v := access; v != b.last; v = f.Next(v) {
			if travel++; travel > maxTravel {
				return false
			}
			if f.Op(v).IsPure() || !isStore && (f.Op(v) == ir.OpLoad && f.IsSimpleAccess(v) || movesAway(v)) || slices.Contains(b.members(), v) {
				continue
			}
			p.flow()
			if at.Pointer == ir.NoValue {
				at = p.Aliases.LocationOf(access)
			}
			if p.Aliases.MayOverwrite(v, &at) || isStore && (f.MayNotContinue(v) || p.Aliases.MayRead(v, &at)) {
				return false
			}
		}
	}
	return true
}

func (p *packer) growOperands(id bundleID, depth int) {
	f, b := p.F, *p.bundle(id)
	op, count := f.Op(b.last), len(f.Args(b.last))
	switch op {
	case ir.OpLoad:
		return
	case ir.OpStore:
		count = 1
	}
	var operands [3][maxPackLanes]ir.Value
	for lane, v := range b.members() {
		for i := range count {
			operands[i][lane] = f.Arg(v, i)
		}
		if x, y := &operands[0], &operands[1]; lane > 0 && f.Op(v).IsCommutative() &&
			p.affinity(x[lane-1], y[lane], lookAhead)+p.affinity(y[lane-1], x[lane], lookAhead) >
				p.affinity(x[lane-1], x[lane], lookAhead)+p.affinity(y[lane-1], y[lane], lookAhead) {
			x[lane], y[lane] = y[lane], x[lane]
		}
	}
	start := len(p.children)
	p.children = append(p.children, make([]bundleID, count)...)
	for i := range count {
		user := b.place
		if op == ir.OpPhi {
			user = f.Terminator(f.Block(f.Node(b.last).Block).Preds[i].Block)
		}
		child := p.grow(operands[i][:b.lanes], user, depth+1)
		p.children[start+i] = child
	}
	p.bundle(id).children = p.children[start:][:count]
}

// affinity scores how well two scalars would sit in neighbouring lanes.
func (p *packer) affinity(x, y ir.Value, depth int) (score int) {
	f := p.F
	switch op := f.Op(x); {
	case x == y:
		return 3
	case f.IsConstant(x) && f.IsConstant(y):
		return 2
	case op == ir.OpExtractElement && f.Op(y) == op && f.Arg(x, 0) == f.Arg(y, 0), p.ownerOf(x) != 0 && p.ownerOf(x) == p.ownerOf(y):
		return 4
	case !p.areAlike(x, y):
		return 0
	case op == ir.OpLoad:
		first, second := p.formOf(f.Arg(x, 0)), p.formOf(f.Arg(y, 0))
		if distance, isNear := second.Distance(&first); isNear && max(distance, -distance) == int64(f.Module.SizeOf(f.Type(x))) {
			return 4
		}
		return 0
	case depth == 0 || op == ir.OpPhi:
		return 1
	}
	for i, arg := range f.Args(x) {
		best := p.affinity(arg, f.Arg(y, i), depth-1)
		if i < 2 && f.Op(x).IsCommutative() {
			best = max(best, p.affinity(arg, f.Arg(y, 1-i), depth-1))
		}
		score += best
	}
	return 1 + score
}
