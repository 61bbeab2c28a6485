package arm64

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"

	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
)

// Constants that only this target makes.
const (
	leafPage   = ir.FirstTargetOp + iota // Aux: the OpGlobal whose page it is
	leafInSlot                           // Aux: a slot, and from bit 32 an offset into it
	leafTable                            // Aux: an index into mir.Func.Tables
)

// WorthHoisting says yes: no instruction takes a constant from memory, and the allocator makes it
// again where registers are short.
func (g *generator) WorthHoisting(ir.Value) bool { return true }

// Materialize emits the one instruction that puts the constant v in r.
func (g *generator) Materialize(v ir.Value, r mir.VReg) {
	n := g.Node(v)
	result := as(mir.Def(r), viewOf(n.Type))
	switch {
	case n.Op == ir.OpSlot || n.Op == leafInSlot:
		g.Emit(opAddress, 0, result, mir.InSlot(mir.SlotID(n.Aux), int64(n.Aux)>>32))
	case n.Op == leafPage:
		g.Emit(opPage, 0, result, mir.Leaf(ir.Value(n.Aux), 0))
	case n.Op == leafTable:
		g.Emit(opTableAddress, 0, result, mir.Operand{Kind: mir.KindTable, ID: uint32(n.Aux)})
	case n.Op == ir.OpGlobal || n.Op == ir.OpSymbol || n.Op == ir.OpBlockAddress:
		g.Emit(opAddress, 0, result, mir.Leaf(v, 0))
	case classOf(n.Type) == classGeneral:
		g.Emit(opInteger, 0, result, mask(n.Aux))
	case classOf(n.Type) == classFloat:
		g.materializeFloat(v, result)
	default:
		g.materializeVector(v, result)
	}
}

func (g *generator) materializeFloat(v ir.Value, result mir.Operand) {
	t, x := g.Type(v), g.Node(v).Aux
	value, small := smallFloat(x, t.Bits())
	switch {
	case x == 0:
		g.emit("movi", as(result, viewD), mask(0))
	case small && g.computes(t):
		g.emit("fmov", result, immediate(int64(math.Float64bits(value)), asFloat))
	case planConstant(x).length() <= 2:
		g.Emit(opFloatBits, 0, as(result, max(viewOf(t), viewS)), mask(x))
	default:
		g.Emit(opPoolLoad, 0, result, g.Code.InPool(g.Image(v)))
	}
}

func (g *generator) materializeVector(v ir.Value, result mir.Operand) {
	if splat, ok := g.splatBits(v); ok {
		v = g.Const(g.Type(v), splat) // fill the undefined lanes
	}
	image := g.Image(v)
	low, high := binary.LittleEndian.Uint64(image.Bytes[:]), binary.LittleEndian.Uint64(image.Bytes[8:])
	switch {
	case low == high && g.moveRepeating(result, low):
	case high == 0 && isByteMask(low):
		g.emit("movi", as(result, viewD), mask(low))
	case high == 0:
		image.Size = 8
		g.Emit(opPoolLoad, 0, as(result, viewD), g.Code.InPool(image))
	default:
		g.Emit(opPoolLoad, 0, as(result, viewQ), g.Code.InPool(image))
	}
}

// sharedVector returns a constant vector, the same one as a recent call if it can, so that they share a register.
func (g *generator) sharedVector(t ir.Type, lanes []ir.Value) ir.Value {
	const remembered = 16
	for _, v := range g.vectors[max(len(g.vectors)-remembered, 0):] {
		if slices.Equal(g.Args(v), lanes) {
			return v
		}
	}
	g.vectors = append(g.vectors, g.Aggregate(t, lanes))
	return g.vectors[len(g.vectors)-1]
}

// splatBits returns the bits that all the defined lanes of a constant have, or those of a scalar.
func (g *generator) splatBits(v ir.Value) (uint64, bool) {
	if g.Op(v) != ir.OpAggregate {
		return g.ConstBits(v)
	}
	only := ir.NoValue
	for _, member := range g.Args(v) {
		if !g.IsUndefined(member) {
			if only != ir.NoValue && member != only {
				return 0, false
			}
			only = member
		}
	}
	return g.ConstBits(only)
}

// moveRepeating fills both halves of a vector with x, if one instruction can.
func (g *generator) moveRepeating(result mir.Operand, x uint64) bool {
	repeats := func(width int) bool { return bits.RotateLeft64(x, width) == x }
	switch {
	case isByteMask(x):
		g.emit("movi", as(result, view2D), mask(x))
		return true
	case repeats(8):
		g.emit("movi", as(result, view16B), mir.Imm(int64(x&0xff)))
		return true
	case repeats(16) && g.moveShiftedByte(result, x, 16), repeats(32) && g.moveShiftedByte(result, x, 32):
		return true
	}
	width := either(repeats(32), 32, 64)
	value, ok := smallFloat(x&ir.LowBits(width), width)
	if ok {
		g.emit("fmov", as(result, arrangement(width, 128)), immediate(int64(math.Float64bits(value)), asFloat))
	}
	return ok
}

func (g *generator) moveShiftedByte(result mir.Operand, x uint64, width int) bool {
	result = as(result, arrangement(width, 128))
	for _, mnemonic := range [...]string{"movi", "mvni"} {
		x &= ir.LowBits(width)
		for shift := 0; shift < width; shift += 8 {
			b, rest := mir.Imm(int64(x>>shift&0xff)), x&^(0xff<<shift)
			switch {
			case rest == 0 && shift == 0:
				g.emit(mnemonic, result, b)
			case rest == 0:
				g.emit(mnemonic, result, b, immediate(int64(shift), asLeftShift))
			case rest == ir.LowBits(shift) && width == 32 && shift < 24:
				g.emit(mnemonic, result, b, immediate(int64(shift), asOnesShift))
			default:
				continue
			}
			return true
		}
		x = ^x
	}
	return false
}
