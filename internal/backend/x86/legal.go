package x86

import (
	"math"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/sdag"
)

// Traits describes the target to the DAG's builder.
func (g *generator) Traits() sdag.Traits {
	units := 8
	if g.body.Global.Attrs.Has(ir.AttrOptSize | ir.AttrMinSize) {
		units = 4
	}
	return sdag.Traits{
		MinIntBits: 32, Runtime: true, Misaligned: true, System: g.unit.Triple,
		CopyUnit: g.copyUnit(), MaxCopyUnits: units, MinCmpXchgBits: 8, SaturatingPacks: !g.has(featureAVX512VL | featureAVX512BW),
		MaskRegisters: g.evex, CheapBranches: true, CheapShuffles: true, ReadsPadding: true,
		Conventions: g, AtomicVectors: g.has(featureAVX) && g.usesVectors,
	}
}

// Legal reports whether the selector takes op at type t.
func (g *generator) Legal(op ir.Op, t ir.Type) bool {
	switch {
	case t.IsVector():
		return g.legalVector(op, t)
	case t.IsFloat():
		return g.has(featureSSE2) && g.legalFloat(op, t)
	case t == ir.I32 || t == ir.I64:
		// A whole product of 32 bits fits one register, and need not be in rax.
		return g.legalInteger(op) || t == ir.I64 && (op == ir.OpMulHiU || op == ir.OpMulHiS)
	case t == ir.I1:
		return op.IsLogic() || op == ir.OpSelect || op == ir.OpPhi || op == ir.OpTrunc
	}
	return op == ir.OpCmpXchg && t == ir.I128 && g.has(featureCX16)
}

func (g *generator) legalInteger(op ir.Op) bool {
	switch op {
	case ir.OpICmp, ir.OpTrunc, ir.OpZExt, ir.OpSExt, ir.OpSExtInReg, ir.OpBitcast, ir.OpPhi, ir.OpSelect, ir.OpLoad, ir.OpStore,
		ir.OpAbs, ir.OpSMin, ir.OpSMax, ir.OpUMin, ir.OpUMax, ir.OpCtlz, ir.OpCttz, ir.OpBSwap, ir.OpFShl, ir.OpFShr,
		ir.OpSAddO, ir.OpSSubO, ir.OpSMulO, ir.OpUMulO, ir.OpThreadLocal, ir.OpDynAlloca, ir.OpCmpXchg:
		return true
	case ir.OpJumpTable:
		return g.body.Global.Attrs.Strings["no-jump-tables"] != "true"
	case ir.OpCtpop:
		return g.has(featurePOPCNT)
	}
	return op >= ir.OpAdd && op <= ir.OpXor
}

func (g *generator) legalFloat(op ir.Op, t ir.Type) bool {
	native := t == ir.Float || t == ir.Double
	switch op {
	case ir.OpPhi, ir.OpSelect, ir.OpLoad, ir.OpStore, ir.OpBitcast, ir.OpFNeg, ir.OpFAbs, ir.OpCopySign:
		return t != ir.PPCFP128
	case ir.OpFAdd, ir.OpFSub, ir.OpFMul, ir.OpFDiv, ir.OpSqrt, ir.OpFCmp:
		return native || t == ir.FP80
	case ir.OpFMA:
		return native && g.has(featureFMA)
	}
	_, rounds := roundingMode(op)
	return rounds && native && g.has(featureSSE41)
}

// LegalCast reports whether the selector takes a conversion.
func (g *generator) LegalCast(op ir.Op, from, to ir.Type) bool {
	if from.IsVector() || to.IsVector() {
		return g.legalVectorCast(op, from, to)
	}
	native := func(t ir.Type) bool { return t == ir.Float || t == ir.Double || t == ir.FP80 }
	word := func(t ir.Type) bool { return t == ir.I32 || t == ir.I64 }
	switch op {
	case ir.OpSIToFP:
		return word(from) && native(to)
	case ir.OpFPToSI:
		return native(from) && word(to)
	case ir.OpUIToFP:
		return g.evex && word(from) && native(to) && to != ir.FP80
	case ir.OpFPToUI:
		return g.evex && native(from) && from != ir.FP80 && word(to)
	case ir.OpFPExt, ir.OpFPTrunc:
		halves := from == ir.Half && to == ir.Float || from == ir.Float && to == ir.Half
		return native(from) && native(to) || halves && g.has(featureF16C)
	}
	return false
}

