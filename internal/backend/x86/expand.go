package x86

import (
	"slices"

	"github.com/gollc/gollc/internal/backend/mir"
)

// expand replaces what selection made with real instructions.
func (r *rewriter) expand(f *mir.Func) {
	r.rewrite(f, func(old []mir.Instr) {
		for i := range old {
			r.expandOne(&old[i])
		}
		if last := &old[len(old)-1]; last.Op == opCall || last.Op == opInlineAsm {
			r.jump(r.succ(0))
		}
	})
}

func (r *rewriter) expandOne(in *mir.Instr) {
	r.current, r.origin = in, in.Origin
	switch in.Op {
	case mir.Nop, mir.Receive:
	case mir.Label, mir.Unwind:
		r.f.Append(*in)
	case mir.Copy:
		r.decoded = decoded{operands: r.f.Operands(in)}
		r.copy(&classes[in.Aux])
	case mir.Jump:
		r.jump(r.succ(0))
	case mir.Unreachable:
		if r.gen.unit.Triple.IsDarwin() {
			r.put(opUd2, 0) // Mach-O cannot have a label at the very end of a function
		}
	case opInlineAsm:
		r.inlineAsm(in)
	default:
		r.decode(r.f, in)
		switch {
		case r.shape.test() != mir.Nop:
			r.tested(in.Op)
		case in.Op >= firstPseudo:
			r.pseudo(in)
		default:
			r.ordinary(in.Op)
			if r.shape&evexParts != 0 {
				r.addEVEXParts()
			}
		}
	}
}

func (r *rewriter) copy(class *mir.ClassInfo) {
	to, from := &r.operands[0], &r.operands[1]
	switch size, inRegisters := width(class.Size), to.Kind != mir.KindSlot && from.Kind != mir.KindSlot; {
	case inRegisters && to.Phys == from.Phys:
	case class.Bank == generalBank:
		r.reuse(opMov, w64, 0, 2)
	case class.Bank == maskBank:
		r.reuse(r.gen.maskMove(), 0, 0, 2)
	case inRegisters:
		r.reuse(opMovaps, max(size, w128), 0, 2)
	default:
		r.reuse(vectorMove(size, align16), size, 0, 2)
	}
}

// ordinary expands a row, of which some take more than one instruction or have a freer form.
func (r *rewriter) ordinary(op mir.Opcode) {
	switch w := r.shape.width(); {
	case (op == opAdd || op == opShl) && r.operands[0].IsDef() && r.operands[0].Phys != r.operands[1].Phys:
		r.untied(op, w)
	case op == opBsf || op == opBsr:
		// With rep, newer processors run bsf as the faster tzcnt, which gives the same answers here.
		r.putShaped(op, w.shape()|either(op == opBsf, prefixRep, noPrefix).shape(), r.operand(0), r.operand(2))
	case op == opDiv:
		r.put(opXor, w32, register(rdx), register(rdx))
		r.plain(op, w, 0)
	case op == opIdiv:
		r.put(either(w == w64, opCqto, opCltd), 0)
		r.plain(op, w, 0)
	case isFMA(op):
		r.fusedMultiplyAdd(op, w)
	default:
		r.plain(op, w, 0)
	}
}

// plain adds a row with the operands that start at first, less those that are tied or implicit.
func (r *rewriter) plain(op mir.Opcode, w width, first int) *mir.Instr {
	row := &instructions[op]
	count := int(row.numPlaces)
	switch {
	case !row.has(overwrites|merges) || !r.operands[first].IsDef():
	case row.has(merges):
		return r.merging(op, w)
	case r.vex && row.has(sse):
		count++
	default:
		first++ // the input is in the result's register
	}
	return r.reuse(op, w, first, count)
}

// reuse adds an instruction that takes over a run of the current one's operands, which is quicker than put.
func (r *rewriter) reuse(op mir.Opcode, w width, first, count int) *mir.Instr {
	old, operands := r.shape, r.operands[first:first+count]
	r.f.Append(*r.current)
	in, s := &r.f.Instrs[len(r.f.Instrs)-1], w.shape()|old&carriedParts
	in.Narrow(first, count)
	for i := range operands {
		if o := &operands[i]; o.Kind == mir.KindSlot {
			r.locate(o)
			s |= withAddress(i)
		}
	}
	if at := old.address() - first; at >= 0 && at < count {
		s |= withAddress(at) | old&indexed | old.segment().shape()
		switch {
		case old&indexed == 0:
		case first+count+1 == len(r.operands):
			in.Narrow(0, count+1)
		default:
			var buffer [6]mir.Operand
			r.f.SetOperands(in, append(append(buffer[:0], operands...), r.operands[len(r.operands)-1])...)
		}
	}
	in.Op, in.Aux, in.Origin = op, uint64(s), r.origin
	return in
}

