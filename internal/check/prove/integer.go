package prove

import (
	"github.com/gollc/gollc/internal/apint"
	"github.com/gollc/gollc/internal/check/smt"
	"github.com/gollc/gollc/internal/ir"
)

// Operation is an operation on lanes, whose flags and predicate may be unknown.
type Operation struct {
	Op       ir.Op
	From, To ir.Type // of the last operand and of the result; a pointer counts as an integer
	Has      func(ir.Flags) *smt.Term
	Aux      *smt.Term // 8 bits: a predicate, or the bits that OpSExtInReg keeps
}

// Compute returns the result of an operation.
func (s *Side) Compute(o Operation, args ...Lane) Lane {
	x := args[0]
	switch o.Op {
	case ir.OpFreeze:
		if !x.Poison.IsFalse() {
			x.Bits = x.Poison.Choose(s.Choose(x.Bits.Width, x.Bits), x.Bits)
		}
		return Lane{x.Bits, s.Bool(false)}
	case ir.OpSelect:
		holds := x.Bits.Bit(0)
		chosen := Lane{holds.Choose(args[1].Bits, args[2].Bits), x.Poison.Or(holds.Choose(args[1].Poison, args[2].Poison))}
		return s.Loosen(o, chosen)
	case ir.OpBitcast:
		return x
	}
	poison, in := s.Bool(false), [3]*smt.Term{}
	for i, arg := range args {
		poison, in[i] = poison.Or(arg.Poison), arg.Bits
	}
	if o.Op.IsDivision() {
		s.UndefinedIf(args[1].Poison.Or(in[1].Is(0)))
		if o.Op == ir.OpSDiv || o.Op == ir.OpSRem {
			s.UndefinedIf(in[1].Is(-1).And(x.Poison.Or(x.Bits.Equals(s.Bits(apint.MinSigned(x.Bits.Width))))))
		}
	}
	var result Lane
	if o.From.IsFloat() || o.To.IsFloat() {
		result = s.float(o, in[:len(args)])
	} else {
		result = s.integer(o, in[0], in[1], in[2])
	}
	return Lane{result.Bits, poison.Or(result.Poison)}
}

var operators = map[ir.Op]string{
	ir.OpAdd: "bvadd", ir.OpSub: "bvsub", ir.OpMul: "bvmul", ir.OpUDiv: "bvudiv", ir.OpSDiv: "bvsdiv", ir.OpURem: "bvurem", ir.OpSRem: "bvsrem",
	ir.OpShl: "bvshl", ir.OpLShr: "bvlshr", ir.OpAShr: "bvashr", ir.OpAnd: "bvand", ir.OpOr: "bvor", ir.OpXor: "bvxor",
}

// Overflows returns the formula that add, sub, mul or shl wraps.
func Overflows(op ir.Op, signed bool, x, y *smt.Term) *smt.Term {
	result := x.With(operators[op], y)
	switch {
	case op == ir.OpShl && signed:
		return result.With("bvashr", y).Equals(x).Not()
	case op == ir.OpShl:
		return result.With("bvlshr", y).Equals(x).Not()
	case op == ir.OpMul:
		return x.ProductFits(y, signed).Not()
	case signed:
		alike := x.Sign().Equals(y.Sign())
		if op == ir.OpSub {
			alike = alike.Not()
		}
		return alike.And(result.Sign().Equals(x.Sign()).Not())
	case op == ir.OpAdd:
		return result.Less(x, false)
	}
	return x.Less(y, false)
}

// Holds returns the formula that a predicate accepts the outcome of a comparison of integers.
func Holds(p, x, y *smt.Term) *smt.Term {
	less := func(x, y *smt.Term) *smt.Term { return p.Bit(5).Choose(x.Less(y, true), x.Less(y, false)) }
	if p.Bit(1).Equals(p.Bit(2)).IsTrue() {
		return x.Equals(y).Choose(p.Bit(0), p.Bit(1))
	}
	if _, isKnown := p.Const(); isKnown {
		return p.Bit(0).Choose(p.Bit(1).Choose(less(x, y), less(y, x)).Not(), p.Bit(1).Choose(less(y, x), less(x, y)))
	}
	return x.Equals(y).Choose(p.Bit(0), less(x, y).Choose(p.Bit(2), p.Bit(1)))
}

// OnesCount counts the set bits of x, in as few bits as hold any count.
func OnesCount(x *smt.Term) *smt.Term {
	if x.Width == 1 {
		return x
	}
	low, high := OnesCount(x.Field(0, x.Width/2)), OnesCount(x.Field(x.Width/2, x.Width-x.Width/2))
	return low.Resize(high.Width+1, false).With("bvadd", high.Resize(high.Width+1, false))
}

// CountZeros counts the leading or trailing zeros of x, at the width of like.
func CountZeros(x *smt.Term, leading bool, like *smt.Term) *smt.Term {
	count := like.Number(int64(x.Width))
	for n := x.Width - 1; n >= 0; n-- {
		bit := n
		if leading {
			bit = x.Width - 1 - n
		}
		count = x.Bit(bit).Choose(like.Number(int64(n)), count)
	}
	return count
}

func reversed(x *smt.Term, unit int) *smt.Term {
	result := x.Field(0, unit)
	for low := unit; low < x.Width; low += unit {
		result = result.Above(x.Field(low, unit))
	}
	return result
}

