package arm64

import (
	"slices"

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

func (p *printer) hint(n int64) { p.op("hint").Byte('#').Int(n).End() }

// markTarget lets indirect branches land at the start of the current block, if any lead there.
func (p *printer) markTarget() {
	block := &p.Func.Blocks[p.Block]
	leadsIndirectly := func(e mir.Edge) bool {
		jump := p.Func.Terminator(e.Block)
		return jump.Op == opJumpTable || jump.Flags&mir.Calls != 0 && e.Index == 1 // the unwinder jumps too
	}
	switch {
	case p.Block == 0 && (!p.frame.signs || p.Func.Prologue != 0): // signing counts as a marker
		p.hint(hintCallTarget)
	case block.Taken != 0 || slices.ContainsFunc(block.Preds, leadsIndirectly):
		p.hint(hintJumpTarget)
	}
}

// loadGuard puts the value of the stack protector in x17.
func (p *printer) loadGuard() {
	m := p.Func.DAG.Module
	switch kind := m.Flag("stack-protector-guard").Text; kind {
	case "sysreg":
		name := m.Flag("stack-protector-guard-reg").Text
		if !isWord(name) {
			panic(p.Func.DAG.Errorf(0, "stack-protector-guard-reg must name a system register"))
		}
		p.op("mrs").Str("x17, ").Str(name).End()
		p.transfer("ldr", 3, physical(scratch2, viewX), scratch2, m.Flag("stack-protector-guard-offset").Int)
	case "", "global":
		p.loadFromGOT(scratch2, mir.Leaf(p.Func.DAG.TextConst(ir.OpSymbol, ir.I64, "__stack_chk_guard"), 0))
		p.op("ldr").Str("x17, [x17]").End()
	default:
		panic(p.Func.DAG.Errorf(0, "stack-protector-guard=%s is not supported on AArch64", kind))
	}
}

func (p *printer) setGuard() {
	p.loadGuard()
	p.transfer("str", 3, physical(scratch2, viewX), p.frame.base, p.frame.guard)
}

func (p *printer) checkGuard() {
	p.loadGuard()
	p.transfer("ldr", 3, physical(scratch, viewX), p.frame.base, p.frame.guard)
	p.op("cmp").Str("x16, x17").End()
	p.op("b.eq").Str(".+8").End()
	p.op("bl")
	p.Runtime("__stack_chk_fail").End()
}

// probeDownTo lowers sp to x16, touching the stack at every interval on the way.
func (p *printer) probeDownTo() {
	interval := min(p.gen.probeInterval, 0xfff000)
	if !isAddend(interval) {
		interval &^= 0xfff
	}
	p.add(sp, sp, -interval)
	p.op("cmp").Str("sp, x16").End()
	p.op("b.ls").Str(".+12").End()
	p.op("str").Str("xzr, [sp]").End()
	p.op("b").Str(".-16").End()
	p.op("mov").Str("sp, x16").End()
	p.op("ldr").Str("xzr, [sp]").End()
}
