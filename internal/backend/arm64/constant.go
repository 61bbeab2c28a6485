package arm64

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"

	"github.com/gollc/gollc/internal/backend/arm64/isa"
	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/mc"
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
	result := as(mir.Def(r), shapeFor(n.Type))
	switch {
	case n.Op == ir.OpSlot || n.Op == leafInSlot:
		g.Emit(opAddress, 0, result, mir.InSlot(mir.SlotID(n.Aux), int64(n.Aux)>>32), mir.Imm(0))
	case n.Op == leafPage:
		g.emit(isa.ADRP, result, part(mir.Leaf(ir.Value(n.Aux), 0), mc.Page))
	case n.Op == leafTable:
		g.Emit(opSymbol, 0, result, mir.Operand{Kind: mir.KindTable, ID: uint32(n.Aux)})
	case n.Op == ir.OpGlobal || n.Op == ir.OpSymbol || n.Op == ir.OpBlockAddress:
		g.Emit(opSymbol, 0, result, mir.Leaf(v, 0))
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
		g.emit(isa.MOVI, as(result, isa.RegD), mask(0))
	case small && g.computes(t):
		g.emit(isa.FMOV, result, float(value))
	case g.has(isa.NEON) && t.Bits() <= 64 && g.moveRepeating(result, repeated(x, t.Bits())):
	case planConstant(x).length() <= 2:
		g.Emit(opFloatBits, 0, as(result, max(shapeFor(t), isa.RegS)), mask(x))
	default:
		g.Emit(opPoolLoad, 0, result, g.Code.InPool(g.Image(v)))
	}
}

func (g *generator) materializeVector(v ir.Value, result mir.Operand) {
	image := g.Image(v)
	low, high := binary.LittleEndian.Uint64(image.Bytes[:]), binary.LittleEndian.Uint64(image.Bytes[8:])
	switch pattern, repeats := g.repeatingBits(v); {
	case repeats && g.moveRepeating(result, pattern):
	case high == 0 && isa.IsByteMask(low):
		g.emit(isa.MOVI, as(result, isa.RegD), mask(low))
	case high == 0:
		image.Size = 8
		g.Emit(opPoolLoad, 0, as(result, isa.RegD), g.Code.InPool(image))
	default:
		g.Emit(opPoolLoad, 0, as(result, isa.RegQ), g.Code.InPool(image))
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

// repeatingBits returns 64 bits that both halves of a constant vector may be, as simple as its undefined lanes allow.
func (g *generator) repeatingBits(v ir.Value) (uint64, bool) {
	width := g.Type(v).Bits()
	if c, ok := g.splatBits(v); ok || g.Op(v) != ir.OpAggregate {
		return repeated(c, width), ok
	}
next:
	for period := 2 * width; period <= 64; period *= 2 {
		var pattern, known uint64
		for i, member := range g.Args(v) {
			if g.IsUndefined(member) {
				continue
			}
			c, ok := g.ConstBits(member)
			at := i * width % period
			if !ok || (pattern^c<<at)&known&(ir.LowBits(width)<<at) != 0 {
				continue next
			}
			pattern, known = pattern|c<<at, known|ir.LowBits(width)<<at
		}
		return repeated(pattern, period), true
	}
	return 0, false
}

// repeated fills 64 bits with the low bits of x.
func repeated(x uint64, width int) uint64 {
	return x & ir.LowBits(width) * (math.MaxUint64 / ir.LowBits(width))
}

// moveRepeating fills both halves of a vector with x, if one instruction can.
func (g *generator) moveRepeating(result mir.Operand, x uint64) bool {
	repeats := func(width int) bool { return bits.RotateLeft64(x, width) == x }
	switch {
	case isa.IsByteMask(x):
		g.emit(isa.MOVI, as(result, isa.Vec2D), mask(x))
		return true
	case repeats(8):
		g.emit(isa.MOVI, as(result, isa.Vec16B), mir.Imm(int64(x&0xff)))
		return true
	case repeats(16) && g.moveShiftedByte(result, x, 16), repeats(32) && g.moveShiftedByte(result, x, 32):
		return true
	}
	width := either(repeats(32), 32, 64)
	value, ok := smallFloat(x&ir.LowBits(width), width)
	if ok {
		g.emit(isa.FMOV, as(result, isa.Vector(width, 128)), float(value))
	}
	return ok
}

func (g *generator) moveShiftedByte(result mir.Operand, x uint64, width int) bool {
	result = as(result, isa.Vector(width, 128))
	for _, row := range [...]mc.Opcode{isa.MOVI, isa.MVNI} {
		x &= ir.LowBits(width)
		for shift := 0; shift < width; shift += 8 {
			b, rest := int64(x>>shift&0xff), x&^(0xff<<shift)
			switch {
			case rest == 0:
				g.emit(row, result, shiftedNumber(b, isa.ByLSL, shift))
			case rest == ir.LowBits(shift) && width == 32 && shift < 24:
				g.emit(row, result, shiftedNumber(b, isa.ByMSL, shift))
			default:
				continue
			}
			return true
		}
		x = ^x
	}
	return false
}
