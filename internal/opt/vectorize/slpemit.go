package vectorize

import (
	"slices"

	"github.com/gollc/gollc/internal/analysis"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/opt/cost"
)

// extract is a scalar that the tree replaces, but that is still needed.
type extract struct {
	scalar, lane ir.Value
}

// try grows a tree from some scalars, and replaces it if that gains more than extra costs. It returns the root's
// vector, or NoValue. If user is set it needs the vector, and the instructions in p.steps will go.
func (p *packer) try(seeds []ir.Value, user ir.Value, extra cost.Cost) (vector ir.Value) {
	if user == ir.NoValue {
		p.steps = p.steps[:0]
	}
	if p.fuel <= 0 {
		return ir.NoValue
	}
	p.bundles, p.children, p.extracts = p.bundles[:0], p.children[:0], p.extracts[:0]
	root := p.grow(seeds, user, 0)
	if p.bundle(root).replaces() && p.isGain(extra) && p.Control.Allow(vectorizeSLP, p.F, seeds[0]) {
		first := ir.Value(p.F.NumValues())
		vector = p.emit(root)
		p.removeScalars()
		p.rankFrom(first)
		p.changed = true
	}
	for i := range p.bundles {
		if b := &p.bundles[i]; b.replaces() {
			for _, v := range b.members() {
				p.owners[v] = 0
			}
		}
	}
	return vector
}

// vectorOf returns the type whose costs are those of a vector of some scalars.
func (p *packer) vectorOf(scalars []ir.Value) ir.Type {
	f, v := p.F, scalars[0]
	if op := f.Op(v); op == ir.OpStore || op == ir.OpICmp || op == ir.OpFCmp {
		v = f.Arg(v, 0)
	}
	if t := laneType(f, f.Type(v)); t != ir.I1 && t != ir.Void {
		return ir.Vector(len(scalars), t)
	}
	return ir.Vector(len(scalars), ir.I32)
}

// isGain weighs each bundle by how deep in loops it is, against the root.
func (p *packer) isGain(extra cost.Cost) bool {
	const unit, perLoop = 8, 8
	f, total := p.F, unit*extra
	home := f.Node(p.bundle(1).last).Block
	weigh := func(c cost.Cost, b ir.Block) cost.Cost {
		switch {
		case b == home || p.flow().Depth(b) == p.Loops.Depth(home):
			return c * unit
		case p.Loops.Depth(b) < p.Loops.Depth(home):
			return c * unit / perLoop
		}
		return c * unit * perLoop
	}
	for i := range p.bundles {
		b := &p.bundles[i]
		if b.kind == gathered || b.kind == repeated || b.kind == constant {
			p.hoist(b)
		}
		total += weigh(p.costOf(b), f.Node(b.place).Block)
		for lane, v := range b.members() {
			if !p.findOutsideUses(b, v) {
				return false
			}
			if b.replaces() && p.isExtracted(v) && (lane > 0 || !f.Type(v).IsFloat()) {
				total += weigh(1, p.blockOfExtract(b, v))
			}
		}
	}
	for _, e := range p.extracts { // those that only gathers need
		if b := p.bundle(p.ownerOf(e.scalar)); e.lane != ir.NoValue {
			total += weigh(1, f.Node(b.place).Block)
		}
	}
	return total < 0
}

// hoist moves a bundle that is made from scalars out of the loop that does not change them.
func (p *packer) hoist(b *bundle) {
	f := p.F
	at := f.Node(b.place).Block
	if len(f.Order) == 1 {
		return
	}
	loop := p.flow().Of(at)
	varies := func(v ir.Value) bool {
		return p.Loops.Contains(loop, f.Node(v).Block) || p.ownerOf(v) != 0 || f.Op(v).IsTerminator()
	}
	if loop != analysis.NoLoop && !slices.ContainsFunc(b.members(), varies) {
		if before := f.Terminator(p.Dominators.Idom(p.Loops.Header(loop))); f.Op(before) == ir.OpBr || f.Op(before) == ir.OpCondBr {
			b.place = before
		}
	}
}

func (p *packer) isExtracted(v ir.Value) bool {
	return slices.ContainsFunc(p.extracts, func(e extract) bool { return e.scalar == v && e.lane == ir.NoValue })
}

