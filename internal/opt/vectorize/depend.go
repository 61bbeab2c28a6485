package vectorize

import (
	"slices"

	"github.com/gollc/gollc/internal/analysis/alias"
	"github.com/gollc/gollc/internal/analysis/recurrence"
	"github.com/gollc/gollc/internal/ir"
)

// maxChecks bounds the tests that are made before a loop.
const maxChecks = 12

// check is a test, before the loop, that two streams do not meet in a harmful way.
type check struct {
	first, second int
	// If the streams have one constant step, only a distance from the first to the second can do harm
	// that lies between low and high, exclusive. Trips that run together widen that by a step each:
	// in the direction of the step if leads is set, and in the other if trails is.
	isNear        bool
	low, high     int64
	leads, trails bool
}

// findDependences compares each store with every other access. A vector loop makes one access for all its
// lanes before it makes the next, so it goes wrong if a later access touches what an earlier one will on a later trip.
func (z *Vectorizer) findDependences() obstacle {
	z.checks, z.safe, z.feeds = z.checks[:0], maxLanes, 0
	isParallel := z.isParallel()
	for i := range z.accesses {
		for j := range i {
			a, b := &z.accesses[j], &z.accesses[i]
			if !a.isStore && !b.isStore || !z.at(a.v).needed || !z.at(b.v).needed {
				continue
			}
			isSwapped := b.place < a.place
			if isSwapped {
				a, b = b, a
			}
			if a.pattern != indexed && b.pattern != indexed && a.stream == b.stream && z.streams[a.stream].Step.IsConstant() {
				z.limitLanes(a, b, isSwapped)
			} else if isParallel && !isSwapped || !z.mayMeet(a, b, isSwapped) {
				continue
			} else if why := z.addCheck(a, b, isSwapped); why != "" {
				return why
			}
		}
	}
	switch {
	case z.safe < 2:
		return "each trip accesses memory that the one before has to access first"
	case z.conditions() > maxChecks:
		return "it would need too many tests of whether arrays overlap"
	}
	return ""
}

// isParallel reports whether metadata promises that no access depends on one of another trip.
func (z *Vectorizer) isParallel() bool {
	if z.hints.Parallel == 0 {
		return false
	}
	meta := z.F.Module.Meta
	groups := meta.Node(z.hints.Parallel, nil).Fields
	isListed := func(group ir.MD) bool {
		return slices.ContainsFunc(groups, func(field ir.MDField) bool { return field.Kind == ir.MDRef && field.Node == group })
	}
	return !slices.ContainsFunc(z.accesses, func(a access) bool {
		own := z.F.Facts(a.v).Groups
		return a.pattern == uniform || own == 0 ||
			!isListed(own) && !slices.ContainsFunc(meta.Node(own, nil).Fields, func(field ir.MDField) bool { return isListed(field.Node) })
	})
}

// harm returns the distances from a to b, exclusive, at which a overlaps what b touched a number of trips before.
func harm(a, b *access, step, trips int64) (low, high int64) {
	return step*trips - b.size, step*trips + a.size
}

// limitLanes handles two accesses of one stream, of which the vector loop makes a first.
func (z *Vectorizer) limitLanes(a, b *access, isSwapped bool) {
	step, distance := z.streams[a.stream].Step.Constant, b.offset-a.offset
	for trips := range int64(z.safe) {
		if low, high := harm(a, b, step, trips); low < distance && distance < high && (trips > 0 || isSwapped) {
			z.safe = int(trips)
			return
		}
	}
	if a.isStore == b.isStore || step == 0 {
		return
	}
	if b.isStore {
		distance = -distance
	}
	if trips := -distance / step; trips > 0 && distance%step == 0 && (z.feeds == 0 || trips < int64(z.feeds)) {
		z.feeds = int(trips)
	}
}

// mayMeet reports whether two accesses may touch the same bytes on any trips.
func (z *Vectorizer) mayMeet(a, b *access, isSwapped bool) bool {
	ever := func(a *access) alias.Location {
		return z.Aliases.Throughout(z.Aliases.LocationOf(a.v), &z.Loops, z.l.ID)
	}
	x, y := ever(a), ever(b)
	if !a.isStore && !isSwapped { // the load only moves above earlier stores, which is what types speak of
		return z.Aliases.Sees(&x, &y)
	}
	return z.Aliases.Alias(x, y) != alias.NoAlias
}

