package x86

import (
	"slices"

	"github.com/gollc/gollc/internal/backend/mir"
)

// SSE code runs slowly while the upper halves of the ymm registers are in use, so a function that
// may have written one clears them before it calls or returns, unless it passes a value in one.

// touchesYMM reports whether an instruction has a 256-bit operand.
func (p *printer) touchesYMM(in *mir.Instr) bool {
	if in.Op == mir.Copy {
		return mir.Class(in.Aux) == classYMM
	}
	return slices.ContainsFunc(p.Func.Operands(in), p.isYMM)
}

func (p *printer) isYMM(o mir.Operand) bool {
	return o.Kind == mir.KindReg && p.Func.VRegs[o.ID].Class == classYMM
}

func (p *printer) dirtyAfter(in *mir.Instr, dirty bool) bool {
	return p.touchesYMM(in) || dirty && in.Flags&mir.Calls == 0 && in.Op != opVzeroupper
}

// findDirtyBlocks marks the blocks that may start with an upper half in use.
func (p *printer) findDirtyBlocks() {
	f := p.Func
	p.usesYMM = p.vex && f.CalleeSaved&vectorRegs == 0 &&
		slices.ContainsFunc(f.VRegs, func(r mir.VRegInfo) bool { return r.Class == classYMM })
	if !p.usesYMM {
		return
	}
	for p.worklist = append(p.worklist[:0], f.Order...); len(p.worklist) > 0; {
		b := p.worklist[len(p.worklist)-1]
		p.worklist = p.worklist[:len(p.worklist)-1]
		code, dirty := f.Code(b), p.blocks[b].dirty
		for i := range code {
			dirty = p.dirtyAfter(&code[i], dirty)
		}
		for _, e := range f.Blocks[b].Succs {
			if dirty && !p.blocks[e.Block].dirty {
				p.blocks[e.Block].dirty = true
				p.worklist = append(p.worklist, e.Block)
			}
		}
	}
}

func (p *printer) trackUpperHalves(in *mir.Instr) {
	passes := slices.ContainsFunc(p.operands, func(o mir.Operand) bool { return o.IsUse() && p.isYMM(o) })
	if p.dirty && in.Flags&(mir.Calls|mir.Returns) != 0 && !passes {
		p.put(opVzeroupper, w256)
	}
	p.dirty = p.dirtyAfter(in, p.dirty)
}
