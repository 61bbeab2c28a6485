package sdag

import (
	"math/bits"
	"slices"
	"strconv"

	"github.com/gollc/gollc/internal/ir"
)

// maxStackObject bounds the size of a local variable in bytes.
const maxStackObject = 1 << 40

func (b *Builder) alloca(v ir.Value) val {
	n := b.src.Node(v)
	element, align := n.Allocated()
	if element.IsScalable() {
		b.shape(element)
	}
	t, size, count := b.plain(n.Type), b.Module.SizeOf(element), b.arg(v, 0)
	fixed, isFixed := b.smallConstant(count)
	if !isFixed || n.Block != b.src.Entry() {
		b.Protected = b.Protected || b.Global.Attrs.Has(ir.AttrSSP|ir.AttrSSPStrong)
		bytes := b.scale(b.resize(ir.OpZExt, count, t), size)
		return b.single(t, b.out.Emit(ir.OpDynAlloca, t, uint64(align), b.only(bytes)))
	}
	overflow, size := bits.Mul64(size, fixed)
	if overflow != 0 || size > maxStackObject {
		b.refuse("a local variable is limited to %d bytes", uint64(maxStackObject))
	}
	object := ir.StackObject{Size: max(size, 1), Align: align}
	if attrs := b.Global.Attrs; attrs.Has(ir.AttrSSP | ir.AttrSSPStrong | ir.AttrSSPReq) {
		object.Array = fixed > 1 || b.holdsArray(element, 0)
		switch threshold := protectedBufferSize(attrs); {
		case attrs.Has(ir.AttrSSPStrong):
			b.Protected = b.Protected || object.Array || b.escapes(v, 0)
		case attrs.Has(ir.AttrSSP):
			b.Protected = b.Protected || fixed > 1 && size >= threshold || b.holdsArray(element, threshold)
		}
	}
	host := b.lifetimes.hostOf(v)
	switch {
	case host == nil:
		return b.single(t, b.newSlot(t, object))
	case host.slot == ir.NoValue:
		host.slot = b.newSlot(t, object)
	}
	slot := b.Node(host.slot).Aux
	shared := &b.Slots[slot]
	*shared = ir.StackObject{Size: max(shared.Size, object.Size), Align: max(shared.Align, object.Align), Array: shared.Array || object.Array}
	return b.single(t, b.Leaf(ir.OpSlot, t, slot))
}

func (b *Builder) newSlot(t ir.Type, object ir.StackObject) ir.Value {
	b.Slots = append(b.Slots, object)
	return b.Leaf(ir.OpSlot, t, uint64(len(b.Slots)-1))
}

// temporary returns a new place on the stack for a value of type t.
func (b *Builder) temporary(t ir.Type) place {
	const stackAlign = 4 // more would realign the frame
	return b.alignedTemporary(t, min(b.Module.AlignOf(t), stackAlign))
}

func (b *Builder) alignedTemporary(t ir.Type, align ir.Align) place {
	slot := b.newSlot(b.plain(ir.Ptr), ir.StackObject{Size: max(b.Module.SizeOf(t), 1), Align: align})
	return place{slot, ir.Mem(0).WithAlign(align)}
}

func protectedBufferSize(attrs *ir.FuncAttrs) uint64 {
	if size, err := strconv.ParseUint(attrs.Strings["stack-protector-buffer-size"], 10, 32); err == nil {
		return size
	}
	return 8
}

// holdsArray reports whether t is or contains an array of at least the given size.
func (b *Builder) holdsArray(t ir.Type, size uint64) bool {
	return b.largestArray(t) >= int64(size)
}

// largestArray returns the size of the largest array in t, or -1.
func (b *Builder) largestArray(t ir.Type) int64 {
	if !t.IsComposite() {
		return -1
	}
	c := b.Module.Types.Get(t)
	if c.Form == ir.FormArray {
		return int64(c.Size)
	}
	largest, known := b.aggregates.largestArrays[t]
	if !known {
		largest = -1
		for _, field := range c.Fields {
			largest = max(largest, b.largestArray(field))
		}
		if b.aggregates.largestArrays == nil {
			b.aggregates.largestArrays = map[ir.Type]int64{}
		}
		b.aggregates.largestArrays[t] = largest
	}
	return largest
}

// escapes reports whether a source address is used for anything but accesses at fixed offsets.
func (b *Builder) escapes(address ir.Value, depth int) bool {
	const maxDepth = 8
	for user, i := range b.src.Uses(address) {
		switch op := b.src.Op(user); {
		case op == ir.OpLoad, op == ir.OpStore && i == 1:
		case op == ir.OpIntrinsic && isMarker(b.src.Call(user).Intrinsic):
		case (op == ir.OpGEP || op == ir.OpBitcast) && depth < maxDepth:
			variable := func(index ir.Value) bool { return !b.src.IsConstant(index) }
			if slices.ContainsFunc(b.src.Args(user)[1:], variable) || b.escapes(user, depth+1) {
				return true
			}
		default:
			return true
		}
	}
	return false
}
