package x86

import (
	"slices"

	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
)

// The offsets of a va_list's fields, and its size. In Microsoft's convention it is only a pointer to the
// stack, where the function has put its registers in the home area.
const (
	listGeneral  = 0  // i32: the offset in the save area of the next general register
	listVector   = 4  // i32: likewise for the vector registers
	listOverflow = 8  // the next argument on the stack
	listSaveArea = 16 // the address of the save area
	listSize     = 24
)

// The save area holds the six general argument registers, and then the eight vector ones.
const (
	savedGeneralEnd = 6 * 8
	savedVectorEnd  = savedGeneralEnd + 8*16
)

// unnamedRegisters lists the registers that may carry something for the function's ellipsis.
func (g *generator) unnamedRegisters(vectors bool) []mir.PReg {
	a := &g.own
	registers := slices.Clone(a.general[a.generals:])
	if vectors && !a.positional {
		registers = append(registers, rax)
	}
	if vectors {
		registers = append(registers, a.vector[a.vectors:]...)
	}
	return registers
}

// arrivedIn returns what a register held on entry.
func (g *generator) arrivedIn(r mir.PReg) input {
	if g.forwarded[r] == mir.NoVReg {
		class := classGeneral
		if r >= xmm0 {
			class = classXMM
		}
		g.forwarded[r] = g.Code.NewVReg(class)
	}
	return reg(g.forwarded[r])
}

func (g *generator) selectVAStart(list input) {
	if g.own.homes {
		g.saveArea = g.Code.NewIncomingSlot(0, homeArea)
		first := either(g.own.generals < len(g.own.general), 8*int64(g.own.generals), int64(g.own.Stack))
		g.emit(opMov, w64, mir.NoVReg, list, g.compute(opLea, ir.I64, g.besideArguments(first)))
		return
	}
	if !slices.Equal(g.own.general, systemV.general) {
		g.Refuse("variadic functions are not supported with the calling convention %s", g.Global.Conv)
	}
	if g.saveArea == noSlot {
		g.saveArea = g.Code.NewSlot(savedVectorEnd, align16)
	}
	offsets := int64(8*g.own.generals) | int64(savedGeneralEnd+16*g.own.vectors)<<32
	overflow := mir.InSlot(g.Code.NewIncomingSlot(int64(g.own.Stack), 0), 0)
	g.emit(opMov, w64, mir.NoVReg, list.plus(listGeneral), g.use(g.Const(ir.I64, uint64(offsets))))
	g.emit(opMov, w64, mir.NoVReg, list.plus(listOverflow), g.compute(opLea, ir.I64, at(overflow, 0)))
	g.emit(opMov, w64, mir.NoVReg, list.plus(listSaveArea), g.compute(opLea, ir.I64, at(mir.InSlot(g.saveArea, 0), 0)))
}

func (g *generator) savesVectors() bool {
	return g.usesVectors && g.own.vectors < len(g.own.vector) && !g.own.positional
}

// markSavedArguments asks for the registers that saveArguments stores.
func (g *generator) markSavedArguments() {
	if g.saveArea != noSlot {
		for _, r := range g.unnamedRegisters(g.savesVectors()) {
			g.arrivedIn(r)
		}
	}
}

// saveArguments fills the save area of a function that calls va_start.
func (g *generator) saveArguments() {
	if g.saveArea == noSlot {
		return
	}
	area := at(mir.InSlot(g.saveArea, 0), 0)
	for i := g.own.generals; i < len(g.own.general); i++ {
		g.emit(opMov, w64, mir.NoVReg, area.plus(int64(8*i)), g.arrivedIn(g.own.general[i]))
	}
	if g.savesVectors() {
		g.inputs = append(g.inputs[:0], area.plus(int64(savedGeneralEnd+16*g.own.vectors)), g.arrivedIn(rax))
		for _, r := range g.own.vector[g.own.vectors:] {
			g.inputs = append(g.inputs, g.arrivedIn(r))
		}
		g.pseudo(opSaveVectors, w128, 0, g.inputs...)
	}
}

// expandVAArgs replaces each va_arg with the accesses to its list.
func (g *generator) expandVAArgs(f *ir.Func) {
	next := either(g.conventionOf(f.Global.Conv).positional, nextPosition, nextArgument)
	for _, block := range f.Order {
		for v := range f.Instrs(block) {
			if f.Op(v) == ir.OpVAArg {
				b, t := f.BuilderBefore(v), f.Type(v)
				if t.IsComposite() || !b.Module.Sized(t) || t.IsScalable() {
					panic(b.Errorf(b.Origin, "va_arg of an aggregate is not supported; the front end must read its members"))
				}
				f.ReplaceUses(v, b.Load(t, next(&b, f.Arg(v, 0), t), align8))
				f.Erase(v)
			}
		}
	}
}

// nextArgument advances a va_list past an argument of type t, and returns the argument's address.
func nextArgument(b *ir.Builder, list ir.Value, t ir.Type) ir.Value {
	field := func(offset uint64) ir.Value { return b.PtrAdd(list, b.Const(ir.I64, offset)) }
	size, align := align8.Up(b.Module.SizeOf(t)), b.Module.AlignOf(t)
	overflow := b.Load(ir.Ptr, field(listOverflow), align8)
	onStack := overflow
	if align > align8 {
		padding := b.Apply(ir.OpSub, b.Zero(ir.I64), b.Cast(ir.OpPtrToInt, overflow, ir.I64))
		onStack = b.PtrAdd(overflow, b.Apply(ir.OpAnd, padding, b.Const(ir.I64, align.Bytes()-1)))
	}
	after := b.PtrAdd(onStack, b.Const(ir.I64, size))
	if size > 16 || t == ir.FP80 {
		b.Store(after, field(listOverflow), align8)
		return onStack
	}
	counter, step, end := field(listGeneral), size, uint64(savedGeneralEnd)
	if t.IsFloat() || t.IsVector() {
		counter, step, end = field(listVector), 16, savedVectorEnd
	}
	const align4 = 2
	offset := b.Load(ir.I32, counter, align4)
	saved := b.Compare(ir.ULE, offset, b.Const(ir.I32, end-step))
	inArea := b.PtrAdd(b.Load(ir.Ptr, field(listSaveArea), align8), b.Cast(ir.OpZExt, offset, ir.I64))
	b.Store(b.Select(saved, b.Apply(ir.OpAdd, offset, b.Const(ir.I32, step)), offset), counter, align4)
	b.Store(b.Select(saved, overflow, after), field(listOverflow), align8)
	return b.Select(saved, inArea, onStack)
}

// nextPosition is nextArgument in Microsoft's convention.
func nextPosition(b *ir.Builder, list ir.Value, t ir.Type) ir.Value {
	size := b.Module.SizeOf(t)
	byReference := t.IsVector() && t.Lanes() > 1 || t.IsFloat() && size > 8
	position := b.Load(ir.Ptr, list, align8)
	b.Store(b.PtrAdd(position, b.Const(ir.I64, either(byReference, 8, align8.Up(size)))), list, align8)
	if byReference {
		return b.Load(ir.Ptr, position, align8)
	}
	return position
}
