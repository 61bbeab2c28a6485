package x86

import (
	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
)

// tested prints an instruction that reads the flags, after its test.
func (p *printer) tested(op mir.Opcode) {
	if op == opSet {
		p.set()
		return
	}
	p.setFlags()
	c, w := p.shape.cond, p.shape.width
	switch op {
	case opBranch:
		p.branch(c)
	case opCmov:
		p.conditionalMove(c, w)
	case opMoveIf:
		p.moveByBranch(c, w)
	case opCarryMask:
		p.put(opSbb, w, p.operand(0), p.operand(0))
	default:
		p.plain(op, w, 0)
	}
}

func (p *printer) branch(c cond) {
	yes, no := p.Succ(0), p.Succ(1)
	// If neither successor comes next, the likelier gets the first jump.
	succs := p.Func.Blocks[p.Block].Succs
	invert := yes == p.Next || no != p.Next && succs[1].Probability > succs[0].Probability
	if c == condOrderedE || invert && c != condUnorderedNE {
		c, yes, no = c.inverse(), no, yes
	}
	switch {
	case c != condUnorderedNE:
		p.jumpIf(c, yes)
	case yes == p.Next:
		p.jumpIf(condNE, yes)
		p.jumpIf(condNP, no)
		no = yes
	default:
		p.jumpIf(condNE, yes)
		p.jumpIf(condP, yes)
	}
	p.jump(no)
	for _, e := range succs {
		if next := &p.blocks[e.Block]; next.entrances == 1 && p.Func.Blocks[e.Block].Taken == 0 {
			next.flags = p.flags
		}
	}
}

// set fills a register with 0 or 1. Clearing it beforehand is faster than extending it afterwards.
func (p *printer) set() {
	result, c := p.operand(0), p.shape.cond
	cleared := result.kind == kindMemory
	if !cleared && !p.mentionsFrom(1, result.base) && p.shape.test != opMul && !p.flagsReady(&p.decoded) {
		cleared = true
		p.put(opXor, w32, result, result)
	}
	p.setFlags()
	if c < condOrderedE {
		p.putWith(opSet, condNames[c], w8, result)
	} else {
		p.putWith(opSet, condNames[condE^c&1], w8, result)
		p.putWith(opSet, condNames[condNP^c&1], w8, p.operand(1))
		p.put([...]mir.Opcode{opAnd, opOr}[c&1], w8, result, p.operand(1))
	}
	if !cleared {
		p.put(opMovzb, w32, result, result)
	}
}

func (p *printer) conditionalMove(c cond, w width) {
	result, otherwise, then := p.operand(0), p.operand(1), p.operand(2)
	switch result {
	case otherwise:
	case then:
		c, then = c.inverse(), otherwise
	default:
		p.put(opMov, w, result, otherwise)
	}
	if c == condUnorderedNE {
		p.putWith(opCmov, condNames[condP], w, result, then)
		c = condNE
	}
	p.putWith(opCmov, condNames[c], w, result, then)
}

func (p *printer) moveByBranch(c cond, w width) {
	done := p.NewTemp()
	if c == condUnorderedNE {
		move := p.NewTemp()
		p.jumpWithin(condNE, move)
		p.jumpWithin(condNP, done)
		p.Place(move)
	} else {
		p.jumpWithin(c.inverse(), done)
	}
	p.put(opMovaps, w, p.operand(0), p.operand(2))
	p.Place(done)
}

