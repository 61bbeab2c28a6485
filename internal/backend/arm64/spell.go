package arm64

import (
	"math"
	"strconv"

	"github.com/gollc/gollc/internal/backend/asm"
	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
)

var (
	viewSuffixes = [...]string{
		view8B: ".8b", view16B: ".16b", view4H: ".4h", view8H: ".8h", view2S: ".2s", view4S: ".4s", view1D: ".1d",
		view2D: ".2d", view1Q: ".1q", laneB: ".b", laneH: ".h", laneS: ".s", laneD: ".d",
	}
	modifierNames = [...]string{
		lsl: ", lsl", lsr: ", lsr", asr: ", asr", ror: ", ror",
		uxtb: ", uxtb", uxth: ", uxth", uxtw: ", uxtw", sxtb: ", sxtb", sxth: ", sxth", sxtw: ", sxtw",
	}
)

func (p *printer) register(r mir.PReg, v view) *asm.Writer {
	switch {
	case r == sp:
		return p.Str("sp")
	case r == zr:
		return p.Str(either(v == viewW, "wzr", "xzr"))
	case v <= viewQ:
		return p.Byte(" wxbhsdq"[v]).Uint(uint64(r % v0))
	}
	return p.Byte('v').Uint(uint64(r - v0)).Str(viewSuffixes[v])
}

func (p *printer) operand(o mir.Operand) *asm.Writer {
	switch o.Kind {
	case mir.KindImm:
		return p.immediate(o)
	case mir.KindLeaf:
		return p.Address(o, "")
	}
	s := spelling(o.Imm)
	switch {
	case s <= spelling(view1Q):
		return p.register(o.Phys, s.view())
	case s.view() == viewIndirect:
		p.Byte('[')
		return p.register(o.Phys, viewX).Byte(']')
	case s&opensList != 0:
		p.Str("{ ")
	}
	w := p.register(o.Phys, s.view())
	if s&closesList != 0 {
		w.Str(" }")
	}
	switch m := s.modifier(); {
	case s.view() >= laneB && (s&inList == 0 || s&closesList != 0):
		w.Byte('[').Int(int64(s.number())).Byte(']')
	case m != unmodified && s.number() != 0:
		w.Str(modifierNames[m]).Str(" #").Int(int64(s.number()))
	case m >= uxtb:
		w.Str(modifierNames[m])
	}
	return w
}

func (p *printer) immediate(o mir.Operand) *asm.Writer {
	switch notation(o.ID) {
	case inHex:
		return p.Byte('#').Hex(uint64(o.Imm))
	case asAddend:
		if o.Imm > 0xfff {
			return p.Byte('#').Int(o.Imm >> 12).Str(", lsl #12")
		}
	case asFloat:
		p.Buf = strconv.AppendFloat(append(p.Buf, '#'), math.Float64frombits(uint64(o.Imm)), 'f', either(o.Imm == 0, 1, 8), 64)
		return &p.Writer
	case asCondition:
		return p.Str(condNames[o.Imm])
	case asWord:
		p.Buf = appendPacked(p.Buf, uint64(o.Imm))
		return &p.Writer
	case asText:
		return p.Str(p.Func.DAG.Text(ir.Value(o.Imm)))
	case asLeftShift:
		p.Str("lsl ")
	case asOnesShift:
		p.Str("msl ")
	}
	return p.Byte('#').Int(o.Imm)
}

// constant prints the instructions that make a value from nothing, or from the frame.
func (p *printer) constant(op mir.Opcode, o []mir.Operand) {
	result := o[0].Phys
	switch op {
	case opInteger:
		p.integer(result, uint64(o[1].Imm))
	case opFloatBits:
		p.integer(scratch, uint64(o[1].Imm))
		p.op("fmov").operand(o[0]).Str(either(viewOfOperand(o[0]) == viewD, ", x16", ", w16")).End()
	case opPoolLoad:
		p.page(scratch, o[1])
		p.op("ldr").operand(o[0]).Str(", [x16, ")
		p.pageOffset(o[1]).Byte(']').End()
	case opPage:
		p.page(result, o[1])
	case opTableAddress:
		p.localAddress(result, o[1])
	default:
		if o[1].Kind == mir.KindLeaf {
			p.symbolAddress(result, o[1])
			return
		}
		base, offset := p.locate(o[1])
		if len(o) > 2 {
			offset += o[2].Imm
		}
		p.add(result, base, offset)
	}
}

func (p *printer) integer(r mir.PReg, x uint64) {
	plan := planConstant(x)
	v := either(plan.width == 32, viewW, viewX)
	p.op("mov").register(r, v).Str(", #").Int(ir.SignExtend(plan.start, plan.width)).End()
	for i := range 4 {
		if halfword(plan.start^x, i) == 0 {
			continue
		}
		if p.op("movk").register(r, v).Str(", #").Uint(halfword(x, i)); i > 0 {
			p.Str(", lsl #").Int(int64(16 * i))
		}
		p.End()
	}
}

// add prints to = from + offset for any offset, where either register may be sp. For the largest
// offsets it needs x16, or x17 if x16 is from.
func (p *printer) add(to, from mir.PReg, offset int64) {
	mnemonic, size := either(offset < 0, "sub", "add"), max(offset, -offset)
	line := func(mnemonic string) *asm.Writer {
		p.op(mnemonic).register(to, viewX).Comma()
		return p.register(from, viewX)
	}
	switch {
	case offset == 0 && to != from:
		line("mov").End()
	case uint64(size)>>24 != 0:
		spare := either(from == scratch, scratch2, scratch)
		p.integer(spare, uint64(size))
		line(mnemonic).Comma()
		p.register(spare, viewX).End()
	default:
		for _, part := range [...]int64{size &^ 0xfff, size & 0xfff} {
			if part != 0 {
				line(mnemonic).Comma()
				p.immediate(immediate(part, asAddend)).End()
				from = to
			}
		}
	}
}

