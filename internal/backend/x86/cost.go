package x86

import (
	"github.com/gollc/gollc/internal/backend"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/opt/cost"
)

// Costs returns a worker's reader of cost models.
func (t *target) Costs() cost.Reader {
	features := backend.FeatureReader{Table: &FeatureTable, Options: &t.options, DefaultCPU: "x86-64"}
	return func(attrs *ir.FuncAttrs) cost.Model {
		set := features.Of(attrs)
		m := cost.Model{Registers: 14, VectorRegisters: 16, Interleave: 2, Unroll: 150, PartialUnroll: 18, Features: uint64(set)}
		m.LacksPopCount = !set.Has(featurePOPCNT)
		switch {
		case attrs.Has(ir.AttrNoImplicitFloat):
		case set.Has(featureAVX512VL | featureAVX512BW | featureAVX512DQ):
			m.VectorBits, m.Vectors, m.Interleave = either(prefersZMM(attrs, set, t.options.CPU), 512, 256), pricesAVX512, 4
			m.VectorRegisters = len(anyVectorOrder)
		case set.Has(featureAVX2):
			m.VectorBits, m.Vectors, m.Interleave = 256, pricesAVX2, 4
		case set.Has(featureAVX):
			m.VectorBits, m.Vectors, m.Interleave = 256, pricesAVX, 4
		case set.Has(featureSSE42):
			m.VectorBits, m.Vectors = 128, pricesSSE4
		case set.Has(featureSSE2):
			m.VectorBits, m.Vectors = 128, pricesSSE2
		}
		if attrs.Strings["prefer-vector-width"] == "128" {
			m.VectorBits = min(m.VectorBits, 128)
		}
		return m
	}
}

// vectorPrices is a generation of vector instructions.
type vectorPrices uint8

const (
	pricesSSE2 vectorPrices = iota
	pricesSSE4
	pricesAVX
	pricesAVX2
	pricesAVX512 // as AVX2, but see evexPrices
)

// priceRow gives prices under SSE2, SSE4.2 and AVX2.
type priceRow [3]cost.ByLane

func everywhere(prices cost.ByLane) priceRow { return priceRow{prices, prices, prices} }

func (p vectorPrices) of(row priceRow, t ir.Type) cost.Cost {
	switch {
	case p == pricesAVX && t.IsInt() && t.TotalBits() > 128: // by halves
		return 2*row[1].Of(t) + min(3*row[1].Of(t), 3)
	case p >= pricesAVX:
		return row[min(p, pricesAVX2)-1].Of(t)
	}
	return row[p].Of(t)
}

// Operation prices an operation on one register.
func (p vectorPrices) Operation(op ir.Op, t ir.Type, last cost.Operands) cost.Cost {
	if prices := evexPrices(op, last); p == pricesAVX512 && prices.Of(t) != 0 {
		return prices.Of(t)
	}
	row := priceRowOf(op, last)
	if t.IsFloat() && op == ir.OpShuffle {
		row = everywhere(cost.ByLane{2: 1, 3: 1})
	}
	return p.of(row, t)
}

// evexPrices returns the prices that AVX-512 changes, and 0 for the others.
func evexPrices(op ir.Op, last cost.Operands) cost.ByLane {
	switch op {
	case ir.OpICmp, ir.OpSMin, ir.OpSMax, ir.OpUMin, ir.OpUMax, ir.OpAbs, ir.OpLoad, ir.OpStore:
		return cost.ByLane{1, 1, 1, 1}
	case ir.OpShl, ir.OpLShr, ir.OpAShr, ir.OpShuffle:
		return cost.ByLane{0, 1, 1, 1}
	case ir.OpSIToFP, ir.OpUIToFP, ir.OpFPToSI, ir.OpFPToUI:
		return cost.ByLane{2: 1, 3: 1}
	case ir.OpFShl, ir.OpFShr:
		return either(last == cost.Varied, cost.ByLane{}, cost.ByLane{2: 2, 3: 2})
	case ir.OpMul:
		return cost.ByLane{3: 3}
	}
	return cost.ByLane{}
}

