package asm

import (
	"slices"

	"github.com/gollc/gollc/internal/ir"
)

// Call-frame information follows the text, not the control flow. A target describes each step of
// its prologue and epilogues; the printer follows along, and at the start of each block writes
// whatever gets back to the state that the block runs in. Registers are named as the assembler's
// CFI directives want them: "%rbp" or "rbp", "w29", "wsp", "b8".

// frameAddress is a register plus an offset.
type frameAddress struct {
	register string
	offset   int64
}

type frameState struct {
	cfa    frameAddress
	saved  []frameAddress // each register, and where it is from the CFA
	signed bool           // the return address is signed
}

func (s *frameState) set(from *frameState) {
	s.cfa, s.signed, s.saved = from.cfa, from.signed, append(s.saved[:0], from.saved...)
}

type frameTracker struct {
	wanted      bool // the function has CFI
	active      bool // directives are being written
	known       bool // framed is set
	now, framed frameState
}

func (p *Printer) beginFrame(g *ir.Global) {
	t := &p.frame
	t.wanted = !g.Attrs.Has(ir.AttrNoUnwind) || g.Attrs.Has(ir.AttrUWTable) || p.lsda.wanted || p.lines.active
	t.active, t.known = t.wanted, false
	t.now.set(&frameState{cfa: p.entryCFA})
	if t.wanted {
		p.Line(".cfi_startproc")
		p.personality(g)
	}
}

func (p *Printer) endFrame() {
	if p.frame.wanted {
		p.Line(".cfi_endproc")
	}
}

func (p *Printer) prologue() {
	p.target.Prologue()
	p.frame.framed.set(&p.frame.now)
	p.frame.known = true
	p.settleFrame()
}

// settleFrame stops describing a Mach-O frame once it is complete. Compact unwinding has one state
// for a function, and only blocks that run in the frame make calls.
func (p *Printer) settleFrame() { p.frame.active = p.frame.active && !p.machO }

// enterFrame describes the state at the start of a block: after the prologue, or as on entry.
func (p *Printer) enterFrame(framed bool) {
	t := &p.frame
	switch {
	case !t.active:
		return
	case !framed:
		p.changeFrame(&frameState{cfa: p.entryCFA})
		return
	case !t.known:
		// The prologue comes later in the text, so rehearse it.
		length := len(p.Buf)
		p.prologue()
		p.Buf, t.active = p.Buf[:length], true
		t.now.set(&frameState{cfa: p.entryCFA})
	}
	p.changeFrame(&t.framed)
	p.settleFrame()
}

func (p *Printer) changeFrame(to *frameState) {
	now := &p.frame.now
	p.CFA(to.cfa.register, to.cfa.offset)
	if now.signed != to.signed {
		p.CFINegateRAState()
	}
	if slices.Equal(now.saved, to.saved) {
		return
	}
	for i := len(now.saved) - 1; i >= 0; i-- {
		if !slices.Contains(to.saved, now.saved[i]) {
			p.CFIRestored(now.saved[i].register)
		}
	}
	for _, slot := range to.saved {
		if !slices.Contains(now.saved, slot) {
			p.CFISaved(slot.register, slot.offset)
		}
	}
}

// CFA says that the caller's stack pointer is now at an offset from a register.
func (p *Printer) CFA(register string, offset int64) {
	cfa := &p.frame.now.cfa
	switch {
	case !p.frame.active || *cfa == frameAddress{register, offset}:
		return
	case cfa.register == register:
		p.Str("\t.cfi_def_cfa_offset ").Int(offset).End()
	case cfa.offset == offset && cfa.register == p.entryCFA.register && p.entryCFA.offset != 0:
		// Compact unwinding knows x86-64's frames by this form, and ARM64's by the full one.
		p.Str("\t.cfi_def_cfa_register ").Str(register).End()
	default:
		p.Str("\t.cfi_def_cfa ").Str(register).Comma().Int(offset).End()
	}
	*cfa = frameAddress{register, offset}
}

// CFISaved says that the caller's value of a register is now at an offset from the CFA.
func (p *Printer) CFISaved(register string, offset int64) {
	if p.frame.active {
		p.frame.now.saved = append(p.frame.now.saved, frameAddress{register, offset})
		p.Str("\t.cfi_offset ").Str(register).Comma().Int(offset).End()
	}
}

// CFIRestored says that a register holds the caller's value again.
func (p *Printer) CFIRestored(register string) {
	if now := &p.frame.now; p.frame.active {
		now.saved = slices.DeleteFunc(now.saved, func(a frameAddress) bool { return a.register == register })
		p.Str("\t.cfi_restore ").Str(register).End()
	}
}

// CFINegateRAState says that the return address has just been signed, or authenticated.
func (p *Printer) CFINegateRAState() {
	if p.frame.active {
		p.frame.now.signed = !p.frame.now.signed
		p.Line(".cfi_negate_ra_state")
	}
}

// HasCFI reports whether the function has call-frame information, for a target that writes a
// directive of its own. The other methods need no such test.
func (p *Printer) HasCFI() bool { return p.frame.wanted }
