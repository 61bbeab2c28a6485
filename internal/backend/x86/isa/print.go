package isa

import (
	"encoding/hex"
	"math/bits"

	"github.com/gollc/gollc/internal/mc"
)

// printer writes the parts of one instruction.
type printer struct {
	intel bool
	mode  Mode
	names mc.Names
}

// AppendText appends an instruction as assembly, from its indentation to before the line's end.
func (s Set) AppendText(out []byte, in *mc.Inst, names mc.Names) []byte {
	p, r, count := printer{s.Intel, Mode(in.Mode), names}, &rows[in.Op], int(in.Count)
	if r.has(asbyte) {
		return hex.AppendEncode(append(out, "\t.byte\t0x"...), []byte{r.forms[0].opcode})
	}
	out = p.appendMnemonic(append(out, '\t'), r, in)
	for n := range count {
		if n == 0 {
			out = append(out, '\t')
		} else {
			out = append(out, ',', ' ')
		}
		i := n
		if !p.intel {
			i = count - 1 - n
			out = appendIf(out, r.has(indirect), '*')
		}
		if p.mode&evexModes == 0 {
			out = p.appendOperand(out, &in.Operands[i])
		} else {
			out = p.appendDecorated(out, in, i)
		}
	}
	return out
}

// prefixNames is in the order of the bits of a Mode, from Lock on.
var prefixNames = [...]string{"lock ", "rep ", "repne ", "notrack ", "", "{vex} ", "{vex3} ", "{evex} "}

func (p *printer) appendMnemonic(out []byte, r *row, in *mc.Inst) []byte {
	for prefixes := uint8(p.mode &^ Twin / Lock); prefixes != 0; prefixes &= prefixes - 1 {
		out = append(out, prefixNames[bits.TrailingZeros8(prefixes)]...)
	}
	out = appendIf(out, p.mode&Twin != 0, 'v')
	if p.intel {
		out = append(out, r.intel...)
	} else {
		out = append(out, r.name...)
	}
	if r.has(conditional) {
		out = append(out, condNames[p.mode.cond()]...)
	}
	if !p.intel && r.has(sized|xy) && needsSuffix(r, in) {
		out = append(out, suffixes[bits.TrailingZeros8(uint8(p.mode.Width()))])
	}
	return out
}

// suffixes has a letter for each width.
const suffixes = "bwlqxyz"

// needsSuffix reports false for the vector instructions whose operands tell their width.
func needsSuffix(r *row, in *mc.Inst) bool {
	result := in.Operands[0].Reg
	if r.has(sized) {
		return result < XMM0 || in.Operands[in.Count-1].Kind == mc.Memory
	}
	input, inSSE := &in.Operands[1], Mode(in.Mode)&Twin == 0 && r.name[0] != 'v'
	return input.Kind == mc.Memory && broadcastOf(input) == 0 && result < ymm0 && !inSSE
}

var roundingNames = [...]string{ToNearest: "rn-sae", Down: "rd-sae", Up: "ru-sae", ToZero: "rz-sae", Quietly: "sae"}

// appendDecorated appends an operand with what EVEX writes beside it: the mask goes with the result,
// and the rounding with the last vector register.
func (p *printer) appendDecorated(out []byte, in *mc.Inst, i int) []byte {
	rounds := p.mode.rounding() != AsUsual && in.Operands[i].Reg >= XMM0 && (i+1 == int(in.Count) || in.Operands[i+1].Reg < XMM0)
	rounding := roundingNames[p.mode.rounding()]
	if rounds && !p.intel {
		out = append(append(append(out, '{'), rounding...), "}, "...)
	}
	out = p.appendOperand(out, &in.Operands[i])
	if i == 0 && p.mode.mask() != 0 {
		out = append(p.appendRegister(append(out, " {"...), K0+mc.Reg(p.mode.mask())), '}')
	}
	if i == 0 && p.mode&Zeroing != 0 {
		out = append(out, " {z}"...)
	}
	if rounds && p.intel {
		out = append(append(append(out, ", {"...), rounding...), '}')
	}
	return out
}

func (p *printer) appendRegister(out []byte, r mc.Reg) []byte {
	return AppendRegister(appendIf(out, !p.intel, '%'), r)
}

var sizeNames = [...]string{w8: "byte", w16: "word", w32: "dword", w64: "qword", w80: "tbyte", w128: "xmmword", w256: "ymmword", w512: "zmmword"}

func (p *printer) appendOperand(out []byte, o *mc.Operand) []byte {
	switch {
	case o.Kind == mc.Register:
		return p.appendRegister(out, o.Reg)
	case o.Kind == mc.Memory:
		// Assemblers disagree on the size of a gather's memory.
		if p.intel && sizeOf(o) != 0 && o.Index < XMM0 {
			out = append(append(out, sizeNames[sizeOf(o)]...), " ptr "...)
		}
		out = p.appendAddress(out, o)
		if broadcastOf(o) != 0 {
			out = append(mc.AppendUint(append(out, "{1to"...), uint64(broadcastOf(o))), '}')
		}
		return out
	case o.Detail == isTarget:
	case !p.intel:
		out = append(out, '$')
	case !o.IsNumber():
		out = append(out, "offset "...)
	}
	return p.appendValue(out, o)
}

// AppendOperand appends one operand, as inline assembly wants it.
func (s Set) AppendOperand(out []byte, o mc.Operand, names mc.Names) []byte {
	p := printer{intel: s.Intel, names: names}
	return p.appendOperand(out, &o)
}

func (p *printer) appendValue(out []byte, o *mc.Operand) []byte {
	if o.IsNumber() {
		return mc.AppendInt(out, o.Offset)
	}
	return p.names.AppendExpr(out, o.Expr)
}

func (p *printer) appendAddress(out []byte, o *mc.Operand) []byte {
	if segment := segmentOf(o); segment != NoReg {
		out = append(p.appendRegister(out, segment), ':')
	}
	if p.intel {
		return append(p.appendSum(append(out, '['), o), ']')
	}
	if o.Reg|o.Index == NoReg {
		return p.appendValue(out, o)
	}
	if o.Offset != 0 || !o.IsNumber() {
		out = p.appendValue(out, o)
	}
	out = append(out, '(')
	if o.Reg != NoReg {
		out = p.appendRegister(out, o.Reg)
	}
	if o.Index != NoReg {
		out = p.appendRegister(append(out, ','), o.Index)
		if shiftOf(o) != 0 {
			out = append(out, ',', '0'+1<<shiftOf(o))
		}
	}
	return append(out, ')')
}

// appendSum appends what is between the brackets of an address in Intel's syntax.
func (p *printer) appendSum(out []byte, o *mc.Operand) []byte {
	if o.Reg != NoReg {
		out = AppendRegister(out, o.Reg)
	}
	if o.Index != NoReg {
		if o.Reg != NoReg {
			out = append(out, " + "...)
		}
		if shiftOf(o) != 0 || o.Reg == NoReg {
			out = append(out, '0'+1<<shiftOf(o), '*')
		}
		out = AppendRegister(out, o.Index)
	}
	switch {
	case o.Reg|o.Index == NoReg:
		return p.appendValue(out, o)
	case o.IsNumber() && o.Offset < 0:
		return mc.AppendInt(append(out, " - "...), -o.Offset)
	case !o.IsNumber() || o.Offset != 0:
		return p.appendValue(append(out, " + "...), o)
	}
	return out
}