// findOutsideUses notes whether a scalar of a bundle will have to be taken out of a vector, and reports
// false if it is needed before that exists.
func (p *packer) findOutsideUses(b *bundle, v ir.Value) bool {
	f, owner := p.F, p.ownerOf(v)
	if owner == 0 {
		return true
	}
	source := p.bundle(owner)
	isLater := func(user ir.Value) bool {
		return f.Node(user).Block != f.Node(v).Block || f.Op(user) == ir.OpPhi || p.precedes(source.last, user)
	}
	if !b.replaces() {
		if b.kind != permuted && !slices.ContainsFunc(p.extracts, func(e extract) bool { return e.scalar == v }) {
			p.extracts = append(p.extracts, extract{v, v})
		}
		return isLater(b.place) && b.place != source.place
	}
	isNeeded := false
	for user, i := range f.Uses(v) {
		isAddress := f.Op(user) == ir.OpLoad || f.Op(user) == ir.OpStore && i == 1
		switch {
		case p.ownerOf(user) != 0 && !isAddress:
		case slices.Contains(p.steps, user) && owner == 1 && f.HasOneUse(v):
		case !isLater(user):
			return false
		default:
			isNeeded = true
		}
	}
	if isNeeded {
		p.extracts = append(slices.DeleteFunc(p.extracts, func(e extract) bool { return e.scalar == v }), extract{scalar: v})
	}
	return true
}

// blockOfExtract returns where the back end will take a lane out: it sinks that to a lone user.
func (p *packer) blockOfExtract(b *bundle, v ir.Value) ir.Block {
	f, at := p.F, ir.NoBlock
	for user := range f.Uses(v) {
		if p.ownerOf(user) != 0 {
			continue
		} else if at != ir.NoBlock && at != f.Node(user).Block {
			return f.Node(b.last).Block
		}
		at = f.Node(user).Block
	}
	if own := f.Node(b.last).Block; at == ir.NoBlock || at == own || p.flow().Depth(at) > p.Loops.Depth(own) {
		return own
	}
	return at
}

func (b *bundle) isInOrder() bool {
	for lane := range b.lanes {
		if int(b.sources[lane]) != lane {
			return false
		}
	}
	return true
}

// costOf returns what a bundle's vector costs, less the scalars that it replaces.
func (p *packer) costOf(b *bundle) (total cost.Cost) {
	f, m, first := p.F, &p.Model, b.scalars[0]
	t := p.vectorOf(b.members())
	if !b.replaces() && f.Type(first) != ir.I1 {
		t = ir.Vector(b.lanes, laneType(f, f.Type(first)))
	}
	shuffle := m.Vector(ir.OpShuffle, t, cost.Varied)
	switch b.kind {
	case gathered:
		return p.Model.Lanewise(t) + 1
	case constant:
		if t.IsFloat() || !slices.ContainsFunc(b.members(), func(v ir.Value) bool { return !f.IsZero(v) }) {
			return 0 // the scalars would be loaded too
		}
		return 1
	case repeated:
		return p.Model.Lanewise(ir.Vector(2, t.Elem()))
	case permuted:
		return shuffle
	case extracted:
		for lane, v := range b.members() {
			if f.HasOneUse(v) && (b.sources[lane] > 0 || !t.IsFloat()) {
				total--
			}
		}
		if !b.isInOrder() {
			total += shuffle
		}
		return total
	}
	op, last := f.Op(first), cost.Varied
	if len(b.children) > 0 {
		switch operand := p.bundle(b.children[len(b.children)-1]); {
		case operand.kind == repeated:
			last = cost.Uniform
		case operand.kind == constant && len(slices.Compact(slices.Clone(operand.members()))) == 1:
			last = cost.Constant
		}
	}
	total = -cost.Cost(b.lanes) * p.Model.Scalar(op, last)
	switch registers := cost.Cost(m.RegistersFor(t)); {
	case op == ir.OpPhi, op == ir.OpFreeze, op == ir.OpBitcast, op == ir.OpPtrToInt, op == ir.OpIntToPtr:
		return total
	case op == ir.OpLoad && !b.isInOrder():
		return total + registers + shuffle
	case op == ir.OpLoad, op == ir.OpStore:
		return total + registers
	case b.kind == alternate:
		return total + 3*registers
	case f.Type(f.Arg(first, 0)) == ir.I1 && op != ir.OpSelect || f.Type(first) == ir.I1 && op != ir.OpICmp && op != ir.OpFCmp:
		return total + 2*registers
	case op.IsCast() || op == ir.OpFPToSISat || op == ir.OpFPToUISat:
		if (op == ir.OpZExt || op == ir.OpSExt) && f.Op(f.Arg(first, 0)) == ir.OpLoad { // a scalar load extends for free
			total = 0
		}
		return total + m.Cast(op, ir.Vector(b.lanes, f.Type(f.Arg(first, 0))), t)
	}
	return total + m.Vector(op, t, last)
}

