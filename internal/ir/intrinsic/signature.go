package intrinsic

import (
	"slices"

	"github.com/gollc/gollc/internal/ir"
)

// signature lists the patterns of an intrinsic's result and then of its parameters.
type signature []pattern

// pattern stands for a set of types.
type pattern uint8

const (
	// One type.
	void pattern = iota
	i1
	i8
	i16
	i32
	i64
	double
	ptr
	token
	metadata

	// An overloaded type, which shows in the intrinsic's name.
	anyInt // or a vector of integers
	anyFloat
	anyPtr
	anyVector
	anyPtrVector
	anyType

	// A type that follows from the overloaded ones.
	first
	second
	laneOfFirst
	maskOfFirst // its shape, in i1

	pair     // the result is a struct of the next two patterns
	variadic // any further arguments

	imm pattern = 1 << 7 // added to a pattern: the argument must be a number
)

var fixedTypes = [...]ir.Type{ir.Void, ir.I1, ir.I8, ir.I16, ir.I32, ir.I64, ir.Double, ir.Ptr, ir.Token, ir.Metadata}

func (p pattern) isOverloaded() bool { return p&^imm >= anyInt && p&^imm <= anyType }

func (s signature) isOverloaded() bool { return slices.ContainsFunc(s, pattern.isOverloaded) }

// params returns the patterns of the fixed parameters.
func (s signature) params() signature {
	if s[len(s)-1] == variadic {
		s = s[:len(s)-1]
	}
	if s[0] == pair {
		return s[3:]
	}
	return s[1:]
}

// IsImmediate reports whether the i-th argument must be a number.
func (in *Info) IsImmediate(i int) bool {
	params := in.signature.params()
	return i < len(params) && params[i]&imm != 0
}

// Match reports whether a function type fits the intrinsic, and appends the overloaded types.
func (in *Info) Match(types *ir.Types, function *ir.Composite, overloads []ir.Type) ([]ir.Type, bool) {
	s := in.signature
	if len(function.Fields) != len(s.params()) || function.Variadic != (s[len(s)-1] == variadic) {
		return nil, false
	}
	var room [12]ir.Type
	actual := append(room[:0], function.Elem)
	if s[0] == pair {
		if !function.Elem.IsComposite() {
			return nil, false
		}
		result := types.Get(function.Elem)
		if result.Form != ir.FormStruct || result.Packed || len(result.Fields) != 2 {
			return nil, false
		}
		s, actual = s[1:], append(room[:0], result.Fields...)
	}
	actual = append(actual, function.Fields...)
	for i, t := range actual {
		if s[i].isOverloaded() {
			overloads = append(overloads, t)
		}
	}
	for i, t := range actual {
		if !(s[i] &^ imm).matches(t, overloads) {
			return nil, false
		}
	}
	return overloads, true
}

func (p pattern) matches(t ir.Type, overloads []ir.Type) bool {
	switch p {
	case anyInt:
		return t.IsInt()
	case anyFloat:
		return t.IsFloat()
	case anyPtr:
		return t.IsPtr() && !t.IsVector()
	case anyVector:
		return t.IsVector()
	case anyPtrVector:
		return t.IsPtr() && t.IsVector()
	case anyType:
		return true
	case first, second:
		return t == overloads[p-first]
	case laneOfFirst:
		return t == overloads[0].Elem()
	case maskOfFirst:
		return !overloads[0].IsComposite() && t == overloads[0].WithElem(ir.I1)
	}
	return t == fixedTypes[p]
}
