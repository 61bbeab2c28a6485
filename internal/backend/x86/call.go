package x86

import (
	"github.com/gollc/gollc/internal/backend"
	"github.com/gollc/gollc/internal/backend/emit"
	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/sdag"
)

// The detail of an opCall is the number of bytes that the callee pops, a multiple of 8, plus these.
const (
	callX87Results = 3 // how many results to move off the x87 stack
	callUntracked  = 4 // the callee need not start with endbr64
)

func (g *generator) selectCall(v ir.Value) {
	if g.Op(g.Arg(v, 0)) == ir.OpInlineAsm {
		g.assembly.Select(g.Selector, g, opInlineAsm)
		return
	}
	sig, a := g.Signature(v), &g.passed
	g.assign(a, sig)
	if a.problem != "" {
		g.Refuse("%s", a.problem)
	}
	if g.Op(v) == ir.OpTailCall {
		g.selectTailCall(v, sig)
		return
	}
	g.frame.NoteCall(g.Code, &a.Placement)
	g.frame.HasPointer = g.frame.HasPointer || a.Popped > 0 && g.unit.windows // its unwinder cannot follow rsp
	if g.AbandonsFrame(v) {
		g.checkGuard()
	}
	g.StoreArguments(g, mir.Phys(rsp), v, &a.Placement)
	callee := g.callee(g.Arg(v, 0), true)
	g.operands = g.AppendResults(g.passInRegisters(v, sig), v, &a.Placement)

	detail := int32(a.Popped) + int32(a.x87Results)
	if a.x87Results > 0 {
		g.scratchSlot()
	}
	if g.Call(v).Has(ir.AttrNoCFCheck) {
		detail += callUntracked
	}
	in := g.transfer(opCall, detail, callee)
	in.Flags, in.Clobbers = in.Flags|mir.Calls, g.clobbersOf(v)
	if g.Call(v).Has(ir.AttrReturnsTwice) && g.unit.tracksBranches {
		g.emit(opEndbr64, w64, mir.NoVReg)
	}
}

// frameRegisters are those that a frame may reserve.
const frameRegisters mir.RegSet = 1<<rbp | 1<<basePointer

// clobbersOf returns what the call that was just assigned may change, and notes what that means for the frame.
func (g *generator) clobbersOf(call ir.Value) mir.RegSet {
	a := &g.passed
	kept := a.kept
	if g.own.savesWholeVectors() {
		kept &^= vectorRegs // this function answers for their upper halves too
	}
	g.contested |= a.Used
	if lost := frameRegisters &^ kept; g.Op(call) == ir.OpInvoke {
		g.contested |= lost
		kept &= g.conventionOf(ir.ConvC).preserved // the unwinder restores no others
	} else if lost != 0 {
		g.Code.Outgoing = max(g.Code.Outgoing, a.Stack+16) // see keepFrameRegisters
	}
	return g.everyRegister() &^ kept
}

// transfer emits a call of either kind, with g.operands after its callee.
func (g *generator) transfer(op mir.Opcode, detail int32, callee input) *mir.Instr {
	d := g.start(w64)
	d.shape |= withDetail(detail)
	d.add(&callee)
	d.operands = append(d.operands, g.operands...)
	return g.finish(op)
}

// StoreArgument writes a stack argument.
func (g *generator) StoreArgument(base mir.Operand, offset int64, arg ir.Value, l *backend.Location) {
	to, t := at(base, offset), g.Type(arg)
	switch mem := ir.Mem(0).WithSize(int(widthOf(t))); {
	case l.Copied:
		g.copyBytes(to, g.address(arg), l.Size)
	case base.Kind == mir.KindSlot: // a load that was folded in might read what a tail call has overwritten
		g.store(to, g.use(arg), t, mem)
	default:
		g.storeValue(to, arg, mem)
	}
}

// CopyArgument copies a stack argument from a slot.
func (g *generator) CopyArgument(base mir.Operand, offset int64, from mir.SlotID, size uint64) {
	g.copyBytes(at(base, offset), at(mir.InSlot(from, 0), 0), size)
}

// passInRegisters returns a call's fixed uses.
func (g *generator) passInRegisters(v ir.Value, sig *sdag.Signature) []mir.Operand {
	a := &g.passed
	operands := g.AppendArguments(g.operands[:0], v, &a.Placement)
	if sig.Variadic && a.positional {
		// A variadic callee saves only the general registers, so each float goes in one of those too.
		for i, l := range a.Args {
			if !l.OnStack && l.Reg >= xmm0 {
				bits := g.compute(opMovqOut, ir.I64, g.use(g.Arg(v, 1+i)))
				operands = append(operands, bits.In(a.general[l.Reg-xmm0]))
			}
		}
	}
	switch {
	case !sig.Variadic:
	case sig.Tail == ir.MustTail && g.Own.Variadic:
		for _, r := range g.unnamedRegisters(g.has(featureSSE)) {
			operands = append(operands, g.arrivedIn(r).In(r))
		}
	case !a.positional && !a.Used.Has(rax):
		// al bounds the number of vector registers that a variadic callee must save.
		operands = append(operands, g.Consume(g.Const(ir.I32, uint64(a.vectors))).In(rax))
	}
	return operands
}

