package x86

import (
	"github.com/gollc/gollc/internal/backend/debuginfo"
	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/mc"
)

// Describer implements backend.Describing.
func (g *generator) Describer() *debuginfo.Describer { return g.lowerer.Describer }

// DwarfNumber implements [debuginfo.Target], as do the methods that follow.
func (*generator) DwarfNumber(r mir.PReg) mc.DwarfReg { return dwarfNumber(r) }

// Locals returns where the offsets of slots count from.
func (g *generator) Locals() (mir.PReg, int64) {
	bottom := memory(g.rewriter.local(0))
	return bottom.Phys, bottom.Imm
}

// Arrival says where a parameter is on entry.
func (g *generator) Arrival(param int) debuginfo.Arrival {
	at := &g.own.Args[param]
	return debuginfo.Arrival{OnStack: at.OnStack, ByValue: at.Copied, Reg: at.Reg, Offset: at.Offset}
}

// Arguments returns where the stack arguments start. Only Windows needs that.
func (g *generator) Arguments() (mir.PReg, int64, bool) {
	r := &g.rewriter
	if r.frame.usesRBP {
		return rbp, r.rbpDepth(), g.unit.windows
	}
	return rsp, r.frame.pushDepth + r.frame.size, g.unit.windows
}
