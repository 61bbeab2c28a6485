package arm64

import (
	"slices"

	"github.com/gollc/gollc/internal/backend"
	"github.com/gollc/gollc/internal/backend/arm64/isa"
	"github.com/gollc/gollc/internal/backend/emit"
	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/sdag"
)

// SelectEntry receives the parameters, and then does what the rest of the function turned out to need.
func (g *generator) SelectEntry() {
	operands := g.AppendParams(append(g.operands[:0], g.varargs.received...), &g.own.Placement)
	if receive := g.Emit(mir.Receive, 0, operands...); g.signsEveryReturn {
		receive.Flags |= mir.UsesFrame
	}
	g.operands = operands
	g.saveVarargs()
	for i, at := range g.own.Args {
		if v := g.Params[i]; at.OnStack && g.Needed(v) {
			g.receiveFromStack(v, &g.Own.Args[i], at)
		}
	}
	if g.Protected {
		g.Emit(opSetGuard, 0).Flags |= mir.UsesFrame
		g.Code.HasCalls = true
	}
	g.reserveRegisters()
	g.refuseReserved(&g.own)
}

func (g *generator) refuseReserved(a *assignment) {
	for r := range (a.Used & g.Code.Reserved).All() {
		g.Refuse("an argument travels in x%d, which the frame or a reserve-x feature has taken", r)
	}
}

func (g *generator) receiveFromStack(v ir.Value, part *sdag.Part, at backend.Location) {
	from, attrs := inSlot(g.Code.NewIncomingSlot(at.Offset, at.Size)), g.Own.Params[part.Param].Attrs
	if at.Copied {
		g.emitAt(opAddress, 0, g.def(v), from)
		return
	}
	a := accessOfSize(int(at.Size))
	if attrs.Has(ir.AttrSignExt) && at.Size < 4 && classOf(part.Type) == classGeneral {
		a |= signExtends
	}
	g.emitAt(opLoad, a, as(g.Def(v), a.shape(part.Type)), from)
}

func (g *generator) selectReturn(v ir.Value) {
	g.checkGuard()
	g.operands = g.AppendReturned(g.operands[:0], v, &g.own.Placement)
	g.Emit(opReturn, uint64(g.own.Popped), g.operands...).Flags |= mir.Returns
}

func (g *generator) checkGuard() {
	if g.Protected {
		g.Emit(opCheckGuard, 0).Flags |= mir.UsesFrame
	}
}

func (g *generator) selectLandingPad(v ir.Value) {
	results := g.resultsOf(v, ir.I64, 2)
	g.Emit(mir.Receive, 0, mir.Def(results[0]).In(x0), mir.Def(results[1]).In(x0+1))
}

func (g *generator) selectCall(v ir.Value) {
	sig, a := g.Signature(v), &g.called
	g.assign(a, sig)
	g.refuseReserved(a)
	if g.Op(v) == ir.OpTailCall {
		g.selectTailCall(v, sig, a)
		return
	}
	g.frame.NoteCall(g.Code, &a.Placement)
	g.frame.HasPointer = g.frame.HasPointer || a.Popped > 0 // sp is out of place for a moment
	if g.AbandonsFrame(v) {
		g.checkGuard()
	}
	g.StoreArguments(g, physical(sp, isa.RegX), v, &a.Placement)
	operands := g.AppendArguments(append(g.operands[:0], g.callee(g.Arg(v, 0))), v, &a.Placement)
	g.operands = g.AppendResults(operands, v, &a.Placement)
	in := g.Emit(opCall, uint64(a.Popped), g.operands...)
	in.Flags, in.Clobbers = mir.Calls, a.clobbers()|mir.SetOf(a.Results...)
	if g.Op(v) == ir.OpInvoke {
		in.Clobbers |= (generalRegs | vectorRegs) &^ preservedByC // the unwinder restores no others
	}
	if g.guardsBranches && g.Call(v).Has(ir.AttrReturnsTwice) {
		in.Aux |= returnsByJump
	}
}

// returnsByJump marks a call, in the low bit of its Aux, that longjmp may return from.
const returnsByJump = 1

func (g *generator) callee(v ir.Value) mir.Operand {
	if n := g.Node(v); (n.Op == ir.OpSymbol || n.Op == ir.OpGlobal && n.Aux>>32 == 0) && g.module.CallRoute(&g.Func, v) != emit.ViaGOT {
		return mir.Leaf(v, 0)
	}
	return as(g.Consume(v), isa.RegX)
}

