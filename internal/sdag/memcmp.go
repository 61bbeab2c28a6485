package sdag

import "github.com/gollc/gollc/internal/ir"

// maxComparedBytes bounds a comparison of memory that becomes straight code.
const maxComparedBytes = 32

// compareMemory replaces a call of memcmp or bcmp for a few bytes with loads.
func (b *Builder) compareMemory(v ir.Value) (val, bool) {
	f := b.src
	callee := f.Callee(v)
	if callee == nil || callee.Name != "memcmp" && callee.Name != "bcmp" || !b.isLibraryCall(v, callee) {
		return val{}, false
	}
	args := f.CallArgs(v)
	if len(args) != 3 || f.Type(v) != ir.I32 || f.Type(args[0]) != ir.Ptr || f.Type(args[1]) != ir.Ptr {
		return val{}, false
	}
	length, fixed := f.ConstBits(args[2])
	ordered := callee.Name == "memcmp" && !isOnlyTestedForZero(f, v)
	if !fixed || length == 0 || length > maxComparedBytes || ordered && (length > 8 || length&(length-1) != 0) {
		return val{}, false
	}
	size := 8
	for size > int(length) {
		size /= 2
	}
	if (ordered || size != int(length)) && f.Global.Attrs.Has(ir.AttrMinSize) {
		return val{}, false
	}
	piece := ir.Int(8 * size)
	read := func(arg, offset int) val { return b.load(piece, b.at(b.placeAt(args[arg], 0), offset)) }
	if ordered {
		// The first byte must be the most significant.
		x, y := read(0, 0), read(1, 0)
		if size > 1 {
			x, y = b.op(ir.OpBSwap, x), b.op(ir.OpBSwap, y)
		}
		above, below := b.compare(ir.UGT, x, y), b.compare(ir.ULT, x, y)
		return b.op(ir.OpSub, b.cast(ir.OpZExt, above, ir.I32), b.cast(ir.OpZExt, below, ir.I32)), true
	}
	difference := b.integer(piece, 0)
	for offset := 0; offset < int(length); offset += size {
		at := min(offset, int(length)-size) // the last piece may overlap the one before
		difference = b.op(ir.OpOr, difference, b.op(ir.OpXor, read(0, at), read(1, at)))
	}
	return b.cast(ir.OpZExt, b.compareTo(ir.NE, difference, 0), ir.I32), true
}

// isLibraryCall reports whether a call may be taken to do what the C library's function of that name does.
func (b *Builder) isLibraryCall(v ir.Value, callee *ir.Global) bool {
	own := b.src.Global.Attrs
	_, none := own.Strings["no-builtins"]
	_, notThis := own.Strings["no-builtin-"+callee.Name]
	return b.optimize && b.traits.Runtime && b.traits.Misaligned && !callee.Defined && !none && !notThis &&
		!b.src.Call(v).Has(ir.AttrNoBuiltin)
}

func isOnlyTestedForZero(f *ir.Func, v ir.Value) bool {
	for user, i := range f.Uses(v) {
		if f.Op(user) != ir.OpICmp || !f.Node(user).Pred().IsEquality() || !f.IsZero(f.Arg(user, 1-i)) {
			return false
		}
	}
	return true
}
