package prove

import (
	"fmt"
	"math"

	"github.com/gollc/gollc/internal/analysis"
	"github.com/gollc/gollc/internal/apfloat"
	"github.com/gollc/gollc/internal/check/smt"
	"github.com/gollc/gollc/internal/ir"
)

// float is a floating-point value taken apart. Magnitudes compare as unsigned integers.
type float struct {
	format          apfloat.Format
	sign, magnitude *smt.Term // a formula and all the other bits
}

func floatOf(t ir.Type, bits *smt.Term) float {
	format, ok := analysis.FloatFormat(t)
	if !ok || format == apfloat.X87 {
		panic(unsupported("x86_fp80 and ppc_fp128"))
	}
	return float{format, bits.Sign(), bits.Field(0, bits.Width-1)}
}

func (x float) bits() *smt.Term { return x.sign.AsBit().Above(x.magnitude) }

func (x float) withSign(sign *smt.Term) float { return float{x.format, sign, x.magnitude} }

func (x float) number(value float64) *smt.Term {
	return x.magnitude.Like(x.format.FromFloat64(value))
}

func (x float) is(magnitude float64) *smt.Term { return x.magnitude.Equals(x.number(magnitude)) }

func (x float) isZero() *smt.Term { return x.is(0) }

func (x float) isInf() *smt.Term { return x.is(math.Inf(1)) }

func (x float) isNaN() *smt.Term { return x.number(math.Inf(1)).Less(x.magnitude, false) }

// precedes orders numbers, with -0.0 before 0.0.
func (x float) precedes(y float) *smt.Term {
	return x.sign.Choose(y.sign.Not().Or(y.magnitude.Less(x.magnitude, false)), y.sign.Not().And(x.magnitude.Less(y.magnitude, false)))
}

func choose(condition *smt.Term, x, y float) float {
	return float{x.format, condition.Choose(x.sign, y.sign), condition.Choose(x.magnitude, y.magnitude)}
}

// HasClass returns the formula that bits, a float of type t, is in one of the classes that a set of
// eight bits holds. A subnormal number is Finite.
func HasClass(t ir.Type, bits, classes *smt.Term) *smt.Term {
	x := floatOf(t, bits)
	side := func(zero, step int) *smt.Term {
		return x.isNaN().Choose(classes.Bit(zero+3*step), x.isInf().Choose(classes.Bit(zero+2*step), x.isZero().Choose(classes.Bit(zero), classes.Bit(zero+step))))
	}
	return x.sign.Choose(side(3, -1), side(4, 1))
}

func (s *Side) violates(o Operation, x float) *smt.Term {
	return o.Has(ir.NNaN).And(x.isNaN()).Or(o.Has(ir.NInf).And(x.isInf()))
}

// anySign lets a float have either sign where the condition holds.
func (s *Side) anySign(condition *smt.Term, x float) float {
	if condition.IsFalse() {
		return x
	}
	return x.withSign(condition.Choose(s.Choose(1, x.magnitude).Bit(0), x.sign))
}

// Loosen applies the fast-math flags of a select, phi or call to its result.
func (s *Side) Loosen(o Operation, result Lane) Lane {
	if !o.To.IsFloat() || o.Has(ir.NNaN).Or(o.Has(ir.NInf), o.Has(ir.NSZ)).IsFalse() {
		return result
	}
	x := floatOf(o.To, result.Bits)
	return Lane{s.anySign(o.Has(ir.NSZ).And(x.isZero()), x).bits(), result.Poison.Or(s.violates(o, x))}
}

