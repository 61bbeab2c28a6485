package smt

import (
	"fmt"
	"math/big"
	"slices"
	"strings"
)

// A solver that works on bits takes seconds over a sum of 64 of them and never finishes with a
// product, while the same facts about whole numbers are easy.

// OverIntegers returns a formula about whole numbers that is possible if t is. It returns nil if t has
// an operation that whole numbers do not express well, such as the and of two variables.
func (t *Term) OverIntegers() *Term {
	z := integers{Builder: t.builder, of: map[*Term]*Term{}, facts: t.builder.Bool(true), terms: t.Terms()}
	z.isSigned = slices.ContainsFunc(z.terms, func(u *Term) bool { return u.Op == "bvsdiv" || u.Op == "bvsrem" || u.Op == signedProductFits })
	for _, u := range z.terms {
		if z.of[u] = z.translate(u); z.of[u] == nil {
			return nil
		}
	}
	return z.facts.And(z.of[t])
}

// integers holds the unsigned value of each bit-vector.
type integers struct {
	*Builder
	of       map[*Term]*Term
	facts    *Term // what defines the new variables
	terms    []*Term
	products []product
	// isSigned says that products are of the signed values. The solver gets lost if it has both kinds.
	isSigned bool
}

func (z *integers) number(x *big.Int) *Term {
	if x.Sign() < 0 {
		return z.Apply(Int, "-", z.number(new(big.Int).Neg(x)))
	}
	return z.Apply(Int, x.String())
}

func (z *integers) small(x int64) *Term { return z.number(big.NewInt(x)) }

func (z *integers) power(n int) *Term { return z.number(new(big.Int).Lsh(big.NewInt(1), uint(n))) }

func (z *integers) less(x, y *Term) *Term { return z.Apply(Bool, "<", x, y) }

func (z *integers) within(x, low, end *Term) *Term { return z.less(x, low).Not().And(z.less(x, end)) }

func (z *integers) know(facts ...*Term) { z.facts = z.facts.And(facts...) }

func (z *integers) fresh(role string, about ...*Term) *Term {
	for _, t := range about {
		role += fmt.Sprint(" ", t.id)
	}
	return z.Unknown(Int, role)
}

// bounded returns a new variable for the value of t.
func (z *integers) bounded(t *Term) *Term {
	x := z.fresh("value", t)
	z.know(z.within(x, z.small(0), z.power(t.Width)))
	return x
}

// signed returns the signed value of t. It is a variable, so that products of it stay simple.
func (z *integers) signed(t *Term) *Term {
	if t.isConst {
		return z.number(t.value.SignedBig())
	}
	x, value := z.of[t], z.fresh("signed value", t)
	z.know(value.Equals(z.less(x, z.power(t.Width-1)).Choose(x, x.With("-", z.power(t.Width)))))
	return value
}

// unsigned undoes signed.
func (z *integers) unsigned(x *Term, width int) *Term {
	return z.less(x, z.small(0)).Choose(x.With("+", z.power(width)), x)
}

// product is a variable that stands for x * y.
type product struct{ value, x, y *Term }

// times keeps the problem linear, which z3 is far better at. Of a product of two variables it states
// only how it compares with the others that share a factor.
func (z *integers) times(x, y *Term) *Term {
	isNumber := func(t *Term) bool { return len(t.Args) == 0 && !t.declared || t.Op == "-" && len(t.Args) == 1 }
	if isNumber(x) || isNumber(y) {
		return x.With("*", y)
	}
	if x.id > y.id {
		x, y = y, x
	}
	value, zero := z.fresh("product", x, y), z.small(0)
	both := []product{{value, x, y}, {value, y, x}}
	if slices.Contains(z.products, both[0]) {
		return value
	}
	opposite := func(a, b *Term) *Term { return a.With("+", b).Equals(zero) }
	for _, p := range both {
		plain := []product{{zero, zero, p.y}, {p.y, z.small(1), p.y}, {zero.With("-", p.y), z.small(-1), p.y}}
		for _, q := range slices.Concat(plain, z.products) {
			z.know(p.y.Equals(q.y).Implies(p.x.Equals(q.x).Choose(p.value.Equals(q.value), z.less(p.x, q.x).Choose(z.precedes(p, q), z.precedes(q, p)))),
				p.y.Equals(q.y).And(opposite(p.x, q.x)).Implies(opposite(p.value, q.value)),
				opposite(p.y, q.y).And(opposite(p.x, q.x)).Implies(p.value.Equals(q.value)))
		}
	}
	z.products = append(z.products, both...)
	return value
}

// precedes says that q is at least one step of their common factor beyond p.
func (z *integers) precedes(p, q product) *Term {
	next, zero := p.value.With("+", p.y), z.small(0)
	isNext := p.x.With("+", z.small(1)).Equals(q.x).Or(p.y.Equals(zero))
	return isNext.Choose(next.Equals(q.value), z.less(p.y, zero).Choose(z.less(q.value, next), z.less(next, q.value)))
}

// divide returns the floor of x / y, for a positive y, and what is left.
func (z *integers) divide(x, y *Term) (quotient, rest *Term) {
	quotient, rest = z.fresh("quotient", x, y), z.fresh("rest", x, y)
	z.know(y.Equals(z.small(0)).Or(x.Equals(z.times(quotient, y).With("+", rest)).And(z.within(rest, z.small(0), y))))
	return quotient, rest
}

