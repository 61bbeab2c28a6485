package interp

import (
	"github.com/gollc/gollc/internal/apint"
	"github.com/gollc/gollc/internal/ir"
)

// applyInt computes one lane from defined integers or pointers. A division cannot trap.
func applyInt(o operation, x, y, z apint.Int) Value {
	width, nuw, nsw := x.Width(), o.flags.Has(ir.NUW), o.flags.Has(ir.NSW)
	count := func(n int) apint.Int { return apint.New(width, uint64(n)) }
	switch o.op {
	case ir.OpAdd:
		return poisonIf(nuw && x.UAddOverflows(y) || nsw && x.SAddOverflows(y), x.Add(y))
	case ir.OpSub:
		return poisonIf(nuw && x.USubOverflows(y) || nsw && x.SSubOverflows(y), x.Sub(y))
	case ir.OpMul:
		return poisonIf(nuw && x.UMulOverflows(y) || nsw && x.SMulOverflows(y), x.Mul(y))
	case ir.OpUDiv:
		return poisonIf(o.flags.Has(ir.Exact) && !x.URem(y).IsZero(), x.UDiv(y))
	case ir.OpSDiv:
		return poisonIf(o.flags.Has(ir.Exact) && !x.SRem(y).IsZero(), x.SDiv(y))
	case ir.OpURem:
		return Scalar(x.URem(y))
	case ir.OpSRem:
		return Scalar(x.SRem(y))
	case ir.OpAnd:
		return Scalar(x.And(y))
	case ir.OpOr:
		return poisonIf(o.flags.Has(ir.Disjoint) && !x.And(y).IsZero(), x.Or(y))
	case ir.OpXor:
		return Scalar(x.Xor(y))
	case ir.OpShl, ir.OpLShr, ir.OpAShr, ir.OpSShlSat, ir.OpUShlSat:
		return shift(o, x, y.Clamp(width))
	case ir.OpFShl, ir.OpFShr:
		n := z.URem(count(width)).Clamp(width)
		if o.op == ir.OpFShr {
			n = width - n
		}
		return Scalar(x.Shl(n).Or(y.LShr(width - n)))
	case ir.OpICmp, ir.OpMaskCmp:
		p := ir.Pred(o.aux)
		holds := boolean(p&outcomeOf(order(p.IsSigned(), x, y)) != 0).Bits.SExt(o.to.Bits())
		return poisonIf(o.flags.Has(ir.SameSign) && x.IsNegative() != y.IsNegative(), holds)
	case ir.OpSCmp, ir.OpUCmp:
		return Scalar(apint.NewSigned(o.to.Bits(), int64(order(o.op == ir.OpSCmp, x, y))))
	case ir.OpSMin, ir.OpUMin:
		return Scalar(pick(order(o.op == ir.OpSMin, x, y) < 0, x, y))
	case ir.OpSMax, ir.OpUMax:
		return Scalar(pick(order(o.op == ir.OpSMax, x, y) > 0, x, y))
	case ir.OpTrunc:
		cut := x.ZExt(o.to.Bits())
		return poisonIf(nuw && !cut.ZExt(width).Equal(x) || nsw && !cut.SExt(width).Equal(x), cut)
	case ir.OpZExt, ir.OpPtrToInt, ir.OpPtrToAddr, ir.OpIntToPtr, ir.OpAddrSpaceCast:
		return poisonIf(o.flags.Has(ir.NNeg) && x.IsNegative(), x.ZExt(widthOf(o.to)))
	case ir.OpSExt:
		return Scalar(x.SExt(o.to.Bits()))
	case ir.OpSExtInReg:
		return Scalar(x.ZExt(int(o.aux)).SExt(width))
	case ir.OpAbs:
		return poisonIf(nsw && x.IsMinSigned(), x.Abs())
	case ir.OpCtpop:
		return Scalar(count(x.OnesCount()))
	case ir.OpCtlz:
		return poisonIf(o.flags.Has(ir.ZeroPoison) && x.IsZero(), count(x.LeadingZeros()))
	case ir.OpCttz:
		return poisonIf(o.flags.Has(ir.ZeroPoison) && x.IsZero(), count(x.TrailingZeros()))
	case ir.OpBSwap:
		return Scalar(x.ReverseBytes())
	case ir.OpBitReverse:
		return Scalar(x.ReverseBits())
	case ir.OpSAddSat:
		return Scalar(pick(x.SAddOverflows(y), signedLimit(x), x.Add(y)))
	case ir.OpSSubSat:
		return Scalar(pick(x.SSubOverflows(y), signedLimit(x), x.Sub(y)))
	case ir.OpUAddSat:
		return Scalar(pick(x.UAddOverflows(y), apint.AllOnes(width), x.Add(y)))
	case ir.OpUSubSat:
		return Scalar(pick(x.USubOverflows(y), count(0), x.Sub(y)))
	case ir.OpAvgU:
		return Scalar(x.Or(y).Sub(x.Xor(y).LShr(1)))
	case ir.OpMulHiU:
		return Scalar(x.MulHigh(y))
	case ir.OpMulHiS:
		return Scalar(x.MulHighSigned(y))
	default:
		_, overflows := checked(o.op, x, y)
		return boolean(overflows)
	}
}

