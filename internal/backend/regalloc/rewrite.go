package regalloc

import (
	"slices"

	"github.com/gollc/gollc/internal/backend/mir"
)

// rewrite writes the code out again, with registers in its operands and with the planned moves.
func (a *Allocator) rewrite() {
	f := a.f
	a.planSharedTargets()
	a.out = slices.Grow(a.out[:0], len(f.Instrs)+len(f.Instrs)/2+len(a.planned))
	next := mentionID(1)
	for id := range a.blocks {
		b := mir.BlockID(id)
		first, last := a.blocks[b].from.instr(), a.blocks[b].to.instr()-1
		start := len(a.out)
		a.origin = f.Instrs[first].Origin
		if f.Instrs[first].Op == mir.Receive {
			a.out = append(a.out, f.Instrs[first])
		}
		a.enterBlock(b)
		for i := first; i <= last; i++ {
			a.rewriteInstr(b, i, a.mentions[next:a.instrs[i].mentionsEnd])
			next = a.instrs[i].mentionsEnd
		}
		a.rewritten = append(a.rewritten, tail(a.out, start))
	}
	a.splitEdges()
	for b, code := range a.rewritten {
		block := &f.Blocks[b]
		block.Start, block.End, block.Phis = code.start, code.end, block.Phis[:0]
	}
	f.Instrs, a.out = a.out, f.Instrs
	if len(f.Blocks) > len(a.blocks) {
		f.FindPreds()
	}
}

func (a *Allocator) rewriteInstr(b mir.BlockID, i uint32, mentions []mention) {
	in, at := &a.f.Instrs[i], pointOf(i)
	a.flushSite(siteAt(at), at) // along with the previous instruction's fixed results

	a.origin = in.Origin
	keep := in.Op != mir.Nop && in.Op != mir.Receive
	ops := a.f.Operands(in)
	commutes, results := in.Flags&mir.Commutes != 0 && canCommute(in, ops), false
	for j := range mentions {
		m := &mentions[j]
		switch m.kind {
		case regUse, regDef:
			ops[m.operand].Phys = mir.PReg(a.locate(m.value, m.at))
		case foldableUse:
			if l := a.locate(m.value, m.at); l.isReg() {
				ops[m.operand].Phys = mir.PReg(l)
			} else {
				ops[m.operand].Kind, ops[m.operand].ID = mir.KindSlot, uint32(l-firstSlot)
			}
		case tiedUse:
			ops[m.operand].Phys = mir.PReg(a.locate(m.partner, at+usePoint))
			fallthrough
		case fixedUse:
			a.include(move{location(ops[m.operand].Phys), a.source(m.value, at), a.values[m.value].class})
		case fixedDef:
			results = true
		case constantDef:
			l := a.locate(m.value, m.at)
			ops[m.operand].Phys, keep = mir.PReg(l), keep && l.isReg()
		}
	}
	a.flushSite(siteAt(at+usePoint), at+usePoint)
	if commutes {
		a.commute(in, mentions)
	}
	if in.Op == mir.Copy {
		keep = a.finishCopy(in) && keep
	}
	if at.nextGap() == a.blocks[b].to {
		a.leaveBlock(b)
	}
	if keep {
		a.out = append(a.out, *in)
	}
	if results {
		a.includeResults(mentions)
	}
}

// source returns where a fixed or tied use fetches v from.
func (a *Allocator) source(v mir.VReg, at point) location {
	if a.values[v].constant {
		return a.home(v)
	}
	return a.locate(v, at)
}

func (a *Allocator) includeResults(mentions []mention) {
	for j := range mentions {
		m := &mentions[j]
		if value := &a.values[m.value]; m.kind == fixedDef && value.spans.len() > 0 && !value.arrives {
			a.include(move{a.locate(m.value, m.at), location(m.reg), value.class})
		}
	}
}

// commute puts first the source that shares the result's register, and makes good a tie that
// allocation left open.
func (a *Allocator) commute(in *mir.Instr, mentions []mention) {
	ops := a.f.Operands(in)
	result, x, y := &ops[0], &ops[1], &ops[2]
	if result.Role&(mir.Tied|mir.Hinted) == 0 || result.Tie != 1 {
		return
	}
	inResult := func(o *mir.Operand) bool { return o.Kind == mir.KindReg && o.Phys == result.Phys }
	if inResult(x) {
		return
	}
	if inResult(y) {
		*x, *y = *y, *x
		x.Role, y.Role = y.Role, x.Role
		return
	}
	for j := range mentions {
		if m := &mentions[j]; m.commutes && m.operand == 1 {
			x.Kind, x.ID, x.Phys = mir.KindReg, uint32(m.value), result.Phys
			a.emitCopy(move{location(result.Phys), a.locate(m.value, m.at), a.values[m.value].class})
		}
	}
}

// finishCopy sets the class of a copy from selection, and reports whether it still moves anything.
func (a *Allocator) finishCopy(in *mir.Instr) bool {
	ops := a.f.Operands(in)
	to, from := ops[0], ops[1]
	if to.Kind != mir.KindReg {
		to = from
	} else if from.Kind != mir.KindReg {
		from = to
	}
	class := a.f.VRegs[to.ID].Class
	if other := a.f.VRegs[from.ID].Class; a.classes[other].size < a.classes[class].size {
		class = other
	}
	in.Aux = uint64(class)
	return ops[0].Kind == mir.KindSlot || ops[1].Kind == mir.KindSlot || ops[0].Phys != ops[1].Phys
}
