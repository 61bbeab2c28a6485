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

	// st0 is the top of the x87 stack, which only real instructions name.
	st0 = xmm0 + 40

	// basePointer reaches the locals of a frame that is both realigned and dynamic. It is not rbx,
	// which cmpxchg16b and cpuid need.
	basePointer = r15
)

const (
	generalRegs mir.RegSet = 0xffff &^ (1 << rsp)
	vectorRegs  mir.RegSet = 0xffff << xmm0
)

const (
	generalBank = iota
	vectorBank
)

const (
	// classGeneral holds every integer. An i1 fills its register with 0 or 1; the high half of an
	// i32's is garbage unless zeroesHighHalf says otherwise.
	classGeneral mir.Class = iota
	classScalar            // floats of up to 64 bits
	classXMM               // 128-bit vectors, fp128 and the bytes of an x86_fp80
	classYMM
	classABCD // the general registers that have a second byte with a name, for inline assembly
)

const (
	align8  ir.Align = 3
	align16 ir.Align = 4
)

var (
	// rbp, r12 and r13 come last because addresses based on them take a byte more.
	generalOrder = []mir.PReg{rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11, rbx, r14, r15, r12, r13, rbp}
	vectorOrder  = []mir.PReg{16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31}
)

// machine aligns no spill beyond 16 bytes, so allocation never forces the frame to be realigned.
var machine = mir.Machine{
	Classes: []mir.ClassInfo{
		classGeneral: {Bank: generalBank, Order: generalOrder, Size: 8, Align: align8},
		classScalar:  {Bank: vectorBank, Order: vectorOrder, Size: 8, Align: align8},
		classXMM:     {Bank: vectorBank, Order: vectorOrder, Size: 16, Align: align16},
		classYMM:     {Bank: vectorBank, Order: vectorOrder, Size: 32, Align: align16},
		classABCD:    {Bank: generalBank, Order: []mir.PReg{rax, rcx, rdx, rbx}, Size: 8, Align: align8},
	},
	Names:  registerNames[:],
	Format: formatInstr,
}

var registerNames = [...]string{
	"rax", "rcx", "rdx", "rbx", "rsp", "rbp", "rsi", "rdi", "r8", "r9", "r10", "r11", "r12", "r13", "r14", "r15",
	"xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7",
	"xmm8", "xmm9", "xmm10", "xmm11", "xmm12", "xmm13", "xmm14", "xmm15",
}

func dwarfNumber(r mir.PReg) mc.DwarfReg {
	switch {
	case r < r8:
		return [...]mc.DwarfReg{rax: 0, rdx: 1, rcx: 2, rbx: 3, rsi: 4, rdi: 5, rbp: mc.DwarfRBP, rsp: mc.DwarfRSP}[r]
	case r < xmm0:
		return mc.DwarfReg(r)
	}
	return mc.DwarfXMM0 + mc.DwarfReg(r-xmm0)
}

// Machine describes the registers to allocate.
func (g *generator) Machine() *mir.Machine { return &machine }

// Class returns the registers that hold a legal type.
func (g *generator) Class(t ir.Type) mir.Class {
	if isGeneral(t) {
		return classGeneral
	}
	return vectorClass(t.TotalBits())
}

func vectorClass(bits int) mir.Class {
	switch {
	case bits <= 64:
		return classScalar
	case bits <= 128:
		return classXMM
	}
	return classYMM
}

func isGeneral(t ir.Type) bool { return t.IsInt() && !t.IsVector() }
