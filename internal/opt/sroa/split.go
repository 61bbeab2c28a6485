package sroa

import (
	"math/bits"
	"slices"

	"github.com/gollc/gollc/internal/analysis/alias"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/opt/edit"
)

// Limits on the allocas that are split.
const (
	maxSplitBytes    = 1 << 20
	maxPieces        = 128
	maxCopiedPieces  = 8 // for each access: a copy becomes a load and a store for each piece
	maxEarlyRunBytes = 7 // of bytes that are only copied, and yet leave memory
	maxFinalRunBytes = 64
)

// splitter cuts an alloca into pieces. Every store covers whole pieces, so a piece is never partly
// overwritten; a load gathers its bytes from the pieces that it overlaps.
type splitter struct {
	accesses  []access
	derived   []ir.Value // addresses and lifetime markers that go with the alloca
	choices   []ir.Value // phis and selects of its addresses
	ordered   []ir.Value // those and the selects of them, each after its users
	addresses []address
	edges     []edge
	pieces    []piece

	splitsPairs bool
}

type address struct {
	value  ir.Value
	offset int64
}

type accessKind uint8

const (
	loads accessKind = iota
	stores
	fills     // memset
	copiesIn  // memcpy or memmove to the alloca
	copiesOut // likewise from it
	numKinds
)

// access is an instruction's use of the bytes from start to end. A load or store of an aggregate
// is described by one access for each scalar in it.
type access struct {
	instr      ir.Value
	kind       accessKind
	t          ir.Type // of a load or store
	start, end int64
}

// edge is where an access ends or starts. In order of their numbers, ends come before starts at one offset.
type edge uint64

const startsBit edge = 1 << 31

func (e edge) offset() int64 { return int64(e >> 32) }
func (e edge) access() int   { return int(e & (startsBit - 1)) }

// piece is a new alloca for some of the bytes. One that has no type is only filled and copied.
type piece struct {
	slot       ir.Value
	t          ir.Type
	start, end int64
}

// split replaces an alloca with smaller ones, and reports whether it could.
func (p *Pass) split(alloca ir.Value) bool {
	size, ok := alias.ObjectSize(p.Func, alloca)
	if !ok || size > maxSplitBytes || p.Module.Layout.BigEndian || !p.findAccesses(alloca, size) {
		return false
	}
	if len(p.choices) > 0 && (!p.loadEachChoice(alloca) || !p.findAccesses(alloca, size) || len(p.choices) > 0) {
		return false
	}
	if !p.choosePieces(size) || !p.control.Allow(splitAlloca, p.Func, alloca) {
		return false
	}
	p.rewrite(alloca)
	return true
}

// findAccesses reports whether every use of the alloca is an access at a known place inside it, or a choice.
func (p *Pass) findAccesses(alloca ir.Value, size int64) bool {
	t, _ := p.Node(alloca).Allocated()
	p.splitsPairs = p.hasFields(t)
	p.accesses, p.choices, p.derived = p.accesses[:0], p.choices[:0], append(p.derived[:0], alloca)
	for p.addresses = append(p.addresses[:0], address{alloca, 0}); len(p.addresses) > 0; {
		at := edit.Pop(&p.addresses)
		for user, i := range p.Uses(at.value) {
			if !p.addUse(user, i, at.offset, alloca) {
				return false
			}
		}
	}
	return !slices.ContainsFunc(p.accesses, func(a access) bool { return a.start < 0 || a.end > size })
}

