package x86

import (
	"slices"

	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
)

// improver is the peephole pass. It gives instructions their shorter forms, and follows the flags
// through the code to drop a comparison that would tell nothing new.
type improver struct {
	gen *generator
	f   *mir.Func

	flags   flagState
	zeros   []*mir.Instr // moves of 0 that become xor, unless the flags from before them are read
	blocks  []blockEntry // by BlockID
	atJumps []*mir.Instr // by Temp: what had set the flags at the jump to it
}

// blockEntry is what holds at the start of a block.
type blockEntry struct {
	entrances int // how many edges lead to it
	flags     flagState
}

// flagState is the last instruction that set the flags, while its operands still hold the same values.
// The first is the result, or what is compared; the second may be lost on its own.
type flagState struct {
	setter        *mir.Instr // nil if nothing is known
	first, second mir.RegSet // the registers that they depend on
	inMemory      bool
	lostSecond    bool
}

func (p *improver) run(f *mir.Func) {
	p.f, p.blocks, p.atJumps = f, ir.Cleared(p.blocks, len(f.Blocks)), ir.Cleared(p.atJumps, f.NumTemps)
	for _, b := range f.Order {
		for _, e := range f.Blocks[b].Succs {
			p.blocks[e.Block].entrances++
		}
	}
	for _, b := range f.Order {
		p.flags = p.blocks[b].flags
		code := f.Code(b)
		for i := range code {
			p.visit(code, i)
		}
		if len(p.zeros) > 0 {
			p.forget()
		}
		for _, e := range f.Blocks[b].Succs {
			if next := &p.blocks[e.Block]; next.entrances == 1 && f.Blocks[e.Block].Taken == 0 {
				next.flags = p.flags
			}
		}
	}
}

func (p *improver) visit(code []mir.Instr, i int) {
	in := &code[i]
	switch in.Op {
	case mir.Unwind:
		return
	case mir.Label:
		if p.atJumps[in.Aux] != p.flags.setter {
			p.forget()
		}
		return
	case opInlineAsm:
		p.forget()
		return
	case opMov:
		if o := p.f.Operands(in); o[1].Kind == mir.KindImm && o[1].Imm == 0 && shape(in.Aux).address() < 0 {
			p.zeros = append(p.zeros, in)
		}
	case opJ:
		if target := p.f.Operands(in)[0]; target.Kind == mir.KindTemp {
			p.atJumps[target.ID] = p.flags.setter
		}
	case opAdd, opSub, opXor, opShl, opCmp, opMovsl:
		p.shorten(in)
	default:
		if instructions[in.Op].has(onlyEVEX) {
			p.preferVEX(in)
		}
	}
	if instructions[in.Op].has(compares) && p.flags.setter != nil && p.answers(in) {
		in.Op = mir.Nop
		p.extendAfterSet(code, i)
		return
	}
	p.follow(in)
}

// shorten gives an instruction the special form that it has for some operands.
func (p *improver) shorten(in *mir.Instr) {
	var d decoded
	d.decode(p.f, in)
	op, y := in.Op, d.operands[1]
	if y.Kind != mir.KindImm {
		if op == opMovsl && d.shape.address() < 0 && d.operands[0].Phys == rax && y.Phys == rax {
			p.replace(in, opCltq)
		}
		return
	}
	switch x := d.placed(0); {
	case op == opCmp && y.Imm == 0 && x.isRegister():
		p.replace(in, opTest, x, x)
	case d.shape&testParts != 0 || x == register(rsp): // the carry is wanted, or unwinders know the form
	case op == opAdd && y.Imm == 1, op == opSub && y.Imm == -1:
		p.replace(in, opInc, x)
	case op == opAdd && y.Imm == -1, op == opSub && y.Imm == 1:
		p.replace(in, opDec, x)
	case op == opAdd && y.Imm == 128:
		p.replace(in, opSub, x, immediate(-128))
	case op == opXor && y.Imm == -1:
		p.replace(in, opNot, x)
	case op == opShl && y.Imm == 1 && x.isRegister():
		p.replace(in, opAdd, x, x)
	}
}

// preferVEX goes back to the shorter twin of an instruction that uses nothing of EVEX.
func (p *improver) preferVEX(in *mir.Instr) {
	s, operands := shape(in.Aux), p.f.Operands(in)
	// Rounding's immediate has more to it from 16 on.
	needsEVEX := func(o mir.Operand) bool {
		return o.Kind == mir.KindImm && o.Imm >= 16 || (o.Kind == mir.KindReg || o.Kind == mir.KindPhys) && o.Phys >= xmm16
	}
	if s&evexParts != 0 || s.width() == w512 || slices.ContainsFunc(operands, needsEVEX) {
		return
	}
	for _, twin := range &evexTwins {
		if in.Op == twin.dwords || in.Op == twin.qwords {
			in.Op = twin.vex
		}
	}
}

