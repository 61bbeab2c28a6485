package x86

import (
	"github.com/gollc/gollc/internal/backend/asm"
	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
)

// printer turns allocated instructions into text.
type printer struct {
	*asm.Printer
	gen        *generator
	intel, vex bool
	frame      frame
	blocks     []blockState // by BlockID
	worklist   []mir.BlockID
	usesYMM    bool

	decoded         // the current instruction
	position int    // of the next instruction in its block
	prefix   string // for the next line
	flags    flagState
	dirty    bool // the upper half of some ymm register may be in use
}

// blockState is what holds at the start of a block.
type blockState struct {
	entrances  int // how many edges lead to it
	landingPad bool
	dirty      bool
	flags      flagState
}

// decoded is an instruction with its shape unpacked.
type decoded struct {
	shape    shape
	operands []mir.Operand
}

func (d *decoded) decode(f *mir.Func, in *mir.Instr) {
	d.operands = f.Operands(in)
	d.shape.unpack(in.Aux)
}

func (p *printer) function(out []byte, f *mir.Func) []byte {
	p.intel, p.vex, p.Func = p.IntelSyntax, p.gen.has(featureAVX), f
	p.layOutFrame()
	p.blocks = ir.Cleared(p.blocks, len(f.Blocks))
	for _, b := range f.Order {
		succs := f.Blocks[b].Succs
		for _, e := range succs {
			p.blocks[e.Block].entrances++
		}
		if len(succs) == 2 && f.Terminator(b).Flags&mir.Calls != 0 {
			p.blocks[succs[1].Block].landingPad = true
		}
	}
	p.findDirtyBlocks()
	return p.Print(out, f)
}

// BeginBlock marks the places where an indirect branch may land.
func (p *printer) BeginBlock() {
	state := &p.blocks[p.Block]
	p.position, p.flags, p.dirty = 0, state.flags, state.dirty
	entry := p.Block == 0 && !p.gen.Global.Attrs.Has(ir.AttrNoCFCheck)
	if p.gen.unit.tracksBranches && (entry || state.landingPad || p.Func.Blocks[p.Block].Taken != 0) {
		p.put(opEndbr64, w64)
	}
}

// remaining returns how many instructions follow the current one in its block.
func (p *printer) remaining() int { return len(p.Func.Code(p.Block)) - p.position }

// operand returns the i-th operand of the current instruction.
func (p *printer) operand(i int) operand { return p.operandOf(&p.decoded, i) }

func (p *printer) operandOf(in *decoded, i int) (result operand) {
	o, isAddress := &in.operands[i], i+1 == int(in.shape.address)
	switch o.Kind {
	case mir.KindReg, mir.KindPhys:
		if !isAddress {
			return register(o.Phys)
		}
		result = memory(o.Phys, o.Imm)
	case mir.KindImm:
		return immediate(o.Imm)
	case mir.KindSlot:
		result = p.slot(o.Slot(), o.Imm)
	case mir.KindNone:
		result = memory(noReg, o.Imm)
	default:
		if result = symbolic(kindImmediate, *o, in.shape.reloc); isAddress {
			result.kind = kindMemory
		}
	}
	if isAddress {
		result.segment = in.shape.segment
		if index := &in.operands[len(in.operands)-1]; in.shape.indexed {
			result.index, result.scale = index.Phys, uint8(index.Imm)
		}
	}
	return result
}

// mentions reports whether any operand of the current instruction is in r.
func (p *printer) mentions(r mir.PReg) bool { return p.mentionsFrom(0, r) }

func (p *printer) mentionsFrom(first int, r mir.PReg) bool {
	for _, o := range p.operands[first:] {
		if o.Kind == mir.KindReg && o.Phys == r {
			return true
		}
	}
	return false
}

// Instr prints one instruction.
func (p *printer) Instr(in *mir.Instr) {
	p.position++
	p.decode(p.Func, in)
	if p.usesYMM {
		p.trackUpperHalves(in)
	}
	switch in.Op {
	case mir.Nop, mir.Receive:
	case mir.Copy:
		p.shape = shape{}
		p.copy(mir.Class(in.Aux), p.operand(0), p.operand(1))
	case mir.Jump:
		p.jump(p.Succ(0))
	case mir.Unreachable:
		if p.Triple.IsDarwin() {
			p.put(opUd2, w64) // Mach-O cannot have a label at the very end of a function
		}
	case opInlineAsm:
		p.inlineAsm(in)
	default:
		switch {
		case p.shape.test != mir.Nop:
			p.tested(in.Op)
		case in.Op <= lastPseudo:
			p.pseudo(in.Op)
		default:
			p.ordinary(in.Op)
		}
	}
}

func (p *printer) copy(class mir.Class, to, from operand) {
	size := width(machine.Classes[class].Size)
	switch {
	case to == from:
	case class == classGeneral || class == classABCD:
		p.put(opMov, w64, to, from)
	case to.kind == from.kind:
		p.put(opMovaps, max(size, w128), to, from)
	default:
		p.put(vectorMove(size, align16), size, to, from)
	}
}

