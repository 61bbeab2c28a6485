package text

import (
	"strings"

	"github.com/gollc/gollc/internal/mc"
)

// intelWords are the operators, sizes and registers of Intel syntax, without the registers' numbers.
const intelWords = " and or xor not mod shl shr eq ne lt le gt ge offset ptr short near far flat size length type " +
	"byte word dword fword qword mmword tbyte oword xmmword ymmword zmmword " +
	"al cl dl bl ah ch dh bh spl bpl sil dil ax cx dx bx sp bp si di ip " +
	"eax ecx edx ebx esp ebp esi edi eip eiz rax rcx rdx rbx rsp rbp rsi rdi rip riz r rb rw rd " +
	"cs ds es fs gs ss fs_base gs_base st mm xmm ymm zmm tmm k cr dr db bnd ssp " +
	"flags eflags rflags dirflag fpsw fpcw fpsr fpcr mxcsr "

// Speak changes to Intel's syntax or to AT&T's, unless that is the syntax already.
func (s *Stream) Speak(intel bool) {
	switch {
	case intel == s.inIntel:
	case intel:
		s.Line(".intel_syntax noprefix")
	default:
		s.Line(".att_syntax")
	}
	s.inIntel = intel
}

// confusesIntel reports whether Intel syntax might take a symbol for something else, so that a line
// that names it must be in AT&T's.
func (s *Stream) confusesIntel(symbol mc.Symbol) bool {
	if symbol == mc.NoSymbol || symbol.Stem() != mc.Named {
		return false
	}
	withoutDigits := func(r rune) rune {
		if '0' <= r && r <= '9' {
			return -1
		}
		return r
	}
	name := s.scope.Name(symbol)
	return mc.Quote(name) != name || strings.Contains(intelWords, " "+strings.Map(withoutDigits, strings.ToLower(name))+" ")
}

func (s *Stream) intelInst(in *mc.Inst) {
	for i := range in.Count {
		if s.confusesIntel(in.Operands[i].Symbol) {
			s.Speak(false)
			s.Inst(in)
			s.Speak(true)
			return
		}
	}
	s.Buf = append(s.intel.AppendText(s.Buf, in, s.scope), '\n')
}
