package arm64

import (
	"strconv"

	"github.com/gollc/gollc/internal/backend/mir"
)

// An opcode is a way of printing. Comments give the operands in parentheses and the meaning of Aux.
const (
	// opPlain is one line, which leaves the flags alone. Aux: its packed mnemonic.
	opPlain = mir.FirstTargetOpcode + iota
	// opSetsFlags is an opPlain that makes the test of the next instruction for it.
	opSetsFlags
	// opConditional is an opPlain that reads the flags, with tests after its own operands.
	opConditional

	opInteger      // (result, bits)
	opFloatBits    // (result, bits), by way of a general register
	opPoolLoad     // (result, entry)
	opAddress      // (result, slot or symbol)
	opPage         // (result, symbol): the address of its 4 KB page
	opTableAddress // (result, table)

	opLoad      // (result, base, offset, new base if it is written back); Aux: an access
	opStore     // (value, base, offset, new base likewise); Aux: an access
	opLoadPair  // (result, result, base, offset); Aux: an access
	opStorePair // (value, value, base, offset); Aux: an access

	opBranch     // (condition, tests)
	opBranchZero // (register, eq or ne)
	opBranchBit  // (register, eq or ne, bit)
	opJumpTable  // (the table's address, index, table)
	opCall       // (callee, fixed registers); Aux: the bytes that the callee pops
	opTailCall   // (callee, fixed registers); Aux: how far above its value on entry sp must be
	opReturn     // (fixed registers); Aux: likewise
	opInlineAsm  // see [backend.AsmStatement]

	opAllocate   // (result, bytes); Aux: an ir.Align
	opSetGuard   // puts the stack protector in place
	opCheckGuard // stops the program if the protector has changed

	// firstSequence starts the opcodes that are printed from a template; see [sequences].
	firstSequence
)

var opcodeNames = [...]string{
	opInteger: "mov", opFloatBits: "fmov", opPoolLoad: "ldr.pool", opAddress: "address", opPage: "adrp", opTableAddress: "address",
	opLoad: "ldr", opStore: "str", opLoadPair: "ldp", opStorePair: "stp", opBranch: "b.cond", opBranchZero: "cbz", opBranchBit: "tbz",
	opJumpTable: "br.table", opCall: "bl", opTailCall: "b.tail", opReturn: "ret", opInlineAsm: "asm", opAllocate: "alloca",
	opSetGuard: "guard.set", opCheckGuard: "guard.check",
}

// describe names an instruction in a dump.
func describe(in *mir.Instr) string {
	switch {
	case in.Op <= opConditional:
		return string(appendPacked(nil, in.Aux))
	case in.Op >= opLoad && in.Op <= opStorePair:
		return opcodeNames[in.Op] + "." + strconv.Itoa(access(in.Aux).size())
	case in.Op < firstSequence:
		return opcodeNames[in.Op]
	}
	return "sequence." + strconv.Itoa(int(in.Op-firstSequence))
}

// A word of up to ten letters and digits is packed six bits to a character, so that instructions
// hold their mnemonics without pointers or a table of every one.
const packedAlphabet = " abcdefghijklmnopqrstuvwxyz                     0123456789      "

func pack(word string) uint64 {
	var packed uint64
	for i := len(word) - 1; i >= 0; i-- {
		c := word[i]
		if c >= 'a' {
			c -= 'a' - 1
		}
		packed = packed<<6 | uint64(c)
	}
	return packed
}

func appendPacked(out []byte, packed uint64) []byte {
	for ; packed != 0; packed >>= 6 {
		out = append(out, packedAlphabet[packed&63])
	}
	return out
}

// emit adds an opPlain.
func (g *generator) emit(mnemonic string, operands ...mir.Operand) *mir.Instr {
	return g.Emit(opPlain, pack(mnemonic), operands...)
}

// compute is emit for an instruction whose result later ones read.
func (g *generator) compute(mnemonic string, result mir.Operand, inputs ...mir.Operand) mir.Operand {
	var buffer [5]mir.Operand
	g.emit(mnemonic, append(append(buffer[:0], result), inputs...)...)
	return reading(result)
}

// update is compute for an instruction that starts from the old contents of its result.
func (g *generator) update(mnemonic string, result, old mir.Operand, inputs ...mir.Operand) mir.Operand {
	var buffer [8]mir.Operand
	g.emit(mnemonic, append(append(buffer[:0], result.TiedTo(1), as(old, hidden)), inputs...)...)
	return reading(result)
}

// either picks between the signed and unsigned, or other paired, forms of something.
func either[T any](first bool, a, b T) T {
	if first {
		return a
	}
	return b
}

// join packs a mnemonic that comes in pieces.
func join(pieces ...string) uint64 {
	var packed uint64
	for i := len(pieces) - 1; i >= 0; i-- {
		packed = packed<<(6*len(pieces[i])) | pack(pieces[i])
	}
	return packed
}
