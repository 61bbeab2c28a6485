package x86

import (
	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/triple"
)

// The pseudo-instructions, which follow the rows of the table.
const (
	opCall             = firstPseudo + iota // (callee, fixed registers...); detail: see callX87Results
	opTailCall                              // (callee, fixed registers...); detail: how far the arguments moved
	opReturn                                // (fixed registers...)
	opJumpIndirect                          // (address); detail: 1 if no landing instruction awaits it
	opAddress                               // (result, symbol): an address that one lea may not reach
	opFarSlot                               // (result, slot): likewise
	opFill                                  // (result, 0 or -1) in every bit of a vector or mask register
	opBranch                                // goes to the first successor if its test holds
	opMoveIf                                // (result, otherwise, then) by a branch
	opCarryMask                             // (result): all ones if the carry flag is set
	opCompareX87                            // compares the top of the x87 stack with what is below, and pops both
	opTLSCall                               // (result, symbol)
	opAlloca                                // (result, bytes); detail: an ir.Align
	opSaveVectors                           // (save area, count, registers...) of a variadic function
	opCheckGuard                            // (guard, its copy in the frame)
	opSetByte                               // (result): a set that leaves garbage above the low byte
	opOnlyTest                              // nothing but its test, whose flags are read later
	opKeptFlags                             // the test of an instruction that reads the flags as they are
	opSanitizerTrap                         // detail: the kind of fault
	opSetJump                               // (result, buffer)
	opLongJump                              // (buffer)
	opBeginTransaction                      // (result)
	opInlineAsm                             // Aux is the statement's index, not a shape; it stays until it is written
)

var pseudoNames = [...]string{
	"call", "tailcall", "return", "jumpindirect", "address", "farslot", "fill", "branch", "moveif", "carrymask", "comparex87",
	"tlscall", "alloca", "savevectors", "checkguard", "setbyte", "flags", "kept", "sanitizertrap", "setjump", "longjump",
	"begintransaction", "asm",
}

// pseudo expands a pseudo-instruction that has no test.
func (r *rewriter) pseudo(in *mir.Instr) {
	w, detail := r.shape.width(), r.shape.detail()
	switch in.Op {
	case opCall:
		r.call(detail)
	case opTailCall:
		if target := &r.operands[0]; r.gen.unit.windows && target.Kind == mir.KindReg && target.Phys < r8 {
			r.put(opRex64, 0) // by this the unwinder tells a jump that leaves the function
		}
		r.transfer(opJmp, opJmpq, false).Flags = in.Flags
	case opReturn:
		r.leave().Flags = in.Flags
	case opJumpIndirect:
		r.transfer(opJmp, opJmpq, detail != 0).Flags = in.Flags
	case opAddress:
		r.symbolAddress(r.operand(0), r.operands[1])
	case opFarSlot:
		place := r.operand(1)
		r.reach(r.operands[0].Phys, place.Phys, place.Imm)
	case opFill:
		r.fill(r.operand(0), w, r.operands[1].Imm != 0)
	case opTLSCall:
		r.tlsCall()
	case opAlloca:
		r.alloca()
	case opSaveVectors:
		r.saveVectors()
	case opCheckGuard:
		r.checkGuard()
	case opSetJump:
		r.setJump()
	case opLongJump:
		r.longJump()
	case opBeginTransaction:
		r.beginTransaction()
	case opSanitizerTrap:
		r.putShaped(opUd1, w32.shape()|prefixAddress32.shape(), register(rax), memory(rax, detail))
	}
}

// transfer adds a call or a jump to the first operand. An untracked one may land anywhere.
func (r *rewriter) transfer(direct, indirect mir.Opcode, untracked bool) *mir.Instr {
	if r.operands[0].Kind == mir.KindLeaf && r.shape.address() < 0 {
		return r.reuse(direct, 0, 0, 1)
	}
	if untracked && r.gen.unit.tracksBranches {
		r.shape |= prefixNoTrack.shape()
	}
	return r.reuse(indirect, 0, 0, 1)
}

func (r *rewriter) runtimeSymbol(name string) mir.Operand {
	return mir.Leaf(r.gen.TextConst(ir.OpSymbol, ir.I64, name), 0)
}

