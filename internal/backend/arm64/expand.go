package arm64

import (
	"slices"

	"github.com/gollc/gollc/internal/backend/arm64/isa"
	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/mc"
)

// expander replaces pseudo-instructions with rows of the table.
type expander struct {
	lateCode
	block, next mir.BlockID
}

// noBlock comes after the last block.
const noBlock = ^mir.BlockID(0)

func (e *expander) run(f *mir.Func) {
	e.Func = f
	following := f.Order
	f.Rewrite(func(b mir.BlockID, old []mir.Instr) {
		if e.block, e.next, following = b, noBlock, following[1:]; len(following) > 0 {
			e.next = following[0]
		}
		for i := range old {
			if in := &old[i]; in.Op >= firstRow {
				f.Append(*in)
			} else {
				e.origin = in.Origin
				e.expand(in, f.Operands(in))
			}
		}
	})
}

func (e *expander) expand(in *mir.Instr, o []mir.Operand) {
	switch in.Op {
	case mir.Nop, mir.Receive:
	case mir.Label, mir.Unwind:
		e.Append(*in)
	case mir.Copy:
		e.copy(in, o)
	case opTested:
		e.emit(mc.Opcode(in.Aux), e.test(o)...)
	case opBlend:
		e.blend(o[0], o[1], o[2], o[3])
	case opLoad, opStore:
		e.transfer(in, o)
	case opLoadPair, opStorePair:
		e.transferPair(in.Op == opStorePair, access(in.Aux), o)
	case opAddress:
		e.add(o[0].Phys, o[1].Phys, o[2].Imm)
	case opInteger:
		e.integer(o[0].Phys, uint64(o[1].Imm))
	case opFloatBits:
		e.integer(scratch, uint64(o[1].Imm))
		e.emit(isa.FMOV, o[0], physical(scratch, either(shapeOf(o[0]) == isa.RegD, isa.RegX, isa.RegW)))
	case opPoolLoad:
		if e.gen.isAbsolute() {
			e.absolute(scratch, o[1])
			e.emit(isa.LDR, o[0], through(scratch))
		} else {
			e.emit(isa.ADRP, into(scratch), part(o[1], mc.Page))
			e.emit(isa.LDR, o[0], through(scratch), part(o[1], mc.PageOffset))
		}
	case opSymbol:
		e.symbol(o[0].Phys, o[1])
	case opThreadLocal:
		e.threadLocal(in, o[0].Phys, o[1])
	case opStripSignature:
		// xpaclri works only on x30, but is a no-op where return addresses are not signed.
		e.emit(isa.MOV, into(lr), o[1])
		e.hint(hintStrip)
		e.emit(isa.MOV, o[0], reg(lr))
	case opCopyLoop:
		top := e.here()
		e.emit(isa.LDP, into(scratch), into(scratch2), as(o[1], isa.PostIndexed), number(16))
		e.emit(isa.STP, reg(scratch), reg(scratch2), as(o[0], isa.PostIndexed), number(16))
		e.emit(isa.SUB, o[2], o[5], number(16))
		e.emit(isa.CBNZ, o[5], top)
	case opUpdateLoop, opCmpXchgLoop, opCmpXchgPairLoop:
		e.exclusiveLoop(in.Op, ir.Mem(in.Aux), o)
	default:
		e.control(in, o)
	}
}

// control expands the instructions that go elsewhere.
func (e *expander) control(in *mir.Instr, o []mir.Operand) {
	switch in.Op {
	case mir.Jump:
		e.jump(e.Blocks[e.block].Succs[0].Block)
	case opBranch, opBranchZero, opBranchBit:
		e.branch(in.Op, o)
	case opJumpTable:
		e.emit(isa.LDRSW, into(scratch), as(o[0], isa.Indexed), o[1])
		e.emit(isa.ADD, into(scratch), reg(scratch), o[0])
		e.emit(isa.BR, reg(scratch))
	case opCall:
		e.call(in, either(o[0].Kind == mir.KindLeaf, isa.BL, isa.BLR), o[0])
		if in.Aux&returnsByJump != 0 {
			e.hint(hintJumpTarget)
		}
	case opTailCall:
		callee := o[0]
		if callee.Kind == mir.KindReg && e.gen.guardsBranches {
			e.add(scratch, callee.Phys, 0) // only x16 and x17 may jump to the start of a function
			callee = reg(scratch)
		}
		e.call(in, either(callee.Kind == mir.KindLeaf, isa.B, isa.BR), callee)
	case opReturn:
		e.call(in, isa.RET)
	case opInlineAsm:
		e.inlineAsm(in, o)
	case mir.Unreachable:
		// A label, or the return address of a call, must not fall outside the function, where Mach-O's
		// linker and unwinder would take it for the next one's.
		if e.gen.darwin && e.next == noBlock && !e.gen.attrs.Has(ir.AttrNaked) {
			e.emit(isa.BRK, mask(1))
		}
	}
}

