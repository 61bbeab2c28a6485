package x86

import (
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
	sig := g.Signature(v)
	c := conventionOf(sig.Conv)
	if c == nil {
		g.Refuse("the calling convention %s is not supported", sig.Conv)
	}
	if g.assign(&g.passed, sig, c); g.passed.problem != "" {
		g.Refuse("%s", g.passed.problem)
	}
	if g.Op(v) == ir.OpTailCall {
		g.selectTailCall(v, sig)
		return
	}
	g.Code.Outgoing, g.align = max(g.Code.Outgoing, g.passed.stack), max(g.align, g.passed.align)
	for i, arg := range g.Args(v)[1:] {
		if l := &g.passed.locations[i]; l.onStack {
			g.passOnStack(at(mir.Phys(rsp), l.offset), arg, l)
		}
	}
	g.inputs = append(g.inputs[:0], g.callee(g.Arg(v, 0), true))
	g.passInRegisters(v, sig, c)

	var registers resultRegisters
	for i, r := range g.Results(v, len(sig.Results)) {
		if phys, _ := registers.next(c, sig.Results[i].Type); r != mir.NoVReg {
			g.inputs = append(g.inputs, output(r, phys))
		}
	}
	detail := int32(registers.x87)
	if registers.x87 > 0 {
		g.scratchSlot()
	}
	if c.calleePops {
		detail += int32(g.passed.stack)
	}
	if g.Call(v).Has(ir.AttrNoCFCheck) {
		detail += callUntracked
	}
	in := g.pseudo(opCall, w64, detail, g.inputs...)
	in.Flags |= mir.Calls
	in.Clobbers = g.everyRegister()&^c.preserved | resultSet(sig, c)
	if g.Call(v).Has(ir.AttrReturnsTwice) && g.unit.tracksBranches {
		g.emit(opEndbr64, w64, mir.NoVReg)
	}
}

// passOnStack stores an argument, or copies what a byval argument points to.
func (g *generator) passOnStack(to input, arg ir.Value, l *location) {
	if l.byValue {
		g.copyBytes(to, g.address(arg), l.size)
	} else {
		g.storeValue(to, arg, ir.Mem(0).WithSize(int(widthOf(g.Type(arg)))))
	}
}

