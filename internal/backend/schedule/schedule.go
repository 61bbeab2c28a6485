// Package schedule reorders the blocks of a DAG that would need more registers than there are.
//
// It runs just before selection, so that loads can still be folded and no flags are alive. A block is
// cut into regions at its calls and other effects, but for simple stores. Each region is scheduled from
// its end: in the order of the source while registers last, since processors hide latency by themselves,
// and then by whatever frees most of them. The new order is kept only if it spills clearly less.
//
// Stores keep their order, and no load passes one.
package schedule

import (
	"slices"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/rewrite"
)

// Registers says how many values of each bank a target can hold.
type Registers struct{ General, Vector int }

type bank uint8

const (
	noBank bank = iota // it has no value, or one that selection usually folds
	general
	vector
	numBanks
)

const (
	// A region shorter than minRegion cannot hold more values than there are registers.
	minRegion = 24
	// maxChoices bounds how many ready nodes are weighed for one place.
	maxChoices = 24
	// margin is how many registers before the last the scheduler starts to save them.
	margin = 2
)

// Scheduler is a worker's workspace. Its zero value is ready.
type Scheduler struct {
	f      *ir.Func
	limits [numBanks]int

	values   []value // by ir.Value
	region   uint32  // counts those of the function
	nodes    []node  // of the region, in the order of the source
	ready    []int32
	order    []int32 // last first
	pressure [numBanks]int
	excess   int
}

// value is what is known of a value that the region defines or uses.
type value struct {
	region uint32
	node   int32 // or -1 if it comes from outside
	uses   int32 // in the region
	bank   bank
	live   bool
}

type node struct {
	value   ir.Value
	waiting int32 // for how many later nodes
	store   int32 // for an access: the store before it, or -1
	placed  bool
}

// Run schedules the blocks of f.
func (s *Scheduler) Run(f *ir.Func, registers Registers, control *rewrite.Control) {
	s.f, s.region, s.limits = f, 0, [...]int{general: registers.General, vector: registers.Vector}
	for _, b := range f.Order {
		first, length := f.FirstNonPhi(b), 0
		for v := first; v != ir.NoValue; v = f.Next(v) {
			if s.moves(v) {
				length++
				continue
			}
			if length >= minRegion {
				s.schedule(first, v, control)
			}
			first, length = f.Next(v), 0
		}
	}
}

// moves reports whether v may be part of a region. A carry stays next to the sum that it is the flag of.
func (s *Scheduler) moves(v ir.Value) bool {
	switch n := s.f.Node(v); n.Op {
	case ir.OpLoad, ir.OpStore:
		return n.Mem().IsSimple()
	case ir.OpResult, ir.OpLandingPad, ir.OpPin, ir.OpThreadLocal:
		return false
	case ir.OpZExt:
		return s.f.Type(s.f.Arg(v, 0)) != ir.I1
	default:
		return n.Op.IsPure()
	}
}

func (s *Scheduler) schedule(first, end ir.Value, control *rewrite.Control) {
	s.survey(first, end)
	s.begin()
	for i := len(s.nodes) - 1; i >= 0; i-- {
		s.occupy(s.nodes[i].value)
	}
	before := s.excess
	if before < len(s.nodes)/2 {
		return
	}
	s.begin()
	s.list()
	if 4*s.excess > 3*before || !control.Allow("schedule", s.f, first) {
		return
	}
	block := s.f.Node(end).Block
	for _, i := range slices.Backward(s.order) {
		s.f.Unlink(s.nodes[i].value)
		s.f.Insert(s.nodes[i].value, block, end)
	}
}

// survey lists the nodes of a region, and counts what each must wait for.
func (s *Scheduler) survey(first, end ir.Value) {
	f, store := s.f, int32(-1)
	if s.region++; s.region == 1 {
		s.values = ir.Cleared(s.values, f.NumValues())
	}
	s.nodes = s.nodes[:0]
	for v := first; v != end; v = f.Next(v) {
		n, i := node{value: v, store: store}, int32(len(s.nodes))
		for _, arg := range f.Args(v) {
			info := &s.values[arg]
			if info.region != s.region {
				*info = value{region: s.region, node: -1, bank: s.bankOf(arg)}
			}
			info.uses++
			if info.node >= 0 {
				s.nodes[info.node].waiting++
			}
		}
		s.values[v] = value{region: s.region, node: i, bank: s.bankOf(v)}
		s.nodes = append(s.nodes, n)
		s.eachEarlierAccess(i, func(earlier int32) { s.nodes[earlier].waiting++ })
		if f.Op(v) == ir.OpStore {
			store = i
		}
	}
}