// merging adds an instruction that keeps the other lanes of its result, and so would wait for whatever
// last wrote that register, unless it is the input or has just been cleared.
func (r *rewriter) merging(op mir.Opcode, w width) *mir.Instr {
	result, input := r.operand(0), r.operand(1)
	source := result
	if inVector := input.isRegister() && input.Phys >= xmm0; inVector && (r.vex || input == result) {
		source = input
	} else if r.gen.Optimize {
		r.fill(result, w128, false)
	}
	buffer := [4]operand{result, source}
	operands := append(buffer[:1+bit(r.vex)], input)
	if instructions[op].numPlaces > 2 {
		operands = append(operands, r.operand(2))
	}
	return r.put(op, w, operands...)
}

// addEVEXParts gives the last instruction the mask, broadcast and rounding of the one that it came from.
func (r *rewriter) addEVEXParts() {
	last := &r.f.Instrs[len(r.f.Instrs)-1]
	last.Aux |= uint64(r.shape & evexParts)
	if r.shape&masked == 0 {
		return
	}
	var buffer [6]mir.Operand
	operands, indices := append(buffer[:0], r.f.Operands(last)...), int(bit(r.shape&indexed != 0))
	*last = r.f.NewInstr(last.Op, last.Aux, slices.Insert(operands, len(operands)-indices, r.operands[len(r.operands)-1-indices])...)
	last.Origin = r.origin
}

// fill clears or sets every bit of a vector or mask register.
func (r *rewriter) fill(result operand, w width, ones bool) {
	switch {
	case result.Phys >= k0:
		wide := r.gen.has(featureAVX512BW)
		r.put(either(ones, either(wide, opKxnorq, opKxnorw), opKxorw), 0, result, register(k0), register(k0))
	case result.Phys < xmm16 && w < w512:
		r.update(either(ones, opPcmpeqd, opXorps), w, result, result)
	case ones:
		r.put(opVpternlogd, w, result, result, result, immediate(0xff))
	default:
		r.put(opVpxord, either(r.gen.has(featureAVX512VL), w128, w512), result, result, result)
	}
}

// update adds an SSE instruction whose result replaces its first input, in either form.
func (r *rewriter) update(op mir.Opcode, w width, result operand, inputs ...operand) {
	buffer := [4]operand{result, result}
	r.put(op, w, append(buffer[:1+bit(r.vex)], inputs...)...)
}

// untied expands an addition or a shift, whose result may be in another register than its input if a
// lea can do the work.
func (r *rewriter) untied(op mir.Opcode, w width) {
	result, x, y := r.operand(0), r.operand(1), r.operand(2)
	if op == opAdd && result == y {
		x, y = y, x
	}
	switch {
	case result == x:
		r.put(op, w, result, y)
	case op == opShl && y.Imm == 1:
		r.put(opLea, w, result, memory(x.Phys, 0).indexed(x.Phys, 1))
	case op == opShl:
		r.put(opLea, w, result, operand{isAddress: true}.indexed(x.Phys, 1<<y.Imm))
	case y.Kind == mir.KindImm:
		r.put(opLea, w, result, memory(x.Phys, y.Imm))
	case y.isRegister():
		r.put(opLea, w, result, memory(x.Phys, 0).indexed(y.Phys, 1))
	default:
		r.put(opMov, w, result, x)
		r.put(op, w, result, y)
	}
}

// fusedMultiplyAdd computes x*y + z in the order that overwrites the input in the result's register.
// op has the order 132.
func (r *rewriter) fusedMultiplyAdd(op mir.Opcode, w width) {
	toNextOrder := opVfmadd213ss - opVfmadd132ss
	if op >= opVfmaddsub132ps {
		toNextOrder = opVfmaddsub213ps - opVfmaddsub132ps
	}
	result, x, y, z := r.operand(0), r.operand(1), r.operand(2), r.operand(3)
	if result == y {
		x, y = y, x
	}
	if result != x && result != z {
		r.put(opMovaps, max(w, w128), result, x)
		x = result
	}
	switch {
	case result != x:
		r.put(op+2*toNextOrder, w, result, x, y)
	case y.isAddress:
		r.put(op, w, result, z, y)
	default:
		r.put(op+toNextOrder, w, result, y, z)
	}
}

