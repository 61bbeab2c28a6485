package arm64

import (
	"github.com/gollc/gollc/internal/backend/arm64/isa"
	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
)

// On Darwin a va_list is a pointer to the stack. Elsewhere it also points to the ends of two areas
// where the function has saved the argument registers, with a negative offset into each.
const (
	listStack          = 0
	listGeneralTop     = 8
	listVectorTop      = 16
	listGeneralOffset  = 24
	listVectorOffset   = 28
	listSize           = 32
	generalSlot        = 8
	vectorSlot         = 16
	darwinListSize     = 8
	generalArgumentEnd = x0 + argumentRegs
)

// varargs is what a variadic function does with the registers that its named parameters leave.
type varargs struct {
	received        []mir.Operand // their definitions, once something needs them
	saved           bool
	general, vector mir.SlotID // the areas, if saved
}

// unnamedRegisters returns the registers that may hold unnamed arguments, and x8 for a thunk to pass on.
func (g *generator) unnamedRegisters() []mir.Operand {
	if len(g.varargs.received) > 0 || g.darwin {
		return g.varargs.received
	}
	receive := func(t ir.Type, r mir.PReg) { g.varargs.received = append(g.varargs.received, g.temp(t).In(r)) }
	for r := x0 + mir.PReg(g.own.general); r < generalArgumentEnd; r++ {
		receive(ir.I64, r)
	}
	for r := v0 + mir.PReg(g.own.vector); r < v0+argumentRegs && g.has(isa.FP); r++ {
		receive(ir.FP128, r)
	}
	if !g.own.Used.Has(resultPlace) {
		receive(ir.I64, resultPlace)
	}
	return g.varargs.received
}

func (g *generator) forwardVarargs(operands []mir.Operand) []mir.Operand {
	for _, def := range g.unnamedRegisters() {
		operands = append(operands, reading(def).In(def.Phys))
	}
	return operands
}

func (g *generator) saveAreaSizes() (general, vector int64) {
	general, vector = int64(argumentRegs-g.own.general)*generalSlot, int64(argumentRegs-g.own.vector)*vectorSlot
	return max(general, 0), either(g.has(isa.FP), vector, 0)
}

// saveVarargs fills the areas on entry.
func (g *generator) saveVarargs() {
	if !g.varargs.saved {
		return
	}
	for _, def := range g.varargs.received {
		if r := int64(def.Phys); isVectorReg(def.Phys) {
			g.emitAt(opStore, accessOfSize(vectorSlot), reading(def), inSlot(g.varargs.vector).plus((r-int64(v0)-int64(g.own.vector))*vectorSlot))
		} else if def.Phys != resultPlace {
			g.emitAt(opStore, accessOfSize(generalSlot), reading(def), inSlot(g.varargs.general).plus((r-int64(g.own.general))*generalSlot))
		}
	}
}

func (g *generator) selectVAStart(address ir.Value) {
	const pointer = access(3)
	if !g.Own.Variadic {
		g.Refuse("va_start is used in a function that is not variadic")
	}
	list := g.placeOf(address)
	g.emitAt(opStore, pointer, g.pointTo(inSlot(g.Code.NewIncomingSlot(int64(g.own.Stack+7)&^7, 0))), list.plus(listStack))
	if g.darwin {
		return
	}
	general, vector := g.saveAreaSizes()
	if !g.varargs.saved {
		g.unnamedRegisters()
		g.varargs.saved = true
		g.varargs.general, g.varargs.vector = g.Code.NewSlot(uint64(general), 3), g.Code.NewSlot(uint64(vector), 4)
	}
	generalTop, vectorTop := g.pointTo(inSlot(g.varargs.general).plus(general)), g.pointTo(inSlot(g.varargs.vector).plus(vector))
	offsets := g.use(g.Const(ir.I64, uint64(uint32(-general))|uint64(-vector)<<(8*(listVectorOffset-listGeneralOffset))))
	g.emitAt(opStore, pointer, generalTop, list.plus(listGeneralTop))
	g.emitAt(opStore, pointer, vectorTop, list.plus(listVectorTop))
	g.emitAt(opStore, pointer, offsets, list.plus(listGeneralOffset))
}

func (g *generator) placeOf(address ir.Value) place {
	base, offset := g.split(address)
	from, at := g.baseAndOffset(base, offset)
	return place{from, at.Imm}
}

// expandVAArgs rewrites each va_arg instruction as loads, selects and stores.
func (g *generator) expandVAArgs(f *ir.Func) {
	for _, block := range f.Order {
		for v := range f.Instrs(block) {
			if f.Op(v) == ir.OpVAArg {
				b := f.BuilderBefore(v)
				f.ReplaceUses(v, g.fetchArgument(&b, f.Arg(v, 0), f.Type(v)))
				f.Erase(v)
			}
		}
	}
}

func (g *generator) fetchArgument(b *ir.Builder, list ir.Value, t ir.Type) ir.Value {
	if t.IsComposite() || b.Module.SizeOf(t) > vectorSlot {
		panic(b.Errorf(b.Origin, "va_arg of an aggregate or of more than 16 bytes is not supported; lower it in the front end"))
	}
	if g.darwin && (t == ir.Float || t == ir.Half) {
		return b.Cast(ir.OpFPTrunc, g.fetchArgument(b, list, ir.Double), t)
	}
	size := max(int64(b.Module.SizeOf(t)), generalSlot)
	roundUp := func(x ir.Value) ir.Value {
		if size == generalSlot {
			return x
		}
		return b.Apply(ir.OpAnd, b.Apply(ir.OpAdd, x, b.SignedConst(b.Type(x), size-1)), b.SignedConst(b.Type(x), -size))
	}
	stack := b.Load(ir.I64, list, 3)
	address := roundUp(stack)
	next := b.Apply(ir.OpAdd, address, b.SignedConst(ir.I64, size))
	if !g.darwin {
		general := classOf(t) == classGeneral
		offsetAt := b.PtrAdd(list, b.Const(ir.I64, either[uint64](general, listGeneralOffset, listVectorOffset)))
		top := b.Load(ir.I64, b.PtrAdd(list, b.Const(ir.I64, either[uint64](general, listGeneralTop, listVectorTop))), 3)
		offset := roundUp(b.Load(ir.I32, offsetAt, 2))
		end := b.Apply(ir.OpAdd, offset, b.SignedConst(ir.I32, either(general, size, vectorSlot)))
		b.Store(end, offsetAt, 2)
		saved := b.Compare(ir.SLE, end, b.Zero(ir.I32))
		address = b.Select(saved, b.Apply(ir.OpAdd, top, b.Cast(ir.OpSExt, offset, ir.I64)), address)
		next = b.Select(saved, stack, next)
	}
	b.Store(next, list, 3)
	return b.Load(t, b.Cast(ir.OpIntToPtr, address, ir.Ptr), 3)
}
