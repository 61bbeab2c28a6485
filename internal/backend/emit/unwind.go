package emit

import (
	"slices"

	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/mc"
	"github.com/gollc/gollc/internal/triple"
)

// Unwind tables follow the order of the code, not the control flow. A target's passes record each step
// of the prologue and the epilogues; the printer follows along, and at the start of each block writes
// whatever gets back to the state that the block runs in. Windows is told only of
// the prologue, in steps of its own.

type frameState struct {
	cfa    mc.UnwindStep   // a SetCFA
	saved  []mc.UnwindStep // each a SavedAt
	signed bool            // the return address is signed
}

func (s *frameState) reset(cfa mc.UnwindStep) { s.cfa, s.signed, s.saved = cfa, false, s.saved[:0] }

func (s *frameState) apply(step mc.UnwindStep) {
	switch step.Kind {
	case mc.SetCFA:
		s.cfa = step
	case mc.SavedAt:
		s.saved = append(s.saved, step)
	case mc.Restored:
		s.saved = slices.DeleteFunc(s.saved, func(slot mc.UnwindStep) bool { return slot.Reg == step.Reg })
	case mc.ToggleSignedState:
		s.signed = !s.signed
	}
}

type frameTracker struct {
	wanted      bool // the function has an entry in the unwind table
	active      bool // steps are being written
	known       bool // framed is set
	now, framed frameState
}

// isUnwound reports whether an exception or a backtrace may have to pass through a function.
func isUnwound(g *ir.Global) bool {
	return !g.Attrs.Has(ir.AttrNoUnwind) || g.Attrs.Has(ir.AttrUWTable)
}

func (p *Printer) beginFrame(g *ir.Global) {
	t := &p.frame
	t.wanted = isUnwound(g) || p.lsda.wanted || p.described
	if p.coff {
		// Windows takes a function that has no entry for one that has no frame, and longjmp unwinds too.
		t.wanted = p.lsda.wanted || slices.ContainsFunc(p.Func.Steps, func(step mc.UnwindStep) bool { return step.Kind >= mc.Pushed })
	}
	t.active, t.known = t.wanted && !p.coff, false
	t.now.reset(p.Scope.EntryCFA())
	if t.wanted {
		p.Out.BeginFrame(p.globals[g.ID].symbol)
	}
	if p.lsda.wanted {
		p.personality(g)
	}
}

func (p *Printer) endFrame() {
	if p.frame.wanted {
		p.Out.EndFrame()
	}
}

// step writes a step, in the shortest form that says the same.
func (p *Printer) step(step mc.UnwindStep) {
	now := &p.frame.now
	written := step
	switch {
	case p.coff && p.frame.wanted && mc.COFF.Takes(step.Kind):
		p.Out.Unwind(step)
		return
	case !p.frame.active || step == now.cfa:
		return
	case step.Kind == mc.EndPrologue:
		p.settleFrame()
		return
	case step.Kind != mc.SetCFA:
	case step.Reg == now.cfa.Reg:
		written.Kind = mc.SetCFAOffset
	case step.Offset == now.cfa.Offset && now.cfa.Reg == mc.DwarfRSP && p.Triple.Arch == triple.X86_64:
		written.Kind = mc.SetCFARegister // compact unwinding knows x86-64's frames by this form, and ARM64's by the full one
	}
	now.apply(step)
	p.Out.Unwind(written)
}

// settleFrame stops describing a Mach-O frame once it is complete. Compact unwinding has one state
// for a function, and only blocks that run in the frame make calls.
func (p *Printer) settleFrame() {
	if !p.machO {
		return
	}
	// For a large frame without rbp, compact unwinding reads the size from the code, where it takes the
	// prologue to be. A step that it has no form for, here one that does nothing, leaves it to DWARF.
	const largestCompactFrame = 255 * 8
	if cfa := p.frame.now.cfa; p.Triple.Arch == triple.X86_64 && cfa.Reg == mc.DwarfRSP && cfa.Offset > largestCompactFrame {
		p.Out.Unwind(mc.UnwindStep{Kind: mc.Escape})
	}
	p.frame.active = false
}

// enterFrame describes the state at the start of a block: after the prologue, or as on entry.
func (p *Printer) enterFrame(framed bool) {
	switch t := &p.frame; {
	case !t.active:
	case !framed:
		p.changeFrame(&frameState{cfa: p.Scope.EntryCFA()})
	default:
		if !t.known {
			p.rehearsePrologue()
		}
		p.changeFrame(&t.framed)
		p.settleFrame()
	}
}

// rehearsePrologue finds the state that the prologue leaves, which may come later in the code.
func (p *Printer) rehearsePrologue() {
	t := &p.frame
	t.known = true
	t.framed.reset(p.Scope.EntryCFA())
	code := p.Func.Code(p.Func.Prologue)
	for i := range code {
		if code[i].Op != mir.Unwind {
			continue
		}
		step := p.Func.Steps[code[i].Aux]
		if step.Kind == mc.EndPrologue {
			return
		}
		t.framed.apply(step)
	}
}

func (p *Printer) changeFrame(to *frameState) {
	now := &p.frame.now
	p.step(to.cfa)
	if now.signed != to.signed {
		p.step(mc.UnwindStep{Kind: mc.ToggleSignedState})
	}
	if slices.Equal(now.saved, to.saved) {
		return
	}
	for i := len(now.saved) - 1; i >= 0; i-- {
		if !slices.Contains(to.saved, now.saved[i]) {
			p.step(mc.UnwindStep{Kind: mc.Restored, Reg: now.saved[i].Reg})
		}
	}
	for _, slot := range to.saved {
		if !slices.Contains(now.saved, slot) {
			p.step(slot)
		}
	}
}
