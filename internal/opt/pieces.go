package opt

import (
	"slices"

	"github.com/gollc/gollc/internal/ir"
)

// rewrite does the work of an access on the pieces of its alloca.
func (p *splitter) rewrite(a access) {
	switch a.kind {
	case loads:
		p.ReplaceUses(a.instr, p.loadValue(p.Type(a.instr), a.start))
		return
	case stores:
		p.storeValue(p.Arg(a.instr, 0), a.start)
		return
	}
	for _, piece := range p.overlapping(a.start, a.end) {
		offset := piece.start - a.start
		switch a.kind {
		case fills:
			p.Store(p.repeated(p.Arg(a.instr, 1), piece), piece.slot, 0)
		case copiesIn:
			source, align := p.otherEnd(a.instr, 1, offset)
			p.Store(p.Load(piece.t, source, align), piece.slot, 0)
		case copiesOut:
			target, align := p.otherEnd(a.instr, 0, offset)
			p.Store(p.Load(piece.t, piece.slot, 0), target, align)
		}
	}
}

// otherEnd returns the address at an offset from the i-th argument of a copy.
func (p *splitter) otherEnd(call ir.Value, i, offset int) (ir.Value, ir.Align) {
	address, align := p.Arg(call, i), p.Call(call).Args[i].Align
	if offset != 0 {
		address = p.PtrAdd(address, p.Const(ir.I64, uint64(offset)))
		p.Node(address).Flags = ir.InBounds | ir.NSW
	}
	return address, align.At(uint64(offset))
}

// repeated returns the value of a piece that is filled with one byte.
func (p *splitter) repeated(filler ir.Value, piece piece) ir.Value {
	if p.IsZero(filler) {
		return p.Zero(piece.t)
	}
	size := piece.end - piece.start
	t := ir.Int(8 * size)
	ones := p.WideConst(t, slices.Repeat([]uint64{0x0101010101010101}, (size+7)/8))
	return p.fromBits(p.Apply(ir.OpMul, p.Cast(ir.OpZExt, filler, t), ones), piece.t)
}

func (p *splitter) loadValue(t ir.Type, start int) ir.Value {
	if !t.IsComposite() {
		return p.loadScalar(t, start)
	}
	c, x := p.Module.Types.Get(t), p.Poison(t)
	for i := range c.Count() {
		member := p.loadValue(c.Member(i), start+int(p.Module.OffsetOf(c, i)))
		x = p.Emit(ir.OpInsertValue, t, p.AddIndices([]int32{int32(i)}), x, member)
	}
	return x
}

func (p *splitter) loadScalar(t ir.Type, start int) ir.Value {
	size := int(p.Module.StoreSize(t))
	pieces := p.overlapping(start, start+size)
	switch laneSize := t.Bits() / 8; {
	case len(pieces) == 0:
		return p.Undef(t)
	case pieces[0].start <= start && start+size <= pieces[0].end:
		return p.extract(p.Load(pieces[0].t, pieces[0].slot, 0), start-pieces[0].start, t)
	case t.IsVector() && t.Bits()%8 == 0:
		x := p.Poison(t)
		for i := range t.Lanes() {
			x = p.Apply(ir.OpInsertElement, x, p.loadScalar(t.Elem(), start+i*laneSize), p.Const(ir.I64, uint64(i)))
		}
		return x
	}
	whole, x := ir.Int(8*size), ir.NoValue
	for _, piece := range pieces {
		from, to := max(piece.start, start), min(piece.end, start+size)
		part := p.Cast(ir.OpZExt, p.loadScalar(ir.Int(8*(to-from)), from), whole)
		if part = p.shifted(ir.OpShl, part, from-start); x != ir.NoValue {
			part = p.Apply(ir.OpOr, x, part)
		}
		x = part
	}
	return p.fromBits(x, t)
}

func (p *splitter) storeValue(x ir.Value, start int) {
	t := p.Type(x)
	if !t.IsComposite() {
		for _, piece := range p.overlapping(start, start+int(p.Module.StoreSize(t))) {
			p.Store(p.extract(x, piece.start-start, piece.t), piece.slot, 0)
		}
		return
	}
	c := p.Module.Types.Get(t)
	for i := range c.Count() {
		member := p.Emit(ir.OpExtractValue, c.Member(i), p.AddIndices([]int32{int32(i)}), x)
		p.storeValue(member, start+int(p.Module.OffsetOf(c, i)))
	}
}

// extract returns the value of type t that lies offset bytes into x.
func (p *splitter) extract(x ir.Value, offset int, t ir.Type) ir.Value {
	from := p.Type(x)
	switch width := t.TotalBits(); {
	case from == t:
		return x
	case width != 0 && width == from.TotalBits():
		return p.Cast(ir.OpBitcast, x, t)
	case from.IsVector() && !t.IsVector() && width >= 8 && width <= 64 && from.TotalBits()%width == 0 && 8*offset%width == 0:
		lanes := p.Cast(ir.OpBitcast, x, ir.Vector(from.TotalBits()/width, t))
		return p.Emit(ir.OpExtractElement, t, 0, lanes, p.Const(ir.I64, uint64(8*offset/width)))
	case from.IsPtr():
		x = p.Cast(ir.OpPtrToInt, x, ir.Int(p.Module.BitsOf(from)))
	default:
		x = p.Cast(ir.OpBitcast, x, ir.Int(from.TotalBits()))
	}
	return p.fromBits(p.shifted(ir.OpLShr, x, offset), t)
}

// fromBits returns the value of type t in the low bits of an integer.
func (p *splitter) fromBits(x ir.Value, t ir.Type) ir.Value {
	x = p.Resize(ir.OpZExt, x, ir.Int(p.Module.BitsOf(t)*t.Lanes()))
	if t.IsPtr() {
		return p.Cast(ir.OpIntToPtr, x, t)
	}
	return p.Cast(ir.OpBitcast, x, t)
}

func (p *splitter) shifted(op ir.Op, x ir.Value, bytes int) ir.Value {
	if bytes == 0 {
		return x
	}
	return p.Apply(op, x, p.Const(p.Type(x), uint64(8*bytes)))
}
