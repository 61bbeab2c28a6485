package ptxsim

import (
	"math/bits"
	"slices"
)

// meeting is an instruction at which threads wait for one another.
type meeting struct {
	*statement
	kind meetingKind
	// result returns what a thread gets, and any predicate beside it, given all who came.
	result func(t *thread, present []*thread) (uint64, bool)
}

type meetingKind uint8

const (
	namedLanes  meetingKind = iota // the last operand lists them
	activeLanes                    // whichever are there once the others can go no further
	barrier
)

func collective(s *statement) action {
	m := &meeting{statement: s}
	switch source := func(t *thread) uint64 { return t.get(s.operands[1].register) }; {
	case s.name == "shfl":
		m.result = shuffle(s)
	case s.name == "vote":
		m.result = func(t *thread, present []*thread) (uint64, bool) {
			yes := lanesWhere(present, func(other *thread) bool { return source(other) != 0 })
			if s.has("ballot") {
				return yes, false
			}
			all := bits.OnesCount64(yes) == len(present)
			return boolean(all || s.has("any") && yes != 0 || s.has("uni") && yes == 0), false
		}
	case s.name == "match":
		m.result = func(t *thread, present []*thread) (uint64, bool) {
			alike := lanesWhere(present, func(other *thread) bool { return source(other) == source(t) })
			all := bits.OnesCount64(alike) == len(present)
			return alike * boolean(all || s.has("any")), all
		}
	case s.name == "redux":
		combine := reduction(s)
		m.result = func(_ *thread, present []*thread) (uint64, bool) {
			total := source(present[0])
			for _, other := range present[1:] {
				total = combine(total, source(other), 0)
			}
			return total, false
		}
	case s.name == "activemask":
		m.kind, m.result = activeLanes, func(_ *thread, present []*thread) (uint64, bool) {
			return lanesWhere(present, func(*thread) bool { return true }), false
		}
	case s.has("red"):
		m.kind, m.result = barrier, countVotes
	case s.has("arrive") || s.has("cluster"):
		panic(fault("unknown instruction"))
	case !s.has("warp"):
		m.kind = barrier
	}
	if m.kind == namedLanes && !s.has("sync") {
		m.kind = activeLanes
	}
	return func(t *thread) { t.meeting = m }
}

func lanesWhere(threads []*thread, holds func(*thread) bool) (mask uint64) {
	for _, t := range threads {
		mask |= boolean(holds(t)) << t.lane()
	}
	return mask
}

func shuffle(s *statement) func(*thread, []*thread) (uint64, bool) {
	mode := s.oneOf("up", "down", "bfly", "idx")
	return func(t *thread, present []*thread) (uint64, bool) {
		b, c, lane := int(t.get(s.operands[2].register)&31), t.get(s.operands[3].register), t.lane()
		segment := int(c >> 8 & 31)
		bound, from := lane&segment|int(c&31)&^segment, lane&segment|b&^segment
		switch mode {
		case "up":
			from = lane - b
		case "down":
			from = lane + b
		case "bfly":
			from = lane ^ b
		}
		inRange := mode == "up" && from >= bound || mode != "up" && from <= bound
		if !inRange {
			from = lane
		}
		if i := slices.IndexFunc(present, func(other *thread) bool { return other.lane() == from }); i >= 0 {
			return present[i].get(s.operands[1].register), inRange
		}
		return garbageWord, inRange
	}
}

func countVotes(t *thread, present []*thread) (uint64, bool) {
	count := 0
	for _, other := range present {
		count += int(other.get(other.meeting.operands[len(other.meeting.operands)-1].register) & 1)
	}
	if t.meeting.has("popc") {
		return uint64(count), false
	}
	return boolean(count == len(present) || t.meeting.has("or") && count > 0), false
}

// holdMeetings lets go the threads for whom everyone has come.
func (b *block) holdMeetings() {
	for warp := range slices.Chunk(b.threads, warpSize) {
		for _, t := range warp {
			if t.meeting != nil && t.meeting.kind == namedLanes {
				meetNamed(t, warp)
			}
		}
		if !slices.ContainsFunc(warp, (*thread).canRun) {
			meetActive(warp)
		}
	}
	if slices.ContainsFunc(b.threads, (*thread).canRun) {
		return
	}
	stuck := slices.IndexFunc(b.threads, func(t *thread) bool { return t.meeting != nil })
	if stuck >= 0 && !slices.ContainsFunc(b.threads, b.passBarrier) {
		t := b.threads[stuck]
		panic(faultf("thread %d of block %d waits for ever at %s", t.index, b.index, t.function.code.instructions[t.next-1].text))
	}
}

func (t *thread) lanes() uint64 {
	return t.get(t.meeting.operands[len(t.meeting.operands)-1].register) & lowBits(warpSize)
}

func meetNamed(t *thread, warp []*thread) {
	var present []*thread
	if t.lanes()>>t.lane()&1 == 0 {
		panic(faultf("thread %d is not in its own mask", t.index))
	}
	for _, other := range warp {
		if other.exited || t.lanes()>>other.lane()&1 == 0 {
			continue
		}
		if other.meeting != t.meeting || other.lanes() != t.lanes() {
			return
		}
		present = append(present, other)
	}
	release(present)
}

// meetActive picks the earliest instruction, since those who wait there may yet reach the later ones.
func meetActive(warp []*thread) {
	var first *thread
	for _, t := range warp {
		if t.meeting != nil && t.meeting.kind == activeLanes && (first == nil || t.next < first.next) {
			first = t
		}
	}
	if first != nil {
		release(slices.DeleteFunc(slices.Clone(warp), func(t *thread) bool { return t.meeting != first.meeting }))
	}
}

// awaited returns the number of the barrier at which a thread waits, or -1, and how many it waits for, or 0 for all.
func (t *thread) awaited() (number, count int) {
	if t.meeting == nil || t.meeting.kind != barrier {
		return -1, 0
	}
	operands := t.meeting.operands
	if t.meeting.has("red") {
		operands = operands[1 : len(operands)-1]
	}
	if len(operands) > 1 {
		count = int(t.get(operands[1].register))
	}
	return int(t.get(operands[0].register)), count
}

// passBarrier reports whether it could let go the barrier at which a thread waits.
func (b *block) passBarrier(t *thread) bool {
	number, count := t.awaited()
	if number < 0 {
		return false
	}
	var present []*thread
	for _, other := range b.threads {
		if n, _ := other.awaited(); n == number {
			present = append(present, other)
		} else if count == 0 && !other.exited {
			return false
		}
	}
	if len(present) < count {
		return false
	}
	for i, other := range present[1:] {
		aligned := other.meeting.name == "bar" || other.meeting.has("aligned")
		if before := present[i]; aligned && before.index/warpSize == other.index/warpSize && before.meeting != other.meeting {
			panic(faultf("threads %d and %d of a warp reach barrier %d by different instructions", before.index, other.index, number))
		}
	}
	release(present)
	return true
}

func release(present []*thread) {
	values, predicates := make([]uint64, len(present)), make([]bool, len(present))
	for i, t := range present {
		if t.meeting.result != nil {
			values[i], predicates[i] = t.meeting.result(t, present)
		}
	}
	for i, t := range present {
		if t.meeting.result != nil {
			for j, r := range t.meeting.operands[0].list {
				t.set(r, [...]uint64{values[i], boolean(predicates[i])}[j])
			}
		}
		t.meeting = nil
	}
}
