package arm64

import (
	"math"

	"github.com/gollc/gollc/internal/analysis"
	"github.com/gollc/gollc/internal/backend/arm64/isa"
	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/mc"
	"github.com/gollc/gollc/internal/sdag"
)

// half is the low or high 64 bits of a vector, which the long instructions extend as they read.
type half struct {
	source       ir.Value
	width        int // of its lanes
	high, signed bool
}

// The long operations.
var (
	addl, subl = bySign{isa.SADDL, isa.UADDL}, bySign{isa.SSUBL, isa.USUBL}
	addw, subw = bySign{isa.SADDW, isa.UADDW}, bySign{isa.SSUBW, isa.USUBW}
	mlal, mlsl = bySign{isa.SMLAL, isa.UMLAL}, bySign{isa.SMLSL, isa.UMLSL}
	abdl, abal = bySign{isa.SABDL, isa.UABDL}, bySign{isa.SABAL, isa.UABAL}
	mull, shll = bySign{isa.SMULL, isa.UMULL}, bySign{isa.SSHLL, isa.USHLL}
)

// row returns the form of a long operation that reads h.
func (h half) row(long bySign) mc.Opcode { return upper(long.of(h.signed), h.high) }

func (g *generator) useHalf(h half) mir.Operand {
	return as(g.Use(h.source), isa.Vector(h.width, either(h.high, 128, 64)))
}

// lowHalf describes the low half of v, which may be the high half of what v shuffles.
func (g *generator) lowHalf(v ir.Value) half {
	h := half{source: v, width: g.Type(v).Bits()}
	if g.Op(v) != ir.OpShuffle {
		return h
	}
	mask := g.Indices(v)
	for i, index := range mask[:len(mask)/2] {
		if index >= 0 && int(index) != len(mask)/2+i {
			return h
		}
	}
	h.source, h.high = g.Arg(v, 0), true
	return h
}

// halfOf reports whether v is half a vector with its lanes extended to twice their width.
func (g *generator) halfOf(v ir.Value) (half, bool) {
	if !isDoubling(&g.Func, v) {
		return half{}, false
	}
	h := g.lowHalf(g.Arg(v, 0))
	h.signed = g.Op(v) == ir.OpSExt
	return h, true
}

func isDoubling(dag *ir.Func, v ir.Value) bool {
	op := dag.Op(v)
	return (op == ir.OpZExt || op == ir.OpSExt) && dag.Type(v).Bits() == 2*dag.Type(dag.Arg(v, 0)).Bits()
}

// selectLong selects v with a long instruction, such as umull, if both arguments of the operation
// are extended alike. sum is what the instruction accumulates into, if anything.
func (g *generator) selectLong(v ir.Value, long bySign, operation, sum ir.Value) bool {
	a, b := g.Arg(operation, 0), g.Arg(operation, 1)
	x, isHalf := g.halfOf(a)
	y, ok := g.halfOf(b)
	if c, constant := g.splatBits(b); isHalf && constant && g.Op(operation) == ir.OpMul {
		y, ok = x, either(x.signed, uint64(ir.SignExtend(c, x.width))&g.Type(b).Mask(), c&ir.LowBits(x.width)) == c
		y.source = g.Const(g.Type(x.source), c)
	}
	if !isHalf || !ok || x.signed != y.signed {
		return false
	}
	if x.high != y.high {
		x.source, y.source, x.high, y.high = g.Arg(a, 0), g.Arg(b, 0), false, false
	}
	g.emitLong(v, long, x, y, sum)
	return true
}

func (g *generator) emitLong(v ir.Value, long bySign, x, y half, sum ir.Value) {
	if sum == ir.NoValue {
		g.emit(x.row(long), g.def(v), g.useHalf(x), g.useHalf(y))
	} else {
		g.emit(x.row(long), g.def(v).TiedTo(1), g.Consume(sum), g.useHalf(x), g.useHalf(y))
	}
}

// opLongProduct multiplies the low two lanes of two <4 x i32> into a <2 x i64>. Aux: 1 if they are signed.
const opLongProduct = leafTable + 1

// expandLongProduct multiplies 64-bit lanes that hold 32-bit numbers, which is all that NEON can.
func expandLongProduct(b *sdag.Builder, o sdag.Operation) ir.Value {
	for _, signed := range [...]bool{false, true} {
		fits := func(v ir.Value) bool {
			return signed && analysis.SignBits(&b.Func, v) > 32 || !signed && analysis.BitsAreZero(&b.Func, v, math.MaxUint32<<32)
		}
		if !fits(o.Args[0]) || !fits(o.Args[1]) {
			continue
		}
		o.Op, o.Flags, o.Aux = opLongProduct, 0, either[uint64](signed, 1, 0)
		for i, v := range o.Args[:2] {
			if isDoubling(&b.Func, v) {
				o.Args[i] = b.Arg(v, 0)
			} else {
				o.Args[i] = b.Emit(sdag.Operation{Op: ir.OpNarrow, Type: ir.Vector(4, ir.I32), Args: [3]ir.Value{v, b.Undef(o.Type)}})
			}
		}
		return b.Emit(o)
	}
	return ir.NoValue
}

// selectLongProduct selects v, which is the product or else adds it to sum.
func (g *generator) selectLongProduct(v ir.Value, long bySign, product, sum ir.Value) {
	x, y := g.lowHalf(g.Arg(product, 0)), g.lowHalf(g.Arg(product, 1))
	if x.high != y.high {
		x.source, y.source, x.high, y.high = g.Arg(product, 0), g.Arg(product, 1), false, false
	}
	x.signed = g.Node(product).Aux != 0
	g.emitLong(v, long, x, y, sum)
}