// passInRegisters adds the call's fixed uses to g.inputs.
func (g *generator) passInRegisters(v ir.Value, sig *sdag.Signature, c *convention) {
	for i, arg := range g.Args(v)[1:] {
		if l := &g.passed.locations[i]; !l.onStack && !g.IsUndefined(arg) {
			g.inputs = append(g.inputs, g.consume(arg).fixed(l.reg))
		}
	}
	switch {
	case !sig.Variadic || c.positional:
	case sig.Tail == ir.MustTail && g.Own.Variadic:
		for _, r := range g.unnamedRegisters(g.has(featureSSE)) {
			g.inputs = append(g.inputs, g.arrivedIn(r).fixed(r))
		}
	case !g.passed.used.Has(rax):
		// al bounds the number of vector registers that a variadic callee must save.
		g.inputs = append(g.inputs, g.consume(g.Const(ir.I32, uint64(g.passed.vector))).fixed(rax))
	}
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

// selectTailCall writes the stack arguments over the function's own. Those have all been read at
// the entry, except the ones passed by value.
func (g *generator) selectTailCall(v ir.Value, sig *sdag.Signature) {
	c, shift := conventionOf(sig.Conv), int64(0)
	if c.calleePops {
		shift = int64(g.own.stack) - int64(g.passed.stack)
		g.tailRoom = max(g.tailRoom, -shift)
	}
	incoming := func(offset int64, size uint64) input {
		g.overwritesArguments = true
		return at(mir.InSlot(g.Code.NewIncomingSlot(offset, size), 0), 0)
	}
	var returnAddress input
	if shift != 0 {
		returnAddress = g.compute(opMov, ir.I64, incoming(-8, 8))
	}
	args, copies := g.Args(v)[1:], g.inputs[:0]
	inPlace := func(i int) bool {
		l, n := g.passed.locations[i], g.Node(args[i])
		l.offset += shift
		return !l.onStack || n.Op == ir.OpParam && g.own.locations[n.Aux] == l
	}
	for i, arg := range args {
		if l := &g.passed.locations[i]; l.byValue && !inPlace(i) {
			copies = append(copies, at(mir.InSlot(g.Code.NewSlot(l.size, align8), 0), 0))
			g.copyBytes(copies[len(copies)-1], g.address(arg), l.size)
		}
	}
	for i, arg := range args {
		switch l := &g.passed.locations[i]; {
		case inPlace(i):
		case l.byValue:
			g.copyBytes(incoming(l.offset+shift, l.size), copies[0], l.size)
			copies = copies[1:]
		default:
			t := g.Type(arg)
			g.store(incoming(l.offset+shift, l.size), g.use(arg), t, ir.Mem(0).WithSize(int(widthOf(t))))
		}
	}
	if shift != 0 {
		g.emit(opMov, w64, mir.NoVReg, incoming(shift-8, 8), returnAddress).Flags |= mir.UsesFrame
	}
	g.checkGuard()
	callee := g.callee(g.Arg(v, 0), false)
	if callee.IsUse() {
		callee = callee.fixed(g.freeAtExit(sig))
	}
	g.inputs = append(g.inputs[:0], callee)
	g.passInRegisters(v, sig, c)
	g.pseudo(opTailCall, w64, int32(shift), g.inputs...).Flags |= mir.Returns
}

// freeAtExit returns a register that holds no argument of a tail call and that the epilogue leaves alone.
func (g *generator) freeAtExit(sig *sdag.Signature) mir.PReg {
	taken := g.passed.used | g.convention.saved
	for _, r := range [...]mir.PReg{rax, r11, r10} {
		if !taken.Has(r) && (r != rax || !sig.Variadic) {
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
	g.inputs = g.inputs[:0]
	var registers resultRegisters
	for _, arg := range args {
		if r, _ := registers.next(g.convention, g.Type(arg)); g.Type(arg) != ir.FP80 && !g.IsUndefined(arg) {
			g.inputs = append(g.inputs, g.consume(arg).fixed(r))
		}
	}
	if i := sretPart(g.Own, g.convention); i >= 0 {
		g.inputs = append(g.inputs, g.use(g.Params[i]).fixed(rax))
	}
	g.pseudo(opReturn, w64, 0, g.inputs...).Flags |= mir.Returns
}

// SelectEntry receives the parameters and settles which registers the frame needs.
func (g *generator) SelectEntry() {
	if g.own.problem != "" {
		g.Refuse("%s", g.own.problem)
	}
	operands := g.draft.operands[:0]
	for i, param := range g.Params {
		if l := &g.own.locations[i]; g.Needed(param) && !l.onStack {
			operands = append(operands, g.Def(param).In(l.reg))
		}
	}
	g.markSavedArguments()
	for r, v := range g.forwarded {
		if v != mir.NoVReg {
			operands = append(operands, mir.Def(v).In(mir.PReg(r)))
		}
	}
	g.draft.operands = operands
	g.Emit(mir.Receive, 0, operands...).Flags |= g.reserveRegisters()
	for i, param := range g.Params {
		if l := &g.own.locations[i]; g.Needed(param) && l.onStack {
			g.receiveOnStack(param, l)
		}
	}
	g.saveArguments()
	g.storeGuard()
}

func (g *generator) receiveOnStack(param ir.Value, l *location) {
	r, t := g.Reg(param), g.Type(param)
	place := at(mir.InSlot(g.Code.NewIncomingSlot(l.offset, l.size), 0), 0)
	op, w := opMov, widthOf(t)
	switch {
	case l.byValue:
		op = opLea
	case t == ir.FP80:
		g.load(r, t, place, sizedAccess(w))
		return
	case !isGeneral(t):
		w = max(w, w32)
		op = vectorMove(w, 0)
	}
	// The caller's copy serves as the spill slot, unless a tail call may overwrite it.
	if in := g.emit(op, w, r, place); l.byValue || !g.overwritesArguments {
		g.Code.Constants = append(g.Code.Constants, g.Code.Clone(*in))
		g.Code.VRegs[r].Remat = uint32(len(g.Code.Constants))
	}
}
