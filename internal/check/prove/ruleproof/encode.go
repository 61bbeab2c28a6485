package ruleproof

import (
	"fmt"
	"math/bits"
	"slices"

	"github.com/gollc/gollc/internal/analysis"
	"github.com/gollc/gollc/internal/check/prove"
	"github.com/gollc/gollc/internal/check/smt"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/rewrite"
	"github.com/gollc/gollc/internal/rewrite/match"
	"github.com/gollc/gollc/internal/rewrite/rules"
)

// encoder turns an instance into formulas.
type encoder struct {
	Instance
	*smt.Builder
	rule          *rules.Rule
	before, after *prove.Side
	lanes         map[*prove.Side]map[*rules.Term]prove.Lane
	given, valid  *smt.Term // what holds of the inputs; that the result is well formed
	observed      map[*rules.Term]ir.Flags
}

func newEncoder(in Instance, before, after *prove.Side) *encoder {
	e := &encoder{Instance: in, Builder: before.Builder, rule: in.Rule.Meant, before: before, after: after, given: before.Bool(true), valid: before.Bool(true)}
	e.lanes = map[*prove.Side]map[*rules.Term]prove.Lane{before: {}, after: {}}
	// A flag that the pattern does not require only adds poison to it, unless something can see the flag.
	e.observed = map[*rules.Term]ir.Flags{}
	e.rule.Result.Walk(func(result *rules.Term) {
		for _, t := range e.rule.Terms {
			e.observed[t] |= result.Keeps
			if t.Reused || result.Inherits && t == e.rule.Pattern {
				e.observed[t] = ^ir.Flags(0)
			}
			if t.Analysed {
				t.Walk(func(below *rules.Term) { e.observed[below] = ^ir.Flags(0) })
			}
		}
	})
	return e
}

func (e *encoder) claim() prove.Claim {
	conditions := e.conditions()
	holds := prove.Allows(e.typeOf(e.rule.Pattern.Type), e.lane(e.before, e.rule.Pattern), e.lane(e.after, e.rule.Result))
	return prove.Claim{Given: conditions.And(e.given), Holds: holds.And(e.valid), Cases: e.cases()}
}

// cases lists the constants that must be powers of two, the amounts of shifts, and the predicates.
func (e *encoder) cases() (all []prove.Cases) {
	add := func(t *rules.Term, value func(i int) uint64) {
		c := prove.Cases{Variable: e.lane(e.after, t).Bits}
		for i := range c.Variable.Width {
			c.Values = append(c.Values, e.Number(c.Variable.Width, value(i)))
		}
		if c.Variable.IsVariable() {
			all = append(all, c)
		}
	}
	for _, x := range e.rule.Conditions {
		if x.Word == match.Equal && x.Args[0].Word == match.OnesCount {
			if counted := x.Args[0].Args[0]; counted.Word == match.Lane {
				add(counted.Term, func(i int) uint64 { return 1 << i })
			} else if counted.Word == match.Sub && counted.Args[1].Word == match.Lane {
				add(counted.Args[1].Term, func(i int) uint64 { return -(1 << i) })
			}
		}
	}
	for _, x := range e.rule.Conditions {
		if x.Word == match.OneBitAtMost {
			add(x.Args[0].Term, func(i int) uint64 { return 1 << i })
		}
	}
	for _, t := range e.rule.Terms {
		if t.Op.IsShift() || t.Op == ir.OpFShl || t.Op == ir.OpFShr {
			add(t.Args[len(t.Args)-1], func(i int) uint64 { return uint64(i) })
		}
	}
	if root := e.rule.Pattern; root.Op == ir.OpICmp && root.AuxName != "" {
		c := prove.Cases{Variable: e.Unknown(smt.BitVector(8), root.AuxName)}
		for _, p := range rules.Preds(root.Op) {
			c.Values = append(c.Values, e.Number(8, uint64(p)))
		}
		all = append(all, c)
	}
	return all
}

