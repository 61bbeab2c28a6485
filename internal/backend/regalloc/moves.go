package regalloc

import (
	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
)

// A location is a register, a slot, or the constant of a value, by its range.
type location uint32

const (
	firstSlot     location = 64
	firstConstant location = 1 << 31
)

func (l location) isReg() bool      { return l < firstSlot }
func (l location) isConstant() bool { return l >= firstConstant }

func (l location) operand(role mir.Role) mir.Operand {
	if l.isReg() {
		return mir.Operand{Kind: mir.KindReg, Role: role, Phys: mir.PReg(l)}
	}
	return mir.InSlot(mir.SlotID(l-firstSlot), 0)
}

type move struct {
	to, from location
	class    mir.Class
}

// A site is a place for moves, all of which happen at once: two before each instruction, then each edge.
type site uint32

// siteAt returns the site just before a gap point or a use point.
func siteAt(p point) site { return site(2*p.instr()) + site(p.phase()) }

func (a *Allocator) edgeSite(b mir.BlockID, i uint32) site {
	return site(2*uint32(len(a.instrs)) + a.blocks[b].firstEdge + i)
}

type mover struct {
	sites   []uint32 // by site: the first of a list in planned
	planned []plannedMove

	group   []move       // those being made
	targets mir.RegSet   // the registers that they write
	traffic []traffic    // by location; zero between groups
	spare   []spareSlots // by class
	origin  ir.Origin
}

// spareSlots are made when first needed.
type spareSlots struct {
	cycle    location // holds a source while a cycle of moves is made
	borrowed location // holds what was in a register that is borrowed
}

type plannedMove struct {
	move
	next uint32
}

type traffic struct {
	readers uint32 // moves yet to read it
	writer  uint32 // 1 + the move yet to write it
}

func (a *Allocator) resetMoves() {
	a.sites = ir.Cleared(a.sites, 2*len(a.instrs)+a.numEdges)
	a.planned = append(a.planned[:0], plannedMove{})
	a.group, a.targets = a.group[:0], 0
	a.spare = ir.Cleared(a.spare, len(a.classes))
}

func (a *Allocator) addMove(at site, m move) {
	if m.to != m.from {
		a.planned = append(a.planned, plannedMove{m, a.sites[at]})
		a.sites[at] = uint32(len(a.planned) - 1)
	}
}

// include adds a move to the group. A register that is wanted twice is wanted for the same value.
func (a *Allocator) include(m move) {
	if m.to == m.from {
		return
	}
	if m.to.isReg() {
		if a.targets.Has(mir.PReg(m.to)) {
			return
		}
		a.targets |= 1 << m.to
	}
	a.group = append(a.group, m)
}

// flushSite emits a site's moves along with the group, in an order that reads every location before
// writing it. The registers taken at next must survive.
func (a *Allocator) flushSite(at site, next point) {
	if a.sites[at] != 0 || len(a.group) > 0 {
		a.flush(at, next)
	}
}

func (a *Allocator) flush(at site, next point) {
	for i := a.sites[at]; i != 0; i = a.planned[i].next {
		a.include(a.planned[i].move)
	}
	a.sites[at] = 0
	if len(a.group) == 1 {
		a.emitMove(a.group[0], next, 0)
	} else {
		a.emitInOrder(next)
	}
	a.group, a.targets = a.group[:0], 0
}