// callRuntime calls a function of the runtime library.
func (r *rewriter) callRuntime(name string) *mir.Instr {
	callee := operand{Operand: r.runtimeSymbol(name)}
	if r.gen.unit.Triple.OS == triple.ELF {
		callee.reloc = relocPLT
	}
	return r.put(opCallqDirect, 0, callee)
}

func (r *rewriter) call(detail int64) {
	r.keepFrameRegisters(true)
	r.transfer(opCallqDirect, opCallq, detail&callUntracked != 0).Flags = mir.Calls
	if popped := detail &^ 7; popped != 0 {
		depth := r.frame.pushDepth + r.frame.size
		r.atDepth(depth - popped)
		r.moveStack(-popped)
		r.atDepth(depth)
	}
	r.keepFrameRegisters(false)
	for i := range mir.PReg(detail & callX87Results) {
		r.popInto(xmm14+i, ir.FP80)
	}
}

// keepFrameRegisters saves or restores the frame's own registers around a call that would lose them.
// They wait in the last 16 bytes of the room for arguments.
func (r *rewriter) keepFrameRegisters(save bool) {
	place := memory(rsp, int64(r.f.Outgoing))
	for reg := range (r.current.Clobbers & r.f.Reserved).All() {
		place.Imm -= 8
		if save {
			r.put(opMov, w64, place, register(reg))
		} else {
			r.put(opMov, w64, register(reg), place)
		}
	}
}

func (r *rewriter) leave() *mir.Instr {
	const maxPopped = 1<<16 - 1
	switch popped := r.gen.own.Popped; {
	case popped == 0:
	case popped <= maxPopped:
		return r.put(opRetq, 0, immediate(popped))
	default:
		r.put(opPop, w64, register(r11))
		r.moveStack(popped)
		r.put(opPush, w64, register(r11))
	}
	return r.put(opRetq, 0)
}

// symbolAddress puts the address of a global, a runtime symbol or a block in a register.
func (r *rewriter) symbolAddress(result operand, leaf mir.Operand) {
	unit, dag, offset := r.gen.unit, &r.gen.Func, int64(0)
	if dag.Op(leaf.Value()) == ir.OpGlobal {
		_, inner := dag.GlobalRef(leaf.Value())
		offset = int64(inner)
	}
	local := unit.IsLocalLeaf(dag, leaf.Value())
	if unit.SpreadsCode() {
		r.farAddress(result, leaf, local, offset)
		return
	}
	if local && -maxSymbolOffset < offset && offset < maxSymbolOffset {
		if unit.Static && offset >= 0 {
			r.put(opMov, w32, result, operand{Operand: leaf})
		} else {
			r.put(opLea, w64, result, memoryAt(leaf, relocDirect))
		}
		return
	}
	leaf.Imm -= offset
	if local {
		r.put(opLea, w64, result, memoryAt(leaf, relocDirect))
	} else {
		r.put(opMov, w64, result, memoryAt(leaf, relocGOT))
	}
	if offset != 0 {
		r.put(opLea, w64, result, memory(result.Phys, offset))
	}
}

// farAddress is symbolAddress in the large code model. A distance beside the code needs no second register.
func (r *rewriter) farAddress(result operand, leaf mir.Operand, local bool, offset int64) {
	if r.gen.unit.Static {
		r.put(opMovabs, w64, result, operand{Operand: leaf})
		return
	}
	distances := memoryAt(r.f.InPool(mir.PoolEntry{Size: int(either(local, w64, w128)), Reaches: leaf.Value()}), relocDirect)
	r.put(opLea, w64, result, distances)
	r.put(opAdd, w64, result, memory(result.Phys, 0))
	distances.Imm += int64(w64)
	if !local {
		r.put(opAdd, w64, result, distances)
		r.put(opMov, w64, result, memory(result.Phys, 0))
	}
	if offset != 0 {
		r.put(opAdd, w64, result, immediate(offset))
	}
}

// saveVectors stores a variadic function's vector registers, if the caller says that it used any.
func (r *rewriter) saveVectors() {
	done, place := r.f.NewTemp(), r.operand(0)
	r.put(opTest, w8, r.operand(1), r.operand(1))
	r.jumpIf(condE, mir.ToTemp(done))
	for i := 2; i < len(r.operands); i++ {
		r.put(opMovaps, w128, place, r.operand(i))
		place.Imm += int64(w128)
	}
	r.f.AppendLabel(done)
}
