package arm64

import (
	"github.com/gollc/gollc/internal/backend/arm64/isa"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/sdag"
)

// Traits describes the function's machine to the DAG builder.
func (g *generator) Traits() sdag.Traits {
	traits := sdag.Traits{
		MinIntBits: 32, Runtime: true, Misaligned: g.AllowsMisaligned(), System: g.triple,
		CopyUnit: ir.I64, MaxCopyUnits: 16, MinCmpXchgBits: 8, Conventions: g, CheapBranches: true,
	}
	if g.has(isa.NEON) && !g.attrs.Has(ir.AttrNoImplicitFloat) {
		traits.CopyUnit, traits.AtomicVectors = bytesVector, g.has(atomicPairs) || g.has(isa.Version(4))
	}
	return traits
}

// bytesVector is <16 x i8>.
var bytesVector = ir.Vector(16, ir.I8)

// VectorRegister holds every vector in whole 128-bit registers.
func (g *generator) VectorRegister(t ir.Type) ir.Type {
	if !g.has(isa.NEON) || t.Bits() > 64 {
		return ir.Void
	}
	return ir.Vector(128/t.Bits(), t.Elem())
}

// computes reports whether there is arithmetic on a float type, or on vectors of it.
func (g *generator) computes(t ir.Type) bool {
	elem := t.Elem()
	return (elem == ir.Float || elem == ir.Double) && g.has(isa.FP) || elem == ir.Half && g.uses(isa.FP16)
}

// Legal reports whether Select takes op at type t.
func (g *generator) Legal(op ir.Op, t ir.Type) bool {
	switch {
	case t.IsVector() && (t.TotalBits() != 128 || !g.has(isa.NEON)):
		return false
	case t.IsFloat() && op == ir.OpPhi:
		return g.has(isa.FP) && t != ir.FP80 && t != ir.PPCFP128
	case t.IsFloat():
		return isFloatOperation(op) && g.computes(t)
	case t.IsVector():
		return isVectorOperation(op, t.Bits())
	case t == ir.I128:
		return op == ir.OpCmpXchg
	case t == ir.I1:
		return op.IsLogic() || op == ir.OpSelect
	}
	return (t == ir.I32 || t == ir.I64) && g.isIntegerOperation(op, t)
}

func (g *generator) isIntegerOperation(op ir.Op, t ir.Type) bool {
	switch op {
	case ir.OpAdd, ir.OpSub, ir.OpMul, ir.OpUDiv, ir.OpSDiv, ir.OpShl, ir.OpLShr, ir.OpAShr, ir.OpAnd, ir.OpOr, ir.OpXor,
		ir.OpICmp, ir.OpSelect, ir.OpTrunc, ir.OpZExt, ir.OpSExt, ir.OpSExtInReg, ir.OpAbs, ir.OpSMin, ir.OpSMax,
		ir.OpUMin, ir.OpUMax, ir.OpCtlz, ir.OpCttz, ir.OpBSwap, ir.OpBitReverse, ir.OpFShl, ir.OpFShr,
		ir.OpSAddO, ir.OpSSubO, ir.OpJumpTable:
		return true
	case ir.OpMulHiU, ir.OpMulHiS:
		return t == ir.I64
	case ir.OpCtpop:
		return g.Traits().CopyUnit.IsVector()
	}
	return false
}

func isFloatOperation(op ir.Op) bool {
	switch op {
	case ir.OpFCmp, ir.OpMaskCmp, ir.OpFMA, ir.OpCopySign:
		return true
	}
	return floatRow(op) != 0
}

func isVectorOperation(op ir.Op, width int) bool {
	switch op {
	case ir.OpAdd, ir.OpSub, ir.OpAnd, ir.OpOr, ir.OpXor, ir.OpShl, ir.OpLShr, ir.OpAShr, ir.OpAbs, ir.OpMaskCmp,
		ir.OpSAddSat, ir.OpUAddSat, ir.OpSSubSat, ir.OpUSubSat, ir.OpCtpop, ir.OpBitReverse, ir.OpMoveMask:
		return true
	case ir.OpMul, ir.OpMulHiU, ir.OpMulHiS, ir.OpSMin, ir.OpSMax, ir.OpUMin, ir.OpUMax, ir.OpCtlz, ir.OpAvgU:
		return width < 64
	case ir.OpBSwap, ir.OpNarrow, ir.OpNarrowSatS, ir.OpNarrowSatU:
		return width > 8
	}
	return false
}

// LegalCast reports whether Select takes a cast that involves floats or vectors.
func (g *generator) LegalCast(op ir.Op, from, to ir.Type) bool {
	switch op {
	case ir.OpZExt, ir.OpSExt:
		return to.Bits() == 2*from.Bits()
	case ir.OpSumDistances:
		return true
	case ir.OpFPExt, ir.OpFPTrunc:
		converts := func(t ir.Type) bool { return t.Elem() == ir.Half && g.has(isa.FP) || g.computes(t) }
		if op == ir.OpFPTrunc && from.Elem() == ir.Float && to.Elem() == ir.BFloat {
			return g.uses(isa.BF16)
		}
		return converts(from) && converts(to) && (to.Bits() <= 2*from.Bits() || !from.IsVector())
	case ir.OpSIToFP, ir.OpUIToFP:
		return g.computes(to) && either(to.IsVector(), from.Bits() == to.Bits(), from.Bits() >= 32)
	case ir.OpFPToSI, ir.OpFPToUI, ir.OpFPToSISat, ir.OpFPToUISat:
		return g.computes(from) && either(to.IsVector(), from.Bits() == to.Bits(), to.Bits() >= 32)
	}
	return false
}
