package regalloc

import (
	"slices"

	"github.com/gollc/gollc/internal/backend/mir"
)

// matchBlock pairs b's instructions with those that it had, and checks each on its own.
func (c *checker) matchBlock(b mir.BlockID) {
	var before []instrBefore
	added := int(b) >= len(c.before)
	if !added {
		before = c.before[b].code
	}
	code := c.f.Code(b)
	for i := range code {
		in := &code[i]
		s := step{Instr: in, operands: c.f.Operands(in)}
		if in.Op == mir.Receive && i > 0 {
			failf(b, "something precedes the Receive")
		}
		switch {
		case isMove(in, s.operands):
			c.checkMove(b, s)
		case recipeOf(c.f, s.operands) != 0, added && (in.Op == mir.Receive || in.Op == mir.Jump):
			s.values = valuesOf(s.operands)
		case len(before) == 0 || before[0].Op != in.Op || len(before[0].operands) != len(s.operands):
			failf(b, "instruction %d is new", i)
		default:
			s.values = c.matchOperands(b, s, before[0].operands)
			before = before[1:]
		}
		for _, o := range s.operands {
			if o.Kind == mir.KindReg && o.IsDef() && !c.f.Written.Has(o.Phys) {
				failf(b, "%s is missing from the written registers", c.name(locationOf(o)))
			}
		}
		c.steps[b] = append(c.steps[b], s)
	}
	if len(before) > 0 {
		failf(b, "an instruction is lost")
	}
	if c.f.Terminator(b).Flags&mir.Indirect != 0 {
		c.checkLabels(b)
	}
}

// checkLabels checks that each block that was put on an edge of an indirect jump has taken over the label.
func (c *checker) checkLabels(b mir.BlockID) {
	for _, e := range c.f.Blocks[b].Succs {
		if added := &c.f.Blocks[e.Block]; int(e.Block) >= len(c.before) && c.f.Blocks[added.Succs[0].Block].Taken != 0 {
			failf(b, "an indirect jump cannot reach bb%d", e.Block)
		}
	}
}

func valuesOf(ops []mir.Operand) []mir.VReg {
	values := make([]mir.VReg, len(ops))
	for i, o := range ops {
		if o.Kind == mir.KindReg {
			values[i] = o.VReg()
		}
	}
	return values
}

func (c *checker) checkMove(b mir.BlockID, s step) {
	if s.operands[0].Kind == mir.KindSlot && s.operands[1].Kind == mir.KindSlot {
		failf(b, "a copy has no register")
	}
	for _, o := range s.operands {
		if o.Kind == mir.KindSlot && c.f.Slots[o.ID].Size < uint64(c.machine.Classes[s.Aux].Size) {
			failf(b, "%s is too small", c.name(locationOf(o)))
		}
	}
}

// matchOperands checks each operand against its role, and returns the values that they stand for.
func (c *checker) matchOperands(b mir.BlockID, s step, before []mir.Operand) []mir.VReg {
	values := valuesOf(before)
	if s.Flags&mir.Commutes != 0 && s.operands[1].Kind == mir.KindReg && before[2].Kind == mir.KindReg {
		now, _ := c.resolve(demand{value: s.operands[1].VReg()})
		if was, _ := c.resolve(demand{value: values[1]}); now != was {
			values[1], values[2] = values[2], values[1]
		}
	}
	folded := false
	for i, want := range before {
		switch {
		case want.Kind != mir.KindReg:
		case s.operands[i].Kind != mir.KindSlot:
			c.checkRegister(b, s, before, i, values[i])
			c.checkSharing(b, s, before, i, values)
		case want.Role&mir.MayBeSlot == 0 || folded:
			failf(b, "v%d may not be read from its slot", values[i])
		default:
			folded = true
		}
	}
	return values
}

// checkRegister checks that the i-th operand, which stands for v, has a register that its role allows.
func (c *checker) checkRegister(b mir.BlockID, s step, before []mir.Operand, i int, v mir.VReg) {
	want, o := before[i], s.operands[i]
	switch {
	case want.Role&mir.Fixed != 0:
		if o.Phys != want.Phys {
			failf(b, "v%d is not in %s", v, c.name(locationOf(want)))
		}
	case o.Role&mir.Fixed != 0: // by a tie
	case !slices.Contains(c.classOf(v).Order, o.Phys) && !isTied(before, i) || c.f.Reserved.Has(o.Phys):
		failf(b, "v%d may not be in %s", v, c.name(locationOf(o)))
	}
	if want.Role&mir.Tied != 0 && locationOf(s.operands[want.Tie]) != locationOf(o) {
		failf(b, "the tie of v%d is broken", v)
	}
	if want.Role&(mir.Early|mir.Late) != 0 && want.Role&mir.Fixed == 0 && s.Clobbers.Has(o.Phys) {
		failf(b, "v%d is in the clobbered %s", v, c.name(locationOf(o)))
	}
}

// checkSharing checks that the i-th operand, if it is a definition, overwrites no other too soon.
func (c *checker) checkSharing(b mir.BlockID, s step, before []mir.Operand, i int, values []mir.VReg) {
	if !before[i].IsDef() {
		return
	}
	at := locationOf(s.operands[i])
	for j, other := range before {
		if j != i && other.Kind == mir.KindReg && locationOf(s.operands[j]) == at && !mayShare(before[i], other, j) {
			failf(b, "v%d and v%d share %s", values[i], values[j], c.name(at))
		}
	}
}

func isTied(ops []mir.Operand, i int) bool {
	return slices.ContainsFunc(ops, func(o mir.Operand) bool { return o.Role&mir.Tied != 0 && int(o.Tie) == i })
}

// mayShare reports whether def may have the register of the operand at index i.
func mayShare(def, other mir.Operand, i int) bool {
	if def.Role&mir.Tied != 0 && int(def.Tie) == i {
		return true
	}
	return !other.IsDef() && def.Role&mir.Early == 0 && other.Role&mir.Late == 0
}