// call adds the row by which a pseudo-instruction leaves the function.
func (e *expander) call(in *mir.Instr, row mc.Opcode, operands ...mir.Operand) {
	call := e.emit(row, operands...)
	call.Flags, call.Clobbers = in.Flags, in.Clobbers
}

func (e *expander) copy(in *mir.Instr, o []mir.Operand) {
	if class := mir.Class(in.Aux); o[0].Phys != o[1].Phys {
		shape := [...]isa.Shape{classGeneral: isa.RegX, classFloat: isa.RegD, classVector: isa.Vec16B}[min(class, classVector)]
		in.Op, in.Aux = opcodeOf(either(class == classFloat, isa.FMOV, isa.MOV)), 0
		o[0], o[1] = as(o[0], shape).With(mir.Defined), as(o[1], shape)
		e.Append(*in)
	}
}

// blend picks the instruction that overwrites the input which shares the result's register.
func (e *expander) blend(result, mask, then, otherwise mir.Operand) {
	switch result.Phys {
	case otherwise.Phys:
		e.emit(isa.BIT, result, then, mask)
	case then.Phys:
		e.emit(isa.BIF, result, otherwise, mask)
	default:
		if result.Phys != mask.Phys {
			e.emit(isa.MOV, result, mask)
		}
		e.emit(isa.BSL, result, then, otherwise)
	}
}

// test adds the tests among an instruction's operands, and returns the others. The Aux of the first
// test counts them, for the peephole pass.
func (e *expander) test(operands []mir.Operand) []mir.Operand {
	start, first := slices.IndexFunc(operands, isTestMarker), len(e.Instrs)
	if start < 0 {
		return operands
	}
	for tests := operands[start:]; len(tests) > 0; {
		end := 1
		for end < len(tests) && !isTestMarker(tests[end]) {
			end++
		}
		e.emit(mc.Opcode(tests[0].Imm), tests[1:end]...)
		tests = tests[end:]
	}
	e.Instrs[first].Aux = uint64(len(e.Instrs) - first)
	return operands[:start]
}

func (e *expander) target(b mir.BlockID) mir.Operand {
	e.Blocks[b].Labeled = true
	return mir.ToBlock(b)
}

func (e *expander) jump(to mir.BlockID) {
	if to != e.next {
		e.emit(isa.B, e.target(to))
	}
}

// branch adds a conditional branch, and a jump unless one successor comes next.
func (e *expander) branch(op mir.Opcode, o []mir.Operand) {
	c, succs := isa.Cond(o[either(op == opBranch, 0, 1)].Imm), e.Blocks[e.block].Succs
	taken, other := succs[0].Block, succs[1].Block
	if taken == e.next || other != e.next && succs[1].Probability > succs[0].Probability {
		c, taken, other = c.Inverse(), other, taken
	}
	switch op {
	case opBranch:
		e.test(o)
		e.emit(isa.BCOND, when(c), e.target(taken))
	case opBranchZero:
		e.emit(either(c == isa.EQ, isa.CBZ, isa.CBNZ), o[0], e.target(taken))
	default:
		e.emit(either(c == isa.EQ, isa.TBZ, isa.TBNZ), o[0], o[2], e.target(taken))
	}
	e.jump(other)
}

