package regalloc

import (
	"slices"

	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
)

// value is what is known of a virtual register.
type value struct {
	root mir.VReg // the value that this one is a plain copy of, or itself; only roots have the rest
	web  mir.VReg // the value whose bundle this one was coalesced into

	block    mir.BlockID // of the definition
	def      point
	end      point     // of the last mention
	mentions mentionID // the last of a list
	spans    window

	class    mir.Class // the widest among its copies
	constant bool
	defined  bool
	global   bool // mentioned outside its block
	isPhi    bool
	coarse   bool // its one span may hold blocks in which it is dead, so it is in memory between blocks
	// A terminator's fixed definition stays in its register, arrivesIn, until the edges.
	arrives   bool
	arrivesIn mir.PReg
	stored    bool // its slot is written just after the definition
}

// mentionID is an index into Allocator.mentions, where 0 is none.
type mentionID uint32

// A mention is one thing that the code asks of a value.
type mention struct {
	value   mir.VReg
	partner mir.VReg // a value whose register it would pay to share
	at      point
	prev    mentionID // of the same value
	weight  float32   // what it costs if the value is in memory here
	operand uint16
	kind    mentionKind
	length  uint8    // how many points it needs the value for
	reg     mir.PReg // if fixed
	// commutes marks the two sources of a tied instruction, of which either may take the tie.
	commutes bool
	// hinted marks a partner that is not the only way to spare a move.
	hinted bool
	// shares marks a fixed use whose register may go on holding the value.
	shares bool
}

type mentionKind uint8

// The kinds up to tiedUse read or write the value; the rest only give hints.
const (
	regUse mentionKind = iota
	regDef
	foldableUse // may be read from a slot
	fixedUse    // moved to reg before the instruction
	fixedDef    // moved from reg after it
	tiedUse     // moved to the partner's register before the instruction
	phiArg
	phiDef
	constantDef // dropped unless the constant has a register here
)

func (k mentionKind) needsReg() bool { return k <= regDef }
func (k mentionKind) accesses() bool { return k <= tiedUse }
func (k mentionKind) isFixed() bool  { return k == fixedUse || k == fixedDef }
func (k mentionKind) writes() bool   { return k == regDef || k == fixedDef }

func (m *mention) end() point { return m.at + point(m.length) }

// optionalWeight discounts a mention that takes no further instruction to serve from memory.
const optionalWeight = 0.5

func (a *Allocator) findMentions() {
	f := a.f
	a.values = ir.Cleared(a.values, len(f.VRegs))
	for c := range a.classes {
		a.classes[c].used = false
	}
	for v, info := range f.VRegs {
		value := &a.values[v]
		value.root, value.web, value.class, value.constant = mir.VReg(v), mir.VReg(v), info.Class, info.Remat != 0
		a.classes[info.Class].used = true
	}
	a.mentions, a.instrs = append(slices.Grow(a.mentions[:0], 3*len(f.Instrs)), mention{}), slices.Grow(a.instrs[:0], len(f.Instrs)+1)
	a.defined, f.Written = a.defined[:0], 0
	var calls uint32
	for id := range f.Blocks {
		b, block := mir.BlockID(id), &f.Blocks[id]
		a.mentionPhis(b)
		for i := block.Start; i < block.End; i++ {
			in := &f.Instrs[i]
			if in.Op != mir.Copy || !a.aliasCopy(in) {
				a.mentionOperands(b, in, pointOf(i))
			}
			a.instrs = append(a.instrs, instr{b, mentionID(len(a.mentions)), calls})
			if in.Flags&mir.Calls != 0 {
				calls++
			}
		}
		a.mentionPhiArgs(b)
	}
	a.instrs = append(a.instrs, instr{calls: calls})
}

// aliasCopy makes a copy's result another name for its source, if the same registers suit both.
func (a *Allocator) aliasCopy(in *mir.Instr) bool {
	ops := a.f.Operands(in)
	if ops[0].Kind != mir.KindReg || ops[1].Kind != mir.KindReg || (ops[0].Role|ops[1].Role)&mir.Fixed != 0 {
		return false
	}
	to := &a.values[ops[0].ID]
	from := &a.values[a.values[ops[1].ID].root]
	if to.constant || a.classes[to.class].allowed != a.classes[from.class].allowed {
		return false
	}
	to.root, from.class = from.root, a.wider(from.class, to.class)
	in.Op = mir.Nop
	return true
}

func (a *Allocator) wider(c, d mir.Class) mir.Class {
	if a.classes[d].size > a.classes[c].size {
		return d
	}
	return c
}

func (a *Allocator) mentionPhis(b mir.BlockID) {
	block, at := &a.f.Blocks[b], a.blocks[b].from
	for _, phi := range block.Phis {
		a.define(phi.Def, b, at)
		a.values[phi.Def].isPhi = true
		for i, arg := range phi.Args {
			if arg != mir.NoVReg && !a.values[arg].constant {
				weight := a.edgeWeight(block.Preds[i].Block, block.Preds[i].Index) * optionalWeight
				a.mentions = append(a.mentions, mention{value: phi.Def, partner: arg, at: at, weight: weight, kind: phiDef, length: 1})
			}
		}
	}
}