func (e *encoder) conditions() *smt.Term {
	all := e.Bool(true)
	for _, x := range e.rule.Conditions {
		if all = all.And(e.truth(x)); all.IsFalse() {
			break
		}
	}
	return all
}

// position is -1 for a term of the result.
func (e *encoder) position(t *rules.Term) int { return slices.Index(e.rule.Terms, t) }

func (e *encoder) flagsOf(t *rules.Term) ir.Flags { return rewrite.FlagsOf(t.Op, e.typeOf(t.Type)) }

func (e *encoder) has(t *rules.Term, flag ir.Flags) *smt.Term {
	switch {
	case e.flagsOf(t)&flag == 0 || t.Flags.Has(flag):
		return e.Bool(e.flagsOf(t)&flag != 0)
	case e.position(t) >= 0:
		return e.Bool(e.observed[t].Has(flag)).And(e.Unknown(smt.Bool, fmt.Sprint("flag ", flag, " of ", e.position(t))))
	}
	inAll, inSome := e.Bool(t.Keeps.Has(flag)), e.Bool(false)
	for _, source := range e.rule.Terms {
		if source.Form == rules.Operation && e.flagsOf(source)&flag != 0 {
			inAll, inSome = inAll.And(e.has(source, flag)), e.Bool(true)
		}
	}
	return inAll.And(inSome).Or(e.Bool(t.Inherits).And(e.has(e.rule.Pattern, flag)))
}

// aux returns the predicate or the number of bits of an operation.
func (e *encoder) aux(t *rules.Term) *smt.Term {
	var x *smt.Term
	switch {
	case t.Expr != nil:
		x = e.number(t.Expr).Resize(64, false)
	case t.AuxName != "":
		x = e.Unknown(smt.BitVector(8), t.AuxName)
	default:
		return e.Number(8, t.Aux)
	}
	valid := x.Is(0).Not().And(x.Less(x.Number(int64(e.typeOf(t.Type).Bits())), false))
	if t.Op != ir.OpSExtInReg {
		valid = e.Bool(false)
		for _, p := range rules.Preds(t.Op) {
			valid = valid.Or(x.Is(int64(p)))
		}
	}
	if t.Expr != nil {
		e.valid = e.valid.And(valid)
	} else {
		e.given = e.given.And(valid)
	}
	return x.Field(0, 8)
}

// opcode is OpInvalid for a change of width that is not needed.
func (e *encoder) opcode(t *rules.Term) ir.Op {
	switch from, to := e.typeOf(t.Args[0].Type).Bits(), e.typeOf(t.Type).Bits(); {
	case t.Resizes && from == to:
		return ir.OpInvalid
	case t.Resizes && from > to:
		return ir.OpTrunc
	}
	return t.Op
}

func (e *encoder) lane(side *prove.Side, t *rules.Term) prove.Lane {
	if t.Bound != nil {
		return e.lane(side, t.Bound)
	}
	x, ok := e.lanes[side][t]
	if ok {
		return x
	}
	typ := e.typeOf(t.Type)
	x = prove.Lane{Bits: e.Unknown(smt.BitVector(typ.Bits()), fmt.Sprint(t.Name, e.position(t))), Poison: e.Bool(false)}
	switch t.Form {
	case rules.Variable:
		x.Poison = e.Bool(!e.Rule.InDAG).And(e.Unknown(smt.Bool, t.Name+" is poison"))
	case rules.Literal:
		x.Bits = x.Bits.Number(int64(t.Value))
	case rules.FloatLiteral:
		format, _ := analysis.FloatFormat(typ)
		x.Bits = e.Bits(format.FromFloat64(t.Value))
	case rules.Computed:
		if e.position(t) < 0 {
			x.Bits = e.number(t.Expr).Resize(typ.Bits(), false)
		}
	case rules.Operation:
		var args []prove.Lane
		for _, arg := range t.Args {
			args = append(args, e.lane(side, arg))
		}
		has := func(flag ir.Flags) *smt.Term { return e.has(t, flag) }
		x = args[0]
		if t.Op == ir.OpBSwap && typ.Bits()%16 != 0 {
			e.valid = e.Bool(false)
		} else if op := e.opcode(t); op != ir.OpInvalid {
			x = side.Compute(prove.Operation{Op: op, From: e.typeOf(t.Args[len(args)-1].Type), To: typ, Has: has, Aux: e.aux(t)}, args...)
		}
	}
	e.lanes[side][t] = x
	return x
}

