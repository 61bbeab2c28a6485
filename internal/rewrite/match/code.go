package match

import (
	"math"

	"github.com/gollc/gollc/internal/ir"
)

// The encoding of a rule, which package rules writes. A rule is
//
//	pattern length, guard length (two bytes), Traits, pattern, guard, result
//
// The pattern lists its terms, parents first, and other parts refer to a term by that position. A
// type is named by a term that has it. The guard is a sequence of expressions that must all be true.

// Limits on the terms of a pattern, and on the operations of a result that uses one of them twice.
const (
	MaxTerms = 30
	MaxMade  = 8
)

// References to types that are no term's.
const (
	Boolean = MaxTerms + iota // i1, in the shape of the root
	Untyped                   // of a number that does not wrap before 64 bits
)

const headerSize = 4

func (r *Rule) traits() Traits { return Traits(r.Code[3]) }

func (r *Rule) pattern() patternCode { return patternCode(r.Code[headerSize:][:r.Code[0]]) }

func (r *Rule) guardAndResult() (guard, result string) {
	rest, size := r.Code[headerSize+int(r.Code[0]):], twoBytes(r.Code[1:])
	return rest[:size], rest[size:]
}

// Traits describe a whole rule.
type Traits uint8

// The traits.
const (
	Simplifies Traits = 1 << iota // the result is a value of the pattern or a constant
	Counted                       // it may not make more instructions than it frees
	SplatsOnly                    // its constants may not differ from lane to lane

	// What the guard demands that the index can test.
	OnBooleans  // the root's last operand is i1
	ByPowerOf2  // its second operand is a power of two
	BySignBit   // or the least signed number
	ByMaxInt    // or the greatest
	ByLastShift // or one less than its width
)

// Form starts a term of a pattern or a result. The comments give the bytes that follow.
type Form uint8

// The forms.
const (
	Any       Form = iota
	Same           // a term: in a pattern an equal value, in a result that value
	Constant       // numbers of any width
	Number         // numbers of up to 64 bits, which expressions may read
	Small          // (type in a result), 0, 1 or -1, at any width
	Float          // (type in a result), the top two bytes of a double
	Computed       // only in a result: type, length, expression
	Made           // only in a result: which of the operations that it has already finished
	Operation      // see patternCode and resultOperation
)

// patternCode is a pattern from one of its terms on. Its methods read that term. An operation is
//
//	Form, opcode, Mode, flags (two bytes), Aux, the terms of three operands
type patternCode string

var termSizes = [...]uint8{Any: 1, Same: 2, Constant: 1, Number: 1, Small: 2, Float: 3, Operation: 9}

func (c patternCode) form() Form            { return Form(c[0]) }
func (c patternCode) next() patternCode     { return c[termSizes[c[0]]:] }
func (c patternCode) sameAs() uint8         { return c[1] }
func (c patternCode) small() int8           { return int8(c[1]) }
func (c patternCode) float() float64        { return floatOf(string(c[1:])) }
func (c patternCode) op(t *Table) ir.Op     { return t.Ops[c[1]] }
func (c patternCode) mode() Mode            { return Mode(c[2]) }
func (c patternCode) flags() ir.Flags       { return ir.Flags(twoBytes(string(c[3:]))) }
func (c patternCode) aux() uint8            { return c[5] }
func (c patternCode) operand(k uint8) uint8 { return c[6+k] } // 0, the root's, if it has none

// resultOperation is the code of a result from one of its operations on:
//
//	Form, opcode, Mode, flags (two bytes), flags to keep (two bytes), type, a second type,
//	the number of operands, the length of the expression for Aux, that expression, the operands
//
// The second type is that of the operand if the operation resizes, and else the one at which it must be legal.
type resultOperation string

func (c resultOperation) op(t *Table) ir.Op { return t.Ops[c[1]] }
func (c resultOperation) mode() Mode        { return Mode(c[2]) }
func (c resultOperation) flags() ir.Flags   { return ir.Flags(twoBytes(string(c[3:]))) }
func (c resultOperation) keeps() ir.Flags   { return ir.Flags(twoBytes(string(c[5:]))) }
func (c resultOperation) typ() uint8        { return c[7] }
func (c resultOperation) secondType() uint8 { return c[8] }
func (c resultOperation) arity() uint8      { return c[9] }
func (c resultOperation) auxSize() int      { return int(c[10]) }
func (c resultOperation) afterHead() string { return string(c[11:]) }

// Mode qualifies an operation.
type Mode uint8

// The modes of an operation in a pattern.
const (
	Commutes Mode = 1 << iota // its first two operands are also tried the other way round
	Inverts                   // a select that is also tried with the opposite comparison and arms
	FixedAux                  // its predicate or number of bits is given
	Once                      // it must have one use
	Shared                    // it counts as freed whatever its uses
	Reused                    // the result uses it
)

// The modes of an operation in a result.
const (
	Inherits Mode = 1 << iota // it takes the flags of the root
	Resizes                   // an extension that is a trunc, or nothing, as the widths require
)

// Word is an operation of an expression. It is followed by one byte, usually a term or a type, and
// then by its arguments. Every value is a uint64, and a truth is 0 or 1.
type Word uint8

// The words. An arithmetic word computes at the width of its type.
const (
	Literal Word = iota // the byte counts those that follow, least significant first
	Lane                // of a constant term
	Aux                 // a term's predicate or number of bits
	Value               // a term, as the argument of an analysis
	TypeOf
	Width
	Ones
	SignBit
	IsInt
	IsFloat
	IsPointer
	IsVector
	IsNative

	// One argument.
	Not
	Extend // to a signed number of 64 bits
	TrailingZeros
	Length
	OnesCount
	Inverse
	Swapped
	ZeroBits
	OneBits
	SignBits
	UnsignedMin
	UnsignedMax
	SignedMin
	SignedMax
	NonZero
	OneBitAtMost
	LowOnes
	Defined
	Classes
	Profit // true when the engine ignores profit
	IsLogic
	IsConstant
	Extends
	Test // the byte is an index into Table.Tests

	// Two arguments.
	Both   // the byte is the length of the second, which may be skipped
	Either // likewise
	Add
	Sub
	Mul
	Div // by zero, it and the other divisions give zero
	Rem
	SignedDiv
	SignedRem
	And
	Or
	Xor
	Shl
	Shr
	SignedShr
	Equal
	Less
	SignedLess
	MulFits
	SignedMulFits

	// Three arguments.
	If
	Holds  // a predicate and two numbers
	Always // a predicate and two values
)

// Arity returns the number of w's arguments.
func (w Word) Arity() int {
	switch {
	case w >= If:
		return 3
	case w >= Both:
		return 2
	case w >= Not:
		return 1
	}
	return 0
}

// Analyses reports whether w looks at how a value is computed.
func (w Word) Analyses() bool { return w >= ZeroBits && w <= Classes || w == Always }

func twoBytes(code string) uint16 { return uint16(code[0]) | uint16(code[1])<<8 }

func floatOf(code string) float64 { return math.Float64frombits(uint64(twoBytes(code)) << 48) }
