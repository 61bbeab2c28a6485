package arm64

import (
	"math"
	"math/bits"
	"slices"

	"github.com/gollc/gollc/internal/analysis"
	"github.com/gollc/gollc/internal/apfloat"
	"github.com/gollc/gollc/internal/apint"
	"github.com/gollc/gollc/internal/backend/arm64/isa"
	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/mc"
	"github.com/gollc/gollc/internal/sdag"
)

// opInstruction is a row on one or two vectors. Aux: the row, and above it the shapes of its result and its inputs.
const opInstruction = leafTable + 1

func instructionNode(b *sdag.Builder, t ir.Type, row mc.Opcode, result, inputs isa.Shape, x, y ir.Value) ir.Value {
	aux := uint64(row) | uint64(result)<<16 | uint64(inputs)<<24
	return b.Emit(sdag.Operation{Op: opInstruction, Type: t, Aux: aux, Args: [3]ir.Value{x, y}})
}

func (g *generator) selectInstruction(v ir.Value) {
	aux := g.Node(v).Aux
	var inputs [2]mir.Operand
	for i, arg := range g.Args(v) {
		inputs[i] = as(g.Use(arg), isa.Shape(aux>>24))
	}
	g.compute(mc.Opcode(aux), as(g.Def(v), isa.Shape(aux>>16)), inputs[:len(g.Args(v))]...)
}

// Expand lowers the operations that are legal only for some arguments, or that build on others.
func (g *generator) Expand(b *sdag.Builder, o sdag.Operation) ir.Value {
	x, y := o.Args[0], o.Args[1]
	switch {
	case o.Op == ir.OpReduce:
		return g.expandReduction(b, o)
	case o.Op == ir.OpHalfSum && o.Type.Bits() < 64:
		return instructionNode(b, o.Type, [...]mc.Opcode{isa.UHADD, isa.URHADD, isa.SHADD, isa.SRHADD}[o.Aux], shapeFor(o.Type), shapeFor(o.Type), x, y)
	case o.Op == ir.OpMul && o.Type.IsVector():
		if product := expandByShifts(b, o); product != ir.NoValue {
			return product
		}
		return expandLongProduct(b, o)
	case b.Type(x).IsVector() && b.Type(x).Elem() == ir.Half:
		return expandHalves(b, o)
	case o.Type.IsVector():
	case (o.Op == ir.OpURem || o.Op == ir.OpSRem) && !b.IsConstant(y):
		// x % y  =>  x - x/y*y, which shares the quotient and ends in an msub.
		quotient := b.Apply(either(o.Op == ir.OpURem, ir.OpUDiv, ir.OpSDiv), o.Type, 0, x, y)
		return b.Apply(ir.OpSub, o.Type, 0, x, b.Apply(ir.OpMul, o.Type, 0, quotient, y))
	case (o.Op == ir.OpMulHiU || o.Op == ir.OpMulHiS) && o.Type == ir.I32:
		extend := either(o.Op == ir.OpMulHiU, ir.OpZExt, ir.OpSExt)
		product := b.Apply(ir.OpMul, ir.I64, 0, b.Apply(extend, ir.I64, 0, x), b.Apply(extend, ir.I64, 0, y))
		return b.Apply(ir.OpTrunc, ir.I32, 0, b.Apply(ir.OpLShr, ir.I64, 0, product, b.Const(ir.I64, 32)))
	}
	return ir.NoValue
}

// expandByShifts multiplies by a constant that is the sum or the difference of two powers of two.
func expandByShifts(b *sdag.Builder, o sdag.Operation) ir.Value {
	c, ok := b.ConstBits(o.Args[1])
	times := func(power uint64) ir.Value {
		if power == 0 {
			return b.Zero(o.Type)
		}
		return b.Apply(ir.OpShl, o.Type, 0, o.Args[0], b.Const(o.Type, uint64(bits.TrailingZeros64(power))))
	}
	switch low := c & -c; {
	case !ok:
	case bits.OnesCount64(c) <= 2:
		return b.Apply(ir.OpAdd, o.Type, 0, times(low), times(c-low))
	case isRun(c):
		return b.Apply(ir.OpSub, o.Type, 0, times(c+low), times(low))
	case isPowerOfTwo(low - c):
		return b.Apply(ir.OpSub, o.Type, 0, times(low), times(low-c))
	}
	return ir.NoValue
}

