package rules

import (
	"slices"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/rewrite/match"
)

// typePattern finds which terms of the pattern must have the same type, and binds its names.
func (r *Rule) typePattern() {
	r.boolean = &Type{Kind: Bool}
	r.inferPattern(r.Pattern)
	r.boolean = r.boolean.find()
	for _, t := range r.Terms {
		if t.Type = t.Type.find(); t.Type.term == nil {
			r.Types, t.Type.term = append(r.Types, t.Type), t
		}
	}
	for i, cast := range r.Casts {
		r.Casts[i] = Cast{cast.Narrow.find(), cast.Wide.find()}
	}
	for _, t := range r.Terms {
		if t.IsConstant() && t.Form != Constant {
			r.typeConstant(t, t.Type)
		}
		if t.Form == Computed {
			t.read = true
			wanted := &Expr{Word: match.Or, Args: []*Expr{literal(0), t.Expr}, Type: t.Type}
			if t.Expr.typ == t.Type {
				wanted = t.Expr
			}
			r.Conditions = append(r.Conditions, condition(match.Equal, &Expr{Word: match.Lane, Term: t}, wanted))
		}
		if t.Op == ir.OpBitcast {
			r.requireBitcast(t.Args[0].Type, t.Type)
		}
	}
}

func (r *Rule) inferPattern(t *Term) *Type {
	t.Type, t.index = &Type{}, len(r.Terms)
	r.Terms = append(r.Terms, t)
	if t.Name != "" {
		r.mentions[t.Name]++
		if t.Bound = r.bound[t.Name]; t.Bound == nil {
			r.bound[t.Name] = t
		} else if t.Form == Operation || t.Bound == r.Pattern || t.Bound.AuxName == t.Name {
			failf("%s is bound twice", t.Name)
		} else {
			unify(t.Bound.Type, t.Type)
		}
	}
	if t.Form == FloatLiteral {
		t.Type.Kind = Float
	}
	if t.Form != Operation {
		return t.Type
	}
	if t.Inherits || t.Keeps != 0 || t.Resizes || t.Op == ir.FirstTargetOp {
		failf("only a result can take flags over, resize, or have a target's opcode")
	}
	if t.HasAux() {
		r.bindAux(t)
	}
	operand := &Type{Kind: t.operation.from}
	for i, arg := range t.Args {
		if i == 0 && t.operation.shape == selection {
			unify(r.inferPattern(arg), r.boolean)
		} else {
			unify(r.inferPattern(arg), operand)
		}
	}
	switch shape := t.operation.shape; {
	case t.operation.to == Bool:
		unify(t.Type, r.boolean)
	case shape == conversion || shape == widening || shape == narrowing:
		unify(t.Type, &Type{Kind: t.operation.to})
		if shape != conversion {
			r.Casts = append(r.Casts, castOrder(t, operand, t.Type))
		}
	default:
		unify(t.Type, operand)
	}
	return t.Type
}

func castOrder(cast *Term, from, to *Type) Cast {
	if cast.operation.shape == narrowing {
		return Cast{Narrow: to, Wide: from}
	}
	return Cast{Narrow: from, Wide: to}
}

func unify(a, b *Type) {
	if a, b = a.find(), b.find(); a != b {
		a.Kind, b.merged = narrowerKind(a.Kind, b.Kind), a
	}
}

func narrowerKind(a, b Kind) Kind {
	if (a == Float) != (b == Float) && min(a, b) != Any {
		failf("a value is used both as an integer and as a float")
	}
	return max(a, b)
}

// require adds a test on types, once.
func (r *Rule) require(test *Expr) {
	var same func(x, y *Expr) bool
	same = func(x, y *Expr) bool {
		return x.Word == y.Word && x.Type == y.Type && x.Value == y.Value && slices.EqualFunc(x.Args, y.Args, same)
	}
	if !slices.ContainsFunc(r.typeTests, func(x *Expr) bool { return same(x, test) }) {
		r.typeTests = append(r.typeTests, test)
	}
}

func (r *Rule) requireKind(t *Type, kind Kind) {
	if narrowerKind(t.Kind, kind) == t.Kind {
		return
	}
	switch kind {
	case IntOrPointer:
		r.require(condition(match.Either, ofType(match.IsInt, t), ofType(match.IsPointer, t)))
	case Int:
		r.require(ofType(match.IsInt, t))
	case Bool:
		r.requireEqual(t, r.boolean)
	case Float:
		r.require(ofType(match.IsFloat, t))
	}
}

// requireWord demands that the lanes of t fit the 64 bits in which rules compute.
func (r *Rule) requireWord(t *Type) {
	if t.Kind != Float && !slices.ContainsFunc(r.typeTests, func(x *Expr) bool { return x.Word == match.IsFloat && x.Type == t }) {
		r.requireKind(t, Int)
	}
	if t.Kind != Bool {
		r.require(condition(match.Less, ofType(match.Width, t), literal(65)))
	}
}

