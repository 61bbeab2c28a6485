package nvptx

import (
	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
)

// A vector register is 32 bits that hold two 16-bit lanes or four bytes, or 64 that hold two floats.

var floatPair = ir.Vector(2, ir.Float)

// pickBytes emits a prmt. Each hexadecimal digit of the selector names a byte of x (0 to 3) or y.
func (g *generator) pickBytes(x, y mir.Operand, selector int) mir.Operand {
	return g.compute(word32, g.spell("prmt.b32"), x, y, mir.Imm(int64(selector)))
}

// byteSelector returns the selector that puts lane source(i) of x followed by y in lane i.
func byteSelector(t ir.Type, source func(i int) int) (selector int) {
	size := t.Bits() / 8
	for i := range 4 {
		selector |= (max(source(i/size), 0)*size + i%size) << (4 * i)
	}
	return selector
}

func (g *generator) permute(v ir.Value) {
	t, x := g.Type(v), g.Arg(v, 0)
	var result mir.Operand
	switch g.Op(v) {
	case ir.OpExtractElement:
		result = g.lane(x, int(g.Node(g.Arg(v, 1)).Aux))
	case ir.OpShuffle:
		mask := g.Indices(v)
		if t == floatPair {
			lane := func(i int32) mir.Operand { return g.lane(g.Arg(v, int(max(i, 0)/2)), int(i&1)) }
			g.join(g.Reg(v), lane(mask[0]), lane(mask[1]))
			return
		}
		result = g.pickBytes(g.word(x), g.word(g.Arg(v, 1)), byteSelector(t, func(i int) int { return int(mask[i]) }))
	case ir.OpSplat:
		if t.Lanes() == 2 {
			g.join(g.Reg(v), g.Use(x), g.Use(x))
			return
		}
		result = g.pickBytes(g.word(x), mir.Imm(0), 0)
	default:
		index := int(g.Node(g.Arg(v, 2)).Aux)
		if t.Lanes() == 2 {
			g.insertIntoPair(v, index)
			return
		}
		result = g.pickBytes(g.word(x), g.word(g.Arg(v, 1)), byteSelector(t, func(i int) int {
			if i == index {
				return t.Lanes()
			}
			return i
		}))
	}
	g.Alias(v, result.VReg())
}

// lane returns a register that holds one lane of a vector.
func (g *generator) lane(vector ir.Value, index int) mir.Operand {
	if g.Type(vector).Lanes() == 4 {
		const zeros = 0x7770
		return g.inClass(word16, g.pickBytes(g.word(vector), mir.Imm(0), zeros|index), unsigned)
	}
	for range 2 { // a pair that was just packed need not be
		if g.Op(vector) != ir.OpInsertElement {
			break
		}
		if g.Node(g.Arg(vector, 2)).Aux == uint64(index) {
			return g.Use(g.Arg(vector, 1))
		}
		vector = g.Arg(vector, 0)
	}
	low, high := g.halves(g.Use(vector))
	return [...]mir.Operand{low, high}[index]
}

// insertIntoPair packs both lanes at once, and rounds them at once if they come from floats.
func (g *generator) insertIntoPair(v ir.Value, index int) {
	var lanes [2]ir.Value
	lanes[index] = g.Arg(v, 1)
	rest := g.Arg(v, 0)
	if g.Op(rest) == ir.OpInsertElement && g.Arg(rest, 2) != g.Arg(v, 2) {
		lanes[1-index] = g.Arg(rest, 1)
	}
	rounds := func(lane ir.Value) bool { return g.Op(lane) == ir.OpFPTrunc && g.Type(g.Arg(lane, 0)) == ir.Float }
	if rounds(lanes[0]) && rounds(lanes[1]) && g.sm >= 80 {
		g.emit(g.spell("cvt.rn", typeOf(floating, g.Type(v)), ".f32"), g.Def(v), g.Use(g.Arg(lanes[1], 0)), g.Use(g.Arg(lanes[0], 0)))
		return
	}
	lane := func(i int) mir.Operand {
		if lanes[i] == ir.NoValue {
			return g.lane(rest, i)
		}
		return g.Use(lanes[i])
	}
	g.join(g.Reg(v), lane(0), lane(1))
}
