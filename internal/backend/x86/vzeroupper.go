package x86

import (
	"slices"

	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
)

// clearUpperHalves adds vzeroupper. SSE code runs slowly while the upper halves of the ymm registers
// are in use, so a function that may have written one clears them before it calls or returns, unless
// it passes a value in one.
func (r *rewriter) clearUpperHalves(f *mir.Func) {
	if !r.vex || r.gen.own.savesWholeVectors() || !slices.ContainsFunc(f.VRegs, func(info mir.VRegInfo) bool { return isWide(info.Class) }) {
		return
	}
	r.f = f
	r.markDirtyBlocks()
	passed := func(o mir.Operand) bool { return o.IsUse() && r.isWide(o) }
	r.rewrite(f, func(old []mir.Instr) {
		dirty := r.marked[r.block]
		for i := range old {
			in := &old[i]
			if dirty && in.Flags&(mir.Calls|mir.Returns) != 0 && !slices.ContainsFunc(f.Operands(in), passed) {
				r.origin = in.Origin
				r.put(opVzeroupper, 0)
			}
			f.Append(*in)
			dirty = r.dirtyAfter(in, dirty)
		}
	})
}

func isWide(class mir.Class) bool { return classes[class].Size > int(w128) }

func (r *rewriter) isWide(o mir.Operand) bool {
	return o.Kind == mir.KindReg && isWide(r.f.VRegs[o.ID].Class)
}

func (r *rewriter) dirtyAfter(in *mir.Instr, dirty bool) bool {
	if in.Op == mir.Copy {
		return dirty || isWide(mir.Class(in.Aux))
	}
	return slices.ContainsFunc(r.f.Operands(in), r.isWide) || dirty && in.Flags&mir.Calls == 0 && in.Op != opVzeroupper
}

// markDirtyBlocks marks those that may start with an upper half in use.
func (r *rewriter) markDirtyBlocks() {
	f := r.f
	r.marked = ir.Cleared(r.marked, len(f.Blocks))
	for r.worklist = append(r.worklist[:0], f.Order...); len(r.worklist) > 0; {
		b := r.worklist[len(r.worklist)-1]
		r.worklist = r.worklist[:len(r.worklist)-1]
		code, dirty := f.Code(b), r.marked[b]
		for i := range code {
			dirty = r.dirtyAfter(&code[i], dirty)
		}
		for _, e := range f.Blocks[b].Succs {
			if dirty && !r.marked[e.Block] {
				r.marked[e.Block] = true
				r.worklist = append(r.worklist, e.Block)
			}
		}
	}
}
