package x86

import (
	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/mc"
)

// The registers, in the order of their encodings.
const (
	rax mir.PReg = iota
	rcx
	rdx
	rbx
	rsp
	rbp
	rsi
	rdi
	r8
	r9
	r10
	r11
	r12
	r13
	r14
	r15
	xmm0

	xmm1  = xmm0 + 1
	xmm14 = xmm0 + 14

	xmm16 = xmm0 + 16
	k0    = xmm0 + 32
	// st0 is the top of the x87 stack, which only real instructions name.
	st0 = k0 + 8

	// basePointer reaches the locals of a frame that is both realigned and dynamic. It is not rbx,
	// which cmpxchg16b and cpuid need.
	basePointer = r15
)

const (
	generalRegs mir.RegSet = 0xffff &^ (1 << rsp)
	vectorRegs  mir.RegSet = 0xffff << xmm0
	// evexRegs are those that AVX-512 adds. No call preserves them.
	evexRegs mir.RegSet = 0xffffff << xmm16
	allRegs             = generalRegs | vectorRegs | evexRegs
)

const (
	generalBank = iota
	vectorBank
	maskBank
)

const (
	// classGeneral holds every integer. An i1 fills its register with 0 or 1; the high half of an
	// i32's is garbage unless zeroesHighHalf says otherwise.
	classGeneral mir.Class = iota
	classScalar            // floats of up to 64 bits
	classXMM               // 128-bit vectors, fp128 and the bytes of an x86_fp80
	classYMM
	classABCD // the general registers that have a second byte with a name, for inline assembly

	// The rest exist only with AVX-512.
	classZMM
	// Each of these has all 32 vector registers. An instruction without an EVEX form confines its operands.
	classAnyScalar
	classAnyXMM
	classAnyYMM
	classAnyZMM
	classMask // a vector of i1, with garbage in the bits beyond its lanes
)

const (
	align8  ir.Align = 3
	align16 ir.Align = 4
)

var (
	// rbp, r12 and r13 come last because addresses based on them take a byte more.
	generalOrder   = []mir.PReg{rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11, rbx, r14, r15, r12, r13, rbp}
	anyVectorOrder = []mir.PReg{
		16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32, 33, 34, 35, 36, 37, 38, 39, 40, 41, 42, 43, 44, 45, 46, 47,
	}
	vectorOrder = anyVectorOrder[:16]
	maskOrder   = []mir.PReg{k0 + 1, k0 + 2, k0 + 3, k0 + 4, k0 + 5, k0 + 6, k0 + 7} // k0 cannot mask an instruction
)

// classes aligns no spill beyond 16 bytes, so allocation never forces the frame to be realigned.
var classes = [...]mir.ClassInfo{
	classGeneral:   {Bank: generalBank, Order: generalOrder, Size: 8, Align: align8},
	classScalar:    {Bank: vectorBank, Order: vectorOrder, Size: 8, Align: align8},
	classXMM:       {Bank: vectorBank, Order: vectorOrder, Size: 16, Align: align16},
	classYMM:       {Bank: vectorBank, Order: vectorOrder, Size: 32, Align: align16, CallsClobber: xmm6to15},
	classABCD:      {Bank: generalBank, Order: []mir.PReg{rax, rcx, rdx, rbx}, Size: 8, Align: align8},
	classZMM:       {Bank: vectorBank, Order: vectorOrder, Size: 64, Align: align16, CallsClobber: xmm6to15},
	classAnyScalar: {Bank: vectorBank, Order: anyVectorOrder, Size: 8, Align: align8},
	classAnyXMM:    {Bank: vectorBank, Order: anyVectorOrder, Size: 16, Align: align16},
	classAnyYMM:    {Bank: vectorBank, Order: anyVectorOrder, Size: 32, Align: align16, CallsClobber: xmm6to15},
	classAnyZMM:    {Bank: vectorBank, Order: anyVectorOrder, Size: 64, Align: align16, CallsClobber: xmm6to15},
	classMask:      {Bank: maskBank, Order: maskOrder, Size: 8, Align: align8},
}

// Allocation takes time for each register, so only a function with AVX-512 is told of them all.
var (
	machine     = mir.Machine{Classes: classes[:classZMM], Names: registerNames[:xmm16], Format: formatInstr}
	evexMachine = mir.Machine{Classes: classes[:], Names: registerNames[:], Format: formatInstr}
)

var registerNames = [...]string{
	"rax", "rcx", "rdx", "rbx", "rsp", "rbp", "rsi", "rdi", "r8", "r9", "r10", "r11", "r12", "r13", "r14", "r15",
	"xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8", "xmm9", "xmm10", "xmm11", "xmm12", "xmm13", "xmm14", "xmm15",
	"xmm16", "xmm17", "xmm18", "xmm19", "xmm20", "xmm21", "xmm22", "xmm23", "xmm24", "xmm25", "xmm26", "xmm27", "xmm28", "xmm29", "xmm30", "xmm31",
	"k0", "k1", "k2", "k3", "k4", "k5", "k6", "k7",
}

func dwarfNumber(r mir.PReg) mc.DwarfReg {
	const dwarfXMM16, dwarfK0 = 67, 118
	switch {
	case r < r8:
		return [...]mc.DwarfReg{rax: 0, rdx: 1, rcx: 2, rbx: 3, rsi: 4, rdi: 5, rbp: mc.DwarfRBP, rsp: mc.DwarfRSP}[r]
	case r < xmm0:
		return mc.DwarfReg(r)
	case r < xmm16:
		return mc.DwarfXMM0 + mc.DwarfReg(r-xmm0)
	case r < k0:
		return dwarfXMM16 + mc.DwarfReg(r-xmm16)
	}
	return dwarfK0 + mc.DwarfReg(r-k0)
}

// Machine describes the registers to allocate.
func (g *generator) Machine() *mir.Machine {
	return either(g.evex, &evexMachine, &machine)
}

// everyRegister returns the registers that the function has, which are all that a call can clobber.
func (g *generator) everyRegister() mir.RegSet {
	return either(g.evex, allRegs, allRegs&^evexRegs)
}

// Class returns the registers that hold a legal type.
func (g *generator) Class(t ir.Type) mir.Class {
	if isGeneral(t) {
		return classGeneral
	}
	class := vectorClass(t.TotalBits())
	switch {
	case t == maskType:
		return classMask
	case !g.evex || !g.Optimize:
		return class
	case class == classZMM:
		return classAnyZMM
	case g.has(featureAVX512VL):
		return class + classAnyScalar - classScalar
	}
	return class
}

func vectorClass(bits int) mir.Class {
	switch {
	case bits <= 64:
		return classScalar
	case bits <= 128:
		return classXMM
	case bits <= 256:
		return classYMM
	}
	return classZMM
}

func isGeneral(t ir.Type) bool { return t.IsInt() && !t.IsVector() }

// maskMove returns the instruction that moves the whole of a mask register.
func (g *generator) maskMove() mir.Opcode { return either(g.has(featureAVX512BW), opKmovq, opKmovw) }
