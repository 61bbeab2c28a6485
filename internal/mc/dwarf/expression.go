package dwarf

import (
	"encoding/binary"

	"github.com/gollc/gollc/internal/mc"
)

// Expression is an encoded program for DWARF's stack machine. Its methods append one operation.
type Expression []byte

// Op appends an operation that has no operands.
func (e Expression) Op(op Op) Expression { return append(e, byte(op)) }

// Unsigned appends an operation that has an unsigned operand.
func (e Expression) Unsigned(op Op, x uint64) Expression { return binary.AppendUvarint(e.Op(op), x) }

// Signed appends an operation that has a signed operand.
func (e Expression) Signed(op Op, x int64) Expression { return mc.AppendSLEB(e.Op(op), x) }

// Const pushes a number.
func (e Expression) Const(x uint64) Expression {
	switch {
	case x <= uint64(OpLit31-OpLit0):
		return e.Op(OpLit0 + Op(x))
	case int64(x) < 0:
		return e.Signed(OpConstS, int64(x))
	}
	return e.Unsigned(OpConstU, x)
}

// shortRegisters is how many registers have operations of their own.
const shortRegisters = 32

// InRegister says that the object is in a register.
func (e Expression) InRegister(r mc.DwarfReg) Expression {
	if r < shortRegisters {
		return e.Op(OpReg0 + Op(r))
	}
	return e.Unsigned(OpRegX, uint64(r))
}

// Register pushes the sum of a register and an offset.
func (e Expression) Register(r mc.DwarfReg, offset int64) Expression {
	if r < shortRegisters {
		return e.Signed(OpBReg0+Op(r), offset)
	}
	return mc.AppendSLEB(e.Unsigned(OpBRegX, uint64(r)), offset)
}

// OnEntry pushes what a register held when the function was called.
func (e Expression) OnEntry(r mc.DwarfReg, version Version) Expression {
	length := len(e) + 1
	e = append(e.Op(Since5(version, OpEntryValue, OpGNUEntryValue)), 0).InRegister(r)
	e[length] = byte(len(e) - length - 1)
	return e
}

// Piece says that what came before locates the next bits of the object. If nothing did, they are unknown.
func (e Expression) Piece(bits uint64) Expression {
	if bits%8 == 0 {
		return e.Unsigned(OpPiece, bits/8)
	}
	return append(e.Unsigned(OpBitPiece, bits), 0)
}
