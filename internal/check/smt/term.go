// Package smt builds formulas in SMT-LIB and has the program z3 decide them.
//
// Equal terms are one *Term, and operations on constants fold, so the parts that two functions have
// in common cost the solver nothing.
package smt

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gollc/gollc/internal/apint"
)

// Sort is the spelling of a sort.
type Sort string

// The sorts without parameters.
const (
	Bool Sort = "Bool"
	Real Sort = "Real"
	Int  Sort = "Int"
)

// BitVector returns the sort of integers of a width.
func BitVector(width int) Sort { return Sort("(_ BitVec " + strconv.Itoa(width) + ")") }

// Term is a formula or a value.
type Term struct {
	Op    string // an operator, a declared name or a literal
	Args  []*Term
	Sort  Sort
	Width int // of a bit-vector; otherwise 0

	builder  *Builder
	id       int
	declared bool
	bound    []*Term // the variables of a forall
	isConst  bool
	value    apint.Int
}

// Builder makes the terms of one problem. Its zero value is ready.
type Builder struct{ terms map[string]*Term }

// Apply returns an operator applied to arguments, as it is.
func (b *Builder) Apply(sort Sort, op string, args ...*Term) *Term {
	key := []byte(op)
	for _, arg := range args {
		key = strconv.AppendInt(append(key, ' '), int64(arg.id), 36)
	}
	t := b.terms[string(key)]
	if t == nil {
		t = &Term{Op: op, Args: slices.Clone(args), Sort: sort, builder: b, id: len(b.terms)}
		if digits, ok := strings.CutPrefix(string(sort), "(_ BitVec "); ok {
			t.Width, _ = strconv.Atoi(strings.TrimSuffix(digits, ")"))
		}
		if b.terms == nil {
			b.terms = map[string]*Term{}
		}
		b.terms[string(key)] = t
	}
	return t
}

// Unknown returns a variable or, given arguments, the result of a function about which nothing is known.
func (b *Builder) Unknown(sort Sort, name string, args ...*Term) *Term {
	for _, arg := range args {
		name += " " + string(arg.Sort)
	}
	return b.Declared(sort, "|"+strings.Map(quotable, name+" "+string(sort))+"|", args...)
}

// Declared is like Unknown for a name that is some term's Op.
func (b *Builder) Declared(sort Sort, op string, args ...*Term) *Term {
	t := b.Apply(sort, op, args...)
	t.declared = true
	return t
}

func quotable(r rune) rune {
	if r == '|' || r == '\\' || r < ' ' || r > '~' {
		return '?'
	}
	return r
}

// Bool returns true or false.
func (b *Builder) Bool(x bool) *Term { return b.Apply(Bool, strconv.FormatBool(x)) }

// Bits returns a constant.
func (b *Builder) Bits(x apint.Int) *Term {
	t := b.Apply(BitVector(x.Width()), fmt.Sprintf("(_ bv%v %d)", x.Big(), x.Width()))
	t.isConst, t.value = true, x
	return t
}

// Number returns a constant, cut to its width.
func (b *Builder) Number(width int, x uint64) *Term { return b.Bits(apint.New(width, x)) }

// Number returns a constant of t's width.
func (t *Term) Number(x int64) *Term { return t.builder.Bits(apint.NewSigned(t.Width, x)) }

// Const returns the value of a constant bit-vector.
func (t *Term) Const() (apint.Int, bool) { return t.value, t.isConst }

// IsTrue reports whether t is plainly true.
func (t *Term) IsTrue() bool { return t.Op == "true" }

// IsFalse reports whether t is plainly false.
func (t *Term) IsFalse() bool { return t.Op == "false" }

// Not negates a formula.
func (t *Term) Not() *Term {
	switch {
	case t.Op == "not":
		return t.Args[0]
	case t.IsTrue() || t.IsFalse():
		return t.builder.Bool(t.IsFalse())
	}
	return t.builder.Apply(Bool, "not", t)
}

// And joins formulas.
func (t *Term) And(others ...*Term) *Term {
	for _, u := range others {
		switch {
		case t.IsFalse() || u.IsTrue() || t == u:
		case t.IsTrue() || u.IsFalse():
			t = u
		case t == u.Not():
			t = t.builder.Bool(false)
		default:
			t = t.builder.Apply(Bool, "and", t, u)
		}
	}
	return t
}

// Or joins formulas.
func (t *Term) Or(others ...*Term) *Term {
	for _, u := range others {
		t = t.Not().And(u.Not()).Not()
	}
	return t
}

// Implies returns the formula that u holds if t does.
func (t *Term) Implies(u *Term) *Term { return t.Not().Or(u) }

// Choose returns then where the formula t holds, and otherwise elsewhere.
func (t *Term) Choose(then, otherwise *Term) *Term {
	switch {
	case t.IsTrue() || then == otherwise:
		return then
	case t.IsFalse():
		return otherwise
	case t.Op == "not":
		return t.Args[0].Choose(otherwise, then)
	case then.IsFalse() || then.IsTrue() || otherwise.IsFalse() || otherwise.IsTrue():
		return t.And(then).Or(t.Not().And(otherwise))
	}
	return t.builder.Apply(then.Sort, "ite", t, then, otherwise)
}

