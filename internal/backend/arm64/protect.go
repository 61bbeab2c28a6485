package arm64

import (
	"github.com/gollc/gollc/internal/backend/arm64/isa"
	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
)

// protection is what guards a function's control flow.
type protection struct {
	guardsBranches   bool // BTI: indirect branches must land on a marker
	signsReturns     bool // where the return address is saved
	signsEveryReturn bool
	keyB             bool
}

// The hints, which older processors pass over.
const (
	hintStrip           = 7  // x30
	hintAuthenticate17A = 12 // x17, against x16
	hintAuthenticate17B = 14
	hintSignA           = 25
	hintSignB           = 27
	hintAuthenticateA   = 29
	hintAuthenticateB   = 31
	hintCallTarget      = 34
	hintJumpTarget      = 36
)

// moduleProtection reads the flags of older modules, whose functions have no attributes of their
// own. Newer ones set the flags to 2.
func moduleProtection(m *ir.Module) protection {
	flag := func(name string) bool { return m.Flag(name).Int == 1 }
	signs := flag("sign-return-address")
	return protection{flag("branch-target-enforcement"), signs, signs && flag("sign-return-address-all"), flag("sign-return-address-with-bkey")}
}

func (p protection) with(attrs *ir.FuncAttrs) protection {
	if value, ok := attrs.Strings["branch-target-enforcement"]; ok {
		p.guardsBranches = value != "false"
	}
	if scope, ok := attrs.Strings["sign-return-address"]; ok {
		p.signsReturns, p.signsEveryReturn = scope != "none", scope == "all"
	}
	if key, ok := attrs.Strings["sign-return-address-key"]; ok {
		p.keyB = key == "b_key"
	}
	return p
}

// markLanding lets indirect branches land at the start of a block, if any lead there.
func (p *framer) markLanding(b mir.BlockID) {
	switch {
	case b == 0 && (!p.frame.signs || p.Prologue != 0): // signing counts as a marker
		p.hint(hintCallTarget)
	case p.landed[b]:
		p.hint(hintJumpTarget)
	}
}

// loadGuard puts the value of the stack protector in x17.
func (p *framer) loadGuard() {
	m, offset := p.gen.Module, int64(0)
	slot, inThread := p.gen.triple.GuardOffset()
	switch kind := m.Flag("stack-protector-guard").Text; {
	case kind == "" && inThread:
		p.emit(isa.MRS, into(scratch2), p.gen.systemRegister("TPIDR_EL0"))
		offset = slot
	case kind == "sysreg":
		p.emit(isa.MRS, into(scratch2), p.gen.systemRegister(m.Flag("stack-protector-guard-reg").Text))
		offset = m.Flag("stack-protector-guard-offset").Int
	case kind == "" || kind == "global":
		p.loadFromGOT(scratch2, p.gen.runtime("__stack_chk_guard"))
	default:
		panic(p.gen.Errorf(0, "stack-protector-guard=%s is not supported on AArch64", kind))
	}
	p.pseudo(opLoad, uint64(3|isVolatile), into(scratch2), reg(scratch2), mir.Imm(offset))
}

// guard puts the stack protector in place, or else checks it.
func (p *framer) guard(set bool) {
	p.loadGuard()
	if set {
		p.pseudo(opStore, uint64(3|isVolatile), reg(scratch2), reg(p.frame.base), mir.Imm(p.frame.guard))
		return
	}
	p.pseudo(opLoad, uint64(3|isVolatile), into(scratch), reg(p.frame.base), mir.Imm(p.frame.guard))
	p.emit(isa.CMP, reg(scratch), reg(scratch2))
	intact := p.skipIf(isa.EQ)
	p.emit(isa.BL, p.gen.runtime("__stack_chk_fail"))
	p.AppendLabel(intact)
}

// probeDownTo lowers sp to x16, touching the stack at every interval on the way.
func (p *framer) probeDownTo() {
	interval := min(int64(p.gen.frame.ProbeEvery), 0xfff000)
	if !isa.IsAddend(interval) {
		interval &^= 0xfff
	}
	top := p.here()
	p.add(sp, sp, -interval)
	p.emit(isa.CMP, reg(sp), reg(scratch))
	arrived := p.skipIf(isa.LS)
	p.emit(isa.STR, reg(zr), through(sp))
	p.emit(isa.B, top)
	p.AppendLabel(arrived)
	p.add(sp, scratch, 0)
	p.emit(isa.LDR, reg(zr), through(sp))
}