// addUse records that user's i-th argument points offset bytes into the alloca.
func (p *Pass) addUse(user ir.Value, i int, offset int64, alloca ir.Value) bool {
	switch p.Op(user) {
	case ir.OpLoad, ir.OpStore:
		_, t := p.Accessed(user)
		return p.Node(user).Mem().IsSimple() && i == len(p.Args(user))-1 && p.addScalars(access{instr: user, kind: accessKind(i), start: offset, t: t})
	case ir.OpGEP, ir.OpBitcast:
		step, ok := alias.Step(p.Func, user)
		p.addresses, p.derived = append(p.addresses, address{user, offset + step}), append(p.derived, user)
		return ok && step > -maxSplitBytes && step < maxSplitBytes
	case ir.OpPhi, ir.OpSelect:
		p.choices = append(p.choices, user)
		return true
	case ir.OpIntrinsic:
		if p.IsLifetimeMarker(user) || p.IntrinsicOf(user) == ir.Assume {
			p.derived = append(p.derived, user)
			return true
		}
		return alias.IsTransfer(p.Func, user) && p.addTransfer(user, i, offset, alloca)
	}
	return p.NumUses(user) == 0 && p.Op(user).IsPure() && p.addDead(user)
}

// addDead accepts an instruction that nothing uses.
func (p *Pass) addDead(v ir.Value) bool {
	p.derived = append(p.derived, v)
	return true
}

func (p *Pass) addTransfer(call ir.Value, i int, offset int64, alloca ir.Value) bool {
	kind := fills
	if p.Type(p.Arg(call, 1)).IsPtr() {
		other, _ := alias.Split(p.Func, p.Arg(call, 1-i))
		if _, goesOn := alias.Step(p.Func, other); other == alloca || goesOn {
			return false
		}
		kind = copiesIn + accessKind(i)
	}
	length, ok := p.ConstInt(p.Arg(call, 2))
	if length == 0 {
		return ok && p.addDead(call)
	}
	p.accesses = append(p.accesses, access{instr: call, kind: kind, start: offset, end: offset + length})
	return length > 0 && length <= maxSplitBytes
}

// addScalars records a load or store. Empty aggregates, which would leave no record, are refused.
func (p *Pass) addScalars(a access) bool {
	m := p.Module
	if a.t == floatPair && p.splitsPairs {
		return p.addScalars(access{instr: a.instr, kind: a.kind, start: a.start, t: ir.Float}) &&
			p.addScalars(access{instr: a.instr, kind: a.kind, start: a.start + floatBytes, t: ir.Float})
	}
	if !a.t.IsComposite() {
		a.end = a.start + int64(m.StoreSize(a.t))
		p.accesses = append(p.accesses, a)
		return !a.t.IsScalable() && (!a.t.IsPtr() || !a.t.IsVector()) && a.end > a.start
	}
	c, first := m.Types.Get(a.t), len(p.accesses)
	if c.Count() == 0 || c.Count() > maxPieces || c.Form > ir.FormArray {
		return false
	}
	for i := range c.Count() {
		if !p.addScalars(access{instr: a.instr, kind: a.kind, start: a.start + int64(m.OffsetOf(c, i)), t: c.Member(i)}) || len(p.accesses)-first > maxPieces {
			return false
		}
	}
	return true
}

// run describes the bytes from the last cut on.
type run struct {
	start         int64
	t             ir.Type // of the longest load that starts with it, or else of a store
	reach         int64   // where that ends
	touched       [numKinds]bool
	isLoaded      bool // that access is a load
	hasMixedTypes bool
}

// choosePieces cuts the bytes that are both written and read, and reports whether that gains anything.
func (p *Pass) choosePieces(size int64) bool {
	p.edges, p.pieces = p.edges[:0], p.pieces[:0]
	for i, a := range p.accesses {
		p.edges = append(p.edges, edge(a.start)<<32|startsBit|edge(i), edge(a.end)<<32|edge(i))
	}
	slices.Sort(p.edges)

	var open [numKinds]int
	var current run
	copied := 0
	for rest := p.edges; len(rest) > 0; {
		offset, count, cuts := rest[0].offset(), 0, false
		for ; count < len(rest) && rest[count].offset() == offset; count++ {
			a := &p.accesses[rest[count].access()]
			cuts = cuts || a.kind != loads
			if rest[count]&startsBit == 0 {
				open[a.kind]--
			}
		}
		transfers := open[fills] + open[copiesIn] + open[copiesOut]
		if cuts || open[stores] == 0 || open[loads] == 0 { // a load does not cut what is both stored and loaded whole
			p.addPiece(current, offset)
			current = run{start: offset, hasMixedTypes: open[loads]+open[stores] > 0}
			copied += transfers
		}
		for _, e := range rest[:count] {
			if a := &p.accesses[e.access()]; e&startsBit != 0 {
				open[a.kind]++
				current.add(a)
			}
		}
		for kind, n := range open {
			current.touched[kind] = current.touched[kind] || n > 0
		}
		rest = rest[count:]
	}
	isUnchanged := len(p.pieces) == 1 && p.pieces[0].t == ir.Void && p.pieces[0].end-p.pieces[0].start == size
	return !isUnchanged && len(p.pieces) <= maxPieces && copied <= maxPieces+maxCopiedPieces*len(p.accesses)
}

