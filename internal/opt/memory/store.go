package memory

import (
	"math/bits"
	"slices"

	"github.com/gollc/gollc/internal/analysis/alias"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/opt/edit"
)

// maxLookAhead bounds the instructions with effects that are searched for a read of a store.
const maxLookAhead = 96

// killer remembers which addresses are written further on.
type killer struct {
	written         []place // a set, by open addressing
	writes, objects []ir.Value
}

// pending is a write whose bytes may yet be read.
type pending struct {
	alias.Location
	unwritten uint64 // a bit for each byte that nothing has overwritten, if there are at most 64
	isPrivate bool   // no caller can see it after a return
	isLost    bool   // nor after unwinding
	steps     int
}

// RemoveStores erases the writes that nothing reads, and the objects that are never read. It reports whether there were any.
func (p *Pass) RemoveStores(f *ir.Func) bool {
	if !f.MayContain(ir.OpStore, ir.OpIntrinsic, ir.OpCall, ir.OpInvoke) {
		return false
	}
	p.start(f)
	p.writes, p.objects = p.writes[:0], p.objects[:0]
	for _, b := range p.dom.RPO {
		for v := range f.Instrs(b) {
			if op := f.Op(v); op == ir.OpStore && f.IsSimpleAccess(v) || alias.IsTransfer(f, v) {
				p.writes = append(p.writes, v)
			} else if op == ir.OpAlloca || p.allocatorHints(v) == ir.HintAlloc {
				p.objects = append(p.objects, v)
			}
		}
	}
	p.written = ir.Cleared(p.written, 2<<bits.Len(uint(len(p.writes))))
	for _, v := range slices.Backward(p.writes) {
		if f.Op(v) == ir.OpStore {
			p.visitWrite(v, p.Aliases.LocationOf(v))
		} else {
			p.visitWrite(v, p.Aliases.ArgLocation(v, 0))
		}
	}
	for _, object := range slices.Backward(p.objects) {
		p.dropIfUnread(object)
	}
	return p.changed
}

func (p *Pass) visitWrite(v ir.Value, l alias.Location) {
	base, offset := l.Split()
	w := pending{Location: l, steps: maxLookAhead}
	w.isPrivate, w.isLost = p.lifeOf(l.Object())
	mayBeOverwritten := l.Size.IsKnown() && (p.isNoted(base, offset>>4) || p.isNoted(base, wholeObject))
	if l.Size <= 64 {
		w.unwritten = ir.LowBits(int(l.Size))
	}
	if (w.isPrivate || mayBeOverwritten || p.allocatorHints(l.Object()) == ir.HintAlloc) && p.isDead(v, &w) && p.allow(dropStore, v) {
		p.Erase(v)
	} else if l.Size > 16 {
		p.note(base, wholeObject)
	} else {
		p.note(base, offset>>4)
	}
}

const wholeObject = -1 << 31

// place is sixteen bytes of a base, or with wholeObject all of them.
type place struct {
	base ir.Value
	cell int32
}

// slotFor returns the entry of the set that holds a place, or would.
func (p *Pass) slotFor(base ir.Value, cell int64) (*place, place) {
	key := place{base, int32(cell)}
	for i := int((uint64(base)<<32 + uint64(uint32(cell))) * 0x9e3779b97f4a7c15 >> 32); ; i++ {
		if slot := &p.written[i&(len(p.written)-1)]; *slot == key || slot.base == ir.NoValue {
			return slot, key
		}
	}
}

func (p *Pass) note(base ir.Value, cell int64) {
	slot, key := p.slotFor(base, cell)
	*slot = key
}

func (p *Pass) isNoted(base ir.Value, cell int64) bool {
	slot, key := p.slotFor(base, cell)
	return *slot == key
}

