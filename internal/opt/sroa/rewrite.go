package sroa

import (
	"slices"

	"github.com/gollc/gollc/internal/analysis/alias"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/ir/intrinsic"
	"github.com/gollc/gollc/internal/opt/edit"
)

// rewrite replaces an alloca with the pieces that were chosen.
func (p *Pass) rewrite(alloca ir.Value) {
	_, align := p.Node(alloca).Allocated()
	p.Builder = p.BuilderBefore(alloca)
	for i := range p.pieces {
		piece, t := &p.pieces[i], p.pieces[i].t
		if t == ir.Void {
			t = p.Module.Types.Array(uint64(piece.end-piece.start), ir.I8)
		}
		piece.slot = p.Emit(ir.OpAlloca, p.Type(alloca), ir.AllocaAux(t, align.At(uint64(piece.start))), p.Const(ir.I32, 1))
		p.SetName(piece.slot, p.Name(alloca))
		if piece.t != ir.Void {
			p.addWhole(piece.slot)
		} else {
			p.enqueue(piece.slot)
		}
	}
	p.splitDeclarations(alloca)
	for _, a := range p.accesses {
		if p.Op(a.instr) != ir.OpInvalid { // the first access of an aggregate rewrites them all
			p.Builder = p.BuilderBefore(a.instr)
			p.rewriteAccess(a)
			p.Erase(a.instr)
		}
	}
	for _, v := range slices.Backward(p.derived) {
		if p.IsLifetimeMarker(v) {
			p.copyMarker(v)
		}
		if p.Op(v) != ir.OpInvalid {
			p.Erase(v)
		}
	}
}

func (p *Pass) copyMarker(marker ir.Value) {
	p.Builder = p.BuilderBefore(marker)
	for _, piece := range p.pieces {
		switch {
		case piece.t == ir.Void:
			p.Emit(ir.OpIntrinsic, ir.Void, p.ImportAux(p.Func, marker), piece.slot)
		case p.IntrinsicOf(marker) == ir.LifetimeStart: // promotion will erase it, so it can share the details
			p.Emit(ir.OpIntrinsic, ir.Void, p.Node(marker).Aux, piece.slot)
		}
	}
}

// rewriteAccess does the work of an access on the pieces of its alloca.
func (p *Pass) rewriteAccess(a access) {
	switch a.kind {
	case loads:
		p.ReplaceUses(a.instr, p.loadValue(p.Type(a.instr), a.start))
		return
	case stores:
		p.storeValue(p.Arg(a.instr, 0), a.start)
		return
	case copiesIn, copiesOut:
		p.enqueue(p.neighbour(a))
	}
	for _, piece := range p.overlapping(a.start, a.end) {
		if piece.t == ir.Void {
			p.transferRun(a, piece)
			continue
		}
		switch a.kind {
		case fills:
			p.Store(edit.Repeat(&p.Builder, p.Arg(a.instr, 1), piece.t), piece.slot, 0)
		case copiesIn:
			source, align := p.otherEnd(a, piece)
			p.Store(p.likeTransfer(p.Load(piece.t, source, align), a.instr), piece.slot, 0)
		case copiesOut:
			target, align := p.otherEnd(a, piece)
			p.likeTransfer(p.Store(p.Load(piece.t, piece.slot, 0), target, align), a.instr)
		}
	}
}

// likeTransfer gives a part of a copy the facts of the whole.
func (p *Pass) likeTransfer(part, whole ir.Value) ir.Value {
	p.CopyFacts(part, whole)
	return part
}

// transferRun fills or copies a piece that stays in memory.
func (p *Pass) transferRun(a access, piece piece) {
	_, own := p.Node(piece.slot).Allocated()
	id, length := p.IntrinsicOf(a.instr), p.Const(p.Type(p.Arg(a.instr, 2)), uint64(piece.end-piece.start))
	if id == ir.Memmove {
		id = ir.Memcpy
	}
	if a.kind == fills {
		intrinsic.EmitTransfer(&p.Builder, id, piece.slot, p.Arg(a.instr, 1), length, own, 0)
		return
	}
	if other, align := p.otherEnd(a, piece); a.kind == copiesIn {
		p.likeTransfer(intrinsic.EmitTransfer(&p.Builder, id, piece.slot, other, length, own, align), a.instr)
	} else {
		p.likeTransfer(intrinsic.EmitTransfer(&p.Builder, id, other, piece.slot, length, align, own), a.instr)
	}
}

