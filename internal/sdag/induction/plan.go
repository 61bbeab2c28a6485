package induction

import (
	"math/bits"

	"github.com/gollc/gollc/internal/analysis/recurrence"
	"github.com/gollc/gollc/internal/ir"
)

// Costs. A loop is taken to make a few trips, so what is done before it counts too.
const (
	stepCost  = 6
	setUpCost = 1
)

// counter is a phi that grows by the same amount on each trip, or one that a plan would add.
type counter struct {
	recurrence.Affine
	phi        ir.Value
	isUsed     bool // by the plan
	isAdvanced bool // by the one access that it serves
}

// reduce tries a plan with no more counters than are retained anyway, and one with each of the others.
func (r *Reducer) reduce() {
	if len(r.uses) > 0 {
		best, least := -1, r.plan(-1)
		for i := range r.existing {
			if r.states[r.counters[i].phi]&isRetained == 0 {
				if cost := r.plan(i); cost <= least {
					best, least = i, cost
				}
			}
		}
		r.plan(best)
		if !r.control.Allow("reduce-address-strength", r.f, r.uses[0].user) {
			return
		}
		r.endAtZero()
		r.rewriteUses()
	}
	r.retireCounters()
}

// plan serves each group from the retained counters, from one more, or from a new one, and returns the cost.
func (r *Reducer) plan(extra int) (cost int) {
	r.counters = r.counters[:r.existing]
	for i := range r.counters {
		c := &r.counters[i]
		c.isUsed, c.isAdvanced = i == extra || r.states[c.phi]&isRetained != 0, false
	}
	if extra >= 0 {
		cost = stepCost
	}
	for i := range r.groups {
		cost += r.serve(&r.groups[i], extra)
	}
	if tested := r.testedCounter(); tested != nil && !tested.isUsed { // the new test needs a limit or a count
		cost += setUpCost
	}
	return cost
}

// serve chooses the counter for a group, and returns what that adds.
func (r *Reducer) serve(g *group, extra int) (least int) {
	// An access that advances its base costs nothing, but it can advance only one.
	advances := g.isAddress && !g.isSpread && g.Step.IsConstant() && r.modes.AdvancesBase(g.Step.Constant)
	own := stepCost
	if advances {
		own = 0
	}
	g.counter, g.scale, least = len(r.counters), 1, own+setUpCost*(1+termsToAdd(&g.Start))
	for i := range r.counters {
		c := &r.counters[i]
		scale, base, ok := r.relate(g, c)
		cost := setUpCost * termsToAdd(&base)
		switch isSame := scale == 1 && base.IsConstant(); {
		case !ok || c.isAdvanced && advances:
			continue
		case isSame && (base.Is(0) || g.isAddress && base.Constant < maxSpread && base.Constant > -maxSpread):
			if !c.isUsed && base.Is(0) {
				cost = own
			} else if !c.isUsed {
				cost = stepCost
			} else if i == extra && advances && base.Is(0) {
				cost = -stepCost
			}
		case !c.isUsed || !g.isAddress || g.shifts>>bits.TrailingZeros64(uint64(scale))&1 == 0 || g.isSpread && !r.modes.OffsetsIndex():
			continue
		}
		if cost <= least {
			g.counter, g.scale, least = i, scale, cost
		}
	}
	if g.counter == len(r.counters) {
		r.counters = append(r.counters, counter{Affine: g.Affine})
	}
	c := &r.counters[g.counter]
	c.isUsed, c.isAdvanced = true, advances && g.scale == 1 && c.Start.Equal(&g.Start)
	return least
}

// termsToAdd estimates the instructions that compute a sum.
func termsToAdd(s *recurrence.Sum) (count int) {
	for _, t := range s.Terms() {
		count++
		if t.Coefficient != 1 && t.Coefficient != -1 {
			count++
		}
	}
	return max(count-1, 0)
}

// relate finds a power of two and an invariant such that the group is base + scale*counter.
func (r *Reducer) relate(g *group, c *counter) (scale int64, base recurrence.Sum, ok bool) {
	const maxScale = 128
	switch ours, theirs := g.Step.Constant, c.Step.Constant; {
	case c.phi != ir.NoValue && r.f.Type(c.phi) != ir.I64:
		return 0, base, false
	case g.Step.Equal(&c.Step):
		scale = 1
	case g.Step.IsConstant() && c.Step.IsConstant() && theirs != 0 && ours%theirs == 0:
		scale = ours / theirs
	}
	base = g.Start
	return scale, base, scale > 0 && scale <= maxScale && scale&(scale-1) == 0 && base.Add(&c.Start, -scale)
}

// rewriteUses computes what the plan needs before the loop, and spells each use anew.
func (r *Reducer) rewriteUses() {
	f, before := r.f, r.forms.Before(r.loop)
	var bases [maxGroups]ir.Value
	var offsets [maxGroups]int64
	for i := range r.groups {
		g := &r.groups[i]
		c := &r.counters[g.counter]
		if c.phi == ir.NoValue {
			c.phi = r.newCounter(before.Sum(&c.Start, ir.I64), r.stepFor(c, &before))
		}
		f.Node(f.Arg(c.phi, r.loop.Back)).Flags = 0 // it now serves what may not wrap when it does
		_, base, _ := r.relate(g, c)
		// Where an address has room for it, the constant stays there and saves a register.
		if fits := base.Constant == int64(int32(base.Constant)); fits && r.modes.OffsetsIndex() || base.IsConstant() && g.scale == 1 {
			offsets[i], base.Constant = base.Constant, 0
		}
		bases[i] = before.Sum(&base, ir.I64)
	}
	for i := range r.uses {
		u := &r.uses[i]
		if u.value = r.earlierValue(i); u.value == ir.NoValue {
			b, g := recurrence.Arithmetic{Builder: f.BuilderBefore(u.user)}, &r.groups[u.group]
			index := b.Scale(r.counters[g.counter].phi, g.scale)
			u.value = b.Add(b.Add(bases[u.group], index), f.SignedConst(ir.I64, offsets[u.group]+u.offset))
		}
		if u.position >= 0 {
			r.setArg(u.user, u.position, u.value)
		} else {
			f.ReplaceUses(u.user, u.value)
			r.eraseIfDead(u.user)
		}
	}
}

// stepFor computes the step of a new counter, unless another has it.
func (r *Reducer) stepFor(c *counter, before *recurrence.Expander) ir.Value {
	for _, other := range r.counters {
		if other.phi != ir.NoValue && r.f.Type(other.phi) == ir.I64 && other.Step.Equal(&c.Step) {
			return r.stepOf(r.loop, other.phi, r.loop.Back)
		}
	}
	return before.Sum(&c.Step, ir.I64)
}

// earlierValue returns the address of an access just before the i-th use that is the same, or NoValue. A load
// and a store that share one can be one instruction.
func (r *Reducer) earlierValue(i int) ir.Value {
	const maxDistance = 8
	u := &r.uses[i]
	for _, other := range r.uses[max(i-maxDistance, 0):i] {
		if other.group == u.group && other.offset == u.offset && u.position >= 0 && r.f.Node(other.user).Block == r.f.Node(u.user).Block {
			return other.value
		}
	}
	return ir.NoValue
}
