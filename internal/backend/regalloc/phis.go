package regalloc

import (
	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
)

// EliminatePhis replaces phis with copies, for a target that keeps virtual registers.
//
// Each phi gets a second register, which predecessors write as they end and which the phi's block
// copies as it starts. Nothing else reads that register, so no edge needs a block and no order of
// the copies can be wrong; the assembler's own allocator removes them.
func (a *Allocator) EliminatePhis(f *mir.Func) {
	inboxes := ir.Cleared(a.phis.inboxes, len(f.VRegs))
	for b := range f.Blocks {
		for _, phi := range f.Blocks[b].Phis {
			inboxes[phi.Def] = f.NewVReg(f.VRegs[phi.Def].Class)
		}
	}
	a.phis.inboxes = inboxes
	if len(f.VRegs) == len(inboxes) {
		return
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

type phiEliminator struct{ inboxes []mir.VReg }

func (a *Allocator) copyVirtual(f *mir.Func, to, from mir.VReg, origin ir.Origin) {
	var in mir.Instr
	if remat := f.VRegs[from].Remat; remat != 0 {
		in = f.Clone(f.Constants[remat-1])
		f.Operands(&in)[0].ID = uint32(to)
	} else {
		in = f.NewInstr(mir.Copy, uint64(f.VRegs[to].Class), mir.Def(to), mir.Use(from))
	}
	in.Origin = origin
	a.out = append(a.out, in)
}