// pseudo prints a pseudo-instruction that has no test.
func (p *printer) pseudo(op mir.Opcode) {
	w, detail := p.shape.width, int64(p.shape.detail)
	switch op {
	case opCall:
		p.call(detail)
	case opTailCall:
		p.epilogue(detail)
		if callee := p.operand(0); callee.kind == kindImmediate {
			p.transfer("jmp", "jmp", callee)
		} else {
			p.put(opJmpq, w64, callee)
		}
	case opReturn:
		p.leave()
	case opJumpIndirect:
		p.untracked(detail != 0)
		p.put(opJmpq, w64, p.operand(0))
	case opAddress:
		p.symbolAddress(p.operand(0), p.operands[1])
	case opFill:
		p.fill([...]mir.Opcode{opXorps, opPcmpeqd}[-p.operands[1].Imm], w, p.operand(0))
	case opTLSCall:
		p.tlsCall()
	case opAlloca:
		p.alloca()
	case opSaveVectors:
		p.saveVectors()
	case opCheckGuard:
		p.checkGuard()
	case opCarryChain:
		carry := p.operand(3)
		p.put(opNeg, w32, carry)
		p.put(mir.Opcode(detail), w, p.operand(0), p.operand(2))
		p.putWith(opSet, condNames[condB], w8, carry)
	case opSetJump:
		p.setJump()
	case opLongJump:
		p.longJump()
	case opSanitizerTrap:
		p.Str("\t.byte\t0x67, 0x0f, 0xb9, 0x40, ").Int(detail).End() // ud1l detail(%eax), %eax
	}
}

// untracked lets the next indirect branch land anywhere.
func (p *printer) untracked(wanted bool) {
	if wanted && p.gen.unit.tracksBranches {
		p.prefix = "notrack "
	}
}

func (p *printer) call(detail int64) {
	if callee := p.operand(0); callee.kind == kindImmediate {
		p.transfer("callq", "call", callee)
	} else {
		p.untracked(detail&callUntracked != 0)
		p.put(opCallq, w64, callee)
	}
	if popped := detail &^ 7; popped != 0 {
		depth := p.frame.pushDepth + p.frame.size
		p.atDepth(depth - popped)
		p.moveStack(-popped)
		p.atDepth(depth)
	}
	for i := range mir.PReg(detail & callX87Results) {
		p.popInto(xmm14+i, ir.FP80)
	}
	if p.remaining() == 0 {
		p.jump(p.Succ(0))
	}
}

func (p *printer) leave() {
	p.epilogue(0)
	const maxPopped = 1<<16 - 1
	switch popped := int64(p.gen.own.stack); {
	case !p.gen.convention.calleePops:
		p.put(opRetq, w64)
	case popped <= maxPopped:
		p.put(opRetq, w64, immediate(popped))
	default:
		p.put(opPop, w64, register(r11))
		p.moveStack(popped)
		p.put(opPush, w64, register(r11))
		p.put(opRetq, w64)
	}
}

// symbolAddress puts the address of a global, a runtime symbol or a block in a register.
func (p *printer) symbolAddress(result operand, leaf mir.Operand) {
	dag, offset := p.Func.DAG, int64(0)
	if dag.Op(leaf.Value()) == ir.OpGlobal {
		_, inner := dag.GlobalRef(leaf.Value())
		offset = int64(inner)
	}
	local := p.IsLocalLeaf(dag, leaf.Value())
	if local && -maxSymbolOffset < offset && offset < maxSymbolOffset {
		if p.Static && offset >= 0 {
			p.put(opMov, w32, result, symbolic(kindImmediate, leaf, relocDirect))
		} else {
			p.put(opLea, w64, result, symbolic(kindMemory, leaf, relocDirect))
		}
		return
	}
	if leaf.Imm -= offset; local {
		p.put(opLea, w64, result, symbolic(kindMemory, leaf, relocDirect))
	} else {
		p.put(opMov, w64, result, symbolic(kindMemory, leaf, relocGOT))
	}
	if offset != 0 {
		p.put(opAdd, w64, result, immediate(offset))
	}
}

// saveVectors stores a variadic function's vector registers, if the caller says that it used any.
func (p *printer) saveVectors() {
	done, place := p.NewTemp(), p.operand(0)
	p.put(opTest, w8, p.operand(1), p.operand(1))
	p.jumpWithin(condE, done)
	for i := 2; i < len(p.operands); i++ {
		p.put(opMovaps, w128, place, p.operand(i))
		place.value += int64(w128)
	}
	p.Place(done)
}
