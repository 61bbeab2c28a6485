package arm64

import (
	"slices"

	"github.com/gollc/gollc/internal/backend/arm64/isa"
	"github.com/gollc/gollc/internal/backend/mir"
)

// The allocator knows nothing of consecutive registers, so a list of several is fixed to some.

// nextList returns the first of four consecutive registers. Loads take turns, so that several can be
// live, but a store shares the turn of the load before it, whose results it may well write.
func (g *generator) nextList(loads bool) mir.PReg {
	first := v0 + 16 + 4*mir.PReg(g.lists%4)
	if loads {
		g.lists++
	}
	return first
}

// makeList puts operands in braces.
func (g *generator) makeList(operands []mir.Operand, first mir.PReg) {
	if len(operands) > 4 {
		g.refuseSignature(g.Current())
	}
	for i, o := range operands {
		operands[i] = either(i == 0, listOf(len(operands), o), as(o, isa.Hidden))
		if len(operands) > 1 {
			operands[i] = operands[i].In(first + mir.PReg(i))
		}
	}
}

// placeList moves a list to the registers where its members come from or go to, if they agree.
func (f *fuser) placeList(in *mir.Instr) {
	o := f.Operands(in)
	start := slices.IndexFunc(o, func(o mir.Operand) bool { return o.Role&mir.Fixed != 0 && isVectorReg(o.Phys) })
	if start < 0 {
		return
	}
	_, n := shapeOf(o[start]).Member()
	first, wanted := o[start].Phys, mir.PReg(0)
	for _, member := range slices.Backward(o) { // inputs come last, and count for more
		if member.Role&mir.Fixed == 0 {
			continue
		}
		from, _ := f.source(member)
		home := f.values[from.ID].home
		if base := home - (member.Phys - first); home != 0 && wanted == 0 && base >= v0 && (base+mir.PReg(n) <= v0+8 || base >= v0+16 && base+mir.PReg(n) <= zr) {
			wanted = base
		}
	}
	if wanted == 0 || wanted == first || !f.allow("place-list") {
		wanted = first
	}
	for i := range o {
		if o[i].Role&mir.Fixed != 0 {
			o[i].Phys += wanted - first
			if o[i].IsDef() {
				f.values[o[i].ID].home = o[i].Phys
			}
		}
	}
}

// writeBack merges the access of a list with the addition that steps past it, whichever comes first.
func (f *fuser) writeBack(in *mir.Instr) bool {
	o := f.Operands(in)
	isAccess := isListAccess(in, o)
	if !isAccess && rowOf(in) != isa.ADD {
		return false
	}
	pointer := o[either(isAccess, len(o)-1, 1)]
	if pointer.Kind != mir.KindReg {
		return false
	}
	// The two must be the pointer's last users, or else it would need a copy.
	v := f.values[pointer.ID]
	if int(v.lastUser) <= f.start || v.passed != v.uses-1 {
		return false
	}
	earlier := &f.out[v.lastUser-1]
	access, sum := either(isAccess, in, earlier), either(isAccess, earlier, in)
	accessed, added := f.Operands(access), f.Operands(sum)
	if !isListAccess(access, accessed) || rowOf(sum) != isa.ADD || accessed[len(accessed)-1].ID != pointer.ID || added[1].ID != pointer.ID ||
		added[1].Kind != mir.KindReg || shapeOf(added[0]) != isa.RegX || detailOf(added[2]).Modifier() != isa.Unmodified || added[2].Kind > mir.KindImm {
		return false
	}
	by, next := added[2], added[0]
	if isAccess && f.values[next.ID].passed > 0 || !isAccess && by.Kind == mir.KindReg && f.values[by.ID].def >= v.lastUser {
		return false
	}
	base := len(accessed) - 1
	operands := append(slices.Clone(accessed[:base]), as(pointer, either(by.Kind == mir.KindImm, isa.PostIndexed, isa.Strided)), by,
		mir.Def(next.VReg()).TiedTo(base))
	merged := f.NewInstr(access.Op, 0, operands...)
	if _, exists := f.gen.needs(&merged); !exists || !f.allow("write-back-list") {
		return false
	}
	merged.Origin = access.Origin
	f.values[pointer.ID].uses--
	if isAccess {
		*in, *earlier = merged, mir.Instr{}
	} else {
		*in, *earlier = mir.Instr{}, merged
		f.values[next.ID].def, f.values[next.ID].block = v.lastUser, f.block
	}
	return true
}

// isListAccess reports whether an instruction moves a list to or from where a register points.
func isListAccess(in *mir.Instr, o []mir.Operand) bool {
	if isa.TraitsOf(rowOf(in))&(isa.Loads|isa.Stores) == 0 {
		return false
	}
	_, n := shapeOf(o[0]).Member()
	return n > 0 && shapeOf(o[len(o)-1]) == isa.Offset
}
