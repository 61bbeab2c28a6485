package regalloc

import (
	"math"
	"math/bits"
	"slices"

	"github.com/gollc/gollc/internal/backend/mir"
)

// bundleID is an index into Allocator.bundles. A whole web's is the number of its leading value.
type bundleID uint32

const noReg mir.PReg = math.MaxUint8

// A bundle is a part of a web that is to stay in one register.
type bundle struct {
	spans, uses  window
	web          mir.VReg
	size         uint32     // in points
	cost         float32    // of leaving it in memory
	weight       float32    // its claim to a register: cost for each point
	fixed        mir.RegSet // the registers that its mentions are fixed to
	class        mir.Class
	reg          mir.PReg
	stage        stage
	outlivesCall bool
	unframed     bool // it runs before the prologue, if it can keep to caller-saved registers
	cut          bool // it comes of a split by region, and a second would gain little
}

// A web is a set of values that never overlap, and share a slot.
type web struct {
	room     uint32 // for spans, while coalescing
	segments window // if split: where it is in registers
	slot     location
	recent   mir.PReg // given to the latest of its bundles
	// While coalescing: a fixed register that it may inherit without a move, and one that it must end up in.
	comesIn, leavesIn mir.PReg
	choice            mentionID // the sources of the commutative instruction that it starts with, if any
	hasPhi            bool
	split             bool
}

type assignment struct {
	bundles   []bundle
	webs      []web      // by leading value
	paid      mir.RegSet // the registers that cost nothing more to use
	savePrice float32    // of any other
	keys      []mir.Key  // scratch for sorting
	queue     []mir.Key  // see enqueue
	patience  int        // how many more points of long bundles within blocks may be tried
	deferred  []bundleID
	victims   []bundleID
	wrapper   mir.Wrapper
	scores    [64]float32 // by register; zero between bundles
}

const (
	// minimalWeight, far above any other, is the claim of a bundle that cannot be split.
	minimalWeight = 1e30
	// sizeBias keeps the weights of short bundles from depending much on their exact size.
	sizeBias = 25 * float32(pointsPerInstr)
	// evictionMargin stops bundles of nearly equal weight from displacing one another in turn.
	evictionMargin = 1.25
	// maxCrowd is how many long bundles, on average over the function, are worth trying at one point.
	// A block with more spills nearly all of them, whichever are tried.
	maxCrowd = 256
	// hintWeight puts a mere hint below a fixed operand, whose move is certain.
	hintWeight = 0.4
	// saveCost is that of saving and restoring a callee-saved register.
	saveCost = 0.7
)

// assignAll first offers a register to every web, long ones before short ones, which fit the holes.
// Only then does it split those left over, since it can now see what is in their way.
func (a *Allocator) assignAll() {
	a.paid = ^a.f.CalleeSaved | a.f.Written
	a.savePrice = saveCost * a.blocks[0].weight
	a.patience = maxCrowd * int(pointOf(uint32(len(a.instrs))))
	a.queue = a.queue[:0]
	a.loops, a.edgeRanks = a.loops[:0], a.edgeRanks[:0]
	for id := range a.bundles {
		if b := &a.bundles[id]; b.spans.len() > 0 {
			a.weigh(b)
		}
	}
	if a.optimize && a.f.HasCalls {
		a.splitAtPrologue()
	}
	a.offerLong()
	a.offerShort()
	for len(a.queue) > 0 {
		if id := a.dequeue(); !a.take(id) {
			a.split(id)
		}
	}
}

// longSize is the size from which a bundle within one block is placed along with the global ones.
const longSize = 32 * uint32(pointsPerInstr)

// offerLong takes the longest first.
func (a *Allocator) offerLong() {
	a.keys = a.keys[:0]
	for id := range a.bundles {
		if b := &a.bundles[id]; b.size > 0 && b.stage == stageUnseen && (a.crossesBlocks(b.web) || b.size > longSize) {
			b.stage, a.keys = stageGlobal, append(a.keys, mir.Ranked(^b.size, bundleID(id)))
		}
	}
	slices.Sort(a.keys)
	for _, key := range a.keys {
		a.offer(bundleID(key.Index()))
	}
}

// offerShort goes in the order of the code, which colours a block optimally, but takes first the
// bundles that want a particular register.
func (a *Allocator) offerShort() {
	a.deferred = a.deferred[:0]
	for _, v := range a.defined {
		id := bundleID(a.values[v].web)
		b := &a.bundles[id]
		if b.stage != stageUnseen || b.size == 0 {
			continue
		}
		b.stage = stageGlobal
		if b.fixed != 0 {
			a.offer(id)
		} else {
			a.deferred = append(a.deferred, id)
		}
	}
	for _, id := range a.deferred {
		a.offer(id)
	}
}

func (a *Allocator) crossesBlocks(web mir.VReg) bool {
	return a.values[web].global || a.webs[web].hasPhi
}

func (a *Allocator) offer(id bundleID) {
	if !a.take(id) {
		a.enqueue(id)
	}
}

// take reports whether it could give a bundle a register.
func (a *Allocator) take(id bundleID) bool {
	if int(id) < len(a.values) && a.values[id].coarse {
		return false
	}
	if b := &a.bundles[id]; b.size > probedSize && !a.crossesBlocks(b.web) {
		if a.patience -= int(b.size); a.patience < 0 {
			return false
		}
	}
	return a.takeFree(id) || a.takeByForce(id)
}

