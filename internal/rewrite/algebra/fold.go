package algebra

import (
	"github.com/gollc/gollc/internal/analysis"
	"github.com/gollc/gollc/internal/apint"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/rewrite"
)

// Limits on the constants that are worth folding.
const (
	maxFoldedLanes = 64
	maxFoldedBits  = 1024
)

// lane is an operation on one lane of constants. The flags are ignored: where they would make
// the result poison, the plain result will do.
type lane struct {
	f        *ir.Func
	op       ir.Op
	aux      uint64
	from, to ir.Type // of the first operand and the result
	args     [3]apint.Int
}

// Fold returns the constant that a node like n computes from args, or NoValue.
func Fold(e *rewrite.Engine, n ir.Node, args ...ir.Value) ir.Value {
	from := e.Type(args[0])
	if plain, ok := analysis.CheckedOp(n.Op); ok && n.Type.IsComposite() {
		return foldChecked(e, n, plain, args)
	}
	if from.Lanes() != n.Type.Lanes() || from.IsVector() != n.Type.IsVector() {
		if n.Op == ir.OpBitcast {
			return foldRegrouping(e, args[0], n.Type)
		}
		return ir.NoValue
	}
	l := lane{f: e.Func, op: n.Op, aux: n.Aux, from: from.Elem(), to: n.Type.Elem()}
	lanes := 1 // enough for splats
	for _, arg := range args {
		if e.Op(arg) == ir.OpAggregate {
			lanes = from.Lanes()
		}
	}
	if lanes > maxFoldedLanes {
		return ir.NoValue
	}
	var buffer [maxFoldedLanes]ir.Value
	for i := range lanes {
		if buffer[i] = l.fold(e, args, i); buffer[i] == ir.NoValue {
			return ir.NoValue
		}
	}
	if !n.Type.IsVector() {
		return buffer[0]
	}
	return e.Aggregate(n.Type, buffer[:lanes])
}

// FoldBits is like [Fold] for one lane of integers of at most 64 bits, which are given as bits. Both
// operands have the type from; an operation that takes one ignores y.
func FoldBits(op ir.Op, aux uint64, from, to ir.Type, x, y uint64) (uint64, bool) {
	l := lane{op: op, aux: aux, from: from, to: to, args: [3]apint.Int{apint.New(from.Bits(), x), apint.New(from.Bits(), y)}}
	result, ok := l.evaluate()
	return result.Uint64(), ok
}

func (l *lane) fold(e *rewrite.Engine, args []ir.Value, index int) ir.Value {
	for i, arg := range args {
		if e.Op(arg) == ir.OpAggregate {
			arg = e.Arg(arg, index)
		}
		width := e.Module.BitsOf(e.Type(arg))
		switch op := e.Op(arg); {
		case width == 0 || width > maxFoldedBits:
			return ir.NoValue
		case op == ir.OpConst || op == ir.OpUndef:
			l.args[i] = apint.New(width, e.Node(arg).Aux)
		case op == ir.OpWideConst:
			l.args[i] = apint.FromWords(width, e.Words(arg))
		case op == ir.OpPoison:
			return e.Poison(l.to)
		default:
			return ir.NoValue
		}
	}
	if l.op == ir.OpIntToPtr && l.args[0].IsZero() {
		return e.Zero(l.to)
	}
	if l.to.Bits() == 0 || l.to.Bits() > maxFoldedBits {
		return ir.NoValue
	}
	result, ok := l.evaluate()
	if !ok {
		return ir.NoValue
	}
	return rewrite.Constant(e.Func, l.to, result)
}

// foldChecked folds an operation that yields a result and whether it overflowed.
func foldChecked(e *rewrite.Engine, n ir.Node, plain ir.Op, args []ir.Value) ir.Value {
	parts := e.Module.Types.Get(n.Type).Fields
	result := Fold(e, ir.Node{Op: plain, Type: parts[0]}, args...)
	overflows := Fold(e, ir.Node{Op: n.Op, Type: parts[1]}, args...)
	if result == ir.NoValue || overflows == ir.NoValue {
		return ir.NoValue
	}
	return e.Aggregate(n.Type, []ir.Value{result, overflows})
}

// foldRegrouping folds a bitcast that changes the number of lanes.
func foldRegrouping(e *rewrite.Engine, x ir.Value, to ir.Type) ir.Value {
	from := e.Type(x)
	size := from.TotalBits()
	if size == 0 || size > maxFoldedBits || to.Bits() == 0 || to.Lanes() > maxFoldedLanes || from.IsScalable() || e.InDAG() ||
		from.Elem() == ir.PPCFP128 || to.Elem() == ir.PPCFP128 {
		return ir.NoValue
	}
	place := func(t ir.Type, i int) int {
		if e.Module.Layout.BigEndian {
			i = t.Lanes() - 1 - i
		}
		return i * t.Bits()
	}
	all := apint.New(size, 0)
	for i := range from.Lanes() {
		lane := x
		if from.IsVector() {
			lane = e.Member(x, i)
		}
		if bits, ok := analysis.ConstantBits(e.Func, lane); ok {
			all = all.Or(bits.ZExt(size).Shl(place(from, i)))
		} else if !e.IsUndefined(lane) {
			return ir.NoValue
		}
	}
	var lanes [maxFoldedLanes]ir.Value
	for i := range to.Lanes() {
		lanes[i] = rewrite.Constant(e.Func, to.Elem(), all.LShr(place(to, i)).ZExt(to.Bits()))
	}
	if !to.IsVector() {
		return lanes[0]
	}
	return e.Aggregate(to, lanes[:to.Lanes()])
}

