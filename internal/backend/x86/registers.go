package x86

import (
	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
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

	// basePointer reaches the locals of a frame that is both realigned and dynamic. It is not rbx,
	// which cmpxchg16b and cpuid need.
	basePointer = r15
)

const (
	generalRegs mir.RegSet = 0xffff &^ (1 << rsp)
	vectorRegs  mir.RegSet = 0xffff << xmm0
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
		classGeneral: {Bank: 0, Order: generalOrder, Size: 8, Align: align8},
		classScalar:  {Bank: 1, Order: vectorOrder, Size: 8, Align: align8},
		classXMM:     {Bank: 1, Order: vectorOrder, Size: 16, Align: align16},
		classYMM:     {Bank: 1, Order: vectorOrder, Size: 32, Align: align16},
		classABCD:    {Bank: 0, Order: []mir.PReg{rax, rcx, rdx, rbx}, Size: 8, Align: align8},
	},
	Names:      names64[:],
	OpcodeName: opcodeName,
}

var (
	names8  = [...]string{"al", "cl", "dl", "bl", "spl", "bpl", "sil", "dil", "r8b", "r9b", "r10b", "r11b", "r12b", "r13b", "r14b", "r15b"}
	names16 = [...]string{"ax", "cx", "dx", "bx", "sp", "bp", "si", "di", "r8w", "r9w", "r10w", "r11w", "r12w", "r13w", "r14w", "r15w"}
	names32 = [...]string{"eax", "ecx", "edx", "ebx", "esp", "ebp", "esi", "edi", "r8d", "r9d", "r10d", "r11d", "r12d", "r13d", "r14d", "r15d"}
	names64 = [...]string{
		"rax", "rcx", "rdx", "rbx", "rsp", "rbp", "rsi", "rdi", "r8", "r9", "r10", "r11", "r12", "r13", "r14", "r15",
		"xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7",
		"xmm8", "xmm9", "xmm10", "xmm11", "xmm12", "xmm13", "xmm14", "xmm15",
	}
	names256 = [...]string{
		"ymm0", "ymm1", "ymm2", "ymm3", "ymm4", "ymm5", "ymm6", "ymm7",
		"ymm8", "ymm9", "ymm10", "ymm11", "ymm12", "ymm13", "ymm14", "ymm15",
	}
)

func registerName(r mir.PReg, w width) string {
	switch {
	case r >= xmm0 && w == w256:
		return names256[r-xmm0]
	case r >= xmm0 || w >= w64:
		return names64[r]
	case w == w32:
		return names32[r]
	case w == w16:
		return names16[r]
	}
	return names8[r]
}

// Machine describes the registers to allocate.
func (g *generator) Machine() *mir.Machine { return &machine }

// Class returns the registers that hold a legal type.
func (g *generator) Class(t ir.Type) mir.Class {
	switch bits := t.TotalBits(); {
	case isGeneral(t):
		return classGeneral
	case bits <= 64:
		return classScalar
	case bits <= 128:
		return classXMM
	}
	return classYMM
}

func isGeneral(t ir.Type) bool { return t.IsInt() && !t.IsVector() }
