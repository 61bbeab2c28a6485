// Package isa is AArch64's instruction set: one table, from which instructions are selected, printed,
// encoded and assembled. instructions.txt is that table.
//
// A row is a mnemonic. An operand says how it is written, in its [Detail], so printing needs nothing
// but the row's name. The shapes of the operands pick one of the row's forms, which has the encoding
// and the features. An alias, such as cmp or mov, is a row like any other.
package isa

//go:generate go run ../../../../tools/arm64table instructions.txt words.txt table.gen.go

import (
	"slices"
	"strings"

	"github.com/gollc/gollc/internal/mc"
)

// Traits are what an instruction does beyond its operands.
type Traits uint8

// The traits.
const (
	SetsFlags Traits = 1 << iota
	ReadsFlags
	Loads
	Stores
	Branches
	Orders // it has an effect that no access, and no other such instruction, may pass
)

type row struct {
	name                          string
	first, count                  uint16 // a window of forms
	traits                        Traits
	generalLatency, vectorLatency uint8
}

// form is one encoding of a row.
type form struct {
	bits     uint32
	features Features
	shapes   signature
	layout   uint8 // an index into layouts
}

// signature holds the shapes of an instruction's operands.
type signature [len(mc.Inst{}.Operands)]Shape

// layout says how each operand is encoded.
type layout [len(signature{})]field

type word struct {
	name  string
	value uint16
	newer bool // GNU as may not know it
}

func formsOf(op mc.Opcode) []form { return forms[rows[op].first:][:rows[op].count] }

// Name returns the mnemonic of a row.
func Name(op mc.Opcode) string { return rows[op].name }

// TraitsOf returns what any form of a row may do.
func TraitsOf(op mc.Opcode) Traits { return rows[op].traits }

// Latency returns the cycles until a row's result is ready, which depend on whether any of its
// operands is in a vector register.
func Latency(op mc.Opcode, vector bool) int {
	if vector {
		return int(rows[op].vectorLatency)
	}
	return int(rows[op].generalLatency)
}

// Named returns the row for a mnemonic in lower case.
func Named(name string) (mc.Opcode, bool) {
	i, ok := slices.BinarySearchFunc(rows[:], name, func(r row, name string) int { return strings.Compare(r.name, name) })
	return mc.Opcode(i), ok && name != ""
}

// Suffixed returns the row whose name is op's and a suffix, such as the "b" of an access to a byte.
// It must exist.
func Suffixed(op mc.Opcode, suffix string) mc.Opcode {
	stem := len(rows[op].name)
	for rows[op].name[stem:] != suffix {
		op++
	}
	return op
}

// WordNamed returns the value of a word in a vocabulary, whatever its case.
func WordNamed(vocabulary Shape, name string) (int64, bool) {
	for _, w := range vocabularies[vocabulary] {
		if strings.EqualFold(w.name, name) {
			return int64(w.value), true
		}
	}
	if vocabulary == SystemRegister {
		return systemRegisterByFields(name)
	}
	return 0, false
}

// Upper returns the form of a long or narrowing row that works on the upper half of a vector, if it has one.
func Upper(op mc.Opcode) (mc.Opcode, bool) {
	// A digit sorts before any letter, so it comes next.
	if op == 0 || op+1 == NumRows || !isUpper(op+1) {
		return 0, false
	}
	return op + 1, true
}

// Lower is the inverse of [Upper], and leaves any other row as it is.
func Lower(op mc.Opcode) mc.Opcode {
	if isUpper(op) {
		return op - 1
	}
	return op
}

func isUpper(op mc.Opcode) bool {
	stem, ok := strings.CutSuffix(rows[op].name, "2")
	return ok && stem == rows[op-1].name
}