// transfer expands a load or store, going through x16 if its offset is out of reach.
func (e *expander) transfer(in *mir.Instr, o []mir.Operand) {
	a := access(in.Aux)
	if offset := o[2].Imm; o[2].Kind == mir.KindImm && !a.reaches(offset) {
		low := either(a.reaches(offset&0xfff), offset&0xfff, 0)
		e.add(scratch, o[1].Phys, offset-low)
		o = e.Operands(in)
		o[1], o[2] = reg(scratch), mir.Imm(low)
	}
	shape := either(o[2].Kind == mir.KindReg, isa.Indexed, a.addressShape())
	o[1] = as(o[1], shape)
	plain := shape == isa.Offset && o[2].Kind == mir.KindImm
	if plain && a&isVolatile == 0 && a.size() >= 4 {
		in.Aux |= uint64(pairable)
	}
	in.Op = opcodeOf(a.row(in.Op == opStore, plain && !a.isScaled(o[2].Imm), shapeOf(o[0])))
	e.Append(*in)
}

// transferPair adds an ldp or stp. Only the frame has offsets that are out of reach.
func (e *expander) transferPair(store bool, a access, o []mir.Operand) {
	if !a.pairReaches(o[3].Imm) {
		e.add(scratch, o[2].Phys, o[3].Imm)
		o[2], o[3] = reg(scratch), mir.Imm(0)
	}
	o[2] = as(o[2], a.addressShape())
	e.emit(a.pairRow(store, shapeOf(o[0])), o...)
}

// symbol computes the address of a global, a label or a jump table.
func (e *expander) symbol(r mir.PReg, symbol mir.Operand) {
	g := e.gen
	local := symbol.Kind != mir.KindLeaf || g.module.IsLocalLeaf(&g.Func, symbol.Value())
	var rest int64 // the offset that no relocation can carry
	if symbol.Kind == mir.KindLeaf && g.Op(symbol.Value()) == ir.OpGlobal {
		if local && g.isAbsolute() {
			e.absolute(r, symbol)
			return
		}
		global, offset := g.GlobalRef(symbol.Value())
		if local = g.isWithinReach(global); !local || !g.holds(global, int64(offset)) {
			rest, symbol.Imm = int64(offset), -int64(offset)
		}
	}
	if local {
		e.emit(isa.ADRP, into(r), part(symbol, mc.Page))
		e.emit(isa.ADD, into(r), reg(r), part(symbol, mc.PageOffset))
	} else {
		e.loadFromGOT(r, symbol)
	}
	e.add(r, r, rest)
}

func (e *expander) absolute(r mir.PReg, symbol mir.Operand) {
	for i, bits := range [...]mc.Variant{mc.Bits0, mc.Bits16, mc.Bits32, mc.TopBits48} {
		e.emit(either(i == 0, isa.MOVZ, isa.MOVK), into(r), part(symbol, bits))
	}
}

func (e *expander) threadLocal(in *mir.Instr, r mir.PReg, symbol mir.Operand) {
	thread := keyword(isa.SystemRegister, "TPIDR_EL0")
	switch model := ir.TLSModel(in.Aux); {
	case e.gen.darwin:
		e.emit(isa.ADRP, into(x0), part(symbol, mc.TLVPPage))
		e.emit(isa.LDR, into(x0), through(x0), part(symbol, mc.TLVPPageOffset))
		e.emit(isa.LDR, into(scratch), through(x0))
		e.call(in, isa.BLR, reg(scratch))
	case model == ir.LocalExec:
		e.emit(isa.MRS, into(r), thread)
		e.emit(isa.ADD, into(r), reg(r), part(symbol, mc.TPRelHigh12))
		e.emit(isa.ADD, into(r), reg(r), part(symbol, mc.TPRelLow12))
	case model == ir.InitialExec:
		e.emit(isa.ADRP, into(r), part(symbol, mc.GOTTPRelPage))
		e.emit(isa.LDR, into(r), through(r), part(symbol, mc.GOTTPRelPageOffset))
		e.emit(isa.MRS, into(scratch), thread)
		e.emit(isa.ADD, into(r), reg(scratch), reg(r))
	default:
		// The linker may rewrite these instructions, so it fixes their registers.
		const x1 = x0 + 1
		e.emit(isa.ADRP, into(x0), part(symbol, mc.TLSDescPage))
		e.emit(isa.LDR, into(x1), through(x0), part(symbol, mc.TLSDescPageOffset))
		e.emit(isa.ADD, into(x0), reg(x0), part(symbol, mc.TLSDescPageOffset))
		e.emit(isa.TLSDESCCALL, part(symbol, mc.TLSDescCall))
		e.call(in, isa.BLR, reg(x1))
		e.emit(isa.MRS, into(x1), thread)
		e.emit(isa.ADD, into(x0), reg(x1), reg(x0))
	}
}
