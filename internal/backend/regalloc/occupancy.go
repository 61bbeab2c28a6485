package regalloc

import (
	"iter"
	"math/bits"

	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
)

// occupancy records what each register holds at each point, as bit sets: a word covers 64 points.
type occupancy struct {
	cells           []cell   // by word, then by register
	calls           []uint64 // by word: the clobber points of calls
	allCallsClobber mir.RegSet
	numRegs         int
	tenants         []tenant
	vacant          uint32 // a list of tenants to reuse
}

type cell struct {
	reserved uint64 // for fixed operands and clobbers
	used     uint64 // by bundles
	tenants  uint32 // a list of those bundles
}

type tenant struct {
	points uint64
	bundle bundleID
	next   uint32
}

const wordPoints = 64

func (s span) firstWord() int { return int(s.from / wordPoints) }
func (s span) lastWord() int  { return int((s.to - 1) / wordPoints) }

// words yields each word that s touches, with the points of s in it.
func (s span) words() iter.Seq2[int, uint64] {
	return func(yield func(int, uint64) bool) {
		for at := s.from; at < s.to; at = at - at%wordPoints + wordPoints {
			if !yield(int(at/wordPoints), (uint64(1)<<min(s.to-at, wordPoints)-1)<<(at%wordPoints)) {
				return
			}
		}
	}
}

func (a *Allocator) resetOccupancy() {
	words := int(pointOf(uint32(len(a.f.Instrs))))/wordPoints + 1
	a.numRegs, a.allCallsClobber = len(a.machine.Names), ^mir.RegSet(0)
	a.cells = ir.Cleared(a.cells, words*a.numRegs)
	a.calls = ir.Cleared(a.calls, words)
	a.tenants, a.vacant = append(a.tenants[:0], tenant{}), 0
}

func (o *occupancy) cell(word int, r mir.PReg) *cell { return &o.cells[word*o.numRegs+int(r)] }

// reserve keeps bundles out of r at one point, and reports whether that was so already.
func (o *occupancy) reserve(r mir.PReg, at point) bool {
	c, bit := o.cell(int(at/wordPoints), r), uint64(1)<<(at%wordPoints)
	was := c.reserved&bit != 0
	c.reserved |= bit
	return was
}

func (a *Allocator) reserveClobbers(in *mir.Instr, at point) {
	word, bit := int(at/wordPoints), uint64(1)<<(at%wordPoints)
	if in.Flags&mir.Calls != 0 {
		a.calls[word] |= bit
		a.allCallsClobber &= in.Clobbers
	}
	a.f.Written |= in.Clobbers
	row := a.cells[word*a.numRegs:][:a.numRegs]
	for set := uint64(in.Clobbers) & (1<<a.numRegs - 1); set != 0; set &= set - 1 {
		row[bits.TrailingZeros64(set)].reserved |= bit
	}
}

// taken returns the points of a word at which a value of class c cannot be in r.
func (o *occupancy) taken(word int, r mir.PReg, c *class) uint64 {
	cell := o.cell(word, r)
	if c.callsClobber.Has(r) {
		return cell.reserved | cell.used | o.calls[word]
	}
	return cell.reserved | cell.used
}

// isFree reports whether b can have r, one of its candidates, without evicting anything.
func (a *Allocator) isFree(b *bundle, r mir.PReg) bool {
	if b.size > probedSize && a.outweighed(b, r, 0) {
		return false
	}
	for _, s := range a.spansOf(b.spans) {
		for word, points := range s.words() {
			c := a.cell(word, r)
			if c.used&points != 0 || c.reserved&points != 0 && !a.reservedFor(b, r, word, c.reserved&points) {
				return false
			}
		}
	}
	return true
}

// probedSize is the size from which a bundle is sampled before it is scanned.
const probedSize = 16 * wordPoints