func (a *Allocator) emitInOrder(next point) {
	a.traffic = ir.Extended(a.traffic, int(firstSlot)+len(a.f.Slots))
	busy := a.targets
	for i, m := range a.group {
		a.traffic[m.to].writer = uint32(i + 1)
		if !m.from.isConstant() {
			a.traffic[m.from].readers++
		}
		if m.from.isReg() {
			busy |= 1 << m.from
		}
	}
	// Slots are written first, while the registers that wait for a value can serve as scratch.
	for _, toReg := range [...]bool{false, true} {
		for i, m := range a.group {
			if m.to.isReg() == toReg && a.traffic[m.to] == (traffic{0, uint32(i + 1)}) {
				a.emitChain(m, next, busy)
			}
		}
	}
	// Only cycles are left. Setting one source aside makes a chain of each.
	for i := range a.group {
		m := &a.group[i]
		if a.traffic[m.to].writer == 0 {
			continue
		}
		aside, ok := a.scratch(m.class, next, busy)
		inUse := busy
		if ok {
			inUse |= 1 << aside
		} else {
			aside = a.spareSlot(&a.spare[m.class].cycle, m.class)
		}
		a.emitMove(move{aside, m.from, m.class}, next, inUse)
		a.traffic[m.from].readers, a.traffic[m.to].writer = 0, 0
		a.emitChain(a.group[a.traffic[m.from].writer-1], next, inUse)
		a.emitMove(move{m.to, aside, m.class}, next, inUse)
	}
}

// emitChain emits m, then the move into m's source if that is now free to be written, and so on.
func (a *Allocator) emitChain(m move, next point, busy mir.RegSet) {
	for {
		a.emitMove(m, next, busy)
		a.traffic[m.to].writer = 0
		if m.from.isConstant() {
			return
		}
		source := &a.traffic[m.from]
		if source.readers--; source.readers > 0 || source.writer == 0 {
			return
		}
		m = a.group[source.writer-1]
	}
}

// scratch returns a register that holds nothing and costs nothing, if there is one.
func (a *Allocator) scratch(c mir.Class, next point, busy mir.RegSet) (location, bool) {
	free := (^a.f.CalleeSaved | a.f.Written) &^ busy
	for _, r := range a.classes[c].order {
		if free.Has(r) && !a.isTaken(r, next) {
			a.f.Written |= 1 << r
			return location(r), true
		}
	}
	return 0, false
}

// awaiting returns a register that the group has yet to write and no longer reads, if there is one.
func (a *Allocator) awaiting(c mir.Class) (location, bool) {
	for r := range (a.targets & a.classes[c].allowed).All() {
		if t := a.traffic[r]; t.writer != 0 && t.readers == 0 {
			return location(r), true
		}
	}
	return 0, false
}

func (a *Allocator) spareSlot(slot *location, c mir.Class) location {
	if *slot == 0 {
		*slot = a.newSlot(c)
	}
	return *slot
}

// emitMove goes through a register if neither end is one, and borrows one if none is free.
func (a *Allocator) emitMove(m move, next point, busy mir.RegSet) {
	if m.to.isReg() || m.from.isReg() {
		a.emitCopy(m)
		return
	}
	via, free := a.scratch(m.class, next, busy)
	if !free {
		via, free = a.awaiting(m.class)
	}
	var save move
	if !free {
		whole := a.widestInBank(m.class)
		via = location(a.classes[m.class].order[0])
		save = move{a.spareSlot(&a.spare[whole].borrowed, whole), via, whole}
		a.f.Written |= 1 << via
		a.emitCopy(save)
	}
	a.emitCopy(move{via, m.from, m.class})
	a.emitCopy(move{m.to, via, m.class})
	if !free {
		a.emitCopy(move{via, save.to, save.class})
	}
}

// widestInBank returns a class that can move whatever this function keeps in c's registers.
func (a *Allocator) widestInBank(c mir.Class) mir.Class {
	for other := range a.classes {
		if a.classes[other].used && a.machine.Classes[other].Bank == a.machine.Classes[c].Bank {
			c = a.wider(c, mir.Class(other))
		}
	}
	return c
}

func (a *Allocator) emitCopy(m move) {
	a.out = append(a.out, mir.Instr{})
	in := &a.out[len(a.out)-1]
	if m.from.isConstant() {
		v := mir.VReg(m.from - firstConstant)
		*in = *a.f.Recipe(v)
		a.f.SetOperands(in, a.f.Operands(in)...)
		def := &a.f.Operands(in)[0]
		def.ID, def.Phys = uint32(v), mir.PReg(m.to)
	} else {
		in.Op, in.Aux = mir.Copy, uint64(m.class)
		a.f.SetOperands(in, m.to.operand(mir.Defined), m.from.operand(0))
	}
	in.Origin = a.origin
}
