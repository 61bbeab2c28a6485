package arm64

import (
	"math"
	"math/bits"

	"github.com/gollc/gollc/internal/backend/arm64/isa"
	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/mc"
)

// An operand says how it is written. A register keeps its [isa.Detail] in Imm, an immediate keeps it
// in ID, and a symbol keeps its [mc.Variant] in Phys.
//
// A register whose shape is an address is the base, and the next operand, if any, is the offset or
// index. Of a list, only the first register has a shape; the rest are hidden.

func detailOf(o mir.Operand) isa.Detail {
	switch o.Kind {
	case mir.KindReg, mir.KindPhys:
		return isa.Detail(o.Imm)
	case mir.KindImm:
		return max(isa.Detail(o.ID), isa.Detail(isa.Number)) // which mir.Imm leaves out
	}
	return isa.Detail(isa.Number)
}

func shapeOf(o mir.Operand) isa.Shape { return detailOf(o).Shape() }

// as returns a register operand with another shape.
func as(o mir.Operand, s isa.Shape) mir.Operand {
	o.Imm = int64(s)
	return o
}

func modified(o mir.Operand, m isa.Modifier, amount int) mir.Operand {
	o.Imm = int64(isa.Detailed(shapeOf(o), m, amount))
	return o
}

// lane names one lane of the given width in a vector register.
func lane(o mir.Operand, width, index int) mir.Operand {
	return modified(as(o, isa.Lane(width)), isa.Unmodified, index)
}

// listOf makes o the first of n registers in braces.
func listOf(n int, o mir.Operand) mir.Operand {
	o.Imm = int64(isa.Detailed(shapeOf(o).List(n), isa.Unmodified, detailOf(o).Number()))
	return o
}

// reading turns a definition into a use of the same register.
func reading(def mir.Operand) mir.Operand { return as(mir.Use(def.VReg()), shapeOf(def)) }

func physical(r mir.PReg, s isa.Shape) mir.Operand { return as(mir.Phys(r), s) }

func log2Bytes(width int) int { return bits.TrailingZeros(uint(width)) - 3 }

// shapeFor returns the shape of a whole value of the legal type t.
func shapeFor(t ir.Type) isa.Shape {
	switch {
	case t == ir.I64:
		return isa.RegX
	case t.IsVector():
		return isa.Vector(t.Bits(), 128)
	case t.IsFloat():
		return isa.Scalar(t.Bits())
	}
	return isa.RegW
}

func immediate(x int64, d isa.Detail) mir.Operand {
	return mir.Operand{Kind: mir.KindImm, ID: uint32(d), Imm: x}
}

func number(x int) mir.Operand { return mir.Imm(int64(x)) }

func mask(x uint64) mir.Operand { return immediate(int64(x), isa.Detail(isa.Number)|isa.InHex) }

func float(x float64) mir.Operand {
	return immediate(int64(math.Float64bits(x)), isa.Detail(isa.Float))
}

func shiftedNumber(x int64, m isa.Modifier, amount int) mir.Operand {
	return immediate(x, isa.Detailed(isa.Number, m, amount))
}

// addend returns the operand for a number that [isa.IsAddend].
func addend(x int64) mir.Operand {
	if x > 0xfff {
		return shiftedNumber(x>>12, isa.ByLSL, 12)
	}
	return mir.Imm(x)
}

func when(c isa.Cond) mir.Operand { return immediate(int64(c), isa.Detail(isa.Condition)) }

// keyword returns the operand for a word that the vocabulary has.
func keyword(vocabulary isa.Shape, name string) mir.Operand {
	value, _ := isa.WordNamed(vocabulary, name)
	return immediate(value, isa.Detail(vocabulary))
}

// part returns the operand for one part of a symbol's address.
func part(symbol mir.Operand, v mc.Variant) mir.Operand {
	symbol.Phys = mir.PReg(v)
	return symbol
}

func (g *generator) def(v ir.Value) mir.Operand { return as(g.Def(v), shapeFor(g.Type(v))) }

func (g *generator) use(v ir.Value) mir.Operand { return as(g.Use(v), shapeFor(g.Type(v))) }

// pointee returns the memory that v points to.
func (g *generator) pointee(v ir.Value) mir.Operand { return as(g.Use(v), isa.Offset) }

// useOrZero is use for the places where register 31 reads as zero.
func (g *generator) useOrZero(v ir.Value) mir.Operand {
	if t := g.Type(v); classOf(t) == classGeneral && (g.IsZero(v) || g.IsUndefined(v)) {
		return physical(zr, shapeFor(t))
	}
	return g.use(v)
}

// temp returns the definition of a new register.
func (g *generator) temp(t ir.Type) mir.Operand { return as(mir.Def(g.Temp(t)), shapeFor(t)) }
