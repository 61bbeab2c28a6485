package rules

import (
	"fmt"
	"slices"

	"github.com/gollc/gollc/internal/ir"
)

// typePattern finds which terms of the pattern must have the same type, and binds its names.
func (r *Rule) typePattern() {
	r.boolean = &Type{Kind: Bool}
	r.inferPattern(r.Pattern)
	r.boolean = r.boolean.find()
	r.Pattern.Walk(func(t *Term) {
		if t.Type = t.Type.find(); !slices.Contains(r.Types, t.Type) {
			r.Types = append(r.Types, t.Type)
			t.Type.index = len(r.Types)
		}
	})
	for i, pair := range r.Casts {
		r.Casts[i] = [2]*Type{pair[0].find(), pair[1].find()}
	}
	r.Pattern.Walk(func(t *Term) {
		if t.isConstant() {
			r.typeConstant(t, t.Type)
		}
	})
}

func (r *Rule) inferPattern(t *Term) *Type {
	t.Type = &Type{}
	if t.Name != "" {
		r.mentions[t.Name]++
		if first := r.bound[t.Name]; first == nil {
			r.bound[t.Name] = t
		} else if t.Form == Operation || first.Form == Operation {
			failf("%s is bound twice", t.Name)
		} else {
			unify(first.Type, t.Type)
		}
	}
	if t.Form != Operation {
		return t.Type
	}
	if t.inherits || t.Op == ir.FirstTargetOp {
		failf("only a result can take the same flags, or have a target's opcode")
	}
	if t.hasAux() {
		r.bindAux(t)
	}
	operand := &Type{Kind: t.operation.kind}
	for i, arg := range t.Args {
		if i == 0 && t.operation.shape == selection {
			unify(r.inferPattern(arg), r.boolean)
		} else {
			unify(r.inferPattern(arg), operand)
		}
	}
	switch t.operation.shape {
	case comparison:
		unify(t.Type, r.boolean)
	case conversion:
		unify(t.Type, &Type{Kind: Float})
	case widening, narrowing:
		unify(t.Type, &Type{Kind: t.operation.kind})
		r.Casts = append(r.Casts, castOrder(t, operand, t.Type))
	default:
		unify(t.Type, operand)
	}
	return t.Type
}

// castOrder returns the types of a cast, the narrower first.
func castOrder(cast *Term, from, to *Type) [2]*Type {
	if cast.operation.shape == narrowing {
		return [2]*Type{to, from}
	}
	return [2]*Type{from, to}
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
func (r *Rule) require(format string, args ...any) {
	if test := fmt.Sprintf(format, args...); !slices.Contains(r.typeTests, test) {
		r.typeTests = append(r.typeTests, test)
	}
}

func (r *Rule) requireKind(t *Type, kind Kind) {
	if narrowerKind(t.Kind, kind) == t.Kind {
		return
	}
	switch kind {
	case IntOrPointer:
		r.require("(%s.IsInt() || %[1]s.IsPtr())", t.goName())
	case Int:
		r.require("%s.IsInt()", t.goName())
	case Float:
		r.require("%s.IsFloat()", t.goName())
	}
}

// requireWord demands that the lanes of t fit the 64 bits in which rules compute.
func (r *Rule) requireWord(t *Type) {
	if t.Kind != Bool {
		r.require("%s.Bits() <= 64", t.goName())
	}
}

func (r *Rule) requireEqual(a, b *Type) {
	if a != b {
		narrowerKind(a.Kind, b.Kind)
		r.require("%s == %s", a.goName(), b.goName())
	}
}

// typeConstant gives a constant its type and its Go expression.
func (r *Rule) typeConstant(t *Term, typ *Type) {
	t.Type = typ
	switch {
	case t.Form == FloatLiteral:
		r.requireKind(typ, Float)
		t.code = fmt.Sprintf("rewrite.FloatBits(%s, %#x)", typ.goName(), t.Bits)
	case t.Form == Literal && t.Bits <= 1:
		// These mean the same at any width, and 0 is also the null pointer.
		r.requireKind(typ, IntOrPointer+Kind(t.Bits))
		t.code = fmt.Sprint(t.Bits)
		return
	case t.Form == Literal && t.Bits == ^uint64(0):
		t.code = typ.goName() + ".Mask()"
	case t.Form == Literal:
		t.code = fmt.Sprintf("%#x&%s.Mask()", t.Bits, typ.goName())
	case t.Form == Constant:
		t.code = t.Name
	default:
		t.code = r.compile(t.syntax, sortNumber).code
	}
	if t.Form != FloatLiteral {
		r.requireKind(typ, Int)
	}
	r.requireWord(typ)
}

// naturalType returns the type that a term of the result has whatever its context, or nil.
func (r *Rule) naturalType(t *Term) *Type {
	switch {
	case t.Form == Variable:
		return r.value(t.Name).Type
	case t.Form != Operation:
		return nil
	}
	switch t.operation.shape {
	case comparison:
		return r.boolean
	case selection:
		return r.commonType(t.Args[1:])
	case uniform, inRegister:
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

// typeResult makes sure that a term of the result can be built with the given type.
func (r *Rule) typeResult(t *Term, typ *Type) {
	t.Type = typ
	switch t.Form {
	case Variable:
		r.requireEqual(r.value(t.Name).Type, typ)
		return
	case Constant:
		r.lookUp(t.Name)
		fallthrough
	case Literal, FloatLiteral, Computed:
		r.typeConstant(t, typ)
		return
	}
	if t.once || t.Name != "" {
		failf("only a pattern can name an operation or limit its uses")
	}
	operand, legalAt := typ, typ
	switch shape := t.operation.shape; shape {
	case comparison, conversion, widening, narrowing:
		if operand = r.commonType(t.Args); operand == nil {
			failf("cannot infer the type of the operands of %s", t.Op)
		}
		switch shape {
		case comparison:
			r.requireEqual(typ, r.boolean)
			t.code, legalAt = r.compilePred(t.Op, t.syntax), operand
		case conversion:
			r.requireKind(typ, Float)
		default:
			r.requireKind(typ, t.operation.kind)
			order := castOrder(t, operand, typ)
			r.require("%s.Bits() < %s.Bits()", order[0].goName(), order[1].goName())
		}
	case inRegister:
		t.code = r.compile(t.syntax, sortNumber).code
	}
	r.requireKind(operand, t.operation.kind)
	r.valueTests = append(r.valueTests, fmt.Sprintf("e.Legal(%s, %s)", t.goOp(), legalAt.goName()))
	for i, arg := range t.Args {
		if i == 0 && t.Op == ir.OpSelect {
			r.typeResult(arg, r.boolean)
		} else {
			r.typeResult(arg, operand)
		}
	}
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