// Equals compares two terms of one sort.
func (t *Term) Equals(u *Term) *Term {
	switch {
	case t == u || t.isConst && u.isConst:
		return t.builder.Bool(t == u)
	case u.IsTrue() || u.IsFalse():
		return u.Choose(t, t.Not())
	case u.isConst && t.Op == "ite" && t.Args[1].isConst && t.Args[2].isConst:
		return t.Args[0].Choose(t.Args[1].Equals(u), t.Args[2].Equals(u))
	case t.id > u.id:
		t, u = u, t
	}
	return t.builder.Apply(Bool, "=", t, u)
}

// Is compares a bit-vector with a number.
func (t *Term) Is(x int64) *Term { return t.Equals(t.Number(x)) }

// AsBit turns a formula into one bit.
func (t *Term) AsBit() *Term { return t.Choose(t.builder.Number(1, 1), t.builder.Number(1, 0)) }

var folds = map[string]func(x, y apint.Int) apint.Int{
	"bvadd": apint.Int.Add, "bvsub": apint.Int.Sub, "bvmul": apint.Int.Mul, "bvand": apint.Int.And, "bvor": apint.Int.Or, "bvxor": apint.Int.Xor,
	"bvshl":  func(x, y apint.Int) apint.Int { return x.Shl(y.Clamp(x.Width())) },
	"bvlshr": func(x, y apint.Int) apint.Int { return x.LShr(y.Clamp(x.Width())) },
}

// With applies a binary operator whose result is of t's sort.
func (t *Term) With(op string, u *Term) *Term {
	if fold := folds[op]; fold != nil && t.isConst && u.isConst {
		return t.builder.Bits(fold(t.value, u.value))
	}
	if (op == "bvadd" || op == "bvmul" || op == "bvand" || op == "bvor" || op == "bvxor") && t.id > u.id {
		t, u = u, t
	}
	return t.builder.Apply(t.Sort, op, t, u)
}

// Less compares two bit-vectors.
func (t *Term) Less(u *Term, signed bool) *Term {
	switch {
	case t.isConst && u.isConst:
		return t.builder.Bool(signed && t.value.CompareSigned(u.value) < 0 || !signed && t.value.Compare(u.value) < 0)
	case signed:
		return t.builder.Apply(Bool, "bvslt", t, u)
	}
	return t.builder.Apply(Bool, "bvult", t, u)
}

// Field returns width bits of t, from the bit low upwards.
func (t *Term) Field(low, width int) *Term {
	switch {
	case width == t.Width:
		return t
	case t.isConst:
		return t.builder.Bits(t.value.LShr(low).ZExt(width))
	case t.Op == "concat" && low+width <= t.Args[1].Width:
		return t.Args[1].Field(low, width)
	case t.Op == "concat" && low >= t.Args[1].Width:
		return t.Args[0].Field(low-t.Args[1].Width, width)
	}
	return t.builder.Apply(BitVector(width), fmt.Sprintf("(_ extract %d %d)", low+width-1, low), t)
}

// Bit returns the formula that a bit of t is set.
func (t *Term) Bit(i int) *Term { return t.Field(i, 1).Is(-1) }

// Sign returns the formula that the top bit of t is set.
func (t *Term) Sign() *Term { return t.Bit(t.Width - 1) }

// Above returns t followed by the bits of low.
func (t *Term) Above(low *Term) *Term {
	width := t.Width + low.Width
	if t.isConst && low.isConst {
		return t.builder.Bits(t.value.ZExt(width).Shl(low.Width).Or(low.value.ZExt(width)))
	}
	return t.builder.Apply(BitVector(width), "concat", t, low)
}

// Resize cuts or extends t.
func (t *Term) Resize(width int, signed bool) *Term {
	switch {
	case width <= t.Width:
		return t.Field(0, width)
	case !signed:
		return t.builder.Number(width-t.Width, 0).Above(t)
	case t.isConst:
		return t.builder.Bits(t.value.SExt(width))
	}
	return t.builder.Apply(BitVector(width), fmt.Sprintf("(_ sign_extend %d)", width-t.Width), t)
}

// ID tells the terms of one builder apart.
func (t *Term) ID() int { return t.id }

// Like returns a constant, cut to t's width.
func (t *Term) Like(x apint.Int) *Term { return t.builder.Bits(x.ZExt(t.Width)) }

// The operators of ProductFits, which printing spells out.
const (
	productFits       = "product fits"
	signedProductFits = "signed product fits"
)

// ProductFits returns the formula that t * u does not wrap.
func (t *Term) ProductFits(u *Term, signed bool) *Term {
	if t.id > u.id {
		t, u = u, t
	}
	if signed {
		return t.builder.Apply(Bool, signedProductFits, t, u)
	}
	return t.builder.Apply(Bool, productFits, t, u)
}

// spelt returns t with an operator that SMT-LIB has.
func (t *Term) spelt() *Term {
	if t.Op != productFits && t.Op != signedProductFits {
		return t
	}
	x, y, signed := t.Args[0], t.Args[1], t.Op == signedProductFits
	product := x.Resize(2*x.Width, signed).With("bvmul", y.Resize(2*x.Width, signed))
	return product.Equals(product.Field(0, x.Width).Resize(2*x.Width, signed))
}

// Unknown is like [Builder.Unknown] for t's sort.
func (t *Term) Unknown(name string, args ...*Term) *Term {
	return t.builder.Unknown(t.Sort, name, args...)
}