// callee returns the first operand of a call: a symbol, a register or, if allowed, memory.
func (g *generator) callee(v ir.Value, mayRead bool) input {
	named := g.Op(v) == ir.OpSymbol
	if g.Op(v) == ir.OpGlobal {
		global, offset := g.GlobalRef(v)
		named = offset == 0 && global.TLS == ir.NotThreadLocal
	}
	if !named || g.unit.SpreadsCode() {
		return g.tested(v, w64, mayRead)
	}
	in := raw(mir.Leaf(v, 0))
	switch g.unit.CallRoute(&g.Func, v) {
	case emit.ViaPLT:
		in.reloc = relocPLT
	case emit.ViaGOT:
		in.reloc, in.isAddress = relocGOT, true
	}
	return in
}

// selectTailCall moves the return address along with the stack arguments.
func (g *generator) selectTailCall(v ir.Value, sig *sdag.Signature) {
	shift := g.frame.NoteTailCall(&g.own.Placement, &g.passed.Placement)
	var returnAddress input
	if shift != 0 {
		returnAddress = g.compute(opMov, ir.I64, g.besideArguments(-8))
	}
	if g.StoreTailArguments(g, v, &g.own.Placement, &g.passed.Placement) || shift != 0 {
		g.overwritesArguments = true
	}
	if shift != 0 {
		g.emit(opMov, w64, mir.NoVReg, g.besideArguments(shift-8), returnAddress).Flags |= mir.UsesFrame
	}
	g.checkGuard()
	callee := g.callee(g.Arg(v, 0), false)
	if callee.IsUse() {
		callee = callee.fixed(g.freeAtExit(sig))
	}
	g.operands, g.contested = g.passInRegisters(v, sig), g.contested|g.passed.Used
	g.transfer(opTailCall, int32(shift), callee).Flags |= mir.Returns
}

// freeAtExit returns a register that holds no argument of a tail call and that the epilogue leaves alone.
func (g *generator) freeAtExit(sig *sdag.Signature) mir.PReg {
	taken := g.passed.Used | g.own.Saved
	for _, r := range [...]mir.PReg{rax, r11, r10} {
		if !taken.Has(r) && (r != rax || !sig.Variadic || g.passed.positional) {
			return r
		}
	}
	g.Refuse("no register is free for the target of this tail call")
	return rax
}

func (g *generator) selectReturn(v ir.Value) {
	g.checkGuard()
	args := g.Args(v)
	for i := len(args) - 1; i >= 0; i-- {
		if g.Type(args[i]) == ir.FP80 {
			g.pushX87(args[i], 1)
		}
	}
	g.operands = g.AppendReturned(g.operands[:0], v, &g.own.Placement)
	if g.own.sret >= 0 {
		g.operands = append(g.operands, g.Use(g.Params[g.own.sret]).In(rax))
	}
	g.Emit(opReturn, uint64(w64.shape()), g.operands...).Flags |= mir.Returns
}

// SelectEntry receives the parameters and settles which registers the frame needs.
func (g *generator) SelectEntry() {
	if g.own.problem != "" {
		g.Refuse("%s", g.own.problem)
	}
	operands := g.AppendParams(g.operands[:0], &g.own.Placement)
	g.markSavedArguments()
	for r, v := range g.forwarded {
		if v != mir.NoVReg {
			operands = append(operands, mir.Def(v).In(mir.PReg(r)))
		}
	}
	g.operands = operands
	starts := g.startsRuntime()
	g.Code.HasCalls = g.Code.HasCalls || starts
	g.Emit(mir.Receive, 0, operands...).Flags |= g.reserveRegisters()
	for i, param := range g.Params {
		if l := &g.own.Args[i]; g.Needed(param) && l.OnStack {
			g.receiveOnStack(param, l)
		}
	}
	g.saveArguments()
	if starts {
		g.callMinGWMain()
	}
	g.storeGuard()
}

func (g *generator) receiveOnStack(param ir.Value, l *backend.Location) {
	r, t := g.Reg(param), g.Type(param)
	place := at(mir.InSlot(g.Code.NewIncomingSlot(l.Offset, l.Size), 0), 0)
	op, w := opMov, widthOf(t)
	switch {
	case l.Copied:
		op = opLea
	case t == ir.FP80:
		g.load(r, t, place, sizedAccess(w))
		return
	case !isGeneral(t):
		w = max(w, w32)
		op = vectorMove(w, 0)
	}
	// The caller's copy serves as the spill slot, unless a tail call may overwrite it.
	if in := g.emit(op, w, r, place); l.Copied || !g.overwritesArguments {
		g.Code.Constants = append(g.Code.Constants, g.Code.Clone(*in))
		g.Code.VRegs[r].Remat = uint32(len(g.Code.Constants))
	}
}

// selectTrampoline writes code that jumps to a function with its nest argument in place.
func (g *generator) selectTrampoline(v ir.Value) {
	const movabsR11, movabsR10, jumpR11 = 0xbb49, 0xba49, 0xe3ff49
	code := at(g.Use(g.Arg(v, 0)), 0)
	write := func(w width, x input) {
		g.emit(opMov, w, mir.NoVReg, code, x)
		code = code.plus(int64(w))
	}
	write(w16, imm(ir.SignExtend(movabsR11, 16)))
	write(w64, g.use(g.Arg(v, 1)))
	write(w16, imm(ir.SignExtend(movabsR10, 16)))
	write(w64, g.use(g.Arg(v, 2)))
	write(w16, imm(ir.SignExtend(jumpR11&0xffff, 16)))
	write(w8, imm(ir.SignExtend(jumpR11>>16, 8)))
}
