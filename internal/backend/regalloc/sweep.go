package regalloc

import (
	"slices"

	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
)

// The sweep allocates code that is not to be optimised, in one pass and with no analysis.
//
// It goes backwards, so a value takes a register at its last use and gives it up at its definition. To take
// a register from a value is to reload that value further on, and a value that has been reloaded is stored
// where it is defined. Across a call and between blocks every value is in its home: a callee-saved register
// that it has to itself, while those last, and else a slot.
//
// The code is written backwards too: whatever is emitted first runs last.
type sweeper struct {
	residents []resident   // by mir.VReg
	holders   [64]mir.VReg // by register: the value that the code after this point expects in it
	held      mir.RegSet   // the registers for which that is so
	homes     mir.RegSet   // those that are some value's home, and so are never held
	starts    []uint32     // by block: how much had been emitted when it was done
	stuck     bool         // the function needs the general allocator
}

// resident says where the code after this point expects a value.
type resident struct {
	home      location   // 0 until it is reloaded
	inbox     location   // of a phi: what its block's predecessors write
	reg, hint mir.RegSet // each has one member at most
}

// sweep reports whether it could allocate the function. If not, the function is as good as it was.
func (a *Allocator) sweep() bool {
	f, slots := a.f, len(a.f.Slots)
	a.residents, a.starts = ir.Cleared(a.residents, len(f.VRegs)), ir.Cleared(a.starts, len(f.Blocks)+1)
	a.held, a.homes, a.stuck, f.Written = 0, 0, false, 0
	a.out, a.group = slices.Grow(a.out[:0], len(f.Instrs)+len(f.Instrs)/4), a.group[:0]
	for b := len(f.Blocks) - 1; b >= 0 && !a.stuck; b-- {
		a.sweepBlock(mir.BlockID(b))
		a.starts[b] = uint32(len(a.out))
	}
	if a.stuck || a.homes&f.Written != 0 {
		f.Slots = f.Slots[:slots]
		return false
	}
	f.Written |= a.homes
	slices.Reverse(a.out)
	for b := range f.Blocks {
		block, end := &f.Blocks[b], uint32(len(a.out))
		for i := 0; f.Debug.Follows && i < len(block.Phis); i++ {
			if def := block.Phis[i].Def; a.residents[def].inbox != 0 {
				f.Debug.PlacePhi(mir.BlockID(b), def, a.residents[def].inbox.operand(0))
			}
		}
		block.Start, block.End, block.Phis = end-a.starts[b], end-a.starts[b+1], block.Phis[:0]
	}
	f.Instrs, a.out = a.out, f.Instrs
	return true
}

func (a *Allocator) sweepBlock(b mir.BlockID) {
	code := a.f.Code(b)
	first, last := &code[0], &code[len(code)-1]
	arriving := a.arrivingAt(b)
	for i := range arriving {
		if o := &arriving[i]; o.IsDef() {
			a.residents[o.ID].hint = 1 << o.Phys
		}
	}
	defines := a.disownResults(last)
	a.sweepInstr(last)
	a.fillInboxes(b, defines)
	for i := len(code) - 2; i >= 0 && code[i].Op != mir.Receive; i-- {
		a.sweepInstr(&code[i])
	}
	a.origin = first.Origin
	a.emptyInboxes(b)
	if len(arriving) > 0 {
		var n needs
		n.gather(arriving)
		a.placeResults(arriving, &n, ^mir.RegSet(0), 0)
	}
	a.evict(a.held)
	if first.Op == mir.Receive {
		a.out = append(a.out, *first)
	}
}

// arrivingAt returns the operands of the Receive or terminator whose results a block starts with, if any.
func (a *Allocator) arrivingAt(b mir.BlockID) []mir.Operand {
	block := &a.f.Blocks[b]
	if first := &a.f.Instrs[block.Start]; first.Op == mir.Receive {
		return a.f.Operands(first)
	}
	if len(block.Preds) == 1 {
		in := a.f.Terminator(block.Preds[0].Block)
		if ops := a.f.Operands(in); slices.ContainsFunc(ops, mir.Operand.IsDef) && (in.Flags&mir.Calls == 0 || block.Preds[0].Index == 0) {
			return ops
		}
	}
	return nil
}

// disownResults reports whether a terminator has results. Its successors have seen to them.
func (a *Allocator) disownResults(in *mir.Instr) (found bool) {
	ops := a.f.Operands(in)
	for i := range ops {
		if o := &ops[i]; o.Kind == mir.KindReg && o.IsDef() {
			a.residents[o.ID], found = resident{}, true
			a.stuck = a.stuck || o.Role&mir.Fixed == 0
		}
	}
	return found
}

