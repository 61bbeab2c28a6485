// Package isa is the instruction set of x86-64: how each instruction is spelt in AT&T's and Intel's
// syntax, and how it is encoded. The printer, the encoder and the parser all read one table, which is
// made from instructions.txt. The package knows nothing of the compiler.
//
// An [mc.Inst] has its operands in Intel's order, and they describe themselves: a register's number
// tells its size, and [Memory] gives that of memory. Its [Mode] has the width and the prefixes. The
// encoder takes the first of the row's forms that fits, and the table lists shorter forms first.
package isa

//go:generate go run ../../../../tools/x86table instructions.txt ../intrinsics.txt table.gen.go ../instructions.gen.go

import "github.com/gollc/gollc/internal/mc"

// row is an instruction, with all its forms. instructions.txt explains the traits.
type row struct {
	name, intel string
	traits      rowTrait
	forms       []form
}

type rowTrait uint8

const (
	sized rowTrait = 1 << iota
	xy
	asbyte
	stringOp
	indirect
	latecomer
	commutes
	conditional // the mnemonic ends in a condition, which is added to the opcode
)

func (r *row) has(t rowTrait) bool { return r.traits&t != 0 }

// mnemonic is a name of a row, in either syntax, or an alias. The table of them is sorted.
type mnemonic struct {
	name string
	op   mc.Opcode
}

// form is one encoding of a row.
type form struct {
	signature uint16 // an index into signatures
	traits    formTrait
	widths    Size // the sum of those that it has, or 0 if no operand follows the width
	scheme    scheme
	prefix    byte
	page      byte // 0, or 1 to 3 for the maps 0f, 0f38 and 0f3a
	opcode    byte
	modRM     byte // see digit and wholeModRM
	step      Size // what a one-byte displacement counts in, if not the size of the operand
}

type formTrait uint16

const (
	twin formTrait = 1 << iota // the mnemonic adds a v
	setW
	clearW
	setL
	noSizePrefix
	digit      // modRM is the middle of that byte
	wholeModRM // it is all of it
	maskable
	rounds
	quiets // exceptions may be suppressed
)

func (f *form) has(t formTrait) bool { return f.traits&t != 0 }

// scheme is a way to encode instructions.
type scheme uint8

const (
	legacy scheme = iota
	vex
	evex
)

// signature is the operands of a form.
type signature struct {
	accepts classes
	count   uint8
	places  [4]place
}

// place is one operand of a form.
type place struct {
	field            field
	register, memory Size   // 0 where it cannot be one
	index            Size   // of the vector that holds a gather's indices
	fixed            mc.Reg // the register that it must be, if any; for the accumulator, AL
	traits           placeTrait
}

type placeTrait uint8

const (
	spreads  placeTrait = 1 << iota // memory may be one lane, which is broadcast
	orQuad                          // the register may be written with 64 bits
	extended                        // the byte is sign-extended to the width
)

// field is the part of an encoding that holds an operand.
type field uint8

const (
	implied field = iota
	inReg
	inRM
	inExtra  // the register that VEX adds
	inOpcode // added to its last byte
	inNibble // a register in the top of an immediate
	inByte
	inWord
	inWidth // an immediate of the width, up to 32 bits
	inQuad
	inRelative
	inNearby
)

// class is a kind of operand. Each operand has one, and a place accepts a set of them.
type class uint16

const (
	accumulator class = 1 << iota
	otherGeneral
	vector
	mmx
	mask
	stackTop
	belowTop
	segment
	control
	debug
	memory
	one
	short // fits a byte that is sign-extended to the width
	long  // fits 32 bits, or is a symbol
	huge

	general = accumulator | otherGeneral
	stack   = stackTop | belowTop
)

// classes has a class, or a set of them, for each operand, from the low bits up.
type classes uint64

const bothAccumulators, bothOthers = classes(accumulator) * (1<<16 + 1), classes(otherGeneral) * (1<<16 + 1)

// Size is a number of bytes.
type Size uint8

const (
	w8   Size = 1
	w16  Size = 2
	w32  Size = 4
	w64  Size = 8
	w80  Size = 10
	w128 Size = 16
	w256 Size = 32
	w512 Size = 64
)

// In a place, these are shares of the instruction's width, or no size at all.
const (
	whole Size = 128 + iota
	half
	quarter
	eighth
	unsized Size = whole + 8
)

// within resolves a place's size for an instruction of some width.
func (s Size) within(width Size) Size {
	if s >= whole {
		return width >> (s - whole)
	}
	return s
}

// Name returns a row's mnemonic in AT&T's syntax, without any suffix.
func Name(op mc.Opcode) string { return rows[op].name }

func classOf(o *mc.Operand, width Size) class {
	switch {
	case o.Kind == mc.Register:
		return classOfRegister(o.Reg)
	case o.Kind == mc.Memory:
		return memory
	case !o.IsNumber():
		return long
	}
	x := o.Offset
	if width == w16 || width == w32 {
		unused := 64 - 8*width
		x = x << unused >> unused
	}
	switch {
	case x == 1:
		return one
	case x == int64(int8(x)):
		return short
	case x == int64(int32(x)):
		return long
	}
	return huge
}

// formOf returns the form that encodes an instruction, or nil if there is none.
func formOf(in *mc.Inst) *form {
	mode := Mode(in.Mode)
	width, least, most := mode.Width(), legacy, evex
	var has classes
	for i := range in.Operands[:in.Count] {
		o := &in.Operands[i]
		has |= classes(classOf(o, width)) << (16 * i)
		if isUpperVector(o.Reg) || isUpperVector(o.Index) || broadcastOf(o) != 0 {
			least = evex
		}
	}
	r := &rows[in.Op]
	if has == bothAccumulators && width == w32 {
		has = bothOthers // the short form of xchg would be a nop, which leaves the high half alone
	}
	switch {
	case mode&(WantVEX|WantVEX3) != 0:
		least, most = max(least, vex), vex
	case mode&evexModes != 0 || r.has(latecomer):
		least = evex
	}
	for i := range r.forms {
		f := &r.forms[i]
		s := &signatures[f.signature]
		if has&^s.accepts == 0 && s.count == in.Count && (f.widths == 0 || f.widths&width != 0) &&
			f.has(twin) == (mode&Twin != 0) && least <= f.scheme && f.scheme <= most {
			return f
		}
	}
	return nil
}