// outweighed reports whether r has an occupant of at least the given weight in the middle or at the
// end of b. Where thousands of long bundles overlap, this spares scanning each up to the crowd.
func (a *Allocator) outweighed(b *bundle, r mir.PReg, weight float32) bool {
	middle := a.spans[(b.spans.start+b.spans.end)/2]
	for _, at := range [...]point{middle.from + (middle.to-middle.from)/2, a.spans[b.spans.end-1].to - 1} {
		for t := a.cell(int(at/wordPoints), r).tenants; t != 0; t = a.tenants[t].next {
			if a.tenants[t].points>>(at%wordPoints)&1 != 0 && a.bundles[a.tenants[t].bundle].weight >= weight {
				return true
			}
		}
	}
	return false
}

// reservedFor reports whether r is reserved at the given points only to pass b's own value.
func (a *Allocator) reservedFor(b *bundle, r mir.PReg, word int, points uint64) bool {
	const usePoints = 0x1111111111111111 << usePoint // one in each pointsPerInstr
	if points&^usePoints != 0 || !b.fixed.Has(r) {
		return false
	}
	for ; points != 0; points &= points - 1 {
		at := point(word*wordPoints + bits.TrailingZeros64(points))
		first := mentionID(1)
		if i := at.instr(); i > 0 {
			first = a.instrs[i-1].mentionsEnd
		}
		own := false
		for _, m := range a.mentions[first:a.instrs[at.instr()].mentionsEnd] {
			own = own || m.shares && m.reg == r && a.values[m.value].web == b.web && a.isLive(m.value, at)
		}
		if !own {
			return false
		}
	}
	return true
}

func (a *Allocator) isLive(v mir.VReg, at point) bool {
	spans := a.spansOf(a.values[v].spans)
	i := firstAfter(spans, at)
	return i < len(spans) && spans[i].from <= at
}

// interference returns the first and last points of s at which r is taken, if there are any.
func (o *occupancy) interference(s span, r mir.PReg, c *class) (first, last point, found bool) {
	for word, points := range s.words() {
		taken := o.taken(word, r, c) & points
		if taken == 0 {
			continue
		}
		if !found {
			first, found = point(word*wordPoints+bits.TrailingZeros64(taken)), true
		}
		last = point(word*wordPoints + bits.Len64(taken) - 1)
	}
	return first, last, found
}

// isTaken reports whether r is reserved or holds a value at a point.
func (o *occupancy) isTaken(r mir.PReg, at point) bool {
	c := o.cell(int(at/wordPoints), r)
	return (c.reserved|c.used)>>(at%wordPoints)&1 != 0
}

func (a *Allocator) occupy(id bundleID, r mir.PReg) {
	b := &a.bundles[id]
	b.reg, a.webs[b.web].recent = r, r
	a.paid |= 1 << r
	for _, s := range a.spansOf(b.spans) {
		for word, points := range s.words() {
			c := a.cell(word, r)
			c.used |= points
			switch t := a.vacant; {
			case c.tenants != 0 && a.tenants[c.tenants].bundle == id:
				a.tenants[c.tenants].points |= points
			case t != 0:
				a.vacant = a.tenants[t].next
				a.tenants[t], c.tenants = tenant{points, id, c.tenants}, t
			default:
				a.tenants = append(a.tenants, tenant{points, id, c.tenants})
				c.tenants = uint32(len(a.tenants) - 1)
			}
		}
	}
}

func (a *Allocator) vacate(id bundleID) {
	b := &a.bundles[id]
	done := -1
	for _, s := range a.spansOf(b.spans) {
		for word := max(s.firstWord(), done+1); word <= s.lastWord(); word++ {
			c := a.cell(word, b.reg)
			link := &c.tenants
			for a.tenants[*link].bundle != id {
				link = &a.tenants[*link].next
			}
			t := *link
			c.used &^= a.tenants[t].points
			*link, a.tenants[t].next, a.vacant = a.tenants[t].next, a.vacant, t
			done = word
		}
	}
	b.reg = noReg
}
