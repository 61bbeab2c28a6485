package arm64

import (
	"slices"
	"strconv"

	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
)

// The registers that have a job of their own. xN is number N, and vN is v0 + N.
const (
	x0          mir.PReg = 0
	resultPlace mir.PReg = 8  // where a result goes that is returned in memory
	scratch     mir.PReg = 16 // never allocated, so that one instruction may use it for several lines
	scratch2    mir.PReg = 17 // likewise
	platform    mir.PReg = 18 // reserved on some systems
	basePointer mir.PReg = 19 // what sp was after the prologue, in a frame where sp moves
	fp          mir.PReg = 29
	lr          mir.PReg = 30
	sp          mir.PReg = 31
	v0          mir.PReg = 32
	zr          mir.PReg = 64 // in no RegSet
)

// Sets of registers.
const (
	generalRegs mir.RegSet = 1<<31 - 1
	vectorRegs  mir.RegSet = (1<<32 - 1) << v0
	x0to15      mir.RegSet = 0xffff
	x9to15      mir.RegSet = 0x7f << 9
	x19to30     mir.RegSet = 0xfff << 19
	v8to15      mir.RegSet = 0xff << (v0 + 8)
	v8to23      mir.RegSet = 0xffff << (v0 + 8)
	v8to31      mir.RegSet = 0xffffff << (v0 + 8)
)

// The register classes.
const (
	classGeneral mir.Class = iota
	classFloat             // the low 64 bits of a vector register, which is all that calls preserve
	classVector
	classLow16 // v0 to v15, and then to v7, for inline assembly
	classLow8
)

func newMachine() *mir.Machine {
	general := []mir.PReg{
		8, 9, 10, 11, 12, 13, 14, 15, 18, 0, 1, 2, 3, 4, 5, 6, 7,
		19, 20, 21, 22, 23, 24, 25, 26, 27, 28, lr, fp,
	}
	var vector []mir.PReg
	for _, set := range []mir.RegSet{vectorRegs &^ v8to15, v8to15} {
		for r := range set.All() {
			vector = append(vector, r)
		}
	}
	names := make([]string, zr+1)
	for i := range v0 {
		names[i], names[v0+i] = "x"+strconv.Itoa(int(i)), "v"+strconv.Itoa(int(i))
	}
	names[sp], names[zr] = "sp", "xzr"
	return &mir.Machine{Names: names, Describe: describe, Classes: []mir.ClassInfo{
		classGeneral: {Bank: 0, Order: general, Size: 8, Align: 3},
		classFloat:   {Bank: 1, Order: vector, Size: 8, Align: 3},
		classVector:  {Bank: 1, Order: vector, Size: 16, Align: 4, CallsClobber: v8to15},
		classLow16:   {Bank: 1, Order: slices.Concat(vector[:8], vector[24:]), Size: 16, Align: 4, CallsClobber: v8to15},
		classLow8:    {Bank: 1, Order: vector[:8], Size: 16, Align: 4},
	}}
}

// Machine describes the registers to the allocator.
func (g *generator) Machine() *mir.Machine { return g.machine }

// Class returns the registers that hold a legal type.
func (g *generator) Class(t ir.Type) mir.Class { return classOf(t) }

func classOf(t ir.Type) mir.Class {
	switch {
	case t.IsVector() || t == ir.FP128:
		return classVector
	case t.IsFloat():
		return classFloat
	}
	return classGeneral
}

func isVectorReg(r mir.PReg) bool { return r >= v0 && r < zr }
