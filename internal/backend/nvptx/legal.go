package nvptx

import (
	"math"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/sdag"
	"github.com/gollc/gollc/internal/sdag/combine"
)

// Traits describes a machine with 16-bit registers, predicates and no libraries.
func (*generator) Traits() sdag.Traits {
	return sdag.Traits{MinIntBits: 16, CopyUnit: ir.Vector(2, ir.I64), MaxCopyUnits: 32, MinCmpXchgBits: 32, Predicates: true, IntegerQuads: true}
}

// VectorRegister packs narrow lanes into 32 bits, and from sm_100 on floats into 64, where they fill them.
func (g *generator) VectorRegister(t ir.Type) ir.Type {
	if t.Elem() == ir.Float && t.Lanes()%2 == 0 && g.has(100, 86) {
		return floatPair
	}
	if lanes := 32 / t.Bits(); lanes > 1 && t.Lanes()%lanes == 0 {
		return ir.Vector(lanes, t.Elem())
	}
	return ir.Void
}

// Legal reports whether op takes an instruction, or a few that selection knows.
func (g *generator) Legal(op ir.Op, t ir.Type) bool {
	switch {
	case op == ir.OpPhi:
		return t.Bits() <= 64
	case op == ir.OpAddrSpaceCast:
		return true
	case op == ir.OpJumpTable:
		return g.has(30, 60)
	case op == ir.OpCmpXchg || op == ir.OpAtomicRMW:
		return g.sm >= 90
	case t.IsFloat():
		return g.legalFloat(op, t)
	case t.IsVector():
		return t.Bits() == 16 && g.has(90, 80) && (op == ir.OpAdd || op.IsExtremum())
	}
	switch op {
	case ir.OpUDiv, ir.OpSDiv, ir.OpURem, ir.OpSRem, ir.OpMulHiU, ir.OpMulHiS, ir.OpAbs, ir.OpSMin, ir.OpSMax, ir.OpUMin, ir.OpUMax, ir.OpBSwap:
		return t != ir.I1
	case ir.OpCtpop, ir.OpCtlz, ir.OpBitReverse:
		return t == ir.I32 || t == ir.I64
	case ir.OpFShl, ir.OpFShr:
		return t == ir.I32 && g.sm >= 32
	}
	return false
}

func (g *generator) legalFloat(op ir.Op, t ir.Type) bool {
	if t == floatPair {
		return op == ir.OpFAdd || op == ir.OpFSub || op == ir.OpFMul || op == ir.OpFMA
	}
	// since gives the first processors that have an operation on half and on bfloat.
	since := func(half, bfloat version) bool {
		return t.Bits() > 16 || t.Kind() == ir.KindHalf && g.sm >= half || t.Kind() == ir.KindBFloat && g.sm >= bfloat
	}
	switch op {
	case ir.OpFAdd, ir.OpFSub, ir.OpFMul:
		return since(53, 90)
	case ir.OpFMA:
		return since(53, 80)
	case ir.OpFNeg, ir.OpFAbs:
		return since(53, 80) && (t.Bits() > 16 || g.ptx >= 65)
	case ir.OpFCmp:
		return since(53, 90) && !t.IsVector()
	case ir.OpMinNum, ir.OpMaxNum, ir.OpMinimumNum, ir.OpMaximumNum:
		return since(80, 80)
	case ir.OpMinimum, ir.OpMaximum:
		return t != ir.Double && g.sm >= 80
	case ir.OpFloor, ir.OpCeil, ir.OpFTrunc, ir.OpRint, ir.OpNearbyInt, ir.OpRoundEven:
		return since(0, 90) && !t.IsVector()
	case ir.OpFDiv, ir.OpSqrt, ir.OpCopySign:
		return t.Bits() > 16
	}
	return false
}

// LegalCast reports whether cvt converts between two scalars.
func (g *generator) LegalCast(op ir.Op, from, to ir.Type) bool {
	switch {
	case from.IsVector() || to.IsVector():
		return false
	case op == ir.OpFPToSISat || op == ir.OpFPToUISat: // the others do not turn NaN into 0
		return from == ir.Float && to == ir.I32
	case from == ir.Float && to == ir.BFloat:
		return g.sm >= 80
	case from == ir.BFloat || to == ir.BFloat:
		return g.sm >= 90
	}
	return true
}