// expandLongProduct multiplies 64-bit lanes that hold 32-bit numbers, which is all that NEON can.
func expandLongProduct(b *sdag.Builder, o sdag.Operation) ir.Value {
	words := ir.Vector(4, ir.I32)
	for _, signed := range [...]bool{false, true} {
		fits := func(v ir.Value) bool {
			return signed && analysis.SignBits(&b.Func, v) > 32 || !signed && analysis.BitsAreZero(&b.Func, v, math.MaxUint32<<32)
		}
		narrowed := func(v ir.Value) ir.Value {
			if c, ok := b.ConstBits(v); ok {
				return b.Const(words, c)
			} else if isDoubling(&b.Func, v) {
				return b.Arg(v, 0)
			}
			return b.Emit(sdag.Operation{Op: ir.OpNarrow, Type: words, Args: [3]ir.Value{v, b.Undef(o.Type)}})
		}
		if fits(o.Args[0]) && fits(o.Args[1]) {
			return instructionNode(b, o.Type, mull.of(signed), isa.Vec2D, isa.Vec2S, narrowed(o.Args[0]), narrowed(o.Args[1]))
		}
	}
	return ir.NoValue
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
	for _, i := range [...]int{1, 0} { // the low half last, since it can then take the place of its input
		wide := o
		wide.Type = either(o.Op == ir.OpMaskCmp, floats.AsInt(), floats)
		for j, arg := range o.Args {
			if c, ok := b.ConstBits(arg); ok {
				wide.Args[j] = b.Const(floats, apfloat.Single.Convert(apint.New(16, c), apfloat.Half).Uint64())
			} else if arg != ir.NoValue {
				if i == 1 {
					arg = shuffle(arg, b.Undef(halves), 4, 5, 6, 7, -1, -1, -1, -1)
				}
				wide.Args[j] = b.Emit(sdag.Operation{Op: ir.OpFPExt, Type: floats, Args: [3]ir.Value{arg}})
			}
		}
		results[i] = b.Emit(wide)
		if o.Op != ir.OpMaskCmp {
			results[i] = b.Emit(sdag.Operation{Op: ir.OpFPTrunc, Type: halves, Args: [3]ir.Value{results[i]}})
		}
	}
	if o.Op == ir.OpMaskCmp {
		return b.Emit(sdag.Operation{Op: ir.OpNarrow, Type: o.Type, Args: [3]ir.Value{results[0], results[1]}})
	}
	return shuffle(results[0], results[1], 0, 1, 2, 3, 8, 9, 10, 11)
}

// reduction holds the rows that combine lanes: with those of another vector, with their neighbours, and all at once.
type reduction struct {
	op                         ir.Op
	lanewise, pairwise, across mc.Opcode
}

var reductions = [...]reduction{
	{ir.OpAdd, isa.ADD, isa.ADDP, isa.ADDV}, {ir.OpFAdd, isa.FADD, isa.FADDP, 0},
	{ir.OpSMin, isa.SMIN, isa.SMINP, isa.SMINV}, {ir.OpSMax, isa.SMAX, isa.SMAXP, isa.SMAXV},
	{ir.OpUMin, isa.UMIN, isa.UMINP, isa.UMINV}, {ir.OpUMax, isa.UMAX, isa.UMAXP, isa.UMAXV},
	{ir.OpMinNum, isa.FMINNM, isa.FMINNMP, isa.FMINNMV}, {ir.OpMaxNum, isa.FMAXNM, isa.FMAXNMP, isa.FMAXNMV},
	{ir.OpMinimum, isa.FMIN, isa.FMINP, isa.FMINV}, {ir.OpMaximum, isa.FMAX, isa.FMAXP, isa.FMAXV},
}

// expandReduction combines the low lanes of a register, if they fill it or half of it.
func (g *generator) expandReduction(b *sdag.Builder, o sdag.Operation) ir.Value {
	x, op, lanes := o.Args[0], ir.Op(o.Aux), int(o.Aux>>32)
	t := b.Type(x)
	width := t.Bits()
	if op.IsCast() && lanes*width%64 == 0 && width < 64 {
		return expandLongSum(b, o, op == ir.OpSExt, isa.Vector(width, lanes*width))
	}
	i := slices.IndexFunc(reductions[:], func(r reduction) bool { return r.op == op })
	if i < 0 || lanes*width%64 != 0 || t.IsFloat() && !g.computes(t) || t.IsInt() && width == 64 && op != ir.OpAdd {
		return ir.NoValue
	}
	r, shape := reductions[i], isa.Vector(width, lanes*width)
	for ; r.across == 0 && lanes > 2; lanes /= 2 {
		x = instructionNode(b, t, r.pairwise, shape, shape, x, x)
		shape = either(lanes == 4 && width == 16, isa.Vec2H, isa.Vector(width, 64))
	}
	switch {
	case lanes > 2:
		x = instructionNode(b, t, r.across, isa.Scalar(width), shape, x, ir.NoValue)
	case t.IsFloat() || width == 64:
		x = instructionNode(b, t, r.pairwise, isa.Scalar(width), shape, x, ir.NoValue)
	default:
		x = instructionNode(b, t, r.pairwise, shape, shape, x, x)
	}
	return b.Apply(ir.OpExtractElement, o.Type, 0, x, b.Zero(ir.I32))
}

// expandLongSum adds up lanes in twice their width.
func expandLongSum(b *sdag.Builder, o sdag.Operation, signed bool, shape isa.Shape) ir.Value {
	width := 2 * shape.LaneBits()
	row, result := either(signed, isa.SADDLV, isa.UADDLV), isa.Scalar(width)
	if shape == isa.Vec2S {
		row, result = either(signed, isa.SADDLP, isa.UADDLP), isa.Vec1D
	}
	sum := instructionNode(b, ir.Vector(128/width, ir.Int(width)), row, result, shape, o.Args[0], ir.NoValue)
	return b.Apply(ir.OpExtractElement, o.Type, 0, sum, b.Zero(ir.I32))
}