// inboxOf is as in [Allocator.EliminatePhis]: outside a loop's header, a phi's inbox is its own home.
func (a *Allocator) inboxOf(phi mir.VReg, b mir.BlockID) location {
	r := &a.residents[phi]
	switch {
	case r.inbox != 0:
	case isHeader(a.f, b):
		r.inbox = a.newSlot(a.f.VRegs[phi].Class)
	default:
		r.inbox = a.homeOf(phi)
	}
	return r.inbox
}

// fillInboxes stores the arguments of the phis that may come next, just before b's terminator.
func (a *Allocator) fillInboxes(b mir.BlockID, terminatorDefines bool) {
	for _, e := range a.f.Blocks[b].Succs {
		to := &a.f.Blocks[e.Block]
		if len(to.Phis) == 0 || e.Index > 0 && to.Preds[e.Index-1].Block == b {
			continue
		}
		a.stuck = a.stuck || terminatorDefines && len(to.Preds) == 1
		for _, phi := range to.Phis {
			if arg := phi.Args[e.Index]; arg != mir.NoVReg {
				a.emitCopy(move{a.inboxOf(phi.Def, e.Block), location(a.registerOf(arg, 0, 0)), a.f.VRegs[phi.Def].Class})
			}
		}
	}
}

// emptyInboxes starts the phis of a loop's header with what their inboxes hold.
func (a *Allocator) emptyInboxes(b mir.BlockID) {
	phis := a.f.Blocks[b].Phis
	if len(phis) == 0 || !isHeader(a.f, b) {
		return
	}
	for _, phi := range phis {
		if r := &a.residents[phi.Def]; r.reg != 0 || r.home != 0 {
			reg := a.registerOf(phi.Def, 0, 0)
			a.held &^= r.reg
			a.deliver(phi.Def, reg)
			a.emitCopy(move{location(reg), a.inboxOf(phi.Def, b), a.f.VRegs[phi.Def].Class})
		}
	}
}

// registerOf returns the register in which v is expected, and gives it one if it has none.
func (a *Allocator) registerOf(v mir.VReg, avoid, hint mir.RegSet) mir.PReg {
	r := &a.residents[v]
	if r.reg != 0 {
		return r.reg.First()
	}
	if hint == 0 {
		hint = r.hint
	}
	reg := a.pick(v, avoid, hint)
	a.settle(v, reg)
	return reg
}

func (a *Allocator) settle(v mir.VReg, reg mir.PReg) {
	a.residents[v].reg, a.holders[reg%64], a.held = 1<<reg, v, a.held|1<<reg
	a.f.Written |= 1 << reg
}

// pick returns an empty register that suits v, and empties one if need be.
func (a *Allocator) pick(v mir.VReg, avoid, hint mir.RegSet) mir.PReg {
	c := &a.classes[a.f.VRegs[v].Class]
	among := c.allowed &^ avoid &^ a.homes
	if free := among &^ a.held; free&hint != 0 {
		among = hint
	} else if free != 0 {
		among = free
	}
	for _, reg := range c.order {
		if among.Has(reg) {
			a.evict(a.held & (1 << reg))
			a.f.Written |= 1 << reg
			return reg
		}
	}
	a.stuck = true
	return 0
}

// evict empties some registers that are held.
func (a *Allocator) evict(regs mir.RegSet) {
	if regs != 0 {
		a.reload(regs)
	}
}

func (a *Allocator) reload(regs mir.RegSet) {
	a.held &^= regs
	for reg := range regs.All() {
		v := a.holders[reg]
		from := firstConstant + location(v)
		a.residents[v].reg = 0
		if a.f.VRegs[v].Remat == 0 {
			from = a.homeOf(v)
		}
		a.emitCopy(move{location(reg), from, a.f.VRegs[v].Class})
	}
}

func (a *Allocator) homeOf(v mir.VReg) location {
	r := &a.residents[v]
	if r.home != 0 {
		return r.home
	}
	class := a.f.VRegs[v].Class
	c := &a.classes[class]
	taken := c.callsClobber | a.f.Written | a.homes | mir.SetOf(0) // a home of 0 is none
	if free := c.allowed & a.f.CalleeSaved &^ taken; free != 0 && !a.f.ReturnsTwice {
		r.home, a.homes = location(free.First()), a.homes|1<<free.First()
	} else {
		r.home = a.newSlot(class)
	}
	return r.home
}
