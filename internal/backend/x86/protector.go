package x86

import (
	"cmp"

	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/triple"
)

// stackGuard says where the stack protector's secret is: in a variable, or at an offset in a segment.
type stackGuard struct {
	symbol  string
	segment segment
	offset  int64
}

func stackGuardOf(m *ir.Module, t triple.Triple) stackGuard {
	guard := stackGuard{symbol: m.Flag("stack-protector-guard-symbol").Text}
	if t.OS == triple.MSVC {
		return stackGuard{symbol: "__security_cookie"}
	}
	offset, inThread := t.GuardOffset()
	if place := m.Flag("stack-protector-guard").Text; place == "global" || place == "" && !inThread {
		return stackGuard{symbol: cmp.Or(guard.symbol, "__stack_chk_guard")}
	}
	guard.segment, guard.offset = segmentFS, offset
	if m.Flag("stack-protector-guard-reg").Text == "gs" {
		guard.segment = segmentGS
	}
	if offset := m.Flag("stack-protector-guard-offset"); offset.Kind == ir.MDInt {
		guard.offset = offset.Int
	}
	return guard
}

func (g *generator) loadGuard() input {
	guard := g.unit.guard
	place := inSegment(guard.segment, guard.offset)
	if guard.symbol != "" {
		place = at(g.Consume(g.TextConst(ir.OpSymbol, ir.I64, guard.symbol)), 0)
		place.segment = guard.segment
	}
	return g.compute(opMov, ir.I64, place)
}

func (g *generator) storeGuard() {
	if g.guardSlot != noSlot {
		g.emit(opMov, w64, mir.NoVReg, at(mir.InSlot(g.guardSlot, 0), 0), g.loadGuard()).Flags |= mir.UsesFrame
	}
}

func (g *generator) checkGuard() {
	if g.guardSlot != noSlot {
		g.pseudo(opCheckGuard, w64, 0, g.loadGuard(), at(mir.InSlot(g.guardSlot, 0), 0)).Flags |= mir.UsesFrame
		g.Code.HasCalls = true
	}
}

func (r *rewriter) checkGuard() {
	intact := r.f.NewTemp()
	r.put(opCmp, w64, r.operand(0), r.operand(1))
	r.jumpIf(condE, mir.ToTemp(intact))
	switch {
	case r.gen.unit.Triple.OS == triple.MSVC:
		r.put(opMov, w64, register(rcx), r.operand(1))
		r.callRuntime("__security_check_cookie") // it finds the same, and stops the program
	case r.gen.unit.SpreadsCode():
		r.symbolAddress(register(rax), r.runtimeSymbol("__stack_chk_fail"))
		r.put(opCallq, 0, register(rax))
	default:
		r.callRuntime("__stack_chk_fail")
	}
	r.f.AppendLabel(intact)
}
