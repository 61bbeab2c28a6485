package x86

import (
	"github.com/gollc/gollc/internal/backend/asm"
	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
)

// operand is an operand as it is printed, in either syntax.
type operand struct {
	kind        operandKind
	width       width // 0 leaves it to the instruction's row
	base, index mir.PReg
	scale       uint8 // 0 if there is no index
	segment     segment
	reloc       reloc
	symbolKind  mir.Kind // KindNone if there is no symbol
	symbol      uint32
	value       int64 // the immediate or displacement
}

type operandKind uint8

const (
	kindRegister operandKind = iota + 1 // base
	kindImmediate
	kindMemory
)

const noReg = ^mir.PReg(0)

func register(r mir.PReg) operand { return operand{kind: kindRegister, base: r} }
func immediate(x int64) operand   { return operand{kind: kindImmediate, value: x} }

func memory(base mir.PReg, displacement int64) operand {
	return operand{kind: kindMemory, base: base, value: displacement}
}

// symbolic returns an immediate or address that is a KindLeaf, KindPool or KindTable.
func symbolic(kind operandKind, o mir.Operand, r reloc) operand {
	return operand{kind: kind, base: noReg, reloc: r, symbolKind: o.Kind, symbol: o.ID, value: o.Imm}
}

func (o operand) indexed(index mir.PReg, scale uint8) operand {
	o.index, o.scale = index, scale
	return o
}

func (o operand) isNumber(x int64) bool { return o == immediate(x) }

// uses reports whether o depends on a register.
func (o *operand) uses(r mir.PReg) bool {
	return o.kind != kindImmediate && o.kind != 0 && (o.base == r || o.scale != 0 && o.index == r)
}

// put prints one machine instruction, whose operands are in Intel's order.
func (p *printer) put(op mir.Opcode, w width, operands ...operand) { p.putWith(op, "", w, operands...) }

// putWith is put for a mnemonic with a suffix, such as a condition.
func (p *printer) putWith(op mir.Opcode, suffix string, w width, operands ...operand) {
	row := &instructions[op]
	p.flags.follow(op, w, operands)
	vex := p.vex && row.has(sse)
	// The VEX form has its first input as an operand of its own.
	extra := int(bit(vex && row.has(overwrites|merges)))
	for i := range operands {
		o, place := &operands[i], &row.places[max(i-extra, 0)]
		switch {
		case o.width != 0:
		case o.kind == kindRegister:
			o.width = place.register.within(w)
		case op != opLea:
			o.width = place.memory.within(w)
		}
	}
	if p.intel && p.confusesIntel(operands) {
		p.speak(false)
		defer p.speak(true)
	}
	p.Byte('\t').Str(p.prefix)
	p.prefix = ""
	if vex {
		p.Byte('v')
	}
	if p.intel {
		p.Str(row.intelName).Str(suffix)
	} else if p.Str(row.name).Str(suffix); row.has(sized) && (!row.has(sse) || operands[len(operands)-1].kind == kindMemory) {
		p.Byte(".bw.l...q"[w])
	}
	p.writeOperands(operands, op == opCallq || op == opJmpq)
}

func (p *printer) writeOperands(operands []operand, indirect bool) {
	for i := range operands {
		if i == 0 {
			p.Byte('\t')
		} else {
			p.Comma()
		}
		if p.intel {
			p.writeOperand(operands[i])
			continue
		}
		if indirect {
			p.Byte('*')
		}
		p.writeOperand(operands[len(operands)-1-i])
	}
	p.End()
}

// speak changes the syntax.
func (p *printer) speak(intel bool) {
	if p.intel != intel {
		p.intel = intel
		p.Line(either(intel, ".intel_syntax noprefix", ".att_syntax"))
	}
}

func (p *printer) writeRegister(name string) {
	if !p.intel {
		p.Byte('%')
	}
	p.Str(name)
}

var pointerNames = [...]string{
	w8: "byte ptr ", w16: "word ptr ", w32: "dword ptr ", w64: "qword ptr ", w80: "tbyte ptr ", w128: "xmmword ptr ", w256: "ymmword ptr ",
}

func (p *printer) writeOperand(o operand) {
	switch {
	case o.kind == kindRegister:
		p.writeRegister(registerName(o.base, o.width))
	case o.kind == kindMemory:
		if p.intel {
			p.Str(pointerNames[o.width])
		}
		p.writeAddress(o)
	case !p.intel:
		p.Byte('$')
		p.writeValue(&o)
	case o.symbolKind != mir.KindNone:
		p.Str("offset ")
		fallthrough
	default:
		p.writeValue(&o)
	}
}

