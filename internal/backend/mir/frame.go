package mir

import (
	"cmp"
	"slices"

	"github.com/gollc/gollc/internal/ir"
)

// SlotID is an index into [Frame.Slots].
type SlotID uint32

// Slot is a piece of the stack.
type Slot struct {
	ir.StackObject
	// Incoming marks a slot among the caller's stack arguments, whose Offset counts from the first.
	Incoming bool
	// Offset of any other slot counts up from the stack pointer, as the prologue leaves it.
	Offset int64
}

// Frame is what a function needs of the stack.
type Frame struct {
	Slots []Slot

	// Selection sets these.
	Outgoing     uint64 // bytes of stack arguments in the largest call
	HasCalls     bool
	Protected    bool   // it has a stack protector
	DynamicStack bool   // the stack pointer moves, as for a dynamic alloca
	ReturnsTwice bool   // it calls setjmp or the like, so no two values may share a slot
	Reserved     RegSet // registers that allocation must leave alone, such as a frame pointer
	CalleeSaved  RegSet // registers that cost a save and a restore when first used

	// Written holds the registers that the code changes, clobbers included. Allocation sets it.
	Written RegSet

	order []SlotID
}

// NewSlot adds a slot for local use.
func (f *Frame) NewSlot(size uint64, align ir.Align) SlotID {
	f.Slots = append(f.Slots, Slot{StackObject: ir.StackObject{Size: size, Align: align}})
	return SlotID(len(f.Slots) - 1)
}

// NewIncomingSlot adds a slot that stands for a stack argument.
func (f *Frame) NewIncomingSlot(offset int64, size uint64) SlotID {
	f.Slots = append(f.Slots, Slot{StackObject: ir.StackObject{Size: size}, Incoming: true, Offset: offset})
	return SlotID(len(f.Slots) - 1)
}

// MaxAlign returns the strictest alignment among the slots.
func (f *Frame) MaxAlign() ir.Align {
	var align ir.Align
	for _, slot := range f.Slots {
		align = max(align, slot.Align)
	}
	return align
}

// PlaceSlots gives each local slot an offset from start upwards and returns the end of the last.
// Small slots come first, where offsets are short, and arrays last, so that they overflow into
// the stack protector and not into other variables.
func (f *Frame) PlaceSlots(start uint64) uint64 {
	f.order = f.order[:0]
	for id, slot := range f.Slots {
		if !slot.Incoming {
			f.order = append(f.order, SlotID(id))
		}
	}
	rank := func(id SlotID) uint64 {
		if f.Slots[id].Array {
			return f.Slots[id].Size + ir.MaxObjectSize
		}
		return f.Slots[id].Size
	}
	slices.SortFunc(f.order, func(a, b SlotID) int { return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a, b)) })
	for _, id := range f.order {
		slot := &f.Slots[id]
		start = slot.Align.Up(start)
		slot.Offset = int64(start)
		start += slot.Size
	}
	return start
}