func (a *Allocator) usesOf(b *bundle) []mentionID { return a.uses[b.uses.start:b.uses.end] }

func (a *Allocator) weigh(b *bundle) {
	for _, s := range a.spansOf(b.spans) {
		b.size += uint32(s.to - s.from)
		b.outlivesCall = b.outlivesCall || a.callsBefore(s.from) != a.callsBefore(s.to)
	}
	for _, id := range a.usesOf(b) {
		m := &a.mentions[id]
		b.cost += m.weight
		if m.kind.isFixed() {
			b.fixed |= 1 << m.reg
		}
	}
	if a.values[b.web].constant {
		b.cost /= 2
	}
	b.weight = b.cost / (float32(b.size) + sizeBias)
}

// callsBefore counts the calls whose clobber points come before p.
func (a *Allocator) callsBefore(p point) uint32 { return a.instrs[(p + 1).instr()].calls }

// candidates returns the registers of b's class, less those that its calls rule out.
func (a *Allocator) candidates(b *bundle) mir.RegSet {
	c := &a.classes[b.class]
	if b.outlivesCall {
		return c.allowed &^ c.callsClobber &^ a.allCallsClobber
	}
	return c.allowed
}

// takeFree gives a bundle the best register that nothing else has, if there is one.
func (a *Allocator) takeFree(id bundleID) bool {
	b := &a.bundles[id]
	candidates := a.candidates(b)
	among := candidates & a.paid
	if b.unframed {
		among &^= a.f.CalleeSaved
	}
	r, tried := a.freeHint(b, among)
	if r == noReg {
		r = a.firstFree(b, candidates&a.paid&^(tried&among))
	}
	if r == noReg && b.cost >= a.savePrice {
		r = a.firstFree(b, candidates&^a.paid)
	}
	if r == noReg {
		return false
	}
	a.occupy(id, r)
	return true
}

func (a *Allocator) firstFree(b *bundle, among mir.RegSet) mir.PReg {
	if among == 0 {
		return noReg
	}
	for _, r := range a.classes[b.class].order {
		if among.Has(r) && a.isFree(b, r) {
			return r
		}
	}
	return noReg
}

// freeHint returns the free register that saves b the most moves, if any, and all that save some.
func (a *Allocator) freeHint(b *bundle, among mir.RegSet) (best mir.PReg, hinted mir.RegSet) {
	if r := a.webs[b.web].recent; r != noReg {
		hinted |= 1 << r
		a.scores[r] = sizeWeight
	}
	for _, id := range a.usesOf(b) {
		m := &a.mentions[id]
		r := m.reg
		if !m.kind.isFixed() {
			if r = a.webs[a.values[m.partner].web].recent; r == noReg {
				continue
			}
		}
		hinted |= 1 << r
		if m.hinted && !m.kind.isFixed() {
			a.scores[r] += m.weight * hintWeight
		} else {
			a.scores[r] += m.weight
		}
	}
	best = noReg
	var bestScore float32
	for set := uint64(hinted); set != 0; set &= set - 1 {
		r := mir.PReg(bits.TrailingZeros64(set))
		if a.scores[r] > bestScore && among.Has(r) && a.isFree(b, r) {
			best, bestScore = r, a.scores[r]
		}
		a.scores[r] = 0
	}
	return best, hinted
}

// takeByForce gives a bundle the register whose heaviest occupant is lightest, if lighter than itself.
func (a *Allocator) takeByForce(id bundleID) bool {
	b := &a.bundles[id]
	best, limit := noReg, b.weight/evictionMargin
	among := a.candidates(b) & a.paid
	for _, r := range a.classes[b.class].order {
		if !among.Has(r) {
			continue
		}
		if heaviest, ok := a.findVictims(b, r, limit); ok {
			best, limit = r, heaviest
		}
	}
	if best == noReg {
		return false
	}
	a.findVictims(b, best, b.weight)
	for _, victim := range a.victims {
		a.vacate(victim)
	}
	a.occupy(id, best)
	for _, victim := range a.victims {
		if !a.takeFree(victim) {
			a.enqueue(victim)
		}
	}
	return true
}

const maxVictims = 10

// findVictims lists the bundles that keep b out of r, provided that all weigh less than limit.
func (a *Allocator) findVictims(b *bundle, r mir.PReg, limit float32) (heaviest float32, ok bool) {
	if b.size > probedSize && a.outweighed(b, r, limit) {
		return 0, false
	}
	a.victims = a.victims[:0]
	for _, s := range a.spansOf(b.spans) {
		for word, points := range s.words() {
			cell := a.cell(word, r)
			if clash := cell.reserved & points; clash != 0 && !a.reservedFor(b, r, word, clash) {
				return 0, false
			}
			points &= cell.used
			for t := cell.tenants; points != 0; t = a.tenants[t].next {
				tenant := &a.tenants[t]
				if tenant.points&points == 0 {
					continue
				}
				points &^= tenant.points
				if slices.Contains(a.victims, tenant.bundle) {
					continue
				}
				heaviest = max(heaviest, a.bundles[tenant.bundle].weight)
				if heaviest >= limit || len(a.victims) == maxVictims {
					return 0, false
				}
				a.victims = append(a.victims, tenant.bundle)
			}
		}
	}
	return heaviest, true
}