// emit makes the vector of a bundle, after those that it needs.
func (p *packer) emit(id bundleID) ir.Value {
	f, b := p.F, p.bundle(id)
	if b.vector != ir.NoValue {
		return b.vector
	}
	first := b.scalars[0]
	out, t := p.builderBefore(b.place), ir.Vector(b.lanes, f.Type(first))
	source := func(lane int) int { return int(b.sources[lane]) }
	switch b.kind {
	case constant:
		b.vector = f.Aggregate(t, b.members())
	case repeated:
		b.vector = out.splat(p.scalar(first), b.lanes)
	case extracted:
		if b.vector = f.Arg(first, 0); !b.isInOrder() || f.Type(b.vector) != t {
			b.vector = out.shuffle(b.vector, ir.NoValue, b.lanes, source)
		}
	case permuted:
		b.vector = out.shuffle(p.emit(p.ownerOf(first)), ir.NoValue, b.lanes, source)
	case gathered:
		vector := f.Poison(t)
		for lane, v := range b.members() {
			vector = out.insert(vector, p.scalar(v), lane)
		}
		b.vector = vector
	default:
		p.emitInstr(b, &out)
	}
	return b.vector
}

// scalar returns a value as it is, or its lane if the tree replaces it.
func (p *packer) scalar(v ir.Value) ir.Value {
	owner := p.ownerOf(v)
	if owner == 0 {
		return v
	}
	vector := p.emit(owner)
	e := &p.extracts[slices.IndexFunc(p.extracts, func(e extract) bool { return e.scalar == v })]
	if e.lane == ir.NoValue || e.lane == v {
		next := p.F.Next(vector)
		if p.F.Op(vector) == ir.OpPhi {
			next = p.F.FirstNonPhi(p.F.Node(vector).Block)
		}
		out := p.builderBefore(next)
		e.lane = out.extract(vector, slices.Index(p.bundle(owner).members(), v))
	}
	return e.lane
}

// survivor returns what stands for a scalar after the last tree was replaced.
func (p *packer) survivor(v ir.Value) ir.Value {
	if i := slices.IndexFunc(p.extracts, func(e extract) bool { return e.scalar == v }); i >= 0 {
		return p.extracts[i].lane
	}
	return v
}

func (p *packer) emitInstr(b *bundle, out *builder) {
	f := p.F
	n, facts := *f.Node(b.scalars[0]), *f.Facts(b.scalars[0])
	for _, v := range b.members() {
		n.Flags, facts = n.Flags&f.Node(v).Flags, facts.Or(f.Facts(v))
	}
	out.Origin = f.Node(b.last).Origin
	t := ir.Vector(b.lanes, n.Type)
	if n.Op == ir.OpPhi {
		out.Before = b.last
		b.vector = out.Emit(ir.OpPhi, t, 0)
		p.phis = append(p.phis, b)
		return
	}
	args := make([]ir.Value, 0, 3)
	for _, child := range b.children {
		args = append(args, p.emit(child))
	}
	switch {
	case n.Op == ir.OpStore:
		b.vector = out.Store(args[0], p.scalar(f.Arg(b.scalars[0], 1)), n.Mem().Align())
		f.SetFacts(b.vector, ir.Facts{Aliasing: facts.Aliasing})
	case n.Op == ir.OpLoad:
		lowest := b.scalars[slices.Index(b.sources[:], 0)]
		b.vector = out.Load(t, p.scalar(f.Arg(lowest, 0)), f.Node(lowest).Mem().Align())
		f.SetFacts(b.vector, ir.Facts{Aliasing: facts.Aliasing})
		if !b.isInOrder() {
			b.vector = out.shuffle(b.vector, ir.NoValue, b.lanes, func(lane int) int { return int(b.sources[lane]) })
		}
	case b.kind == alternate:
		own, other := out.Apply(n.Op, args...), out.Apply(n.Op.Inverse(), args...)
		f.Node(own).Flags, f.Node(other).Flags = n.Flags, n.Flags
		b.vector = out.shuffle(own, other, b.lanes, func(lane int) int {
			if f.Op(b.scalars[lane]) != n.Op {
				return b.lanes + lane
			}
			return lane
		})
	default:
		b.vector = out.Emit(n.Op, t, n.Aux, args...)
		f.Node(b.vector).Flags = n.Flags
	}
}

// removeScalars closes the cycles through phis, and erases what the vectors replace.
func (p *packer) removeScalars() {
	f := p.F
	for i := 0; i < len(p.phis); i++ {
		b := p.phis[i]
		f.SetArgs(b.vector, p.emit(b.children[0]), p.emit(b.children[1]))
	}
	p.phis = p.phis[:0]
	for _, e := range p.extracts {
		f.ReplaceUses(e.scalar, p.scalar(e.scalar))
	}
	for i := range p.bundles {
		if b := &p.bundles[i]; b.replaces() {
			for _, v := range b.members() {
				f.Erase(v)
			}
		}
	}
}
