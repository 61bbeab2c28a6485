package arm64

import (
	"strconv"

	"github.com/gollc/gollc/internal/backend/arm64/isa"
	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/mc"
)

// The pseudo-instructions, which the late passes turn into rows of the table. Comments give the
// operands in parentheses and the meaning of Aux.
const (
	// opTested is a row that reads the flags, with the tests that set them after its own operands. Aux: the row.
	opTested = mir.FirstTargetOpcode + iota

	opBlend     // (result, mask, then, otherwise)
	opInteger   // (result, bits)
	opFloatBits // (result, bits), by way of a general register
	opPoolLoad  // (result, entry)
	opSymbol    // (result, symbol or table): its address

	// The base of these may be a slot, and the offset may have any size.
	opAddress   // (result, base, offset)
	opLoad      // (result, base, offset, new base if it is written back); Aux: an access
	opStore     // (value, base, offset, new base likewise); Aux: an access
	opLoadPair  // (result, result, base, offset, new base likewise); Aux: an access
	opStorePair // (value, value, base, offset, new base likewise); Aux: an access

	opBranch     // (condition, tests)
	opBranchZero // (register, eq or ne)
	opBranchBit  // (register, eq or ne, bit)
	opJumpTable  // (the table's address, index, table)
	opCall       // (callee, fixed registers); Aux: the bytes that the callee pops
	opTailCall   // (callee, fixed registers); Aux: how far above its value on entry sp must be
	opReturn     // (fixed registers); Aux: likewise
	opInlineAsm  // see [backend.AsmStatement]

	opAllocate       // (result, bytes); Aux: an ir.Align
	opSetGuard       // puts the stack protector in place
	opCheckGuard     // stops the program if the protector has changed
	opStripSignature // (result, a return address)
	opThreadLocal    // (result, symbol); Aux: its ir.TLSModel

	// Each loop is one instruction, so that no spill can come into it.
	opCopyLoop        // (three scratch registers, to, from, bytes)
	opUpdateLoop      // (old, address, operand); Aux: an ir.Mem
	opCmpXchgLoop     // (old, address, expected, new); Aux: likewise
	opCmpXchgPairLoop // (old, old, address, expected, expected, new, new, scratch); Aux: likewise

	// firstRow, plus a row of the table, is the opcode of a real instruction.
	firstRow
)

var pseudoNames = [firstRow]string{
	opBlend: "blend", opInteger: "integer", opFloatBits: "float", opPoolLoad: "load.pool", opSymbol: "symbol", opAddress: "address",
	opLoad: "load", opStore: "store", opLoadPair: "load.pair", opStorePair: "store.pair",
	opBranch: "branch", opBranchZero: "branch.zero", opBranchBit: "branch.bit", opJumpTable: "branch.table",
	opCall: "call", opTailCall: "call.tail", opReturn: "return", opInlineAsm: "asm", opAllocate: "alloca",
	opSetGuard: "guard.set", opCheckGuard: "guard.check", opStripSignature: "strip", opThreadLocal: "thread.local",
	opCopyLoop: "loop.copy", opUpdateLoop: "loop.update", opCmpXchgLoop: "loop.cmpxchg", opCmpXchgPairLoop: "loop.cmpxchg.pair",
}

func opcodeOf(row mc.Opcode) mir.Opcode { return firstRow + mir.Opcode(row) }

// rowOf returns the row of a real instruction, and 0 for any other.
func rowOf(in *mir.Instr) mc.Opcode { return mc.Opcode(max(in.Op, firstRow) - firstRow) }

// describe names an instruction in a dump.
func describe(in *mir.Instr) string {
	switch {
	case in.Op >= firstRow:
		return isa.Name(rowOf(in))
	case in.Op == opTested:
		return "tested." + isa.Name(mc.Opcode(in.Aux))
	case in.Op >= opLoad && in.Op <= opStorePair:
		return pseudoNames[in.Op] + "." + strconv.Itoa(access(in.Aux).size())
	}
	return pseudoNames[in.Op]
}

// emit adds a real instruction, which leaves the flags alone.
func (g *generator) emit(row mc.Opcode, operands ...mir.Operand) *mir.Instr {
	return g.Emit(opcodeOf(row), 0, operands...)
}

// compute is emit for an instruction whose result later ones read.
func (g *generator) compute(row mc.Opcode, result mir.Operand, inputs ...mir.Operand) mir.Operand {
	var buffer [5]mir.Operand
	g.emit(row, append(append(buffer[:0], result), inputs...)...)
	return reading(result)
}

// update is compute for an instruction that starts from the old contents of its result.
func (g *generator) update(row mc.Opcode, result, old mir.Operand, inputs ...mir.Operand) mir.Operand {
	var buffer [8]mir.Operand
	g.emit(row, append(append(buffer[:0], result.TiedTo(1), as(old, isa.Hidden)), inputs...)...)
	return reading(result)
}

// either picks between the signed and unsigned, or other paired, forms of something.
func either[T any](first bool, a, b T) T {
	if first {
		return a
	}
	return b
}

// bySign holds the rows of an operation on signed and on unsigned numbers.
type bySign struct{ signed, unsigned mc.Opcode }

func (s bySign) of(signed bool) mc.Opcode { return either(signed, s.signed, s.unsigned) }

// sized returns the form of an access that moves the given bytes of a general register.
func sized(row mc.Opcode, size int) mc.Opcode {
	return isa.Suffixed(row, [...]string{1: "b", 2: "h", 16: ""}[size])
}