func (r *run) add(a *access) {
	r.hasMixedTypes = r.hasMixedTypes || a.start != r.start || a.t == ir.Void || r.t != ir.Void && r.t != a.t
	if a.start == r.start && a.t != ir.Void && (r.t == ir.Void || a.kind == loads && (r.reach <= a.end || !r.isLoaded)) {
		r.t, r.reach, r.isLoaded = a.t, a.end, a.kind == loads
	}
}

func (p *Pass) addPiece(r run, end int64) {
	if !r.touched[loads] && !r.touched[copiesOut] || !r.touched[stores] && !r.touched[fills] && !r.touched[copiesIn] {
		return
	}
	if !r.touched[loads] && !r.touched[stores] {
		p.addCopiedRun(r.start, end)
		return
	}
	isCopied := r.touched[fills] || r.touched[copiesIn] || r.touched[copiesOut]
	if r.t == ir.Void || int64(p.Module.StoreSize(r.t)) != end-r.start || !p.fillsItsBytes(r.t) && (r.hasMixedTypes || isCopied) {
		r.t = ir.Int(8 * int(end-r.start))
	}
	p.pieces = append(p.pieces, piece{start: r.start, end: end, t: r.t})
}

// addCopiedRun adds the pieces for bytes that nothing looks at.
func (p *Pass) addCopiedRun(start, end int64) {
	if p.stage == Early && (end-start > maxEarlyRunBytes || p.awaitsNeighbour()) || end-start > maxFinalRunBytes {
		p.pieces = append(p.pieces, piece{start: start, end: end})
		return
	}
	for start < end {
		size := int64(1) << min(bits.Len64(uint64(end-start))-1, 4)
		t := ir.Int(8 * int(size))
		if size == 16 {
			t = ir.Vector(2, ir.I64)
		}
		p.pieces = append(p.pieces, piece{start: start, end: start + size, t: t})
		start += size
	}
}

// awaitsNeighbour reports whether the alloca is copied to or from one that has yet to be looked at.
func (p *Pass) awaitsNeighbour() bool {
	return slices.ContainsFunc(p.accesses, func(a access) bool { return a.kind >= copiesIn && p.stateOf(p.neighbour(a)) == isPending })
}

// neighbour returns the base of the other address in a copy.
func (p *Pass) neighbour(a access) ir.Value {
	base, _ := alias.Split(p.Func, p.Arg(a.instr, int(copiesOut-a.kind)))
	return base
}

// fillsItsBytes reports whether a value of type t can carry any bytes, as i1 and x86_fp80 cannot.
func (p *Pass) fillsItsBytes(t ir.Type) bool {
	return t != ir.FP80 && p.Module.BitsOf(t)*t.Lanes()%8 == 0
}

// overlapping returns the pieces that hold any of the bytes from start to end.
func (p *Pass) overlapping(start, end int64) []piece {
	first, _ := slices.BinarySearchFunc(p.pieces, start, func(x piece, start int64) int { return int(x.end - start - 1) })
	last := first
	for last < len(p.pieces) && p.pieces[last].start < end {
		last++
	}
	return p.pieces[first:last]
}