func (z *integers) field(x *Term, low, width, total int) *Term {
	if width == 1 && low == total-1 {
		return z.less(x, z.power(low)).Choose(z.small(0), z.small(1))
	}
	if low > 0 {
		x, _ = z.divide(x, z.power(low))
	}
	if low+width < total {
		_, x = z.divide(x, z.power(width))
	}
	return x
}

func (z *integers) translate(t *Term) *Term {
	var args []*Term
	for _, arg := range t.Args {
		args = append(args, z.of[arg])
	}
	var low, high int
	switch n, _ := fmt.Sscanf(t.Op, "(_ extract %d %d)", &high, &low); {
	case t.Sort != Bool && t.Width == 0 || t.declared && len(args) > 0:
		return nil
	case t.isConst:
		return z.number(t.value.Big())
	case t.Sort == Bool && len(args) == 0:
		return t
	case t.declared:
		return z.bounded(t)
	case n == 2:
		return z.field(args[0], low, t.Width, t.Args[0].Width)
	case strings.HasPrefix(t.Op, "(_ sign_extend"):
		return z.unsigned(z.signed(t.Args[0]), t.Width)
	}
	switch t.Op {
	case "not":
		return args[0].Not()
	case "and":
		return args[0].And(args[1])
	case "ite":
		return args[0].Choose(args[1], args[2])
	case "=":
		return args[0].Equals(args[1])
	case "bvult":
		return z.less(args[0], args[1])
	case "bvslt":
		return z.less(z.signed(t.Args[0]), z.signed(t.Args[1]))
	case "concat":
		return args[0].With("*", z.power(t.Args[1].Width)).With("+", args[1])
	case "bvadd":
		return z.unsigned(args[0].With("+", args[1]).With("-", z.power(t.Width)), t.Width)
	case "bvsub":
		return z.unsigned(args[0].With("-", args[1]), t.Width)
	case "bvand", "bvor", "bvxor", "bvshl", "bvlshr", "bvashr":
		return z.withConstant(t)
	case "forall":
		return nil
	}
	return z.nonlinear(t, args[0], args[1])
}

func (z *integers) nonlinear(t, x, y *Term) *Term {
	width, zero := t.Args[0].Width, z.small(0)
	switch t.Op {
	case productFits:
		return z.less(z.times(x, y), z.power(width))
	case signedProductFits:
		return z.within(z.times(z.signed(t.Args[0]), z.signed(t.Args[1])), zero.With("-", z.power(width-1)), z.power(width-1))
	case "bvmul":
		z.of[t] = z.bounded(t)
		wrapped, low, least := z.of[t], z.times(x, y), zero
		if z.isSigned {
			wrapped, low, least = z.signed(t), z.times(z.signed(t.Args[0]), z.signed(t.Args[1])), zero.With("-", z.power(width-1))
		}
		fits := z.within(low, least, least.With("+", z.power(width)))
		z.know(fits.Choose(wrapped.Equals(low), low.Equals(z.fresh("high", t).With("*", z.power(width)).With("+", wrapped))))
		return z.of[t]
	case "bvudiv", "bvurem":
		quotient, rest := z.divide(x, y)
		z.know(z.within(quotient, zero, x.With("+", z.small(1))))
		if t.Op == "bvudiv" {
			return y.Equals(zero).Choose(z.bounded(t), quotient)
		}
		return y.Equals(zero).Choose(x, rest)
	}
	a, b := z.signed(t.Args[0]), z.signed(t.Args[1])
	magnitude := func(x *Term) *Term { return z.less(x, zero).Choose(zero.With("-", x), x) }
	quotient, rest := z.fresh("signed quotient", x, y), z.fresh("signed rest", x, y)
	z.know(y.Equals(zero).Or(a.Equals(z.times(quotient, b).With("+", rest)).And(z.less(magnitude(rest), magnitude(b)),
		rest.Equals(zero).Or(z.less(rest, zero).Equals(z.less(a, zero))), z.less(magnitude(a), magnitude(quotient)).Not())))
	if t.Op == "bvsdiv" {
		return y.Equals(zero).Choose(z.bounded(t), z.unsigned(quotient, width))
	}
	return y.Equals(zero).Choose(x, z.unsigned(rest, width))
}

// withConstant translates a shift by a constant, or logic with a constant of one run of ones or zeros.
func (z *integers) withConstant(t *Term) *Term {
	v, k, width := t.Args[0], t.Args[1], t.Width
	if v.isConst && !strings.Contains(t.Op, "sh") {
		v, k = k, v
	}
	x, n := z.of[v], k.value.Clamp(width)
	switch {
	case width == 1 && !strings.Contains(t.Op, "sh"):
		a, b := x.Equals(z.small(1)), z.of[k].Equals(z.small(1))
		return map[string]*Term{"bvand": a.And(b), "bvor": a.Or(b), "bvxor": a.Equals(b).Not()}[t.Op].Choose(z.small(1), z.small(0))
	case !k.isConst:
		return nil
	case t.Op == "bvshl":
		return z.field(x, 0, width-n, width).With("*", z.power(n))
	case t.Op == "bvlshr":
		return z.field(x, n, width-n, width)
	case t.Op == "bvashr":
		quotient, _ := z.divide(z.signed(v), z.power(n))
		return z.unsigned(quotient, width)
	}
	common, low := z.small(0), k.value.TrailingZeros()
	if length := k.value.OnesCount(); low+length+k.value.LeadingZeros() < width {
		return nil
	} else if length > 0 {
		common = z.field(x, low, length, width).With("*", z.power(low))
	}
	either := x.With("+", z.of[k]).With("-", common)
	return map[string]*Term{"bvand": common, "bvor": either, "bvxor": either.With("-", common)}[t.Op]
}