// replace gives an instruction another opcode and operands.
func (p *improver) replace(in *mir.Instr, op mir.Opcode, operands ...operand) {
	in.Op, in.Aux = op, uint64(shape(in.Aux)&^placement)
	setOperands(p.f, in, operands)
}

// forget says that nothing will read the flags as they are.
func (p *improver) forget() {
	for _, in := range p.zeros {
		r := register(p.f.Operands(in)[0].Phys)
		in.Aux = uint64(w32.shape())
		p.replace(in, opXor, r, r)
	}
	p.flags.setter, p.zeros = nil, p.zeros[:0]
}

// follow takes note of an instruction that stays.
func (p *improver) follow(in *mir.Instr) {
	row, state := &instructions[in.Op], &p.flags
	if row.has(reads) {
		p.zeros = p.zeros[:0]
	}
	if !row.has(keeps) || row.has(hidden) {
		p.forget()
		p.noteSetter(in, row)
		return
	}
	operands := p.f.Operands(in)
	if state.setter == nil || len(operands) == 0 || !row.has(defines|stores) {
		return
	}
	switch written := operands[0].Phys; {
	case shape(in.Aux).address() == 0:
		if state.inMemory {
			state.setter = nil
		}
	case state.first.Has(written):
		state.setter = nil
	case state.second.Has(written):
		state.lostSecond = true
		if instructions[state.setter.Op].has(compares) {
			state.setter = nil
		}
	}
}

func (p *improver) noteSetter(in *mir.Instr, row *instruction) {
	shifts := in.Op == opShl || in.Op == opShr || in.Op == opSar
	if !p.gen.Optimize || !shifts && !row.has(compares|signs|tests) || row.has(hidden) {
		return
	}
	var d decoded
	d.decode(p.f, in)
	x := d.placed(0)
	state := flagState{setter: in, first: x.registers(), inMemory: x.isAddress, lostSecond: true}
	if row.numPlaces > 1 {
		y := d.placed(1)
		if shifts && (y.Kind != mir.KindImm || y.Imm == 0) {
			return // a shift by zero leaves the flags alone
		}
		if row.has(compares) || x.isAddress || y.registers()&state.first == 0 {
			state.second, state.inMemory, state.lostSecond = y.registers(), x.isAddress || y.isAddress, false
		}
	}
	p.flags = state
}

// answers reports whether the flags already give the condition that is asked of a comparison.
func (p *improver) answers(in *mir.Instr) bool {
	var earlier, later decoded
	setter := p.flags.setter
	earlier.decode(p.f, setter)
	later.decode(p.f, in)
	if later.shape.test() == mir.Nop || instructions[in.Op].has(hidden) || earlier.shape.width() != later.shape.width() {
		return false
	}
	x, y, c := later.placed(0), later.placed(1), later.shape.cond()
	if earlier.placed(0) != x {
		return false
	}
	row, sameSecond := &instructions[setter.Op], !p.flags.lostSecond && earlier.placed(1) == y
	switch {
	case row.has(compares):
		return setter.Op == in.Op && sameSecond
	case in.Op == opTest && x == y, in.Op == opCmp && y.isNumber(0):
		return row.has(tests) || c&^1 == condE || c&^1 == condS
	}
	// (a + y) - y overflows and borrows just when the addition overflowed and carried.
	return setter.Op == opAdd && in.Op == opCmp && sameSecond && c <= condAE
}

// extendAfterSet mends the code round the i-th instruction, a comparison that has been dropped:
// mov $0, r; set r  =>  set r; movzb r, r, which is shorter now that the move cannot be an xor.
func (p *improver) extendAfterSet(code []mir.Instr, i int) {
	last := len(p.zeros) - 1
	if last < 0 || p.zeros[last] != &code[i-1] || code[i+1].Op != opSet || shape(code[i+1].Aux).address() >= 0 {
		return
	}
	if r := register(p.f.Operands(&code[i+1])[0].Phys); r.Phys == p.f.Operands(&code[i-1])[0].Phys {
		code[i-1], code[i+1], p.zeros = code[i+1], code[i-1], p.zeros[:0]
		p.replace(&code[i+1], opMovzb, r, r)
	}
}