func shift(o operation, x apint.Int, n int) Value {
	if n == x.Width() {
		return unknown(n, Poison)
	}
	if o.op == ir.OpLShr || o.op == ir.OpAShr {
		return poisonIf(o.flags.Has(ir.Exact) && x.TrailingZeros() < n, pick(o.op == ir.OpLShr, x.LShr(n), x.AShr(n)))
	}
	shifted := x.Shl(n)
	wrapsUnsigned, wrapsSigned := x.LeadingZeros() < n, !shifted.AShr(n).Equal(x)
	switch o.op {
	case ir.OpUShlSat:
		return Scalar(pick(wrapsUnsigned, apint.AllOnes(x.Width()), shifted))
	case ir.OpSShlSat:
		return Scalar(pick(wrapsSigned, signedLimit(x), shifted))
	}
	return poisonIf(o.flags.Has(ir.NUW) && wrapsUnsigned || o.flags.Has(ir.NSW) && wrapsSigned, shifted)
}

// checked computes an operation that reports overflow.
func checked(op ir.Op, x, y apint.Int) (result apint.Int, overflows bool) {
	switch op {
	case ir.OpSAddWithOverflow, ir.OpSAddO:
		return x.Add(y), x.SAddOverflows(y)
	case ir.OpUAddWithOverflow:
		return x.Add(y), x.UAddOverflows(y)
	case ir.OpSSubWithOverflow, ir.OpSSubO:
		return x.Sub(y), x.SSubOverflows(y)
	case ir.OpUSubWithOverflow:
		return x.Sub(y), x.USubOverflows(y)
	case ir.OpSMulWithOverflow, ir.OpSMulO:
		return x.Mul(y), x.SMulOverflows(y)
	case ir.OpUMulWithOverflow, ir.OpUMulO:
		return x.Mul(y), x.UMulOverflows(y)
	}
	panic(unsupported(op.String()))
}

// signedLimit returns the extreme integer on x's side of zero.
func signedLimit(x apint.Int) apint.Int {
	return pick(x.IsNegative(), apint.MinSigned(x.Width()), apint.MaxSigned(x.Width()))
}

func pick(condition bool, then, otherwise apint.Int) apint.Int {
	if condition {
		return then
	}
	return otherwise
}

func order(signed bool, x, y apint.Int) int {
	if signed {
		return x.CompareSigned(y)
	}
	return x.Compare(y)
}

func outcomeOf(order int) ir.Pred {
	return [...]ir.Pred{ir.PredLess, ir.PredEqual, ir.PredGreater}[order+1]
}