// eachEarlierAccess visits the accesses that the i-th node may not pass: the last store, and for a store the loads since.
func (s *Scheduler) eachEarlierAccess(i int32, visit func(earlier int32)) {
	n := &s.nodes[i]
	op := s.f.Op(n.value)
	if op == ir.OpStore {
		for earlier := n.store + 1; earlier < i; earlier++ {
			if s.f.Op(s.nodes[earlier].value) == ir.OpLoad {
				visit(earlier)
			}
		}
	}
	if (op == ir.OpLoad || op == ir.OpStore) && n.store >= 0 {
		visit(n.store)
	}
}

func (s *Scheduler) bankOf(v ir.Value) bank {
	f := s.f
	switch n := f.Node(v); {
	case f.IsConstant(v) || n.Type == ir.Void:
		return noBank
	case n.Type.IsVector() || n.Type.IsFloat():
		return vector
	case n.Op == ir.OpAdd && f.IsConstant(f.Arg(v, 1)) && f.NumUses(v) > 0:
		if user := f.FirstUser(v); f.Op(user) == ir.OpLoad || f.Op(user) == ir.OpStore && f.Arg(user, 1) == v {
			return noBank
		}
	}
	return general
}

// begin starts from the end of the region, where the values are alive that something else uses too.
func (s *Scheduler) begin() {
	s.pressure, s.excess = [numBanks]int{}, 0
	for i := range s.nodes {
		for _, arg := range s.f.Args(s.nodes[i].value) {
			s.values[arg].live = false
		}
		s.values[s.nodes[i].value].live = false
	}
	outlives := func(v ir.Value) {
		if info := &s.values[v]; info.bank != noBank && !info.live && int(info.uses) < s.f.NumUses(v) {
			info.live = true
			s.pressure[info.bank]++
		}
	}
	for i := range s.nodes {
		outlives(s.nodes[i].value)
		for _, arg := range s.f.Args(s.nodes[i].value) {
			outlives(arg)
		}
	}
}

// occupy puts v before what has been placed so far.
func (s *Scheduler) occupy(v ir.Value) {
	if info := &s.values[v]; info.live {
		s.pressure[info.bank]--
	}
	for _, arg := range s.f.Args(v) {
		if info := &s.values[arg]; !info.live {
			info.live = true
			s.pressure[info.bank]++
		}
	}
	for b := general; b < numBanks; b++ {
		s.excess += max(s.pressure[b]-s.limits[b], 0)
	}
}

func (s *Scheduler) isTight(b bank) bool { return b != noBank && s.pressure[b] >= s.limits[b]-margin }

// growth returns how many more registers of the tight banks are in use before v than after it.
func (s *Scheduler) growth(v ir.Value) (growth int) {
	if info := &s.values[v]; info.live && s.isTight(info.bank) {
		growth--
	}
	for _, arg := range s.f.Args(v) {
		if info := &s.values[arg]; !info.live && s.isTight(info.bank) {
			growth++
		}
	}
	return growth
}

// list fills s.order.
func (s *Scheduler) list() {
	s.ready, s.order = s.ready[:0], s.order[:0]
	for i := range s.nodes {
		if s.nodes[i].waiting == 0 {
			s.ready = append(s.ready, int32(i))
		}
	}
	release := func(i int32) {
		if s.nodes[i].waiting--; s.nodes[i].waiting == 0 {
			s.ready = append(s.ready, i)
		}
	}
	for last := int32(len(s.nodes) - 1); last >= 0; {
		i := last // which is always ready
		if s.isTight(general) || s.isTight(vector) {
			i = s.mostFreeing(last)
		}
		v := s.nodes[i].value
		s.nodes[i].placed, s.order = true, append(s.order, i)
		s.occupy(v)
		s.eachEarlierAccess(i, release)
		for _, arg := range s.f.Args(v) {
			if earlier := s.values[arg].node; earlier >= 0 {
				release(earlier)
			}
		}
		for last >= 0 && s.nodes[last].placed {
			last--
		}
	}
}

// mostFreeing chooses among the nodes that became ready last, which finishes one computation before it starts another.
func (s *Scheduler) mostFreeing(last int32) int32 {
	start := max(len(s.ready)-maxChoices, 0)
	waiting := slices.DeleteFunc(s.ready[start:], func(i int32) bool { return s.nodes[i].placed })
	s.ready = s.ready[:start+len(waiting)]
	best, least := last, s.growth(s.nodes[last].value)
	for _, i := range waiting {
		if growth := s.growth(s.nodes[i].value); growth <= least {
			best, least = i, growth
		}
	}
	return best
}
