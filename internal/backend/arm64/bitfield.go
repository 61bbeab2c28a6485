package arm64

import (
	"math/bits"

	"github.com/gollc/gollc/internal/analysis"
	"github.com/gollc/gollc/internal/backend/arm64/isa"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/mc"
)

// field describes a value as some bits of another: width bits of source, starting at from, placed
// at to. Below them are zeros, and above them zeros or copies of the top one. Shifts by constants,
// masks and extensions are all fields, and so are many of their compositions.
type field struct {
	source          ir.Value
	from, width, to int
	signed          bool
	steps           int // how many nodes it stands for
}

const maxFieldSteps = 4

func (f field) top() int { return f.to + f.width }

// encodable reports whether one ubfm or sbfm makes the field, as a value of the given width.
func (f field) encodable(width int) bool {
	// A signed field from the top half would need an X register, and leave ones above an i32.
	return f.width > 0 && (f.from == 0 || f.to == 0) && (!f.signed || f.from+f.width <= width)
}

// keeping clears all but the bits from low up to high.
func (f field) keeping(low, high int) field {
	dropped := max(low-f.to, 0)
	f.width = min(f.top(), high) - f.to - dropped
	f.from, f.to = f.from+dropped, f.to+dropped
	return f
}

func (g *generator) whole(v ir.Value) field { return field{source: v, width: g.Type(v).Bits()} }

// fieldOf describes v as an encodable field, absorbing up to the given number of nodes.
func (g *generator) fieldOf(v ir.Value, steps int) field {
	switch g.Op(v) {
	case ir.OpShl, ir.OpLShr, ir.OpAShr, ir.OpAnd, ir.OpSExtInReg, ir.OpZExt, ir.OpSExt, ir.OpTrunc:
	default:
		return g.whole(v)
	}
	x, width := g.Arg(v, 0), g.Type(v).Bits()
	if g.Type(x) == ir.I1 || width == 1 {
		return g.whole(v)
	}
	if steps > 1 && !g.IsConstant(x) && (g.CanFold(x) || g.Op(x).IsCast() && g.isNear(x)) {
		if f, ok := g.applyToField(v, g.fieldOf(x, steps-1)); ok && f.encodable(width) {
			return f
		}
	}
	if f, ok := g.applyToField(v, g.whole(x)); ok && f.encodable(width) {
		return f
	}
	return g.whole(v)
}

// applyToField returns the field that v is, given the field that its first argument is.
func (g *generator) applyToField(v ir.Value, f field) (field, bool) {
	n, width := g.Node(v), g.Type(g.Arg(v, 0)).Bits()
	copiesSign := f.signed && f.top() < width
	if n.Op != ir.OpTrunc {
		f.steps++
	}
	switch n.Op {
	case ir.OpZExt:
		f.signed = false
		return f, !copiesSign
	case ir.OpSExt:
		f.signed = f.signed || f.top() == width
		return f, true
	case ir.OpTrunc:
		f.signed = f.signed && f.top() < n.Type.Bits()
		return f.keeping(0, n.Type.Bits()), true
	case ir.OpSExtInReg:
		f.signed = f.signed || f.top() >= int(n.Aux)
		return f.keeping(0, int(n.Aux)), true
	case ir.OpAnd:
		c, ok := g.constantArg(v, 1)
		ok = ok && isRun(c) && (!f.signed || bits.Len64(c) <= f.top())
		f.signed = false
		return f.keeping(bits.TrailingZeros64(c), bits.Len64(c)), ok
	}
	_, amount, ok := g.shiftOf(v, n.Op)
	if n.Op == ir.OpShl {
		f.to += amount
		return f.keeping(0, width), ok
	}
	f.signed = n.Op == ir.OpAShr && (f.signed || f.top() == width)
	f = f.keeping(amount, width)
	f.to -= amount
	return f, ok && (f.signed || !copiesSign)
}

// selectField selects v as a bitfield move if that stands for at least the given number of nodes.
func (g *generator) selectField(v ir.Value, minSteps int) bool {
	f := g.fieldOf(v, maxFieldSteps)
	if f.steps < minSteps {
		return false
	}
	width := either(max(f.from+f.width, f.top()) > 32 || f.signed && g.Type(v) == ir.I64, 64, 32)
	result, source := as(g.Def(v), shapeFor(ir.Int(width))), as(g.Use(f.source), shapeFor(ir.Int(width)))
	switch {
	case f.width == width:
		g.emit(isa.MOV, result, source)
	case f.to > 0 && f.top() == width:
		g.emit(isa.LSL, result, source, number(f.to))
	case f.to > 0:
		g.emit(either(f.signed, isa.SBFIZ, isa.UBFIZ), result, source, number(f.to), number(f.width))
	case f.from+f.width == width:
		g.emit(either(f.signed, isa.ASR, isa.LSR), result, source, number(f.from))
	case f.from == 0 && !f.signed:
		g.emit(isa.AND, result, source, mask(ir.LowBits(f.width)))
	case f.from == 0 && (f.width == 8 || f.width == 16 || f.width == 32):
		g.emit([...]mc.Opcode{isa.SXTB, isa.SXTH, isa.SXTW}[log2Bytes(f.width)], result, as(source, isa.RegW))
	default:
		g.emit(either(f.signed, isa.SBFX, isa.UBFX), result, source, number(f.from), number(f.width))
	}
	return true
}

// insertField selects `or rest, inserted` as a bfi or bfxil, where inserted is a field and rest
// has zeros in its place.
func (g *generator) insertField(v, rest, inserted ir.Value) bool {
	if !g.CanFold(inserted) || g.IsConstant(rest) {
		return false
	}
	f, t := g.fieldOf(inserted, maxFieldSteps), g.Type(v)
	if f.steps == 0 || f.signed || f.from+f.width > t.Bits() {
		return false
	}
	place, saved := ir.LowBits(f.width)<<f.to, f.steps-1 // an orr can do one shift itself
	if g.Op(inserted) == ir.OpAnd {
		saved = f.steps
	} else if x := g.Arg(inserted, 0); g.Op(x) == ir.OpZExt && g.zeroesTop(g.Arg(x, 0)) {
		saved--
	}
	if x, c, ok := g.withConstant(rest, ir.OpAnd); ok && c == t.Mask()&^place && g.CanFold(rest) {
		rest = x
	} else if saved <= 0 || saved == 1 && g.Op(rest).IsShift() && g.isModified(rest) || !g.HasOneUse(rest) || !analysis.BitsAreZero(&g.Func, rest, place) {
		return false
	}
	source := as(g.Use(f.source), shapeFor(t))
	g.update(either(f.to > 0, isa.BFI, isa.BFXIL), g.def(v), g.Consume(rest), source, number(f.to+f.from), number(f.width))
	return true
}