// StoreArgument writes a stack argument. A float that has more room than it needs goes as a double.
func (g *generator) StoreArgument(base mir.Operand, offset int64, arg ir.Value, at *backend.Location) {
	to, t := place{base, offset}, g.Type(arg)
	if at.Copied {
		g.copyBytes(to, place{base: g.use(arg)}, int64(at.Size))
	} else if a := accessOfSize(int(at.Size)); classOf(t) == classFloat && 8*int(at.Size) > t.Bits() {
		g.emitAt(opStore, a, g.compute(isa.FCVT, g.temp(ir.Double), g.use(arg)), to)
	} else {
		g.emitAt(opStore, a, g.stored(arg, a), to)
	}
}

// CopyArgument copies a stack argument from a slot.
func (g *generator) CopyArgument(base mir.Operand, offset int64, from mir.SlotID, size uint64) {
	g.copyBytes(place{base, offset}, inSlot(from), int64(size))
}

func (g *generator) selectTailCall(v ir.Value, sig *sdag.Signature, a *assignment) {
	shift := g.frame.NoteTailCall(&g.own.Placement, &a.Placement)
	g.checkGuard()
	g.StoreTailArguments(g, v, &g.own.Placement, &a.Placement)
	operands := g.AppendArguments(append(g.operands[:0], g.callee(g.Arg(v, 0))), v, &a.Placement)
	if sig.Tail == ir.MustTail && sig.Variadic {
		operands = g.forwardVarargs(operands)
	}
	if operands[0].Kind == mir.KindReg {
		operands[0] = operands[0].In(g.freeForTailCall(operands[1:]))
	}
	g.Emit(opTailCall, uint64(shift), operands...).Flags |= mir.Returns
	g.operands = operands
}

// freeForTailCall returns a register for the callee's address that the epilogue leaves alone.
func (g *generator) freeForTailCall(arguments []mir.Operand) mir.PReg {
	for _, r := range g.machine.Classes[classGeneral].Order {
		taken := slices.ContainsFunc(arguments, func(o mir.Operand) bool { return o.Phys == r })
		if !taken && !(g.own.Saved | g.Code.Reserved).Has(r) {
			return r
		}
	}
	g.Refuse("no register is left for the target of this tail call")
	return 0
}

// callRuntime calls a function of the runtime library, with operands that are fixed already.
func (g *generator) callRuntime(name string, operands ...mir.Operand) {
	g.operands = append(append(g.operands[:0], g.runtime(name)), operands...)
	in := g.Emit(opCall, 0, g.operands...)
	in.Flags, in.Clobbers = mir.Calls, convention{preserved: preservedByC}.clobbers()
}

func (g *generator) selectThreadLocal(v ir.Value) {
	global, offset := g.GlobalRef(g.Arg(v, 0))
	result, symbol := g.temp(ir.I64), mir.Leaf(g.GlobalPlus(ir.I64, global, 0), 0)
	model := g.module.TLSModel(global)
	if g.darwin || model < ir.InitialExec {
		// The resolvers preserve every other register.
		in := g.Emit(opThreadLocal, uint64(model), result.In(x0), symbol)
		in.Flags, in.Clobbers = mir.Calls, mir.SetOf(x0+1, lr)
	} else {
		g.Emit(opThreadLocal, uint64(model), result, symbol)
	}
	if offset == 0 {
		g.Alias(v, result.VReg())
	} else {
		g.emitAt(opAddress, 0, g.def(v), place{reading(result), int64(offset)})
	}
}

// selectTrampoline writes code that jumps to a function with its nest argument in place.
func (g *generator) selectTrampoline(v ir.Value) {
	const (
		loads = 0x580000b1_5800008f // ldr x15, .+16; ldr x17, .+20
		jump  = 0xd61f0220          // br x17
	)
	code := place{base: g.use(g.Arg(v, 0))}
	for i, word := range [...]ir.Value{g.Const(ir.I64, loads), g.Const(ir.I64, jump), g.Arg(v, 2), g.Arg(v, 1)} {
		g.emitAt(opStore, accessOfSize(8), g.use(word), code.plus(8*int64(i)))
	}
	g.callRuntime("__clear_cache", code.base.In(x0), g.pointTo(code.plus(12)).In(x0+1))
}