func (e *encoder) truth(x *rules.Expr) *smt.Term { return e.number(x).Is(0).Not() }

// number encodes an expression in as few bits as hold it.
func (e *encoder) number(x *rules.Expr) *smt.Term {
	t := e.typeOf(x.Type)
	constant := func(n uint64) *smt.Term { return e.Number(max(bits.Len64(n), 1), n) }
	typed := func(i int) *smt.Term { return e.number(x.Args[i]).Resize(t.Bits(), false) }
	alike := func(first int) (a, b *smt.Term) {
		a, b = e.number(x.Args[first]), e.number(x.Args[first+1])
		return a.Resize(max(a.Width, b.Width), false), b.Resize(max(a.Width, b.Width), false)
	}
	switch x.Word {
	case match.Literal:
		return constant(x.Value)
	case match.Lane:
		return e.lane(e.after, x.Term).Bits
	case match.Aux:
		return e.aux(x.Term)
	case match.TypeOf:
		return constant(uint64(t))
	case match.Width:
		return constant(uint64(t.Bits()))
	case match.Ones:
		return constant(t.Mask())
	case match.SignBit:
		return constant(rewrite.SignBit(t))
	case match.IsInt, match.IsFloat, match.IsPointer:
		return e.Bool(x.Word == match.IsInt && t.IsInt() || x.Word == match.IsFloat && t.IsFloat()).AsBit()
	case match.Not:
		return e.truth(x.Args[0]).Not().AsBit()
	case match.Both:
		return e.truth(x.Args[0]).And(e.truth(x.Args[1])).AsBit()
	case match.Either:
		return e.truth(x.Args[0]).Or(e.truth(x.Args[1])).AsBit()
	case match.If:
		return e.truth(x.Args[0]).Choose(alike(1))
	case match.Extend:
		return typed(0).Resize(64, true)
	case match.TrailingZeros:
		a, count := e.number(x.Args[0]), e.Number(7, 64)
		return a.Is(0).Choose(count, prove.CountZeros(a, false, count))
	case match.Length:
		a := e.number(x.Args[0])
		return e.Number(7, uint64(a.Width)).With("bvsub", prove.CountZeros(a, true, e.Number(7, 0)))
	case match.OnesCount:
		return prove.OnesCount(e.number(x.Args[0]))
	case match.Inverse:
		p := typed(0)
		return p.With("bvxor", p.Bit(4).Choose(p.Number(7), p.Number(15)))
	case match.Swapped:
		p := typed(0)
		return p.With("bvxor", p.Bit(1).Equals(p.Bit(2)).Choose(p.Number(0), p.Number(6)))
	case match.Add, match.Sub, match.Mul, match.And, match.Or, match.Xor:
		return typed(0).With(operators[x.Word], typed(1))
	case match.SignedDiv, match.SignedRem:
		return typed(1).Is(0).Choose(typed(1), typed(0).With(operators[x.Word], typed(1)))
	case match.Div, match.Rem:
		a, b := alike(0)
		return b.Is(0).Choose(b, a.With(operators[x.Word], b))
	case match.Shl, match.SignedShr:
		return shifted(operators[x.Word], typed(0), e.number(x.Args[1]))
	case match.Shr:
		return shifted("bvlshr", e.number(x.Args[0]), e.number(x.Args[1]))
	case match.Equal:
		if x.Args[0].Word == match.OnesCount && x.Args[1].Word == match.Literal && x.Args[1].Value == 1 {
			return isPowerOfTwo(e.number(x.Args[0].Args[0])).AsBit()
		}
		a, b := alike(0)
		return a.Equals(b).AsBit()
	case match.Less:
		a, b := alike(0)
		return a.Less(b, false).AsBit()
	case match.SignedLess:
		return typed(0).Less(typed(1), true).AsBit()
	case match.MulFits, match.SignedMulFits:
		return prove.Overflows(ir.OpMul, x.Word == match.SignedMulFits, typed(0), typed(1)).Not().AsBit()
	case match.Holds:
		return prove.Holds(e.number(x.Args[0]).Resize(8, false), typed(1), typed(2)).AsBit()
	}
	return e.analysis(x)
}

