package asm

import "strings"

// intelWords are the operators, sizes and registers of Intel syntax, without the registers' numbers.
const intelWords = " and or xor not mod shl shr eq ne lt le gt ge offset ptr short near far flat size length type " +
	"byte word dword fword qword mmword tbyte oword xmmword ymmword zmmword " +
	"al cl dl bl ah ch dh bh spl bpl sil dil ax cx dx bx sp bp si di ip " +
	"eax ecx edx ebx esp ebp esi edi eip eiz rax rcx rdx rbx rsp rbp rsi rdi rip riz r rb rw rd " +
	"cs ds es fs gs ss fs_base gs_base st mm xmm ymm zmm tmm k cr dr db bnd ssp " +
	"flags eflags rflags dirflag fpsw fpcw fpsr fpcr mxcsr "

// ConfusesIntel reports whether Intel syntax might take a symbol for something else, so that a line
// that names it must be in AT&T's.
func ConfusesIntel(symbol string) bool {
	withoutDigits := func(r rune) rune {
		if '0' <= r && r <= '9' {
			return -1
		}
		return r
	}
	return symbol[0] == '"' || strings.Contains(intelWords, " "+strings.Map(withoutDigits, strings.ToLower(symbol))+" ")
}

// inAnySyntax writes a line that names a symbol.
func (e *emitter) inAnySyntax(symbol string, write func()) {
	if e.IntelSyntax && ConfusesIntel(symbol) {
		e.Line(".att_syntax")
		defer e.Line(".intel_syntax noprefix")
	}
	write()
}
