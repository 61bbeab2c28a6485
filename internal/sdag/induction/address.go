package induction

import (
	"math/bits"
	"slices"

	"github.com/gollc/gollc/internal/ir"
)

const (
	// maxGroups keeps the new pointers and bases from crowding other values out of the registers.
	maxGroups = 8
	// minShare is how often an access must run, against the header, to pay for a pointer's increment.
	minShare = 0.4
	// maxSpread bounds the constant offsets within a group.
	maxSpread = 1 << 12
)

// access is a load or store whose address takes instructions to compute.
type access struct {
	node   ir.Value
	group  int
	offset int64 // from the group's form
}

// group is a set of addresses that differ by constants.
type group struct {
	form   affine // of the first
	spread bool   // there are other offsets than 0
	scales bool   // every access can scale the counter itself

	// The form's new spelling is base + index*scale + offset. A pointer of its own has scale 0.
	base, index   ir.Value
	scale, offset int64
}

// addressArg returns which argument of a load or store is its address, or -1 for any other node.
func addressArg(op ir.Op) int {
	return slices.Index([]ir.Op{ir.OpLoad, ir.OpStore}, op)
}

func (r *Reducer) reduceAddresses(blocks []ir.Block) {
	if !r.findForms(blocks) {
		return
	}
	r.accesses, r.groups = r.accesses[:0], r.groups[:0]
	frequency := &r.flow.Frequencies
	for _, b := range blocks {
		if frequency.Of(b) < minShare*frequency.Of(r.header) {
			continue
		}
		for v := range r.f.Instrs(b) {
			if i := addressArg(r.f.Op(v)); i >= 0 && r.isAffine(r.f.Arg(v, i)) && !r.isFree(r.f.Arg(v, i), r.f.Node(v).Mem()) {
				r.join(v, r.f.Arg(v, i))
			}
		}
	}
	if len(r.groups) == 0 || len(r.groups) > maxGroups || !r.control.Allow("reduce-address-strength", r.f, r.accesses[0].node) {
		return
	}
	for i := range r.groups {
		r.plan(i)
	}
	for _, a := range r.accesses {
		b, g := builder{r.f.BuilderBefore(a.node)}, &r.groups[a.group]
		address := b.add(b.addScaled(g.base, g.scale, g.index), r.f.SignedConst(ir.I64, g.offset+a.offset))
		r.setArg(a.node, addressArg(r.f.Op(a.node)), address)
	}
}

// findForms reports false for a loop with a call, across which registers are scarce.
func (r *Reducer) findForms(blocks []ir.Block) bool {
	for _, b := range blocks {
		for v := range r.f.Instrs(b) {
			switch n := r.f.Node(v); {
			case n.Op.IsCall() && n.Op != ir.OpIntrinsic && r.flow.Frequencies.Of(b) >= minShare*r.flow.Frequencies.Of(r.header):
				return false
			case n.Type == ir.I64 && int(v) < len(r.formIndex):
				if form, ok := r.derive(v); ok {
					r.forms = append(r.forms, form)
					r.formIndex[v] = int32(len(r.forms))
				}
			}
		}
	}
	return true
}

// isAtHand reports whether v will be in a register whatever becomes of the addresses.
func (r *Reducer) isAtHand(v ir.Value) bool {
	if !r.varies(v) || r.f.Op(v) == ir.OpPhi {
		return true
	}
	const maxUsers = 16
	examined := 0
	for user, i := range r.f.Uses(v) {
		if examined++; examined > maxUsers || !r.isAffine(user) && addressArg(r.f.Op(user)) != i || r.f.Op(user) == ir.OpPhi {
			return true
		}
	}
	return false
}

// isFree reports whether an addressing mode covers an address as it is.
func (r *Reducer) isFree(address ir.Value, mem ir.Mem) bool {
	f := r.f
	isSum := func(v ir.Value) bool { return !r.isAtHand(v) && (f.Op(v) == ir.OpAdd || f.Op(v) == ir.OpOr) }
	offset := isSum(address) && f.Op(f.Arg(address, 1)) == ir.OpConst
	if offset {
		address = f.Arg(address, 0)
	}
	if r.isAtHand(address) {
		return true
	}
	if !isSum(address) || offset && !r.modes.OffsetsIndex() {
		return false
	}
	isIndex := func(v ir.Value) bool {
		return r.isAtHand(v) || f.Op(v) == ir.OpShl && r.isAtHand(f.Arg(v, 0)) && r.modes.ScalesIndex(mem, int(f.Node(f.Arg(v, 1)).Aux))
	}
	x, y := f.Arg(address, 0), f.Arg(address, 1)
	return r.isAtHand(x) && isIndex(y) || r.isAtHand(y) && isIndex(x)
}

// join puts an access in its group.
func (r *Reducer) join(v, address ir.Value) {
	form, _ := r.formOf(address)
	i := slices.IndexFunc(r.groups, func(g group) bool {
		distance := form.constant - g.form.constant
		near := r.modes.OffsetsIndex() && distance == int64(int32(distance)) || -maxSpread < distance && distance < maxSpread
		return g.form.stride == form.stride && g.form.terms == form.terms && near
	})
	switch {
	case form.variable == ir.NoValue || len(r.groups) > maxGroups:
		return
	case i < 0:
		i, r.groups = len(r.groups), append(r.groups, group{form: form, scales: true})
	}
	g, scale := &r.groups[i], uint64(form.coefficient)
	g.spread = g.spread || form.constant != g.form.constant
	g.scales = g.scales && form.factor == ir.NoValue && bits.OnesCount64(scale) == 1 &&
		(scale == 1 || r.modes.ScalesIndex(r.f.Node(v).Mem(), bits.TrailingZeros64(scale)))
	r.accesses = append(r.accesses, access{v, i, form.constant - g.form.constant})
}

// plan decides how the i-th group's addresses are made, and computes what they need before the loop.
func (r *Reducer) plan(i int) {
	g, before := &r.groups[i], r.beforeLoop()
	indexes := r.modes.OffsetsIndex() || !g.spread
	// Where an address has room for it, the constant stays there and saves a register.
	base := func(s sum) (ir.Value, int64) {
		if constant := s.constant; r.modes.OffsetsIndex() && constant == int64(int32(constant)) {
			s.constant = 0
			return before.sum(s), constant
		}
		return before.sum(s), 0
	}
	if indexes && g.scales {
		g.index, g.scale = g.form.variable, g.form.coefficient
		g.base, g.offset = base(g.form.sum)
		return
	}
	for _, other := range r.groups[:i] {
		if distance := g.form.sum; indexes && other.scale == 0 && other.form.stride == g.form.stride && distance.add(other.form.sum, -1) {
			g.base, g.scale = other.base, 1
			g.index, g.offset = base(distance)
			return
		}
	}
	origin := before.sum(g.form.sum)
	step := before.addStride(r.f.Zero(ir.I64), g.form.stride, r.stepOf(g.form.variable))
	g.base, g.index = r.newCounter(g.form.variable, step, func(b builder, start ir.Value) ir.Value {
		return b.addStride(origin, g.form.stride, start)
	}), r.f.Zero(ir.I64)
}