func priceRowOf(op ir.Op, last cost.Operands) priceRow {
	switch isVaried := last == cost.Varied; {
	case op == ir.OpShl && isVaried:
		return priceRow{{22, 25, 10, 4}, {16, 17, 4, 4}, {16, 17, 1, 1}}
	case op.IsShift() && isVaried:
		return priceRow{{25, 25, 25, 6}, {19, 17, 16, 6}, {19, 17, 1, 2}}
	case op.IsDivision() && last == cost.Constant:
		return priceRow{{18, 6, 14, 24}, {17, 6, 11, 22}, {18, 6, 11, 40}}
	case op == ir.OpMul && last == cost.Constant:
		return priceRow{{5, 1, 5, 5}, {5, 1, 2, 5}, {5, 1, 2, 5}}
	case (op == ir.OpFShl || op == ir.OpFShr) && !isVaried:
		return everywhere(cost.ByLane{5, 3, 3, 3})
	}
	switch op {
	case ir.OpAdd, ir.OpSub, ir.OpAnd, ir.OpOr, ir.OpXor, ir.OpFAdd, ir.OpFSub, ir.OpFMul, ir.OpFNeg, ir.OpFAbs, ir.OpFCmp:
		return everywhere(cost.ByLane{1, 1, 1, 1})
	case ir.OpShl, ir.OpLShr:
		return everywhere(cost.ByLane{2, 1, 1, 1})
	case ir.OpAShr:
		return everywhere(cost.ByLane{5, 1, 1, 3})
	case ir.OpMul:
		return priceRow{{6, 1, 7, 8}, {6, 1, 2, 8}, {6, 1, 2, 8}}
	case ir.OpICmp:
		return priceRow{{2, 2, 2, 7}, {2, 2, 2, 2}, {2, 2, 2, 2}}
	case ir.OpSelect:
		return priceRow{{3, 3, 3, 3}, {1, 1, 1, 1}, {1, 1, 1, 1}}
	case ir.OpSMin, ir.OpSMax:
		return priceRow{{4, 1, 4, 12}, {1, 1, 1, 2}, {1, 1, 1, 2}}
	case ir.OpUMin, ir.OpUMax:
		return priceRow{{1, 2, 6, 12}, {1, 1, 1, 4}, {1, 1, 1, 4}}
	case ir.OpAbs:
		return priceRow{{7, 3, 3, 6}, {1, 1, 1, 6}, {1, 1, 1, 6}}
	case ir.OpSAddSat, ir.OpSSubSat:
		return priceRow{{1, 1, 11, 20}, {1, 1, 9, 12}, {1, 1, 9, 12}}
	case ir.OpUAddSat, ir.OpUSubSat:
		return priceRow{{1, 1, 7, 13}, {1, 1, 5, 6}, {1, 1, 5, 6}}
	case ir.OpCtpop:
		return priceRow{{10, 12, 13, 12}, {6, 8, 9, 8}, {6, 8, 9, 8}}
	case ir.OpCtlz, ir.OpCttz, ir.OpBitReverse:
		return everywhere(cost.ByLane{18, 20, 22, 24})
	case ir.OpBSwap:
		return priceRow{{0, 9, 9, 11}, {0, 1, 1, 1}, {0, 1, 1, 1}}
	case ir.OpInsertElement:
		return priceRow{{3, 2, 2, 2}, {2, 2, 2, 2}, {2, 2, 2, 2}}
	case ir.OpShuffle:
		return priceRow{{11, 3, 1, 1}, {1, 1, 1, 1}, {2, 2, 1, 1}}
	case ir.OpFDiv, ir.OpSqrt:
		return everywhere(cost.ByLane{2: 12, 3: 12})
	case ir.OpFMulAdd:
		return priceRow{{2: 2, 3: 2}, {2: 2, 3: 2}, {2: 1, 3: 1}}
	case ir.OpFMA:
		return priceRow{2: {2: 1, 3: 1}}
	case ir.OpCopySign:
		return everywhere(cost.ByLane{2: 3, 3: 3})
	case ir.OpMinNum, ir.OpMaxNum:
		return priceRow{{2: 5, 3: 5}, {2: 3, 3: 3}, {2: 3, 3: 3}}
	case ir.OpMinimum, ir.OpMaximum, ir.OpMinimumNum, ir.OpMaximumNum:
		return priceRow{{2: 11, 3: 11}, {2: 7, 3: 7}, {2: 7, 3: 7}}
	case ir.OpFloor, ir.OpCeil, ir.OpFTrunc, ir.OpRint, ir.OpNearbyInt, ir.OpRoundEven:
		return priceRow{1: {2: 1, 3: 1}, 2: {2: 1, 3: 1}}
	case ir.OpSIToFP, ir.OpFPToSI:
		return priceRow{{2: 1, 3: 6}, {2: 1, 3: 6}, {2: 1, 3: 12}}
	case ir.OpUIToFP, ir.OpFPToUI:
		return everywhere(cost.ByLane{2: 6, 3: 16})
	case ir.OpLoad, ir.OpStore:
		return priceRow{2: {2: 2, 3: 2}}
	}
	return priceRow{}
}

// weaves gives the prices of loading, and of storing, records of two, three and four fields.
var weaves = [3][2]priceRow{
	{{{7, 9, 2, 2}, {7, 7, 2, 2}, {9, 9, 4, 4}}, {{2, 2, 2, 2}, {2, 2, 2, 2}, {4, 4, 4, 4}}},
	{{{0, 48, 10, 3}, {18, 18, 10, 3}, {24, 24, 15, 13}}, {{50, 32, 12, 4}, {18, 18, 11, 4}, {24, 24, 15, 13}}},
	{{{36, 40, 18, 4}, {36, 32, 17, 4}, {48, 44, 40, 21}}, {{8, 8, 8, 4}, {8, 8, 8, 4}, {24, 24, 20, 16}}},
}

// Weave prices the shuffles of an access to records.
func (p vectorPrices) Weave(op ir.Op, t ir.Type, stride int) cost.Cost {
	if stride-2 >= len(weaves) {
		return 0
	}
	return p.of(weaves[stride-2][op-ir.OpLoad], t.AsInt())
}