func (a *Allocator) mentionPhiArgs(b mir.BlockID) {
	for i, e := range a.f.Blocks[b].Succs {
		phis := a.f.Blocks[e.Block].Phis
		if len(phis) == 0 {
			continue
		}
		weight := a.edgeWeight(b, uint32(i)) * optionalWeight
		if a.isCritical(b, uint32(i)) {
			weight *= criticalWeight
		}
		for _, phi := range phis {
			if v := a.values[phi.Args[e.Index]].root; v != mir.NoVReg && !a.values[v].constant {
				a.mentions = append(a.mentions, mention{value: v, partner: phi.Def, at: a.blocks[b].to - 1, weight: weight, kind: phiArg, length: 1})
				a.linkLast(b)
			}
		}
	}
}

// criticalWeight allows for the jump that a move on a critical edge may bring.
const criticalWeight = 3

func (a *Allocator) define(v mir.VReg, b mir.BlockID, at point) {
	value := &a.values[v]
	value.defined, value.block, value.def, value.end = true, b, at, at
	a.defined = append(a.defined, v)
}

// linkLast makes the latest mention, in block b, keep its value alive.
func (a *Allocator) linkLast(b mir.BlockID) {
	id := mentionID(len(a.mentions) - 1)
	m := &a.mentions[id]
	value := &a.values[m.value]
	m.prev, value.mentions = value.mentions, id
	value.end = max(value.end, m.end())
	if value.block != b {
		value.global = true
	}
}

// ties is what an instruction's definitions ask of its uses.
type ties struct {
	tied     bool
	early    bool // some definition holds its register from the use point
	commutes bool // see mention.commutes
	hinted   int  // 1 + the index of a hinted definition
}

func (a *Allocator) mentionOperands(b mir.BlockID, in *mir.Instr, at point) {
	ops := a.f.Operands(in)
	t := findTies(in, ops)
	folded := false
	for i := range ops {
		if ops[i].IsUse() {
			folded = a.mentionUse(b, in, at, i, t, !folded) || folded
		}
	}
	if in.Clobbers != 0 || in.Flags&mir.Calls != 0 {
		a.reserveClobbers(in, at+clobberPoint)
	}
	for i := range ops {
		if ops[i].Kind == mir.KindReg && ops[i].IsDef() {
			a.mentionDef(b, in, at, i, t)
		}
	}
}

// findTies also fixes both ends of a tie if either is fixed.
func findTies(in *mir.Instr, ops []mir.Operand) (t ties) {
	regs := 0
	for i := range ops {
		o := &ops[i]
		if o.Kind != mir.KindReg {
			continue
		}
		regs++
		if o.Role&(mir.Tied|mir.Early|mir.Hinted) == 0 {
			continue
		}
		t.early = t.early || o.Role&(mir.Tied|mir.Early) != 0
		if o.Role&mir.Tied == 0 {
			if o.Role&mir.Hinted != 0 && o.IsDef() && ops[o.Tie].Kind == mir.KindReg {
				t.hinted = i + 1
			}
			continue
		}
		switch use := &ops[o.Tie]; {
		case o.Role&mir.Fixed != 0:
			*use = use.In(o.Phys)
		case use.Role&mir.Fixed != 0:
			*o = o.In(use.Phys)
		default:
			t.tied = true
		}
	}
	t.commutes = t.tied && regs == 3 && in.Clobbers == 0 && canCommute(in, ops) && ops[0].Role == mir.Defined|mir.Tied && ops[0].Tie == 1
	return t
}

func canCommute(in *mir.Instr, ops []mir.Operand) bool {
	return in.Flags&mir.Commutes != 0 && ops[1].Kind == mir.KindReg && ops[2].Kind == mir.KindReg &&
		(ops[1].Role|ops[2].Role)&^mir.MayBeSlot == 0
}