// expandHalves computes on a vector of halves in float, which is wide enough to round only once.
func expandHalves(b *sdag.Builder, o sdag.Operation) ir.Value {
	if floatRow(o.Op) == 0 && o.Op != ir.OpMaskCmp || o.Op == ir.OpFNeg || o.Op == ir.OpFAbs {
		return ir.NoValue
	}
	floats, halves := ir.Vector(4, ir.Float), ir.Vector(8, ir.Half)
	shuffle := func(x, y ir.Value, mask ...int32) ir.Value {
		return b.Emit(sdag.Operation{Op: ir.OpShuffle, Type: halves, Aux: b.AddIndices(mask), Args: [3]ir.Value{x, y}})
	}
	var results [2]ir.Value
	for i := range results {
		wide := o
		wide.Type = either(o.Op == ir.OpMaskCmp, floats.AsInt(), floats)
		for j, arg := range o.Args {
			if arg != ir.NoValue {
				if i == 1 {
					arg = shuffle(arg, b.Undef(halves), 4, 5, 6, 7, -1, -1, -1, -1)
				}
				wide.Args[j] = b.Emit(sdag.Operation{Op: ir.OpFPExt, Type: floats, Args: [3]ir.Value{arg}})
			}
		}
		if results[i] = b.Emit(wide); o.Op != ir.OpMaskCmp {
			results[i] = b.Emit(sdag.Operation{Op: ir.OpFPTrunc, Type: halves, Args: [3]ir.Value{results[i]}})
		}
	}
	if o.Op == ir.OpMaskCmp {
		return b.Emit(sdag.Operation{Op: ir.OpNarrow, Type: o.Type, Args: [3]ir.Value{results[0], results[1]}})
	}
	return shuffle(results[0], results[1], 0, 1, 2, 3, 8, 9, 10, 11)
}

// selectVectorCast converts lanes of equal width, or doubles or halves their width.
func (g *generator) selectVectorCast(v ir.Value) {
	switch op, x := g.Op(v), g.Arg(v, 0); op {
	case ir.OpZExt, ir.OpSExt:
		h, _ := g.halfOf(v)
		g.emit(h.row(shll), g.def(v), g.useHalf(h), number(0))
	case ir.OpFPExt:
		h := g.lowHalf(x)
		g.emit(either(h.high, isa.FCVTL2, isa.FCVTL), g.def(v), g.useHalf(h))
	case ir.OpFPTrunc:
		g.emit(isa.FCVTN, as(g.Def(v), isa.Vector(g.Type(v).Bits(), 64)), g.use(x))
	case ir.OpSIToFP, ir.OpUIToFP:
		g.selectDirect(v, either(op == ir.OpSIToFP, isa.SCVTF, isa.UCVTF))
	default:
		g.selectDirect(v, either(op == ir.OpFPToSI || op == ir.OpFPToSISat, isa.FCVTZS, isa.FCVTZU))
	}
}

// selectNarrow truncates the lanes of one or two vectors, shifting them right on the way if it can.
func (g *generator) selectNarrow(v ir.Value) {
	low, high, width := g.Arg(v, 0), g.Arg(v, 1), g.Type(v).Bits()
	shifted := func(x ir.Value) (ir.Value, int) {
		if op := g.Op(x); (op == ir.OpLShr || op == ir.OpAShr) && g.CanFold(x) {
			if source, amount, ok := g.shiftOf(x, op); ok && amount <= width {
				return source, amount
			}
		}
		return x, 0
	}
	x, lowShift := shifted(low)
	y, highShift := shifted(high)
	halfShape, whole := isa.Vector(width, 64), shapeFor(g.Type(v))
	switch {
	case g.IsUndefined(high) && lowShift == 0:
		g.emit(isa.XTN, as(g.Def(v), halfShape), g.use(x))
	case g.IsUndefined(high):
		g.emit(isa.SHRN, as(g.Def(v), halfShape), g.use(x), number(lowShift))
	case lowShift == width && highShift == width:
		g.emit(isa.UZP2, g.def(v), as(g.Use(x), whole), as(g.Use(y), whole))
	case lowShift > 0 && highShift > 0:
		first := g.compute(isa.SHRN, as(g.temp(bytesVector), halfShape), g.use(x), number(lowShift))
		g.update(isa.SHRN2, g.def(v), first, g.use(y), number(highShift))
	default:
		g.emit(isa.UZP1, g.def(v), as(g.Use(low), whole), as(g.Use(high), whole))
	}
}

func (g *generator) selectSaturatingNarrow(v ir.Value) {
	row := either(g.Op(v) == ir.OpNarrowSatS, isa.SQXTN, isa.SQXTUN)
	low := g.compute(row, as(g.temp(bytesVector), isa.Vector(g.Type(v).Bits(), 64)), g.use(g.Arg(v, 0)))
	if high := g.Arg(v, 1); g.IsUndefined(high) {
		g.Alias(v, low.VReg())
	} else {
		g.update(upper(row, true), g.def(v), low, g.use(high))
	}
}

// addPairs computes v by adding neighbouring unsigned lanes of the given width, until they are as wide as its own.
func (g *generator) addPairs(v ir.Value, lanes mir.Operand, width int) {
	for t := g.Type(v); width < t.Bits(); width *= 2 {
		lanes = g.compute(isa.UADDLP, as(g.temp(t), isa.Vector(2*width, 128)), lanes)
	}
	g.Alias(v, lanes.VReg())
}