// otherEnd returns the address that a piece is copied from or to.
func (p *Pass) otherEnd(a access, piece piece) (ir.Value, ir.Align) {
	i, offset := int(copiesOut-a.kind), piece.start-a.start
	return p.Offset(p.Arg(a.instr, i), offset), p.Call(a.instr).Args[i].Align.At(uint64(offset))
}

func (p *Pass) loadValue(t ir.Type, start int64) ir.Value {
	if !t.IsComposite() {
		return p.loadScalar(t, start)
	}
	c, x := p.Module.Types.Get(t), p.Poison(t)
	for i := range c.Count() {
		x = p.insert(x, p.loadValue(c.Member(i), start+int64(p.Module.OffsetOf(c, i))), i)
	}
	return x
}

func (p *Pass) loadScalar(t ir.Type, start int64) ir.Value {
	size := int64(p.Module.StoreSize(t))
	pieces := p.overlapping(start, start+size)
	switch laneSize := int64(t.Bits() / 8); {
	case len(pieces) == 0:
		return p.Undef(t)
	case pieces[0].start <= start && start+size <= pieces[0].end:
		return edit.Extract(&p.Builder, p.Load(pieces[0].t, pieces[0].slot, 0), start-pieces[0].start, t)
	case t.IsVector() && t.Bits()%8 == 0:
		x := p.Poison(t)
		for i := range int64(t.Lanes()) {
			x = p.Apply(ir.OpInsertElement, x, p.loadScalar(t.Elem(), start+i*laneSize), p.Const(ir.I64, uint64(i)))
		}
		return x
	}
	whole, x := ir.Int(8*int(size)), ir.NoValue
	for _, piece := range pieces {
		from, to := max(piece.start, start), min(piece.end, start+size)
		part := p.Cast(ir.OpZExt, p.loadScalar(ir.Int(8*int(to-from)), from), whole)
		if from != start {
			part = p.Apply(ir.OpShl, part, p.Const(whole, uint64(8*(from-start))))
			p.Node(part).Flags = ir.NUW
		}
		if x != ir.NoValue {
			part = p.Apply(ir.OpOr, x, part)
			p.Node(part).Flags = ir.Disjoint
		}
		x = part
	}
	return edit.FromBits(&p.Builder, x, t)
}

// partOf returns the bytes of x from an offset on. If x is loaded only to be stored, it loads just those.
func (p *Pass) partOf(x ir.Value, offset int64, t ir.Type) ir.Value {
	if p.Type(x) == t || p.Op(x) != ir.OpLoad || !p.IsSimpleAccess(x) || !p.HasOneUse(x) {
		return edit.Extract(&p.Builder, x, offset, t)
	}
	base, _ := alias.Split(p.Func, p.Arg(x, 0))
	if p.Op(base) == ir.OpAlloca { // whose own accesses may have been listed already
		return edit.Extract(&p.Builder, x, offset, t)
	}
	b := p.BuilderBefore(x)
	return b.Load(t, b.Offset(p.Arg(x, 0), offset), p.Node(x).Mem().Align().At(uint64(offset)))
}

func (p *Pass) storeValue(x ir.Value, start int64) {
	t := p.Type(x)
	if !t.IsComposite() {
		for _, piece := range p.overlapping(start, start+int64(p.Module.StoreSize(t))) {
			p.Store(p.partOf(x, piece.start-start, piece.t), piece.slot, 0)
		}
		return
	}
	c := p.Module.Types.Get(t)
	for i := range c.Count() {
		p.storeValue(p.member(x, i), start+int64(p.Module.OffsetOf(c, i)))
	}
}
