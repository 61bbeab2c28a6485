package arm64

import (
	"math/bits"

	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
)

// An operand says how it is written, so that most instructions print as a mnemonic and a list. A
// register keeps its [spelling] in Imm, and an immediate its [notation] in ID.

// view is the part of a register that an operand names.
type view uint8

const (
	hidden view = iota // not written, like the input that a result is tied to
	viewW
	viewX
	viewB
	viewH
	viewS
	viewD
	viewQ
	view8B
	view16B
	view4H
	view8H
	view2S
	view4S
	view1D
	view2D
	view1Q
	laneB
	laneH
	laneS
	laneD
	viewIndirect // [xN]
)

// modifier is a shift or an extension that an instruction applies to an operand.
type modifier uint8

const (
	unmodified modifier = iota
	lsl
	lsr
	asr
	ror
	uxtb
	uxth
	uxtw
	sxtb
	sxth
	sxtw
)

// spelling packs a view, a modifier, a number and the braces of a list. The number is the amount
// of the modifier, or which lane.
type spelling int64

const (
	opensList spelling = 1 << (24 + iota)
	closesList
	inList
)

func (s spelling) view() view         { return view(s) }
func (s spelling) modifier() modifier { return modifier(s >> 8) }
func (s spelling) number() int        { return int(uint8(s >> 16)) }

func viewOfOperand(o mir.Operand) view { return spelling(o.Imm).view() }

// as returns a register operand with another view.
func as(o mir.Operand, v view) mir.Operand {
	o.Imm = int64(v)
	return o
}

func modified(o mir.Operand, m modifier, amount int) mir.Operand {
	o.Imm = int64(viewOfOperand(o)) | int64(m)<<8 | int64(amount)<<16
	return o
}

// lane names one lane of the given width in a vector register.
func lane(o mir.Operand, width, index int) mir.Operand {
	return modified(as(o, laneB+view(log2Bytes(width))), unmodified, index)
}

// listed makes o the i-th of n registers in braces.
func listed(o mir.Operand, i, n int) mir.Operand {
	o.Imm |= int64(inList)
	if i == 0 {
		o.Imm |= int64(opensList)
	}
	if i == n-1 {
		o.Imm |= int64(closesList)
	}
	return o
}

// reading turns a definition into a use of the same register.
func reading(def mir.Operand) mir.Operand { return as(mir.Use(def.VReg()), viewOfOperand(def)) }

func physical(r mir.PReg, v view) mir.Operand { return as(mir.Phys(r), v) }

func log2Bytes(width int) int { return bits.TrailingZeros(uint(width)) - 3 }

// viewOf returns the view of a whole value of the legal type t.
func viewOf(t ir.Type) view {
	switch {
	case t == ir.I64:
		return viewX
	case t.IsVector():
		return arrangement(t.Bits(), 128)
	case t.IsFloat():
		return scalarView(t.Bits())
	}
	return viewW
}

// scalarView names the low bits of a vector register.
func scalarView(width int) view { return viewB + view(log2Bytes(width)) }

// arrangement names the low 64 or all 128 bits of a vector register, as lanes of the given width.
func arrangement(width, total int) view { return view8B + view(2*log2Bytes(width)+total/128) }

// notation is how an immediate is written.
type notation uint32

const (
	inDecimal   notation = iota
	inHex                // a mask
	asAddend             // twelve bits, perhaps shifted by twelve
	asFloat              // the bits of a float64
	asCondition          // a condition's name
	asWord               // a packed word, such as the option of a barrier
	asText               // a constant of the DAG that holds a name
	asLeftShift          // lsl #n
	asOnesShift          // msl #n
	asTest               // not written: it starts a comparison; see [test]
)

func immediate(x int64, n notation) mir.Operand {
	return mir.Operand{Kind: mir.KindImm, ID: uint32(n), Imm: x}
}

func number(x int) mir.Operand { return mir.Imm(int64(x)) }

func mask(x uint64) mir.Operand { return immediate(int64(x), inHex) }

func keyword(text string) mir.Operand { return immediate(int64(pack(text)), asWord) }

func (g *generator) def(v ir.Value) mir.Operand { return as(g.Def(v), viewOf(g.Type(v))) }

func (g *generator) use(v ir.Value) mir.Operand { return as(g.Use(v), viewOf(g.Type(v))) }

// useOrZero is use for the places where register 31 reads as zero.
func (g *generator) useOrZero(v ir.Value) mir.Operand {
	if t := g.Type(v); classOf(t) == classGeneral && (g.IsZero(v) || g.IsUndefined(v)) {
		return physical(zr, viewOf(t))
	}
	return g.use(v)
}

// temp returns the definition of a new register.
func (g *generator) temp(t ir.Type) mir.Operand { return as(mir.Def(g.Temp(t)), viewOf(t)) }
