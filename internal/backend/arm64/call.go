package arm64

import (
	"slices"

	"github.com/gollc/gollc/internal/backend/arm64/isa"
	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/sdag"
)

// assignOrRefuse is assign for a function or call that must be compiled.
func (g *generator) assignOrRefuse(a *assignment, sig *sdag.Signature) {
	if !g.assign(a, sig) {
		g.Refuse("the calling convention %s is not supported on AArch64", sig.Conv)
	}
}

// SelectEntry receives the parameters, and then does what the rest of the function turned out to need.
func (g *generator) SelectEntry() {
	operands := append(g.operands[:0], g.varargs.received...)
	for i, at := range g.own.locations {
		if v := g.Params[i]; !at.onStack && g.Needed(v) {
			operands = append(operands, g.Def(v).In(at.reg))
		}
	}
	if receive := g.Emit(mir.Receive, 0, operands...); g.signsEveryReturn {
		receive.Flags |= mir.UsesFrame
	}
	g.operands = operands
	g.saveVarargs()
	for i, at := range g.own.locations {
		if v := g.Params[i]; at.onStack && g.Needed(v) {
			g.receiveFromStack(v, &g.Own.Args[i], at)
		}
	}
	if g.Protected {
		g.Emit(opSetGuard, 0).Flags |= mir.UsesFrame
		g.Code.HasCalls = true
	}
	g.reserveRegisters()
}

func (g *generator) receiveFromStack(v ir.Value, part *sdag.Part, at location) {
	from, attrs := inSlot(g.Code.NewIncomingSlot(at.offset, uint64(at.size))), g.Own.Params[part.Param].Attrs
	if attrs.Has(ir.AttrByVal) {
		g.emitAt(opAddress, 0, g.def(v), from)
		return
	}
	a := accessOfSize(int(at.size))
	if attrs.Has(ir.AttrSignExt) && at.size < 4 && classOf(part.Type) == classGeneral {
		a |= signExtends
	}
	g.emitAt(opLoad, a, as(g.Def(v), a.shape(part.Type)), from)
}

func (g *generator) selectReturn(v ir.Value) {
	g.checkGuard()
	var regs resultRegisters
	operands := g.operands[:0]
	for _, result := range g.Args(v) {
		if r := regs.next(g.Type(result)); !g.IsUndefined(result) {
			operands = append(operands, g.Consume(result).In(r))
		}
	}
	g.Emit(opReturn, uint64(g.own.popped()), operands...).Flags |= mir.Returns
	g.operands = operands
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
	g.assignOrRefuse(a, sig)
	if g.Op(v) == ir.OpTailCall {
		g.selectTailCall(v, sig, a)
		return
	}
	g.Code.Outgoing = max(g.Code.Outgoing, uint64(a.stackBytes()))
	g.needsRecord = g.needsRecord || a.popped() > 0 // sp is out of place for a moment
	g.storeArguments(v, sig, place{base: physical(sp, isa.RegX)})
	operands := g.passArguments(v, g.callee(g.Arg(v, 0)))
	var regs resultRegisters
	for i, r := range g.Results(v, len(sig.Results)) {
		if at := regs.next(sig.Results[i].Type); r != mir.NoVReg {
			operands = append(operands, mir.Def(r).In(at))
		}
	}
	in := g.Emit(opCall, uint64(a.popped()), operands...)
	in.Flags, in.Clobbers, g.operands = mir.Calls, a.clobbers(), operands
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
	if n := g.Node(v); n.Op == ir.OpSymbol || n.Op == ir.OpGlobal && n.Aux>>32 == 0 {
		return mir.Leaf(v, 0)
	}
	return as(g.Consume(v), isa.RegX)
}

// passArguments returns the operands of a call: the callee, and the arguments that go in registers.
func (g *generator) passArguments(v ir.Value, callee mir.Operand) []mir.Operand {
	operands := append(g.operands[:0], callee)
	for i, at := range g.called.locations {
		if arg := g.Arg(v, 1+i); !at.onStack && !g.IsUndefined(arg) {
			operands = append(operands, g.Consume(arg).In(at.reg))
		}
	}
	return operands
}

// storeArguments writes the stack arguments of a call, from start upwards.
func (g *generator) storeArguments(v ir.Value, sig *sdag.Signature, start place) {
	isCopied := func(i int) bool { return sig.Params[sig.Args[i].Param].Attrs.Has(ir.AttrByVal) }
	sources := g.places[:0]
	for i, at := range g.called.locations {
		if !at.onStack || !isCopied(i) {
			continue
		}
		from := place{base: g.use(g.Arg(v, 1+i))}
		if g.Op(v) == ir.OpTailCall {
			// It may lie among the arguments that are about to be overwritten.
			spare := inSlot(g.Code.NewSlot(uint64(at.size), stackAlign))
			g.copyBytes(spare, from, at.size)
			from = spare
		}
		sources = append(sources, from)
	}
	g.places = sources
	for i, at := range g.called.locations {
		switch arg := g.Arg(v, 1+i); {
		case !at.onStack:
		case isCopied(i):
			g.copyBytes(start.plus(at.offset), sources[0], at.size)
			sources = sources[1:]
		case !g.IsUndefined(arg):
			g.storeArgument(arg, at, start.plus(at.offset))
		}
	}
}

func (g *generator) storeArgument(arg ir.Value, at location, to place) {
	a, t := accessOfSize(int(at.size)), g.Type(arg)
	if classOf(t) == classFloat && 8*int(at.size) > t.Bits() {
		g.emitAt(opStore, a, g.compute(isa.FCVT, g.temp(ir.Double), g.use(arg)), to)
	} else {
		g.emitAt(opStore, a, g.stored(arg, a), to)
	}
}

func (g *generator) selectTailCall(v ir.Value, sig *sdag.Signature, a *assignment) {
	// The callee's arguments must end where the caller's did, if the callee is to pop them.
	shift := g.own.popped() - a.popped()
	g.tailRoom = max(g.tailRoom, -shift)
	g.checkGuard()
	if a.end > 0 {
		g.storeArguments(v, sig, inSlot(g.Code.NewIncomingSlot(shift, uint64(a.end))))
	}
	operands := g.passArguments(v, g.callee(g.Arg(v, 0)))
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
		if !taken && !(g.own.preserved | g.Code.Reserved).Has(r) {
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