// lifeOf reports whether an object's contents cease to matter when the function returns, and when it unwinds.
func (p *Pass) lifeOf(object ir.Value) (isPrivate, isLost bool) {
	if p.Op(object) == ir.OpParam {
		attrs := &p.Global.Params[p.Node(object).Aux]
		return attrs.Has(ir.AttrByVal) || attrs.Hints.Has(ir.HintDeadOnReturn), attrs.Has(ir.AttrByVal) || attrs.Hints.Has(ir.HintDeadOnUnwind)
	}
	return p.Op(object) == ir.OpAlloca, p.Op(object) == ir.OpAlloca
}

// fate is what a stretch of code does with a pending write.
type fate uint8

const (
	survives fate = iota
	dies
	mayBeRead
)

// isDead reports whether, on every path from a write, its bytes are overwritten or cease to matter before any read.
func (p *Pass) isDead(v ir.Value, w *pending) bool {
	home := p.Node(v).Block
	if result := p.follow(p.Next(v), w, true); result != survives {
		return result == dies
	}
	base, _ := w.Split()
	isInvariant := p.IsConstant(base) || p.Node(base).Block == p.Entry()
	p.stamp++
	for p.blocks = append(p.blocks[:0], home); len(p.blocks) > 0; {
		from := edit.Pop(&p.blocks)
		for _, e := range p.Block(from).Succs {
			if p.dom.RPOIndex(e.Block) <= p.dom.RPOIndex(from) && (!isInvariant || !w.isPrivate || w.Instance != 0) {
				return false
			}
			if p.stamps[e.Block] == p.stamp {
				continue
			}
			p.stamps[e.Block] = p.stamp
			switch p.follow(p.Block(e.Block).First, w, false) {
			case mayBeRead:
				return false
			case survives:
				p.blocks = append(p.blocks, e.Block)
			}
		}
	}
	return true
}

// follow looks at the instructions from v to the end of its block. isCertain says that every path passes them.
func (p *Pass) follow(v ir.Value, w *pending, isCertain bool) fate {
	for ; v != ir.NoValue; v = p.Next(v) {
		op := p.Op(v)
		if op.IsPure() {
			continue
		}
		if w.steps--; w.steps < 0 {
			return mayBeRead
		}
		switch {
		case op == ir.OpUnreachable, op == ir.OpRet && w.isPrivate, op == ir.OpResume && w.isLost:
			return dies
		case op == ir.OpRet, op == ir.OpResume:
			return mayBeRead
		case p.IsLifetimeMarker(v) && p.Arg(v, 0) == w.Object(), op == ir.OpCall && p.freed(v) == w.Object():
			return dies
		case p.Aliases.MayRead(v, &w.Location), op != ir.OpInvoke && op.IsCall() && !p.Call(v).Has(ir.AttrNoUnwind) && !w.isLost,
			op.IsCall() && p.Call(v).Has(ir.AttrNoReturn) && !w.isLost: // it may go on elsewhere, by longjmp
			return mayBeRead
		case p.overwrites(v, w, isCertain):
			return dies
		}
	}
	return survives
}

// overwrites reports whether v writes all the bytes that are left.
func (p *Pass) overwrites(v ir.Value, w *pending, isCertain bool) bool {
	var later alias.Location
	switch {
	case !w.Size.IsKnown():
		return false
	case p.Op(v) == ir.OpStore && p.IsSimpleAccess(v):
		later = p.Aliases.LocationOf(v)
	case alias.IsTransfer(p.Func, v):
		later = p.Aliases.ArgLocation(v, 0)
	default:
		return false
	}
	base, start := later.Split()
	ownBase, ownStart := w.Split()
	if _, isCovered := w.Within(&later); isCovered || base != ownBase || !later.Size.IsKnown() || w.unwritten == 0 {
		return isCovered
	}
	from, to := max(start-ownStart, 0), min(start-ownStart+int64(later.Size), 64)
	if from >= to {
		return false
	}
	left := w.unwritten &^ (ir.LowBits(int(to-from)) << from)
	if isCertain && left != 0 {
		w.unwritten = left
	}
	return left == 0
}
