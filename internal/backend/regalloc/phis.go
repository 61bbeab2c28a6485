package regalloc

import (
	"slices"

	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
)

// EliminatePhis replaces phis with copies, for a target that keeps virtual registers.
//
// Predecessors write a phi's inbox as they end, whichever way they then go, so no edge needs a block.
// Outside a loop's header the phi is dead there, and is its own inbox. In a header the inbox is a
// second register, which the block copies as it starts; the assembler's allocator removes such copies.
func (a *Allocator) EliminatePhis(f *mir.Func) {
	inboxes := ir.Cleared(a.inboxes, len(f.VRegs))
	a.inboxes = inboxes
	for b := range f.Blocks {
		block := &f.Blocks[b]
		header := isHeader(f, mir.BlockID(b))
		for _, phi := range block.Phis {
			inboxes[phi.Def] = phi.Def
			if header {
				inboxes[phi.Def] = f.NewVReg(f.VRegs[phi.Def].Class)
			}
		}
	}
	a.out = a.out[:0]
	for b := range f.Blocks {
		block, code := &f.Blocks[b], f.Code(mir.BlockID(b))
		block.Start = uint32(len(a.out))
		for _, phi := range block.Phis {
			a.copyVirtual(f, phi.Def, inboxes[phi.Def], code[0].Origin)
		}
		last := code[len(code)-1]
		a.out = append(a.out, code[:len(code)-1]...)
		for _, e := range block.Succs {
			for _, phi := range f.Blocks[e.Block].Phis {
				if arg := phi.Args[e.Index]; arg != mir.NoVReg {
					a.copyVirtual(f, inboxes[phi.Def], arg, last.Origin)
				}
			}
		}
		a.out = append(a.out, last)
		block.End = uint32(len(a.out))
	}
	for b := range f.Blocks {
		f.Blocks[b].Phis = f.Blocks[b].Phis[:0]
	}
	f.Instrs, a.out = a.out, f.Instrs
}

// isHeader reports whether b can be reached from itself or from a later block.
func isHeader(f *mir.Func, b mir.BlockID) bool {
	return slices.ContainsFunc(f.Blocks[b].Preds, func(e mir.Edge) bool { return e.Block >= b })
}

func (a *Allocator) copyVirtual(f *mir.Func, to, from mir.VReg, origin ir.Origin) {
	if to == from {
		return
	}
	var in mir.Instr
	if f.VRegs[from].Remat != 0 {
		in = f.Clone(*f.Recipe(from))
		f.Operands(&in)[0].ID = uint32(to)
	} else {
		in = f.NewInstr(mir.Copy, uint64(f.VRegs[to].Class), mir.Def(to), mir.Use(from))
	}
	in.Origin = origin
	a.out = append(a.out, in)
}