// Expand lowers what the builder would do worse, or in a library.
func (g *generator) Expand(b *sdag.Builder, o sdag.Operation) ir.Value {
	x, t := o.Args[0], o.Type
	switch {
	case o.Op == ir.OpRound && (t == ir.Float || t == ir.Double):
		// Adding just under a half never carries a number below one half up to one.
		almostHalf := b.Const(t, math.Float64bits(0.5)-1)
		if t == ir.Float {
			almostHalf = b.Const(t, uint64(math.Float32bits(0.5)-1))
		}
		return b.Apply(ir.OpFTrunc, t, 0, b.Apply(ir.OpFAdd, t, 0, x, b.Apply(ir.OpCopySign, t, 0, almostHalf, x)))
	case (o.Op == ir.OpFShl || o.Op == ir.OpFShr) && t == ir.I64 && b.Op(o.Args[2]) == ir.OpConst && g.sm >= 32:
		return b.Emit(o)
	case t != ir.I16:
		return ir.NoValue
	}
	wide := func(op ir.Op, x ir.Value) ir.Value { return b.Apply(op, ir.I32, 0, x) }
	raised := func(x ir.Value) ir.Value {
		return b.Apply(ir.OpShl, ir.I32, 0, wide(ir.OpZExt, x), b.Const(ir.I32, 16))
	}
	var result ir.Value
	switch o.Op {
	case ir.OpCtpop:
		result = wide(o.Op, wide(ir.OpZExt, x))
	case ir.OpBitReverse:
		result = wide(o.Op, raised(x))
	case ir.OpCtlz:
		result = b.Apply(ir.OpSub, ir.I32, 0, wide(o.Op, wide(ir.OpZExt, x)), b.Const(ir.I32, 16))
	default:
		return ir.NoValue
	}
	return b.Apply(ir.OpTrunc, t, 0, result)
}

// NativeRMW reports whether atom does an operation.
func (g *generator) NativeRMW(op ir.RMW, t ir.Type, _ bool) bool {
	bits := g.module.BitsOf(t)
	switch op {
	case ir.RMWFAdd:
		return t == ir.Float || t == ir.Double && g.sm >= 60 ||
			t.Lanes() <= 2 && (t.Kind() == ir.KindHalf && g.has(70, 63) || t.Kind() == ir.KindBFloat && g.sm >= 90)
	case ir.RMWUIncWrap, ir.RMWUDecWrap:
		return t == ir.I32
	case ir.RMWXchg, ir.RMWAdd, ir.RMWSub:
		return !t.IsVector() && bits >= 32
	case ir.RMWAnd, ir.RMWOr, ir.RMWXor, ir.RMWMax, ir.RMWMin, ir.RMWUMax, ir.RMWUMin:
		return t == ir.I32 || t == ir.I64 && g.sm >= 32
	}
	return false
}

// ReturnsInRegisters says yes: the parameter space holds any result.
func (*generator) ReturnsInRegisters(*sdag.Signature) bool { return true }

// CanTailCall says no.
func (*generator) CanTailCall(_, _ *sdag.Signature) bool { return false }

// NarrowsShift keeps the wide shift, which becomes one mul.wide.
func (*generator) NarrowsShift(c *combine.Combiner, shl ir.Value) bool {
	return c.Type(shl).Bits() != 2*c.Type(c.Arg(c.Arg(shl, 0), 0)).Bits()
}

// Fusion fuses every product, since fma costs no more than add.
func (g *generator) Fusion(ir.Type) combine.Fusion {
	if g.options.FPContract == "off" {
		return combine.FuseNever
	}
	return combine.FuseAlways
}

// maxFoldedOffset bounds what the machine's instructions hold: 24 signed bits.
const maxFoldedOffset = 1 << 23

// FoldsOffset allows any offset that costs nothing.
func (*generator) FoldsOffset(offset int64, _ int, _ bool) bool {
	return offset >= -maxFoldedOffset && offset < maxFoldedOffset
}

// SelectsConstants says yes: selp takes two.
func (*generator) SelectsConstants() bool { return true }