func (s *Side) float(o Operation, args []*smt.Term) Lane {
	poison, in := s.Bool(false), [3]float{}
	if !o.From.IsFloat() {
		return s.fromInteger(o, args[0])
	}
	for i, arg := range args {
		in[i] = floatOf(o.From, arg)
		poison = poison.Or(s.violates(o, in[i]))
	}
	x, y := in[0], in[1]
	if o.Op == ir.OpFDiv || o.Op == ir.OpCopySign { // elsewhere the sign of a zero shows only in a zero result
		y = s.anySign(o.Has(ir.NSZ).And(y.isZero()), y)
	}
	isComputed := s.Bool(false) // a NaN is a new one, with any sign
	switch o.Op {
	case ir.OpFCmp:
		equal := x.bits().Equals(y.bits()).Or(x.isZero().And(y.isZero()))
		holds := x.isNaN().Or(y.isNaN()).Choose(o.Aux.Bit(3), equal.Choose(o.Aux.Bit(0), x.precedes(y).Choose(o.Aux.Bit(2), o.Aux.Bit(1))))
		return Lane{holds.AsBit(), poison}
	case ir.OpFPToSI, ir.OpFPToUI:
		return s.toInteger(o, x)
	case ir.OpFNeg:
		x = x.withSign(x.sign.Not())
	case ir.OpFAbs:
		x = x.withSign(s.Bool(false))
	case ir.OpCopySign:
		x = x.withSign(y.sign)
	default:
		x = s.arithmetic(o, x, y, in[2])
		isComputed = x.isNaN()
	}
	return Lane{s.anySign(isComputed.Or(o.Has(ir.NSZ).And(x.isZero())), x).bits(), poison.Or(s.violates(o, x))}
}

func (x float) orNaN(condition *smt.Term) float {
	return float{x.format, x.sign, condition.Choose(x.magnitude.Like(x.format.NaN()), x.magnitude)}
}

func (s *Side) arithmetic(o Operation, x, y, z float) float {
	switch o.Op {
	case ir.OpFAdd:
		return s.sum(x, y)
	case ir.OpFSub:
		return s.sum(x, y.withSign(y.sign.Not()))
	case ir.OpFMul:
		return s.product(x, y)
	case ir.OpFDiv:
		return s.quotient(x, y)
	case ir.OpFRem: // SMT-LIB's remainder is another operation
		s.doubt = "frem"
		rest := s.unknown("frem", x, x.magnitude, y.magnitude)
		return choose(x.magnitude.Less(y.magnitude, false), x, rest).orNaN(x.isNaN().Or(y.isNaN(), x.isInf(), y.isZero()))
	case ir.OpSqrt:
		root := s.rounded("fp.sqrt RNE", x, x.withSign(s.Bool(false)))
		return choose(x.isZero().Or(x.isInf()), x, root).orNaN(x.isNaN().Or(x.sign.And(x.isZero().Not())))
	case ir.OpFMA, ir.OpFMulAdd:
		fused := s.fused(x, y, z)
		if o.Op == ir.OpFMulAdd {
			return choose(s.Choose(1, fused.magnitude).Bit(0), fused, s.sum(s.product(x, y), z))
		}
		return fused
	case ir.OpMinNum, ir.OpMaxNum, ir.OpMinimum, ir.OpMaximum, ir.OpMinimumNum, ir.OpMaximumNum:
		first := x.precedes(y)
		if o.Op == ir.OpMaxNum || o.Op == ir.OpMaximum || o.Op == ir.OpMaximumNum {
			first = first.Not()
		}
		if o.Op <= ir.OpMaxNum {
			first = x.isZero().And(y.isZero()).Choose(s.Choose(1, x.magnitude, y.magnitude).Bit(0), first)
		}
		spreads := s.Bool(o.Op == ir.OpMinimum || o.Op == ir.OpMaximum)
		return choose(y.isNaN().Or(first.And(x.isNaN().Not())), x, y).orNaN(spreads.And(x.isNaN().Or(y.isNaN())))
	case ir.OpFloor, ir.OpCeil, ir.OpFTrunc, ir.OpRound, ir.OpRint, ir.OpNearbyInt, ir.OpRoundEven:
		mode := [...]string{"RTN", "RTP", "RTZ", "RNE", "RNE", "RNA", "RNE"}[o.Op-ir.OpFloor]
		return s.fromTheory(x, s.Apply(x.sort(), "fp.roundToIntegral "+mode, s.toTheory(x))).withSign(x.sign).orNaN(x.isNaN())
	case ir.OpFPExt:
		return extended(x, floatOf(o.To, s.Number(o.To.Bits(), 0))).orNaN(x.isNaN())
	case ir.OpFPTrunc:
		like := floatOf(o.To, s.Number(o.To.Bits(), 0))
		return s.fromTheory(like, s.Apply(like.sort(), like.converter("to_fp"), s.toTheory(x))).withSign(x.sign).orNaN(x.isNaN())
	case ir.OpSin, ir.OpCos:
		s.doubt = "sin and cos"
		sign := s.Unknown(smt.Bool, "sign of "+o.Op.String(), x.magnitude)
		if o.Op == ir.OpSin {
			sign = sign.Equals(x.sign)
		}
		return s.unknown(o.Op.String(), x, x.magnitude).withSign(sign).orNaN(x.isNaN().Or(x.isInf()))
	}
	panic(unsupported(o.Op.String()))
}

