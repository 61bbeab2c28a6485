package arm64

import (
	"github.com/gollc/gollc/internal/backend/debuginfo"
	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/mc"
)

// Describer implements backend.Describing.
func (g *generator) Describer() *debuginfo.Describer { return g.printer.Describer }

// DwarfNumber implements [debuginfo.Target], as do the methods that follow.
func (*generator) DwarfNumber(r mir.PReg) mc.DwarfReg { return dwarfNumber(r) }

func dwarfNumber(r mir.PReg) mc.DwarfReg {
	return either(isVectorReg(r), mc.DwarfV0+mc.DwarfReg(r-v0), mc.DwarfReg(r))
}

// Locals returns where the offsets of slots count from.
func (g *generator) Locals() (mir.PReg, int64) {
	return either(g.Code.DynamicStack, basePointer, sp), 0
}

// Arrival says where a parameter is on entry.
func (g *generator) Arrival(param int) debuginfo.Arrival {
	at := &g.own.Args[param]
	return debuginfo.Arrival{OnStack: at.OnStack, ByValue: at.Copied, Reg: at.Reg, Offset: at.Offset}
}

// Arguments leaves the stack arguments to the CFA.
func (*generator) Arguments() (mir.PReg, int64, bool) { return 0, 0, false }
