package vectorize

import (
	"slices"

	"github.com/gollc/gollc/internal/analysis/alias"
	"github.com/gollc/gollc/internal/analysis/recurrence"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/opt/cost"
)

// Limits on the accesses of a loop.
const (
	maxAccesses = 96
	maxFields   = 4       // of a record that is loaded or stored whole
	maxStride   = 1 << 24 // and offset, so that distances cannot overflow
)

// pattern says how an access moves through memory.
type pattern uint8

const (
	indexed  pattern = iota // anyhow; each lane has its own address
	strided                 // by a step that is invariant, but none of those below
	uniform                 // not at all
	forward                 // by its size
	backward                // likewise
	woven                   // it is a field of records that are accessed whole
)

// access is a load or store.
type access struct {
	v        ir.Value
	t        ir.Type
	isStore  bool
	isMasked bool
	pattern  pattern
	place    position // at which it is made; the same for all fields of a record
	stream   int      // unless it is indexed
	offset   int64    // from the stream's start
	size     int64
	leader   int // the access to the first field of its record
}

// stream is a set of addresses that stay at constant distances from each other.
type stream struct {
	recurrence.Affine
	low, high int64    // the offsets that its accesses cover
	start     ir.Value // once it has been computed
	step      ir.Value
}

// memory is the part of a plan that describes accesses.
type memory struct {
	accesses []access
	streams  []stream
	assumed  []recurrence.Atom // narrow values that must be found not to wrap
	units    []recurrence.Atom // strides that must be found to be 1
	checks   []check
	safe     int // the most lanes that constant distances allow
	feeds    int // a load follows a store by this many trips; 0 if none does
}

func (z *Vectorizer) classifyAccesses() obstacle {
	f := z.F
	z.accesses, z.streams, z.assumed, z.units = z.accesses[:0], z.streams[:0], z.assumed[:0], z.units[:0]
	for i := range z.instrs {
		in := &z.instrs[i]
		if in.role != accessed {
			continue
		}
		address, t := f.Accessed(in.v)
		switch {
		case laneType(f, t) == ir.Void || t == ir.I1 || f.Type(address) != ir.Ptr:
			return "it accesses a type that vectors cannot hold"
		case len(z.accesses) == maxAccesses:
			return "it is too long"
		}
		a := access{v: in.v, t: t, isStore: f.Op(in.v) == ir.OpStore, place: position(i), size: int64(f.Module.SizeOf(t))}
		z.findStream(&a, address)
		if a.isStore && a.pattern == indexed {
			return "it stores to an address that does not move by a fixed step"
		}
		in.index, z.accesses = len(z.accesses), append(z.accesses, a)
	}
	for i := range z.accesses {
		a := &z.accesses[i]
		if a.isMasked = z.isConditional(a.v) && (a.isStore || !z.isSafeToLoad(a)); a.isMasked && a.pattern != forward && a.pattern != backward {
			return "it has a conditional access that is not to consecutive elements"
		}
	}
	for i := range z.accesses {
		z.findRecord(i)
	}
	z.isMirrored = slices.ContainsFunc(z.accesses, func(a access) bool { return a.pattern == backward }) &&
		!slices.ContainsFunc(z.accesses, func(a access) bool { return a.pattern != backward && a.pattern != uniform }) &&
		!slices.ContainsFunc(z.instrs, func(in instr) bool { return in.role == carried })
	return ""
}

func (z *Vectorizer) findStream(a *access, address ir.Value) {
	known := len(z.assumed)
	form, ok := z.Recurrences.AffineAssuming(z.l, address, &z.assumed)
	if ok && z.mayBeUnit(&form.Step, a.size) {
		if atom := form.Step.Terms()[0].Atom; !slices.Contains(z.units, atom) {
			z.units = append(z.units, atom)
		}
		form.Step = recurrence.Sum{Constant: a.size}
	}
	step := form.Step.Constant
	if !ok || step > maxStride || step < -maxStride {
		z.assumed = z.assumed[:known]
		return
	}
	switch {
	case !form.Step.IsConstant():
		a.pattern = strided
	case step == 0:
		a.pattern = uniform
	case step == a.size:
		a.pattern = forward
	case step == -a.size:
		a.pattern = backward
	default:
		a.pattern = strided
	}
	for i := range z.streams {
		s := &z.streams[i]
		if offset, ok := form.Start.Distance(&s.Start); ok && offset < maxStride && offset > -maxStride && form.Step.Equal(&s.Step) {
			a.stream, a.offset = i, offset
			s.low, s.high = min(s.low, offset), max(s.high, offset+a.size)
			return
		}
	}
	a.stream, z.streams = len(z.streams), append(z.streams, stream{Affine: form, high: a.size})
}

