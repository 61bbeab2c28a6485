package regalloc

import "github.com/gollc/gollc/internal/backend/mir"

// This file has the sweep of one instruction.

// needs is what an instruction asks of the registers.
type needs struct {
	roles             mir.Role // of all its operands
	fixedIn, fixedOut mir.RegSet
	results, early    mir.RegSet // once its definitions have registers
	tied              uint64     // by operand: it is a use that must be in the register that it has been given
	hinted            mir.RegSet // what the use at hintAt would best have
	hintAt            int
}

func (a *Allocator) sweepInstr(in *mir.Instr) {
	a.origin = in.Origin
	if ops := a.f.Operands(in); in.Op >= mir.FirstTargetOpcode && in.Clobbers == 0 && in.Flags&mir.Calls == 0 && a.sweepPlain(ops) {
		a.out = append(a.out, *in)
	} else {
		a.sweepAny(in)
	}
}

// sweepPlain is sweepAny for the usual instruction, whose operands have no constraints and need no moves.
// It reports false, having changed nothing, for any other.
func (a *Allocator) sweepPlain(ops []mir.Operand) bool {
	first, fewest := 0, 64
	for i := range ops {
		if o := &ops[i]; o.Kind == mir.KindReg {
			if r := &a.residents[o.ID]; i == 0 && o.Role == mir.Defined && r.reg != 0 && r.home == 0 {
				first = 1
			} else if o.Role&^mir.MayBeSlot != 0 {
				return false
			} else {
				fewest = min(fewest, (a.classes[a.f.VRegs[o.ID].Class].allowed &^ a.held &^ a.homes).Len())
			}
		}
	}
	if fewest < len(ops) {
		return false
	}
	if first == 1 {
		r := &a.residents[ops[0].ID]
		ops[0].Phys, a.held, r.reg = r.reg.First(), a.held&^r.reg, 0
	}
	for i := len(ops) - 1; i >= first; i-- {
		if o := &ops[i]; o.Kind == mir.KindReg {
			o.Phys = a.registerOf(o.VReg(), 0, 0)
		}
	}
	return true
}

func (a *Allocator) sweepAny(in *mir.Instr) {
	ops, emitted := a.f.Operands(in), len(a.out)
	var n needs
	n.gather(ops)
	if n.roles&(mir.Fixed|mir.Tied) == mir.Fixed|mir.Tied {
		findTies(in, ops)
		n.gather(ops)
	}
	lost := in.Clobbers
	if in.Flags&mir.Calls != 0 {
		lost = ^mir.RegSet(0)
	}
	a.f.Written |= in.Clobbers | n.fixedIn
	if n.roles&mir.Defined == 0 {
		a.evict(a.held & lost)
	} else if a.isUnwanted(&ops[0]) {
		return
	} else {
		a.placeResults(ops, &n, lost, in.Clobbers)
	}
	if in.Op == mir.Copy {
		n.hinted, n.hintAt = n.results, 1
	}
	a.placeUses(ops, &n, in.Clobbers)
	if len(a.out) > emitted {
		copy(a.f.Operands(in), ops) // the moves may have made the function's operands move
	}
	if in.Op != mir.Nop && (in.Op != mir.Copy || a.finishCopy(in)) {
		a.out = append(a.out, *in)
	}
	for _, m := range a.group {
		a.emitCopy(m)
	}
	a.group = a.group[:0]
}

// isUnwanted reports whether an operand defines a constant that no register waits for.
func (a *Allocator) isUnwanted(o *mir.Operand) bool {
	return o.Kind == mir.KindReg && o.IsDef() && a.residents[o.ID].reg == 0 && a.f.VRegs[o.ID].Remat != 0
}

func (n *needs) gather(ops []mir.Operand) {
	for i := range ops {
		o := &ops[i]
		n.roles |= o.Role
		switch o.Role & (mir.Fixed | mir.Defined) {
		case mir.Fixed:
			n.fixedIn |= 1 << o.Phys
		case mir.Fixed | mir.Defined:
			n.fixedOut |= 1 << o.Phys
		}
	}
}