// writeValue writes an operand's symbol and number.
func (p *printer) writeValue(o *operand) {
	if o.symbolKind == mir.KindNone {
		p.Int(o.value)
	} else {
		p.Address(mir.Operand{Kind: o.symbolKind, ID: o.symbol, Imm: o.value}, relocNames[o.reloc])
	}
}

var segmentNames = [...]string{segmentGS: "gs:", segmentFS: "fs:", segmentSS: "ss:"}

func (p *printer) writeAddress(o operand) {
	if o.base == noReg && o.scale == 1 {
		o.base, o.scale = o.index, 0
	}
	if o.segment != noSegment {
		p.writeRegister(segmentNames[o.segment])
	}
	base := ""
	if o.base != noReg {
		base = names64[o.base]
	} else if o.symbolKind != mir.KindNone && o.scale == 0 && o.reloc != relocTPOff {
		base = "rip"
	}
	if p.intel {
		p.writeIntelAddress(&o, base)
		return
	}
	if o.value != 0 || o.symbolKind != mir.KindNone || base == "" && o.scale == 0 {
		p.writeValue(&o)
	}
	if base == "" && o.scale == 0 {
		return
	}
	if p.Byte('('); base != "" {
		p.Byte('%').Str(base)
	}
	if o.scale != 0 {
		if p.Str(",%").Str(names64[o.index]); o.scale > 1 {
			p.Byte(',').Byte('0' + o.scale)
		}
	}
	p.Byte(')')
}

func (p *printer) writeIntelAddress(o *operand, base string) {
	p.Byte('[').Str(base)
	if o.scale != 0 {
		if base != "" {
			p.Str(" + ")
		}
		if o.scale > 1 {
			p.Byte('0' + o.scale).Byte('*')
		}
		p.Str(names64[o.index])
	}
	switch {
	case base == "" && o.scale == 0:
		p.writeValue(o)
	case o.symbolKind == mir.KindNone && o.value < 0:
		p.Str(" - ").Int(-o.value)
	case o.symbolKind != mir.KindNone || o.value != 0:
		p.Str(" + ")
		p.writeValue(o)
	}
	p.Byte(']')
}

// confusesIntel reports whether an operand names a symbol that Intel syntax would take for a
// register or an operator, so that its line must be in AT&T's.
func (p *printer) confusesIntel(operands []operand) bool {
	for _, o := range operands {
		if o.symbolKind == mir.KindLeaf && p.isIntelWord(o.symbol) {
			return true
		}
	}
	return false
}

// transfer prints a direct call or jump to a symbol.
func (p *printer) transfer(att, intel string, callee operand) {
	p.flags = flagState{}
	if p.intel && p.isIntelWord(callee.symbol) {
		p.speak(false)
		defer p.speak(true)
	}
	p.Op(either(p.intel, intel, att))
	p.writeValue(&callee)
	p.End()
}

func (p *printer) callRuntime(name string) {
	p.flags = flagState{}
	if p.Op(either(p.intel, "call", "callq")); p.Triple.IsDarwin() {
		p.Runtime(name).End()
	} else {
		p.Runtime(name).Str(relocNames[relocPLT]).End()
	}
}

func (p *printer) conditional(c cond) { p.Str("\tj").Str(condNames[c]).Byte('\t') }

func (p *printer) jumpIf(c cond, to mir.BlockID) {
	p.conditional(c)
	p.Label(to).End()
}

func (p *printer) jumpWithin(c cond, to asm.Temp) {
	p.conditional(c)
	p.Temp(to).End()
}

// jump goes to a block, unless it comes next.
func (p *printer) jump(to mir.BlockID) {
	if to != p.Next {
		p.Op("jmp")
		p.Label(to).End()
	}
}

// isIntelWord reports whether a leaf of the DAG is a global whose name is reserved in Intel syntax.
func (p *printer) isIntelWord(leaf uint32) bool {
	dag := p.Func.DAG
	if dag.Op(ir.Value(leaf)) != ir.OpGlobal {
		return false
	}
	global, _ := dag.GlobalRef(ir.Value(leaf))
	return asm.ConfusesIntel(p.Symbol(global))
}