var operators = map[match.Word]string{
	match.Add: "bvadd", match.Sub: "bvsub", match.Mul: "bvmul", match.And: "bvand", match.Or: "bvor", match.Xor: "bvxor", match.Div: "bvudiv",
	match.Rem: "bvurem", match.SignedDiv: "bvsdiv", match.SignedRem: "bvsrem", match.Shl: "bvshl", match.SignedShr: "bvashr",
}

// isPowerOfTwo lists the powers, which is easier for the solver than counting bits.
func isPowerOfTwo(x *smt.Term) *smt.Term {
	some := x.Is(1)
	for i := range x.Width {
		some = some.Or(x.Is(1 << i))
	}
	return some
}

// shifted shifts x by an amount of any width.
func shifted(operator string, x, amount *smt.Term) *smt.Term {
	if amount.Width > x.Width {
		amount = amount.Field(x.Width, amount.Width-x.Width).Is(0).Choose(amount.Field(0, x.Width), x.Number(-1))
	}
	return x.With(operator, amount.Resize(x.Width, false))
}

// analysis returns an unknown answer, of which it is given only that it is true unless the value is poison.
func (e *encoder) analysis(x *rules.Expr) *smt.Term {
	subject := x.Args[len(x.Args)-1].Term
	v := e.lane(e.after, subject)
	answer := func(width int, about ...*smt.Term) *smt.Term {
		return e.Unknown(smt.BitVector(width), fmt.Sprint("analysis ", x.Word, " of ", e.Apply(smt.Bool, "key", append(about, v.Bits)...).ID()))
	}
	var result, holds *smt.Term
	result = answer(v.Bits.Width)
	switch x.Word {
	case match.ZeroBits:
		holds = v.Bits.With("bvand", result).Is(0)
	case match.OneBits:
		holds = v.Bits.With("bvand", result).Equals(result)
	case match.UnsignedMin, match.SignedMin:
		holds = v.Bits.Less(result, x.Word == match.SignedMin).Not()
	case match.UnsignedMax, match.SignedMax:
		holds = result.Less(v.Bits, x.Word == match.SignedMax).Not()
	case match.SignBits:
		result = answer(7)
		spare := result.With("bvsub", result.Number(1))
		e.given = e.given.And(spare.Less(spare.Number(int64(v.Bits.Width)), false))
		holds = shifted("bvashr", shifted("bvshl", v.Bits, spare), spare).Equals(v.Bits)
	case match.Classes:
		result = answer(8)
		holds = prove.HasClass(e.typeOf(subject.Type), v.Bits, result)
	case match.NonZero:
		result = answer(1)
		holds = result.Is(0).Or(v.Bits.Is(0).Not())
	case match.OneBitAtMost:
		result = answer(1)
		holds = result.Is(0).Or(v.Bits.With("bvand", v.Bits.With("bvadd", v.Bits.Number(-1))).Is(0))
	case match.LowOnes:
		result = answer(1)
		holds = result.Is(0).Or(v.Bits.With("bvand", v.Bits.With("bvadd", v.Bits.Number(1))).Is(0))
	case match.Defined:
		result, holds = answer(1), e.Bool(true)
		e.given = e.given.And(result.Is(0).Or(v.Poison.Not()))
	case match.Always:
		p, left := e.number(x.Args[0]).Resize(8, false), e.lane(e.after, x.Args[1].Term)
		result = answer(1, p, left.Bits)
		holds = result.Is(0).Or(left.Poison, prove.Holds(p, left.Bits, v.Bits))
	}
	e.given = e.given.And(v.Poison.Or(holds))
	return result
}
