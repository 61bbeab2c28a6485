package arm64

import (
	"github.com/gollc/gollc/internal/backend/arm64/isa"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/opt/cost"
)

// Costs returns a worker's reader of cost models.
func (t *target) Costs() cost.Reader {
	features := t.newFeatureReader()
	return func(attrs *ir.FuncAttrs) cost.Model {
		m := cost.Model{Registers: 28, VectorRegisters: 32, Interleave: 2, Unroll: 150, Features: uint64(features.Of(attrs))}
		if set := isa.Features(m.Features); set&isa.NEON != 0 && set&strictAlign == 0 && !attrs.Has(ir.AttrNoImplicitFloat) {
			m.VectorBits, m.Vectors = 128, neonPrices{}
		}
		return m
	}
}

// AdvancesBase says which steps post-indexing takes.
func (g *generator) AdvancesBase(step int64) bool { return step >= -256 && step < 256 }

type neonPrices struct{}

// Operation prices an operation on one register.
func (neonPrices) Operation(op ir.Op, t ir.Type, last cost.Operands) cost.Cost {
	switch op {
	case ir.OpAdd, ir.OpSub, ir.OpAnd, ir.OpOr, ir.OpXor, ir.OpShl, ir.OpICmp, ir.OpSelect, ir.OpAbs, ir.OpBSwap,
		ir.OpSAddSat, ir.OpUAddSat, ir.OpSSubSat, ir.OpUSubSat,
		ir.OpFAdd, ir.OpFSub, ir.OpFMul, ir.OpFNeg, ir.OpFAbs, ir.OpFCmp, ir.OpFMA, ir.OpFMulAdd, ir.OpCopySign,
		ir.OpMinNum, ir.OpMaxNum, ir.OpMinimum, ir.OpMaximum,
		ir.OpFloor, ir.OpCeil, ir.OpFTrunc, ir.OpRint, ir.OpNearbyInt, ir.OpRound, ir.OpRoundEven,
		ir.OpSIToFP, ir.OpUIToFP, ir.OpFPToSI, ir.OpFPToUI, ir.OpFPToSISat, ir.OpFPToUISat:
		return 1
	case ir.OpLShr, ir.OpAShr:
		if last == cost.Varied {
			return 2
		}
		return 1
	case ir.OpShuffle, ir.OpBitReverse, ir.OpInsertElement:
		return 2
	case ir.OpFShl, ir.OpFShr:
		if last == cost.Constant {
			return 2
		}
		return 6
	case ir.OpMul:
		return cost.ByLane{1, 1, 1, 8}.Of(t)
	case ir.OpSMin, ir.OpSMax, ir.OpUMin, ir.OpUMax:
		return cost.ByLane{1, 1, 1, 2}.Of(t)
	case ir.OpCtlz:
		return cost.ByLane{1, 1, 1, 17}.Of(t)
	case ir.OpCttz, ir.OpCtpop:
		return cost.ByLane{2, 3, 3, 5}.Of(t)
	case ir.OpFDiv, ir.OpSqrt:
		return 14
	case ir.OpUDiv, ir.OpSDiv, ir.OpURem, ir.OpSRem:
		if last == cost.Constant {
			return cost.ByLane{6, 6, 6, 20}.Of(t)
		}
	}
	return 0
}

// Weave prices ld2 to ld4 and st2 to st4.
func (neonPrices) Weave(_ ir.Op, _ ir.Type, stride int) cost.Cost {
	if stride > 4 {
		return 0
	}
	return cost.Cost(stride)
}