func (s *Side) integer(o Operation, x, y, z *smt.Term) Lane {
	width, never := x.Width, s.Bool(false)
	plain := func(bits *smt.Term) Lane { return Lane{bits, never} }
	tooFar := func() *smt.Term { return x.Number(int64(width-1)).Less(y, false) }
	wraps := func() *smt.Term {
		return o.Has(ir.NUW).And(Overflows(o.Op, false, x, y)).Or(o.Has(ir.NSW).And(Overflows(o.Op, true, x, y)))
	}
	switch op := operators[o.Op]; o.Op {
	case ir.OpAdd, ir.OpSub, ir.OpMul:
		return Lane{x.With(op, y), wraps()}
	case ir.OpShl:
		return Lane{x.With(op, y), tooFar().Or(wraps())}
	case ir.OpLShr, ir.OpAShr:
		return Lane{x.With(op, y), tooFar().Or(o.Has(ir.Exact).And(x.With(op, y).With("bvshl", y).Equals(x).Not()))}
	case ir.OpUDiv, ir.OpSDiv:
		return Lane{x.With(op, y), o.Has(ir.Exact).And(x.With(operators[o.Op+ir.OpURem-ir.OpUDiv], y).Is(0).Not())}
	case ir.OpURem, ir.OpSRem, ir.OpAnd, ir.OpXor:
		return plain(x.With(op, y))
	case ir.OpOr:
		return Lane{x.With(op, y), o.Has(ir.Disjoint).And(x.With("bvand", y).Is(0).Not())}
	case ir.OpICmp:
		return Lane{Holds(o.Aux, x, y).AsBit(), o.Has(ir.SameSign).And(x.Sign().Equals(y.Sign()).Not())}
	case ir.OpTrunc:
		cut := x.Field(0, o.To.Bits())
		loses := func(signed bool) *smt.Term { return cut.Resize(width, signed).Equals(x).Not() }
		return Lane{cut, o.Has(ir.NUW).And(loses(false)).Or(o.Has(ir.NSW).And(loses(true)))}
	case ir.OpZExt, ir.OpSExt, ir.OpPtrToInt, ir.OpPtrToAddr, ir.OpIntToPtr:
		return Lane{x.Resize(o.To.Bits(), o.Op == ir.OpSExt), o.Has(ir.NNeg).And(x.Sign())}
	case ir.OpSExtInReg:
		unused := x.Number(int64(width)).With("bvsub", o.Aux.Resize(width, false))
		return plain(x.With("bvshl", unused).With("bvashr", unused))
	case ir.OpAbs:
		return Lane{x.Sign().Choose(x.Number(0).With("bvsub", x), x), o.Has(ir.NSW).And(x.Equals(s.Bits(apint.MinSigned(width))))}
	case ir.OpSMin, ir.OpUMin:
		return plain(x.Less(y, o.Op == ir.OpSMin).Choose(x, y))
	case ir.OpSMax, ir.OpUMax:
		return plain(x.Less(y, o.Op == ir.OpSMax).Choose(y, x))
	case ir.OpSCmp, ir.OpUCmp:
		zero := s.Number(o.To.Bits(), 0)
		return plain(x.Equals(y).Choose(zero, x.Less(y, o.Op == ir.OpSCmp).Choose(zero.Number(-1), zero.Number(1))))
	case ir.OpCtpop:
		return plain(OnesCount(x).Resize(width, false))
	case ir.OpCtlz, ir.OpCttz:
		return Lane{CountZeros(x, o.Op == ir.OpCtlz, x), o.Has(ir.ZeroPoison).And(x.Is(0))}
	case ir.OpBSwap:
		return plain(reversed(x, 8))
	case ir.OpBitReverse:
		return plain(reversed(x, 1))
	case ir.OpFShl, ir.OpFShr:
		amount := z.With("bvurem", x.Number(int64(width)))
		if width&(width-1) == 0 {
			amount = z.With("bvand", x.Number(int64(width-1)))
		}
		amount = amount.Resize(2*width, false)
		if o.Op == ir.OpFShl {
			return plain(x.Above(y).With("bvshl", amount).Field(width, width))
		}
		return plain(x.Above(y).With("bvlshr", amount).Field(0, width))
	case ir.OpUAddSat, ir.OpSAddSat:
		return plain(s.saturate(ir.OpAdd, o.Op == ir.OpSAddSat, x, y))
	case ir.OpUSubSat, ir.OpSSubSat:
		return plain(s.saturate(ir.OpSub, o.Op == ir.OpSSubSat, x, y))
	case ir.OpUShlSat, ir.OpSShlSat:
		return Lane{s.saturate(ir.OpShl, o.Op == ir.OpSShlSat, x, y), tooFar()}
	case ir.OpMulHiU, ir.OpMulHiS:
		signed := o.Op == ir.OpMulHiS
		return plain(x.Resize(2*width, signed).With("bvmul", y.Resize(2*width, signed)).Field(width, width))
	case ir.OpAvgU:
		sum := x.Resize(width+1, false).With("bvadd", y.Resize(width+1, false))
		return plain(sum.With("bvadd", sum.Number(1)).Field(1, width))
	case ir.OpSAddO, ir.OpSSubO, ir.OpSMulO, ir.OpUMulO:
		return plain(Overflows(min(ir.OpAdd+o.Op-ir.OpSAddO, ir.OpMul), o.Op != ir.OpUMulO, x, y).AsBit())
	}
	panic(unsupported(o.Op.String()))
}

func (s *Side) saturate(op ir.Op, signed bool, x, y *smt.Term) *smt.Term {
	limit := x.Number(-1)
	if signed {
		limit = x.Sign().Choose(s.Bits(apint.MinSigned(x.Width)), s.Bits(apint.MaxSigned(x.Width)))
	} else if op == ir.OpSub {
		limit = x.Number(0)
	}
	return Overflows(op, signed, x, y).Choose(limit, x.With(operators[op], y))
}
