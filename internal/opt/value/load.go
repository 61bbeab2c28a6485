package value

import (
	"slices"

	"github.com/gollc/gollc/internal/analysis/alias"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/opt/edit"
)

// Limits on the search for what a load will find.
const (
	maxSearchSteps = 160 // writes and blocks
	maxCandidates  = 8   // earlier loads
	maxCellVisits  = 24
	maxJoinEdges   = 16
)

// search is the state of one walk back from a load.
type search struct {
	load    ir.Value
	t       ir.Type
	isTyped bool // TBAA counts
	steps   int
	stamp   uint32
	sources []source
	inputs  []sourceID
	phis    []ir.Value
}

// sourceID is an index into search.sources. unavailable stands for no source.
type sourceID int32

const unavailable sourceID = 0

// source is an instruction that has the bytes from an offset on, or a block where several sources meet.
type source struct {
	instr  ir.Value
	offset int64
	join   ir.Block
	base   ir.Value // of the address, in the join
	inputs int      // where those of the join's edges start in search.inputs
	value  ir.Value // once it is made
}

// query is a location, with the earlier loads that cover it.
type query struct {
	alias.Location
	base     ir.Value
	offset   int64
	loads    [maxCandidates]accessID
	numLoads int
	earliest int // no block before this, in reverse postorder, has a source
}

// ask starts a query, and reports whether anything that the walk has passed might answer it.
func (p *Pass) ask(q *query, l alias.Location) bool {
	q.Location, q.numLoads, q.earliest = l, 0, len(p.dom.RPO)
	q.base, q.offset = l.Split()
	for _, index := range [...]int32{cellOf(q.offset), wholeObject} {
		id := p.cell(q.base, index).latest
		for visits := 0; id != 0 && visits < maxCellVisits; id, visits = p.accesses[id].next, visits+1 {
			a := &p.accesses[id]
			if _, ok := q.Within(&a.Location); !ok || p.Op(a.instr) == ir.OpInvalid {
				continue
			}
			q.earliest = min(q.earliest, p.dom.RPOIndex(a.block))
			if p.Op(a.instr) == ir.OpLoad && q.numLoads < maxCandidates {
				q.loads[q.numLoads] = id
				q.numLoads++
			}
		}
	}
	return q.earliest < len(p.dom.RPO)
}

func (p *Pass) startSearch(access ir.Value, t ir.Type, isTyped bool) {
	p.load, p.t, p.isTyped, p.steps = access, t, isTyped, maxSearchSteps
	p.sources, p.inputs = append(p.sources[:0], source{}), p.inputs[:0]
	p.stamp++
}

func (p *Pass) visitLoad(load ir.Value) {
	var q query
	l := p.aliases.LocationOf(load)
	if base, _ := l.Split(); l.Size.IsKnown() && (p.ask(&q, l) || p.Op(base) == ir.OpPhi && p.Node(base).Block == p.block) {
		p.startSearch(load, p.Type(load), true)
		if found := p.find(&q, p.block, p.next, true); found != unavailable && p.allow(forwardLoad, load) {
			p.forward(found)
			return
		}
	}
	p.fileAccess(load, &l, false)
}

// isIdleStore reports whether a store puts back what is there. One with another type would not be idle.
func (p *Pass) isIdleStore(store ir.Value, l *alias.Location) bool {
	var q query
	x := p.Arg(store, 0)
	if p.Op(x) == ir.OpLoad && p.Arg(x, 0) != l.Pointer || p.Op(x) != ir.OpLoad && !p.IsConstant(x) || !l.Size.IsKnown() || !p.ask(&q, *l) {
		return false
	}
	p.startSearch(store, p.Type(x), false)
	found := &p.sources[p.find(&q, p.block, p.next, false)]
	switch v := found.instr; {
	case v == ir.NoValue || p.Facts(v).TBAA != l.TBAA && (p.Op(v) == ir.OpLoad || p.Op(v) == ir.OpStore):
		return false
	case p.Op(v) == ir.OpStore:
		return p.Arg(v, 0) == x && found.offset == 0
	case p.Op(v) == ir.OpLoad:
		return v == x && found.offset == 0
	default:
		return p.IsZero(x) && (p.isZeroedAllocation(v) || p.IsZero(p.Arg(v, 1)))
	}
}

func (p *Pass) found(instr ir.Value, offset int64) sourceID {
	p.sources = append(p.sources, source{instr: instr, offset: offset})
	return sourceID(len(p.sources) - 1)
}