// Expand lowers the operations that have a better form than the builder's own.
func (g *generator) Expand(b *sdag.Builder, o sdag.Operation) ir.Value {
	if o.Type.IsVector() || o.Args[0] != ir.NoValue && b.Type(o.Args[0]).IsVector() {
		return g.expandVector(b, o)
	}
	if o.Op == ir.OpUIToFP && o.Type == ir.Double && b.Type(o.Args[0]) == ir.I64 {
		if b.Global.Attrs.Has(ir.AttrStrictFP) { // rounding down, the other way would make -0 of 0
			return expandUnsignedToDouble(b, o.Args[0])
		}
		return expander{b, g, ir.Vector(2, ir.Double)}.unsignedToDouble(o.Args[0])
	}
	if from := b.Type(o.Args[0]); o.Op == ir.OpFPToUI && o.Type == ir.I64 && (from == ir.Float || from == ir.Double) && !b.Global.Attrs.Has(ir.AttrStrictFP) {
		return expander{b, g, o.Type}.floatToUnsigned(byType(from, opCvttss2si, opCvttsd2si), o.Args[0])
	}
	if (o.Op == ir.OpMinNum || o.Op == ir.OpMaxNum) && (o.Type == ir.Float || o.Type == ir.Double) {
		return expandMinMaxNum(b, o)
	}
	return ir.NoValue
}

// expandUnsignedToDouble converts each half exactly, so that only their sum rounds. It has no branch
// on the top bit, which in hashes and random numbers would be mispredicted.
func expandUnsignedToDouble(b *sdag.Builder, x ir.Value) ir.Value {
	convert := func(op ir.Op, c uint64) ir.Value {
		return b.Apply(ir.OpSIToFP, ir.Double, 0, b.Apply(op, ir.I64, 0, x, b.Const(ir.I64, c)))
	}
	high := b.Apply(ir.OpFMul, ir.Double, 0, convert(ir.OpLShr, 32), b.Const(ir.Double, math.Float64bits(1<<32)))
	return b.Apply(ir.OpFAdd, ir.Double, 0, high, convert(ir.OpAnd, math.MaxUint32))
}

// expandMinMaxNum builds on minsd, which yields its second operand if either is a NaN.
func expandMinMaxNum(b *sdag.Builder, o sdag.Operation) ir.Value {
	x, y, pred := o.Args[0], o.Args[1], ir.FOLT
	if o.Op == ir.OpMaxNum {
		pred = ir.FOGT
	}
	choice := b.Apply(ir.OpSelect, o.Type, 0, b.Apply(ir.OpFCmp, ir.I1, uint64(pred), x, y), x, y)
	bits, isConstant := b.ConstBits(y)
	const floatInfinity, doubleInfinity = 0xff << 23, 0x7ff << 52
	magnitude := bits & (o.Type.Mask() >> 1)
	isNumber := isConstant && (magnitude <= floatInfinity || o.Type == ir.Double && magnitude <= doubleInfinity)
	if o.Flags.Has(ir.NNaN) || isNumber {
		return choice
	}
	return b.Apply(ir.OpSelect, o.Type, 0, b.Apply(ir.OpFCmp, ir.I1, uint64(ir.FUNO), y, y), x, choice)
}

// ScalesIndex reports whether an address can scale its index by a shift.
func (g *generator) ScalesIndex(_ ir.Mem, shift int) bool { return shift <= 3 }

// OffsetsIndex says that every address has room for a displacement.
func (g *generator) OffsetsIndex() bool { return true }

// AllowsMisaligned says that a scalar access needs no alignment.
func (g *generator) AllowsMisaligned() bool { return true }