func (l *lane) overflows() bool {
	x, y := l.args[0], l.args[1]
	switch l.op {
	case ir.OpSAddO, ir.OpSAddWithOverflow, ir.OpSAddSat:
		return x.SAddOverflows(y)
	case ir.OpSSubO, ir.OpSSubWithOverflow, ir.OpSSubSat:
		return x.SSubOverflows(y)
	case ir.OpSMulO, ir.OpSMulWithOverflow:
		return x.SMulOverflows(y)
	case ir.OpUAddWithOverflow, ir.OpUAddSat:
		return x.UAddOverflows(y)
	case ir.OpUSubWithOverflow, ir.OpUSubSat:
		return x.USubOverflows(y)
	}
	return x.UMulOverflows(y)
}

func truth(b bool) apint.Int {
	if b {
		return apint.New(1, 1)
	}
	return apint.New(1, 0)
}

func choose(first bool, x, y apint.Int) apint.Int {
	if first {
		return x
	}
	return y
}

// evaluate gives the bits of the result, unless the operation is unknown or must trap.
func (l *lane) evaluate() (apint.Int, bool) {
	x, y := l.args[0], l.args[1]
	width := l.to.Bits()
	switch {
	case l.op == ir.OpBitcast:
		return x, l.from != ir.PPCFP128 && l.to != ir.PPCFP128
	case l.from.IsFloat() || l.to.IsFloat():
		return l.evaluateFloat()
	case l.op.IsDivision() && y.IsZero():
		return x, false
	}
	switch l.op {
	case ir.OpAdd:
		x = x.Add(y)
	case ir.OpSub:
		x = x.Sub(y)
	case ir.OpMul:
		x = x.Mul(y)
	case ir.OpMulHiU:
		x = x.MulHigh(y)
	case ir.OpMulHiS:
		x = x.MulHighSigned(y)
	case ir.OpUDiv:
		x = x.UDiv(y)
	case ir.OpSDiv:
		x = x.SDiv(y)
	case ir.OpURem:
		x = x.URem(y)
	case ir.OpSRem:
		x = x.SRem(y)
	case ir.OpShl:
		x = x.Shl(y.Clamp(width))
	case ir.OpLShr:
		x = x.LShr(y.Clamp(width))
	case ir.OpAShr:
		x = x.AShr(y.Clamp(width))
	case ir.OpAnd:
		x = x.And(y)
	case ir.OpOr:
		x = x.Or(y)
	case ir.OpXor:
		x = x.Xor(y)
	case ir.OpICmp:
		order := x.Compare(y)
		if ir.Pred(l.aux).IsSigned() {
			order = x.CompareSigned(y)
		}
		x = truth(rewrite.Accepts(ir.Pred(l.aux), order))
	case ir.OpTrunc, ir.OpZExt, ir.OpPtrToInt:
		x = x.ZExt(width)
	case ir.OpSExt:
		x = x.SExt(width)
	case ir.OpSExtInReg:
		x = x.SExt(int(l.aux)).SExt(width)
	default:
		return l.evaluateIntrinsic()
	}
	return x, true
}

func (l *lane) evaluateIntrinsic() (apint.Int, bool) {
	x, y := l.args[0], l.args[1]
	width := l.to.Bits()
	switch l.op {
	case ir.OpAbs:
		x = x.Abs()
	case ir.OpSMin, ir.OpSMax:
		x = choose((x.CompareSigned(y) < 0) == (l.op == ir.OpSMin), x, y)
	case ir.OpUMin, ir.OpUMax:
		x = choose((x.Compare(y) < 0) == (l.op == ir.OpUMin), x, y)
	case ir.OpSCmp:
		x = apint.NewSigned(width, int64(x.CompareSigned(y)))
	case ir.OpUCmp:
		x = apint.NewSigned(width, int64(x.Compare(y)))
	case ir.OpCtpop:
		x = apint.New(width, uint64(x.OnesCount()))
	case ir.OpCtlz:
		x = apint.New(width, uint64(x.LeadingZeros()))
	case ir.OpCttz:
		x = apint.New(width, uint64(x.TrailingZeros()))
	case ir.OpBSwap:
		x = x.ReverseBytes()
	case ir.OpBitReverse:
		x = x.ReverseBits()
	case ir.OpFShl, ir.OpFShr:
		left := l.args[2].URem(apint.New(width, uint64(width))).Clamp(width)
		if l.op == ir.OpFShr {
			left = width - left
		}
		x = x.Shl(left).Or(y.LShr(width - left))
	case ir.OpUAddSat:
		x = choose(l.overflows(), apint.AllOnes(width), x.Add(y))
	case ir.OpUSubSat:
		x = choose(l.overflows(), apint.New(width, 0), x.Sub(y))
	case ir.OpSAddSat, ir.OpSSubSat:
		limit := choose(x.IsNegative(), apint.MinSigned(width), apint.MaxSigned(width))
		x = choose(l.overflows(), limit, choose(l.op == ir.OpSAddSat, x.Add(y), x.Sub(y)))
	case ir.OpUShlSat, ir.OpSShlSat:
		shifted, n := x.Shl(y.Clamp(width)), y.Clamp(width)
		if l.op == ir.OpUShlSat {
			x = choose(shifted.LShr(n).Equal(x), shifted, apint.AllOnes(width))
		} else {
			x = choose(shifted.AShr(n).Equal(x), shifted, choose(x.IsNegative(), apint.MinSigned(width), apint.MaxSigned(width)))
		}
	case ir.OpSAddO, ir.OpSSubO, ir.OpSMulO, ir.OpUMulO, ir.OpSAddWithOverflow, ir.OpUAddWithOverflow, ir.OpSSubWithOverflow,
		ir.OpUSubWithOverflow, ir.OpSMulWithOverflow, ir.OpUMulWithOverflow:
		x = truth(l.overflows())
	default:
		return x, false
	}
	return x, true
}