// mentionUse reports whether it made operand i foldable.
func (a *Allocator) mentionUse(b mir.BlockID, in *mir.Instr, at point, i int, t ties, mayFold bool) bool {
	ops := a.f.Operands(in)
	o := &ops[i]
	v := a.values[o.ID].root
	constant := a.values[v].constant
	a.mentions = append(a.mentions, mention{value: v, at: at + usePoint, weight: a.blocks[b].weight, operand: uint16(i), length: 1})
	m := &a.mentions[len(a.mentions)-1]
	if t.tied && !t.commutes && o.Role&mir.Fixed == 0 {
		m.partner = a.tiedTo(ops, i)
	}
	switch {
	case o.Role&mir.Fixed != 0:
		m.kind, m.at, m.reg, m.shares = fixedUse, at, o.Phys, !t.early && o.Role&mir.Late == 0
		a.reserveUse(ops, i, at)
	case m.partner != mir.NoVReg:
		m.kind, m.at = tiedUse, at
	case o.Role&mir.Late != 0:
		m.length = uint8(pointsPerInstr - usePoint)
	case t.commutes:
		m.partner, m.commutes = ops[0].VReg(), true
		if ops[2].Role&mir.MayBeSlot != 0 && !constant {
			m.kind = foldableUse
		}
	default:
		if t.hinted != 0 && couldServe(in, ops, i, &ops[t.hinted-1]) {
			m.partner, m.hinted = ops[t.hinted-1].VReg(), true
		} else if in.Op == mir.Copy && ops[0].Kind == mir.KindReg {
			m.partner = ops[0].VReg()
		}
		if o.Role&mir.MayBeSlot != 0 && mayFold && !constant {
			m.kind = foldableUse
		}
	}
	if m.kind != regUse {
		m.weight *= optionalWeight
	}
	// Making a constant in the register that wants it is no dearer than copying it there.
	if !constant || m.kind == regUse {
		a.linkLast(b)
	}
	return m.kind == foldableUse
}

// couldServe reports whether a hinted definition is cheaper in the register of the use at index i.
func couldServe(in *mir.Instr, ops []mir.Operand, i int, def *mir.Operand) bool {
	return int(def.Tie) == i || ops[i].Role&mir.Hinted != 0 || in.Flags&mir.Commutes != 0 && i <= 2
}

// tiedTo returns the definition in whose register the use at index i is read, if any. A second use
// of a tied value is read there too, so that x+x needs no copy.
func (a *Allocator) tiedTo(ops []mir.Operand, i int) mir.VReg {
	found := mir.NoVReg
	for _, def := range ops {
		if def.Kind != mir.KindReg || def.Role&(mir.Tied|mir.Fixed) != mir.Tied {
			continue
		}
		if int(def.Tie) == i {
			return def.VReg()
		}
		if ops[def.Tie].ID == ops[i].ID && (def.Role|ops[i].Role)&(mir.Early|mir.Late) == 0 {
			found = def.VReg()
		}
	}
	return found
}

func (a *Allocator) mentionDef(b mir.BlockID, in *mir.Instr, at point, i int, t ties) {
	ops := a.f.Operands(in)
	o := &ops[i]
	v := o.VReg()
	a.mentions = append(a.mentions, mention{value: v, at: at + defPoint, weight: a.blocks[b].weight, operand: uint16(i), kind: regDef, length: 1})
	m := &a.mentions[len(a.mentions)-1]
	if o.Role&(mir.Tied|mir.Hinted) != 0 && ops[o.Tie].Kind == mir.KindReg {
		m.partner, m.hinted = ops[o.Tie].VReg(), o.Role&mir.Tied == 0 || t.commutes
	} else if in.Op == mir.Copy && ops[1].Kind == mir.KindReg {
		m.partner = ops[1].VReg()
	}
	switch {
	case o.Role&mir.Fixed != 0:
		m.kind, m.at, m.reg, m.partner = fixedDef, at.nextGap(), o.Phys, mir.NoVReg
		m.weight *= optionalWeight
		a.reserveDef(in, o, at)
		if m.at == a.blocks[b].to {
			a.values[v].arrives, a.values[v].arrivesIn = true, o.Phys
		}
	case a.values[v].constant:
		m.kind = constantDef
	case o.Role&(mir.Early|mir.Tied) != 0 && !t.commutes:
		m.at, m.length = at+usePoint, uint8(pointsPerInstr-usePoint)
	}
	a.define(v, b, m.at)
	if m.kind == regDef {
		a.linkLast(b)
	}
}

func (a *Allocator) reserveUse(ops []mir.Operand, i int, at point) {
	o := &ops[i]
	a.f.Written |= 1 << o.Phys
	if a.reserve(o.Phys, at+usePoint) {
		for _, other := range ops[:i] {
			if other.IsUse() && other.Role&mir.Fixed != 0 && other.Phys == o.Phys && a.values[other.ID].root != a.values[o.ID].root {
				a.refuse(at, "two operands need register %s", a.machine.Names[o.Phys])
			}
		}
	}
	if o.Role&mir.Late != 0 {
		a.reserve(o.Phys, at+clobberPoint)
		a.reserve(o.Phys, at+defPoint)
	}
}

func (a *Allocator) reserveDef(in *mir.Instr, o *mir.Operand, at point) {
	a.f.Written |= 1 << o.Phys
	taken := a.reserve(o.Phys, at+defPoint)
	if o.Role&mir.Early != 0 || in.Op == mir.Receive {
		taken = a.reserve(o.Phys, at+usePoint) && o.Role&mir.Tied == 0 || taken
		a.reserve(o.Phys, at+clobberPoint)
	}
	if in.Op == mir.Receive {
		a.reserve(o.Phys, at) // the register is full before the moves on the edge are made
	}
	if taken {
		a.refuse(at, "two operands need register %s", a.machine.Names[o.Phys])
	}
}
