package sdag

import "github.com/gollc/gollc/internal/ir"

// transfer is a memcpy, memmove or memset of the source function.
type transfer struct {
	name           string   // of the C function
	to, from       ir.Value // for memset, from is the byte
	length         ir.Value
	toMem, fromMem ir.Mem
	inline         bool // it may not become a call
}

// transferOf describes v, if it is such an intrinsic.
func transferOf(f *ir.Func, v ir.Value) (transfer, bool) {
	call := f.Call(v)
	var t transfer
	switch call.Intrinsic {
	case "memcpy", "memmove", "memset":
		t.name = string(call.Intrinsic)
	case "memcpy.inline", "memset.inline":
		t.name, t.inline = string(call.Intrinsic[:len("memcpy")]), true
	default:
		return t, false
	}
	t.to, t.from, t.length = f.Arg(v, 0), f.Arg(v, 1), f.Arg(v, 2)
	var mem ir.Mem
	if !f.IsZero(f.Arg(v, 3)) {
		mem = ir.MemVolatile
	}
	t.toMem, t.fromMem = mem.WithAlign(call.Args[0].Align), mem.WithAlign(call.Args[1].Align)
	return t, true
}

// unit returns the bytes that each access of a transfer moves.
func (b *Builder) unit(t transfer) int {
	unit := uint64(b.traits.CopyUnit.TotalBits() / 8)
	if !b.traits.Misaligned {
		unit = min(unit, t.toMem.Align().Bytes())
		if t.name != "memset" {
			unit = min(unit, t.fromMem.Align().Bytes())
		}
	}
	return int(unit)
}

// unrolls reports whether a transfer is short enough to become straight code.
func (b *Builder) unrolls(t transfer) bool {
	length, fixed := b.src.ConstBits(t.length)
	return fixed && length <= uint64(b.traits.MaxCopyUnits*b.unit(t))
}

// needsLoop reports whether a transfer can neither be unrolled nor call the library.
func (b *Builder) needsLoop(t transfer) bool {
	flat := b.src.Type(t.to) == ir.Ptr && (t.name == "memset" || b.src.Type(t.from) == ir.Ptr)
	return !b.unrolls(t) && (t.inline || !b.traits.Runtime || !flat)
}

func (b *Builder) transfer(t transfer) {
	if !b.unrolls(t) {
		size, from := b.plain(ir.Ptr), b.value(t.from)
		if t.name == "memset" {
			from = b.cast(ir.OpZExt, from, ir.I32)
		}
		b.libcall(t.name, ir.Void, b.value(t.to), from, b.resize(ir.OpZExt, b.value(t.length), size))
		return
	}
	to := b.placeAt(t.to, t.toMem)
	if t.name == "memset" {
		b.eachPiece(t, func(piece ir.Type, offset int) { b.store(b.repeatByte(b.value(t.from), piece), b.at(to, offset)) })
		return
	}
	// A memmove reads everything first, since the two may overlap. A memcpy goes two pieces at a
	// time, which a target can pair.
	type loaded struct {
		value  val
		offset int
	}
	var buffer [16]loaded
	from, held := b.placeAt(t.from, t.fromMem), buffer[:0]
	write := func() {
		for _, piece := range held {
			b.store(piece.value, b.at(to, piece.offset))
		}
		held = held[:0]
	}
	b.eachPiece(t, func(piece ir.Type, offset int) {
		if held = append(held, loaded{b.load(piece, b.at(from, offset)), offset}); len(held) == 2 && t.name == "memcpy" {
			write()
		}
	})
	write()
}

// eachPiece cuts a transfer of fixed length into accesses. Where it can, it finishes with one that
// overlaps the one before, instead of several small ones.
func (b *Builder) eachPiece(t transfer, visit func(piece ir.Type, offset int)) {
	length, size := int(b.src.Node(t.length).Aux), b.unit(t)
	overlaps := b.traits.Misaligned && t.toMem.IsSimple()
	for offset := 0; offset < length; offset += size {
		left := length - offset
		for size > left && (size/2 >= left || offset == 0 || !overlaps) {
			size /= 2
		}
		piece := ir.Int(8 * size)
		if size > 8 {
			piece = ir.Vector(size, ir.I8)
		}
		if !b.masks && size > 8 {
			piece = ir.Vector(size/8, ir.I64)
		}
		visit(piece, min(offset, length-size))
	}
}

// repeatByte returns the value of type t whose every byte is x.
func (b *Builder) repeatByte(x val, t ir.Type) val {
	if t.IsVector() {
		return b.splat(t, b.repeatByte(x, t.Elem()))
	}
	return b.op(ir.OpMul, b.cast(ir.OpZExt, x, t), b.repeated(t, 1))
}

// copyOf describes a load as a transfer, if it is of an odd or wide integer that is only stored. Its parts are
// then the pieces of that transfer.
func (b *Builder) copyOf(load ir.Value) (transfer, bool) {
	f, t := b.src, b.src.Type(load)
	if !t.IsInt() || t.IsVector() || t == ir.I1 || t == ir.I8 || t == ir.I16 || t == ir.I32 || t == ir.I64 ||
		!b.optimize || !b.traits.Misaligned || f.Op(load) != ir.OpLoad || !f.HasOneUse(load) {
		return transfer{}, false
	}
	store := f.FirstUser(load)
	if f.Op(store) != ir.OpStore || !f.Node(store).Mem().IsSimple() || !f.Node(load).Mem().IsSimple() {
		return transfer{}, false
	}
	return transfer{length: f.Const(ir.I64, f.Module.StoreSize(t))}, true
}

func (b *Builder) loadPieces(t transfer, typ ir.Type, from place) val {
	count := 0
	b.eachPiece(t, func(ir.Type, int) { count++ })
	pieces, next := b.reserve(typ, count), 0
	b.eachPiece(t, func(piece ir.Type, offset int) {
		b.put(pieces, next, b.only(b.load(piece, b.at(from, offset))))
		next++
	})
	return pieces
}

func (b *Builder) storePieces(t transfer, pieces val, to place) {
	next := 0
	b.eachPiece(t, func(piece ir.Type, offset int) {
		b.store(pieces.window(piece, next, 1), b.at(to, offset))
		next++
	})
}