func (r *Rule) requireEqual(a, b *Type) {
	if a != b {
		narrowerKind(a.Kind, b.Kind)
		r.require(condition(match.Equal, ofType(match.TypeOf, a), ofType(match.TypeOf, b)))
	}
}

// requireBitcast allows only an integer and a float of one width.
func (r *Rule) requireBitcast(from, to *Type) {
	integer, float := from, to
	if from.Kind == Float || to.Kind != Float && to.Kind != Any {
		integer, float = to, from
	}
	r.requireKind(integer, Int)
	r.requireKind(float, Float)
	r.requireWord(integer)
	r.require(condition(match.Equal, ofType(match.Width, from), ofType(match.Width, to)))
}

// typeConstant gives a constant its type and its expression.
func (r *Rule) typeConstant(t *Term, typ *Type) {
	t.Type = typ
	switch {
	case t.Form == FloatLiteral:
		r.requireKind(typ, Float)
	case t.Form == Literal && t.Value == 0: // also the null pointer
		r.requireKind(typ, IntOrPointer)
	case t.Form == Literal:
		r.requireKind(typ, Int)
	default:
		t.Expr = r.compileNumber(t.syntax)
		r.requireWord(typ)
	}
}

// naturalType returns the type that a term of the result has whatever its context, or nil.
func (r *Rule) naturalType(t *Term) *Type {
	switch {
	case t.Form == Variable && r.bound[t.Name] != nil:
		return r.value(t.Name).Type
	case t.Form != Operation:
		return nil
	case t.operation.to == Bool:
		return r.boolean
	case t.operation.shape == selection:
		return r.commonType(t.Args[1:])
	case t.operation.shape == uniform || t.operation.shape == inRegister:
		return r.commonType(t.Args)
	}
	return nil
}

func (r *Rule) commonType(terms []*Term) *Type {
	for _, t := range terms {
		if typ := r.naturalType(t); typ != nil {
			return typ
		}
	}
	return nil
}

// operandType is like commonType, but lets a constant of the pattern decide if nothing else does.
func (r *Rule) operandType(t *Term) *Type {
	typ := r.commonType(t.Args)
	t.Walk(func(arg *Term) {
		if typ == nil && arg.Form == Constant {
			typ = r.lookUp(arg.Name).Type
		}
	})
	if typ == nil {
		failf("cannot infer the type of the operands of %s", t.Op)
	}
	return typ
}

// typeResult makes sure that a term of the result can be built with the given type.
func (r *Rule) typeResult(t *Term, typ *Type) {
	t.Type = typ
	switch {
	case t.Form == Variable || t.Form == Constant && r.lookUp(t.Name).Type == typ:
		t.Bound = r.value(t.Name)
		t.Bound.Walk(func(below *Term) { below.Reused = true })
		r.requireEqual(t.Bound.Type, typ)
		return
	case t.Form == Constant:
		t.Form, t.syntax = Computed, parseExpr(t.Name)
		fallthrough
	case t.Form != Operation:
		r.typeConstant(t, typ)
		return
	case t.once || t.shared:
		failf("only a pattern can limit the uses of an operation")
	}
	operand := r.typeOperation(t)
	r.requireKind(operand, t.operation.from)
	for i, arg := range t.Args {
		if i == 0 && t.Op == ir.OpSelect {
			r.typeResult(arg, r.boolean)
		} else {
			r.typeResult(arg, operand)
		}
	}
	if t.Name != "" {
		if r.bound[t.Name] != nil {
			failf("%s is bound twice", t.Name)
		}
		r.bound[t.Name] = t
	}
}

// typeOperation returns the type of the operands of an operation of the result.
func (r *Rule) typeOperation(t *Term) *Type {
	switch t.operation.shape {
	case uniform, selection:
		return t.Type
	case inRegister:
		t.Expr = r.compileNumber(t.syntax)
		return t.Type
	}
	operand := r.operandType(t)
	r.requireKind(t.Type, t.operation.to)
	switch {
	case t.operation.shape == comparison:
		t.Expr = r.compilePred(t.Op, t.syntax)
	case t.Op == ir.OpBitcast:
		r.requireBitcast(operand, t.Type)
	case t.Op == ir.OpSCmp || t.Op == ir.OpUCmp:
		r.require(condition(match.Less, literal(1), ofType(match.Width, t.Type)))
	case t.operation.shape != conversion && !t.Resizes:
		order := castOrder(t, operand, t.Type)
		r.require(condition(match.Less, ofType(match.Width, order.Narrow), ofType(match.Width, order.Wide)))
	}
	return operand
}

func (r *Rule) lookUp(name string) *Term {
	t := r.bound[name]
	if t == nil {
		failf("the pattern does not bind %s", name)
	}
	return t
}

func (r *Rule) value(name string) *Term {
	t := r.lookUp(name)
	if t.AuxName == name {
		failf("%s is not a value", name)
	}
	return t
}
