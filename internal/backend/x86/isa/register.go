package isa

import (
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"github.com/gollc/gollc/internal/mc"
)

// The first register of each kind. The others follow in the order of their encodings.
const (
	NoReg mc.Reg = 0
	RIP   mc.Reg = 1
	AH    mc.Reg = 4
	ES    mc.Reg = 8
	AL    mc.Reg = 16
	AX    mc.Reg = 32
	EAX   mc.Reg = 48
	RAX   mc.Reg = 64
	cr0   mc.Reg = 80
	dr0   mc.Reg = 96
	ST0   mc.Reg = 112
	MM0   mc.Reg = 120
	K0    mc.Reg = 128
	XMM0  mc.Reg = 160
	ymm0  mc.Reg = 192
	zmm0  mc.Reg = 224

	SS, DS, FS, GS = ES + 2, ES + 3, ES + 4, ES + 5
)

// General returns the low bytes of the n-th general register.
func General(n uint8, size Size) mc.Reg {
	return AL + mc.Reg(bits.TrailingZeros8(uint8(size|w64))<<4) + mc.Reg(n)
}

// Vector returns the narrowest view of the n-th vector register that has so many bytes.
func Vector(n uint8, size Size) mc.Reg { return XMM0 + mc.Reg(size/w256)<<5 + mc.Reg(n) }

// registerKinds describes each group of eight registers.
var registerKinds = [32]struct {
	class class
	size  Size
	mask  byte // for the number that encodes it
}{
	{otherGeneral, w8, 7}, {segment, w16, 7},
	{otherGeneral, w8, 15}, {otherGeneral, w8, 15}, {otherGeneral, w16, 15}, {otherGeneral, w16, 15},
	{otherGeneral, w32, 15}, {otherGeneral, w32, 15}, {otherGeneral, w64, 15}, {otherGeneral, w64, 15},
	{control, w64, 15}, {control, w64, 15}, {debug, w64, 15}, {debug, w64, 15},
	{belowTop, w80, 7}, {mmx, w64, 7}, {mask, w64, 7},
	XMM0 / 8: {vector, w128, 31}, {vector, w128, 31}, {vector, w128, 31}, {vector, w128, 31},
	{vector, w256, 31}, {vector, w256, 31}, {vector, w256, 31}, {vector, w256, 31},
	{vector, w512, 31}, {vector, w512, 31}, {vector, w512, 31}, {vector, w512, 31},
}

// number returns what stands for a register in an encoding.
func number(r mc.Reg) byte { return byte(r) & registerKinds[r/8].mask }

func sizeOfRegister(r mc.Reg) Size { return registerKinds[r/8].size }

func classOfRegister(r mc.Reg) class {
	c := registerKinds[r/8].class
	if c&(otherGeneral|belowTop) != 0 && number(r) == 0 {
		return c >> 1
	}
	return c
}

// isUpperVector reports whether r is one of the vector registers that only EVEX can name.
func isUpperVector(r mc.Reg) bool { return r >= XMM0 && r&16 != 0 }

// needsREX reports whether r is one of the bytes whose numbers mean ah to bh without that prefix.
func needsREX(r mc.Reg) bool { return r&^3 == AL+4 }

func isHighByte(r mc.Reg) bool { return r&^3 == AH }

var registerNames = [cr0]string{
	RIP: "rip", AH: "ah", "ch", "dh", "bh", "es", "cs", "ss", "ds", "fs", "gs",
	AL: "al", "cl", "dl", "bl", "spl", "bpl", "sil", "dil", "r8b", "r9b", "r10b", "r11b", "r12b", "r13b", "r14b", "r15b",
	"ax", "cx", "dx", "bx", "sp", "bp", "si", "di", "r8w", "r9w", "r10w", "r11w", "r12w", "r13w", "r14w", "r15w",
	"eax", "ecx", "edx", "ebx", "esp", "ebp", "esi", "edi", "r8d", "r9d", "r10d", "r11d", "r12d", "r13d", "r14d", "r15d",
	"rax", "rcx", "rdx", "rbx", "rsp", "rbp", "rsi", "rdi", "r8", "r9", "r10", "r11", "r12", "r13", "r14", "r15",
}

// AppendRegister appends a register's name, without the % of AT&T's syntax.
func AppendRegister(out []byte, r mc.Reg) []byte {
	switch n := uint64(number(r)); {
	case r < cr0:
		return append(out, registerNames[r]...)
	case r >= XMM0:
		return mc.AppendUint(append(out, 'x'+byte(r-XMM0)/32, 'm', 'm'), n)
	case r < dr0:
		return mc.AppendUint(append(out, "cr"...), n)
	case r < ST0:
		return mc.AppendUint(append(out, "dr"...), n)
	case r < MM0:
		return append(out, 's', 't', '(', '0'+byte(n), ')')
	case r < K0:
		return mc.AppendUint(append(out, "mm"...), n)
	default:
		return mc.AppendUint(append(out, 'k'), n)
	}
}

// RegisterNamed returns the register with a name in lower case, or NoReg. A bare st is the top of the stack.
func RegisterNamed(name string) mc.Reg {
	if i := slices.Index(registerNames[:], name); i >= 0 {
		return mc.Reg(i)
	}
	stem := strings.TrimRight(name, "0123456789")
	kind := slices.Index([]string{"cr", "dr", "db", "mm", "k", "xmm", "ymm", "zmm"}, stem)
	first := [...]mc.Reg{NoReg, cr0, dr0, dr0, MM0, K0, XMM0, ymm0, zmm0}[1+kind]
	n, err := strconv.ParseUint(name[len(stem):], 10, 8)
	switch {
	case name == "st":
		return ST0
	case first == NoReg || err != nil || n > uint64(registerKinds[first/8].mask):
		return NoReg
	}
	return first + mc.Reg(n)
}