func (z *Vectorizer) addCheck(a, b *access, isSwapped bool) obstacle {
	if a.pattern == indexed || b.pattern == indexed || !z.streams[a.stream].Step.IsConstant() || !z.streams[b.stream].Step.IsConstant() {
		return "a store may overlap an access whose extent is not known"
	}
	step := z.streams[a.stream].Step.Constant
	low, high := harm(a, b, step, 1)
	if isSwapped {
		low, high = min(low, -b.size), max(high, a.size)
	}
	shift := a.offset - b.offset
	c := check{first: a.stream, second: b.stream, low: low + shift, high: high + shift, leads: true}
	c.isNear = step == z.streams[b.stream].Step.Constant
	if c.first > c.second {
		c = check{first: c.second, second: c.first, isNear: c.isNear, low: -c.high, high: -c.low, trails: true}
	}
	if i := slices.IndexFunc(z.checks, func(d check) bool { return d.first == c.first && d.second == c.second }); i >= 0 {
		d := &z.checks[i]
		d.low, d.high, d.leads, d.trails = min(d.low, c.low), max(d.high, c.high), d.leads || c.leads, d.trails || c.trails
	} else if len(z.checks) <= maxChecks {
		z.checks = append(z.checks, c)
	}
	return ""
}

// emitChecks leaves for the scalar loop if the vector ones must not run. count is the number of trips less one.
// An address that is never used may be poison, so what is compared is frozen.
func (z *Vectorizer) emitChecks(count ir.Value, scalar ir.Block) {
	e := z.setUp
	add := func(fails ir.Value) { z.leaveIf(fails, scalar, unlikely) }
	for _, atom := range z.units {
		var stride recurrence.Sum
		stride.AddTerm(recurrence.Term{Coefficient: 1, Atom: atom}, 1)
		add(e.Compare(ir.NE, e.Apply(ir.OpFreeze, e.Sum(&stride, ir.I64)), e.Const(ir.I64, 1)))
	}
	for _, c := range z.checks {
		first, second := &z.streams[c.first], &z.streams[c.second]
		if c.isNear {
			add(z.areNear(e, c, first, second))
			continue
		}
		firstLow, firstHigh := z.extent(e, first, count)
		secondLow, secondHigh := z.extent(e, second, count)
		add(e.Apply(ir.OpAnd, e.Compare(ir.ULT, firstLow, secondHigh), e.Compare(ir.ULT, secondLow, firstHigh)))
	}
	for i, atom := range z.assumed {
		if !slices.Contains(z.assumed[:i], atom) {
			add(e.Wraps(atom, count))
		}
	}
}

func (z *Vectorizer) areNear(e *recurrence.Expander, c check, first, second *stream) ir.Value {
	reach := first.Step.Constant * int64(z.lanes-2)
	if c.leads {
		c.low, c.high = c.low+min(reach, 0), c.high+max(reach, 0)
	}
	if c.trails {
		c.low, c.high = c.low+min(-reach, 0), c.high+max(-reach, 0)
	}
	var distance ir.Value
	if sum := second.Start; sum.Add(&first.Start, -1) && sum.AddConstant(c.low+1, -1) {
		distance = e.Sum(&sum, ir.I64)
	} else {
		distance = e.Add(e.AddScaled(e.Sum(&second.Start, ir.I64), -1, e.Sum(&first.Start, ir.I64)), e.SignedConst(ir.I64, -c.low-1))
	}
	return e.Compare(ir.ULT, e.Apply(ir.OpFreeze, distance), e.SignedConst(ir.I64, c.high-c.low-1))
}

// extent computes the addresses between which a stream stays.
func (z *Vectorizer) extent(e *recurrence.Expander, s *stream, count ir.Value) (low, high ir.Value) {
	start, step := z.startOf(e, s), s.Step.Constant
	low, high = start, e.AddScaled(start, step, count)
	if step < 0 {
		low, high = high, low
	}
	low, high = e.AddScaled(low, 1, e.SignedConst(ir.I64, s.low)), e.AddScaled(high, 1, e.SignedConst(ir.I64, s.high))
	return e.Apply(ir.OpFreeze, low), e.Apply(ir.OpFreeze, high)
}

func (z *Vectorizer) startOf(e *recurrence.Expander, s *stream) ir.Value {
	if s.start == ir.NoValue {
		s.start, s.step = e.Address(&s.Start), e.Sum(&s.Step, ir.I64)
	}
	return s.start
}
