package x86

import (
	"math"

	"github.com/gollc/gollc/internal/analysis"
	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
)

// SSE converts only between floats and signed 32-bit lanes. These build the other conversions.

// convert returns NoValue for the conversions that it leaves to the builder.
func (e expander) convert(op ir.Op, x ir.Value) ir.Value {
	switch from, to := e.Type(x).Elem(), e.t.Elem(); {
	case op == ir.OpUIToFP && from == ir.I32 && to == ir.Float:
		return e.unsignedToFloat(x)
	case (op == ir.OpUIToFP || op == ir.OpSIToFP) && from == ir.I64 && to == ir.Double:
		return e.longToDouble(x, op == ir.OpSIToFP)
	case op == ir.OpFPToUI && from == ir.Float && to == ir.I32:
		return e.floatToUnsigned(opCvttps2dq, x)
	}
	return ir.NoValue
}

// unsignedToFloat converts both halves exactly, so that only their sum is rounded.
func (e expander) unsignedToFloat(x ir.Value) ir.Value {
	integers := e.lanesOf(ir.I32)
	high := e.Apply(ir.OpSIToFP, e.t, 0, integers.with(ir.OpLShr, x, 16))
	low := e.Apply(ir.OpSIToFP, e.t, 0, integers.with(ir.OpAnd, x, math.MaxUint16))
	return e.op(ir.OpFAdd, e.with(ir.OpFMul, high, uint64(math.Float32bits(1<<16))), low)
}

// longToDouble puts each half in the last bits of a power of two, and takes those powers off again.
// Only the final sum is rounded.
func (e expander) longToDouble(x ir.Value, signed bool) ir.Value {
	const lowBase, highBase = 1 << 52, 1 << 84
	integers := e.lanesOf(ir.I64)
	low := e.view(integers.with(ir.OpOr, integers.with(ir.OpAnd, x, math.MaxUint32), math.Float64bits(lowBase)))
	if analysis.BitsAreZero(&e.Func, x, math.MaxUint32<<32) {
		return e.with(ir.OpFSub, low, math.Float64bits(lowBase))
	}
	base := float64(highBase)
	if signed {
		base += 1 << 63 // flipping the sign bit makes the high half unsigned
	}
	high := e.view(integers.with(ir.OpXor, integers.with(ir.OpLShr, x, 32), math.Float64bits(base)))
	return e.op(ir.OpFAdd, e.with(ir.OpFSub, high, math.Float64bits(base+lowBase)), low)
}

// floatToUnsigned relies on the signed conversion giving just the sign bit for a number that is too large.
func (e expander) floatToUnsigned(signed mir.Opcode, x ir.Value) ir.Value {
	floats, top := expander{e.Builder, e.g, e.Type(x)}, e.t.Bits()-1
	limit := math.Float64bits(math.Ldexp(1, top))
	if floats.t.Elem() == ir.Float {
		limit = uint64(math.Float32bits(float32(math.Ldexp(1, top))))
	}
	small, excess := e.instruction(signed, x), e.instruction(signed, floats.with(ir.OpFSub, x, limit))
	return e.op(ir.OpOr, small, e.op(ir.OpAnd, excess, e.with(ir.OpAShr, small, uint64(top))))
}

// unsignedToDouble is longToDouble for a scalar, with one half in each lane.
func (e expander) unsignedToDouble(x ir.Value) ir.Value {
	bases, dwords := [...]uint64{math.Float64bits(1 << 52), math.Float64bits(1 << 84)}, e.lanesOf(ir.I32)
	halves := dwords.instruction(opPunpckldq, e.lanesOf(ir.I64).instruction(opMovq, x), dwords.each(func(i int) uint64 { return bases[i%2] >> 32 }))
	exact := e.op(ir.OpFSub, e.view(halves), e.each(func(i int) uint64 { return bases[i] }))
	lane := func(i uint64) ir.Value { return e.Apply(ir.OpExtractElement, ir.Double, 0, exact, e.Const(ir.I32, i)) }
	return e.Apply(ir.OpFAdd, ir.Double, 0, lane(1), lane(0))
}