// find searches back from just before the next-th write, which is in b. isFirst says that it starts at the load.
func (p *Pass) find(q *query, b ir.Block, next int, isFirst bool) sourceID {
	for {
		stop, load := int(p.spans[b].start), p.latestLoad(q, b, next)
		if load != nil {
			stop = int(load.position)
		}
		for w := next - 1; w >= stop; w-- {
			if p.steps--; p.steps < 0 {
				return unavailable
			}
			if p.clobbers(p.writes[w], q) {
				return p.takeFrom(w, q, b)
			}
		}
		if load != nil {
			offset, _ := q.Within(&load.Location)
			return p.found(load.instr, offset)
		}
		preds, home := p.Block(b).Preds, p.Node(q.base).Block
		if p.steps--; p.steps < 0 || len(preds) == 0 || home == b && p.Op(q.base) != ir.OpPhi || home != b && p.dom.RPOIndex(b) <= q.earliest && !p.isOpen(b) {
			return unavailable
		}
		if len(preds) > 1 || home == b {
			return p.findAtJoin(q, b, isFirst && !p.mayStop)
		}
		b, next, isFirst = preds[0].Block, int(p.spans[preds[0].Block].end), false
	}
}

// isOpen reports whether the search has already come to the start of b.
func (p *Pass) isOpen(b ir.Block) bool { return p.spans[b].stamp == p.stamp }

func (p *Pass) latestLoad(q *query, b ir.Block, next int) *access {
	for _, id := range q.loads[:q.numLoads] {
		if a := &p.accesses[id]; a.block == b && int(a.position) <= next && p.canReinterpret(p.Type(a.instr)) {
			return a
		}
	}
	return nil
}

func (p *Pass) clobbers(w write, q *query) bool {
	switch {
	case w.instr == q.base:
		return true
	case p.Op(w.instr) == ir.OpInvalid:
		return false
	case !p.isTyped:
		return p.aliases.MayOverwrite(w.instr, &q.Location)
	case w.access != 0:
		return p.aliases.Sees(&q.Location, &p.accesses[w.access].Location) && !p.aliases.IsConstant(&q.Location)
	}
	return p.aliases.MayWrite(w.instr, &q.Location)
}

// canReinterpret reports whether the bytes of a value of some type can give one of the load's.
func (p *Pass) canReinterpret(from ir.Type) bool {
	return from == p.t || p.isPlain(from) && p.isPlain(p.t)
}

func (p *Pass) isPlain(t ir.Type) bool {
	return !p.Module.Layout.BigEndian && (t == ir.Ptr || t.Bits()%8 == 0 && t.Bits() > 0 && t.Elem() != ir.FP80 && !t.IsScalable())
}

// takeFrom returns the w-th write as a source, if it gives all the bytes.
func (p *Pass) takeFrom(w int, q *query, b ir.Block) sourceID {
	v := p.writes[w].instr
	switch {
	case p.Op(v) == ir.OpStore && p.IsSimpleAccess(v):
		l := p.aliases.LocationOf(v)
		if offset, ok := q.Within(&l); ok && p.canReinterpret(p.Type(p.Arg(v, 0))) {
			return p.found(v, offset)
		}
	case v == q.base && p.isZeroedAllocation(v):
		return p.found(v, 0)
	case alias.IsTransfer(p.Func, v) && p.isPlain(p.t):
		l := p.aliases.ArgLocation(v, 0)
		offset, ok := q.Within(&l)
		if !ok {
			break
		}
		if !p.Type(p.Arg(v, 1)).IsPtr() {
			return p.found(v, offset)
		}
		var copied query
		if from := p.aliases.At(p.Arg(v, 1), q.Size); p.aliases.IsConstant(&from) && p.isTyped {
			return p.found(v, offset)
		} else if p.isTyped && p.ask(&copied, from.Shifted(offset)) {
			return p.find(&copied, b, w, false)
		}
	}
	return unavailable
}

// findAtJoin searches along each edge into b. With mayLoad, one edge without a source gets a load of its own.
func (p *Pass) findAtJoin(q *query, b ir.Block, mayLoad bool) sourceID {
	if span := &p.spans[b]; span.stamp == p.stamp {
		if join := &p.sources[span.join]; join.base == q.base && join.offset == q.offset {
			return span.join
		}
		return unavailable
	}
	preds := p.Block(b).Preds
	if len(preds) > maxJoinEdges || !p.isTyped {
		return unavailable
	}
	id, first, missing := p.found(ir.NoValue, q.offset), len(p.inputs), -1
	p.sources[id].join, p.sources[id].base, p.sources[id].inputs = b, q.base, first
	p.inputs = append(p.inputs, make([]sourceID, len(preds))...)
	for i := range preds {
		p.spans[b].stamp, p.spans[b].join = p.stamp, id
		input := p.findOnEdge(q, b, i)
		p.inputs[first+i] = input
		if input == unavailable {
			if !mayLoad || missing >= 0 || !p.canLoadOnEdge(b, i) {
				return unavailable
			}
			missing = i
			p.stamp++ // what was found on the way rested on a join that has failed
		}
	}
	if missing >= 0 && (!slices.ContainsFunc(p.inputs[first:first+len(preds)], func(input sourceID) bool { return input != unavailable }) || !p.allow(loadEarlier, p.load)) {
		return unavailable
	}
	return id
}

