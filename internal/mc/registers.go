package mc

import (
	"slices"
	"strconv"
	"strings"

	"github.com/gollc/gollc/internal/triple"
)

// The DWARF numbers of the registers that unwind tables treat apart.
const (
	DwarfRBP  DwarfReg = 6
	DwarfRSP  DwarfReg = 7
	DwarfRIP  DwarfReg = 16
	DwarfXMM0 DwarfReg = 17

	DwarfFP DwarfReg = 29
	DwarfLR DwarfReg = 30
	DwarfSP DwarfReg = 31
	DwarfV0 DwarfReg = 64
)

var x86Registers = [...]string{
	"rax", "rdx", "rcx", "rbx", "rsi", "rdi", "rbp", "rsp", "r8", "r9", "r10", "r11", "r12", "r13", "r14", "r15", "rip",
}

// EntryCFA returns the rule for the CFA at the start of a function.
func (d *Dialect) EntryCFA() UnwindStep {
	if d.Arch == triple.AArch64 {
		return UnwindStep{Kind: SetCFA, Reg: DwarfSP}
	}
	return UnwindStep{Kind: SetCFA, Reg: DwarfRSP, Offset: 8}
}

// AppendDwarfReg appends a register as a CFI directive names it. On x86-64, prefix goes before a name.
func (d *Dialect) AppendDwarfReg(out []byte, r DwarfReg, prefix string) []byte {
	switch arm := d.Arch == triple.AArch64; {
	case arm && r == DwarfSP:
		return append(out, "wsp"...)
	case arm && r < DwarfSP:
		out = append(out, 'w')
	case arm && DwarfV0 <= r && r < DwarfV0+32:
		out, r = append(out, 'b'), r-DwarfV0
	case !arm && r < DwarfXMM0:
		return append(append(out, prefix...), x86Registers[r]...)
	case !arm && r < DwarfXMM0+16:
		out, r = append(append(out, prefix...), "xmm"...), r-DwarfXMM0
	}
	return AppendUint(out, uint64(r))
}

// DwarfRegNamed returns the register that has a view of this name, which is in lower case.
func (d *Dialect) DwarfRegNamed(name string) (DwarfReg, bool) {
	stem := strings.TrimRight(name, "0123456789")
	n, err := strconv.ParseUint(name[len(stem):], 10, 5)
	switch {
	case d.Arch != triple.AArch64 && stem == "xmm":
		return DwarfXMM0 + DwarfReg(n), err == nil && n < 16
	case d.Arch != triple.AArch64:
		i := slices.Index(x86Registers[:], name)
		return DwarfReg(i), i >= 0
	case stem == "x" || stem == "w":
		return DwarfReg(n), err == nil
	case len(stem) == 1 && strings.Contains("bhsdqv", stem):
		return DwarfV0 + DwarfReg(n), err == nil
	}
	i := slices.Index([]string{"fp", "lr", "sp"}, strings.TrimPrefix(name, "w"))
	return DwarfFP + DwarfReg(i), i >= 0
}
