package jit

import (
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/ir/printer"
)

// maxParams is as many as purego passes on both CPUs, whatever their types.
const maxParams = 24

// scalar is the type of a parameter or a result, and how it is widened.
type scalar struct {
	ir.Type
	extension ir.Attr
}

// signature is a function's type, in a form that outlives its module's IR.
type signature struct {
	result  scalar
	params  []scalar
	refusal error // why no Go function fits
}

// direction says which side makes a call.
type direction bool

const (
	goCalls    direction = true
	goIsCalled direction = false
)

func signatureOf(m *ir.Module, g *ir.Global) *signature {
	const placed = ir.AttrByVal | ir.AttrByRef | ir.AttrSRet | ir.AttrInReg | ir.AttrInAlloca | ir.AttrPreallocated |
		ir.AttrNest | ir.AttrSwiftSelf | ir.AttrSwiftAsync | ir.AttrSwiftError
	s, function := &signature{}, m.Types.Get(g.Type)
	convert := func(t ir.Type, attrs *ir.ParamAttrs) scalar {
		value := scalar{Type: t}
		if t.IsInt() && t.Bits() < 32 {
			value.extension = attrs.Attr & (ir.AttrZeroExt | ir.AttrSignExt)
		}
		if attrs.Attr&placed != 0 {
			s.refusal = errors.New("an attribute such as byval or sret says how a value is passed; use a plain pointer")
		} else if t != ir.Void && value.goTypes() == "" {
			s.refusal = fmt.Errorf("no Go type stands for %s%s; pass a pointer to it", printer.BriefType(m, t), value.suffix())
		}
		return value
	}
	s.result = convert(function.Elem, &g.Result)
	for i, t := range function.Fields {
		s.params = append(s.params, convert(t, &g.Params[i]))
	}
	switch {
	case function.Variadic:
		s.refusal = errors.New("it is variadic; wrap it in a function with fixed parameters")
	case g.Conv != ir.ConvC:
		s.refusal = fmt.Errorf("it is %s; use the C convention", g.Conv)
	}
	return s
}

func (v scalar) suffix() string {
	switch v.extension {
	case ir.AttrZeroExt:
		return " zeroext"
	case ir.AttrSignExt:
		return " signext"
	}
	return ""
}

// String needs no module, since it is used only on types that Go has.
func (v scalar) String() string { return printer.BriefType(nil, v.Type) + v.suffix() }

// kinds returns the kinds of Go type that hold a value as it is.
func (v scalar) kinds() []reflect.Kind {
	var signed, unsigned reflect.Kind
	switch v.Type {
	case ir.I1:
		if v.extension == ir.AttrSignExt {
			return nil
		}
		return []reflect.Kind{reflect.Bool}
	case ir.I8:
		signed, unsigned = reflect.Int8, reflect.Uint8
	case ir.I16:
		signed, unsigned = reflect.Int16, reflect.Uint16
	case ir.I32:
		signed, unsigned = reflect.Int32, reflect.Uint32
	case ir.I64:
		return []reflect.Kind{reflect.Int64, reflect.Uint64, reflect.Int, reflect.Uint, reflect.Uintptr}
	case ir.Float:
		return []reflect.Kind{reflect.Float32}
	case ir.Double:
		return []reflect.Kind{reflect.Float64}
	case ir.Ptr:
		return []reflect.Kind{reflect.Pointer, reflect.UnsafePointer, reflect.Uintptr}
	default:
		return nil
	}
	switch v.extension {
	case ir.AttrSignExt:
		return []reflect.Kind{signed}
	case ir.AttrZeroExt:
		return []reflect.Kind{unsigned}
	}
	return []reflect.Kind{signed, unsigned}
}

func (v scalar) fits(t reflect.Type) bool { return slices.Contains(v.kinds(), t.Kind()) }

// goTypes names the usual Go types for a value, or is "" if it has none.
func (v scalar) goTypes() string {
	switch kinds := v.kinds(); {
	case len(kinds) == 0:
		return ""
	case v.Type == ir.Ptr:
		return "a pointer"
	case len(kinds) == 1:
		return kinds[0].String()
	default:
		return kinds[0].String() + " or " + kinds[1].String()
	}
}

// passes reports whether a call can turn a Go type into the value, or back. What Go lends for a string or a
// slice lasts only while the call does.
func (v scalar) passes(t reflect.Type, by direction, isResult bool) bool {
	switch {
	case v.Type == ir.Ptr && t.Kind() == reflect.String:
		return by == goCalls || !isResult
	case v.Type == ir.Ptr && t.Kind() == reflect.Slice:
		return by == goCalls && !isResult && t.Elem().Kind() != reflect.Interface
	}
	return v.fits(t)
}

// checkShape refuses a Go type that no function of IR fits.
func checkShape(t reflect.Type) error {
	switch {
	case t.Kind() != reflect.Func:
		return errors.New("that is not the type of a function")
	case t.IsVariadic():
		return errors.New("the Go function must not be variadic")
	case t.NumOut() > 1:
		return errors.New("the Go function can have only one result")
	case t.NumIn() > maxParams:
		return fmt.Errorf("a call can have only %d arguments; pass a pointer to the rest", maxParams)
	}
	return nil
}

// check says why a Go function type does not fit, or returns nil.
func (s *signature) check(t reflect.Type, by direction) error {
	if s.refusal != nil {
		return s.refusal
	}
	if err := checkShape(t); err != nil {
		return err
	}
	if t.NumIn() != len(s.params) {
		return fmt.Errorf("it has the parameters %v", s.params)
	}
	for i, param := range s.params {
		if !param.passes(t.In(i), by, false) {
			return fmt.Errorf("parameter %d is %v; use %s", i+1, param, param.goTypes())
		}
	}
	switch isVoid := s.result.Type == ir.Void; {
	case isVoid && t.NumOut() > 0:
		return errors.New("it has no result")
	case !isVoid && (t.NumOut() == 0 || !s.result.passes(t.Out(0), by, true)):
		return fmt.Errorf("the result is %v; use %s", s.result, s.result.goTypes())
	}
	return nil
}

func (s *signature) suitsMain() bool {
	usual := []scalar{{Type: ir.I32}, {Type: ir.Ptr}, {Type: ir.Ptr}}
	return s.refusal == nil && (s.result.Type == ir.Void || s.result.IsInt()) &&
		len(s.params) <= len(usual) && slices.Equal(s.params, usual[:len(s.params)])
}
