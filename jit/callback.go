package jit

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/gollc/gollc/internal/ir"
)

// callback is an address at which loaded code calls a Go function. purego has a fixed number of them and
// takes none back, so one that is free waits for another function of its type.
type callback struct {
	address  uintptr
	goType   reflect.Type
	function atomic.Pointer[reflect.Value]
}

var freeCallbacks = struct {
	sync.Mutex
	byType map[reflect.Type][]*callback
}{byType: map[reflect.Type][]*callback{}}

func newCallback(function reflect.Value) (*callback, error) {
	t := function.Type()
	freeCallbacks.Lock()
	defer freeCallbacks.Unlock()
	c := &callback{goType: t}
	if free := freeCallbacks.byType[t]; len(free) > 0 {
		c, freeCallbacks.byType[t] = free[len(free)-1], free[:len(free)-1]
	} else if err := c.open(); err != nil {
		return nil, err
	}
	c.function.Store(&function)
	return c, nil
}

func (c *callback) release() {
	c.function.Store(nil)
	freeCallbacks.Lock()
	defer freeCallbacks.Unlock()
	freeCallbacks.byType[c.goType] = append(freeCallbacks.byType[c.goType], c)
}

// hasIRType reports whether a Go function that is called can take or return a type.
func hasIRType(t reflect.Type, isResult bool) bool {
	return slices.ContainsFunc([]ir.Type{ir.I1, ir.I8, ir.I16, ir.I32, ir.I64, ir.Float, ir.Double, ir.Ptr}, func(candidate ir.Type) bool {
		return scalar{Type: candidate}.passes(t, goIsCalled, isResult)
	})
}

// open gives the callback its address.
func (c *callback) open() (err error) {
	if err := checkShape(c.goType); err != nil {
		return err
	}
	params, results := slices.Collect(c.goType.Ins()), slices.Collect(c.goType.Outs())
	for i, t := range params {
		switch {
		case !hasIRType(t, false):
			return fmt.Errorf("a parameter cannot be %v; use a number, a bool, a string or a pointer", t)
		case t.Kind() == reflect.Bool:
			params[i] = byteType
		case t.Kind() == reflect.String:
			params[i] = reflect.TypeFor[*byte]()
		}
	}
	for i, t := range results {
		switch {
		case !hasIRType(t, true):
			return fmt.Errorf("the result cannot be %v; use a number, a bool or a pointer", t)
		case t.Kind() == reflect.Float32, t.Kind() == reflect.Float64:
			// purego returns no floats, but it does return a struct of one, which C passes the same way.
			results[i] = reflect.StructOf([]reflect.StructField{{Name: "Value", Type: t}})
		}
	}
	defer func() {
		if recover() != nil {
			err = errors.New("the process has too many Go functions that code can call; close an engine")
		}
	}()
	native := reflect.FuncOf(params, results, false)
	c.address = callbackAddress(reflect.MakeFunc(native, func(args []reflect.Value) []reflect.Value { return c.call(native, args) }).Interface())
	return nil
}

func (c *callback) call(native reflect.Type, args []reflect.Value) []reflect.Value {
	function := c.function.Load()
	if function == nil {
		panic(fmt.Errorf("%w: a call of a Go function that it defined", ErrClosed))
	}
	for i, arg := range args {
		switch t := c.goType.In(i); t.Kind() {
		case reflect.Bool:
			args[i] = boolOf(t, arg)
		case reflect.String:
			args[i] = reflect.ValueOf(goString(arg.UnsafePointer())).Convert(t)
		}
	}
	results := function.Call(args)
	if len(results) == 1 && native.Out(0).Kind() == reflect.Struct {
		wrapped := reflect.New(native.Out(0)).Elem()
		wrapped.Field(0).Set(results[0])
		results[0] = wrapped
	}
	return results
}

// goString copies a C string. A null one is empty.
func goString(text unsafe.Pointer) string {
	length := 0
	for text != nil && *(*byte)(unsafe.Add(text, length)) != 0 {
		length++
	}
	return string(unsafe.Slice((*byte)(text), length))
}