// extended converts a number to the wider format of like.
func extended(x, like float) float {
	from, to, zero := x.format.Precision()-1, like.format.Precision()-1, like.magnitude.Number(0)
	moved := func(places int) *smt.Term {
		rebias := zero.Number(int64(like.format.MaxExponent()-x.format.MaxExponent()-places)).With("bvshl", zero.Number(int64(to)))
		return x.magnitude.Resize(zero.Width, false).With("bvshl", zero.Number(int64(to-from+places))).With("bvadd", rebias)
	}
	result := zero
	for bit := range from { // a subnormal number moves until its first one is the hidden bit
		result = x.magnitude.Bit(bit).Choose(moved(from-bit), result)
	}
	isSubnormal := x.magnitude.Field(from, x.magnitude.Width-from).Is(0).And(zero.Number(int64(x.format.MaxExponent())).Is(int64(like.format.MaxExponent())).Not())
	return float{like.format, x.sign, x.isInf().Choose(like.number(math.Inf(1)), isSubnormal.Choose(result, moved(0)))}
}

// unknown returns a number with the sign of like, whose magnitude is some function of args.
func (s *Side) unknown(name string, like float, args ...*smt.Term) float {
	like.magnitude = s.Unknown(like.magnitude.Sort, name, args...)
	like.magnitude = like.isNaN().Choose(like.number(1), like.magnitude)
	return like
}

// rounded applies an operator of SMT-LIB that gives no NaN here, and takes the sign of like.
func (s *Side) rounded(operator string, like float, args ...float) float {
	var terms []*smt.Term
	for _, x := range args {
		if s.exact {
			terms = append(terms, s.toTheory(x))
		} else {
			terms = append(terms, x.bits())
		}
	}
	if s.exact {
		return s.fromTheory(like, s.Apply(like.sort(), operator, terms...))
	}
	s.abstracted = true
	return s.unknown(operator, like, terms...)
}

// bySize returns the operand of greater magnitude first.
func bySize(x, y float) (large, small float) {
	swap := x.magnitude.Less(y.magnitude, false)
	return choose(swap, y, x), choose(swap, x, y)
}

func (s *Side) sum(x, y float) float {
	large, small := bySize(x, y)
	differ := x.sign.Equals(y.sign).Not()
	general := s.rounded("fp.add RNE", large, large.withSign(s.Bool(false)), small.withSign(differ))
	general.magnitude = general.isZero().Choose(general.magnitude.Number(1), general.magnitude) // numbers that do not cancel never sum to zero
	general.magnitude = x.is(1).And(y.is(1)).Choose(x.number(2), general.magnitude)
	cancel := differ.And(x.magnitude.Equals(y.magnitude))
	sum := choose(cancel, float{x.format, s.Bool(false), x.number(0)}, choose(small.isZero().Or(large.isInf()), large, general))
	return sum.orNaN(large.isNaN().Or(cancel.And(x.isInf())))
}

func (s *Side) product(x, y float) float {
	sign, plus := x.sign.Equals(y.sign).Not(), s.Bool(false)
	x, y = x.withSign(plus), y.withSign(plus)
	large, small := bySize(x, y)
	p := s.rounded("fp.mul RNE", x, large, small)
	if !s.exact {
		p = choose(x.is(1), y, choose(y.is(1), x, choose(x.is(2), s.sum(y, y), choose(y.is(2), s.sum(x, x), p))))
	}
	p = choose(small.isZero(), small, choose(large.isInf(), large, p))
	return p.withSign(sign).orNaN(large.isNaN().Or(large.isInf().And(small.isZero())))
}