func (p *printer) page(r mir.PReg, symbol mir.Operand) {
	p.op("adrp").register(r, viewX).Comma()
	p.Address(symbol, either(p.gen.darwin, "@PAGE", "")).End()
}

func (p *printer) pageOffset(symbol mir.Operand) *asm.Writer {
	if p.gen.darwin {
		return p.Address(symbol, "@PAGEOFF")
	}
	p.Str(":lo12:")
	return p.Address(symbol, "")
}

func (p *printer) localAddress(r mir.PReg, symbol mir.Operand) {
	p.page(r, symbol)
	p.op("add").register(r, viewX).Comma()
	p.register(r, viewX).Comma()
	p.pageOffset(symbol).End()
}

func (p *printer) loadFromGOT(r mir.PReg, symbol mir.Operand) {
	darwin := p.gen.darwin
	p.op("adrp").register(r, viewX).Comma().Str(either(darwin, "", ":got:"))
	p.Address(symbol, either(darwin, "@GOTPAGE", "")).End()
	p.op("ldr").register(r, viewX).Str(", [")
	p.register(r, viewX).Comma().Str(either(darwin, "", ":got_lo12:"))
	p.Address(symbol, either(darwin, "@GOTPAGEOFF", "")).Byte(']').End()
}

func (p *printer) symbolAddress(r mir.PReg, symbol mir.Operand) {
	dag := p.Func.DAG
	local := p.IsLocalLeaf(dag, symbol.Value())
	var rest int64 // the offset that no relocation can carry
	if dag.Op(symbol.Value()) == ir.OpGlobal {
		if global, offset := dag.GlobalRef(symbol.Value()); !local || !p.gen.holds(global, int64(offset)) {
			rest, symbol.Imm = int64(offset), -int64(offset)
		}
	}
	if local {
		p.localAddress(r, symbol)
	} else {
		p.loadFromGOT(r, symbol)
	}
	p.add(r, r, rest)
}

func (p *printer) loadOrStore(in *mir.Instr, o []mir.Operand) {
	a, stem := access(in.Aux), either(in.Op == opLoad, "ldr", "str")
	base, offset := p.locate(o[1])
	if o[2].Kind == mir.KindImm {
		p.transfer(stem, a, o[0], base, offset+o[2].Imm)
		return
	}
	p.beginTransfer(stem, a, o[0], base).Comma()
	if o[2].Kind == mir.KindLeaf {
		p.pageOffset(o[2])
	} else {
		p.operand(o[2])
	}
	p.Byte(']').End()
}

// beginTransfer prints a load or store up to its base register.
func (p *printer) beginTransfer(stem string, a access, data mir.Operand, base mir.PReg) *asm.Writer {
	p.size += instructionSize
	p.Byte('\t')
	switch {
	case data.Kind == mir.KindImm:
		p.Str(either(stem == "ldr", "prfm", "prfum"))
	case isVectorReg(data.Phys) || a.size() == 8:
		p.Str(stem)
	case a&signExtends != 0 && (a.size() < 4 || viewOfOperand(data) == viewX):
		p.Str(stem).Byte('s').Byte("bhw"[a.shift()])
	default:
		p.Str(stem).Str(sizeSuffix(a.size()))
	}
	p.Byte('\t')
	p.operand(data).Str(", [")
	return p.register(base, viewX)
}

// transfer prints an ldr or str at any offset, going through x16 if it is out of reach.
func (p *printer) transfer(stem string, a access, data mir.Operand, base mir.PReg, offset int64) {
	if !a.reaches(offset) {
		low := either(a.reaches(offset&0xfff), offset&0xfff, 0)
		p.add(scratch, base, offset-low)
		base, offset = scratch, low
	}
	if !a.isScaled(offset) && a&(preIndexed|postIndexed) == 0 {
		stem = either(stem == "ldr", "ldur", "stur")
	}
	p.beginTransfer(stem, a, data, base)
	p.endTransfer(a, offset)
}

func (p *printer) endTransfer(a access, offset int64) {
	switch {
	case a&postIndexed != 0:
		p.Str("], #").Int(offset)
	case a&preIndexed != 0:
		p.Str(", #").Int(offset).Str("]!")
	case offset != 0:
		p.Str(", #").Int(offset).Byte(']')
	default:
		p.Byte(']')
	}
	p.End()
}

// transferPair prints an ldp or stp at any offset. Only the frame has offsets that are out of reach.
func (p *printer) transferPair(store bool, a access, low, high mir.Operand, base mir.PReg, offset int64) {
	if !a.pairReaches(offset) {
		p.add(scratch, base, offset)
		base, offset = scratch, 0
	}
	mnemonic := "stp"
	if !store {
		mnemonic = either(a&signExtends != 0 && a.size() == 4 && viewOfOperand(low) == viewX, "ldpsw", "ldp")
	}
	p.op(mnemonic).operand(low).Comma()
	p.operand(high).Str(", [")
	p.register(base, viewX)
	p.endTransfer(a, offset)
}