// placeResults gives an instruction's definitions their registers, and empties those that are lost.
func (a *Allocator) placeResults(ops []mir.Operand, n *needs, lost, clobbers mir.RegSet) {
	// A value may stay in its register, unless another result arrives there.
	var awaited mir.RegSet
	for i := range ops {
		if o := &ops[i]; o.Kind == mir.KindReg && o.IsDef() {
			if reg := a.residents[o.ID].reg; reg&n.fixedOut == 0 || o.Role&mir.Fixed != 0 && reg.Has(o.Phys) {
				awaited |= reg
			}
		}
	}
	a.held &^= awaited
	a.f.Written |= n.fixedOut
	a.evict(a.held & (lost | n.fixedOut))
	for i := range ops {
		o := &ops[i]
		if o.Kind != mir.KindReg || !o.IsDef() {
			continue
		}
		if o.Role&mir.Fixed == 0 {
			avoid := n.fixedOut | n.results
			if o.Role&(mir.Early|mir.Tied) != 0 || n.roles&mir.Late != 0 {
				avoid |= n.fixedIn | clobbers
			}
			if reg := a.residents[o.ID].reg &^ avoid; reg != 0 {
				o.Phys = reg.First()
			} else {
				o.Phys = a.pick(o.VReg(), avoid|awaited, 0)
			}
		} else if n.results.Has(o.Phys) {
			a.stuck = true
		}
		n.results |= 1 << o.Phys
		if o.Role&(mir.Early|mir.Tied|mir.Hinted) != 0 {
			a.noteTies(ops, o, n)
		}
		a.deliver(o.VReg(), o.Phys)
	}
}

// noteTies passes on what a definition that has its register asks of the uses.
func (a *Allocator) noteTies(ops []mir.Operand, def *mir.Operand, n *needs) {
	if def.Role&mir.Early != 0 {
		n.early |= 1 << def.Phys
		a.stuck = a.stuck || def.Role&mir.Tied == 0 && n.fixedIn.Has(def.Phys)
	}
	if def.Role&mir.Tied != 0 {
		ops[def.Tie].Phys, n.tied = def.Phys, n.tied|1<<def.Tie
		a.stuck = a.stuck || def.Tie >= 64
	} else if def.Role&mir.Hinted != 0 {
		n.hinted, n.hintAt = 1<<def.Phys, int(def.Tie)
	}
}

// deliver takes a value from the register in which it is defined to wherever it is expected.
func (a *Allocator) deliver(v mir.VReg, from mir.PReg) {
	r := &a.residents[v]
	if r.reg&^(1<<from) != 0 {
		a.emitCopy(move{location(r.reg.First()), location(from), a.f.VRegs[v].Class})
	}
	r.reg = 0
	if r.home != 0 {
		a.emitCopy(move{r.home, location(from), a.f.VRegs[v].Class})
	}
}

// placeUses gives an instruction's uses their registers. The copies that must come before it go in a.group.
func (a *Allocator) placeUses(ops []mir.Operand, n *needs, clobbers mir.RegSet) {
	var busy mir.RegSet // what the operands so far are read from
	if n.fixedIn != 0 || n.tied != 0 {
		busy = a.pinUses(ops, n)
	}
	for i := len(ops) - 1; i >= 0; i-- {
		o := &ops[i]
		if o.Kind != mir.KindReg || o.Role&(mir.Defined|mir.Fixed) != 0 || n.tied>>i&1 != 0 {
			continue
		}
		avoid, hint := n.early, mir.RegSet(0)
		if o.Role&mir.Late != 0 {
			avoid |= n.results | clobbers
		}
		if i == n.hintAt {
			hint = n.hinted
		}
		o.Phys = a.registerOf(o.VReg(), avoid|busy, hint)
		busy |= 1 << o.Phys
		if avoid.Has(o.Phys) {
			from := o.Phys
			o.Phys = a.pick(o.VReg(), avoid|busy, 0)
			a.group, busy = append(a.group, move{location(o.Phys), location(from), a.f.VRegs[o.ID].Class}), busy|1<<o.Phys
		}
	}
}

// pinUses brings each use that is fixed or tied to its register, and returns the registers involved.
// Those are cleared of other values first, so no copy overwrites what another has yet to read.
func (a *Allocator) pinUses(ops []mir.Operand, n *needs) (busy mir.RegSet) {
	isPinned := func(i int) bool { return ops[i].IsUse() && (ops[i].Role&mir.Fixed != 0 || n.tied>>i&1 != 0) }
	for i := range ops {
		if o := &ops[i]; isPinned(i) {
			if a.holders[o.Phys] != o.VReg() {
				a.evict(a.held & (1 << o.Phys))
				a.holders[o.Phys], a.stuck = o.VReg(), a.stuck || busy.Has(o.Phys)
			}
			busy |= 1 << o.Phys
		}
	}
	for i := range ops {
		o := &ops[i]
		if !isPinned(i) {
			continue
		}
		class := a.f.VRegs[o.ID].Class
		if a.residents[o.ID].reg == 0 && a.classes[class].allowed.Has(o.Phys) {
			a.settle(o.VReg(), o.Phys)
		} else if from := a.registerOf(o.VReg(), busy|n.early, 0); from != o.Phys {
			a.group, busy = append(a.group, move{location(o.Phys), location(from), class}), busy|1<<from
		}
	}
	return busy
}