func (s *Side) quotient(x, y float) float {
	sign, plus := x.sign.Equals(y.sign).Not(), s.Bool(false)
	x, y = x.withSign(plus), y.withSign(plus)
	equal, q := x.magnitude.Equals(y.magnitude), s.rounded("fp.div RNE", x, x, y)
	q.magnitude = equal.Choose(x.number(1), y.is(1).Choose(x.magnitude, q.magnitude))
	q.magnitude = x.isZero().Or(y.isInf()).Choose(x.number(0), x.isInf().Or(y.isZero()).Choose(x.number(math.Inf(1)), q.magnitude))
	return q.withSign(sign).orNaN(x.isNaN().Or(y.isNaN(), equal.And(x.isZero().Or(x.isInf()))))
}

func (s *Side) fused(x, y, z float) float {
	p := s.product(x, y)
	large, small := bySize(x, y)
	large, small = large.withSign(p.sign), small.withSign(s.Bool(false))
	var general float
	if s.exact {
		result := s.Apply(x.sort(), "fp.fma RNE", s.toTheory(large), s.toTheory(small), s.toTheory(z))
		general = s.fromTheory(x, result).withSign(s.Apply(smt.Bool, "fp.isNegative", result))
	} else {
		general = s.rounded("fp.fma RNE", x, large, small, z).withSign(s.Unknown(smt.Bool, "sign of fma", large.bits(), small.bits(), z.bits()))
	}
	general = choose(z.isInf().Or(z.isNaN()), z, choose(z.isZero(), p, general))
	isExact := small.isZero().Or(large.isInf(), large.isNaN(), x.is(1), y.is(1))
	return choose(isExact, s.sum(p, z), general)
}

func (x float) dimensions() string {
	return fmt.Sprint(x.format.Width()-x.format.Precision(), " ", x.format.Precision())
}

func (x float) sort() smt.Sort { return smt.Sort("(_ FloatingPoint " + x.dimensions() + ")") }

func (x float) converter(name string) string { return "(_ " + name + " " + x.dimensions() + ") RNE" }

func (s *Side) toTheory(x float) *smt.Term {
	return s.Apply(x.sort(), "(_ to_fp "+x.dimensions()+")", x.bits())
}

// fromTheory returns the magnitude of a value that is not NaN, with the sign of like.
func (s *Side) fromTheory(like float, value *smt.Term) float {
	like.magnitude = s.Apply(smt.BitVector(like.format.Width()), "fp.to_ieee_bv", value).Field(0, like.magnitude.Width)
	return like
}

func (s *Side) fromInteger(o Operation, x *smt.Term) Lane {
	result, magnitude := floatOf(o.To, s.Number(o.To.Bits(), 0)), x
	if o.Op == ir.OpSIToFP {
		result.sign, magnitude = x.Sign(), x.Sign().Choose(x.Number(0).With("bvsub", x), x)
	}
	magnitude = magnitude.Resize(max(x.Width, 64), false)
	if s.exact {
		result = s.fromTheory(result, s.Apply(result.sort(), result.converter("to_fp_unsigned"), magnitude))
	} else {
		s.abstracted, result = true, s.unknown("to float "+result.dimensions(), result, magnitude)
		result.magnitude = magnitude.Is(0).Choose(result.number(0), magnitude.Is(1).Or(result.isZero()).Choose(result.number(1), result.magnitude))
	}
	return Lane{result.bits(), o.Has(ir.NNeg).And(x.Sign())}
}

func (s *Side) toInteger(o Operation, x float) Lane {
	width := o.To.Bits()
	fraction := x.format.Precision() - 1
	size := max(width, x.magnitude.Width) + fraction + 2
	exponent := x.magnitude.Field(fraction, x.magnitude.Width-fraction).Resize(size, false)
	power := exponent.With("bvsub", exponent.Number(int64(x.format.MaxExponent())))
	significand := s.Number(1, 1).Above(x.magnitude.Field(0, fraction)).Resize(size, false)
	whole := power.Sign().Choose(power.Number(0), significand.With("bvshl", power).With("bvlshr", power.Number(int64(fraction))))
	whole = x.sign.Choose(whole.Number(0).With("bvsub", whole), whole)
	result := whole.Field(0, width)
	fits := power.Less(power.Number(int64(width)), true).And(result.Resize(size, o.Op == ir.OpFPToSI).Equals(whole))
	return Lane{result, x.isNaN().Or(x.isInf(), fits.Not())}
}
