package arm64

import (
	"math/bits"

	"github.com/gollc/gollc/internal/backend/arm64/isa"
	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
)

// laneOf returns an operand that reads one lane. An index out of range gives poison, so any will do.
func (g *generator) laneOf(vector ir.Value, index uint64) mir.Operand {
	t := g.Type(vector)
	return lane(g.Use(vector), t.Bits(), int(index)&(t.Lanes()-1))
}

// inVectorRegister finds the lane of the given width that holds the scalar v, if one does.
func (g *generator) inVectorRegister(v ir.Value, width int) (source ir.Value, index int, ok bool) {
	if vector, i, ok := g.withConstant(v, ir.OpExtractElement); ok && g.Type(vector).Bits() >= width && g.isNear(v) {
		return vector, int(i) & (g.Type(vector).Lanes() - 1) * (g.Type(vector).Bits() / width), true
	}
	return v, 0, g.Type(v).IsFloat()
}

// scalarForLane returns the operand from which dup or ins takes v, for lanes of the given width.
func (g *generator) scalarForLane(v ir.Value, width int) mir.Operand {
	if source, index, ok := g.inVectorRegister(v, width); ok {
		return lane(g.Use(source), width, index)
	}
	return as(g.useOrZero(v), either(width == 64, isa.RegX, isa.RegW))
}

// loadsLane reports whether v is a load of one lane that the current node may perform.
func (g *generator) loadsLane(v ir.Value, width int) bool {
	return g.CanFoldLoad(v) && g.links[v].isFree() && 8*g.Node(v).Mem().Size() == width
}

func (g *generator) selectSplat(v, x ir.Value) {
	if width := g.Type(v).Bits(); g.loadsLane(x, width) {
		g.emit(isa.LD1R, listOf(1, g.def(v)), g.pointee(g.Arg(x, 0)))
	} else {
		g.emit(isa.DUP, g.def(v), g.scalarForLane(x, width))
	}
}

func (g *generator) selectInsert(v ir.Value) {
	vector, x, t := g.Arg(v, 0), g.Arg(v, 1), g.Type(v)
	index, _ := g.constantArg(v, 2)
	width := t.Bits()
	target := lane(g.Def(v), width, int(index)&(t.Lanes()-1))
	fresh := index == 0 && g.IsUndefined(vector)
	switch source, from, inVector := g.inVectorRegister(x, width); {
	case index == 0 && (fresh || g.IsZero(vector)) && g.loadsLane(x, width):
		g.load(as(target, isa.Scalar(width)), g.Arg(x, 0), g.Node(x).Mem()&^ir.MemSigned)
	case fresh && inVector && from == 0:
		g.Alias(v, g.Reg(source))
	case !inVector && fresh:
		g.MoveAcross(g.Reg(v), g.Reg(x), t.Elem())
	case !inVector && index == 0 && g.IsZero(vector) && width >= 32:
		g.moveAndClear(g.Reg(v), g.Reg(x), t.Elem())
	case inVector && index == 0 && g.IsZero(vector):
		g.emit(isa.MOV, as(target, isa.Scalar(width)), lane(g.Use(source), width, from))
	case g.loadsLane(x, width) && g.Op(g.Arg(x, 0)) != ir.OpAdd:
		g.update(isa.LD1, listOf(1, target), g.Consume(vector), g.pointee(g.Arg(x, 0)))
	case g.IsUndefined(vector):
		g.emit(isa.DUP, g.def(v), g.scalarForLane(x, width))
	default:
		g.update(isa.MOV, target, g.Consume(vector), g.scalarForLane(x, width))
	}
}

// selectFromVector handles the nodes that make a scalar from a vector.
func (g *generator) selectFromVector(v ir.Value) {
	x := g.Arg(v, 0)
	switch g.Op(v) {
	case ir.OpExtractElement:
		index, _ := g.constantArg(v, 1)
		if index == 0 && g.Type(v).IsFloat() {
			g.Alias(v, g.Reg(x))
		} else if g.Type(v).IsFloat() {
			g.emit(isa.MOV, g.def(v), g.laneOf(x, index))
		} else {
			g.toGeneral(g.Def(v), g.laneOf(x, index), false)
		}
	case ir.OpMoveMask:
		g.selectMoveMask(v, x)
	default:
		g.refuseNode(v)
	}
}

// toGeneral moves a lane to a general register, extending it to 32 bits.
func (g *generator) toGeneral(result, source mir.Operand, signed bool) {
	switch s := detailOf(source); {
	case s.Shape() < isa.LaneS:
		g.emit(either(signed, isa.SMOV, isa.UMOV), as(result, isa.RegW), source)
	case s.Number() == 0:
		g.emit(isa.FMOV, as(result, either(s.Shape() == isa.LaneD, isa.RegX, isa.RegW)), as(source, isa.RegB+s.Shape()-isa.LaneB))
	default:
		g.emit(isa.MOV, as(result, either(s.Shape() == isa.LaneD, isa.RegX, isa.RegW)), source)
	}
}

// selectMoveMask gives each lane the weight of its bit, and adds them up.
func (g *generator) selectMoveMask(v, x ir.Value) {
	t := g.Type(x)
	var weights [16]ir.Value
	lanes := min(t.Lanes(), bits.Len64(g.neededBits(v)))
	for i := range t.Lanes() {
		weights[i] = g.Const(t.Elem(), either[uint64](i < lanes, 1<<(i%8), 0))
	}
	kept := g.compute(isa.AND, as(g.temp(t), isa.Vec16B), g.useBytes(x), g.useBytes(g.sharedVector(t, weights[:t.Lanes()])))
	if lanes > 8 {
		upper := g.compute(isa.EXT, g.temp(t), kept, kept, number(8))
		kept, t = g.compute(isa.ZIP1, g.temp(t), kept, upper), ir.Vector(8, ir.I16)
	}
	sum := g.compute(either(t.Lanes() == 2, isa.ADDP, isa.ADDV), as(g.temp(t), isa.Scalar(t.Bits())), as(kept, shapeFor(t)))
	g.MoveAcross(g.Reg(v), sum.VReg(), ir.I32)
}