// tested expands an instruction that reads the flags, and its test.
func (r *rewriter) tested(op mir.Opcode) {
	if op == opSet || op == opSetByte {
		r.set(op == opSet)
		return
	}
	r.setFlags()
	c, w := r.shape.cond(), r.shape.width()
	switch op {
	case opOnlyTest:
	case opBranch:
		r.branch(c)
	case opCmov:
		r.conditionalMove(c, w)
	case opMoveIf:
		r.moveByBranch(c, w)
	case opCarryMask:
		r.put(opSbb, w, r.operand(0), r.operand(0))
	default:
		r.plain(op, w, 0)
	}
}

// setFlags adds the test of the current instruction, and marks it with the condition that is asked of it.
func (r *rewriter) setFlags() {
	switch s := r.shape; s.test() {
	case opKeptFlags:
	case opCompareX87:
		r.put(opFucomip, 0, register(st0), register(st0+1))
		r.discardTop()
	default:
		r.plain(s.test(), s.testWidth(), s.testStart()).Aux |= uint64(withTest(s.test(), 0, 0))
	}
}

func (r *rewriter) branch(c cond) {
	succs := r.f.Blocks[r.block].Succs
	yes, no := succs[0].Block, succs[1].Block
	// If neither successor comes next, the likelier gets the first jump.
	invert := yes == r.next || no != r.next && succs[1].Probability > succs[0].Probability
	if c == condOrderedE || invert && c != condUnorderedNE {
		c, yes, no = c.inverse(), no, yes
	}
	switch {
	case c != condUnorderedNE:
		r.jumpIf(c, mir.ToBlock(yes))
	case yes == r.next:
		r.jumpIf(condNE, mir.ToBlock(yes))
		r.jumpIf(condNP, mir.ToBlock(no))
		no = yes
	default:
		r.jumpIf(condNE, mir.ToBlock(yes))
		r.jumpIf(condP, mir.ToBlock(yes))
	}
	r.jump(no)
}

// set fills a byte or a whole register with 0 or 1. Clearing it beforehand is faster than extending it afterwards.
func (r *rewriter) set(whole bool) {
	result, c := r.operand(0), r.shape.cond()
	cleared := result.isAddress || !whole
	if test := r.shape.test(); !cleared && !mentions(r.operands[1:], result.Phys) && test != opMul && test != opKeptFlags {
		cleared = true
		r.put(opMov, w32, result, immediate(0))
	}
	r.setFlags()
	if c < condOrderedE {
		r.putIf(opSet, c, w8, result)
	} else {
		r.putIf(opSet, condE^c&1, w8, result)
		r.putIf(opSet, condNP^c&1, w8, r.operand(1))
		r.put([...]mir.Opcode{opAnd, opOr}[c&1], w8, result, r.operand(1))
	}
	if !cleared {
		r.put(opMovzb, w32, result, result)
	}
}

func (r *rewriter) conditionalMove(c cond, w width) {
	result, otherwise, then := r.operand(0), r.operand(1), r.operand(2)
	switch result {
	case otherwise:
	case then:
		c, then = c.inverse(), otherwise
	default:
		r.put(opMov, w, result, otherwise)
	}
	if c == condUnorderedNE {
		r.putIf(opCmov, condP, w, result, then)
		c = condNE
	}
	r.putIf(opCmov, c, w, result, then)
}

func (r *rewriter) moveByBranch(c cond, w width) {
	done := r.f.NewTemp()
	if c == condUnorderedNE {
		move := r.f.NewTemp()
		r.jumpIf(condNE, mir.ToTemp(move))
		r.jumpIf(condNP, mir.ToTemp(done))
		r.f.AppendLabel(move)
	} else {
		r.jumpIf(c.inverse(), mir.ToTemp(done))
	}
	r.put(either(w < w128, opMov, opMovaps), w, r.operand(0), r.operand(2))
	r.f.AppendLabel(done)
}