// plain prints a row from the operands that start at first.
func (p *printer) plain(op mir.Opcode, w width, first int) {
	row := &instructions[op]
	var buffer [5]operand
	operands, count := buffer[:0], row.numPlaces
	if count > 0 && p.operands[first].IsDef() && row.has(overwrites|merges) {
		result, input := p.operand(first), p.operand(first+1)
		switch {
		case row.has(merges):
			operands = p.mergeInto(operands, result, input)
		case p.vex && row.has(sse):
			operands = append(operands, result, input)
		default:
			operands = append(operands, result)
		}
		first, count = first+1+int(bit(row.has(overwrites))), count-1
	}
	for i := range count {
		operands = append(operands, p.operand(first+i))
	}
	p.put(op, w, operands...)
}

// mergeInto starts the operands of an instruction that keeps the other lanes of its result, and so
// would wait for whatever last wrote that register, unless it is the input or has just been cleared.
func (p *printer) mergeInto(operands []operand, result, input operand) []operand {
	source := result
	if inVector := input.kind == kindRegister && input.base >= xmm0; inVector && (p.vex || input == result) {
		source = input
	} else if p.gen.Optimize {
		p.fill(opXorps, w128, result)
	}
	if p.vex {
		return append(operands, result, source)
	}
	return append(operands, result)
}

// fill applies op to a vector register and itself.
func (p *printer) fill(op mir.Opcode, w width, r operand) {
	if p.vex {
		p.put(op, w, r, r, r)
	} else {
		p.put(op, w, r, r)
	}
}

// ordinary prints a row, in a shorter or freer form where there is one.
func (p *printer) ordinary(op mir.Opcode) {
	w := p.shape.width
	if p.shape.locked {
		p.prefix = "lock "
	}
	switch op {
	case opMov:
		p.move(w, p.operand(0), p.operand(1))
	case opAdd, opSub, opXor, opShl:
		p.arithmetic(op, w)
	case opBsf, opBsr:
		p.scan(op, w)
	case opMovsl:
		if p.operand(0) == register(rax) && p.operand(1) == register(rax) {
			op = opCltq
		}
		p.plain(op, w, 0)
	case opDiv:
		p.put(opXor, w32, register(rdx), register(rdx))
		p.plain(op, w, 0)
	case opIdiv:
		p.put(either(w == w64, opCqto, opCltd), w)
		p.plain(op, w, 0)
	case opRepmovsb:
		p.flags = flagState{}
		p.Line("rep movsb")
	case opVfmadd, opVfmsub, opVfnmadd, opVfnmsub, opVfmaddsub, opVfmsubadd:
		p.fusedMultiplyAdd(op, w)
	default:
		p.plain(op, w, 0)
	}
}

func (p *printer) move(w width, to, from operand) {
	if to.kind == kindRegister && from.isNumber(0) && !p.flagsWanted() {
		p.put(opXor, w32, to, to)
	} else {
		p.put(opMov, w, to, from)
	}
}

// arithmetic prints the operators that have special forms for some constants. An addition or a
// small shift may have its result in any register.
func (p *printer) arithmetic(op mir.Opcode, w width) {
	first := int(bit(p.operands[0].IsDef()))
	result, x, y := p.operand(0), p.operand(first), p.operand(first+1)
	if op == opAdd && result == y {
		x, y = y, x
	}
	switch {
	case result == x:
	case op == opShl && y.value == 1:
		p.put(opLea, w, result, memory(x.base, 0).indexed(x.base, 1))
		return
	case op == opShl:
		p.put(opLea, w, result, memory(noReg, 0).indexed(x.base, 1<<y.value))
		return
	case y.kind == kindImmediate:
		p.put(opLea, w, result, memory(x.base, y.value))
		return
	case y.kind == kindRegister:
		p.put(opLea, w, result, memory(x.base, 0).indexed(y.base, 1))
		return
	default:
		p.put(opMov, w, result, x)
	}
	switch {
	case op == opAdd && y.isNumber(1), op == opSub && y.isNumber(-1):
		p.put(opInc, w, result)
	case op == opAdd && y.isNumber(-1), op == opSub && y.isNumber(1):
		p.put(opDec, w, result)
	case op == opAdd && y.isNumber(128):
		p.put(opSub, w, result, immediate(-128))
	case op == opXor && y.isNumber(-1):
		p.put(opNot, w, result)
	case op == opShl && y.isNumber(1) && result.kind == kindRegister:
		p.put(opAdd, w, result, result)
	default:
		p.put(op, w, result, y)
	}
}

// scan prints bsf or bsr. With a rep prefix, newer processors run bsf as the faster tzcnt, which
// gives the same answers here.
func (p *printer) scan(op mir.Opcode, w width) {
	if op == opBsf {
		p.prefix = "rep "
	}
	p.put(op, w, p.operand(0), p.operand(2))
}

// fusedMultiplyAdd prints x*y + z in the order that overwrites the input in the result's register.
func (p *printer) fusedMultiplyAdd(op mir.Opcode, w width) {
	const order132, order213, order231 = 0, 1, 2
	result, x, y, z := p.operand(0), p.operand(1), p.operand(2), p.operand(3)
	if result == y {
		x, y = y, x
	}
	if result != x && result != z {
		p.put(opMovaps, max(w, w128), result, x)
		x = result
	}
	suffixes := &fmaSuffixes[p.shape.detail]
	switch {
	case result != x:
		p.putWith(op, suffixes[order231], w, result, x, y)
	case y.kind == kindMemory:
		p.putWith(op, suffixes[order132], w, result, z, y)
	default:
		p.putWith(op, suffixes[order213], w, result, y, z)
	}
}