// mayBeUnit reports whether a step is a number of elements that callers choose, and so most often 1. In a
// nest, or where it also bounds the loop, it is more likely the length of a row.
func (z *Vectorizer) mayBeUnit(step *recurrence.Sum, size int64) bool {
	terms := step.Terms()
	return len(terms) == 1 && step.Constant == 0 && terms[0].Coefficient == size && z.l.Parent == nil && z.F.Op(terms[0].Value) == ir.OpParam &&
		!slices.ContainsFunc(z.trips.Tests[0].Distance.Terms(), func(t recurrence.Term) bool { return t.Value == terms[0].Value })
}

// conditions counts the tests that must pass before the vector loops run.
func (m *memory) conditions() int { return len(m.checks) + len(m.assumed) + len(m.units) }

// isSafeToLoad reports whether a conditional load may be made on every trip.
func (z *Vectorizer) isSafeToLoad(a *access) bool {
	f := z.F
	if a.pattern == indexed {
		return false
	}
	if slices.ContainsFunc(z.accesses, func(b access) bool {
		return b.pattern != indexed && b.stream == a.stream && b.offset == a.offset && b.size >= a.size && !z.isConditional(b.v)
	}) {
		return true
	}
	s := &z.streams[a.stream]
	terms := s.Start.Terms()
	if len(terms) != 1 || !s.Step.IsConstant() || z.trips.Max > maxStride && a.pattern != uniform || s.Start.Constant > maxStride || z.Defines(z.l, terms[0].Value) {
		return false
	}
	first := s.Start.Constant + a.offset
	last := first + s.Step.Constant*int64(min(z.trips.Max, maxStride))
	return min(first, last) >= 0 && alias.IsDereferenceable(f, terms[0].Value, alias.Size(max(first, last)+a.size))
}

// fieldOf returns which field of its record a woven access is.
func (z *Vectorizer) fieldOf(a *access) int {
	return int((a.offset - z.accesses[a.leader].offset) / a.size)
}

// fieldsOf returns the number of fields in the records that an access steps over.
func (z *Vectorizer) fieldsOf(a *access) int { return int(z.streams[a.stream].Step.Constant / a.size) }

// findRecord joins the accesses to the fields of one record, if the i-th is to its first and that is cheaper.
func (z *Vectorizer) findRecord(i int) {
	a := z.accesses[i]
	if a.pattern != strided || z.isConditional(a.v) {
		return
	}
	step, fields := &z.streams[a.stream].Step, z.fieldsOf(&a)
	if !step.IsConstant() || step.Constant%a.size != 0 || fields < 2 || fields > maxFields {
		return
	}
	isLike := func(b *access) bool {
		return b.pattern == strided && b.stream == a.stream && b.t == a.t && b.isStore == a.isStore && (b.offset-a.offset)%a.size == 0 && !z.isConditional(b.v)
	}
	for j := range z.accesses { // start from the lowest
		if b := &z.accesses[j]; isLike(b) && b.offset < a.offset && b.offset > z.accesses[i].offset-step.Constant {
			a = *b
		}
	}
	leader := z.at(a.v).index
	var members [maxFields]*access
	count, place := 0, a.place
	for j := range z.accesses {
		b := &z.accesses[j]
		if field := (b.offset - a.offset) / a.size; isLike(b) && field >= 0 && field < int64(fields) && members[field] == nil {
			members[field], count = b, count+1
			if a.isStore == (b.place > place) { // loads move up to the first, and stores down to the last
				place = b.place
			}
		}
	}
	// A gap at the end is safe to read only if the next record is sure to be accessed.
	endsInGap := members[fields-1] == nil
	if a.isStore && count < fields || endsInGap && (len(z.l.Exits) > 1 || z.l.Exits[0].Block != z.l.Latch) {
		return
	}
	t := ir.Vector(z.Model.VectorBits/int(8*a.size), laneType(z.F, a.t))
	if z.Model.Weave(z.F.Op(a.v), t, fields) >= cost.Cost(count)*(cost.Cost(t.Lanes())+z.Model.Lanewise(t)) {
		return
	}
	z.needsTail = z.needsTail || endsInGap
	for _, b := range members[:fields] {
		if b != nil {
			b.pattern, b.leader, b.place = woven, leader, place
		}
	}
}