func (p *Pass) findOnEdge(q *query, b ir.Block, i int) sourceID {
	from := p.Block(b).Preds[i].Block
	if p.Block(from).First == ir.NoValue || !p.dom.Reachable(from) {
		return unavailable
	}
	isBack := p.dom.RPOIndex(from) >= p.dom.RPOIndex(b)
	if home := p.Node(q.base).Block; home == b || isBack {
		var translated query
		l := q.Location
		if home == b {
			l = p.aliases.At(p.Arg(q.base, i), q.Size)
			l = l.Shifted(q.offset)
		} else if !p.dom.Dominates(b, from) {
			return unavailable
		}
		l.Aliasing = ir.Aliasing{TBAA: q.TBAA} // scopes may not hold for another trip
		if !p.ask(&translated, l) && !isBack {
			return unavailable
		}
		q = &translated
		if isBack {
			q.earliest = min(q.earliest, p.dom.RPOIndex(b))
		}
	}
	return p.find(q, from, int(p.spans[from].end), false)
}

func (p *Pass) canLoadOnEdge(b ir.Block, i int) bool {
	from := p.Block(b).Preds[i].Block
	op := p.Op(p.Terminator(from))
	return (op == ir.OpBr || op == ir.OpCondBr && p.Succ(from, 0) != p.Succ(from, 1)) && p.dom.RPOIndex(from) < p.dom.RPOIndex(b) && p.spans[from].epoch != 0 &&
		!p.Global.Attrs.Has(ir.AttrMinSize)
}

// forward replaces the load with the value of a source.
func (p *Pass) forward(found sourceID) {
	p.phis = p.phis[:0]
	edit.Replace(p.Func, p.load, p.valueOf(found))
	for changed := len(p.phis) > 0; changed; {
		changed = false
		for _, phi := range p.phis {
			changed = p.Op(phi) == ir.OpPhi && edit.RemoveIfTrivial(p.Func, phi) || changed
		}
	}
	if len(p.phis) > 0 && p.Op(p.phis[0]) == ir.OpPhi && p.Node(p.phis[0]).Block == p.block {
		p.share(p.phis[0])
	}
}

func (p *Pass) valueOf(id sourceID) ir.Value {
	s := &p.sources[id]
	switch {
	case s.value != ir.NoValue:
	case s.join == ir.NoBlock:
		s.value = p.bytesOf(s.instr, s.offset)
	default:
		b := p.BuilderBefore(p.Block(s.join).First)
		s.value = b.Emit(ir.OpPhi, p.t, 0)
		p.SetName(s.value, p.Name(p.load))
		p.phis = append(p.phis, s.value)
		preds := p.Block(s.join).Preds
		for i, e := range preds {
			switch twin := slices.IndexFunc(preds[:i], func(other ir.Edge) bool { return other.Block == e.Block }); {
			case twin >= 0:
				p.AppendArg(s.value, p.Arg(s.value, twin))
			case p.inputs[s.inputs+i] == unavailable:
				p.AppendArg(s.value, p.loadOnEdge(s, i))
			default:
				p.AppendArg(s.value, p.valueOf(p.inputs[s.inputs+i]))
			}
		}
	}
	return s.value
}

// bytesOf returns the value that lies at an offset in what v loaded or wrote.
func (p *Pass) bytesOf(v ir.Value, offset int64) ir.Value {
	b := p.BuilderBefore(v)
	switch {
	case p.Op(v) == ir.OpStore:
		return edit.Extract(&b, p.Arg(v, 0), offset, p.t)
	case p.Op(v) == ir.OpLoad:
		p.Merge(v, p.load)
		b.Before = p.Next(v)
		return edit.Extract(&b, v, offset, p.t)
	case p.isZeroedAllocation(v):
		return p.Zero(p.t)
	case p.Type(p.Arg(v, 1)).IsPtr():
		return b.Load(p.t, b.Offset(p.Arg(v, 1), offset), p.Call(v).Args[1].Align.At(uint64(offset)))
	}
	return edit.Repeat(&b, p.Arg(v, 1), p.t)
}

func (p *Pass) loadOnEdge(join *source, i int) ir.Value {
	b := p.BuilderBefore(p.Terminator(p.Block(join.join).Preds[i].Block))
	b.Origin = p.Node(p.load).Origin
	early, address := earlyLoad{to: join.join}, join.base
	if p.Node(address).Block == join.join {
		address = p.Arg(address, i)
	}
	if join.offset != 0 {
		address = b.PtrAdd(address, p.SignedConst(p.Module.IndexType(p.Type(address)), join.offset))
		early.address = address
	}
	early.load = b.Emit(ir.OpLoad, p.t, p.Node(p.load).Aux, address)
	facts := *p.Facts(p.load)
	facts.Aliasing, facts.Groups = ir.Aliasing{TBAA: facts.TBAA, Speculated: facts.Speculated}, 0
	p.SetFacts(early.load, facts)
	p.earlyLoads = append(p.earlyLoads, early)
	return early.load
}
