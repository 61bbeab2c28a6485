package x86

import (
	"fmt"
	"strings"

	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/backend/x86/isa"
	"github.com/gollc/gollc/internal/mc"
)

func opcodeName(op mir.Opcode) string {
	if op >= firstPseudo {
		return pseudoNames[op-firstPseudo]
	}
	return isa.Name(mc.Opcode(op))
}

func (c cond) String() string {
	if c >= condOrderedE {
		return [...]string{"e&np", "ne|p"}[c-condOrderedE]
	}
	return isa.CondName(uint8(c))
}

// formatInstr returns an instruction for a dump, given the text of each operand:
//
//	cmov.32 def v3=1, v1, v2 if l after cmp.64 v4, [v5+8+v6*4]
func formatInstr(in *mir.Instr, operands []mir.Operand, texts []string) string {
	if in.Op == opInlineAsm {
		return "asm " + strings.Join(texts, ", ")
	}
	s := shape(in.Aux)
	if at := s.address(); at >= 0 {
		index := ""
		if last := len(texts) - 1; s&indexed != 0 {
			index, texts = fmt.Sprintf("+%s*%d", texts[last], operands[last].Imm), texts[:last]
		}
		if base := operands[at]; base.Imm != 0 && base.Kind <= mir.KindPhys {
			texts[at] += fmt.Sprintf("%+d", base.Imm)
		}
		texts[at] = [...]string{"", "gs:", "fs:", "ss:"}[s.segment()] + "[" + texts[at] + index + either(s&broadcast != 0, "] everywhere", "]")
	}
	if s&masked != 0 {
		texts[len(texts)-1] = "{" + texts[len(texts)-1] + either(s&zeroing != 0, ", zero}", "}")
	}
	part := func(op mir.Opcode, w width, texts []string) string {
		name := opcodeName(op)
		if w != 0 {
			name += fmt.Sprint(".", w.bits())
		}
		return strings.TrimSpace(name + " " + strings.Join(texts, ", "))
	}
	switch text := [...]string{"", "lock ", "rep ", "notrack ", "addr32 "}[s.prefix()]; {
	case in.Op == opJ || s.test() == mir.Nop && (in.Op == opSet || in.Op == opCmov):
		return part(in.Op, s.width(), texts) + " if " + s.cond().String()
	case s.test() != mir.Nop && s.testWidth() != 0 || s.test() == opCompareX87:
		return part(in.Op, s.width(), texts[:s.testStart()]) + " if " + s.cond().String() + " after " + part(s.test(), s.testWidth(), texts[s.testStart():])
	case s.detail() != 0:
		return fmt.Sprintf("%s%s (%d)", text, part(in.Op, s.width(), texts), s.detail())
	default:
		return text + part(in.Op, s.width(), texts)
	}
}
